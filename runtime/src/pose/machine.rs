//! Runs a list of commands. Only the moving part of the pose is touched.

use core::slice::Chunks;

use sinew_formats::records::Part;
use sinew_formats::{Pack, Row, Skeleton};
use sinew_lanes::{Invariant, Lanes, outlined};

use super::additive::{self, Add, Side};
use super::blend::{self, Overlay};
use super::command::{Command, Op};
use super::library::Library;
use super::mask::Weights;
use super::mirror::mirror;
use super::sample::{Accumulate, CurvesOnly, Replace, Term, Weigh, feed};
use super::{channels, dead_blend, inertialize, momentum};

/// A stack of poses, which leaves its result at the start of its rows. With `CURVES`, a pose is only its curves.
pub(crate) struct Machine<'a, const CURVES: bool = false> {
    pack: &'a Library<'a>,
    part: Part,
    /// Of one pose.
    pose_rows: usize,
    rows: &'a mut [Row],
    /// Those of the character's transitions.
    offsets: &'a [Row],
    height: usize,
    /// A bit per pose, the top one lowest: set where the rotations haven't unit length.
    unnormalized: u64,
    /// How many clips were decoded.
    samples: u32,
}

impl<'a> Machine<'a> {
    /// The rows that a stack of `depth` poses needs, with room above it for one whole pose.
    pub(crate) fn rows_needed(skeleton: &Skeleton, depth: usize) -> usize {
        depth * skeleton.layout().moving.rows() + skeleton.pose_rows()
    }
}

impl<'a, const CURVES: bool> Machine<'a, CURVES> {
    /// Leaves the pose at the start of `rows`, and returns how many clips it sampled.
    #[inline(always)]
    pub(crate) fn run<L: Lanes>(
        pack: &'a Library<'a>,
        mut commands: &[Command],
        offsets: &'a [Row],
        rows: &'a mut [Row],
    ) -> u32 {
        let moving = pack.skeleton().layout().moving;
        let part = if CURVES { Part { curve_rows: moving.curve_rows, ..Part::default() } } else { moving };
        let (mut samples, mut unnormalized) = (0, 0);
        // Most lists start with a sum of clips, and many are nothing more. That needs no stack.
        if let (Some(first), Some(pose)) =
            (commands.first().filter(|first| first.op == Op::SAMPLE), rows.get_mut(..part.rows()))
        {
            Self::start::<L>(pack, first, first.weight, pose);
            commands = &commands[1..];
            (samples, unnormalized) = (1, u64::from(first.weight != 1.0));
            while let [term @ Command { op: Op::ACCUMULATE, .. }, rest @ ..] = commands {
                Self::sample(pack, term, Term::Later(Accumulate(pose, L::splat(term.weight))));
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
        outlined!(
            Self { pack, part, pose_rows: part.rows(), rows, offsets, height, unnormalized, samples }
                .run_rest::<L>(commands)
        )
    }

    #[inline(always)]
    fn run_rest<L: Lanes>(mut self, mut commands: &[Command]) -> u32 {
        while let Some(command) = commands.split_off_first() {
            self.step::<L>(command, &mut commands);
        }
        self.normalize::<L>(0);
        self.samples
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
            Op::OVERLAY => self.overlay::<L>(command),
            Op::ADD => self.add::<L>(command),
            Op::ADD_IN_MESH_SPACE if CURVES => self.add::<L>(command),
            Op::ADD_IN_MESH_SPACE => self.add_in_mesh_space::<L>(command),
            Op::WEIGH | Op::MERGE => self.join::<L>(command),
            Op::MIRROR => self.mirror::<L>(),
            Op::INERTIALIZE | Op::DEAD_BLEND => self.smooth::<L>(command),
            _ => {
                let rest = Self::rest(self.pack);
                channels::copy(self.push(false), rest);
            }
        }
    }

    /// Applies a clip that is a whole layer while decoding it, if that is what `following` goes on to do with it.
    #[inline(always)]
    fn layer_directly<L: Lanes>(&mut self, sample: &Command, following: &mut &[Command]) -> bool {
        let [layer @ Command { op: Op::OVERLAY | Op::ADD, .. }, rest @ ..] = following else { return false };
        let clip =
            self.pack.ready(sample.clip).filter(|clip| !CURVES && sample.weight == 1.0 && clip.has_rows());
        let Some(clip) = clip else { return false };
        let (part, weights) = (self.part, Self::weights(self.pack, layer));
        if layer.op == Op::OVERLAY {
            self.normalize::<L>(0);
            clip.sample_rows::<L>(sample.time, Overlay(self.pose(0), weights));
        } else {
            clip.sample_rows::<L>(sample.time, Add { part, pose: self.pose(0), weights, side: Side::Local });
        }
        (*following, self.samples, self.unnormalized) = (rest, self.samples + 1, self.unnormalized | 1);
        true
    }

    /// The first term of a sum.
    #[inline(always)]
    fn start<L: Lanes>(pack: &Library, command: &Command, weight: f32, pose: &mut [Row]) {
        if weight == 1.0 {
            Self::sample::<L>(pack, command, Term::Only(Replace(pose)));
        } else {
            Self::sample(pack, command, Term::First(Weigh(pose, L::splat(weight))));
        }
    }

    #[inline(always)]
    fn push_sample<L: Lanes>(&mut self, command: &Command, weight: f32) {
        self.samples += 1;
        Self::start::<L>(self.pack, command, weight, self.push(weight != 1.0));
    }

    #[inline(always)]
    fn accumulate<L: Lanes>(&mut self, command: &Command) {
        self.samples += 1;
        self.unnormalized |= 1;
        Self::sample(self.pack, command, Term::Later(Accumulate(self.pose(0), L::splat(command.weight))));
    }

    #[inline(always)]
    fn masked_average<L: Lanes>(&mut self, operands: &[Command]) {
        self.push(false);
        for operand in operands {
            self.push_sample::<L>(operand, 1.0);
        }
        let (pack, part, pose_rows) = (self.pack, self.part, self.pose_rows);
        let (out, above) = self.pop(operands.len());
        let inputs = weighted(pack, Self::first_row(pack), above.chunks(pose_rows.max(1)), operands);
        blend::average::<L>(part, inputs, Self::rest(pack), out);
    }

    #[inline(always)]
    fn overlay<L: Lanes>(&mut self, command: &Command) {
        self.normalize::<L>(0);
        self.normalize::<L>(1);
        let (part, weights) = (self.part, Self::weights(self.pack, command));
        let (pose, layer) = self.pop(1);
        blend::overlay::<L>(part, pose, layer, weights);
        self.unnormalized |= 1;
    }

    #[inline(always)]
    fn add<L: Lanes>(&mut self, command: &Command) {
        self.normalize::<L>(0);
        let (part, weights) = (self.part, Self::weights(self.pack, command));
        let (pose, difference) = self.pop(1);
        additive::add::<L>(part, pose, difference, weights, Side::Local);
        self.unnormalized |= 1;
    }

    #[inline(always)]
    fn add_in_mesh_space<L: Lanes>(&mut self, command: &Command) {
        self.normalize::<L>(0);
        self.normalize::<L>(1);
        let (skeleton, part, weights) = (self.pack.skeleton(), self.part, Self::weights(self.pack, command));
        let (pose, above) = self.pop(1);
        // Rotations are chained through fixed joints too, so this needs a whole pose.
        let Some((difference, whole)) = above.split_at_mut_checked(pose.len()) else { return };
        channels::copy(whole, skeleton.rest_rows());
        channels::copy(whole, pose);
        additive::chain_rotations(skeleton.joint_records(), whole);
        additive::add::<L>(part, whole, difference, weights, Side::Mesh);
        additive::unchain_rotations(skeleton.joint_records(), whole);
        channels::copy(pose, whole);
        self.unnormalized |= 1;
    }

    #[inline(always)]
    fn join<L: Lanes>(&mut self, command: &Command) {
        self.normalize::<L>(0);
        let (part, weight) = (self.part, L::splat(command.weight));
        if command.op == Op::WEIGH {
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
        let (pack, part) = (self.pack, self.part);
        if let (Some(graph), (pose, spare)) = (pack.graph(), self.pop(0)) {
            mirror::<L>(graph.tables(), part, Self::first_row(pack), pose, spare);
        }
    }

    #[inline(always)]
    fn smooth<L: Lanes>(&mut self, command: &Command) {
        let (part, first) = (self.pack.skeleton().layout().moving, Self::first_row(self.pack));
        let offsets = self.offsets.get(command.time as usize..).unwrap_or_default();
        if command.op == Op::INERTIALIZE {
            let (momenta, offsets) = offsets.split_at_checked(momentum::ROWS).unwrap_or_default();
            momentum::apply(if CURVES { &[] } else { momenta }, command.weight, self.pose(0));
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

    /// Where its poses start within a whole one.
    #[inline(always)]
    fn first_row(pack: &Pack) -> usize {
        if CURVES { pack.skeleton().layout().moving.curve_start() } else { 0 }
    }

    #[inline(always)]
    fn rest(pack: &Pack<'a>) -> &'a [Row] {
        pack.skeleton().rest_rows().get(Self::first_row(pack)..).because("the rest pose has every moving row")
    }

    #[inline(always)]
    fn weights(pack: &Pack<'a>, command: &Command) -> Weights<'a> {
        Weights::new(command.weight, pack.mask(command.mask.into()), Self::first_row(pack))
    }

    #[inline(always)]
    fn sample<L: Lanes>(pack: &Library, command: &Command, term: Term<L>) {
        let Some(clip) = pack.ready(command.clip) else { return };
        match term {
            term if CURVES => clip.sample(command.time, CurvesOnly(term, Self::first_row(pack))),
            Term::Only(sink) => clip.sample::<L>(command.time, sink),
            Term::First(sink) => clip.sample(command.time, sink),
            Term::Later(sink) => clip.sample(command.time, sink),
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
        move |operand: &Command| Weights::new(operand.weight, pack.mask(operand.mask.into()), first_row);
    poses.zip(operands).map(move |(pose, operand)| (pose, weights(operand)))
}
