//! Clips: what they are, and where a time falls among their frames.

mod gallop;
pub(crate) mod motion;
pub(crate) mod numbers;
pub(crate) mod stand_in;

use bytemuck::{Pod, Zeroable};
use motion::MotionSections;
use numbers::FrameNumbersRecord;
use stand_in::StandInRecord;

use crate::base::Base;
use crate::container::Sections;
use crate::error::{PackError, corrupt, require};
use crate::packed::{PackedKeys, PackedSections};
use crate::rows::{RowKeys, RowSections};
use crate::section::{Record, Span, Tag};

/// One clip. Its keys are in the sections of its encoding.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct ClipRecord {
    /// In the names.
    pub name: Span,
    /// In seconds.
    pub duration: f64,
    /// Where time 0 lies on the source's time axis.
    pub source_start: f64,
    /// Frames a second, when `times` is empty.
    pub frame_rate: f64,
    /// One [`FrameTime`] per frame, or empty for evenly spaced frames.
    pub times: Span,
    /// All that the clip adds to the pack.
    pub bytes: u64,
    /// At least 1.
    pub frame_count: u32,
    /// A [`ClipKind`].
    pub kind: u8,
    /// 1 for a cycle, or 0.
    pub looping: u8,
    /// An [`Encoding`].
    pub encoding: u16,
    /// The clip's record among those of its encoding.
    pub keys: u32,
    /// The error that the baker was allowed.
    pub tolerance: f32,
    /// The worst error where the tolerance is a guarantee.
    pub max_error: f32,
    /// The worst error between the source's keys.
    pub max_error_between_keys: f32,
}

impl Record for ClipRecord {
    const TAG: Tag = Tag(*b"CLIP");
}

/// The time of one unevenly spaced frame. Times never decrease; a repeated time is a jump, at
/// which the later frame holds.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(transparent)]
pub struct FrameTime(pub f64);

impl Record for FrameTime {
    const TAG: Tag = Tag(*b"TIME");
}

/// What a clip's keys mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[repr(u8)]
pub enum ClipKind {
    /// Whole poses.
    Pose = 0,
    /// Differences from a reference pose, added in each joint's own space.
    Additive = 1,
    /// Differences from a reference pose, with rotations added in model space.
    MeshAdditive = 2,
}

/// How a clip's keys are stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u16)]
pub enum Encoding {
    /// See [`RowKeys`].
    Rows = 0,
    /// See [`PackedKeys`].
    Packed = 1,
}

/// A clip's keys, in whichever encoding they are.
#[derive(Clone, Copy)]
pub enum Keys<'a> {
    /// Whole rows of 16 or 32 bits a lane.
    Rows(RowKeys<'a>),
    /// Splines and residuals, in as many bits as each lane needs.
    Packed(PackedKeys<'a>),
}

/// A moment between two frames.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Position {
    /// Below the frame count.
    pub frame: u32,
    /// The frame after, or the same at the end of the clip.
    pub next: u32,
    /// From 0 at `frame` to 1 at `next`.
    pub fraction: f32,
}

/// The clips of a pack, with their keys and their motion.
#[derive(Clone, Copy)]
pub(crate) struct ClipSections<'a> {
    base: Base<'a>,
    records: &'a [ClipRecord],
    /// One for each clip, or none.
    stand_ins: &'a [StandInRecord],
    numbers: &'a [FrameNumbersRecord],
    frame_times: &'a [FrameTime],
    row_keys: RowSections<'a>,
    packed_keys: PackedSections<'a>,
    pub(crate) motions: MotionSections<'a>,
}

impl<'a> ClipSections<'a> {
    pub(crate) fn read(sections: &mut Sections<'a>, base: Base<'a>) -> Result<Self, PackError> {
        Ok(Self {
            base,
            records: sections.read()?,
            stand_ins: sections.read()?,
            numbers: sections.read()?,
            frame_times: sections.read()?,
            row_keys: RowSections::read(sections)?,
            packed_keys: PackedSections::read(sections)?,
            motions: MotionSections::read(sections)?,
        })
    }

    pub(crate) fn check(&self) -> Result<(), PackError> {
        self.iter().enumerate().try_for_each(|(index, clip)| clip.check(index))?;
        self.check_stand_ins()?;
        self.motions.check(self)
    }

    pub(crate) fn iter(&self) -> impl ExactSizeIterator<Item = Clip<'_>> {
        self.records.iter().map(|record| Clip { all: self, record })
    }

    #[inline]
    pub(crate) fn get(&self, index: usize) -> Option<Clip<'_>> {
        self.records.get(index).map(|record| Clip { all: self, record })
    }
}

/// One animation in a pack.
#[derive(Clone, Copy)]
pub struct Clip<'a> {
    all: &'a ClipSections<'a>,
    record: &'a ClipRecord,
}

impl<'a> Clip<'a> {
    /// Its place in its pack. That of a stand-in lies outside the clips.
    #[inline]
    fn index(&self) -> usize {
        core::ptr::from_ref(self.record).addr().wrapping_sub(self.all.records.as_ptr().addr())
            / size_of::<ClipRecord>()
    }

    /// Unique in its pack.
    pub fn name(&self) -> &'a str {
        self.all.base.names.get(self.record.name)
    }

    /// In seconds; 0 for a single pose.
    #[inline]
    pub fn duration(&self) -> f64 {
        self.record.duration
    }

    /// Where time 0 lies on the time axis of the file that the clip came from.
    pub fn source_start(&self) -> f64 {
        self.record.source_start
    }

    /// Whether it holds poses or differences.
    #[inline]
    pub fn kind(&self) -> ClipKind {
        match self.record.kind {
            0 => ClipKind::Pose,
            1 => ClipKind::Additive,
            _ => ClipKind::MeshAdditive,
        }
    }

    /// Whether it was baked as a cycle.
    #[inline]
    pub fn is_looping(&self) -> bool {
        self.record.looping != 0
    }

    /// How many frames it has.
    pub fn frame_count(&self) -> usize {
        self.record.frame_count as usize
    }

    /// The time of each frame. A repeated time is a jump.
    pub fn frame_times(&self) -> impl ExactSizeIterator<Item = f64> + use<'a> {
        let (record, times) = (self.record, self.record.times.of(self.all.frame_times));
        (0..self.frame_count()).map(move |frame| match times.get(frame) {
            Some(time) => time.0,
            None if frame == 0 => 0.0,
            None => (frame as f64 / record.frame_rate).min(record.duration),
        })
    }

    /// All that it adds to the pack.
    pub fn bytes(&self) -> u64 {
        self.record.bytes
    }

    /// The furthest that a point near any joint strays from the source, where the tolerance is a guarantee.
    pub fn max_error(&self) -> f32 {
        self.record.max_error
    }

    /// The [`id`](crate::Skeleton::id) of the skeleton that it animates.
    #[inline]
    pub fn skeleton_id(&self) -> u64 {
        self.all.base.skeleton.id()
    }

    #[doc(hidden)]
    #[inline]
    pub fn skeleton(&self) -> &'a crate::Skeleton<'a> {
        &self.all.base.skeleton
    }

    #[doc(hidden)]
    #[inline]
    pub fn record(&self) -> &'a ClipRecord {
        self.record
    }

    /// `None` only before validation.
    #[doc(hidden)]
    #[inline(always)]
    pub fn keys(&self) -> Option<Keys<'a>> {
        const ROWS: u16 = Encoding::Rows as u16;
        const PACKED: u16 = Encoding::Packed as u16;
        match self.record.encoding {
            ROWS => self.all.row_keys.get(self.record.keys, self.all.base.rows).map(Keys::Rows),
            PACKED => self
                .all
                .packed_keys
                .get(self.record.keys, self.all.base.rows, &self.all.row_keys)
                .map(Keys::Packed),
            _ => None,
        }
    }

    /// Where `time` falls, clamped to the clip. The result is in range whatever the frame times hold.
    #[doc(hidden)]
    #[inline(always)]
    pub fn locate(&self, time: f64) -> Position {
        let last = self.record.frame_count.saturating_sub(1);
        let (frame, fraction) = if self.record.times.len == 0 {
            let position = time * self.record.frame_rate;
            let frame = (position as u32).min(last);
            (frame, position - f64::from(frame))
        } else {
            search(self.record.times.of(self.all.frame_times), time)
        };
        // In this order, so that NaN becomes 0.
        let fraction = if fraction > 0.0 { if fraction < 1.0 { fraction } else { 1.0 } } else { 0.0 };
        Position { frame, next: (frame + 1).min(last), fraction: fraction as f32 }
    }

    fn check(&self, index: usize) -> Result<(), PackError> {
        let record = self.record;
        let holds = |holds: bool, cause: &'static str| require::<ClipRecord>(holds, index, cause);
        self.all.base.names.check::<ClipRecord>(record.name, index)?;
        holds(
            record.duration.is_finite() && record.duration >= 0.0,
            "its duration is negative or not finite",
        )?;
        holds(record.frame_count > 0, "it has no frames")?;
        holds(record.kind <= ClipKind::MeshAdditive as u8 && record.looping <= 1, "its kind is unknown")?;
        if record.times.len == 0 {
            let rate = record.frame_rate;
            holds(
                rate.is_finite() && (rate > 0.0 || record.frame_count == 1),
                "its frame rate isn't positive",
            )?;
        } else {
            let whole = record.times.fits(self.all.frame_times) && record.times.len == record.frame_count;
            holds(whole, "its frame times don't match its frames")?;
        }
        match self.keys().ok_or(corrupt::<ClipRecord>(index, "its keys aren't in the pack"))? {
            Keys::Rows(keys) => {
                keys.check(record.keys as usize, record.frame_count, self.all.base.skeleton.layout().moving)
            }
            Keys::Packed(keys) => {
                keys.check(record.keys as usize, record.frame_count, self.all.base.skeleton.layout().moving)
            }
        }
    }
}

#[inline(never)]
fn search(times: &[FrameTime], time: f64) -> (u32, f64) {
    let share = times.last().map_or(0.0, |last| time / last.0);
    let frame = gallop::partition_near(times, share, |frame| frame.0 <= time).saturating_sub(1);
    match times.get(frame..) {
        Some([from, to, ..]) => (frame as u32, (time - from.0) / (to.0 - from.0)),
        _ => (frame as u32, 0.0),
    }
}
