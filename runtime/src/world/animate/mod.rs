//! What makes a character's local pose, and what gameplay reads of it: direct layers or a graph, inertialization,
//! root motion, events and curves. The flock, which steers graphs, is here too.

mod advance;
mod clip_table;
mod curves;
mod event_log;
mod events;
mod farewells;
mod flock;
mod foresight;
mod inputs;
mod layer_state;
mod layers;
mod local_pose;
mod matching;
mod parameters;
mod playing;
mod pool;
mod prediction;
mod renumber;
mod root_inertia;
mod root_motion;
mod samples;
mod saving;
mod slots;
mod starting;
mod states;
mod steering;
mod transitions;
mod version_1;
mod warp_targets;

use bytemuck::Zeroable;
#[cfg(feature = "std")]
pub use clip_table::Streamer;
pub use clip_table::{ClipPack, StreamRequest};
pub(crate) use clip_table::{ClipTable, Match};
use event_log::{EventCount, MAX_EVENTS, StoredEvent};
pub use events::{EventKind, FiredEvent};
use farewells::Farewells;
pub(crate) use flock::Flock;
pub use flock::{Agent, Goal};
pub use inputs::HostPose;
pub(crate) use layers::Layers;
pub use layers::{Layer, LayerMode};
pub(crate) use local_pose::sample_start;
pub(crate) use matching::matches_motion;
pub use matching::{MatchStatus, Search, SearchPoint};
pub use parameters::{ControlField, Value};
pub use playing::PlayingClip;
use root_inertia::RootInertia;
use root_motion::Remainders;
pub use root_motion::{RootMotion, RootMotionMode};
use sinew_formats::Row;
use sinew_formats::records::GraphTables;
use sinew_jobs::{Account, Arena};
pub use slots::{Ending, Outcome, Play, SlotStatus};
pub use states::{CurrentState, TakenTransition};
use transitions::Transition;
pub use warp_targets::WarpTarget;
pub(crate) use warp_targets::WarpTargets;

use crate::error::Result;
use crate::graph::events::{ECHOES, Echo};
use crate::graph::history::Change;
use crate::graph::migrate::migrate;
use crate::graph::ranges::OpenRange;
use crate::graph::state::StateView;
use crate::graph::steering::{Gait, gait};
use crate::graph::{Request, Shape, state};
use crate::pose::command::Command;
use crate::pose::{dead_blend, inertialize, input, momentum};
use crate::world::World;
use crate::world::core::{
    BlockKind, Cells, Chunk, Column, Part, Place, PooledCells, PooledRows, Reader, SharedColumn,
    SharedPooledRows, Writer,
};
use crate::world::def::{CrowdDef, WorldDef, require};
use crate::world::feature::{Feature, Jump, Run};

/// What one crowd has opted into.
#[derive(Clone, Copy)]
struct Options<'a> {
    graph: Option<&'a GraphTables<'a>>,
    shape: Shape,
    root_motion: RootMotionMode,
    /// The rows that one transition's offsets can take, and those of them that are for the moving part.
    transition_rows: usize,
    moving_transition_rows: usize,
    /// Whether it can play what moves the fixed part.
    moves_fixed_part: bool,
    /// The channels that keep their momentum through a transition.
    carriers: [u32; momentum::ROWS],
    /// Whether anything is read from its cues besides their commands.
    reports: bool,
    /// Whether its clips' events are looked for.
    fires_events: bool,
    keeps_changes: bool,
    /// Whether its pool of transitions has fewer places than it has characters.
    is_short_of_places: bool,
    has_automatic_events: bool,
}

/// Declares the state, the same during a frame, and one chunk's part of it, from one list of columns.
macro_rules! columns {
    ($($(#[$doc:meta])* $name:ident: $value:ty,)*) => {
        pub(crate) struct Animation<'a> {
            crowds: &'a [Options<'a>],
            /// Those of a character's running transitions, one after another.
            offsets: PooledRows<'a>,
            pub(crate) farewells: Farewells<'a>,
            $($(#[$doc])* pub(in crate::world) $name: Column<'a, $value>,)*
        }

        /// [`Animation`] during a frame.
        pub(crate) struct SharedAnimation<'f> {
            crowds: &'f [Options<'f>],
            offsets: SharedPooledRows<'f>,
            $($name: SharedColumn<'f, $value>,)*
        }

        /// One chunk's part of it.
        pub(crate) struct AnimationCells<'j> {
            options: &'j Options<'j>,
            offsets: PooledCells<'j>,
            $($name: Cells<'j, $value>,)*
        }

        impl Animation<'_> {
            #[inline(always)]
            fn share_columns(&mut self) -> SharedAnimation<'_> {
                SharedAnimation { crowds: self.crowds, offsets: self.offsets.share(), $($name: self.$name.share(),)* }
            }
        }

        impl SharedAnimation<'_> {
            #[inline(always)]
            fn claim(&self, chunk: &Chunk) -> Result<AnimationCells<'_>> {
                let (options, offsets) = (&self.crowds[chunk.crowd], self.offsets.claim(chunk)?);
                Ok(AnimationCells { options, offsets, $($name: self.$name.claim(chunk)?,)* })
            }
        }
    };
}

columns! {
    /// The graph's words. Direct layers that keep their commands have only the header.
    states: u64,
    commands: Command,
    changes: Change,
    /// What the host has asked to be inertialized in the next advance.
    wishes: Request,
    transitions: Transition,
    /// Within an advance, whether the character needs a place in a pool that has too few.
    claims: bool,
    root_motions: RootMotion,
    root_inertias: RootInertia,
    root_remainders: Remainders,
    event_counts: EventCount,
    events: StoredEvent,
    /// Beside each event, what carries its payload.
    event_items: u16,
    open_ranges: OpenRange,
    echoes: Echo,
    inputs: Row,
    curves: Row,
}

impl<'a> CrowdDef<'_, 'a> {
    pub(super) fn graph_tables(&self) -> Option<&'a GraphTables<'a>> {
        self.source().graph().filter(|_| self.graph).map(|graph| graph.tables())
    }

    fn shape(&self) -> Option<Shape> {
        self.graph_tables().map(Shape::of)
    }

    /// The most commands that one of its characters has.
    pub(super) fn commands_needed(&self) -> usize {
        self.shape().map_or(layer_state::commands_needed(self.max_layers as usize), |shape| shape.commands)
    }

    /// The most poses that those commands hold at once.
    pub(super) fn depth_needed(&self) -> usize {
        self.shape().map_or(layer_state::depth_needed(self.max_layers as usize), |shape| shape.poses)
    }

    /// The most transitions that run on one of its characters at once: the graph's, and the host's.
    pub(super) fn transitions_needed(&self) -> usize {
        if self.inertializes() { 1 + self.shape().map_or(0, |shape| shape.branches) } else { 0 }
    }

    /// For the moving part and for the fixed part. An even number keeps each transition on cache lines of its own.
    fn transition_rows(&self) -> [usize; 2] {
        let [moving, fixed] = self.source().skeleton().layout().parts().map(|(part, _)| {
            let dead = self
                .shape()
                .filter(|shape| shape.has_dead_blends)
                .map_or(0, |_| dead_blend::rows_needed(part));
            (momentum::ROWS + inertialize::rows_needed(part)).max(dead).next_multiple_of(2)
        });
        [moving, if self.moves_fixed_part() { fixed } else { 0 }]
    }

    /// Whether it can play what moves the fixed part of a pose: added clips, and pose inputs.
    pub(super) fn moves_fixed_part(&self) -> bool {
        self.max_added_clips > 0 || self.graph_tables().is_some_and(|graph| !graph.pose_inputs.is_empty())
    }

    fn inertializes(&self) -> bool {
        self.max_transitions > 0
    }

    fn inertializes_root(&self) -> bool {
        let asks = self.graph_tables().is_some_and(|graph| graph.record.inertializes != 0);
        self.root_motion != RootMotionMode::Off && (asks || self.inertializes())
    }
}

impl<'a> Feature<'a> for Animation<'a> {
    const BLOCK: BlockKind = BlockKind { tag: *b"ANIM", version: 2 };
    type Shared<'f> = SharedAnimation<'f>;
    type Cells<'j> = AnimationCells<'j>;

    fn check(crowd: &CrowdDef) -> Result {
        require(!crowd.graph || crowd.source().graph().is_some(), "the pack has no graph")?;
        require(
            !crowd.graph || crowd.max_layers == 0,
            "a crowd that runs a graph must have max_layers at 0",
        )?;
        require(
            !crowd.matches_motion() || crowd.root_motion != RootMotionMode::Off,
            "a crowd whose graph matches motion must report or apply its root motion",
        )?;
        let is_automatic = crowd.max_events == CrowdDef::AUTOMATIC;
        require(crowd.max_events <= MAX_EVENTS || is_automatic, "max_events can be at most 4,096")
    }

    fn carve(arena: &mut Arena<'a>, def: &WorldDef<'_, 'a>) -> Self {
        fn column<'a, T: Zeroable>(
            arena: &mut Arena<'a>,
            def: &WorldDef,
            stride: fn(&CrowdDef) -> usize,
        ) -> Column<'a, T> {
            Column::carve_with(arena, def, stride, T::zeroed)
        }
        Self {
            crowds: arena.slice(def.crowds.len(), |index| Options::of(&def.crowds[index])),
            offsets: PooledRows::carve(
                arena,
                def,
                "transitions",
                |crowd| crowd.max_transitions,
                |crowd| crowd.transitions_needed() * crowd.transition_rows().iter().sum::<usize>(),
            ),
            farewells: Farewells::carve(arena, def),
            states: column(arena, def, |crowd| {
                crowd.graph_tables().map_or(crowd.inertializes().into(), state::words_needed)
            }),
            commands: column(arena, def, |it| {
                usize::from(it.graph || it.inertializes()) * it.commands_needed()
            }),
            changes: column(arena, def, |it| {
                usize::from(Options::of(it).keeps_changes) * it.commands_needed()
            }),
            wishes: arena.charge(Account::Pools, |arena| column(arena, def, |it| it.inertializes().into())),
            transitions: arena
                .charge(Account::Pools, |arena| column(arena, def, |it| it.transitions_needed())),
            claims: arena.charge(Account::Pools, |arena| column(arena, def, |it| it.inertializes().into())),
            root_motions: column(arena, def, |crowd| (crowd.root_motion != RootMotionMode::Off).into()),
            root_inertias: column(arena, def, |crowd| crowd.inertializes_root().into()),
            root_remainders: column(arena, def, |crowd| (crowd.root_motion == RootMotionMode::Apply).into()),
            event_counts: column(arena, def, |crowd| crowd.events_needed().min(1)),
            events: column(arena, def, |crowd| crowd.events_needed()),
            event_items: column(arena, def, |crowd| {
                usize::from(crowd.source().has_payloads() || crowd.max_added_clips > 0)
                    * crowd.events_needed()
            }),
            open_ranges: column(arena, def, |crowd| crowd.ranges_needed()),
            inputs: column(arena, def, |crowd| {
                crowd.graph_tables().map_or(0, |graph| graph.pose_inputs.len())
                    * input::rows_needed(crowd.source().skeleton())
            }),
            echoes: column(arena, def, |crowd| {
                let has_groups = crowd.graph_tables().is_some_and(|it| it.players.len() > it.clocks.len());
                let has_events = crowd.source().clips().any(|clip| !clip.motion().events().is_empty());
                if has_groups && has_events && (crowd.max_events > 0 || crowd.has_emitters()) {
                    ECHOES
                } else {
                    0
                }
            }),
            curves: column(arena, def, curves::rows_needed),
        }
    }

    fn state_size(&self, crowd: usize) -> usize {
        // All that only transitions need is charged to their pool.
        self.plain_size(crowd) - self.wishes.row_size(crowd) + self.offsets.state_size(crowd)
    }

    #[inline(always)]
    fn share<'f>(&'f mut self, _: &mut Run<'f>) -> Result<Self::Shared<'f>> {
        Ok(self.share_columns())
    }

    #[inline(always)]
    fn claim<'j>(shared: &'j Self::Shared<'_>, chunk: &Chunk) -> Result<Self::Cells<'j>> {
        shared.claim(chunk)
    }

    fn reset(&mut self, place: Place) {
        if self.crowds[place.crowd].is_short_of_places {
            self.offsets.release(place);
        } else {
            self.offsets.lease(place);
        }
        self.rows_mut(place).into_iter().for_each(|row| row.fill(0));
        self.transitions.clear(place);
        if let Some(graph) = self.crowds[place.crowd].graph {
            state::reset(graph, self.states.row_mut(place));
        }
    }

    fn teleport(&mut self, _: Place, _: &Jump) {}

    fn save(&self, part: Part, out: &mut Writer) {
        match part {
            Part::Shared => self.farewells.save(out),
            Part::Character(place) => self.save_character(place, out),
        }
    }

    fn restore(&mut self, part: Part, from: &mut Reader) -> Result {
        match part {
            Part::Shared => self.farewells.restore(from),
            Part::Character(place) if from.version == 1 => self.restore_version_1(place, from),
            Part::Character(place) => self.restore_character(place, from),
        }
    }

    fn take_over(new: &mut World<'a>, old: &World) {
        for place in old.core.living() {
            let (old_graph, graph) =
                (old.core.crowds[place.crowd].source.graph(), new.core.crowds[place.crowd].source.graph());
            if let (Some(old_graph), Ok((_, from)), Some(graph), Ok((_, to))) =
                (old_graph, old.graph_state(place), graph, new.graph_state_mut(place))
            {
                migrate(old_graph, from, graph, to);
                new.take_over_matchers(old, place);
                new.take_over_slots(old, place, |_| true, false);
                new.take_over_inputs(old, place);
            }
        }
        new.take_over_ranges(old);
    }
}

impl Animation<'_> {
    pub(crate) fn root_motion_mode(&self, crowd: usize) -> RootMotionMode {
        self.crowds[crowd].root_motion
    }

    pub(crate) fn matches_motion(&self, crowd: usize) -> bool {
        self.crowds[crowd].shape.matches
    }
}

impl AnimationCells<'_> {
    /// `None` unless the crowd's graph warps a gait.
    #[inline(always)]
    pub(crate) fn gait(&self, index: usize) -> Option<&Gait> {
        let graph = self.options.graph.filter(|graph| !graph.gait_warps.is_empty())?;
        gait(StateView::new(graph, self.states.row(index))?.steering)
    }
}

impl<'a> Options<'a> {
    fn of(def: &CrowdDef<'_, 'a>) -> Self {
        let fires_events = def.events_needed() > 0 || def.has_emitters();
        let reports = def.root_motion != RootMotionMode::Off
            || fires_events
            || def.shape().is_some_and(|shape| shape.warps)
            || def.ground_slots() > 0
            || curves::rows_needed(def) > 0;
        Self {
            graph: def.graph_tables(),
            shape: def.shape().unwrap_or_default(),
            root_motion: def.root_motion,
            transition_rows: def.transition_rows().iter().sum(),
            moving_transition_rows: def.transition_rows()[0],
            moves_fixed_part: def.moves_fixed_part(),
            fires_events,
            carriers: momentum::carriers(def.source().skeleton()),
            reports,
            keeps_changes: def.inertializes() || def.inertializes_root(),
            is_short_of_places: (1..def.capacity).contains(&def.max_transitions),
            has_automatic_events: def.max_events == CrowdDef::AUTOMATIC,
        }
    }
}
