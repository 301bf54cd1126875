//! One joint and one curve over time, for plots and paths.

use std::sync::Arc;

use glam::{Affine3A, Quat, Vec3};
use sinew_runtime::jobs::CallingThread;
use sinew_runtime::{Clip, ClipKind, Layer, Matrix3x4, Playback, ReplayWorld};
use sinew_tools::Result;

use super::Actor;
use crate::asset::Asset;

/// About as many as a plot has pixels.
pub(super) const MAX_SAMPLES: usize = 1200;

#[derive(Clone, Copy, PartialEq)]
pub struct Plotted {
    pub joint: usize,
    pub curve: usize,
}

#[derive(Clone, Copy)]
pub struct Sample {
    pub time: f64,
    /// In the character's own space.
    pub position: Vec3,
    pub world_position: Vec3,
    /// Relative to its parent, and from its rest pose, which keeps the angles of most joints away from a wrap.
    pub rotation: Quat,
    pub curve: f32,
}

impl Sample {
    /// `joints` are in the world, and `transform` is the character's.
    pub(super) fn of(
        asset: &Asset,
        Plotted { joint, curve }: Plotted,
        time: f64,
        transform: Affine3A,
        joints: &[Matrix3x4],
        curves: &[f32],
    ) -> Self {
        let parent = asset.pack().skeleton().joints().nth(joint).and_then(|joint| joint.parent);
        let turn = |pose: &[Matrix3x4], origin: Affine3A| {
            let local =
                parent.map_or(origin, |parent| pose[parent].into()).inverse() * Affine3A::from(pose[joint]);
            local.to_scale_rotation_translation().1.normalize()
        };
        let world_position: Vec3 = joints[joint].translation();
        Self {
            time,
            position: transform.inverse().transform_point3(world_position),
            world_position,
            rotation: turn(&asset.rest, Affine3A::IDENTITY).inverse() * turn(joints, transform),
            curve: curves.get(curve).copied().unwrap_or(0.0),
        }
    }
}

/// One clip at full weight, with its clock at `time`. An additive clip lies on the rest pose.
pub(super) fn layer_of(index: usize, clip: Clip, time: f64) -> Layer {
    let layer = if clip.kind() == ClipKind::Pose { Layer::blend } else { Layer::add };
    layer(index, 1.0).with_playback(Playback::Clamp).at_time(time)
}

/// The clip alone, without IK or physics. `place` gives the character's transform at a time.
pub(super) fn of_clip(
    asset: &Arc<Asset>,
    index: usize,
    plotted: Plotted,
    place: impl Fn(f64) -> Affine3A,
) -> Result<Vec<Sample>> {
    let Some(clip) = asset.played().clip(index) else { return Ok(Vec::new()) };
    let mut actor = Actor::of_crowd(
        asset,
        |asset| {
            let mut crowd = asset.crowd(1, false);
            (crowd.curves, crowd.dynamics, crowd.max_particles) = (true, false, 0);
            Ok(crowd)
        },
        |_| (),
    )?;
    let steps: usize = (clip.frame_count() - 1).max((clip.duration() * 60.0) as usize).clamp(1, MAX_SAMPLES);
    let (id, seconds) = (actor.id, clip.duration() / steps as f64);
    let sample = |step: usize| {
        let time: f64 = seconds * step as f64;
        actor.stage.run(|ReplayWorld { world, output }| {
            world.set_layers(id, &[layer_of(index, clip, time).at_speed(0.0)])?;
            world.set_transform(id, place(time))?;
            world.update(seconds, output, &mut CallingThread)
        })?;
        actor.read_pose()?;
        Ok(Sample::of(asset, plotted, time, actor.transform, &actor.joints, &actor.curves))
    };
    (0..=steps).map(sample).collect()
}
