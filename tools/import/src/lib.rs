//! Reads authoring files into a [`Character`].
//!
//! Each format's reader fills a `Scene`, which mirrors the file. What they have in common, from
//! choosing and naming joints to checking keys, happens once, when that becomes a character.

mod bvh;
mod fbx;
mod files;
mod gltf;
mod images;
mod many;
pub mod obj;
mod scene;
mod space;

use std::path::{Path, PathBuf};

use files::Files;
use images::Images;
pub use many::{join_all, load_all, name_clips, skeleton_file};
use scene::Scene;
pub use sinew_source::join::{Joined, join};
pub use sinew_source::limits;
use sinew_source::limits::Budget;
pub use sinew_source::text::Encoding;
use sinew_source::{Character, Error, Result, Warning};

/// How files are read.
#[derive(Clone, Debug, PartialEq)]
pub struct ImportOptions {
    /// Keeps the file's own axes and units, instead of Y up and metres.
    pub source_space: bool,
    /// Multiplies every length, after any conversion to metres.
    pub scale: f64,
    /// Starts each clip at its first key, instead of holding that key until then.
    pub trim_lead_in: bool,
    /// What the position channels of a BVH file mean.
    pub bvh_positions: BvhPositions,
    /// Which way is up in a BVH file.
    pub bvh_up: BvhUp,
    /// That of a BVH or FBX file's text, where it has no byte order mark. glTF is always Unicode.
    pub encoding: Encoding,
    /// Reads the materials, images and vertex colours, which only an export uses.
    pub looks: bool,
    /// Whether to warn of a size that can't be in metres. A source for retargeting may have any.
    pub checks_size: bool,
    /// Lets a glTF file name buffers outside its own folder.
    pub allow_outside_files: bool,
    /// Reads the meshes. Morph weights are read either way.
    pub meshes: bool,
    /// The frames a second of an OBJ sequence.
    pub obj_rate: f64,
}

impl Default for ImportOptions {
    fn default() -> Self {
        Self {
            source_space: false,
            scale: 1.0,
            trim_lead_in: false,
            bvh_positions: BvhPositions::Auto,
            bvh_up: BvhUp::Auto,
            encoding: Encoding::default(),
            looks: false,
            checks_size: true,
            allow_outside_files: false,
            meshes: true,
            obj_rate: 30.0,
        }
    }
}

/// How a BVH joint's position channels relate to its `OFFSET`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum BvhPositions {
    /// Tell from the data.
    #[default]
    Auto,
    /// They replace it.
    Replace,
    /// They are added to it.
    Add,
}

/// The axis that points up in a BVH file. The format doesn't say.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum BvhUp {
    /// Y, unless the skeleton plainly stands along Z.
    #[default]
    Auto,
    /// As in a pack.
    Y,
    /// As Blender and 3ds Max write it.
    Z,
}

/// What an import found.
#[derive(Clone, Debug, PartialEq)]
pub struct Imported {
    /// The skeleton, and the clips in file order.
    pub character: Character,
    /// What was odd, guessed or left out.
    pub warnings: Vec<Warning>,
    /// Every file that the result depends on, each once.
    pub files_read: Vec<PathBuf>,
}

/// What a format's reader works with.
struct Context<'a> {
    options: &'a ImportOptions,
    files: Files,
    images: Images,
    budget: Budget,
    warnings: Vec<Warning>,
}

/// Reads one glTF, GLB, VRM, VRMA, FBX or BVH file, or a folder of OBJ frames.
///
/// # Errors
/// If the file can't be read, is malformed, or is past the [`limits`].
pub fn load(path: impl AsRef<Path>, options: &ImportOptions) -> Result<Imported> {
    let path: &Path = path.as_ref();
    if !(options.scale.is_finite() && options.scale > 0.0) {
        return Err(Error::new(format!("the scale must be a positive number, but is {}", options.scale)));
    }
    read(path, options).map_err(|error| error.in_file(path))
}

fn read(path: &Path, options: &ImportOptions) -> Result<Imported> {
    if path.is_dir() || obj::is_obj(path) {
        return obj::read(path, options);
    }
    let (files, bytes) = Files::open(path, options.allow_outside_files)?;
    let mut context = Context {
        options,
        files,
        images: Images::default(),
        budget: Budget::new(bytes.len()),
        warnings: Vec::new(),
    };
    let scene: Scene = read_scene(path, &bytes, &mut context)?;
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let character: Character = scene.into_character(&stem, &mut context)?;
    Ok(Imported {
        character,
        warnings: context.warnings.into_iter().map(|warning| warning.in_file(path)).collect(),
        files_read: context.files.into_paths(),
    })
}

fn read_scene(path: &Path, bytes: &[u8], context: &mut Context) -> Result<Scene> {
    if bytes.is_empty() {
        return Err(Error::new("the file is empty"));
    }
    if bytes.starts_with(b"version https://git-lfs") {
        return Err(
            Error::new("this is a Git LFS pointer, not the file itself").with_help("run `git lfs pull`")
        );
    }
    match path.extension().unwrap_or_default().to_string_lossy().to_lowercase().as_str() {
        "gltf" | "glb" | "vrm" | "vrma" => gltf::read(bytes, context),
        "bvh" => bvh::read(bytes, context),
        "fbx" => fbx::read(bytes, context),
        _ => Err(Error::new("unknown kind of file")
            .with_help("sources end in .gltf, .glb, .vrm, .vrma, .fbx, .bvh or .obj")),
    }
}
