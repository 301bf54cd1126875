//! Random characters, with every kind of track and clip.

use std::sync::Arc;

use glam::{DQuat, DVec3};
use proptest::prelude::*;
use proptest::test_runner::TestRng;
use sinew_tools::source::{
    Character, Clip, ClipKind, Curve, Interpolation, Joint, Key, Pose, Skeleton, Track, Transform,
};

/// How a clip is keyed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Keying {
    /// Every frame, as capture is.
    Dense,
    /// A few keys at any times, with steps, jumps and cubics.
    Sparse,
}

pub fn character(keying: Keying) -> impl Strategy<Value = Character> {
    Just(()).prop_perturb(move |(), rng| Dice(rng).character(keying))
}

struct Dice(TestRng);

impl Dice {
    fn chance(&mut self, chance: f64) -> bool {
        self.0.random_bool(chance)
    }

    fn number(&mut self, size: f64) -> f64 {
        self.0.random_range(-1.0..1.0) * size
    }

    fn vector(&mut self, size: f64) -> DVec3 {
        DVec3::new(self.number(size), self.number(size), self.number(size))
    }

    fn rotation(&mut self, size: f64) -> DQuat {
        DQuat::from_scaled_axis(self.vector(size)) * if self.chance(0.5) { 1.0 } else { -1.0 }
    }

    fn transform(&mut self) -> Transform {
        let scale = match self.0.random_range(0..12) {
            0 => DVec3::ONE + self.vector(0.3),
            1 => DVec3::new(-1.0, 1.0, 1.0),
            2 => DVec3::ONE + self.vector(2e-7),
            _ => DVec3::ONE,
        };
        Transform { translation: self.vector(0.2), rotation: self.rotation(2.0), scale }
    }

    fn character(&mut self, keying: Keying) -> Character {
        let (mut joints, mut open) = (Vec::new(), Vec::new());
        for index in 0..self.0.random_range(1..20) {
            if self.chance(0.3) {
                open.truncate(self.0.random_range(0..=open.len()));
            }
            joints.push(Joint::new(format!("j{index}"), open.last().copied(), self.transform()));
            open.push(index);
        }
        let mut skeleton = Skeleton::new(joints);
        skeleton.curves =
            (0..self.0.random_range(0..11)).map(|index| Curve::new(format!("c{index}"), 0.25)).collect();
        let mut character = Character::new(skeleton);
        for index in 0..self.0.random_range(1..3) {
            character.clips.push(self.clip(index, &character.skeleton, keying));
        }
        character
    }

    fn clip(&mut self, index: usize, skeleton: &Skeleton, keying: Keying) -> Clip {
        let frames = super::frames(self.0.random_range(1..70), 30.0);
        let mut clip = Clip::new(format!("clip{index}"), skeleton, frames[frames.len() - 1]);
        let frames: Arc<[f64]> = frames.into();
        let share = self.0.random_range(0.05..1.0);
        for (tracks, joint) in clip.joints.iter_mut().zip(&skeleton.joints) {
            let Transform { translation, rotation, scale } = joint.rest;
            let turn = |at: DVec3| rotation * DQuat::from_scaled_axis(at * 2.0);
            tracks.rotation = self.track(share, &frames, keying, turn);
            tracks.translation = self.track(share * 0.3, &frames, keying, |at| translation + at * 0.3);
            tracks.scale = self.track(share * 0.1, &frames, keying, |at| scale * (DVec3::ONE + at * 0.2));
        }
        for curve in &mut clip.curves {
            *curve = self.track(share, &frames, keying, |at| at.x * 0.4);
        }
        let mut reference = clip.sample(skeleton, 0.0);
        self.disturb(&mut reference);
        clip.kind = match self.0.random_range(0..4) {
            0 => ClipKind::Additive(reference),
            1 => ClipKind::MeshAdditive(reference),
            _ => ClipKind::Pose,
        };
        clip.tolerance = [None, None, Some(1e-3), Some(5e-5), Some(1e-2)][self.0.random_range(0..5)];
        clip
    }

    fn disturb(&mut self, pose: &mut Pose) {
        for joint in &mut pose.joints {
            if self.chance(0.2) {
                *joint = self.transform();
            }
        }
    }

    /// `value` takes a point whose components are at most about 1.
    fn track<T: Key>(
        &mut self,
        chance: f64,
        frames: &Arc<[f64]>,
        keying: Keying,
        value: impl Fn(DVec3) -> T,
    ) -> Option<Track<T>> {
        if !self.chance(chance) {
            return None;
        }
        let size = [0.0, 1e-6, 0.02, 0.3, 1.0, 1.0][self.0.random_range(0..6)];
        if keying == Keying::Dense {
            let (speed, phase, noise) = (self.vector(8.0), self.vector(3.0), self.number(0.02));
            let mut key =
                |time: f64| value(((speed * time + phase).map(f64::sin) + self.vector(noise)) * size);
            return Some(Track::linear(frames.clone(), frames.iter().map(|&time| key(time)).collect()));
        }
        // Some keys lie outside the clip, and some times are repeated.
        let duration = frames[frames.len() - 1];
        let mut times: Vec<f64> =
            (0..self.0.random_range(1..5)).map(|_| duration * (0.5 + self.number(0.6))).collect();
        times.extend(self.chance(0.2).then_some(times[0]));
        times.sort_by(f64::total_cmp);
        let mut track = Track::linear(&times[..], times.iter().map(|_| value(self.vector(size))).collect());
        let mut slope = || (value(self.vector(size)) + value(DVec3::ZERO) * -1.0) * 0.5;
        let slopes = times.iter().map(|_| [slope(), slope()]).collect();
        track.interpolation = match self.0.random_range(0..3) {
            0 => Interpolation::Step,
            1 => Interpolation::Cubic(slopes),
            _ => Interpolation::Linear,
        };
        Some(track)
    }
}
