//! The coarse copies of a streamed pack's clips.

use std::sync::Arc;

use rayon::prelude::*;
use sinew_formats::PackWriter;
use sinew_formats::records::StandInRecord;
use sinew_source::{Character, Clip, Key, Motion, Pose, Result, Track};

use super::clip::BakedClip;
use super::plan::Plan;
use super::progress::Meter;
use super::reach::Reach;
use super::skeleton::BakedSkeleton;
use super::{BakeOptions, Optimize};

/// A stand-in may stray this many shells: 3 cm by default.
const TOLERANCE_IN_SHELLS: f64 = 1.0;
const CURVE_TOLERANCE: f64 = 0.05;
/// Long takes are most of a library, so past this many seconds a stand-in keeps fewer frames.
const LONG_TAKE: f64 = 5.0;
const LONG_TAKE_RATE: f64 = 10.0;

/// The clip's keys alone.
fn coarse(clip: &Clip) -> Clip {
    let mut clip = Clip { tolerance: None, motion: Motion::default(), ..clip.clone() };
    let steps: f64 = (clip.duration * LONG_TAKE_RATE).ceil();
    if clip.duration > LONG_TAKE && steps < clip.densest_keys().len() as f64 {
        let times: Arc<[f64]> =
            (0..=steps as u32).map(|step| f64::from(step) / steps * clip.duration).collect();
        for tracks in &mut clip.joints {
            resample(&mut tracks.translation, &times);
            resample(&mut tracks.rotation, &times);
            resample(&mut tracks.scale, &times);
        }
        clip.curves.iter_mut().for_each(|track| resample(track, &times));
    }
    clip
}

fn resample<T: Key>(track: &mut Option<Track<T>>, times: &Arc<[f64]>) {
    if let Some(track) = track {
        *track = Track::linear(times.clone(), times.iter().map(|&time| track.sample(time)).collect());
    }
}

/// Write them before the clips, so that the keys which stay in memory lie together.
pub(super) fn write(
    character: &Character,
    skeleton: &BakedSkeleton,
    rest: &Pose,
    reach: &Reach,
    options: &BakeOptions,
    writer: &mut PackWriter,
) -> Result<()> {
    let tolerance: f64 = options.tolerance.max(TOLERANCE_IN_SHELLS * options.shell);
    let options =
        BakeOptions { tolerance, curve_tolerance: CURVE_TOLERANCE, progress: None, ..options.clone() };
    let (clips, meter) =
        (Vec::from_iter(character.clips.iter().map(coarse)), Meter::new(character, &options));
    let plans: Vec<Result<Plan>> =
        clips.par_iter().map(|clip| Plan::new(&character.skeleton, clip, rest, reach, &options)).collect();
    let plans: Vec<Plan> = plans.into_iter().collect::<Result<_>>()?;
    let baked: Vec<Result<BakedClip>> =
        plans.par_iter().map(|plan| BakedClip::new(plan, skeleton, Optimize::Size, &meter)).collect();
    for clip in baked {
        let record = clip?.write_keys(writer);
        writer.push(&[StandInRecord(record)]);
    }
    Ok(())
}
