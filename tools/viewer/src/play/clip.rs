//! One clip, on a clock that can be stepped and scrubbed.

use std::sync::Arc;

use glam::{Affine3A, DVec3, Quat, Vec3};
use sinew_runtime::{Clip, FrameNumbers, Playback, RootTransform};
use sinew_tools::Result;

use super::{Actor, Plotted, Sample, track};
use crate::asset::Asset;

/// Times that differ by less are the same frame.
const SAME_TIME: f64 = 1e-6;
/// Springs and cloth follow a step or a scrub forward by up to this many seconds. Any other is a cut.
const LONGEST_STEP: f64 = 0.11;

pub struct ClipPlayer {
    pub actor: Actor,
    /// `None` is the rest pose.
    index: Option<usize>,
    /// Within the clip.
    pub time: f64,
    /// That of the pose on screen.
    posed_time: f64,
    /// The cycles that a loop has travelled.
    laps: i64,
    pub root_motion: bool,
    /// The root's path through one cycle, or that of the hips if the clip has no root motion.
    path: Vec<Vec3>,
    /// What was plotted last.
    track: Option<(Plotted, Vec<Sample>)>,
}

impl ClipPlayer {
    pub fn new(asset: &Arc<Asset>, old: Option<&Self>) -> Result<Self> {
        let actor = Actor::new(asset, false, old.map(|old| &old.actor))?;
        let root_motion: bool = old.is_none_or(|old| old.root_motion);
        let mut player = Self {
            actor,
            index: None,
            time: 0.0,
            posed_time: 0.0,
            laps: 0,
            root_motion,
            path: Vec::new(),
            track: None,
        };
        let same = old.and_then(|old| asset.played().find_clip(old.clip()?.name()));
        let idle = || asset.played().clips().position(|clip| clip.name().eq_ignore_ascii_case("idle"));
        let was_at_rest =
            old.is_some_and(|old| old.index.is_none() && old.actor.asset().played().clips().len() > 0);
        player.select(same.or_else(idle).or(asset.played().clip(0).map(|_| 0)).filter(|_| !was_at_rest))?;
        if let Some(old) = old.filter(|_| same.is_some()) {
            (player.time, player.laps) = (old.time.min(player.duration()), old.laps);
            player.posed_time = player.time;
        }
        player.advance(0.0)?;
        Ok(player)
    }

    pub fn index(&self) -> Option<usize> {
        self.index
    }

    pub fn clip(&self) -> Option<Clip<'_>> {
        self.actor.asset().played().clip(self.index?)
    }

    pub fn duration(&self) -> f64 {
        self.clip().map_or(0.0, |clip| clip.duration())
    }

    pub fn select(&mut self, index: Option<usize>) -> Result<()> {
        (self.index, self.time, self.laps, self.track) = (index, 0.0, 0, None);
        self.actor.cut()?;
        let hips = self.sample(Plotted { joint: self.actor.asset().hips, curve: 0 })?.into_iter();
        self.path = match self.clip().map(|clip| clip.motion()).filter(|motion| motion.has_root_motion()) {
            Some(motion) => {
                hips.map(|it| self.affine(motion.root_transform(it.time)).translation.into()).collect()
            }
            None => hips.map(|it| it.position.with_y(0.0)).collect(),
        };
        Ok(())
    }

    /// The frame at the clock, as the rig file numbers it, if its source had frames.
    pub fn frame(&self) -> Option<f64> {
        Some(self.clip()?.frame_numbers()?.frame_at(self.time))
    }

    /// To the source's next frame or the one before, and round at the ends. Without frames, from key to key.
    pub fn step(&mut self, forward: bool) {
        let Some(clip) = self.clip() else { return };
        let near = |numbers: FrameNumbers| {
            let frame: f64 = numbers.frame_at(self.time).round();
            vec![0.0, self.duration()]
                .into_iter()
                .chain([-1.0, 0.0, 1.0].map(|by| numbers.time_of(frame + by)))
                .collect()
        };
        let times: Vec<f64> = clip.frame_numbers().map_or_else(|| clip.frame_times().collect(), near);
        let times = times.into_iter().filter(|time| (0.0..=self.duration()).contains(time));
        self.time = if forward {
            times.filter(|&time| time > self.time + SAME_TIME).reduce(f64::min).unwrap_or(0.0)
        } else {
            times.filter(|&time| time < self.time - SAME_TIME).reduce(f64::max).unwrap_or(self.duration())
        };
    }

    pub fn advance(&mut self, seconds: f64) -> Result<()> {
        let (duration, is_loop) = (self.duration(), self.clip().is_some_and(|clip| clip.is_looping()));
        let sought: f64 = self.time - self.posed_time;
        let is_cut: bool = !(0.0..LONGEST_STEP).contains(&sought)
            || (!is_loop && duration > 0.0 && self.time + seconds > duration);
        self.time = if duration > 0.0 { self.time + seconds } else { 0.0 };
        let wraps: bool = self.time > duration;
        if wraps {
            self.laps += if is_loop { (self.time / duration) as i64 } else { 0 };
            self.time %= duration;
        }
        // Unless this is a cut, the layer's own clock gets there, and so fires the events that emit particles.
        let layer = self.index.zip(self.clip()).map(|(index, clip)| match is_cut || duration == 0.0 {
            true => track::layer_of(index, clip, self.time).at_speed(0.0),
            false if wraps => track::layer_of(index, clip, self.posed_time).with_playback(Playback::Loop),
            false => track::layer_of(index, clip, self.posed_time),
        });
        let (id, transform) = (self.actor.id, self.place(self.time));
        self.actor
            .stage
            .change(|world| world.set_layers(id, layer.as_slice()).and(world.set_transform(id, transform)))?;
        if is_cut {
            self.actor.cut()?;
        }
        self.posed_time = self.time;
        self.actor.run(Some(if is_cut { seconds } else { seconds + sought }))
    }

    /// Where root motion has the character at `time` of this cycle.
    fn place(&self, time: f64) -> Affine3A {
        let Some(motion) = self.clip().filter(|_| self.root_motion).map(|clip| clip.motion()) else {
            return Affine3A::IDENTITY;
        };
        self.affine(
            motion.root_transform(self.duration()).repeated(self.laps).then(motion.root_transform(time)),
        )
    }

    pub fn root_path(&self) -> Vec<Vec3> {
        let start: Affine3A = self.place(0.0);
        self.path.iter().map(|&point| start.transform_point3(point)).collect()
    }

    /// Each foot of the clip, with 1 while it is planted and otherwise 0.
    pub fn contacts(&self) -> Vec<(usize, f32)> {
        let Some(motion) = self.clip().map(|clip| clip.motion()) else { return Vec::new() };
        let feet = motion.contacts().chunk_by(|a, b| a.joint == b.joint).map(|foot| foot[0].joint as usize);
        feet.map(|foot| (foot, motion.is_planted(foot, self.time).into())).collect()
    }

    pub fn track(&mut self, plotted: Plotted) -> Result<Vec<Sample>> {
        if self.track.as_ref().is_none_or(|track| track.0 != plotted) {
            self.track = Some((plotted, self.sample(plotted)?));
        }
        Ok(self.track.iter().flat_map(|track| &track.1).copied().collect())
    }

    fn sample(&self, plotted: Plotted) -> Result<Vec<Sample>> {
        let playing = self.index.zip(self.clip()).filter(|_| plotted.joint < self.actor.joints.len());
        let Some((index, clip)) = playing else { return Ok(Vec::new()) };
        track::of_clip(self.actor.asset(), index, plotted, |time| {
            self.affine(clip.motion().root_transform(time))
        })
    }

    fn affine(&self, root: RootTransform) -> Affine3A {
        let turn = Quat::from_rotation_y((root.yaw % std::f64::consts::TAU) as f32);
        Affine3A::from_rotation_translation(
            turn,
            self.actor.asset().stride(DVec3::from(root.translation).as_vec3()),
        )
    }
}
