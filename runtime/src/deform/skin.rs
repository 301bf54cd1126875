//! Skinning, eight vertices at a time.
//!
//! Neighbouring vertices mostly have the same joints, so each block lists the few that move any of
//! its vertices. Their matrices are broadcast and weighted by lane, which needs no shuffle. A block
//! with too many falls back on each vertex's own influences. Both add the same terms in the same order.
//! Where neighbours share few joints, the baker has sorted each run, and the streams undo that.

use sinew_formats::records::LANES;
use sinew_formats::records::mesh::{SharedJoint, SharedWeights, SkinBlock, SortedBlock, SortedVertex};
use sinew_formats::{Influences, Mesh, Row, Tangent, Vertex};
use sinew_lanes::{Affine, Lanes, Vec3, outlined};

use super::dual::{DualSum, Motion, Stretch, plus_cross};
use super::palette::{Padded, matrix};
use super::posed::{Method, PosedMesh};

/// Eight vertices, which are deformed in place. That leaves their directions at any length.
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

/// The blocks of a run.
#[derive(Clone, Copy)]
struct Blocks<'a> {
    /// Empty for a rigid part.
    blocks: &'a [SkinBlock],
    joints: &'a [SharedJoint],
    weights: &'a [SharedWeights],
    influences: &'a [Influences],
    per_block: usize,
}

impl<'a> Blocks<'a> {
    fn from(mesh: &Mesh<'a>, first: usize) -> Option<Self> {
        let ((blocks, joints, weights), per_block) =
            (mesh.skin_blocks(), LANES * mesh.influences_per_vertex() / 4);
        // A mesh may have no shared blocks at all.
        let (blocks, influences) =
            (blocks.get(first..).unwrap_or(&[]), mesh.padded_influences().get(first * per_block..)?);
        Some(Self { blocks, joints, weights, influences, per_block })
    }

    #[inline(always)]
    fn weights(&self, block: usize) -> Option<Weights<'a>> {
        Some(match self.blocks.get(block) {
            None => Weights::Rigid,
            Some(SkinBlock(span)) if span.len > 0 => {
                let range = span.start as usize..(span.start as usize).wrapping_add(span.len as usize);
                Weights::Shared(self.joints.get(range.clone())?, self.weights.get(range)?)
            }
            Some(_) => Weights::Own(self.influences.get(block * self.per_block..)?.get(..self.per_block)?),
        })
    }
}

/// The blocks take the vertices in this `order`, unless it is empty. `in_lanes` are those blocks, if no
/// morph target or cache has changed them. `None` if the pack has an index out of range.
#[inline(always)]
pub(super) fn skin<L: Lanes>(
    posed: &PosedMesh,
    run: Run,
    (order, in_lanes): (&[SortedVertex], &[SortedBlock]),
    out: &mut [Skinned],
) -> Option<()> {
    let (blocks, out) =
        (Blocks::from(&posed.mesh, run.first_block)?, out.get_mut(..run.vertices.len() / LANES)?);
    let tangents = !run.tangents.is_empty();
    if posed.method == Method::Linear && !in_lanes.is_empty() {
        gather::<L>(&[], run.tangents, order, out)?;
        return skin_sorted::<L>(blocks, in_lanes, posed.matrices, tangents, out);
    }
    // In a pass of its own, since a blended matrix leaves no registers for it.
    if order.is_empty() {
        transpose::<L>(run, out);
    } else {
        gather::<L>(run.vertices, run.tangents, order, out)?;
    }
    // A loop for each step, so that each keeps its sums in registers.
    macro_rules! for_blocks {
        (|$weights:ident, $block:ident| $work:expr) => {
            L::kernel(
                #[inline(always)]
                || {
                    let (blocks, out) = (blocks, &mut *out);
                    for (index, $block) in out.iter_mut().enumerate() {
                        let $weights = blocks.weights(index)?;
                        $work;
                    }
                    Some(())
                },
            )
        };
    }
    let (matrices, duals) = (posed.matrices, posed.duals);
    match posed.method {
        Method::Dual(Stretch::Uniform(scale)) if (scale - 1.0).abs() < 1e-6 => {}
        Method::Dual(Stretch::Uniform(scale)) => {
            for block in &mut *out {
                block.position = Vec3::load(&block.position).scaled(L::splat(scale)).rows();
            }
            if scale < 0.0 {
                let rows = out.iter_mut().flat_map(|block| block.normal.iter_mut().chain(&mut block.tangent));
                rows.for_each(|row| row.0 = row.0.map(|value| -value));
            }
        }
        _ => for_blocks!(|weights, block| {
            let matrix = linear(weights, matrices)?;
            transform::<L>(&matrix, [Vec3::load(&block.position), Vec3::load(&block.normal)], tangents, block)
        })?,
    }
    if posed.method != Method::Linear {
        for_blocks!(|weights, block| move_rigidly::<L>(&dual(weights, duals)?.motion(), tangents, block))?;
    }
    Some(())
}

/// Linear skinning of blocks that need no transposing. A sorted mesh has only shared joints.
#[inline(always)]
fn skin_sorted<L: Lanes>(
    Blocks { blocks, joints, weights, .. }: Blocks,
    in_lanes: &[SortedBlock],
    palette: &[Padded],
    tangents: bool,
    out: &mut [Skinned],
) -> Option<()> {
    L::kernel(
        #[inline(always)]
        move || {
            let weights = weights.get(..joints.len())?;
            for ((SkinBlock(span), SortedBlock([position, normal])), out) in
                blocks.iter().zip(in_lanes).zip(out)
            {
                let matrix =
                    shared_matrix::<L>(joints.get(span.range())?, weights.get(span.range())?, palette)?;
                transform(&matrix, [Vec3::load(position), Vec3::load(normal)], tangents, out);
            }
            Some(())
        },
    )
}

#[inline(always)]
fn transpose<L: Lanes>(run: Run, out: &mut [Skinned]) {
    for (vertices, out) in run.vertices.as_chunks::<LANES>().0.iter().zip(&mut *out) {
        let [a, b, c, d, e, f, g, h]: &[Row; LANES] = bytemuck::cast_ref(vertices);
        let [x, y, z, nx, ny, nz, ..] = L::load_transposed([a, b, c, d, e, f, g, h]);
        (out.position, out.normal) = (Vec3 { x, y, z }.rows(), Vec3 { x: nx, y: ny, z: nz }.rows());
    }
    for ([a, b, c, d, e, f, g, h], out) in run.tangents.as_chunks().0.iter().zip(out) {
        out.tangent = bytemuck::cast(L::gather([&a.0, &b.0, &c.0, &d.0, &e.0, &f.0, &g.0, &h.0]));
    }
}

/// As [`transpose`], in another `order`.
#[inline(always)]
fn gather<L: Lanes>(
    vertices: &[Vertex],
    tangents: &[Tangent],
    order: &[SortedVertex],
    out: &mut [Skinned],
) -> Option<()> {
    #[inline(always)]
    fn eight<'v, T>(values: &'v [T], order: &[SortedVertex; LANES]) -> Option<[&'v T; LANES]> {
        let mut eight = [values.first()?; LANES];
        for (value, vertex) in eight.iter_mut().zip(order) {
            *value = values.get(usize::from(vertex.0))?;
        }
        Some(eight)
    }
    outlined!({
        let (vertices, tangents): (&[Row], &[[f32; 4]]) =
            (bytemuck::cast_slice(vertices), bytemuck::cast_slice(tangents));
        for (order, out) in order.as_chunks().0.iter().zip(&mut *out).take(vertices.len()) {
            let [x, y, z, nx, ny, nz, ..] = L::load_transposed(eight(vertices, order)?);
            (out.position, out.normal) = (Vec3 { x, y, z }.rows(), Vec3 { x: nx, y: ny, z: nz }.rows());
        }
        for (order, out) in order.as_chunks().0.iter().zip(out).take(tangents.len()) {
            out.tangent = bytemuck::cast(L::gather(eight(tangents, order)?));
        }
        Some(())
    })
}

#[inline(always)]
fn transform<L: Lanes>(
    matrix: &Affine<L>,
    [position, normal]: [Vec3<L>; 2],
    tangents: bool,
    block: &mut Skinned,
) {
    block.position = matrix.point(position).rows();
    // The cofactors times the normal: the inverse transpose, but for the determinant.
    let (Vec3 { x, y, z }, a, b, c) = (normal, matrix.column(0), matrix.column(1), matrix.column(2));
    let inner = Vec3 { x: b.x.mul_sub(z, c.x * y), y: b.y.mul_sub(z, c.y * y), z: b.z.mul_sub(z, c.z * y) };
    let across = b.cross(c);
    let (Vec3 { x, y, z }, handedness) = (plus_cross(across.scaled(x), a, inner), a.dot(across).sign());
    block.normal = Vec3 { x: x ^ handedness, y: y ^ handedness, z: z ^ handedness }.rows();
    if tangents {
        let [direction @ .., sign] = &mut block.tangent;
        (*direction, *sign) =
            (matrix.vector(Vec3::load(direction)).rows(), (L::load(sign) ^ handedness).row());
    }
}

#[inline(always)]
fn move_rigidly<L: Lanes>(motion: &Motion<L>, tangents: bool, block: &mut Skinned) {
    block.position = motion.point(Vec3::load(&block.position)).rows();
    block.normal = motion.vector(Vec3::load(&block.normal)).rows();
    if tangents {
        let [direction @ .., _] = &mut block.tangent;
        *direction = motion.vector(Vec3::load(direction)).rows();
    }
}

#[inline(always)]
fn linear<L: Lanes>(weights: Weights, palette: &[Padded]) -> Option<Affine<L>> {
    match weights {
        Weights::Rigid => Some(Affine::splat(matrix(palette.first()?))),
        Weights::Shared(joints, weights) => shared_matrix(joints, weights, palette),
        Weights::Own(influences) => {
            // Out of line, or its many pointers would push those of the common case out of their registers.
            let sums = L::kernel(
                #[inline(always)]
                move || match influences.as_array::<LANES>() {
                    Some(fours) => own_matrices::<L, 1>(fours, palette),
                    None => own_matrices::<L, 2>(influences, palette),
                },
            );
            let sums: &[Padded; LANES] = sums.as_ref()?;
            let [a, b, c, d, e, f, g, h] = sums;
            let upper = L::load_transposed([&a[0], &b[0], &c[0], &d[0], &e[0], &f[0], &g[0], &h[0]]);
            let lower = L::load_transposed([&a[1], &b[1], &c[1], &d[1], &e[1], &f[1], &g[1], &h[1]]);
            let [[x, y], [z, _]]: [[[L; 4]; 2]; 2] = bytemuck::cast([upper, lower]);
            Some(Affine([x, y, z]))
        }
    }
}

#[inline(always)]
fn shared_matrix<L: Lanes>(
    joints: &[SharedJoint],
    weights: &[SharedWeights],
    palette: &[Padded],
) -> Option<Affine<L>> {
    let mut terms = joints.iter().zip(weights);
    let (first, weight) = terms.next()?;
    let mut sum = Affine::<L>::splat(matrix(palette.get(usize::from(first.0))?));
    for value in sum.0.as_flattened_mut() {
        *value = *value * L::load(&weight.0);
    }
    for (joint, weight) in terms {
        let (rows, weight) = (matrix(palette.get(usize::from(joint.0))?), L::load(&weight.0));
        for (sum, &value) in sum.0.as_flattened_mut().iter_mut().zip(rows.as_flattened()) {
            *sum = L::splat(value).mul_add(weight, *sum);
        }
    }
    Some(sum)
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
            let (first, weight) = (joints.first()?, weights.first()?);
            let mut sum = DualSum::splat(palette.get(usize::from(first.0))?).scaled(L::load(&weight.0));
            for (index, joint) in (1..).zip(&joints[1..]) {
                let weight = weights.get(index)?;
                sum = sum.plus(DualSum::splat(palette.get(usize::from(joint.0))?), L::load(&weight.0));
            }
            Some(sum)
        }
        Weights::Own(influences) => L::kernel(
            #[inline(always)]
            move || own_duals(influences, palette),
        ),
    }
}

#[inline(always)]
fn own_duals<L: Lanes>(influences: &[Influences], palette: &[Row]) -> Option<DualSum<L>> {
    let (fours, mut sum) = (influences.len() / LANES, DualSum::new([L::zero(); 8]));
    for four in 0..fours {
        let mut own = [influences.first()?; LANES];
        for (lane, own) in own.iter_mut().enumerate() {
            *own = influences.get(lane * fours + four)?;
        }
        let [a, b, c, d, e, f, g, h] = own;
        let weights = L::gather([
            &a.weights, &b.weights, &c.weights, &d.weights, &e.weights, &f.weights, &g.weights, &h.weights,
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
