//! Leaves at rest the translations that a clip holds only a hair away from it.
//!
//! Retargeted clips put dozens of joints some micrometres off, and every clip of the pack would pay for
//! those lanes. Adding up their sizes, as `snap` does, would refuse most of them. Here their directions
//! count, so the error has to be measured.

use glam::DVec3;
use rayon::prelude::*;
use sinew_source::Pose;

use super::channel::{Channel, Kind};
use super::plan::Plan;
use super::snap::Activity;

/// The share of the tolerance that the translations may take on the frames that they are chosen by.
const CHOSEN_SHARE: f64 = 0.55;
/// The share that all snapping together may then take at any key.
const MEASURED_SHARE: f64 = 0.7;
const SAMPLES: usize = 24;

/// Does nothing unless the tolerance is a guarantee only at the keys, where it can be checked.
pub(super) fn settle_translations(plan: &mut Plan, rest: &Pose) {
    if plan.motion.reference.is_some() || !(plan.keys.dense || plan.keys.exact.times.len() == 1) {
        return;
    }
    let joints = choose(plan, rest);
    let mut still = plan.still.clone();
    joints.iter().for_each(|&joint| still.joints[joint].translation = rest.joints[joint].translation);
    let mut activity = plan.activity.clone();
    joints.iter().for_each(|&index| activity[Channel { kind: Kind::Translation, index }] = Activity::Neutral);

    let holds = |&time: &f64| {
        let wanted = plan.motion.pose(time);
        let mut got = wanted.clone();
        for (channel, _) in activity.iter().filter(|(_, activity)| **activity != Activity::Animated) {
            channel.write(&mut got, channel.read(&still));
        }
        plan.metric.share(plan.metric.compare(plan.motion.skeleton, &got, &wanted, time)) <= MEASURED_SHARE
    };
    if !joints.is_empty() && plan.keys.exact.times.par_iter().all(holds) {
        (plan.still, plan.activity) = (still, activity);
    }
}

/// Takes the smallest offsets first, each if its joint's subtree can still afford it.
fn choose(plan: &Plan, rest: &Pose) -> Vec<usize> {
    let (skeleton, times) = (plan.motion.skeleton, &plan.keys.exact.times);
    // For each joint, how far putting it at rest moves it at each sample, in tolerances.
    let mut shifts: Vec<Vec<DVec3>> = vec![Vec::new(); rest.joints.len()];
    for &time in times.iter().step_by(times.len().div_ceil(SAMPLES)) {
        let pose = plan.motion.pose(time);
        let model = skeleton.local_to_model(&pose.joints);
        for (index, joint) in skeleton.joints.iter().enumerate() {
            let offset =
                (rest.joints[index].translation - pose.joints[index].translation) / plan.metric.tolerance;
            shifts[index].push(joint.parent.map_or(offset, |parent| model[parent].matrix3 * offset));
        }
    }
    let size = |joint: usize| shifts[joint].iter().map(|shift| shift.length()).fold(0.0, f64::max);
    let mut candidates: Vec<usize> = (0..shifts.len()).filter(|&joint| size(joint) <= CHOSEN_SHARE).collect();
    candidates
        .retain(|&index| plan.activity[Channel { kind: Kind::Translation, index }] != Activity::Neutral);
    candidates.sort_by_cached_key(|&joint| size(joint).to_bits());

    let mut errors: Vec<Vec<DVec3>> = shifts.iter().map(|shifts| vec![DVec3::ZERO; shifts.len()]).collect();
    candidates.retain(|&joint| {
        let (subtree, shifts) = (&mut errors[skeleton.subtree(joint)], &shifts[joint]);
        let mut sums = subtree.iter().flat_map(|errors| errors.iter().zip(shifts));
        let affordable = sums.all(|(error, shift)| (error + shift).length() <= CHOSEN_SHARE);
        if affordable {
            subtree
                .iter_mut()
                .flat_map(|errors| errors.iter_mut().zip(shifts))
                .for_each(|(sum, shift)| *sum += shift);
        }
        affordable
    });
    candidates
}
