//! Changing when things happen in a clip.

use std::sync::Arc;

use glam::{DQuat, DVec4};

use super::blur::even_times;
use super::cut::{cut, share_times};
use crate::fit::Fitted;
use crate::{Clip, Event, FrameNumbers, Interpolation, Key, Motion, Track, reading_time};

/// Does something to tracks of any kind.
trait Change {
    fn track<T: Fitted>(&mut self, track: &mut Track<T>);

    fn poses(&mut self, clip: &mut Clip) {
        for tracks in &mut clip.joints {
            tracks.translation.iter_mut().chain(&mut tracks.scale).for_each(|track| self.track(track));
            tracks.rotation.iter_mut().for_each(|track| self.track(track));
        }
        clip.curves.iter_mut().flatten().for_each(|track| self.track(track));
    }
}

/// Moves time `t` to `start + factor * t`.
struct Stretch {
    start: f64,
    factor: f64,
    shared: Arc<[f64]>,
}

impl Stretch {
    fn time(&self, time: f64) -> f64 {
        self.start + self.factor * time
    }

    fn keys<T: Key>(&mut self, track: &mut Track<T>) {
        if track.times.len() < 2 {
            return;
        }
        let mut times: Vec<f64> = track.times.iter().map(|&time| self.time(time)).collect();
        if let Interpolation::Cubic(tangents) = &mut track.interpolation {
            tangents.iter_mut().for_each(|pair| *pair = pair.map(|tangent| tangent * self.factor.recip()));
        }
        if self.factor < 0.0 {
            times.reverse();
            track.values.reverse();
            match &mut track.interpolation {
                Interpolation::Cubic(tangents) => tangents.as_flattened_mut().reverse(),
                // A step holds the key before it, which is now the one after.
                Interpolation::Step => {
                    track.values.remove(0);
                    track.values.push(track.values[track.values.len() - 1]);
                }
                Interpolation::Linear => {}
            }
        }
        track.times = times.into();
        share_times(track, &mut self.shared);
    }

    fn span(&self, start: f64, end: f64) -> (f64, f64) {
        let [start, end] = [start, end].map(|time| self.time(time));
        (start.min(end), start.max(end))
    }

    fn clip(mut self, clip: &mut Clip) {
        let numbers: Option<FrameNumbers> = clip.frame_numbers();
        let first = |it: FrameNumbers| it.frame_at(-self.start / self.factor);
        clip.numbering = numbers.map(|it| FrameNumbers { first: first(it), rate: it.rate / self.factor });
        clip.duration *= self.factor.abs();
        clip.lead_in *= self.factor.max(0.0);
        self.poses(clip);
        let Motion { root, velocity, events, markers, contacts, sections } = &mut clip.motion;
        root.iter_mut().for_each(|track| self.keys(track));
        *velocity = velocity.map(|velocity| velocity / self.factor);
        for Event { time, end, .. } in events.iter_mut().chain(markers) {
            let (first, last) = self.span(*time, end.unwrap_or(*time));
            (*time, *end) = (first, end.and(Some(last)));
        }
        for contact in contacts {
            let (start, end) = self.span(contact.start, contact.end);
            let cycle: f64 = if start < 0.0 { clip.duration } else { 0.0 };
            (contact.start, contact.end) = (start + cycle, end + cycle);
        }
        let starts: Vec<f64> = sections.iter().map(|section| section.start).collect();
        for section in sections {
            let ends = starts.iter().copied().filter(|&start| start > section.start);
            section.start =
                self.span(section.start, ends.fold(clip.duration / self.factor.abs(), f64::min)).0;
        }
    }
}

impl Change for Stretch {
    fn track<T: Fitted>(&mut self, track: &mut Track<T>) {
        self.keys(track);
    }
}

/// Makes `clip` play `speed` times as fast, with its root motion, events and contacts. `speed` must be above 0.
pub fn retime(clip: &mut Clip, speed: f64) {
    Stretch { start: 0.0, factor: speed.recip(), shared: Arc::new([]) }.clip(clip);
}

/// Makes `clip` play backwards, with its root motion, events and contacts.
pub fn reverse(clip: &mut Clip) {
    // Cutting gives every track a key at each end.
    *clip = Clip { motion: std::mem::take(&mut clip.motion), ..cut(clip, 0.0, clip.duration) };
    Stretch { start: clip.duration, factor: -1.0, shared: Arc::new([]) }.clip(clip);
    if let Some(track) = &mut clip.motion.root {
        let first: DVec4 = track.values[0];
        let unturn = DQuat::from_rotation_y(-first.w);
        track
            .values
            .iter_mut()
            .for_each(|key| *key = (unturn * (*key - first).truncate()).extend(key.w - first.w));
        clip.motion.velocity = clip.motion.velocity.map(|velocity| unturn * velocity);
    }
}

struct Resample(Arc<[f64]>);

impl Change for Resample {
    fn track<T: Fitted>(&mut self, track: &mut Track<T>) {
        if track.times.len() > 1 && !matches!(track.interpolation, Interpolation::Step) {
            *track = Track::linear(Arc::clone(&self.0), samples(track, &self.0));
        }
    }
}

/// Gives the poses of `clip` evenly spaced keys, as near to `rate` a second as its length allows. Stepped tracks keep theirs.
pub fn resample(clip: &mut Clip, rate: f64) {
    if clip.duration > 0.0 {
        clip.numbering = clip.frame_numbers();
        Resample(even_times(clip.duration, rate).into()).poses(clip);
    }
}

/// The values of `track` at `times`, each spelled as near as it can be to the one before.
pub(super) fn samples<T: Fitted>(track: &Track<T>, times: &[f64]) -> Vec<T> {
    let mut values: Vec<T> = Vec::with_capacity(times.len());
    for key in 0..times.len() {
        let value: T = track.sample(reading_time(times, key));
        values.push(values.last().map_or(value, |&last| value.near(last)));
    }
    values
}
