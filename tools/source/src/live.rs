//! What a body needs to play another skeleton's clips while a frame runs.

use sinew_formats::records::retarget::{
    Counterpart, LegRecord, PlaceRecord, ReadRecord, RetargetRecord, TurnRecord, VectorRecord,
};

use super::Skeleton;

/// Made by `retarget::Plan::live`, for the two skeletons as they were then.
#[derive(Clone, Debug, PartialEq)]
pub struct LiveRetarget {
    /// The skeleton whose clips are played.
    pub source: Skeleton,
    /// The pack's record, less the places of the tables below.
    pub record: RetargetRecord,
    /// For each joint of the body, what it follows.
    pub counterparts: Vec<Counterpart>,
    /// For each curve of the body, the source's that drives it.
    pub curves: Vec<Option<usize>>,
    /// The rotations to carry over.
    pub turns: Vec<TurnRecord>,
    /// The translations and scales to carry over.
    pub vectors: Vec<VectorRecord>,
    /// The source joints whose model transforms are needed.
    pub reads: Vec<ReadRecord>,
    /// The joints that are placed in model space.
    pub places: Vec<PlaceRecord>,
    /// The legs that reach for their footprints.
    pub legs: Vec<LegRecord>,
}
