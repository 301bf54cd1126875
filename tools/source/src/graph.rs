//! An animation graph as its author wrote it. It refers to clips, masks, nodes and parameters by
//! name, and the baker checks and compiles it. `docs/graphs.md` says what each part does.

use std::fmt::{self, Display};
use std::ops::Range;
use std::sync::Arc;

pub use sinew_runtime::{ParameterKind, Playback};

use super::matching::Matching;
use super::mirror::Mirror;
use crate::Error;

/// A whole graph.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Graph {
    /// In pack order.
    pub parameters: Vec<Parameter>,
    /// What makes the pose.
    pub root: Node,
    /// Nodes that others play by name.
    pub nodes: Vec<(Text, Node)>,
    /// How mirror nodes swap left and right, if not as [`Mirror::of`] finds.
    pub mirror: Option<Mirror>,
}

/// Where something was written, so that a mistake in it can show its line. All are equal.
#[derive(Clone, Default)]
pub struct Origin(pub Option<Arc<Blame>>);

/// Makes an error at an origin, or at some bytes of the text there.
pub(crate) type Blame = dyn Fn(Option<Range<usize>>, String) -> Error + Send + Sync;

impl Origin {
    /// An error that points to where this was written.
    pub fn error(&self, cause: impl Display) -> Error {
        self.error_within(None, cause)
    }

    /// The same for some bytes of a text.
    pub fn error_within(&self, bytes: Option<Range<usize>>, cause: impl Display) -> Error {
        match &self.0 {
            Some(blame) => blame(bytes, cause.to_string()),
            None => Error::new(cause).at("graph"),
        }
    }
}

impl PartialEq for Origin {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl fmt::Debug for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Origin")
    }
}

/// A name or an expression.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Text {
    /// As it was written.
    pub text: String,
    /// Where.
    pub origin: Origin,
}

impl From<&str> for Text {
    fn from(text: &str) -> Self {
        Self { text: text.into(), origin: Origin::default() }
    }
}

/// One number through which the host drives the graph.
#[derive(Clone, Debug, PartialEq)]
pub struct Parameter {
    /// Letters, digits and `_`.
    pub name: Text,
    /// What it holds.
    pub kind: ParameterKind,
    /// 0 or 1 for a bool.
    pub default: f64,
    /// The values that it is expected to take, for tools.
    pub range: [f64; 2],
    /// The seconds in which a float covers nine tenths of a change; 0 for none.
    pub smoothing: f64,
    /// The seconds for which a trigger waits to be taken.
    pub hold: f64,
}

impl Parameter {
    /// One that starts at 0 and isn't smoothed.
    pub fn new(name: impl Into<Text>, kind: ParameterKind) -> Self {
        Self { name: name.into(), kind, default: 0.0, range: [0.0, 1.0], smoothing: 0.0, hold: 0.0 }
    }
}

/// A source of poses, and how all under it plays.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Node {
    /// What it does.
    pub kind: NodeKind,
    /// By which the host can find a node that is written in place.
    pub name: Option<String>,
    /// An expression: how many times as fast it plays.
    pub speed: Option<Text>,
    /// A condition under which left and right are swapped.
    pub mirror: Option<Text>,
    /// Smooths over a change of `mirror`.
    pub inertialize: Option<Inertialize>,
    /// Which clips share a clock.
    pub sync: Option<SyncGroup>,
    /// Clamp, loop or ping-pong, in place of what the clips were baked as.
    pub playback: Option<Playback>,
    /// The phase at which its clips start, from 0 to 1.
    pub start: Option<f64>,
    /// An expression that gives its clips' phase, in place of a clock.
    pub phase: Option<Text>,
    /// An expression: what the length of its steps is multiplied by.
    pub stride: Option<Text>,
    /// An expression: the degrees by which its travel is turned to the left.
    pub direction: Option<Text>,
    /// For a clip, an expression that is read as it starts: how far away it is to end.
    pub distance: Option<Text>,
    /// Where it was written.
    pub origin: Origin,
}

impl From<NodeKind> for Node {
    fn from(kind: NodeKind) -> Self {
        Self { kind, ..Self::default() }
    }
}

/// What a [`Node`] does.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum NodeKind {
    /// No pose: a layer loses that much weight, and anything else takes the rest pose.
    #[default]
    Empty,
    /// The node with this name, or else the clip.
    Play(Text),
    /// The clip with this name.
    Clip(Text),
    /// Inputs, each with an expression for its share of the total.
    Blend(Vec<(Node, Text)>),
    /// A blend space.
    Space {
        /// An expression for each of its one or two coordinates.
        by: Vec<Text>,
        /// Each with its position, or with none to lie at its clip's velocity.
        samples: Vec<(Node, Option<Vec<f64>>)>,
    },
    /// One of several.
    Select {
        /// An expression for its index.
        by: Text,
        /// What there is to choose from.
        options: Vec<Node>,
        /// How one gives way to another.
        fade: Fade,
    },
    /// A state machine.
    Machine(Machine),
    /// A base, and layers over it in order.
    Layers(Box<Node>, Vec<Layer>),
    /// Whatever clip the host plays in the slot with this name.
    Slot(Text),
    /// The pose that the host gives to the input with this name.
    Input(Text),
    /// The frames of some clips that best follow a controller.
    Match(Box<Matching>),
}

/// Which clips share a clock.
#[derive(Clone, Debug, PartialEq)]
pub enum SyncGroup {
    /// None of those under the node.
    None,
    /// All under the node.
    Own,
    /// All under any node with this group.
    Named(String),
}

/// States, and the ways between them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Machine {
    /// At least one.
    pub states: Vec<State>,
    /// Where it starts, if not in the first.
    pub entry: Option<Text>,
    /// Of those with one priority, the earlier is tried first.
    pub transitions: Vec<Transition>,
    /// How it changes over when the host sets its state.
    pub fade: Fade,
    /// Whether entering and leaving its states are events.
    pub events: bool,
}

/// One state of a machine.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct State {
    /// Unique in its machine.
    pub name: Text,
    /// What it plays.
    pub node: Node,
    /// Whether its progress is also that of a state that holds its machine. By default, if no
    /// transition names it as a source.
    pub last: Option<bool>,
}

/// One way between states.
#[derive(Clone, Debug, PartialEq)]
pub struct Transition {
    /// The states that it leaves. `*` is any but its target.
    pub from: Vec<Text>,
    /// Its target.
    pub to: Text,
    /// Its condition.
    pub when: Option<Text>,
    /// The cycles that the state must have played first.
    pub exit_time: f64,
    /// Higher is tried first.
    pub priority: i16,
    /// If not, only a higher priority can interrupt it. Default `true`.
    pub interruptible: bool,
    /// How the pose changes over.
    pub fade: Fade,
}

impl Default for Transition {
    fn default() -> Self {
        let (from, to, fade) = Default::default();
        Self { from, to, when: None, exit_time: 0.0, priority: 0, interruptible: true, fade }
    }
}

/// How one pose gives way to another. The default is a cut.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Fade {
    /// In seconds.
    pub duration: f64,
    /// What the old pose does meanwhile.
    pub kind: FadeKind,
    /// How a cross-fade's weight follows its time.
    pub curve: FadeCurve,
    /// For inertialization, a mask that scales each joint's duration.
    pub durations: Option<Text>,
}

/// What the old pose does during a [`Fade`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum FadeKind {
    /// It plays on.
    #[default]
    Smooth,
    /// Its clocks stop.
    Frozen,
    /// It is dropped, and its offset from the new pose decays.
    Inertialize,
    /// It is dropped, and its last pose coasts on as it fades.
    Dead,
}

/// How a cross-fade's weight follows its time.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum FadeCurve {
    /// In proportion.
    Linear,
    /// By smoothstep.
    #[default]
    Ease,
    /// A cubic from (0, 0) to (1, 1), by x and y of its two inner control points.
    Bezier([f64; 4]),
}

/// Inertialization when something is switched on or off.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Inertialize {
    /// In seconds.
    pub duration: f64,
    /// A mask that scales each joint's duration.
    pub durations: Option<Text>,
}

/// One layer over a base. It is added if its clips are additive, in the space that they were baked for.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Layer {
    /// What it plays.
    pub node: Node,
    /// An expression; 1 by default.
    pub weight: Option<Text>,
    /// The joints and curves that it covers; all by default.
    pub mask: Option<Text>,
    /// Whether its clips must be additive, or mustn't be.
    pub additive: Option<bool>,
    /// Whether it overlays rotations in model space, so that it faces the same way however the base turns.
    pub in_mesh_space: bool,
    /// Whether it supplies root motion. By default, if it has no mask and isn't additive.
    pub root_motion: Option<bool>,
    /// Smooths over its weight leaving or reaching 0.
    pub inertialize: Option<Inertialize>,
}

impl Text {
    /// The place of this name among `names`, which are those of each `what`.
    pub fn index_in<'a>(
        &self,
        what: &str,
        names: impl Iterator<Item = &'a str> + Clone,
    ) -> crate::Result<usize> {
        names.clone().position(|name| name == self.text).ok_or_else(|| {
            self.origin
                .error(format!("there is no {what} named {:?}", self.text))
                .with_suggestion(&self.text, names)
        })
    }
}
