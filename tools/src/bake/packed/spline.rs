//! The coarse curve under each animated number, and the choice of how coarse it is.

use rayon::prelude::*;
use sinew_formats::records::packed::{MAX_WIDTH, knot_weights};

use super::field::Field;

const SPACINGS: [usize; 10] = [2, 3, 4, 5, 6, 8, 12, 16, 32, 256];
const SEGMENT_FRAMES: [usize; 6] = [8, 12, 16, 24, 32, 64];
/// Of a long clip, this many stretches of this many frames are enough to choose from those.
const STRETCHES: (usize, usize) = (6, 384);

/// One number over a clip.
pub(super) struct Signal {
    pub values: Vec<f64>,
    /// The step that its residuals are likely to need.
    pub step: f64,
}

/// Where a clip's knots and segments fall.
pub(super) struct Grid {
    pub spacing: usize,
    pub segment_frames: usize,
    /// The knots' weights at each frame of a span.
    weights: Vec<[f64; 3]>,
    /// The Cholesky factor of the least-squares problem: each row's diagonal and the two before it.
    factor: Vec<[f64; 3]>,
}

#[derive(Clone, Default)]
pub(super) struct Spline {
    pub field: Field,
    pub knots: Vec<u32>,
}

impl Grid {
    /// The one on which `signals`, of `frames` values each, are likely to take the fewest bits.
    pub fn choose(signals: &[Signal], frames: usize) -> Self {
        let (count, length) = STRETCHES;
        let (count, length) = if frames > count * length { (count, length) } else { (1, frames) };
        let bits = |grid: &Self| -> u64 {
            let stretches = |signal: &Signal| -> u64 {
                let starts = (0..count).map(|at| (frames - length) * (2 * at + 1) / (2 * count));
                starts.map(|at| grid.fit(&signal.values[at..at + length], signal.step).1 as u64).sum()
            };
            // Each segment has an offset, and each frame and knot is rounded up to a byte.
            let fixed = 32 * length.div_ceil(grid.segment_frames) + 4 * grid.factor.len();
            signals.par_iter().map(stretches).sum::<u64>() + (count * fixed) as u64
        };
        let spacing = SPACINGS.into_iter().min_by_key(|&spacing| bits(&Self::new(length, spacing, 16)));
        let spacing = spacing.unwrap_or(1);
        let segment = SEGMENT_FRAMES.into_iter().min_by_key(|&most| bits(&Self::new(length, spacing, most)));
        Self::new(frames, spacing, segment.unwrap_or(1))
    }

    /// With spans and segments up to these lengths, made even so that the last isn't a stub.
    fn new(frames: usize, spacing: usize, segment_frames: usize) -> Self {
        let [spacing, segment_frames] =
            [spacing, segment_frames].map(|most| frames.div_ceil(frames.div_ceil(most)));
        let weights: Vec<[f64; 3]> = (0..spacing)
            .map(|frame| knot_weights(frame as f32 * (1.0 / spacing as f32)).map(f64::from))
            .collect();

        let mut rows = vec![[0.0; 3]; (frames - 1) / spacing + 3];
        for frame in 0..frames {
            let weights = weights[frame % spacing];
            for (knot, row) in rows[frame / spacing..][..3].iter_mut().enumerate() {
                (0..=knot).for_each(|back| row[back] += weights[knot] * weights[knot - back]);
            }
        }
        // A slight pull between neighbours keeps the outer knots, which few frames see, within range.
        const PULL: f64 = 2e-3;
        for knot in 1..rows.len() {
            rows[knot - 1][0] += PULL;
            rows[knot][0] += PULL;
            rows[knot][1] -= PULL;
        }
        for knot in 0..rows.len() {
            let before = |back: usize| knot.checked_sub(back).map_or([1.0, 0.0, 0.0], |at| rows[at]);
            let far = rows[knot][2] / before(2)[0];
            let near = (rows[knot][1] - far * before(1)[1]) / before(1)[0];
            rows[knot] = [(rows[knot][0] - near * near - far * far).sqrt(), near, far];
        }
        Self { spacing, segment_frames, weights, factor: rows }
    }

    pub fn knot_count(&self) -> usize {
        self.factor.len()
    }

    pub fn value(&self, spline: &Spline, frame: usize) -> f64 {
        let knots = spline.knots[frame / self.spacing..].iter().map(|&knot| spline.field.decode(knot));
        knots.zip(self.weights[frame % self.spacing]).map(|(knot, weight)| knot * weight).sum()
    }

    /// The spline with which `values` take the fewest bits, and about how many those are.
    pub fn fit(&self, values: &[f64], step: f64) -> (Spline, f64) {
        let exact = self.least_squares(values);
        let amplitude = exact.iter().fold(0.0, |most: f64, knot| most.max(knot.abs()));
        let stored = |width: u8| {
            let field = Field::covering(amplitude, width);
            let knots: Vec<u32> = exact.iter().map(|&knot| field.encode(knot)).collect();
            let rounded: Vec<f64> = knots.iter().map(|&knot| field.decode(knot)).collect();
            let bits = self.residual_bits(values, &rounded, step) + f64::from(width) * knots.len() as f64;
            (Spline { field, knots }, bits)
        };
        // Knots need about as fine a step as the residuals that exact ones would leave are large.
        let residual_width = self.residual_bits(values, &exact, step) / values.len() as f64;
        let likely =
            (log2(2.0 * amplitude / step) - residual_width).clamp(0.0, f64::from(MAX_WIDTH - 4)) as u8;
        let widths = [0].into_iter().chain(likely + 1..=likely + 4);
        widths.map(stored).min_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default()
    }

    fn least_squares(&self, values: &[f64]) -> Vec<f64> {
        // Two zeros on each side spare the ends their special cases.
        let mut knots = vec![0.0; self.factor.len() + 4];
        for (span, values) in values.chunks(self.spacing).enumerate() {
            for (value, weights) in values.iter().zip(&self.weights) {
                knots[span + 2..].iter_mut().zip(weights).for_each(|(knot, weight)| *knot += value * weight);
            }
        }
        for (at, [own, near, far]) in (2..).zip(&self.factor) {
            knots[at] = (knots[at] - near * knots[at - 1] - far * knots[at - 2]) / own;
        }
        for (knot, [own, near, far]) in self.factor.iter().enumerate().rev() {
            knots[knot + 2] /= own;
            knots[knot + 1] -= near * knots[knot + 2];
            knots[knot] -= far * knots[knot + 2];
        }
        knots[2..self.factor.len() + 2].to_vec()
    }

    fn residual_bits(&self, values: &[f64], knots: &[f64], step: f64) -> f64 {
        let (mut span, mut within) = (0, 0);
        let (mut bits, mut formats) = (0.0, 0.0);
        for segment in values.chunks(self.segment_frames) {
            let mut amplitude: f64 = 0.0;
            for value in segment {
                let [a, b, c] = self.weights[within];
                amplitude = amplitude
                    .max((value - a * knots[span] - b * knots[span + 1] - c * knots[span + 2]).abs());
                (span, within) = if within + 1 == self.spacing { (span + 1, 0) } else { (span, within + 1) };
            }
            // Making up for the joints above adds a little to every residual.
            bits += segment.len() as f64 * log2(2.0 * amplitude / step + 0.4).max(0.0);
            formats += 8.0;
        }
        if bits > 0.0 { bits + formats } else { 0.0 }
    }
}

/// Straight between powers of two, which is close enough, and the same on every platform.
fn log2(value: f64) -> f64 {
    value.to_bits() as f64 / (1u64 << 52) as f64 - 1023.0
}
