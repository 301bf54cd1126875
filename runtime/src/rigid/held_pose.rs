//! The joints of a ragdoll that have no body. They follow the animation while their part has strength. A limp part's stay as
//! they were, or a corpse would go on flexing its toes.

use sinew_formats::records::LANES;
use sinew_formats::records::rigid::BodyRecord;
use sinew_formats::{Row, Skeleton};
use sinew_lanes::{Lanes, Quat, Vec3};

use super::control::Slot;
use crate::ik::Scratch;
use crate::pose::batch::Batch;
use crate::pose::channels;

/// Of a joint above the ragdoll.
const NO_OWNER: u8 = u8::MAX;

/// `stays` are the lanes whose ragdolls are running. `keeps` are those whose held poses may change.
#[inline(always)]
pub(super) fn apply<L: Lanes>(
    bodies: &[BodyRecord],
    slots: &mut [Option<Slot>; LANES],
    [stays, keeps]: [L; 2],
    batch: &mut Batch,
    mut scratch: Scratch,
) -> Option<()> {
    let (skeleton, any) = (batch.skeleton, slots.iter().flatten().next()?);
    let height = any.held_pose.len();
    if stays.any() {
        let rows: &mut [[L; LANES]] = scratch.take(height)?;
        let [a, b, c, d, e, f, g, h] = slots.each_ref().map(|slot| &*slot.as_ref().unwrap_or(any).held_pose);
        for (at, block) in rows.iter_mut().enumerate() {
            *block = L::load_transposed([
                a.get(at)?,
                b.get(at)?,
                c.get(at)?,
                d.get(at)?,
                e.get(at)?,
                f.get(at)?,
                g.get(at)?,
                h.get(at)?,
            ]);
        }
        let held = Batch::over(skeleton, bytemuck::cast_slice_mut(rows));
        let (shares, owners): (&mut [L], &mut [u8]) =
            (scratch.take(bodies.len())?, scratch.take(skeleton.joint_count())?);
        owners.fill(NO_OWNER);
        for (index, (record, share)) in bodies.iter().zip(&mut *shares).enumerate() {
            let liveliness =
                |slot: &Option<Slot>| slot.as_ref()?.state.bodies.get(index).map(|body| body.liveliness);
            let lively = L::load(&Row(slots.each_ref().map(|slot| liveliness(slot).unwrap_or(1.0))));
            *share = stays.select(lively * lively, L::one());
            owners.get_mut(record.joint as usize).into_iter().for_each(|owner| *owner = index as u8);
        }
        for (index, joint) in skeleton.joint_records().iter().enumerate() {
            let own = bodies.get(usize::from(*owners.get(index)?));
            if own.is_none() {
                owners[index] = *owners.get(joint.parent as usize).unwrap_or(&NO_OWNER);
            }
            let Some(&share) = shares.get(usize::from(owners[index])) else { continue };
            let (is_held, is_kept) =
                (share.less(L::one()), |channel: u32| (channel as usize) < LANES * height);
            if own.is_none() && is_kept(joint.rotation) {
                let rotation: Quat<L> =
                    held.rotation(joint.rotation).nlerp(batch.rotation(joint.rotation), share);
                batch.set(joint.rotation, rotation.rows());
            }
            let is_placed = own.is_some_and(|body| body.has(BodyRecord::PLACES_JOINT));
            for channel in [joint.scale, joint.translation]
                .into_iter()
                .take(if is_placed { 1 } else { 2 })
                .filter(|&it| is_kept(it))
            {
                let animated: Vec3<L> = batch.vector(channel);
                batch.set(
                    channel,
                    Vec3::select(is_held, held.vector(channel).lerp(animated, share), animated).rows(),
                );
            }
        }
    }
    for (lane, slot) in slots.iter_mut().enumerate().filter(|(lane, _)| keeps.bits() >> lane & 1 == 1) {
        channels::copy_lane(batch.rows().as_chunks().0, lane, slot.as_mut()?.held_pose);
    }
    Some(())
}

impl Slot<'_> {
    /// Takes the `pose` that was held for an `old` skeleton, joint by joint by name.
    pub(crate) fn hold_pose_of(&mut self, old: &Skeleton, pose: &[Row], new: &Skeleton) {
        fn carry<const N: usize>(from: &[Row], to: &mut [Row], [old, new]: [u32; 2]) {
            if (old as usize) < LANES * from.len() {
                channels::write::<N>(to, new, channels::read(from, old));
            }
        }
        channels::copy(self.held_pose, new.rest_rows());
        for (joint, record) in new.joints().zip(new.joint_records()) {
            let Some(was) = old.find_joint(joint.name).map(|index| &old.joint_records()[index]) else {
                continue;
            };
            carry::<4>(pose, self.held_pose, [was.rotation, record.rotation]);
            carry::<3>(pose, self.held_pose, [was.translation, record.translation]);
            carry::<3>(pose, self.held_pose, [was.scale, record.scale]);
        }
    }
}
