//! Resting the trunk on the floor where the source lies or sits.
//!
//! The pelvis travels by the ratio of the legs, which says nothing of how thick a body is. So near the floor the target's
//! underside takes the height of the source's underside instead.

use glam::DVec3;

use super::capsules::Flesh;
use super::footfalls::Footfalls;
use super::girth::Trunk;
use super::limb::Limb;
use crate::body::{LEFT, Part};
use crate::clip::Reel;
use crate::figure::{Figure, ramp};

/// The sine of the pelvis's slope, from where it lies to where it only leans. A thick body lies with its hips well above its feet.
const LEVEL: [f64; 2] = [0.25, 0.6];
// The rest are shares of the length of the source's leg, from where the correction is full to where it ends.
/// How far the hips are above the lower ankle. Any higher, and the legs carry the body.
const OFF_ITS_FEET: [f64; 2] = [0.25, 0.45];
/// How far the underside is from the floor.
const NEAR: [f64; 2] = [0.15, 0.35];
/// The same, for counting as on the floor. Without a mesh, the source's back is only guessed.
const TOUCHING: [f64; 2] = [0.06, 0.15];

/// `flesh` stands in for the source's trunk if that is empty.
pub(super) fn rest_on_floor(reel: &mut Reel, [from, to]: &[Trunk; 2], flesh: &Flesh, footfalls: &Footfalls) {
    let plan = reel.plan;
    let source_up: DVec3 = plan.turn.conjugate() * DVec3::Y;
    let rises: Vec<f64> = reel.each(|frame| {
        let (source, root_height) = (reel.source(frame), reel.root(frame).translation.y);
        let drop =
            |[hip, _, ankle]: [usize; 3]| (source.position(hip) - source.position(ankle)).dot(source_up);
        let hips: f64 =
            plan.legs.iter().map(|leg| drop(leg.source)).fold(f64::MIN, f64::max) / flesh.leg_length;
        let uprightness: f64 = flesh
            .place(&source, Part::Pelvis, LEFT)
            .map_or(1.0, |it| (it.axes * DVec3::Y).dot(source_up).abs());
        let is_down: f64 =
            ramp(hips, OFF_ITS_FEET[1], OFF_ITS_FEET[0]).max(ramp(uprightness, LEVEL[1], LEVEL[0]));
        if is_down == 0.0 {
            return 0.0;
        }
        let underside: f64 =
            from.lowest(&source, source_up).unwrap_or_else(|| guess_underside(flesh, &source, source_up));
        let above_floor = |it: f64| plan.ratio * it + root_height - footfalls.floor - plan.given_floor;
        // A source's cape or back often goes through the floor. Only hips that do are on another level.
        let hip_height: f64 = above_floor(source.position(plan.legs[0].source[0]).dot(source_up));
        let height: f64 = above_floor(underside).max(hip_height.min(0.0));
        let share: f64 = height / (plan.ratio * flesh.leg_length);
        let wanted: f64 = height * ramp(share, TOUCHING[0], TOUCHING[1]);
        let weight: f64 = is_down * ramp(share.abs(), NEAR[1], NEAR[0]);
        to.lowest(&reel.target(frame), DVec3::Y).map_or(0.0, |has| weight * (wanted - has - root_height))
    });
    if rises.iter().all(|&rise| rise == 0.0) {
        return;
    }
    reel.edit(|frame, figure| {
        if rises[frame] == 0.0 {
            return;
        }
        let ankles: Vec<DVec3> = plan.legs.iter().map(|leg| figure.position(leg.target[2])).collect();
        plan.shift_body(figure, DVec3::Y * rises[frame]);
        for ((limb, ankle), foot) in plan.legs.iter().map(Limb::leg).zip(ankles).zip(&footfalls.feet) {
            let is_lifted: f64 = ramp(foot[frame].lift / figure.length(limb.joints), NEAR[0], NEAR[1]);
            // A lifted foot goes along with the body, but comes no nearer to the floor than a planted one is.
            let height: f64 = ankle.y + (is_lifted * rises[frame]).max(-foot[frame].lift.max(0.0));
            // A foot that is now out of reach leaves the floor, and doesn't slide along it.
            let hip: DVec3 = figure.position(limb.joints[0]);
            let slack: f64 =
                (limb.reach(figure).powi(2) - (ankle - hip).with_y(0.0).length_squared()).max(0.0).sqrt();
            limb.place(plan, figure, ankle.with_y(height.max(hip.y - slack)));
        }
    });
}

/// The least height of the pelvis's and the chest's capsules.
fn guess_underside(flesh: &Flesh, figure: &Figure, up: DVec3) -> f64 {
    let capsules = [Part::Pelvis, Part::Chest].into_iter().filter_map(|part| flesh.place(figure, part, LEFT));
    capsules.map(|capsule| capsule.lowest(up)).fold(f64::MAX, f64::min)
}
