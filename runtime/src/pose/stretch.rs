//! A stretch of a packed clip's frames, decoded into one page of the [key cache](super::key_cache).
//!
//! A page holds the clip's still blocks and rows, and then its frames. A stretch's last frame is also the next one's
//! first, so a sample needs only one page.

use sinew_formats::records::packed::PackedKeys;
use sinew_formats::records::{Position, RowTarget};
use sinew_formats::{Clip, Row};
use sinew_lanes::{Lanes, Quat, compact};

use super::packed::{self, KeySink};
use super::sample::{Sink, Slerp};

/// A bit for each interval between two frames of a stretch, the first lowest.
pub(super) type Intervals = u64;

/// How one clip's stretches lie in pages.
#[derive(Clone, Copy)]
pub(crate) struct StretchLayout<'a> {
    still: Targets<'a>,
    moving: Targets<'a>,
    /// Of those two lists.
    still_rows: u32,
    frame_rows: u32,
    /// In each stretch.
    intervals: u32,
    /// 2^32 over that, rounded up, since a multiplication is quicker than a division.
    inverse: u64,
}

/// Where some blocks, and the scalar rows that follow them, go in a pose.
#[derive(Clone, Copy)]
struct Targets<'a> {
    blocks: &'a [RowTarget],
    scalars: &'a [RowTarget],
}

impl Targets<'_> {
    #[inline(always)]
    fn rows(&self) -> usize {
        4 * self.blocks.len() + self.scalars.len()
    }

    /// The blocks and the scalar rows among their `rows`.
    #[inline(always)]
    fn split<'r>(&self, rows: &'r [Row]) -> Option<(&'r [[Row; 4]], &'r [Row])> {
        let (blocks, scalars) = rows.split_at_checked(4 * self.blocks.len())?;
        Some((blocks.as_chunks().0, scalars))
    }
}

impl<'a> StretchLayout<'a> {
    /// `None` if two frames don't fit a page.
    #[inline]
    pub(super) fn new(keys: PackedKeys<'a>, page_rows: usize) -> Option<Self> {
        let (rotations, scalars, mut targets) = (keys.record.rotations, keys.record.scalars, keys.targets);
        let still_blocks = targets.split_off(..rotations.neutral as usize + rotations.constant as usize)?;
        let moving_blocks = targets.split_off(..rotations.animated as usize)?;
        let still_scalars = targets.split_off(..scalars.neutral as usize + scalars.constant as usize)?;
        let still = Targets { blocks: still_blocks, scalars: still_scalars };
        let moving = Targets { blocks: moving_blocks, scalars: targets };
        let frames = page_rows.checked_sub(still.rows())? / moving.rows().max(1);
        let intervals = frames.checked_sub(1).filter(|&it| it > 0)?.min(Intervals::BITS as usize) as u32;
        let (still_rows, frame_rows) = (still.rows() as u32, moving.rows() as u32);
        Some(Self {
            still,
            moving,
            still_rows,
            frame_rows,
            intervals,
            inverse: (1u64 << 32).div_ceil(intervals.into()),
        })
    }

    pub(super) fn stretch_count(&self, clip: Clip) -> usize {
        clip.frame_count().div_ceil(self.intervals as usize)
    }

    /// The stretch in which `frame` starts an interval, and that interval's number there. It is `None` only where the
    /// multiplication isn't exact, which takes over 60 million frames.
    #[inline(always)]
    pub(super) fn locate(&self, frame: u32) -> Option<(u32, u32)> {
        let stretch = ((u64::from(frame) * self.inverse) >> 32) as u32;
        Some((stretch, frame.checked_sub(stretch.wrapping_mul(self.intervals))?))
    }

    /// Decodes a stretch into `page`. Gives the intervals that the page can't serve, because a joint changes hemisphere
    /// in them, or `None` if the keys are damaged.
    #[inline(always)]
    pub(super) fn decode<L: Lanes>(
        &self,
        clip: Clip,
        keys: PackedKeys,
        stretch: u32,
        page: &mut [Row],
    ) -> Option<Intervals> {
        let (still, frames) = page.split_at_mut_checked(self.still.rows())?;
        packed::still_channels::<L>(clip, keys, &mut RowWriter::new(&self.still, still)?)?;
        let (first, last) = (stretch.checked_mul(self.intervals)?, clip.record().frame_count.checked_sub(1)?);
        let (size, intervals) = (self.moving.rows(), (last.checked_sub(first)? + 1).min(self.intervals));
        // The decoder gives two frames at a time. The clip's last frame has an interval too, which leads to itself.
        for offset in (0..=intervals).step_by(2).map(|offset| offset.min(intervals - 1)) {
            let (from, to) = frames.get_mut(offset as usize * size..)?.split_at_mut_checked(size)?;
            let position =
                Position { frame: first + offset, next: last.min(first + offset + 1), fraction: 0.0 };
            let mut writers = [RowWriter::new(&self.moving, from)?, RowWriter::new(&self.moving, to)?];
            packed::moving_channels::<L>(clip, keys, position, &mut writers)?;
        }
        let mut unserved: Intervals = 0;
        for interval in 0..intervals {
            let (from, to) = frames.get(interval as usize * size..)?.split_at_checked(size)?;
            let ((from, _), (to, _)) = (self.moving.split(from)?, self.moving.split(to)?);
            for (from, to) in from.iter().zip(to) {
                let flipped: L = packed::changes_hemisphere([Quat::load(from), Quat::load(to)]);
                unserved |= Intervals::from(flipped.any()) << interval;
            }
        }
        Some(unserved)
    }
}

/// A moment in a decoded stretch.
#[derive(Clone, Copy)]
pub(crate) struct DecodedKeys<'k> {
    pub(super) layout: &'k StretchLayout<'k>,
    pub(super) page: &'k [Row],
    pub(super) interval: u32,
    pub(super) fraction: f32,
}

impl DecodedKeys<'_> {
    /// Gives the bits that [`packed::decode`] gives.
    #[inline(always)]
    pub(super) fn sample<L: Lanes>(self, mut sink: impl Sink<L>) -> Option<()> {
        compact!({
            let (StretchLayout { still, moving, still_rows, frame_rows, .. }, page) =
                (self.layout, self.page);
            let (still_rows, size) = (*still_rows as usize, *frame_rows as usize);
            let first = still_rows + self.interval as usize * size;
            let page = page.get(..first + 2 * size)?;
            let ((from_blocks, from_scalars), (to_blocks, to_scalars)) =
                (moving.split(&page[first..first + size])?, moving.split(&page[first + size..])?);
            let fraction = L::splat(self.fraction);
            let slerp = Slerp::new(fraction);
            for ((target, from), to) in moving.blocks.iter().zip(from_blocks).zip(to_blocks) {
                sink.rotation(target.0 as usize, slerp.between(Quat::load(from), Quat::load(to)));
            }
            for ((target, from), to) in moving.scalars.iter().zip(from_scalars).zip(to_scalars) {
                sink.scalar(target.0 as usize, L::load(from).lerp(L::load(to), fraction));
            }
            let (blocks, scalars) = still.split(page)?;
            for (target, value) in still.blocks.iter().zip(blocks) {
                sink.rotation(target.0 as usize, Quat::load(value));
            }
            for (target, value) in still.scalars.iter().zip(scalars) {
                sink.scalar(target.0 as usize, L::load(value));
            }
            Some(())
        })
    }
}

/// Writes blocks one after another as they arrive, and the scalar rows after all of them.
struct RowWriter<'r> {
    blocks: core::slice::IterMut<'r, [Row; 4]>,
    scalars: core::slice::IterMut<'r, Row>,
}

impl<'r> RowWriter<'r> {
    fn new(targets: &Targets, rows: &'r mut [Row]) -> Option<Self> {
        let (blocks, scalars) = rows.split_at_mut_checked(4 * targets.blocks.len())?;
        Some(Self { blocks: blocks.as_chunks_mut().0.iter_mut(), scalars: scalars.iter_mut() })
    }
}

impl<L: Lanes> Sink<L> for RowWriter<'_> {
    #[inline(always)]
    fn rotation(&mut self, _: usize, value: Quat<L>) {
        if let Some(block) = self.blocks.next() {
            *block = value.rows();
        }
    }

    #[inline(always)]
    fn scalar(&mut self, _: usize, value: L) {
        if let Some(row) = self.scalars.next() {
            *row = value.row();
        }
    }
}

impl<L: Lanes> KeySink<L> for [RowWriter<'_>; 2] {
    #[inline(always)]
    fn rotations(&mut self, row: usize, [from, to]: [Quat<L>; 2]) {
        self[0].rotation(row, from);
        self[1].rotation(row, to);
    }

    #[inline(always)]
    fn scalars(&mut self, row: usize, [from, to]: [L; 2]) {
        self[0].scalar(row, from);
        self[1].scalar(row, to);
    }
}
