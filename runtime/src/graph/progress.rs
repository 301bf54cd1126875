//! How far each state has got: as far as its heaviest clip, once the clocks have moved.

use sinew_formats::records::{NO_INDEX, NodeRecord};

use super::cue::Cue;
use super::state::Switch;
use super::walk::Walk;
use crate::pose::Playback;

/// The cues of one machine's current state.
#[derive(Clone, Copy, Default)]
pub(crate) struct Watched {
    switch: u16,
    first: u16,
    end: u16,
    depth: u8,
}

impl Walk<'_> {
    #[inline(always)]
    pub(super) fn watch(&mut self, node: &NodeRecord, first: usize) {
        if let Some(watched) = self.watched.get_mut(self.watched_len) {
            *watched =
                Watched { switch: node.detail, first: first as u16, end: self.len as u16, depth: node.depth };
            self.watched_len += 1;
        }
    }

    #[inline(always)]
    pub(super) fn note_progress(&mut self) {
        for watched in self.watched.get(..self.watched_len).unwrap_or_default() {
            let cues = self.cues.get(watched.first.into()..watched.end.into()).unwrap_or_default();
            let Some(switch) = self.state.switches.get_mut(usize::from(watched.switch)) else { continue };
            let running = cues.iter().filter(|cue| cue.is_clip() && cue.player.clock != NO_INDEX);
            let rank = |cue: &Cue| (cue.path.leads_from <= watched.depth, cue.path.pull);
            let heaviest = running.reduce(|best, cue| if rank(cue) > rank(best) { cue } else { best });
            if !switch.is_frozen(self.graph) {
                switch.lead = heaviest.map_or(NO_INDEX, |cue| cue.player.clock);
            }
            match heaviest {
                Some(cue) if rank(cue).0 => switch.follow(cue),
                // A machine within the state has further to go.
                Some(_) => (switch.progress, switch.phase, switch.remaining) = (0.0, 0.0, f32::MAX),
                None => (switch.progress, switch.phase, switch.remaining) = (1.0, 1.0, 0.0),
            }
        }
    }
}

impl Switch {
    #[inline(always)]
    fn follow(&mut self, cue: &Cue) {
        let (travel, period) = (&cue.playing.travel, cue.player.period as f32);
        let forward = travel.to as f32 / period;
        self.phase = if cue.player.reverse == 0 { forward } else { 1.0 - forward };
        self.progress = match travel.playback {
            Playback::Clamp => self.phase,
            _ => self.progress + ((travel.to - travel.from) as f32 / period + travel.laps as f32).abs(),
        };
        let rate = cue.playing.rate;
        let left = period * if rate < 0.0 { forward } else { 1.0 - forward };
        self.remaining = if rate == 0.0 { f32::MAX } else { left / rate.abs() };
    }
}
