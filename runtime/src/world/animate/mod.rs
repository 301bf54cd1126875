//! What makes a character's local pose, and what gameplay reads of it: direct layers or a graph, inertialization,
//! root motion, events and curves. The flock, which steers graphs, is here too.

mod advance;
mod curves;
mod events;
mod flock;
mod layer_state;
mod layers;
mod parameters;
mod playing;
mod root_motion;
mod samples;
mod states;
mod transitions;

use bytemuck::Zeroable;
pub use events::FiredEvent;
use events::{EventCount, StoredEvent};
pub(crate) use flock::Flock;
pub use flock::{Agent, Goal};
pub(crate) use layers::Layers;
pub use layers::{Layer, LayerMode};
pub use parameters::{ControlField, Value};
pub use playing::PlayingClip;
pub use root_motion::{RootMotion, RootMotionMode};
use sinew_formats::Row;
use sinew_formats::records::GraphTables;
use sinew_jobs::Arena;
pub use states::CurrentState;
use transitions::Transition;

use crate::error::Result;
use crate::graph::history::Change;
use crate::graph::migrate::migrate;
use crate::graph::{Cue, Scratch, Watched, state};
use crate::pose::command::{Command, Op};
use crate::world::World;
use crate::world::core::{
    BlockKind, Cells, Chunk, Column, Part, Place, PooledCells, PooledRows, Reader, SharedColumn,
    SharedPooledRows, Writer,
};
use crate::world::def::{CrowdDef, WorldDef, require};
use crate::world::feature::{Feature, Run};

/// What one crowd has opted into.
#[derive(Clone, Copy)]
struct Options<'a> {
    graph: Option<&'a GraphTables<'a>>,
    root_motion: RootMotionMode,
    /// Whether anything is read from its cues besides their commands.
    reports: bool,
}

pub(crate) struct Animation<'a> {
    crowds: &'a [Options<'a>],
    /// The graph's words. Direct layers that keep their commands have only the header.
    states: Column<'a, u64>,
    commands: Column<'a, Command>,
    changes: Column<'a, Change>,
    transitions: Column<'a, Transition>,
    /// Those of the transitions that are running.
    offsets: PooledRows<'a>,
    root_motions: Column<'a, RootMotion>,
    event_counts: Column<'a, EventCount>,
    events: Column<'a, StoredEvent>,
    curves: Column<'a, Row>,
}

/// [`Animation`] during a frame.
pub(crate) struct SharedAnimation<'f> {
    crowds: &'f [Options<'f>],
    states: SharedColumn<'f, u64>,
    commands: SharedColumn<'f, Command>,
    changes: SharedColumn<'f, Change>,
    transitions: SharedColumn<'f, Transition>,
    offsets: SharedPooledRows<'f>,
    root_motions: SharedColumn<'f, RootMotion>,
    event_counts: SharedColumn<'f, EventCount>,
    events: SharedColumn<'f, StoredEvent>,
    curves: SharedColumn<'f, Row>,
}

/// One chunk's part of it.
pub(crate) struct AnimationCells<'j> {
    options: Options<'j>,
    states: Cells<'j, u64>,
    commands: Cells<'j, Command>,
    changes: Cells<'j, Change>,
    transitions: Cells<'j, Transition>,
    offsets: PooledCells<'j>,
    root_motions: Cells<'j, RootMotion>,
    event_counts: Cells<'j, EventCount>,
    events: Cells<'j, StoredEvent>,
    curves: Cells<'j, Row>,
}

impl<'a> CrowdDef<'_, 'a> {
    fn graph_tables(&self) -> Option<&'a GraphTables<'a>> {
        self.source().graph().filter(|_| self.graph).map(|graph| graph.tables())
    }

    /// The most commands that one of its characters has.
    pub(super) fn commands_needed(&self) -> usize {
        let direct = layer_state::commands_needed(self.max_layers as usize);
        self.graph_tables().map_or(direct, |graph| graph.record.commands.into())
    }

    /// The most poses that one of its characters holds at once. A transition starts from three more.
    pub(super) fn depth_needed(&self) -> usize {
        let direct = layer_state::depth_needed(self.max_layers as usize);
        self.graph_tables().map_or(direct, |graph| graph.record.poses.into()) + 3 * self.inertializes()
    }

    fn inertializes(&self) -> usize {
        usize::from(self.max_transitions > 0)
    }
}

impl<'a> Feature<'a> for Animation<'a> {
    const BLOCK: BlockKind = BlockKind { tag: *b"ANIM", version: 1 };
    type Shared<'f> = SharedAnimation<'f>;
    type Cells<'j> = AnimationCells<'j>;

    fn check(crowd: &CrowdDef) -> Result {
        require(!crowd.graph || crowd.source().graph().is_some(), "the pack has no graph")?;
        require(
            !crowd.graph || crowd.max_layers == 0,
            "a crowd that runs a graph must have max_layers at 0",
        )?;
        require(crowd.max_events <= 4096, "max_events can be at most 4,096")
    }

    fn carve(arena: &mut Arena<'a>, def: &WorldDef<'_, 'a>) -> Self {
        fn column<'a, T: Zeroable>(
            arena: &mut Arena<'a>,
            def: &WorldDef,
            stride: impl Fn(&CrowdDef) -> usize,
        ) -> Column<'a, T> {
            Column::carve_with(arena, def, stride, T::zeroed)
        }
        let keeps_commands = |crowd: &CrowdDef| usize::from(crowd.graph).max(crowd.inertializes());
        Self {
            crowds: arena.slice(def.crowds.len(), |index| Options::of(&def.crowds[index])),
            states: column(arena, def, |crowd| {
                crowd.graph_tables().map_or(crowd.inertializes(), state::words_needed)
            }),
            commands: column(arena, def, |crowd| keeps_commands(crowd) * crowd.commands_needed()),
            changes: column(arena, def, |crowd| crowd.inertializes() * crowd.commands_needed()),
            transitions: column(arena, def, |crowd| crowd.inertializes()),
            offsets: PooledRows::carve(
                arena,
                def,
                "transitions",
                |crowd| crowd.max_transitions,
                transitions::slot_rows,
            ),
            root_motions: column(arena, def, |crowd| (crowd.root_motion != RootMotionMode::Off).into()),
            event_counts: column(arena, def, |crowd| (crowd.max_events > 0).into()),
            events: column(arena, def, |crowd| crowd.max_events as usize),
            curves: column(arena, def, curves::rows_needed),
        }
    }

    fn state_size(&self, crowd: usize) -> usize {
        self.states.row_size(crowd)
            + self.commands.row_size(crowd)
            + self.changes.row_size(crowd)
            + self.transitions.row_size(crowd)
            + self.root_motions.row_size(crowd)
            + self.event_counts.row_size(crowd)
            + self.events.row_size(crowd)
            + self.curves.row_size(crowd)
            + self.offsets.state_size(crowd)
    }

    fn share<'f>(&'f mut self, run: &mut Run<'f>) -> Result<Self::Shared<'f>> {
        Ok(SharedAnimation {
            crowds: self.crowds,
            states: self.states.share(run.chunks)?,
            commands: self.commands.share(run.chunks)?,
            changes: self.changes.share(run.chunks)?,
            transitions: self.transitions.share(run.chunks)?,
            root_motions: self.root_motions.share(run.chunks)?,
            event_counts: self.event_counts.share(run.chunks)?,
            events: self.events.share(run.chunks)?,
            curves: self.curves.share(run.chunks)?,
            offsets: self.offsets.share(run.chunks)?,
        })
    }

    fn claim<'j>(shared: &'j Self::Shared<'_>, chunk: &Chunk) -> Result<Self::Cells<'j>> {
        Ok(AnimationCells {
            options: shared.crowds[chunk.crowd],
            states: shared.states.claim(chunk)?,
            commands: shared.commands.claim(chunk)?,
            changes: shared.changes.claim(chunk)?,
            transitions: shared.transitions.claim(chunk)?,
            root_motions: shared.root_motions.claim(chunk)?,
            event_counts: shared.event_counts.claim(chunk)?,
            events: shared.events.claim(chunk)?,
            curves: shared.curves.claim(chunk)?,
            offsets: shared.offsets.claim(chunk)?,
        })
    }

    fn reset(&mut self, place: Place) {
        self.offsets.release(place);
        self.rows_mut(place).into_iter().for_each(|row| row.fill(0));
        if let Some(graph) = self.crowds[place.crowd].graph {
            state::reset(graph, self.states.row_mut(place));
        }
    }

    fn teleport(&mut self, _: Place) {}

    fn save(&self, part: Part, out: &mut Writer) {
        if let Part::Character(place) = part {
            self.rows(place).into_iter().for_each(|row| out.put(row));
        }
        self.offsets.save(part, out, |place, slot| {
            self.transitions.row(place).first().map_or(&[], |it| it.used(slot))
        });
    }

    fn restore(&mut self, part: Part, from: &mut Reader) -> Result {
        if let Part::Character(place) = part {
            self.rows_mut(place).into_iter().try_for_each(|row| from.fill(row))?;
        }
        self.offsets.restore(part, from)
    }

    fn take_over(new: &mut World<'a>, old: &World) {
        for place in old.core.living() {
            let (old_graph, graph) =
                (old.core.crowds[place.crowd].source.graph(), new.core.crowds[place.crowd].source.graph());
            if let (Some(old_graph), Ok((_, from)), Some(graph), Ok((_, to))) =
                (old_graph, old.graph_state(place), graph, new.graph_state_mut(place))
            {
                migrate(old_graph, from, graph, to);
            }
        }
    }
}

/// Lists the plain columns once, for reading and for writing.
macro_rules! plain_columns {
    ($($column:ident),*) => {
        const PLAIN_COLUMNS: usize = [$(stringify!($column)),*].len();

        impl Animation<'_> {
            fn rows(&self, place: Place) -> [&[u8]; PLAIN_COLUMNS] {
                [$(bytemuck::cast_slice(self.$column.row(place))),*]
            }

            fn rows_mut(&mut self, place: Place) -> [&mut [u8]; PLAIN_COLUMNS] {
                [$(bytemuck::cast_slice_mut(self.$column.row_mut(place))),*]
            }
        }
    };
}

plain_columns!(states, commands, changes, transitions, root_motions, event_counts, events, curves);

impl<'a> Options<'a> {
    fn of(def: &CrowdDef<'_, 'a>) -> Self {
        let reports = def.root_motion != RootMotionMode::Off
            || def.max_events > 0
            || def.has_emitters()
            || def.ground_slots() > 0
            || curves::rows_needed(def) > 0;
        Self { graph: def.graph_tables(), root_motion: def.root_motion, reports }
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
