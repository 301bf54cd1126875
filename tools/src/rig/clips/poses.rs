//! From a take to a clip's poses, one edit after another.

use super::select::Entry;
use super::{Scope, loops, timing, travel};
use crate::edit;
use crate::rig::moments::Clock;
use crate::rig::{Kind, Table, Value};
use crate::source::Clip;
use crate::{Result, Warning};

/// What `remove_jitter = true` keeps, in hertz. People move more slowly than this.
const JITTER_CUTOFF: f64 = 8.0;

pub(super) fn clock<'a>(table: &Table, take: &'a Clip) -> Result<Clock<'a>> {
    Ok(Clock::of(take, table.read("frame_rate", timing::rate)?))
}

pub(super) fn make<'a>(
    scope: &Scope,
    entry: &Entry,
    take: &'a Clip,
    warnings: &mut Vec<Warning>,
) -> Result<(Clip, Clock<'a>)> {
    let (table, skeleton) = (&entry.table, scope.skeleton);
    let clock: Clock = clock(table, take)?;
    let mut clip: Clip = range(scope, table, &clock)?;
    clip.name.clone_from(&entry.name);
    if let Some(cutoff) = table.read("remove_jitter", jitter_cutoff)?.flatten() {
        edit::remove_jitter(&mut clip, cutoff);
    }
    loops::cut_cycle(skeleton, table, &mut clip)?;
    if let (Some(true), Some(mirror)) = (table.read("mirror", Value::bool)?, &scope.mirror) {
        clip = mirror.clip(skeleton, &clip);
    }
    let lead_in: f64 = loops::start(table, &mut clip)?;
    travel::extract(scope, table, &mut clip)?;
    if let Some(user) = table.switched_on("level") {
        user.bool()?;
        edit::level_floor(skeleton, scope.feet(user)?, &mut clip);
    }
    loops::close(scope, table, &clock, &mut clip, warnings)?;
    if let Some(user) = table.switched_on("stand") {
        clip = stand(scope, user, &clip)?;
    }
    let speed: f64 = timing::change(table, &mut clip)?;
    let clock: Clock = clock.after_lead_in(lead_in / speed).for_clip(&clip);
    Ok((clip, clock))
}

/// The `frames` of the take. A rest pose before a capture stays only where it is all that was asked for.
fn range(scope: &Scope, table: &Table, clock: &Clock) -> Result<Clip> {
    let mut take: Clip = clock.numbered_take();
    let is_held: bool = scope.holds_rest_frames
        && table.switched_on("additive").is_none()
        && edit::hold_rest_frame(scope.skeleton, &mut take);
    let Some(frames) = table.get("frames") else { return Ok(take) };
    let [start, end] = clock.frames(frames)?;
    if start > end {
        return Err(frames.error("the first frame is after the last"));
    }
    if is_held && end < take.lead_in - 1e-6 {
        take = clock.numbered_take();
    }
    Ok(edit::cut(&take, start, end))
}

fn jitter_cutoff(value: &Value) -> Result<Option<f64>> {
    match *value.kind() {
        Kind::Bool(wanted) => Ok(wanted.then_some(JITTER_CUTOFF)),
        _ => value
            .number_that("true, or a frequency from 0.5 to 100 Hz", |it| (0.5..=100.0).contains(&it))
            .map(Some),
    }
}

fn stand(scope: &Scope, user: &Value, gait: &Clip) -> Result<Clip> {
    user.bool()?;
    Ok(Clip { name: gait.name.clone(), ..edit::stand(scope.skeleton, gait, scope.feet(user)?) })
}
