//! Poses from the host: a graph's inputs, and overrides of joints.

use core::mem::MaybeUninit;

use bytemuck::CheckedBitPattern;
use sinew_runtime::{HostPose, JointOverride, JointSpace, PosePoint, Transform};

use crate::boundary::{Result, Tagged, TaggedList, choice, each, fail, items, optional, with_list};
use crate::characters::{SinewCharacterId, characters};
use crate::error::{SinewError, SinewStatus};
use crate::maths::{SinewMatrix3x4, SinewTransform};
use crate::world::SinewWorld;

/// What a joint's transform or matrix is relative to.
#[derive(Clone, Copy, CheckedBitPattern)]
#[repr(u32)]
pub enum SinewJointSpace {
    /// Its parent.
    Local = 0,
    /// The character.
    Model = 1,
    /// The world.
    World = 2,
}

pub(crate) unsafe fn joint_space(space: MaybeUninit<SinewJointSpace>) -> Result<JointSpace> {
    Ok([JointSpace::Local, JointSpace::Model, JointSpace::World][choice(space, "space")? as usize])
}

/// Where in a frame the host changes the pose. All that comes later sees the change, attachments and meshes included.
#[derive(Clone, Copy, CheckedBitPattern)]
#[repr(u32)]
pub enum SinewPosePoint {
    /// On the animated pose, before feet are placed and IK is solved.
    BeforeIk = 0,
    /// After IK and rigid bodies, and before drivers, springs and cloth.
    AfterIk = 1,
    /// On the finished pose.
    AfterDynamics = 2,
}

pub(crate) const POSE_POINTS: [PosePoint; 3] =
    [PosePoint::BeforeIk, PosePoint::AfterIk, PosePoint::AfterDynamics];

const _: () = assert!(size_of::<SinewTransform>() == size_of::<[f32; 10]>());

/// Gives a local pose to `input`, an index of `SINEW_NAME_INPUT`. It is the pose at the end of the next advance, and holds until
/// it is set again. The step from the one before gives its velocity. `joint_count` must be that of the skeleton that the graph
/// animates. `weights` has a number from 0 to 1 for each joint, and with NULL all have 1.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_set_pose(
    world: *mut SinewWorld,
    id: SinewCharacterId,
    input: u32,
    joints: *const SinewTransform,
    weights: *const f32,
    joint_count: usize,
    error: *mut SinewError,
) -> SinewStatus {
    SinewWorld::write(world, error, |world| {
        let pose = HostPose::LocalFloats(items(joints.cast(), joint_count, "joints")?);
        Ok(world.set_pose(id.into(), input as usize, pose, optional(weights, joint_count, "weights")?)?)
    })
}

/// The same from matrices in model space or in the world. A joint is made local against the matrix given for its parent.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_set_pose_matrices(
    world: *mut SinewWorld,
    id: SinewCharacterId,
    input: u32,
    space: MaybeUninit<SinewJointSpace>,
    matrices: *const SinewMatrix3x4,
    weights: *const f32,
    joint_count: usize,
    error: *mut SinewError,
) -> SinewStatus {
    SinewWorld::write(world, error, |world| {
        let matrices = items(matrices.cast(), joint_count, "matrices")?;
        let pose = match joint_space(space)? {
            JointSpace::Model => HostPose::Model(matrices),
            JointSpace::World => HostPose::World(matrices),
            _ => return fail!(ErrorInvalid, "give a local pose to sinew_world_set_pose"),
        };
        Ok(world.set_pose(id.into(), input as usize, pose, optional(weights, joint_count, "weights")?)?)
    })
}

/// Has `input` play nothing from now on. To leave it smoothly, fade its layer or its state, or call `sinew_world_inertialize` too.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_clear_pose(
    world: *mut SinewWorld,
    ids: *const SinewCharacterId,
    count: usize,
    input: u32,
    error: *mut SinewError,
) -> SinewStatus {
    SinewWorld::write(world, error, |world| {
        each(characters(ids, count)?, |&id| Ok(world.clear_pose(id, input as usize)?))
    })
}

/// A change to one joint. Its descendants follow.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct SinewOverride {
    /// Set by `sinew_override_init`.
    pub size: usize,
    /// Default: the identity. Its scale is always along the joint's own axes.
    pub transform: SinewTransform,
    /// How much of the translation applies, from 0, the default, to 1.
    pub translation_weight: f32,
    /// The same for the rotation.
    pub rotation_weight: f32,
    /// The same for the scale.
    pub scale_weight: f32,
    /// Of the crowd's own pack.
    pub joint: u32,
    /// What its translation and rotation are relative to. Default `SINEW_JOINT_SPACE_LOCAL`.
    pub space: MaybeUninit<SinewJointSpace>,
    /// Whether it is added to the joint's transform, and doesn't replace it. Default false. A local rotation then turns
    /// the joint about its own axes, and a scale multiplies.
    pub adds: bool,
    /// Unused.
    pub reserved: [u8; 3],
}

impl Default for SinewOverride {
    fn default() -> Self {
        Self {
            size: size_of::<Self>(),
            transform: Transform::IDENTITY.into(),
            translation_weight: 0.0,
            rotation_weight: 0.0,
            scale_weight: 0.0,
            joint: 0,
            space: MaybeUninit::new(SinewJointSpace::Local),
            adds: false,
            reserved: [0; 3],
        }
    }
}

impl SinewOverride {
    unsafe fn convert(self) -> Result<JointOverride> {
        let mut change =
            JointOverride::new(self.joint as usize, self.transform.into()).in_space(joint_space(self.space)?);
        (change.adds, change.weights) =
            (self.adds, [self.translation_weight, self.rotation_weight, self.scale_weight]);
        Ok(change)
    }
}

// SAFETY: it is `repr(C)` and starts with its size.
unsafe impl Tagged for SinewOverride {}

/// Sets the defaults. `size` is `sizeof *change`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_override_init(change: *mut SinewOverride, size: usize) -> SinewStatus {
    Tagged::init(change, size)
}

/// Replaces a character's overrides at `point`. They apply in this order in every pose, until they are set again. Its crowd needs
/// `max_overrides`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_set_overrides(
    world: *mut SinewWorld,
    id: SinewCharacterId,
    point: MaybeUninit<SinewPosePoint>,
    overrides: *const SinewOverride,
    count: usize,
    error: *mut SinewError,
) -> SinewStatus {
    SinewWorld::write(world, error, |world| {
        let (point, given) =
            (POSE_POINTS[choice(point, "point")? as usize], TaggedList::new(overrides, count, "overrides")?);
        with_list(
            "overrides",
            count,
            |index| given.get(index)?.convert(),
            |list| Ok(world.set_overrides(id.into(), point, list)?),
        )
    })
}
