//! Inertializing the root's velocity. The old velocity's offset from the new one decays along the curve of an eased
//! cross-fade, so the character travels as far as one would carry it.
//!
//! It needs no place in the pool, so the root moves the same whether or not the pose is smoothed.

use bytemuck::{Pod, Zeroable};

use super::Options;
use super::root_motion::{Channels, channels_of};
use crate::graph::Request;
use crate::graph::history::{Change, INSTANT, Recording};
use crate::pose::clips::Clips;

/// It is all zeros unless it is running. Its times are in the seconds of the node that asked for it.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(in crate::world) struct RootInertia {
    /// The offset of the velocity at the start.
    velocity: [f32; 4],
    elapsed: f32,
    duration: f32,
    node: u32,
}

impl RootInertia {
    /// The share of the offset that is left after `seconds`, and the integral of that share.
    fn left_after(&self, seconds: f32) -> (f64, f64) {
        let (x, duration) = (f64::from(seconds / self.duration).min(1.0), f64::from(self.duration));
        (1.0 - x * x * (3.0 - 2.0 * x), duration * x * (1.0 - x * x * (1.0 - 0.5 * x)))
    }

    fn is_running(&self) -> bool {
        self.elapsed < self.duration && self.velocity.iter().all(|it| it.is_finite())
    }

    /// Starts from the `old` commands toward the `new`, for the first of `requests` that bears on the root.
    pub(super) fn start(
        &mut self,
        options: &Options,
        words: &mut [u64],
        clips: &Clips,
        [old, new]: [Recording; 2],
        requests: &[Request],
    ) -> Option<()> {
        let request = requests.iter().find(|it| options.graph.is_none_or(|graph| it.moves_root(graph)))?;
        old.nodes().next().filter(|&node| node != Change::UNKNOWN_NODE)?;
        let (before, after) =
            (velocity(options, clips, old, -INSTANT), velocity(options, clips, new, INSTANT));
        if before == after {
            return None;
        }
        let old_speed = f64::from(options.speed_of(words, self.node as u16));
        let left = if self.is_running() { self.left_after(self.elapsed).0 * old_speed } else { 0.0 };
        let speed = Some(f64::from(options.speed_of(words, request.node))).filter(|&speed| speed > 0.0)?;
        let velocity = core::array::from_fn(|channel| {
            ((before[channel] - after[channel] + left * f64::from(self.velocity[channel])) / speed) as f32
        });
        *self = Self { velocity, elapsed: 0.0, duration: request.duration, node: request.node.into() };
        Some(())
    }

    /// What it adds to the root's step in the next `seconds`.
    #[inline]
    pub(super) fn coast(&mut self, options: &Options, words: &mut [u64], seconds: f64) -> Channels {
        let Some(before) = Some(*self).filter(Self::is_running) else { return [0.0; 4] };
        let elapsed = before.elapsed + seconds.abs() as f32 * options.speed_of(words, before.node as u16);
        *self = Some(Self { elapsed, ..before }).filter(Self::is_running).unwrap_or(Self::zeroed());
        let share = before.left_after(elapsed).1 - before.left_after(before.elapsed).1;
        before.velocity.map(|velocity| f64::from(velocity) * share)
    }
}

/// What the clips of `recording` give the root over the `seconds` from then, or before then if negative.
fn velocity(options: &Options, clips: &Clips, recording: Recording, seconds: f32) -> Channels {
    let mut sum = [0.0; 4];
    for (command, change) in recording.commands.iter().zip(recording.changes) {
        let (share, is_mirrored) = change.root_share();
        let Some(clip) = clips.clip(command.clip.into()).filter(|_| share > 0.0) else { continue };
        let other = command.time + f64::from(change.rate() * seconds);
        let [from, to] = if seconds < 0.0 { [other, command.time] } else { [command.time, other] };
        let step = channels_of(clip.motion().root_delta(from, to), options.graph.filter(|_| is_mirrored));
        sum.iter_mut().zip(step).for_each(|(sum, step)| *sum += step * f64::from(share / seconds.abs()));
    }
    sum
}
