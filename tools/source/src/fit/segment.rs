//! One piece of a fitted track.

use super::value::Fitted;

/// Relative to the size of the value: a hundredth of the default tolerance, at a metre.
const TOLERANCE: f64 = 1e-6;
/// Uneven, so that whole turns can't hide between them.
const PROBES: [f64; 3] = [0.23, 0.5, 0.81];

/// A stretch between two knots, and its tangents if it isn't straight.
pub(super) struct Segment<T> {
    pub times: [f64; 2],
    pub values: [T; 2],
    pub tangents: Option<[T; 2]>,
}

pub(super) fn allowance<T: Fitted>(values: [T; 2]) -> f64 {
    TOLERANCE * values[0].size().max(values[1].size()).max(1.0)
}

impl<T: Fitted> Segment<T> {
    pub(super) fn length(&self) -> f64 {
        self.times[1] - self.times[0]
    }

    /// How far `path`, which takes a fraction of the segment, strays from `function`.
    fn error(&self, path: impl Fn(f64) -> T, function: &impl Fn(f64) -> T) -> f64 {
        let errors = PROBES.map(|at| path(at).distance(function(self.times[0] + at * self.length())));
        errors.into_iter().fold(0.0, f64::max)
    }

    pub(super) fn is_straight(&self, function: &impl Fn(f64) -> T) -> bool {
        self.error(|fraction| self.values[0].between(self.values[1], fraction), function)
            <= allowance(self.values)
    }

    /// Gives it the tangents that follow `function` best. Returns the error that is left.
    pub(super) fn curve(&mut self, function: &impl Fn(f64) -> T) -> f64 {
        let [from, to] = self.values;
        let sign: f64 = if to.near(from) == to { 1.0 } else { -1.0 };
        let slopes: [T; 2] = self.end_slopes(|fraction| function(self.times[0] + fraction * self.length()));
        let chord: [T; 2] = self.end_slopes(|fraction| from.between(to, fraction));
        let [error, chord_error] = [slopes, chord].map(|[leaving, arriving]| {
            self.error(|at| from.hermite(leaving, arriving * sign, to * sign, self.length(), at), function)
        });
        self.tangents = Some(if error < chord_error { slopes } else { chord });
        error.min(chord_error)
    }

    /// The slope of `path` just inside each end, in the sign of that end's value.
    fn end_slopes(&self, path: impl Fn(f64) -> T) -> [T; 2] {
        const STEP: f64 = 1e-3;
        [(0.0, STEP, self.values[0]), (1.0, -STEP, self.values[1])].map(
            |(end, step, value): (f64, f64, T)| {
                let [a, b, c] = [1.0, 2.0, 3.0].map(|steps| path(end + steps * step).near(value));
                // The parabola through three inner points, which a jump at the end can't disturb.
                (b.minus(a) * 2.5 + b.minus(c) * 1.5) * (1.0 / (step * self.length()))
            },
        )
    }
}
