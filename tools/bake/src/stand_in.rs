//! The coarse copies of a streamed pack's clips.

use rayon::prelude::*;
use sinew_formats::PackWriter;
use sinew_formats::records::StandInRecord;
use sinew_source::{Character, Clip, Motion, Pose, Result};

use super::clip::BakedClip;
use super::plan::Plan;
use super::progress::Meter;
use super::skeleton::BakedSkeleton;
use super::{BakeOptions, Optimize};

/// A stand-in may stray this many shells: 3 cm by default.
const TOLERANCE_IN_SHELLS: f64 = 1.0;
const CURVE_TOLERANCE: f64 = 0.05;

/// Write them before the clips, so that the keys which stay in memory lie together.
pub(super) fn write(
    character: &Character,
    skeleton: &BakedSkeleton,
    rest: &Pose,
    options: &BakeOptions,
    writer: &mut PackWriter,
) -> Result<()> {
    let tolerance: f64 = options.tolerance.max(TOLERANCE_IN_SHELLS * options.shell);
    let options =
        BakeOptions { tolerance, curve_tolerance: CURVE_TOLERANCE, progress: None, ..options.clone() };
    let bare = |clip: &Clip| Clip { tolerance: None, motion: Motion::default(), ..clip.clone() };
    let (clips, meter) = (Vec::from_iter(character.clips.iter().map(bare)), Meter::new(character, &options));
    let plans: Vec<Result<Plan>> =
        clips.par_iter().map(|clip| Plan::new(&character.skeleton, clip, rest, &options)).collect();
    let plans: Vec<Plan> = plans.into_iter().collect::<Result<_>>()?;
    let baked: Vec<Result<BakedClip>> =
        plans.par_iter().map(|plan| BakedClip::new(plan, skeleton, Optimize::Size, &meter)).collect();
    for clip in baked {
        let record = clip?.write_keys(writer);
        writer.push(&[StandInRecord(record)]);
    }
    Ok(())
}
