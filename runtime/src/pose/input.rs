//! The rows of one pose input: when its poses hold, the pose before the latest, the latest, and its weights.
//!
//! An input plays like a clip with those two keys, so it has a velocity, and a transition can start between them.

use bytemuck::{Pod, Zeroable};
use sinew_formats::{Row, Skeleton};

use super::channels;

/// On the input's own clock.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(32))]
struct Times {
    earlier: f64,
    later: f64,
    /// 1 until an advance has given the latest pose its time, or 0.
    is_new: u64,
    reserved: u64,
}

pub(crate) fn rows_needed(skeleton: &Skeleton) -> usize {
    1 + 3 * skeleton.pose_rows()
}

pub(crate) struct Input<'r> {
    times: &'r Times,
    pub(crate) earlier: &'r [Row],
    pub(crate) later: &'r [Row],
    pub(crate) weights: &'r [Row],
}

impl<'r> Input<'r> {
    /// Number `index` among a character's `rows`.
    pub(crate) fn new(skeleton: &Skeleton, rows: &'r [Row], index: usize) -> Option<Self> {
        let (times, rows) = rows.chunks_exact(rows_needed(skeleton)).nth(index)?.split_first()?;
        let mut poses = rows.chunks_exact(skeleton.pose_rows().max(1));
        Some(Self {
            times: bytemuck::cast_ref(times),
            earlier: poses.next()?,
            later: poses.next()?,
            weights: poses.next()?,
        })
    }

    /// How far `time` is from the earlier pose to the later.
    pub(crate) fn fraction(&self, time: f64) -> f32 {
        let Times { earlier, later, is_new, .. } = *self.times;
        if is_new == 0 && time < later && earlier < later {
            ((time - earlier) / (later - earlier)).max(-1.0) as f32
        } else {
            1.0
        }
    }
}

/// Has `write` fill in a new pose and its weights. An input that `was_set` moves there from its last pose.
pub(crate) fn set(own: &mut [Row], was_set: bool, write: impl FnOnce(&mut [Row], &mut [Row])) -> Option<()> {
    let (times, rows) = own.split_first_mut()?;
    let (times, size) = (bytemuck::cast_mut::<Row, Times>(times), rows.len() / 3);
    let (earlier, rows) = rows.split_at_mut(size);
    let (later, weights) = rows.split_at_mut(size);
    if times.is_new == 0 {
        channels::copy(earlier, later);
        (times.earlier, times.is_new) = (times.later, 1);
    }
    write(later, weights);
    if !was_set {
        channels::copy(earlier, later);
    }
    Some(())
}

/// A pose that has just been set holds at `time`, the end of the advance that is starting.
pub(crate) fn date(own: &mut [Row], time: f64) {
    if let Some(times) =
        own.first_mut().map(bytemuck::cast_mut::<Row, Times>).filter(|times| times.is_new != 0)
    {
        (times.later, times.is_new) = (time, 0);
    }
}
