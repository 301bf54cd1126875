//! Measures encoded keys by playing them with the runtime's own sampler.

use rayon::prelude::*;
use sinew_formats::{Pack, PackBuffer, PackWriter, Row};
use sinew_runtime::{Kernels, LocalPose, Playback};
use sinew_source::{Error, Result};

use super::channel::Kind;
use super::clip::Keys;
use super::frames::{Frames, HALF_TURN};
use super::layout::lane_value;
use super::metric::Errors;
use super::motion::normalized;
use super::plan::Plan;
use super::skeleton::BakedSkeleton;
use super::timeline::Timeline;

/// Into how many parts an interval is cut to measure it, at first and on a closer look.
const PARTS: [u32; 2] = [4, 16];
/// A guaranteed interval gets the closer look from this share of the tolerance, or in a clip of so few
/// frames that much may happen between two of them.
const CLOSE_SHARE: f64 = 0.6;
const FEW_FRAMES: usize = 256;

/// A pack of one clip, beside that clip's source.
pub(super) struct Player<'a> {
    plan: &'a Plan<'a>,
    skeleton: &'a BakedSkeleton<'a>,
    pack: PackBuffer,
}

impl<'a> Player<'a> {
    pub fn new(
        plan: &'a Plan,
        skeleton: &'a BakedSkeleton,
        timeline: &Timeline,
        keys: &Keys,
    ) -> Result<Self> {
        let mut writer = PackWriter::default();
        skeleton.write(&mut writer);
        let record = keys.write(plan.motion.clip, timeline, &mut writer);
        writer.push(&[record]);
        Ok(Self { plan, skeleton, pack: writer.finish().map_err(Error::new)? })
    }

    /// The worst at the frames of `timeline`, on both sides of a jump.
    pub fn at_frames(&self, timeline: &Timeline) -> Result<Errors> {
        self.each_frame(timeline, |pack, frame| self.at(pack, timeline.source_time(frame))).map(worst)
    }

    /// The same at one frame in sixteen.
    pub fn at_some_frames(&self, timeline: &Timeline) -> Result<Errors> {
        let times = (0..timeline.times.len()).step_by(16).map(|frame| timeline.source_time(frame));
        self.at_frames(&Timeline { times: times.collect(), rate: None })
    }

    /// The worst in the interval after each frame.
    pub fn between_frames(&self, timeline: &Timeline) -> Result<Vec<Errors>> {
        self.each_frame(timeline, |pack, frame| {
            let cut_into = |parts: u32| {
                let fractions = (1..parts).map(|part| f64::from(part) / f64::from(parts));
                let mut times = fractions.filter_map(|fraction| timeline.between(frame, fraction));
                times.try_fold(Errors::default(), |worst, time| Ok(worst.or(self.at(pack, time)?)))
            };
            let errors = cut_into(PARTS[0])?;
            let close = timeline.times.len() < FEW_FRAMES || self.plan.metric.share(errors) > CLOSE_SHARE;
            if close && !self.plan.keys.dense { cut_into(PARTS[1]) } else { Ok(errors) }
        })
    }

    /// The worst between the frames, and at those that the source has no key for.
    pub fn off_keys(&self, timeline: &Timeline) -> Result<Errors> {
        let between = worst(self.between_frames(timeline)?);
        Ok(if self.plan.keys.dense { between } else { between.or(self.at_frames(timeline)?) })
    }

    /// Whether joints that turn by nearly half a turn in one frame go round the way that they do in `frames`.
    pub fn takes_short_arcs(&self, timeline: &Timeline, frames: &Frames) -> Result<bool> {
        let pack = Pack::open(&self.pack).map_err(Error::new)?;
        let blocks = self.skeleton.layout.moving.iter().filter(|block| block.kind == Kind::Rotation);
        for (frame, time) in
            (0..frames.count).filter_map(|frame| Some((frame, timeline.between(frame, 0.5)?)))
        {
            let mut rows: Vec<Row> = Vec::new();
            for (block, lane) in
                blocks.clone().flat_map(|block| (0..block.lanes.len()).map(move |lane| (block, lane)))
            {
                let [from, to] = [frame, frame + 1].map(|frame| frames.value(frame, block, lane));
                if from.dot(to) < HALF_TURN {
                    if rows.is_empty() {
                        rows = sample(&pack, time).map_err(Error::new)?;
                    }
                    // The middles of the two arcs are at right angles.
                    if lane_value(&rows[block.rows()], lane).dot((from + to).normalize()).abs() < 0.7 {
                        return Ok(false);
                    }
                }
            }
        }
        Ok(true)
    }

    fn each_frame(
        &self,
        timeline: &Timeline,
        measure: impl Fn(&Pack, usize) -> Result<Errors> + Sync,
    ) -> Result<Vec<Errors>> {
        let pack = Pack::open(&self.pack).map_err(Error::new)?;
        (0..timeline.times.len()).into_par_iter().map(|frame| measure(&pack, frame)).collect()
    }

    fn at(&self, pack: &Pack, time: f64) -> Result<Errors> {
        let Plan { motion, metric, still, .. } = self.plan;
        let rows: Vec<Row> = sample(pack, time).map_err(Error::new)?;
        let mut stored = still.clone();
        for block in self.skeleton.layout.blocks() {
            for (lane, channel) in block.channels().enumerate() {
                channel.write(&mut stored, lane_value(&rows[block.rows()], lane));
            }
        }
        let (got, wanted) = (motion.to_whole(stored), motion.pose(time));
        // Rounded rows are not quite of unit length, and the runtime normalizes only what it blends.
        if got.joints.iter().all(|joint| (joint.rotation.length_squared() - 1.0).abs() < 1e-6) {
            return Ok(metric.compare(motion.skeleton, &got, &wanted, time));
        }
        Ok(metric.compare_all(motion.skeleton, [&got, &normalized(got.clone())], &wanted, time))
    }
}

fn sample(pack: &Pack, time: f64) -> Result<Vec<Row>, sinew_runtime::Error> {
    let skeleton = pack.skeleton();
    let mut rows = vec![Row::default(); skeleton.pose_rows()];
    let mut pose = LocalPose::in_rows(skeleton, &mut rows[..])?;
    pack.clips()
        .try_for_each(|clip| Kernels::new(skeleton).sample(clip, time, Playback::Clamp, &mut pose))?;
    Ok(rows)
}

fn worst(errors: Vec<Errors>) -> Errors {
    errors.into_iter().fold(Errors::default(), Errors::or)
}
