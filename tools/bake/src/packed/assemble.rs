//! Lays an encoded clip out as records and bytes.

use glam::DVec4;
use rayon::prelude::*;
use sinew_formats::records::packed::{
    Counts, KNOT_LEAD, MAX_WIDTH, PackedByte, PackedKeysRecord, PackedRow, Window,
};
use sinew_formats::records::{KeyRow, LANES, RowTarget};
use sinew_formats::{PackWriter, Row};

use super::chart::Chart;
use super::encoder::{Encoder, Track};
use super::field::{stored_step, write_fields};
use super::knots::{Knots, NO_KNOTS};
use super::residuals::Residuals;
use super::spline::Grid;
use crate::channel::{Kind, PerChannel};
use crate::frames::Frames;
use crate::layout::{Block, Layout};
use crate::plan::Plan;
use crate::snap::Activity;
use crate::timeline::Timeline;

/// The track and the axis in a lane of a [`PackedRow`].
type Number = Option<(usize, usize)>;

/// A rotation block or a scalar row, with what it adds to each list.
#[derive(Default)]
struct Unit {
    scalar: bool,
    target: usize,
    constants: Vec<Row>,
    chart: Vec<KeyRow>,
    rows: Vec<[Number; LANES]>,
}

impl Unit {
    /// Neutral, constant or animated, as 0, 1 or 2.
    fn run(&self) -> usize {
        if self.rows.is_empty() { self.constants.len().min(1) } else { 2 }
    }
}

pub(crate) struct PackedKeys {
    /// Without its spans.
    record: PackedKeysRecord,
    targets: Vec<RowTarget>,
    constants: Vec<Row>,
    charts: Vec<KeyRow>,
    rows: Vec<PackedRow>,
    bytes: Vec<u8>,
}

impl PackedKeys {
    /// Aims at `share` of the tolerance at every frame.
    pub fn encode(plan: &Plan, layout: &Layout, timeline: &Timeline, frames: &Frames, share: f64) -> Self {
        let mut encoder = Encoder::new(plan, layout, timeline, frames, share);
        let grid = encoder.fit_splines();
        let knots = encoder.round_knots(layout, &grid);
        let starts = (0..frames.count).into_par_iter().step_by(grid.segment_frames);
        let segment =
            |start: usize| encoder.segment(&grid, start..frames.count.min(start + grid.segment_frames));
        let segments: Vec<Vec<Residuals>> = starts.map(segment).collect();

        let mut track_of = PerChannel::from_fn(&plan.still, |_| None);
        encoder.tracks.iter().enumerate().for_each(|(at, track)| track_of[track.channel] = Some(at));
        Encoded { plan, tracks: &encoder.tracks, track_of, grid, knots, segments }.assemble(layout, frames)
    }

    pub fn bytes(&self) -> usize {
        size_of::<PackedKeysRecord>()
            + size_of_val(&self.targets[..])
            + size_of_val(&self.constants[..])
            + size_of_val(&self.charts[..])
            + size_of_val(&self.rows[..])
            + self.bytes.len()
    }

    /// Gives the index of its record.
    pub fn write(&self, writer: &mut PackWriter) -> u32 {
        let record = PackedKeysRecord {
            targets: writer.push(&self.targets),
            constants: writer.push(&self.constants),
            charts: writer.push(&self.charts),
            rows: writer.push(&self.rows),
            bytes: writer.push::<PackedByte>(bytemuck::cast_slice(&self.bytes)),
            ..self.record
        };
        writer.push(&[record]).start
    }
}

struct Encoded<'a> {
    plan: &'a Plan<'a>,
    tracks: &'a [Track],
    track_of: PerChannel<Option<usize>>,
    grid: Grid,
    knots: Knots,
    /// For each segment, those of each track.
    segments: Vec<Vec<Residuals>>,
}

impl Encoded<'_> {
    fn assemble(&self, layout: &Layout, frames: &Frames) -> PackedKeys {
        let mut units: Vec<Unit> = layout.moving.iter().flat_map(|block| self.units(block, frames)).collect();
        units.sort_by_key(|unit| (unit.scalar, unit.run()));
        let counts = |scalar: bool| {
            let [neutral, constant, animated] = [0, 1, 2].map(|run| {
                units.iter().filter(|unit| (unit.scalar, unit.run()) == (scalar, run)).count() as u32
            });
            Counts { neutral, constant, animated }
        };
        let lanes: Vec<[Number; LANES]> = units.iter().flat_map(|unit| unit.rows.clone()).collect();
        let numbers = lanes.iter().flatten().flatten().copied();
        let with_residuals: Vec<(usize, usize)> = numbers.filter(|&it| self.has_residuals(it)).collect();
        let mut knot_bits = 0;
        PackedKeys {
            record: PackedKeysRecord {
                rotations: counts(false),
                scalars: counts(true),
                knots_start: (4 * (self.segments.len() + 1) + KNOT_LEAD) as u32,
                knot_bytes: self.knots.size as u32,
                residual_lanes: with_residuals.len() as u32,
                knot_spacing: self.grid.spacing as u16,
                segment_frames: self.grid.segment_frames as u16,
                ..PackedKeysRecord::default()
            },
            targets: units.iter().map(|unit| RowTarget(unit.target as u32)).collect(),
            constants: units.iter().flat_map(|unit| unit.constants.clone()).collect(),
            charts: units.iter().flat_map(|unit| unit.chart.clone()).collect(),
            rows: lanes.iter().map(|lanes| self.row(lanes, &mut knot_bits)).collect(),
            bytes: self.bytes(&with_residuals),
        }
    }

    fn has_residuals(&self, (track, axis): (usize, usize)) -> bool {
        self.segments.iter().any(|segment| segment[track].fields[axis].width > 0)
    }

    fn units(&self, block: &Block, frames: &Frames) -> Vec<Unit> {
        let tracks: Vec<Option<usize>> = block.channels().map(|channel| self.track_of[channel]).collect();
        let lanes = |axis: usize| -> [Number; LANES] {
            std::array::from_fn(|lane| Some(((*tracks.get(lane)?)?, axis)))
        };
        let neutral = block.channels().all(|channel| self.plan.activity[channel] == Activity::Neutral);
        let mut constants: Vec<Row> =
            block.rows().filter(|_| !neutral).map(|row| *frames.row(0, row)).collect();
        let target = block.first_row;

        if block.kind == Kind::Rotation {
            return vec![if tracks.iter().any(Option::is_some) {
                Unit {
                    target,
                    chart: self.chart(block),
                    rows: (0..3).map(lanes).collect(),
                    ..Unit::default()
                }
            } else {
                Unit { target, constants, ..Unit::default() }
            }];
        }
        if !neutral {
            block.fill(&mut constants, |channel| match self.track_of[channel] {
                Some(track) => self.tracks[track].chart.value(glam::DVec3::ZERO),
                None => channel.read(&self.plan.still),
            });
        }
        let changes = |&(track, axis): &(usize, usize)| {
            self.tracks[track].splines[axis].width > 0 || self.has_residuals((track, axis))
        };
        let row = |axis: usize| Unit {
            scalar: true,
            target: target + axis,
            constants: constants.get(axis).into_iter().copied().collect(),
            chart: Vec::new(),
            rows: Some(lanes(axis)).into_iter().filter(|lanes| lanes.iter().flatten().any(changes)).collect(),
        };
        (0..block.kind.components()).map(row).collect()
    }

    fn chart(&self, block: &Block) -> Vec<KeyRow> {
        let mut channels = block.channels();
        let lanes: [[i32; 5]; LANES] = std::array::from_fn(|_| match channels.next() {
            Some(channel) => match self.track_of[channel] {
                Some(track) => self.tracks[track].chart.words(),
                None => Chart::around(channel.read(&self.plan.still)).words(),
            },
            None => Chart::around(DVec4::W).words(),
        });
        (0..5).map(|word| KeyRow(lanes.map(|words| words[word]))).collect()
    }

    /// `knot_bits` counts those of the rows so far.
    fn row(&self, lanes: &[Number; LANES], knot_bits: &mut usize) -> PackedRow {
        let mut row = PackedRow {
            knots: [NO_KNOTS; LANES],
            residual_steps: [stored_step(0); LANES],
            ..PackedRow::default()
        };
        let window = *knot_bits / 8;
        for (lane, number) in lanes.iter().enumerate() {
            let Some((track, axis)) = *number else { continue };
            let Track { splines, finest, .. } = &self.tracks[track];
            *knot_bits += usize::from(splines[axis].width);
            row.knots[lane] = splines[axis].code;
            row.residual_steps[lane] = stored_step(finest[axis]);
            row.residual_mask |= u8::from(self.has_residuals((track, axis))) << lane;
        }
        PackedRow {
            knot_bytes: (*knot_bits / 8 - window) as u16,
            residual_lanes: row.residual_mask.count_ones() as u8,
            ..row
        }
    }

    fn bytes(&self, with_residuals: &[(usize, usize)]) -> Vec<u8> {
        let mut bytes = vec![0; 4 * (self.segments.len() + 1)];
        bytes.extend(&self.knots.bytes);
        let mut starts = Vec::new();
        for segment in &self.segments {
            let wide = segment.iter().flat_map(|it| it.fields).any(|field| field.width == MAX_WIDTH);
            starts.push((2 * bytes.len() + usize::from(wide)) as u32);
            let format = |&(track, axis): &(usize, usize)| {
                segment[track].fields[axis].format(self.tracks[track].finest[axis])
            };
            bytes.extend(with_residuals.iter().map(format));
            for frame in 0..segment.first().map_or(0, |residuals| residuals.bits.len()) {
                let field = |&(track, axis): &(usize, usize)| {
                    (segment[track].bits[frame][axis], segment[track].fields[axis].width)
                };
                write_fields(&mut bytes, with_residuals.iter().map(field));
            }
        }
        starts.push((2 * bytes.len()) as u32);
        bytes[..4 * starts.len()].copy_from_slice(bytemuck::cast_slice(&starts));
        bytes.extend(Window::default());
        bytes
    }
}
