//! The jobs that find the forces between a pool's particles.

use bytemuck::Zeroable;
use sinew_effects::swarm::{Kicks, Law, Swarm};
use sinew_formats::records::particles::MutualRecord;
use sinew_jobs::{Arena, Executor};
use sinew_lanes::{Invariant, dispatch};

use super::{Particles, WITHIN_CAPACITY};
use crate::error::Result;
use crate::world::World;
use crate::world::core::{CLAIM_FAILED, RANGES_OVERLAP, Watch, run_jobs};

/// The blocks of one job, which then takes about a tenth of a millisecond.
const JOB_SIZE: usize = 64;

/// The room in which one pool after another finds its forces. It holds nothing between steps.
pub(super) struct MutualScratch<'a> {
    swarm: Swarm<'a>,
    kicks: &'a mut [Kicks],
}

impl<'a> MutualScratch<'a> {
    /// For pools of up to so many blocks.
    pub(super) fn carve(arena: &mut Arena<'a>, blocks: usize) -> Self {
        Self { swarm: Swarm::carve(arena, blocks), kicks: arena.slice(blocks, |_| Kicks::zeroed()) }
    }

    pub(super) fn job_count(blocks: usize) -> usize {
        blocks.div_ceil(JOB_SIZE)
    }
}

impl World<'_> {
    /// Changes the velocities in one pool by a step's worth of its particles' forces on one another.
    pub(super) fn kick_particles(
        &mut self,
        pool: usize,
        forces: &MutualRecord,
        executor: &mut dyn Executor,
    ) -> Result {
        let Particles { pools, blocks, mutual, partition, jobs, .. } = &mut self.features.particles;
        let (Some(pool), MutualScratch { swarm, kicks }) = (pools.get(pool), mutual) else { return Ok(()) };
        let (blocks, law) = (pool.living_mut(blocks), Law::new(forces, pool.system.rate));
        let (observer, backend) = (self.core.observer, self.core.backend);
        let count = Watch { observer, worker: 0 }
            .on_particles(|| swarm.sort(blocks, pool.population.count as usize, &law))
            .because(WITHIN_CAPACITY);

        jobs.clear();
        for run in 0..MutualScratch::job_count(count) {
            jobs.add_job(run as u64)?;
        }
        let runs = (0..count).step_by(JOB_SIZE).map(|first| first..count.min(first + JOB_SIZE));
        let (lent, swarm) = (partition.lend(kicks, runs).ok_or(RANGES_OVERLAP)?, &*swarm);
        run_jobs(jobs, executor, self.workers.len(), |run, worker| {
            let (first, mut kicks) =
                (run as usize * JOB_SIZE, lent.try_claim(run as usize).ok_or(CLAIM_FAILED)?);
            Watch { observer, worker }
                .on_particles(|| dispatch!(backend, L => swarm.pull::<L>(&law, first, &mut kicks)))
                .because("a job's kicks are of the swarm's particles");
            Ok(())
        })?;
        Watch { observer, worker: 0 }.on_particles(|| swarm.kick(kicks, blocks)).because(WITHIN_CAPACITY);
        Ok(())
    }
}
