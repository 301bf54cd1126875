//! Runs a list of commands. One run makes the moving part of a pose. Another makes the fixed part, where that is needed.

use core::slice::Chunks;

use sinew_formats::records::Part;
use sinew_formats::{Pack, Row, Skeleton};
use sinew_lanes::{Invariant, Lanes, outlined};

use super::additive::{self, Add, Side};
use super::blend::{self, Overlay};
use super::clips::Clips;
use super::command::{Command, Op};
use super::indirect::{self, OwnRows, sample_indirectly, with_second_mask};
use super::library::ReadyClip;
use super::mask::Weights;
use super::mirror::mirror;
use super::sample::{Accumulate, CurvesOnly, Replace, Term, Weigh, feed};
use super::{channels, dead_blend, inertialize, momentum};

/// A stack of poses, which leaves its result at the start of its rows. With `CURVES`, a pose is only its curves.
pub(crate) struct Machine<'a, const CURVES: bool = false> {
    pack: &'a Clips<'a>,
    own: &'a OwnRows<'a>,
    part: Part,
    /// Where its poses start within a whole one.
    first_row: usize,
    is_fixed: bool,
    /// Of one pose.
    pose_rows: usize,
    rows: &'a mut [Row],
    height: usize,
    /// A bit per pose, the top one lowest: set where the rotations haven't unit length.
    unnormalized: u64,
    /// How many clips were decoded.
    samples: u32,
}

impl<'a> Machine<'a> {
    /// The rows that a stack of `depth` poses needs, with the room that some commands use above it.
    pub(crate) fn rows_needed(skeleton: &Skeleton, depth: usize, is_wide: bool) -> usize {
        let spare = indirect::spare_rows(skeleton).max(3 * skeleton.pose_rows());
        spare
            + if is_wide {
                (depth + 1) * skeleton.pose_rows()
            } else {
                depth * skeleton.layout().moving.rows()
            }
    }

    /// Leaves the fixed part of the pose at the start of `rows`.
    #[inline(always)]
    pub(crate) fn run_fixed<L: Lanes>(
        pack: &'a Clips<'a>,
        commands: &[Command],
        own: &'a OwnRows<'a>,
        rows: &'a mut [Row],
    ) {
        let [_, (part, first_row)] = pack.skeleton().layout().parts();
        Self { first_row, is_fixed: true, ..Self::new(pack, own, part, rows) }.run_rest::<L>(commands);
    }
}

impl<'a, const CURVES: bool> Machine<'a, CURVES> {
    /// Leaves the pose at the start of `rows`, and returns how many clips it sampled.
    #[inline(always)]
    pub(crate) fn run<L: Lanes>(
        pack: &'a Clips<'a>,
        mut commands: &[Command],
        own: &'a OwnRows<'a>,
        rows: &'a mut [Row],
    ) -> u32 {
        let moving = pack.skeleton().layout().moving;
        let part = if CURVES { Part { curve_rows: moving.curve_rows, ..Part::default() } } else { moving };
        let (mut samples, mut unnormalized) = (0, 0);
        // Most lists start with a sum of clips, and many are nothing more. That needs no stack.
        if let [first @ Command { op: Op::SAMPLE, .. }, rest @ ..] = commands
            && let (Some(clip), Some(pose)) = (pack.library.ready(first.clip), rows.get_mut(..part.rows()))
        {
            Self::start::<L>(pack, clip, first.time, first.weight, pose);
            (commands, samples, unnormalized) = (rest, 1, u64::from(first.weight != 1.0));
            while let [term @ Command { op: Op::ACCUMULATE, .. }, rest @ ..] = commands
                && let Some(clip) = pack.library.ready(term.clip)
            {
                Self::sample(pack, clip, term.time, Term::Later(Accumulate(pose, L::splat(term.weight))));
                (commands, samples, unnormalized) = (rest, samples + 1, 1);
            }
            if commands.is_empty() {
                if unnormalized != 0 {
                    blend::normalize::<L>(part, pose);
                }
                return samples;
            }
        }
        let height = samples.min(1) as usize;
        Self { height, unnormalized, samples, ..Self::new(pack, own, part, rows) }.run_rest::<L>(commands)
    }

    #[inline(always)]
    fn new(pack: &'a Clips<'a>, own: &'a OwnRows<'a>, part: Part, rows: &'a mut [Row]) -> Self {
        let (first_row, pose_rows) = (Self::curves_row(pack), part.rows());
        Self {
            pack,
            own,
            part,
            first_row,
            is_fixed: false,
            pose_rows,
            rows,
            height: 0,
            unnormalized: 0,
            samples: 0,
        }
    }

    #[inline(always)]
    fn run_rest<L: Lanes>(mut self, mut commands: &[Command]) -> u32 {
        outlined!({
            while let Some(command) = commands.split_off_first() {
                self.step::<L>(command, &mut commands);
            }
            self.normalize::<L>(0);
            self.samples
        })
    }

    #[inline(always)]
    fn is_fixed(&self) -> bool {
        !CURVES && self.is_fixed
    }

    /// The clip of `command`, if it can be decoded straight into the poses.
    #[inline(always)]
    fn ready(&self, command: &Command) -> Option<&'a ReadyClip<'a>> {
        self.pack.library.ready(command.clip).filter(|_| !self.is_fixed())
    }

    #[inline(always)]
    fn step<L: Lanes>(&mut self, command: &Command, following: &mut &[Command]) {
        match command.op {
            Op::SAMPLE if self.layer_directly::<L>(command, following) => {}
            Op::SAMPLE => self.push_sample::<L>(command, command.weight),
            Op::ACCUMULATE => self.accumulate::<L>(command),
            Op::MASKED_AVERAGE => {
                self.masked_average::<L>(following.split_off(..command.clip.into()).unwrap_or(&[]))
            }
            Op::ADD_IN_MESH_SPACE | Op::OVERLAY_IN_MESH_SPACE if !CURVES && !self.is_fixed() => {
                self.layer_in_mesh_space::<L>(command)
            }
            Op::OVERLAY | Op::OVERLAY_IN_MESH_SPACE => self.overlay::<L>(command),
            Op::ADD | Op::ADD_IN_MESH_SPACE => self.add::<L>(command),
            Op::WEIGH | Op::MERGE => self.join::<L>(command.op, command.weight),
            Op::MIRROR => self.mirror::<L>(),
            Op::INERTIALIZE | Op::DEAD_BLEND => self.smooth::<L>(command),
            _ => {
                let rest = self.rest();
                channels::copy(self.push(false), rest);
            }
        }
    }

    /// Applies a clip that is a whole layer while decoding it, if that is what `following` goes on to do with it.
    #[inline(always)]
    fn layer_directly<L: Lanes>(&mut self, sample: &Command, following: &mut &[Command]) -> bool {
        let [layer @ Command { op: Op::OVERLAY | Op::ADD, clip: 0, .. }, rest @ ..] = following else {
            return false;
        };
        let Some(clip) = self.ready(sample).filter(|_| !CURVES && sample.weight == 1.0) else { return false };
        let (cache, part, weights) = (self.pack.cache, self.part, self.weights(layer));
        let is_sampled = if layer.op == Op::OVERLAY {
            self.normalize::<L>(0);
            clip.sample_or::<L, _>(cache, sample.time, Overlay(self.pose(0), weights), |_| false)
        } else {
            let sink = Add { part, pose: self.pose(0), weights, side: Side::Local };
            clip.sample_or::<L, _>(cache, sample.time, sink, |_| false)
        };
        if !is_sampled {
            return false;
        }
        (*following, self.samples, self.unnormalized) = (rest, self.samples + 1, self.unnormalized | 1);
        true
    }

    /// The first term of a sum.
    #[inline(always)]
    fn start<L: Lanes>(pack: &Clips, clip: &ReadyClip, time: f64, weight: f32, pose: &mut [Row]) {
        if weight == 1.0 {
            Self::sample::<L>(pack, clip, time, Term::Only(Replace(pose)));
        } else {
            Self::sample(pack, clip, time, Term::First(Weigh(pose, L::splat(weight))));
        }
    }

    #[inline(always)]
    fn push_sample<L: Lanes>(&mut self, command: &Command, weight: f32) {
        self.samples += 1;
        match self.ready(command) {
            Some(clip) => Self::start::<L>(self.pack, clip, command.time, weight, self.push(weight != 1.0)),
            None => self.push_indirectly::<L>(command, Op::WEIGH, weight),
        }
    }

    #[inline(always)]
    fn accumulate<L: Lanes>(&mut self, command: &Command) {
        self.samples += 1;
        let Some(clip) = self.ready(command) else {
            return self.push_indirectly::<L>(command, Op::MERGE, command.weight);
        };
        self.unnormalized |= 1;
        Self::sample(
            self.pack,
            clip,
            command.time,
            Term::Later(Accumulate(self.pose(0), L::splat(command.weight))),
        );
    }

    /// Makes the sample a pose of its own, which then joins the sum by `op`.
    #[inline(always)]
    fn push_indirectly<L: Lanes>(&mut self, command: &Command, op: Op, weight: f32) {
        outlined!({
            self.push(false);
            let (sources, first_row, (pose, spare)) = ((self.pack, self.own), self.first_row, self.pop(0));
            sample_indirectly::<L>(sources, command, (pose, first_row), spare);
            if op == Op::MERGE || weight != 1.0 {
                self.join::<L>(op, weight);
            }
        })
    }

    #[inline(always)]
    fn masked_average<L: Lanes>(&mut self, operands: &[Command]) {
        self.push(false);
        for operand in operands {
            self.push_sample::<L>(operand, 1.0);
        }
        let (pack, part, pose_rows, first_row, rest) =
            (self.pack, self.part, self.pose_rows, self.first_row, self.rest());
        let (out, above) = self.pop(operands.len());
        let inputs = weighted(pack, first_row, above.chunks(pose_rows.max(1)), operands);
        blend::average::<L>(part, inputs, rest, out);
    }

    /// Pops a layer. Gives the pose below it, the layer, its weights, and the rows that are left above those.
    #[inline(always)]
    fn pop_layer(&mut self, command: &Command) -> (&mut [Row], &[Row], Weights<'_>, &mut [Row]) {
        let (sources, weights, first_row) = ((self.pack, self.own), self.weights(command), self.first_row);
        let (pose, above) = self.pop(1);
        let (layer, spare) = above.split_at_mut_checked(pose.len()).unwrap_or_default();
        if command.clip == 0 {
            return (pose, layer, weights, spare);
        }
        let (room, spare) = spare.split_at_mut_checked(pose.len()).unwrap_or_default();
        (pose, layer, with_second_mask(sources, command, (weights, first_row), room), spare)
    }

    #[inline(always)]
    fn overlay<L: Lanes>(&mut self, command: &Command) {
        self.normalize::<L>(0);
        self.normalize::<L>(1);
        let (part, (pose, layer, weights, _)) = (self.part, self.pop_layer(command));
        blend::overlay::<L>(part, pose, layer, weights);
        self.unnormalized |= 1;
    }

    #[inline(always)]
    fn add<L: Lanes>(&mut self, command: &Command) {
        self.normalize::<L>(0);
        let (part, (pose, difference, weights, _)) = (self.part, self.pop_layer(command));
        additive::add::<L>(part, pose, difference, weights, Side::Local);
        self.unnormalized |= 1;
    }

    #[inline(always)]
    fn layer_in_mesh_space<L: Lanes>(&mut self, command: &Command) {
        self.normalize::<L>(0);
        self.normalize::<L>(1);
        let (skeleton, part, (pose, layer, weights, spare)) =
            (self.pack.skeleton(), self.part, self.pop_layer(command));
        // Rotations are chained through fixed joints too, so this needs whole poses.
        let Some((whole, whole_layer)) = spare.split_at_mut_checked(skeleton.pose_rows()) else { return };
        additive::chain_whole(skeleton, pose, whole);
        if command.op == Op::ADD_IN_MESH_SPACE {
            additive::add::<L>(part, whole, layer, weights, Side::Mesh);
        } else {
            additive::chain_whole(skeleton, layer, whole_layer);
            blend::overlay::<L>(part, whole, whole_layer, weights);
            additive::follow_moving_parents(skeleton, whole);
        }
        additive::unchain_rotations(skeleton.joint_records(), whole);
        channels::copy(pose, whole);
        self.unnormalized |= 1;
    }

    #[inline(always)]
    fn join<L: Lanes>(&mut self, op: Op, weight: f32) {
        self.normalize::<L>(0);
        let (part, weight) = (self.part, L::splat(weight));
        if op == Op::WEIGH {
            self.pose(0).iter_mut().for_each(
                #[inline(always)]
                |row| *row = (L::load(row) * weight).row(),
            );
        } else {
            let (sum, term) = self.pop(1);
            feed(part, term, Accumulate(sum, weight));
        }
        self.unnormalized |= 1;
    }

    #[inline(always)]
    fn mirror<L: Lanes>(&mut self) {
        let Some(graph) = self.pack.graph().map(|graph| graph.tables()) else { return };
        let constants = if self.is_fixed() { graph.fixed_mirror_rows } else { graph.mirror_rows };
        let (part, first_row, (pose, spare)) = (self.part, self.first_row, self.pop(0));
        if !constants.is_empty() {
            mirror::<L>(graph, constants, part, first_row, pose, spare);
        }
    }

    #[inline(always)]
    fn smooth<L: Lanes>(&mut self, command: &Command) {
        let (part, first, skipped) = match (self.is_fixed(), command.clip) {
            (false, _) => (self.pack.skeleton().layout().moving, self.first_row, 0),
            (true, 0) => return,
            (true, pairs) => (self.part, 0, 2 * usize::from(pairs)),
        };
        let offsets =
            self.own.offsets.get((command.time as usize).saturating_add(skipped)..).unwrap_or_default();
        if command.op == Op::INERTIALIZE {
            let (momenta, offsets) = offsets.split_at_checked(momentum::ROWS).unwrap_or_default();
            momentum::apply(
                if CURVES || self.is_fixed() { &[] } else { momenta },
                command.weight,
                self.pose(0),
            );
            return inertialize::apply::<L>(part, offsets, command.weight, self.pose(0), first);
        }
        self.normalize::<L>(0);
        dead_blend::apply::<L>(part, offsets, command.weight, self.pose(0), first);
        self.unnormalized |= 1;
    }

    /// Makes sure that the pose `below` places under the top has unit rotations.
    #[inline(always)]
    fn normalize<L: Lanes>(&mut self, below: usize) {
        if self.unnormalized >> below & 1 != 0 {
            self.unnormalized ^= 1 << below;
            blend::normalize::<L>(self.part, self.pose(below));
        }
    }

    #[inline(always)]
    fn push(&mut self, unnormalized: bool) -> &mut [Row] {
        self.height += 1;
        self.unnormalized = self.unnormalized << 1 | u64::from(unnormalized);
        self.pose(0)
    }

    /// Removes `count` poses. Gives the new top pose, and all rows above it, which start with those.
    #[inline(always)]
    fn pop(&mut self, count: usize) -> (&mut [Row], &mut [Row]) {
        self.height = self.height.saturating_sub(count);
        self.unnormalized = self.unnormalized.unbounded_shr(count as u32);
        let rows = self.rows.get_mut(self.height.saturating_sub(1) * self.pose_rows..);
        rows.and_then(|rows| rows.split_at_mut_checked(self.pose_rows)).unwrap_or_default()
    }

    #[inline(always)]
    fn pose(&mut self, below: usize) -> &mut [Row] {
        let first = self.height.saturating_sub(below + 1) * self.pose_rows;
        self.rows.get_mut(first..first + self.pose_rows).unwrap_or_default()
    }

    /// The first row of its poses, unless they are of the fixed part.
    #[inline(always)]
    fn curves_row(pack: &Pack) -> usize {
        if CURVES { pack.skeleton().layout().moving.curve_start() } else { 0 }
    }

    #[inline(always)]
    fn rest(&self) -> &'a [Row] {
        self.pack.skeleton().rest_rows().get(self.first_row..).because("the rest pose has every row")
    }

    #[inline(always)]
    fn weights(&self, command: &Command) -> Weights<'a> {
        Weights::new(command.weight, self.pack.mask_rows(command.mask.into()), self.first_row)
    }

    #[inline(always)]
    fn sample<L: Lanes>(pack: &Clips, clip: &ReadyClip, time: f64, term: Term<L>) {
        match term {
            term if CURVES => clip.sample(pack.cache, time, CurvesOnly(term, Self::curves_row(pack))),
            Term::Only(sink) => clip.sample::<L>(pack.cache, time, sink),
            Term::First(sink) => clip.sample(pack.cache, time, sink),
            Term::Later(sink) => clip.sample(pack.cache, time, sink),
        }
    }
}

/// Of one type for both kinds of machine, so that they share the average.
#[inline(always)]
fn weighted<'a>(
    pack: &'a Pack<'a>,
    first_row: usize,
    poses: Chunks<'a, Row>,
    operands: &'a [Command],
) -> impl Iterator<Item = (&'a [Row], Weights<'a>)> + Clone {
    let weights =
        move |operand: &Command| Weights::new(operand.weight, pack.mask_rows(operand.mask.into()), first_row);
    poses.zip(operands).map(move |(pose, operand)| (pose, weights(operand)))
}
