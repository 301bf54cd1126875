//! Particles in snapshots of a world, and across a swap of packs.

use sinew_effects::particles::Block;
use sinew_effects::population::Population;

use super::{Particles, Pool};
use crate::world::World;

impl Particles<'_> {
    /// The most bytes that [`save`](Self::save) gives. With the packs, it stands for the capacities.
    pub(in crate::world) fn snapshot_size(&self) -> usize {
        let anchors = (0..self.triggers.len()).map(|crowd| size_of_val(self.anchors.of_crowd(crowd)));
        size_of_val(self.scenery)
            + anchors.sum::<usize>()
            + self.pools.len() * size_of::<Population>()
            + size_of_val(self.blocks)
    }

    /// The most particles that each of the crowd's systems can have.
    pub(in crate::world) fn capacity(&self, crowd: usize) -> usize {
        self.pools_of(crowd).first().map_or(0, |pool| pool.capacity as usize)
    }

    pub(in crate::world) fn save(&self, put: &mut dyn FnMut(&[u8])) {
        put(bytemuck::cast_slice(self.scenery));
        (0..self.triggers.len()).for_each(|crowd| put(bytemuck::cast_slice(self.anchors.of_crowd(crowd))));
        for pool in &*self.pools {
            put(bytemuck::bytes_of(&pool.population));
            put(bytemuck::cast_slice(self.living(pool)));
        }
    }

    /// `None` if `body` isn't what [`save`](Self::save) gave.
    pub(in crate::world) fn restore(&mut self, body: &mut &[u8]) -> Option<()> {
        let mut take = |out: &mut [u8]| body.split_off(..out.len()).map(|bytes| out.copy_from_slice(bytes));
        take(bytemuck::cast_slice_mut(self.scenery))?;
        for crowd in 0..self.triggers.len() {
            take(bytemuck::cast_slice_mut(self.anchors.of_crowd_mut(crowd)))?;
        }
        for pool in &mut *self.pools {
            let mut population = pool.population;
            take(bytemuck::bytes_of_mut(&mut population)).filter(|()| population.count <= pool.capacity)?;
            pool.population = population;
            take(bytemuck::cast_slice_mut(pool.living_mut(self.blocks)))?;
        }
        Some(())
    }
}

impl Pool<'_> {
    fn living_mut<'b>(&self, blocks: &'b mut [Block]) -> &'b mut [Block] {
        blocks.get_mut(self.blocks.start..self.blocks.start + self.population.blocks()).unwrap_or_default()
    }
}

impl World<'_> {
    /// Keeps the world's colliders and attractors, and as many particles as fit of each system whose name matches.
    pub(in crate::world) fn take_over_particles(&mut self, old: &World) {
        let particles = &mut self.particles;
        bytemuck::fill_zeroes(particles.scenery);
        particles.scenery.iter_mut().zip(&*old.particles.scenery).for_each(|(new, old)| *new = *old);
        (0..particles.triggers.len())
            .for_each(|crowd| bytemuck::fill_zeroes(particles.anchors.of_crowd_mut(crowd)));
        for pool in &mut *particles.pools {
            let name =
                self.crowds[pool.crowd].pack.particle_system_names().nth(pool.index).unwrap_or_default();
            let system = old.pack(pool.crowd).ok().and_then(|pack| pack.find_particle_system(name));
            bytemuck::write_zeroes(&mut pool.population);
            if let Some(kept) = system.and_then(|system| old.particles.pools_of(pool.crowd).get(system)) {
                pool.population = kept.population;
                pool.population.count = kept.population.count.min(pool.capacity);
                let blocks = pool.living_mut(particles.blocks).iter_mut().zip(old.particles.living(kept));
                blocks.for_each(|(new, old)| *new = *old);
            }
        }
    }
}
