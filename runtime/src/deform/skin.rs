//! Skinning, eight vertices at a time.
//!
//! Neighbouring vertices mostly have the same joints, so each block lists the few that move any of
//! its vertices. Their matrices are broadcast and weighted by lane, which needs no shuffle. A block
//! with too many falls back on each vertex's own influences. Both add the same terms in the same order.

use sinew_formats::records::LANES;
use sinew_formats::records::mesh::{SharedJoint, SharedWeights, SkinBlock};
use sinew_formats::{Influences, Mesh, Row, Tangent, Vertex};

use super::dual::{DualSum, Stretch};
use super::palette::{Padded, matrix};
use super::posed::{Method, PosedMesh};
use crate::lanes::{Affine, Lanes, Vec3};

/// Eight deformed vertices. Their directions aren't of unit length yet.
#[derive(Clone, Copy, Default)]
pub(super) struct Skinned {
    pub(super) position: [Row; 3],
    pub(super) normal: [Row; 3],
    pub(super) tangent: [Row; 4],
}

/// A run of blocks before the skin.
#[derive(Clone, Copy)]
pub(super) struct Run<'r> {
    pub(super) first_block: usize,
    pub(super) vertices: &'r [Vertex],
    /// Empty if they aren't wanted.
    pub(super) tangents: &'r [Tangent],
}

/// What moves one block.
#[derive(Clone, Copy)]
enum Weights<'a> {
    Rigid,
    Shared(&'a [SharedJoint], &'a [SharedWeights]),
    /// One or two for each vertex.
    Own(&'a [Influences]),
}

struct Blocks<'a> {
    shared: (&'a [SkinBlock], &'a [SharedJoint], &'a [SharedWeights]),
    influences: &'a [Influences],
    per_block: usize,
}

impl<'a> Blocks<'a> {
    #[inline(always)]
    fn of(mesh: &Mesh<'a>) -> Self {
        let per_block = LANES * mesh.influences_per_vertex() / 4;
        Self { shared: mesh.skin_blocks(), influences: mesh.padded_influences(), per_block }
    }

    #[inline(always)]
    fn weights(&self, block: usize) -> Option<Weights<'a>> {
        let (blocks, joints, weights) = self.shared;
        Some(match blocks.get(block) {
            None => Weights::Rigid,
            Some(SkinBlock(span)) if span.len > 0 => {
                let range = span.start as usize..(span.start as usize).wrapping_add(span.len as usize);
                Weights::Shared(joints.get(range.clone())?, weights.get(range)?)
            }
            Some(_) => Weights::Own(self.influences.get(block * self.per_block..)?.get(..self.per_block)?),
        })
    }
}

/// `None` if the pack has an index out of range.
#[inline(always)]
pub(super) fn skin<L: Lanes>(posed: &PosedMesh, run: Run, out: &mut [Skinned]) -> Option<()> {
    // A loop for each method, so that each keeps its sums in registers.
    macro_rules! for_blocks {
        (|$weights:ident| $matrix:expr, $scale:expr) => {
            L::kernel(
                #[inline(always)]
                move || {
                    let (blocks, tangents) = (Blocks::of(&posed.mesh), run.tangents.as_chunks().0);
                    for (index, (vertices, out)) in run.vertices.as_chunks().0.iter().zip(out).enumerate() {
                        let $weights = blocks.weights(run.first_block + index)?;
                        transform::<L>(&$matrix, $scale, vertices, tangents.get(index), out);
                    }
                    Some(())
                },
            )
        };
    }
    let (matrices, duals) = (posed.matrices, posed.duals);
    match posed.method {
        Method::Linear => for_blocks!(|weights| linear(weights, matrices)?, None),
        Method::Dual(Stretch::Uniform(scale)) => {
            for_blocks!(|weights| dual(weights, duals)?.motion(), Some(scale))
        }
        Method::Dual(Stretch::PerJoint) => {
            for_blocks!(|weights| dual(weights, duals)?.motion().then(&linear(weights, matrices)?), None)
        }
    }
}

/// With a `scale`, which comes first, the matrix is known to be rigid.
#[inline(always)]
fn transform<L: Lanes>(
    matrix: &Affine<L>,
    scale: Option<f32>,
    vertices: &[Vertex; LANES],
    tangents: Option<&[Tangent; LANES]>,
    out: &mut Skinned,
) {
    let [a, b, c, d, e, f, g, h]: &[Row; LANES] = bytemuck::cast_ref(vertices);
    let [x, y, z, nx, ny, nz, ..] = L::load_transposed([a, b, c, d, e, f, g, h]);
    let (position, normal) = (Vec3 { x, y, z }, Vec3 { x: nx, y: ny, z: nz });
    let (normal, handedness) = if let Some(scale) = scale {
        out.position = matrix.point(position.scaled(L::splat(scale))).rows();
        (matrix.vector(normal), L::splat(scale).sign())
    } else {
        out.position = matrix.point(position).rows();
        // The cofactors times the normal: the inverse transpose, but for the determinant.
        let (a, b, c) = (matrix.column(0), matrix.column(1), matrix.column(2));
        let across = b.cross(c);
        let inner =
            Vec3 { x: b.x.mul_sub(nz, c.x * ny), y: b.y.mul_sub(nz, c.y * ny), z: b.z.mul_sub(nz, c.z * ny) };
        let normal = Vec3 {
            x: a.y.mul_add(inner.z, a.z.neg_mul_add(inner.y, across.x * nx)),
            y: a.z.mul_add(inner.x, a.x.neg_mul_add(inner.z, across.y * nx)),
            z: a.x.mul_add(inner.y, a.y.neg_mul_add(inner.x, across.z * nx)),
        };
        (normal, a.dot(across).sign())
    };
    out.normal = Vec3 { x: normal.x ^ handedness, y: normal.y ^ handedness, z: normal.z ^ handedness }.rows();
    if let Some([a, b, c, d, e, f, g, h]) = tangents {
        let [x, y, z, w] = L::gather([&a.0, &b.0, &c.0, &d.0, &e.0, &f.0, &g.0, &h.0]);
        let [x, y, z] =
            matrix.vector(Vec3 { x, y, z }.scaled(L::splat(scale.map_or(1.0, f32::signum)))).rows();
        out.tangent = [x, y, z, (w ^ handedness).row()];
    }
}

#[inline(always)]
fn linear<L: Lanes>(weights: Weights, palette: &[Padded]) -> Option<Affine<L>> {
    match weights {
        Weights::Rigid => Some(Affine::splat(matrix(palette.first()?))),
        Weights::Shared(joints, weights) => {
            let mut sum = Affine([[L::zero(); 4]; 3]);
            for (joint, weight) in joints.iter().zip(weights) {
                let (rows, weight) = (matrix(palette.get(usize::from(joint.0))?), L::load(&weight.0));
                for (sum, &value) in sum.0.as_flattened_mut().iter_mut().zip(rows.as_flattened()) {
                    *sum = L::splat(value).mul_add(weight, *sum);
                }
            }
            Some(sum)
        }
        Weights::Own(influences) => {
            let sums = match influences.as_array::<LANES>() {
                Some(fours) => own_matrices::<L, 1>(fours, palette)?,
                None => own_matrices::<L, 2>(influences, palette)?,
            };
            let [a, b, c, d, e, f, g, h] = &sums;
            let upper = L::load_transposed([&a[0], &b[0], &c[0], &d[0], &e[0], &f[0], &g[0], &h[0]]);
            let lower = L::load_transposed([&a[1], &b[1], &c[1], &d[1], &e[1], &f[1], &g[1], &h[1]]);
            let [[x, y], [z, _]]: [[[L; 4]; 2]; 2] = bytemuck::cast([upper, lower]);
            Some(Affine([x, y, z]))
        }
    }
}

/// Each vertex's matrix, with its floats in the lanes.
#[inline(always)]
fn own_matrices<L: Lanes, const FOURS: usize>(
    influences: &[Influences],
    palette: &[Padded],
) -> Option<[Padded; LANES]> {
    let mut sums = [Padded::default(); LANES];
    for (sum, fours) in sums.iter_mut().zip(influences.as_chunks::<FOURS>().0.as_array::<LANES>()?) {
        let (mut upper, mut lower) = (L::zero(), L::zero());
        for four in fours {
            for index in 0..4 {
                let (rows, weight) =
                    (palette.get(usize::from(four.joints[index]))?, L::splat(four.weights[index]));
                (upper, lower) =
                    (L::load(&rows[0]).mul_add(weight, upper), L::load(&rows[1]).mul_add(weight, lower));
            }
        }
        *sum = [upper.row(), lower.row()];
    }
    Some(sums)
}

#[inline(always)]
fn dual<L: Lanes>(weights: Weights, palette: &[Row]) -> Option<DualSum<L>> {
    match weights {
        Weights::Rigid => Some(DualSum::splat(palette.first()?)),
        Weights::Shared(joints, weights) => {
            let ((first, joints), (weight, weights)) = (joints.split_first()?, weights.split_first()?);
            let mut sum = DualSum::splat(palette.get(usize::from(first.0))?).scaled(L::load(&weight.0));
            for (joint, weight) in joints.iter().zip(weights) {
                sum = sum.plus(DualSum::splat(palette.get(usize::from(joint.0))?), L::load(&weight.0));
            }
            Some(sum)
        }
        Weights::Own(influences) => {
            let (fours, mut sum) = (influences.len() / LANES, DualSum::new([L::zero(); 8]));
            for four in 0..fours {
                let mut own = [influences.first()?; LANES];
                for (lane, own) in own.iter_mut().enumerate() {
                    *own = influences.get(lane * fours + four)?;
                }
                let [a, b, c, d, e, f, g, h] = own;
                let weights = L::gather([
                    &a.weights, &b.weights, &c.weights, &d.weights, &e.weights, &f.weights, &g.weights,
                    &h.weights,
                ]);
                for (index, weight) in weights.into_iter().enumerate() {
                    let mut rows = [palette.first()?; LANES];
                    for (row, own) in rows.iter_mut().zip(own) {
                        *row = palette.get(usize::from(own.joints[index]))?;
                    }
                    sum = sum.plus(DualSum::new(L::load_transposed(rows)), weight);
                }
            }
            Some(sum)
        }
    }
}
