//! One character of a game's recording, played again into a history that can be scrubbed.

use std::sync::Arc;
use std::time::{Duration, Instant};

use sinew_runtime::jobs::CallingThread;
use sinew_runtime::{Replay, ReplayWorld};
use sinew_tools::check::Finding;
use sinew_tools::{Error, Result, Warning, recording};

use super::{Actor, History, Moment};
use crate::asset::Asset;

/// How long one frame of the window may spend on playing ahead.
const PATIENCE: Duration = Duration::from_millis(40);

/// A recording, and what the user has chosen of it.
#[derive(Clone)]
pub struct Recorded {
    pub name: String,
    pub bytes: Arc<[u8]>,
    /// What the game ran.
    pub made_with: Arc<Asset>,
    /// Among those that were recorded with that.
    pub character: usize,
    /// Whether its input is played on the latest bake instead.
    pub is_on_edit: bool,
    /// If it is of a run of `sinew check`.
    pub findings: Option<Arc<[Finding]>>,
}

impl Recorded {
    pub fn replays(&self) -> Result<Vec<Replay<'_>>> {
        recording::replays_of(&self.bytes, self.made_with.pack(), self.made_with.played())
    }

    fn replay(&self) -> Result<Replay<'_>> {
        self.replays()?.get(self.character).copied().ok_or(Error::new("the recording has no such character"))
    }

    /// A character as the game had it, or with `edit` one of that bake that can take its input.
    fn actor(&self, edit: Option<&Arc<Asset>>) -> Result<Actor> {
        let replay: Replay = self.replay()?;
        Actor::of_crowd(
            edit.unwrap_or(&self.made_with),
            |asset| {
                let define = if edit.is_some() { Replay::edited_crowd } else { Replay::crowd };
                let mut crowd = define(&replay, asset.pack(), asset.played())?;
                crowd.max_added_clips *=
                    asset.added().map(|pack| pack.clips().len() as u32).sum::<u32>().max(1);
                Ok(crowd)
            },
            |def| def.backend = replay.backend().unwrap_or(def.backend),
        )
    }
}

self_cell::self_cell!(
    struct OwnedReplay {
        owner: Recorded,
        #[covariant]
        dependent: Replay,
    }
);

/// The worlds that play ahead of the one on screen.
struct Reel {
    replay: OwnedReplay,
    own: Actor,
    edited: Option<Actor>,
    /// How many frames it has played, and their seconds.
    frames: usize,
    time: f64,
    scratch: Vec<u8>,
}

impl Reel {
    fn new(recorded: &Recorded, edit: Option<&Arc<Asset>>) -> Result<Self> {
        Ok(Self {
            replay: OwnedReplay::try_new(recorded.clone(), Recorded::replay)?,
            own: recorded.actor(None)?,
            edited: edit.map(|edit| recorded.actor(Some(edit))).transpose()?,
            frames: 0,
            time: 0.0,
            scratch: Vec::new(),
        })
    }

    fn lend<T>(&mut self, call: impl FnOnce(&mut Replay, ReplayWorld, Option<ReplayWorld>) -> T) -> T {
        self.replay.with_dependent_mut(|_, replay| {
            self.own.stage.run(|own| match &mut self.edited {
                Some(edited) => edited.stage.run(|edited| call(replay, own, Some(edited))),
                None => call(replay, own, None),
            })
        })
    }

    /// `None` at the end.
    fn next(&mut self, previous: Option<&Moment>) -> Result<Option<Moment>> {
        let seconds =
            self.lend(|replay, own, edited| replay.begin_frame(own.world, edited.map(|it| it.world)))?;
        let Some(seconds) = seconds else { return Ok(None) };
        let mut moment = Moment::before(self.edited.as_mut().unwrap_or(&mut self.own), seconds);
        moment.was_skipped = !self.lend(|replay, own, edited| replay.finish_frame(own, edited))?;
        // A game may run time backwards, but a timeline can't.
        (self.frames, self.time) = (self.frames + 1, self.time + seconds.abs());
        moment.time = self.time;
        if self.edited.is_some() && !moment.was_skipped {
            self.own.read_pose()?;
            moment.ghost = self.own.joints.iter().map(|joint| joint.translation()).collect();
        }
        let shown: &mut Actor = self.edited.as_mut().unwrap_or(&mut self.own);
        moment.save(shown, &mut self.scratch)?;
        if moment.was_skipped {
            shown.stage.run(|ReplayWorld { world, output }| world.evaluate(output, &mut CallingThread))?;
        }
        shown.read_pose()?;
        moment.complete(shown, previous);
        if moment.was_skipped {
            // Feet and cloth remember a pose, and the game's had none here.
            moment.restore_state(shown)?;
        }
        Ok(Some(moment))
    }
}

pub struct Tape {
    pub recorded: Recorded,
    /// The character on screen.
    pub actor: Actor,
    pub history: History,
    /// Where the user wants to be, which may not have been played yet.
    pub time: f64,
    /// The seconds that are known so far.
    pub length: f64,
    pub frame_count: usize,
    pub caveats: Vec<Warning>,
    edit: Option<Arc<Asset>>,
    reel: Reel,
    /// The number of the frame that `actor` shows.
    shown: Option<usize>,
}

impl Tape {
    pub fn new(recorded: Recorded, latest: &Arc<Asset>, time: f64) -> Result<Self> {
        let edit: Option<Arc<Asset>> = recorded.is_on_edit.then(|| latest.clone());
        let (replay, own) = (recorded.replay()?, &recorded.made_with);
        let caveats = recording::caveats(&replay, own.added().len() > 0, own.pack(), own.played());
        let mut tape = Self {
            actor: recorded.actor(edit.as_ref())?,
            history: History::default(),
            time,
            length: 0.0,
            frame_count: replay.frame_count(),
            caveats,
            reel: Reel::new(&recorded, edit.as_ref())?,
            edit,
            shown: None,
            recorded,
        };
        tape.update()?;
        Ok(tape)
    }

    /// The number of the frame on screen, from 0.
    pub fn frame(&self) -> usize {
        self.first_frame() + self.history.cursor()
    }

    fn first_frame(&self) -> usize {
        self.reel.frames - self.history.moments().len()
    }

    /// Whether there are frames still to be played that the history has room or need for.
    pub fn is_loading(&self) -> bool {
        self.reel.frames < self.frame_count && (!self.history.is_full() || self.reel.time <= self.time)
    }

    pub fn has_ended(&self) -> bool {
        self.frame() + 1 >= self.frame_count
    }

    /// Plays ahead for a while, and shows the frame at `time` or the nearest so far.
    pub fn update(&mut self) -> Result<()> {
        if self.first_frame() > 0 && self.time < self.history.span()[0] {
            (self.reel, self.history) = (Reel::new(&self.recorded, self.edit.as_ref())?, History::default());
        }
        let start = Instant::now();
        while self.history.moments().is_empty() || (self.is_loading() && start.elapsed() < PATIENCE) {
            let next = self.reel.next(self.history.moments().back());
            // What has played can still be seen.
            let Some(moment) = next.inspect_err(|_| self.frame_count = self.reel.frames)? else {
                self.frame_count = self.reel.frames;
                return if self.reel.frames > 0 {
                    self.update()
                } else {
                    Err(Error::new("the recording has no frame"))
                };
            };
            self.history.push(moment, f64::MIN);
        }
        self.length = self.length.max(self.reel.time);
        // Frames of no seconds share a time, and a step may have chosen among them.
        let kept = self.shown.and_then(|frame| frame.checked_sub(self.first_frame()));
        let kept =
            kept.filter(|&index| self.history.moments().get(index).is_some_and(|it| it.time == self.time));
        self.show(kept.unwrap_or_else(|| self.history.index_at(self.time)))
    }

    fn show(&mut self, index: usize) -> Result<()> {
        if self.shown != Some(self.first_frame() + index) || self.history.cursor() != index {
            self.history.show(index, &mut self.actor)?;
            self.shown = Some(self.frame());
        }
        Ok(())
    }

    pub fn step(&mut self, forward: bool) -> Result<()> {
        let cursor: usize = self.history.cursor();
        let index: Option<usize> = if forward { Some(cursor + 1) } else { cursor.checked_sub(1) };
        match index.and_then(|index| Some((index, self.history.moments().get(index)?.time))) {
            Some((index, time)) => {
                self.time = time;
                self.show(index)
            }
            None => {
                self.time = self.history.now().time - if forward { 0.0 } else { 1e-6 };
                self.update()
            }
        }
    }
}
