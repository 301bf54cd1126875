//! How the target's feet roll over the floor.

use glam::{DQuat, DVec3};

use super::footfalls::{Foot, Footfalls};
use super::soles::Sole;
use crate::clip::Reel;
use crate::figure::{Figure, arc, ramp};
use crate::{Leg, Plan};

/// How much higher than the source's a tilted foot may hold its ankle, as a share of the leg's length.
const ALLOWANCE: f64 = 0.03;
/// The most tilt that is taken out of a foot, in radians, and the steps in which that is tried.
const MOST_LEVELLED: f64 = 0.7;
const STEPS: usize = 14;
/// How long levelling takes to come and go, in seconds.
const EASE: f64 = 0.15;

/// Toes lie down on the floor as the heel rises. With no `soles` to go by, only those that the source lacks do.
pub(super) fn bend_toes(reel: &mut Reel, footfalls: &Footfalls, has_soles: bool) {
    let (plan, stance) = (reel.plan, &reel.plan.stances[1]);
    reel.edit(|frame, figure| {
        for (leg, source) in plan.legs.iter().zip(&footfalls.feet) {
            let Some(toes) = leg.toes[1].filter(|_| has_soles || leg.toes[0].is_none()) else { continue };
            let (ahead, length) =
                (stance.turn(figure, toes) * stance.facing * DVec3::Z, figure.length(leg.target));
            let weight: f64 =
                ramp(source[frame].lift, 0.1 * length, 0.01 * length) * ramp(ahead.y, -0.98, -0.85);
            let level: DQuat = arc(ahead, ahead.with_y(ahead.y.max(0.0)));
            figure.set_rotation(toes, DQuat::IDENTITY.slerp(level, weight) * figure.rotation(toes));
        }
    });
}

/// A big boot that tilted as far as the source's foot would stand the character on its tip, or go through the floor.
pub(super) fn level_big_feet(reel: &mut Reel, footfalls: &Footfalls, soles: &[Sole]) {
    let plan = reel.plan;
    for ((leg, sole), source) in plan.legs.iter().zip(soles).zip(&footfalls.feet) {
        let standing: Figure = plan.stances[1].figure(reel.target);
        let flat: f64 = standing.position(leg.target[2]).y - sole.height(&standing);
        let needs: Vec<f64> = reel.each(|frame| {
            let mut figure: Figure = reel.target(frame);
            let allowed: f64 =
                flat + ankle_rise(plan, leg, &source[frame]) + ALLOWANCE * figure.length(leg.target);
            let step: f64 = MOST_LEVELLED / STEPS as f64;
            let mut excess: f64 = figure.position(leg.target[2]).y - sole.height(&figure) - allowed;
            let mut angle: f64 = 0.0;
            while excess > 0.0 && angle < MOST_LEVELLED {
                level(plan, leg, &mut figure, step);
                let left: f64 = figure.position(leg.target[2]).y - sole.height(&figure) - allowed;
                angle += if left < 0.0 { step * excess / (excess - left) } else { step };
                excess = left;
            }
            angle
        });
        let angles: Vec<f64> = reel.timeline.envelope(&needs, EASE);
        reel.edit(|frame, figure| level(plan, leg, figure, angles[frame]));
    }
}

/// How far the source's ankle is above where it stands, or would be if its foot weren't below the floor.
fn ankle_rise(plan: &Plan, leg: &Leg, foot: &Foot) -> f64 {
    let by_tilt: f64 = foot.points[0].y - foot.points[1].y + plan.carry_point(leg.balls[0]).y;
    by_tilt.max(0.0) + foot.lift.max(0.0)
}

/// Turns the foot toward lying flat, by up to `angle`. One that lies on its instep is left so.
fn level(plan: &Plan, leg: &Leg, figure: &mut Figure, angle: f64) {
    let ankle: usize = leg.target[2];
    let up: DVec3 = plan.stances[1].turn(figure, ankle) * DVec3::Y;
    if let Some(axis) = up.cross(DVec3::Y).try_normalize().filter(|_| angle > 0.0) {
        let turn =
            DQuat::from_axis_angle(axis, (angle * ramp(up.y, -0.6, -0.1)).min(up.angle_between(DVec3::Y)));
        figure.set_rotation(ankle, turn * figure.rotation(ankle));
    }
}
