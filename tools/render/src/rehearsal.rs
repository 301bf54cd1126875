//! Plays a clip through its pack's simulations, which remember what came before.

use glam::{Affine3A, Quat, Vec3};
use sinew_bake::evaluate::driven_pose;
use sinew_runtime::{
    Clip, Dynamics, DynamicsCharacter, DynamicsKernels, Kernels, LocalPose, Matrix3x4, Pack, RootTransform,
    Row,
};
use sinew_source::Result;

use super::{Frame, Simulated};

/// The seconds that are played before the first frame, for the start to die away.
const LEAD_IN: f64 = 4.0;
/// Poses a second.
const RATE: f64 = 120.0;
/// Of a longer gap between two frames, only so many seconds are played.
const LONGEST_GAP: f64 = 2.0 * LEAD_IN;

/// One character on the spot, whose secondary motion feels its clip's travel.
pub struct Rehearsal<'p> {
    /// The character.
    pub pack: &'p Pack<'p>,
    /// What it plays; `None` is the rest pose.
    pub clip: Option<Clip<'p>>,
    /// Curves with their values.
    pub held: &'p [(usize, f32)],
    /// The settings of its simulations.
    pub dynamics: Dynamics,
}

impl Rehearsal<'_> {
    /// A frame for each of the rising `times`. A cycle has been playing before, and any other clip has held its first pose.
    pub fn frames(&self, times: &[f64]) -> Result<Vec<Frame>> {
        let (skeleton, kernels) = (self.pack.skeleton(), DynamicsKernels::new(self.pack));
        let [mut state, mut scratch] =
            [kernels.state_rows(), kernels.scratch_rows()].map(|rows| vec![Row::default(); rows]);
        let (mut frames, mut before) = (Vec::new(), -LEAD_IN);
        for &time in times {
            let gap: f64 = (time - before).min(LONGEST_GAP);
            let is_still: bool = state.is_empty() || self.dynamics.weight == 0.0;
            let steps: u32 = if is_still { 1 } else { ((gap * RATE).ceil() as u32).max(1) };
            let mut pose = LocalPose::new(skeleton);
            for step in (0..steps).rev() {
                let transform: Matrix3x4;
                (pose, transform) = self.at(time - gap * f64::from(step) / f64::from(steps))?;
                let mut character = DynamicsCharacter::new(&mut pose, &mut state);
                (character.transform, character.dynamics) = (transform, self.dynamics);
                kernels.update(gap / f64::from(steps), &mut [character], &mut scratch)?;
            }
            let mut model = vec![Matrix3x4::IDENTITY; skeleton.joint_count()];
            Kernels::new(skeleton).local_to_model(&pose, &mut model)?;
            let points =
                (0..self.pack.simulations().len()).map(|it| Ok(kernels.points(&state, it)?.to_vec()));
            frames.push(Frame {
                pose: model.into_iter().map(Affine3A::from).collect(),
                curves: pose.curves(skeleton)?.to_vec(),
                simulated: Simulated { points: points.collect::<Result<_>>()?, ..Simulated::default() },
                ..Frame::default()
            });
            before = time;
        }
        Ok(frames)
    }

    /// The pose, and where root motion has taken the character.
    fn at(&self, time: f64) -> Result<(LocalPose, Matrix3x4)> {
        let (mut within, mut root) = (time.max(0.0), RootTransform::IDENTITY);
        if let Some(clip) = self.clip {
            if clip.is_looping() && clip.duration() > 0.0 {
                within = time.rem_euclid(clip.duration());
                root = clip
                    .motion()
                    .root_delta(0.0, clip.duration())
                    .repeated(time.div_euclid(clip.duration()) as i64);
            }
            root = root.then(clip.motion().root_delta(0.0, within));
        }
        let place = Vec3::from_array(root.translation.map(|it| it as f32));
        let transform = Affine3A::from_rotation_translation(Quat::from_rotation_y(root.yaw as f32), place);
        Ok((driven_pose(self.pack, self.clip, within, self.held)?, transform.into()))
    }
}
