//! Matrices as the host wants them in its buffer.

use sinew_formats::Skeleton;
use sinew_lanes::{Lanes, MatrixRows};

use super::matrix::Matrix3x4;
use crate::error::{Error, Result, check_index};

/// The order of a matrix's floats. Points are columns, so the translation is the last column.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum MatrixFormat {
    /// Three rows of four: 48 bytes.
    #[default]
    RowMajor3x4,
    /// Four columns of three: 48 bytes.
    ColumnMajor3x4,
    /// Four rows of four: 64 bytes.
    RowMajor4x4,
    /// Four columns of four: 64 bytes.
    ColumnMajor4x4,
}

impl MatrixFormat {
    /// The bytes in one matrix.
    pub const fn size(self) -> usize {
        match self {
            Self::RowMajor3x4 | Self::ColumnMajor3x4 => 48,
            Self::RowMajor4x4 | Self::ColumnMajor4x4 => 64,
        }
    }

    /// Where an element of the first three rows lies among the floats.
    #[inline(always)]
    pub(crate) fn index(self, row: usize, column: usize) -> usize {
        match self {
            Self::RowMajor3x4 | Self::RowMajor4x4 => 4 * row + column,
            Self::ColumnMajor3x4 => 3 * column + row,
            Self::ColumnMajor4x4 => 4 * column + row,
        }
    }

    /// The index and value of each element of the fourth row, if there is one.
    #[inline(always)]
    pub(crate) fn constants(self) -> impl Iterator<Item = (usize, f32)> {
        let columns = if self.size() == 64 { 0..4 } else { 0..0 };
        columns.map(move |column| (self.index(3, column), if column == 3 { 1.0 } else { 0.0 }))
    }

    /// At the start of `out`, if it fits.
    #[inline(always)]
    pub(super) fn write(self, matrix: &MatrixRows, out: &mut [u8]) {
        match (self, out.as_chunks_mut::<16>().0) {
            // Row by row, since a wider load would have to wait for the rows' stores.
            (Self::RowMajor3x4, [x, y, z, ..]) => {
                (*x, *y, *z) =
                    (bytemuck::cast(matrix[0]), bytemuck::cast(matrix[1]), bytemuck::cast(matrix[2]));
            }
            _ => self.write_rearranged(matrix, out),
        }
    }

    /// Out of line, which keeps the plain copy from being split into single floats with it.
    #[inline(never)]
    fn write_rearranged(self, &[x, y, z]: &MatrixRows, out: &mut [u8]) {
        let (quads, last): (MatrixRows, _) = match self {
            Self::RowMajor3x4 => ([x, y, z], None),
            Self::RowMajor4x4 => ([x, y, z], Some([0.0, 0.0, 0.0, 1.0])),
            Self::ColumnMajor3x4 => {
                ([[x[0], y[0], z[0], x[1]], [y[1], z[1], x[2], y[2]], [z[2], x[3], y[3], z[3]]], None)
            }
            Self::ColumnMajor4x4 => (
                [0, 1, 2].map(|column| [x[column], y[column], z[column], 0.0]),
                Some([x[3], y[3], z[3], 1.0]),
            ),
        };
        let Some((first, rest)) = out.split_first_chunk_mut::<48>() else { return };
        *first = bytemuck::cast(quads);
        if let (Some(rest), Some(last)) = (rest.first_chunk_mut::<16>(), last) {
            *rest = bytemuck::cast::<[f32; 4], _>(last);
        }
    }
}

/// One of the three axes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Axis {
    /// Right.
    X,
    /// Up.
    Y,
    /// Toward the viewer.
    Z,
}

/// How one character's matrices lie in a buffer. The default is row-major 3x4, with no gaps, in the
/// skeleton's order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct MatrixLayout<'a> {
    /// The order of each matrix's floats.
    pub format: MatrixFormat,
    /// The bytes from one matrix to the next, or 0 for no gap. Gaps are never written.
    pub stride: usize,
    /// The axis that a left-handed host has the other way round.
    pub flip: Option<Axis>,
    /// The joint of each matrix, or `None` for all joints in order. Joints may repeat or be left out.
    pub joints: Option<&'a [u16]>,
}

impl<'a> MatrixLayout<'a> {
    /// Every joint in order, with no gaps.
    pub fn new(format: MatrixFormat) -> Self {
        Self { format, ..Self::default() }
    }

    /// The bytes from the start of the first matrix to the end of the last.
    pub fn size(&self, skeleton: &Skeleton) -> usize {
        match self.matrix_count(skeleton).checked_sub(1) {
            Some(gaps) => gaps.saturating_mul(self.step()).saturating_add(self.format.size()),
            None => 0,
        }
    }

    pub(crate) fn matrix_count(&self, skeleton: &Skeleton) -> usize {
        self.joints.map_or(skeleton.joint_count(), <[u16]>::len)
    }

    /// The joint of each matrix.
    pub(crate) fn order(&self, skeleton: &Skeleton) -> impl Iterator<Item = usize> + use<'a> {
        let joints = self.joints;
        (0..self.matrix_count(skeleton)).map(move |index| joints.map_or(index, |joints| joints[index].into()))
    }

    pub(crate) fn step(&self) -> usize {
        if self.stride == 0 { self.format.size() } else { self.stride }
    }

    pub(crate) fn check(&self, skeleton: &Skeleton) -> Result {
        if self.step() < self.format.size() {
            return Err(Error::Invalid("the stride between matrices is less than their size"));
        }
        let mut joints = self.joints.unwrap_or_default().iter();
        joints.try_for_each(|&joint| check_index("joint", joint.into(), skeleton.joint_count()))
    }
}

/// The mirror in `axis`, times `matrix`.
pub(crate) fn flip_row(mut matrix: MatrixRows, axis: Option<Axis>) -> MatrixRows {
    if let Some(axis) = axis {
        matrix[axis as usize] = matrix[axis as usize].map(|value| -value);
    }
    matrix
}

/// `matrix` times the mirror in `axis`.
pub(crate) fn flip_column(mut matrix: MatrixRows, axis: Option<Axis>) -> MatrixRows {
    if let Some(axis) = axis {
        matrix.iter_mut().for_each(|row| row[axis as usize] = -row[axis as usize]);
    }
    matrix
}

/// Writes one pose's skinning matrices.
#[inline(always)]
pub(super) fn write_palette<L: Lanes>(
    skeleton: &Skeleton,
    model: &[Matrix3x4],
    layout: &MatrixLayout,
    out: &mut [u8],
) {
    for (joint, out) in layout.order(skeleton).zip(out.chunks_mut(layout.step())) {
        let (Some(model), Some(bind)) = (model.get(joint), skeleton.inverse_binds().get(joint)) else {
            continue;
        };
        let matrix = flip_row(flip_column(L::multiply_matrices(&model.0, &bind.0), layout.flip), layout.flip);
        layout.format.write(&matrix, out);
    }
}
