//! The character that `sinew decompose` starts from, and the shapes that it is to follow.

use std::path::{Path, PathBuf};

use sinew_runtime::{Pack, SimulationKind};

use super::Args;
use crate::bake::bake;
use crate::cli::open;
use crate::export::to_glb;
use crate::import::ImportOptions;
use crate::import::obj::frames_in;
use crate::keyed::{add_flesh, has_flesh};
use crate::rig::{self, Rig, RigOptions};
use crate::rigging::decompose::lend_meshes;
use crate::rigging::{Poser, VertexAnimation};
use crate::source::file::{ends_in, folder_of};
use crate::source::{Character, Clip, ClipKind, names};
use crate::{Error, Result, Warning};

pub(super) struct Sources {
    /// Its warnings and the files that it read include those of the shapes.
    pub rig: Rig,
    pub shapes: VertexAnimation,
    /// Whether the mesh has no rest shape but its animation's first frame.
    pub rests_on_a_frame: bool,
}

impl Sources {
    pub(super) fn load(args: &Args) -> Result<Self> {
        let (caches, inputs): (Vec<PathBuf>, Vec<PathBuf>) =
            args.input.paths.iter().cloned().partition(|path| VertexAnimation::is_point_cache(path));
        if inputs.is_empty() {
            let error = Error::new("a point cache has no faces");
            return Err(error.with_help("name its mesh too, as in: sinew decompose flag.obj flag.pc2"));
        }
        let mut rig: Rig = load(&as_folder(inputs)?, &args.input.options_for(&args.out.output))?;
        let paths: Vec<PathBuf> = [caches, as_folder(args.shapes.clone())?].concat();
        let has_cache: bool = rig.character.meshes.iter().any(|mesh| mesh.cache.is_some());
        if paths.is_empty() {
            let mut shapes = VertexAnimation::of(&with_clips(&rig.character, &args.clips)?, args.rate)?;
            if has_flesh(&rig.character) {
                add_flesh(
                    &mut shapes,
                    &Pack::open(&bake(&rig.character, &rig.options)?.bytes).map_err(Error::new)?,
                )?;
                // The bones take its place.
                rig.character.dynamics.simulations.retain(|it| it.kind != SimulationKind::Flesh);
            }
            return Ok(Self { rig, shapes, rests_on_a_frame: has_cache });
        }
        let rests_on_a_frame: bool = rig.character.meshes.is_empty();
        let shapes: VertexAnimation = read_shapes(&paths, &mut rig, args)?;
        Ok(Self { rig, shapes, rests_on_a_frame })
    }
}

fn read_shapes(paths: &[PathBuf], rig: &mut Rig, args: &Args) -> Result<VertexAnimation> {
    let mut all = VertexAnimation::default();
    for path in paths {
        let (mut shapes, source) = read_one(path, rig, args).map_err(|error| error.in_file(path))?;
        for (take, name) in shapes.takes.iter_mut().zip(args.clips.iter().skip(all.takes.len())) {
            take.name.clone_from(name);
        }
        if let ([take], [clip], [_]) = (&mut shapes.takes[..], &rig.character.clips[..], paths)
            && args.bones.is_none()
            && args.clips.is_empty()
        {
            take.name.clone_from(&clip.name);
        }
        match source.filter(|_| rig.character.meshes.is_empty()) {
            Some(source) if args.bones.is_some() => rig.character = source,
            Some(source) => {
                lend_meshes(&mut rig.character, &source, &shapes.frames[0], &shapes.takes[0].name)?
            }
            None if VertexAnimation::is_point_cache(path) => {}
            None => shapes.reorder(&rest_vertices(&rig.character)?).map_err(|it| it.in_file(path))?,
        }
        all.frames.append(&mut shapes.frames);
        all.takes.append(&mut shapes.takes);
    }
    if !args.clips.is_empty() && args.clips.len() != all.takes.len() {
        let (clips, takes) = (args.clips.len(), all.takes.len());
        return Err(Error::new(format!("--clips names {clips}, but the shapes are those of {takes}")));
    }
    names::make_unique(all.takes.iter_mut().map(|take| &mut take.name));
    Ok(all)
}

/// Also the character that they are of, unless they come from a point cache.
fn read_one(path: &Path, rig: &mut Rig, args: &Args) -> Result<(VertexAnimation, Option<Character>)> {
    let given: RigOptions = args.input.options();
    let source_dir = given.source_dir_for(path);
    let options = RigOptions { scale: args.shapes_scale.or(given.scale), source_dir, ..given };
    if VertexAnimation::is_point_cache(path) {
        if args.rate.is_some() {
            let error = Error::new("a point cache isn't sampled, so --rate does nothing for it");
            return Err(error.with_help("--obj-rate sets a PC2 file's frames a second"));
        }
        let rest = rest_vertices(&rig.character)?;
        let (scale, rate) =
            (options.scale.unwrap_or(1.0), options.obj_rate.unwrap_or(ImportOptions::default().obj_rate));
        rig.files_read.push(path.into());
        return Ok((VertexAnimation::read_point_cache(path, &rest, scale, rate)?, None));
    }
    let mut source: Rig = load(&[path.into()], &options)?;
    rig.warnings.append(&mut source.warnings);
    rig.files_read.append(&mut source.files_read);
    Ok((VertexAnimation::of(&with_clips(&source.character, &[])?, args.rate)?, Some(source.character)))
}

fn rest_vertices(character: &Character) -> Result<Vec<glam::DVec3>> {
    Poser::new(character)?.vertices(&character.skeleton.rest_pose())
}

/// What `sinew bake` reads, or a pack.
fn load(paths: &[PathBuf], options: &RigOptions) -> Result<Rig> {
    let path: &PathBuf = match paths {
        [path] if ends_in(path, "sinew") => path,
        _ => return rig::from_inputs(paths, options),
    };
    let mapped = open::pack(path)?;
    mapped.pack().verify().map_err(Error::new)?;
    let glb: Vec<u8> = to_glb(mapped.pack())?;
    let copy = tempfile::Builder::new().suffix(".glb").tempfile();
    let copy = copy.and_then(|copy| std::fs::write(copy.path(), glb).map(|()| copy));
    let copy = copy.map_err(|cause| Error::new(format!("can't write a temporary file: {cause}")))?;
    let of_pack = |error: Error| Error { file: Some(path.clone()), ..error };
    let mut rig: Rig = rig::from_inputs(&[copy.path().into()], options).map_err(of_pack)?;
    let mut kinds = mapped.pack().clips().map(|clip| clip.kind());
    rig.character.clips.retain(|_| kinds.next().is_none_or(|kind| kind == sinew_runtime::ClipKind::Pose));
    let loss = "a pack gives only its skeleton, its meshes and the poses of the clips that aren't additive";
    rig.warnings.push(Warning::new(loss).with_help("name its rig file to keep the rest"));
    rig.warnings = rig.warnings.into_iter().map(of_pack).collect();
    rig.files_read = vec![path.clone()];
    Ok(rig)
}

/// Their folder, where `paths` are what a shell makes of `folder/*.obj`.
fn as_folder(paths: Vec<PathBuf>) -> Result<Vec<PathBuf>> {
    let is_obj = |path: &PathBuf| ends_in(path, "obj");
    if paths.len() < 2 || !paths.iter().all(is_obj) {
        return Ok(paths);
    }
    let folder: &Path = folder_of(&paths[0]);
    if paths.iter().all(|path| folder_of(path) == folder && path.exists())
        && frames_in(folder).len() == paths.len()
    {
        return Ok(vec![folder.into()]);
    }
    let error = Error::new("these OBJ files aren't all those of one folder").in_file(&paths[0]);
    Err(error.with_help("put each sequence in a folder of its own, and name the folder"))
}

/// With only the clips that are named, or else all that aren't additive.
fn with_clips(character: &Character, names: &[String]) -> Result<Character> {
    let known = || character.clips.iter().map(|clip| clip.name.as_str());
    if let Some(name) = names.iter().find(|name| known().all(|it| it != *name)) {
        return Err(Error::new(format!("there is no clip named {name:?}")).with_suggestion(name, known()));
    }
    let mut chosen: Character = character.clone();
    let wanted =
        |clip: &Clip| if names.is_empty() { clip.kind == ClipKind::Pose } else { names.contains(&clip.name) };
    chosen.clips.retain(wanted);
    Ok(chosen)
}
