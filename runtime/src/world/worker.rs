//! Scratch memory. It belongs to workers, not to characters, so it stays in cache from batch to batch.

use sinew_formats::Row;
use sinew_formats::records::LANES;

use super::def::{CrowdDef, WorldDef};
use super::observer::FrameStats;
use super::{animation, output};
use crate::graph::Scratch;
use crate::jobs::Arena;
use crate::pose::batch::Batch;
use crate::pose::command::{Command, Op};
use crate::pose::finish::AffineRows;
use crate::pose::machine::Machine;
use crate::pose::plan::Plan;

pub(super) struct Worker<'a> {
    pub(super) commands: &'a mut [Command],
    /// Each lane's pose. While one is made, its stack grows over the places of those to come.
    pub(super) poses: &'a mut [Row],
    pub(super) batch: &'a mut [Row],
    pub(super) ancestors: &'a mut [AffineRows],
    /// One is filled while the other is written out.
    pub(super) staging: [&'a mut [[f32; 4]]; 2],
    pub(super) graph: Scratch<'a>,
    pub(super) ik: &'a mut [Row],
    pub(super) stats: FrameStats,
}

impl<'a> Worker<'a> {
    pub(super) fn carve(arena: &mut Arena<'a>, def: &WorldDef) -> Self {
        let most = |needed: fn(&CrowdDef) -> usize| def.crowds.iter().map(needed).max().unwrap_or(0);
        let commands = most(|crowd| crowd.commands_needed());
        let poses =
            most(|crowd| Machine::rows_needed(crowd.pack.skeleton(), LANES - 1 + crowd.depth_needed()));
        let staging = most(|crowd| LANES * output::staging_stride(crowd));
        Self {
            commands: arena.slice(commands, |_| Command::new(Op::REST)),
            poses: arena.slice(poses, |_| Row::default()),
            batch: arena.slice(most(|crowd| Batch::rows_needed(crowd.pack.skeleton())), |_| Row::default()),
            ancestors: arena
                .slice(most(|crowd| Plan::stack_needed(crowd.pack.skeleton())), |_| AffineRows::default()),
            staging: [(); 2].map(|()| arena.slice(staging, |_| [0.0; 4])),
            graph: animation::carve_scratch(arena, def),
            ik: arena.slice(most(|crowd| crate::ik::rows_needed(crowd.pack)), |_| Row::default()),
            stats: FrameStats::default(),
        }
    }
}
