//! A Gaussian filter over evenly spaced samples.

use crate::Key;

/// Blurs `count` samples with a standard deviation of `deviation` samples. `sample` is also asked for indices up to
/// four deviations outside `0..count`.
pub(super) fn blur<T: Key>(count: usize, deviation: f64, sample: impl Fn(isize) -> T) -> Vec<T> {
    let reach = (4.0 * deviation).ceil() as isize;
    let weights: Vec<f64> =
        (-reach..=reach).map(|it| (-0.5 * (it as f64 / deviation).powi(2)).exp()).collect();
    let total: f64 = weights.iter().sum();
    let padded: Vec<T> = (-reach..count as isize + reach).map(sample).collect();
    let mean = |window: &[T]| {
        let terms = window.iter().zip(&weights).map(|(&value, weight)| value * (weight / total));
        terms.reduce(|sum, term| sum + term).unwrap_or(window[0])
    };
    padded.windows(weights.len()).map(mean).collect()
}

/// Two or more `values`, continued past each end by their image through that end. A blur then keeps both ends, and
/// leaves a straight line as it is.
pub(super) fn reflected<T: Key>(values: &[T], index: isize) -> T {
    let last = values.len() as isize - 1;
    let (laps, within) = (index.div_euclid(2 * last), index.rem_euclid(2 * last));
    let (first, end) = (values[0], values[last as usize]);
    let value: T = if within <= last {
        values[within as usize]
    } else {
        end * 2.0 + values[(2 * last - within) as usize] * -1.0
    };
    value + (end + first * -1.0) * (2 * laps) as f64
}

/// `count + 1` times from 0 to `duration`, about `rate` a second.
pub(super) fn even_times(duration: f64, rate: f64) -> Vec<f64> {
    let steps: usize = (duration * rate).round().max(1.0) as usize;
    (0..=steps).map(|step| duration * (step as f64 / steps as f64)).collect()
}
