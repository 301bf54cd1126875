//! Cuts the steps of a sync group again where feet leave the ground, so that its clips lift each foot together.
//!
//! That can't always be: a walk lifts a foot after the other has landed, and a run before. A clip whose foot stays
//! down past the step then spends most of the step with the others' feet down, and hurries little through the rest.

use sinew_formats::records::MAX_SYNC_STEPS;

use super::markers::{Marked, Steps};

/// A lift-off within this share of a step from one of its ends is in step already.
const MARGIN: f64 = 0.03;
/// How much of the others' time in the air a clip spends there if its own foot stays down. Less makes it jerk.
const STAYING: f64 = 0.4;

/// What one foot does in one step of one clip.
#[derive(Clone, Copy, PartialEq)]
enum Foot {
    /// At this fraction of the step.
    Lifts(f64),
    Stays,
    /// It is in the air, or never leaves the ground.
    Other,
}

/// `clips` are cycles, and `round` is how many steps their markers take to repeat.
pub(super) fn add(steps: &mut Steps, clips: &[Marked], mut round: usize) {
    let mut feet: Vec<&str> = clips.iter().flat_map(|clip| &clip.contacts).map(|it| it.foot.as_str()).collect();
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

/// Cuts `step` of each round in two, if some clip lifts `foot` there.
fn cut(steps: &mut Steps, clips: &[Marked], foot: &str, step: usize, round: usize) -> bool {
    let repeats = |points: &[f64]| (step..points.len() - 1).step_by(round);
    let found: Vec<Vec<(usize, Foot)>> = (clips.iter().zip(&steps.points))
        .map(|(clip, points)| repeats(points).map(|at| (at, within(clip, foot, [points[at], points[at + 1]]))).collect())
        .collect();
    let fraction = |&(_, foot): &(usize, Foot)| if let Foot::Lifts(fraction) = foot { Some(fraction) } else { None };
    let fractions: Vec<f64> = found.iter().flatten().filter_map(fraction).collect();
    if fractions.is_empty() {
        return false;
    }
    let mean: f64 = fractions.iter().sum::<f64>() / fractions.len() as f64;
    for (points, found) in steps.points.iter_mut().zip(found) {
        for (at, foot) in found.into_iter().rev() {
            let fraction: f64 = match foot {
                Foot::Lifts(fraction) => fraction,
                Foot::Stays => 1.0 - STAYING * (1.0 - mean),
                Foot::Other => mean,
            };
            points.insert(at + 1, points[at] + fraction * (points[at + 1] - points[at]));
        }
    }
    true
}

fn within(clip: &Marked, foot: &str, [start, end]: [f64; 2]) -> Foot {
    let contacts = clip.contacts.iter().filter(|it| it.foot == foot && it.end - it.start < clip.duration);
    let laps = contacts.flat_map(|it| [-1.0, 0.0, 1.0, 2.0].map(|lap| [it.start, it.end].map(|time| time + lap * clip.duration)));
    let mut fractions = laps.map(|times| times.map(|time| (time - start) / (end - start)));
    match fractions.find(|&[lands, lifts]| lands < 0.5 && lifts > MARGIN) {
        Some([_, lifts]) if lifts < 1.0 - MARGIN => Foot::Lifts(lifts),
        Some(_) => Foot::Stays,
        None => Foot::Other,
    }
}
