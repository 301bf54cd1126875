//! Flocking.

use core::mem::MaybeUninit;

use bytemuck::CheckedBitPattern;
use sinew_runtime::{Agent, Goal};

use crate::boundary::{Out, Result, Tagged, TaggedList, choice, each};
use crate::characters::{SinewCharacterId, characters};
use crate::error::{SinewError, SinewStatus};
use crate::world::SinewWorld;

/// Where a character of the flock is going.
#[derive(Clone, Copy, CheckedBitPattern)]
#[repr(u32)]
pub enum SinewGoal {
    /// Straight on, or wherever its group goes.
    Roam = 0,
    /// To the point `target`, where it stops.
    Point = 1,
    /// In the direction `target`, for ever. Any length but 0 will do.
    Direction = 2,
    /// You move it, as you do a player or an obstacle. The others avoid it, and its group follows it.
    Manual = 3,
    /// You move it, and the others don't see it.
    Absent = 4,
}

/// One character's part in the flock.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct SinewAgent {
    /// Set by `sinew_agent_init`.
    pub size: usize,
    /// Default `SINEW_GOAL_ROAM`.
    pub goal: MaybeUninit<SinewGoal>,
    /// The goal's point or direction, along the world's two level axes in their order: x and z, or x and y if Z is up.
    pub target: [f32; 2],
    /// Multiplies the `speed` of its rig file. Default 1.
    pub pace: f32,
    /// It keeps to those of its group and in step with them, but clear of everyone. Default 0.
    pub group: u16,
    /// Unused.
    pub reserved: [u8; 6],
}

impl Default for SinewAgent {
    fn default() -> Self {
        Agent::default().into()
    }
}

// SAFETY: it is `repr(C)` and starts with its size.
unsafe impl Tagged for SinewAgent {}

impl From<Agent> for SinewAgent {
    fn from(Agent { goal, pace, group, .. }: Agent) -> Self {
        let (goal, target) = match goal {
            Goal::Point(point) => (SinewGoal::Point, point),
            Goal::Direction(direction) => (SinewGoal::Direction, direction),
            Goal::Manual => (SinewGoal::Manual, [0.0; 2]),
            Goal::Absent => (SinewGoal::Absent, [0.0; 2]),
            _ => (SinewGoal::Roam, [0.0; 2]),
        };
        Self { size: size_of::<Self>(), goal: MaybeUninit::new(goal), target, pace, group, reserved: [0; 6] }
    }
}

impl SinewAgent {
    unsafe fn convert(&self) -> Result<Agent> {
        let mut agent = Agent::new(match choice(self.goal, "agent.goal")? {
            SinewGoal::Roam => Goal::Roam,
            SinewGoal::Point => Goal::Point(self.target),
            SinewGoal::Direction => Goal::Direction(self.target),
            SinewGoal::Manual => Goal::Manual,
            SinewGoal::Absent => Goal::Absent,
        });
        (agent.pace, agent.group) = (self.pace, self.group);
        Ok(agent)
    }
}

/// Sets the defaults. `size` is `sizeof *agent`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_agent_init(agent: *mut SinewAgent, size: usize) -> SinewStatus {
    Tagged::init(agent, size)
}

/// Tells each character where to go, from the flock's next step on. Its crowd needs `flock`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_set_agents(
    world: *mut SinewWorld,
    ids: *const SinewCharacterId,
    count: usize,
    agents: *const SinewAgent,
    error: *mut SinewError,
) -> SinewStatus {
    SinewWorld::write(world, error, |world| {
        let agents = TaggedList::new(agents, count, "agents")?;
        each(characters(ids, count)?.iter().enumerate(), |(index, &id)| {
            Ok(world.set_agent(id, agents.get(index)?.convert()?)?)
        })
    })
}

/// Gives what `sinew_world_set_agents` last set.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_agent(
    world: *const SinewWorld,
    id: SinewCharacterId,
    agent: *mut SinewAgent,
    agent_size: usize,
    error: *mut SinewError,
) -> SinewStatus {
    SinewWorld::read(world, error, |world| {
        let found = world.agent(id.into())?;
        Out::sized(agent, agent_size, "agent")?.set(SinewAgent { size: agent_size, ..found.into() })
    })
}
