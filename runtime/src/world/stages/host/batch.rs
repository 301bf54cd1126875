//! The host's own stage, and the poses that it is given.

use core::fmt;

use sinew_formats::records::{JointRecord, LANES};

use crate::error::{Result, check_index};
use crate::pose::batch::Batch;
use crate::pose::{Matrix3x4, Transform};
use crate::space::Conversion;
use crate::world::core::{Members, Place};
use crate::world::{CharacterId, ChunkJob, JointSpace};

/// Code of the host's that changes poses within a frame. See [`World::set_host_stage`](crate::World::set_host_stage).
pub trait HostStage: Sync {
    /// Workers call it at the same time, each with other characters. With foot placement, a stage before IK is also
    /// called in [`query_ground`](crate::World::query_ground), and should do the same both times.
    fn run(&self, batch: &mut PoseBatch);
}

impl<F: Fn(&mut PoseBatch) + Sync> HostStage for F {
    fn run(&self, batch: &mut PoseBatch) {
        self(batch);
    }
}

/// The poses of up to eight characters of one crowd. Its calls name a character by its place among them.
pub struct PoseBatch<'p, 'b> {
    batch: &'p mut Batch<'b>,
    characters: [CharacterId; LANES],
    transforms: [Matrix3x4; LANES],
    count: usize,
    space: &'p Conversion,
}

impl<'p, 'b> PoseBatch<'p, 'b> {
    #[inline(never)]
    pub(super) fn new(job: &'p ChunkJob, members: &Members, batch: &'p mut Batch<'b>) -> Self {
        let characters = members.indices.map(usize::from).map(|index| {
            let place = Place { crowd: job.chunk.crowd, slot: job.chunk.first_slot + index };
            CharacterId::new(place, job.slots.all().get(index).map_or(0, |slot| slot.generation))
        });
        let transforms = ChunkJob::transforms_of(job.transforms.all(), members).map(|rows| Matrix3x4(*rows));
        Self { batch, characters, transforms, count: members.count, space: &job.crowd.space }
    }

    /// Whose poses they are.
    pub fn characters(&self) -> &[CharacterId] {
        &self.characters[..self.count]
    }

    /// A joint's transform relative to its parent.
    /// # Errors
    /// If there is no such character or joint.
    pub fn local(&self, character: usize, joint: usize) -> Result<Transform> {
        Ok(self.space.outward.joint(self.batch.joint(character, self.record(character, joint)?)))
    }

    /// Replaces it.
    /// # Errors
    /// If there is no such character or joint, the transform isn't finite, or its rotation isn't of unit length.
    pub fn set_local(&mut self, character: usize, joint: usize, transform: Transform) -> Result {
        let joint = self.record(character, joint)?;
        transform.check()?;
        self.batch.set_joint(character, joint, self.space.inward.joint(transform));
        Ok(())
    }

    /// A joint's matrix, as the pose now stands.
    /// # Errors
    /// If there is no such character or joint.
    pub fn matrix(&self, character: usize, joint: usize, space: JointSpace) -> Result<Matrix3x4> {
        self.record(character, joint)?;
        let local = |joint: &JointRecord| self.batch.joint(character, joint);
        Ok(self.space.outward.transform(space.matrix(
            self.batch.skeleton,
            joint,
            &self.transforms[character],
            local,
        )))
    }

    fn record(&self, character: usize, joint: usize) -> Result<&'b JointRecord> {
        check_index("character", character, self.count)?;
        check_index("joint", joint, self.batch.skeleton.joint_count())?;
        Ok(&self.batch.skeleton.joint_records()[joint])
    }
}

impl fmt::Debug for PoseBatch<'_, '_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PoseBatch").field("characters", &self.characters()).finish_non_exhaustive()
    }
}
