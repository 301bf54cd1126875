//! Finding the parts of a take that loop.
//!
//! Two moments are compared by where the joints are around the hips, and by where they are just before and after, as in
//! Kovar, Gleicher and Pighin, "Motion Graphs" (2002). Lengths are shares of the body's size.

use glam::{DAffine3, DQuat, DVec3};

use super::blur::even_times;
use super::contacts::find_feet;
use super::movers::{hips, main_mover, size_from, turning_joints};
use super::root_motion::headings;
use crate::{Clip, Skeleton, Transform};

/// Moments a second in the first search. Its best pairs are then moved to the take's own frames.
const COARSE_RATE: f64 = 30.0;
/// The seconds before and after a moment that are compared too.
const AROUND: f64 = 0.067;
const MOST_JOINTS: usize = 32;
/// What a radian of turning costs, against a gap as large as the cycle's own motion.
const TURN_COST: f64 = 0.5;
/// A gap that nobody sees. It makes a lively cycle win over a stretch in which little happens.
const UNSEEN: f64 = 0.004;
/// What each second costs, so that one stride wins over two that close as well.
const LENGTH_COST: f64 = 0.25;

/// What [`find_cycles`] looks for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CycleOptions {
    /// The shortest and the longest, in seconds. By default 0.4 and 2.5.
    pub seconds: [f64; 2],
    /// The least and the most travel a second. By default any.
    pub speed: [f64; 2],
    /// The most that are given. By default 1.
    pub count: usize,
}

impl Default for CycleOptions {
    fn default() -> Self {
        Self { seconds: [0.4, 2.5], speed: [0.0, f64::INFINITY], count: 1 }
    }
}

/// A part of a take that ends nearly as it starts.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Cycle {
    /// In seconds, on frames of the take.
    pub start: f64,
    /// Likewise.
    pub end: f64,
    /// The root of the mean squared distance between the joints at its two ends, as a share of the body's size.
    pub gap: f64,
    /// The same, between its start and the pose that is least like it.
    pub motion: f64,
    /// The hips' mean velocity, as the body faces.
    pub velocity: DVec3,
    /// In radians, to the left.
    pub turn: f64,
    /// Lower is better.
    pub cost: f64,
}

/// The best cycles of `clip`, from the best down. Those that close well, move much and go straight are better. No two
/// share more than half of their length. Y must be up.
pub fn find_cycles(skeleton: &Skeleton, clip: &Clip, options: &CycleOptions) -> Vec<Cycle> {
    let Some(take) = Take::new(skeleton, clip) else { return Vec::new() };
    let times: Vec<f64> =
        even_times(clip.duration - clip.lead_in, COARSE_RATE).iter().map(|it| it + clip.lead_in).collect();
    let moments: Vec<Moment> = take.moments(&times);
    let mut found: Vec<Cycle> =
        (0..moments.len()).filter_map(|first| best_from(&moments[first..], options)).collect();
    found.sort_by(|a, b| a.cost.total_cmp(&b.cost));
    let mut kept: Vec<Cycle> = Vec::new();
    for cycle in found {
        let overlaps =
            |it: &Cycle| it.end.min(cycle.end) - it.start.max(cycle.start) > 0.5 * (cycle.end - cycle.start);
        if kept.len() < options.count && !kept.iter().any(overlaps) {
            kept.push(cycle);
        }
    }
    let rate: f64 = clip.frame_rate().unwrap_or(COARSE_RATE).min(1000.0);
    let mut cycles: Vec<Cycle> = kept.into_iter().map(|cycle| take.on_frames(cycle, rate, options)).collect();
    cycles.sort_by(|a, b| a.cost.total_cmp(&b.cost));
    cycles
}

struct Take<'a> {
    skeleton: &'a Skeleton,
    clip: &'a Clip,
    hips: usize,
    joints: Vec<usize>,
    /// That of the hips at rest.
    rest: DQuat,
    size: f64,
}

struct Moment {
    time: f64,
    place: DVec3,
    heading: f64,
    /// The joints just before and just after, from the floor under the hips, as those face.
    points: Vec<f32>,
}

impl<'a> Take<'a> {
    fn new(skeleton: &'a Skeleton, clip: &'a Clip) -> Option<Self> {
        let hips: usize = hips(skeleton, &find_feet(skeleton)).or_else(|| main_mover(skeleton, clip))?;
        let (rest, size, turning) = (skeleton.rest_model(), size_from(skeleton, hips), turning_joints(clip));
        let bone = |joint: usize| {
            let parent: usize = skeleton.joints[joint].parent.filter(|it| turning.contains(it))?;
            Some((joint, rest[joint].translation.distance(rest[parent].translation)))
        };
        let mut bones: Vec<(usize, f64)> =
            skeleton.subtree(hips).filter_map(bone).filter(|it| it.1 > 0.04 * size).collect();
        bones.sort_by(|a, b| b.1.total_cmp(&a.1));
        let joints: Vec<usize> =
            [hips].into_iter().chain(bones.iter().map(|it| it.0)).take(MOST_JOINTS).collect();
        Some(Self { skeleton, clip, hips, joints, rest: Transform::from_affine(rest[hips]).rotation, size })
    }

    fn model(&self, time: f64) -> Vec<DAffine3> {
        let root: DAffine3 = self.clip.root_transform(time);
        let pose = self.clip.sample(self.skeleton, time).joints;
        self.skeleton.local_to_model(&pose).into_iter().map(|matrix| root * matrix).collect()
    }

    fn moments(&self, times: &[f64]) -> Vec<Moment> {
        let hips = |&time: &f64| {
            self.clip.root_transform(time) * self.clip.model_matrix(self.skeleton, self.hips, time)
        };
        let hips: Vec<DAffine3> = times.iter().map(hips).collect();
        let turns = hips.iter().map(|&it| Transform::from_affine(it).rotation * self.rest.conjugate());
        let moment = |((&time, hips), heading): ((&f64, &DAffine3), f64)| {
            let (place, unturn) = (hips.translation.with_y(0.0), DQuat::from_rotation_y(-heading));
            let points = [-AROUND, AROUND].into_iter().flat_map(|by| {
                let model: Vec<DAffine3> =
                    self.model((time + by).clamp(self.clip.lead_in, self.clip.duration));
                self.joints
                    .iter()
                    .map(move |&it| (unturn * (model[it].translation - place) / self.size).as_vec3())
            });
            Moment { time, place, heading, points: points.flat_map(|it| it.to_array()).collect() }
        };
        times.iter().zip(&hips).zip(headings(turns, times)).map(moment).collect()
    }

    /// The best pair of the take's own frames around the ends of `rough`.
    fn on_frames(&self, rough: Cycle, rate: f64, options: &CycleOptions) -> Cycle {
        let frames = |time: f64| {
            let (middle, reach) =
                (((time + self.clip.source_start) * rate).round() as i64, (0.6 * rate / COARSE_RATE) as i64);
            let times =
                (middle - reach..=middle + reach).map(|frame| frame as f64 / rate - self.clip.source_start);
            self.moments(&Vec::from_iter(times.map(|it| it.clamp(self.clip.lead_in, self.clip.duration))))
        };
        let (starts, ends) = (frames(rough.start), frames(rough.end));
        let pairs =
            starts.iter().flat_map(|start| ends.iter().map(move |end| (start, end, start.distance(end))));
        let fitting = pairs.filter(|(start, end, _)| {
            (options.seconds[0] - 1e-6..=options.seconds[1] + 1e-6).contains(&(end.time - start.time))
        });
        fitting.min_by(|a, b| a.2.total_cmp(&b.2)).map_or(rough, |(start, end, gap)| {
            Cycle { start: start.time, end: end.time, gap, ..rough }.costed()
        })
    }
}

impl Moment {
    fn distance(&self, other: &Self) -> f64 {
        let squares: f32 = self.points.iter().zip(&other.points).map(|(a, b)| (a - b) * (a - b)).sum();
        (3.0 * f64::from(squares) / self.points.len() as f64).sqrt()
    }
}

impl Cycle {
    fn costed(self) -> Self {
        let closing: f64 = (self.gap + UNSEEN) / self.motion.max(UNSEEN) + TURN_COST * self.turn.abs();
        Self { cost: closing * (1.0 + LENGTH_COST * (self.end - self.start)), ..self }
    }
}

/// The best cycle that starts at the first of `moments`. Once the body has come round, it doesn't go round again.
fn best_from(moments: &[Moment], options: &CycleOptions) -> Option<Cycle> {
    let (first, mut best) = (&moments[0], None::<Cycle>);
    let (mut motion, mut travel) = (0.0_f64, DVec3::ZERO);
    for pair in moments.windows(2).take_while(|pair| pair[1].time - first.time <= options.seconds[1]) {
        let (last, gap) = (&pair[1], first.distance(&pair[1]));
        motion = motion.max(gap);
        travel += DQuat::from_rotation_y(-last.heading) * (last.place - pair[0].place);
        if best.is_some_and(|it| it.gap < 0.3 * motion && gap > 0.7 * motion) {
            break;
        }
        let (seconds, turn) = (last.time - first.time, last.heading - first.heading);
        let cycle = Cycle {
            start: first.time,
            end: last.time,
            gap,
            motion,
            velocity: travel / seconds,
            turn,
            cost: 0.0,
        }
        .costed();
        let fits: bool = seconds >= options.seconds[0]
            && (options.speed[0]..=options.speed[1]).contains(&cycle.velocity.length());
        best = best.filter(|best| !fits || best.cost <= cycle.cost).or(fits.then_some(cycle));
    }
    best
}
