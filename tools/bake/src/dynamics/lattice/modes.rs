//! A lattice's fastest swing, which limits its step, and its slowest, which its damping is measured by.
//!
//! All is for a Young's modulus and a density of 1, in radians a second.

use faer::linalg::solvers::Solve;
use faer::sparse::{SparseColMat, Triplet};
use faer::{Mat, Side};
use glam::{DMat3, DVec3};
use sinew_source::soft::Lattice;
use sinew_source::{Error, Result};

/// Tetrahedra keep Lamé's first parameter to themselves up to this many shear moduli, which is a Poisson's ratio of 0.3.
const MOST_OWN: f64 = 1.5;
const TETRAHEDRA: [[usize; 4]; 5] = [[1, 0, 3, 5], [2, 0, 3, 6], [4, 0, 5, 6], [7, 3, 5, 6], [0, 3, 5, 6]];

pub(super) struct Elasticity {
    pub shear: f64,
    pub own_lame: f64,
    pub cell_lame: f64,
    /// Between each two corners of a cell that isn't mirrored, for each unit of its volume.
    stiffness: [[DMat3; 8]; 8],
}

fn outer(a: DVec3, b: DVec3) -> DMat3 {
    DMat3::from_cols(a * b.x, a * b.y, a * b.z)
}

/// The volume whose mass each point has.
pub(super) fn point_volumes(lattice: &Lattice) -> Vec<f64> {
    let mut volumes: Vec<f64> = vec![0.0; lattice.places().len()];
    lattice
        .cells()
        .iter()
        .for_each(|cell| cell.corners.iter().for_each(|&point| volumes[point] += cell.volume / 8.0));
    volumes
}

impl Elasticity {
    pub fn new(poissons_ratio: f64, cell_size: DVec3) -> Self {
        let shear: f64 = 0.5 / (1.0 + poissons_ratio);
        let lame: f64 = 2.0 * shear * poissons_ratio / (1.0 - 2.0 * poissons_ratio);
        // Beyond that their part fades, since they measure volume only to first order.
        let own_lame: f64 =
            if lame <= MOST_OWN * shear * (1.0 + 1e-6) { lame } else { (MOST_OWN * shear).powi(2) / lame };
        let (mut stiffness, mut means) = ([[DMat3::ZERO; 8]; 8], [DVec3::ZERO; 8]);
        for corners in TETRAHEDRA {
            let [a, b, c, d] = corners
                .map(|it| DVec3::from_array([0, 1, 2].map(|axis| (it >> axis & 1) as f64)) * cell_size);
            let edges = DMat3::from_cols(b - a, c - a, d - a);
            let (share, DMat3 { x_axis, y_axis, z_axis }) = (
                edges.determinant().abs() / (6.0 * cell_size.element_product()),
                edges.inverse().transpose(),
            );
            let gradients = corners.into_iter().zip([-x_axis - y_axis - z_axis, x_axis, y_axis, z_axis]);
            for (row, own) in gradients.clone() {
                means[row] += own * share;
                for (column, other) in gradients.clone() {
                    let of_shear: DMat3 = outer(other, own) + DMat3::IDENTITY * own.dot(other);
                    stiffness[row][column] += (outer(own, other) * own_lame + of_shear * shear) * share;
                }
            }
        }
        for (row, column) in (0..8).flat_map(|row| (0..8).map(move |column| (row, column))) {
            stiffness[row][column] += outer(means[row], means[column]) * (lame - own_lame);
        }
        Self { shear, own_lame, cell_lame: lame - own_lame, stiffness }
    }

    /// That of a lone cell, which no lattice of such cells exceeds. It is found by the power method.
    pub fn fastest(&self) -> f64 {
        let mut shape: [DVec3; 8] = std::array::from_fn(|it| {
            DVec3::from_array([1.0, 2.0, 3.0].map(|k| libm::sin(k * (it * it + 1) as f64)))
        });
        let mut size: f64 = 0.0;
        for _ in 0..1000 {
            let forces: [DVec3; 8] =
                self.stiffness.map(|row| row.iter().zip(shape).map(|(part, way)| *part * way).sum());
            size = forces.iter().map(|it| it.length_squared()).sum::<f64>().sqrt();
            shape = forces.map(|force| force / size);
        }
        (8.0 * size).sqrt()
    }

    /// By a few inverse iterations, from loads that move all of the lattice. With `of_bulk` it is the swing that matches the
    /// mean sag of all the mass along all axes, which a flimsy tip hardly changes.
    pub fn slowest(&self, lattice: &Lattice, pinned: &[bool], of_bulk: bool) -> Result<f64> {
        let (masses, is_free) = (point_volumes(lattice), !pinned.contains(&true));
        let centre: DVec3 =
            lattice.places().iter().zip(&masses).map(|(place, mass)| place * mass).sum::<DVec3>()
                / lattice.volume();
        let arms = Vec::from_iter(lattice.places().iter().map(|place| place - centre));
        // It keeps the matrix from being singular where the lattice can move as a whole.
        let shift: f64 = 1e-8 / arms.iter().map(|arm| arm.length_squared()).fold(0.0, f64::max);
        let failed =
            |cause: &dyn std::fmt::Debug| Error::new(format!("its slowest swing can't be found: {cause:?}"));
        let entries = self.entries(lattice, pinned, &masses, shift);
        let matrix = SparseColMat::try_new_from_triplets(3 * arms.len(), 3 * arms.len(), &entries)
            .map_err(|it| failed(&it))?;
        let factors = matrix.sp_cholesky(Side::Lower).map_err(|it| failed(&it))?;
        let squared = |axis: DVec3| {
            let bend =
                |arm: &DVec3| if is_free { arm.length_squared() + arm.element_sum().powi(2) } else { 1.0 };
            let (mut shape, mut quotient) = (Vec::from_iter(arms.iter().map(|arm| axis * bend(arm))), 0.0);
            for _ in 0..if is_free { 6 } else { 2 } {
                if is_free {
                    remove_rigid_motion(&mut shape, &arms, &masses);
                }
                let loads = Vec::from_iter(
                    (0..arms.len()).map(|it| if pinned[it] { DVec3::ZERO } else { shape[it] * masses[it] }),
                );
                let mut found = Mat::<f64>::from_fn(3 * arms.len(), 1, |row, _| loads[row / 3][row % 3]);
                factors.solve_in_place(found.as_mut());
                shape = found.col_as_slice(0).chunks(3).map(DVec3::from_slice).collect();
                let work: f64 = shape.iter().zip(&loads).map(|(way, load)| way.dot(*load)).sum();
                if of_bulk {
                    return loads.iter().map(|load| load.length()).sum::<f64>() / work;
                }
                let inertia: f64 =
                    shape.iter().zip(&masses).map(|(way, mass)| way.length_squared() * mass).sum();
                quotient = work / inertia;
                shape.iter_mut().for_each(|way| *way /= inertia.sqrt());
            }
            quotient
        };
        let squares = DVec3::from(DVec3::AXES.map(squared));
        Ok(if of_bulk { 3.0 / squares.recip().element_sum() } else { squares.min_element() }.sqrt())
    }

    /// The lower half of the stiffness matrix plus `shift` times the masses. A pin is tied to nothing else.
    fn entries(
        &self,
        lattice: &Lattice,
        pinned: &[bool],
        masses: &[f64],
        shift: f64,
    ) -> Vec<Triplet<usize, usize, f64>> {
        let own =
            |row: usize| Triplet::new(row, row, if pinned[row / 3] { 1.0 } else { shift * masses[row / 3] });
        let mut entries = Vec::from_iter((0..3 * masses.len()).map(own));
        for cell in lattice.cells() {
            let sign = |axis: usize| if axis == 0 && cell.is_mirrored { -1.0 } else { 1.0 };
            for (first, second) in (0..24).flat_map(|first| (0..24).map(move |second| (first, second))) {
                let [row, column] = [first, second].map(|it: usize| 3 * cell.corners[it / 3] + it % 3);
                let value: f64 = self.stiffness[first / 3][second / 3].col(second % 3)[first % 3];
                if row >= column && value != 0.0 && !pinned[row / 3] && !pinned[column / 3] {
                    entries.push(Triplet::new(
                        row,
                        column,
                        value * cell.volume * sign(first % 3) * sign(second % 3),
                    ));
                }
            }
        }
        entries
    }
}

/// `arms` are from the centre of mass.
fn remove_rigid_motion(shape: &mut [DVec3], arms: &[DVec3], masses: &[f64]) {
    let (mut momentum, mut turning, mut inertia) = (DVec3::ZERO, DVec3::ZERO, DMat3::ZERO);
    for ((&way, &arm), &mass) in shape.iter().zip(arms).zip(masses) {
        (momentum, turning) = (momentum + way * mass, turning + arm.cross(way) * mass);
        inertia += (DMat3::IDENTITY * arm.length_squared() - outer(arm, arm)) * mass;
    }
    let (velocity, spin) = (momentum / masses.iter().sum::<f64>(), inertia.inverse() * turning);
    shape.iter_mut().zip(arms).for_each(|(way, &arm)| *way -= velocity + spin.cross(arm));
}
