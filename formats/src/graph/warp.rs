//! Nodes whose travel is bent: gaits with another stride or direction, and stops that end on a mark.

use bytemuck::{Pod, Zeroable};

use super::check::{Checked, each, is_length};
use super::{Graph, Term};
use crate::section::{Span, sections};

/// A node whose steps are lengthened or turned.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct GaitWarpRecord {
    /// What the length of each step is multiplied by.
    pub stride: Term,
    /// The degrees by which its travel is turned to the left.
    pub direction: Term,
    /// The node.
    pub node: u32,
}

/// A clip that starts so as to end at a distance.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct StopRecord {
    /// Read when the clip starts.
    pub distance: Term,
    /// Two or more [`DistanceLeft`]s, evenly spaced over the clip.
    pub distances: Span,
    /// The way to the mark from the root, as a unit vector's x and z.
    pub direction: [f32; 2],
    /// The clip's node.
    pub node: u16,
    /// Its [`ClockRecord`](super::ClockRecord).
    pub clock: u16,
}

/// How far a clip's root is from where it ends. It never grows from one to the next.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(transparent)]
pub struct DistanceLeft(pub f32);

sections!(required: true; GaitWarpRecord b"GWRP", StopRecord b"GSTP", DistanceLeft b"GDST");

impl Graph<'_> {
    pub(super) fn check_warps(&self) -> Checked {
        let tables = &self.tables;
        each(tables.gait_warps, "its node or its expressions are wrong", |warp| {
            (warp.node as usize) < tables.nodes.len()
                && self.is_expression(&warp.stride)
                && self.is_expression(&warp.direction)
        })?;
        each(tables.stops, "its node, its expression or its distances are wrong", |stop| {
            let distances = stop.distances.of(tables.distances_left);
            usize::from(stop.node) < tables.nodes.len()
                && self.is_expression(&stop.distance)
                && stop.direction.iter().all(|part| part.abs() <= 1.0)
                && distances.len() > 1
                && distances.iter().all(|it| is_length(it.0))
        })
    }
}
