//! What an advance and a prediction both do to the root, beside following its clips: warps, and the hold of matchers.

use sinew_formats::RootTransform;

use super::Options;
use crate::graph::warp::{self, Target};
use crate::graph::{Cue, matching};
use crate::pose::Matrix3x4;
use crate::pose::clips::Clips;
use crate::root_frame::RootFrame;
use crate::world::core::Crowd;

/// The root's way through one advance.
#[derive(Clone, Copy, Default)]
pub(super) struct RootPath {
    pub(super) so_far: RootTransform,
    /// Whether a target or a mark has decided some of it, which no controller may then undo.
    is_warped: bool,
}

#[inline]
pub(super) fn root_frame(crowd: &Crowd, transform: &Matrix3x4) -> RootFrame {
    RootFrame::new(transform, |step| crowd.retarget.as_ref().map_or(step, |it| it.travel(step)))
}

impl RootPath {
    /// Adds the `step` that the `cues` of a segment of `seconds` take. `frame` gives the root's before the advance.
    #[inline]
    pub(super) fn add(
        &mut self,
        (options, clips): (&Options, &Clips),
        (words, targets): (&mut [u64], &[Target]),
        (cues, seconds): (&[Cue], f64),
        frame: impl FnOnce() -> RootFrame,
        mut step: RootTransform,
    ) {
        if let Some(graph) = options.graph.filter(|_| options.shape.warps) {
            self.is_warped |= warp::by_nodes((graph, clips), words, cues, seconds, &mut step) == Some(true);
        }
        if targets.iter().any(|target| target.flags != 0) {
            let frame = frame().after(self.so_far);
            self.is_warped |= warp::toward_targets((options.graph, clips), cues, targets, &frame, &mut step);
        }
        self.so_far = self.so_far.then(step);
    }

    /// The whole step of an advance of `seconds`, whose last pose has these `cues`.
    #[inline]
    pub(super) fn finish(
        mut self,
        options: &Options,
        words: &mut [u64],
        cues: &[Cue],
        seconds: f64,
    ) -> RootTransform {
        if let Some(graph) = options.graph.filter(|_| options.shape.matches) {
            matching::hold(graph, words, if self.is_warped { &[] } else { cues }, &mut self.so_far, seconds);
        }
        self.so_far
    }
}
