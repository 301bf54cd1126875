//! Cuts the steps of a sync group again where feet leave the ground, so that its clips lift each foot together.
//!
//! Gaits of different kinds keep their own timing. A walk lifts a foot after the other has landed and a run before,
//! and stretching one to fit the other makes every joint jerk.

use sinew_formats::records::MAX_SYNC_STEPS;

use super::markers::{Marked, Steps};

/// A lift-off within this share of a step from one of its ends is in step already.
const MARGIN: f64 = 0.03;
/// A clip isn't lined up if that would make a part of its step this many times as fast or as slow.
const MOST_STRETCH: f64 = 2.6;

/// `clips` are cycles, and `round` is how many steps their markers take to repeat.
pub(super) fn add(steps: &mut Steps, clips: &[Marked], mut round: usize) {
    let mut feet: Vec<&str> =
        clips.iter().flat_map(|clip| &clip.contacts).map(|it| it.foot.as_str()).collect();
    feet.sort_unstable();
    feet.dedup();
    for foot in feet {
        // Backward, so that a cut doesn't renumber the steps that are still to come.
        for step in (0..round).rev() {
            if steps.count / round * (round + 1) <= MAX_SYNC_STEPS && cut(steps, clips, foot, step, round) {
                (steps.count, round) = (steps.count / round * (round + 1), round + 1);
            }
        }
    }
}

/// Cuts `step` of each round in two, if `foot` lifts there often enough to line anything up.
fn cut(steps: &mut Steps, clips: &[Marked], foot: &str, step: usize, round: usize) -> bool {
    let lifts_of = |(clip, points): (&Marked, &Vec<f64>)| {
        let repeats = (step..points.len() - 1).step_by(round);
        Vec::from_iter(repeats.map(|at| (at, lift_within(clip, foot, [points[at], points[at + 1]]))))
    };
    let lifts: Vec<Vec<(usize, Option<f64>)>> = clips.iter().zip(&steps.points).map(lifts_of).collect();
    let mut fractions: Vec<f64> = lifts.iter().flatten().filter_map(|&(_, fraction)| fraction).collect();
    fractions.sort_by(f64::total_cmp);
    let Some(upper) = fractions.get(fractions.len() / 2) else { return false };
    let median: f64 = 0.5 * (upper + fractions[(fractions.len() - 1) / 2]);
    let is_alike = |fraction: &f64| {
        [fraction / median, (1.0 - fraction) / (1.0 - median)]
            .iter()
            .all(|it| it.max(1.0 / it) < MOST_STRETCH)
    };
    if fractions.iter().copied().filter(is_alike).count() < 2 {
        return false;
    }
    for (points, lifts) in steps.points.iter_mut().zip(lifts) {
        for (at, fraction) in lifts.into_iter().rev() {
            let fraction: f64 = fraction.filter(is_alike).unwrap_or(median);
            points.insert(at + 1, points[at] + fraction * (points[at + 1] - points[at]));
        }
    }
    true
}

/// The fraction of a step at which `foot` leaves the ground.
fn lift_within(clip: &Marked, foot: &str, [start, end]: [f64; 2]) -> Option<f64> {
    let contacts = clip.contacts.iter().filter(|it| it.foot == foot && it.end - it.start < clip.duration);
    let lifts = contacts.flat_map(|it| [-1.0, 0.0, 1.0, 2.0].map(|lap| it.end + lap * clip.duration));
    lifts
        .map(|time| (time - start) / (end - start))
        .find(|fraction| (MARGIN..1.0 - MARGIN).contains(fraction))
}
