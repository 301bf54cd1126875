//! The inertialized transitions that are running on a character, and their place among its commands.
//!
//! Each [`Branch`] of a graph can have one. It is applied to the branch's own pose, so the layers above see a
//! smooth pose and the joints outside a layer's mask see nothing. The host's applies to the final pose.

use bytemuck::{Pod, Zeroable};
use sinew_formats::Row;
use sinew_formats::records::NO_MASK;

use super::{AnimationCells, Options};
use crate::error::{Error, Result, check_index};
use crate::graph::branch::{Branch, speed_of};
use crate::graph::history::Recording;
use crate::graph::state::{State, StateView};
use crate::graph::{Cue, Request};
use crate::pose::clips::Clips;
use crate::pose::command::{Command, CommandList, Op};
use crate::pose::inertialize_kernel::check_seconds;
use crate::world::{Change, CharacterId, World};

/// It is all zeros unless it is running.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(in crate::world) struct Transition {
    pub(super) request: Request,
    pub(super) branch: Branch,
    /// In the seconds of the node that asked for it.
    pub(super) elapsed: f32,
    /// How many rows its offsets take.
    pub(super) rows: u32,
}

impl Transition {
    #[inline(always)]
    pub(super) fn is_running(&self) -> bool {
        self.elapsed < self.request.duration
    }

    /// The rows of `slot` that hold its offsets.
    pub(super) fn used<'r>(&self, slot: &'r [Row]) -> &'r [Row] {
        slot.get(..self.rows as usize).unwrap_or(slot)
    }
}

/// Which pose to make from a recording.
#[derive(Clone, Copy)]
pub(super) struct Splice {
    pub(super) branch: Branch,
    /// From the time of the recording.
    pub(super) seconds: f32,
    /// Whether the branch's own transition counts, or only those within it.
    pub(super) with_own: bool,
}

impl Splice {
    pub(super) const WHOLE: Self = Self { branch: Branch::WHOLE, seconds: 0.0, with_own: true };
}

impl World<'_> {
    /// Smooths over whatever has changed about the character by its next advance, such as new layers, a
    /// jump in a parameter or a seek: the old pose's offset from the new one decays within `seconds`, and so does
    /// that of the root's velocity. Until that advance, the old pose shows.
    ///
    /// Each joint takes that time multiplied by its weight in the mask `durations`. The crowd needs
    /// [`max_transitions`](crate::CrowdDef::max_transitions).
    /// # Errors
    /// If `id` is stale, its crowd has no room for transitions, `seconds` is negative or not finite, or there is no
    /// such mask.
    pub fn inertialize(&mut self, id: CharacterId, seconds: f32, durations: Option<usize>) -> Result {
        let place = self.changing(id, Change::WISH)?;
        check_seconds(seconds)?;
        let masks = self.core.crowds[place.crowd].source.masks().len();
        durations.map_or(Ok(()), |mask| check_index("mask", mask, masks))?;
        let [wish] = self.features.animation.wishes.row_mut(place) else {
            return Err(Error::Invalid("the crowd was made with max_transitions at 0"));
        };
        if seconds > 0.0 {
            *wish = Request::of_host(seconds, durations.map_or(NO_MASK, |mask| mask as u8));
        }
        Ok(())
    }

    /// Whether an inertialized transition is running on the character, or about to.
    /// # Errors
    /// If `id` is stale.
    pub fn is_inertializing(&self, id: CharacterId) -> Result<bool> {
        let (animation, place) = (&self.features.animation, self.core.place(id)?);
        let has_room = !animation.wishes.row(place).is_empty();
        let asks = |(_, state): (_, StateView)| state.switches.iter().any(|switch| switch.asks());
        Ok(animation.transitions.row(place).iter().any(Transition::is_running)
            || animation.wishes.row(place).iter().any(|wish| wish.is_some())
            || (has_room && self.graph_state(place).is_ok_and(asks)))
    }
}

impl Options<'_> {
    /// How many times as fast as the character the clocks of `node` run.
    #[inline]
    pub(super) fn speed_of(&self, words: &mut [u64], node: u16) -> f32 {
        let graph = self.graph.filter(|_| self.shape.has_speeds);
        graph.and_then(|graph| Some(speed_of(graph, State::new(graph, words)?.values, node))).unwrap_or(1.0)
    }

    /// Whether a transition has offsets for the fixed part too.
    #[inline]
    pub(super) fn is_wide(&self, transition: &Transition) -> bool {
        transition.rows as usize > self.moving_transition_rows
    }
}

impl AnimationCells<'_> {
    #[inline(always)]
    pub(super) fn has_wish(&self, index: usize) -> bool {
        self.wishes.all().get(index).is_some_and(|wish| wish.is_some())
    }

    #[inline(always)]
    pub(super) fn take_wish(&mut self, index: usize) -> Option<Request> {
        self.wishes.all_mut().get_mut(index).map(core::mem::take).filter(|wish| wish.is_some())
    }

    #[inline(always)]
    pub(super) fn is_inertializing(&self, index: usize) -> bool {
        !self.transitions.all().is_empty() && self.transitions.row(index).iter().any(Transition::is_running)
    }

    #[inline]
    pub(super) fn speed_of(&mut self, index: usize, node: u16) -> f32 {
        self.options.speed_of(self.states.row_mut(index), node)
    }

    /// Lets a segment pass. A transition ends early if its branch is no longer among the `cues`.
    #[inline(always)]
    pub(super) fn age_transitions(&mut self, index: usize, cues: &[Cue], seconds: f64) {
        for number in 0..self.transitions.row(index).len() {
            let mut transition = self.transitions.row(index)[number];
            if transition.is_running() {
                transition.elapsed += seconds.abs() as f32 * self.speed_of(index, transition.request.node);
                let goes_on =
                    transition.is_running() && cues.iter().any(|cue| transition.branch.has(cue.node));
                self.transitions.row_mut(index)[number] =
                    if goes_on { transition } else { Transition::zeroed() };
            }
        }
    }

    /// The commands of a branch of `recording`, each running transition following the pose that it changes.
    pub(super) fn splice<'c>(
        &self,
        index: usize,
        pack: &Clips,
        recording: Recording,
        Splice { branch, seconds, with_own }: Splice,
        out: &'c mut [Command],
    ) -> &'c [Command] {
        let (mut list, mut nodes) = (CommandList::new(out), recording.nodes().enumerate().peekable());
        let transitions = self.transitions.row(index).iter().enumerate();
        let within = transitions.filter(|(_, it)| {
            it.is_running() && branch.holds(it.branch) && (with_own || it.branch != branch)
        });
        while let Some((number, node)) = nodes.next() {
            if !branch.has(node) {
                continue;
            }
            let command = recording.commands.get(number).copied();
            let shifted = if seconds == 0.0 { command } else { recording.shifted(pack, number, seconds) };
            shifted.into_iter().for_each(|command| list.push(command));

            let ends_here =
                |it: Branch| it.has(node) && nodes.clone().next().is_none_or(|next| !it.has(next.1));
            let mut last = None;
            while let Some((number, transition)) = within
                .clone()
                .filter(|(_, it)| Some(it.branch.order()) > last && ends_here(it.branch))
                .min_by_key(|(_, it)| it.branch.order())
            {
                let is_dead = transition.request.flags & Request::DEAD != 0;
                list.push(Command {
                    time: (number * self.options.transition_rows) as f64,
                    weight: (transition.elapsed + seconds) / transition.request.duration,
                    clip: u16::from(self.options.is_wide(transition))
                        * (self.options.moving_transition_rows / 2) as u16,
                    ..Command::new(if is_dead { Op::DEAD_BLEND } else { Op::INERTIALIZE })
                });
                last = Some(transition.branch.order());
            }
        }
        list.finish()
    }
}
