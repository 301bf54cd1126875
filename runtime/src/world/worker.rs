//! Scratch memory. It belongs to workers, not to characters, so it stays in cache from batch to batch.

use sinew_formats::Row;
use sinew_formats::records::LANES;
use sinew_jobs::Arena;

use super::budget::Load;
use super::def::{CrowdDef, WorldDef};
use super::observer::FrameStats;
use super::{animation, output};
use crate::graph::Scratch;
use crate::pose::batch::Batch;
use crate::pose::command::{Command, Op};
use crate::pose::machine::Machine;
use crate::pose::plan::Plan;
use crate::retarget::Retarget;

pub(super) struct Worker<'a> {
    pub(super) commands: &'a mut [Command],
    /// Each lane's pose. While one is made, its stack grows over the places of those to come.
    /// Once they have been transposed, a retargeted batch takes their place.
    pub(super) poses: &'a mut [Row],
    pub(super) batch: &'a mut [Row],
    /// Where the plans place their matrices.
    pub(super) matrices: &'a mut [Row],
    pub(super) staging: &'a mut [u8],
    pub(super) graph: Scratch<'a>,
    /// Also for retargeting, which comes before IK, and for secondary motion, which comes after.
    pub(super) ik: &'a mut [Row],
    pub(super) deform: &'a mut [Row],
    pub(super) stats: FrameStats,
    pub(super) load: Load,
}

impl<'a> Worker<'a> {
    pub(super) fn carve(arena: &mut Arena<'a>, def: &WorldDef) -> Self {
        let most = |needed: fn(&CrowdDef) -> usize| def.crowds.iter().map(needed).max().unwrap_or(0);
        let commands = most(|crowd| crowd.commands_needed());
        let poses = most(|crowd| {
            let stack = Machine::rows_needed(crowd.source().skeleton(), LANES - 1 + crowd.depth_needed());
            stack.max(Batch::rows_needed(crowd.pack.skeleton()))
        });
        let ik = most(|crowd| crate::ik::rows_needed(crowd.pack).max(Retarget::rows_needed(crowd.pack)));
        let ik = ik.max(most(|crowd| crowd.dynamics_scratch()));
        let staging = most(|crowd| LANES * output::staged_size(crowd));
        let matrices = most(|crowd| {
            let levels = 0..=crowd.lods.len();
            levels
                .map(|lod| Plan::rows_needed(crowd.pack.skeleton(), &crowd.layout_at(lod)))
                .max()
                .unwrap_or(0)
        });
        Self {
            commands: arena.slice(commands, |_| Command::new(Op::REST)),
            poses: arena.slice(poses, |_| Row::default()),
            batch: arena
                .slice(most(|crowd| Batch::rows_needed(crowd.source().skeleton())), |_| Row::default()),
            matrices: arena.slice(matrices, |_| Row::default()),
            staging: arena.slice(staging, |_| 0),
            graph: animation::carve_scratch(arena, def),
            ik: arena.slice(ik, |_| Row::default()),
            deform: arena.slice(most(|crowd| crowd.deform_rows()), |_| Row::default()),
            stats: FrameStats::default(),
            load: Load::default(),
        }
    }
}
