//! Solves an RBF driver: for each pose, the mix of multiquadrics and a constant that is 1 there and
//! 0 at the others. For distinct poses it always exists (Micchelli, 1986).

use sinew_formats::records::drivers::MAX_WEIGHTS;
use sinew_source::{DriverInput, Error, ExamplePose, Result};

use super::require;

/// The numbers of the driver's record.
pub(super) fn solve(inputs: &[DriverInput], poses: &[ExamplePose]) -> Result<Vec<f64>> {
    require(
        !inputs.is_empty() && (2..=MAX_WEIGHTS).contains(&poses.len()),
        "it needs a joint, and 2 to 64 poses",
    )?;
    require(
        poses.iter().all(|pose| pose.turns.len() == inputs.len()),
        "each pose needs a turn for each joint",
    )?;
    let pairs = || {
        poses.iter().enumerate().flat_map(|(index, later)| poses[..index].iter().map(move |it| (it, later)))
    };
    if let Some((a, b)) = pairs().find(|(a, b)| a.coincides(b, inputs)) {
        return Err(Error::new(format!("the poses {:?} and {:?} coincide", a.name, b.name)));
    }
    // Wider than the closest pair, the weights would swing far past 0 and 1 between poses.
    let squared_radius: f64 =
        0.25 * pairs().map(|(a, b)| a.squared_distance(b, inputs)).fold(f64::MAX, f64::min);
    let row = |pose: &ExamplePose| {
        let bases = poses.iter().map(|other| (pose.squared_distance(other, inputs) + squared_radius).sqrt());
        [1.0].into_iter().chain(bases).collect()
    };
    let balance: Vec<f64> = [0.0].into_iter().chain(poses.iter().map(|_| 1.0)).collect();
    // The matrix is symmetric, so the rows of its inverse are the solutions.
    let mixes: Vec<Vec<f64>> = invert([balance].into_iter().chain(poses.iter().map(row)).collect());
    let features = poses.iter().flat_map(|pose| inputs.iter().zip(&pose.turns));
    let features = features.flat_map(|(input, &turn)| input.feature(turn).to_array());
    Ok([squared_radius].into_iter().chain(features).chain(mixes.into_iter().skip(1).flatten()).collect())
}

/// Gauss-Jordan elimination, with partial pivoting.
fn invert(mut rows: Vec<Vec<f64>>) -> Vec<Vec<f64>> {
    let size: usize = rows.len();
    for (index, row) in rows.iter_mut().enumerate() {
        row.extend((0..size).map(|column| f64::from(column == index)));
    }
    for column in 0..size {
        let largest = (column..size).max_by(|&a, &b| rows[a][column].abs().total_cmp(&rows[b][column].abs()));
        rows.swap(column, largest.unwrap_or(column));
        let pivot: Vec<f64> = rows[column].iter().map(|value| value / rows[column][column]).collect();
        for row in &mut rows {
            let factor: f64 = row[column];
            row.iter_mut().zip(&pivot).for_each(|(value, pivot)| *value -= factor * pivot);
        }
        rows[column] = pivot;
    }
    rows.into_iter().map(|mut row| row.split_off(size)).collect()
}
