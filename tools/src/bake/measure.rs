//! Measures encoded keys by playing them with the runtime's own sampler.

use rayon::prelude::*;
use sinew_formats::{Pack, PackBuffer, PackWriter, Row};
use sinew_runtime::{Kernels, LocalPose, Playback};

use super::clip::Keys;
use super::layout::lane_value;
use super::metric::Errors;
use super::plan::Plan;
use super::skeleton::BakedSkeleton;
use super::timeline::Timeline;
use crate::{Error, Result};

/// Where between two frames the error is measured.
const FRACTIONS: [f64; 3] = [0.25, 0.5, 0.75];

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
        self.each_frame(timeline, |frame| [Some(timeline.source_time(frame))]).map(worst)
    }

    /// The worst in the interval after each frame.
    pub fn between_frames(&self, timeline: &Timeline) -> Result<Vec<Errors>> {
        self.each_frame(timeline, |frame| FRACTIONS.map(|fraction| timeline.between(frame, fraction)))
    }

    /// The worst between the frames, and at those that the source has no key for.
    pub fn off_keys(&self, timeline: &Timeline) -> Result<Errors> {
        let between = worst(self.between_frames(timeline)?);
        Ok(if self.plan.keys.dense { between } else { between.or(self.at_frames(timeline)?) })
    }

    fn each_frame<const N: usize>(
        &self,
        timeline: &Timeline,
        times: impl Fn(usize) -> [Option<f64>; N] + Sync,
    ) -> Result<Vec<Errors>> {
        let pack = Pack::open(&self.pack).map_err(Error::new)?;
        let at_frame = |frame: usize| {
            let mut times = times(frame).into_iter().flatten();
            times.try_fold(Errors::default(), |worst, time| Ok(worst.or(self.at(&pack, time)?)))
        };
        (0..timeline.times.len()).into_par_iter().map(at_frame).collect()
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
        Ok(metric.compare(motion.skeleton, &motion.to_whole(stored), &motion.pose(time), time))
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
