//! Resting the trunk on the floor where the source lies or sits.
//!
//! The pelvis travels by the ratio of the legs, which says nothing of how thick a body is. So near the floor the target's
//! underside takes the height of the source's underside instead.

use glam::DVec3;

use super::capsules::Flesh;
use super::footfalls::Footfalls;
use crate::body::{LEFT, Part};
use crate::clip::Reel;
use crate::figure::{Figure, ramp};

/// As shares of the height of the standing source's underside. Nearer to the floor than the first, the undersides match. Further
/// than the second, the pelvis is left alone.
const NEAR: [f64; 2] = [0.15, 0.35];
/// Likewise. A capsule only hints at the source's back, which touches the floor if it is nearer than the first.
const TOUCHING: [f64; 2] = [0.05, 0.15];

pub(super) fn rest_on_floor(reel: &mut Reel, [from, to]: &[Flesh; 2], footfalls: &Footfalls) {
    let plan = reel.plan;
    let source_up: DVec3 = plan.turn.conjugate() * DVec3::Y;
    let of_source = |figure: &Figure| plan.ratio * underside(from, figure, source_up);
    let standing: Figure = plan.stances[0].figure(reel.source);
    let ankles =
        plan.legs.iter().map(|leg| standing.position(leg.source[2]).dot(source_up) - leg.ankle_heights[0]);
    let clearance: f64 = of_source(&standing) - plan.ratio * ankles.fold(f64::MAX, f64::min);
    if clearance <= 0.0 {
        return;
    }
    let rises: Vec<f64> = reel.each(|frame| {
        let root_height: f64 = reel.root(frame).translation.y;
        let height: f64 = of_source(&reel.source(frame)) + root_height - footfalls.floor - plan.given_floor;
        let share: f64 = height.abs() / clearance;
        let wanted: f64 = height * ramp(share, TOUCHING[0], TOUCHING[1]);
        ramp(share, NEAR[1], NEAR[0]) * (wanted - underside(to, &reel.target(frame), DVec3::Y) - root_height)
    });
    if rises.iter().any(|&rise| rise != 0.0) {
        reel.edit(|frame, figure| plan.shift_body(figure, DVec3::Y * rises[frame]));
    }
}

/// The least height of the pelvis's and the chest's capsules.
fn underside(flesh: &Flesh, figure: &Figure, up: DVec3) -> f64 {
    let capsules = [Part::Pelvis, Part::Chest].into_iter().filter_map(|part| flesh.place(figure, part, LEFT));
    capsules.map(|capsule| capsule.lowest(up)).fold(f64::MAX, f64::min)
}
