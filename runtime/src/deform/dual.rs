//! Dual quaternions, after Kavan, Collins, Žára and O'Sullivan, "Geometric Skinning with Approximate
//! Dual Quaternion Blending" (2008). Scale takes their two phases: the mesh is first stretched in
//! its bind pose, linearly, and then moved rigidly.

use sinew_formats::Row;
use sinew_formats::records::LANES;
use sinew_formats::records::mesh::SkinJointRecord;
use sinew_lanes::{Affine, Lanes, MatrixRows, Quat, Vec3, compact, outlined};

use super::palette::{Padded, matrix, pad};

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
    for (matrices, duals) in matrices.chunks(LANES).zip(duals.chunks_mut(LANES)) {
        let whole: Affine<L> = gather(matrices);
        let rotation = nearest_rotation(&whole);
        let stretch = stretch_of(&whole, rotation);
        uniform &= is_uniform(&stretch, L::splat(*common.get_or_insert(stretch.0[0][0].row().0[0])));
        let dual = Quat::from_parts(whole.column(3).scaled(L::splat(0.5)), L::zero()) * rotation;
        let ([x, y, z, w], [a, b, c, d]) = (rotation.rows(), dual.rows());
        for (dual, lanes) in duals.iter_mut().zip(L::load_transposed([&x, &y, &z, &w, &a, &b, &c, &d])) {
            *dual = lanes.row();
        }
    }
    if let Some(factor) = common.filter(|_| uniform) {
        matrices.fill(pad([[factor, 0.0, 0.0, 0.0], [0.0, factor, 0.0, 0.0], [0.0, 0.0, factor, 0.0]]));
        return Stretch::Uniform(factor);
    }
    for (matrices, duals) in matrices.chunks_mut(LANES).zip(duals.chunks(LANES)) {
        let mut rows = [&duals[0]; LANES];
        rows.iter_mut().zip(duals).for_each(|(row, dual)| *row = dual);
        let stretches = stretch_of(&gather(matrices), DualSum::new(L::load_transposed(rows)).real).scatter();
        matrices.iter_mut().zip(stretches).for_each(|(matrix, stretch)| *matrix = pad(stretch));
    }
    anchor(skin, matrices);
    duals.iter_mut().zip(&*matrices).for_each(|(dual, stretch)| undo_offset(dual, matrix(stretch)));
    Stretch::PerJoint
}

/// Of one to eight. Spare lanes repeat the first.
#[inline(always)]
fn gather<L: Lanes>(matrices: &[Padded]) -> Affine<L> {
    compact!({
        let mut sources = [matrix(&matrices[0]); LANES];
        sources.iter_mut().zip(matrices).for_each(|(source, padded)| *source = matrix(padded));
        Affine::gather(sources)
    })
}

#[inline(always)]
fn stretch_of<L: Lanes>(whole: &Affine<L>, rotation: Quat<L>) -> Affine<L> {
    outlined!({
        let mut stretch = Affine::new(rotation.conjugate(), Vec3::zero()).then(whole);
        [stretch.0[0][3], stretch.0[1][3], stretch.0[2][3]] = [L::zero(); 3];
        stretch
    })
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

/// Takes out of a joint's motion the translation that its stretch has already made.
fn undo_offset(Row([x, y, z, w, dual @ ..]): &mut Row, stretch: &MatrixRows) {
    let ([a, b, c], [x, y, z, w]) = (stretch.map(|row| 0.5 * row[3]), [*x, *y, *z, *w]);
    let turned =
        [w * a + y * c - z * b, w * b + z * a - x * c, w * c + x * b - y * a, -(x * a + y * b + z * c)];
    dual.iter_mut().zip(turned).for_each(|(part, turned)| *part -= turned);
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
        let weight = weight ^ self.real.dot(other.real).sign();
        Self { real: other.real.mul_add(weight, self.real), dual: other.dual.mul_add(weight, self.dual) }
    }

    /// The rigid motion that it stands for, whatever its length.
    #[inline(always)]
    pub(super) fn motion(self) -> Motion<L> {
        Motion { sum: self, factor: L::splat(2.0) / self.real.dot(self.real) }
    }
}

/// The division comes into each result last, so that nothing else waits for it.
pub(super) struct Motion<L> {
    sum: DualSum<L>,
    factor: L,
}

impl<L: Lanes> Motion<L> {
    #[inline(always)]
    pub(super) fn point(&self, point: Vec3<L>) -> Vec3<L> {
        let DualSum { real, dual } = self.sum;
        let inner = plus_cross(point.mul_add(real.w, dual.xyz()), real.xyz(), point);
        let travel = real.xyz().mul_add(-dual.w, dual.xyz().scaled(real.w));
        plus_cross(travel, real.xyz(), inner).mul_add(self.factor, point)
    }

    #[inline(always)]
    pub(super) fn vector(&self, vector: Vec3<L>) -> Vec3<L> {
        let real = self.sum.real;
        real.xyz().cross(plus_cross(vector.scaled(real.w), real.xyz(), vector)).mul_add(self.factor, vector)
    }
}

/// `sum + a x b`.
#[inline(always)]
pub(super) fn plus_cross<L: Lanes>(sum: Vec3<L>, a: Vec3<L>, b: Vec3<L>) -> Vec3<L> {
    Vec3 {
        x: a.y.mul_add(b.z, a.z.neg_mul_add(b.y, sum.x)),
        y: a.z.mul_add(b.x, a.x.neg_mul_add(b.z, sum.y)),
        z: a.x.mul_add(b.y, a.y.neg_mul_add(b.x, sum.z)),
    }
}
