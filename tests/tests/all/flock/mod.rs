//! Flocking.

mod feet;
mod mistakes;
mod rules;
mod world;

use std::sync::LazyLock;

use glam::{Affine3A, Quat, Vec2, Vec3, Vec3Swizzles, vec3};
use sinew_runtime::jobs::CallingThread;
use sinew_runtime::{
    Agent, CharacterId, CrowdDef, Goal, Pack, PackBuffer, RootMotionMode, Value, World, WorldDef,
};
use sinew_tests::fixture::{baked, with_world};
use sinew_tests::graphs::FRAME;
use sinew_tests::lesser;
use sinew_tools::source::Character;
use sinew_tools::{builtin, rig};

/// The demo's pack.
static PEDESTRIAN: LazyLock<PackBuffer> = LazyLock::new(|| baked(&character(builtin::FLOCK_RIG)));

/// A humanoid that has no turning clips and no smoothing, up to its `[flock]`, which is line 7.
const PLAIN: &str = "sources = 'builtin:humanoid'
clips = { idle = { loop = true }, walk = { loop = true, velocity = [0, 0, 1.25] } }
[graph]
space = ['idle', 'walk']
by = 'speed'
parameters = { speed = 'float', direction = 'float', greet = 'trigger' }
[flock]
";

fn character(text: &str) -> Character {
    let rig = rig::parse(text, &Default::default()).unwrap_or_else(|error| panic!("{error}"));
    assert_eq!(rig.warnings, []);
    rig.character
}

fn flocking<'a>(pack: &'a Pack<'a>, capacity: u32) -> CrowdDef<'static, 'a> {
    let mut crowd = CrowdDef::with_graph(pack, capacity);
    (crowd.flock, crowd.root_motion) = (true, RootMotionMode::Apply);
    crowd
}

fn with_flock<R>(bytes: &[u8], capacity: u32, test: impl FnOnce(&mut World, &mut [u8]) -> R) -> R {
    let pack = Pack::open(bytes).unwrap();
    with_world(&WorldDef::new(&[flocking(&pack, capacity)]), test)
}

/// `yaw` is in radians, from +Z toward +X.
fn standing(at: Vec2, yaw: f32) -> Affine3A {
    Affine3A::from_rotation_translation(Quat::from_rotation_y(yaw), vec3(at.x, 0.0, at.y))
}

fn join(world: &mut World, crowd: usize, transform: Affine3A, goal: Goal) -> CharacterId {
    let id: CharacterId = world.spawn(crowd).unwrap();
    world.set_transform(id, transform).unwrap();
    world.set_agent(id, Agent::new(goal)).unwrap();
    id
}

fn position(world: &World, id: CharacterId) -> Vec2 {
    Vec3::from(Affine3A::from(world.transform(id).unwrap()).translation).xz()
}

/// The graph's speed and direction.
fn controls(world: &World, id: CharacterId) -> [f32; 2] {
    [0, 1].map(|parameter| match world.parameter(id, parameter).unwrap() {
        Value::Float(value) => value,
        other => panic!("{other:?}"),
    })
}

fn walk(world: &mut World, seconds: f64) {
    (0..(seconds / FRAME).round() as usize).for_each(|_| world.advance(FRAME, &mut CallingThread).unwrap());
}

/// Each character's distance from its nearest neighbour, least first.
fn gaps(world: &World) -> Vec<f32> {
    let places: Vec<Vec2> = world.characters().map(|id| position(world, id)).collect();
    let nearest = |(index, place): (usize, &Vec2)| {
        let others = places.iter().enumerate().filter(|(other, _)| *other != index);
        others.map(|(_, other)| other.distance(*place)).fold(f32::INFINITY, lesser)
    };
    let mut gaps: Vec<f32> = places.iter().enumerate().map(nearest).collect();
    gaps.sort_by(f32::total_cmp);
    gaps
}
