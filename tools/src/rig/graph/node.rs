//! A node is a name, or a table with one key that says what it is.

use super::machine::{self, FADE_KEYS};
use super::{Kind, Table, Value, matching};
use crate::Result;
use crate::source::Character;
use crate::source::graph::{Inertialize, Layer, Node, NodeKind, Playback, SyncGroup};

/// Each kind's own key, and the others that go with it. Select nodes and machines also take [`FADE_KEYS`].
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
    ("match", &matching::KEYS),
];

/// The keys that any node can have.
#[rustfmt::skip]
const COMMON: [&str; 12] = [
    "name", "speed", "mirror", "sync", "playback", "start", "phase", "inertialize", "durations", "stride", "direction",
    "distance",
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
            let keys: Vec<&str> = KINDS.iter().flat_map(|it| it.1.iter().copied().chain([it.0])).collect();
            let table = value.table(&[&keys, &COMMON[..], &FADE_KEYS, extra].concat())?;
            if entries.iter().all(|(key, _)| matches!(key.str(), Ok("last" | "weight" | "at"))) {
                return Ok((plain(NodeKind::Empty), Some(table)));
            }
            let help = format!("give it one of the keys {}", KINDS.map(|it| it.0).join(", "));
            return Err(value.error("this node doesn't say what it plays").with_help(help));
        };
        if let Some((key, second)) = kinds.next() {
            return Err(key.error(format!("a node can't have both {kind:?} and {:?}", second.0)));
        }
        let fades: &[&str] = if matches!(kind, "select" | "states") { &FADE_KEYS[..3] } else { &[] };
        let table = value.table(&[&[kind], own, fades, extra, &COMMON].concat())?;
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
            let (node, table) = self.item(input, &["weight"])?;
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
            let (node, table) = self.item(sample, &["at"])?;
            let at = table.and_then(|table| table.get("at"));
            Ok((node, at.map(|at| at.list().iter().map(Value::number).collect()).transpose()?))
        });
        let samples = samples.collect::<Result<_>>()?;
        Ok(NodeKind::Space { by: by.list().iter().map(Value::expression).collect::<Result<_>>()?, samples })
    }

    fn layer(&mut self, value: &Value) -> Result<Layer> {
        let (node, table) = self.item(value, &["weight", "mask", "mode", "root_motion"])?;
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
