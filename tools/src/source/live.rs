//! What a body needs to play another skeleton's clips while a frame runs.

use sinew_formats::records::retarget::{
    Counterpart, LegRecord, PlaceRecord, ReadRecord, RetargetRecord, TurnRecord, VectorRecord,
};

use super::Skeleton;

/// Made by [`Plan::live`](crate::retarget::Plan::live), for the two skeletons as they were then.
#[derive(Clone, Debug, PartialEq)]
pub struct LiveRetarget {
    pub(crate) source: Skeleton,
    pub(crate) record: RetargetRecord,
    pub(crate) counterparts: Vec<Counterpart>,
    /// For each curve of the body, the source's that drives it.
    pub(crate) curves: Vec<Option<usize>>,
    pub(crate) turns: Vec<TurnRecord>,
    pub(crate) vectors: Vec<VectorRecord>,
    pub(crate) reads: Vec<ReadRecord>,
    pub(crate) places: Vec<PlaceRecord>,
    pub(crate) legs: Vec<LegRecord>,
}
