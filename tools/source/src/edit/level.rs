//! Putting a capture whose floor is raised, tilted or uneven onto a level one.

use glam::DVec3;

use super::blur::even_times;
use super::footing::raise;
use super::movers::{hips, leg_length, movers};
use crate::{Clip, Skeleton, Track};

const RATE: f64 = 30.0;
/// A foot that moves by fewer lengths of a leg a second tells where the floor is.
const STILL: f64 = 0.5;
/// The floor is fitted over about these seconds either way. The first fits only find the feet that hang in the air.
const SPANS: [f64; 3] = [1.0, 0.5, 0.35];
/// A foot that is this many lengths of a leg above the last fit has half its say.
const OUTLIER: f64 = 0.02;

/// The height of the lower foot at one moment, and how surely that foot is on the floor.
#[derive(Clone, Copy)]
struct Reading {
    height: f64,
    weight: f64,
}

/// Raises or lowers the body all through `clip`, so that its planted `feet` stand at height 0 as they do at rest.
pub fn level_floor(skeleton: &Skeleton, feet: &[usize], clip: &mut Clip) {
    let Some(hips) = hips(skeleton, feet).filter(|_| clip.duration > 0.0) else { return };
    let (leg, times) = (leg_length(skeleton, hips, feet[0]), even_times(clip.duration, RATE));
    let readings: Vec<Reading> = read(skeleton, feet, clip, &times, leg);
    let mut floor: Vec<f64> = vec![f64::MAX; times.len()];
    for span in SPANS {
        let trusted = readings.iter().zip(&floor).map(|(reading, floor)| {
            let above: f64 = (reading.height - floor).max(0.0) / (OUTLIER * leg);
            Reading { weight: reading.weight / (1.0 + above.powi(4)), ..*reading }
        });
        let trusted: Vec<Reading> = trusted.collect();
        floor = (0..times.len()).map(|at| fit(&trusted, at, span * RATE)).collect();
    }
    if clip.looping {
        floor = vec![floor.iter().sum::<f64>() / floor.len() as f64; floor.len()];
    }
    let floor = Track::linear(times, floor);
    let carries_feet: bool = feet.iter().all(|foot| skeleton.subtree(hips).contains(foot));
    let keys: Vec<f64> =
        Some(clip.densest_keys().to_vec()).filter(|keys| keys.len() > 1).unwrap_or_else(|| vec![0.0]);
    for mover in movers(skeleton, clip, Some(hips)) {
        // A root that lies on the floor stays there.
        let joint: usize = if carries_feet && skeleton.subtree(mover).contains(&hips) { hips } else { mover };
        raise(skeleton, clip, joint, keys.clone(), |time| -floor.sample(time));
    }
}

fn read(skeleton: &Skeleton, feet: &[usize], clip: &Clip, times: &[f64], leg: f64) -> Vec<Reading> {
    let (joints, rest) =
        (Vec::from_iter(feet.iter().flat_map(|&foot| skeleton.subtree(foot))), skeleton.rest_model());
    let lowest: f64 = joints.iter().map(|&joint| rest[joint].translation.y).fold(f64::MAX, f64::min);
    // A rest pose that doesn't stand on the floor has its lowest joint taken for the sole.
    let rest_floor: f64 = if (-0.02..0.25).contains(&(lowest / leg)) { 0.0 } else { lowest };
    let places = |&time: &f64| {
        let place = |&joint: &usize| {
            let at: DVec3 = clip
                .root_transform(time)
                .transform_point3(clip.model_matrix(skeleton, joint, time).translation);
            at - DVec3::Y * (rest[joint].translation.y - rest_floor)
        };
        joints.iter().map(place).collect()
    };
    let places: Vec<Vec<DVec3>> = times.iter().map(places).collect();
    let reading = |at: usize| {
        let (before, after) = (at.saturating_sub(1), (at + 1).min(times.len() - 1));
        let joint: usize =
            (0..joints.len()).min_by(|&a, &b| places[at][a].y.total_cmp(&places[at][b].y)).unwrap_or(0);
        let speed: f64 =
            places[after][joint].distance(places[before][joint]) / (times[after] - times[before]);
        Reading { height: places[at][joint].y, weight: 1.0 / (1.0 + (speed / (STILL * leg)).powi(4)) }
    };
    (0..times.len()).map(reading).collect()
}

/// The height at sample `at` of a line through the readings around it, which has a `deviation` in samples.
fn fit(readings: &[Reading], at: usize, deviation: f64) -> f64 {
    let reach = (4.0 * deviation) as usize;
    let near = readings.iter().enumerate().take(at + reach + 1).skip(at.saturating_sub(reach)).map(
        |(index, reading)| {
            let offset: f64 = (index as f64 - at as f64) / deviation;
            (offset, reading.height, reading.weight.max(1e-12) * (-0.5 * offset * offset).exp())
        },
    );
    let total: f64 = near.clone().map(|it| it.2).sum();
    let mean = |of: &dyn Fn(f64, f64) -> f64| {
        near.clone().map(|(offset, height, weight)| of(offset, height) * weight).sum::<f64>() / total
    };
    let (middle, height) = (mean(&|offset, _| offset), mean(&|_, height| height));
    // A single footprint says nothing of the slope.
    let slope: f64 = mean(&|offset, own| (offset - middle) * (own - height))
        / (mean(&|offset, _| (offset - middle).powi(2)) + 0.1);
    height - slope * middle
}
