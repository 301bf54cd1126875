//! The encoder of the rows encoding, which `sinew_formats::records::RowKeys` describes.

use std::ops::Range;

use rayon::prelude::*;
use sinew_formats::records::{KeyRow, LANES, RowCounts, RowKeysRecord, RowTarget};
use sinew_formats::{PackWriter, Row};

use super::channel::Kind;
use super::frames::Frames;
use super::layout::{Block, Layout};
use super::metric::Metric;

/// The steps on each side of the middle of a range.
const STEPS: f64 = 32_767.0;
/// One step, in the upper half of a word.
const STEP: f64 = 65_536.0;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Storage {
    Constant,
    Quantized,
    Float,
}

/// A rotation block or a scalar row.
struct Unit {
    scalar: bool,
    storage: Storage,
    rows: Range<usize>,
}

/// One [`KeyRow`] of a frame.
enum Word {
    Float(usize),
    /// One row or two.
    Quantized(Vec<Quantizer>),
}

#[derive(Clone, Copy)]
struct Quantizer {
    row: usize,
    scale: Row,
    offset: Row,
}

#[derive(Default)]
pub(super) struct RowKeys {
    rotations: RowCounts,
    scalars: RowCounts,
    targets: Vec<RowTarget>,
    constants: Vec<Row>,
    frames: Vec<KeyRow>,
}

impl RowKeys {
    /// Keeps as floats whatever 16 bits could move by more than `share` of the tolerance on its own.
    pub fn encode(frames: &Frames, layout: &Layout, metric: &Metric, share: f64) -> Self {
        let ranges: Vec<[Row; 2]> =
            (0..layout.shape.moving.rows()).into_par_iter().map(|row| frames.range(row)).collect();
        let mut units: Vec<Unit> = Vec::new();
        for block in &layout.moving {
            let scalar = block.kind != Kind::Rotation;
            let height = if scalar { 1 } else { 4 };
            for rows in block.rows().step_by(height).map(|row| row..row + height) {
                units.push(Unit {
                    scalar,
                    storage: storage(block, &ranges[rows.clone()], metric, share),
                    rows,
                });
            }
        }
        units.sort_by_key(|unit| (unit.scalar, unit.storage));

        let (mut keys, mut words) = (Self::default(), Vec::new());
        for run in units.chunk_by(|a, b| (a.scalar, a.storage) == (b.scalar, b.storage)) {
            keys.add_run(run, &ranges, &mut words);
        }
        keys.frames = vec![KeyRow::default(); frames.count * words.len()];
        keys.frames.par_chunks_mut(words.len().max(1)).enumerate().for_each(|(frame, out)| {
            out.iter_mut().zip(&words).for_each(|(out, word)| *out = word.encode(frames, frame));
        });
        keys
    }

    fn add_run(&mut self, run: &[Unit], ranges: &[[Row; 2]], words: &mut Vec<Word>) {
        self.targets.extend(run.iter().map(|unit| RowTarget(unit.rows.start as u32)));
        let counts = if run[0].scalar { &mut self.scalars } else { &mut self.rotations };
        let rows = run.iter().flat_map(|unit| unit.rows.clone());
        match run[0].storage {
            Storage::Constant => {
                counts.constant = run.len() as u32;
                self.constants.extend(rows.map(|row| ranges[row][0]));
            }
            Storage::Quantized => {
                counts.quantized = run.len() as u32;
                let all: Vec<Quantizer> = rows.map(|row| Quantizer::new(row, ranges[row])).collect();
                self.constants.extend(all.iter().flat_map(|quantizer| [quantizer.scale, quantizer.offset]));
                words.extend(all.chunks(2).map(|pair| Word::Quantized(pair.to_vec())));
            }
            Storage::Float => {
                counts.float = run.len() as u32;
                words.extend(rows.map(Word::Float));
            }
        }
    }

    pub fn bytes(&self) -> usize {
        size_of::<RowKeysRecord>()
            + size_of_val(&self.targets[..])
            + size_of_val(&self.constants[..])
            + size_of_val(&self.frames[..])
    }

    /// Gives the index of its record.
    pub fn write(&self, writer: &mut PackWriter) -> u32 {
        let record = RowKeysRecord {
            rotations: self.rotations,
            scalars: self.scalars,
            targets: writer.push(&self.targets),
            constants: writer.push(&self.constants),
            frames: writer.push(&self.frames),
        };
        writer.push(&[record]).start
    }
}

fn storage(block: &Block, ranges: &[[Row; 2]], metric: &Metric, share: f64) -> Storage {
    let fits = block.channels().enumerate().all(|(lane, channel)| {
        let spans = ranges.iter().map(|[low, high]| f64::from(high.0[lane]) - f64::from(low.0[lane]));
        let half_step = spans.map(|span| span * span).sum::<f64>().sqrt() / (4.0 * STEPS);
        half_step * metric.levers[channel] < share
    });
    match (ranges.iter().all(|[low, high]| low == high), fits) {
        (true, _) => Storage::Constant,
        (_, true) => Storage::Quantized,
        _ => Storage::Float,
    }
}

impl Word {
    fn encode(&self, frames: &Frames, frame: usize) -> KeyRow {
        KeyRow(std::array::from_fn(|lane| match self {
            Self::Float(row) => frames.row(frame, *row).0[lane].to_bits() as i32,
            Self::Quantized(pair) => {
                let low = pair.get(1).map_or(0, |second| second.steps(frames, frame, lane, 0) as u16);
                i32::from(pair[0].steps(frames, frame, lane, low)) << 16 | i32::from(low)
            }
        }))
    }
}

impl Quantizer {
    fn new(row: usize, [low, high]: [Row; 2]) -> Self {
        let each = |value: fn(f64, f64) -> f64| {
            Row(std::array::from_fn::<_, LANES, _>(|lane| {
                value(low.0[lane].into(), high.0[lane].into()) as f32
            }))
        };
        let scale = each(|low, high| (high - low) / (2.0 * STEPS * STEP));
        Self { row, scale, offset: each(|low, high| (low + high) / 2.0) }
    }

    /// The upper half of the word that comes closest, given its lower half.
    fn steps(&self, frames: &Frames, frame: usize, lane: usize, low: u16) -> i16 {
        let value = f64::from(frames.row(frame, self.row).0[lane]) - f64::from(self.offset.0[lane]);
        // A lane that never changes gives NaN, which becomes 0.
        ((value / f64::from(self.scale.0[lane]) - f64::from(low)) / STEP).round() as i16
    }
}
