//! A character's animated pose. Making it changes nothing, so it doesn't matter which frames are posed.

use sinew_formats::Row;
use sinew_lanes::{Invariant, Lanes, prefetch};

use super::transitions::Splice;
use super::{AnimationCells, layer_state};
use crate::graph::history::{self, Recording};
use crate::graph::{self};
use crate::pose::command::{Command, CommandList};
use crate::pose::library::Library;
use crate::pose::machine::Machine;
use crate::world::{ChunkJob, Worker};

const HAS_ROOM: &str = "a worker has room for eight poses";

impl ChunkJob<'_> {
    /// Leaves a character's local pose at row `first` of the worker's poses.
    #[inline(always)]
    pub(crate) fn sample_pose<L: Lanes>(&mut self, index: usize, first: usize, worker: &mut Worker) {
        let (library, cells) = (&self.crowd.library, &self.animation);
        if !cells.keeps_commands() {
            let mut commands = CommandList::new(worker.commands);
            layer_state::emit(layer_state::in_use(self.layers.row(index)), self.crowd.source, &mut commands);
            let rows = worker.poses.get_mut(first..).because(HAS_ROOM);
            worker.stats.clips_sampled +=
                u64::from(Machine::<false>::run::<L>(library, commands.finish(), &[], rows));
            return;
        }
        let is_as_kept = cells.options.graph.is_some() && !cells.needs_commands(index);
        let (commands, offsets) = if is_as_kept && !cells.is_inertializing(index) {
            (cells.kept(index).commands, &[][..])
        } else {
            let len = self.write_commands(index, is_as_kept, worker);
            (worker.spliced.get(..len).unwrap_or_default(), self.animation.offsets.get(index))
        };
        let rows = worker.poses.get_mut(first..).because(HAS_ROOM);
        worker.stats.clips_sampled += run::<L>(&self.crowd.library, commands, offsets, rows);
    }

    /// Leaves the commands of the pose, with its transitions, in the worker's `spliced`. Returns how many there are.
    #[inline(never)]
    fn write_commands(&mut self, index: usize, is_as_kept: bool, worker: &mut Worker) -> usize {
        let (pack, cells) = (self.crowd.source, &mut self.animation);
        // What the host wants smoothed over doesn't show before the advance that starts the transition.
        let recording = if is_as_kept || (cells.has_wish(index) && cells.command_count(index) > 0) {
            cells.kept(index)
        } else {
            let cues = match cells.options.graph {
                Some(graph) => graph::replay(graph, cells.states.row_mut(index), &mut worker.graph),
                None => {
                    let layers = layer_state::in_use(self.layers.row(index));
                    layer_state::cues(layers, pack, 0.0, worker.commands, worker.graph.cues)
                }
            };
            let len = history::record(cues, 0.0, worker.commands, worker.changes, 0);
            Recording { commands: worker.commands.get(..len).unwrap_or_default(), changes: worker.changes }
        };
        cells.prefetch_offsets(index);
        cells.splice(index, pack, recording, Splice::WHOLE, worker.spliced).len()
    }
}

impl AnimationCells<'_> {
    fn prefetch_offsets(&self, index: usize) {
        let slots = self.offsets.get(index).chunks(self.options.transition_rows.max(1));
        for (transition, slot) in self.transitions.row(index).iter().zip(slots) {
            transition.used(slot).iter().step_by(2).for_each(prefetch);
        }
    }
}

/// Returns how many clips it sampled. It is out of line, since there are many callers.
#[inline(always)]
pub(super) fn run<L: Lanes>(
    library: &Library,
    commands: &[Command],
    offsets: &[Row],
    rows: &mut [Row],
) -> u64 {
    L::kernel(
        #[inline(always)]
        || Machine::<false>::run::<L>(library, commands, offsets, rows).into(),
    )
}
