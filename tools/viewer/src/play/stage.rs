//! A world together with all that it borrows.

use std::sync::Arc;
use std::time::Instant;

use glam::Vec3;
use self_cell::MutBorrow;
use sinew_runtime::jobs::Memory;
use sinew_runtime::{CrowdDef, PackBuffer, ReplayWorld, World, WorldDef};
use sinew_tools::render::particles;
use sinew_tools::{Error, Result};

use super::recorder::Recorder;
use crate::asset::Asset;
use crate::gpu::PALETTE_ROW;

pub struct Borrowed {
    asset: Arc<Asset>,
    memory: MutBorrow<Memory>,
    pub recorder: Recorder,
    pub clock: Instant,
}

self_cell::self_cell!(
    pub struct OwnedWorld {
        owner: Borrowed,
        #[not_covariant]
        dependent: World,
    }
);

pub struct Stage {
    pub world: OwnedWorld,
    pub output: PackBuffer,
}

impl Stage {
    /// A world with the one crowd that `crowd` describes. `adjust` changes the rest of its definition.
    pub fn new(
        asset: &Arc<Asset>,
        crowd: impl for<'a> Fn(&'a Asset) -> Result<CrowdDef<'a, 'a>>,
        adjust: impl Fn(&mut WorldDef),
    ) -> Result<Self> {
        fn define<'d, 'a>(
            crowds: &'d [CrowdDef<'d, 'a>],
            adjust: impl Fn(&mut WorldDef),
        ) -> WorldDef<'d, 'a> {
            let mut def = WorldDef::new(crowds);
            adjust(&mut def);
            def
        }
        let crowds = [crowd(asset)?];
        let def: WorldDef = define(&crowds, &adjust);
        let (size, workers) = (World::memory_size(&def)?, def.max_workers as usize);
        let borrowed = Borrowed {
            asset: Arc::clone(asset),
            memory: MutBorrow::new(Memory::new(size).map_err(Error::new)?),
            recorder: Recorder::new(workers),
            clock: Instant::now(),
        };
        let world = OwnedWorld::try_new(borrowed, |it| {
            let mut world = World::new(&define(&[crowd(&it.asset)?], &adjust), it.memory.borrow_mut())?;
            for pack in it.asset.added().filter(|_| crowds[0].max_added_clips > 0) {
                world.add_clips(pack)?;
            }
            Ok::<_, Error>(world)
        })?;
        let bytes: usize = world.with_dependent(|_, world| world.output_size());
        let output = PackBuffer::zeroed(bytes.next_multiple_of(PALETTE_ROW));
        Ok(Self { world, output })
    }

    pub fn asset(&self) -> &Arc<Asset> {
        &self.world.borrow_owner().asset
    }

    pub fn read<T>(&self, read: impl FnOnce(&World) -> T) -> T {
        self.world.with_dependent(|_, world| read(world))
    }

    pub fn change<T>(&mut self, change: impl FnOnce(&mut World) -> T) -> T {
        self.world.with_dependent_mut(|_, world| change(world))
    }

    /// Each with the share of its life that it has left.
    pub fn particles(&self) -> Vec<(Vec3, f32)> {
        let pack = self.asset().pack();
        if pack.particle_system_names().len() > 0 {
            self.read(|world| particles(world, pack))
        } else {
            Vec::new()
        }
    }

    /// Lends the world together with its output buffer.
    pub fn run<T>(&mut self, run: impl FnOnce(ReplayWorld) -> T) -> T {
        self.world.with_dependent_mut(|_, world| run(ReplayWorld { world, output: &mut self.output }))
    }
}
