//! Root motion as a function of time. Every step is a difference of two of its values, so steps
//! add up to the same whatever their lengths and directions.

use bytemuck::{Pod, Zeroable};

use super::{Motion, MotionRecord};
use crate::clip::search;
use crate::error::{PackError, require};
use crate::section::{Record, Tag};

/// One channel of one root key.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(transparent)]
pub struct RootValue(pub f32);

impl Record for RootValue {
    const TAG: Tag = Tag(*b"ROOT");
}

/// A turn about +Y, and then a translation.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct RootTransform {
    /// In the frame that the transform starts from.
    pub translation: [f64; 3],
    /// In radians, from +Z toward +X. It isn't wrapped: a whole turn is 2π.
    pub yaw: f64,
}

impl RootTransform {
    /// No movement.
    pub const IDENTITY: Self = Self { translation: [0.0; 3], yaw: 0.0 };

    /// Where `next` leads, when it starts from here.
    #[inline]
    #[must_use]
    pub fn then(self, next: Self) -> Self {
        let ([x, y, z], [dx, dy, dz]) = (self.translation, turned(next.translation, self.yaw));
        Self { translation: [x + dx, y + dy, z + dz], yaw: self.yaw + next.yaw }
    }

    /// The step that leads from here to `later`, in this one's frame.
    #[inline]
    #[must_use]
    pub fn to(self, later: Self) -> Self {
        let step = core::array::from_fn(|axis| later.translation[axis] - self.translation[axis]);
        Self { translation: turned(step, -self.yaw), yaw: later.yaw - self.yaw }
    }

    /// The step back.
    #[inline]
    #[must_use]
    pub fn inverse(self) -> Self {
        self.to(Self::IDENTITY)
    }

    /// This step taken `count` times, backward if that is negative, in logarithmic time.
    #[must_use]
    pub fn repeated(self, count: i64) -> Self {
        let mut step = if count < 0 { self.inverse() } else { self };
        let (mut total, mut left) = (Self::IDENTITY, count.unsigned_abs());
        while left > 0 {
            if left & 1 == 1 {
                total = total.then(step);
            }
            left >>= 1;
            if left > 0 {
                step = step.then(step);
            }
        }
        total
    }
}

#[inline]
fn turned([x, y, z]: [f64; 3], yaw: f64) -> [f64; 3] {
    if yaw == 0.0 {
        return [x, y, z];
    }
    let (sin, cos) = libm::sincos(yaw);
    [cos * x + sin * z, y, cos * z - sin * x]
}

impl Motion<'_> {
    /// Whether the root moves at all.
    #[inline]
    pub fn has_root_motion(&self) -> bool {
        self.record.root_keys > 0 || self.record.travel_velocity != [0.0; 3]
    }

    /// The mean velocity over the clip, a second, in the root's frame at time 0. For a clip made in
    /// place, it is the velocity at which its feet don't slide.
    #[inline]
    pub fn travel_velocity(&self) -> [f32; 3] {
        self.record.travel_velocity
    }

    /// Where the root is at `time`, clamped to the clip, as seen from where it is at time 0.
    #[inline]
    pub fn root_transform(&self, time: f64) -> RootTransform {
        let (record, duration) = (self.record, self.clip.duration());
        let time = time.max(0.0).min(duration);
        if record.root_keys == 0 {
            let translation = record.travel_velocity.map(|speed| f64::from(speed) * time);
            return RootTransform { translation, yaw: 0.0 };
        }
        let last = record.root_keys - 1;
        let (key, fraction) = if record.root_times.len == 0 {
            let position = time / duration * f64::from(last);
            (position as u32, position - f64::from(position as u32))
        } else {
            search(record.root_times.of(self.clip.all.frame_times), time)
        };
        let (values, width) = (record.root_values.of(self.tables().root_values), self.root_width());
        let mut column = 0;
        let [x, y, z, yaw] = core::array::from_fn(|channel| {
            if record.root_channels >> channel & 1 == 0 {
                return 0.0;
            }
            let [from, to] = [key, key.saturating_add(1)]
                .map(|key| values.get(key.min(last) as usize * width + column).map_or(0.0, |it| it.0.into()));
            column += 1;
            from + (to - from) * fraction
        });
        RootTransform { translation: [x, y, z], yaw }
    }

    /// The root's step while a looping clock goes from `from` to `to`, in its frame at `from`.
    /// The clock isn't wrapped: it may cross any number of cycles, in either direction.
    #[inline]
    pub fn root_delta(&self, from: f64, to: f64) -> RootTransform {
        let duration = self.clip.duration();
        if duration == 0.0 || !self.has_root_motion() {
            return RootTransform::IDENTITY;
        }
        let (first, last) = (libm::floor(from / duration), libm::floor(to / duration));
        let mut end = self.root_transform(to - last * duration);
        if first != last {
            end = self.root_transform(duration).repeated((last - first) as i64).then(end);
        }
        self.root_transform(from - first * duration).to(end)
    }

    /// The first time at which the root is no further than `distance` from where the clip ends, along the ground.
    /// A stop that is played from then on covers that distance.
    pub fn time_at_distance_left(&self, distance: f64) -> f64 {
        const SAMPLES_PER_SECOND: f64 = 120.0;
        let (duration, end) = (self.clip.duration(), self.root_transform(self.clip.duration()).translation);
        let left = |time: f64| {
            let [x, _, z] = self.root_transform(time).translation;
            libm::hypot(end[0] - x, end[2] - z)
        };
        let count = (duration * SAMPLES_PER_SECOND).clamp(1.0, 1e6) as u32;
        let mut before = (0.0, left(0.0));
        for time in (0..=count).map(|sample| duration * f64::from(sample) / f64::from(count)) {
            let now = left(time);
            if now <= distance {
                let share = if before.1 > now { (before.1 - distance) / (before.1 - now) } else { 0.0 };
                return before.0 + (time - before.0) * share;
            }
            before = (time, now);
        }
        duration
    }

    #[inline]
    fn root_width(&self) -> usize {
        self.record.root_channels.count_ones() as usize
    }

    pub(super) fn check_root(&self, index: usize) -> Result<(), PackError> {
        let MotionRecord { travel_velocity, root_channels, root_keys, root_values, root_times, .. } =
            *self.record;
        let holds = |holds: bool, cause: &'static str| require::<MotionRecord>(holds, index, cause);
        holds(travel_velocity.iter().all(|speed| speed.is_finite()), "its velocity isn't finite")?;
        holds(root_channels < 16, "its root has unknown channels")?;
        holds(root_keys == 0 || root_keys > 1 && self.clip.duration() > 0.0, "its root keys span no time")?;
        let whole = u64::from(root_values.len) == u64::from(root_keys) * self.root_width() as u64;
        holds(whole && root_values.fits(self.tables().root_values), "its root keys aren't in the pack")?;
        let timed = root_times.len == root_keys && root_times.fits(self.clip.all.frame_times);
        holds(root_times.len == 0 || timed, "its root times don't match its root keys")
    }
}
