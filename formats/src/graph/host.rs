//! Where the host reaches into a graph: slots, pose inputs, and machines that report their states.

use bytemuck::{Pod, Zeroable};

use super::Graph;
use crate::section::{Span, sections};

/// The most slots in a graph, and the most pose inputs.
pub const MAX_PORTS: usize = 255;

/// A slot. Several nodes may show it.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct SlotRecord {
    /// In the names.
    pub name: Span,
    /// The first of those nodes, whose speed governs it.
    pub node: u16,
    /// 1 if each of them is a layer, so that it can play masked and additive clips, or 0.
    pub is_layer: u16,
}

/// The name of a pose input.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(transparent)]
pub struct PoseInputRecord(pub Span);

/// A machine that reports entering and leaving its states, by its node.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(transparent)]
pub struct ReporterRecord(pub u16);

sections!(required: true; SlotRecord b"GSLT", PoseInputRecord b"GPIN", ReporterRecord b"GREP");

impl<'a> Graph<'a> {
    /// The names of the slots, in which the host plays clips.
    pub fn slot_names(&self) -> impl ExactSizeIterator<Item = &'a str> + Clone + use<'a> {
        let names = self.names;
        self.tables.slots.iter().map(move |slot| names.get(slot.name))
    }

    /// The index of the slot with this name.
    pub fn find_slot(&self, name: &str) -> Option<usize> {
        self.slot_names().position(|found| found == name)
    }

    /// The names of the inputs, which play poses that the host gives.
    pub fn input_names(&self) -> impl ExactSizeIterator<Item = &'a str> + Clone + use<'a> {
        let names = self.names;
        self.tables.pose_inputs.iter().map(move |input| names.get(input.0))
    }

    /// The index of the input with this name.
    pub fn find_input(&self, name: &str) -> Option<usize> {
        self.input_names().position(|found| found == name)
    }
}
