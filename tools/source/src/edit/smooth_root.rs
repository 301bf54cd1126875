//! The path of a body's hips, without the sway and surge of each step.
//!
//! The path is blurred in rounds, and after each it is pulled back to within a leash of the hips. So a steady gait
//! gives a steady root, and a sudden lunge or stop isn't smeared over the seconds around it.

use glam::{DQuat, DVec3, DVec4};

use super::blur::{blur, even_times, reflected};
use super::contacts::find_feet;
use super::movers::{hips, leg_length};
use crate::{Clip, Skeleton, Track};

const RATE: f64 = 60.0;
/// How far the root may be from the hips, in lengths of a leg, and how far its heading from theirs.
const LEASH: f64 = 0.11;
const YAW_LEASH: f64 = 25.0_f64.to_radians();
/// Each round's deviation in seconds, and its leash as a share of the usual. Together they come to half a second, which
/// leaves 2% of the sway of a walk. The last ones round off the corners that the leash made.
const ROUNDS: [(f64, f64); 9] = [
    (0.25, 1.0),
    (0.25, 1.0),
    (0.25, 1.0),
    (0.15, 1.0),
    (0.15, 1.0),
    (0.1, 1.0),
    (0.1, 1.15),
    (0.06, 1.3),
    (0.03, f64::INFINITY),
];
/// The seconds at each end of a clip that tell whether it is under way there.
const END: f64 = 1.1;

/// How far a smooth root may stray from `joint`, if that is a body's hips or stays right under them. A root that an
/// animator has moved by itself gives `None`, as does anything without legs.
pub(super) fn leash(skeleton: &Skeleton, clip: &Clip, joint: usize) -> Option<f64> {
    let feet: Vec<usize> = find_feet(skeleton);
    let hips: usize = hips(skeleton, &feet)?;
    let leg: f64 = leg_length(skeleton, hips, feet[0]);
    let rest: Vec<glam::DAffine3> = skeleton.rest_model();
    let way = |&time: &f64| {
        let [from, to] = [joint, hips].map(|it| clip.model_matrix(skeleton, it, time).translation);
        (to - from).with_y(0.0).length()
    };
    let ways: Vec<f64> = even_times(clip.duration, 15.0).iter().map(way).collect();
    let spread: f64 = ways.iter().fold(0.0, |most, it| it.max(most))
        - ways.iter().fold(f64::MAX, |least, it| it.min(least));
    let is_hips: bool = rest[joint].translation.distance(rest[hips].translation) < 0.4 * leg;
    (is_hips || spread < 0.06 * leg).then_some(LEASH * leg)
}

/// Smooths places, with their headings in `w`, at `times` that run from 0 to the end of the clip. The heights are
/// kept. A `cycle` comes round with the same travel and keeps its headings, which are even already.
pub(super) fn smooth(path: &mut [DVec4], times: &[f64], leash: f64, cycle: bool) {
    let duration: f64 = times[times.len() - 1];
    let grid: Vec<f64> = even_times(duration, RATE);
    let raw = Track::linear(times, path.to_vec());
    let hips: Vec<DVec4> = grid.iter().map(|&time| raw.sample(time)).collect();
    let (last, mut root) = (hips.len() - 1, hips.clone());
    if last < 2 {
        return;
    }
    let per_second: f64 = last as f64 / duration;
    if !cycle {
        let span: usize = ((END * per_second) as usize).clamp(2, last);
        root[0] = free_end(hips[..=span].iter().copied(), leash);
        root[last] = free_end(hips[last - span..].iter().rev().copied(), leash);
    }
    let lap = Lap::between(hips[0], hips[last]);
    for (seconds, slack) in ROUNDS {
        let sample = |index: isize| if cycle { lap.repeat(&root, index) } else { reflected(&root, index) };
        root = blur(hips.len(), seconds * per_second, sample);
        for (root, &hips) in root.iter_mut().zip(&hips) {
            let away: DVec4 = *root - hips;
            let turn: f64 = away.w.clamp(-slack * YAW_LEASH, slack * YAW_LEASH);
            *root = hips + away.truncate().with_y(0.0).clamp_length_max(slack * leash).extend(turn);
        }
    }
    let smooth = Track::linear(grid, root);
    for (key, &time) in path.iter_mut().zip(times) {
        let value: DVec4 = smooth.sample(time);
        *key = value.with_y(key.y).with_w(if cycle { key.w } else { value.w });
    }
}

/// Where the root is at the first of `places`. In steady travel that is on the line through them all. Where the body
/// starts, stops or turns, it is on the hips.
fn free_end(places: impl Iterator<Item = DVec4>, leash: f64) -> DVec4 {
    let places: Vec<DVec4> = places.collect();
    let middle: f64 = (places.len() - 1) as f64 / 2.0;
    let offsets = || (0..places.len()).map(|index| index as f64 - middle).zip(&places);
    let mean: DVec4 = places.iter().sum::<DVec4>() / places.len() as f64;
    let slope: DVec4 = offsets().map(|(offset, &it)| it * offset).sum::<DVec4>()
        / offsets().map(|(offset, _)| offset * offset).sum::<f64>();
    let misses = || offsets().map(|(offset, &it)| it - (mean + slope * offset));
    let furthest: f64 = misses().map(|it| it.x.hypot(it.z)).fold(0.0, f64::max);
    let widest: f64 = misses().map(|it| it.w.abs()).fold(0.0, f64::max);
    let travel: f64 = 2.0 * middle * slope.x.hypot(slope.z);
    let steadiness =
        |miss: f64| (4.0 * (1.0 - miss)).clamp(0.0, 1.0) * (travel / (2.0 * leash) - 1.0).clamp(0.0, 1.0);
    let shares = DVec3::splat(steadiness(furthest / leash)).extend(steadiness(widest / YAW_LEASH));
    places[0] + (mean - slope * middle - places[0]) * shares
}

/// What takes the path of one cycle to the next.
struct Lap {
    turn: f64,
    shift: DVec3,
}

impl Lap {
    fn between(first: DVec4, last: DVec4) -> Self {
        let turn: f64 = last.w - first.w;
        Self { turn, shift: last.truncate() - DQuat::from_rotation_y(turn) * first.truncate() }
    }

    fn repeat(&self, path: &[DVec4], index: isize) -> DVec4 {
        let last = path.len() as isize - 1;
        let (laps, key) = (index.div_euclid(last), path[index.rem_euclid(last) as usize]);
        let turn = DQuat::from_rotation_y(self.turn);
        let step = |place: DVec3, _| {
            if laps > 0 { turn * place + self.shift } else { turn.conjugate() * (place - self.shift) }
        };
        (0..laps.abs()).fold(key.truncate(), step).extend(key.w + laps as f64 * self.turn)
    }
}
