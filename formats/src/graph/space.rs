//! Blend spaces, as a debugger draws them.

use super::{Graph, GraphTables, NodeKind, NodeRecord, Operator, SpaceRecord};

/// A node that blends by a point on a line or in a plane.
#[derive(Clone, Copy)]
pub struct BlendSpace<'a> {
    tables: &'a GraphTables<'a>,
    node: &'a NodeRecord,
    plane: Option<&'a SpaceRecord>,
}

/// One sample of a [`BlendSpace`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SpaceSample {
    /// Where it lies. On a line, only the first number counts.
    pub position: [f32; 2],
    /// The node that it plays.
    pub node: usize,
    /// That node's clip, if it is one.
    pub clip: Option<usize>,
}

impl Graph<'_> {
    /// The node at this index, if it is a blend space.
    pub fn blend_space(&self, node: usize) -> Option<BlendSpace<'_>> {
        let (tables, node) = (&self.tables, self.tables.nodes.get(node)?);
        let plane = match NodeKind::from_code(node.kind)? {
            NodeKind::Line => None,
            NodeKind::Plane => Some(tables.spaces.get(usize::from(node.detail))?),
            _ => return None,
        };
        Some(BlendSpace { tables, node, plane })
    }
}

impl<'a> BlendSpace<'a> {
    /// For each of its one or two axes, the parameter that gives the point, or `None` if an expression does.
    pub fn axes(&self) -> impl Iterator<Item = Option<usize>> + use<'a> {
        let terms = [Some(self.node.value), self.plane.map(|plane| plane.y)].into_iter().flatten();
        terms.map(|term| (term.operator == Operator::Parameter as u16).then_some(term.argument as usize))
    }

    /// What it blends, in the order of their positions.
    pub fn samples(&self) -> impl ExactSizeIterator<Item = SpaceSample> + use<'a> {
        let players = self.tables.players;
        self.node.items.of(self.tables.inputs).iter().map(move |input| SpaceSample {
            position: input.position,
            node: input.node.into(),
            clip: players.get(usize::from(input.player)).map(|player| player.clip.into()),
        })
    }

    /// Three of its samples each. A line has none, and nor has a plane whose samples lie on one.
    pub fn triangles(&self) -> impl ExactSizeIterator<Item = [usize; 3]> + use<'a> {
        let triangles = self.plane.map_or(&[][..], |plane| plane.triangles.of(self.tables.triangles));
        triangles.iter().map(|triangle| triangle.corners.map(usize::from))
    }
}
