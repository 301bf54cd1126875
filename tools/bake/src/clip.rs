//! Bakes one clip: chooses its time line, then encodes it ever more finely until the measured error holds.

use sinew_formats::FrameNumbers;
use sinew_formats::records::{ClipRecord, Encoding, FrameNumbersRecord, FrameTime};
use sinew_formats::{ClipKind, PackWriter};
use sinew_source::fields::clip_kind;
use sinew_source::{self as source, Error, Result, Warning};

use super::frames::Frames;
use super::measure::Player;
use super::metric::{Errors, Worst};
use super::packed::PackedKeys;
use super::plan::Plan;
use super::progress::Meter;
use super::rows::RowKeys;
use super::skeleton::BakedSkeleton;
use super::timeline::Timeline;
use super::{ClipReport, Optimize};

/// The share of the tolerance that interpolating between frames may take.
const INTERPOLATION_SHARE: f64 = 0.55;
/// The share that may be used at the times tried between frames, since the peak may lie beside them.
const BETWEEN_SHARE: f64 = 0.9;
/// The share that may be lost by moving keys onto an even frame rate.
const JITTER_SHARE: f64 = 0.1;
/// The share that may be used on this CPU, since another may round the last bits differently.
const ALL_BACKENDS_SHARE: f64 = 0.995;
/// The part of that which an encoder is first asked for, leaving room for the decoder's rounding.
const FIRST_SHARE: f64 = 0.985;
/// The least that one attempt's share of the tolerance is of the one before.
const LEAST_FACTOR: f64 = 0.4;
const MAX_REFINEMENTS: usize = 8;
const MAX_PIECES: f64 = 32.0;
const MAX_ATTEMPTS: i32 = 8;

/// A clip's keys in one of the encodings.
pub(super) enum Keys {
    Rows(RowKeys),
    Packed(PackedKeys),
}

impl Keys {
    fn bytes(&self) -> usize {
        match self {
            Self::Rows(keys) => keys.bytes(),
            Self::Packed(keys) => keys.bytes(),
        }
    }

    /// Writes the keys and their times, and gives a record that is enough to play them.
    pub fn write(&self, clip: &source::Clip, timeline: &Timeline, writer: &mut PackWriter) -> ClipRecord {
        let (encoding, keys) = match self {
            Self::Rows(keys) => (Encoding::Rows, keys.write(writer)),
            Self::Packed(keys) => (Encoding::Packed, keys.write(writer)),
        };
        let table: &[f64] = if timeline.rate.is_some() { &[] } else { &timeline.times };
        let kind: ClipKind = clip_kind(&clip.kind);
        ClipRecord {
            name: writer.push_name(&clip.name),
            duration: clip.duration,
            source_start: clip.source_start,
            frame_rate: timeline.rate.unwrap_or(0.0),
            times: writer.push::<FrameTime>(bytemuck::cast_slice(table)),
            bytes: (size_of::<ClipRecord>() + clip.name.len() + size_of_val(table) + self.bytes()) as u64,
            frame_count: timeline.times.len() as u32,
            kind: kind as u8,
            looping: clip.looping.into(),
            encoding: encoding as u16,
            keys,
            ..ClipRecord::default()
        }
    }
}

/// The source's frame numbers, unless `record` implies the same.
fn numbers_unlike(record: &ClipRecord, clip: &source::Clip) -> Option<FrameNumbers> {
    let implied = FrameNumbers::from_start(record.source_start, record.frame_rate);
    let numbers: FrameNumbers = clip.frame_numbers().unwrap_or_default();
    let differs = |time: f64| {
        (numbers.frame_at(time) - implied.frame_at(time)).abs() > 1e-3 + 1e-6 * time * implied.rate
    };
    (differs(0.0) || differs(clip.duration)).then_some(numbers)
}

/// Keys, and their errors at the source's keys if those were measured already.
type Measured = (Keys, Option<Errors>);

/// A clip on a time line, not yet quantized.
struct Resampled<'a> {
    plan: &'a Plan<'a>,
    skeleton: &'a BakedSkeleton<'a>,
    timeline: Timeline,
    frames: Frames,
    /// The share of the tolerance that is gone already.
    spent: f64,
}

impl<'a> Resampled<'a> {
    fn new(plan: &'a Plan, skeleton: &'a BakedSkeleton) -> Result<Self> {
        let onto = |timeline: Timeline| -> Result<(Self, Player)> {
            let frames = Frames::new(plan, &skeleton.layout, &timeline)?;
            let floats = Keys::Rows(RowKeys::encode(&frames, &skeleton.layout, &plan.metric, 0.0));
            let player = Player::new(plan, skeleton, &timeline, &floats)?;
            let spent = plan.metric.share(player.at_frames(&plan.keys.exact)?);
            Ok((Self { plan, skeleton, timeline, frames, spent }, player))
        };
        let (mut clip, mut player) = onto(plan.keys.even.as_ref().unwrap_or(&plan.keys.exact).clone())?;
        if clip.timeline.rate.is_some() && clip.spent > JITTER_SHARE {
            let exact = onto(plan.keys.exact.clone())?;
            if exact.0.spent < clip.spent - JITTER_SHARE || exact.0.spent <= 1.0 && clip.spent > 1.0 {
                (clip, player) = exact;
            }
        }
        if plan.keys.dense {
            return Ok(clip);
        }
        for round in 0..=MAX_REFINEMENTS {
            // No frame rate removes the error of the frames themselves.
            let floor = plan.metric.share(player.at_frames(&clip.timeline)?);
            let allowed = INTERPOLATION_SHARE.max(1.5 * floor);
            let errors = player.between_frames(&clip.timeline)?;
            let shares: Vec<f64> = errors.into_iter().map(|errors| plan.metric.share(errors)).collect();
            clip.spent = shares.iter().copied().fold(clip.spent, f64::max);
            if clip.spent <= allowed || round == MAX_REFINEMENTS {
                break;
            }
            // The error of a chord falls with the square of its length.
            let pieces =
                shares.iter().map(|share| (share / allowed).sqrt().ceil().clamp(1.0, MAX_PIECES) as usize);
            (clip, player) = onto(clip.timeline.split(&pieces.collect::<Vec<usize>>()))?;
        }
        Ok(clip)
    }

    fn rows(&self, share: f64) -> Keys {
        Keys::Rows(RowKeys::encode(&self.frames, &self.skeleton.layout, &self.plan.metric, share))
    }

    fn packed(&self, share: f64) -> Keys {
        Keys::Packed(PackedKeys::encode(
            self.plan,
            &self.skeleton.layout,
            &self.timeline,
            &self.frames,
            share,
        ))
    }

    /// The coarsest keys that hold the tolerance, or else floats.
    fn quantize(&self, optimize: Optimize) -> Result<Measured> {
        let rows = || Ok(self.coarsest(Self::rows, LEAST_FACTOR)?.unwrap_or_else(|| (self.rows(0.0), None)));
        let packed = if optimize == Optimize::Size { self.coarsest(Self::packed, 0.93)? } else { None };
        match packed {
            // A clip of very few frames can be smaller without the packed encoding's headers.
            Some(packed) if packed.0.bytes() > self.rows(f64::INFINITY).bytes() => {
                Ok(std::cmp::min_by_key(rows()?, packed, |it: &Measured| it.0.bytes()))
            }
            Some(packed) => Ok(packed),
            None => rows(),
        }
    }

    /// Asks `encode` for smaller shares of the tolerance, each at most `factor` of the last, until its keys hold.
    fn coarsest(&self, encode: fn(&Self, f64) -> Keys, factor: f64) -> Result<Option<Measured>> {
        let Self { plan, skeleton, timeline, spent, .. } = self;
        // Where even floats miss the tolerance, come close to them.
        let allowed = if *spent > 1.0 { 1.5 * spent } else { ALL_BACKENDS_SHARE };
        let (mut share, mut last_bytes): (f64, usize) = (FIRST_SHARE * allowed, 0);
        for attempt in 0..MAX_ATTEMPTS {
            let keys = encode(self, share);
            let player = Player::new(plan, skeleton, timeline, &keys)?;
            // Where the next share doesn't depend on the error, a few frames are enough to show a miss. And
            // rows only grow as they get finer, so those of the last attempt's size are the same rows.
            let is_repeat: bool = std::mem::replace(&mut last_bytes, keys.bytes()) == keys.bytes();
            if factor <= LEAST_FACTOR
                && (is_repeat || plan.metric.share(player.at_some_frames(&plan.keys.exact)?) > allowed)
            {
                share *= LEAST_FACTOR;
                continue;
            }
            let at_keys: Errors = player.at_frames(&plan.keys.exact)?;
            let mut used = plan.metric.share(at_keys);
            if !plan.keys.dense {
                used = used.max(plan.metric.share(player.off_keys(timeline)?) / BETWEEN_SHARE);
            }
            if used <= allowed {
                let is_right =
                    matches!(keys, Keys::Rows(_)) || player.takes_short_arcs(timeline, &self.frames)?;
                return Ok(is_right.then_some((keys, Some(at_keys))));
            }
            share *=
                (allowed / used).clamp(LEAST_FACTOR, 1.0).min(factor.powi(attempt + 1).max(LEAST_FACTOR));
        }
        Ok(None)
    }
}

pub(super) struct BakedClip<'a> {
    plan: &'a Plan<'a>,
    timeline: Timeline,
    keys: Keys,
    /// Where the tolerance is a guarantee.
    errors: Errors,
    between_keys: Errors,
}

impl<'a> BakedClip<'a> {
    pub fn new(
        plan: &'a Plan,
        skeleton: &'a BakedSkeleton,
        optimize: Optimize,
        meter: &Meter,
    ) -> Result<Self> {
        let bake = || -> Result<Self> {
            let resampled = Resampled::new(plan, skeleton)?;
            meter.finish_stage(plan.motion.clip);
            let (keys, at_keys) = resampled.quantize(optimize)?;
            meter.finish_stage(plan.motion.clip);
            let player = Player::new(plan, skeleton, &resampled.timeline, &keys)?;
            let at_keys = at_keys.map_or_else(|| player.at_frames(&plan.keys.exact), Ok)?;
            let between_keys = player.off_keys(&resampled.timeline)?;
            meter.finish_stage(plan.motion.clip);
            let errors = if plan.keys.dense { at_keys } else { at_keys.or(between_keys) };
            Ok(Self { plan, timeline: resampled.timeline, keys, errors, between_keys })
        };
        bake().map_err(|error| error.at(format!("clip {:?}", plan.motion.clip.name)))
    }

    /// Gives a record for the keys that it writes.
    pub fn write_keys(&self, writer: &mut PackWriter) -> ClipRecord {
        ClipRecord {
            tolerance: self.plan.metric.tolerance as f32,
            max_error: self.errors.joint.error as f32,
            max_error_between_keys: self.between_keys.joint.error as f32,
            ..self.keys.write(self.plan.motion.clip, &self.timeline, writer)
        }
    }

    pub fn write(&self, place: usize, motion_bytes: u64, writer: &mut PackWriter) -> ClipReport {
        let (clip, skeleton) = (self.plan.motion.clip, self.plan.motion.skeleton);
        let Worst { error, index, .. } = self.errors.joint;
        let keys: ClipRecord = self.write_keys(writer);
        let record = ClipRecord { bytes: keys.bytes + motion_bytes, ..keys };
        writer.push(&[record]);
        if let Some(numbers) = numbers_unlike(&record, clip) {
            writer.push(&[FrameNumbersRecord { clip: place as u64, numbers }]);
        }
        let frames = self.timeline.times.len();
        ClipReport {
            name: clip.name.clone(),
            frames,
            bytes: record.bytes,
            raw_bytes: frames as u64 * (40 * skeleton.joints.len() + 4 * skeleton.curves.len()) as u64,
            tolerance: self.plan.metric.tolerance,
            max_error: error,
            worst_joint: (error > 0.0).then(|| skeleton.joints[index].name.clone()),
            max_error_between_keys: self.between_keys.joint.error,
            max_curve_error: self.errors.curve.error,
        }
    }

    pub fn warnings(&self) -> Vec<Warning> {
        let Plan { motion, metric, .. } = self.plan;
        let missed = |what: &str, name: &str, Worst { error, time, .. }: Worst, tolerance: f64| {
            let cause =
                format!("it is off by {error:.3e} at {time:.3} s, over the tolerance of {tolerance:e}");
            Error::new(cause)
                .at(format!("clip {:?}, {what} {name:?}", motion.clip.name))
                .with_help("32-bit floats can't follow the source more closely: raise the tolerance")
        };
        let Errors { joint, curve } = self.errors;
        let mut warnings = Vec::new();
        if joint.error > metric.tolerance {
            warnings.push(missed(
                "joint",
                &motion.skeleton.joints[joint.index].name,
                joint,
                metric.tolerance,
            ));
        }
        if curve.error > metric.curve_tolerance {
            let name = &motion.skeleton.curves[curve.index].name;
            warnings.push(missed("curve", name, curve, metric.curve_tolerance));
        }
        warnings
    }
}
