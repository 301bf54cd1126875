//! Moving the clocks. The clips of a sync group share one, and a cycle, or a step from one marker to
//! the next, takes the weighted mean of their lengths.

use sinew_formats::records::{ClockMode, ClockRecord, PlayerRecord, SyncPoint};

use super::cue::Cue;
use super::expression::up_to;
use super::state::Clock;
use super::travel::{Travel, wrap};
use super::walk::Walk;
use crate::pose::Playback;

/// How far a clock went in one update, in steps.
#[derive(Clone, Copy)]
struct Run {
    from: f64,
    to: f64,
    laps: i32,
    /// Steps per second.
    rate: f64,
}

/// The clips on one clock, among the cues from the first of them on.
#[derive(Clone, Copy)]
struct Group<'g> {
    index: u16,
    record: &'g ClockRecord,
    points: &'g [SyncPoint],
    cues: &'g [Cue],
}

impl Walk<'_> {
    #[inline(never)]
    pub(super) fn run_clocks(&mut self) {
        for first in 0..self.len {
            let Some(cue) = self.cues.get_mut(first).filter(|cue| cue.waiting) else { continue };
            match self.graph.clocks.get(usize::from(cue.player.clock)) {
                Some(record) => _ = self.run_clock(record, first),
                None => (cue.playing.travel, cue.playing.rate) = (Travel::STILL, 0.0),
            }
        }
    }

    #[inline(always)]
    fn run_clock(&mut self, record: &ClockRecord, first: usize) -> Option<()> {
        let (points, cues) = (self.graph.sync_points, self.cues.get(first..self.len)?);
        let (index, restart) = cues.first().map(|cue| (cue.player.clock, cue.path.restart))?;
        let mut clock = *self.clocks.get(usize::from(index))?;
        // A state that is entered just after a seek starts where the seek left it. If that is its usual start,
        // it is entered as usual, so that its first events fire.
        let restarts = restart
            && record.shared == 0
            && !(clock.motion == Clock::SOUGHT && clock.position != record.start);
        let fresh = restarts || !self.is_live(clock.stamp);
        let steps = f64::from(record.steps);
        let (playback, driven) = match ClockMode::from_code(record.mode) {
            Some(ClockMode::Loop) => (Playback::Loop, false),
            Some(ClockMode::PingPong) => (Playback::PingPong, false),
            mode => (Playback::Clamp, mode == Some(ClockMode::Driven)),
        };
        let from = match clock.position {
            _ if driven => f64::from(up_to(self.evaluate(&record.driver), 1.0)) * steps,
            position if !fresh && position >= 0.0 && position <= steps => position,
            _ => self.start_of(index, record),
        };
        let seconds = self.mode.seconds();
        let mut run = Run::still(from);
        if !driven {
            let ran = Group { index, record, points, cues }.run(from, seconds.unwrap_or(0.0), playback);
            run = if seconds.is_some() { ran } else { Run { rate: ran.rate, ..run } };
        }
        if seconds.is_some() {
            (clock.position, clock.motion, clock.stamp) = (run.to, run.motion(), self.header.stamp());
            self.clocks[usize::from(index)] = clock;
        }
        let is_moving = clock.has_run();
        let travel = Travel { playback, fresh: fresh && !driven, ..Travel::STILL };
        let is_simple = playback != Playback::PingPong;
        for cue in self.cues_from(first) {
            if !cue.waiting || cue.player.clock != index {
                continue;
            }
            (cue.waiting, cue.playing.is_moving) = (false, is_moving);
            if is_simple && !cue.path.frozen && (cue.player.steps.len | cue.player.reverse) == 0 {
                let period = cue.player.period;
                cue.playing.travel =
                    Travel { from: run.from * period, to: run.to * period, laps: run.laps, ..travel };
                (cue.command.time, cue.playing.rate) = (run.to * period, (run.rate * period) as f32);
            } else {
                cue.place(&run, record.steps, points, travel);
            }
        }
        Some(())
    }
}

impl Run {
    #[inline(always)]
    fn still(at: f64) -> Self {
        Self { from: at, to: at, laps: 0, rate: 0.0 }
    }

    #[inline(always)]
    fn motion(&self) -> u32 {
        match self.laps {
            0 if self.to > self.from => Clock::RAN,
            0 if self.to == self.from => Clock::STOOD,
            ..=0 => Clock::RAN_BACKWARD,
            _ => Clock::RAN,
        }
    }
}

impl Group<'_> {
    /// The sums of `values` over the clips that run, each by its weight.
    #[inline(always)]
    fn sums<const N: usize>(self, values: impl Fn(&Cue) -> [f64; N]) -> [f64; N] {
        let mut sums = [0.0; N];
        for cue in self.cues {
            if cue.waiting && cue.player.clock == self.index && !cue.path.frozen {
                // A state that has yet to gain weight still moves its clock.
                let weight = f64::from(cue.path.pull) + 1e-20;
                sums.iter_mut().zip(values(cue)).for_each(|(sum, value)| *sum += weight * value);
            }
        }
        sums
    }

    #[inline(always)]
    fn run(self, from: f64, seconds: f64, playback: Playback) -> Run {
        let [speed, length] = self.sums(|cue| [cue.path.speed.into(), cue.player.period * cue.player.pace]);
        if speed == 0.0 {
            return Run::still(from);
        }
        if self.record.steps > 1 {
            // Field by field, which keeps the other case's result out of memory.
            let Run { to, laps, rate, .. } =
                Self { ..self }.run_through_markers(from, speed, seconds, playback);
            return Run { from, to, laps, rate };
        }
        let rate = speed / length;
        let (to, laps) = wrap(from + rate * seconds, 1.0, playback);
        Run { from, to, laps, rate }
    }

    /// Step by step, so that a clip with all the weight keeps its own timing however uneven its steps are.
    #[inline(never)]
    fn run_through_markers(self, from: f64, speed: f64, seconds: f64, playback: Playback) -> Run {
        let (steps, looping) = (u32::from(self.record.steps), playback != Playback::Clamp);
        let (mut left, forward) = ((speed * seconds).abs(), speed * seconds >= 0.0);
        let (mut step, mut run) = ((from as u32).min(steps - 1), Run::still(from));
        let mut fraction = from - f64::from(step);
        for crossed in 0..steps + 2 {
            let [length] = self.sums(|cue| [step_length(&cue.player, self.points, step) * cue.player.pace]);
            let needed = length * if forward { 1.0 - fraction } else { fraction };
            run.rate = if length > 0.0 { speed / length } else { 0.0 };
            if left == 0.0 {
                break;
            }
            if left < needed {
                fraction += if forward { left / length } else { -left / length };
                break;
            }
            left -= needed;
            let at_end = step == if forward { steps - 1 } else { 0 };
            if at_end && !looping {
                fraction = f64::from(forward);
                break;
            }
            let mut laps = i32::from(at_end);
            if crossed == 0 && looping {
                let repeats = |cue: &Cue| f64::from(steps) / f64::from(step_count(&cue.player));
                let [cycle] = self.sums(|cue| [cue.player.period * cue.player.pace * repeats(cue)]);
                let (rest, whole) = wrap(left, cycle, Playback::Loop);
                (left, laps) = (rest, laps + whole);
            }
            run.laps += if forward { laps } else { -laps };
            (step, fraction) =
                if forward { ((step + 1) % steps, 0.0) } else { ((step + steps - 1) % steps, 1.0) };
        }
        let (to, laps) = wrap(f64::from(step) + fraction, steps.into(), playback);
        Run { to, laps: run.laps + laps, ..run }
    }
}

impl Cue {
    pub(super) fn step_count(&self) -> u32 {
        step_count(&self.player)
    }

    /// How many steps its travel covers.
    pub(super) fn steps_travelled(&self, points: &[SyncPoint]) -> f64 {
        let (travel, count) = (&self.playing.travel, f64::from(self.step_count()));
        let steps = self.steps_at(points, travel.to) - self.steps_at(points, travel.from);
        // Its steps needn't start where its clip does, so the whole laps are found from the time.
        let laps = (travel.to - travel.from) / self.player.period + f64::from(travel.laps);
        let laps = if self.player.reverse != 0 { -laps } else { laps };
        (steps + count * libm::round(laps - steps / count)).abs()
    }

    /// Where `time` along its travel lies among its clip's steps: the inverse of [`locate`].
    pub(super) fn steps_at(&self, points: &[SyncPoint], time: f64) -> f64 {
        let (own, period) = (self.player.steps.of(points), self.player.period);
        let time = if self.player.reverse != 0 { period - time } else { time };
        let Some(first) = own.first() else { return time / period };
        let time = if time < first.0 { time + period } else { time };
        let step = own.partition_point(|point| point.0 <= time).min(own.len() - 1).saturating_sub(1);
        let [start, end] = step_bounds(&self.player, points, step as u32);
        step as f64 + if end > start { (time - start) / (end - start) } else { 0.0 }
    }

    /// Gives it the times that `run` means for its clip.
    #[inline(never)]
    fn place(&mut self, run: &Run, steps: u16, points: &[SyncPoint], mut travel: Travel) {
        let held = if self.path.held_clock == self.player.clock { self.path.held.into() } else { run.to };
        let run = if self.path.frozen { Run::still(held) } else { *run };
        let (player, period) = (&self.player, self.player.period);
        let mut rate = run.rate * period;
        (travel.from, travel.to, travel.laps) = (run.from * period, run.to * period, run.laps);
        if player.steps.len > 0 {
            let from = locate(player, points, run.from, steps, travel.playback);
            let to = locate(player, points, run.to, steps, travel.playback);
            (travel.from, travel.to, travel.laps) = (from.time, to.time, to.lap - from.lap);
            if run.laps != 0 {
                let repeats = (u32::from(steps) / step_count(player)) as i32;
                travel.laps = run.laps.saturating_mul(repeats).saturating_add(travel.laps);
            }
            rate = run.rate * to.step_length;
        }
        if player.reverse != 0 {
            (travel, rate) = (travel.reversed(period), -rate);
        }
        self.command.time = travel.clip_time(travel.to, period);
        (self.playing.travel, self.playing.rate) = (travel, rate as f32);
    }
}

struct Located {
    time: f64,
    /// How often the clip has wrapped within the clock's cycle.
    lap: i32,
    step_length: f64,
}

#[inline(always)]
fn locate(player: &PlayerRecord, points: &[SyncPoint], at: f64, steps: u16, playback: Playback) -> Located {
    let (step, count) = ((at as u32).min(u32::from(steps) - 1), step_count(player));
    let [start, end] = step_bounds(player, points, step);
    let fraction = at - f64::from(step);
    let time = if fraction < 1.0 { start + fraction * (end - start) } else { end };
    let (time, lap) = wrap(time, player.period, playback);
    Located {
        time,
        lap: lap + if step < count { 0 } else { (step / count) as i32 },
        step_length: end - start,
    }
}

#[inline(always)]
fn step_count(player: &PlayerRecord) -> u32 {
    player.steps.len.max(2) - 1
}

#[inline(always)]
fn step_bounds(player: &PlayerRecord, points: &[SyncPoint], step: u32) -> [f64; 2] {
    let count = step_count(player);
    match player.steps.of(points).get((if step < count { step } else { step % count }) as usize..) {
        Some([start, end, ..]) => [start.0, end.0],
        _ => [0.0, player.period],
    }
}

#[inline(always)]
fn step_length(player: &PlayerRecord, points: &[SyncPoint], step: u32) -> f64 {
    let [start, end] = step_bounds(player, points, step);
    end - start
}
