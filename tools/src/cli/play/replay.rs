//! Runs one character of a recording.

use std::path::Path;

use sinew_runtime::jobs::Memory;
use sinew_runtime::{
    CrowdDef, Matrix3x4, OutputKind, Pack, PackBuffer, Replay, ReplayWorld, World, WorldDef,
};

use super::moment::{Moment, Watcher};
use crate::cli::output;
use crate::{Error, Result, recording, why};

pub(super) struct Recorded<'r> {
    pub bytes: &'r [u8],
    /// From 1.
    pub character: usize,
    /// The game's pack, if the input is played on another.
    pub made_with: Option<&'r Pack<'r>>,
}

impl<'r> Recorded<'r> {
    pub fn replay(&self, pack: &Pack) -> Result<Replay<'r>> {
        let own: &Pack = self.made_with.unwrap_or(pack);
        let all: Vec<Replay> = recording::replays_of(self.bytes, own, own)?;
        let missing =
            || Error::new(format!("it has no character {}, but {} of this pack", self.character, all.len()));
        all.get(self.character - 1).copied().ok_or_else(missing)
    }

    pub fn run(
        &self,
        pack: &Pack,
        added: &[(&Path, &Pack)],
        mut see: impl FnMut(usize, &Moment),
    ) -> Result<()> {
        let (mut replay, own) = (self.replay(pack)?, self.made_with.unwrap_or(pack));
        output::warn(&recording::caveats(&replay, !added.is_empty(), own, own));
        let mut crowds: Vec<CrowdDef> = vec![replay.crowd(own, own)?];
        crowds.extend(self.made_with.map(|_| replay.edited_crowd(pack, pack)).transpose()?);
        for crowd in &mut crowds {
            crowd.output.kind = OutputKind::Model;
            crowd.max_added_clips *=
                added.iter().map(|(_, pack)| pack.clips().len() as u32).sum::<u32>().max(1);
        }
        let mut defs = Vec::from_iter(crowds.chunks(1).map(WorldDef::new));
        defs.iter_mut().for_each(|def| def.backend = replay.backend().unwrap_or(def.backend));
        let memory = |def: &WorldDef| Memory::new(World::memory_size(def)?).map_err(Error::new);
        let mut memories: Vec<Memory> = defs.iter().map(memory).collect::<Result<_>>()?;
        let mut worlds: Vec<(World, PackBuffer)> = Vec::new();
        for (def, memory) in defs.iter().zip(&mut memories) {
            let mut world = World::new(def, memory)?;
            for &(path, pack) in added.iter().filter(|_| def.crowds[0].max_added_clips > 0) {
                world.add_clips(pack).map_err(|error| Error::from(error).in_file(path))?;
            }
            world.spawn(0)?;
            let output = PackBuffer::zeroed(world.output_size());
            worlds.push((world, output));
        }

        let id = worlds[0].0.characters().next().ok_or(Error::new("the replay has no character"))?;
        let (mut watcher, mut time) = (Watcher::new(&worlds[worlds.len() - 1].0, id), 0.0);
        let (mut since, mut step, mut steps) = (0.0, 0.0, 0.0);
        for frame in 0.. {
            let mut each = worlds.iter_mut().map(|it| &mut it.0);
            let Some(own) = each.next() else { break };
            let Some(seconds) = replay.begin_frame(own, each.next())? else { break };
            let last: usize = worlds.len() - 1;
            let reasons = why::reasons(&mut worlds[last].0, id, seconds).unwrap_or_default();
            let mut each = worlds.iter_mut().map(|(world, output)| ReplayWorld { world, output });
            let Some(own) = each.next() else { break };
            replay.finish_frame(own, each.next())?;
            // Frames of one length are counted, since a sum would gather rounding errors.
            if seconds != step {
                (since, step, steps) = (time, seconds, 0.0);
            }
            steps += 1.0;
            time = since + steps / step.recip();
            let (world, output) = &worlds[last];
            let joints: &[Matrix3x4] = bytemuck::cast_slice(&output[world.output_range(id)?]);
            watcher.show(world, time, reasons, joints, |moment| see(frame, moment))?;
        }
        Ok(())
    }
}
