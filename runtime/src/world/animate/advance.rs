//! Moving a chunk's clocks on. All that gameplay reads, and all that decides the animated pose, is settled here.

use sinew_lanes::{Backend, dispatch};

use super::steering::{RootPath, root_frame};
use super::{AnimationCells, layer_state};
use crate::graph::history::{self, Recording};
use crate::graph::state::Header;
use crate::graph::{self, Cue, Request, Segment, Update};
use crate::pose::Matrix3x4;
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
                &self.clips,
                self.controls.own_seconds(index, seconds),
            );
        }
    }

    /// For a crowd that does more than play direct layers.
    #[inline(never)]
    fn advance_with_cues(&mut self, seconds: f64, backend: Backend, worker: &mut Worker) {
        let options = self.animation.options;
        for index in 0..self.chunk.len {
            if !self.slots.all().get(index).is_some_and(|slot| slot.is_alive()) {
                continue;
            }
            let seconds = self.controls.own_seconds(index, seconds);
            match options.graph {
                Some(graph) if options.shape.is_steady && !options.reports && !options.keeps_changes => {
                    let mut update = Update::new(graph, &options.shape, seconds, false);
                    let segment =
                        update.next(&self.clips, self.animation.states.row_mut(index), &mut worker.graph);
                    let cues = segment.and_then(|segment| worker.graph.cues.get(..segment.cues));
                    self.animation.keep(index, cues.unwrap_or_default(), seconds);
                }
                _ => self.advance_character(index, seconds, backend, worker),
            }
        }
    }

    #[inline(never)]
    fn advance_character(&mut self, index: usize, seconds: f64, backend: Backend, worker: &mut Worker) {
        let options = self.animation.options;
        let mut step = Step {
            index,
            seconds,
            backend,
            wish: self.animation.take_wish(index),
            root: RootPath::default(),
            cues: 0,
        };
        self.animation.clear_events(index);
        self.animation.date_inputs(index, seconds);
        self.particles.wait(index, seconds);
        if let Some(graph) = options.graph {
            let mut update = Update::new(graph, &options.shape, seconds, step.wish.is_some());
            while let Some(segment) =
                update.next(&self.clips, self.animation.states.row_mut(index), &mut worker.graph)
            {
                self.take_segment(&mut step, segment, worker);
            }
        } else {
            let pause = step.wish.map(|_| 0.0).filter(|_| seconds != 0.0);
            for seconds in pause.into_iter().chain([seconds]) {
                let (pack, layers) = (&self.clips, layer_state::in_use_mut(self.layers.row_mut(index)));
                let cues = layer_state::cues_ahead(layers, pack, seconds, worker.commands, worker.graph.cues);
                self.take_segment(&mut step, Segment { seconds, cues, ..Segment::default() }, worker);
            }
        }

        if options.reports {
            // Only its parent moves an attached character.
            let is_free = self.slots.all().get(index).is_some_and(|slot| slot.attachment_depth == 0);
            let moved = if is_free { self.transforms.row_mut(index) } else { &mut [] };
            let cues = worker.graph.cues.get(..step.cues).unwrap_or_default();
            let root = step.root.finish(options, self.animation.states.row_mut(index), cues, seconds);
            self.animation.report_root_motion(index, self.crowd, root, moved);
            self.feet.advance(index, (self.crowd, &self.clips), cues, seconds);
            if !self.animation.curves.all().is_empty() {
                dispatch!(backend, L => self.work_out_curves::<L>(index, step.cues, worker));
            }
        }
    }

    /// Acts on the segment that is in the worker's scratch, and leaves there the cues of the pose at its end.
    #[inline(always)]
    fn take_segment(&mut self, step: &mut Step, mut segment: Segment, worker: &mut Worker) {
        let (index, options) = (step.index, self.animation.options);
        segment.add_request(&mut worker.graph, step.wish.take());
        if segment.requests > 0 && self.animation.command_count(index) > 0 {
            self.start_transitions(step, segment, worker);
        }
        let mut cues = worker.graph.cues.get(..segment.cues).unwrap_or_default();
        self.animation.age_transitions(index, cues, segment.seconds);
        if options.reports {
            let own = self.animation.root_step(index, &self.clips, cues, segment.seconds);
            let state = (self.animation.states.row_mut(index), self.warp_targets.row(index));
            let frame =
                || root_frame(self.crowd, self.transforms.row(index).first().unwrap_or(&Matrix3x4::IDENTITY));
            step.root.add((options, &self.clips), state, (cues, segment.seconds), frame, own);
            self.report_events(index, cues);
        }
        if let Some(graph) = options.graph.filter(|_| segment.is_changing) {
            cues = graph::replay(graph, self.animation.states.row_mut(index), &mut worker.graph);
        }
        self.animation.keep(index, cues, segment.seconds);
        step.cues = cues.len();
    }
}

/// One character's advance.
pub(super) struct Step {
    pub(super) index: usize,
    /// The character's own, of the whole advance.
    pub(super) seconds: f64,
    pub(super) backend: Backend,
    /// The inertialization that the host has asked for, until it starts.
    wish: Option<Request>,
    /// The root's motion so far.
    root: RootPath,
    /// How many cues the latest pose has.
    cues: usize,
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

    pub(super) fn was_paused(&self, index: usize) -> bool {
        self.header(index).is_some_and(|header| header.was_paused != 0)
    }

    /// Whether there are no kept commands yet, or a seek has outdated them.
    #[inline(always)]
    pub(super) fn needs_commands(&self, index: usize) -> bool {
        self.header(index).is_none_or(|header| header.command_count == 0 || header.commands_are_stale != 0)
    }

    /// The commands that the last advance kept. There are none if a forged snapshot counts too many.
    #[inline(always)]
    pub(super) fn kept(&self, index: usize) -> Recording<'_> {
        let commands = self.commands.row(index).get(..self.command_count(index)).unwrap_or_default();
        Recording { commands, changes: self.changes.row(index) }
    }

    #[inline(always)]
    fn keep(&mut self, index: usize, cues: &[Cue], seconds: f64) {
        let Some(header) = self.states.row_mut(index).first_mut().map(bytemuck::cast_mut::<u64, Header>)
        else {
            return;
        };
        let (commands, changes) = (self.commands.row_mut(index), self.changes.row_mut(index));
        header.command_count = match changes {
            [] => history::commands(cues, commands),
            _ => history::record(cues, seconds as f32, commands, changes, header.command_count as usize),
        } as u16;
        (header.commands_are_stale, header.was_paused) = (0, (seconds == 0.0).into());
    }
}
