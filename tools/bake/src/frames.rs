//! A clip resampled onto its time line as floats: what the encodings start from.

use glam::DVec4;
use rayon::prelude::*;
use sinew_formats::Row;
use sinew_formats::records::LANES;
use sinew_source::{Error, Result};

use super::channel::Kind;
use super::layout::{Block, Layout, lane_value};
use super::plan::Plan;
use super::timeline::Timeline;

/// An hour at 120 Hz of 1,200 turning joints.
const MAX_BYTES: u64 = 8 << 30;

/// Two keys whose dot product is below this are nearly half a turn apart.
pub(super) const HALF_TURN: f64 = 0.1;

/// Refuses `count` frames of `frame_bytes` each if they are past the limit.
pub(super) fn check_size(count: usize, frame_bytes: usize) -> Result<()> {
    let bytes: u64 = count as u64 * frame_bytes as u64;
    if bytes > MAX_BYTES {
        let cause = format!("its {count} frames need {} GiB as floats, and the limit is 8", bytes >> 30);
        return Err(Error::new(cause).with_help("split the clip, or put its keys on a common frame rate"));
    }
    Ok(())
}

pub(super) struct Frames {
    pub count: usize,
    /// The moving part, as the blocks that aren't animated hold it.
    still: Vec<Row>,
    /// For each row of an animated block, its place in a frame.
    columns: Vec<Option<usize>>,
    width: usize,
    /// Frame after frame. Each rotation is in the hemisphere of the one before.
    animated: Vec<Row>,
}

impl Frames {
    pub fn new(plan: &Plan, layout: &Layout, timeline: &Timeline) -> Result<Self> {
        let mut still = layout.pose_rows(&plan.still);
        still.truncate(layout.shape.moving.rows());
        let (mut columns, mut template) = (vec![None; still.len()], Vec::new());
        let mut blocks: Vec<(&Block, usize)> = Vec::new();
        for block in layout.moving.iter().filter(|block| block.channels().any(|it| plan.animates(it))) {
            blocks.push((block, template.len()));
            for row in block.rows() {
                columns[row] = Some(template.len());
                template.push(still[row]);
            }
        }

        let (count, width) = (timeline.times.len(), template.len());
        check_size(count, size_of_val(&template[..]))?;
        let mut animated = template.repeat(count);
        animated.par_chunks_mut(width.max(1)).enumerate().for_each(|(frame, rows)| {
            let pose = plan.motion.to_stored(plan.motion.pose(timeline.source_time(frame)));
            for &(block, column) in &blocks {
                block.fill(&mut rows[column..], |it| {
                    it.read(if plan.animates(it) { &pose } else { &plan.still })
                });
            }
        });
        for &(_, column) in blocks.iter().filter(|(block, _)| block.kind == Kind::Rotation) {
            keep_hemisphere(&mut animated[column..], width);
        }
        Ok(Self { count, still, columns, width, animated })
    }

    pub fn row(&self, frame: usize, row: usize) -> &Row {
        self.columns[row].map_or(&self.still[row], |column| &self.animated[frame * self.width + column])
    }

    pub fn value(&self, frame: usize, block: &Block, lane: usize) -> DVec4 {
        let mut rows = block.rows().map(|row| f64::from(self.row(frame, row).0[lane]));
        DVec4::from_array(std::array::from_fn(|_| rows.next().unwrap_or(0.0)))
    }

    /// The lowest and the highest value of each lane.
    pub fn range(&self, row: usize) -> [Row; 2] {
        let [mut low, mut high] = [*self.row(0, row); 2];
        let frames = if self.columns[row].is_some() { self.count } else { 0 };
        for values in (0..frames).map(|frame| self.row(frame, row)) {
            low.0 = std::array::from_fn(|lane| low.0[lane].min(values.0[lane]));
            high.0 = std::array::from_fn(|lane| high.0[lane].max(values.0[lane]));
        }
        [low, high]
    }
}

/// `rows` starts with a rotation block, which comes again every `stride` rows.
fn keep_hemisphere(rows: &mut [Row], stride: usize) {
    for at in (stride..rows.len()).step_by(stride) {
        for lane in 0..LANES {
            if lane_value(&rows[at..], lane).dot(lane_value(&rows[at - stride..], lane)) < 0.0 {
                rows[at..at + 4].iter_mut().for_each(|row| row.0[lane] = -row.0[lane]);
            }
        }
    }
}
