//! From a take to a clip's poses: the range, the mirror, the root motion and the seam.

use super::Scope;
use super::select::Entry;
use crate::edit::{self, RootMotionOptions, Seam};
use crate::rig::moments::Clock;
use crate::rig::{Kind, Table, Value};
use crate::source::{Clip, Skeleton};
use crate::{Result, Warning};

pub(super) fn clock<'a>(table: &Table, take: &'a Clip) -> Result<Clock<'a>> {
    let is_usual = |rate: f64| (0.1..=10_000.0).contains(&rate);
    Ok(Clock::of(
        take,
        table.read("frame_rate", |it| it.number_that("a number from 0.1 to 10000", is_usual))?,
    ))
}

pub(super) fn make<'a>(
    scope: &Scope,
    entry: &Entry,
    take: &'a Clip,
    warnings: &mut Vec<Warning>,
) -> Result<(Clip, Clock<'a>)> {
    let (table, skeleton) = (&entry.table, scope.skeleton);
    let mut clock: Clock = clock(table, take)?;
    let mut clip: Clip =
        table.read("frames", |frames| cut(frames, take, &clock))?.unwrap_or_else(|| take.clone());
    clip.name.clone_from(&entry.name);
    if let (Some(true), Some(mirror)) = (table.read("mirror", Value::bool)?, &scope.mirror) {
        clip = mirror.clip(skeleton, &clip);
    }
    let is_closed: bool = table.get("close_seam").is_some_and(|value| value.bool() != Ok(false));
    clip.looping = table.read("loop", Value::bool)?.unwrap_or(clip.looping || is_closed);
    let lead_in: f64 = if clip.looping { clip.lead_in } else { 0.0 };
    if 0.0 < lead_in && lead_in < clip.duration {
        (clip, clock) = (edit::without_lead_in(&clip), clock.after_lead_in(lead_in));
    }
    let recenter: bool = table.read("recenter", Value::bool)?.unwrap_or(true);
    if let Some(value) = table.get("root_motion")
        && let Some([x, y, z, yaw]) = root_channels(value)?
    {
        let options = RootMotionOptions { joint: scope.roles.root, axes: [x, y, z], yaw, recenter };
        edit::extract_root_motion(skeleton, &mut clip, &options).map_err(|error| value.blame(error))?;
    }

    let seam = table.read("close_seam", |value| seam(value, skeleton, &clip, &clock))?;
    match (seam, table.get("loop")) {
        (Some(Some(seam)), _) => edit::close_seam(skeleton, &mut clip, seam),
        (None, Some(value)) if clip.looping && needed_seam(skeleton, &clip, &clock).is_some() => {
            let help = "close_seam = true closes it, and close_seam = false leaves it without this warning";
            warnings.push(value.error("this loop doesn't end on its first pose").with_help(help));
        }
        _ => {}
    }
    let clock: Clock = clock.for_clip(&clip);
    Ok((clip, clock))
}

fn cut(frames: &Value, take: &Clip, clock: &Clock) -> Result<Clip> {
    let [start, end] = clock.range(frames, Clock::frame)?;
    if start > end {
        Err(frames.error("the first frame is after the last"))
    } else {
        Ok(edit::cut(take, start, end))
    }
}

/// Whether to take out x, y, z and yaw, if any.
fn root_channels(value: &Value) -> Result<Option<[bool; 4]>> {
    let mut channels = [false; 4];
    if let Kind::Bool(wanted) = *value.kind() {
        channels = [wanted, false, wanted, wanted];
    } else {
        for item in value.list() {
            channels[item.choice(&[("x", 0), ("y", 1), ("z", 2), ("yaw", 3)])?] = true;
        }
    }
    Ok(channels.contains(&true).then_some(channels))
}

fn seam(value: &Value, skeleton: &Skeleton, clip: &Clip, clock: &Clock) -> Result<Option<Seam>> {
    if let Kind::Bool(wanted) = *value.kind() {
        return Ok(wanted.then(|| needed_seam(skeleton, clip, clock).unwrap_or(Seam::Spread)));
    }
    let appends: bool = value.choice(&[("append", true), ("spread", false)])?;
    Ok(Some(if appends { Seam::Append(clock.rate(value)?.recip()) } else { Seam::Spread }))
}

/// Without frames, none can be missing.
fn needed_seam(skeleton: &Skeleton, clip: &Clip, clock: &Clock) -> Option<Seam> {
    Seam::of(skeleton, clip, clock.known_rate().map_or(0.0, f64::recip))
}
