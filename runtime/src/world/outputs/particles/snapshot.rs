//! Particles in snapshots of a world, and across a swap of packs.

use sinew_effects::particles::Block;
use sinew_effects::population::Population;
use sinew_lanes::Invariant;

use super::Particles;
use crate::error::Result;
use crate::world::World;
use crate::world::core::{DAMAGED, Reader, Writer};

impl Particles<'_> {
    /// The most particles that each of the crowd's systems can have.
    pub(crate) fn capacity(&self, crowd: usize) -> usize {
        self.pools_of(crowd).first().map_or(0, |pool| pool.capacity as usize)
    }

    pub(super) fn save_pools(&self, out: &mut Writer) {
        out.put(self.scenery);
        (0..self.triggers.len()).for_each(|crowd| out.put(self.anchors.of_crowd(crowd)));
        for pool in &*self.pools {
            out.put(&[pool.population]);
            out.capacity(pool.capacity as usize);
            out.room(size_of::<Block>(), pool.blocks.len());
            out.put_in_room(self.living(pool));
        }
    }

    pub(super) fn restore_pools(&mut self, from: &mut Reader) -> Result {
        from.fill(self.scenery)?;
        (0..self.triggers.len()).try_for_each(|crowd| from.fill(self.anchors.of_crowd_mut(crowd)))?;
        for pool in &mut *self.pools {
            pool.population =
                Some(from.take::<Population>()?).filter(|it| it.count <= pool.capacity).ok_or(DAMAGED)?;
            from.fill(pool.living_mut(self.blocks))?;
        }
        Ok(())
    }
}

impl World<'_> {
    /// Keeps the world's colliders and attractors, and as many particles as fit of each system whose name matches.
    pub(super) fn take_over_particles(&mut self, old: &World) {
        let particles = &mut self.features.particles;
        bytemuck::fill_zeroes(particles.scenery);
        particles.scenery.iter_mut().zip(&*old.features.particles.scenery).for_each(|(new, old)| *new = *old);
        (0..particles.triggers.len())
            .for_each(|crowd| bytemuck::fill_zeroes(particles.anchors.of_crowd_mut(crowd)));
        for pool in &mut *particles.pools {
            let name = self.core.crowds[pool.crowd]
                .pack
                .particle_system_names()
                .nth(pool.index)
                .because("each system has a name");
            let system = old.pack(pool.crowd).ok().and_then(|pack| pack.find_particle_system(name));
            bytemuck::write_zeroes(&mut pool.population);
            if let Some(kept) =
                system.and_then(|system| old.features.particles.pools_of(pool.crowd).get(system))
            {
                pool.population = kept.population;
                pool.population.count = kept.population.count.min(pool.capacity);
                let blocks =
                    pool.living_mut(particles.blocks).iter_mut().zip(old.features.particles.living(kept));
                blocks.for_each(|(new, old)| *new = *old);
            }
        }
    }
}
