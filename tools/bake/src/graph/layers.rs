//! Layers and mirrors.

use sinew_formats::ClipKind;
use sinew_formats::records::{GateRecord, LayerMode, LayerRecord, NO_INDEX, NodeKind as Stored, Term};
use sinew_source::Result;
use sinew_source::edit::Mirror;
use sinew_source::graph::{Inertialize, Layer, Node, Origin};

use super::Compiler;
use super::expression::{Use, constant};
use super::nodes::Context;
use super::summary::Summary;
use super::tables::{extend, push};

impl<'a> Compiler<'a> {
    pub(super) fn layers(
        &mut self,
        base: &'a Node,
        layers: &'a [Layer],
        origin: &Origin,
        context: &Context<'a>,
    ) -> Result<Summary> {
        let inner: Context = context.below(true).apart();
        self.record_node(Stored::Layers, origin, context, |compiler, record| {
            let mut sum: Summary = compiler.node(base, &inner)?.whole();
            if sum.is_additive() {
                return Err(base.origin.error("the base of layers can't be additive"));
            }
            let mut records: Vec<LayerRecord> = Vec::new();
            for layer in layers {
                let node: u16 = compiler.next_node();
                let own: Summary =
                    compiler.node(&layer.node, &Context { is_layer: true, ..inner.clone() })?;
                records.push(LayerRecord { node, ..compiler.layer(layer, own, context)? });
                (sum.commands, sum.poses) = (sum.commands + own.commands + 1, sum.poses.max(2 + own.poses));
            }
            record.items = extend(&mut compiler.tables.layers, &records, origin)?;
            Ok(Summary {
                kind: Some(ClipKind::Pose),
                commands: sum.commands + usize::from(!context.sole),
                ..sum
            })
        })
    }

    fn layer(&mut self, layer: &Layer, plays: Summary, context: &Context) -> Result<LayerRecord> {
        let origin: &Origin = &layer.node.origin;
        match layer.additive.filter(|&additive| plays.kind.is_some() && additive != plays.is_additive()) {
            Some(true) => {
                let error = origin.error("this layer is added, but its clips aren't additive");
                return Err(
                    error.with_help("give each of them additive = \"local\" or \"mesh\" under [clips]")
                );
            }
            Some(false) => return Err(origin.error("this layer is an overlay, but its clips are additive")),
            None => {}
        }
        let mode = match plays.kind {
            Some(ClipKind::Additive) => LayerMode::Additive,
            Some(ClipKind::MeshAdditive) => LayerMode::MeshAdditive,
            _ if layer.in_mesh_space => LayerMode::MeshOverlay,
            _ => LayerMode::Overlay,
        };
        let weight = layer.weight.as_ref().map(|weight| self.expression(weight, Use::Weight)).transpose()?;
        Ok(LayerRecord {
            weight: weight.unwrap_or(Term::constant(1.0)),
            root_motion: layer.root_motion.unwrap_or(!plays.is_additive() && layer.mask.is_none()).into(),
            gate: self.gate(layer.inertialize.as_ref(), origin, context)?,
            mode: mode as u8,
            mask: self.mask(layer.mask.as_ref())?,
            ..LayerRecord::default()
        })
    }

    /// The node without its speed.
    pub(super) fn mirrored(&mut self, node: &'a Node, context: &Context<'a>) -> Result<Summary> {
        let Some(text) = &node.mirror else { return self.bare(node, context) };
        let value: Term = self.expression(text, Use::Bool)?;
        if constant(value) == Some(0.0) {
            return self.bare(node, context);
        }
        self.need_mirror(&text.origin)?;
        let mirrored: bool = context.mirrored != constant(value).is_some();
        let inner = Context { name: context.name, mirrored, ..context.below(context.sole) };
        self.record_node(
            Stored::Mirror,
            &node.origin,
            &Context { name: None, ..context.clone() },
            |compiler, record| {
                (record.value, record.detail) =
                    (value, compiler.gate(node.inertialize.as_ref(), &node.origin, context)?);
                let input: Summary = compiler.bare(node, &inner)?;
                if input.is_additive() {
                    let error = text.origin.error("additive clips can't be mirrored on their own in a graph");
                    return Err(error.with_help(
                        "mirror the layers that hold them, or bake mirrored clips under [clips]",
                    ));
                }
                Ok(Summary { commands: input.commands + 2, poses: input.poses + 2, ..input })
            },
        )
    }

    pub(super) fn need_mirror(&mut self, origin: &Origin) -> Result<&Mirror> {
        let skeleton = &self.character.skeleton;
        let mirror = self
            .mirror
            .get_or_insert_with(|| self.graph.mirror.clone().unwrap_or_else(|| Mirror::of(skeleton)));
        let fits = |partners: Vec<usize>, count: usize| {
            partners.len() == count && partners.iter().all(|&partner| partner < count)
        };
        let whole: bool =
            fits(mirror.joints.iter().map(|joint| joint.partner).collect(), skeleton.joints.len())
                && fits(mirror.curves.clone(), skeleton.curves.len());
        if whole && mirror.axis < 3 {
            Ok(mirror)
        } else {
            Err(origin.error("the graph's mirror is for another skeleton"))
        }
    }

    fn gate(&mut self, inertialize: Option<&Inertialize>, origin: &Origin, context: &Context) -> Result<u16> {
        let Some(Inertialize { duration, durations }) = inertialize else { return Ok(NO_INDEX) };
        self.record.inertializes = 1;
        let (duration, durations) = (context.duration(*duration, origin)?, self.mask(durations.as_ref())?);
        let gate = GateRecord { duration, value: self.new_values(1, origin)?, durations, reserved: 0 };
        push(&mut self.tables.gates, gate, origin)
    }
}
