//! The built-in actor, cut down to its legs and spine so that it bakes quickly.

use sinew_formats::PackBuffer;
use sinew_tools::bake::bake;
use sinew_tools::rig::{self, RigOptions};

/// Bakes a rig file that has these tables, and `[feet]`.
pub fn try_bake_actor(tables: &str) -> sinew_tools::Result<sinew_tools::bake::Baked> {
    let top = "sources = 'builtin:actor'\nmeshes = false\noptimize = 'speed'\ntolerance = 0.001";
    let rig = rig::parse(
        &format!("{top}\nskeleton.keep = ['*ToeBase', 'Head']\n[feet]\n{tables}"),
        &RigOptions::default(),
    )?;
    bake(&rig.character, &rig.options)
}

/// The same, where that must work.
pub fn bake_actor(tables: &str) -> PackBuffer {
    try_bake_actor(tables).unwrap_or_else(|error| panic!("{error}")).bytes
}
