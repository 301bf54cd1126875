//! Keeping the finished poses of the characters that gameplay looks at, and reading joints and sockets from them.

use sinew_formats::Row;
use sinew_jobs::{Arena, Executor};
use sinew_lanes::Lanes;

use crate::error::{Error, Result, check_index, check_size};
use crate::pose::{Matrix3x4, Transform};
use crate::world::core::{
    BlockKind, Chunk, Members, Part, Place, PooledCells, PooledRows, Reader, SharedPooledRows, Writer,
};
use crate::world::def::{CrowdDef, WorldDef, require};
use crate::world::detail::Watcher;
use crate::world::feature::{Feature, Jump, Pass, PoseOutput, Run};
use crate::world::frame::Posing;
use crate::world::{CharacterId, ChunkJob, JointSpace, World};

/// What a slot starts with once a pose follows it.
const POSED: Row = Row([1.0; 8]);

pub(crate) struct Tracked<'a> {
    poses: PooledRows<'a>,
}

impl<'a> Feature<'a> for Tracked<'a> {
    const BLOCK: BlockKind = BlockKind { tag: *b"TRAK", version: 1 };
    type Shared<'f> = SharedPooledRows<'f>;
    type Cells<'j> = PooledCells<'j>;

    fn check(_: &CrowdDef) -> Result {
        Ok(())
    }

    fn carve(arena: &mut Arena<'a>, def: &WorldDef<'_, 'a>) -> Self {
        let rows = |crowd: &CrowdDef| 1 + crowd.pack.skeleton().pose_rows();
        Self { poses: PooledRows::carve(arena, def, "tracked characters", |crowd| crowd.max_tracked, rows) }
    }

    fn state_size(&self, crowd: usize) -> usize {
        self.poses.state_size(crowd)
    }

    #[inline(always)]
    fn share<'f>(&'f mut self, _: &mut Run<'f>) -> Result<Self::Shared<'f>> {
        Ok(self.poses.share())
    }

    #[inline(always)]
    fn claim<'j>(shared: &'j Self::Shared<'_>, chunk: &Chunk) -> Result<Self::Cells<'j>> {
        shared.claim(chunk)
    }

    fn reset(&mut self, place: Place) {
        self.poses.release(place);
    }

    fn teleport(&mut self, _: Place, _: &Jump) {}

    fn save(&self, part: Part, out: &mut Writer) {
        if matches!(part, Part::Character(place) if self.poses.capacity(place.crowd) > 0) {
            self.poses.save(part, out, |_, slot| slot);
        }
    }

    fn restore(&mut self, part: Part, from: &mut Reader) -> Result {
        let is_used = matches!(part, Part::Character(place) if self.poses.capacity(place.crowd) > 0);
        if is_used { self.poses.restore(part, from) } else { Ok(()) }
    }

    /// The next frame gives the poses again. Those for whom the new crowd has no room aren't tracked.
    fn take_over(new: &mut World<'a>, old: &World) {
        for id in old.characters().filter(|id| old.features.tracked.poses.get(id.place()).is_some()) {
            let _ = new.set_tracked(id, true);
        }
    }
}

impl Tracked<'_> {
    pub(crate) fn is_tracked(&self, place: Place) -> bool {
        self.poses.get(place).is_some()
    }
}

impl PoseOutput for Tracked<'_> {
    fn scratch_rows(_: &CrowdDef) -> usize {
        0
    }

    #[inline(always)]
    fn is_wanted(job: &ChunkJob, _: &Members) -> bool {
        !job.tracked.is_unused()
    }

    #[inline(always)]
    fn read<L: Lanes>(job: &mut ChunkJob, pass: &mut Pass) {
        job.keep_tracked(pass);
    }
}

impl ChunkJob<'_> {
    #[inline(always)]
    pub(crate) fn is_tracked(&self, index: usize) -> bool {
        !self.tracked.get(index).is_empty()
    }

    /// Whether the character is tracked, or carries one that is.
    #[inline(always)]
    pub(crate) fn is_posed_for_gameplay(&self, index: usize) -> bool {
        self.is_tracked(index)
            || self
                .slots
                .all()
                .get(index)
                .is_some_and(|slot| self.attachments.carries_tracked(slot.first_child))
    }

    /// It is false only if that holds for nobody in the chunk.
    #[inline(always)]
    pub(crate) fn may_pose_for_gameplay(&self) -> bool {
        !self.tracked.is_unused() || self.attachments.capacity() > 0
    }

    #[inline(never)]
    pub(crate) fn keep_tracked(&mut self, pass: &Pass) {
        for (lane, index) in pass.members.iter().enumerate() {
            if let [mark, pose @ ..] = self.tracked.get_mut(index) {
                *mark = POSED;
                pass.batch.copy_pose(lane, pose);
            }
        }
    }
}

impl World<'_> {
    /// Has the coming frame pose what carries a tracked character in full, and what carries one on screen at all.
    pub(in crate::world) fn mark_carriers(&mut self) {
        let (core, tracked) = (&self.core, &self.features.tracked);
        if core.attachments.capacity() > 0
            && (0..core.crowds.len()).any(|crowd| tracked.poses.capacity(crowd) > 0)
        {
            core.mark_links_to_tracked(|place| tracked.is_tracked(place));
            for carrier in core.carriers() {
                let is_watched = core.attachments.carries_tracked(core.slot(carrier).first_child);
                self.features.details.set_watched(carrier, Watcher::TrackedChild, is_watched);
            }
        }
        self.features.details.mark_carriers(core);
    }

    /// Whether the character is tracked, or carries one that is.
    pub(in crate::world) fn is_posed_for_gameplay(&self, place: Place) -> bool {
        self.features.tracked.is_tracked(place)
            || self.core.attachments.carries_tracked(self.core.slot(place).first_child)
    }

    /// Has every frame keep the character's finished pose, for [`joint`](Self::joint), [`socket`](Self::socket) and
    /// [`local_pose`](Self::local_pose). A tracked character is posed in full in every frame, even off screen and whatever
    /// its [`Detail`](crate::Detail) says, so that the camera can't change what gameplay reads. So is every character that carries it.
    /// # Errors
    /// If `id` is stale, or its crowd's [`max_tracked`](CrowdDef::max_tracked) is used up.
    pub fn set_tracked(&mut self, id: CharacterId, is_tracked: bool) -> Result {
        let (place, poses) = (self.core.place(id)?, &mut self.features.tracked.poses);
        if is_tracked {
            require(poses.capacity(place.crowd) > 0, "the crowd was made with max_tracked at 0")?;
            poses.acquire(place)?;
        } else {
            poses.release(place);
        }
        self.features.details.set_watched(place, Watcher::Tracker, is_tracked);
        Ok(())
    }

    /// In place of [`evaluate`](Self::evaluate), for a server: it poses only the tracked characters and those that
    /// carry them, and writes no output.
    /// # Errors
    /// As [`evaluate`](Self::evaluate).
    pub fn evaluate_tracked(&mut self, executor: &mut dyn Executor) -> Result {
        self.run(None, Posing::Tracked, executor)
    }

    /// The matrix of a tracked character's joint, as the latest frame posed it.
    /// # Errors
    /// If `id` is stale, there is no such joint, or no frame has posed the character since it was tracked.
    pub fn joint(&self, id: CharacterId, joint: usize, space: JointSpace) -> Result<Matrix3x4> {
        self.carried(id, joint, &Matrix3x4::IDENTITY, space)
    }

    /// The same for a socket, as [`Pack::find_socket`](crate::Pack::find_socket) numbers them. Its local matrix is relative
    /// to its joint's parent.
    /// # Errors
    /// As [`joint`](Self::joint), or if there is no such socket.
    pub fn socket(&self, id: CharacterId, socket: usize, space: JointSpace) -> Result<Matrix3x4> {
        let mut sockets = self.core.crowds[self.core.place(id)?.crowd].pack.sockets();
        let count = sockets.len();
        let found = sockets.nth(socket).ok_or(Error::OutOfRange { what: "socket", index: socket, count })?;
        self.carried(id, found.joint, &Matrix3x4(*found.offset), space)
    }

    /// Writes each joint of a tracked character relative to its parent, as the latest frame posed it.
    /// # Errors
    /// As [`joint`](Self::joint), or if `joints` is too short.
    pub fn local_pose(&self, id: CharacterId, joints: &mut [Transform]) -> Result {
        let (pose, records) =
            (self.tracked_pose(id)?, self.core.crowds[id.crowd()].pack.skeleton().joint_records());
        check_size("pose", records.len() * size_of::<Transform>(), size_of_val(joints))?;
        joints
            .iter_mut()
            .zip(records)
            .for_each(|(to, joint)| *to = self.core.space.outward.joint(Transform::read(pose, joint)));
        Ok(())
    }

    /// One of those.
    /// # Errors
    /// As [`joint`](Self::joint).
    pub fn local_joint(&self, id: CharacterId, joint: usize) -> Result<Transform> {
        let (pose, records) =
            (self.tracked_pose(id)?, self.core.crowds[id.crowd()].pack.skeleton().joint_records());
        check_index("joint", joint, records.len())?;
        Ok(self.core.space.outward.joint(Transform::read(pose, &records[joint])))
    }

    fn carried(
        &self,
        id: CharacterId,
        joint: usize,
        offset: &Matrix3x4,
        space: JointSpace,
    ) -> Result<Matrix3x4> {
        let (pose, skeleton) = (self.tracked_pose(id)?, self.core.crowds[id.crowd()].pack.skeleton());
        check_index("joint", joint, skeleton.joint_count())?;
        let matrix = space.matrix(skeleton, joint, &self.core.transforms.row(id.place())[0], |joint| {
            Transform::read(pose, joint)
        });
        Ok(self.core.space.outward.transform(matrix.times(offset)))
    }

    fn tracked_pose(&self, id: CharacterId) -> Result<&[Row]> {
        match self.features.tracked.poses.get(self.core.place(id)?) {
            Some([POSED, pose @ ..]) => Ok(pose),
            Some(_) => Err(Error::Invalid("no frame has posed the character since it was tracked")),
            None => {
                Err(Error::Invalid("the character isn't tracked: call set_tracked, and evaluate a frame"))
            }
        }
    }
}
