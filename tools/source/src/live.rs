//! What a body needs to play another skeleton's clips while a frame runs.

use sinew_formats::records::retarget::{
    Counterpart, LegRecord, PlaceRecord, ReadRecord, RetargetRecord, TurnRecord, VectorRecord,
};

use super::Skeleton;

/// Made by [`Plan::live`](crate::retarget::Plan::live), for the two skeletons as they were then.
#[derive(Clone, Debug, PartialEq)]
pub struct LiveRetarget {
    pub source: Skeleton,
    pub record: RetargetRecord,
    pub counterparts: Vec<Counterpart>,
    /// For each curve of the body, the source's that drives it.
    pub curves: Vec<Option<usize>>,
    pub turns: Vec<TurnRecord>,
    pub vectors: Vec<VectorRecord>,
    pub reads: Vec<ReadRecord>,
    pub places: Vec<PlaceRecord>,
    pub legs: Vec<LegRecord>,
}
