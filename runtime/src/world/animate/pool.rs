//! Who gets room for the offsets of transitions.
//!
//! By default every character has its own. If a crowd has fewer places than characters, each advance is first
//! rehearsed on a copy of the state, to learn who will need one. The places then go out by priority.

use bytemuck::Zeroable;

use super::Animation;
use super::transitions::Transition;
use crate::graph::Update;
use crate::world::core::{Place, Quota, Stage};
use crate::world::{Change, ChunkJob, Worker, World};

impl Animation<'_> {
    /// Whether some crowd has fewer places than characters.
    pub(crate) fn is_short_of_places(&self) -> bool {
        self.crowds.iter().any(|options| options.is_short_of_places)
    }

    pub(crate) fn transition_capacity(&self, crowd: usize) -> usize {
        self.offsets.capacity(crowd)
    }
}

impl ChunkJob<'_> {
    /// Notes which characters will start a transition within `seconds`.
    #[inline(never)]
    pub(crate) fn rehearse(&mut self, seconds: f64, worker: &mut Worker) {
        self.watch.switch(Stage::Advance);
        let cells = &mut self.animation;
        for (index, slot) in self.slots.all().iter().enumerate().filter(|_| cells.options.is_short_of_places)
        {
            let (mut claims, state) = (cells.has_wish(index), cells.states.row(index));
            let graph = cells.options.graph.filter(|_| slot.is_alive());
            if let (Some(graph), Some(words)) = (graph, worker.rehearsal.get_mut(..state.len())) {
                words.copy_from_slice(state);
                let own_seconds = self.controls.own_seconds(index, seconds);
                let mut update = Update::new(graph, &cells.options.shape, own_seconds, false);
                while let Some(segment) =
                    (!claims).then(|| update.next(&self.clips, words, &mut worker.graph)).flatten()
                {
                    claims = segment.requests > 0;
                }
            }
            claims &= cells.command_count(index) > 0;
            cells.claims.row_mut(index).fill(claims);
        }
    }
}

impl World<'_> {
    /// Follows the rehearsal. A transition that loses its place to a higher priority ends as a cut.
    pub(crate) fn grant_transition_places(&mut self) {
        let (animation, controls) = (&mut self.features.animation, &self.features.controls);
        for crowd in (0..animation.crowds.len()).filter(|&crowd| animation.crowds[crowd].is_short_of_places) {
            let rank = |animation: &Animation, place: Place| {
                let is_running = animation.transitions.row(place).iter().any(Transition::is_running);
                (is_running || animation.claims.row(place) == [true])
                    .then(|| Quota::rank(controls.priority(place), is_running))
            };
            let ranks = self.core.places(crowd).filter_map(|place| rank(animation, place));
            let mut quota = Quota::new(animation.offsets.capacity(crowd), ranks);
            for place in self.core.places(crowd) {
                let rank = rank(animation, place);
                let is_served = rank.is_some_and(|rank| quota.serves(rank));
                animation.claims.row_mut(place).fill(is_served);
                if !is_served {
                    animation.offsets.release(place);
                }
                if !is_served && rank.is_some() {
                    self.recorder.note(place, Change::RESULT);
                    let transitions = animation.transitions.row_mut(place);
                    let cut = transitions.iter().filter(|it| it.is_running()).count();
                    self.workers[0].get_mut().stats.transitions_cut += cut as u64;
                    transitions.fill(Transition::zeroed());
                }
            }
            for place in self.core.places(crowd) {
                if animation.claims.row_mut(place).first_mut().is_some_and(core::mem::take) {
                    animation.offsets.lease(place);
                }
            }
        }
    }
}
