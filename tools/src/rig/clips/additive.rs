//! `additive` and its `reference`.

use super::select::{Entry, Origin};
use super::{Scope, poses};
use crate::Result;
use crate::rig::keys::keys;
use crate::rig::moments::{self, Clock};
use crate::rig::{Kind, Table, Value};
use crate::source::{Clip, ClipKind, Pose};

keys! {
    /// By default, this is the start of the additive clip itself.
    pub(super) static REFERENCE_KEYS as "An additive clip's reference" in "rig-file.md"
        with moments::MOMENT_KEYS {
        /// The clip that has the pose.
        clip: Text,
        /// The take that has the pose, in place of `clip`.
        take: Text,
    }
}

/// The kind of clip `index`.
pub(super) fn kind(scope: &Scope, entries: &[Entry], clips: &[Clip], index: usize) -> Result<ClipKind> {
    let table: &Table = &entries[index].table;
    let in_mesh_space = |value: &Value| match *value.kind() {
        Kind::Bool(wanted) => Ok(wanted.then_some(false)),
        _ => value.choice(&[("local", Some(false)), ("mesh", Some(true))]),
    };
    let pose = || match table.get("reference") {
        Some(value) => reference(scope, value, entries, clips, index),
        None => Ok(clips[index].sample(scope.skeleton, 0.0)),
    };
    match (table.read("additive", in_mesh_space)?, table.get("reference")) {
        (Some(Some(true)), _) => pose().map(ClipKind::MeshAdditive),
        (Some(Some(false)), _) => pose().map(ClipKind::Additive),
        (None, Some(unused)) => {
            Err(unused.error("only an additive clip has a reference").with_help("add additive = \"local\""))
        }
        (Some(None), _) => Ok(ClipKind::Pose),
        (None, None) => Ok(clips[index].kind.clone()),
    }
}

fn reference(scope: &Scope, value: &Value, entries: &[Entry], clips: &[Clip], own: usize) -> Result<Pose> {
    if let Kind::String(word) = value.kind() {
        let help = format!("for the first frame of a clip, write {{ clip = {word:?} }}");
        value
            .choice(&[("rest", ())])
            .map_err(|error| if error.help.is_some() { error } else { error.with_help(help) })?;
        return Ok(scope.skeleton.rest_pose());
    }
    let table: Table = value.table(&REFERENCE_KEYS.names())?;
    let find = |key: &str, among: &[Clip]| {
        table.read(key, |name| name.index_in(key, among.iter().map(|it| it.name.as_str())))
    };
    let (clip, clock): (&Clip, Clock) = match (find("clip", clips)?, find("take", scope.takes)?) {
        (Some(_), Some(_)) => return Err(value.error("give either a clip or a take")),
        (None, Some(take)) => (&scope.takes[take], poses::clock(&entries[own].table, &scope.takes[take])?),
        (clip, None) => {
            let index: usize = clip.unwrap_or(own);
            (&clips[index], clock_of(scope, entries, index)?.for_clip(&clips[index]))
        }
    };
    Ok(clip.sample(scope.skeleton, moments::time_or_start(&table, &clock)?))
}

fn clock_of<'a>(scope: &Scope<'a>, entries: &[Entry], index: usize) -> Result<Clock<'a>> {
    match entries[index].origin {
        Origin::Take(take) => poses::clock(&entries[index].table, &scope.takes[take]),
        Origin::Image(original) => clock_of(scope, entries, original),
    }
}
