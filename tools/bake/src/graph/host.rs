//! Slots and pose inputs.

use sinew_formats::ClipKind;
use sinew_formats::records::{MAX_PORTS, NodeKind as Stored, PoseInputRecord, SlotRecord, Term};
use sinew_source::Result;
use sinew_source::graph::Text;

use super::Compiler;
use super::nodes::Context;
use super::summary::Summary;

/// Either needs at most two samples, each with what applies it, and joins its sum with one more command.
const NEEDS: Summary =
    Summary { kind: Some(ClipKind::Pose), commands: 4, poses: 2, may_be_empty: true, one_shot: false };

impl<'a> Compiler<'a> {
    pub(super) fn slot(&mut self, name: &'a Text, context: &Context) -> Result<Summary> {
        let (index, node) = (place_of(&mut self.slots, name, "slots")?, self.next_node());
        if index == self.tables.slots.len() {
            let record = SlotRecord { name: self.tables.name(&name.text), node, is_layer: 1 };
            self.tables.slots.push(record);
        }
        self.tables.slots[index].is_layer &= u16::from(context.is_layer);
        // A third clip, and a jump between sections, are inertialized.
        self.record.inertializes = 1;
        self.record_node(Stored::Slot, &name.origin, context, |_, record| {
            (record.detail, record.value) = (index as u16, Term::constant(context.speed as f32));
            Ok(NEEDS)
        })
    }

    pub(super) fn pose_input(&mut self, name: &'a Text, context: &Context) -> Result<Summary> {
        let index: usize = place_of(&mut self.pose_inputs, name, "inputs")?;
        if index == self.tables.pose_inputs.len() {
            let record = PoseInputRecord(self.tables.name(&name.text));
            self.tables.pose_inputs.push(record);
        }
        self.record_node(Stored::PoseInput, &name.origin, context, |_, record| {
            record.detail = index as u16;
            Ok(NEEDS)
        })
    }
}

/// Adds `name` to `known` if it is new.
fn place_of<'a>(known: &mut Vec<&'a str>, name: &'a Text, what: &str) -> Result<usize> {
    if let Some(index) = known.iter().position(|other| *other == name.text) {
        return Ok(index);
    }
    if name.text.is_empty() {
        return Err(name.origin.error("it needs a name"));
    }
    if known.len() == MAX_PORTS {
        return Err(name.origin.error(format!("a graph can have only {MAX_PORTS} {what}")));
    }
    known.push(&name.text);
    Ok(known.len() - 1)
}
