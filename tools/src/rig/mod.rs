//! Rig files: one TOML file that describes a character. `docs/rig-file.md` explains them.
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
pub(crate) mod keys;
mod live;
mod masks;
mod mirror;
mod moments;
mod names;
mod particles;
pub mod reference;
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
pub(crate) use rigid::{ORDER_KEYS, RagdollOrders, SHAPE_KEYS, SIZE_KEYS, read_shape};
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
use keys::keys;

keys! {
    /// These keys come before the first `[table]`. A command-line option of the same name overrides the
    /// key.
    static KEYS as "The top of the file" in "rig-file.md" with settings::READING_KEYS {
        /// The files that the skeleton, the meshes and the takes come from: paths, patterns such as
        /// `"clips/*.fbx"`, or `"builtin:humanoid"`. Required, unless the file has bodies or fluids.
        sources: sources::SOURCES,
        /// Multiplies every length, after the conversion to metres.
        scale: Number => "1",
        /// Keeps the files' own axes and unit. Otherwise the result is right-handed, Y up and in metres.
        source_space: Bool => "`false`",
        /// The frames a second of a folder of OBJ frames.
        obj_rate: Number => "30",
        /// The meshes to keep, by name or pattern. `false` leaves all of them out.
        meshes: Any(&[Bool, Names]) => "All",
        /// Also stores the meshes' materials and textures in the pack, for `sinew render` and the viewer.
        textures: Bool => "`false`",
        /// The most joints that move one vertex: 4 or 8.
        influences: Whole => "8",
        /// The skinning method of all meshes, or of each mesh by name or pattern.
        skinning: Any(&[deform::SKINNING, Each(&deform::SKINNING)]) => "The source's",
        /// Replaces all the meshes with one that has at most this many triangles, for a distant crowd.
        simplify: Whole,
        /// The compression error allowed: how far a point near any joint may be from its place in the
        /// source.
        tolerance: Number => "0.0001",
        /// How far from each joint those points are.
        shell: Number => "0.03",
        /// The compression error allowed in a morph weight or other curve.
        curve_tolerance: Number => "0.001",
        /// Whether clips are encoded to be smallest, or fastest to sample.
        optimize: Words(&["size", "speed"]) => r#"`"size"`"#,
        /// Gives each clip a small stand-in, which plays while the clip's keys are still on disk.
        stream: Bool => "`false`",
        /// Which joints to keep, and which are the root and the feet.
        skeleton: Of(&skeleton::KEYS),
        /// The clips of the pack, in order.
        clips: Each(&Of(&clips::KEYS)) => "Every take, unchanged",
        /// How left and right are paired.
        mirror: Of(&mirror::KEYS),
        /// Joint weights that confine a layer to a part of the body.
        masks: Each(&Of(&masks::KEYS)),
        /// Named places on joints.
        sockets: Each(&Of(&sockets::KEYS)),
        /// Takes that were made for other skeletons.
        retarget: Each(&Of(&retarget::KEYS)),
        /// Plays another pack's clips on this body while the game runs.
        live_retarget: Of(&live::KEYS),
        /// The animation graph, which chooses and blends clips.
        graph: Of(&graph::KEYS),
        /// Inverse kinematics solvers.
        ik: Each(&Of(&ik::KEYS)),
        /// Joint limits, by the joint's name or a pattern.
        limits: Each(&Of(&ik::limits::KEYS)),
        /// Foot placement on uneven ground.
        feet: Of(&ik::feet::KEYS),
        /// Facial expressions.
        expressions: Each(&Of(&deform::expressions::KEYS)),
        /// Faces that are drawn from the cells of a texture.
        flipbooks: Each(&Of(&deform::flipbooks::KEYS)),
        /// Twist joints.
        twists: Each(&Of(&deform::correctives::TWIST_KEYS)),
        /// Shapes that are driven by one joint's angle.
        correctives: Each(&Of(&deform::correctives::KEYS)),
        /// Shapes that are driven by example poses.
        rbf: Each(&Of(&deform::correctives::RBF_KEYS)),
        /// Learned deformers. Each is the path of a file that `sinew learn --model` wrote.
        learned: Each(&Text),
        /// Shapes that springs, cloth and particles stay out of.
        colliders: Each(&Of(&dynamics::colliders::KEYS)),
        /// Spring bones, for tails and hair.
        springs: Each(&Of(&dynamics::springs::KEYS)),
        /// Points that are joined by springs.
        mass_springs: Each(&Of(&dynamics::mass_springs::KEYS)),
        /// Capes, skirts and flags.
        cloth: Each(&Of(&dynamics::cloth::KEYS)),
        /// Parts of the body that jiggle.
        flesh: Each(&Of(&dynamics::soft::FLESH_KEYS)),
        /// Free objects that bend and dent.
        soft_bodies: Each(&Of(&dynamics::soft::BODY_KEYS)),
        /// A ragdoll, which is fitted to the character.
        ragdoll: Any(&[Bool, Of(&rigid::ragdoll::KEYS)]),
        /// Rigid bodies, such as props.
        bodies: Each(&Of(&rigid::bodies::KEYS)),
        /// Hinges and other links between rigid bodies.
        constraints: Each(&Of(&rigid::bodies::LINK_KEYS)),
        /// Settings that all the rigid bodies share.
        physics: Of(&rigid::KEYS),
        /// Smoke, liquids and solids that melt.
        fluids: Each(&Of(&fluids::KEYS)),
        /// Particle systems.
        particles: Each(&Of(&particles::KEYS)),
        /// Steering for a crowd.
        flock: Of(&flock::KEYS),
        /// The surroundings for `sinew simulate`. It isn't baked.
        scene: Of(&crate::scene::KEYS),
    }
}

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
    Ok((read_file(&file, path, options, Purpose::Bake)?, file.table(&KEYS.names())?.get("scene").cloned()))
}

/// The obstacles of a rig file's `[scene]`, and its ground if it has one. No source is read.
///
/// # Errors
/// The first mistake in them, with its line.
pub fn load_scenery(path: &Path) -> Result<(Vec<Obstacle<'static>>, Option<Terrain>)> {
    crate::scene::Scene::scenery(Value::load(path)?.table(&KEYS.names())?.get("scene"))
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
    let root: Table = file.table(&KEYS.names())?;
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
