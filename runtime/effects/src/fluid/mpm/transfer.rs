//! Between particles and the 27 nodes around each, by moving least squares (Hu and others, 2018).
//!
//! A node is four floats, so a particle's row of three nodes fits two sets of lanes.

use sinew_formats::Row;
use sinew_formats::records::LANES;
use sinew_lanes::{Lanes, Vec3};
use sinew_physics::matrix::Matrix;

use crate::fluid::cells::{Cells, Chunk, parts, read, write};
use crate::fluid::drops::BULK;
use crate::fluid::sample::{index_of, integers, nearest_cell, to_quads};
use crate::fluid::scatter::Window;

/// The quadratic B-splines of eight particles.
pub(super) struct Stencil<L> {
    /// Of the lowest node.
    indices: [u32; LANES],
    /// From the middle node.
    offset: Vec3<L>,
    /// Along each axis.
    weights: [[Row; 3]; 3],
    row: usize,
    plane: usize,
}

/// All ones in the first node of a pair.
#[inline(always)]
fn first_half<L: Lanes>() -> L {
    L::zero().less(L::load(&Row([1.0, 1.0, 1.0, 1.0, 0.0, 0.0, 0.0, 0.0])))
}

impl<L: Lanes> Stencil<L> {
    #[inline(always)]
    pub(super) fn new(cells: &Cells, place: Vec3<L>) -> Self {
        let (middle, half, mut weights) = (nearest_cell(place), L::splat(0.5), [[Row::default(); 3]; 3]);
        let offset = place - middle;
        for (weights, offset) in weights.iter_mut().zip(parts(offset)) {
            let (before, after) = (half - offset, half + offset);
            *weights = [
                (before * before * half).row(),
                offset.neg_mul_add(offset, L::splat(0.75)).row(),
                (after * after * half).row(),
            ];
        }
        let indices = integers(index_of(cells, middle - Vec3::splat([1.0; 3])));
        Self { indices, offset, weights, row: 4 * cells.row, plane: 4 * cells.plane }
    }

    /// One particle's weights along X, for the first two nodes and for the third.
    #[inline(always)]
    fn across(&self, lane: usize) -> [L; 2] {
        let [first, second, third] = &self.weights[0];
        [
            first_half::<L>().select(L::splat(first.0[lane]), L::splat(second.0[lane])),
            L::splat(third.0[lane]) & first_half(),
        ]
    }

    /// The floats from a particle's first node to its last, and the one after that.
    #[inline(always)]
    fn span(&self) -> usize {
        2 * self.plane + 2 * self.row + 16
    }

    /// Adds the momentum and the mass of some `lanes`, whose velocity changes from node to node by the `affine` columns.
    #[inline(always)]
    pub(super) fn scatter(
        &self,
        window: &mut Window,
        lanes: core::ops::Range<usize>,
        velocity: Vec3<L>,
        affine: Matrix<L>,
    ) -> Option<()> {
        let (mass, zero, Matrix([x, y, z])) = (L::splat(BULK), L::zero(), affine);
        let lowest = (velocity - affine.times(self.offset + Vec3::splat([1.0; 3]))).scaled(mass);
        let mut quads = [[[0.0; 4]; LANES]; 4];
        for (quads, (it, last)) in quads.iter_mut().zip([
            (lowest, mass),
            (x.scaled(mass), zero),
            (y.scaled(mass), zero),
            (z.scaled(mass), zero),
        ]) {
            *quads = to_quads([it.x, it.y, it.z, last]);
        }
        let mut shares = [[Row::default(); 3]; 3];
        for (shares, deep) in shares.iter_mut().zip(&self.weights[2]) {
            for (share, up) in shares.iter_mut().zip(&self.weights[1]) {
                *share = (L::load(deep) * L::load(up)).row();
            }
        }
        for lane in lanes {
            let lane = lane % LANES;
            let first = 4 * (self.indices[lane] as usize).checked_sub(window.first)?;
            let (nodes, [near, far]) =
                (window.floats.get_mut(first..)?.get_mut(..self.span())?, self.across(lane));
            let (lowest, right) = (L::twice(&quads[0][lane]), L::twice(&quads[1][lane]));
            let (up, deep) = (L::twice(&quads[2][lane]), L::twice(&quads[3][lane]));
            let mut corner =
                [(lowest + (right & first_half::<L>().not())) * near, (lowest + right + right) * far];
            let (up, deep) = ([up * near, up * far], [deep * near, deep * far]);
            for (k, shares) in shares.iter().enumerate() {
                let mut value = corner;
                for (j, share) in shares.iter().enumerate() {
                    let (row, share) =
                        (pairs_mut(nodes, k * self.plane + j * self.row)?, L::splat(share.0[lane]));
                    let sums =
                        [value[0].mul_add(share, read(&row[0])), value[1].mul_add(share, read(&row[1]))];
                    write(&mut row[0], sums[0]);
                    write(&mut row[1], sums[1]);
                    value = [value[0] + up[0], value[1] + up[1]];
                }
                corner = [corner[0] + deep[0], corner[1] + deep[1]];
            }
        }
        Some(())
    }

    /// The velocity of `nodes` at the particles, its gradient by columns, and the mass.
    #[inline(always)]
    pub(super) fn gather(&self, nodes: &[f32]) -> Option<(Vec3<L>, Matrix<L>, L)> {
        // For each particle the sum, and the moments about its middle node. Their halves have yet to be added.
        let mut sums = [[Row::default(); LANES]; 4];
        #[expect(clippy::needless_range_loop, reason = "the lane picks from several arrays")]
        for lane in 0..LANES {
            let nodes = nodes.get(4 * self.indices[lane] as usize..)?.get(..self.span())?;
            let [low, middle, high] =
                [self.weights[1][0].0[lane], self.weights[1][1].0[lane], self.weights[1][2].0[lane]];
            let (mut whole, mut up, mut deep) = ([L::zero(); 2], [L::zero(); 2], [L::zero(); 2]);
            for (k, weight) in self.weights[2].iter().enumerate() {
                let (first, weight) = (k * self.plane, L::splat(weight.0[lane]));
                let rows = [
                    pairs(nodes, first)?,
                    pairs(nodes, first + self.row)?,
                    pairs(nodes, first + 2 * self.row)?,
                ];
                for half in 0..2 {
                    let (below, above) = (
                        read::<L>(&rows[0][half]) * L::splat(low),
                        read::<L>(&rows[2][half]) * L::splat(high),
                    );
                    let column = read::<L>(&rows[1][half]).mul_add(L::splat(middle), below + above) * weight;
                    (whole[half], up[half]) =
                        (whole[half] + column, (above - below).mul_add(weight, up[half]));
                    deep[half] = [deep[half] - column, deep[half], deep[half] + column][k];
                }
            }
            let [near, far] = self.across(lane);
            let (first_two, third) = (whole[0] * near, whole[1] * far);
            (sums[0][lane], sums[1][lane]) =
                ((first_two + third).row(), (third - (first_two & first_half())).row());
            (sums[2][lane], sums[3][lane]) =
                (up[0].mul_add(near, up[1] * far).row(), deep[0].mul_add(near, deep[1] * far).row());
        }
        let ((velocity, mass), mut columns) = (added::<L>(&sums[0]), [Vec3::zero(); 3]);
        for (axis, offset) in parts(self.offset).into_iter().enumerate() {
            columns[axis] = velocity.mul_add(-offset, added::<L>(&sums[axis + 1]).0).scaled(L::splat(4.0));
        }
        Some((velocity, Matrix(columns), mass))
    }
}

#[inline(always)]
fn added<L: Lanes>([a, b, c, d, e, f, g, h]: &[Row; LANES]) -> (Vec3<L>, L) {
    let [x, y, z, w, other_x, other_y, other_z, other_w] = L::load_transposed([a, b, c, d, e, f, g, h]);
    (Vec3 { x: x + other_x, y: y + other_y, z: z + other_z }, w + other_w)
}

#[inline(always)]
fn pairs(nodes: &[f32], first: usize) -> Option<&[Chunk; 2]> {
    Some(bytemuck::cast_ref::<[f32; 16], _>(nodes.get(first..first + 16)?.try_into().ok()?))
}

#[inline(always)]
fn pairs_mut(nodes: &mut [f32], first: usize) -> Option<&mut [Chunk; 2]> {
    Some(bytemuck::cast_mut::<[f32; 16], _>(nodes.get_mut(first..first + 16)?.try_into().ok()?))
}
