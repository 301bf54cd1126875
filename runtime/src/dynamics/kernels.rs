//! The simulations of a pack, on poses and states that the caller owns.

use sinew_formats::records::LANES;
use sinew_formats::{Pack, Row};
use sinew_lanes::{Affine, Backend, dispatch};

use super::state::{Control, Dynamics, States, shown, state_rows};
use super::{scratch_rows, simulate};
use crate::error::{Error, Result, check_finite, check_index, check_size};
use crate::pose::batch::Batch;
use crate::pose::{LocalPose, Matrix3x4};

/// The spring bones, mass-spring systems and cloth of one pack, for engines that have their own
/// graph. A world runs the same code, and gives the same bits.
///
/// The kernels allocate nothing and start no threads. Eight characters cost little more than one.
#[derive(Clone, Copy, Debug)]
pub struct DynamicsKernels<'a> {
    pack: &'a Pack<'a>,
    backend: Backend,
}

/// One character's part in a call of [`DynamicsKernels::update`].
#[derive(Debug)]
#[non_exhaustive]
pub struct DynamicsCharacter<'p> {
    /// The animated pose, whose spring bones are turned in place.
    pub pose: LocalPose<&'p mut [Row]>,
    /// Plain data that is kept from frame to frame. Zeros start afresh.
    pub state: &'p mut [Row],
    /// From model space to the world. Default: the identity.
    pub transform: Matrix3x4,
    /// Its weight and its wind.
    pub dynamics: Dynamics,
    /// Whether it has jumped to its transform, however near. Default false.
    pub teleported: bool,
}

impl<'p> DynamicsCharacter<'p> {
    /// A character at the world's origin.
    pub fn new(pose: &'p mut LocalPose<impl AsRef<[Row]> + AsMut<[Row]>>, state: &'p mut [Row]) -> Self {
        let (transform, dynamics) = (Matrix3x4::IDENTITY, Dynamics::default());
        Self { pose: pose.view_mut(), state, transform, dynamics, teleported: false }
    }
}

impl<'a> DynamicsKernels<'a> {
    /// On the fastest back end.
    pub fn new(pack: &'a Pack<'a>) -> Self {
        Self::with_backend(pack, Backend::detect())
    }

    /// On a chosen back end.
    pub fn with_backend(pack: &'a Pack<'a>, backend: Backend) -> Self {
        Self { pack, backend }
    }

    /// The rows of each character's state.
    pub fn state_rows(&self) -> usize {
        state_rows(self.pack)
    }

    /// The rows of scratch that each call needs. Their content doesn't matter.
    pub fn scratch_rows(&self) -> usize {
        LANES * self.pack.skeleton().pose_rows() + scratch_rows(self.pack)
    }

    /// Moves every simulation on by `seconds`, toward the characters' new poses.
    /// # Errors
    /// If a pose belongs to another skeleton, a state or the scratch is too short, a number isn't finite, or a
    /// weight is outside 0 to 1.
    pub fn update(&self, seconds: f64, characters: &mut [DynamicsCharacter], scratch: &mut [Row]) -> Result {
        let (skeleton, state_rows) = (self.pack.skeleton(), self.state_rows());
        check_finite("time step", seconds)?;
        check_size("scratch", self.scratch_rows() * size_of::<Row>(), size_of_val(scratch))?;
        for character in &*characters {
            character.pose.rows(skeleton)?;
            check_size("state", state_rows * size_of::<Row>(), size_of_val(character.state))?;
            character.dynamics.check()?;
            character.transform.is_finite().then_some(()).ok_or(Error::NotFinite("transform"))?;
        }
        let (rows, scratch) = scratch.split_at_mut(LANES * skeleton.pose_rows());
        for group in characters.chunks_mut(LANES) {
            let mut poses: States = Default::default();
            let (mut states, mut transforms) = (States::default(), [&Matrix3x4::IDENTITY.0; LANES]);
            for (lane, character) in group.iter_mut().enumerate() {
                if let Some(control) = Control::of_mut(character.state) {
                    control.set(character.dynamics)?;
                    control.pass(seconds);
                    character.teleported.then(|| control.teleport());
                }
                poses[lane] = character.pose.rows_mut(skeleton)?;
                (states[lane], transforms[lane]) = (&mut *character.state, &character.transform.0);
            }
            dispatch!(self.backend, L => {
                super::state::load::<L>(&poses, 0..skeleton.pose_rows(), bytemuck::cast_slice_mut(rows));
                simulate::<L>(self.pack, &mut Batch::over(skeleton, rows), &Affine::gather(transforms), states, &Default::default(), scratch)
            });
            for bone in self.pack.simulations().flat_map(|simulation| simulation.tables().bones) {
                let first = skeleton.joint_records()[bone.joint as usize].rotation as usize;
                for float in (first..).step_by(LANES).take(4) {
                    for (pose, value) in poses.iter_mut().zip(rows[float].0).take_while(|it| !it.0.is_empty())
                    {
                        pose[float / LANES].0[float % LANES] = value;
                    }
                }
            }
        }
        Ok(())
    }

    /// The points of one simulation in model space after the last update, or none if that left it out. It leaves
    /// out soft bodies, which need a [`World`](crate::World).
    /// # Errors
    /// If there is no such simulation.
    pub fn points<'s>(&self, state: &'s [Row], simulation: usize) -> Result<&'s [[f32; 3]]> {
        check_index("simulation", simulation, self.pack.simulations().len())?;
        Ok(shown(self.pack, state).nth(simulation).map_or(&[], |(_, points)| points))
    }
}
