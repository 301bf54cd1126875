//! A folder of OBJ files, one a frame, as a mesh with a vertex cache and a clip that plays it.

mod parse;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use glam::DVec3;
use parse::{Corner, Obj};
use rayon::prelude::*;
use sinew_source::file::{ends_in, read_plain_file};
use sinew_source::limits::check_duration;
use sinew_source::{
    CacheFrame, Character, Clip, Curve, Error, Joint, Mesh, Result, Skeleton, SkinJoint, Track, Transform,
    VertexCache, Warning, text,
};

use super::space::scale_lengths;
use super::{ImportOptions, Imported};

/// The OBJ files in `folder`, with the numbers in their names in order: 9 comes before 10.
pub fn frames_in(folder: &Path) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut paths: Vec<PathBuf> =
        entries.filter(|path| is_obj(path) && !stem(path).starts_with('.')).collect();
    paths.sort_by_cached_key(|path| (runs(&stem(path)), path.clone()));
    paths
}

pub(super) fn is_obj(path: &Path) -> bool {
    ends_in(path, "obj")
}

fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

/// A name's runs of digits as numbers, and the text between them.
fn runs(name: &str) -> Vec<Result<u128, Vec<u8>>> {
    let runs = name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    runs.map(|run| String::from_utf8_lossy(run).parse().map_err(|_| run.to_ascii_lowercase())).collect()
}

/// `path` is a folder, or one file, which is then the only frame.
pub(super) fn read(path: &Path, options: &ImportOptions) -> Result<Imported> {
    let paths: Vec<PathBuf> = if path.is_dir() { frames_in(path) } else { vec![path.into()] };
    if paths.is_empty() {
        return Err(Error::new("this is a folder with no .obj files")
            .with_help("a folder is read as a sequence of OBJ frames; name other sources one by one"));
    }
    if !(options.obj_rate.is_finite() && options.obj_rate > 0.0) {
        return Err(Error::new(format!(
            "the frame rate must be a positive number, but is {}",
            options.obj_rate
        )));
    }
    let frames: Vec<Result<Obj>> =
        paths.par_iter().map(|path| read_frame(path).map_err(|it| it.in_file(path))).collect();
    let frames: Vec<Obj> = frames.into_iter().collect::<Result<_>>()?;
    for (frame, path) in frames.iter().zip(&paths) {
        same_mesh(frame, &frames[0], &paths[0]).map_err(|error| error.in_file(path))?;
    }

    let name: String = if path.is_dir() {
        path.canonicalize().unwrap_or_default().file_name().unwrap_or_default().to_string_lossy().into_owned()
    } else {
        stem(path)
    };
    let mut character = Character::new(Skeleton::new(vec![Joint::new("root", None, Transform::IDENTITY)]));
    let curve: usize = character.add_curve(Curve::new(format!("{name}.frame"), 0.0));
    let last = (frames.len() - 1) as f64;
    check_duration(last / options.obj_rate)?;
    let mut clip = Clip::new(&name, &character.skeleton, last / options.obj_rate);
    clip.curves[curve] = Some(Track::linear([0.0, clip.duration], vec![0.0, last]));
    character.clips.push(clip);
    character.meshes.extend(options.meshes.then(|| mesh(name, &frames, curve)));
    scale_lengths(&mut character, options.scale);
    character.meshes.iter().try_for_each(|mesh| mesh.check(&character.skeleton))?;
    let warnings: Vec<Warning> = gap(&paths).into_iter().collect();
    Ok(Imported {
        character,
        warnings,
        files_read: path.is_dir().then(|| path.into()).into_iter().chain(paths).collect(),
    })
}

fn read_frame(path: &Path) -> Result<Obj> {
    let bytes = read_plain_file(path).map_err(|cause| Error::new(format!("can't read it: {cause}")))?;
    // Only comments and names can be in another encoding, and neither is read.
    parse::parse(&text::Encoding::default().decode_lossy(&bytes))
}

/// A frame may leave out its faces.
fn same_mesh(frame: &Obj, first: &Obj, first_path: &Path) -> Result<()> {
    let (name, count) = (first_path.file_name().unwrap_or_default().display(), first.positions.len());
    let faces = |obj: &Obj| obj.corners.iter().map(|corner| corner.position).collect::<Vec<u32>>();
    let cause = if frame.positions.len() != count {
        format!("it has {} vertices, but {name} has {count}", frame.positions.len())
    } else if !frame.corners.is_empty() && faces(frame) != faces(first) {
        format!("its faces differ from those of {name}")
    } else {
        return Ok(());
    };
    Err(Error::new(cause).with_help(
        "every frame must be the same mesh: keep the vertex order, and don't triangulate on export",
    ))
}

/// Where the numbers of the files skip more than elsewhere.
fn gap(paths: &[PathBuf]) -> Option<Warning> {
    let number = |path: &PathBuf| runs(&stem(path)).into_iter().rev().find_map(Result::ok);
    let steps: Vec<u128> = paths
        .windows(2)
        .map(|pair| Some(number(&pair[1])?.abs_diff(number(&pair[0])?)))
        .collect::<Option<_>>()?;
    let least: u128 = *steps.iter().min()?;
    let at: usize = steps.iter().position(|&step| step > least)?;
    let cause =
        format!("frames seem to be missing between {:?} and this one, and get no time", stem(&paths[at]));
    Some(Warning::new(cause).in_file(&paths[at + 1]))
}

/// Vertex `n` is the file's `n`th. Those that need a second UV or normal get copies at the end.
fn mesh(name: String, frames: &[Obj], curve: usize) -> Mesh {
    let first: &Obj = &frames[0];
    // Corners stay together only if every frame gives them one normal.
    let mut groups: Vec<usize> = group(first.corners.iter().map(|corner| (corner.position, corner.uv)));
    for frame in frames.iter().filter(|frame| !frame.normals.is_empty() && !frame.corners.is_empty()) {
        let normal = |corner: &Corner| normal(frame, corner).to_array().map(|part| (part + 0.0).to_bits());
        groups = group(groups.iter().zip(frame.corners.iter().map(normal)));
    }
    // The file's vertex, and a corner that has it.
    let mut vertices: Vec<(usize, Option<usize>)> =
        (0..first.positions.len()).map(|vertex| (vertex, None)).collect();
    let mut indices: Vec<u32> = Vec::new();
    for (corner, &leader) in groups.iter().enumerate() {
        let own = first.corners[corner].position as usize;
        indices.push(if leader < corner {
            indices[leader]
        } else if *vertices[own].1.get_or_insert(corner) == corner {
            own as u32
        } else {
            vertices.push((own, Some(corner)));
            vertices.len() as u32 - 1
        });
    }
    let frame = |obj: &Obj| CacheFrame {
        positions: vertices.iter().map(|vertex| obj.positions[vertex.0]).collect(),
        normals: vertices
            .iter()
            .map(|it| it.1.and_then(|at| obj.corners.get(at)).map_or(DVec3::ZERO, |it| normal(obj, it)))
            .collect(),
    };
    let frames: Vec<CacheFrame> = frames.iter().map(frame).collect();
    let uv = |corner: Option<usize>| Some(first.uvs[first.corners[corner?].uv? as usize]);
    let bare = Mesh::new(name, frames[0].positions.clone(), indices.as_chunks().0.to_vec());
    Mesh {
        normals: frames[0].normals.clone(),
        uvs: vertices.iter().map(|vertex| uv(vertex.1).unwrap_or_default()).collect(),
        skin: vec![SkinJoint::rigid(Some(0))],
        cache: Some(VertexCache { curve, frames }),
        ..bare
    }
}

fn normal(obj: &Obj, corner: &Corner) -> DVec3 {
    corner.normal.map_or(DVec3::ZERO, |normal| obj.normals[normal as usize])
}

/// For each key, the place of the first that equals it.
fn group<K: std::hash::Hash + Eq>(keys: impl Iterator<Item = K>) -> Vec<usize> {
    let mut firsts: HashMap<K, usize> = HashMap::new();
    keys.enumerate().map(|(place, key)| *firsts.entry(key).or_insert(place)).collect()
}
