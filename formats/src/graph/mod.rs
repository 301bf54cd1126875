//! The animation graph: flat tables that every character of a pack shares.

mod check;
mod expression;
mod host;
mod machine;
pub(crate) mod matching;
mod mirror;
mod node;
mod parameter;
mod space;
mod warp;

use bytemuck::{Pod, Zeroable};

pub use self::expression::{MAX_EXPRESSION_STACK, MAX_EXPRESSION_TERMS, Operator, Term};
pub use self::host::{MAX_PORTS, PoseInputRecord, ReporterRecord, SlotRecord};
pub use self::machine::{Blend, BlendMode, Easing, StateRecord, SwitchRecord, TransitionRecord};
use self::matching::MatchingTables;
pub use self::mirror::{MirrorJoint, MirrorRecord, MirrorSource};
pub use self::node::{
    ClockMode, ClockRecord, EdgeRecord, GateRecord, InputRecord, LayerMode, LayerRecord, NodeKind,
    NodeRecord, PlayerRecord, SpaceRecord, SyncPoint, TriangleRecord,
};
pub use self::parameter::{Parameter, ParameterKind, ParameterRecord, UpkeepRecord};
pub use self::space::{BlendSpace, SpaceSample};
pub use self::warp::{DistanceLeft, GaitWarpRecord, StopRecord};
use crate::container::Sections;
use crate::error::{PackError, corrupt};
use crate::layout::Row;
use crate::names::Names;
use crate::section::{Record, Span, Tag};

/// The deepest that nodes can nest.
pub const MAX_GRAPH_DEPTH: usize = 32;
/// The most records in any one table that 16 bits index.
pub const MAX_GRAPH_RECORDS: usize = 65_534;
/// The most steps in the cycle of a sync group.
pub const MAX_SYNC_STEPS: usize = 256;
/// A 16-bit index that points to nothing.
pub const NO_INDEX: u16 = u16::MAX;
/// An 8-bit mask index that stands for every joint.
pub const NO_MASK: u8 = u8::MAX;

/// What a pack says of its graph as a whole. There is at most one.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct GraphRecord {
    /// The [`UpkeepRecord`]s of the smoothed parameters.
    pub smoothed: Span,
    /// The [`UpkeepRecord`]s of the triggers.
    pub triggers: Span,
    /// The floats that a character keeps: one per parameter, then those of smoothing and gates.
    pub values: u16,
    /// The most pose commands that one update emits.
    pub commands: u8,
    /// The most poses that those commands hold at once.
    pub poses: u8,
    /// 1 if anything in it can ask for inertialization, or 0.
    pub inertializes: u32,
}

impl Record for GraphRecord {
    const TAG: Tag = Tag(*b"GRPH");
}

/// The tables of a graph. Node 0 is the root.
#[derive(Clone, Copy)]
#[allow(missing_docs, reason = "each table is described by its record")]
pub struct GraphTables<'a> {
    pub record: &'a GraphRecord,
    pub parameters: &'a [ParameterRecord],
    pub upkeep: &'a [UpkeepRecord],
    pub terms: &'a [Term],
    pub nodes: &'a [NodeRecord],
    pub inputs: &'a [InputRecord],
    pub players: &'a [PlayerRecord],
    pub clocks: &'a [ClockRecord],
    pub sync_points: &'a [SyncPoint],
    pub spaces: &'a [SpaceRecord],
    pub triangles: &'a [TriangleRecord],
    pub edges: &'a [EdgeRecord],
    pub layers: &'a [LayerRecord],
    pub gates: &'a [GateRecord],
    pub switches: &'a [SwitchRecord],
    pub states: &'a [StateRecord],
    pub transitions: &'a [TransitionRecord],
    pub slots: &'a [SlotRecord],
    pub pose_inputs: &'a [PoseInputRecord],
    pub reporters: &'a [ReporterRecord],
    pub matching: MatchingTables<'a>,
    pub gait_warps: &'a [GaitWarpRecord],
    pub stops: &'a [StopRecord],
    pub distances_left: &'a [DistanceLeft],
    /// Empty unless the graph mirrors, as are the next two.
    pub mirror_sources: &'a [MirrorSource],
    pub mirror_joints: &'a [MirrorJoint],
    pub mirror_rows: &'a [Row],
    /// The constants of the fixed part. Only a mirroring graph with slots or pose inputs has them.
    pub fixed_mirror_rows: &'a [Row],
    pub mirror: Option<&'a MirrorRecord>,
}

/// The animation graph of a pack.
#[derive(Clone, Copy)]
pub struct Graph<'a> {
    tables: GraphTables<'a>,
    names: Names<'a>,
}

impl<'a> Graph<'a> {
    pub(crate) fn read(
        sections: &mut Sections<'a>,
        names: Names<'a>,
        rows: &'a [Row],
    ) -> Result<Option<Self>, PackError> {
        let record = match sections.read::<GraphRecord>()? {
            [] => return Ok(None),
            [record] => record,
            _ => return Err(corrupt::<GraphRecord>(1, "a pack can have only one graph")),
        };
        let mirrors = sections.read::<MirrorRecord>()?;
        let mirror = mirrors.first();
        let tables = GraphTables {
            record,
            parameters: sections.read()?,
            upkeep: sections.read()?,
            terms: sections.read()?,
            nodes: sections.read()?,
            inputs: sections.read()?,
            players: sections.read()?,
            clocks: sections.read()?,
            sync_points: sections.read()?,
            spaces: sections.read()?,
            triangles: sections.read()?,
            edges: sections.read()?,
            layers: sections.read()?,
            gates: sections.read()?,
            switches: sections.read()?,
            states: sections.read()?,
            transitions: sections.read()?,
            slots: sections.read()?,
            pose_inputs: sections.read()?,
            reporters: sections.read()?,
            matching: MatchingTables::read(sections)?,
            gait_warps: sections.read()?,
            stops: sections.read()?,
            distances_left: sections.read()?,
            mirror_sources: sections.read()?,
            mirror_joints: sections.read()?,
            mirror_rows: mirror.map_or(&[], |mirror| mirror.constants.of(rows)),
            fixed_mirror_rows: mirrors.get(1).map_or(&[], |mirror| mirror.constants.of(rows)),
            mirror,
        };
        Ok(Some(Self { tables, names }))
    }

    /// What the host can set, in the order of the rig file.
    pub fn parameters(&self) -> impl ExactSizeIterator<Item = Parameter<'a>> + use<'a> {
        let names = self.names;
        self.tables.parameters.iter().map(move |record| record.view(names))
    }

    /// The index of the parameter with this name.
    pub fn find_parameter(&self, name: &str) -> Option<usize> {
        self.parameters().position(|parameter| parameter.name == name)
    }

    /// The name of each node, depth first from the root. It is empty for a node written in place.
    pub fn node_names(&self) -> impl ExactSizeIterator<Item = &'a str> + use<'a> {
        let names = self.names;
        self.tables.nodes.iter().map(move |node| names.get(node.name))
    }

    /// The index of the node with this name. Of a node that is used in several places, the first.
    pub fn find_node(&self, name: &str) -> Option<usize> {
        self.node_names().position(|found| found == name && !name.is_empty())
    }

    /// The states of a state machine or the options of a select node. Other nodes have none.
    pub fn state_names(&self, node: usize) -> impl ExactSizeIterator<Item = &'a str> + use<'a> {
        let switch = self.tables.nodes.get(node).filter(|node| node.is_switch());
        let names = self.names;
        let states = switch.map_or(&[][..], |node| node.items.of(self.tables.states));
        states.iter().map(move |state| names.get(state.name))
    }

    /// The index, within `node`, of the state with this name.
    pub fn find_state(&self, node: usize, name: &str) -> Option<usize> {
        self.state_names(node).position(|found| found == name)
    }

    #[doc(hidden)]
    #[inline]
    pub fn tables(&self) -> &GraphTables<'a> {
        &self.tables
    }

    #[doc(hidden)]
    pub fn text(&self, span: Span) -> &'a str {
        self.names.get(span)
    }
}

/// Declares an enum that is stored as a number, with the way back from that number.
macro_rules! stored_enum {
    ($(#[$meta:meta])* $name:ident: $number:ty { $($(#[$doc:meta])* $variant:ident = $code:literal,)* }) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        $(#[$meta])*
        pub enum $name { $($(#[$doc])* $variant = $code,)* }

        impl $name {
            #[doc(hidden)]
            #[inline(always)]
            pub fn from_code(code: $number) -> Option<Self> {
                match code {
                    $($code => Some(Self::$variant),)*
                    _ => None,
                }
            }
        }
    };
}
use stored_enum;
