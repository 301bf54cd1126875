//! Locking feet.
//!
//! While the source's foot is planted, the point that the target's rests on stays put: the heel or the
//! ball, as the foot rolls. Only a real slide is followed. Each print lies where the leg would have put
//! it on average, so the target keeps its own stance.

use glam::{DQuat, DVec3};

use super::footfalls::{Foot, Footfalls, foot_points, lift, runs};
use super::pelvis::plant;
use super::roll;
use super::soles::Sole;
use crate::Leg;
use crate::clip::Reel;
use crate::figure::{Figure, ramp};

/// How long a correction takes to fade once a foot has left the ground, in seconds.
const FADE: f64 = 0.3;
/// A source's foot that strays by less, as a share of the leg's length, was meant to stay put.
const SLIP: f64 = 0.08;
/// How far a planted foot may stray between two keys, likewise.
const SAG: f64 = 0.002;
/// The most keys a second that are spent on that.
const FASTEST: f64 = 125.0;

/// What happens to a foot since the frame before, over the ground.
#[derive(Clone, Copy)]
struct Step {
    source: Foot,
    /// How far the source's slides.
    slide: DVec3,
    /// How far the target's does, before it is locked.
    drift: DVec3,
}

/// One frame of one foot, as far as it is held.
#[derive(Clone, Copy, Default)]
struct Hold {
    /// What its place is moved by, over the ground.
    shift: DVec3,
    /// What is taken off its lift.
    settle: f64,
    /// 1 while it is planted.
    weight: f64,
}

pub(super) fn lock(reel: &mut Reel, footfalls: &Footfalls, soles: Option<&[Sole]>) {
    let plan = reel.plan;
    soles.into_iter().for_each(|soles| roll::level_big_feet(reel, footfalls, soles));
    roll::bend_toes(reel, footfalls, soles.is_some());
    let unlocked: Vec<Vec<[DVec3; 2]>> = reel.each(|frame| {
        let (figure, root) = (reel.target(frame), reel.root(frame));
        let points =
            |leg: &Leg| foot_points(&figure, &plan.stances[1], leg, 1).map(|it| root.transform_point3(it));
        plan.legs.iter().map(points).collect()
    });
    let hold = |(index, leg): (usize, &Leg)| {
        let own: Vec<[DVec3; 2]> = unlocked.iter().map(|feet| feet[index]).collect();
        let length: f64 = plan.stances[1].figure(reel.target).length(leg.target);
        // Where travel is scaled by more than the leg is, the source's own slips aren't.
        let slip: f64 =
            (length / (plan.ratio * plan.stances[0].figure(reel.source).length(leg.source))).min(1.0);
        holds(reel, &footfalls.feet[index], &own, footfalls.ground_velocity, [length, slip])
    };
    let holds: Vec<Vec<Hold>> = plan.legs.iter().enumerate().map(hold).collect();
    // A sole is skinned to more than its foot, so it has moved again once the leg has.
    for is_first in [true, false].into_iter().take(if soles.is_some() { 2 } else { 1 }) {
        let goals: Vec<Vec<DVec3>> = reel.each(|frame| {
            let (figure, root) = (reel.target(frame), reel.root(frame));
            let goal = |(index, leg): (usize, &Leg)| {
                let (hold, length) = (holds[index][frame], figure.length(leg.target));
                let mut wanted: f64 = footfalls.feet[index][frame].lift - hold.settle;
                let has: f64 = match soles {
                    Some(soles) => soles[index].height(&figure) + root.translation.y,
                    None => lift(unlocked[frame][index], leg.ankle_heights[1], leg.balls[1]),
                };
                if soles.is_some() {
                    // The source's joints only hint at its sole, which is on the floor while it is planted near it.
                    wanted *= 1.0 - hold.weight * ramp(wanted, 0.1 * length, 0.05 * length);
                }
                // A foot that lies on its side has lower joints than a flat one, and is still above the floor.
                let [ankle, ball] = footfalls.feet[index][frame].points;
                let lowest: f64 = ankle.y.min(ball.y) - footfalls.floor - plan.given_floor;
                let depth: f64 = if soles.is_some() { wanted.max(lowest) } else { wanted };
                // A little below the floor is an error of the source's. Far below, it is going down stairs.
                wanted = wanted.max(wanted * ramp(depth, -0.1 * length, -0.25 * length));
                let rise: f64 = rise(wanted, has, hold.weight, length);
                let shift: DVec3 =
                    if is_first { root.inverse().transform_vector3(hold.shift) } else { DVec3::ZERO };
                let is_near_floor: bool = is_first || hold.weight == 1.0 || rise > 0.0 && has < 0.0;
                figure.position(leg.target[2]) + shift + DVec3::Y * if is_near_floor { rise } else { 0.0 }
            };
            plan.legs.iter().enumerate().map(goal).collect()
        });
        plant(reel, footfalls, &goals, is_first && !plan.is_height_given);
    }
}

/// How far to raise a foot whose lift is `has`, and the source's `wanted`.
fn rise(wanted: f64, has: f64, weight: f64, length: f64) -> f64 {
    let weight: f64 = weight.max(ramp(wanted, 0.3 * length, 0.05 * length));
    (weight * (wanted - has)).max(wanted.min(0.0) - has)
}

fn holds(
    reel: &Reel,
    source: &[Foot],
    own: &[[DVec3; 2]],
    ground: DVec3,
    [length, slip]: [f64; 2],
) -> Vec<Hold> {
    let times: &[f64] = &reel.timeline.times;
    let step = |frame: usize| {
        let before: usize = frame.saturating_sub(1);
        let carried: DVec3 = ground * (times[frame] - times[before]);
        let slides = [0, 1].map(|it| source[frame].points[it] - source[before].points[it] - carried);
        let drifts = [0, 1].map(|it| own[frame][it] - own[before][it] - carried);
        // The foot rests on the point that moves less.
        let [heel, ball] = slides.map(|it| (it.length() / length + 1e-7).powi(8));
        let [slide, drift] = [slides, drifts].map(|[a, b]| a.lerp(b, heel / (heel + ball)).with_y(0.0));
        Step { source: source[frame], slide: slip * slide, drift }
    };
    let steps: Vec<Step> = (0..times.len()).map(step).collect();
    let turned =
        |step: Step, turn: DQuat| Step { slide: turn * step.slide, drift: turn * step.drift, ..step };
    let solve = |times: &[f64], steps: &[Step]| bridge(times, &prints(steps, length, reel.plan.lacks_floor));
    let mut holds: Vec<Hold> = reel.timeline.solve(&steps, turned, solve);
    if let Some(turn) = reel.timeline.cycle {
        let drift: DVec3 = holds[holds.len() - 1].shift - turn * holds[0].shift;
        holds
            .iter_mut()
            .zip(times)
            .for_each(|(hold, time)| hold.shift -= drift * (time / times[times.len() - 1]));
    }
    holds
}

/// The holds of the planted frames.
fn prints(steps: &[Step], length: f64, is_floor_uneven: bool) -> Vec<Option<Hold>> {
    let mut holds: Vec<Option<Hold>> = vec![None; steps.len()];
    for run in runs(steps.len(), |frame| steps[frame].source.is_planted) {
        let path = |of: &dyn Fn(&Step) -> DVec3| {
            let mut sum = DVec3::ZERO;
            let add = |step: &Step| {
                sum += of(step);
                sum
            };
            Vec::from_iter([DVec3::ZERO].into_iter().chain(steps[run.clone()][1..].iter().map(add)))
        };
        let furthest: f64 = path(&|step| step.slide).iter().map(|it| it.length()).fold(0.0, f64::max);
        let followed: f64 = (1.0 - SLIP * length / furthest).max(0.0);
        let shifts: Vec<DVec3> = path(&|step| followed * step.slide - step.drift);
        let mean: DVec3 = shifts.iter().sum::<DVec3>() / shifts.len() as f64;
        // A capture's floor is seldom level, so each of its prints is put on the floor by itself.
        let lowest: f64 = steps[run.clone()].iter().map(|step| step.source.lift).fold(f64::MAX, f64::min);
        let settle: f64 = if is_floor_uneven && lowest.abs() < 0.1 * length { lowest } else { 0.0 };
        run.zip(shifts).for_each(|(frame, shift)| {
            holds[frame] = Some(Hold { shift: shift - mean, settle, weight: 1.0 })
        });
    }
    holds
}

/// Fades from each print to the next, or to nothing where that is far off.
fn bridge(times: &[f64], prints: &[Option<Hold>]) -> Vec<Hold> {
    let mut holds: Vec<Hold> = prints.iter().map(|hold| hold.unwrap_or_default()).collect();
    for gap in runs(prints.len(), |frame| prints[frame].is_none()) {
        let ends = [gap.start.checked_sub(1), Some(gap.end).filter(|&end| end < prints.len())];
        let span: f64 =
            ends[0].zip(ends[1]).map_or(FADE, |(from, to)| (times[to] - times[from]).clamp(1e-9, FADE));
        for (frame, end) in gap.flat_map(|frame| ends.into_iter().flatten().map(move |end| (frame, end))) {
            let (weight, from) = (ramp((times[frame] - times[end]).abs(), span, 0.0), holds[end]);
            let hold: &mut Hold = &mut holds[frame];
            hold.shift += weight * from.shift;
            hold.settle += weight * from.settle;
            // In a quick step the foot is still let go, so that the leg swings as the source's does.
            hold.weight = hold.weight.max(weight * weight);
        }
    }
    holds
}

/// Into how many pieces the clip's frames must be cut for locked feet to hold between them too, and for `soles` to stay
/// above the floor. A joint turns evenly from key to key, which takes the foot along an arc.
pub(super) fn pieces_needed(reel: &Reel, footfalls: &Footfalls, soles: Option<&[Sole]>) -> usize {
    let (plan, times) = (reel.plan, &reel.timeline.times);
    let pieces = |frame: usize| {
        let room: f64 = ((times[frame] - times[frame.saturating_sub(1)]) * FASTEST).floor();
        if room <= 1.0 {
            return 1;
        }
        let figures: [Figure; 3] = [reel.target(frame - 1), reel.target_before(frame), reel.target(frame)];
        let sag = |(index, leg): (usize, &Leg)| {
            let is_held: bool = footfalls.feet[index][frame - 1..=frame].iter().all(|it| it.is_planted);
            let [from, middle, to] = figures.each_ref().map(|it| foot_points(it, &plan.stances[1], leg, 1));
            let [heel, ball] = [0, 1].map(|it| middle[it].distance(from[it].midpoint(to[it])));
            let dip: f64 = soles.map_or(0.0, |soles| {
                let [from, middle, to] = figures.each_ref().map(|it| soles[index].height(it));
                from.min(to).min(-reel.root(frame).translation.y) - middle
            });
            dip.max(if is_held { heel.max(ball) } else { 0.0 }) / figures[0].length(leg.target)
        };
        (plan.legs.iter().enumerate().map(sag).fold(0.0, f64::max) / SAG).sqrt().ceil().min(room) as usize
    };
    reel.each(pieces).into_iter().max().unwrap_or(1).max(1)
}
