//! Particles in a world: a pool for each system of each crowd.
//!
//! Advancing notes the events that fire emitters. Posing leaves each character's emitters, attractors
//! and colliders as anchors in world space. When all are posed the pools take their steps, and then new
//! particles go in, in the order of their characters' ids.

mod emitters;
mod mutual;
mod scenery;
mod snapshot;
mod step;

use core::ops::Range;

use bytemuck::Zeroable;
use emitters::{Burst, ParticleCells, Trigger};
use mutual::MutualScratch;
use scenery::Scenery;
pub use scenery::{Attractor, ParticleCollider};
use sinew_effects::particles::{Anchor, Block};
pub use sinew_effects::population::Particle;
use sinew_effects::population::Population;
use sinew_formats::records::particles::{MutualRecord, ParticleTables, SystemRecord};
use sinew_formats::records::{LANES, NONE};
use sinew_jobs::{Account, Arena, JobGraph, Partition};
use sinew_lanes::Invariant;

use crate::error::{Error, Result, check_index};
use crate::world::World;
use crate::world::core::{BlockKind, Chunk, Column, Part, Place, Reader, SharedColumn, Writer};
use crate::world::def::{CrowdDef, WorldDef, require};
use crate::world::feature::{Feature, Jump, Run};

/// The blocks of one job, which then takes some tens of microseconds.
const JOB_SIZE: usize = 1024;
const WITHIN_CAPACITY: &str = "a population never outgrows its pool";

pub(crate) struct Particles<'a> {
    /// One for each emitter.
    bursts: Column<'a, Burst>,
    /// Of the emitters, then the attractors, then the colliders. They stay when their character is
    /// despawned, for the sake of its particles.
    anchors: Column<'a, Anchor>,
    /// Per crowd, unless there are no pools.
    triggers: &'a [&'a mut [Trigger]],
    /// By crowd, then by system.
    pools: &'a mut [SystemPool<'a>],
    blocks: &'a mut [Block],
    /// One, unless there are no pools.
    scenery: &'a mut [Scenery],
    mutual: MutualScratch<'a>,
    partition: Partition<'a>,
    jobs: JobGraph<'a>,
}

struct SystemPool<'a> {
    crowd: usize,
    /// Among the crowd's.
    index: usize,
    system: &'a SystemRecord,
    forces: Option<&'a MutualRecord>,
    capacity: u32,
    blocks: Range<usize>,
    population: Population,
    /// Those of the frame that is under way.
    steps: u32,
}

/// [`Particles`] during a frame.
pub(crate) struct SharedParticles<'f> {
    bursts: SharedColumn<'f, Burst>,
    anchors: SharedColumn<'f, Anchor>,
    triggers: &'f [&'f mut [Trigger]],
}

impl<'a> CrowdDef<'_, 'a> {
    /// Empty if the crowd has no room for particles.
    fn particle_tables(&self) -> ParticleTables<'a> {
        if self.max_particles > 0 { *self.pack.particle_tables() } else { ParticleTables::default() }
    }

    pub(crate) fn has_emitters(&self) -> bool {
        !self.particle_tables().emitters.is_empty()
    }
}

fn anchor_count(tables: &ParticleTables) -> usize {
    tables.emitters.len() + tables.attractors.len() + tables.colliders.len()
}

impl<'a> Feature<'a> for Particles<'a> {
    const BLOCK: BlockKind = BlockKind { tag: *b"PART", version: 1 };
    type Shared<'f> = SharedParticles<'f>;
    type Cells<'j> = ParticleCells<'j>;

    fn check(crowd: &CrowdDef) -> Result {
        require(crowd.max_particles <= 1 << 26, "max_particles can be at most 67,108,864")
    }

    fn carve(arena: &mut Arena<'a>, def: &WorldDef<'_, 'a>) -> Self {
        let blocks_of = |crowd: &CrowdDef| (crowd.max_particles as usize).div_ceil(LANES);
        let (mut pools, mut blocks, mut jobs) = (0, 0_usize, 0_usize);
        for crowd in def.crowds {
            let systems = crowd.particle_tables().systems.len();
            pools += systems;
            blocks = blocks.saturating_add(systems.saturating_mul(blocks_of(crowd)));
            jobs = jobs.saturating_add(systems * blocks_of(crowd).div_ceil(JOB_SIZE));
        }
        let interacting = def.crowds.iter().filter(|crowd| !crowd.particle_tables().mutual.is_empty());
        let swarm_blocks = interacting.map(blocks_of).max().unwrap_or(0);
        let jobs = jobs.max(MutualScratch::job_count(swarm_blocks));
        let (mut crowd, mut index, mut end) = (0, 0, 0_usize);
        let next_pool = |_| loop {
            let of = &def.crowds[crowd];
            if let Some(system) = of.particle_tables().systems.get(index) {
                let (blocks, population) = (end..end.saturating_add(blocks_of(of)), Population::zeroed());
                let pool = SystemPool {
                    crowd,
                    index,
                    system,
                    forces: of.particle_tables().mutual.iter().find(|it| it.system as usize == index),
                    capacity: of.max_particles,
                    blocks,
                    population,
                    steps: 0,
                };
                (index, end) = (index + 1, pool.blocks.end);
                return pool;
            }
            (crowd, index) = (crowd + 1, 0);
        };
        let triggers = |arena: &mut Arena<'a>, crowd: usize| {
            let (crowd, emitters) = (&def.crowds[crowd], def.crowds[crowd].particle_tables().emitters);
            arena.slice(emitters.len(), |index| {
                let emitter = &emitters[index];
                let event = crowd.pack.emitter_event(emitter, crowd.source()).unwrap_or(NONE);
                Trigger { event, mirrored: emitter.mirrored, count: emitter.count }
            })
        };
        let bursts =
            Column::carve(arena, def, |crowd| crowd.particle_tables().emitters.len(), Burst::zeroed());
        arena.charge(Account::Pools, |arena| Self {
            bursts,
            anchors: Column::carve(
                arena,
                def,
                |crowd| anchor_count(&crowd.particle_tables()),
                Anchor::zeroed(),
            ),
            triggers: arena.nested(if pools > 0 { def.crowds.len() } else { 0 }, triggers),
            pools: arena.slice(pools, next_pool),
            blocks: arena.slice(blocks, |_| Block::zeroed()),
            scenery: arena.slice(pools.min(1), |_| Scenery::zeroed()),
            mutual: MutualScratch::carve(arena, swarm_blocks),
            partition: Partition::carve(arena, jobs),
            jobs: arena.charge(Account::Schedule, |arena| JobGraph::carve(arena, jobs as u32, 0)),
        })
    }

    fn state_size(&self, crowd: usize) -> usize {
        self.bursts.row_size(crowd)
    }

    #[inline(always)]
    fn share<'f>(&'f mut self, run: &mut Run<'f>) -> Result<Self::Shared<'f>> {
        let seconds = run.seconds.unwrap_or(0.0).abs() as f32;
        for pool in &mut *self.pools {
            pool.population.owed = (pool.population.owed + seconds).min(f32::MAX);
        }
        let (bursts, anchors) = (self.bursts.share(), self.anchors.share());
        Ok(SharedParticles { bursts, anchors, triggers: self.triggers })
    }

    #[inline(always)]
    fn claim<'j>(shared: &'j Self::Shared<'_>, chunk: &Chunk) -> Result<Self::Cells<'j>> {
        let triggers = shared.triggers.get(chunk.crowd).map_or(&[][..], |triggers| triggers);
        Ok(ParticleCells {
            bursts: shared.bursts.claim(chunk)?,
            anchors: shared.anchors.claim(chunk)?,
            triggers,
        })
    }

    fn reset(&mut self, place: Place) {
        self.bursts.clear(place);
    }

    fn teleport(&mut self, _: Place, _: &Jump) {}

    fn save(&self, part: Part, out: &mut Writer) {
        if let Part::Shared = part {
            self.save_pools(out);
        }
        self.bursts.save(part, out);
    }

    fn restore(&mut self, part: Part, from: &mut Reader) -> Result {
        if let Part::Shared = part {
            self.restore_pools(from)?;
        }
        self.bursts.restore(part, from)
    }

    fn take_over(new: &mut World<'a>, old: &World) {
        new.take_over_particles(old);
    }
}

impl<'a> Particles<'a> {
    /// The pools of one crowd.
    fn pools_of(&self, crowd: usize) -> &[SystemPool<'a>] {
        let [start, end] =
            [crowd, crowd + 1].map(|crowd| self.pools.partition_point(|pool| pool.crowd < crowd));
        &self.pools[start..end]
    }

    /// The blocks of `pool` that are in use.
    fn living(&self, pool: &SystemPool) -> &[Block] {
        self.blocks
            .get(pool.blocks.start..pool.blocks.start + pool.population.blocks())
            .because(WITHIN_CAPACITY)
    }
}

impl SystemPool<'_> {
    fn living_mut<'b>(&self, blocks: &'b mut [Block]) -> &'b mut [Block] {
        blocks
            .get_mut(self.blocks.start..self.blocks.start + self.population.blocks())
            .because(WITHIN_CAPACITY)
    }
}

impl<'a> World<'a> {
    /// Writes as many of a system's living particles as fit in `out`, as of the latest frame that wrote
    /// output, and tells how many there are. Their order changes from frame to frame.
    ///
    /// `system` comes from [`Pack::find_particle_system`](crate::Pack::find_particle_system), and the
    /// crowd needs [`max_particles`](CrowdDef::max_particles).
    /// # Errors
    /// If there is no such crowd or system, or the crowd has no room for particles.
    pub fn particles(&self, crowd: usize, system: usize, out: &mut [Particle]) -> Result<usize> {
        let pool = self.particle_pool(crowd, system)?;
        pool.population.read(self.features.particles.living(pool), out);
        if self.core.space.is_needed() {
            for Particle { position, velocity, .. } in out.iter_mut().take(pool.population.count as usize) {
                [*position, *velocity] = [*position, *velocity].map(|it| self.core.space.outward.point(it));
            }
        }
        Ok(pool.population.count as usize)
    }

    fn particle_pool(&self, crowd: usize, system: usize) -> Result<&SystemPool<'a>> {
        check_index("particle system", system, self.pack(crowd)?.particle_system_names().len())?;
        self.features
            .particles
            .pools_of(crowd)
            .get(system)
            .ok_or(Error::Invalid("the crowd was made with max_particles at 0"))
    }
}
