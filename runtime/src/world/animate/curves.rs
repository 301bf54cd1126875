//! Float curves, which each advance works out from the commands without touching a joint.
//!
//! They are inertialized apart from the pose, in the character's own rows, so that they are the
//! same whether or not a pose is ever asked for.

use bytemuck::{Pod, Zeroable};
use sinew_formats::records::Part;
use sinew_formats::{Pack, Row};
use sinew_lanes::Lanes;

use crate::error::{Error, Result};
use crate::graph::{Cue, Request, history};
use crate::pose::channels;
use crate::pose::command::Command;
use crate::pose::inertialize::{self, Moments, Start};
use crate::pose::library::Library;
use crate::pose::machine::Machine;
use crate::world::def::CrowdDef;
use crate::world::{CharacterId, World};

/// The row after the values and their previous values. The offsets follow it.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(32))]
struct Timing {
    elapsed: f32,
    duration: f32,
    /// Between the previous values and the present ones.
    step: f32,
    /// 1 once there are values, or 0.
    started: u32,
    reserved: [u32; 4],
}

fn curve_part(pack: &Pack) -> Part {
    Part { curve_rows: pack.skeleton().layout().moving.curve_rows, ..Part::default() }
}

pub(super) fn rows_needed(def: &CrowdDef) -> usize {
    let part = curve_part(def.source());
    match (def.curves && part.rows() > 0, def.max_transitions) {
        (false, _) => 0,
        (true, 0) => part.rows(),
        (true, _) => 2 * part.rows() + 1 + inertialize::rows_needed(part),
    }
}

impl World<'_> {
    /// The value of each of the skeleton's curves as of the last advance, morph weights included.
    /// The character's crowd needs [`curves`](CrowdDef::curves). If it is retargeted, they are its source's.
    /// # Errors
    /// If `id` is stale, or its crowd has curves off.
    pub fn curves(&self, id: CharacterId) -> Result<&[f32]> {
        let place = self.core.place(id)?;
        let values: &[f32] = bytemuck::cast_slice(self.features.animation.curves.row(place));
        let count = self.core.crowds[place.crowd].source.skeleton().curves().len();
        values.get(..count).ok_or(Error::Invalid("the crowd was made with curves off"))
    }
}

/// One character's advance.
pub(super) struct Step<'s> {
    pub(super) pack: &'s Library<'s>,
    pub(super) cues: &'s [Cue],
    pub(super) request: Request,
    pub(super) seconds: f32,
}

impl Step<'_> {
    #[inline(always)]
    pub(super) fn run<L: Lanes>(&self, kept: &mut [Row], commands: &mut [Command], rows: &mut [Row]) {
        let part = curve_part(self.pack);
        let Some((values, later)) = kept.split_at_mut_checked(part.rows()) else { return };
        let count = history::commands(self.cues, commands);
        self.evaluate::<L>(&commands[..count], rows);
        if let Some((previous, [timing, offsets @ ..])) = later.split_at_mut_checked(part.rows()) {
            let timing: &mut Timing = bytemuck::cast_mut(timing);
            if self.request.is_some() && timing.started != 0 {
                let Some((target, earlier)) = rows.split_at_mut_checked(part.rows()) else { return };
                self.evaluate::<L>(history::at_start(self.cues, commands), earlier);
                let first = self.pack.skeleton().layout().moving.curve_start();
                let mask = self.pack.mask(self.request.durations.into());
                let start = Start {
                    source: Moments { earlier: previous, later: values, seconds: timing.step },
                    target: Moments { earlier, later: target, seconds: self.seconds },
                    duration: self.request.duration,
                    durations: mask.and_then(|mask| mask.rows().get(first..)),
                };
                inertialize::start::<L>(part, &start, offsets);
                (timing.elapsed, timing.duration) = (0.0, self.request.duration);
            }
            timing.elapsed += self.seconds;
            if timing.elapsed < timing.duration {
                inertialize::apply::<L>(part, offsets, timing.elapsed / timing.duration, rows);
            }
            (timing.step, timing.started) = (if timing.started == 0 { 0.0 } else { self.seconds }, 1);
            channels::copy(previous, values);
        }
        channels::copy(values, rows);
    }

    #[inline(always)]
    fn evaluate<L: Lanes>(&self, commands: &[Command], rows: &mut [Row]) {
        L::kernel(
            #[inline(always)]
            || Machine::<true>::run::<L>(self.pack, commands, rows),
        );
    }
}
