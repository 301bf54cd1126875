//! How far each state has got: as far as its heaviest clip, once the clocks have moved.

use bytemuck::{Pod, Zeroable};
use sinew_formats::records::{NO_INDEX, NodeRecord};

use super::cue::{Cue, Path};
use super::walk::Walk;
use crate::pose::Playback;

/// A number that a condition names is rounded to `f32`, by about this share at most. A reading counts as that
/// much less, so that a state is never left just before an event that lies at the number as it was written.
const ROUNDING: f64 = 5e-8;
/// The progress of a clip that has played once. It is 1 as an `f32`, with or without [`ROUNDING`].
const FINISHED: f64 = 1.0 + 5.5e-8;
/// For this share of a cycle after its seam, a loop reads as being at its end. So `phase >= 1` can be true.
const SEAM: f64 = 1e-6;

/// What a transition's condition can read of its state.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Readings {
    /// Seconds in the state.
    pub(crate) time: f64,
    /// Cycles played in it.
    pub(crate) progress: f64,
    pub(crate) phase: f32,
    /// Seconds to the end of the cycle.
    pub(crate) remaining: f32,
}

impl Readings {
    pub(super) const AT_ENTRY: Self = Self { time: 0.0, progress: 0.0, phase: 0.0, remaining: f32::MAX };

    /// From the floats that snapshots of release 0.1 hold.
    pub(crate) fn of_version_1(time: f32, progress: f32, phase: f32, remaining: f32) -> Self {
        let progress = if progress == 1.0 { FINISHED } else { progress.into() };
        Self { time: time.into(), progress, phase, remaining }
    }

    #[inline(always)]
    pub(super) fn has_reached(&self, exit_time: f32) -> bool {
        exit_time <= 0.0 || reached(self.progress) >= exit_time
    }
}

/// The largest `f32` that `value` has surely passed.
#[inline]
pub(super) fn reached(value: f64) -> f32 {
    let value = value - (value * ROUNDING).min(1e-6);
    if f64::from(value as f32) > value { (value as f32).next_down() } else { value as f32 }
}

/// How the readings of a state move through one segment.
#[derive(Clone, Copy, Default)]
pub(super) struct Course {
    /// At the start. Without a clip that runs, only their time moves.
    start: Readings,
    /// The machine's seconds per second.
    speed: f64,
    lead: Option<Lead>,
}

/// The clip that a state follows.
#[derive(Clone, Copy)]
struct Lead {
    /// The share of its cycle that lay behind it at the start.
    done: f64,
    /// Cycles per second, on average and at the end of the segment.
    mean_rate: f64,
    rate: f64,
    is_forward: bool,
    loops: bool,
}

impl Course {
    pub(super) fn start_time(&self) -> f64 {
        self.start.time
    }

    pub(super) fn at(&self, seconds: f64) -> Readings {
        self.with_done(seconds, self.lead.map_or(0.0, |lead| lead.done + lead.mean_rate * seconds))
    }

    /// The seconds from the start to the last instant of the cycle that runs at `seconds`, and to the next one.
    pub(super) fn next_seam(&self, seconds: f64) -> [f64; 2] {
        self.lead.filter(|lead| lead.loops && lead.mean_rate > 0.0).map_or([f64::INFINITY; 2], |lead| {
            let seam = libm::floor(lead.done + lead.mean_rate * seconds - SEAM).max(0.0) + 1.0;
            [0.5, 1.5].map(|past| (seam + past * SEAM - lead.done) / lead.mean_rate)
        })
    }

    /// `done` counts on past 1 in a loop.
    #[inline(always)]
    fn with_done(&self, seconds: f64, done: f64) -> Readings {
        let time = self.start.time + self.speed * seconds;
        let Some(lead) = self.lead else { return Readings { time, ..self.start } };
        let laps = if lead.loops && done >= 1.0 + SEAM { libm::floor(done - SEAM) } else { 0.0 };
        let share = (done - laps).min(1.0);
        let phase = if lead.is_forward { share } else { 1.0 - share };
        let once = if phase < 1.0 { phase } else { FINISHED };
        let left = (1.0 - share) * self.speed / lead.rate;
        Readings {
            time,
            progress: if lead.loops { self.start.progress + (done - lead.done) } else { once },
            phase: reached(once),
            remaining: if lead.rate > 0.0 { -reached(-left) } else { f32::MAX },
        }
    }

    /// Follows `cue` through a segment of `seconds`, and gives the readings at its end.
    #[inline(always)]
    fn follow(&mut self, cue: &Cue, seconds: f64) -> Readings {
        let (travel, period) = (&cue.playing.travel, cue.player.period);
        let (loops, rate) = (travel.playback != Playback::Clamp, f64::from(cue.playing.rate) / period);
        let is_ascending = (rate >= 0.0) == (seconds >= 0.0);
        let behind = |time: f64| if is_ascending { time / period } else { 1.0 - time / period };
        let (from, to) = (behind(travel.from), behind(travel.to) + f64::from(travel.laps).abs());
        // A clip that has stopped at its end took less than the segment to get there.
        let mean_rate = if seconds != 0.0 && (loops || to < 1.0) { (to - from) / seconds } else { rate };
        let is_forward = is_ascending == (cue.player.reverse == 0);
        self.lead =
            Some(Lead { done: from, mean_rate: mean_rate.abs(), rate: rate.abs(), is_forward, loops });
        self.with_done(seconds.abs(), to)
    }
}

/// The cues of one machine's current state.
#[derive(Clone, Copy, Default)]
pub(super) struct Watched {
    pub(super) node: u16,
    first: u16,
    end: u16,
    /// Whether the state was entered at the start of the segment.
    pub(super) is_entered: bool,
    pub(super) course: Course,
}

impl Walk<'_> {
    #[inline(always)]
    pub(super) fn watch(&mut self, node: usize, first: usize, path: &Path) {
        if let Some(watched) = self.watched.get_mut(self.watched_len) {
            (watched.node, watched.first, watched.end) = (node as u16, first as u16, self.len as u16);
            watched.course.speed = path.speed.abs().into();
            self.watched_len += 1;
        }
    }

    /// Moves the readings of the watched states on by `seconds`.
    #[inline(never)]
    pub(super) fn note_progress(&mut self, seconds: f64) -> Option<()> {
        for watched in self.watched.get_mut(..self.watched_len)? {
            let node: &NodeRecord = self.graph.nodes.get(usize::from(watched.node))?;
            let cues = self.cues.get(watched.first.into()..watched.end.into())?;
            let switch = self.switches.get_mut(usize::from(node.detail))?;
            let running = cues.iter().filter(|cue| cue.is_clip() && cue.runs());
            let rank = |cue: &Cue| (cue.path.leads_from <= node.depth, cue.path.pull);
            let heaviest = running.reduce(|best, cue| if rank(cue) > rank(best) { cue } else { best });
            if !switch.is_frozen(self.graph) {
                switch.lead = heaviest.map_or(NO_INDEX, |cue| cue.player.clock);
            }
            let (course, time) = (&mut watched.course, switch.readings.time);
            (watched.is_entered, course.lead) = (time == 0.0, None);
            course.start = match heaviest {
                Some(cue) if rank(cue).0 => switch.readings,
                // A machine within the state has further to go.
                Some(_) => Readings { time, ..Readings::AT_ENTRY },
                None => Readings { time, progress: FINISHED, phase: 1.0, remaining: 0.0 },
            };
            switch.readings = match heaviest.filter(|cue| rank(cue).0) {
                Some(cue) => course.follow(cue, seconds),
                None => course.at(seconds.abs()),
            };
        }
        Some(())
    }
}
