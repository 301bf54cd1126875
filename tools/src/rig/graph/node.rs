//! A node is a name, or a table with one key that says what it is.

use super::machine::{self, FADE_KEYS};
use super::{Kind, Table, Value, matching};
use crate::Result;
use crate::rig::keys::keys;
use crate::source::Character;
use crate::source::graph::{Inertialize, Layer, Node, NodeKind, Playback, SyncGroup};

keys! {
    /// Wherever a node is expected, write the name of a clip or of another node, or a table. Exactly one of
    /// the first ten keys says what the node plays. An empty table plays nothing.
    pub(super) static KEYS as "A node" in "graphs.md" with COMMON, FADE_KEYS, matching::KEYS {
        /// Plays the node with this name, or else the clip with this name.
        play: Text,
        /// Plays the clip with this name.
        clip: Text,
        /// Blends these nodes. Each has a `weight`, or with `by` they are spread evenly from 0 to 1.
        blend: List(&Any(&[Text, Of(&INPUT_KEYS)])),
        /// A blend space: blends the nodes that lie nearest to the point `by`.
        space: List(&Any(&[Text, Of(&SAMPLE_KEYS)])),
        /// Plays one of these nodes: the one whose number is `by`, counted from 0.
        select: List(&Any(&[Text, Of(&KEYS)])),
        /// A state machine, with a node for each state.
        states: Each(&Any(&[Text, Of(&machine::STATE_KEYS)])),
        /// Plays these nodes over `base`, in order.
        layers: List(&Any(&[Text, Of(&LAYER_KEYS)])),
        /// A slot of this name, which plays whichever clip the game picks.
        slot: Text,
        /// An input of this name, which plays a pose that the game supplies.
        input: Text,
        /// Motion matching on these clips, by name or pattern.
        match: Names,
        /// For `blend`, `space` and `select`: what chooses. A space takes one or two expressions.
        by: List(&Expression),
        /// For `layers`, `slot` and `input`: the node that plays underneath.
        base: Any(&[Text, Of(&KEYS)]),
        /// For `states`: the state that the machine starts in.
        entry: Text => "The first state",
        /// For `states`: the ways from one state to another.
        transitions: List(&Of(&machine::TRANSITION_KEYS)),
        /// For `states`: fires an event whenever a state is entered or left.
        events: Bool => "`false`",
    }

    /// The keys that any node can have.
    static COMMON {
        /// Lets the game find a node that is written in place. A state's node already has the state's name.
        name: Text,
        /// How many times as fast the node's clips, fades and timers run. A negative speed plays clips
        /// backward.
        speed: Expression => "1",
        /// Swaps left and right while this condition holds.
        mirror: Expression => "`false`",
        /// Keeps the node's clips in step. A name keeps them in step with other nodes that give the same
        /// name.
        sync: Any(&[Bool, Text]) => "`true` for a blend or a space",
        /// What a clip does at its end.
        playback: Words(&["clamp", "loop", "ping_pong"]) => r#"`"loop"` for a loop, or else `"clamp"`"#,
        /// The point at which clips start, from 0 to 1.
        start: Number => "0",
        /// Sets how far through its clips the node is, from 0 to 1, in place of a clock. They then give no
        /// events or root motion.
        phase: Expression,
        /// For a layer or a node with `mirror`: the seconds over which switching it on or off is smoothed.
        inertialize: Number,
        /// A mask that multiplies the time that each joint takes to inertialize.
        durations: Text,
        /// Makes steps and travel this many times as long, up to 3.
        stride: Expression => "1",
        /// Turns the legs and the travel by this many degrees. Left is positive.
        direction: Expression => "0",
        /// Makes a stopping clip end after this distance.
        distance: Expression,
    }

    /// One of the nodes in a `blend`.
    static INPUT_KEYS as "An input of a blend" in "graphs.md" with KEYS {
        /// The input's share is its weight divided by the total. Required, unless the blend has `by`.
        weight: Expression,
    }

    /// One of the nodes in a `space`.
    static SAMPLE_KEYS as "A sample of a blend space" in "graphs.md" with KEYS {
        /// Its place in the space: one number or two.
        at: List(&Number) => "Its clip's travel velocity",
    }

    /// One of the nodes in `layers`.
    static LAYER_KEYS as "A layer" in "graphs.md" with KEYS {
        /// How strongly the layer shows, from 0 to 1.
        weight: Expression => "1",
        /// The mask that confines it.
        mask: Text => "Every joint",
        /// `"mesh_overlay"` takes rotations relative to the character, so that an upper body keeps its
        /// facing however the hips turn.
        mode: Words(&["overlay", "mesh_overlay", "add"])
            => r#"`"add"` for additive clips, or else `"overlay"`"#,
        /// Whether the layer moves the character.
        root_motion: Bool => "`true` for an overlay without a mask",
    }
}

/// Each kind's own key, and the others that go with it. Select nodes and machines also take
/// [`FADE_KEYS`], and matching nodes [`matching::KEYS`].
const KINDS: [(&str, &[&str]); 10] = [
    ("play", &[]),
    ("clip", &[]),
    ("blend", &["by"]),
    ("space", &["by"]),
    ("select", &["by"]),
    ("states", &["entry", "transitions", "events"]),
    ("layers", &["base"]),
    ("slot", &["base"]),
    ("input", &["base"]),
    ("match", &[]),
];

pub(super) struct Reader<'r> {
    pub character: &'r Character,
    pub feet: &'r [usize],
    pub matches_motion: bool,
    /// Where the graph first needs a mirror.
    pub first_mirror: Option<Value>,
}

impl Reader<'_> {
    pub fn node(&mut self, value: &Value) -> Result<Node> {
        Ok(self.item(value, &[])?.0)
    }

    /// A node whose table may also hold `extra` keys, which are about its place in its parent.
    pub fn item<'a>(&mut self, value: &'a Value, extra: &[&str]) -> Result<(Node, Option<Table<'a>>)> {
        let plain = |kind: NodeKind| Node { origin: value.origin(), ..kind.into() };
        let entries = match value.kind() {
            Kind::String(_) => return Ok((plain(NodeKind::Play(value.text()?)), None)),
            Kind::Table(entries) => entries,
            _ => return Err(value.expected("the name of a clip or a node, or a table")),
        };
        let mut kinds =
            entries.iter().filter_map(|(key, _)| Some((key, KINDS.iter().find(|it| key.str() == Ok(it.0))?)));
        let Some((_, &(kind, own))) = kinds.next() else {
            let table = value.table(&[&KEYS.names(), extra].concat())?;
            if entries.iter().all(|(key, _)| matches!(key.str(), Ok("last" | "weight" | "at"))) {
                return Ok((plain(NodeKind::Empty), Some(table)));
            }
            let help = format!("give it one of the keys {}", KINDS.map(|it| it.0).join(", "));
            return Err(value.error("this node doesn't say what it plays").with_help(help));
        };
        if let Some((key, second)) = kinds.next() {
            return Err(key.error(format!("a node can't have both {kind:?} and {:?}", second.0)));
        }
        let more: Vec<&str> = match kind {
            "select" | "states" => FADE_KEYS.names(),
            "match" => matching::KEYS.names(),
            _ => Vec::new(),
        };
        debug_assert!(
            [&[kind], own].concat().iter().all(|key| KEYS.own_names().contains(key)),
            "declare it in KEYS"
        );
        let table = value.table(&[&[kind], own, &more, extra, &COMMON.names()].concat())?;
        let node = plain(self.kind(kind, &table)?);
        Ok((self.with_common(node, &table, extra.contains(&"mask"))?, Some(table)))
    }

    fn kind(&mut self, key: &str, table: &Table) -> Result<NodeKind> {
        let value: &Value = table.require(key)?;
        if matches!(key, "blend" | "space" | "select") && value.list().is_empty() {
            return Err(value.expected("at least one input"));
        }
        Ok(match key {
            "play" => NodeKind::Play(value.text()?),
            "clip" => NodeKind::Clip(value.text()?),
            "blend" => self.blend(value.list(), table.get("by"))?,
            "space" => self.space(value.list(), table.require("by")?)?,
            "select" => NodeKind::Select {
                by: table.require("by")?.expression()?,
                options: value.list().iter().map(|option| self.node(option)).collect::<Result<_>>()?,
                fade: machine::fade(table, None)?,
            },
            "states" => NodeKind::Machine(machine::read(self, table)?),
            "match" => NodeKind::Match(Box::new(matching::read(self, table)?)),
            "slot" | "input" => {
                let own = if key == "slot" { NodeKind::Slot } else { NodeKind::Input }(value.text()?);
                let Some(base) = table.get("base") else { return Ok(own) };
                let layer = Layer { node: Node { origin: value.origin(), ..own.into() }, ..Layer::default() };
                NodeKind::Layers(Box::new(self.node(base)?), vec![layer])
            }
            _ => {
                let base: Node = self.node(table.require("base")?)?;
                let layers = value.list().iter().map(|layer| self.layer(layer));
                NodeKind::Layers(Box::new(base), layers.collect::<Result<_>>()?)
            }
        })
    }

    /// With `by`, the inputs lie evenly from 0 to 1. Without, each has a weight.
    fn blend(&mut self, inputs: &[Value], by: Option<&Value>) -> Result<NodeKind> {
        if let Some(by) = by {
            let at = |index: usize| Some(vec![index as f64 / (inputs.len() - 1).max(1) as f64]);
            let samples = inputs.iter().enumerate().map(|(index, input)| Ok((self.node(input)?, at(index))));
            return Ok(NodeKind::Space {
                by: vec![by.expression()?],
                samples: samples.collect::<Result<_>>()?,
            });
        }
        let weighted = inputs.iter().map(|input| {
            let (node, table) = self.item(input, &INPUT_KEYS.own_names())?;
            let weight = table.and_then(|table| table.get("weight")).ok_or_else(|| {
                let help = "write { play = \"walk\", weight = \"walking\" }, or give the blend a `by`";
                input.error("this input has no weight").with_help(help)
            })?;
            Ok((node, weight.expression()?))
        });
        weighted.collect::<Result<_>>().map(NodeKind::Blend)
    }

    fn space(&mut self, samples: &[Value], by: &Value) -> Result<NodeKind> {
        let samples = samples.iter().map(|sample| {
            let (node, table) = self.item(sample, &SAMPLE_KEYS.own_names())?;
            let at = table.and_then(|table| table.get("at"));
            Ok((node, at.map(|at| at.list().iter().map(Value::number).collect()).transpose()?))
        });
        let samples = samples.collect::<Result<_>>()?;
        Ok(NodeKind::Space { by: by.list().iter().map(Value::expression).collect::<Result<_>>()?, samples })
    }

    fn layer(&mut self, value: &Value) -> Result<Layer> {
        let (node, table) = self.item(value, &LAYER_KEYS.own_names())?;
        let Some(table) = table else { return Ok(Layer { node, ..Layer::default() }) };
        let modes = [("overlay", (false, false)), ("mesh_overlay", (false, true)), ("add", (true, false))];
        let (additive, in_mesh_space) = table.read("mode", |mode| mode.choice(&modes))?.unzip();
        Ok(Layer {
            node,
            weight: table.read("weight", Value::expression)?,
            mask: table.read("mask", Value::text)?,
            additive,
            in_mesh_space: in_mesh_space == Some(true),
            root_motion: table.read("root_motion", Value::bool)?,
            inertialize: inertialize(&table)?,
        })
    }

    fn with_common(&mut self, node: Node, table: &Table, is_layer: bool) -> Result<Node> {
        const PLAYBACKS: [(&str, Playback); 3] =
            [("clamp", Playback::Clamp), ("loop", Playback::Loop), ("ping_pong", Playback::PingPong)];
        let mirror: Option<&Value> = table.get("mirror");
        self.first_mirror = self.first_mirror.take().or_else(|| mirror.cloned());
        if let Some(value) = table.get("inertialize").filter(|_| mirror.is_none() && !is_layer) {
            let error = value
                .error("`inertialize` smooths the switching of a layer or a mirror, and this is neither");
            return Err(error.with_help("for transitions, write fade = \"inertialize\""));
        }
        let fades = matches!(node.kind, NodeKind::Select { .. } | NodeKind::Machine(_));
        if let Some(value) = table.get("durations").filter(|_| !fades && table.get("inertialize").is_none()) {
            return Err(value.error("`durations` scales inertialization, and this node has none"));
        }
        Ok(Node {
            name: table.read("name", |name| name.str().map(String::from))?,
            speed: table.read("speed", Value::expression)?,
            mirror: mirror.map(Value::expression).transpose()?,
            inertialize: inertialize(table)?,
            sync: table.read("sync", sync_group)?,
            playback: table.read("playback", |playback| playback.choice(&PLAYBACKS))?,
            start: table.read("start", Value::fraction)?,
            phase: table.read("phase", Value::expression)?,
            stride: table.read("stride", Value::expression)?,
            direction: table.read("direction", Value::expression)?,
            distance: table.read("distance", Value::expression)?,
            ..node
        })
    }
}

fn inertialize(table: &Table) -> Result<Option<Inertialize>> {
    table.read("inertialize", |duration| {
        Ok(Inertialize {
            duration: duration.not_negative()?,
            durations: table.read("durations", Value::text)?,
        })
    })
}

fn sync_group(value: &Value) -> Result<SyncGroup> {
    match value.kind() {
        Kind::Bool(true) => Ok(SyncGroup::Own),
        Kind::Bool(false) => Ok(SyncGroup::None),
        Kind::String(name) => Ok(SyncGroup::Named(name.clone())),
        _ => Err(value.expected("true, false or the name of a group")),
    }
}
