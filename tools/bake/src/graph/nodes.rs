//! Lays nodes out depth first. A named node is copied into each place that plays it.

use sinew_formats::ClipKind;
use sinew_formats::records::{
    InputRecord, MAX_GRAPH_DEPTH, NO_INDEX, NodeKind as Stored, NodeRecord, PlayerRecord, Span, Term,
};
use sinew_source::fields::clip_kind;
use sinew_source::graph::{Node, NodeKind, Origin, Text};
use sinew_source::{Clip, Result};

use super::expression::{Use, constant};
use super::summary::Summary;
use super::sync::Timing;
use super::tables::{extend, push};
use super::{Compiler, seconds};

/// What the nodes above hand down.
#[derive(Clone)]
pub(super) struct Context<'a> {
    pub depth: usize,
    /// For the next node that isn't only a speed or a mirror.
    pub name: Option<&'a str>,
    /// The nearest name above.
    pub label: &'a str,
    /// Whether it always has all the weight of its sum.
    pub sole: bool,
    /// Whether it is a layer itself, with no node in between.
    pub is_layer: bool,
    /// The product of the constant speeds.
    pub speed: f64,
    /// Whether it is always mirrored.
    pub mirrored: bool,
    pub timing: Timing,
}

impl<'a> Context<'a> {
    pub fn root() -> Self {
        Self {
            depth: 0,
            name: None,
            label: "",
            sole: true,
            is_layer: false,
            speed: 1.0,
            mirrored: false,
            timing: Timing::default(),
        }
    }

    /// For the inputs of the node that this is for.
    pub fn below(&self, sole: bool) -> Self {
        Self { depth: self.depth + 1, name: None, sole, is_layer: false, ..self.clone() }
    }

    /// The real seconds that a fade of `duration` takes under the constant speeds.
    pub fn duration(&self, duration: f64, origin: &Origin) -> Result<f32> {
        seconds(duration, origin).and_then(|_| seconds(duration / self.speed.abs(), origin))
    }

    pub fn named(&self, name: &'a str) -> Self {
        Self { name: Some(name), label: name, ..self.clone() }
    }
}

impl<'a> Compiler<'a> {
    /// The index that the next node will have.
    pub(super) fn next_node(&self) -> u16 {
        self.tables.nodes.len() as u16
    }

    pub(super) fn node(&mut self, node: &'a Node, above: &Context<'a>) -> Result<Summary> {
        let first: u16 = self.next_node();
        let summary: Summary = self.timed(node, above)?;
        self.warps(node, first)?;
        Ok(summary)
    }

    /// The node without its warps.
    fn timed(&mut self, node: &'a Node, above: &Context<'a>) -> Result<Summary> {
        let mut context: Context =
            node.name.as_deref().map_or_else(|| above.clone(), |name| above.named(name));
        context.timing = self.timing(node, &context)?;
        let Some(text) = &node.speed else { return self.mirrored(node, &context) };
        let value: Term = self.expression(text, Use::Number)?;
        if let Some(speed) =
            constant(value).filter(|speed| (1e-3..=1e3).contains(&(context.speed * f64::from(*speed)).abs()))
        {
            return self.mirrored(node, &Context { speed: context.speed * f64::from(speed), ..context });
        }
        let inner = Context { name: context.name.take(), ..context.below(context.sole) };
        self.record_node(Stored::Speed, &node.origin, &context, |compiler, record| {
            record.value = value;
            compiler.mirrored(node, &inner)
        })
    }

    /// Writes a node before its descendants, which `fill` compiles.
    pub(super) fn record_node(
        &mut self,
        kind: Stored,
        origin: &Origin,
        context: &Context,
        fill: impl FnOnce(&mut Self, &mut NodeRecord) -> Result<Summary>,
    ) -> Result<Summary> {
        if context.depth >= MAX_GRAPH_DEPTH {
            return Err(origin.error(format!("nodes can nest only {MAX_GRAPH_DEPTH} deep")));
        }
        let name = self.tables.name(context.name.unwrap_or_default());
        let mut record =
            NodeRecord { kind: kind as u8, depth: context.depth as u8, name, ..NodeRecord::default() };
        let index: u16 = push(&mut self.tables.nodes, record, origin)?;
        let summary: Summary = fill(self, &mut record)?;
        self.tables.nodes[usize::from(index)] = NodeRecord { end: self.next_node(), ..record };
        Ok(summary)
    }

    /// The node without its speed and mirror.
    pub(super) fn bare(&mut self, node: &'a Node, context: &Context<'a>) -> Result<Summary> {
        let origin: &Origin = &node.origin;
        match &node.kind {
            NodeKind::Empty => self.record_node(Stored::Empty, origin, context, |_, _| {
                Ok(Summary { may_be_empty: true, ..Summary::default() })
            }),
            NodeKind::Play(name) => self.play(name, context),
            NodeKind::Clip(name) => self.clip(self.find_clip(name, false)?, &name.origin, context),
            NodeKind::Blend(inputs) => self.blend(inputs, origin, context),
            NodeKind::Space { by, samples } => self.space(by, samples, origin, context),
            NodeKind::Select { by, options, fade } => self.select(by, options, fade, origin, context),
            NodeKind::Machine(machine) => self.machine(machine, origin, context),
            NodeKind::Layers(base, layers) => self.layers(base, layers, origin, context),
            NodeKind::Slot(name) => self.slot(name, context),
            NodeKind::Input(name) => self.pose_input(name, context),
            NodeKind::Match(matching) => self.matching(matching, &node.origin, context),
        }
    }

    pub(super) fn play(&mut self, name: &'a Text, context: &Context<'a>) -> Result<Summary> {
        let Some(&node) = self.named.get(&*name.text) else {
            return self.clip(self.find_clip(name, true)?, &name.origin, context);
        };
        if let Some(first) = self.open.iter().position(|open| *open == name.text) {
            let cycle: String = self.open[first..].join(" -> ");
            let error = name
                .origin
                .error(format!("these nodes play each other in a cycle: {cycle} -> {}", name.text));
            let is_clip: bool = self.find_clip(name, false).is_ok();
            return Err(if is_clip {
                error.with_help(format!("for the clip, write clip = {:?}", name.text))
            } else {
                error
            });
        }
        if self.open.len() >= MAX_GRAPH_DEPTH {
            return Err(name.origin.error(format!("nodes can nest only {MAX_GRAPH_DEPTH} deep")));
        }
        self.used.insert(&name.text);
        self.open.push(&name.text);
        let summary = self.node(node, &context.named(&name.text));
        self.open.pop();
        summary
    }

    pub(super) fn find_clip(&self, name: &Text, or_node: bool) -> Result<usize> {
        let clips = self.character.clips.iter().map(|clip| clip.name.as_str());
        let nodes = self.graph.nodes.iter().filter(|_| or_node).map(|(name, _)| name.text.as_str());
        name.index_in(if or_node { "clip or node" } else { "clip" }, clips.chain(nodes))
    }

    fn clip(&mut self, index: usize, origin: &Origin, context: &Context) -> Result<Summary> {
        let clip: &Clip = &self.character.clips[index];
        self.record_node(Stored::Clip, origin, context, |compiler, record| {
            let player = PlayerRecord {
                period: clip.duration,
                pace: 1.0 / context.speed.abs(),
                clip: index as u16,
                clock: NO_INDEX,
                reverse: (context.speed < 0.0).into(),
                ..PlayerRecord::default()
            };
            record.detail = push(&mut compiler.tables.players, player, origin)?;
            let one_shot: bool =
                clip.duration > 0.0 && compiler.give_clock(record.detail, clip, origin, context)?;
            let kind: ClipKind = clip_kind(&clip.kind);
            Ok(Summary { kind: Some(kind), commands: 1, one_shot, ..Summary::default() })
        })
    }

    fn blend(
        &mut self,
        inputs: &'a [(Node, Text)],
        origin: &Origin,
        context: &Context<'a>,
    ) -> Result<Summary> {
        let inner: Context = self.in_step(context, origin);
        self.record_node(Stored::Blend, origin, context, |compiler, record| {
            let (mut records, mut terms) = (Vec::new(), Vec::new());
            for (node, text) in inputs {
                let weight: Term = compiler.expression(text, Use::Weight)?;
                if constant(weight).is_some_and(|weight| weight < 0.0) {
                    return Err(text.origin.error("a weight can't be negative"));
                }
                records.push(InputRecord { weight, ..compiler.input(node, &inner, &mut terms)? });
            }
            record.items = compiler.store_inputs(&records, origin)?;
            let sum = Summary::of_any(terms.len(), &terms)?;
            let has_weight: bool = records.iter().any(|input| constant(input.weight) > Some(0.0));
            Ok(Summary { may_be_empty: sum.may_be_empty || !has_weight, ..sum })
        })
    }

    /// Compiles one input of a blend or a space, and adds it to `terms`.
    pub(super) fn input(
        &mut self,
        node: &'a Node,
        context: &Context<'a>,
        terms: &mut Vec<(Summary, &'a Origin)>,
    ) -> Result<InputRecord> {
        let index: u16 = self.next_node();
        terms.push((self.node(node, context)?, &node.origin));
        let record: &NodeRecord = &self.tables.nodes[usize::from(index)];
        let player: u16 = if record.kind == Stored::Clip as u8 { record.detail } else { NO_INDEX };
        Ok(InputRecord { node: index, player, bias: 1.0, ..InputRecord::default() })
    }

    pub(super) fn store_inputs(&mut self, inputs: &[InputRecord], origin: &Origin) -> Result<Span> {
        if inputs.is_empty() {
            return Err(origin.error("this node has no inputs"));
        }
        extend(&mut self.tables.inputs, inputs, origin)
    }
}
