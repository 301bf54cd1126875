//! From the velocity that a character wants to the parameters of its graph.

use glam::Vec2;
use sinew_formats::records::{FlockRecord, NONE};
use sinew_lanes::prefetch;

use super::step::{axis, position, unit};
use super::{Flock, FlockCells, Member};
use crate::graph::state::State;
use crate::planar::length;
use crate::world::core::{Place, Stage, zone};
use crate::world::{ChunkJob, RootMotion};

/// The seconds of walking over which a character slows down for its goal.
const SLOWING: f32 = 1.0;
/// The seconds in which the flock would turn it all the way, but for its `turn_rate`.
const TURNING: f32 = 0.25;
/// How many characters ahead the surroundings are fetched, which lie in another order.
const FETCH_AHEAD: usize = 8;

impl ChunkJob<'_> {
    /// Runs just before the characters advance. It gives `None` if the crowd isn't in the flock.
    #[inline(never)]
    pub(crate) fn steer_flock(&mut self, seconds: f64) -> Option<()> {
        let (record, graph) = (self.flock.record?, self.animation.options.graph?);
        self.watch.switch(Stage::Flock);
        zone!("flock");
        let members = self.flock.members.all_mut();
        let goals = [record.speed_parameter, record.direction_parameter].map(|parameter| {
            graph.parameters.get(parameter as usize).map_or(usize::MAX, |it| it.goal.into())
        });
        for (index, (slot, transform)) in self.slots.all().iter().zip(self.transforms.all_mut()).enumerate() {
            let later = members.get(index + FETCH_AHEAD);
            later.and_then(|later| self.flock.surroundings.get(later.sorted_index as usize)).map(prefetch);
            let member = members.get_mut(index)?;
            let surroundings =
                self.flock.surroundings.get(core::mem::replace(&mut member.sorted_index, u32::MAX) as usize);
            if !slot.is_alive() || slot.attachment_depth > 0 || member.goal >= Member::MANUAL {
                member.wanted = [0.0; 2];
                continue;
            }
            let (left, front) = (axis(self.crowd, transform, 0), axis(self.crowd, transform, 2));
            if let Some(surroundings) = surroundings {
                let (heading, urge) = member.heading(record, position(transform), front);
                let goal = heading * (record.speed * member.pace * urge);
                member.wanted = surroundings.steer(record, goal, urge).into();
                member.speed_limit = surroundings.speed_limit;
            }
            if record.speed_parameter == NONE {
                member.brake(front);
                continue;
            }
            let (speed, direction) = member.controls(left, front);
            let state = State::new(graph, self.animation.states.row_mut(index))?;
            for (goal, value) in goals.into_iter().zip([speed, direction.to_degrees()]) {
                state.values.get_mut(goal).into_iter().for_each(|goal| *goal = value);
            }
            let seconds = self.controls.own_seconds(index, seconds).clamp(0.0, 1e6) as f32;
            let most = record.turn_rate * seconds;
            let yaw = (direction * (seconds / TURNING).min(1.0)).min(most).max(-most);
            if yaw != 0.0 {
                *transform = RootMotion { translation: [0.0; 3], yaw }.applied_to(*transform);
            }
        }
        Some(())
    }
}

impl FlockCells<'_> {
    /// What the flock asks of a character's matching nodes, if it steers them.
    #[inline]
    pub(crate) fn matched_velocity(&self, index: usize) -> Option<[f32; 2]> {
        self.members.all().get(index)?.matched_velocity(self.record?)
    }
}

impl Flock<'_> {
    pub(crate) fn matched_velocity(&self, place: Place) -> Option<[f32; 2]> {
        self.members.row(place).first()?.matched_velocity((*self.records.get(place.crowd)?)?)
    }
}

impl Member {
    #[inline]
    fn matched_velocity(&self, record: &FlockRecord) -> Option<[f32; 2]> {
        (record.speed_parameter == NONE && self.goal < Self::MANUAL).then_some(self.wanted)
    }

    /// Takes from what it wants as much as lies ahead and is over its speed limit. It can still step aside.
    #[inline]
    fn brake(&mut self, front: Vec2) {
        let (wanted, front) = (Vec2::from(self.wanted), unit(front));
        let excess = wanted.dot(front) - self.speed_limit;
        if excess > 0.0 {
            self.wanted = (wanted - front * excess).into();
        }
    }

    /// The way to its goal, and how much it still wants to go there, from 0 to 1.
    #[inline]
    fn heading(&self, record: &FlockRecord, position: Vec2, front: Vec2) -> (Vec2, f32) {
        let (target, urge) = (Vec2::from(self.target), f32::from(self.pace > 0.0));
        match self.goal {
            Self::POINT => {
                let way = target - position;
                let left = (length(way) - record.arrival) / (SLOWING * record.speed);
                (unit(way), left.max(0.0).min(urge))
            }
            Self::DIRECTION => (unit(target), urge),
            _ => (unit(front), urge),
        }
    }

    /// Its speed in its clips' units, which is the part of what it wants that lies ahead, and the radians
    /// that it wants to turn to its left.
    #[inline]
    fn controls(&self, left: Vec2, front: Vec2) -> (f32, f32) {
        let wanted = Vec2::from(self.wanted);
        let (left, ahead) = (wanted.dot(left), wanted.dot(front));
        let per_length = 1.0 / length(front);
        let allowed = (ahead * per_length).min(self.speed_limit);
        // Not `max`, which may give either zero.
        let speed = if allowed > 0.0 { allowed * per_length } else { 0.0 };
        let direction = if wanted == Vec2::ZERO { 0.0 } else { libm::atan2f(left, ahead) };
        if (speed + direction).is_finite() { (speed, direction) } else { (0.0, 0.0) }
    }
}
