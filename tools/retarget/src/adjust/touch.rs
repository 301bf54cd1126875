//! Keeping the hands on each other and on the body, where the source's are.

use glam::DVec3;

use super::capsules::{Flesh, Placed};
use super::limb::Limb;
use crate::body::{LEFT, Part, RIGHT, SIDES};
use crate::clip::Reel;
use crate::figure::{Figure, ramp};

/// A gap under the first share of the leg's length is a touch, and one over the second is none.
const ON_BODY: [f64; 2] = [0.03, 0.15];
/// The same between the middles of two hands.
const TOGETHER: [f64; 2] = [0.15, 0.4];

fn hand(flesh: &Flesh, figure: &Figure, side: usize) -> Option<Placed> {
    flesh.place(figure, Part::Hand, side)
}

/// Moves a hand that is near some part to the same place on the target's.
pub(super) fn keep_on_body(reel: &mut Reel, both: &[Flesh; 2]) {
    let plan = reel.plan;
    for (side, arm) in SIDES.into_iter().filter_map(|side| Some((side, Limb::arm(&plan.stances[1], side)?))) {
        let shifts: Vec<DVec3> = reel.each(|frame| {
            shift_onto_body(both, [&reel.source(frame), &reel.target(frame)], side).unwrap_or_default()
        });
        if shifts.iter().any(|&shift| shift != DVec3::ZERO) {
            reel.edit(|frame, figure| {
                arm.place(plan, figure, figure.position(arm.joints[2]) + shifts[frame])
            });
        }
    }
}

fn shift_onto_body([from, to]: &[Flesh; 2], [source, target]: [&Figure; 2], side: usize) -> Option<DVec3> {
    let (theirs, ours) = (hand(from, source, side)?, hand(to, target, side)?);
    let touchable = |&&(part, of): &&(Part, usize)| match part {
        Part::Hand => false,
        Part::UpperArm | Part::Forearm => of != side,
        _ => true,
    };
    let pull = |&(part, of): &(Part, usize)| {
        let (touched, same) = (from.place(source, part, of)?, to.place(target, part, of)?);
        let gap: f64 = (touched.gap(theirs.centre) - theirs.radius()).max(0.0) / from.leg_length;
        let spot: DVec3 =
            touched.axes.conjugate() * (touched.beside(theirs.centre, 0.0) - touched.centre) / touched.half;
        let goal: DVec3 =
            same.beside(same.centre + same.axes * (spot * same.half), ours.radius() + gap * to.leg_length);
        Some((goal - ours.centre, ramp(gap, ON_BODY[1], ON_BODY[0])))
    };
    let pulls: Vec<(DVec3, f64)> = from.parts.keys().filter(touchable).filter_map(pull).collect();
    // The nearest part has the most say.
    let say: f64 = pulls.iter().map(|(_, weight)| weight.powi(4)).sum();
    let mean: DVec3 = pulls.iter().map(|&(shift, weight)| shift * weight.powi(4)).sum::<DVec3>() / say;
    (say > 0.0).then(|| mean * pulls.iter().map(|&(_, weight)| weight).fold(0.0, f64::max))
}

/// Where the source's hands are together, the target's lie as they do, for their size.
pub(super) fn join_hands(reel: &mut Reel, [from, to]: &[Flesh; 2]) {
    let plan = reel.plan;
    let [Some(left), Some(right)] = SIDES.map(|side| Limb::arm(&plan.stances[1], side)) else { return };
    let wanted: Vec<Option<(DVec3, f64)>> = reel.each(|frame| {
        let source: Figure = reel.source(frame);
        let (left, right) = (hand(from, &source, LEFT)?, hand(from, &source, RIGHT)?);
        let weight: f64 =
            ramp(left.centre.distance(right.centre) / from.leg_length, TOGETHER[1], TOGETHER[0]);
        Some((plan.turn * (left.centre - right.centre) / left.half.max_element(), weight))
    });
    if !wanted.iter().flatten().any(|&(_, weight)| weight > 0.0) {
        return;
    }
    reel.edit(|frame, figure| {
        let (Some((apart, weight)), Some(a), Some(b)) =
            (wanted[frame], hand(to, figure, LEFT), hand(to, figure, RIGHT))
        else {
            return;
        };
        let half: DVec3 = 0.5 * (apart * a.half.max_element() - (a.centre - b.centre));
        let wrists = [left, right].map(|arm| figure.position(arm.joints[2]));
        let mut goals: [DVec3; 2] = [wrists[0] + half, wrists[1] - half];
        // Short arms meet nearer to the body: the pair is moved until both reach.
        for (arm, side) in [(left, LEFT), (right, RIGHT)].repeat(32) {
            let way: DVec3 = goals[side] - figure.position(arm.joints[0]);
            goals = goals.map(|goal| goal + way.clamp_length_max(arm.reach(figure).max(0.0)) - way);
        }
        for (arm, side) in [(left, LEFT), (right, RIGHT)] {
            arm.place(plan, figure, wrists[side].lerp(goals[side], weight));
        }
    });
}
