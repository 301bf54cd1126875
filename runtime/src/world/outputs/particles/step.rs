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
        self.move_particles(executor)?;
        let watch = Watch { observer: self.core.observer, worker: 0 };
        watch.switch(Stage::Particles);
        zone!("particles");
        for pool in 0..self.features.particles.pools.len() {
            self.renew_particles(pool).because("a pool has its blocks, and each emitter an anchor");
        }
        watch.switch(None);
        Ok(())
    }

    fn move_particles(&mut self, executor: &mut dyn Executor) -> Result {
        let Particles { anchors, pools, blocks, scenery, partition, jobs, .. } = &mut self.features.particles;
        jobs.clear();
        for (index, pool) in (0..).zip(&mut **pools) {
            let (population, rate) = (&mut pool.population, pool.system.rate);
            let steps = population.clock.advance(core::mem::take(&mut population.owed), rate);
            (pool.steps, population.blend) = (steps.count, steps.left * rate);
            for _ in pool.runs() {
                jobs.add_job(bytemuck::cast([index, jobs.job_count() as u32]))?;
            }
        }
        let lent = partition.lend(blocks, pools.iter().flat_map(SystemPool::runs));
        let lent = lent.ok_or(RANGES_OVERLAP)?;
        let (crowds, observer, backend) = (&*self.core.crowds, self.core.observer, self.core.backend);
        let (anchors, pools, scenery) = (&*anchors, &**pools, scenery.first());
        let job = |[pool, run]: [u32; 2], watch: Watch| {
            let (SystemPool { crowd, system, steps, .. }, scenery) = (pools.get(pool as usize)?, scenery?);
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
            watch.switch(Stage::Particles);
            zone!("particles");
            dispatch!(backend, L => field.step::<L>(&mut blocks, *steps));
            watch.switch(None);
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

impl SystemPool<'_> {
    /// The blocks of each of this frame's jobs.
    fn runs(&self) -> impl Iterator<Item = core::ops::Range<usize>> + use<> {
        let end = self.blocks.start + if self.steps > 0 { self.population.blocks() } else { 0 };
        (self.blocks.start..end).step_by(JOB_SIZE).map(move |first| first..end.min(first + JOB_SIZE))
    }
}
