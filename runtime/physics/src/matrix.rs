//! Eight 3x3 matrices.

use sinew_formats::Row;
use sinew_lanes::{Lanes, Quat, Vec3};

/// By columns.
#[derive(Clone, Copy)]
pub struct Matrix<L>(pub [Vec3<L>; 3]);

impl<L: Lanes> Matrix<L> {
    #[inline(always)]
    pub fn of_rotation(rotation: Quat<L>) -> Self {
        let matrix = sinew_lanes::Affine::new(rotation, Vec3::zero());
        Self([matrix.column(0), matrix.column(1), matrix.column(2)])
    }

    #[inline(always)]
    pub fn symmetric([xx, yy, zz, xy, xz, yz]: [L; 6]) -> Self {
        Self([Vec3 { x: xx, y: xy, z: xz }, Vec3 { x: xy, y: yy, z: yz }, Vec3 { x: xz, y: yz, z: zz }])
    }

    #[inline(always)]
    pub fn load_symmetric(rows: &[Row; 6]) -> Self {
        Self::symmetric(bytemuck::cast(*rows))
    }

    /// The diagonal, and then what lies above it.
    #[inline(always)]
    pub fn upper(self) -> [L; 6] {
        let [x, y, z] = self.0;
        [x.x, y.y, z.z, y.x, z.x, z.y]
    }

    /// The symmetric matrix that scales by `factors` along these unit axes.
    #[inline(always)]
    pub fn scaling(self, factors: Vec3<L>) -> Self {
        let [x, y, z] = self.0;
        let scaled = Self([x.scaled(factors.x), y.scaled(factors.y), z.scaled(factors.z)]);
        let rows = self.transposed().0;
        Self::symmetric(Self([scaled.times(rows[0]), scaled.times(rows[1]), scaled.times(rows[2])]).upper())
    }

    #[inline(always)]
    pub fn transposed(self) -> Self {
        let [x, y, z] = self.0;
        Self([
            Vec3 { x: x.x, y: y.x, z: z.x },
            Vec3 { x: x.y, y: y.y, z: z.y },
            Vec3 { x: x.z, y: y.z, z: z.z },
        ])
    }

    #[inline(always)]
    pub fn times(self, vector: Vec3<L>) -> Vec3<L> {
        self.0[2].mul_add(vector.z, self.0[1].mul_add(vector.y, self.0[0].scaled(vector.x)))
    }

    #[inline(always)]
    pub fn transposed_times(self, vector: Vec3<L>) -> Vec3<L> {
        Vec3 { x: self.0[0].dot(vector), y: self.0[1].dot(vector), z: self.0[2].dot(vector) }
    }

    #[inline(always)]
    pub fn plus(self, other: Self) -> Self {
        Self([self.0[0] + other.0[0], self.0[1] + other.0[1], self.0[2] + other.0[2]])
    }

    /// Its inverse, transposed, times its determinant.
    #[inline(always)]
    pub fn cofactors(self) -> Self {
        let [x, y, z] = self.0;
        Self([y.cross(z), z.cross(x), x.cross(y)])
    }

    /// The sum of the squares of its parts.
    #[inline(always)]
    pub fn squared(self) -> L {
        let [x, y, z] = self.0;
        x.dot(x) + y.dot(y) + z.dot(z)
    }

    /// Of a symmetric one. Zero where it has none.
    #[inline(always)]
    pub fn inverse(self) -> Self {
        let [x, y, z] = Self::symmetric(self.upper()).0;
        let factor = reciprocal(x.dot(y.cross(z)));
        Self::symmetric(
            Self([y.cross(z).scaled(factor), z.cross(x).scaled(factor), x.cross(y).scaled(factor)]).upper(),
        )
    }
}

/// Zero unless `value` is above zero.
#[inline(always)]
pub fn reciprocal<L: Lanes>(value: L) -> L {
    (L::one() / value) & L::splat(1e-35).less(value)
}
