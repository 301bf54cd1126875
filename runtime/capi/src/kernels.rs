//! Operations on single poses, for engines that have their own graph. They keep no state.

use core::ffi::c_void;
use core::mem::MaybeUninit;

use sinew_runtime::{BlendInput, Kernels, LocalPose, Mask, Pack, Row};

use crate::boundary::{Result, choice, handle, items, items_mut, optional, with_list};
use crate::contents::clip_at;
use crate::error::{SinewError, SinewStatus};
use crate::frame::output_bytes;
use crate::layers::SinewPlayback;
use crate::maths::{SinewMatrix3x4, SinewMatrixLayout};
use crate::pack::SinewPack;
use crate::pose::{self, SinewMask, SinewPose, optional_mask, other_pose, pose_mut};

/// The body of a kernel that writes one pose.
#[inline]
pub(crate) unsafe fn on_pose(
    pack: *const SinewPack,
    pose: *mut SinewPose,
    error: *mut SinewError,
    body: impl FnOnce(&Pack, Kernels, &mut LocalPose<&mut [Row]>) -> Result,
) -> SinewStatus {
    SinewPack::with(pack, error, |pack| {
        body(pack, Kernels::new(pack.skeleton()), &mut pose_mut(pack, pose, "pose")?)
    })
}

/// Writes the pose of a clip at `time`, in seconds. An additive clip gives a difference.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_sample(
    pack: *const SinewPack,
    clip: u32,
    time: f64,
    playback: MaybeUninit<SinewPlayback>,
    pose: *mut SinewPose,
    error: *mut SinewError,
) -> SinewStatus {
    on_pose(pack, pose, error, |pack, kernels, pose| {
        Ok(kernels.sample(clip_at(pack, clip)?, time, choice(playback, "playback")?.into(), pose)?)
    })
}

/// One pose of a weighted average.
#[repr(C)]
pub struct SinewBlendInput {
    /// Not the pose that is written.
    pub pose: *const SinewPose,
    /// Multiplies the weight joint by joint; may be NULL.
    pub mask: *const SinewMask,
    /// A share of the total, so only its ratio to the others matters.
    pub weight: f32,
}

/// Writes the weighted average of up to 1,024 poses. A joint that has no weight takes its rest pose.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_blend(
    pack: *const SinewPack,
    inputs: *const SinewBlendInput,
    count: usize,
    pose: *mut SinewPose,
    error: *mut SinewError,
) -> SinewStatus {
    on_pose(pack, pose, error, |pack, kernels, out| {
        let inputs = items(inputs, count, "inputs")?;
        let view = |index: usize| other_pose(pack, inputs[index].pose, "inputs.pose", pose);
        with_list("inputs", count, view, |poses| {
            let input = |index: usize| {
                let input = BlendInput::new(&poses[index], inputs[index].weight);
                Ok(optional_mask(pack, inputs[index].mask)?.into_iter().fold(input, BlendInput::masked))
            };
            with_list("inputs", count, input, |inputs| Ok(kernels.blend(inputs, out)?))
        })
    })
}

/// The body of a kernel that lays one pose over another.
#[inline]
unsafe fn on_layer(
    pack: *const SinewPack,
    pose: *mut SinewPose,
    (layer, name): (*const SinewPose, &str),
    mask: *const SinewMask,
    error: *mut SinewError,
    apply: impl FnOnce(Kernels, &mut LocalPose<&mut [Row]>, &LocalPose<&[Row]>, Option<Mask>) -> Result,
) -> SinewStatus {
    on_pose(pack, pose, error, |pack, kernels, out| {
        apply(kernels, out, &other_pose(pack, layer, name, pose)?, optional_mask(pack, mask)?)
    })
}

/// Moves `pose` toward `layer` by `weight`, from 0 to 1, times each joint's weight in `mask`, which may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_overlay(
    pack: *const SinewPack,
    pose: *mut SinewPose,
    layer: *const SinewPose,
    weight: f32,
    mask: *const SinewMask,
    error: *mut SinewError,
) -> SinewStatus {
    on_layer(pack, pose, (layer, "layer"), mask, error, |kernels, pose, layer, mask| {
        Ok(kernels.overlay(pose, layer, weight, mask)?)
    })
}

/// Adds `weight`, from 0 to 1, of a local `difference` to `pose`. `mask` may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_add(
    pack: *const SinewPack,
    pose: *mut SinewPose,
    difference: *const SinewPose,
    weight: f32,
    mask: *const SinewMask,
    error: *mut SinewError,
) -> SinewStatus {
    on_layer(pack, pose, (difference, "difference"), mask, error, |kernels, pose, difference, mask| {
        Ok(kernels.add(pose, difference, weight, mask)?)
    })
}

/// As `sinew_add`, for a difference whose rotations are in model space: an aim offset points the same
/// way however the spine below it leans.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_add_in_mesh_space(
    pack: *const SinewPack,
    pose: *mut SinewPose,
    difference: *const SinewPose,
    weight: f32,
    mask: *const SinewMask,
    error: *mut SinewError,
) -> SinewStatus {
    on_layer(pack, pose, (difference, "difference"), mask, error, |kernels, pose, difference, mask| {
        Ok(kernels.add_in_mesh_space(pose, difference, weight, mask)?)
    })
}

/// Replaces `pose` by the difference with which `sinew_add` turns `reference` back into it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_subtract(
    pack: *const SinewPack,
    pose: *mut SinewPose,
    reference: *const SinewPose,
    error: *mut SinewError,
) -> SinewStatus {
    on_pose(pack, pose, error, |pack, kernels, out| {
        Ok(kernels.subtract(out, &other_pose(pack, reference, "reference", pose)?)?)
    })
}

/// Writes each joint's model matrix to an array with room for `capacity`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_local_to_model(
    pack: *const SinewPack,
    pose: *const SinewPose,
    model: *mut SinewMatrix3x4,
    capacity: usize,
    error: *mut SinewError,
) -> SinewStatus {
    SinewPack::with(pack, error, |pack| {
        let (pose, model) = (pose::pose(pack, pose, "pose")?, items_mut(model.cast(), capacity, "model")?);
        Ok(Kernels::new(pack.skeleton()).local_to_model(&pose, model)?)
    })
}

/// Writes the skinning palette: each of `count` model matrices times its joint's inverse bind matrix.
/// `layout` may be NULL. `output` lies on a multiple of 4.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_palette(
    pack: *const SinewPack,
    model: *const SinewMatrix3x4,
    count: usize,
    layout: *const SinewMatrixLayout,
    output: *mut c_void,
    output_size: usize,
    error: *mut SinewError,
) -> SinewStatus {
    SinewPack::with(pack, error, |pack| {
        let layout = optional(layout, 1, "layout")?.map(|layout| layout[0]).unwrap_or_default().convert()?;
        let (model, output) = (items(model.cast(), count, "model")?, output_bytes(output, output_size)?);
        Ok(Kernels::new(pack.skeleton()).palette(model, &layout, output)?)
    })
}

/// Writes to `pose` the pose `other`, which belongs to `other_pack`: another bake of the same skeleton.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_convert(
    pack: *const SinewPack,
    other_pack: *const SinewPack,
    other: *const SinewPose,
    pose: *mut SinewPose,
    error: *mut SinewError,
) -> SinewStatus {
    if core::ptr::eq(other, pose) {
        return SinewPack::with(pack, error, |_| {
            crate::boundary::fail!(ErrorInvalid, "`other` and `pose` must be two poses")
        });
    }
    on_pose(pack, pose, error, |_, kernels, pose| {
        let from: &Pack = handle(other_pack, "other_pack")?.pack();
        Ok(kernels.convert(from.skeleton(), &pose::pose(from, other, "other")?, pose)?)
    })
}
