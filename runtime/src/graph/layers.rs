//! Nodes that change a finished pose: layers and mirrors.

use sinew_formats::records::{GateRecord, LayerMode, LayerRecord, NO_MASK, NodeKind, NodeRecord, Term};

use super::Request;
use super::cue::Path;
use super::expression::up_to;
use super::ports::overlay_of;
use super::walk::{LEAST_SHARE, Walk};
use crate::pose::command::{Command, Op};

impl Walk<'_> {
    #[inline(never)]
    pub(super) fn layers(&mut self, index: usize, node: &NodeRecord, path: &Path, total: f32) -> f32 {
        let first = self.len;
        self.whole_pose(index + 1, &path.nested(1.0));
        for layer in node.items.of(self.graph.layers) {
            let mut weight = up_to(self.evaluate(&layer.weight), 1.0);
            if let Some(gate) = self.graph.gates.get(usize::from(layer.gate)) {
                weight = self.gate(gate, &layer.weight, weight, layer.node, Request::OF_LAYER);
            }
            match self.graph.nodes.get(usize::from(layer.node)).filter(|_| weight > 0.0) {
                Some(own) if own.kind == NodeKind::Slot as u8 => {
                    self.slot_layer(layer, own, first, path, weight)
                }
                Some(own) if own.kind == NodeKind::PoseInput as u8 => {
                    self.input_layer(layer, own, first, path, weight)
                }
                Some(_) => self.layer(layer, first, path, weight),
                None => {}
            }
        }
        self.join(first, index, path, total)
    }

    /// Puts one layer over the cues from `base` on.
    fn layer(&mut self, layer: &LayerRecord, base: usize, path: &Path, weight: f32) {
        let (first, inner) = (self.len, path.nested(weight));
        let weight = weight * self.partial_pose(layer.node.into(), &inner);
        if self.len == first {
            return;
        }
        let op = match LayerMode::from_code(layer.mode) {
            Some(LayerMode::Additive) => Op::ADD,
            Some(LayerMode::MeshAdditive) => Op::ADD_IN_MESH_SPACE,
            _ => overlay_of(layer),
        };
        let command = Command { weight, mask: layer.mask, ..Command::new(op) };
        self.lay_over([base, first], command, layer.root_motion, layer.node.into(), &inner);
    }

    /// Puts the pose of the cues from `first` on over that of those from `base` on, by `command`.
    #[inline(always)]
    pub(super) fn lay_over(
        &mut self,
        [base, first]: [usize; 2],
        command: Command,
        root_motion: f32,
        node: usize,
        path: &Path,
    ) {
        for cue in self.cues_from(first) {
            cue.playing.motion_weight *= root_motion;
        }
        if command.weight < LEAST_SHARE {
            return self.hide(first..self.len);
        }
        if command.op.is_overlay() {
            let covered = if (command.mask, command.clip) == (NO_MASK, 0) { command.weight } else { 0.0 };
            for cue in self.cues.get_mut(base..first).unwrap_or_default() {
                cue.playing.cover(covered, command.weight * root_motion);
            }
            if covered == 1.0 {
                return self.hide(base..first);
            }
        }
        self.push(command, node, path);
    }

    #[inline(never)]
    pub(super) fn mirror(&mut self, index: usize, node: &NodeRecord, path: &Path, total: f32) -> f32 {
        let mut weight = self.evaluate(&node.value);
        match self.graph.gates.get(usize::from(node.detail)) {
            Some(gate) => weight = self.gate(gate, &node.value, weight, index as u16, 0),
            None if weight == 0.0 => return self.visit(index + 1, path, total),
            None => {}
        }
        let first = self.len;
        let inner = Path { mirrored: path.mirrored != (weight != 0.0), ..path.nested(1.0) };
        let coverage = self.partial_pose(index + 1, &inner);
        if weight != 0.0 {
            self.push(Command::new(Op::MIRROR), index + 1, &inner);
        }
        self.join(first, index, &path.weighted(coverage), total)
    }

    /// The weight that a gate lets through. It leaves or reaches 0 only at the start of a segment, where it can
    /// ask for inertialization. Until then, the gate holds the last weight that it had.
    #[inline(never)]
    fn gate(&mut self, gate: &GateRecord, expression: &Term, weight: f32, node: u16, flags: u8) -> f32 {
        let Some(held) = self.values.get(usize::from(gate.value)).filter(|_| self.header.tick != 0) else {
            return weight;
        };
        let changes_state = self.mode.seconds().is_some();
        let at_start = up_to(self.at_start().evaluate(expression), 1.0);
        if changes_state && (at_start > 0.0) != (held.get() > 0.0) {
            held.set(at_start);
            self.ask(Request { duration: gate.duration, node, durations: gate.durations, flags });
        }
        let weight = if (weight > 0.0) == (held.get() > 0.0) { weight } else { up_to(held.get(), 1.0) };
        if changes_state {
            held.set(weight);
        }
        weight
    }
}
