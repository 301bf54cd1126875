//! What a chunk's job does for fluids: it marks where emitters and colliders are, and fills a fluid from the pose.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use sinew_effects::fluid::{Collider, Spout, State};
use sinew_formats::records::LANES;
use sinew_formats::records::dynamics::ColliderRecord;
use sinew_formats::records::fluids::SeedSkin;
use sinew_formats::{ColliderShape, Pack, Row};
use sinew_lanes::{Affine, Lanes, MatrixRows, outlined};
use sinew_physics::Solid;
use sinew_physics::rigid::{Shape, taken};

use super::{FluidCells, Fluids, fluids_of};
use crate::world::ChunkJob;
use crate::world::core::{Members, Stage};
use crate::world::def::CrowdDef;
use crate::world::feature::{Pass, PoseOutput};
use crate::world::stages::soft::placement;

/// Marks that were made more seconds ago stand still, and after the second figure they are gone.
const STALE: [f32; 2] = [0.13, 0.5];
/// What has moved at more metres a second has jumped, and counts as standing still.
const TOP_SPEED: f32 = 100.0;

/// What fluids know of one character.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Presence {
    pub(super) has_been_seated: u32,
    has_marks: u32,
    /// The seconds since its marks were made.
    age: f32,
    has_origin: u32,
    origin: Vec3,
    pub(super) velocity: Vec3,
    /// What smoke adds to the wind of its secondary motion.
    pub(super) breeze: Vec3,
}

fn velocity_of(way: Vec3, seconds: f32) -> Vec3 {
    Some(way / seconds).filter(|it| it.length_squared() < TOP_SPEED * TOP_SPEED).unwrap_or_default()
}

impl Presence {
    pub(super) fn forget_motion(&mut self) {
        (self.has_marks, self.has_origin, self.velocity) = (0, 0, Vec3::ZERO);
    }

    /// An advance begins, with the character at `origin`.
    pub(super) fn pass(&mut self, seconds: f32, origin: Vec3) {
        self.age = (self.age + seconds).min(1e3);
        if seconds > 0.0 {
            self.velocity =
                if self.has_origin != 0 { velocity_of(origin - self.origin, seconds) } else { Vec3::ZERO };
            (self.origin, self.has_origin) = (origin, 1);
        }
    }

    /// `mark` as it should be by now. `None` if the character hasn't been posed lately.
    pub(super) fn update(&self, mark: &Mark) -> Option<Mark> {
        let velocities = if self.age <= STALE[0] { mark.velocities } else { [Vec3::ZERO; 2] };
        let ends = [0, 1].map(|end| mark.ends[end] + velocities[end] * self.age);
        (self.has_marks != 0 && self.age <= STALE[1]).then_some(Mark {
            ends,
            velocities,
            radius: mark.radius,
        })
    }
}

/// An emitter or a collider, in the world.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Mark {
    ends: [Vec3; 2],
    velocities: [Vec3; 2],
    radius: f32,
}

impl Mark {
    pub(super) fn spout(&self) -> Spout {
        Spout { ends: self.ends, velocity: self.velocities[0] }
    }

    /// `None` for a plane, which only a character's own simulations meet.
    pub(super) fn collider(&self) -> Option<Collider> {
        let (along, [first, second]) = (self.ends[1] - self.ends[0], self.velocities);
        let spin = along.cross(second - first) / along.length_squared().max(1e-8);
        (self.radius > 0.0).then(|| Collider {
            shape: Shape::capsule(self.ends, self.radius),
            velocity: first.midpoint(second),
            spin,
        })
    }
}

pub(super) fn count(pack: &Pack) -> usize {
    pack.fluid_tables().emitters.len() + pack.collider_records().len()
}

/// Mark number `index`, as a collider.
#[inline(never)]
fn record_of(pack: &Pack, index: usize) -> Option<ColliderRecord> {
    let emitters = pack.fluid_tables().emitters;
    if let Some(emitter) = emitters.get(index) {
        return Some(ColliderRecord { joint: emitter.joint, ends: emitter.ends, ..Zeroable::zeroed() });
    }
    let record = *pack.collider_records().get(index - emitters.len())?;
    Some(ColliderRecord {
        radius: if record.shape() == ColliderShape::Plane { 0.0 } else { record.radius },
        ..record
    })
}

impl PoseOutput for Fluids<'_> {
    fn scratch_rows(crowd: &CrowdDef) -> usize {
        if crowd.fluid_slots() > 0 { taken::<MatrixRows>(crowd.pack.fluid_tables().binds.len()) } else { 0 }
    }

    #[inline(always)]
    fn is_wanted(job: &ChunkJob, _: &Members) -> bool {
        job.fluids.backend.is_some() && !(job.fluids.marks.all().is_empty() && job.fluids.pool.is_unused())
    }

    #[inline(always)]
    fn read<L: Lanes>(job: &mut ChunkJob, pass: &mut Pass) {
        let (members, batch, pack) = (pass.members, &*pass.batch, job.crowd.pack);
        outlined!({
            job.watch.switch(Stage::Fluids);
            let (transforms, mut index) = (job.gather_transforms::<L>(members), 0);
            while let Some(record) = record_of(pack, index) {
                let ([start, end], radius) =
                    Solid::outline(&record, &transforms.then(&batch.model(record.joint)));
                job.fluids.keep(members, index, [start.rows(), end.rows()], radius.row());
                index += 1;
            }
            for (lane, index) in members.iter().enumerate() {
                for presence in job.fluids.presences.row_mut(index) {
                    (presence.has_marks, presence.age) = (1, 0.0);
                }
                let binds = pack.fluid_tables().binds;
                if job.fluids.awaits_pose(pack, index)
                    && let Some(palette) =
                        sinew_physics::rigid::take::<MatrixRows>(&mut &mut *pass.scratch, binds.len())
                {
                    for (joint, (matrix, bind)) in (0..).zip(palette.iter_mut().zip(binds)) {
                        *matrix =
                            batch.model::<L>(joint).then(&Affine::splat(&bind.0)).scatter()[lane % LANES];
                    }
                    start_from_pose(job, index, palette);
                }
            }
            job.watch.switch(Stage::ModelPose);
        });
    }
}

impl FluidCells<'_> {
    #[inline(never)]
    fn keep(&mut self, members: &Members, number: usize, ends: [[Row; 3]; 2], radii: Row) {
        for (lane, index) in members.iter().enumerate() {
            let (Some(presence), Some(mark)) =
                (self.presences.row(index).first(), self.marks.row_mut(index).get_mut(number))
            else {
                continue;
            };
            let ends = ends.map(|rows| Vec3::from(rows.map(|row| row.0[lane % LANES])));
            let velocities = match presence.age {
                age if presence.has_marks == 0 || age > STALE[0] => [Vec3::ZERO; 2],
                0.0 => mark.velocities,
                age => [0, 1].map(|end| velocity_of(ends[end] - mark.ends[end], age)),
            };
            *mark = Mark { ends, velocities, radius: radii.0[lane % LANES] };
        }
    }

    /// Whether one of a character's fluids is due, and is the inside of its mesh.
    #[inline(never)]
    fn awaits_pose(&mut self, pack: &Pack, index: usize) -> bool {
        let slot = self.pool.get_mut(index);
        fluids_of(pack).any(|(fluid, rows)| {
            !fluid.skins.is_empty()
                && slot.get_mut(rows).and_then(|rows| State::of(fluid, rows)).is_some_and(|it| it.is_due())
        })
    }
}

/// `palette` takes each joint's part of the rest pose to the present one, in model space.
#[inline(never)]
fn start_from_pose(job: &mut ChunkJob, index: usize, palette: &[MatrixRows]) -> Option<()> {
    let (character, backend) = (placement(job.transforms.all().get(index)?), job.fluids.backend?);
    for (fluid, rows) in fluids_of(job.crowd.pack).filter(|(fluid, _)| !fluid.skins.is_empty()) {
        let posed = |number: usize, seed: Vec3| {
            let Some(SeedSkin { joints, weights }) = fluid.skins.get(number) else { return seed };
            let by = |joint: u16| {
                let moved = |rows: &MatrixRows| {
                    rows.map(|[x, y, z, shift]| Vec3::new(x, y, z).dot(seed) + shift).into()
                };
                palette.get(joint as usize).map_or(seed, moved)
            };
            joints.iter().zip(weights).map(|(&joint, &weight)| by(joint) * (f32::from(weight) / 255.0)).sum()
        };
        let mut state = State::of(fluid, job.fluids.pool.get_mut(index).get_mut(rows)?)?;
        if state.is_due() {
            state.start(backend, &character, &posed);
        }
    }
    Some(())
}
