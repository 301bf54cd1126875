//! Dust at the footfalls of a crowd, beside a plain `glam` loop that does the same work. The frames of
//! the two alternate, so that a busy machine slows both alike.

use std::time::Instant;

use glam::{Affine3A, Vec3A, vec3a};
use sinew_runtime::jobs::{CallingThread, Memory};
use sinew_runtime::{
    Attractor, CrowdDef, Layer, Matrix3x4, OutputKind, Pack, PackBuffer, Particle, ParticleCollider, Stage,
    StageTimer, World, WorldDef,
};
use sinew_tools::profile::{FRAME_SECONDS, Random};
use sinew_tools::source::ParticleSystem;
use sinew_tools::{bake, rig};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const CHARACTERS: u32 = 2000;
/// The first third of them fills the pools.
const FRAMES: usize = 300;
const SHIN_RADIUS: f32 = 0.07;
const VENT: Attractor = Attractor { position: [22.0, 0.0, 22.0], strength: -2.0, radius: 25.0 };

const RIG: &str = "
    sources = 'builtin:humanoid'
    meshes = false
    clips.walk = { loop = true, events = [{ name = 'left', frame = 2 }, { name = 'right', frame = 18 }] }
    colliders.left = { shape = 'capsule', joint = 'LeftLeg', to = 'LeftFoot', radius = 0.07 }
    colliders.right = { shape = 'capsule', joint = 'RightLeg', to = 'RightFoot', radius = 0.07 }

    [particles.dust]
    emitters = [{ joint = 'LeftFoot', event = 'left' }, { joint = 'RightFoot', event = 'right' }]
    count = 24
    lifetime = [0.6, 1.4]
    speed = [0.5, 2]
    spread = 80
    gravity = [0, -4, 0]
    drag = 1.5
    bounce = 0.3
";

#[derive(Clone, Copy)]
struct Mote {
    position: Vec3A,
    previous: Vec3A,
    velocity: Vec3A,
    age: f32,
    lifetime: f32,
    owner: usize,
}

/// It is given the joints' places, which Sinew's time includes working out.
struct Baseline<'s> {
    system: &'s ParticleSystem,
    motes: Vec<Mote>,
    random: Random,
    /// Each character's knees and ankles. Empty if nothing collides with them.
    shins: Vec<[[Vec3A; 2]; 2]>,
}

impl Baseline<'_> {
    fn frame(&mut self, footfalls: &[(usize, Affine3A)]) {
        let system: &ParticleSystem = self.system;
        let [seconds, drag, bounce, friction] =
            [1.0 / system.rate, system.drag, system.bounce, system.friction].map(|it| it as f32);
        let (gravity, reach) = (system.gravity.as_vec3a(), VENT.radius * VENT.radius);
        let collide = |mote: &mut Mote, normal: Vec3A, depth: f32| {
            mote.position += normal * depth;
            let approach: f32 = -mote.velocity.dot(normal);
            if approach > 0.0 {
                let (impulse, sliding) = (approach * (1.0 + bounce), mote.velocity + normal * approach);
                mote.velocity += normal * impulse - sliding.clamp_length_max(impulse * friction);
            }
        };
        let mut index: usize = 0;
        while let Some(mote) = self.motes.get_mut(index) {
            let (mut acceleration, offset) =
                (gravity - mote.velocity * drag, Vec3A::from(VENT.position) - mote.position);
            let squared: f32 = offset.length_squared();
            if squared < reach {
                acceleration +=
                    offset * (VENT.strength * (1.0 - squared / reach) / (squared + 0.0025 * reach).sqrt());
            }
            mote.velocity += acceleration * seconds;
            (mote.previous, mote.position) = (mote.position, mote.position + mote.velocity * seconds);
            for &[knee, ankle] in self.shins.get(mote.owner).into_iter().flatten() {
                let (axis, offset) = (ankle - knee, mote.position - knee);
                let away: Vec3A = offset - axis * (offset.dot(axis) / axis.length_squared()).clamp(0.0, 1.0);
                if away.length_squared() < SHIN_RADIUS * SHIN_RADIUS {
                    collide(mote, away.normalize_or(Vec3A::X), SHIN_RADIUS - away.length());
                }
            }
            if mote.position.y < 0.0 {
                collide(mote, Vec3A::Y, -mote.position.y);
            }
            mote.age += seconds;
            if mote.age < mote.lifetime { index += 1 } else { _ = self.motes.swap_remove(index) }
        }
        footfalls.iter().for_each(|&(owner, foot)| self.emit(owner, foot));
    }

    fn emit(&mut self, owner: usize, foot: Affine3A) {
        let (system, lowest) = (self.system, self.system.spread.cos());
        for _ in 0..system.emitters[0].count as usize {
            let ranges = [[lowest, 1.0], [0.0, std::f64::consts::TAU], system.speed, system.lifetime];
            let [up, around, speed, lifetime] =
                ranges.map(|[low, high]| self.random.between(low, high) as f32);
            let (aside, (sin, cos)) = ((1.0 - up * up).sqrt(), around.sin_cos());
            let (position, velocity) =
                (foot.translation, foot.matrix3 * vec3a(aside * cos, up, aside * sin) * speed);
            self.motes.push(Mote { position, previous: position, velocity, age: 0.0, lifetime, owner });
        }
    }
}

/// How many are alive, and the nanoseconds each in the fastest frames of Sinew, of the baseline, and of
/// copying Sinew's out.
fn race(keys: &str) -> Result<(usize, [f64; 3])> {
    let rig = rig::parse(&format!("{RIG}{keys}"), &Default::default())?;
    let bytes = bake::bake(&rig.character, &rig.options)?.bytes;
    let (pack, timer) = (Pack::open(&bytes)?, StageTimer::new(Instant::now(), 1));
    let joints = ["LeftLeg", "LeftFoot", "RightLeg", "RightFoot"]
        .map(|name| pack.skeleton().find_joint(name).unwrap_or(0) as u16);
    let mut crowds = [CrowdDef::new(&pack, CHARACTERS)];
    (crowds[0].max_particles, crowds[0].max_events) = (100 * CHARACTERS, 2);
    (crowds[0].output.kind, crowds[0].output.layout.joints) = (OutputKind::Model, Some(&joints[..]));
    let def = WorldDef::new(&crowds);
    let mut memory = Memory::new(World::memory_size(&def)?)?;
    let (mut world, mut random) = (World::new(&def, &mut memory)?, Random(0));
    for index in 0..CHARACTERS {
        let id = world.spawn(0)?;
        world.set_transform(
            id,
            Affine3A::from_translation([index % 45, 0, index / 45].map(|it| it as f32).into()),
        )?;
        world.set_layers(id, &[Layer::blend(0, 1.0).at_time(random.between(0.0, 32.0 / 30.0))])?;
    }
    world.set_particle_colliders(&[ParticleCollider::Plane { point: [0.0; 3], normal: [0.0, 1.0, 0.0] }])?;
    world.set_attractors(&[VENT])?;
    world.set_observer(Some(&timer));

    let mut baseline =
        Baseline { system: &rig.character.particles[0], motes: Vec::new(), random, shins: Vec::new() };
    let (mut output, mut best) = (PackBuffer::zeroed(world.output_size()), [f64::INFINITY; 3]);
    let (mut particles, mut count) = (vec![Particle::default(); 100 * CHARACTERS as usize], 0);
    for frame in 0..FRAMES {
        world.update(FRAME_SECONDS, &mut output, &mut CallingThread)?;
        let ours: f64 = timer.take(0).ok_or("no worker")?.seconds(Stage::Particles);
        let start = Instant::now();
        count = world.particles(0, 0, &mut particles)?;
        let copying: f64 = start.elapsed().as_secs_f64();

        let legs: &[[[Matrix3x4; 2]; 2]] = bytemuck::cast_slice(&output);
        let shins =
            legs.iter().map(|legs| legs.map(|leg| leg.map(|joint| Affine3A::from(joint).translation)));
        baseline.shins = shins.filter(|_| !baseline.system.colliders.is_empty()).collect();
        let footfalls = world
            .events()
            .map(|it| (it.character.slot(), legs[it.character.slot()][it.name as usize][1].into()));
        let footfalls: Vec<(usize, Affine3A)> = footfalls.collect();
        let start = Instant::now();
        baseline.frame(&footfalls);
        std::hint::black_box(baseline.motes.last().map(|mote| mote.previous));
        let plain: f64 = start.elapsed().as_secs_f64() / baseline.motes.len() as f64;
        if frame >= FRAMES / 3 {
            let times = [ours / count as f64, plain, copying / count as f64];
            best.iter_mut().zip(times).for_each(|(best, time)| *best = best.min(time * 1e9));
        }
    }
    Ok((count, best))
}

fn main() -> Result<()> {
    for (name, keys) in [("the ground and an attractor", ""), ("and their owners' shins", "colliders = '*'")]
    {
        let (count, [ours, plain, copying]) = race(keys)?;
        let ratio: f64 = plain / ours;
        println!(
            "{name}: {count} particles, {ours:.2} ns each, baseline {plain:.2} ns: {ratio:.2} times as fast; {copying:.2} ns to copy out"
        );
    }
    Ok(())
}
