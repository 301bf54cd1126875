//! One assembly in the poses of a batch.

use bytemuck::Zeroable;
use sinew_formats::records::LANES;
use sinew_formats::records::rigid::{Assembly, AssemblyRecord, BodyRecord};
use sinew_formats::{Row, Skeleton};
use sinew_lanes::{Affine, Lanes, MatrixRows, Quat, Vec3, outlined};
use sinew_physics::rigid::wide::{narrow, widen};
use sinew_physics::rigid::{BodyState, WideBodyState};

use super::control::{Plan, Slot};
use super::held_pose;
use super::targets::{Plans, aim, place_of};
use crate::ik::{Poses, Scratch, facing, pose_rows};
use crate::pose::batch::Batch;
use crate::pose::{Matrix3x4, channels};

pub(crate) fn scratch_rows(assembly: &Assembly, skeleton: &Skeleton) -> usize {
    let held = Batch::rows_needed(skeleton) + assembly.bodies.len() + skeleton.joint_count();
    Batch::rows_for(skeleton, true) + held.max(pose_rows(skeleton))
}

/// `slots` are the rows of the character in each lane, which are empty if it has none.
#[inline(always)]
pub(crate) fn pose<L: Lanes>(
    assembly: Assembly,
    slots: [&mut [Row]; LANES],
    transforms: [&MatrixRows; LANES],
    is_coarse: bool,
    batch: &mut Batch,
    scratch: &mut [Row],
) -> Option<()> {
    let (mut slots, mut each) = (slots.map(|rows| Slot::of(assembly, rows)), [Plan::default(); LANES]);
    for ((slot, plan), transform) in slots.iter_mut().zip(&mut each).zip(transforms) {
        slot.iter_mut().for_each(|slot| *plan = slot.plan(&Matrix3x4(*transform), is_coarse));
    }
    let (plans, transform, mut scratch) =
        (Plans::<L>::new(&each), Affine::<L>::gather(transforms), Scratch(scratch));
    let shows = L::zero().less(plans.weight);
    let fades = shows & plans.weight.less(L::one());
    let animated = scratch.take(if fades.any() { batch.rows().len() } else { 0 })?;
    channels::copy(animated, batch.rows());
    if assembly.record.has(AssemblyRecord::RAGDOLL) {
        let lanes = [plans.was_running & shows, plans.takes_targets];
        outlined!(held_pose::apply::<L>(assembly.bodies, &mut slots, lanes, batch, scratch.borrow()));
    }
    outlined!({
        let poses = &mut Poses::<L>::new(batch, &mut scratch.borrow())?;
        let_dangle::<L>(assembly.bodies, poses);
        if plans.takes_targets.any() {
            take_targets::<L>(assembly.bodies, &mut slots, &plans, &transform, poses);
        }
        for (slot, plan) in slots.iter_mut().zip(&each) {
            slot.iter_mut().for_each(|slot| slot.follow_plan(plan));
        }
        if shows.any() {
            turn_joints::<L>(assembly.bodies, &slots, shows, plans.scale, &transform, poses);
        }
        Some(())
    })?;
    if fades.any() {
        let animated = Batch::over(batch.skeleton, animated);
        outlined!(fade::<L>(&animated, fades, plans.weight, batch));
    }
    Some(())
}

#[inline(always)]
fn let_dangle<L: Lanes>(records: &[BodyRecord], poses: &mut Poses<L>) {
    for record in records.iter().filter(|record| record.has(BodyRecord::DANGLES)) {
        let to_parent = poses.model(poses.parent(record.joint)).inverse();
        let rotation = facing(&poses.local(record.joint), [to_parent.column(0), to_parent.column(1)]);
        poses.set_rotation(record.joint, rotation.dot(rotation).is_finite(), rotation);
    }
}

/// Body number `index` of each slot.
#[inline(always)]
fn bodies_of<'s>(slots: &'s [Option<Slot>; LANES], index: usize) -> [&'s BodyState; LANES] {
    const SPARE: &BodyState = &bytemuck::must_cast([0_u8; size_of::<BodyState>()]);
    let mut bodies = [SPARE; LANES];
    for (body, slot) in bodies.iter_mut().zip(slots) {
        *body = slot.as_ref().and_then(|slot| slot.state.bodies.get(index)).unwrap_or(SPARE);
    }
    bodies
}

#[inline(always)]
fn take_targets<L: Lanes>(
    records: &[BodyRecord],
    slots: &mut [Option<Slot>; LANES],
    plans: &Plans<L>,
    transform: &Affine<L>,
    poses: &mut Poses<L>,
) {
    let mut wide = WideBodyState::zeroed();
    for (index, record) in records.iter().enumerate() {
        widen::<L, _, _>(bodies_of(slots, index), &mut wide);
        let (target, rotation) = place_of(record, poses, transform, plans.scale);
        // A joint that is scaled to nothing has no frame, and its body keeps the target that it had.
        let changes = (plans.takes_targets & (target.dot(target) + rotation.w).is_finite()).bits();
        let disturbs = aim(&mut wide, record, (target, rotation), transform, plans).bits();
        for (lane, (slot, aimed)) in slots.iter_mut().zip(narrow::<L, BodyState, _>(&wide)).enumerate() {
            let Some(slot) = slot.as_mut().filter(|_| changes >> lane & 1 == 1) else { continue };
            slot.state.bodies.get_mut(index).into_iter().for_each(|body| *body = aimed);
            if disturbs >> lane & 1 == 1 {
                slot.state.header.wake();
            }
        }
    }
}

/// Only rotations change below a ragdoll's root, so that no bone changes its length.
#[inline(always)]
fn turn_joints<L: Lanes>(
    records: &[BodyRecord],
    slots: &[Option<Slot>; LANES],
    shows: L,
    scale: L,
    transform: &Affine<L>,
    poses: &mut Poses<L>,
) {
    // From the character's origin, which may be far from the world's.
    let (origin, mut axes) = (transform.column(3), *transform);
    axes.0.iter_mut().for_each(|row| row[3] = L::zeroed());
    for (index, record) in records.iter().enumerate().filter(|(_, record)| !record.is_animated()) {
        let places = bodies_of(slots, index).map(|body| &bytemuck::cast_ref::<_, [Row; 4]>(body)[0]);
        let [along_x, along_y, along_z, x, y, z, w, _] = L::load_transposed(places);
        let frame = Quat { x, y, z, w } * Quat::splat(record.rotation).conjugate();
        let to_parent = axes.then(&poses.model(poses.parent(record.joint))).inverse();
        let turned = Affine::new(frame, Vec3::zero());
        let rotation = facing(
            &poses.local(record.joint),
            [to_parent.vector(turned.column(0)), to_parent.vector(turned.column(1))],
        );
        poses.set_rotation(record.joint, shows & rotation.dot(rotation).is_finite(), rotation);
        if record.has(BodyRecord::PLACES_JOINT) {
            let centre = Vec3 { x: along_x, y: along_y, z: along_z } - origin;
            let translation =
                to_parent.point(turned.vector(Vec3::splat(record.offset)).mul_add(-scale, centre));
            poses.set_translation(
                record.joint,
                shows & translation.dot(translation).is_finite(),
                translation,
            );
        }
    }
}

/// In the lanes that fade, leaves `weight` of the way from `animated` to the batch.
#[inline(always)]
fn fade<L: Lanes>(animated: &Batch, fades: L, weight: L, batch: &mut Batch) {
    for joint in batch.skeleton.joint_records() {
        let rotation = animated
            .rotation::<L>(joint.rotation)
            .nlerp(batch.rotation(joint.rotation), fades.select(weight, L::one()));
        batch.set(joint.rotation, rotation.rows());
        for channel in [joint.translation, joint.scale] {
            let shown: Vec3<L> = batch.vector(channel);
            batch.set(
                channel,
                Vec3::select(fades, animated.vector(channel).lerp(shown, weight), shown).rows(),
            );
        }
    }
}
