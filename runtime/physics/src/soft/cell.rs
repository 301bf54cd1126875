//! The forces in eight cells: co-rotated linear tetrahedra, five of which share one rotation.
//!
//! The rotation is always a proper one, so a cell that is flat or inside out is pushed back to its shape.

use sinew_formats::records::lattice::MaterialRecord;
use sinew_lanes::{Lanes, Vec3, outlined};

use super::material::{self, Flow, Symmetric};
use crate::matrix::{Matrix, reciprocal};

/// The corners that the middle tetrahedron joins, and those that have one of their own.
const EVEN: [usize; 4] = [0, 3, 5, 6];
const ODD: [usize; 4] = [1, 2, 4, 7];
/// Keeps the axes of a cell that has shrunk to a line or a point from being zero.
const NUDGES: [[f32; 3]; 2] = [[1e-9, 1.3e-12, 1.7e-12], [1.9e-12, 1e-9, 1.1e-12]];
/// A cell that is distorted beyond this holds its volume less firmly, since its step would otherwise be too long.
const MOST_DISTORTION: f32 = 4.2;

/// The rows that eight cells of a material that can yield remember: each tetrahedron's [`Flow`], and then the change of
/// volume that stays.
pub(super) const MEMORY_ROWS: usize = 36;

pub(super) struct Cells<L> {
    /// One over their size at rest, negative along a mirrored axis.
    inverse_size: [L; 3],
    /// A sixth of the volume of their material.
    sixth: L,
}

/// The corners on the far side along `axis`, less those on the near side.
#[inline(always)]
fn across<L: Lanes>(corners: &[Vec3<L>; 8], among: [usize; 4], axis: usize) -> Vec3<L> {
    let [a, b, c, d] = by_side(among, axis);
    (corners[c] - corners[a]) + (corners[d] - corners[b])
}

/// The two corners on the near side, and then the two on the far side.
#[inline(always)]
const fn by_side([a, b, c, d]: [usize; 4], axis: usize) -> [usize; 4] {
    match (a >> axis & 1, b >> axis & 1, c >> axis & 1) {
        (0, 0, _) => [a, b, c, d],
        (0, _, 0) => [a, c, b, d],
        (0, ..) => [a, d, b, c],
        _ => [b, c, a, d],
    }
}

/// The opposite of [`across`]: draws the two sides together.
#[inline(always)]
fn pull<L: Lanes>(forces: &mut [Vec3<L>; 8], among: [usize; 4], axis: usize, tension: Vec3<L>) {
    let [a, b, c, d] = by_side(among, axis);
    (forces[a], forces[b]) = (forces[a] + tension, forces[b] + tension);
    (forces[c], forces[d]) = (forces[c] - tension, forces[d] - tension);
}

#[inline(always)]
fn strain_of<L: Lanes>([x, y, z]: [Vec3<L>; 3], [of_x, of_y, of_z]: [L; 3]) -> Symmetric<L> {
    let half = L::splat(0.5);
    let [half_x, half_y, half_z] = [of_x * half, of_y * half, of_z * half];
    [
        x.x.mul_sub(of_x, L::one()),
        y.y.mul_sub(of_y, L::one()),
        z.z.mul_sub(of_z, L::one()),
        x.y.mul_add(half_x, y.x * half_y),
        x.z.mul_add(half_x, z.x * half_z),
        y.z.mul_add(half_y, z.y * half_z),
    ]
}

/// Adds a matrix's cofactors to it, at a size at which that makes its axes more alike. It doesn't turn them.
#[inline(always)]
fn evened<L: Lanes>(matrix: Matrix<L>, size: L) -> Matrix<L> {
    let (Matrix([x, y, z]), shrink) = (matrix, L::one() / size.max(L::splat(1e-15)));
    let matrix = Matrix([x.scaled(shrink), y.scaled(shrink), z.scaled(shrink)]);
    matrix.plus(matrix.cofactors())
}

/// A deformation plus its cofactors has no strain but a change of size, to first order. So making that sum's axes square
/// gives the nearest rotation, with nothing to remember. Only a cell that is much deformed needs more rounds.
#[inline(always)]
fn rotation_of<L: Lanes>(deformation: Matrix<L>, volume: L) -> Matrix<L> {
    let Matrix([x, y, z]) = deformation;
    let (mut first, mut second, squared) = (x + y.cross(z), y + z.cross(x), deformation.squared());
    let is_far = volume.less(L::splat(0.3)) | L::splat(5.0).less(squared);
    if is_far.any() {
        let Matrix([x, y, _]) = outlined!({
            // At this size the first round turns a cell that is inside out along its shortest axis.
            let mut even = evened(deformation, squared.sqrt());
            for _ in 0..6 {
                even = evened(even, (even.squared() * L::splat(1.0 / 3.0)).sqrt());
            }
            even
        });
        (first, second) = (Vec3::select(is_far, x, first), Vec3::select(is_far, y, second));
    }
    let (first, second) = (first + Vec3::splat(NUDGES[0]), second + Vec3::splat(NUDGES[1]));
    let third = first.cross(second);
    let first = first.scaled(L::one() / first.length().max(L::splat(1e-20)));
    let third = third.scaled(L::one() / third.length().max(L::splat(1e-20)));
    Matrix([first, third.cross(first), third])
}

impl<L: Lanes> Cells<L> {
    /// `volumes` are negative for mirrored cells.
    #[inline(always)]
    pub(super) fn new([x, y, z]: [L; 3], volumes: L) -> Self {
        Self { inverse_size: [x ^ volumes.sign(), y, z], sixth: volumes.abs() * L::splat(1.0 / 6.0) }
    }

    /// The mean of the five tetrahedra's deformations.
    #[inline(always)]
    fn deformation(&self, corners: &[Vec3<L>; 8]) -> Matrix<L> {
        let mut columns = [Vec3::zero(); 3];
        for (axis, column) in columns.iter_mut().enumerate() {
            let sum = across(corners, EVEN, axis).mul_add(L::splat(2.0), across(corners, ODD, axis));
            *column = sum.scaled(self.inverse_size[axis] * L::splat(1.0 / 6.0));
        }
        Matrix(columns)
    }

    /// On each corner. A material that can yield needs `memory`.
    #[inline(always)]
    pub(super) fn forces(
        &self,
        material: &MaterialRecord,
        places: &[Vec3<L>; 8],
        mut memory: Option<&mut [L; MEMORY_ROWS]>,
    ) -> [Vec3<L>; 8] {
        let mut corners = [Vec3::zero(); 8];
        for corner in 1..8 {
            corners[corner] = places[corner] - places[0];
        }
        let Matrix([x, y, z]) = self.deformation(&corners);
        let volume = x.dot(y.cross(z));
        let rotation = rotation_of(Matrix([x, y, z]), volume);
        for corner in &mut corners[1..] {
            *corner = rotation.transposed_times(*corner);
        }
        let stretch = Matrix([
            rotation.transposed_times(x),
            rotation.transposed_times(y),
            rotation.transposed_times(z),
        ]);

        let mut swelling = L::zero();
        if material.cell_lame != 0.0 {
            swelling = volume - L::one() - memory.as_ref().map_or(L::zero(), |it| it[MEMORY_ROWS - 1]);
        }
        let mut tetrahedra = Tetrahedra {
            cells: self,
            material,
            corners: &corners,
            of_cell: swelling * swelling * L::splat(material.cell_lame),
            memory: memory.as_mut().map(|it| it.as_chunks_mut().0),
            flowed: L::zero(),
            forces: [Vec3::zero(); 8],
        };
        tetrahedra.add_middle();
        tetrahedra.add_corner::<1>();
        tetrahedra.add_corner::<2>();
        tetrahedra.add_corner::<4>();
        tetrahedra.add_corner::<7>();
        let Tetrahedra { flowed, mut forces, .. } = tetrahedra;
        if let Some([.., kept]) = memory {
            let flowed = swelling * flowed * L::splat(0.2);
            (*kept, swelling) = (*kept + flowed, swelling - flowed);
        }

        let mut shared = counter_torque(&corners, &forces, stretch);
        if material.cell_lame != 0.0 {
            let cofactors = stretch.cofactors();
            let distortion = stretch.squared().mul_add(L::splat(0.25), cofactors.squared());
            let firmness = L::splat(MOST_DISTORTION) / distortion.max(L::splat(MOST_DISTORTION));
            let pressure = swelling * firmness * self.sixth * L::splat(6.0 * material.cell_lame);
            for (shared, cofactor) in shared.iter_mut().zip(cofactors.0) {
                *shared = cofactor.mul_add(pressure, *shared);
            }
        }
        for (axis, shared) in shared.into_iter().enumerate() {
            let tension = shared.scaled(self.inverse_size[axis] * L::splat(1.0 / 6.0));
            pull(&mut forces, EVEN, axis, tension + tension);
            pull(&mut forces, ODD, axis, tension);
        }
        for force in &mut forces {
            *force = rotation.times(*force);
        }
        forces
    }
}

/// The stress, times the volume, that comes from the rotation's own dependence on the corners. It cancels the torque of
/// `forces`, with which a dented body would turn by itself.
#[inline(always)]
fn counter_torque<L: Lanes>(
    corners: &[Vec3<L>; 8],
    forces: &[Vec3<L>; 8],
    stretch: Matrix<L>,
) -> [Vec3<L>; 3] {
    let mut torque = corners[1].cross(forces[1]);
    for corner in 2..8 {
        torque = torque + corners[corner].cross(forces[corner]);
    }
    let Matrix([x, y, z]) = stretch;
    // The transpose of the matrix that takes a skew stress to its torque.
    let lever = Matrix([
        Vec3 { x: y.y + z.z, y: -x.y, z: -x.z },
        Vec3 { x: -y.x, y: x.x + z.z, z: -y.z },
        Vec3 { x: -z.x, y: -z.y, z: x.x + y.y },
    ]);
    let cofactors = lever.cofactors();
    // Where a cell is inside out or drawn out, the exact stress would grow without bound. It is held back there.
    let least = cofactors.squared().sqrt() * (stretch.squared() * L::splat(0.08)).max(L::splat(0.5));
    let determinant = lever.0[0].dot(cofactors.0[0]).max(least);
    let Vec3 { x, y, z } = cofactors.times(torque).scaled(reciprocal(determinant));
    [
        Vec3 { x: L::zero(), y: z, z: -y },
        Vec3 { x: -z, y: L::zero(), z: x },
        Vec3 { x: y, y: -x, z: L::zero() },
    ]
}

/// The tetrahedra of eight cells, along the cells' own axes.
struct Tetrahedra<'t, L> {
    cells: &'t Cells<L>,
    material: &'t MaterialRecord,
    corners: &'t [Vec3<L>; 8],
    of_cell: L,
    memory: Option<&'t mut [Flow<L>]>,
    /// The sum of the shares of their strains that have just flowed.
    flowed: L,
    forces: [Vec3<L>; 8],
}

impl<L: Lanes> Tetrahedra<'_, L> {
    /// Along the three edges, for a sixth of the cell's volume.
    #[inline(always)]
    fn tensions(&mut self, number: usize, mut strain: Symmetric<L>) -> [Vec3<L>; 3] {
        if let Some(memory) = &mut self.memory {
            self.flowed =
                self.flowed + material::flow(self.material, &mut strain, self.of_cell, &mut memory[number]);
        }
        let Matrix([x, y, z]) = Matrix::symmetric(material::stress(self.material, &strain));
        let Cells { inverse_size: [of_x, of_y, of_z], sixth } = *self.cells;
        [x.scaled(of_x * sixth), y.scaled(of_y * sixth), z.scaled(of_z * sixth)]
    }

    /// It has twice the volume of the others, and each pair of its corners half the say.
    #[inline(always)]
    fn add_middle(&mut self) {
        let (corners, [x, y, z], half) = (self.corners, self.cells.inverse_size, L::splat(0.5));
        let edges = [across(corners, EVEN, 0), across(corners, EVEN, 1), across(corners, EVEN, 2)];
        let [x, y, z] = self.tensions(4, strain_of(edges, [x * half, y * half, z * half]));
        pull(&mut self.forces, EVEN, 0, x);
        pull(&mut self.forces, EVEN, 1, y);
        pull(&mut self.forces, EVEN, 2, z);
    }

    #[inline(always)]
    fn add_corner<const CORNER: usize>(&mut self) {
        let mut edges = [Vec3::zero(); 3];
        for (axis, edge) in edges.iter_mut().enumerate() {
            *edge = self.corners[CORNER | 1 << axis] - self.corners[CORNER & !(1 << axis)];
        }
        let tensions = self.tensions(CORNER / 2, strain_of(edges, self.cells.inverse_size));
        for (axis, tension) in tensions.into_iter().enumerate() {
            let [near, far] = [CORNER & !(1 << axis), CORNER | 1 << axis];
            (self.forces[near], self.forces[far]) = (self.forces[near] + tension, self.forces[far] - tension);
        }
    }
}
