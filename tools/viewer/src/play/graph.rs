//! One character on the graph, with a snapshot of each of its last frames to go back to.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use glam::{Affine3A, Vec3};
use sinew_runtime::{
    CurrentState, EventKind, FiredEvent, Graph, Matrix3x4, Parameter, ParameterKind, Play, PlayingClip,
    SlotStatus, Value,
};
use sinew_tools::{Error, Result};

use super::{Actor, Sample};
use crate::asset::Asset;

/// In slow motion, or on a fast screen, frames closer than this share a moment.
const LEAST_GAP: f64 = 1.0 / 240.0;

/// The history is shorter where its snapshots would take more, as those of a fluid do.
const HISTORY_BYTES: usize = 512 << 20;

pub struct Moment {
    pub time: f64,
    /// The ids of the events that it passed.
    pub events: Vec<u32>,
    snapshot: Vec<u8>,
    controls: Vec<f32>,
    transform: Affine3A,
    joints: Vec<Matrix3x4>,
}

pub struct GraphPlayer {
    pub actor: Actor,
    /// What each parameter was set to, before any smoothing.
    pub controls: Vec<f32>,
    pub history: VecDeque<Moment>,
    /// The moment on screen. Playing on from an earlier one forgets those after it.
    cursor: usize,
    pub time: f64,
}

impl GraphPlayer {
    pub const HISTORY_SECONDS: f64 = 10.0;

    /// `None` if the pack has no graph.
    pub fn new(asset: &Arc<Asset>, old: Option<&Self>) -> Result<Option<Self>> {
        let Some(graph) = asset.pack().graph() else { return Ok(None) };
        let kept = |new: &Parameter| {
            let same = |it: Parameter| (it.name, it.kind, it.default) == (new.name, new.kind, new.default);
            Some(old?.controls[old?.graph().parameters().position(same)?])
        };
        let mut player = Self {
            actor: Actor::new(asset, true, old.map(|old| &old.actor))?,
            controls: vec![0.0; graph.parameters().len()],
            history: VecDeque::new(),
            cursor: 0,
            time: old.map_or(0.0, |old| old.time),
        };
        for (index, parameter) in graph.parameters().enumerate() {
            player.set(index, kept(&parameter).unwrap_or(parameter.default))?;
        }
        player.advance(0.0)?;
        Ok(Some(player))
    }

    pub fn graph(&self) -> &Graph<'_> {
        self.actor.asset().pack().graph().expect("a player is made only for a pack with a graph")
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

    pub fn slot(&self, slot: usize) -> Result<Option<SlotStatus>> {
        Ok(self.actor.stage.read(|world| world.slot(self.actor.id, slot))?)
    }

    /// As the graph sees it.
    pub fn parameter(&self, index: usize) -> Result<f32> {
        Ok(match self.actor.stage.read(|world| world.parameter(self.actor.id, index))? {
            Value::Float(number) => number,
            Value::Int(number) => number as f32,
            other => (other == Value::Bool(true)).into(),
        })
    }

    pub fn state(&self, node: usize) -> Result<Option<CurrentState>> {
        Ok(self.actor.stage.read(|world| world.state(self.actor.id, node))?)
    }

    pub fn playing(&self) -> Result<Vec<PlayingClip>> {
        Ok(self.actor.stage.read(|world| world.playing(self.actor.id).map(Iterator::collect))?)
    }

    pub fn advance(&mut self, seconds: f64) -> Result<()> {
        self.actor.run(Some(seconds))?;
        self.time += seconds;
        self.actor.is_steered = false;
        self.history.truncate(self.cursor + 1);
        let mut events: Vec<u32> = Vec::new();
        if self.cursor > 0 && self.time - self.history[self.cursor - 1].time < LEAST_GAP {
            events.extend(self.history.pop_back().into_iter().flat_map(|moment| moment.events));
        }
        let Actor { stage, id, transform, joints, .. } = &self.actor;
        let snapshot: Vec<u8> = stage.read(|world| {
            let is_marked = |event: &FiredEvent| matches!(event.kind, EventKind::Moment | EventKind::Begin);
            events.extend(world.events().filter(is_marked).map(|it| it.name));
            let mut bytes = vec![0; world.character_snapshot_size(0)?];
            world.snapshot_character(*id, &mut bytes).map(|size| bytes[..size].to_vec())
        })?;
        let (time, controls) = (self.time, self.controls.clone());
        self.history.push_back(Moment {
            time,
            events,
            snapshot,
            controls,
            transform: *transform,
            joints: joints.clone(),
        });
        self.history
            .drain(..self.history.partition_point(|moment| moment.time < time - Self::HISTORY_SECONDS));
        let fitting: usize = (HISTORY_BYTES / self.history.back().map_or(1, |it| it.snapshot.len())).max(2);
        self.history.drain(..self.history.len().saturating_sub(fitting));
        self.cursor = self.history.len() - 1;
        Ok(())
    }

    /// Poses it again without moving a clock, as after an IK target has moved.
    pub fn pose(&mut self) -> Result<()> {
        self.actor.run(None)
    }

    pub fn rewind_to(&mut self, time: f64) -> Result<()> {
        self.restore(self.history.partition_point(|moment| moment.time <= time).saturating_sub(1))
    }

    /// Through the history, and by a new frame past its end or after a change.
    pub fn step(&mut self, forward: bool) -> Result<()> {
        match forward {
            false => self.restore(self.cursor.saturating_sub(1)),
            true if self.cursor + 1 < self.history.len() && !self.actor.is_steered => {
                self.restore(self.cursor + 1)
            }
            true => self.advance(1.0 / 60.0),
        }
    }

    fn restore(&mut self, index: usize) -> Result<()> {
        let (moment, id) = (&self.history[index], self.actor.id);
        self.actor.stage.change(|world| world.restore_character(id, &moment.snapshot))?;
        (self.cursor, self.time, self.controls) = (index, moment.time, moment.controls.clone());
        self.actor.is_steered = false;
        self.pose()
    }

    pub fn root_path(&self) -> Vec<Vec3> {
        self.history.iter().map(|moment| moment.transform.translation.into()).collect()
    }

    /// Each foot, with the weight of the clips in which it is planted. Masked and mirrored clips don't count.
    pub fn contacts(&self) -> Result<Vec<(usize, f32)>> {
        let (pack, mut feet) = (self.actor.asset().pack(), BTreeMap::new());
        for playing in self.playing()?.iter().filter(|it| it.mask.is_none() && !it.mirrored) {
            let Some(motion) = pack.clip(playing.clip).map(|clip| clip.motion()) else { continue };
            for foot in motion.contacts().chunk_by(|a, b| a.joint == b.joint).map(|it| it[0].joint as usize) {
                *feet.entry(foot).or_default() +=
                    playing.weight * f32::from(motion.is_planted(foot, playing.time));
            }
        }
        Ok(feet.into_iter().collect())
    }

    pub fn track(&self, joint: usize) -> Vec<Sample> {
        let moments = self.history.iter().filter(|moment| joint < moment.joints.len());
        moments.map(|it| Sample::of(self.actor.asset(), joint, it.time, it.transform, &it.joints)).collect()
    }
}

pub(super) fn value_of(kind: ParameterKind, number: f32) -> Value {
    match kind {
        ParameterKind::Float => Value::Float(number),
        ParameterKind::Int => Value::Int(number.round() as i32),
        _ => Value::Bool(number >= 0.5),
    }
}
