//! Streaming. Each clip of a streamed pack has a small, coarse stand-in, which plays while its own keys are on disk.

use bytemuck::{Pod, Zeroable};

use super::{Clip, ClipRecord, ClipSections};
use crate::error::{PackError, require};
use crate::section::sections;

/// The stand-in of the clip with the same index. It has keys, but no motion data.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(transparent)]
pub struct StandInRecord(pub ClipRecord);

sections!(required: false; StandInRecord b"CSTN");

impl ClipSections<'_> {
    pub(super) fn check_stand_ins(&self) -> Result<(), PackError> {
        let is_whole = self.stand_ins.is_empty() || self.stand_ins.len() == self.records.len();
        require::<StandInRecord>(is_whole, 0, "there isn't one per clip")?;
        self.stand_ins
            .iter()
            .enumerate()
            .try_for_each(|(index, it)| Clip { all: self, record: &it.0 }.check(index))
    }
}

impl Clip<'_> {
    #[doc(hidden)]
    pub fn stand_in(&self) -> Option<Self> {
        self.all.stand_ins.get(self.index()).map(|stand_in| Self { record: &stand_in.0, ..*self })
    }
}
