//! Scratch memory. It belongs to workers, not to characters, so it stays in cache from batch to batch.

use sinew_formats::Row;
use sinew_formats::records::LANES;
use sinew_jobs::Arena;

use super::core::{FrameStats, staged_size};
use super::def::{CrowdDef, WorldDef};
use super::detail::Load;
use super::{Features, animate};
use crate::graph::Scratch;
use crate::pose::batch::Batch;
use crate::pose::command::{Command, Op};
use crate::pose::machine::Machine;
use crate::pose::plan::Plan;
use crate::retarget::Retarget;

pub(crate) struct Worker<'a> {
    pub(crate) commands: &'a mut [Command],
    /// Each lane's pose. While one is made, its stack grows over the places of those to come.
    /// Once they have been transposed, a retargeted batch takes their place.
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
            let stack = Machine::rows_needed(crowd.source().skeleton(), LANES - 1 + crowd.depth_needed());
            stack.max(Batch::rows_needed(crowd.pack.skeleton()))
        });
        let scratch = most(|crowd| Features::scratch_rows(crowd).max(Retarget::rows_needed(crowd.pack)));
        let staging = most(|crowd| LANES * staged_size(crowd));
        let matrices = most(|crowd| {
            let rows = |lod_index| Plan::rows_needed(crowd.pack.skeleton(), &crowd.layout_at(lod_index));
            (0..=crowd.lods.len()).map(rows).max().unwrap_or(0)
        });
        Self {
            commands: arena.slice(commands, |_| Command::new(Op::REST)),
            poses: arena.slice(poses, |_| Row::default()),
            batch: arena
                .slice(most(|crowd| Batch::rows_needed(crowd.source().skeleton())), |_| Row::default()),
            matrices: arena.slice(matrices, |_| Row::default()),
            staging: arena.slice(staging, |_| 0),
            graph: animate::carve_scratch(arena, def),
            scratch: arena.slice(scratch, |_| Row::default()),
            stats: FrameStats::default(),
            load: Load::default(),
        }
    }
}
