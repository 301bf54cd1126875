//! `[live_retarget]`: this body plays another pack's clips while a frame runs.

use std::path::{Path, PathBuf};

use super::retarget::{PLAN_KEYS, plan_options};
use super::sources::is_builtin;
use super::{Purpose, Rig, RigOptions, Table, Value, from_sources, is_rig_file, load_as};
use crate::Result;
use crate::retarget::{Plan, PlanOptions};
use crate::rig::keys::keys;

keys! {
    /// This body plays another pack's clips and graph while the game runs, so its own pack needs no clips.
    pub(crate) static KEYS as "`[live_retarget]`" in "retargeting.md" with PLAN_KEYS {
        /// The rig file or source file that the other pack is baked from.
        source: Text => REQUIRED,
        /// Keeps a foot still while the source's foot is still.
        lock_feet: Bool => "`true`",
    }
}

pub(super) fn read(root: &Table, folder: &Path, options: &RigOptions, rig: &mut Rig) -> Result<()> {
    let Some(whole) = root.get("live_retarget") else { return Ok(()) };
    let table: Table = whole.table(&KEYS.names())?;
    let source: Rig = load_source(table.require("source")?, folder, options)?;
    let (from, to) = (&source.character, &rig.character);
    let lock_feet: bool = table.read("lock_feet", Value::bool)?.unwrap_or(true);
    let choices: PlanOptions = plan_options(&table, from, to)?;
    let live = Plan::new(&from.skeleton, &to.skeleton, &choices)
        .and_then(|plan| plan.live(from, &to.skeleton, lock_feet));
    rig.character.live_retarget = Some(live.map_err(|error| whole.blame(error))?);
    rig.files_read.extend(source.files_read.iter().cloned());
    rig.live_source = Some(Box::new(source));
    Ok(())
}

/// As its own bake would read it, but for where its files lie.
fn load_source(name: &Value, folder: &Path, outer: &RigOptions) -> Result<Rig> {
    let written = PathBuf::from(name.str()?.replace('\\', "/"));
    let path: PathBuf = if is_builtin(&written) { written } else { folder.join(written) };
    if !is_builtin(&path) && !path.exists() {
        return Err(name.error(format!("there is no file {path:?}")).with_help(
            "name the rig file or the source file that the other pack is baked from; it is looked for as `sources` are",
        ));
    }
    let options = RigOptions {
        source_dir: outer.source_dir_for(&path),
        allow_outside_files: outer.allow_outside_files,
        ..RigOptions::default()
    };
    if is_rig_file(&path) {
        load_as(&path, &options, Purpose::Source)
    } else {
        from_sources(&[path], &options)
    }
}
