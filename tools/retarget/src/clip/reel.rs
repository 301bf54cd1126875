//! A clip as a pose of the target for every frame, while it is being adjusted.

use std::sync::Arc;

use glam::DAffine3;
use rayon::prelude::*;
use sinew_source::fit::Fitted;
use sinew_source::{Clip, JointTracks, Skeleton, Track, Transform};

use super::Timeline;
use crate::Plan;
use crate::figure::Figure;

pub(crate) struct Reel<'a> {
    pub plan: &'a Plan,
    pub source: &'a Skeleton,
    pub target: &'a Skeleton,
    /// The source's.
    pub clip: &'a Clip,
    pub timeline: Timeline,
    /// The target's clip, which has only its motion so far.
    carried: &'a Clip,
    poses: Vec<Vec<Transform>>,
}

impl<'a> Reel<'a> {
    pub(super) fn new(
        plan: &'a Plan,
        [source, target]: [&'a Skeleton; 2],
        clip: &'a Clip,
        carried: &'a Clip,
        pieces: usize,
    ) -> Self {
        let sources: Vec<usize> =
            plan.joints.iter().filter_map(|it| it.rotation).flat_map(|it| it.sources).collect();
        let timeline = Timeline::new(source, clip, &sources).split(pieces);
        let mut reel = Self { plan, source, target, clip, timeline, carried, poses: Vec::new() };
        reel.poses = reel.each(|frame| {
            let mut figure = Figure::new(target, plan.carry(&reel.source(frame), target));
            if !plan.same_build {
                plan.attach(&mut figure);
            }
            figure.into_local()
        });
        reel
    }

    pub fn source(&self, frame: usize) -> Figure<'a> {
        Figure::new(self.source, self.clip.sample(self.source, self.timeline.source_time(frame)).joints)
    }

    pub fn target(&self, frame: usize) -> Figure<'a> {
        Figure::new(self.target, self.poses[frame].clone())
    }

    /// Halfway from the frame before, as the keys will be interpolated.
    pub fn target_before(&self, frame: usize) -> Figure<'a> {
        let halfway = |(from, to): (&Transform, &Transform)| Transform {
            translation: from.translation.midpoint(to.translation),
            rotation: from.rotation.slerp(to.rotation, 0.5),
            scale: from.scale.midpoint(to.scale),
        };
        Figure::new(self.target, self.poses[frame - 1].iter().zip(&self.poses[frame]).map(halfway).collect())
    }

    /// From the target's model space to its world.
    pub fn root(&self, frame: usize) -> DAffine3 {
        self.carried.root_transform(self.timeline.source_time(frame))
    }

    /// Something for every frame.
    pub fn each<T: Send>(&self, measure: impl Fn(usize) -> T + Sync + Send) -> Vec<T> {
        (0..self.timeline.times.len()).into_par_iter().map(measure).collect()
    }

    /// Changes the target's pose on every frame. One that can't be changed, as where a joint is scaled
    /// to nothing, stays as it is.
    pub fn edit(&mut self, change: impl Fn(usize, &mut Figure) + Sync) {
        let target: &Skeleton = self.target;
        self.poses.par_iter_mut().enumerate().for_each(|(frame, pose)| {
            let mut figure = Figure::new(target, pose.clone());
            change(frame, &mut figure);
            if figure.model().iter().all(DAffine3::is_finite) {
                *pose = figure.into_local();
            }
        });
    }

    pub(super) fn tracks(&self) -> Vec<JointTracks> {
        let times: Arc<[f64]> = self.timeline.times.as_slice().into();
        let of_joint = |joint: usize| {
            let keys = || self.poses.iter().map(move |pose| pose[joint]);
            let mut tracks = JointTracks {
                translation: Some(track(&times, keys().map(|key| key.translation))),
                rotation: Some(track(&times, keys().map(|key| key.rotation))),
                scale: Some(track(&times, keys().map(|key| key.scale))),
            };
            drop_still(&mut tracks, self.target.joints[joint].rest);
            tracks
        };
        (0..self.target.joints.len()).map(of_joint).collect()
    }
}

fn track<T: Fitted>(times: &Arc<[f64]>, keys: impl Iterator<Item = T>) -> Track<T> {
    let mut values: Vec<T> = Vec::with_capacity(times.len());
    for key in keys {
        values.push(values.last().map_or(key, |&last| key.near(last)));
    }
    Track::linear(Arc::clone(times), values)
}

/// Makes a constant of each track that only rounding moves, and drops it if that is the rest value.
pub(super) fn drop_still(tracks: &mut JointTracks, rest: Transform) {
    fn settle<T: Fitted>(slot: &mut Option<Track<T>>, rest: T) {
        let is_straight =
            |track: &&Track<T>| !matches!(track.interpolation, sinew_source::Interpolation::Cubic(_));
        let Some(track) = slot.as_ref().filter(is_straight) else { return };
        let stays_at =
            |value: T| track.values.iter().all(|&key| key.distance(value) <= 1e-10 * value.size().max(1.0));
        if stays_at(rest) {
            *slot = None;
        } else if stays_at(track.values[0]) {
            *slot = Some(Track::constant(track.values[0]));
        }
    }
    settle(&mut tracks.translation, rest.translation);
    settle(&mut tracks.rotation, rest.rotation);
    settle(&mut tracks.scale, rest.scale);
}
