//! The stretch of a clip that one update passes over, and the root motion and events on it.

use sinew_formats::{Clip, Event, RootTransform};

use crate::pose::Playback;

/// One clip's part in an update.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Playing {
    pub(crate) travel: Travel,
    /// Seconds along the travel per second.
    pub(crate) rate: f32,
    /// Its weight in the whole pose, masks aside.
    pub(crate) weight: f32,
    /// Its share of the root and the feet.
    pub(crate) motion_weight: f32,
    pub(crate) clip: u16,
    pub(crate) mirrored: bool,
    /// Whether its clock ran when time last passed.
    pub(crate) is_moving: bool,
}

impl Playing {
    pub(crate) const NOTHING: Self = Self {
        travel: Travel::STILL,
        rate: 0.0,
        weight: 0.0,
        motion_weight: 0.0,
        clip: 0,
        mirrored: false,
        is_moving: false,
    };

    /// Lays a layer over it that takes these shares of the pose and of the root.
    #[inline(always)]
    pub(crate) fn cover(&mut self, pose: f32, root: f32) {
        self.weight *= 1.0 - pose;
        self.motion_weight *= 1.0 - root;
    }
}

/// Times are within one period: the clip's duration, or twice that in ping-pong. Each update's
/// `from` is exactly the last one's `to`, so nothing is passed twice or missed.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Travel {
    pub(crate) from: f64,
    pub(crate) to: f64,
    /// How often it passes the end of the period: negative backward.
    pub(crate) laps: i32,
    /// Clamp, loop or ping-pong.
    pub(crate) playback: Playback,
    /// The clip has just started, so `from` counts as passed.
    pub(crate) fresh: bool,
}

/// `step` in a mirror that negates this axis, if there is one.
#[inline]
pub(crate) fn mirrored(step: RootTransform, axis: Option<u32>) -> RootTransform {
    let RootTransform { translation: [x, y, z], yaw } = step;
    match axis {
        None => step,
        Some(0) => RootTransform { translation: [-x, y, z], yaw: -yaw },
        Some(1) => RootTransform { translation: [x, -y, z], yaw },
        Some(_) => RootTransform { translation: [x, y, -z], yaw: -yaw },
    }
}

/// Brings `time` within `period`, and counts the laps.
#[inline(always)]
pub(crate) fn wrap(time: f64, period: f64, playback: Playback) -> (f64, i32) {
    if time >= 0.0 && time < period {
        return (time, 0);
    }
    wrap_outside(time, period, playback)
}

#[inline(never)]
fn wrap_outside(time: f64, period: f64, playback: Playback) -> (f64, i32) {
    if playback == Playback::Clamp {
        return (playback.wrap(time, period), 0);
    }
    let wrapped = Playback::Loop.wrap(time, period);
    // Far inside the type's range, so that laps can be added.
    (wrapped, libm::round((time - wrapped) / period).clamp(-1e6, 1e6) as i32)
}

impl Travel {
    pub(crate) const STILL: Self =
        Self { from: 0.0, to: 0.0, laps: 0, playback: Playback::Clamp, fresh: false };

    /// The time within the clip that `time` shows.
    #[inline(always)]
    pub(crate) fn clip_time(&self, time: f64, period: f64) -> f64 {
        if self.playback == Playback::PingPong && time + time > period { period - time } else { time }
    }

    #[inline(always)]
    pub(crate) fn period(&self, duration: f64) -> f64 {
        if self.playback == Playback::PingPong { 2.0 * duration } else { duration }
    }

    /// The same stretch of a clip that plays from its end to its start.
    #[inline(always)]
    pub(crate) fn reversed(self, period: f64) -> Self {
        Self { from: period - self.from, to: period - self.to, laps: self.laps.saturating_neg(), ..self }
    }

    /// In the root's frame at `from`.
    #[inline]
    pub(crate) fn root_delta(&self, clip: Clip) -> RootTransform {
        let (motion, duration) = (clip.motion(), clip.duration());
        if !motion.has_root_motion() {
            return RootTransform::IDENTITY;
        }
        let [from, mut to] = [self.from, self.to]
            .map(|time| motion.root_transform(self.clip_time(time, self.period(duration))));
        if self.laps != 0 && self.playback == Playback::Loop {
            to = motion.root_transform(duration).repeated(self.laps.into()).then(to);
        }
        from.to(to)
    }

    /// Gives `fire` the events that are passed, in order, up to `most` of them, each with how often it is passed
    /// again later. Returns how many there were.
    #[inline]
    pub(crate) fn events<'c>(
        &self,
        clip: Clip<'c>,
        most: usize,
        mut fire: impl FnMut(&'c Event, u32),
    ) -> u64 {
        let all = clip.motion().events();
        if all.is_empty() {
            return 0;
        }
        let cycle = Cycle::new(all, clip.duration(), self.playback);
        let forward = self.laps > 0 || (self.laps == 0 && self.to >= self.from);
        let period = self.period(clip.duration());
        // A loop that starts on its seam and leaves across it begins on the far side.
        let crosses_at_once = self.laps != 0 && self.from == if forward { period } else { 0.0 };
        let includes_start = self.fresh && (!crosses_at_once || self.playback == Playback::PingPong);
        let start = cycle.count_before(self.from, forward != includes_start);
        let end = cycle.count_before(self.to, forward) + i64::from(self.laps) * cycle.len;
        let count = if forward { end - start } else { start - end }.max(0);
        for passed in 0..count.min(most as i64) {
            if let Some(event) = cycle.get(if forward { start + passed } else { start - 1 - passed }) {
                fire(event, ((count - 1 - passed) / cycle.len) as u32);
            }
        }
        count as u64
    }
}

/// The events of one period, as part of an endless list. In ping-pong, those that aren't at either
/// end of the clip come again on the way back.
struct Cycle<'a> {
    out: &'a [Event],
    back: &'a [Event],
    duration: f64,
    len: i64,
}

impl<'a> Cycle<'a> {
    #[inline]
    fn new(out: &'a [Event], duration: f64, playback: Playback) -> Self {
        let inner = || {
            out.partition_point(|event| event.time <= 0.0)..out.partition_point(|event| event.time < duration)
        };
        let back = if playback == Playback::PingPong { out.get(inner()).unwrap_or_default() } else { &[] };
        Self { out, back, duration, len: (out.len() + back.len()) as i64 }
    }

    /// How many lie before `time`, or also exactly at it.
    #[inline]
    fn count_before(&self, time: f64, inclusive: bool) -> i64 {
        let is_before = |at: f64| at < time || (inclusive && at == time);
        let later = self.back.partition_point(|event| !is_before(2.0 * self.duration - event.time));
        (self.out.partition_point(|event| is_before(event.time)) + self.back.len() - later) as i64
    }

    fn get(&self, index: i64) -> Option<&'a Event> {
        let index = index.checked_rem_euclid(self.len)? as usize;
        self.out.get(index).or_else(|| self.back.get(self.len as usize - 1 - index))
    }
}
