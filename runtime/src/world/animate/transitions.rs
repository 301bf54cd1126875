//! Inertialization in a world: who asks for it, who gets a slot of the pool, and the poses that result.
//!
//! A character has one transition, on its final local pose. Asking only notes the wish and keeps
//! the commands of the pose on screen; the offsets are worked out when a pose is next wanted.

use bytemuck::{Pod, Zeroable};
use sinew_formats::records::NO_MASK;
use sinew_formats::{Pack, Row};
use sinew_lanes::{Invariant, Lanes, prefetch};

use super::{Animation, AnimationCells, layer_state};
use crate::error::{Error, Result, check_index};
use crate::graph::state::State;
use crate::graph::{self, Cue, Request, Scratch, history};
use crate::pose::channels;
use crate::pose::command::{Command, CommandList};
use crate::pose::inertialize::{self, Moments, Start};
use crate::pose::inertialize_kernel::check_seconds;
use crate::pose::library::Library;
use crate::pose::machine::Machine;
use crate::world::core::Place;
use crate::world::def::CrowdDef;
use crate::world::{CharacterId, ChunkJob, Worker, World};

const HAS_ROOM: &str = "a worker has room for eight poses";

/// Of a slot in the pool. An even number keeps each slot on cache lines of its own.
pub(super) fn slot_rows(crowd: &CrowdDef) -> usize {
    inertialize::rows_needed(crowd.source().skeleton().layout().moving).next_multiple_of(2)
}

#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Transition {
    /// Of the offsets in the slot, as of the kept commands. It runs while this is below `duration`.
    elapsed: f32,
    duration: f32,
    /// The seconds that the kept commands last moved by.
    step: f32,
    /// The duration of the transition that has yet to start, or 0.
    pending: f32,
    /// Seconds since it was asked for.
    waited: f32,
    /// The seconds of the last update since then.
    pending_step: f32,
    /// How many rows of the slot are in use, up to what this can count.
    rows: u16,
    pending_durations: u8,
    reserved: u8,
}

impl Transition {
    /// Notes an update, and adds to `request` what the caller asked for before it. Tells whether a
    /// transition is waiting to start. There is none from a pose that was never `shown`.
    #[inline(always)]
    pub(super) fn pass(&mut self, request: &mut Request, seconds: f32, shown: bool) -> bool {
        if self.is_pending() && self.waited == 0.0 {
            request.join(Request { duration: self.pending, durations: self.pending_durations });
        }
        if request.is_some() {
            self.ask(*request);
        }
        if self.is_pending() {
            (self.waited, self.pending_step) = (self.waited + seconds, seconds);
            if shown && self.waited < self.pending {
                return true;
            }
            *self = Self::default();
        }
        (self.elapsed, self.step) = (self.elapsed + seconds, seconds);
        false
    }

    #[inline]
    fn ask(&mut self, request: Request) {
        (self.pending, self.pending_durations) = (request.duration, request.durations);
        (self.waited, self.pending_step) = (0.0, 0.0);
    }

    #[inline(always)]
    fn is_pending(&self) -> bool {
        self.pending > 0.0
    }

    #[inline(always)]
    fn is_running(&self) -> bool {
        self.elapsed < self.duration
    }

    /// The rows of `slot` that hold its offsets.
    pub(super) fn used<'r>(&self, slot: &'r [Row]) -> &'r [Row] {
        slot.get(..self.rows.into()).filter(|_| self.rows < u16::MAX).unwrap_or(slot)
    }
}

impl World<'_> {
    /// Smooths over whatever changes about the character before its next pose, such as new layers, a
    /// jump in a parameter or a seek: the old pose's offset from the new one decays within `seconds`.
    ///
    /// Each joint takes that time multiplied by its weight in the mask `durations`. The crowd needs
    /// [`max_transitions`](crate::CrowdDef::max_transitions).
    /// # Errors
    /// If `id` is stale, its crowd has no room for transitions, `seconds` is negative or not finite, or there is no
    /// such mask.
    pub fn inertialize(&mut self, id: CharacterId, seconds: f32, durations: Option<usize>) -> Result {
        let place = self.core.place(id)?;
        check_seconds(seconds)?;
        let masks = self.core.crowds[place.crowd].source.masks().len();
        durations.map_or(Ok(()), |mask| check_index("mask", mask, masks))?;
        if self.features.animation.transitions.row(place).is_empty() {
            return Err(Error::Invalid("the crowd was made with max_transitions at 0"));
        }
        self.features.animation.ask(
            place,
            Request { duration: seconds, durations: durations.map_or(NO_MASK, |mask| mask as u8) },
        );
        Ok(())
    }

    /// Whether an inertialized transition is running on the character, or about to.
    /// # Errors
    /// If `id` is stale.
    pub fn is_inertializing(&self, id: CharacterId) -> Result<bool> {
        let transition = self.features.animation.transitions.row(self.core.place(id)?);
        Ok(transition.iter().any(|transition| transition.is_pending() || transition.is_running()))
    }
}

impl Animation<'_> {
    pub(super) fn ask(&mut self, place: Place, request: Request) {
        if let ([transition], true) = (self.transitions.row_mut(place), request.is_some()) {
            transition.ask(request);
        }
    }

    /// Whether slots must be granted between advancing and evaluating.
    pub(crate) fn has_pools(&self) -> bool {
        (0..self.crowds.len()).any(|crowd| self.transition_capacity(crowd) > 0)
    }

    pub(crate) fn transition_capacity(&self, crowd: usize) -> usize {
        self.offsets.capacity(crowd)
    }

    /// Takes back the slots of finished transitions, and gives them to new ones in handle order.
    pub(crate) fn grant_slots(&mut self) {
        for crowd in 0..self.crowds.len() {
            let (transitions, (pool, leases)) =
                (self.transitions.of_crowd(crowd), self.offsets.of_crowd_mut(crowd));
            let mut waiting = transitions.len();
            for (index, (transition, lease)) in transitions.iter().zip(&mut *leases).enumerate() {
                if transition.is_pending() {
                    waiting = waiting.min(index);
                } else if let Some(lease) = lease.take_if(|_| !transition.is_running()) {
                    pool.give_back(lease);
                }
            }
            for (transition, lease) in transitions.iter().zip(leases).skip(waiting) {
                if transition.is_pending() && lease.is_none() {
                    *lease = pool.take();
                }
            }
        }
    }
}

impl ChunkJob<'_> {
    /// Leaves a character's local pose at row `first` of the worker's poses.
    #[inline(always)]
    pub(crate) fn sample_pose<L: Lanes>(&mut self, index: usize, first: usize, worker: &mut Worker) {
        if self.animation.keeps_commands() {
            return self.kept_pose::<L>(index, first, worker);
        }
        let mut commands = CommandList::new(worker.commands);
        layer_state::emit(layer_state::in_use(self.layers.row(index)), self.crowd.source, &mut commands);
        let rows = worker.poses.get_mut(first..).because(HAS_ROOM);
        worker.stats.clips_sampled +=
            u64::from(Machine::<false>::run::<L>(&self.crowd.library, commands.finish(), rows));
    }

    /// The same, in a crowd that keeps commands.
    #[inline(always)]
    fn kept_pose<L: Lanes>(&mut self, index: usize, first: usize, worker: &mut Worker) {
        let pack = self.crowd.source;
        let transition = self.animation.transitions.row(index).first().copied().unwrap_or_default();
        if transition.is_pending() {
            return L::kernel(
                #[inline(always)]
                || self.start_transition::<L>(index, first, transition, worker),
            );
        }
        if self.animation.needs_commands(index) || self.animation.options.graph.is_none() {
            let cues = self.replay(index, transition.step, worker.commands, &mut worker.graph);
            self.animation.keep(index, cues);
        }
        let offsets =
            if transition.is_running() { transition.used(self.animation.offsets.get(index)) } else { &[] };
        offsets.iter().step_by(2).for_each(prefetch);
        let rows = worker.poses.get_mut(first..).because(HAS_ROOM);
        worker.stats.clips_sampled +=
            run::<L>(&self.crowd.library, self.animation.kept_commands(index), rows);
        if !offsets.is_empty() {
            apply::<L>(pack, offsets, transition.elapsed / transition.duration, rows);
        }
    }

    /// The cues of the last update, which moved on by `step`.
    fn replay<'s>(
        &mut self,
        index: usize,
        step: f32,
        commands: &mut [Command],
        scratch: &'s mut Scratch,
    ) -> &'s [Cue] {
        let Some(graph) = self.animation.options.graph else {
            let states = layer_state::in_use(self.layers.row(index));
            return layer_state::cues_behind(states, self.crowd.source, step.into(), commands, scratch.cues);
        };
        State::new(graph, self.animation.states.row_mut(index))
            .map_or(&[], |state| graph::replay(graph, state, scratch))
    }

    /// Evaluates the old and the new commands at two moments each, and takes the offsets.
    #[inline(always)]
    fn start_transition<L: Lanes>(
        &mut self,
        index: usize,
        first: usize,
        old: Transition,
        worker: &mut Worker,
    ) {
        let (pack, part) = (self.crowd.source, self.crowd.source.skeleton().layout().moving);
        let cues = self.replay(index, old.pending_step, worker.commands, &mut worker.graph);
        let (cells, size) = (&mut self.animation, part.rows());
        let rows = worker.poses.get_mut(first..).because(HAS_ROOM);
        let (shown, granted) = (cells.command_count(index) > 0, !cells.offsets.get(index).is_empty());
        let mut new = Transition { step: old.pending_step, ..Transition::default() };

        if shown && granted && rows.len() >= 4 * size {
            let mut samples = run::<L>(&self.crowd.library, cells.kept_commands(index), rows);
            let earlier =
                history::rewind(pack, cells.kept_commands(index), cells.changes.row(index), worker.commands);
            samples += run::<L>(&self.crowd.library, earlier, &mut rows[size..]);
            if old.is_running() {
                for (pose, elapsed) in [(0, old.elapsed), (size, (old.elapsed - old.step).max(0.0))] {
                    apply::<L>(pack, cells.offsets.get(index), elapsed / old.duration, &mut rows[pose..]);
                }
            }
            cells.keep_steady(index, cues);
            let moved = old.pending_step > 0.0;
            let earlier =
                if moved { history::at_start(cues, worker.commands) } else { cells.kept_commands(index) };
            samples += run::<L>(&self.crowd.library, earlier, &mut rows[2 * size..]);
            worker.stats.clips_sampled +=
                samples + run::<L>(&self.crowd.library, cells.kept_commands(index), &mut rows[3 * size..]);

            let start = Start {
                source: Moments { earlier: &rows[size..], later: rows, seconds: old.step },
                target: Moments {
                    earlier: &rows[2 * size..],
                    later: &rows[3 * size..],
                    seconds: old.pending_step,
                },
                duration: old.pending,
                durations: pack.mask(old.pending_durations.into()).map(|mask| mask.rows()),
            };
            let used = inertialize::start::<L>(part, &start, cells.offsets.get_mut(index));
            (new.elapsed, new.duration, new.rows) =
                (old.waited, old.pending, used.try_into().unwrap_or(u16::MAX));
            let (pose, above) = rows.split_at_mut(size);
            channels::copy(pose, &above[2 * size..]);
            apply::<L>(pack, cells.offsets.get(index), new.elapsed / new.duration, pose);
            worker.stats.transitions_started += 1;
        } else {
            cells.keep_steady(index, cues);
            worker.stats.clips_sampled += run::<L>(&self.crowd.library, cells.kept_commands(index), rows);
            worker.stats.transitions_cut += u64::from(shown);
        }
        cells.transitions.row_mut(index).fill(new);
    }
}

impl AnimationCells<'_> {
    /// Keeps commands whose weights have nothing to do with those before them.
    fn keep_steady(&mut self, index: usize, cues: &[Cue]) {
        self.keep(index, &[]);
        self.keep(index, cues);
    }
}

/// Out of line, since there are many callers.
#[inline(always)]
fn run<L: Lanes>(library: &Library, commands: &[Command], rows: &mut [Row]) -> u64 {
    L::kernel(
        #[inline(always)]
        || Machine::<false>::run::<L>(library, commands, rows).into(),
    )
}

#[inline(always)]
fn apply<L: Lanes>(pack: &Pack, offsets: &[Row], fraction: f32, pose: &mut [Row]) {
    inertialize::apply::<L>(pack.skeleton().layout().moving, offsets, fraction, pose);
}
