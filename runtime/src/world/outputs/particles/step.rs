//! The end of a frame: the jobs that move the particles, and then their deaths and births.

use sinew_effects::particles::Field;
use sinew_jobs::Executor;
use sinew_lanes::{Invariant, dispatch};

use super::{JOB_SIZE, Particles, SystemPool, anchor_count};
use crate::error::Result;
use crate::world::World;
use crate::world::core::{CLAIM_FAILED, RANGES_OVERLAP, Stage, Watch, run_jobs, zone};

impl World<'_> {
    /// For when everyone has been posed.
    pub(crate) fn step_particles(&mut self, executor: &mut dyn Executor) -> Result {
        if self.features.particles.pools.is_empty() {
            return Ok(());
        }
        for pool in &mut *self.features.particles.pools {
            let (population, rate) = (&mut pool.population, pool.system.rate);
            let steps = population.clock.advance(core::mem::take(&mut population.owed), rate);
            (pool.steps, population.blend) = (steps.count, steps.left * rate);
        }
        self.move_particles(None, executor)?;
        let pools = 0..self.features.particles.pools.len();
        for pool in pools.clone() {
            if let Some(&SystemPool { forces: Some(forces), steps, .. }) =
                self.features.particles.pools.get(pool)
            {
                for _ in 0..steps {
                    self.kick_particles(pool, forces, executor)?;
                    self.move_particles(Some(pool), executor)?;
                }
            }
        }
        Watch { observer: self.core.observer, worker: 0 }.on_particles(|| {
            for pool in pools {
                self.renew_particles(pool).because("a pool has its blocks, and each emitter an anchor");
            }
        });
        Ok(())
    }

    /// Takes one step of the pool `only`, or else all steps of those whose particles don't act on one another.
    fn move_particles(&mut self, only: Option<usize>, executor: &mut dyn Executor) -> Result {
        let steps_of = |index: usize, pool: &SystemPool| match only {
            Some(only) => u32::from(index == only),
            None if pool.forces.is_some() => 0,
            None => pool.steps,
        };
        let Particles { anchors, pools, blocks, scenery, partition, jobs, .. } = &mut self.features.particles;
        jobs.clear();
        let moving = || pools.iter().enumerate().filter(|&(index, pool)| steps_of(index, pool) > 0);
        for (index, pool) in moving() {
            for _ in pool.runs() {
                jobs.add_job(bytemuck::cast([index as u32, jobs.job_count() as u32]))?;
            }
        }
        let lent = partition.lend(blocks, moving().flat_map(|(_, pool)| pool.runs()));
        let lent = lent.ok_or(RANGES_OVERLAP)?;
        let (crowds, observer, backend) = (&*self.core.crowds, self.core.observer, self.core.backend);
        let (anchors, pools, scenery) = (&*anchors, &**pools, scenery.first());
        let job = |[index, run]: [u32; 2], watch: Watch| {
            let (pool, scenery) = (pools.get(index as usize)?, scenery?);
            let (SystemPool { crowd, system, .. }, steps) = (pool, steps_of(index as usize, pool));
            let (pack, mut blocks) = (crowds.get(*crowd)?.pack, lent.try_claim(run as usize)?);
            let tables = pack.particle_tables();
            let field = Field {
                system,
                anchors: anchors.of_crowd(*crowd),
                stride: anchor_count(tables),
                firsts: [
                    tables.emitters.len() + system.attractors.start as usize,
                    tables.emitters.len() + tables.attractors.len() + system.colliders.start as usize,
                ],
                own_colliders: system.colliders.of(tables.colliders),
                collider_records: pack.collider_records(),
                attractors: scenery.attractors(),
                colliders: scenery.colliders(),
            };
            watch.on_particles(|| dispatch!(backend, L => field.step::<L>(&mut blocks, steps)));
            Some(())
        };
        run_jobs(jobs, executor, self.workers.len(), |payload, worker| {
            job(bytemuck::cast(payload), Watch { observer, worker }).ok_or(CLAIM_FAILED)
        })
    }

    fn renew_particles(&mut self, pool: usize) -> Option<()> {
        let Particles { bursts, anchors, pools, blocks, .. } = &mut self.features.particles;
        let SystemPool { crowd, system, capacity, blocks: own, population, steps, .. } =
            pools.get_mut(pool)?;
        let (blocks, tables) =
            (blocks.get_mut(own.clone())?, self.core.crowds.get(*crowd)?.pack.particle_tables());
        if *steps > 0 {
            population.bury(blocks);
        }
        let (anchors, stats) = (anchors.of_crowd(*crowd), &mut self.workers.first_mut()?.get_mut().stats);
        for (slot, bursts) in
            bursts.of_crowd_mut(*crowd).chunks_exact_mut(tables.emitters.len().max(1)).enumerate()
        {
            for emitter in system.emitters.range() {
                let wanted = &mut bursts.get_mut(emitter)?.ready;
                if *wanted > 0 {
                    let (wanted, anchor) =
                        (core::mem::take(wanted), anchors.get(slot * anchor_count(tables) + emitter)?);
                    let finite = anchor.start.iter().all(|part| part.is_finite());
                    let count =
                        if finite { wanted.min(capacity.saturating_sub(population.count)) } else { 0 };
                    population.emit(blocks, system, (slot as u32, anchor), count);
                    stats.particles_dropped += u64::from(wanted - count);
                }
            }
        }
        stats.particles += u64::from(population.count);
        Some(())
    }
}

impl Watch<'_> {
    /// Counts `work` as the particles' stage.
    #[inline(always)]
    pub(super) fn on_particles<R>(self, work: impl FnOnce() -> R) -> R {
        self.switch(Stage::Particles);
        zone!("particles");
        let result = work();
        self.switch(None);
        result
    }
}

impl SystemPool<'_> {
    /// The blocks of each of its jobs.
    fn runs(&self) -> impl Iterator<Item = core::ops::Range<usize>> + use<> {
        let end = self.blocks.start + self.population.blocks();
        (self.blocks.start..end).step_by(JOB_SIZE).map(move |first| first..end.min(first + JOB_SIZE))
    }
}
