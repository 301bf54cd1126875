//! Eight 3x4 matrices.

use sinew_formats::Row;

use super::{Lanes, MatrixRows, Quat, Vec3, compact};

/// Indexed by row, then column.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Affine<L>(pub [[L; 4]; 3]);

impl<L: Lanes> Affine<L> {
    #[inline(always)]
    pub fn splat([x, y, z]: &MatrixRows) -> Self {
        #[inline(always)]
        fn row<L: Lanes>(&[a, b, c, d]: &[f32; 4]) -> [L; 4] {
            [L::splat(a), L::splat(b), L::splat(c), L::splat(d)]
        }
        compact!(Self([row(x), row(y), row(z)]))
    }

    #[inline(always)]
    pub fn rows(self) -> [[Row; 4]; 3] {
        bytemuck::cast(self)
    }

    /// One matrix in each lane.
    #[inline(always)]
    pub fn gather(matrices: [&MatrixRows; 8]) -> Self {
        compact!({
            #[inline(always)]
            fn row<L: Lanes>(matrices: [&MatrixRows; 8], row: usize) -> [L; 4] {
                let [a, b, c, d, e, f, g, h] = matrices;
                L::gather([&a[row], &b[row], &c[row], &d[row], &e[row], &f[row], &g[row], &h[row]])
            }
            Self([row(matrices, 0), row(matrices, 1), row(matrices, 2)])
        })
    }

    /// The matrix of each lane.
    #[inline(always)]
    pub fn scatter(self) -> [MatrixRows; 8] {
        compact!({
            let mut matrices = [[[0.0; 4]; 3]; 8];
            for (row, lanes) in self.0.into_iter().enumerate() {
                let pairs = L::transpose_halves(lanes);
                for lane in 0..4 {
                    [matrices[lane][row], matrices[lane + 4][row]] = bytemuck::cast(pairs[lane].row());
                }
            }
            matrices
        })
    }

    /// `rotation` has unit length.
    #[inline(always)]
    pub fn new(rotation: Quat<L>, translation: Vec3<L>) -> Self {
        let Quat { x, y, z, w } = rotation;
        let (x2, y2, z2) = (x + x, y + y, z + z);
        let (wx, wy, wz) = (w * x2, w * y2, w * z2);
        let (without_x, without_y) = (x.neg_mul_add(x2, L::one()), y.neg_mul_add(y2, L::one()));
        Self([
            [z.neg_mul_add(z2, without_y), x.mul_sub(y2, wz), x.mul_add(z2, wy), translation.x],
            [x.mul_add(y2, wz), z.neg_mul_add(z2, without_x), y.mul_sub(z2, wx), translation.y],
            [x.mul_sub(z2, wy), y.mul_add(z2, wx), y.neg_mul_add(y2, without_x), translation.z],
        ])
    }

    /// The matrix that scales first.
    #[inline(always)]
    pub fn scaled(self, scale: Vec3<L>) -> Self {
        #[inline(always)]
        fn row<L: Lanes>([a, b, c, d]: [L; 4], scale: Vec3<L>) -> [L; 4] {
            [a * scale.x, b * scale.y, c * scale.z, d]
        }
        Self([row(self.0[0], scale), row(self.0[1], scale), row(self.0[2], scale)])
    }

    /// `self * child`: a parent's model matrix, then down to a child.
    #[inline(always)]
    pub fn then(&self, child: &Self) -> Self {
        compact!(Self([child.after_row(self.0[0]), child.after_row(self.0[1]), child.after_row(self.0[2])]))
    }

    /// One row of `parent * self`, which depends on that row of the parent alone.
    #[inline(always)]
    pub fn after_row(&self, [a, b, c, d]: [L; 4]) -> [L; 4] {
        let [x, y, z] = &self.0;
        [
            c.mul_add(z[0], b.mul_add(y[0], a * x[0])),
            c.mul_add(z[1], b.mul_add(y[1], a * x[1])),
            c.mul_add(z[2], b.mul_add(y[2], a * x[2])),
            c.mul_add(z[3], b.mul_add(y[3], a.mul_add(x[3], d))),
        ]
    }

    #[inline(always)]
    pub fn identity() -> Self {
        Self::splat(&[[1.0, 0.0, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0], [0.0, 0.0, 1.0, 0.0]])
    }

    /// The first three are its axes, the fourth its translation.
    #[inline(always)]
    pub fn column(&self, index: usize) -> Vec3<L> {
        Vec3 { x: self.0[0][index], y: self.0[1][index], z: self.0[2][index] }
    }

    #[inline(always)]
    pub fn vector(&self, v: Vec3<L>) -> Vec3<L> {
        self.column(2).mul_add(v.z, self.column(1).mul_add(v.y, self.column(0).scaled(v.x)))
    }

    #[inline(always)]
    pub fn point(&self, v: Vec3<L>) -> Vec3<L> {
        self.column(2).mul_add(v.z, self.column(1).mul_add(v.y, self.column(0).mul_add(v.x, self.column(3))))
    }

    /// The transpose times `vector`. With the inverse of a matrix, this is how that matrix moves a normal.
    #[inline(always)]
    pub fn transposed_vector(&self, vector: Vec3<L>) -> Vec3<L> {
        Vec3 { x: self.column(0).dot(vector), y: self.column(1).dot(vector), z: self.column(2).dot(vector) }
    }

    /// Not finite where the matrix flattens space.
    #[inline(always)]
    pub fn inverse(&self) -> Self {
        compact!({
            #[inline(always)]
            fn row<L: Lanes>(axis: Vec3<L>, origin: Vec3<L>) -> [L; 4] {
                [axis.x, axis.y, axis.z, -axis.dot(origin)]
            }
            let (x, y, z, origin) = (self.column(0), self.column(1), self.column(2), self.column(3));
            let factor = L::one() / x.dot(y.cross(z));
            Self([
                row(y.cross(z).scaled(factor), origin),
                row(z.cross(x).scaled(factor), origin),
                row(x.cross(y).scaled(factor), origin),
            ])
        })
    }
}
