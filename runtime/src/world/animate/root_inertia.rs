//! Inertializing the root's velocity. The old velocity's offset from the new one decays along the curve of an eased
//! cross-fade, so the character travels as far as one would carry it.
//!
//! It needs no place in the pool, so the root moves the same whether or not the pose is smoothed.

use bytemuck::{Pod, Zeroable};
use sinew_formats::Pack;

use super::AnimationCells;
use super::root_motion::{Channels, channels_of};
use crate::graph::Request;
use crate::graph::history::{Change, INSTANT, Recording};

/// It is all zeros unless it is running. Its times are in the seconds of the node that asked for it.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct RootInertia {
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
}

impl AnimationCells<'_> {
    /// Starts from the kept commands toward `new`, for the first of `requests` that bears on the root.
    pub(super) fn start_root_transition(
        &mut self,
        index: usize,
        pack: &Pack,
        new: Recording,
        requests: &[Request],
    ) -> Option<()> {
        let (graph, old) = (self.options.graph, *self.root_inertias.row(index).first()?);
        let request = requests.iter().find(|it| graph.is_none_or(|graph| it.moves_root(graph)))?;
        self.kept(index).nodes().next().filter(|&node| node != Change::UNKNOWN_NODE)?;
        let before = self.root_velocity(pack, self.kept(index), -INSTANT);
        let after = self.root_velocity(pack, new, INSTANT);
        if before == after {
            return None;
        }
        let old_speed = f64::from(self.speed_of(index, old.node as u16));
        let left = if old.is_running() { old.left_after(old.elapsed).0 * old_speed } else { 0.0 };
        let speed = Some(f64::from(self.speed_of(index, request.node))).filter(|&speed| speed > 0.0)?;
        let velocity = core::array::from_fn(|channel| {
            ((before[channel] - after[channel] + left * f64::from(old.velocity[channel])) / speed) as f32
        });
        let started =
            RootInertia { velocity, elapsed: 0.0, duration: request.duration, node: request.node.into() };
        self.root_inertias.row_mut(index).fill(started);
        Some(())
    }

    /// What the clips of `recording` give over the `seconds` from then, or before then if negative.
    fn root_velocity(&self, pack: &Pack, recording: Recording, seconds: f32) -> Channels {
        let mut sum = [0.0; 4];
        for (command, change) in recording.commands.iter().zip(recording.changes) {
            let (share, is_mirrored) = change.root_share();
            let Some(clip) = pack.clip(command.clip.into()).filter(|_| share > 0.0) else { continue };
            let other = command.time + f64::from(change.rate() * seconds);
            let [from, to] = if seconds < 0.0 { [other, command.time] } else { [command.time, other] };
            let step =
                channels_of(clip.motion().root_delta(from, to), self.options.graph.filter(|_| is_mirrored));
            sum.iter_mut().zip(step).for_each(|(sum, step)| *sum += step * f64::from(share / seconds.abs()));
        }
        sum
    }

    /// What the running transition adds to the root's step in the next `seconds`.
    #[inline]
    pub(super) fn coast(&mut self, index: usize, seconds: f64) -> Channels {
        let Some(&inertia) = self.root_inertias.all().get(index).filter(|it| it.is_running()) else {
            return [0.0; 4];
        };
        let elapsed = inertia.elapsed + seconds.abs() as f32 * self.speed_of(index, inertia.node as u16);
        let later = Some(RootInertia { elapsed, ..inertia }).filter(RootInertia::is_running);
        self.root_inertias.row_mut(index).fill(later.unwrap_or(RootInertia::zeroed()));
        let share = inertia.left_after(elapsed).1 - inertia.left_after(inertia.elapsed).1;
        inertia.velocity.map(|velocity| f64::from(velocity) * share)
    }
}
