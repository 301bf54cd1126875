//! Rigid bodies in a world: the pools of ragdolls and of other bodies, and the stage that shows them in the pose.

mod bodies;
mod getting_up;
mod obstacles;
mod ragdoll;
mod step;
mod swap;

pub use bodies::{BodyPose, Impact, Struck};
use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use obstacles::Obstacles;
pub use obstacles::{Obstacle, ObstacleShape};
pub use ragdoll::RagdollStatus;
use sinew_formats::Row;
use sinew_formats::records::rigid::Assembly;
use sinew_jobs::Arena;
use sinew_lanes::{Lanes, outlined};
use sinew_physics::rigid::{Bounds, Capacity, Scenery, State};
pub(in crate::world) use step::MOST_PACE;
use step::Stepper;

use crate::error::Result;
pub use crate::rigid::RagdollMode;
use crate::rigid::{self, Slot};
use crate::world::core::{
    BlockKind, Cells, Chunk, Column, Members, Part, Place, PooledCells, PooledRows, Reader, SharedColumn,
    SharedPooledRows, Stage, Writer, zone,
};
use crate::world::def::{CrowdDef, Lod, WorldDef};
use crate::world::feature::{Feature, Jump, Pass, PoseStage, Run};
use crate::world::{ChunkJob, World};

/// A character's two assemblies, in the order in which they are posed: what it carries follows its ragdoll.
const RAGDOLL: usize = 0;
const OTHERS: usize = 1;
/// No character moves by itself at more metres a second.
const TOP_SPEED: f32 = 60.0;

pub(crate) struct RigidStage<'a> {
    pools: [PooledRows<'a>; 2],
    /// Per crowd, those that it has room for.
    assemblies: &'a [[Option<Assembly<'a>>; 2]],
    trails: Column<'a, Trail>,
    /// One, unless the world has no rigid or soft bodies and no fluids.
    shared: &'a mut [Shared],
    obstacles: Obstacles<'a>,
    stepper: Stepper<'a>,
}

/// How a character moves through the world, which its bodies start with.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Trail {
    origin: [f32; 3],
    has_origin: u32,
    velocity: [f32; 3],
}

/// What belongs to no one character.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Shared {
    /// The seconds that were too few for a step.
    owed: f32,
    /// Where something has changed that sleepers may have leaned on.
    change_count: u32,
    changes: [Bounds; 16],
}

/// A chunk's part of it.
pub(crate) struct RigidCells<'j> {
    pools: [PooledCells<'j>; 2],
    trails: Cells<'j, Trail>,
}

impl<'a> CrowdDef<'_, 'a> {
    fn assembly(&self, kind: usize) -> Option<Assembly<'a>> {
        self.pack.assembly(kind == RAGDOLL).filter(|_| self.rigid_slots(kind) > 0)
    }

    pub(crate) fn ragdoll_slots(&self) -> u32 {
        self.rigid_slots(RAGDOLL)
    }

    fn rigid_slots(&self, kind: usize) -> u32 {
        let wanted =
            if kind == RAGDOLL { self.max_ragdolls } else { u32::from(self.dynamics) * self.capacity };
        self.pack.assembly(kind == RAGDOLL).map_or(0, |_| wanted.min(self.capacity))
    }

    fn rigid_rows(&self, kind: usize) -> usize {
        self.assembly(kind).map_or(0, |assembly| Slot::rows_needed(&assembly, self.pack.skeleton()))
    }

    fn has_rigid_bodies(&self) -> bool {
        self.rigid_slots(RAGDOLL) + self.rigid_slots(OTHERS) > 0
    }
}

impl<'a> WorldDef<'_, 'a> {
    /// Each assembly, with how many characters can have it at once.
    pub(super) fn assemblies(&self) -> impl Iterator<Item = (Assembly<'a>, usize)> + Clone {
        let of =
            |crowd: &CrowdDef<'_, 'a>, kind| Some((crowd.assembly(kind)?, crowd.rigid_slots(kind) as usize));
        self.crowds.iter().flat_map(move |crowd| [of(crowd, RAGDOLL), of(crowd, OTHERS)]).flatten()
    }

    /// The scratch that a step of rigid bodies needs.
    pub(crate) fn rigid_step_rows(&self) -> usize {
        Capacity::of(self.assemblies()).rows()
    }
}

impl<'a> Feature<'a> for RigidStage<'a> {
    const BLOCK: BlockKind = BlockKind { tag: *b"RIGD", version: 1 };
    type Shared<'f> = ([SharedPooledRows<'f>; 2], SharedColumn<'f, Trail>);
    type Cells<'j> = RigidCells<'j>;

    fn check(_: &CrowdDef) -> Result {
        Ok(())
    }

    fn carve(arena: &mut Arena<'a>, def: &WorldDef<'_, 'a>) -> Self {
        let is_used = def.assemblies().next().is_some() || def.has_soft_bodies() || def.has_fluids();
        let assemblies = |crowd: usize| [RAGDOLL, OTHERS].map(|kind| def.crowds[crowd].assembly(kind));
        Self {
            pools: [
                PooledRows::carve(
                    arena,
                    def,
                    "ragdolls",
                    |it| it.rigid_slots(RAGDOLL),
                    |it| it.rigid_rows(RAGDOLL),
                ),
                PooledRows::carve(
                    arena,
                    def,
                    "rigid bodies",
                    |it| it.rigid_slots(OTHERS),
                    |it| it.rigid_rows(OTHERS),
                ),
            ],
            assemblies: arena.slice(if is_used { def.crowds.len() } else { 0 }, assemblies),
            trails: Column::carve(arena, def, |crowd| crowd.has_rigid_bodies().into(), Trail::zeroed()),
            shared: arena.slice(is_used.into(), |_| Shared::zeroed()),
            obstacles: Obstacles::carve(arena, def, is_used),
            stepper: Stepper::carve(arena, def),
        }
    }

    fn state_size(&self, crowd: usize) -> usize {
        self.trails.row_size(crowd) + self.pools.iter().map(|pool| pool.state_size(crowd)).sum::<usize>()
    }

    #[inline(always)]
    fn share<'f>(&'f mut self, _: &mut Run<'f>) -> Result<Self::Shared<'f>> {
        let [ragdolls, others] = &mut self.pools;
        Ok(([ragdolls.share(), others.share()], self.trails.share()))
    }

    #[inline(always)]
    fn claim<'j>(
        ([ragdolls, others], trails): &'j Self::Shared<'_>,
        chunk: &Chunk,
    ) -> Result<Self::Cells<'j>> {
        Ok(RigidCells { pools: [ragdolls.claim(chunk)?, others.claim(chunk)?], trails: trails.claim(chunk)? })
    }

    fn reset(&mut self, place: Place) {
        self.trails.clear(place);
        self.release(RAGDOLL, place);
        self.release(OTHERS, place);
        bytemuck::fill_zeroes(self.pools[OTHERS].lease(place));
    }

    fn teleport(&mut self, place: Place, jump: &Jump) {
        self.trails.clear(place);
        for kind in [RAGDOLL, OTHERS] {
            self.disturb_around(kind, place);
            self.slot(kind, place).iter_mut().for_each(|slot| slot.carry(&jump.from, &jump.to));
        }
    }

    fn save(&self, part: Part, out: &mut Writer) {
        let Part::Character(place) = part else { return out.put(self.shared) };
        self.trails.save(part, out);
        self.pools
            .iter()
            .filter(|pool| pool.capacity(place.crowd) > 0)
            .for_each(|pool| pool.save(part, out, |_, slot| slot));
    }

    fn restore(&mut self, part: Part, from: &mut Reader) -> Result {
        let Part::Character(place) = part else { return from.fill(self.shared) };
        self.trails.restore(part, from)?;
        self.pools
            .iter_mut()
            .filter(|pool| pool.capacity(place.crowd) > 0)
            .try_for_each(|pool| pool.restore(part, from))
    }

    fn take_over(new: &mut World<'a>, old: &World) {
        new.take_over_rigid_bodies(old);
    }
}

impl<'a> RigidStage<'a> {
    fn assembly(&self, kind: usize, crowd: usize) -> Option<Assembly<'a>> {
        self.assemblies.get(crowd)?[kind]
    }

    /// Whether the character has bodies that a step may move.
    #[inline]
    pub(crate) fn is_active(&self, place: Place) -> bool {
        !self.assemblies.is_empty() && self.pools.iter().any(|pool| pool.get(place).is_some())
    }

    /// The character's rows, if it has any, with what they are for.
    fn rows(&self, kind: usize, place: Place) -> Option<(Assembly<'a>, &[Row])> {
        Some((self.assembly(kind, place.crowd)?, self.pools[kind].get(place)?))
    }

    pub(in crate::world) fn slot(&mut self, kind: usize, place: Place) -> Option<Slot<'_>> {
        Slot::of(self.assembly(kind, place.crowd)?, self.pools[kind].get_mut(place)?)
    }

    /// Wakes the sleepers within `bounds` at the next step.
    fn disturb(&mut self, bounds: Bounds) {
        for Shared { change_count, changes, .. } in &mut *self.shared {
            match changes.get_mut(*change_count as usize) {
                Some(free) => (*free, *change_count) = (bounds, *change_count + 1),
                None => changes[0] = changes[0].joined(bounds),
            }
        }
    }

    /// For when the bodies are about to leave their place.
    fn disturb_around(&mut self, kind: usize, place: Place) {
        let state = self.rows(kind, place).and_then(|(assembly, rows)| State::read(&assembly, rows));
        if let Some(bounds) =
            state.filter(|(header, _)| header.is_running != 0).map(|(header, _)| header.bounds())
        {
            self.disturb(bounds);
        }
    }

    fn release(&mut self, kind: usize, place: Place) {
        self.disturb_around(kind, place);
        self.pools[kind].release(place);
    }

    /// Has the bodies that aren't its ragdoll's start afresh. Tells whether it has any.
    pub(crate) fn restart(&mut self, place: Place) -> bool {
        self.disturb_around(OTHERS, place);
        self.slot(OTHERS, place).map(|mut slot| slot.stop()).is_some()
    }

    /// Where something has changed since the last advance.
    pub(super) fn changes(&self) -> &[Bounds] {
        self.shared.first().and_then(|it| it.changes.get(..it.change_count as usize)).unwrap_or_default()
    }

    pub(in crate::world) fn scenery(&self) -> Scenery<'_> {
        self.obstacles.scenery()
    }
}

impl PoseStage for RigidStage<'_> {
    // It says when it has work, so that a profile shows none for characters that aren't ragdolls.
    const STAGE: Stage = Stage::ModelPose;

    fn runs(crowd: &CrowdDef, _: &Lod) -> bool {
        crowd.has_rigid_bodies()
    }

    fn scratch_rows(crowd: &CrowdDef) -> usize {
        let each = [RAGDOLL, OTHERS]
            .map(|kind| crowd.assembly(kind).map_or(0, |it| rigid::scratch_rows(&it, crowd.pack.skeleton())));
        each[0].max(each[1])
    }

    fn advance(job: &mut ChunkJob, seconds: f64) {
        for (index, (trail, transform)) in
            job.rigid.trails.all_mut().iter_mut().zip(job.transforms.all()).enumerate()
        {
            let seconds = job.controls.own_seconds(index, seconds).abs() as f32;
            if seconds > 0.0 {
                let velocity = (transform.translation() - Vec3::from(trail.origin)) * (1.0 / seconds);
                let is_steady = trail.has_origin != 0 && velocity.length_squared() < TOP_SPEED * TOP_SPEED;
                let velocity = if is_steady { velocity.into() } else { [0.0; 3] };
                *trail = Trail { origin: transform.translation().into(), has_origin: 1, velocity };
            }
        }
    }

    #[inline(always)]
    fn run<L: Lanes>(job: &mut ChunkJob, pass: &mut Pass) {
        for (kind, pool) in job.rigid.pools.iter_mut().enumerate() {
            if let Some(slots) = pool.each_mut(pass.members)
                && let Some(assembly) = job.crowd.pack.assembly(kind == RAGDOLL)
            {
                job.watch.switch(Stage::RigidBodies);
                zone!("rigid_bodies");
                let transforms = ChunkJob::transforms_of(job.transforms.all(), pass.members);
                outlined!(rigid::pose::<L>(
                    assembly,
                    slots,
                    transforms,
                    pass.lod.skips_dynamics,
                    pass.batch,
                    pass.scratch
                ));
                job.watch.switch(Stage::ModelPose);
            }
        }
    }

    fn skip(_: &mut ChunkJob, _: &Members) {}
}
