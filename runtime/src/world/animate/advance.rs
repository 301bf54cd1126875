//! Moving a chunk's clocks on, and keeping the commands of each character's pose.

use sinew_lanes::{Backend, dispatch};

use super::{AnimationCells, layer_state};
use crate::graph::state::{Header, State};
use crate::graph::{self, Cue, Request, history};
use crate::pose::command::Command;
use crate::world::core::{Stage, zone};
use crate::world::{ChunkJob, Worker};

impl ChunkJob<'_> {
    pub(crate) fn advance(&mut self, seconds: f64, backend: Backend, worker: &mut Worker) {
        self.watch.switch(Stage::Advance);
        zone!("advance");
        if self.animation.keeps_commands() || self.animation.options.reports {
            return self.advance_with_cues(seconds, backend, worker);
        }
        for index in 0..self.chunk.len {
            layer_state::advance(
                layer_state::in_use_mut(self.layers.row_mut(index)),
                self.crowd.source,
                seconds,
            );
        }
    }

    /// For a crowd that does more than play direct layers.
    #[inline(never)]
    fn advance_with_cues(&mut self, seconds: f64, backend: Backend, worker: &mut Worker) {
        let (pack, cells) = (self.crowd.source, &mut self.animation);
        for (index, slot) in self.slots.all().iter().enumerate().filter(|(_, slot)| slot.is_alive()) {
            let (cues, mut request) = if let Some(graph) = cells.options.graph {
                let Some(state) = State::new(graph, cells.states.row_mut(index)) else { continue };
                graph::update(graph, state, seconds, &mut worker.graph)
            } else {
                let states = layer_state::in_use_mut(self.layers.row_mut(index));
                let cues = layer_state::cues_ahead(states, pack, seconds, worker.commands, worker.graph.cues);
                (cues, Request::NONE)
            };

            let shown = cells.command_count(index) > 0;
            let mut pending = false;
            match cells.transitions.row_mut(index) {
                [transition] => pending = transition.pass(&mut request, seconds.abs() as f32, shown),
                _ => worker.stats.transitions_cut += u64::from(request.is_some() && shown),
            }
            // A transition that has yet to start needs the commands of the pose on screen.
            if cells.options.graph.is_some() && !pending {
                cells.keep(index, cues);
            }

            if cells.options.reports {
                // Only its parent moves an attached character.
                let moved = if slot.attachment_depth == 0 { self.transforms.row_mut(index) } else { &mut [] };
                cells.report_root_motion(index, self.crowd, cues, moved);
                cells.report_events(index, pack, cues);
                self.particles.notice(index, pack, cues, seconds);
                self.feet.advance(index, self.crowd, cues, seconds);
                if !cells.curves.all().is_empty() {
                    let (commands, rows) = (&mut *worker.commands, &mut *worker.poses);
                    let step = super::curves::Step {
                        pack: &self.crowd.library,
                        cues,
                        request,
                        seconds: seconds.abs() as f32,
                    };
                    dispatch!(backend, L => step.run::<L>(cells.curves.row_mut(index), commands, rows));
                }
            }
        }
    }
}

impl AnimationCells<'_> {
    #[inline(always)]
    pub(super) fn keeps_commands(&self) -> bool {
        !self.states.all().is_empty()
    }

    #[inline(always)]
    fn header(&self, index: usize) -> Option<&Header> {
        self.states.row(index).first().map(bytemuck::cast_ref)
    }

    #[inline(always)]
    pub(super) fn command_count(&self, index: usize) -> usize {
        self.header(index).map_or(0, |header| header.command_count as usize)
    }

    /// Whether there are no kept commands yet, or a seek has outdated them.
    #[inline(always)]
    pub(super) fn needs_commands(&self, index: usize) -> bool {
        self.header(index).is_none_or(|header| header.command_count == 0 || header.commands_are_stale != 0)
    }

    /// The commands that were kept last. There are none if a forged snapshot counts too many.
    #[inline(always)]
    pub(super) fn kept_commands(&self, index: usize) -> &[Command] {
        self.commands.row(index).get(..self.command_count(index)).unwrap_or_default()
    }

    #[inline(always)]
    pub(super) fn keep(&mut self, index: usize, cues: &[Cue]) {
        let Some(header) = self.states.row_mut(index).first_mut().map(bytemuck::cast_mut::<u64, Header>)
        else {
            return;
        };
        let (commands, changes) = (self.commands.row_mut(index), self.changes.row_mut(index));
        header.command_count = match changes {
            [] => history::commands(cues, commands),
            _ => history::record(cues, commands, changes, header.command_count as usize),
        } as u16;
        header.commands_are_stale = 0;
    }
}
