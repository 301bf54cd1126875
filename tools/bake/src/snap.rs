//! Spends a little of the tolerance on removing exporters' noise, since the runtime pays nothing for a
//! channel that stays at rest and little for a scale of exactly 1.

use glam::DVec4;
use sinew_source::{Character, Clip, Pose, Skeleton};

use super::BakeOptions;
use super::channel::{Channel, Kind, PerChannel};
use super::metric::Metric;
use super::motion::Motion;
use super::reach::Reach;
use super::survey::{Bounds, Survey};

/// The share of the tolerance that snapping may take, if all its errors along a chain add up.
const CLIP_SHARE: f64 = 0.25;
/// The part of that which may go to the rest pose.
const REST_SHARE: f64 = 0.15;

/// What a clip does with a channel.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Activity {
    /// It stays at rest, or at the identity in an additive clip.
    Neutral,
    Constant(DVec4),
    Animated,
}

/// The rest pose, with scales of nearly 1 or -1 made exact.
pub(super) fn rest_pose(character: &Character, reach: &Reach, options: &BakeOptions) -> Pose {
    let mut still = Clip::new("", &character.skeleton, 0.0);
    let tolerances = character.clips.iter().filter_map(|clip| clip.tolerance);
    still.tolerance = Some(tolerances.fold(options.tolerance, f64::min));
    let motion = Motion::new(&character.skeleton, &still);
    let metric = Metric::new(&motion, &Survey::new(&motion), reach, options);

    let mut rest = motion.pose(0.0);
    let costs = PerChannel::from_fn(&rest, |channel| {
        let scale = rest.joints.get(channel.index).filter(|_| channel.kind == Kind::Scale);
        let noise = scale.map_or(0.0, |joint| (joint.scale.abs() - 1.0).abs().max_element());
        [if noise < 1e-3 { cost(noise, metric.levers[channel]) } else { f64::INFINITY }]
    });
    let limit = highest_affordable(&character.skeleton, &costs, REST_SHARE);
    for (joint, [cost]) in rest.joints.iter_mut().zip(costs.of(Kind::Scale)) {
        if *cost <= limit {
            joint.scale = joint.scale.signum();
        }
    }
    rest
}

pub(super) fn classify(
    motion: &Motion,
    survey: &Survey,
    metric: &Metric,
    neutral: &Pose,
) -> PerChannel<Activity> {
    let middle = |channel: Channel| match (channel.kind, survey.stored[channel].middle()) {
        (Kind::Rotation, middle) => middle.normalize_or(DVec4::W),
        (_, middle) => middle,
    };
    let costs = PerChannel::from_fn(neutral, |channel| {
        [channel.read(neutral), middle(channel)]
            .map(|value| cost(distance(channel.kind, survey.stored[channel], value), metric.levers[channel]))
    });
    let joint_limit = highest_affordable(motion.skeleton, &costs, CLIP_SHARE);
    PerChannel::from_fn(neutral, |channel| {
        let limit = if channel.kind == Kind::Curve { 0.01 } else { joint_limit };
        match costs[channel].map(|cost| cost <= limit) {
            [true, _] => Activity::Neutral,
            [_, true] => Activity::Constant(middle(channel)),
            _ => Activity::Animated,
        }
    })
}

fn distance(kind: Kind, bounds: Bounds, value: DVec4) -> f64 {
    let from = |value: DVec4| bounds.furthest_from(value);
    match kind {
        Kind::Rotation => from(value).length().min(from(-value).length()),
        Kind::Scale => from(value).max_element(),
        Kind::Translation | Kind::Curve => from(value).length(),
    }
}

/// A difference that the pack's floats couldn't hold is free, even on an endless lever.
fn cost(distance: f64, lever: f64) -> f64 {
    if distance < 1e-14 { 0.0 } else { distance * lever }
}

/// The highest cost per channel for which no chain spends more than `share`, when each channel takes
/// the first of its choices that costs no more.
fn highest_affordable<const N: usize>(skeleton: &Skeleton, costs: &PerChannel<[f64; N]>, share: f64) -> f64 {
    let affordable = |&limit: &f64| {
        let mut spent: Vec<f64> = Vec::with_capacity(skeleton.joints.len());
        for (index, joint) in skeleton.joints.iter().enumerate() {
            let choices = Kind::OF_JOINTS.map(|kind| costs[Channel { kind, index }]);
            let own: f64 = choices.iter().filter_map(|costs| costs.iter().find(|&&cost| cost <= limit)).sum();
            spent.push(own + joint.parent.map_or(0.0, |parent| spent[parent]));
        }
        spent.iter().all(|&total| total <= share)
    };
    std::iter::successors(Some(share), |limit| Some(limit * 0.8)).find(affordable).unwrap_or(0.0)
}
