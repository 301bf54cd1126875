//! A slot's state, and how time and the host change it.
//!
//! A slot runs whether or not the walk visits it, so a clip that the host has played always comes to an end. At most two
//! clips play at once: where a third would be needed, inertialization stands in for the lightest.

use bytemuck::{Pod, Zeroable};
use sinew_formats::records::GraphTables;

use super::branch::speed_of;
use super::play::Play;
use super::state::State;
use crate::pose::clips::Clips;

/// The seconds of inertialization after a jump between sections.
const JUMP: f32 = 0.15;
/// In seconds. A moment is given this much late, so that the clip has surely reached it.
const PRECISION: f64 = 1e-9;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Slot {
    /// The clip that the latest one has replaced, while it fades out.
    pub(crate) leaving: Play,
    pub(crate) current: Play,
    /// The lengths of their clips.
    pub(super) durations: [f64; 2],
    /// The latest ticket. They count from 1.
    pub(crate) ticket: u32,
    /// The latest ticket that has ended, and the latest whose end has been reported.
    pub(crate) ended: u32,
    pub(crate) reported: u32,
    /// A bit for each ticket back from `ended`, set if it finished.
    pub(crate) finished: u32,
    /// The seconds of inertialization that it needs and no walk has asked for yet.
    pub(crate) asks: f32,
    /// Its seconds per second of the character.
    pub(super) pace: f32,
}

impl Slot {
    /// Returns the ticket.
    pub(crate) fn play(&mut self, new: Play, fade_in: f32) -> u32 {
        self.interrupt();
        let (old, older) = (self.current, self.leaving);
        let is_third = old.has(Play::PLAYING) && older.has(Play::PLAYING);
        if new.has(Play::INERTIALIZES) || is_third {
            self.asks = fade_in;
        }
        let keeps_older = !old.has(Play::PLAYING) || (is_third && older.weight(0.0) > old.weight(0.0));
        self.leaving = if keeps_older { older } else { old };
        if new.fade_duration > 0.0 && self.leaving.has(Play::PLAYING) {
            self.leaving.leave(new.fade_duration);
        } else {
            self.leaving = Play::zeroed();
        }
        (self.current, self.ticket) = (new, self.ticket.wrapping_add(1));
        self.ticket
    }

    pub(crate) fn stop(&mut self, seconds: f32) {
        self.interrupt();
        if self.current.has(Play::INERTIALIZES) {
            self.asks = seconds;
        }
        let is_at_once = seconds == 0.0 || self.current.has(Play::INERTIALIZES);
        for play in [&mut self.leaving, &mut self.current].into_iter().filter(|play| play.has(Play::PLAYING))
        {
            if is_at_once { *play = Play::zeroed() } else { play.leave(seconds) }
        }
    }

    /// Has the latest clip go on from `time`, where the events count as passed.
    pub(crate) fn jump(&mut self, time: f64) {
        (self.current.time, self.current.flags) = (time, self.current.flags | Play::FRESH);
        self.asks = JUMP;
    }

    /// Smooths over a change of the latest clip's weight, which was `before`.
    pub(crate) fn smooth_over(&mut self, before: f32) {
        if self.current.weight(0.0) != before {
            self.asks = JUMP;
        }
    }

    /// A clip that is already in its closing fade has done its work, and counts as finished.
    fn interrupt(&mut self) {
        self.end_ticket(self.current.closing_weight(0.0) < 1.0);
    }

    fn end_ticket(&mut self, is_finished: bool) {
        if self.ended != self.ticket {
            (self.ended, self.finished) = (self.ticket, self.finished << 1 | u32::from(is_finished));
        }
    }

    /// Brings what it knows of its clips up to date, after the host has changed it. Those that are gone are interrupted.
    pub(crate) fn look_ahead(&mut self, clips: &Clips) {
        for number in 0..2 {
            let play = if number == 0 { &mut self.leaving } else { &mut self.current };
            match clips.clip(play.clip.into()).filter(|_| play.has(Play::PLAYING)) {
                Some(clip) => (_, self.durations[number]) = (play.look_ahead(clip), clip.duration()),
                None => self.forget(number == 1),
            }
        }
    }

    /// Takes the jumps and the ends that are due.
    fn settle(&mut self, clips: &Clips) {
        for (number, mut play) in [self.leaving, self.current].into_iter().enumerate() {
            let is_latest = number == 1;
            let Some(clip) = clips.clip(play.clip.into()).filter(|_| play.has(Play::PLAYING)) else {
                self.forget(is_latest);
                continue;
            };
            if let Some(time) = play.look_ahead(clip).filter(|_| play.is_at_stop()) {
                let is_seam = clip.is_looping() && (play.stop - time).abs() == clip.duration();
                self.asks = if is_latest && !is_seam { JUMP } else { self.asks };
                (play.time, play.flags) = (time, play.flags | Play::FRESH);
                play.look_ahead(clip);
            }
            *(if is_latest { &mut self.current } else { &mut self.leaving }) = play;
            self.durations[number] = clip.duration();
            // One that starts at its end still fires its events.
            let has_ended = play.has(Play::ENDS) && play.is_at_stop() && !play.has(Play::FRESH);
            if has_ended && is_latest {
                self.end_ticket(true);
                self.asks = if play.has(Play::INERTIALIZES) { play.fade_out } else { self.asks };
            }
            if has_ended || (play.has(Play::LEAVING) && play.fade_elapsed >= play.fade_duration) {
                self.forget(is_latest);
            }
        }
    }

    /// Drops one of its clips at once.
    pub(crate) fn forget(&mut self, is_latest: bool) {
        *(if is_latest { &mut self.current } else { &mut self.leaving }) = Play::zeroed();
        if is_latest {
            self.end_ticket(false);
        }
    }

    #[inline]
    pub(crate) fn is_playing(&self) -> bool {
        self.current.has(Play::PLAYING) || self.leaving.has(Play::PLAYING)
    }
}

/// Whether a pose input is set. Its clock dates its poses.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct InputState {
    pub(crate) now: f64,
    pub(crate) is_set: u32,
    /// 1 if some joint has less than its full weight, or 0.
    pub(crate) is_partial: u32,
}

impl State<'_> {
    /// Makes the slots ready for a segment. Returns the seconds until the first of them jumps or ends.
    #[inline]
    pub(super) fn settle_slots(&mut self, graph: &GraphTables, clips: &Clips, has_speeds: bool) -> f64 {
        let mut first = f64::INFINITY;
        for (slot, record) in self.slots.iter_mut().zip(graph.slots).filter(|(slot, _)| slot.is_playing()) {
            slot.settle(clips);
            let constant =
                graph.nodes.get(usize::from(record.node)).map_or(1.0, |it| f32::from_bits(it.value.argument));
            slot.pace =
                constant.abs() * if has_speeds { speed_of(graph, self.values, record.node) } else { 1.0 };
            first = first
                .min(slot.current.seconds_left().min(slot.leaving.seconds_left()) / f64::from(slot.pace));
        }
        first + PRECISION
    }

    /// Lets a segment pass for the slots and the inputs.
    #[inline]
    pub(super) fn pass_ports(&mut self, seconds: f64) {
        for slot in &mut *self.slots {
            let seconds = seconds * f64::from(slot.pace);
            for (play, duration) in [&mut slot.leaving, &mut slot.current].into_iter().zip(slot.durations) {
                if play.has(Play::PLAYING) {
                    play.fade_elapsed = (play.fade_elapsed + seconds.abs() as f32).min(play.fade_duration);
                    (play.time, play.flags) = (play.time_after(seconds, duration), play.flags & !Play::FRESH);
                }
            }
            slot.asks = 0.0;
        }
        self.inputs.iter_mut().for_each(|input| input.now += seconds.abs());
    }
}
