//! Float curves, which each advance works out from the commands without touching a joint.

use sinew_lanes::{Lanes, outlined};

use super::transitions::Splice;
use crate::error::{Error, Result};
use crate::graph::history;
use crate::pose::channels;
use crate::pose::machine::Machine;
use crate::world::def::CrowdDef;
use crate::world::{CharacterId, ChunkJob, Worker, World};

pub(super) fn rows_needed(def: &CrowdDef) -> usize {
    if def.curves { def.source().skeleton().layout().moving.curve_rows.into() } else { 0 }
}

impl World<'_> {
    /// The value of each of the skeleton's curves as of the last advance, morph weights included.
    /// The character's crowd needs [`curves`](CrowdDef::curves). If it is retargeted, they are its source's.
    /// # Errors
    /// If `id` is stale, or its crowd has curves off.
    pub fn curves(&self, id: CharacterId) -> Result<&[f32]> {
        let place = self.core.place(id)?;
        let values: &[f32] = bytemuck::cast_slice(self.features.animation.curves.row(place));
        let count = self.core.crowds[place.crowd].source.skeleton().curves().len();
        values.get(..count).ok_or(Error::Invalid("the crowd was made with curves off"))
    }
}

impl ChunkJob<'_> {
    /// From the worker's first `cues`, which are those of the pose that the advance has led to.
    #[inline(always)]
    pub(super) fn work_out_curves<L: Lanes>(&mut self, index: usize, cues: usize, worker: &mut Worker) {
        let cells = &mut self.animation;
        let commands = if cells.is_inertializing(index) {
            cells.splice(index, &self.clips, cells.kept(index), Splice::WHOLE, worker.spliced)
        } else {
            let count = history::commands(worker.graph.cues.get(..cues).unwrap_or_default(), worker.commands);
            worker.commands.get(..count).unwrap_or_default()
        };
        outlined!(Machine::<true>::run::<L>(&self.clips, commands, &cells.own_rows(index), worker.poses));
        channels::copy(cells.curves.row_mut(index), worker.poses);
    }
}
