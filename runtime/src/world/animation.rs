//! The columns of what crowds opt into: a graph, inertialization, root motion, events and curves.

use bytemuck::Zeroable;
use sinew_formats::Row;
use sinew_formats::records::GraphTables;
use sinew_jobs::{Arena, Lease, LeasePool, Slots};

use super::characters::Place;
use super::column::{Cells, Column, SharedColumn};
use super::crowd::Chunk;
use super::def::{CrowdDef, WorldDef};
use super::events::{EventCount, StoredEvent};
use super::root_motion::{RootMotion, RootMotionMode};
use super::transitions::Transition;
use super::{curves, layers};
use crate::error::Result;
use crate::graph::history::Change;
use crate::graph::{Cue, Scratch, Watched, state};
use crate::pose::command::{Command, Op};
use crate::pose::inertialize;

/// What one crowd has opted into.
pub(super) struct Features<'a> {
    pub(super) graph: Option<&'a GraphTables<'a>>,
    pub(super) root_motion: RootMotionMode,
    /// Whether anything is read from its cues besides their commands.
    pub(super) reports: bool,
    /// The offsets of its running transitions.
    pub(super) pool: LeasePool<'a, Row>,
}

pub(super) struct Animation<'a> {
    pub(super) crowds: &'a mut [Features<'a>],
    /// The graph's words. Direct layers that keep their commands have only the header.
    pub(super) states: Column<'a, u64>,
    pub(super) commands: Column<'a, Command>,
    pub(super) changes: Column<'a, Change>,
    pub(super) transitions: Column<'a, Transition>,
    pub(super) leases: Column<'a, Option<Lease<Row>>>,
    pub(super) root_motions: Column<'a, RootMotion>,
    pub(super) event_counts: Column<'a, EventCount>,
    pub(super) events: Column<'a, StoredEvent>,
    pub(super) curves: Column<'a, Row>,
}

/// [`Animation`] during a frame.
pub(super) struct SharedAnimation<'f> {
    crowds: &'f [Features<'f>],
    states: SharedColumn<'f, u64>,
    commands: SharedColumn<'f, Command>,
    changes: SharedColumn<'f, Change>,
    transitions: SharedColumn<'f, Transition>,
    leases: SharedColumn<'f, Option<Lease<Row>>>,
    root_motions: SharedColumn<'f, RootMotion>,
    event_counts: SharedColumn<'f, EventCount>,
    events: SharedColumn<'f, StoredEvent>,
    curves: SharedColumn<'f, Row>,
}

/// One chunk's part of it.
pub(super) struct AnimationCells<'j> {
    pub(super) graph: Option<&'j GraphTables<'j>>,
    pub(super) root_motion: RootMotionMode,
    pub(super) reports: bool,
    pub(super) offsets: &'j Slots<'j, Row>,
    pub(super) states: Cells<'j, u64>,
    pub(super) commands: Cells<'j, Command>,
    pub(super) changes: Cells<'j, Change>,
    pub(super) transitions: Cells<'j, Transition>,
    pub(super) leases: Cells<'j, Option<Lease<Row>>>,
    pub(super) root_motions: Cells<'j, RootMotion>,
    pub(super) event_counts: Cells<'j, EventCount>,
    pub(super) events: Cells<'j, StoredEvent>,
    pub(super) curves: Cells<'j, Row>,
}

impl<'a> CrowdDef<'_, 'a> {
    pub(super) fn graph_tables(&self) -> Option<&'a GraphTables<'a>> {
        self.source().graph().filter(|_| self.graph).map(|graph| graph.tables())
    }

    /// The most commands that one of its characters has.
    pub(super) fn commands_needed(&self) -> usize {
        let direct = layers::commands_needed(self.max_layers as usize);
        self.graph_tables().map_or(direct, |graph| graph.record.commands.into())
    }

    /// The most poses that one of its characters holds at once. A transition starts from three more.
    pub(super) fn depth_needed(&self) -> usize {
        let direct = layers::depth_needed(self.max_layers as usize);
        self.graph_tables().map_or(direct, |graph| graph.record.poses.into()) + 3 * self.inertializes()
    }

    fn inertializes(&self) -> usize {
        usize::from(self.max_transitions > 0)
    }
}

impl<'a> Animation<'a> {
    pub(super) fn carve(arena: &mut Arena<'a>, def: &WorldDef<'_, 'a>) -> Self {
        fn column<'a, T: Zeroable>(
            arena: &mut Arena<'a>,
            def: &WorldDef,
            stride: impl Fn(&CrowdDef) -> usize,
        ) -> Column<'a, T> {
            Column::carve_with(arena, def, stride, T::zeroed)
        }
        let keeps_commands = |crowd: &CrowdDef| usize::from(crowd.graph).max(crowd.inertializes());
        Self {
            crowds: arena.nested(def.crowds.len(), |arena, index| Features::carve(arena, &def.crowds[index])),
            states: column(arena, def, |crowd| {
                crowd.graph_tables().map_or(crowd.inertializes(), state::words_needed)
            }),
            commands: column(arena, def, |crowd| keeps_commands(crowd) * crowd.commands_needed()),
            changes: column(arena, def, |crowd| crowd.inertializes() * crowd.commands_needed()),
            transitions: column(arena, def, |crowd| crowd.inertializes()),
            leases: Column::carve_with(arena, def, |crowd| crowd.inertializes(), || None),
            root_motions: column(arena, def, |crowd| (crowd.root_motion != RootMotionMode::Off).into()),
            event_counts: column(arena, def, |crowd| (crowd.max_events > 0).into()),
            events: column(arena, def, |crowd| crowd.max_events as usize),
            curves: column(arena, def, curves::rows_needed),
        }
    }

    /// The bytes that each character of `crowd` keeps here, the pool aside.
    pub(super) fn state_size(&self, crowd: usize) -> usize {
        self.kept(Place { crowd, slot: 0 }).iter().map(|row| row.len()).sum::<usize>()
            + self.leases.row_size(crowd)
    }

    /// For a slot that is being spawned or despawned.
    pub(super) fn reset(&mut self, place: Place) {
        self.release(place);
        self.kept_mut(place).into_iter().for_each(|row| row.fill(0));
        if let Some(graph) = self.crowds[place.crowd].graph {
            state::reset(graph, self.states.row_mut(place));
        }
    }

    pub(super) fn share(&mut self, chunks: &[Chunk]) -> Result<SharedAnimation<'_>> {
        Ok(SharedAnimation {
            crowds: self.crowds,
            states: self.states.share(chunks)?,
            commands: self.commands.share(chunks)?,
            changes: self.changes.share(chunks)?,
            transitions: self.transitions.share(chunks)?,
            leases: self.leases.share(chunks)?,
            root_motions: self.root_motions.share(chunks)?,
            event_counts: self.event_counts.share(chunks)?,
            events: self.events.share(chunks)?,
            curves: self.curves.share(chunks)?,
        })
    }
}

/// Declares the plain columns once, for reading and for writing.
macro_rules! kept {
    ($($column:ident),*) => {
        const KEPT: usize = [$(stringify!($column)),*].len();

        impl Animation<'_> {
            /// All that a character keeps here, but for its lease.
            pub(super) fn kept(&self, place: Place) -> [&[u8]; KEPT] {
                [$(bytemuck::cast_slice(self.$column.row(place))),*]
            }

            pub(super) fn kept_mut(&mut self, place: Place) -> [&mut [u8]; KEPT] {
                [$(bytemuck::cast_slice_mut(self.$column.row_mut(place))),*]
            }
        }
    };
}

kept!(states, commands, changes, transitions, root_motions, event_counts, events, curves);

impl<'a> Features<'a> {
    fn carve(arena: &mut Arena<'a>, def: &CrowdDef<'_, 'a>) -> Self {
        let rows = inertialize::rows_needed(def.source().skeleton().layout().moving);
        let slots = def.max_transitions.min(def.capacity) as usize;
        Self {
            graph: def.graph_tables(),
            root_motion: def.root_motion,
            reports: def.root_motion != RootMotionMode::Off
                || def.max_events > 0
                || def.has_emitters()
                || def.ground_slots() > 0
                || curves::rows_needed(def) > 0,
            // An even number of rows keeps each slot on cache lines of its own.
            pool: LeasePool::carve(arena, slots, rows.next_multiple_of(2), Row::default()),
        }
    }
}

impl SharedAnimation<'_> {
    pub(super) fn claim(&self, index: usize, chunk: &Chunk) -> Option<AnimationCells<'_>> {
        let features = self.crowds.get(chunk.crowd)?;
        Some(AnimationCells {
            graph: features.graph,
            root_motion: features.root_motion,
            reports: features.reports,
            offsets: features.pool.slots(),
            states: self.states.claim(index, chunk),
            commands: self.commands.claim(index, chunk),
            changes: self.changes.claim(index, chunk),
            transitions: self.transitions.claim(index, chunk),
            leases: self.leases.claim(index, chunk),
            root_motions: self.root_motions.claim(index, chunk),
            event_counts: self.event_counts.claim(index, chunk),
            events: self.events.claim(index, chunk),
            curves: self.curves.claim(index, chunk),
        })
    }
}

impl AnimationCells<'_> {
    /// Whether the crowd plays direct layers and nothing more.
    #[inline]
    pub(super) fn is_plain(&self) -> bool {
        self.states.all().is_empty() && !self.reports
    }
}

/// One worker's room for an update.
pub(super) fn carve_scratch<'a>(arena: &mut Arena<'a>, def: &WorldDef) -> Scratch<'a> {
    let most = |needed: fn(&CrowdDef) -> usize| def.crowds.iter().map(needed).max().unwrap_or(0);
    let switches = most(|crowd| crowd.graph_tables().map_or(0, |graph| graph.switches.len()));
    Scratch {
        cues: arena.slice(most(|crowd| crowd.commands_needed()), |_| Cue::of(Command::new(Op::REST))),
        watched: arena.slice(switches, |_| Watched::default()),
    }
}
