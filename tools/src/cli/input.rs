//! The source files or the rig file that a command starts from.

use std::path::{Path, PathBuf};

use super::values;
use crate::Result;
use crate::import::{BvhPositions, BvhUp, Encoding};
use crate::rig::{self, Rig, RigOptions};
use crate::source::file::ends_in;

#[derive(clap::Args)]
#[command(next_help_heading = "Reading sources")]
pub(super) struct InputArgs {
    /// glTF, GLB, VRM, FBX or BVH files, of which the first gives the skeleton; a folder of OBJ frames; or one rig file (.toml)
    #[arg(required = true, value_name = "INPUT", help_heading = None::<&str>)]
    pub paths: Vec<PathBuf>,
    /// Where a rig file's sources lie [default: beside it]
    #[arg(long, value_name = "DIR")]
    source_dir: Option<PathBuf>,
    /// Multiply every length, after any conversion to metres
    #[arg(long, value_name = "S", value_parser = values::positive)]
    scale: Option<f64>,
    /// Keep the file's own axes and units, instead of Y up and metres
    #[arg(long)]
    source_space: bool,
    /// Start each clip at its first key, instead of holding that key until then
    #[arg(long)]
    trim_lead_in: bool,
    /// What a BVH joint's position channels do to its OFFSET [default: auto]
    #[arg(long, value_name = "HOW", value_parser = values::one_of(&rig::BVH_POSITIONS))]
    bvh_positions: Option<BvhPositions>,
    /// Which way is up in a BVH file [default: auto]
    #[arg(long, value_name = "AXIS", value_parser = values::one_of(&rig::BVH_UP))]
    bvh_up: Option<BvhUp>,
    /// The encoding of the text in BVH and FBX files, such as shift_jis [default: utf-8]
    #[arg(long, value_name = "NAME")]
    encoding: Option<Encoding>,
    /// Let a glTF file name buffers outside its own folder
    #[arg(long)]
    allow_outside_files: bool,
    /// Leave the meshes out; morph weights are still kept
    #[arg(long)]
    no_meshes: bool,
    /// The frames a second of a folder of OBJ frames [default: 30]
    #[arg(long, value_name = "FPS", value_parser = values::positive)]
    obj_rate: Option<f64>,
}

impl InputArgs {
    pub(super) fn options(&self) -> RigOptions {
        RigOptions {
            source_dir: self.source_dir.clone(),
            scale: self.scale,
            source_space: self.source_space,
            trim_lead_in: self.trim_lead_in,
            bvh_positions: self.bvh_positions,
            allow_outside_files: self.allow_outside_files,
            no_meshes: self.no_meshes,
            obj_rate: self.obj_rate,
            bvh_up: self.bvh_up,
            encoding: self.encoding,
            ..RigOptions::default()
        }
    }

    /// For a character that is written to `output`: a GLB gets the materials and textures too.
    pub(super) fn options_for(&self, output: &Path) -> RigOptions {
        RigOptions { looks: ends_in(output, "glb"), ..self.options() }
    }

    pub(super) fn load_for(&self, output: &Path) -> Result<Rig> {
        rig::from_inputs(&self.paths, &self.options_for(output))
    }
}
