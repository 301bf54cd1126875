//! `[clips.NAME]`: which takes become clips, and what is done to each.

mod additive;
pub(super) mod curves;
mod loops;
mod marks;
mod motion;
mod poses;
mod select;
mod timing;
mod travel;

use rayon::prelude::*;
use select::{Entry, Origin};

use super::skeleton::Roles;
use super::{Rig, Table, Value};
use crate::edit::Mirror;
use crate::source::{Clip, Skeleton};
use crate::{Result, Warning};

#[rustfmt::skip]
const KEYS: &[&str] = &[
    "take", "frames", "frame_rate", "loop", "close_seam", "tolerance", "mirror", "additive", "reference",
    "root_motion", "recenter", "velocity", "contacts", "events", "markers", "sections", "curves",
    "cycle", "straighten", "smooth_root", "remove_jitter", "speed", "duration", "reverse", "resample", "stand",
    "level",
];

/// What the making of every clip draws on.
struct Scope<'a> {
    skeleton: &'a Skeleton,
    roles: &'a Roles,
    mirror: Option<Mirror>,
    takes: &'a [Clip],
    holds_rest_frames: bool,
}

/// Replaces the takes by the clips.
pub(super) fn read(root: &Table, roles: &Roles, rig: &mut Rig) -> Result<()> {
    let takes: Vec<Clip> = std::mem::take(&mut rig.character.clips);
    let entries: Vec<Entry> = select::entries(root.entries("clips")?, &takes)?;
    let mirrored = entries.iter().find_map(|entry| entry.table.switched_on("mirror"));
    let mirror: Option<Mirror> = mirrored.map(|user| rig.mirror(user)).transpose()?;
    let scope = Scope {
        skeleton: &rig.character.skeleton,
        roles,
        mirror,
        takes: &takes,
        holds_rest_frames: rig.is_upright,
    };

    let made: Vec<Result<(Clip, Vec<Warning>)>> = entries.par_iter().map(|entry| scope.make(entry)).collect();
    let (mut clips, warnings): (Vec<Clip>, Vec<Vec<Warning>>) = made.into_iter().collect::<Result<_>>()?;
    // An image can be a reference, and the image of an additive clip is additive, so this goes first and last.
    scope.make_images(&entries, &mut clips);
    for index in 0..clips.len() {
        clips[index].kind = additive::kind(&scope, &entries, &clips, index)?;
    }
    scope.make_images(&entries, &mut clips);
    rig.warnings.extend(warnings.into_iter().flatten());
    let origin = |entry: &Entry| {
        let Origin::Take(take) = entry.origin else { return None };
        let found = rig.origins.iter().find(|it| it.clip == takes[take].name)?;
        Some(super::retarget::Origin { clip: entry.name.clone(), ..found.clone() })
    };
    rig.origins = entries.iter().filter_map(origin).collect();
    rig.character.clips = clips;
    Ok(())
}

impl Scope<'_> {
    /// An image of another clip is left empty.
    fn make(&self, entry: &Entry) -> Result<(Clip, Vec<Warning>)> {
        let mut warnings: Vec<Warning> = Vec::new();
        let Origin::Take(take) = entry.origin else { return Ok((Clip::default(), warnings)) };
        let mut make = || {
            let (mut clip, clock) = poses::make(self, entry, &self.takes[take], &mut warnings)?;
            clip.tolerance = entry.table.read("tolerance", Value::positive)?.or(clip.tolerance);
            curves::read(self.skeleton, &entry.table, &clock, &mut clip)?;
            motion::read(self, &entry.table, &clock, &mut clip, &mut warnings)?;
            Ok(clip)
        };
        // A pattern's settings are those of many clips, so the line alone doesn't say which.
        let in_clip = |error: crate::Error| error.at(format!("clip {:?}", entry.name));
        let clip: Clip = make().map_err(in_clip)?;
        Ok((clip, warnings.into_iter().map(in_clip).collect()))
    }

    fn feet(&self, user: &Value) -> Result<&[usize]> {
        if self.roles.feet.is_empty() {
            let error = user.error("no joint's name says that it is a foot");
            return Err(error.with_help("name them: [skeleton] feet = [\"a\", \"b\"]"));
        }
        Ok(&self.roles.feet)
    }

    fn make_images(&self, entries: &[Entry], clips: &mut [Clip]) {
        for (index, entry) in entries.iter().enumerate() {
            if let (Origin::Image(original), Some(mirror)) = (entry.origin, &self.mirror) {
                clips[index] =
                    Clip { name: entry.name.clone(), ..mirror.clip(self.skeleton, &clips[original]) };
            }
        }
    }
}
