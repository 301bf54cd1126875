//! Dual quaternions, after Kavan, Collins, Žára and O'Sullivan, "Geometric Skinning with Approximate
//! Dual Quaternion Blending" (2008). Scale takes their two phases: the mesh is first stretched in
//! its bind pose, linearly, and then moved rigidly.

use sinew_formats::Row;
use sinew_formats::records::LANES;
use sinew_formats::records::mesh::SkinJointRecord;

use super::palette::{Padded, matrix, pad};
use crate::lanes::{Affine, Lanes, MatrixRows, Quat, Vec3};

/// Stretches that differ by less than this share are the same. Exporters leave such noise in bind matrices.
const SAME: f32 = 2e-5;

/// What comes before the rigid motion.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Stretch {
    /// One factor for every joint, as for a character that is scaled or mirrored as a whole.
    Uniform(f32),
    /// A matrix per joint.
    PerJoint,
}

/// Leaves the rigid part of each of `matrices` in `duals`, and replaces it by its stretch.
#[inline(always)]
pub(super) fn split<L: Lanes>(
    skin: &[SkinJointRecord],
    matrices: &mut [Padded],
    duals: &mut [Row],
) -> Stretch {
    let (mut common, mut uniform) = (None, true);
    for (matrices, duals) in matrices.chunks_mut(LANES).zip(duals.chunks_mut(LANES)) {
        let mut sources = [matrix(&matrices[0]); LANES];
        for (source, padded) in sources.iter_mut().zip(&*matrices) {
            *source = matrix(padded);
        }
        let whole = Affine::<L>::gather(sources);
        let rotation = nearest_rotation(&whole);
        let mut stretch = Affine::new(rotation.conjugate(), Vec3::zero()).then(&whole);
        for row in &mut stretch.0 {
            row[3] = L::zero();
        }
        let factor: f32 = *common.get_or_insert(stretch.0[0][0].row().0[0]);
        uniform &= is_uniform(&stretch, L::splat(factor));
        let (Quat { x, y, z, w }, at) = (rotation, whole.column(3));
        let motions = Affine([[x, y, z, w], [at.x, at.y, at.z, L::zero()], [L::zero(); 4]]).scatter();
        for ((matrix, dual), (stretch, motion)) in
            matrices.iter_mut().zip(duals).zip(stretch.scatter().into_iter().zip(motions))
        {
            (*matrix, *dual) = (pad(stretch), bytemuck::cast([motion[0], motion[1]]));
        }
    }
    if !uniform {
        anchor(skin, matrices);
    }
    for (dual, stretch) in duals.iter_mut().zip(&*matrices) {
        *dual = dual_quaternion(dual.0, matrix(stretch).map(|row| row[3]));
    }
    common.filter(|_| uniform).map_or(Stretch::PerJoint, Stretch::Uniform)
}

#[inline(always)]
fn is_uniform<L: Lanes>(stretch: &Affine<L>, factor: L) -> bool {
    let mut worst = L::zero();
    for row in 0..3 {
        for column in 0..3 {
            worst =
                worst.max((stretch.0[row][column] - if row == column { factor } else { L::zero() }).abs());
        }
    }
    !(factor.abs() * L::splat(SAME)).less(worst).any()
}

/// The rotation of the polar decomposition, by Higham's scaled Newton iteration. For a mirror it is
/// that of the negated matrix, so that all mirrored joints agree.
#[inline(always)]
fn nearest_rotation<L: Lanes>(matrix: &Affine<L>) -> Quat<L> {
    let (mut x, mut y, mut z) = (matrix.column(0), matrix.column(1), matrix.column(2));
    let sign = L::one() ^ x.dot(y.cross(z)).sign();
    (x, y, z) = (x.scaled(sign), y.scaled(sign), z.scaled(sign));
    let skew = x.dot(y).abs() + y.dot(z).abs() + z.dot(x).abs();
    let sheared = ((x.dot(x) + y.dot(y) + z.dot(z)) * L::splat(SAME)).less(skew);
    for _ in 0..if sheared.any() { 5 } else { 0 } {
        // The cofactors are the inverse transpose but for a factor, which the scaling takes out.
        let (a, b, c) = (y.cross(z), z.cross(x), x.cross(y));
        let own = L::one() / (x.dot(x) + y.dot(y) + z.dot(z)).sqrt();
        let other = L::one() / (a.dot(a) + b.dot(b) + c.dot(c)).sqrt();
        (x, y, z) = (
            a.mul_add(other, x.scaled(own)),
            b.mul_add(other, y.scaled(own)),
            c.mul_add(other, z.scaled(own)),
        );
    }
    // One axis that is scaled to nothing follows from the others. With fewer, any rotation serves.
    let flat = L::splat(1e-30);
    x = Vec3::select(flat.less(x.dot(x)), x, y.cross(z));
    y = Vec3::select(flat.less(y.dot(y)), y, z.cross(x));
    let rotation = Quat::from_axes(x, y);
    Quat::select(rotation.dot(rotation).is_finite(), rotation, Quat::identity())
}

/// Makes each joint stretch about the place to which its parent's stretch takes it, so that the
/// stretched skeleton holds together.
fn anchor(skin: &[SkinJointRecord], stretches: &mut [Padded]) {
    let point = |rows: &MatrixRows, [x, y, z]: [f32; 3]| rows.map(|[a, b, c, d]| a * x + b * y + c * z + d);
    for (place, joint) in skin.iter().enumerate() {
        let Some((earlier, [own, ..])) = stretches.split_at_mut_checked(place) else { return };
        let Some(parent) = earlier.get(joint.parent as usize) else { continue };
        let mut rows: MatrixRows = *matrix(own);
        let (wanted, found) = (point(matrix(parent), joint.origin), point(&rows, joint.origin));
        (0..3).for_each(|axis| rows[axis][3] = wanted[axis] - found[axis]);
        *own = pad(rows);
    }
}

/// From a rotation and a translation, less the `offset` that the stretch has already made.
#[inline(always)]
fn dual_quaternion([x, y, z, w, tx, ty, tz, _]: [f32; 8], [ox, oy, oz]: [f32; 3]) -> Row {
    // Half of (translation * rotation - rotation * offset).
    let ([a, b, c], [d, e, f]) = ([tx - ox, ty - oy, tz - oz], [tx + ox, ty + oy, tz + oz]);
    let dual =
        [a * w + e * z - f * y, b * w + f * x - d * z, c * w + d * y - e * x, -(a * x + b * y + c * z)];
    bytemuck::cast([[x, y, z, w], dual.map(|part| 0.5 * part)])
}

/// A weighted sum of dual quaternions, for eight vertices.
#[derive(Clone, Copy)]
pub(super) struct DualSum<L> {
    real: Quat<L>,
    dual: Quat<L>,
}

impl<L: Lanes> DualSum<L> {
    #[inline(always)]
    pub(super) fn new([x, y, z, w, a, b, c, d]: [L; 8]) -> Self {
        Self { real: Quat { x, y, z, w }, dual: Quat { x: a, y: b, z: c, w: d } }
    }

    #[inline(always)]
    pub(super) fn splat(&Row([x, y, z, w, a, b, c, d]): &Row) -> Self {
        Self { real: Quat::splat([x, y, z, w]), dual: Quat::splat([a, b, c, d]) }
    }

    #[inline(always)]
    pub(super) fn scaled(self, weight: L) -> Self {
        Self { real: self.real.scaled(weight), dual: self.dual.scaled(weight) }
    }

    /// Takes `other` on the side of each vertex's sum so far, which is the short way round.
    #[inline(always)]
    pub(super) fn plus(self, other: Self, weight: L) -> Self {
        let (a, b) = (self.real, other.real);
        let weight = weight ^ a.w.mul_add(b.w, a.xyz().dot(b.xyz())).sign();
        Self { real: other.real.mul_add(weight, self.real), dual: other.dual.mul_add(weight, self.dual) }
    }

    /// The rigid motion that it stands for, whatever its length.
    #[inline(always)]
    pub(super) fn motion(self) -> Affine<L> {
        let Self { real, dual } = self;
        let Quat { x, y, z, w } = real;
        let twice = real.scaled(L::splat(2.0) / real.dot(real));
        let Quat { x: x2, y: y2, z: z2, .. } = twice;
        let at = (twice.xyz().mul_add(-dual.w, twice.xyz().cross(dual.xyz())), twice.w);
        let at = dual.xyz().mul_add(at.1, at.0);
        let (wx, wy, wz) = (w * x2, w * y2, w * z2);
        let (without_x, without_y) = (x.neg_mul_add(x2, L::one()), y.neg_mul_add(y2, L::one()));
        Affine([
            [z.neg_mul_add(z2, without_y), x.mul_sub(y2, wz), x.mul_add(z2, wy), at.x],
            [x.mul_add(y2, wz), z.neg_mul_add(z2, without_x), y.mul_sub(z2, wx), at.y],
            [x.mul_sub(z2, wy), y.mul_add(z2, wx), y.neg_mul_add(y2, without_x), at.z],
        ])
    }
}
