//! Scratch memory. It belongs to workers, not to characters, so it stays in cache from batch to batch.

use bytemuck::Zeroable;
use sinew_formats::Row;
use sinew_formats::records::LANES;
use sinew_jobs::Arena;

use super::Features;
use super::core::{FrameStats, staged_size};
use super::def::{CrowdDef, WorldDef};
use super::detail::Load;
use crate::graph::Scratch;
use crate::graph::history::Change;
use crate::graph::state::words_needed;
use crate::pose::batch::Batch;
use crate::pose::command::{Command, Op};
use crate::pose::machine::Machine;
use crate::pose::plan::Plan;
use crate::retarget::Retarget;

pub(crate) struct Worker<'a> {
    pub(crate) commands: &'a mut [Command],
    /// One for each of those.
    pub(crate) changes: &'a mut [Change],
    /// The commands of a pose together with those of its transitions.
    pub(crate) spliced: &'a mut [Command],
    /// With `spliced`, the kept commands of a prediction.
    pub(crate) kept_changes: &'a mut [Change],
    /// A copy of one character's graph state.
    pub(crate) rehearsal: &'a mut [u64],
    /// Each lane's pose. While one is made, its stack grows over the places of those to come.
    /// Once they have been transposed, a retargeted batch takes their place. An advance starts transitions here.
    pub(crate) poses: &'a mut [Row],
    pub(crate) batch: &'a mut [Row],
    /// Where the plans place their matrices.
    pub(crate) matrices: &'a mut [Row],
    pub(crate) staging: &'a mut [u8],
    pub(crate) graph: Scratch<'a>,
    /// For retargeting, then for each pose stage and each output in turn. It keeps nothing from one to the next.
    pub(crate) scratch: &'a mut [Row],
    pub(crate) stats: FrameStats,
    pub(crate) load: Load,
}

impl<'a> Worker<'a> {
    pub(crate) fn carve(arena: &mut Arena<'a>, def: &WorldDef) -> Self {
        let most = |needed: fn(&CrowdDef) -> usize| def.crowds.iter().map(needed).max().unwrap_or(0);
        let commands = most(|crowd| crowd.commands_needed());
        let poses = most(|crowd| {
            let stack = Machine::rows_needed(
                crowd.source().skeleton(),
                crowd.depth_needed() + (LANES - 1).max(2 * crowd.transitions_needed() + 1),
                crowd.can_be_wide(),
            );
            stack.max(Batch::rows_for(crowd.pack.skeleton(), crowd.can_be_wide()))
        });
        let scratch = most(|crowd| Features::scratch_rows(crowd).max(Retarget::rows_needed(crowd.pack)))
            .max(def.rigid_step_rows());
        let staging = most(|crowd| LANES * staged_size(crowd));
        let matrices = most(|crowd| {
            let rows = |lod_index| Plan::rows_needed(crowd.pack.skeleton(), &crowd.layout_at(lod_index));
            (0..=crowd.lods.len()).map(rows).max().unwrap_or(0)
        });
        Self {
            commands: arena.slice(commands, |_| Command::new(Op::REST)),
            changes: arena.slice(commands, |_| Change::zeroed()),
            spliced: arena
                .slice(commands + most(|crowd| crowd.transitions_needed()), |_| Command::new(Op::REST)),
            kept_changes: arena.slice(commands, |_| Change::zeroed()),
            rehearsal: arena.slice(most(|crowd| crowd.graph_tables().map_or(1, words_needed)), |_| 0),
            poses: arena.slice(poses, |_| Row::default()),
            batch: arena
                .slice(most(|crowd| Batch::rows_for(crowd.source().skeleton(), crowd.can_be_wide())), |_| {
                    Row::default()
                }),
            matrices: arena.slice(matrices, |_| Row::default()),
            staging: arena.slice(staging, |_| 0),
            graph: Scratch::carve(arena, commands, def.crowds.iter().filter_map(CrowdDef::graph_tables)),
            scratch: arena.slice(scratch, |_| Row::default()),
            stats: FrameStats::default(),
            load: Load::default(),
        }
    }
}
