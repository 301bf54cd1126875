//! Gives every channel its lane in a pose.

use std::cmp::Reverse;
use std::collections::VecDeque;

use glam::DVec4;
use sinew_formats::records::{LANES, Part, PoseLayout};
use sinew_formats::{Row, Skeleton};
use sinew_source::Pose;
use sinew_source::edit::Mirror;

use super::channel::{Channel, Kind, PerChannel};
use super::graph::mirrored_partner;
use super::plan::Plan;

/// How many of the next channels are considered for a free lane.
const CANDIDATES: usize = 64;

/// The rows that hold up to eight channels of one kind.
pub(super) struct Block {
    pub kind: Kind,
    pub first_row: usize,
    /// The joint or curve in each lane.
    pub lanes: Vec<usize>,
}

impl Block {
    pub fn channels(&self) -> impl Iterator<Item = Channel> {
        self.lanes.iter().map(|&index| Channel { kind: self.kind, index })
    }

    pub fn rows(&self) -> std::ops::Range<usize> {
        self.first_row..self.first_row + self.kind.components()
    }

    /// Sets the lanes that are in use of `rows`, which start with the block's first.
    pub fn fill(&self, rows: &mut [Row], value: impl Fn(Channel) -> DVec4) {
        for (lane, channel) in self.channels().enumerate() {
            let components = rows[..self.kind.components()].iter_mut().zip(value(channel).to_array());
            components.for_each(|(row, component)| row.0[lane] = component as f32);
        }
    }
}

pub(super) struct Layout {
    pub shape: PoseLayout,
    pub moving: Vec<Block>,
    pub fixed: Vec<Block>,
    /// Where each channel's first component lies among a pose's floats.
    pub places: PerChannel<usize>,
}

impl Layout {
    /// `written` are the channels that the runtime may change, whatever the clips do. With a `mirror`, a
    /// channel also moves if its partner does.
    pub fn new(rest: &Pose, plans: &[Plan], written: &[Channel], mirror: Option<&Mirror>) -> Self {
        let moves = PerChannel::from_fn(rest, |channel| {
            channel.kind == Kind::Curve
                || written.contains(&channel)
                || plans.iter().any(|plan| plan.moves(channel))
        });
        let moves = PerChannel::from_fn(rest, |channel| {
            moves[channel] || mirror.is_some_and(|mirror| moves[mirrored_partner(mirror, channel)])
        });
        let those = |kind: Kind, moving: bool| -> Vec<usize> {
            (0..moves.of(kind).len()).filter(|&index| moves.of(kind)[index] == moving).collect()
        };
        let moving = |kind: Kind| match kind {
            Kind::Curve => those(kind, true),
            _ => grouped(kind, those(kind, true), plans),
        };
        Self::of_blocks(rest, moving, |kind| those(kind, false))
    }

    /// That of a baked skeleton, if its moving part has all that `plans` move, and its lanes have no gaps.
    pub fn of(base: &Skeleton, rest: &Pose, plans: &[Plan]) -> Option<Self> {
        let (shape, places) = (base.layout(), PerChannel::from_fn(rest, |channel| place_in(base, channel)));
        let end: usize = LANES * shape.moving.rows();
        let order = |kind: Kind, is_moving: bool| {
            let mut own = Vec::from_iter(
                (0..places.of(kind).len()).filter(|&it| (places.of(kind)[it] < end) == is_moving),
            );
            own.sort_by_key(|&index| places.of(kind)[index]);
            own
        };
        let layout = Self::of_blocks(rest, |kind| order(kind, true), |kind| order(kind, false));
        let is_same: bool = layout.shape == shape && layout.places.iter().eq(places.iter());
        let mut fixed = layout.fixed.iter().flat_map(Block::channels);
        let has_room: bool = fixed.all(|channel| !plans.iter().any(|plan| plan.moves(channel)));
        drop(fixed);
        (is_same && has_room).then_some(layout)
    }

    /// From the order of each kind's channels in either part.
    fn of_blocks(
        rest: &Pose,
        moving: impl Fn(Kind) -> Vec<usize>,
        fixed: impl Fn(Kind) -> Vec<usize>,
    ) -> Self {
        let moving: Vec<Block> = blocks(0, moving);
        let fixed: Vec<Block> = blocks(part(&moving).rows(), fixed);
        let mut places = PerChannel::from_fn(rest, |_| 0);
        for block in moving.iter().chain(&fixed) {
            block
                .channels()
                .enumerate()
                .for_each(|(lane, channel)| places[channel] = LANES * block.first_row + lane);
        }
        Self { shape: PoseLayout { moving: part(&moving), fixed: part(&fixed) }, moving, fixed, places }
    }

    pub fn blocks(&self) -> impl Iterator<Item = &Block> {
        self.moving.iter().chain(&self.fixed)
    }

    /// The rows of a whole pose, with `spare` in the lanes that no channel has.
    pub fn rows(&self, value: impl Fn(Channel) -> DVec4, spare: impl Fn(Kind) -> DVec4) -> Vec<Row> {
        let mut rows = Vec::with_capacity(self.shape.rows());
        for block in self.blocks() {
            let spare = spare(block.kind).to_array().map(|component| Row([component as f32; LANES]));
            rows.extend(&spare[..block.kind.components()]);
            block.fill(&mut rows[block.first_row..], &value);
        }
        rows
    }

    pub fn pose_rows(&self, pose: &Pose) -> Vec<Row> {
        self.rows(|channel| channel.read(pose), Kind::identity)
    }
}

/// Where the first component of `channel` lies among the floats of a pose of `skeleton`.
pub(super) fn place_in(skeleton: &Skeleton, Channel { kind, index }: Channel) -> usize {
    match kind {
        Kind::Rotation => skeleton.joint_records()[index].rotation as usize,
        Kind::Translation => skeleton.joint_records()[index].translation as usize,
        Kind::Scale => skeleton.joint_records()[index].scale as usize,
        Kind::Curve => LANES * skeleton.layout().moving.curve_start() + index,
    }
}

/// The value in `lane` of `rows`, which are those of one block.
pub(super) fn lane_value(rows: &[Row], lane: usize) -> DVec4 {
    DVec4::from_array(std::array::from_fn(|component| {
        rows.get(component).map_or(0.0, |row| row.0[lane].into())
    }))
}

fn blocks(mut first_row: usize, order: impl Fn(Kind) -> Vec<usize>) -> Vec<Block> {
    let mut blocks = Vec::new();
    for kind in Kind::ALL {
        for lanes in order(kind).chunks(LANES) {
            blocks.push(Block { kind, first_row, lanes: lanes.to_vec() });
            first_row += kind.components();
        }
    }
    blocks
}

fn part(blocks: &[Block]) -> Part {
    let [rotation_blocks, translation_blocks, scale_blocks, curve_rows] =
        Kind::ALL.map(|kind| blocks.iter().filter(|block| block.kind == kind).count() as u16);
    Part { rotation_blocks, translation_blocks, scale_blocks, curve_rows }
}

/// Orders `joints` so that those which the same clips animate share blocks, since a clip pays for every
/// block in which it animates a lane.
fn grouped(kind: Kind, joints: Vec<usize>, plans: &[Plan]) -> Vec<usize> {
    let clips_of = |index: usize| -> Vec<u64> {
        let animates = |bits: u64, plan: &Plan| bits << 1 | u64::from(plan.animates(Channel { kind, index }));
        plans.chunks(64).map(|plans| plans.iter().fold(0, animates)).collect()
    };
    let count = |clips: &[u64]| clips.iter().map(|bits| bits.count_ones()).sum::<u32>();
    let mut waiting: Vec<(usize, Vec<u64>)> =
        joints.into_iter().map(|joint| (joint, clips_of(joint))).collect();
    // Among equals, those that the fewest clips take off rest come last, where whole blocks stay at rest.
    let movers = |index: usize| plans.iter().filter(|plan| plan.moves(Channel { kind, index })).count();
    waiting.sort_by_cached_key(|(joint, clips)| Reverse((count(clips), clips.clone(), movers(*joint))));

    let mut waiting = VecDeque::from(waiting);
    let (mut order, mut paying) = (Vec::new(), Vec::new());
    while !waiting.is_empty() {
        if order.len() % LANES == 0 {
            paying.clone_from(&waiting[0].1);
        }
        let added = |&at: &usize| -> u32 {
            waiting[at].1.iter().zip(&paying).map(|(own, paying)| (own & !paying).count_ones()).sum()
        };
        let best = (0..waiting.len().min(CANDIDATES)).min_by_key(added);
        if let Some((joint, clips)) = best.and_then(|at| waiting.remove(at)) {
            paying.iter_mut().zip(clips).for_each(|(paying, own)| *paying |= own);
            order.push(joint);
        }
    }
    order
}
