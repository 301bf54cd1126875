//! Stands a flock on a square, and sends two streams of it through each other.

use glam::{Affine3A, Vec3, vec3};
use sinew_runtime::jobs::Executor;
use sinew_runtime::{Agent, CharacterId, Goal, World};

use super::{FRAME_SECONDS, Random};
use crate::Result;

/// From one character to the next, in the flock's `spacing`s.
const PITCH: f64 = 1.7;
/// The way of the larger stream, as a unit vector's x and z, and the share that walks against it.
const WAY: [f32; 2] = [0.6, 0.8];
const AGAINST: f64 = 0.2;
/// Enough for everyone to be under way, and avoiding one another.
const SETTLING_FRAMES: usize = 180;

/// Places the characters that are in the flock, and walks them until they have left their rows.
pub fn set_out_flock(
    world: &mut World,
    characters: &[CharacterId],
    executor: &mut dyn Executor,
) -> Result<()> {
    let (columns, mut random) = (characters.len().isqrt().max(1), Random(2));
    let mut flocks: bool = false;
    // The crowds take turns, in an order that makes no stripes.
    let mut mixed: Vec<CharacterId> = characters.to_vec();
    mixed.sort_by_key(|id| (id.slot(), (id.crowd() + id.slot() * id.slot() / 3) % 7));
    for (index, id) in mixed.into_iter().enumerate() {
        let (Some(record), Ok(_)) = (world.source(id.crowd())?.flock_record(), world.agent(id)) else {
            continue;
        };
        let [x, z] = [index % columns, index / columns].map(|cell| {
            let from_middle: f64 = cell as f64 - columns as f64 / 2.0 + random.between(-0.3, 0.3);
            (from_middle * PITCH) as f32 * record.spacing
        });
        let against: bool = random.between(0.0, 1.0) < AGAINST;
        let way: [f32; 2] = WAY.map(|part| if against { -part } else { part });
        let (left, front) = (vec3(way[1], 0.0, -way[0]), vec3(way[0], 0.0, way[1]));
        let transform =
            Affine3A::from_cols(left.into(), Vec3::Y.into(), front.into(), vec3(x, 0.0, z).into());
        world.set_transform(id, transform)?;
        let mut agent = Agent::new(Goal::Direction(way));
        (agent.pace, agent.group) = (random.between(0.75, 1.2) as f32, against.into());
        world.set_agent(id, agent)?;
        flocks = true;
    }
    Ok((0..if flocks { SETTLING_FRAMES } else { 0 })
        .try_for_each(|_| world.advance(FRAME_SECONDS, executor))?)
}
