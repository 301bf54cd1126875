//! Two bakes of one skeleton can lay their poses out differently, since the layout follows their clips.

use sinew_formats::records::{JointRecord, LANES};
use sinew_formats::{Row, Skeleton};

use super::channels;
use crate::error::{Error, Result, ShortName, SkeletonFault};

/// A bone may be this share longer or shorter, or a millimetre.
const LENGTH_SLACK: f32 = 0.02;

/// Fails unless `other` has the joints of `own`, and its first curves.
pub(crate) fn check_same_joints(own: &Skeleton, other: &Skeleton) -> Result {
    let differs =
        |name: &str, fault: SkeletonFault| Err(Error::SkeletonDiffers { name: ShortName::new(name), fault });
    let (mut ours, mut theirs) = (own.joints(), other.joints());
    loop {
        match (ours.next(), theirs.next()) {
            (None, None) => break,
            (Some(ours), Some(theirs)) if (ours.name, ours.parent) == (theirs.name, theirs.parent) => {}
            (Some(ours), _) if other.find_joint(ours.name).is_none() => {
                return differs(ours.name, SkeletonFault::MissingJoint);
            }
            (_, Some(theirs)) if own.find_joint(theirs.name).is_none() => {
                return differs(theirs.name, SkeletonFault::ExtraJoint);
            }
            (Some(joint), _) | (_, Some(joint)) => return differs(joint.name, SkeletonFault::MovedJoint),
        }
    }
    let length = |skeleton: &Skeleton, joint: &JointRecord| {
        libm::sqrtf(
            channels::read::<3>(skeleton.rest_rows(), joint.translation).iter().map(|it| it * it).sum(),
        )
    };
    for (joint, (ours, theirs)) in own.joints().zip(own.joint_records().iter().zip(other.joint_records())) {
        // A joint that travels may rest anywhere.
        let is_bone = joint.parent.is_some() && is_fixed(own, ours.translation);
        if is_bone
            && (length(own, ours) - length(other, theirs)).abs()
                > (LENGTH_SLACK * length(own, ours)).max(1e-3)
        {
            return differs(joint.name, SkeletonFault::OtherLength);
        }
    }
    let mut ours = own.curves();
    let extra = other.curves().find(|theirs| ours.next().is_none_or(|ours| ours.name != theirs.name));
    extra.map_or(Ok(()), |curve| differs(curve.name, SkeletonFault::ExtraCurve))
}

#[inline]
pub(crate) fn is_fixed(skeleton: &Skeleton, channel: u32) -> bool {
    channel as usize >= LANES * skeleton.layout().moving.rows()
}

/// Whether a clip of `other` can take a fixed channel of `own` away from its rest value.
pub(crate) fn moves_fixed_part(own: &Skeleton, other: &Skeleton) -> bool {
    fn moves<const N: usize>([own, other]: [&Skeleton; 2], [ours, theirs]: [u32; 2]) -> bool {
        let rests_alike =
            channels::read::<N>(own.rest_rows(), ours) == channels::read(other.rest_rows(), theirs);
        is_fixed(own, ours) && !(is_fixed(other, theirs) && rests_alike)
    }
    own.joint_records().iter().zip(other.joint_records()).any(|(ours, theirs)| {
        moves::<4>([own, other], [ours.rotation, theirs.rotation])
            || moves::<3>([own, other], [ours.translation, theirs.translation])
            || moves::<3>([own, other], [ours.scale, theirs.scale])
    })
}

/// The most rows of a pose of any skeleton that passes [`check_same_joints`] and has no gaps in its lanes.
pub(crate) fn most_rows(own: &Skeleton) -> usize {
    10 * (own.joint_count().div_ceil(LANES) + 1) + usize::from(own.layout().moving.curve_rows)
}

/// Copies each joint and curve of a whole pose. Spare lanes, and curves that `from` lacks, are left as they are.
#[inline(never)]
pub(crate) fn copy((from, source): (&Skeleton, &[Row]), (to, target): (&Skeleton, &mut [Row])) {
    for (theirs, ours) in from.joint_records().iter().zip(to.joint_records()) {
        channels::write::<4>(target, ours.rotation, channels::read(source, theirs.rotation));
        channels::write::<3>(target, ours.translation, channels::read(source, theirs.translation));
        channels::write::<3>(target, ours.scale, channels::read(source, theirs.scale));
    }
    let [theirs, ours] = [from, to].map(|skeleton| LANES * skeleton.layout().moving.curve_start());
    for curve in 0..from.curves().len() {
        channels::write::<1>(target, (ours + curve) as u32, channels::read(source, (theirs + curve) as u32));
    }
}
