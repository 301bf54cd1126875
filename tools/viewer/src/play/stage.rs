//! A world together with all that it borrows.

use std::sync::Arc;
use std::time::Instant;

use self_cell::MutBorrow;
use sinew_runtime::jobs::{Executor, Memory};
use sinew_runtime::{CrowdDef, Pack, PackBuffer, World, WorldDef};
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
    /// A world with the one crowd that `crowd` describes.
    pub fn new(
        asset: &Arc<Asset>,
        workers: usize,
        crowd: impl for<'a> Fn(&'a Pack<'a>) -> CrowdDef<'a, 'a>,
    ) -> Result<Self> {
        fn define<'d, 'a>(crowds: &'d [CrowdDef<'d, 'a>], workers: usize) -> WorldDef<'d, 'a> {
            let mut def = WorldDef::new(crowds);
            def.max_workers = workers as u32;
            def
        }
        let size: usize = World::memory_size(&define(&[crowd(asset.pack())], workers))?;
        let borrowed = Borrowed {
            asset: Arc::clone(asset),
            memory: MutBorrow::new(Memory::new(size).map_err(Error::new)?),
            recorder: Recorder::new(workers),
            clock: Instant::now(),
        };
        let world = OwnedWorld::try_new(borrowed, |it| {
            World::new(&define(&[crowd(it.asset.pack())], workers), it.memory.borrow_mut())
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

    /// A whole frame, or with `None` only the pose as it stands.
    pub fn run(&mut self, seconds: Option<f64>, executor: &mut dyn Executor) -> Result<()> {
        Ok(self.world.with_dependent_mut(|_, world| match seconds {
            Some(seconds) => world.update(seconds, &mut self.output, executor),
            None => world.evaluate(&mut self.output, executor),
        })?)
    }
}
