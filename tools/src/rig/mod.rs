//! Rig files: one TOML file that describes a character. `docs/rig-file.md` lists what they hold.
//!
//! ```
//! use sinew_tools::{bake, rig};
//!
//! let text = r#"
//!     sources = ["builtin:humanoid"]
//!
//!     [clips.walk]
//!     velocity = "feet"
//! "#;
//! let rig = rig::parse(text, &rig::RigOptions::default())?;
//! let baked = bake::bake(&rig.character, &rig.options)?;
//! assert_eq!(baked.clips[0].name, "walk");
//! # Ok::<(), sinew_tools::Error>(())
//! ```

mod clips;
mod deform;
mod dynamics;
mod editing;
mod files;
mod flock;
mod fluids;
mod graph;
mod ik;
mod live;
mod masks;
mod mirror;
mod moments;
mod names;
mod particles;
pub(crate) mod retarget;
mod rigid;
mod settings;
mod skeleton;
mod sockets;
mod sources;
mod table;
mod template;
mod text;
mod value;

use std::path::{Path, PathBuf};

pub(crate) use deform::rotation;
pub use editing::{EventMove, RigText};
pub(crate) use graph::script::{Action, Script, Step};
use rayon::prelude::*;
pub(crate) use rigid::{RagdollOrders, SHAPE_KEYS, read_shape};
pub use settings::RigOptions;
pub(crate) use settings::{BVH_POSITIONS, BVH_UP, OnRead};
use sinew_runtime::Obstacle;
pub(crate) use sources::is_builtin;
pub(crate) use table::Table;
pub(crate) use template::Draft;
pub(crate) use value::{Kind, Value};

use crate::bake::BakeOptions;
use crate::import::Imported;
use crate::render::Terrain;
use crate::source::Character;
use crate::source::file::ends_in;
use crate::{Error, Result, Warning, edit};

/// The keys at the top of a rig file.
#[rustfmt::skip]
const KEYS: &[&str] = &[
    "sources", "scale", "source_space", "trim_lead_in", "bvh_positions", "bvh_up", "encoding",
    "tolerance", "shell", "curve_tolerance", "optimize", "stream", "meshes", "influences",
    "textures", "obj_rate", "skinning", "simplify", "expressions", "flipbooks", "twists", "correctives", "rbf", "learned",
    "skeleton", "retarget", "mirror", "clips", "masks", "sockets", "graph", "flock", "particles",
    "ik", "limits", "feet", "live_retarget",
    "colliders", "springs", "mass_springs", "cloth", "flesh", "soft_bodies", "fluids",
    "ragdoll", "bodies", "constraints", "physics", "scene",
];

/// A character that is ready to be baked.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Rig {
    /// With every edit made.
    pub character: Character,
    /// How it is to be baked.
    pub options: BakeOptions,
    /// What was odd, guessed or left out.
    pub warnings: Vec<Warning>,
    /// Every file that the result depends on, and every folder that a pattern searched.
    pub files_read: Vec<PathBuf>,
    /// The character that its `[live_retarget]` plays, as that is baked by itself.
    pub live_source: Option<Box<Rig>>,
    /// The clips that were retargeted, each with its source.
    pub(crate) origins: Vec<retarget::Origin>,
    mirror: mirror::Found,
    /// Whether the sources were turned so that Y is up, which finding a rest pose relies on.
    is_upright: bool,
    /// Whether its graph has a matching node.
    matches_motion: bool,
}

impl Rig {
    fn new(imported: Imported) -> Self {
        let Imported { character, warnings, files_read, .. } = imported;
        Self {
            character,
            options: BakeOptions::default(),
            warnings,
            files_read,
            live_source: None,
            mirror: Default::default(),
            origins: Vec::new(),
            is_upright: true,
            matches_motion: false,
        }
    }

    /// For takes that become clips as they are.
    fn hold_rest_frames(&mut self) {
        let Character { skeleton, clips, .. } = &mut self.character;
        if self.is_upright {
            clips.par_iter_mut().for_each(|clip| _ = edit::hold_rest_frame(skeleton, clip));
        }
    }
}

/// Reads a rig file and its sources, and makes its edits.
///
/// # Errors
/// The first mistake in it, with its line; or what is wrong with a source.
pub fn load(path: impl AsRef<Path>, options: &RigOptions) -> Result<Rig> {
    load_as(path.as_ref(), options, Purpose::Bake)
}

/// Why a rig file is read.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Purpose {
    Bake,
    /// Another retargets from it. Its own live source is of no interest, and might lead back there.
    Source,
}

/// As [`load`], with the file's `[scene]`, which only `sinew simulate` reads.
pub(crate) fn load_scene(path: &Path, options: &RigOptions) -> Result<(Rig, Option<Value>)> {
    let file = Value::load(path)?;
    Ok((read_file(&file, path, options, Purpose::Bake)?, file.table(KEYS)?.get("scene").cloned()))
}

/// The obstacles of a rig file's `[scene]`, and its ground if it has one. No source is read.
///
/// # Errors
/// The first mistake in them, with its line.
pub fn load_scenery(path: &Path) -> Result<(Vec<Obstacle<'static>>, Option<Terrain>)> {
    crate::scene::Scene::scenery(Value::load(path)?.table(KEYS)?.get("scene"))
}

fn load_as(path: &Path, options: &RigOptions, purpose: Purpose) -> Result<Rig> {
    read_file(&Value::load(path)?, path, options, purpose)
}

fn read_file(file: &Value, path: &Path, options: &RigOptions, purpose: Purpose) -> Result<Rig> {
    let mut rig: Rig = read(file, Some(path), options, purpose)?;
    rig.files_read.insert(0, path.into());
    Ok(rig)
}

/// As [`load`], from the text of a rig file. Its sources are relative to the working folder, unless
/// [`RigOptions::source_dir`] is set.
///
/// # Errors
/// As [`load`].
pub fn parse(text: &str, options: &RigOptions) -> Result<Rig> {
    read(&Value::parse(text, None)?, None, options, Purpose::Bake)
}

/// Reads what `sinew bake` takes: one rig file, which ends in `.toml`, or source files as they are.
///
/// # Errors
/// As [`load`], and if a rig file isn't alone.
pub fn from_inputs(paths: &[PathBuf], options: &RigOptions) -> Result<Rig> {
    match paths.iter().find(|path| is_rig_file(path)) {
        Some(path) if paths.len() == 1 => load(path, options),
        Some(path) => Err(Error::new("a rig file must be the only input")
            .in_file(path)
            .with_help("list the others in its `sources`")),
        None => {
            let mut rig: Rig = from_sources(paths, options)?;
            rig.hold_rest_frames();
            dynamics::as_they_are(&mut rig)?;
            Ok(rig)
        }
    }
}

fn from_sources(paths: &[PathBuf], options: &RigOptions) -> Result<Rig> {
    let imported: Imported = sources::load(&sources::as_they_are(paths, options), options)?;
    Ok(Rig { is_upright: !options.source_space, ..Rig::new(imported) })
}

/// Whether it ends in `.toml`.
pub fn is_rig_file(path: &Path) -> bool {
    ends_in(path, "toml")
}

fn read(file: &Value, path: Option<&Path>, options: &RigOptions, purpose: Purpose) -> Result<Rig> {
    let root: Table = file.table(KEYS)?;
    let bake_options: BakeOptions = settings::bake_options(&root)?;
    let options = &RigOptions { looks: options.looks || bake_options.textures, ..options.clone() };
    let folder: &Path =
        options.source_dir.as_deref().or(path.and_then(Path::parent)).unwrap_or(Path::new(""));
    let mut rig = Rig { options: bake_options, ..Rig::new(sources::read(&root, folder, options)?) };
    rig.is_upright = !options.source_space && root.read("source_space", Value::bool)? != Some(true);

    let roles: skeleton::Roles = skeleton::read(&root, &mut rig)?;
    retarget::read(&root, folder, options, &mut rig)?;
    deform::read(&root, folder, &mut rig)?;
    clips::curves::declare(&root, &mut rig.character)?;
    if purpose == Purpose::Bake {
        live::read(&root, folder, options, &mut rig)?;
    }
    mirror::read(&root, &mut rig)?;
    if root.get("clips").is_some() {
        clips::read(&root, &roles, &mut rig)?;
    } else if purpose == Purpose::Bake {
        rig.hold_rest_frames();
    }
    deform::finish_clips(&root, &mut rig)?;
    masks::read(&root, &mut rig)?;
    sockets::read(&root, &mut rig.character)?;
    graph::read(&root, &roles.feet, &mut rig)?;
    flock::read(&root, &mut rig)?;
    ik::read(&root, &roles.feet, &mut rig)?;
    deform::simplify::read(&root, &mut rig.character)?;
    dynamics::read(&root, &mut rig)?;
    particles::read(&root, &mut rig)?;
    fluids::read(&root, &mut rig)?;
    rigid::read(&root, &mut rig)?;
    Ok(rig)
}
