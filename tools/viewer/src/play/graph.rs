//! One character on the graph, with a snapshot of each of its last frames to go back to.

use std::sync::Arc;

use sinew_runtime::{Graph, Parameter, ParameterKind, Play, Value};
use sinew_tools::{Error, Result};

use super::{Actor, History, Moment};
use crate::asset::Asset;

/// In slow motion, or on a fast screen, frames closer than this share a moment.
const LEAST_GAP: f64 = 1.0 / 240.0;

pub struct GraphPlayer {
    pub actor: Actor,
    /// What each parameter was set to, before any smoothing.
    pub controls: Vec<f32>,
    /// Playing on from an earlier moment forgets those after it.
    pub history: History,
    pub time: f64,
    scratch: Vec<u8>,
}

impl GraphPlayer {
    pub const HISTORY_SECONDS: f64 = 10.0;

    /// `None` if the pack has no graph.
    pub fn new(asset: &Arc<Asset>, old: Option<&Self>) -> Result<Option<Self>> {
        let Some(graph) = asset.graph() else { return Ok(None) };
        let kept = |new: &Parameter| {
            let same = |it: Parameter| (it.name, it.kind, it.default) == (new.name, new.kind, new.default);
            Some(old?.controls[old?.graph().parameters().position(same)?])
        };
        let mut player = Self {
            actor: Actor::new(asset, true, old.map(|old| &old.actor))?,
            controls: vec![0.0; graph.parameters().len()],
            history: History::default(),
            scratch: Vec::new(),
            time: old.map_or(0.0, |old| old.time),
        };
        for (index, parameter) in graph.parameters().enumerate() {
            player.set(index, kept(&parameter).unwrap_or(parameter.default))?;
        }
        player.advance(0.0)?;
        Ok(Some(player))
    }

    pub fn graph(&self) -> &Graph<'_> {
        self.actor.asset().graph().expect("a player is made only for a pack with a graph")
    }

    pub fn set(&mut self, index: usize, number: f32) -> Result<()> {
        let kind = self.graph().parameters().nth(index).ok_or(Error::new("there is no such parameter"))?.kind;
        let id = self.actor.id;
        self.actor.stage.change(|world| world.set_parameter(id, index, value_of(kind, number)))?;
        self.controls[index] = if kind == ParameterKind::Trigger { 0.0 } else { number };
        self.actor.is_steered = true;
        Ok(())
    }

    /// A select node refuses: only its parameter moves it.
    pub fn set_state(&mut self, node: usize, state: usize) {
        let id = self.actor.id;
        self.actor.is_steered |= self.actor.stage.change(|world| world.set_state(id, node, state)).is_ok();
    }

    /// Plays a clip in a slot, or with none stops it. A slot that isn't a layer refuses an additive clip.
    pub fn play(&mut self, slot: usize, clip: Option<usize>) {
        let id = self.actor.id;
        let result = self.actor.stage.change(|world| match clip {
            Some(clip) => world.play(id, slot, &Play::new(clip)).map(drop),
            None => world.stop(id, slot, Play::new(0).fade_out),
        });
        self.actor.is_steered |= result.is_ok();
    }

    pub fn advance(&mut self, seconds: f64) -> Result<()> {
        let mut moment = Moment::before(&mut self.actor, seconds);
        self.actor.run(Some(seconds))?;
        self.time += seconds;
        self.actor.is_steered = false;
        moment.save(&self.actor, &mut self.scratch)?;
        let (cursor, history) = (self.history.cursor(), &mut self.history);
        while history.moments().len() > cursor + 1 {
            history.pop();
        }
        (moment.time, moment.controls) = (self.time, self.controls.clone());
        moment.complete(&self.actor, history.moments().back());
        if cursor > 0
            && self.time - history.moments()[cursor - 1].time < LEAST_GAP
            && let Some(replaced) = history.pop()
        {
            moment.events.splice(..0, replaced.events);
            moment.reasons.splice(..0, replaced.reasons);
        }
        history.push(moment, self.time - Self::HISTORY_SECONDS);
        history.go_to_end();
        Ok(())
    }

    /// Poses it again without moving a clock, if the user has changed it, as by moving an IK target.
    pub fn pose(&mut self) -> Result<()> {
        if self.actor.is_steered { self.actor.run(None) } else { Ok(()) }
    }

    pub fn rewind_to(&mut self, time: f64) -> Result<()> {
        self.restore(self.history.index_at(time))
    }

    /// Through the history, and by a new frame past its end or after a change.
    pub fn step(&mut self, forward: bool) -> Result<()> {
        let cursor: usize = self.history.cursor();
        match forward {
            false => self.restore(cursor.saturating_sub(1)),
            true if cursor + 1 < self.history.moments().len() && !self.actor.is_steered => {
                self.restore(cursor + 1)
            }
            true => self.advance(1.0 / 60.0),
        }
    }

    fn restore(&mut self, index: usize) -> Result<()> {
        self.history.show(index, &mut self.actor)?;
        (self.time, self.controls) = (self.history.now().time, self.history.now().controls.clone());
        Ok(())
    }
}

pub(super) fn value_of(kind: ParameterKind, number: f32) -> Value {
    match kind {
        ParameterKind::Float => Value::Float(number),
        ParameterKind::Int => Value::Int(number.round() as i32),
        _ => Value::Bool(number >= 0.5),
    }
}
