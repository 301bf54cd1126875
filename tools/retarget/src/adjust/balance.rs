//! Keeping the centre of mass over the feet, where the source's is.

use glam::DVec3;

use super::capsules::Flesh;
use super::footfalls::{Footfalls, foot_points};
use super::pelvis::plant;
use crate::Plan;
use crate::clip::Reel;
use crate::figure::{Figure, ramp};

/// A centre of mass within the first share of the leg's length from the line between the feet is over
/// them, and one beyond the second isn't.
const OVER: [f64; 2] = [0.12, 0.3];
/// How long either way the pelvis's shifts are spread over, in seconds.
const EASE: f64 = 0.15;
/// The legs stay behind when the pelvis shifts, so one round doesn't go all the way.
const ROUNDS: usize = 4;

/// Where the source's centre of mass is, on the floor.
#[derive(Clone, Copy)]
struct Poise {
    /// How much each foot bears.
    loads: [f64; 2],
    /// The nearest place on the line from the first foot to the second.
    along: f64,
    /// From there, in the target's space.
    aside: DVec3,
    /// 1 where it is over the feet.
    weight: f64,
}

/// The ends of the line that a body stands on. A foot that bears nothing joins the other.
fn support(plan: &Plan, figure: &Figure, which: usize, loads: [f64; 2]) -> [DVec3; 2] {
    let [a, b] = [0, 1].map(|leg| {
        let [ankle, ball] = foot_points(figure, &plan.stances[which], &plan.legs[leg], which);
        ankle.midpoint(ball)
    });
    let most: f64 = loads[0].max(loads[1]).max(f64::MIN_POSITIVE);
    [b.lerp(a, loads[0] / most), a.lerp(b, loads[1] / most)]
}

pub(super) fn keep(reel: &mut Reel, [from, to]: &[Flesh; 2], footfalls: &Footfalls) {
    let plan = reel.plan;
    if plan.legs.len() != 2 {
        return;
    }
    let (leg, scale) = (to.leg_length, to.leg_length / from.leg_length);
    let poises: Vec<Poise> = reel.each(|frame| {
        let (source, flat) = (reel.source(frame), |point: DVec3| (scale * (plan.turn * point)).with_y(0.0));
        let loads = [0, 1].map(|it| ramp(footfalls.feet[it][frame].lift, 0.12 * leg, 0.03 * leg));
        let ([a, b], mass) = (support(plan, &source, 0, loads).map(flat), flat(from.centre_of_mass(&source)));
        let along: f64 =
            ((mass - a).dot(b - a) / a.distance_squared(b).max(f64::MIN_POSITIVE)).clamp(0.0, 1.0);
        let aside: DVec3 = mass - a.lerp(b, along);
        Poise {
            loads,
            along,
            aside,
            weight: loads[0].max(loads[1]) * ramp(aside.length() / leg, OVER[1], OVER[0]),
        }
    });
    let miss = |reel: &Reel, frame: usize| {
        let (figure, poise) = (reel.target(frame), poises[frame]);
        let [a, b] = support(plan, &figure, 1, poise.loads);
        (a.lerp(b, poise.along) + poise.aside - to.centre_of_mass(&figure)).with_y(0.0)
    };
    let ankles: Vec<Vec<DVec3>> = reel.each(|frame| {
        let figure: Figure = reel.target(frame);
        plan.legs.iter().map(|leg| figure.position(leg.target[2])).collect()
    });
    let allowed: Vec<DVec3> = reel.each(|frame| (1.0 - poises[frame].weight) * miss(reel, frame));
    for _ in 0..ROUNDS {
        let shifts: Vec<DVec3> =
            reel.each(|frame| poises[frame].weight * (miss(reel, frame) - allowed[frame]));
        let shifts: Vec<DVec3> = reel.timeline.blur(&shifts, EASE);
        reel.edit(|frame, figure| plan.shift_body(figure, shifts[frame]));
        plant(reel, footfalls, &ankles, false);
    }
}
