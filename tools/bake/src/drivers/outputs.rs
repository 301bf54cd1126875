//! Effects, sorted by the channel that they change.

use std::collections::BTreeMap;

use glam::DVec3;
use sinew_formats::records::drivers::OutputRecord;
use sinew_source::Effect;

use super::rodrigues;

/// A weight or a curve, and what it gives.
type Term = (usize, DVec3);

/// By kind and target.
#[derive(Default)]
pub(super) struct Outputs(BTreeMap<(u32, usize), Vec<Term>>);

impl Outputs {
    /// From each effect and the source of its weight.
    pub(super) fn of<'a>(effects: impl IntoIterator<Item = (usize, &'a Effect)>) -> Self {
        let mut outputs = Self::default();
        for (source, effect) in effects {
            let curves =
                effect.curves.iter().map(|&(curve, gain)| (OutputRecord::CURVE, curve, DVec3::X * gain));
            let joints = effect.joints.iter().flat_map(|&(joint, change)| {
                [
                    (OutputRecord::TRANSLATION, joint, change.translation),
                    (OutputRecord::ROTATION, joint, rodrigues(change.rotation)),
                    (OutputRecord::SCALE, joint, change.scale - 1.0),
                ]
            });
            for (kind, target, value) in curves.chain(joints).filter(|output| output.2 != DVec3::ZERO) {
                outputs.add(kind, target, source, value);
            }
        }
        outputs
    }

    pub(super) fn add(&mut self, kind: u32, target: usize, source: usize, value: DVec3) {
        self.0.entry((kind, target)).or_default().push((source, value));
    }

    /// Children before their parents, so that a twist joint within another keeps its own share.
    pub(super) fn iter(&self) -> impl Iterator<Item = (u32, usize, &[Term])> {
        self.0.iter().rev().map(|(&(kind, target), terms)| (kind, target, &terms[..]))
    }
}
