//! The part of a character's words that decides where its root goes beside its clips: matchers, the marks of stops,
//! and the warp of its gait. Most graphs have none of these.

use bytemuck::{Pod, Zeroable};
use sinew_formats::records::GraphTables;

use crate::matching::Matcher;

/// Where a stop is to end.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Mark {
    /// As the root sees it.
    pub(super) position: [f64; 3],
    /// The time in its clip at which the stop began.
    pub(super) start: f64,
}

/// How the steps of the whole character are changed, on their way to what the graph asks for. Zeros change nothing.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Gait {
    /// The share of its length that a step gains, and how fast that changes.
    pub(crate) stretch: [f32; 2],
    /// The radians by which it is turned, likewise.
    pub(crate) turn: [f32; 2],
    /// The way that the clips travel, as a unit vector's x and z.
    pub(crate) direction: [f32; 2],
}

pub(crate) struct Steering<'s> {
    pub(crate) matchers: &'s mut [Matcher],
    pub(super) marks: &'s mut [Mark],
    pub(super) gait: Option<&'s mut Gait>,
}

#[inline(always)]
pub(super) fn words_needed(graph: &GraphTables) -> usize {
    size_of::<Matcher>() / 8 * graph.matching.matchers.len()
        + size_of::<Mark>() / 8 * graph.stops.len()
        + size_of::<Gait>() / 8 * graph.gait_warps.len().min(1)
}

impl<'s> Steering<'s> {
    #[inline]
    pub(crate) fn new(graph: &GraphTables, words: &'s mut [u64]) -> Option<Self> {
        let (matchers, words) =
            words.split_at_mut_checked(size_of::<Matcher>() / 8 * graph.matching.matchers.len())?;
        let (marks, gait) = words.split_at_mut_checked(size_of::<Mark>() / 8 * graph.stops.len())?;
        Some(Self {
            matchers: bytemuck::cast_slice_mut(matchers),
            marks: bytemuck::cast_slice_mut(marks),
            gait: bytemuck::cast_slice_mut(gait).first_mut(),
        })
    }
}

pub(crate) fn matcher(words: &[u64], index: usize) -> Option<&Matcher> {
    bytemuck::cast_slice(words.chunks_exact(size_of::<Matcher>() / 8).nth(index)?).first()
}

pub(super) fn mark<'s>(graph: &GraphTables, words: &'s [u64], index: usize) -> Option<&'s Mark> {
    let marks = words.get(size_of::<Matcher>() / 8 * graph.matching.matchers.len()..)?;
    bytemuck::cast_slice(marks.chunks_exact(size_of::<Mark>() / 8).nth(index)?).first()
}

/// It means nothing unless the graph warps a gait.
#[inline]
pub(crate) fn gait(words: &[u64]) -> Option<&Gait> {
    words.last_chunk::<{ size_of::<Gait>() / 8 }>().map(bytemuck::cast_ref)
}
