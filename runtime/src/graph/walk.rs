//! Visiting the active nodes.
//!
//! Nested linear blends flatten into one weighted sum of clips, which the sampler computes as it
//! decodes. Each visit takes the sum's total so far and returns the new one.

use core::cell::Cell;
use core::ops::Range;

use sinew_formats::records::{GraphTables, InputRecord, NO_INDEX, NodeKind, NodeRecord, Term};

use super::cue::{Cue, Path};
use super::expression::{Scope, tame, up_to};
use super::progress::Watched;
use super::slot::{InputState, Slot};
use super::state::{Clock, Header, State, Switch};
use super::{Request, Scratch, Segment};
use crate::pose::command::{Command, Op};

/// A smaller share of a pose isn't sampled.
pub(super) const LEAST_SHARE: f32 = 1e-7;
/// A sum that falls short of 1 by less has only been rounded.
const WHOLE: f32 = 1.0 - 1e-5;

#[derive(Clone, Copy)]
pub(super) enum Mode {
    /// It takes the transitions that are open, and then lets these seconds pass.
    Decide(f64),
    /// The same, where the transitions have been taken already.
    Resume(f64),
    /// It changes nothing.
    Replay,
}

impl Mode {
    #[inline(always)]
    pub(super) fn seconds(self) -> Option<f64> {
        if let Self::Decide(seconds) | Self::Resume(seconds) = self { Some(seconds) } else { None }
    }
}

pub(super) struct Walk<'w> {
    pub(super) graph: &'w GraphTables<'w>,
    pub(super) mode: Mode,
    pub(super) header: Header,
    pub(super) clocks: &'w mut [Clock],
    pub(super) switches: &'w mut [Switch],
    pub(super) slots: &'w [Slot],
    pub(super) inputs: &'w [InputState],
    pub(super) steering: &'w mut [u64],
    /// The parameters at the start of the segment, by which transitions are decided.
    pub(super) values: &'w [Cell<f32>],
    /// Their means over it, which give the weights and the speeds.
    means: &'w [Cell<f32>],
    pub(super) cues: &'w mut [Cue],
    pub(super) len: usize,
    pub(super) watched: &'w mut [Watched],
    pub(super) watched_len: usize,
    requests: &'w mut [Request],
    requests_len: usize,
    /// Whether weights change within the segment.
    pub(super) is_changing: bool,
}

impl Walk<'_> {
    /// With `is_smoothing`, the scratch holds the parameters' means. Also returns how many machines it watched.
    #[inline(always)]
    pub(super) fn run(
        graph: &GraphTables,
        state: &mut State,
        mode: Mode,
        is_smoothing: bool,
        scratch: &mut Scratch,
    ) -> (Segment, usize) {
        let values = Cell::from_mut(state.values).as_slice_of_cells();
        let mut walk = Walk {
            graph,
            mode,
            header: *state.header,
            clocks: state.clocks,
            switches: state.switches,
            slots: state.slots,
            inputs: state.inputs,
            steering: state.steering,
            values,
            means: if is_smoothing { Cell::from_mut(scratch.values).as_slice_of_cells() } else { values },
            cues: scratch.cues,
            len: 0,
            watched: scratch.watched,
            watched_len: 0,
            requests: scratch.requests,
            requests_len: 0,
            is_changing: is_smoothing,
        };
        walk.whole_pose(0, &Path::ROOT);
        walk.run_clocks();
        if let Some(seconds) = mode.seconds().filter(|_| walk.watched_len > 0) {
            walk.note_progress(seconds);
        }
        let Walk { len: cues, requests_len: requests, is_changing, .. } = walk;
        (Segment { seconds: mode.seconds().unwrap_or(0.0), cues, requests, is_changing }, walk.watched_len)
    }

    /// Leaves one pose, in which the rest pose makes up for any weight that is missing.
    #[inline(always)]
    pub(super) fn whole_pose(&mut self, node: usize, path: &Path) {
        let total = self.visit(node, path, 0.0);
        if total < WHOLE {
            self.push(Command::new(Op::REST), node, path);
            self.join(self.len.saturating_sub(1), node, &Path { share: 1.0 - total, ..*path }, total);
        }
    }

    /// Leaves one pose, unless it returns 0. Returns how much of the weight had a pose.
    #[inline(always)]
    pub(super) fn partial_pose(&mut self, node: usize, path: &Path) -> f32 {
        let first = self.len;
        let total = self.visit(node, path, 0.0);
        if total >= WHOLE {
            return 1.0;
        }
        for cue in self.cues_from(first).iter_mut().filter(|cue| !cue.hidden) {
            if cue.path.level == path.level && cue.is_term() {
                cue.command.weight /= total;
            }
        }
        total
    }

    /// Has a node make a pose of its own, which can be inertialized, before that joins the sum.
    #[inline(never)]
    pub(super) fn apart(&mut self, node: usize, path: &Path, total: f32) -> f32 {
        let first = self.len;
        let coverage = self.partial_pose(node, &path.nested(1.0));
        self.join(first, node, &path.weighted(coverage), total)
    }

    pub(super) fn ask(&mut self, request: Request) {
        let is_heard = request.is_some() && matches!(self.mode, Mode::Decide(_));
        if let Some(place) = self.requests.get_mut(self.requests_len).filter(|_| is_heard) {
            *place = request;
            self.requests_len += 1;
        }
    }

    #[inline(always)]
    pub(super) fn visit(&mut self, index: usize, path: &Path, total: f32) -> f32 {
        let Some(node) = self.graph.nodes.get(index) else { return total };
        match NodeKind::from_code(node.kind) {
            Some(NodeKind::Clip) => self.lone_clip(index, node.detail, path, total),
            Some(NodeKind::Blend) => self.blend(node, path, total),
            Some(NodeKind::Line) => self.line(node, path, total),
            Some(NodeKind::Plane) => self.plane(node, path, total),
            Some(NodeKind::Select | NodeKind::Machine) => self.switch(index, node, path, total),
            Some(NodeKind::Layers) => self.layers(index, node, path, total),
            Some(NodeKind::Mirror) => self.mirror(index, node, path, total),
            Some(NodeKind::Speed) => self.speed(index, node, path, total),
            Some(NodeKind::Slot) => self.slot(index, node, path, total),
            Some(NodeKind::PoseInput) => self.pose_input(index, node, path, total),
            Some(NodeKind::Match) => self.matching(index, node, path, total),
            Some(NodeKind::Empty) | None => total,
        }
    }

    #[inline(never)]
    fn speed(&mut self, index: usize, node: &NodeRecord, path: &Path, total: f32) -> f32 {
        let speed = tame(path.speed * self.evaluate(&node.value));
        self.visit(index + 1, &Path { speed, ..*path }, total)
    }

    #[inline(never)]
    fn lone_clip(&mut self, index: usize, player: u16, path: &Path, total: f32) -> f32 {
        self.clip(index as u16, player, path, 1.0, total)
    }

    #[inline(never)]
    fn branch(&mut self, node: u16, path: &Path, weight: f32, total: f32) -> f32 {
        self.visit(node.into(), &path.weighted(weight), total)
    }

    #[inline(always)]
    pub(super) fn input(&mut self, input: &InputRecord, path: &Path, weight: f32, total: f32) -> f32 {
        match input.player {
            _ if weight <= 0.0 => total,
            NO_INDEX => self.branch(input.node, path, weight, total),
            player => self.clip(input.node, player, path, weight, total),
        }
    }

    #[inline(always)]
    fn clip(&mut self, node: u16, player: u16, path: &Path, weight: f32, total: f32) -> f32 {
        let (Some(player), Some(cue)) =
            (self.graph.players.get(usize::from(player)), self.cues.get_mut(self.len))
        else {
            return total;
        };
        self.len += 1;
        let (share, pull) = (path.share * weight, path.pull * weight);
        let op = if total > 0.0 { Op::ACCUMULATE } else { Op::SAMPLE };
        cue.command = Command { weight: share, clip: player.clip, ..Command::new(op) };
        (cue.player, cue.path, cue.node) = (*player, *path, node);
        cue.path.pull = pull;
        (cue.playing.clip, cue.playing.mirrored) = (player.clip, path.mirrored);
        (cue.playing.weight, cue.playing.motion_weight) = (pull, pull);
        (cue.hidden, cue.waiting) = (share < LEAST_SHARE, true);
        if cue.hidden { total } else { total + share }
    }

    #[inline(never)]
    fn blend(&mut self, node: &NodeRecord, path: &Path, mut total: f32) -> f32 {
        let inputs = node.items.of(self.graph.inputs);
        let weight = |walk: &Self, input: &InputRecord| up_to(walk.evaluate(&input.weight), 1e30);
        let sum: f32 = inputs.iter().map(|input| weight(self, input)).sum();
        if sum > 0.0 {
            for input in inputs {
                total = self.input(input, path, weight(self, input) / sum, total);
            }
        }
        total
    }

    /// Makes the pose of `node`, which the cues from `first` on leave, a term of the sum below it.
    #[inline(always)]
    pub(super) fn join(&mut self, first: usize, node: usize, path: &Path, total: f32) -> f32 {
        if path.share < LEAST_SHARE {
            self.hide(first..self.len);
            return total;
        }
        if total > 0.0 || path.share < 1.0 {
            let op = if total > 0.0 { Op::MERGE } else { Op::WEIGH };
            self.push(Command { weight: path.share, ..Command::new(op) }, node, path);
        }
        total + path.share
    }

    pub(super) fn push(&mut self, command: Command, node: usize, path: &Path) {
        if let Some(cue) = self.cues.get_mut(self.len) {
            (cue.command, cue.path.level, cue.hidden, cue.waiting) = (command, path.level, false, false);
            cue.node = node as u16;
            self.len += 1;
        }
    }

    pub(super) fn hide(&mut self, cues: Range<usize>) {
        self.cues.get_mut(cues).unwrap_or_default().iter_mut().for_each(|cue| cue.hidden = true);
    }

    #[inline(always)]
    pub(super) fn cues_from(&mut self, first: usize) -> &mut [Cue] {
        self.cues.get_mut(first..self.len).unwrap_or_default()
    }

    #[inline(always)]
    pub(super) fn at_start(&self) -> Scope<'_> {
        Scope { graph: self.graph, values: self.values, readings: None, unspent_only: false }
    }

    #[inline(always)]
    pub(super) fn evaluate(&self, expression: &Term) -> f32 {
        Scope { values: self.means, ..self.at_start() }.evaluate(expression)
    }

    /// Whether the last walk, or this one, has left `stamp`.
    #[inline(always)]
    pub(super) fn is_live(&self, stamp: u32) -> bool {
        stamp != 0 && (stamp == self.header.tick || stamp == self.header.stamp())
    }
}
