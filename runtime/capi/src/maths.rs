//! Plain values, whose layouts never change.

use core::ffi::c_char;
use core::mem::MaybeUninit;

use bytemuck::{CheckedBitPattern, Pod, Zeroable};
use sinew_runtime::glam::{Quat, Vec3};
use sinew_runtime::{Axis, Matrix3x4, MatrixFormat, MatrixLayout, Transform};

use crate::boundary::{Result, choice, optional};

/// In place of an index: none.
pub const SINEW_NONE: u32 = 0xFFFF_FFFF;

pub(crate) fn index_or_none(index: Option<usize>) -> u32 {
    index.map_or(SINEW_NONE, |index| index as u32)
}

pub(crate) fn optional_index(index: u32) -> Option<usize> {
    (index != SINEW_NONE).then_some(index as usize)
}

/// UTF-8 text that does NOT end in NUL. Print it with `printf("%.*s", (int)s.length, s.data)`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct SinewString {
    /// Never NULL.
    pub data: *const c_char,
    /// In bytes.
    pub length: usize,
}

impl From<&str> for SinewString {
    fn from(text: &str) -> Self {
        Self { data: if text.is_empty() { c"".as_ptr() } else { text.as_ptr().cast() }, length: text.len() }
    }
}

/// An affine transform. Points are columns.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct SinewMatrix3x4 {
    /// Each ends in a component of the translation.
    pub rows: [[f32; 4]; 3],
}

impl From<SinewMatrix3x4> for Matrix3x4 {
    fn from(matrix: SinewMatrix3x4) -> Self {
        Self(matrix.rows)
    }
}

/// A joint's scale, then its rotation, then its translation, relative to its parent.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct SinewTransform {
    /// In the parent's space.
    pub translation: [f32; 3],
    /// A unit quaternion, x y z w.
    pub rotation: [f32; 4],
    /// May be negative.
    pub scale: [f32; 3],
}

impl From<Transform> for SinewTransform {
    fn from(Transform { translation, rotation, scale }: Transform) -> Self {
        Self { translation: translation.into(), rotation: rotation.into(), scale: scale.into() }
    }
}

impl From<SinewTransform> for Transform {
    fn from(SinewTransform { translation, rotation, scale }: SinewTransform) -> Self {
        Self {
            translation: translation.into(),
            rotation: Quat::from_array(rotation),
            scale: Vec3::from(scale),
        }
    }
}

/// A step of a character's root: a turn about +Y, and then a translation.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct SinewRootTransform {
    /// In the frame that the step starts from.
    pub translation: [f64; 3],
    /// In radians, from +Z toward +X. It isn't wrapped.
    pub yaw: f64,
}

impl From<sinew_formats::RootTransform> for SinewRootTransform {
    fn from(root: sinew_formats::RootTransform) -> Self {
        Self { translation: root.translation, yaw: root.yaw }
    }
}

/// The order of a matrix's floats. Points are columns; an engine whose points are rows wants the other order.
#[derive(Clone, Copy, CheckedBitPattern)]
#[repr(u32)]
pub enum SinewMatrixFormat {
    /// Three rows of four, as in `SinewMatrix3x4`: 48 bytes.
    RowMajor3x4 = 0,
    /// Four columns of three: 48 bytes.
    ColumnMajor3x4 = 1,
    /// Four rows of four: 64 bytes.
    RowMajor4x4 = 2,
    /// Four columns of four, with the translation in floats 12 to 14: 64 bytes.
    ColumnMajor4x4 = 3,
}

/// The axis that a left-handed host has the other way round.
#[derive(Clone, Copy, CheckedBitPattern)]
#[repr(u32)]
pub enum SinewFlip {
    /// The host is right-handed.
    None = 0,
    /// Right.
    X = 1,
    /// Up.
    Y = 2,
    /// Toward the viewer.
    Z = 3,
}

/// How one character's matrices lie in a buffer. All zeros is row-major 3x4, with no gaps, in the skeleton's order.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct SinewMatrixLayout {
    /// The order of each matrix's floats.
    pub format: MaybeUninit<SinewMatrixFormat>,
    /// Mirrors the written matrices into a left-handed space. Everything else stays right-handed.
    pub flip: MaybeUninit<SinewFlip>,
    /// The bytes from one matrix to the next, or 0 for no gap. Gaps are never written.
    pub stride: usize,
    /// The joint of each matrix, or NULL for all joints in order. Joints may repeat or be left out.
    pub joints: *const u16,
    /// How many `joints` there are.
    pub joint_count: usize,
}

impl Default for SinewMatrixLayout {
    fn default() -> Self {
        let (format, flip) = (MaybeUninit::zeroed(), MaybeUninit::zeroed());
        Self { format, flip, stride: 0, joints: core::ptr::null(), joint_count: 0 }
    }
}

impl SinewMatrixLayout {
    pub(crate) unsafe fn convert<'a>(&self) -> Result<MatrixLayout<'a>> {
        let mut layout = MatrixLayout::new(match choice(self.format, "layout.format")? {
            SinewMatrixFormat::RowMajor3x4 => MatrixFormat::RowMajor3x4,
            SinewMatrixFormat::ColumnMajor3x4 => MatrixFormat::ColumnMajor3x4,
            SinewMatrixFormat::RowMajor4x4 => MatrixFormat::RowMajor4x4,
            SinewMatrixFormat::ColumnMajor4x4 => MatrixFormat::ColumnMajor4x4,
        });
        layout.flip = match choice(self.flip, "layout.flip")? {
            SinewFlip::None => None,
            SinewFlip::X => Some(Axis::X),
            SinewFlip::Y => Some(Axis::Y),
            SinewFlip::Z => Some(Axis::Z),
        };
        layout.stride = self.stride;
        layout.joints = optional(self.joints, self.joint_count, "layout.joints")?;
        Ok(layout)
    }
}
