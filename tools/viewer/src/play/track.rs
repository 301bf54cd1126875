//! One joint over time, for plots and paths.

use glam::{Affine3A, Quat, Vec3};
use sinew_runtime::{Clip, ClipKind, Kernels, LocalPose, Matrix3x4, Playback};
use sinew_tools::Result;

use crate::asset::Asset;

/// About as many as a plot has pixels.
const MAX_SAMPLES: usize = 1200;

#[derive(Clone, Copy)]
pub struct Sample {
    pub time: f64,
    /// In the character's own space.
    pub position: Vec3,
    pub world_position: Vec3,
    /// Relative to its parent, and from its rest pose, which keeps the angles of most joints away from a wrap.
    pub rotation: Quat,
}

impl Sample {
    /// `joints` are in the world, and `transform` is the character's.
    pub(super) fn of(
        asset: &Asset,
        joint: usize,
        time: f64,
        transform: Affine3A,
        joints: &[Matrix3x4],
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
        }
    }
}

/// The clip alone, without IK. `place` gives the character's transform at a time.
pub(super) fn of_clip(
    asset: &Asset,
    clip: Clip,
    joint: usize,
    place: impl Fn(f64) -> Affine3A,
) -> Result<Vec<Sample>> {
    let skeleton = asset.pack().skeleton();
    let (kernels, mut model) = (Kernels::new(skeleton), asset.rest.clone());
    let [mut keys, mut pose] = [(); 2].map(|()| LocalPose::new(skeleton));
    let steps: usize = (clip.frame_count() - 1).max((clip.duration() * 60.0) as usize).clamp(1, MAX_SAMPLES);
    let sample = |step: usize| {
        let time: f64 = clip.duration() * step as f64 / steps as f64;
        kernels.sample(clip, time, Playback::Clamp, &mut keys)?;
        kernels.rest(&mut pose)?;
        match clip.kind() {
            ClipKind::Additive => kernels.add(&mut pose, &keys, 1.0, None)?,
            ClipKind::MeshAdditive => kernels.add_in_mesh_space(&mut pose, &keys, 1.0, None)?,
            _ => std::mem::swap(&mut pose, &mut keys),
        }
        kernels.local_to_model(&pose, &mut model)?;
        let sample = Sample::of(asset, joint, time, Affine3A::IDENTITY, &model);
        Ok(Sample { world_position: place(time).transform_point3(sample.position), ..sample })
    };
    (0..=steps).map(sample).collect()
}
