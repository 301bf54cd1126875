//! Nodes that change a finished pose: layers and mirrors.

use sinew_formats::records::{LayerMode, LayerRecord, NO_MASK, NodeRecord};

use super::Request;
use super::cue::Path;
use super::expression::up_to;
use super::walk::{LEAST_SHARE, Walk};
use crate::pose::command::{Command, Op};

impl Walk<'_> {
    #[inline(never)]
    pub(super) fn layers(&mut self, index: usize, node: &NodeRecord, path: &Path, total: f32) -> f32 {
        let first = self.len;
        self.whole_pose(index + 1, &path.nested(1.0));
        for layer in node.items.of(self.graph.layers) {
            let weight = up_to(self.evaluate(&layer.weight), 1.0);
            self.gate(layer.gate, weight > 0.0);
            if weight > 0.0 {
                self.layer(layer, first, path, weight);
            }
        }
        self.join(first, path, total)
    }

    /// Puts one layer over the cues from `base` on.
    fn layer(&mut self, layer: &LayerRecord, base: usize, path: &Path, weight: f32) {
        let (first, inner) = (self.len, path.nested(weight));
        let weight = weight * self.partial_pose(layer.node.into(), &inner);
        if self.len == first {
            return;
        }
        for cue in self.cues_from(first) {
            cue.playing.motion_weight *= layer.root_motion;
        }
        if weight < LEAST_SHARE {
            return self.hide(first..self.len);
        }
        let op = match LayerMode::from_code(layer.mode) {
            Some(LayerMode::Additive) => Op::ADD,
            Some(LayerMode::MeshAdditive) => Op::ADD_IN_MESH_SPACE,
            _ => Op::OVERLAY,
        };
        if op == Op::OVERLAY {
            let covered = if layer.mask == NO_MASK { weight } else { 0.0 };
            for cue in self.cues.get_mut(base..first).unwrap_or_default() {
                cue.playing.cover(covered, weight * layer.root_motion);
            }
            if covered == 1.0 {
                return self.hide(base..first);
            }
        }
        self.push(Command { weight, mask: layer.mask, ..Command::new(op) }, &inner);
    }

    #[inline(never)]
    pub(super) fn mirror(&mut self, index: usize, node: &NodeRecord, path: &Path, total: f32) -> f32 {
        let mirrored = self.evaluate(&node.value) != 0.0;
        self.gate(node.detail, mirrored);
        if !mirrored {
            return self.visit(index + 1, path, total);
        }
        let (first, inner) = (self.len, Path { mirrored: !path.mirrored, ..path.nested(1.0) });
        let coverage = self.partial_pose(index + 1, &inner);
        self.push(Command::new(Op::MIRROR), &inner);
        self.join(first, &path.weighted(coverage), total)
    }

    #[inline(always)]
    fn gate(&mut self, gate: u16, open: bool) {
        let Some(gate) = self.graph.gates.get(usize::from(gate)).filter(|_| self.seconds.is_some()) else {
            return;
        };
        if let Some(was_open) = self.state.values.get_mut(usize::from(gate.value))
            && core::mem::replace(was_open, open.into()) != f32::from(open)
        {
            self.request.join(Request { duration: gate.duration, durations: gate.durations });
        }
    }
}
