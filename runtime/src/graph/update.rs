//! One character's step, cut into segments so that it doesn't matter how long a step is.
//!
//! A segment ends at the moment at which a transition opens. If that asks for inertialization, a
//! segment of no length follows, whose cues are the new pose at that very moment.
//!
//! The walk that moves the clocks takes each weight at its mean over the segment, which is what root
//! motion and sync need. If weights changed, the pose comes from a [`replay`] at the segment's end.

use bytemuck::Zeroable;
use sinew_formats::records::{GraphTables, NodeKind};
use sinew_jobs::Arena;
use sinew_lanes::Invariant;

use super::progress::Watched;
use super::state::{State, words_needed};
use super::walk::{Mode, Walk};
use super::{Cue, Request, Shape, parameters};
use crate::pose::clips::Clips;
use crate::pose::command::{Command, Op};

/// A moment this few seconds before the end of a step is left to the next. So when the frame rate divides a
/// clip's length, rounding doesn't decide which frame takes the transition.
const SLACK: f64 = 2e-6;
/// How often one segment is cut shorter, since clocks don't run at quite one rate.
const MOST_CUTS: usize = 3;
const HAS_ROOM: &str = "a worker has room for the state of every graph";

/// Room for one update at a time.
pub(crate) struct Scratch<'a> {
    /// As many as the graph has commands.
    pub(crate) cues: &'a mut [Cue],
    /// As many as it has switches, gates, matchers and slots, and one for the host.
    pub(crate) requests: &'a mut [Request],
    pub(super) watched: &'a mut [Watched],
    /// The state at the start of a segment.
    backup: &'a mut [u64],
    /// The parameters as they are at another time than the state's.
    pub(super) values: &'a mut [f32],
}

impl<'a> Scratch<'a> {
    pub(crate) fn carve<'g>(
        arena: &mut Arena<'a>,
        commands: usize,
        graphs: impl Iterator<Item = &'g GraphTables<'g>> + Clone,
    ) -> Self {
        let most = |needed: fn(&GraphTables) -> usize| graphs.clone().map(needed).max().unwrap_or(0);
        let slots =
            |graph: &GraphTables| graph.nodes.iter().filter(|it| it.kind == NodeKind::Slot as u8).count();
        let askers = 1
            + most(|graph| graph.switches.len() + graph.gates.len() + graph.matching.matchers.len())
            + most(slots);
        Self {
            cues: arena.slice(commands, |_| Cue::of(Command::new(Op::REST))),
            requests: arena.slice(askers, |_| Request::zeroed()),
            watched: arena.slice(most(|graph| graph.switches.len()), |_| Watched::default()),
            backup: arena.slice(most(words_needed), |_| 0),
            values: arena.slice(most(|graph| graph.record.values.into()).next_multiple_of(2), |_| 0.0),
        }
    }
}

/// What one walk has left in the scratch.
#[derive(Clone, Copy, Default)]
pub(crate) struct Segment {
    /// Its length, with the sign of the step.
    pub(crate) seconds: f64,
    pub(crate) cues: usize,
    /// There are none unless it has no length.
    pub(crate) requests: usize,
    /// Whether weights changed within it, so that its cues aren't those of the pose at its end.
    pub(crate) is_changing: bool,
}

impl Segment {
    /// Adds the host's request, if there is one.
    #[inline(always)]
    pub(crate) fn add_request(&mut self, scratch: &mut Scratch, request: Option<Request>) {
        if let (Some(request), Some(place)) = (request, scratch.requests.get_mut(self.requests)) {
            (*place, self.requests) = (request, self.requests + 1);
        }
    }
}

pub(crate) struct Update<'g> {
    graph: &'g GraphTables<'g>,
    shape: &'g Shape,
    /// The seconds that are left of the step.
    left: f64,
    /// How many more segments may follow. It bounds the work of transitions that never come to rest.
    spare_segments: u32,
    next: Next,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Next {
    /// The only segment of a graph that is [steady](Shape::is_steady).
    Steady,
    Decide,
    /// A segment of no length.
    Pause,
    /// The segment after that one, whose transitions have been taken.
    Resume,
    Done,
}

impl<'g> Update<'g> {
    /// With `pauses`, the first segment has no length.
    #[inline(always)]
    pub(crate) fn new(graph: &'g GraphTables<'g>, shape: &'g Shape, seconds: f64, pauses: bool) -> Self {
        let (next, spare_segments) = match (pauses, shape.is_steady) {
            (false, true) => (Next::Steady, 0),
            _ => {
                let spare = 32 + (seconds.abs() * 60.0).min(4000.0) as u32;
                (if pauses { Next::Pause } else { Next::Decide }, spare)
            }
        };
        Self { graph, shape, left: seconds, spare_segments, next }
    }

    /// Moves the state in `words` on by the next segment.
    #[inline(always)]
    pub(crate) fn next(
        &mut self,
        clips: &Clips,
        words: &mut [u64],
        scratch: &mut Scratch,
    ) -> Option<Segment> {
        match self.next {
            Next::Done => None,
            Next::Steady => {
                self.next = Next::Done;
                let mut state = State::new(self.graph, words)?;
                state.header.count_walk();
                let segment = Walk::run(self.graph, &mut state, Mode::Decide(self.left), false, scratch).0;
                parameters::expire_triggers(self.graph, state.values, self.left.abs() as f32);
                Some(segment)
            }
            _ => self.next_changing(clips, words, scratch),
        }
    }

    #[inline(never)]
    fn next_changing(&mut self, clips: &Clips, words: &mut [u64], scratch: &mut Scratch) -> Option<Segment> {
        let graph = self.graph;
        let (mut seconds, mut cuts) = (if self.next == Next::Pause { 0.0 } else { self.left }, 0);
        if self.shape.has_ports {
            let moment = State::new(graph, words)?.settle_slots(graph, clips, self.shape.has_speeds);
            seconds = if self.spare_segments > 0 && moment + SLACK < seconds { moment } else { seconds };
        }
        scratch.backup.get_mut(..words.len()).because(HAS_ROOM).copy_from_slice(words);
        loop {
            let mut state = State::new(graph, words)?;
            if state.header.tick == 0 {
                parameters::snap(graph, state.values);
            }
            state.header.count_walk();
            let is_smoothing = parameters::mean(graph, state.values, seconds.abs() as f32, scratch.values);
            let mode = if self.next == Next::Resume { Mode::Resume(seconds) } else { Mode::Decide(seconds) };
            let (segment, watched) = Walk::run(graph, &mut state, mode, is_smoothing, scratch);

            let may_cut = self.spare_segments > 0 && cuts < MOST_CUTS && seconds != 0.0;
            let cut = if segment.requests > 0 && seconds != 0.0 {
                self.next = Next::Pause;
                Some(0.0)
            } else if may_cut {
                let moment = scratch.first_moment(graph, &state, watched, seconds.abs(), is_smoothing);
                moment.filter(|moment| moment + SLACK < seconds.abs())
            } else {
                None
            };
            let Some(cut) = cut else {
                state.pass_ports(seconds);
                self.finish(state.values, seconds);
                return Some(segment);
            };
            (seconds, cuts) = (cut.copysign(self.left), cuts + 1);
            words.copy_from_slice(scratch.backup.get(..words.len()).because(HAS_ROOM));
        }
    }

    fn finish(&mut self, values: &mut [f32], seconds: f64) {
        self.left -= seconds;
        self.spare_segments = self.spare_segments.saturating_sub(1);
        self.next = match self.next {
            _ if self.left == 0.0 => Next::Done,
            Next::Pause => Next::Resume,
            _ => Next::Decide,
        };
        if self.next != Next::Resume {
            parameters::pass(self.graph, values, seconds.abs() as f32);
        }
    }
}

/// The cues of the pose as it stands. It takes no transition and moves no clock.
#[inline(never)]
pub(crate) fn replay<'s>(graph: &GraphTables, words: &mut [u64], scratch: &'s mut Scratch) -> &'s [Cue] {
    let Some(mut state) = State::new(graph, words) else { return &[] };
    let len = Walk::run(graph, &mut state, Mode::Replay, false, scratch).0.cues;
    scratch.cues.get(..len).unwrap_or_default()
}
