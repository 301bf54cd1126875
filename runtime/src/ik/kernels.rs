//! The solvers of a pack, on poses that the caller owns.

use sinew_formats::records::{JointRecord, LANES, LimitRecord, SolverRecord};
use sinew_formats::{Pack, Row};
use sinew_lanes::{Backend, Lanes, dispatch};

use super::{IkResult, IkTarget, LaneOffsets, Poses, Request, Scratch, rows_needed, solve};
use crate::error::{Error, Result, check_index, check_size};
use crate::pose::batch::Batch;
use crate::pose::{LocalPose, Matrix3x4};

/// The IK of one pack, for engines that have their own graph. A world runs the same code, and gives
/// the same bits.
///
/// The kernels keep no state, allocate nothing and start no threads. They take any number of
/// characters, and eight cost little more than one.
#[derive(Clone, Copy, Debug)]
pub struct IkKernels<'a> {
    pack: &'a Pack<'a>,
    backend: Backend,
}

/// One character's part in a call of [`IkKernels`].
#[derive(Debug)]
#[non_exhaustive]
pub struct IkCharacter<'p> {
    /// Changed in place.
    pub pose: LocalPose<&'p mut [Row]>,
    /// From model space to the world, for targets in world space. Default: the identity.
    pub transform: Matrix3x4,
}

impl<'p> IkCharacter<'p> {
    /// A character at the world's origin.
    pub fn new(pose: &'p mut LocalPose<impl AsRef<[Row]> + AsMut<[Row]>>) -> Self {
        Self { pose: pose.view_mut(), transform: Matrix3x4::IDENTITY }
    }
}

impl<'a> IkKernels<'a> {
    /// On the fastest back end.
    pub fn new(pack: &'a Pack<'a>) -> Self {
        Self::with_backend(pack, Backend::detect())
    }

    /// On a chosen back end.
    pub fn with_backend(pack: &'a Pack<'a>, backend: Backend) -> Self {
        Self { pack, backend }
    }

    /// The rows of scratch that each call needs. Their content doesn't matter.
    pub fn scratch_rows(&self) -> usize {
        LANES * self.pack.skeleton().pose_rows() + rows_needed(self.pack)
    }

    /// Runs the pack's solver number `solver`. `targets` and `results` hold one value for each of
    /// that solver's effectors, character after character.
    /// # Errors
    /// If there is no such solver, a pose belongs to another skeleton, or the targets, the results or the scratch
    /// are too short.
    pub fn solve(
        &self,
        solver: usize,
        characters: &mut [IkCharacter],
        targets: &[IkTarget],
        results: &mut [IkResult],
        scratch: &mut [Row],
    ) -> Result {
        let solvers = self.pack.ik().solver_records();
        check_index("solver", solver, solvers.len())?;
        let (solver, stride) = (&solvers[solver], solvers[solver].effectors.len as usize);
        check_size("target", characters.len() * stride * size_of::<IkTarget>(), size_of_val(targets))?;
        check_size("result", characters.len() * stride * size_of::<IkResult>(), size_of_val(results))?;
        self.check(characters, scratch)?;
        let tables = targets.chunks(LANES * stride).zip(results.chunks_mut(LANES * stride));
        for (group, (targets, results)) in characters.chunks_mut(LANES).zip(tables) {
            let links = solver.links.of(self.pack.ik().link_records()).iter().map(|link| link.joint);
            let above = self.ancestors(links.clone().next());
            self.through_batch(group, above, links, scratch, |batch, group, scratch| {
                dispatch!(self.backend, L => self.solve_batch::<L>(solver, batch, group, targets, results, scratch));
            })?;
        }
        Ok(())
    }

    /// Holds each joint whose limit is declared to clamp within that limit.
    /// # Errors
    /// If a pose belongs to another skeleton, or the scratch is too short.
    pub fn clamp(&self, characters: &mut [IkCharacter], scratch: &mut [Row]) -> Result {
        self.check(characters, scratch)?;
        let limits = self.pack.ik().limit_records();
        for group in characters.chunks_mut(LANES) {
            let joints = limits.iter().filter(|limit| limit.clamp != 0).map(|limit| limit.joint);
            self.through_batch(group, core::iter::empty(), joints, scratch, |batch, _, scratch| {
                dispatch!(self.backend, L => clamp_batch::<L>(limits, batch, scratch));
            })?;
        }
        Ok(())
    }

    fn check(&self, characters: &[IkCharacter], scratch: &[Row]) -> Result {
        check_size("scratch", self.scratch_rows() * size_of::<Row>(), size_of_val(scratch))?;
        characters.iter().try_for_each(|character| {
            character.pose.rows(self.pack.skeleton())?;
            if character.transform.is_finite() { Ok(()) } else { Err(Error::NotFinite("transform")) }
        })
    }

    fn ancestors(&self, joint: Option<u32>) -> impl Iterator<Item = u32> + use<'a> {
        let joints = self.pack.skeleton().joint_records();
        let parent =
            move |joint: &u32| Some(joints.get(*joint as usize)?.parent).filter(|&parent| parent != u32::MAX);
        core::iter::successors(joint, parent).skip(1)
    }

    /// Transposes only the joints that `work` reads or changes.
    fn through_batch(
        &self,
        group: &mut [IkCharacter],
        read: impl Iterator<Item = u32>,
        changed: impl Iterator<Item = u32> + Clone,
        scratch: &mut [Row],
        work: impl FnOnce(&mut Batch, &[IkCharacter], Scratch),
    ) -> Result {
        let (skeleton, count) = (self.pack.skeleton(), group.len());
        let (rows, scratch) = scratch.split_at_mut(LANES * skeleton.pose_rows());
        let record = |joint: u32| &skeleton.joint_records()[joint as usize];
        let mut poses: [&[f32]; LANES] = [&[]; LANES];
        for (lane, pose) in poses.iter_mut().enumerate() {
            *pose = bytemuck::cast_slice(group[lane.min(count - 1)].pose.rows(skeleton)?);
        }
        for float in read.chain(changed.clone()).flat_map(|joint| floats(record(joint))) {
            rows[float] = Row(poses.map(|pose| pose[float]));
        }
        work(&mut Batch::over(skeleton, rows), group, Scratch(scratch));
        for (lane, character) in group.iter_mut().enumerate() {
            let pose: &mut [f32] = bytemuck::cast_slice_mut(character.pose.rows_mut(skeleton)?);
            for joint in changed.clone() {
                floats(record(joint))[..7].iter().for_each(|&float| pose[float] = rows[float].0[lane]);
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn solve_batch<L: Lanes>(
        &self,
        solver: &SolverRecord,
        batch: &mut Batch,
        group: &[IkCharacter],
        targets: &[IkTarget],
        results: &mut [IkResult],
        scratch: Scratch,
    ) -> Option<u32> {
        let mut transforms = [&Matrix3x4::IDENTITY.0; LANES];
        for (transform, character) in transforms.iter_mut().zip(group) {
            *transform = &character.transform.0;
        }
        let lane_offsets = LaneOffsets::new((0..group.len()).map(Some), solver.effectors.len as usize);
        let mut scratch = Scratch(scratch.0);
        let mut poses = Poses::<L>::new(batch, &mut scratch)?;
        let mut request = Request::new(lane_offsets, targets, results, transforms);
        Some(solve(self.pack.ik(), solver, 0, &mut poses, &mut request, &mut scratch))
    }
}

#[inline(always)]
fn clamp_batch<L: Lanes>(limits: &[LimitRecord], batch: &mut Batch, scratch: Scratch) {
    if let Some(mut poses) = Poses::<L>::new(batch, &mut Scratch(scratch.0)) {
        poses.clamp(limits);
    }
}

/// Where a joint's rotation, translation and scale lie among a pose's floats.
fn floats(joint: &JointRecord) -> [usize; 10] {
    let [r, t, s] = [joint.rotation, joint.translation, joint.scale].map(|first| first as usize);
    [r, r + LANES, r + 2 * LANES, r + 3 * LANES, t, t + LANES, t + 2 * LANES, s, s + LANES, s + 2 * LANES]
}
