//! Each character's secondary motion, and the stage that simulates a batch.
//!
//! An advance only gathers time. The steps are taken when the character is next posed, so one that is
//! off screen costs nothing.

use sinew_formats::{Pack, Row};
use sinew_lanes::{Lanes, outlined, prefetch};

use super::attachments::Attachments;
use super::characters::{Place, Slot};
use super::column::Column;
use super::crowd::Level;
use super::def::CrowdDef;
use super::frame::ChunkJob;
use super::observer::{FrameStats, Stage, zone};
use super::output::Members;
use super::{CharacterId, World};
use crate::dynamics::{self, Control, Dynamics, States, simulate};
use crate::error::{Error, Result, check_index};
use crate::ik::feet;
use crate::pose::Matrix3x4;
use crate::pose::batch::Batch;

/// Of each character in the next batch, so many rows are asked for ahead. The CPU finds the rest by itself.
const PREFETCHED: usize = 16;

impl CrowdDef<'_, '_> {
    /// Of one character's state.
    pub(super) fn dynamics_rows(&self) -> usize {
        if self.dynamics { dynamics::state_rows(self.pack) } else { 0 }
    }

    pub(super) fn dynamics_scratch(&self) -> usize {
        if self.dynamics { dynamics::scratch_rows(self.pack) } else { 0 }
    }
}

impl ChunkJob<'_> {
    pub(super) fn advance_dynamics(&mut self, seconds: f64) {
        let characters = if self.dynamics.all().is_empty() { &[] } else { self.slots.all() };
        for index in 0..characters.len() {
            Control::of_mut(self.dynamics.row_mut(index))
                .into_iter()
                .for_each(|control| control.pass(seconds));
        }
    }

    /// Runs the simulations on a batch that is otherwise finished.
    #[inline(always)]
    pub(super) fn simulate<L: Lanes>(
        &mut self,
        members: &Members,
        level: &Level,
        batch: &mut Batch,
        scratch: &mut [Row],
        stats: &mut FrameStats,
    ) {
        if self.dynamics.all().is_empty() {
            return;
        }
        self.watch.switch(Stage::Dynamics);
        zone!("dynamics");
        outlined!({
            let (pack, transforms) = (self.crowd.pack, self.gather_transforms::<L>(members));
            let states = self.states(members, level, batch)?;
            let tally = simulate(pack, batch, &transforms, states, scratch)?;
            stats.dynamics_steps += tally.steps;
            stats.dynamics_resets += tally.resets;
            Some(())
        });
        self.watch.switch(Stage::ModelPose);
    }

    /// `None` at a level that isn't simulated. At any other, the batch is made to agree with its mask.
    #[inline(never)]
    fn states(&mut self, members: &Members, level: &Level, batch: &mut Batch) -> Option<States<'_>> {
        let (stride, mut passed) = (self.dynamics.row(0).len(), 0);
        let (mut rest, mut states) = (self.dynamics.all_mut(), States::default());
        for (state, index) in states.iter_mut().zip(members.iter()) {
            rest.split_off_mut(..(index - passed) * stride)?;
            (*state, passed) = (rest.split_off_mut(..stride)?, index + 1);
        }
        if level.skips_dynamics {
            states.into_iter().filter_map(Control::of_mut).for_each(Control::stop);
            return None;
        }
        for next in rest.chunks(stride.max(1)).take(states.len()) {
            next.iter().take(PREFETCHED).step_by(2).for_each(prefetch);
        }
        if let Some(mask) = level.mask.and_then(|mask| self.crowd.pack.mask(mask)) {
            batch.rest_outside(mask);
        }
        Some(states)
    }
}

impl World<'_> {
    /// Sets the weight and the wind of a character's secondary motion.
    pub fn set_dynamics(&mut self, id: CharacterId, dynamics: Dynamics) -> Result {
        self.control(id)?.set(dynamics)
    }

    /// The weight and the wind of a character's secondary motion.
    pub fn dynamics(&self, id: CharacterId) -> Result<Dynamics> {
        Control::of(self.dynamics.row(self.place(id)?)).map(Control::settings).ok_or(NOT_SIMULATED)
    }

    /// Has a character's simulations start afresh from its next pose, as after a cut to another animation.
    pub fn reset_dynamics(&mut self, id: CharacterId) -> Result {
        self.control(id).map(Control::stop)
    }

    /// As [`set_transform`](Self::set_transform), but the secondary motion of the character, and of all
    /// that is attached to it, goes along and doesn't feel the move. A long jump or a sharp turn is
    /// taken as a teleport anyway.
    pub fn teleport(&mut self, id: CharacterId, transform: impl Into<Matrix3x4>) -> Result {
        self.set_transform(id, transform)?;
        let mut mark = |place: Place| {
            Control::of_mut(self.dynamics.row_mut(place)).into_iter().for_each(Control::teleport);
            feet::control_mut(self.ik.ground.feet.row_mut(place)).into_iter().for_each(|it| it.start_anew());
        };
        with_carried(&self.slots, &self.attachments, id.place(), &mut mark);
        Ok(())
    }

    /// The points of one of the pack's [`simulations`](Pack::simulations) in the character's model space,
    /// from the latest frame that posed it. There are none if that frame didn't simulate it.
    pub fn simulated_points(&self, id: CharacterId, simulation: usize) -> Result<&[[f32; 3]]> {
        let place = self.place(id)?;
        let pack = self.crowds[place.crowd].pack;
        check_index("simulation", simulation, pack.simulations().len())?;
        Ok(dynamics::shown(pack, self.dynamics.row(place)).nth(simulation).map_or(&[], |(_, points)| points))
    }

    /// Keeps the settings, and the motion too if the simulations have the same names and sizes.
    pub(super) fn take_dynamics(&mut self, old: &World, place: Place) {
        fn shapes<'p>(pack: &'p Pack) -> impl Iterator<Item = (&'p str, usize, usize)> {
            pack.simulations().map(|it| (it.name(), it.point_count(), it.colliders().len()))
        }
        let is_alike = shapes(self.crowds[place.crowd].pack).eq(shapes(old.crowds[place.crowd].pack));
        let (state, from) = (self.dynamics.row_mut(place), old.dynamics.row(place));
        state.iter_mut().zip(from).for_each(|(to, from)| *to = *from);
        Control::of_mut(state).filter(|_| !is_alike).into_iter().for_each(Control::stop);
    }

    fn control(&mut self, id: CharacterId) -> Result<&mut Control> {
        Control::of_mut(self.dynamics.row_mut(self.place(id)?)).ok_or(NOT_SIMULATED)
    }
}

const NOT_SIMULATED: Error =
    Error::Invalid("the pack has no simulations, or the crowd was made with dynamics off");

/// Visits a character and all that it carries. A chain of attachments is at most 31 long.
fn with_carried(slots: &Column<Slot>, attachments: &Attachments, place: Place, visit: &mut dyn FnMut(Place)) {
    visit(place);
    for attachment in slots.row(place).iter().flat_map(|slot| attachments.children(slot.first_child)) {
        with_carried(slots, attachments, attachment.child, visit);
    }
}
