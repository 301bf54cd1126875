//! The coarse curve under each animated number, and the choice of how coarse it is.

use rayon::prelude::*;
use sinew_formats::records::packed::MAX_WIDTH;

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
    /// The Cholesky factor of the least-squares problem: each row's diagonal and the entry before it.
    factor: Vec<[f64; 2]>,
}

#[derive(Clone, Default)]
pub(super) struct Spline {
    /// Of each knot's field.
    pub width: u8,
    /// Exact at first, and as they are decoded once `Knots` has rounded them.
    pub knots: Vec<f64>,
    /// What its lane of a row holds, from then on.
    pub code: u16,
}

impl Spline {
    pub fn amplitude(&self) -> f64 {
        self.knots.iter().fold(0.0, |most, knot| most.max(knot.abs()))
    }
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
        let mut rows = vec![[0.0; 2]; (frames - 1) / spacing + 2];
        for frame in 0..frames {
            let (knot, fraction) = (frame / spacing, (frame % spacing) as f64 / spacing as f64);
            rows[knot][0] += (1.0 - fraction) * (1.0 - fraction);
            rows[knot + 1][0] += fraction * fraction;
            rows[knot + 1][1] += fraction * (1.0 - fraction);
        }
        // A slight pull toward its neighbour settles the last knot, which no frame may see.
        const PULL: f64 = 1e-3;
        if let [.., before, last] = &mut rows[..] {
            (before[0], last[0], last[1]) = (before[0] + PULL, last[0] + PULL, last[1] - PULL);
        }
        let mut above = 1.0;
        for [own, before] in &mut rows {
            *before /= above;
            *own = (*own - *before * *before).sqrt();
            above = *own;
        }
        Self { spacing, segment_frames, factor: rows }
    }

    pub fn knot_count(&self) -> usize {
        self.factor.len()
    }

    pub fn value(&self, spline: &Spline, frame: usize) -> f64 {
        self.along(&spline.knots, frame / self.spacing, frame % self.spacing)
    }

    fn along(&self, knots: &[f64], span: usize, within: usize) -> f64 {
        knots[span] + (knots[span + 1] - knots[span]) * (within as f64 / self.spacing as f64)
    }

    /// The spline with which `values` take the fewest bits, and about how many those are.
    pub fn fit(&self, values: &[f64], step: f64) -> (Spline, f64) {
        let spline = Spline { knots: self.least_squares(values), ..Spline::default() };
        let (exact, amplitude) = (&spline.knots, spline.amplitude());
        let stored = |width: u8| {
            let field = Field::covering(amplitude, width);
            let rounded: Vec<f64> = exact.iter().map(|&knot| field.decode(field.encode(knot))).collect();
            (width, self.residual_bits(values, &rounded, step) + f64::from(width) * exact.len() as f64)
        };
        // Knots need about as fine a step as the residuals that exact ones would leave are large.
        let residual_width = self.residual_bits(values, exact, step) / values.len() as f64;
        let likely =
            (log2(2.0 * amplitude / step) - residual_width).clamp(0.0, f64::from(MAX_WIDTH - 4)) as u8;
        let widths = [0].into_iter().chain(likely + 1..=likely + 4);
        let (width, bits) = widths.map(stored).min_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default();
        (Spline { width, ..spline }, bits)
    }

    fn least_squares(&self, values: &[f64]) -> Vec<f64> {
        // A zero in front spares the first knot its special case.
        let mut knots = vec![0.0; self.factor.len() + 1];
        for (span, values) in values.chunks(self.spacing).enumerate() {
            for (within, value) in values.iter().enumerate() {
                let later = value * (within as f64 / self.spacing as f64);
                knots[span + 1] += value - later;
                knots[span + 2] += later;
            }
        }
        for (at, [own, before]) in self.factor.iter().enumerate() {
            knots[at + 1] = (knots[at + 1] - before * knots[at]) / own;
        }
        for (at, [own, before]) in self.factor.iter().enumerate().rev() {
            knots[at + 1] /= own;
            knots[at] -= before * knots[at + 1];
        }
        knots.split_off(1)
    }

    fn residual_bits(&self, values: &[f64], knots: &[f64], step: f64) -> f64 {
        let (mut span, mut within) = (0, 0);
        let (mut bits, mut formats) = (0.0, 0.0);
        for segment in values.chunks(self.segment_frames) {
            let mut amplitude: f64 = 0.0;
            for value in segment {
                amplitude = amplitude.max((value - self.along(knots, span, within)).abs());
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
