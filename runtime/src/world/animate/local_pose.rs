//! A character's animated pose. Making it changes nothing, so it doesn't matter which frames are posed.

use sinew_formats::Row;
use sinew_lanes::{Invariant, Lanes, prefetch};

use super::transitions::Splice;
use super::{AnimationCells, layer_state};
use crate::graph::history::{self, Recording};
use crate::graph::{self};
use crate::pose::clips::{Clips, FIRST_INPUT, Fit};
use crate::pose::command::{Command, CommandList, Op};
use crate::pose::indirect::OwnRows;
use crate::pose::machine::Machine;
use crate::world::{ChunkJob, Worker};

const HAS_ROOM: &str = "a worker has room for eight poses";
const NOTHING: &OwnRows = &OwnRows { offsets: &[], inputs: &[] };

impl ChunkJob<'_> {
    /// Leaves a character's local pose at row `first` of the worker's poses.
    #[inline(always)]
    pub(crate) fn sample_pose<L: Lanes>(&mut self, index: usize, first: usize, worker: &mut Worker) {
        let cells = &self.animation;
        if !cells.keeps_commands() {
            let mut commands = CommandList::new(worker.commands);
            layer_state::emit(layer_state::in_use(self.layers.row(index)), &self.clips, &mut commands);
            let rows = worker.poses.get_mut(first..).because(HAS_ROOM);
            worker.stats.clips_sampled +=
                u64::from(Machine::<false>::run::<L>(&self.clips, commands.finish(), NOTHING, rows));
            return;
        }
        let is_as_kept = cells.options.graph.is_some() && !cells.needs_commands(index);
        let own;
        let (commands, own) =
            if is_as_kept && !cells.is_inertializing(index) && !cells.options.moves_fixed_part {
                (cells.kept(index).commands, NOTHING)
            } else {
                let len = self.write_commands(index, is_as_kept, worker);
                own = self.animation.own_rows(index);
                (worker.spliced.get(..len).unwrap_or_default(), &own)
            };
        let rows = worker.poses.get_mut(first..).because(HAS_ROOM);
        worker.stats.clips_sampled += run::<L>(&self.clips, commands, own, false, rows);
    }

    /// Leaves the fixed part of a character's local pose at row `first` of the worker's poses.
    #[inline(always)]
    pub(crate) fn sample_fixed_part<L: Lanes>(&mut self, index: usize, first: usize, worker: &mut Worker) {
        let is_as_kept = self.animation.options.graph.is_some() && !self.animation.needs_commands(index);
        let len =
            if self.is_animated_widely(index) { self.write_commands(index, is_as_kept, worker) } else { 0 };
        let commands =
            worker.spliced.get(..len).filter(|_| len > 0).unwrap_or(const { &[Command::new(Op::REST)] });
        let rows = worker.poses.get_mut(first..).because(HAS_ROOM);
        Machine::run_fixed::<L>(&self.clips, commands, &self.animation.own_rows(index), rows);
    }

    /// Whether what the character plays may move the fixed part of its pose.
    #[inline]
    pub(crate) fn is_animated_widely(&self, index: usize) -> bool {
        let (cells, clips) = (&self.animation, &self.clips);
        let of_layers = || {
            layer_state::in_use(self.layers.row(index))
                .iter()
                .any(|it| clips.fit(it.clip.into()) == Fit::Wide)
        };
        let is_unknown = cells.options.graph.is_some() && cells.needs_commands(index);
        cells.options.moves_fixed_part && (is_unknown || of_layers() || cells.is_wide(index, clips))
    }

    /// Leaves the commands of the pose, with its transitions, in the worker's `spliced`. Returns how many there are.
    #[inline(never)]
    fn write_commands(&mut self, index: usize, is_as_kept: bool, worker: &mut Worker) -> usize {
        let (pack, cells) = (&self.clips, &mut self.animation);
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

/// Whether one of `commands` samples something that moves the fixed part.
pub(super) fn moves_fixed_part(clips: &Clips, commands: &[Command]) -> bool {
    commands
        .iter()
        .any(|it| it.op.is_sample() && (it.clip >= FIRST_INPUT || clips.fit(it.clip.into()) == Fit::Wide))
}

impl AnimationCells<'_> {
    #[inline(always)]
    pub(super) fn own_rows(&self, index: usize) -> OwnRows<'_> {
        OwnRows { offsets: self.offsets.get(index), inputs: self.inputs.row(index) }
    }

    /// Whether the kept commands or a running transition move the fixed part.
    pub(super) fn is_wide(&self, index: usize, clips: &Clips) -> bool {
        moves_fixed_part(clips, self.kept(index).commands)
            || self.transitions.row(index).iter().any(|it| self.options.is_wide(it))
    }

    fn prefetch_offsets(&self, index: usize) {
        let slots = self.offsets.get(index).chunks(self.options.transition_rows.max(1));
        for (transition, slot) in self.transitions.row(index).iter().zip(slots) {
            transition.used(slot).iter().step_by(2).for_each(prefetch);
        }
    }
}

/// Makes the moving part, or with `is_wide` a whole pose. Returns how many clips it sampled. It is out of line, since
/// there are many callers.
#[inline(always)]
pub(super) fn run<L: Lanes>(
    clips: &Clips,
    commands: &[Command],
    own: &OwnRows,
    is_wide: bool,
    rows: &mut [Row],
) -> u64 {
    L::kernel(
        #[inline(always)]
        || {
            let samples = Machine::<false>::run::<L>(clips, commands, own, rows);
            if is_wide {
                let fixed = rows.get_mut(clips.skeleton().layout().moving.rows()..).because(HAS_ROOM);
                Machine::run_fixed::<L>(clips, commands, own, fixed);
            }
            samples.into()
        },
    )
}

/// Leaves the first frame of a clip at the start of `rows`.
#[inline(always)]
pub(crate) fn sample_start<L: Lanes>(clips: &Clips, clip: u16, rows: &mut [Row]) {
    run::<L>(clips, &[Command { clip, ..Command::new(Op::SAMPLE) }], NOTHING, false, rows);
}
