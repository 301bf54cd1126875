//! Nodes, and what each kind needs.

use bytemuck::{Pod, Zeroable};

use super::{Term, stored_enum};
use crate::section::{Record, Span, Tag};

stored_enum! {
    /// What a node does, and so what its fields mean.
    NodeKind: u8 {
        /// No pose. A layer loses that much weight, and anything else takes the rest pose.
        Empty = 0,
        /// `detail` is a [`PlayerRecord`].
        Clip = 1,
        /// `items` are [`InputRecord`]s, each with its weight.
        Blend = 2,
        /// `items` are [`InputRecord`]s at ascending positions, and `value` is the point among them.
        Line = 3,
        /// `items` are [`InputRecord`]s, `detail` is a [`SpaceRecord`], and `value` is the point's x.
        Plane = 4,
        /// `items` are [`StateRecord`](super::StateRecord)s, `detail` is a
        /// [`SwitchRecord`](super::SwitchRecord), and `value` is the index of the one to play.
        Select = 5,
        /// As `Select`, but its states' transitions choose.
        Machine = 6,
        /// The next node is the base, and `items` are the [`LayerRecord`]s over it.
        Layers = 7,
        /// The next node plays `value` times as fast.
        Speed = 8,
        /// The next node is mirrored while `value` holds. `detail` is a [`GateRecord`], or none.
        Mirror = 9,
        /// `detail` is a [`SlotRecord`](super::SlotRecord), which plays `value` times as fast.
        Slot = 10,
        /// `detail` is a [`PoseInputRecord`](super::PoseInputRecord).
        PoseInput = 11,
        /// `detail` is a matcher's record. The next node is empty, and stands for the clip that it plays.
        Match = 12,
    }
}

/// One node. Nodes form a tree, depth first: a node's descendants follow it directly.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct NodeRecord {
    /// A [`NodeKind`].
    pub kind: u8,
    /// How many ancestors it has.
    pub depth: u8,
    /// The first node that isn't a descendant.
    pub end: u16,
    /// See [`NodeKind`].
    pub detail: u16,
    /// For a machine that reports its states, one more than the value that holds what it last reported. Else 0.
    pub reported: u16,
    /// See [`NodeKind`].
    pub items: Span,
    /// See [`NodeKind`].
    pub value: Term,
    /// In the names.
    pub name: Span,
}

impl Record for NodeRecord {
    const TAG: Tag = Tag(*b"GNOD");
}

impl NodeRecord {
    /// Whether it has states.
    pub fn is_switch(&self) -> bool {
        matches!(NodeKind::from_code(self.kind), Some(NodeKind::Select | NodeKind::Machine))
    }
}

/// One input of a blend or a blend space.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct InputRecord {
    /// What it plays.
    pub node: u16,
    /// That node's [`PlayerRecord`] if it is a clip, which saves visiting it.
    pub player: u16,
    /// In a space, multiplies its weight before the weights are brought back to a sum of 1.
    pub bias: f32,
    /// In a blend, its share of the total.
    pub weight: Term,
    /// In a space, where it lies.
    pub position: [f32; 2],
}

impl Record for InputRecord {
    const TAG: Tag = Tag(*b"GINP");
}

/// How one node plays its clip.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct PlayerRecord {
    /// The clip's duration, or twice that in ping-pong.
    pub period: f64,
    /// The seconds that it takes to play one second of the clip.
    pub pace: f64,
    /// [`SyncPoint`]s where each of its steps starts, and where the last ends. Empty for one step.
    pub steps: Span,
    /// The clip.
    pub clip: u16,
    /// A [`ClockRecord`], or none for a single pose.
    pub clock: u16,
    /// 1 if it runs from the clip's end to its start, or 0.
    pub reverse: u32,
}

impl Record for PlayerRecord {
    const TAG: Tag = Tag(*b"GPLY");
}

/// The time of a sync marker. A player's ascend, and span exactly one period from the first.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(transparent)]
pub struct SyncPoint(pub f64);

impl Record for SyncPoint {
    const TAG: Tag = Tag(*b"GSYN");
}

stored_enum! {
    /// What a clock does at the end of its cycle.
    ClockMode: u16 {
        /// It stops.
        Clamp = 0,
        /// It starts again.
        Loop = 1,
        /// It starts again, and its clips run forward and back in each cycle.
        PingPong = 2,
        /// It doesn't run: an expression places it.
        Driven = 3,
    }
}

/// The phase that the clips of one sync group share. A clip that is in no group has its own.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct ClockRecord {
    /// A hash of its name, by which a pack swap finds it.
    pub key: u64,
    /// Where it starts, in steps.
    pub start: f64,
    /// For [`ClockMode::Driven`], its phase.
    pub driver: Term,
    /// The steps in its cycle: a multiple of those of each of its players.
    pub steps: u16,
    /// A [`ClockMode`].
    pub mode: u16,
    /// 1 for a named group, which runs on when a state that uses it starts again, or 0.
    pub shared: u32,
}

impl Record for ClockRecord {
    const TAG: Tag = Tag(*b"GCLK");
}

/// The triangulation of a 2D blend space.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct SpaceRecord {
    /// The point's y.
    pub y: Term,
    /// [`TriangleRecord`]s; none if the samples are collinear.
    pub triangles: Span,
    /// The [`EdgeRecord`]s of the hull.
    pub hull: Span,
}

impl Record for SpaceRecord {
    const TAG: Tag = Tag(*b"GSPC");
}

/// Three samples of a blend space.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct TriangleRecord {
    /// Where the first lies.
    pub origin: [f64; 2],
    /// Dotted with a point's offset from there, these give the weights of the other two.
    pub gradients: [[f64; 2]; 2],
    /// Among the node's inputs, ascending.
    pub corners: [u16; 3],
    /// Zero.
    pub reserved: u16,
}

impl Record for TriangleRecord {
    const TAG: Tag = Tag(*b"GTRI");
}

/// Two samples of a blend space, among the node's inputs.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(transparent)]
pub struct EdgeRecord(pub [u16; 2]);

impl Record for EdgeRecord {
    const TAG: Tag = Tag(*b"GEDG");
}

stored_enum! {
    /// How a layer joins what is below it.
    LayerMode: u8 {
        /// It replaces it.
        Overlay = 0,
        /// Its differences are added in each joint's own space.
        Additive = 1,
        /// Its rotations are added in model space.
        MeshAdditive = 2,
        /// It replaces it, with rotations taken in model space.
        MeshOverlay = 3,
    }
}

/// One layer over a base.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct LayerRecord {
    /// Clamped to between 0 and 1.
    pub weight: Term,
    /// How much of the root's motion it supplies at full weight, from 0 to 1.
    pub root_motion: f32,
    /// What it plays.
    pub node: u16,
    /// A [`GateRecord`] that is open while it has weight, or none.
    pub gate: u16,
    /// A [`LayerMode`].
    pub mode: u8,
    /// A mask, or none.
    pub mask: u8,
    /// Zero.
    pub reserved: u16,
}

impl Record for LayerRecord {
    const TAG: Tag = Tag(*b"GLAY");
}

/// Asks for inertialization whenever something is switched on or off.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct GateRecord {
    /// In seconds.
    pub duration: f32,
    /// The value that remembers whether it was open.
    pub value: u16,
    /// A mask that scales the duration of each joint, or none.
    pub durations: u8,
    /// Zero.
    pub reserved: u8,
}

impl Record for GateRecord {
    const TAG: Tag = Tag(*b"GGAT");
}
