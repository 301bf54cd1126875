//! The little linear algebra that learning needs. A row is an example.

use faer::linalg::solvers::Solve;
use faer::{Accum, Mat, MatRef, Par, Side};
use sinew_source::random::Random;

pub(super) type Matrix = Mat<f64>;

fn product(a: MatRef<f64>, b: MatRef<f64>) -> Matrix {
    let mut product = Matrix::zeros(a.nrows(), b.ncols());
    faer::linalg::matmul::matmul(product.as_mut(), Accum::Replace, a, b, 1.0, Par::Seq);
    product
}

pub(super) fn times(a: &Matrix, b: &Matrix) -> Matrix {
    product(a.as_ref(), b.as_ref())
}

/// Each column of `a` dotted with each of `b`.
pub(super) fn dots(a: &Matrix, b: &Matrix) -> Matrix {
    product(a.transpose(), b.as_ref())
}

pub(super) fn times_transposed(a: &Matrix, b: &Matrix) -> Matrix {
    product(a.as_ref(), b.transpose())
}

/// `from` less `a` times `b`.
pub(super) fn less_product(from: &Matrix, a: &Matrix, b: &Matrix) -> Matrix {
    let mut left: Matrix = from.clone();
    faer::linalg::matmul::matmul(left.as_mut(), Accum::Add, a.as_ref(), b.as_ref(), -1.0, Par::Seq);
    left
}

pub(super) fn build(rows: usize, columns: usize, entry: &mut dyn FnMut(usize, usize) -> f64) -> Matrix {
    Matrix::from_fn(rows, columns, entry)
}

pub(super) fn columns(matrix: &Matrix) -> impl Iterator<Item = &[f64]> {
    (0..matrix.ncols()).map(|column| matrix.col_as_slice(column))
}

pub(super) fn side_by_side(rows: usize, parts: &[&Matrix]) -> Matrix {
    let all: Vec<&[f64]> = parts.iter().flat_map(|part| columns(part)).collect();
    build(rows, all.len(), &mut |row, column| all[column][row])
}

pub(super) fn some_rows(matrix: &Matrix, rows: &[usize]) -> Matrix {
    build(rows.len(), matrix.ncols(), &mut |row, column| matrix[(rows[row], column)])
}

/// Each column's sum of squares.
pub(super) fn energies(matrix: &Matrix) -> Vec<f64> {
    columns(matrix).map(|column| column.iter().map(|value| value * value).sum()).collect()
}

pub(super) fn energy(matrix: &Matrix) -> f64 {
    energies(matrix).iter().sum()
}

/// What the orthonormal `basis` doesn't explain of `matrix`.
pub(super) fn outside(basis: &Matrix, matrix: &Matrix) -> Matrix {
    less_product(matrix, basis, &dots(basis, matrix))
}

/// The eigenvectors of `gram` whose eigenvalues are above `floor`, largest first, each times `scale` of its eigenvalue.
fn axes(gram: &Matrix, floor: f64, scale: fn(f64) -> f64) -> Matrix {
    let size: usize = gram.nrows();
    let Some(eigen) = (size > 0).then(|| gram.self_adjoint_eigen(Side::Lower).ok()).flatten() else {
        return Matrix::zeros(size, 0);
    };
    let values: Vec<f64> =
        (0..size).rev().map(|at| eigen.S()[at]).take_while(|&value| value > floor).collect();
    build(size, values.len(), &mut |row, column| eigen.U()[(row, size - 1 - column)] * scale(values[column]))
}

/// A basis for the columns of `matrix`, without the directions that have less energy than `floor`.
pub(super) fn orthonormal(matrix: &Matrix, floor: f64) -> Matrix {
    times(matrix, &axes(&dots(matrix, matrix), floor, |value| value.sqrt().recip()))
}

/// Each example's share of up to `most` principal components, largest first. By subspace iteration from a
/// random start (Halko, Martinsson and Tropp, 2011).
pub(super) fn principal(matrix: &Matrix, most: usize, random: &mut Random) -> Matrix {
    let width: usize = (most + 8).min(matrix.nrows()).min(matrix.ncols());
    let mut across: Matrix = build(matrix.ncols(), width, &mut |_, _| random.between(-1.0, 1.0));
    let mut basis = Matrix::zeros(matrix.nrows(), 0);
    for _ in 0..3 {
        let spanned: Matrix = times(matrix, &across);
        basis = orthonormal(&spanned, 1e-12 * energy(&spanned));
        across = dots(matrix, &basis);
    }
    let shares: Matrix = times(&basis, &axes(&dots(&across, &across), 0.0, f64::sqrt));
    build(shares.nrows(), shares.ncols().min(most), &mut |row, column| shares[(row, column)])
}

/// The mix of the columns of `features` that comes nearest to `targets`. Each factor is held back by
/// `ridge` of its column's energy.
pub(super) fn least_squares(features: &Matrix, targets: &Matrix, ridge: f64) -> Matrix {
    let (mut gram, mut mix) = (dots(features, features), dots(features, targets));
    (0..gram.nrows()).for_each(|at| gram[(at, at)] += ridge * gram[(at, at)] + 1e-9);
    match gram.llt(Side::Lower) {
        Ok(factors) => factors.solve_in_place(mix.as_mut()),
        Err(_) => mix = Matrix::zeros(mix.nrows(), mix.ncols()),
    }
    mix
}
