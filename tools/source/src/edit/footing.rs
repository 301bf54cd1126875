//! Keeping planted feet at their height through an edit.

use glam::DVec3;

use super::blur::even_times;
use super::movers::{hips, main_mover, parent_matrix, size_from};
use super::timing::samples;
use crate::{Clip, Skeleton, Track};

/// A foot that is within this share of the body's size of its lowest is on the floor.
const DOWN: f64 = 0.05;
/// A smaller change goes unnoticed, likewise.
const UNSEEN: f64 = 0.002;
/// How far a correction is spread either way, in seconds.
const EASE: f64 = 0.06;

/// Raises or lowers the body of a closed `cycle`, so that its planted `feet` are as high as they were `before` it was closed.
pub fn keep_footing(skeleton: &Skeleton, feet: &[usize], before: &Clip, cycle: &mut Clip) {
    let Some((hips, mover)) = hips(skeleton, feet).zip(main_mover(skeleton, cycle)) else { return };
    let (rest, size, duration) = (skeleton.rest_model(), size_from(skeleton, hips), cycle.duration);
    let times: Vec<f64> = even_times(duration, cycle.frame_rate().unwrap_or(60.0).min(240.0));
    let lowest = |clip: &Clip, time: f64| {
        let model = skeleton.local_to_model(&clip.sample(skeleton, time).joints);
        let joints = feet.iter().flat_map(|&foot| skeleton.subtree(foot));
        joints.map(|joint| model[joint].translation.y - rest[joint].translation.y).fold(f64::MAX, f64::min)
    };
    let heights: Vec<f64> = times.iter().map(|&time| lowest(before, time)).collect();
    let floor: f64 = heights.iter().copied().fold(f64::MAX, f64::min);
    let planted = times.iter().zip(&heights).filter(|(_, height)| **height < floor + DOWN * size);
    let errors: Vec<(f64, f64)> =
        planted.map(|(&time, height)| (time, height - lowest(cycle, time))).collect();
    if duration > 10.0
        || !skeleton.subtree(mover).contains(&feet[0])
        || errors.iter().all(|it| it.1.abs() < UNSEEN * size)
    {
        return;
    }
    let rise = |time: f64| {
        let weight = |at: f64| {
            (1.0 + ((time - at).abs().min(duration - (time - at).abs()) / (0.5 * EASE)).powi(4)).recip()
        };
        errors.iter().map(|&(at, error)| weight(at) * error).sum::<f64>()
            / errors.iter().map(|it| weight(it.0)).sum::<f64>()
    };
    raise(skeleton, cycle, mover, times, rise);
}

/// Keys `mover` at each of `times`, higher by the `rise` at that time.
pub(super) fn raise(
    skeleton: &Skeleton,
    clip: &mut Clip,
    mover: usize,
    times: Vec<f64>,
    rise: impl Fn(f64) -> f64,
) {
    let own: Track<DVec3> = clip.joints[mover]
        .translation
        .clone()
        .unwrap_or_else(|| Track::constant(skeleton.joints[mover].rest.translation));
    let raised = |(place, &time): (DVec3, &f64)| {
        place + parent_matrix(skeleton, clip, mover, time).inverse().transform_vector3(DVec3::Y * rise(time))
    };
    let places: Vec<DVec3> = samples(&own, &times).into_iter().zip(&times).map(raised).collect();
    clip.joints[mover].translation = Some(Track::linear(times, places));
}
