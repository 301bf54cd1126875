//! Keeps a body's foot where the source's is, whatever the lengths of its thigh and calf.
//!
//! The goal is fixed to the source's foot, scaled as the root motion is. So it stands still exactly
//! when that foot does, which needs neither contacts nor a memory of earlier frames.

use sinew_formats::records::retarget::LegRecord;
use sinew_lanes::{Lanes, Quat, Vec3};

use super::frames::Frames;
use crate::pose::batch::Batch;

#[inline(always)]
pub(super) fn bend<L: Lanes>(leg: &LegRecord, frames: &Frames<L>, body: &mut Batch) -> Option<()> {
    let [hip, knee, ankle] = leg.places.map(|place| frames.of_place(place));
    let (root, middle, foot) = (frames.position(hip)?, frames.position(knee)?, frames.rotation(ankle)?);
    let goal = frames.position(leg.follows)? + foot.rotate(Vec3::splat(leg.shift)) - root;
    // As the heel lifts, a longer foot must carry its ankle higher, or its ball would sink.
    let up = Vec3::splat(frames.tables.record.up);
    let dip = foot.rotate(Vec3::splat(leg.toes)).dot(up).min(L::zero());
    let goal = up.mul_add(dip * L::splat(-leg.overhang), goal);
    let (thigh, hangs) = (middle - root, leg.follows != ankle);
    let calf = if hangs {
        frames.position(ankle)? - middle
    } else {
        frames.rotation(knee)?.rotate(Vec3::splat(leg.calf))
    };

    let flex = flexion(frames.rotation(hip)?.rotate(Vec3::splat(leg.hinge)), thigh, calf, goal.dot(goal));
    let swing = Quat::between((thigh + flex.rotate(calf)).unit(), goal.unit());
    let swing = Quat { w: swing.w + L::splat(1e-15), ..swing }.normalized();

    // Each is a turn in model space. The ankle takes both back, so the foot keeps its direction.
    let turns = [swing, flex, (swing * flex).conjugate()];
    for (&place, &turn) in leg.places.iter().zip(&turns).take(2 + usize::from(hangs)) {
        let record = frames.tables.places.get(place as usize)?;
        let model = turn * frames.rotation(frames.of_place(place))?;
        let joint = body.skeleton.joint_records().get(record.joint as usize)?;
        body.set(joint.rotation, (frames.rotation(record.parent)?.conjugate() * model).rows());
    }
    Some(())
}

/// The turn of `calf` about `hinge` that brings the leg's squared span nearest to `span`.
#[inline(always)]
fn flexion<L: Lanes>(hinge: Vec3<L>, thigh: Vec3<L>, calf: Vec3<L>, span: L) -> Quat<L> {
    // In the hinge's plane, the cosine and sine of the bend, each times both bones' lengths there.
    let along = thigh.dot(hinge) * calf.dot(hinge);
    let (cosine, sine) = (thigh.dot(calf) - along, hinge.dot(thigh.cross(calf)));
    let squared = cosine.mul_add(cosine, sine * sine);
    let radius = squared.sqrt();
    let wanted =
        (span - thigh.dot(thigh) - calf.dot(calf)).mul_sub(L::splat(0.5), along).clamp(-radius, radius);
    let wanted_sine = wanted.neg_mul_add(wanted, squared).max(L::zero()).sqrt();
    let (turn_cosine, turn_sine) =
        (wanted.mul_add(cosine, wanted_sine * sine), wanted_sine.mul_sub(cosine, wanted * sine));
    Quat::from_parts(hinge.scaled(turn_sine), squared + turn_cosine + L::splat(1e-15)).normalized()
}
