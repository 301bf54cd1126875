//! Trains one network. Its last layer is linear, so each step solves that exactly and descends on the
//! first alone (variable projection: Golub and Pereyra, 1973), by Adam (Kingma and Ba, 2015).

use sinew_formats::records::drivers::UNIT_GROUP;
use sinew_source::Network;
use sinew_source::random::Random;

use super::algebra::{
    Matrix, build, columns, dots, energies, energy, least_squares, less_product, some_rows, times,
    times_transposed,
};
use super::examples::is_set_aside;

const STEPS: usize = 300;
const CHECK_EVERY: usize = 10;
/// Training ends after this many checks without a gain.
const PATIENCE: usize = 6;
const RATE: f64 = 0.1;
/// Enough that no two large factors cancel, which an `f32` couldn't follow.
const RIDGE: f64 = 1e-5;
/// An output may go this share of its range past what the examples asked of it.
const MARGIN: f64 = 0.25;

pub(super) struct Trained {
    /// Each output reaches 1 or -1 in some example.
    pub network: Network,
    /// What it gives for each example.
    pub weights: Matrix,
}

/// From the `turns` of some joints to those of the `targets` that they turn out to predict. It has at most
/// that many hidden `units`.
pub(super) fn train(turns: &[&Matrix], targets: &Matrix, units: usize, random: &mut Random) -> Trained {
    let count: usize = targets.nrows();
    let standard: Matrix = standardizer(turns);
    let raw: Matrix = build(count, 1 + 4 * turns.len(), &mut |row, column| {
        column.checked_sub(1).map_or(1.0, |part| turns[part / 4][(row, part % 4)])
    });
    let inputs: Matrix = times(&raw, &standard);
    let (checking, fitting): (Vec<usize>, Vec<usize>) =
        (0..count).partition(|&it| is_set_aside(it, count, 6));
    let [checked, fitted] = [checking, fitting].map(|rows| [&inputs, targets].map(|it| some_rows(it, &rows)));
    let (first, missed) = smallest_that_serves(turns.len(), units, &fitted, &checked, random);

    let hidden: Matrix = activations(&times(&inputs, &first));
    let last: Matrix = least_squares(&hidden, targets, RIDGE);
    let (given, sizes) = (times(&hidden, &last), energies(&checked[1]));
    let ends =
        |column: &[f64]| column.iter().fold([0.0f64; 2], |[low, high], &it| [low.min(it), high.max(it)]);
    let ends: Vec<[f64; 2]> = columns(&given).map(ends).collect();
    let peak =
        |output: usize| if ends[output][1] > -ends[output][0] { ends[output][1] } else { ends[output][0] };
    // What the joints don't predict, such as a wobble, would only add noise. The fewer examples
    // there are to check on, the more of them is explained by luck.
    let most_missed: f64 = 0.9 - (3.0 / checked[1].nrows() as f64).min(0.5);
    let kept: Vec<usize> =
        (0..sizes.len()).filter(|&it| missed[it] < most_missed * sizes[it] && peak(it) != 0.0).collect();
    let range = |&output: &usize| {
        let [a, b] = ends[output].map(|end| end / peak(output));
        [a.min(b) - MARGIN * (a - b).abs(), a.max(b) + MARGIN * (a - b).abs()].map(|end| end as f32)
    };
    let floats = |column: &[f64], divisor: f64| column.iter().map(|value| (value / divisor) as f32).collect();
    let network = Network {
        hidden: columns(&times(&standard, &first)).map(|unit| floats(unit, 1.0)).collect(),
        outputs: kept.iter().map(|&output| floats(last.col_as_slice(output), peak(output))).collect(),
        ranges: kept.iter().map(range).collect(),
    };
    Trained {
        network,
        weights: build(count, kept.len(), &mut |row, at| given[(row, kept[at])] / peak(kept[at])),
    }
}

/// As [`descend`], on two units for each output, or on twice as many where that clearly pays.
fn smallest_that_serves(
    joints: usize,
    most: usize,
    fitted: &[Matrix; 2],
    checked: &[Matrix; 2],
    random: &mut Random,
) -> (Matrix, Vec<f64>) {
    let units: usize = (2 * fitted[1].ncols() + 4).next_multiple_of(UNIT_GROUP).min(most);
    let small = descend(start(joints, units, random), fitted, checked);
    let missed: f64 = small.1.iter().sum();
    if units == most || missed < 0.005 * energy(&checked[1]) {
        return small;
    }
    let large = descend(start(joints, most.min(2 * units), random), fitted, checked);
    if large.1.iter().sum::<f64>() < 0.85 * missed { large } else { small }
}

/// Takes a 1 and the turns to a 1 and the turns less their means, each joint's scaled to an RMS length of 1.
fn standardizer(turns: &[&Matrix]) -> Matrix {
    let mut matrix = Matrix::zeros(1 + 4 * turns.len(), 1 + 4 * turns.len());
    matrix[(0, 0)] = 1.0;
    for (joint, turn) in turns.iter().enumerate() {
        let count = turn.nrows() as f64;
        let means: Vec<f64> = columns(turn).map(|part| part.iter().sum::<f64>() / count).collect();
        let variance: f64 = energy(turn) / count - means.iter().map(|mean| mean * mean).sum::<f64>();
        // A joint that hardly turns here must not throw the result when it does.
        let scale: f64 = variance.max(1e-3).sqrt().recip();
        for (at, mean) in (1 + 4 * joint..).zip(means) {
            (matrix[(0, at)], matrix[(at, at)]) = (-mean * scale, scale);
        }
    }
    matrix
}

/// Each unit starts out on the first joint and one other, and awake for some examples.
fn start(joints: usize, units: usize, random: &mut Random) -> Matrix {
    build(1 + 4 * joints, units, &mut |row, unit| match row.checked_sub(1).map(|part| part / 4) {
        None => random.between(-0.5, 1.0),
        Some(joint) if joint == 0 || joint == unit % joints => random.between(-1.0, 1.0),
        Some(_) => 0.0,
    })
}

/// A 1, and then each unit.
fn activations(sums: &Matrix) -> Matrix {
    let mut hidden = Matrix::zeros(sums.nrows(), 1 + sums.ncols());
    hidden.col_as_slice_mut(0).fill(1.0);
    for (unit, sums) in columns(sums).enumerate() {
        hidden
            .col_as_slice_mut(1 + unit)
            .iter_mut()
            .zip(sums)
            .for_each(|(out, sum)| *out = sum.max(0.0) * sum);
    }
    hidden
}

/// The first layer that did best on the `checked` inputs and targets, and the energy that it missed of each.
fn descend(mut first: Matrix, [inputs, targets]: &[Matrix; 2], checked: &[Matrix; 2]) -> (Matrix, Vec<f64>) {
    let (mut best, mut best_step) = ((first.clone(), vec![f64::INFINITY; targets.ncols()]), 0);
    let (mut means, mut square) = (Matrix::zeros(first.nrows(), first.ncols()), vec![0.0; first.ncols()]);
    for step in 0..=STEPS {
        let sums: Matrix = times(inputs, &first);
        let hidden: Matrix = activations(&sums);
        let last: Matrix = least_squares(&hidden, targets, RIDGE);
        if step % CHECK_EVERY == 0 {
            let missed =
                energies(&less_product(&checked[1], &activations(&times(&checked[0], &first)), &last));
            if missed.iter().sum::<f64>() < best.1.iter().sum() {
                (best, best_step) = ((first.clone(), missed), step);
            } else if step - best_step >= PATIENCE * CHECK_EVERY {
                break;
            }
        }
        let (pulls, mut slopes) = (times_transposed(&less_product(targets, &hidden, &last), &last), sums);
        for (unit, pulls) in columns(&pulls).skip(1).enumerate() {
            slopes
                .col_as_slice_mut(unit)
                .iter_mut()
                .zip(pulls)
                .for_each(|(sum, pull)| *sum = sum.max(0.0) * pull);
        }
        let downhill: Matrix = dots(inputs, &slopes);
        let (rate, age) = (RATE * (1.0 - step as f64 / STEPS as f64), step as i32 + 1);
        // One scale for a whole unit, so that an input which barely matters stays small.
        for (unit, size) in energies(&downhill).into_iter().enumerate() {
            square[unit] += 0.05 * (size / first.nrows() as f64 - square[unit]);
            let scale: f64 =
                rate / (1.0 - 0.9f64.powi(age)) / (square[unit] / (1.0 - 0.95f64.powi(age)) + 1e-300).sqrt();
            for input in 0..first.nrows() {
                means[(input, unit)] += 0.1 * (downhill[(input, unit)] - means[(input, unit)]);
                first[(input, unit)] += scale * means[(input, unit)];
            }
        }
    }
    best
}
