//! The part of a graph whose pose one inertialization smooths.
//!
//! Nodes lie depth first and every command knows its node, so a branch is a range of nodes, and its
//! commands are a run that leaves one pose. An operation on a node's pose counts as that node's own.

use bytemuck::{Pod, Zeroable};
use sinew_formats::records::{
    GraphTables, LayerMode, LayerRecord, NO_INDEX, NO_MASK, NodeKind, NodeRecord, Operator,
};

use super::expression::{Scope, tame};

/// A wish for inertialization.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Request {
    /// In seconds; 0 for none.
    pub(crate) duration: f32,
    /// The machine, the mirror or the layer's node that asks. For the host it is none.
    pub(crate) node: u16,
    /// A mask that scales each joint's duration.
    pub(crate) durations: u8,
    pub(crate) flags: u8,
}

impl Request {
    /// A layer asks, and not the node that it plays.
    pub(super) const OF_LAYER: u8 = 1;
    /// It asks for dead blending in place of the quintic.
    pub(crate) const DEAD: u8 = 2;

    pub(crate) fn of_host(duration: f32, durations: u8) -> Self {
        Self { duration, node: NO_INDEX, durations, flags: 0 }
    }

    #[inline]
    pub(crate) fn is_some(self) -> bool {
        self.duration > 0.0
    }

    /// Whether every layer that holds its node supplies root motion.
    pub(crate) fn moves_root(self, graph: &GraphTables) -> bool {
        lineage(graph, self.node.into())
            .filter_map(|(child, parent)| layer_of(graph, parent, child))
            .all(|layer| layer.root_motion > 0.0)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Branch {
    first: u16,
    end: u16,
}

impl Branch {
    /// The final pose.
    pub(crate) const WHOLE: Self = Self { first: 0, end: u16::MAX };

    /// The branch that `request` smooths, and a mask outside which it must change nothing.
    ///
    /// A machine that can play nothing has no pose to smooth, so it takes that of the layer that holds it.
    pub(crate) fn of(graph: &GraphTables, request: Request) -> (Self, u8) {
        let index = usize::from(request.node);
        let Some(node) = graph.nodes.get(index) else { return (Self::WHOLE, NO_MASK) };
        if request.flags & Request::OF_LAYER == 0 && !may_be_empty(graph, index) {
            return (Self { first: request.node + 1, end: node.end }, NO_MASK);
        }
        let is_layers = |parent: usize| graph.nodes[parent].kind == NodeKind::Layers as u8;
        let Some((child, parent)) = lineage(graph, index).find(|&(_, parent)| is_layers(parent)) else {
            return (Self::WHOLE, NO_MASK);
        };
        // A turn in mesh space also changes the local rotations of the joints below the mask.
        let layer = layer_of(graph, parent, child).filter(|it| it.mode < LayerMode::MeshAdditive as u8);
        (Self { first: parent as u16 + 1, end: graph.nodes[child].end }, layer.map_or(NO_MASK, |it| it.mask))
    }

    #[inline]
    pub(crate) fn has(self, node: u16) -> bool {
        (self.first..self.end).contains(&node)
    }

    #[inline]
    pub(crate) fn holds(self, other: Self) -> bool {
        self.first <= other.first && other.end <= self.end
    }

    /// Ascends in the order in which the branches' poses are finished, so inner ones come first.
    #[inline]
    pub(crate) fn order(self) -> (u16, u16) {
        (self.end, !self.first)
    }
}

/// How many times as fast as the character the clocks of `node` run.
pub(crate) fn speed_of(graph: &GraphTables, values: &mut [f32], node: u16) -> f32 {
    let scope = Scope::of(graph, values);
    let above = graph.nodes.get(..=usize::from(node)).unwrap_or_default().iter();
    let speeds = above.filter(|above| above.kind == NodeKind::Speed as u8 && above.end > node);
    speeds.fold(1.0, |speed, above| tame(speed * scope.evaluate(&above.value))).abs()
}

/// Each node from `index` up, with its parent.
fn lineage(graph: &GraphTables, index: usize) -> impl Iterator<Item = (usize, usize)> {
    let with_parent = |child: usize| {
        graph.nodes.get(child)?;
        Some((child, graph.nodes[..child].iter().rposition(|node| usize::from(node.end) > child)?))
    };
    core::iter::successors(with_parent(index), move |&(_, parent)| with_parent(parent))
}

fn layer_of<'g>(graph: &GraphTables<'g>, parent: usize, child: usize) -> Option<&'g LayerRecord> {
    let parent: &NodeRecord = graph.nodes.get(parent).filter(|it| it.kind == NodeKind::Layers as u8)?;
    parent.items.of(graph.layers).iter().find(|layer| usize::from(layer.node) == child)
}

fn may_be_empty(graph: &GraphTables, index: usize) -> bool {
    let Some(node) = graph.nodes.get(index) else { return true };
    let has_weight = || {
        node.items.of(graph.inputs).iter().any(|input| {
            input.weight.operator == Operator::Constant as u16 && f32::from_bits(input.weight.argument) > 0.0
        })
    };
    match NodeKind::from_code(node.kind) {
        Some(NodeKind::Empty | NodeKind::Slot | NodeKind::PoseInput) => true,
        Some(NodeKind::Layers | NodeKind::Match) => false,
        Some(NodeKind::Blend) if !has_weight() => true,
        _ => graph.children(index).any(|child| may_be_empty(graph, child)),
    }
}
