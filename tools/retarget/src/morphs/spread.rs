//! Spreading the corrections of a few vertices over a surface, as in Sorkine and others, "Laplacian
//! Surface Editing" (2004): the field that meets them and has the least Laplacian.

use std::collections::{BTreeMap, HashMap};

use faer::linalg::solvers::Solve;
use faer::sparse::{SparseColMat, Triplet};
use faer::{Mat, Side};
use glam::DVec3;
use sinew_source::{Error, Mesh, Result};

/// Holds a loose piece that no correction reaches, and is too weak to matter elsewhere.
const TETHER: f64 = 1e-9;

pub(super) struct Surface {
    /// For each vertex, the first that lies on the same spot in both meshes, as along a texture seam.
    welded: Vec<usize>,
    /// For each of those, its neighbours and their weights, which sum to 1.
    rings: Vec<BTreeMap<usize, f64>>,
}

impl Surface {
    pub fn new(theirs: &Mesh, ours: &Mesh) -> Self {
        let mut firsts: HashMap<_, usize> = HashMap::new();
        let spot = |vertex: usize| {
            [theirs, ours].map(|mesh| (mesh.positions[vertex] + 0.0).to_array().map(f64::to_bits))
        };
        let welded: Vec<usize> =
            (0..ours.positions.len()).map(|it| *firsts.entry(spot(it)).or_insert(it)).collect();
        let mut rings: Vec<BTreeMap<usize, f64>> = vec![BTreeMap::new(); welded.len()];
        for [a, b, c] in ours.triangles.iter().map(|triangle| triangle.map(|vertex| welded[vertex as usize]))
        {
            for (from, to) in [(a, b), (b, a), (b, c), (c, b), (c, a), (a, c)] {
                // Unlike cotangents, these are positive on any triangles.
                let weight: f64 = ours.positions[from].distance(ours.positions[to]).recip();
                rings[from].extend(weight.is_finite().then_some((to, weight)));
            }
        }
        for ring in &mut rings {
            let sum: f64 = ring.values().sum();
            ring.values_mut().for_each(|weight| *weight /= sum);
        }
        Self { welded, rings }
    }

    /// A correction for each vertex: that of `pins` there, and none where the shape `moves` nothing.
    pub fn spread(&self, pins: &[(usize, DVec3)], moves: &[DVec3]) -> Result<Vec<DVec3>> {
        let mut field: Vec<DVec3> = vec![DVec3::ZERO; moves.len()];
        if pins.iter().all(|&(_, by)| by == DVec3::ZERO) {
            return Ok(field);
        }
        // Exporters leave noise on the vertices that a shape doesn't move.
        let noise: f64 = 1e-3 * moves.iter().map(|it| it.length()).fold(0.0, f64::max);
        let mut is_free: Vec<bool> = vec![false; moves.len()];
        (0..moves.len())
            .filter(|&it| moves[it].length() > noise)
            .for_each(|it| is_free[self.welded[it]] = true);
        for &(vertex, by) in pins {
            (field[self.welded[vertex]], is_free[self.welded[vertex]]) = (by, false);
        }
        let free: Vec<usize> = (0..moves.len()).filter(|&vertex| is_free[vertex]).collect();
        if !free.is_empty() {
            let solved: Mat<f64> = self.solve(&free, &field)?;
            for (row, &vertex) in free.iter().enumerate() {
                field[vertex] = DVec3::new(solved[(row, 0)], solved[(row, 1)], solved[(row, 2)]);
            }
        }
        Ok(self.welded.iter().map(|&vertex| field[vertex]).collect())
    }

    /// The normal equations for the `free` vertices, which are in rising order and zero in `known`.
    fn solve(&self, free: &[usize], known: &[DVec3]) -> Result<Mat<f64>> {
        let mut entries: Vec<Triplet<usize, usize, f64>> =
            (0..free.len()).map(|it| Triplet::new(it, it, TETHER)).collect();
        let mut sides: Mat<f64> = Mat::zeros(free.len(), 3);
        for (vertex, ring) in self.rings.iter().enumerate().filter(|(_, ring)| !ring.is_empty()) {
            let terms = || ring.iter().map(|(&other, &weight)| (other, -weight)).chain([(vertex, 1.0)]);
            let fixed: DVec3 = terms().map(|(other, weight)| weight * known[other]).sum();
            let unknowns: Vec<(usize, f64)> =
                terms().filter_map(|(it, weight)| Some((free.binary_search(&it).ok()?, weight))).collect();
            for &(row, weight) in &unknowns {
                (0..3).for_each(|axis| sides[(row, axis)] -= weight * fixed[axis]);
                entries.extend(
                    unknowns.iter().map(|&(column, other)| Triplet::new(row, column, weight * other)),
                );
            }
        }
        let failure =
            |cause: &dyn std::fmt::Debug| Error::new(format!("the correction can't be spread: {cause:?}"));
        let matrix = SparseColMat::try_new_from_triplets(free.len(), free.len(), &entries)
            .map_err(|it| failure(&it))?;
        Ok(matrix.sp_cholesky(Side::Lower).map_err(|it| failure(&it))?.solve(&sides))
    }
}
