//! Where each character of a flock wants to go.

use bytemuck::{Pod, Zeroable};

use crate::error::{Error, Result, check_finite};
use crate::world::{Change, CharacterId, FeatureIndex, World};

/// One character's part in the flock.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Agent {
    /// Where it is going. Default [`Goal::Roam`].
    pub goal: Goal,
    /// Multiplies the `speed` of its rig file. Default 1.
    pub pace: f32,
    /// It keeps to those of its group and in step with them, but clear of everyone. Default 0.
    pub group: u16,
}

/// Where an [`Agent`] is going. Points and directions are the world's two level axes in their order: x and z,
/// or x and y in a [`Space`](crate::Space) whose Z is up.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Goal {
    /// Straight on, or wherever its group goes.
    Roam,
    /// To this point, where it stops.
    Point([f32; 2]),
    /// This way, for ever. Any length but 0 will do.
    Direction([f32; 2]),
    /// The caller moves it, as it does a player or an obstacle. The others avoid it, and its group follows it.
    Manual,
    /// The caller moves it, and the others don't see it.
    Absent,
}

impl Agent {
    /// The defaults, with a goal.
    pub const fn new(goal: Goal) -> Self {
        Self { goal, pace: 1.0, group: 0 }
    }
}

impl Default for Agent {
    fn default() -> Self {
        Self::new(Goal::Roam)
    }
}

/// What a character of a flock keeps.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Member {
    /// One of the constants below.
    pub(super) goal: u16,
    pub(super) group: u16,
    pub(super) target: [f32; 2],
    pub(super) pace: f32,
    /// Where the last step found it.
    pub(super) position: [f32; 2],
    /// The velocity that the last step chose, and the most speed that it allowed.
    pub(super) wanted: [f32; 2],
    pub(super) speed_limit: f32,
    /// Within a step, its bucket and then its place among the sorted walkers. Otherwise `u32::MAX`.
    pub(super) sorted_index: u32,
}

impl Member {
    pub(super) const ROAM: u16 = 0;
    pub(super) const POINT: u16 = 1;
    pub(super) const DIRECTION: u16 = 2;
    pub(super) const MANUAL: u16 = 3;
    pub(super) const ABSENT: u16 = 4;

    /// Its first step will seem a teleport, which has no velocity.
    pub(super) const NEW: Self = Self {
        goal: Self::ROAM,
        group: 0,
        target: [0.0; 2],
        pace: 1.0,
        position: [f32::MAX; 2],
        wanted: [0.0; 2],
        speed_limit: 0.0,
        sorted_index: u32::MAX,
    };
}

impl World<'_> {
    /// Tells a character where to go, from the flock's next step on. Its crowd needs
    /// [`flock`](crate::CrowdDef::flock).
    /// # Errors
    /// If `id` is stale, its crowd isn't in the flock, or the goal or the pace is unusable.
    pub fn set_agent(&mut self, id: CharacterId, agent: Agent) -> Result {
        let place = self.changing(id, Change::of(FeatureIndex::flock))?;
        let (goal, target) = match agent.goal {
            Goal::Roam => (Member::ROAM, [0.0; 2]),
            Goal::Point(point) => (Member::POINT, point),
            Goal::Direction([0.0, 0.0]) => return Err(Error::Invalid("the goal's direction has no length")),
            Goal::Direction(direction) => (Member::DIRECTION, direction),
            Goal::Manual => (Member::MANUAL, [0.0; 2]),
            Goal::Absent => (Member::ABSENT, [0.0; 2]),
        };
        let target = self.core.space.level_inward(target);
        check_finite("goal", target[0]).and(check_finite("goal", target[1]))?;
        if !(0.0..=1000.0).contains(&agent.pace) {
            return Err(Error::Invalid("a pace must be from 0 to 1,000"));
        }
        let member = self.features.flock.members.row_mut(place).first_mut().ok_or(NO_FLOCK)?;
        *member = Member { goal, target, pace: agent.pace, group: agent.group, ..*member };
        Ok(())
    }

    /// What [`set_agent`](Self::set_agent) last set.
    /// # Errors
    /// If `id` is stale, or its crowd isn't in the flock.
    pub fn agent(&self, id: CharacterId) -> Result<Agent> {
        let member = self.features.flock.members.row(self.core.place(id)?).first().ok_or(NO_FLOCK)?;
        let target = self.core.space.level_outward(member.target);
        let goal = match member.goal {
            Member::ROAM => Goal::Roam,
            Member::POINT => Goal::Point(target),
            Member::DIRECTION => Goal::Direction(target),
            Member::MANUAL => Goal::Manual,
            _ => Goal::Absent,
        };
        Ok(Agent { goal, pace: member.pace, group: member.group })
    }
}

const NO_FLOCK: Error = Error::Invalid("the character's crowd was made without flock");
