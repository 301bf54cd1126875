//! The records of matching nodes and of their databases.
//!
//! A *row* is one frame of a clip, as the numbers of its features. They are normalized, turned onto their principal
//! axes and rounded to a byte each, all with one step. A cost is then a sum of squares of small integers, which is
//! the same on every CPU. Rows are stored in *slots*, in the order of the tree of boxes that bounds them.

use bytemuck::{Pod, Zeroable};

use super::{BOX_PAIRS, MAX_TRAJECTORY_TIMES};
use crate::graph::{Term, stored_enum};
use crate::layout::{LANES, Row};
use crate::section::{Span, sections};

stored_enum! {
    /// What moves the root of a character that matches motion.
    #[derive(Default)]
    Follow: u32 {
        /// The data, pulled toward the controller and held within the leash.
        #[default]
        Held = 0,
        /// The data alone. The controller is held within the leash instead.
        Data = 1,
        /// The controller alone.
        Controller = 2,
    }
}

/// One matching node.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct MatcherRecord {
    /// A hash of its name, by which a pack swap finds it.
    pub key: u64,
    /// The wanted velocity, along the world's two level axes.
    pub velocity: [Term; 2],
    /// The wanted facing, likewise. With no length, the character faces the way that it goes.
    pub facing: [Term; 2],
    /// The seconds between searches.
    pub interval: Term,
    /// Its [`TagRecord`]s. Tag `i` is bit `i` of a [`GroupRecord`]'s.
    pub tags: Span,
    /// A [`DatabaseRecord`].
    pub database: u16,
    /// Its node.
    pub node: u16,
    /// A [`Follow`].
    pub follows: u32,
    /// Of the controller's velocity, in seconds.
    pub half_life: f32,
    /// Of its facing.
    pub turn_half_life: f32,
    /// The furthest that the root and the controller get apart.
    pub leash: f32,
    /// The seconds of inertialization after a jump.
    pub duration: f32,
    /// How much cheaper than the playing row another must be.
    pub jump_cost: f32,
    /// The product of the constant speeds above it.
    pub speed: f32,
}

/// One tag of a matching node.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct TagRecord {
    /// In the names.
    pub name: Span,
    /// While this holds, only rows with the tag are played.
    pub require: Term,
    /// While this holds, no row with the tag is played.
    pub forbid: Term,
}

/// One database. Indices within it count from the start of its spans.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct DatabaseRecord {
    /// [`FeatureRecord`]s. Their dimensions follow one another.
    pub features: Span,
    /// [`DimensionRecord`]s.
    pub dimensions: Span,
    /// [`BasisRow`]s.
    pub basis: Span,
    /// [`RunRecord`]s, whose rows follow one another.
    pub runs: Span,
    /// [`GroupRecord`]s, whose leaves follow one another.
    pub groups: Span,
    /// [`EntryRecord`]s.
    pub entries: Span,
    /// [`PointPair`]s.
    pub points: Span,
    /// [`BoxRecord`]s.
    pub boxes: Span,
    /// A [`StoredRow`] for each slot.
    pub rows: Span,
    /// A [`RowSlot`] for each row.
    pub slots: Span,
    /// Rows a second.
    pub rate: f32,
    /// One step of a stored component, in normalized units.
    pub step: f32,
    /// The way that the character faces in its clips, as a unit vector's x and z.
    pub forward: [f32; 2],
    /// 1 if each row can also be played mirrored, or 0.
    pub is_mirrored: u32,
    /// How many `times` are in use.
    pub time_count: u32,
    /// The seconds ahead at which trajectories are compared, ascending.
    pub times: [f32; MAX_TRAJECTORY_TIMES],
}

stored_enum! {
    /// What a feature compares. All is seen from the root.
    FeatureKind: u32 {
        /// A joint's x, y and z.
        JointPosition = 0,
        /// A joint's velocity in the world.
        JointVelocity = 1,
        /// The x and z that the root will have.
        PathPosition = 2,
        /// The x and z of the way that it will face.
        PathFacing = 3,
        /// How far a standing pose is from the usual one. A query has 0.
        Posture = 4,
    }
}

impl FeatureKind {
    /// How many numbers it takes.
    pub fn dimensions(self) -> usize {
        match self {
            Self::JointPosition | Self::JointVelocity => 3,
            Self::PathPosition | Self::PathFacing => 2,
            Self::Posture => 1,
        }
    }
}

/// One thing that is compared.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct FeatureRecord {
    /// In the names.
    pub name: Span,
    /// A [`FeatureKind`].
    pub kind: u32,
    /// Its joint, or the place of its time among the database's.
    pub subject: u32,
}

/// One number of a feature. It is normalized to `(value - mean) * scale`, which is in steps.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct DimensionRecord {
    /// Over all rows.
    pub mean: f32,
    /// Its weight, over its feature's deviation and the step.
    pub scale: f32,
    /// The dimension whose normalized value it takes in a mirror image.
    pub partner: u32,
    /// What that value is multiplied by: 1 or -1.
    pub sign: f32,
}

/// Eight numbers of a vector that has one for each dimension, padded with zeros.
///
/// A database has such a vector for each dimension, with what it adds to each component. Then comes one for each
/// component, with what it adds to each dimension, and last the components of the mean.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(transparent)]
pub struct BasisRow(pub Row);

/// A stretch of a clip that can be played without a jump.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct RunRecord {
    /// The time of its first row in the clip.
    pub start: f64,
    /// Where it ends.
    pub end: f64,
    /// Its first row.
    pub first_row: u32,
    /// At least one.
    pub rows: u32,
    /// The clip.
    pub clip: u32,
    /// 1 if it is a whole cycle, which never ends, or 0.
    pub loops: u32,
}

/// Leaves whose rows all have the same tags.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct GroupRecord {
    /// Its first leaf.
    pub first_leaf: u32,
    /// At least one.
    pub leaves: u32,
    /// The start of its tree: the lowest level, then each one above. `NONE` for rows that are too near the end of
    /// their run or of their tags to jump to.
    pub first_box: u32,
    /// A bit for each tag.
    pub tags: u32,
}

/// A row in steady motion, at which a node can start.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct EntryRecord {
    /// In the run's clip.
    pub time: f64,
    /// A [`RunRecord`].
    pub run: u32,
    /// Of the root.
    pub speed: f32,
}

/// Two components of eight rows. All the pairs of those rows follow one another.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C, align(16))]
pub struct PointPair(pub [[u8; 2]; LANES]);

/// The least and the most of the leading components under each of eight children. Those of box `i` are the boxes, or
/// leaves, from `8 * i` on in the level below.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(transparent)]
pub struct BoxRecord(pub [[PointPair; 2]; BOX_PAIRS]);

/// Twice the row that a slot holds, plus 1 if it holds that row's mirror image. Spare slots repeat a row.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(transparent)]
pub struct StoredRow(pub u32);

/// The slot that holds a row.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(transparent)]
pub struct RowSlot(pub u32);

sections!(
    required: true;
    MatcherRecord b"MMND", TagRecord b"MMTG", DatabaseRecord b"MMDB", FeatureRecord b"MMFT", DimensionRecord b"MMDM",
    BasisRow b"MMBS", RunRecord b"MMRN", GroupRecord b"MMGR", EntryRecord b"MMEN", PointPair b"MMPT", BoxRecord b"MMBX",
    StoredRow b"MMRW", RowSlot b"MMSL"
);
