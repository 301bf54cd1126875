//! Local poses and masks in the caller's memory, for the kernels.

use core::ffi::c_void;

use sinew_runtime::{Kernels, LocalPose, Mask, MaskBuffer, Pack, Row};

use crate::boundary::{Handle, Header, Out, Result, Rows, each, fail, items, items_mut, optional};
use crate::contents::nth;
use crate::error::{SinewError, SinewStatus};
use crate::maths::SinewTransform;
use crate::pack::SinewPack;

/// The memory of a pose or a mask must start on a multiple of this.
pub const SINEW_POSE_ALIGNMENT: usize = 32;

const _: () = assert!(align_of::<Row>() == SINEW_POSE_ALIGNMENT);

/// A local transform for each joint and a value for each curve, laid out for SIMD in your memory. It
/// holds no pointer, so `memcpy` copies it and nothing needs destroying.
pub struct SinewPose {
    _header: Header,
}

/// A weight for each joint and curve, in your memory, like a `SinewPose`.
pub struct SinewMask {
    _header: Header,
}

// SAFETY: the header is `repr(C)`, starts with its mark, and is all that the wrapper holds.
unsafe impl Handle for SinewPose {
    const MARK: u64 = u64::from_le_bytes(*b"SnwPose\x9d");
    const KIND: &'static str = "pose";
}

// SAFETY: as above.
unsafe impl Handle for SinewMask {
    const MARK: u64 = u64::from_le_bytes(*b"SnwMask\x9d");
    const KIND: &'static str = "mask";
}

// SAFETY: it is a header, and `init` is what makes one.
unsafe impl Rows for SinewPose {}
// SAFETY: as above.
unsafe impl Rows for SinewMask {}

pub(crate) unsafe fn pose<'a>(
    pack: &Pack,
    pose: *const SinewPose,
    name: &str,
) -> Result<LocalPose<&'a [Row]>> {
    Ok(LocalPose::in_rows(pack.skeleton(), Rows::rows(pack, pose, name)?)?)
}

pub(crate) unsafe fn pose_mut<'a>(
    pack: &Pack,
    pose: *mut SinewPose,
    name: &str,
) -> Result<LocalPose<&'a mut [Row]>> {
    Ok(LocalPose::in_rows(pack.skeleton(), Rows::rows_mut(pack, pose, name)?)?)
}

/// An input beside the pose that is written.
pub(crate) unsafe fn other_pose<'a>(
    pack: &Pack,
    input: *const SinewPose,
    name: &str,
    written: *mut SinewPose,
) -> Result<LocalPose<&'a [Row]>> {
    if !input.is_null() && input == written {
        return fail!(ErrorInvalid, "`{name}` is the same pose as the one that is written");
    }
    pose(pack, input, name)
}

pub(crate) unsafe fn optional_mask<'a>(pack: &Pack, mask: *const SinewMask) -> Result<Option<Mask<'a>>> {
    if mask.is_null() {
        return Ok(None);
    }
    Ok(Some(Mask::from_rows("", pack.skeleton().id(), Rows::rows(pack, mask, "mask")?)))
}

/// Gives the bytes that a pose or a mask of the pack's skeleton needs: a multiple of `SINEW_POSE_ALIGNMENT`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_pose_size(
    pack: *const SinewPack,
    size: *mut usize,
    error: *mut SinewError,
) -> SinewStatus {
    SinewPack::with(pack, error, |pack| Out::new(size, "size")?.set(SinewPose::size(pack)))
}

/// Makes `memory` the rest pose. It serves every pack that has the same skeleton.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_pose_init(
    pack: *const SinewPack,
    memory: *mut c_void,
    size: usize,
    pose: *mut *mut SinewPose,
    error: *mut SinewError,
) -> SinewStatus {
    SinewPack::with(pack, error, |pack| {
        Rows::init(pack, (memory, size), pose, |rows| {
            Ok(Kernels::new(pack.skeleton()).rest(&mut LocalPose::in_rows(pack.skeleton(), rows)?)?)
        })
    })
}

/// Reads `count` joints, from number `first` on.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_pose_joints(
    pack: *const SinewPack,
    pose: *const SinewPose,
    first: u32,
    count: usize,
    transforms: *mut SinewTransform,
    error: *mut SinewError,
) -> SinewStatus {
    SinewPack::with(pack, error, |pack| {
        let pose = self::pose(pack, pose, "pose")?;
        each(items_mut(transforms, count, "transforms")?.iter_mut().zip(first as usize..), |(out, joint)| {
            *out = pose.joint(pack.skeleton(), joint)?.into();
            Ok(())
        })
    })
}

/// Replaces `count` joints, from number `first` on.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_pose_set_joints(
    pack: *const SinewPack,
    pose: *mut SinewPose,
    first: u32,
    count: usize,
    transforms: *const SinewTransform,
    error: *mut SinewError,
) -> SinewStatus {
    SinewPack::with(pack, error, |pack| {
        let mut pose = pose_mut(pack, pose, "pose")?;
        each(items(transforms, count, "transforms")?.iter().zip(first as usize..), |(&transform, joint)| {
            Ok(pose.set_joint(pack.skeleton(), joint, transform.into())?)
        })
    })
}

/// Reads `count` curves, from number `first` on.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_pose_curves(
    pack: *const SinewPack,
    pose: *const SinewPose,
    first: u32,
    count: usize,
    values: *mut f32,
    error: *mut SinewError,
) -> SinewStatus {
    SinewPack::with(pack, error, |pack| {
        let pose = self::pose(pack, pose, "pose")?;
        each(items_mut(values, count, "values")?.iter_mut().zip(first as usize..), |(out, curve)| {
            *out = pose.curve(pack.skeleton(), curve)?;
            Ok(())
        })
    })
}

/// Replaces `count` curves, from number `first` on.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_pose_set_curves(
    pack: *const SinewPack,
    pose: *mut SinewPose,
    first: u32,
    count: usize,
    values: *const f32,
    error: *mut SinewError,
) -> SinewStatus {
    SinewPack::with(pack, error, |pack| {
        let mut pose = pose_mut(pack, pose, "pose")?;
        each(items(values, count, "values")?.iter().zip(first as usize..), |(&value, curve)| {
            Ok(pose.set_curve(pack.skeleton(), curve, value)?)
        })
    })
}

/// Makes `memory` a copy of the pack's mask number `index`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_mask_load(
    pack: *const SinewPack,
    index: u32,
    memory: *mut c_void,
    size: usize,
    mask: *mut *mut SinewMask,
    error: *mut SinewError,
) -> SinewStatus {
    SinewPack::with(pack, error, |pack| {
        Rows::init(pack, (memory, size), mask, |rows| {
            rows.iter_mut().zip(nth(pack.masks(), index, "mask")?.rows()).for_each(|(to, from)| *to = *from);
            Ok(())
        })
    })
}

/// Makes `memory` a mask of your own. `joint_weights` has one weight from 0 to 1 for every joint, and
/// `curve_weights` for every curve; NULL stands for zeros.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_mask_init(
    pack: *const SinewPack,
    joint_weights: *const f32,
    curve_weights: *const f32,
    memory: *mut c_void,
    size: usize,
    mask: *mut *mut SinewMask,
    error: *mut SinewError,
) -> SinewStatus {
    SinewPack::with(pack, error, |pack| {
        Rows::init(pack, (memory, size), mask, |rows| {
            let skeleton = pack.skeleton();
            let joints =
                optional(joint_weights, skeleton.joint_count(), "joint_weights")?.unwrap_or_default();
            let curves =
                optional(curve_weights, skeleton.curves().len(), "curve_weights")?.unwrap_or_default();
            let mut mask = MaskBuffer::zeroed_in_rows(skeleton, rows)?;
            (0..).zip(joints).try_for_each(|(joint, &weight)| mask.set_joint(skeleton, joint, weight))?;
            Ok((0..).zip(curves).try_for_each(|(curve, &weight)| mask.set_curve(skeleton, curve, weight))?)
        })
    })
}
