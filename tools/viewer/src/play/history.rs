//! A run of moments, and which of them is on screen.

use std::collections::VecDeque;

use glam::Vec3;
use sinew_tools::Result;

use super::track::MAX_SAMPLES;
use super::{Actor, Moment, Plotted, Sample};
use crate::asset::Asset;

/// Old moments give way where they would take more, as those of a fluid or of a long recording do.
const MOST_BYTES: usize = 512 << 20;

/// It has at least one moment once its player has been made.
#[derive(Default)]
pub struct History {
    moments: VecDeque<Moment>,
    bytes: usize,
    cursor: usize,
}

impl History {
    pub fn moments(&self) -> &VecDeque<Moment> {
        &self.moments
    }

    /// The moment on screen.
    pub fn now(&self) -> &Moment {
        &self.moments[self.cursor]
    }

    pub fn cursor(&self) -> usize {
        self.cursor
    }

    /// The times of the first moment and of the last.
    pub fn span(&self) -> [f64; 2] {
        [self.moments.front(), self.moments.back()].map(|moment| moment.map_or(0.0, |it| it.time))
    }

    /// Of the latest moment that isn't after `time`, or else of the first.
    pub fn index_at(&self, time: f64) -> usize {
        self.moments.partition_point(|moment| moment.time <= time + 1e-9).saturating_sub(1)
    }

    pub fn between(
        &self,
        [start, end]: [f64; 2],
    ) -> impl ExactSizeIterator<Item = &Moment> + DoubleEndedIterator + Clone {
        self.moments.range(self.index_at(start)..=self.index_at(end.max(start)))
    }

    pub(super) fn is_full(&self) -> bool {
        self.moments.len() > 2 && self.bytes + self.moments.back().map_or(0, Moment::bytes) > MOST_BYTES
    }

    /// Those from before `oldest` are forgotten. The cursor stays on its moment while that is there.
    pub(super) fn push(&mut self, moment: Moment, oldest: f64) {
        while self.is_full() || self.moments.front().is_some_and(|first| first.time < oldest) {
            self.bytes -= self.moments.pop_front().as_ref().map_or(0, Moment::bytes);
            self.cursor = self.cursor.saturating_sub(1);
        }
        self.bytes += moment.bytes();
        self.moments.push_back(moment);
    }

    pub(super) fn pop(&mut self) -> Option<Moment> {
        self.moments.pop_back().inspect(|moment| self.bytes -= moment.bytes())
    }

    pub(super) fn go_to_end(&mut self) {
        self.cursor = self.moments.len() - 1;
    }

    /// Puts `actor` at the moment of this index, or at the last.
    pub(super) fn show(&mut self, index: usize, actor: &mut Actor) -> Result<()> {
        self.cursor = index.min(self.moments.len() - 1);
        self.now().restore(actor)
    }

    /// Within `seconds` of the moment on screen.
    pub fn root_path(&self, seconds: f64) -> Vec<Vec3> {
        let around = [-seconds, seconds].map(|by| self.now().time + by);
        self.between(around).map(|moment| moment.transform.translation.into()).collect()
    }

    pub fn track(&self, asset: &Asset, plotted: Plotted, span: [f64; 2]) -> Vec<Sample> {
        let moments = self.between(span);
        let stride: usize = moments.len().div_ceil(MAX_SAMPLES).max(1);
        moments
            .step_by(stride)
            .map(|it| Sample::of(asset, plotted, it.time, it.transform, &it.joints, &it.curves))
            .collect()
    }
}
