//! Keys over time, and the ways that sources interpolate them.

use std::ops::{Add, Mul};
use std::sync::Arc;

use glam::{DQuat, DVec3};

/// A value that a track can hold.
pub trait Key: Copy + Add<Output = Self> + Mul<f64, Output = Self> {
    /// The straight path, or for a rotation the shortest arc.
    fn between(self, other: Self, fraction: f64) -> Self {
        self * (1.0 - fraction) + other * fraction
    }

    /// The cubic path to `other` that takes `interval` seconds, with tangents per second.
    fn hermite(self, leaving: Self, arriving: Self, other: Self, interval: f64, fraction: f64) -> Self {
        let t: f64 = fraction;
        let eased: f64 = t * t * (3.0 - 2.0 * t);
        let leaving: Self = leaving * (interval * t * (1.0 - t) * (1.0 - t));
        let arriving: Self = arriving * (interval * t * t * (t - 1.0));
        (self * (1.0 - eased) + other * eased + leaving + arriving).settled()
    }

    /// Brings a sum of keys back to a valid value.
    fn settled(self) -> Self {
        self
    }
}

impl Key for f64 {}

impl Key for DVec3 {}

impl Key for DQuat {
    fn between(self, other: Self, fraction: f64) -> Self {
        self.slerp(other, fraction).normalize()
    }

    fn settled(self) -> Self {
        if self.length_squared() > 0.0 { self.normalize() } else { Self::IDENTITY }
    }
}

/// The time at which to sample for the value of `key`. At a jump the later key wins, so the earlier one
/// is read just before it.
pub fn reading_time(times: &[f64], key: usize) -> f64 {
    if times.get(key + 1) == Some(&times[key]) { times[key].next_down() } else { times[key] }
}

/// What happens between two keys.
#[derive(Clone, Debug, PartialEq)]
pub enum Interpolation<T> {
    /// The earlier key holds.
    Step,
    /// A straight line, or slerp.
    Linear,
    /// A Hermite spline, with each key's incoming and outgoing tangent per second.
    Cubic(Vec<[T; 2]>),
}

/// The keys of one channel. Before the first key and after the last, those keys hold.
#[derive(Clone, Debug, PartialEq)]
pub struct Track<T> {
    /// At least one, finite, never decreasing. A repeated time is a jump, and the later key wins.
    /// Shared, since most tracks of a clip have the same.
    pub times: Arc<[f64]>,
    /// One per time.
    pub values: Vec<T>,
    /// What happens between them.
    pub interpolation: Interpolation<T>,
}

impl<T: Key> Track<T> {
    /// A track with straight lines between its keys.
    pub fn linear(times: impl Into<Arc<[f64]>>, values: Vec<T>) -> Self {
        Self { times: times.into(), values, interpolation: Interpolation::Linear }
    }

    /// A track that never changes.
    pub fn constant(value: T) -> Self {
        Self::linear([0.0], vec![value])
    }

    /// Changes every key and tangent. `change` must be linear, as scaling and rotating are.
    pub fn map_linear(&mut self, change: impl Fn(T) -> T) {
        self.values.iter_mut().for_each(|value| *value = change(*value));
        if let Interpolation::Cubic(tangents) = &mut self.interpolation {
            tangents.iter_mut().for_each(|pair| *pair = pair.map(&change));
        }
    }

    /// The value at `time`.
    pub fn sample(&self, time: f64) -> T {
        let next: usize = self.times.partition_point(|&key| key <= time);
        if next == 0 || next == self.times.len() {
            return self.values[next.saturating_sub(1)].settled();
        }
        let (from, to) = (self.values[next - 1], self.values[next]);
        let interval: f64 = self.times[next] - self.times[next - 1];
        let t: f64 = (time - self.times[next - 1]) / interval;
        match &self.interpolation {
            Interpolation::Step => from,
            Interpolation::Linear if t == 0.0 => from.settled(),
            Interpolation::Linear => from.between(to, t),
            Interpolation::Cubic(tangents) => {
                from.hermite(tangents[next - 1][1], tangents[next][0], to, interval, t)
            }
        }
    }
}
