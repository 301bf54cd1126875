//! The cues of what the host plays: slots and pose inputs.
//!
//! As a layer, either is laid straight over the pose below, so it can bring a mask of its own. Anywhere else it is a
//! term of a sum, like a clip.

use sinew_formats::records::{LayerMode, LayerRecord, NO_MASK, NodeRecord};

use super::cue::{Fading, Path};
use super::play::Play;
use super::slot::Slot;
use super::walk::{LEAST_SHARE, Walk};
use super::{Cue, Playing, Request, Travel};
use crate::pose::Playback;
use crate::pose::clips::FIRST_INPUT;
use crate::pose::command::{Command, Op};

impl Walk<'_> {
    #[inline(never)]
    pub(super) fn slot(&mut self, index: usize, node: &NodeRecord, path: &Path, mut total: f32) -> f32 {
        let Some((slot, weights)) = self.look_at_slot(index, node) else { return total };
        for (number, weight) in weights.into_iter().enumerate() {
            let op = if total > 0.0 { Op::ACCUMULATE } else { Op::SAMPLE };
            if let Some(cue) = self.play_cue(&slot, number, index, &path.weighted(weight)) {
                // It stands for its state's progress.
                (cue.command.op, cue.player.pace) = (op, 1.0);
                total += if cue.hidden { 0.0 } else { cue.command.weight };
            }
        }
        total
    }

    /// Puts a slot over the cues from `base` on.
    #[inline(never)]
    pub(super) fn slot_layer(
        &mut self,
        layer: &LayerRecord,
        node: &NodeRecord,
        base: usize,
        path: &Path,
        weight: f32,
    ) {
        let Some((slot, [old, new])) = self.look_at_slot(layer.node.into(), node) else { return };
        let (mut weights, plays) = ([weight * old, weight * new], [slot.leaving, slot.current]);
        // The new clip will cover the old one, which makes up for that. Else the base would show between them.
        if plays.iter().all(|play| play.op == Op::OVERLAY)
            && [NO_MASK, plays[0].mask].contains(&plays[1].mask)
        {
            weights[0] = if weights[1] < 1.0 { (weights[0] / (1.0 - weights[1])).min(1.0) } else { 0.0 };
        }
        for (number, (play, weight)) in plays.iter().zip(weights).enumerate() {
            let is_whole = play.op == Op::OVERLAY && play.mask == NO_MASK;
            let root_motion = match (play.has(Play::MOVES_ROOT), play.has(Play::LEAVES_ROOT) || !is_whole) {
                (true, _) => 1.0,
                (_, true) => 0.0,
                _ => layer.root_motion,
            };
            let (first, inner) = (self.len, path.nested(weight));
            if self.play_cue(&slot, number, layer.node.into(), &inner).is_some() {
                let op = if play.op == Op::OVERLAY { overlay_of(layer) } else { play.op };
                let (mask, clip) = match (layer.mask, play.mask) {
                    (mask, NO_MASK) | (NO_MASK, mask) => (mask, 0),
                    (mask, second) => (mask, u16::from(second) + 1),
                };
                let command = Command { weight, mask, clip, ..Command::new(op) };
                self.lay_over([base, first], command, root_motion, layer.node.into(), &inner);
            }
        }
    }

    /// The slot, and the mean weights of its two clips, unless it is empty.
    #[inline(always)]
    fn look_at_slot(&mut self, index: usize, node: &NodeRecord) -> Option<(Slot, [f32; 2])> {
        let slot = self.slots.get(usize::from(node.detail))?;
        self.ask(Request { duration: slot.asks, node: index as u16, durations: NO_MASK, flags: 0 });
        let seconds = self.mode.seconds().unwrap_or(0.0) * f64::from(slot.pace);
        let weights = slot.is_playing().then_some([&slot.leaving, &slot.current])?.map(|play| {
            if !play.has(Play::PLAYING) {
                return 0.0;
            }
            let (start, end) = (play.weight(0.0), play.weight(seconds));
            if start == end {
                return end;
            }
            self.is_changing = true;
            (start + 4.0 * play.weight(0.5 * seconds) + end) / 6.0
        });
        Some((*slot, weights))
    }

    /// Adds a sample of the slot's clip `number`, if that is playing.
    #[inline(always)]
    fn play_cue(&mut self, slot: &Slot, number: usize, node: usize, path: &Path) -> Option<&mut Cue> {
        let play = Some(if number == 0 { &slot.leaving } else { &slot.current })
            .filter(|it| it.has(Play::PLAYING))?;
        let (duration, seconds) =
            (slot.durations[number], self.mode.seconds().unwrap_or(0.0) * f64::from(slot.pace));
        let fresh = play.has(Play::FRESH) && self.mode.seconds().is_some();
        let travel =
            Travel { from: play.time, to: play.time_after(seconds, duration), fresh, ..Travel::STILL };
        let (rate, is_moving) = (play.rate * slot.pace, !play.is_at_stop());
        let playing = Playing { travel, rate, clip: play.clip, is_moving, ..Playing::NOTHING };
        let fading = if play.has(Play::CANCELLED) { Fading::CancelledAndLighter } else { Fading::No };
        self.placed_cue(playing, duration, node, &Path { fading: fading.max(path.fading), ..*path })
    }

    /// Adds a sample whose time needs no clock.
    #[inline(always)]
    pub(super) fn placed_cue(
        &mut self,
        playing: Playing,
        period: f64,
        node: usize,
        path: &Path,
    ) -> Option<&mut Cue> {
        let cue = self.cues.get_mut(self.len)?;
        self.len += 1;
        let playing =
            Playing { weight: path.pull, motion_weight: path.pull, mirrored: path.mirrored, ..playing };
        let command = Command { weight: path.share, clip: playing.clip, ..Command::new(Op::SAMPLE) };
        *cue = Cue {
            path: *path,
            node: node as u16,
            hidden: path.share < LEAST_SHARE,
            ..Cue::of_clip(command, playing, period)
        };
        Some(cue)
    }

    /// The joints that the input gives no weight take the rest pose.
    #[inline(never)]
    pub(super) fn pose_input(&mut self, index: usize, node: &NodeRecord, path: &Path, total: f32) -> f32 {
        if self.inputs.get(usize::from(node.detail)).is_none_or(|input| input.is_set == 0) {
            return total;
        }
        let (first, inner) = (self.len, path.nested(1.0));
        self.push(Command::new(Op::REST), index, &inner);
        let layer = LayerRecord { node: index as u16, mask: NO_MASK, ..LayerRecord::default() };
        self.input_layer(&layer, node, first, &inner, 1.0);
        self.join(first, index, path, total)
    }

    /// Puts a pose input over the cues from `base` on.
    #[inline(never)]
    pub(super) fn input_layer(
        &mut self,
        layer: &LayerRecord,
        node: &NodeRecord,
        base: usize,
        path: &Path,
        weight: f32,
    ) {
        let Some(input) = self.inputs.get(usize::from(node.detail)).filter(|input| input.is_set != 0) else {
            return;
        };
        let (to, clip) = (input.now + self.mode.seconds().unwrap_or(0.0).abs(), FIRST_INPUT + node.detail);
        let travel = Travel { from: input.now, to, playback: Playback::Loop, ..Travel::STILL };
        let (first, inner) = (self.len, path.nested(weight));
        let playing = Playing { travel, rate: 1.0, clip, is_moving: true, ..Playing::NOTHING };
        self.placed_cue(playing, 0.0, layer.node.into(), &inner);
        let is_whole = input.is_partial == 0 && layer.mask == NO_MASK;
        // What lies below is still sampled, for its curves.
        for cue in self.cues.get_mut(base..first).unwrap_or_default().iter_mut().filter(|_| is_whole) {
            cue.playing.cover(weight, weight * layer.root_motion);
        }
        let command = Command { weight, mask: layer.mask, clip, ..Command::new(overlay_of(layer)) };
        self.lay_over([base, first], command, 0.0, layer.node.into(), &inner);
    }
}

#[inline(always)]
pub(super) fn overlay_of(layer: &LayerRecord) -> Op {
    if layer.mode == LayerMode::MeshOverlay as u8 { Op::OVERLAY_IN_MESH_SPACE } else { Op::OVERLAY }
}
