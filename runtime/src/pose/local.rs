//! Local poses, and reading or writing one joint of them.

use alloc::vec::Vec;

use glam::{Quat, Vec3};
use sinew_formats::records::{JointRecord, LANES};
use sinew_formats::{Row, Skeleton};

use super::{Matrix3x4, channels};
use crate::error::{Error, Result, check_finite, check_index, check_size};

/// A joint's scale, then its rotation, then its translation, relative to its parent.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Transform {
    /// In the parent's space.
    pub translation: Vec3,
    /// Of unit length.
    pub rotation: Quat,
    /// Along the joint's own axes; may be negative.
    pub scale: Vec3,
}

impl Transform {
    /// No change.
    pub const IDENTITY: Self = Self { translation: Vec3::ZERO, rotation: Quat::IDENTITY, scale: Vec3::ONE };

    pub(crate) fn check(&self) -> Result {
        if !(self.translation.is_finite() && self.rotation.is_finite() && self.scale.is_finite()) {
            return Err(Error::NotFinite("transform"));
        }
        if self.rotation.is_normalized() {
            Ok(())
        } else {
            Err(Error::Invalid("a rotation must have unit length"))
        }
    }

    pub(crate) fn read(pose: &[Row], joint: &JointRecord) -> Self {
        Self {
            translation: Vec3::from_array(channels::read(pose, joint.translation)),
            rotation: Quat::from_array(channels::read(pose, joint.rotation)),
            scale: Vec3::from_array(channels::read(pose, joint.scale)),
        }
    }

    pub(crate) fn write(&self, pose: &mut [Row], joint: &JointRecord) {
        channels::write(pose, joint.translation, self.translation.to_array());
        channels::write(pose, joint.rotation, self.rotation.to_array());
        channels::write(pose, joint.scale, self.scale.to_array());
    }

    /// It is plain arithmetic, so every back end gives the same bits.
    pub(crate) fn matrix(&self) -> Matrix3x4 {
        let ([x, y, z, w], scale) = (self.rotation.to_array(), self.scale);
        let axes = [
            [0.5 - (y * y + z * z), x * y - w * z, x * z + w * y],
            [x * y + w * z, 0.5 - (x * x + z * z), y * z - w * x],
            [x * z - w * y, y * z + w * x, 0.5 - (x * x + y * y)],
        ];
        Matrix3x4(core::array::from_fn(|row| {
            let [a, b, c] = axes[row].map(|half| 2.0 * half);
            [a * scale.x, b * scale.y, c * scale.z, self.translation[row]]
        }))
    }
}

/// A [`Transform`] per joint and a value per curve, laid out for SIMD in memory that the caller owns.
#[derive(Clone, Debug, PartialEq)]
pub struct LocalPose<S = Vec<Row>> {
    skeleton_id: u64,
    rows: S,
}

impl LocalPose {
    /// The rest pose, on the heap.
    pub fn new(skeleton: &Skeleton) -> Self {
        Self { skeleton_id: skeleton.id(), rows: skeleton.rest_rows().to_vec() }
    }
}

impl<S: AsRef<[Row]>> LocalPose<S> {
    /// The pose that `rows` hold, of which it needs [`Skeleton::pose_rows`].
    /// # Errors
    /// If there are too few rows.
    pub fn in_rows(skeleton: &Skeleton, rows: S) -> Result<Self> {
        let pose = Self { skeleton_id: skeleton.id(), rows };
        pose.rows(skeleton)?;
        Ok(pose)
    }

    /// A pose that borrows this one's rows.
    pub fn view(&self) -> LocalPose<&[Row]> {
        LocalPose { skeleton_id: self.skeleton_id, rows: self.rows.as_ref() }
    }

    /// One joint's transform.
    /// # Errors
    /// If there is no such joint, or the pose belongs to another skeleton.
    pub fn joint(&self, skeleton: &Skeleton, joint: usize) -> Result<Transform> {
        check_index("joint", joint, skeleton.joint_count())?;
        Ok(Transform::read(self.rows(skeleton)?, &skeleton.joint_records()[joint]))
    }

    /// One curve's value.
    /// # Errors
    /// If there is no such curve, or the pose belongs to another skeleton.
    pub fn curve(&self, skeleton: &Skeleton, curve: usize) -> Result<f32> {
        let [value] = channels::read(self.rows(skeleton)?, curve_channel(skeleton, curve)?);
        Ok(value)
    }

    /// Exactly the skeleton's rows.
    pub(crate) fn rows(&self, skeleton: &Skeleton) -> Result<&[Row]> {
        check_skeleton("pose", self.skeleton_id, skeleton)?;
        check_size("pose", size_of_val(skeleton.rest_rows()), size_of_val(self.rows.as_ref()))?;
        Ok(&self.rows.as_ref()[..skeleton.pose_rows()])
    }
}

impl<S: AsRef<[Row]> + AsMut<[Row]>> LocalPose<S> {
    pub(crate) fn view_mut(&mut self) -> LocalPose<&mut [Row]> {
        LocalPose { skeleton_id: self.skeleton_id, rows: self.rows.as_mut() }
    }

    /// Replaces one joint's transform.
    /// # Errors
    /// As [`joint`](Self::joint), or if the transform isn't finite or its rotation isn't of unit length.
    pub fn set_joint(&mut self, skeleton: &Skeleton, joint: usize, transform: Transform) -> Result {
        check_index("joint", joint, skeleton.joint_count())?;
        transform.check()?;
        transform.write(self.rows_mut(skeleton)?, &skeleton.joint_records()[joint]);
        Ok(())
    }

    /// Replaces one curve's value.
    /// # Errors
    /// As [`curve`](Self::curve), or if the value isn't finite.
    pub fn set_curve(&mut self, skeleton: &Skeleton, curve: usize, value: f32) -> Result {
        check_finite("curve value", value)?;
        channels::write(self.rows_mut(skeleton)?, curve_channel(skeleton, curve)?, [value]);
        Ok(())
    }

    pub(crate) fn rows_mut(&mut self, skeleton: &Skeleton) -> Result<&mut [Row]> {
        self.rows(skeleton)?;
        Ok(&mut self.rows.as_mut()[..skeleton.pose_rows()])
    }
}

pub(crate) fn check_skeleton(what: &'static str, id: u64, skeleton: &Skeleton) -> Result {
    if id == skeleton.id() { Ok(()) } else { Err(Error::OtherSkeleton(what)) }
}

/// The float of a pose that holds a curve.
pub(crate) fn curve_channel(skeleton: &Skeleton, curve: usize) -> Result<u32> {
    check_index("curve", curve, skeleton.curves().len())?;
    Ok((LANES * skeleton.layout().moving.curve_start() + curve) as u32)
}
