//! The commands of the pose on screen, and how they were changing.
//!
//! That is all that inertialization needs of the past: when a transition starts, they are evaluated
//! again as they stand and a step earlier. Four bytes a command stand in for two stored poses.

use bytemuck::{Pod, Zeroable};
use sinew_formats::Pack;

use super::cue::Cue;
use crate::pose::Playback;
use crate::pose::command::{Command, CommandList};

/// How far a command moved in its last update. Velocities need little precision, so each is the
/// upper half of a float.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Change {
    time: u16,
    weight: u16,
}

#[inline(always)]
fn halve(value: f32) -> u16 {
    (value.to_bits().wrapping_add(0x8000) >> 16) as u16
}

#[inline(always)]
fn widen(half: u16) -> f32 {
    f32::from_bits(u32::from(half) << 16)
}

/// Writes the commands of `cues`, and returns how many there are.
#[inline(always)]
pub(crate) fn commands(cues: &[Cue], commands: &mut [Command]) -> usize {
    let mut len = 0;
    for cue in cues {
        if let (false, Some(command)) = (cue.hidden, commands.get_mut(len)) {
            (*command, len) = (cue.command, len + 1);
        }
    }
    len
}

/// The same, over the `count` commands of the update before, noting what changed. Weights count as
/// steady unless both lists play the same clips.
#[inline(always)]
pub(crate) fn record(cues: &[Cue], commands: &mut [Command], changes: &mut [Change], count: usize) -> usize {
    let (mut len, mut alike) = (0, true);
    for ((cue, command), change) in cues.iter().filter(|cue| !cue.hidden).zip(commands).zip(&mut *changes) {
        alike &= (command.clip, command.op) == (cue.command.clip, cue.command.op);
        let step = cue.playing.travel.step(cue.player.period) as f32;
        let time = if cue.is_clip() { halve(step) } else { 0 };
        *change = Change { time, weight: halve(cue.command.weight - command.weight) };
        (*command, len) = (cue.command, len + 1);
    }
    if !alike || len != count {
        changes.iter_mut().take(len).for_each(|change| change.weight = 0);
    }
    len
}

/// Recorded commands as they were an update earlier.
pub(crate) fn rewind<'c>(
    pack: &Pack,
    commands: &[Command],
    changes: &[Change],
    out: &'c mut [Command],
) -> &'c [Command] {
    let mut list = CommandList::new(out);
    for (command, change) in commands.iter().zip(changes) {
        let mut time = command.time - f64::from(widen(change.time));
        let clip = pack.clip(command.clip.into()).filter(|clip| !(0.0..=clip.duration()).contains(&time));
        if let Some(clip) = clip {
            // Only a loop gets further out than the rounding of its step.
            let (inside, slack) = (time.max(0.0).min(clip.duration()), f64::from(widen(change.time)) / 128.0);
            time = if (time - inside).abs() <= slack.abs() {
                inside
            } else {
                Playback::Loop.wrap(time, clip.duration())
            };
        }
        list.push(Command { time, weight: command.weight - widen(change.weight), ..*command });
    }
    list.finish()
}

/// The commands of `cues` at the start of their travel.
pub(crate) fn at_start<'c>(cues: &[Cue], out: &'c mut [Command]) -> &'c [Command] {
    let mut list = CommandList::new(out);
    for cue in cues.iter().filter(|cue| !cue.hidden) {
        let travel = &cue.playing.travel;
        list.push(Command { time: travel.clip_time(travel.from, cue.player.period), ..cue.command });
    }
    list.finish()
}
