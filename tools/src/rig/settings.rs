//! How sources are read and clips are baked.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Table, Value};
use crate::Result;
use crate::bake::{BakeOptions, Optimize};
use crate::import::{BvhPositions, BvhUp, Encoding, ImportOptions};
use crate::rig::keys::keys;

keys! {
    /// How a source file is read.
    pub(crate) static READING_KEYS {
        /// Starts each take at its first key. Otherwise that key is held from time 0, except in a loop.
        trim_lead_in: Bool => "`false`",
        /// Whether a BVH file's position channels replace its `OFFSET` or add to it.
        bvh_positions: Words(&["auto", "replace", "add"]) => r#"`"auto"`"#,
        /// The axis that points up in a BVH file.
        bvh_up: Words(&["auto", "y", "z"]) => r#"`"auto"`"#,
        /// The text encoding of a BVH or FBX file, such as `"shift_jis"`.
        encoding: Text => r#"`"utf-8"`"#,
    }
}

/// Settings from outside the rig file. Those that are set take the place of the ones at its top.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct RigOptions {
    /// Where the sources lie, if not beside the rig file.
    pub source_dir: Option<PathBuf>,
    /// See [`ImportOptions::scale`].
    pub scale: Option<f64>,
    /// See [`ImportOptions::source_space`].
    pub source_space: bool,
    /// See [`ImportOptions::trim_lead_in`].
    pub trim_lead_in: bool,
    /// See [`ImportOptions::bvh_positions`].
    pub bvh_positions: Option<BvhPositions>,
    /// See [`ImportOptions::allow_outside_files`]. A rig file can't grant this to itself.
    pub allow_outside_files: bool,
    /// Leaves the meshes out, unread.
    pub no_meshes: bool,
    /// See [`ImportOptions::obj_rate`].
    pub obj_rate: Option<f64>,
    /// See [`ImportOptions::bvh_up`].
    pub bvh_up: Option<BvhUp>,
    /// See [`ImportOptions::encoding`].
    pub encoding: Option<Encoding>,
    /// See [`ImportOptions::looks`].
    pub looks: bool,
    pub(crate) on_read: OnRead,
}

/// Told the share of a list of sources that has been read, from any thread.
#[derive(Clone, Default)]
pub(crate) struct OnRead(pub Option<Arc<dyn Fn(f64) + Send + Sync>>);

impl std::fmt::Debug for OnRead {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("OnRead")
    }
}

/// It has no bearing on what is read.
impl PartialEq for OnRead {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl RigOptions {
    /// `source_dir` for a second input: it says where a rig file's sources lie, not where that input does.
    pub(crate) fn source_dir_for(&self, input: &Path) -> Option<PathBuf> {
        self.source_dir.clone().filter(|_| super::is_rig_file(input))
    }

    pub(crate) fn over(&self, options: ImportOptions) -> ImportOptions {
        ImportOptions {
            scale: self.scale.unwrap_or(options.scale),
            source_space: self.source_space || options.source_space,
            trim_lead_in: self.trim_lead_in || options.trim_lead_in,
            bvh_positions: self.bvh_positions.unwrap_or(options.bvh_positions),
            allow_outside_files: self.allow_outside_files,
            meshes: options.meshes && !self.no_meshes,
            obj_rate: self.obj_rate.unwrap_or(options.obj_rate),
            bvh_up: self.bvh_up.unwrap_or(options.bvh_up),
            encoding: self.encoding.unwrap_or(options.encoding),
            looks: self.looks,
            ..options
        }
    }
}

pub(crate) const BVH_POSITIONS: [(&str, BvhPositions); 3] =
    [("auto", BvhPositions::Auto), ("replace", BvhPositions::Replace), ("add", BvhPositions::Add)];

pub(crate) const BVH_UP: [(&str, BvhUp); 3] = [("auto", BvhUp::Auto), ("y", BvhUp::Y), ("z", BvhUp::Z)];

/// From the top of the file, or from the table of one source.
pub(super) fn import_options(table: &Table, defaults: &ImportOptions) -> Result<ImportOptions> {
    Ok(ImportOptions {
        scale: table.read("scale", Value::positive)?.unwrap_or(defaults.scale),
        source_space: table.read("source_space", Value::bool)?.unwrap_or(defaults.source_space),
        trim_lead_in: table.read("trim_lead_in", Value::bool)?.unwrap_or(defaults.trim_lead_in),
        bvh_positions: table
            .read("bvh_positions", |it| it.choice(&BVH_POSITIONS))?
            .unwrap_or(defaults.bvh_positions),
        meshes: table.get("meshes").map_or(defaults.meshes, |value| value.bool() != Ok(false)),
        obj_rate: table.read("obj_rate", Value::positive)?.unwrap_or(defaults.obj_rate),
        bvh_up: table.read("bvh_up", |it| it.choice(&BVH_UP))?.unwrap_or(defaults.bvh_up),
        encoding: table
            .read("encoding", |it| it.str()?.parse().map_err(|error| it.blame(error)))?
            .unwrap_or(defaults.encoding),
        ..*defaults
    })
}

pub(super) fn bake_options(root: &Table) -> Result<BakeOptions> {
    let defaults = BakeOptions::default();
    let goals = [("speed", Optimize::Speed), ("size", Optimize::Size)];
    Ok(BakeOptions {
        tolerance: root.read("tolerance", Value::positive)?.unwrap_or(defaults.tolerance),
        shell: root.read("shell", Value::positive)?.unwrap_or(defaults.shell),
        curve_tolerance: root.read("curve_tolerance", Value::positive)?.unwrap_or(defaults.curve_tolerance),
        optimize: root.read("optimize", |value| value.choice(&goals))?.unwrap_or(defaults.optimize),
        influences: root
            .read("influences", |value| value.number_that("4 or 8", |count| count == 4.0 || count == 8.0))?
            .map_or(defaults.influences, |count| count as usize),
        textures: root.read("textures", Value::bool)?.unwrap_or(false),
        stream: root.read("stream", Value::bool)?.unwrap_or(false),
        ..defaults
    })
}
