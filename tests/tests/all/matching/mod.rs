//! Motion matching.

mod captures;
mod events;
mod following;
mod mistakes;
mod nodes;
mod search;
mod world;

use std::sync::LazyLock;

use glam::{DVec2, Vec3Swizzles};
use sinew_runtime::{MatchStatus, Pack, PackBuffer, PlayingClip};
use sinew_tests::actor::bake_actor;
use sinew_tests::graphs::Actor;

const PARAMETERS: &str = "
    [graph.parameters]
    velocity_x = { type = 'float', range = [-2.8, 2.8] }
    velocity_z = { type = 'float', range = [-2.8, 2.8] }
    flag = 'bool'
    look = 'float'";
const TAKES: &str = "match = ['strolls', 'walks', 'jogs', 'runs', 'mixed']";

/// `graph` follows the heading `[graph]`.
fn baked(graph: &str) -> PackBuffer {
    bake_actor(&format!("[graph]\n{graph}\n{PARAMETERS}"))
}

/// All the takes with the defaults, under a slot, and with a flock.
static USUAL: LazyLock<PackBuffer> = LazyLock::new(|| {
    baked(&format!("slot = 'action'\nbase = 'movement'\n[graph.nodes.movement]\n{TAKES}\n[flock]"))
});

fn usual() -> Pack<'static> {
    Pack::open(&USUAL).unwrap()
}

fn steer(actor: &mut Actor, x: f32, z: f32) {
    actor.set("velocity_x", x).set("velocity_z", z);
}

fn place(actor: &Actor) -> DVec2 {
    actor.transform().translation.xz()
}

/// Over the next second.
fn velocity(actor: &mut Actor) -> DVec2 {
    let before: DVec2 = place(actor);
    place(actor.frames(60)) - before
}

fn playing<'a>(actor: &Actor<'_, 'a>) -> (&'a str, PlayingClip) {
    let playing: PlayingClip = actor.world.playing(actor.id).unwrap().next().unwrap();
    (actor.pack().clip(playing.clip).unwrap().name(), playing)
}

fn status(actor: &Actor, node: usize) -> Option<MatchStatus> {
    actor.world.match_status(actor.id, node).unwrap()
}

fn step_ahead(actor: &Actor) -> f32 {
    actor.world.root_motion(actor.id).unwrap().translation[2]
}
