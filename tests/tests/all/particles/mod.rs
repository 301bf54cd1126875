//! Particles.

mod emitters;
mod mistakes;
mod motion;
mod mutual;
mod world;

use std::sync::LazyLock;

use glam::{Affine3A, Vec3, vec3};
use sinew_runtime::jobs::CallingThread;
use sinew_runtime::{
    Attractor, CharacterId, CrowdDef, Layer, Pack, PackBuffer, Particle, ParticleCollider, World, WorldDef,
};
use sinew_tests::fixture::{baked, with_world};
use sinew_tests::graphs::FRAME;
use sinew_tools::rig;
use sinew_tools::source::Character;

/// Gaits with footfalls, and a shot. What follows it starts at line 6.
const CLIPS: &str = "sources = 'builtin:humanoid'
meshes = false
clips.walk = { loop = true, velocity = [0, 0, 1.25], events = [{ name = 'left', frame = 4 }, { name = 'right', frame = 20 }] }
clips.run = { loop = true, events = [{ name = 'left', frame = 2 }, { name = 'right', frame = 13 }] }
clips.wave = { events = [{ name = 'left', frame = 1 }] }
";

const DUST: &str = "
[colliders]
ground = { shape = 'plane' }
shin = { shape = 'capsule', joint = 'LeftLeg', to = 'LeftFoot', radius = 0.07 }

[particles.dust]
emitters = [{ joint = 'LeftFoot', event = 'left' }, { joint = 'RightFoot', event = 'right' }]
attractors = [{ joint = 'Hips', strength = 3, radius = 1.5 }]
colliders = '*'
count = 10
lifetime = [0.5, 1.5]
speed = [0.5, 2]
spread = 80
drag = 1.5
radius = 0.01
bounce = 0.4
";

static DUSTY: LazyLock<PackBuffer> = LazyLock::new(|| baked(&character(DUST)));

const GROUND: ParticleCollider = ParticleCollider::Plane { point: [0.0; 3], normal: [0.0, 3.0, 0.0] };

fn character(text: &str) -> Character {
    rig::parse(&format!("{CLIPS}{text}"), &Default::default())
        .unwrap_or_else(|error| panic!("{error}"))
        .character
}

/// It runs the graph, if there is one.
fn emitting<'a>(pack: &'a Pack<'a>, capacity: u32, max_particles: u32) -> CrowdDef<'static, 'a> {
    let mut crowd = if pack.graph().is_some() { CrowdDef::with_graph } else { CrowdDef::new }(pack, capacity);
    crowd.max_particles = max_particles;
    crowd
}

/// Lends `test` one character at rest.
fn with_one<R>(bytes: &[u8], test: impl FnOnce(&mut World, &mut [u8], CharacterId) -> R) -> R {
    let pack = Pack::open(bytes).unwrap();
    with_world(&WorldDef::new(&[emitting(&pack, 1, 4000)]), |world, output| {
        let id: CharacterId = world.spawn(0).unwrap();
        test(world, output, id)
    })
}

/// Spawns walkers a metre apart, each at its own phase.
fn walkers(world: &mut World, count: u16) -> Vec<CharacterId> {
    let spawn = |index: u16| {
        let id: CharacterId = world.spawn(0).unwrap();
        world.set_transform(id, Affine3A::from_translation(Vec3::X * f32::from(index))).unwrap();
        world.set_layers(id, &[Layer::blend(0, 1.0).at_time(0.037 * f64::from(index))]).unwrap();
        id
    };
    (0..count).map(spawn).collect()
}

fn frames(world: &mut World, output: &mut [u8], count: usize) {
    (0..count).for_each(|_| world.update(FRAME, output, &mut CallingThread).unwrap());
}

fn living(world: &World, system: usize) -> Vec<Particle> {
    let mut all: Vec<Particle> = vec![Particle::default(); world.particles(0, system, &mut []).unwrap()];
    assert_eq!(world.particles(0, system, &mut all), Ok(all.len()));
    all
}
