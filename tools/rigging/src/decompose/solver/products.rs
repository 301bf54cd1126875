//! Sums over all frames, after which a point's error under any weights costs nothing per frame.

use std::ops::Range;

use faer::linalg::matmul::matmul;
use faer::{Accum, MatMut, MatRef, Par};
use glam::{DAffine3, DMat3, DVec3, DVec4};
use rayon::prelude::*;
use sinew_source::Influence;

use super::Samples;

/// Bones whose products with all others are one job.
const BONES_A_JOB: usize = 16;

/// A quadratic in a rest position, by its factors of xx, yy, zz, xy, xz, yz, x, y, z and 1.
type Quadratic = [f64; 10];

pub(super) struct Products {
    bones: usize,
    columns: Vec<f64>,
    /// For each two bones, the mean dot product of the places to which they take a point.
    pairs: Vec<Quadratic>,
}

/// The products of one point's path.
pub(super) struct PointProducts<'a> {
    all: &'a Products,
    /// With each bone's four columns.
    with_bones: &'a [[f64; 4]],
    with_itself: f64,
    rest: DVec4,
    powers: Quadratic,
}

impl Products {
    pub(super) fn new(motion: &[Vec<DAffine3>]) -> Self {
        let (bones, height) = (motion[0].len(), 3 * motion.len());
        let columns: Vec<f64> = columns_of(motion);
        let mut pairs: Vec<Quadratic> = vec![[0.0; 10]; bones * bones];
        let jobs =
            pairs.par_chunks_mut(BONES_A_JOB * bones).zip(columns.par_chunks(4 * BONES_A_JOB * height));
        jobs.for_each(|(pairs, own)| {
            let dots: Vec<f64> = mean_dots(&columns, own, height);
            for (index, pair) in pairs.iter_mut().enumerate() {
                let at = |a: usize, b: usize| {
                    dots[(4 * (index / bones) + a) * 4 * bones + 4 * (index % bones) + b]
                };
                let both = |a: usize, b: usize| at(a, b) + at(b, a);
                let [xx, yy, zz, one] = [0, 1, 2, 3].map(|axis| at(axis, axis));
                *pair =
                    [xx, yy, zz, both(0, 1), both(0, 2), both(1, 2), both(0, 3), both(1, 3), both(2, 3), one];
            }
        });
        Self { bones, columns, pairs }
    }

    /// What `each` makes of every one of `points`.
    pub(super) fn map<T>(
        &self,
        samples: &Samples,
        points: Range<usize>,
        rest: &[DVec3],
        mut each: impl FnMut(usize, PointProducts) -> T,
    ) -> Vec<T> {
        let paths: &[f64] =
            samples.paths[points.start * samples.frames..points.end * samples.frames].as_flattened();
        let dots: Vec<f64> = mean_dots(&self.columns, paths, 3 * samples.frames);
        let of_point = |(point, with_bones): (usize, &[[f64; 4]])| {
            let squares = samples.path(point).iter().map(|&place| DVec3::from(place).length_squared());
            let with_itself: f64 = squares.sum::<f64>() / samples.frames as f64;
            let products =
                PointProducts { all: self, with_bones, with_itself, rest: DVec4::W, powers: [0.0; 10] };
            each(point, products.at(rest[point]))
        };
        points.zip(dots.as_chunks().0.chunks(self.bones)).map(of_point).collect()
    }
}

impl PointProducts<'_> {
    /// For another rest position.
    pub(super) fn at(self, rest: DVec3) -> Self {
        let DVec3 { x, y, z } = rest;
        Self {
            rest: rest.extend(1.0),
            powers: [x * x, y * y, z * z, x * y, x * z, y * z, x, y, z, 1.0],
            ..self
        }
    }

    /// The mean dot product of how far two bones, each by itself, miss the point.
    #[inline]
    pub(super) fn miss(&self, a: usize, b: usize) -> f64 {
        let (pair, powers) = (&self.all.pairs[a * self.all.bones + b], &self.powers);
        let four = |values: &Quadratic, at: usize| DVec4::from_slice(&values[at..at + 4]);
        let toward: DVec4 = DVec4::from(self.with_bones[a]) + DVec4::from(self.with_bones[b]);
        let terms = four(pair, 0) * four(powers, 0) + four(pair, 4) * four(powers, 4) - toward * self.rest;
        terms.element_sum() + pair[8] * powers[8] + pair[9] + self.with_itself
    }

    /// The mean squared distance by which `influences` miss the point.
    pub(super) fn error(&self, influences: &[Influence]) -> f64 {
        let row =
            |a: &Influence| influences.iter().map(|b| b.weight * self.miss(a.joint, b.joint)).sum::<f64>();
        influences.iter().map(|a| a.weight * row(a)).sum::<f64>().max(0.0)
    }

    /// The rest position with the least error, plus `stiffness` times its squared distance from `anchor`.
    pub(super) fn best_rest(&self, influences: &[Influence], anchor: DVec3, stiffness: f64) -> DVec3 {
        let (mut sum, mut pull): (Quadratic, DVec3) = ([0.0; 10], anchor * stiffness);
        for a in influences {
            pull += DVec3::from_slice(&self.with_bones[a.joint]) * a.weight;
            for b in influences {
                let pair: &Quadratic = &self.all.pairs[a.joint * self.all.bones + b.joint];
                sum.iter_mut().zip(pair).for_each(|(sum, term)| *sum += term * a.weight * b.weight);
            }
        }
        let [xx, yy, zz] = [0, 1, 2].map(|at| sum[at] + stiffness);
        let [xy, xz, yz, x, y, z] = [3, 4, 5, 6, 7, 8].map(|at| sum[at] / 2.0);
        DMat3::from_cols_array(&[xx, xy, xz, xy, yy, yz, xz, yz, zz]).inverse() * (pull - DVec3::new(x, y, z))
    }
}

/// For each column of `right`, its dot product with every column of `left`, over the number of frames.
fn mean_dots(left: &[f64], right: &[f64], height: usize) -> Vec<f64> {
    let (rows, columns) = (left.len() / height, right.len() / height);
    let mut dots: Vec<f64> = vec![0.0; rows * columns];
    multiply(
        MatMut::from_column_major_slice_mut(&mut dots, rows, columns),
        MatRef::from_row_major_slice(left, rows, height),
        MatRef::from_column_major_slice(right, height, columns),
    );
    let share: f64 = 3.0 / height as f64;
    dots.iter_mut().for_each(|dot| *dot *= share);
    dots
}

/// The motion as a matrix, column by column: four columns a bone, and three rows a frame.
pub(super) fn columns_of(motion: &[Vec<DAffine3>]) -> Vec<f64> {
    let frames: usize = motion.len();
    let mut columns: Vec<[f64; 3]> = vec![[0.0; 3]; 4 * motion[0].len() * frames];
    for (frame, matrices) in motion.iter().enumerate() {
        for (column, values) in matrices.iter().flat_map(DAffine3::to_cols_array_2d).enumerate() {
            columns[column * frames + frame] = values;
        }
    }
    columns.into_flattened()
}

/// On the calling thread, so that the order of its sums doesn't depend on how many there are.
pub(super) fn multiply(product: MatMut<f64>, left: MatRef<f64>, right: MatRef<f64>) {
    matmul(product, Accum::Replace, left, right, 1.0, Par::Seq);
}
