//! The commands of a character's pose, and how they are changing.
//!
//! That is all that inertialization needs of the past: when a transition starts, they are evaluated
//! again as they stand and an instant earlier. Eight bytes a command stand in for two stored poses.

use bytemuck::{Pod, Zeroable};

use super::cue::Cue;
use crate::pose::Playback;
use crate::pose::clips::Clips;
use crate::pose::command::Command;

/// The seconds over which velocities are measured.
pub(crate) const INSTANT: f32 = 1e-3;
/// Weights that changed over fewer seconds show only their rounding.
const SHORTEST_SEGMENT: f32 = 1e-4;

/// What is kept beside a command.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Change {
    /// Per second. Velocities need little precision, so each is the upper half of a float.
    time: u16,
    weight: u16,
    /// A clip's share of the root, out of `i16::MAX`. It is negative under a mirror.
    root_share: i16,
    /// The node that the command belongs to.
    pub(crate) node: u16,
}

impl Change {
    /// The node of a command from a snapshot of release 0.1, which didn't keep it.
    pub(crate) const UNKNOWN_NODE: u16 = u16::MAX - 1;

    /// From the halves of floats that release 0.1 kept, which were a whole step of `seconds`.
    pub(crate) fn of_step(halves: [u16; 2], seconds: f32) -> Self {
        let [time, weight] = halves.map(|half| if seconds > 0.0 { halve(widen(half) / seconds) } else { 0 });
        Self { time, weight, root_share: 0, node: Self::UNKNOWN_NODE }
    }

    /// Seconds of the clip per second.
    pub(crate) fn rate(self) -> f32 {
        widen(self.time)
    }

    /// The clip's share of the root, and whether it is mirrored.
    pub(crate) fn root_share(self) -> (f32, bool) {
        (f32::from(self.root_share).abs() / f32::from(i16::MAX), self.root_share < 0)
    }
}

#[inline(always)]
fn halve(value: f32) -> u16 {
    (value.to_bits().wrapping_add(0x8000) >> 16) as u16
}

#[inline(always)]
fn widen(half: u16) -> f32 {
    f32::from_bits(u32::from(half) << 16)
}

/// Commands, with a change for each unless the crowd keeps none.
#[derive(Clone, Copy)]
pub(crate) struct Recording<'r> {
    pub(crate) commands: &'r [Command],
    pub(crate) changes: &'r [Change],
}

impl Recording<'_> {
    pub(crate) fn nodes(&self) -> impl Iterator<Item = u16> + Clone {
        self.changes.iter().take(self.commands.len()).map(|change| change.node)
    }

    /// Command number `index` as it will be in `seconds`, which are a few [`INSTANT`]s at most.
    pub(crate) fn shifted(&self, pack: &Clips, index: usize, seconds: f32) -> Option<Command> {
        let (command, change) = (self.commands.get(index)?, self.changes.get(index)?);
        let mut time = command.time + f64::from(change.rate() * seconds);
        let clip = pack.clip(command.clip.into()).filter(|clip| !(0.0..=clip.duration()).contains(&time));
        if let Some(clip) = clip.filter(|_| command.op.is_sample()) {
            time =
                if clip.is_looping() { Playback::Loop } else { Playback::Clamp }.wrap(time, clip.duration());
        }
        Some(Command { time, weight: command.weight + widen(change.weight) * seconds, ..*command })
    }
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

/// The same, over the `count` commands of `seconds` earlier, noting how they change. Weights count as steady
/// unless both lists play the same clips. Clips run backward if `seconds` is negative.
#[inline(always)]
pub(crate) fn record(
    cues: &[Cue],
    seconds: f32,
    commands: &mut [Command],
    changes: &mut [Change],
    count: usize,
) -> usize {
    let (mut len, mut alike) = (0, seconds != 0.0);
    let (per_second, direction) = (1.0 / seconds.abs(), 1.0_f32.copysign(seconds));
    for ((cue, command), change) in cues.iter().filter(|cue| !cue.hidden).zip(commands).zip(&mut *changes) {
        alike &= (command.clip, command.op) == (cue.command.clip, cue.command.op);
        if seconds.abs() > SHORTEST_SEGMENT {
            change.weight = halve((cue.command.weight - command.weight) * per_second);
        }
        (change.time, change.root_share, change.node) = (0, 0, cue.node);
        if cue.is_clip() {
            let share = (cue.playing.motion_weight * f32::from(i16::MAX) + 0.5) as i16;
            change.root_share = if cue.playing.mirrored { share.wrapping_neg() } else { share };
            change.time = if cue.playing.is_moving { halve(direction * cue.clip_rate()) } else { 0 };
        }
        (*command, len) = (cue.command, len + 1);
    }
    if !alike || len != count {
        changes.iter_mut().take(len).for_each(|change| change.weight = 0);
    }
    len
}
