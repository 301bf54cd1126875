//! A world with every feature in use, and a script that plays it. The pinned hashes, ThreadSanitizer and the
//! soak all run it.
//!
//! Its packs are stored, because baking may differ in the last bits between platforms. They never change: a new
//! feature adds a pack and a crowd, after those that are here.

#![allow(dead_code, reason = "each test that includes this module uses a part of it")]

use std::sync::LazyLock;

use sinew_runtime::glam::{Affine3A, Quat, Vec3};
use sinew_runtime::jobs::Executor;
use sinew_runtime::{
    Agent, Attractor, Axis, Budget, CharacterId, ClipKind, CrowdDef, DeformOutput, Error, FootPlacement,
    FrameStats, Goal, GroundHit, HostPose, IkTarget, JointOverride, JointSpace, Layer, Lod, MatrixFormat,
    Obstacle, ObstacleShape, OutputKind, Pack, PackBuffer, PaletteFormat, Particle, ParticleCollider, Play,
    Playback, PoseBatch, PosePoint, RagdollMode, Recording, RootMotionMode, Skinning, TrajectoryPoint,
    Transform, WarpTarget, World, WorldDef, Writes,
};

macro_rules! stored {
    ($($name:ident = $path:literal;)*) => {$(
        pub static $name: LazyLock<Pack> = LazyLock::new(|| {
            Pack::open(Box::leak(Box::new(PackBuffer::from(&include_bytes!($path)[..])))).unwrap()
        });
    )*};
}

stored! {
    HERO = "hero.sinew";
    GIANT = "giant.sinew";
    PACKED_KEYS = "../pinned/size.sinew";
    MORPHS = "../../../tests/frozen/0.1/lid.sinew";
    RETARGETED_MORPHS = "../../../tests/frozen/0.1/twin.sinew";
    VERTEX_CACHE = "../../../tests/frozen/0.1/flag.sinew";
    WITH_SLOT = "../../../tests/frozen/0.2/open.sinew";
    ADDED_CLIPS = "../../../tests/frozen/0.2/more.sinew";
    MATCHING = "../../../tests/frozen/0.2/matched.sinew";
    RIGID_BODIES = "../../../tests/frozen/0.2/fallen.sinew";
    SOFT_BODIES = "../../../tests/frozen/0.2/soft.sinew";
    SWARMING = "../../../tests/frozen/0.2/swarm.sinew";
    FLUIDS = "../../../tests/frozen/0.2/fluids.sinew";
}

static LODS: LazyLock<[Lod; 2]> = LazyLock::new(|| {
    let [mut masked, mut short] = [Lod::default(); 2];
    masked.mask = HERO.find_mask("upper_body");
    (short.joints, short.skips_dynamics) = (Some(&[0, 1, 2, 5][..]), true);
    [masked, short]
});

const FLOCK: usize = 0;
const DETAILED: usize = 1;
const RIDERS: usize = 2;
const PROPS: usize = 4;
const OPEN: usize = 7;
const MATCHED: usize = 8;
const FALLING: usize = 9;
/// The crowds of the stored snapshot.
pub const CROWDS_IN_RELEASE_0_1: usize = 7;
/// The characters of a crowd that are deformed, if it has meshes.
const DEFORMED: usize = 2;

/// Too little for a whole run of the larger characters, so that their oldest frames are dropped.
const RECORDING_SIZE: u32 = 4 << 20;

/// `hero` is [`HERO`], or another bake of its rig file.
pub fn crowds<'a>(hero: &'a Pack<'a>, capacity: u32) -> Vec<CrowdDef<'static, 'a>> {
    let mut crowds: Vec<CrowdDef> = vec![
        CrowdDef::with_graph(hero, capacity),
        CrowdDef::new(hero, capacity),
        CrowdDef::with_graph(hero, capacity).retargeted_to(&GIANT),
        CrowdDef::with_graph(&PACKED_KEYS, capacity),
        CrowdDef::new(&MORPHS, capacity),
        CrowdDef::new(&MORPHS, capacity).retargeted_to(&RETARGETED_MORPHS),
        CrowdDef::new(&VERTEX_CACHE, capacity),
        CrowdDef::with_graph(&WITH_SLOT, capacity),
        CrowdDef::with_graph(&MATCHING, capacity),
        CrowdDef::new(&RIGID_BODIES, capacity),
        // More would lie in one heap, which is one job.
        CrowdDef::new(&SOFT_BODIES, capacity.min(12)),
        CrowdDef::new(&SWARMING, capacity),
        CrowdDef::new(&FLUIDS, 2),
    ];
    for crowd in &mut crowds {
        (crowd.root_motion, crowd.max_events, crowd.curves) = (RootMotionMode::Apply, 4, true);
        (crowd.max_transitions, crowd.max_grounded, crowd.max_particles) = (capacity, capacity, 4 * capacity);
        if crowd.pack.meshes().len() > 0 {
            (crowd.deform.max_deformed, crowd.deform.bounds) = (DEFORMED as u32, true);
        }
    }
    (crowds[FLOCK].flock, crowds[FLOCK].output.writes) = (true, Writes::Streamed);
    let detailed: &mut CrowdDef = &mut crowds[DETAILED];
    (detailed.lods, detailed.max_interpolated) = (&*LODS, capacity);
    detailed.deform.skinning = Some(Skinning::DualQuaternion);
    let output = &mut crowds[RIDERS].output;
    (output.kind, output.layout.flip) = (OutputKind::Model, Some(Axis::Z));
    output.layout.format = MatrixFormat::ColumnMajor4x4;
    crowds[PROPS + 1].deform.output = DeformOutput::Palette(PaletteFormat::ScaledDualQuaternion);
    let open: &mut CrowdDef = &mut crowds[OPEN];
    (open.max_added_clips, open.max_overrides, open.host_stages, open.max_tracked) = (1, 1, true, capacity);
    // Those that get no rays are only locked.
    (crowds[MATCHED].max_warp_targets, crowds[MATCHED].max_grounded) = (1, capacity / 2);
    crowds[FALLING].max_ragdolls = capacity;
    crowds
}

pub fn world_def<'d, 'a>(crowds: &'d [CrowdDef<'d, 'a>], workers: usize) -> WorldDef<'d, 'a> {
    let mut def = WorldDef::new(crowds);
    (def.max_workers, def.max_attachments) = (workers as u32, 2 * crowds[0].capacity);
    (def.max_user_jobs, def.max_user_edges, def.max_heights) = (2, 3, 64);
    (def.max_recorded, def.recording_size) = (crowds.len() as u32, RECORDING_SIZE);
    def
}

/// From 0 to 1, by two numbers.
pub fn noise(first: u32, second: u32) -> f32 {
    let mixed: u32 = (first.wrapping_mul(0x9e37_79b9) ^ second).wrapping_mul(0x85eb_ca6b);
    ((mixed ^ mixed >> 15).wrapping_mul(0xc2b2_ae35) >> 8) as f32 / (1 << 24) as f32
}

fn place(seed: u32) -> Affine3A {
    Affine3A::from_translation(Vec3::new(noise(seed, 90), 0.0, noise(seed, 91)) * 6.0)
}

/// The world's own settings, which a host makes again before it restores a snapshot.
pub fn set_up(world: &mut World<'_>) -> Result<(), Error> {
    if world.pack(OPEN).is_ok() {
        world.add_streamed_clips(&*ADDED_CLIPS)?;
        world.set_host_stage(OPEN, PosePoint::AfterIk, Some(&nod))?;
        let heights: [f32; 64] = std::array::from_fn(|sample| 0.2 * noise(sample as u32, 70));
        let shapes = [
            ObstacleShape::Plane { point: [0.0; 3], normal: [0.0, 1.0, 0.0] },
            ObstacleShape::HeightField {
                origin: [0.0, -0.1, 0.0],
                spacing: [0.8; 2],
                columns: 8,
                heights: &heights,
            },
            ObstacleShape::Box {
                centre: [2.0, 0.0, 2.0],
                rotation: [0.0, 0.6, 0.0, 0.8],
                half_size: [1.5, 0.2, 0.5],
            },
            ObstacleShape::Capsule { ends: [[0.0, 0.1, 4.0], [6.0, 0.1, 4.0]], radius: 0.15 },
            ObstacleShape::Triangle([[3.0, 0.0, 0.0], [6.0, 0.4, 0.0], [6.0, 0.2, 6.0]]),
        ];
        world.set_obstacles(shapes.map(Obstacle::from))?;
    }
    world.set_particle_colliders(&[
        ParticleCollider::Plane { point: [0.0, 0.05, 0.0], normal: [0.1, 1.0, 0.0] },
        ParticleCollider::Capsule { ends: [[0.0, 0.0, 3.0], [6.0, 0.0, 3.0]], radius: 0.4 },
    ])?;
    world.set_attractors(&[Attractor { position: [3.0, 1.0, 3.0], strength: 4.0, radius: 5.0 }])
}

fn nod(batch: &mut PoseBatch) {
    for character in 0..batch.characters().len() {
        let mut joint: Transform = batch.local(character, 5).unwrap();
        joint.rotation *= Quat::from_xyzw(0.28, 0.0, 0.0, 0.96);
        batch.set_local(character, 5, joint).unwrap();
    }
}

/// What game code does to the crowd that lets it in.
fn reach_in(world: &mut World, id: CharacterId, seed: u32) -> Result<(), Error> {
    let draw = |index: u32| noise(seed, 30 + index);
    let added: usize = world.find_clip(OPEN, "rest").unwrap();
    world.set_resident(added, draw(0) < 0.5)?;
    let mut play = Play::new(if draw(1) < 0.5 { added } else { WITH_SLOT.find_clip("wave").unwrap() });
    (play.rate, play.inertialize) = (1.0 + 2.0 * draw(2), draw(3) < 0.5);
    match draw(4) < 0.8 {
        true => _ = world.play(id, 0, &play)?,
        false => world.stop(id, 0, 0.1)?,
    }
    let pose: Vec<Transform> = vec![Transform::IDENTITY; WITH_SLOT.skeleton().joint_count()];
    world.set_pose(id, 0, HostPose::Local(&pose), Some(&vec![0.3 * draw(5); pose.len()]))?;
    for (index, point) in (6..).zip([PosePoint::BeforeIk, PosePoint::AfterIk, PosePoint::AfterDynamics]) {
        let lift =
            JointOverride::translation(index as usize, Vec3::Y * 0.1).added().in_space(JointSpace::World);
        world.set_overrides(id, point, &[lift][..usize::from(draw(index) < 0.4)])?;
    }
    world.set_tracked(id, draw(9) < 0.5)
}

/// What game code does to the crowd that matches motion.
fn lead(world: &mut World, id: CharacterId, seed: u32) -> Result<(), Error> {
    let draw = |index: u32| noise(seed, 50 + index);
    let here = Vec3::from(Affine3A::from(world.transform(id)?).translation);
    let point = |seconds: f32| TrajectoryPoint {
        seconds,
        position: [here.x + seconds * draw(0), here.z + seconds * seconds * draw(1)],
        facing: [0.0; 2],
    };
    world.set_trajectory(id, &[0.0, 0.5, 1.0].map(point)[..if draw(2) < 0.3 { 3 } else { 0 }])?;
    let target = WarpTarget::at(here + Vec3::new(draw(3), 0.0, 2.0)).facing([draw(4), 0.0, 1.0]);
    world.set_warp_target(id, world.event_id(MATCHED, "arrive")?, (draw(5) < 0.3).then_some(target))?;
    if draw(5) < 0.2 { world.play(id, 0, &Play::new(1)).map(drop) } else { world.stop(id, 0, 0.2) }
}

/// Has a ragdoll fall, follow its clip, take a hit or get up.
fn knock(world: &mut World, id: CharacterId, seed: u32) -> Result<(), Error> {
    let draw = |index: u32| noise(seed, 60 + index);
    match (draw(0) * 5.0) as u32 {
        0 if world.ragdoll(id)?.weight > 0.0 => world.get_up(id, 0, 0.3),
        1 => world.set_ragdoll(id, RagdollMode::Powered).and(world.set_ragdoll_hold(id, draw(1).round())),
        2 => world.push(id, Some(2), None, [80.0 * draw(2), 0.0, -50.0]),
        _ => world.set_ragdoll(id, RagdollMode::Limp),
    }
}

/// Fills every crowd. Props ride on riders, which ride on the flock and on one another across chunks.
pub fn populate(world: &mut World) -> Result<(), Error> {
    let ids: Vec<Vec<CharacterId>> = (0..)
        .map_while(|crowd| {
            world.pack(crowd).is_ok().then(|| std::iter::from_fn(|| world.spawn(crowd).ok()).collect())
        })
        .collect();
    for (seed, &id) in (0..).zip(ids.iter().flatten()) {
        world.set_transform(id, place(seed))?;
        world.set_deformed(id, id.slot() < DEFORMED && world.pack(id.crowd())?.meshes().len() > 0)?;
        direct(world, id, seed)?;
    }
    for (slot, &rider) in ids[RIDERS].iter().enumerate().step_by(2) {
        let parent: CharacterId = if slot < 6 { ids[FLOCK][slot] } else { ids[RIDERS][slot / 2] };
        world.attach(rider, parent, slot % 9, Affine3A::from_translation(Vec3::Y))?;
        world.attach(ids[PROPS][slot], rider, 7, Affine3A::IDENTITY)?;
    }
    Ok(())
}

/// Gives a character new orders for all that it can do.
fn direct(world: &mut World, id: CharacterId, seed: u32) -> Result<(), Error> {
    let (body, source) = (world.pack(id.crowd())?, world.source(id.crowd())?);
    let draw = |index: u32| noise(seed, index);
    let choose = |index: u32, count: usize| (draw(index) * count as f32) as usize;
    if let Some(graph) = source.graph().filter(|_| id.crowd() != DETAILED) {
        world.set_parameter(id, graph.find_parameter("speed").unwrap(), (draw(0) * 5.0 - 1.0).max(0.0))?;
        world.set_parameter(id, graph.find_parameter("greet").unwrap(), draw(1) < 0.5)?;
    } else {
        let layer = |index: u32| {
            let clip: usize = choose(index, source.clips().len());
            let layer: Layer = match source.clip(clip).unwrap().kind() {
                ClipKind::Pose if index < 4 => Layer::blend(clip, 0.2 + draw(index + 3)),
                ClipKind::Pose => Layer::overlay(clip, draw(7)),
                _ => Layer::add(clip, draw(7)),
            };
            layer.with_playback([Playback::Loop, Playback::PingPong][choose(8, 2)]).at_speed(0.5 + draw(9))
        };
        world.set_layers(id, &[layer(2), layer(3), layer(4)])?;
        world.inertialize(id, 0.25, None)?;
    }
    for effector in 0..world.ik_targets(id)?.len() {
        let [x, y, z, weight] = [20, 21, 22, 23].map(|index| draw(index + 4 * effector as u32) - 0.5);
        let target = IkTarget::offset(Vec3::new(x, y, z)).with_weight(weight.max(0.0) * 3.0);
        world.set_ik_target(id, effector, target)?;
    }
    if body.ik().feet().len() > 0 {
        world.set_foot_placement(id, FootPlacement { weight: 1.0, lock: draw(10).round() })?;
    }
    if body.simulations().len() > 0 {
        let mut dynamics = world.dynamics(id)?;
        (dynamics.weight, dynamics.wind) =
            ((draw(11) * 3.0 - 0.3).clamp(0.0, 1.0), [draw(12) * 4.0, 0.0, -1.0]);
        world.set_dynamics(id, dynamics)?;
    }
    if let Some(sparks) = body.find_particle_system("sparks") {
        world.emit_particles(id, sparks, 0, 5)?;
    }
    if let Some(spring) = body.find_fluid("spring") {
        world.set_fluid_flow(id, spring, 0, 2.0 * draw(13))?;
        world.start_fluid(id, choose(14, body.fluid_names().len()))?;
    }
    if id.crowd() == FLOCK {
        let goal: [f32; 2] = [draw(13) * 6.0, draw(14) * 6.0];
        world.set_agent(
            id,
            Agent::new([Goal::Roam, Goal::Point(goal), Goal::Direction(goal)][choose(15, 3)]),
        )?;
    }
    if id.crowd() >= CROWDS_IN_RELEASE_0_1 {
        world.set_time_scale(id, [1.0, 1.0, 0.5, 1.5][choose(19, 4)])?;
        world.set_priority(id, choose(18, 3) as u8)?;
    }
    if id.crowd() == OPEN {
        reach_in(world, id, seed)?;
    }
    if id.crowd() == FALLING {
        knock(world, id, seed)?;
    }
    if id.crowd() == MATCHED {
        lead(world, id, seed)?;
    }
    if id.crowd() == DETAILED {
        let mut detail = world.detail(id)?;
        (detail.on_screen, detail.interpolate) = (draw(13) > 0.1, draw(14) > 0.5);
        (detail.interval, detail.lod) = (1 + choose(15, 3) as u8, choose(16, 3) as u8);
        detail.importance = 0.5 + draw(17);
        world.set_detail(id, detail)?;
        if draw(18) < 0.3 {
            world.teleport(id, place(seed))?;
        }
    }
    Ok(())
}

/// One frame of the script. It depends on `frame` and on the world alone, so a restored world can go on with it.
pub fn play(
    world: &mut World,
    output: &mut [u8],
    frame: u32,
    executor: &mut dyn Executor,
) -> Result<(), Error> {
    for (index, mut id) in (0..).zip(Vec::from_iter(world.characters())) {
        if !(frame + index).is_multiple_of(40) {
            continue;
        }
        if id.slot() == 7 && frame % 80 < 40 {
            world.despawn(id)?;
            id = world.spawn(id.crowd())?;
        }
        direct(world, id, frame * 1000 + index)?;
    }
    match frame % 100 {
        0 => world.set_budget(Budget::Unlimited, 4)?,
        70 => world.set_budget(Budget::Joints(16 * world.character_count() as u64), 4)?,
        _ => {}
    }
    let seconds: f64 = if frame % 90 == 89 { 0.3 } else { f64::from(0.5 + noise(frame, 99)) / 60.0 };
    world.advance(seconds, executor)?;
    let rays = world.query_ground(executor)?;
    for (query, hit) in rays.queries.iter().zip(rays.hits) {
        let height: f32 = 0.15 * noise((query.origin[2] * 2.0) as u32, query.slot() as u32);
        *hit = GroundHit { normal: [0.28, 0.96, 0.0], distance: query.origin[1] - height };
    }
    world.evaluate(output, executor)
}

/// What a host can read of a frame. Each has its own hash, so that a difference names its feature.
pub const TOPICS: [&str; 15] = [
    "matrices",
    "motion",
    "events",
    "curves",
    "ik",
    "feet",
    "drivers",
    "points",
    "meshes",
    "bounds",
    "particles",
    "bodies",
    "fluids",
    "checksums",
    "recordings",
];

/// Calls `visit` with each number that the last frame gave, under its topic.
pub fn read(world: &World, output: &[u8], mut visit: impl FnMut(&str, &[f32])) {
    for id in world.characters() {
        visit("motion", world.transform(id).unwrap().0.as_flattened());
        visit("motion", bytemuck::cast_slice(&[world.root_motion(id).unwrap()]));
        visit("curves", world.curves(id).unwrap());
        for body in (0..).map_while(|body| world.body(id, body).ok()).flatten() {
            visit("bodies", [body.position, body.velocity, body.spin].as_flattened());
        }
        for body in (0..4).filter_map(|simulation| world.soft_body(id, simulation).ok().flatten()) {
            visit("bodies", [body.position, body.velocity, [body.volume, body.damage, 0.0]].as_flattened());
        }
        for fluid in (0..).map_while(|fluid| world.fluid(id, fluid).ok()).flatten() {
            visit("fluids", [fluid.centre, fluid.velocity, [fluid.volume, fluid.molten, 0.0]].as_flattened());
        }
        world.impacts(id).unwrap().for_each(|impact| visit("bodies", &[impact.speed, impact.impulse]));
        world.socket(id, 0, JointSpace::World).iter().for_each(|hat| visit("matrices", hat.0.as_flattened()));
    }
    for event in world.events() {
        visit("events", &[event.character.slot() as f32, event.name as f32, event.weight]);
    }
    for id in world.written() {
        let body: &Pack = world.pack(id.crowd()).unwrap();
        let mut matrices: &[u8] = &output[world.output_range(id).unwrap()];
        // A shorter list of joints leaves older matrices behind it.
        if id.crowd() == DETAILED && world.detail(id).unwrap().lod == 2 {
            matrices = &matrices[..48 * LODS[1].joints.unwrap().len()];
        }
        visit("matrices", bytemuck::cast_slice(matrices));
        visit("drivers", world.driven_curves(id).unwrap());
        world
            .ik_results(id)
            .unwrap()
            .iter()
            .for_each(|result| visit("ik", &[result.distance, result.iterations.into()]));
        for foot in (0..body.ik().feet().len()).map(|foot| world.foot(id, foot).unwrap()) {
            visit("feet", &[foot.contact, u8::from(foot.locked).into()]);
        }
        for simulation in 0..body.simulations().len() {
            visit("points", world.simulated_points(id, simulation).unwrap().as_flattened());
        }
        for range in (0..body.meshes().len()).filter_map(|mesh| world.mesh_range(id, mesh).ok()) {
            visit("meshes", bytemuck::cast_slice(&output[range]));
        }
        if body.meshes().len() > 0 {
            let bounds = world.bounds(id).unwrap();
            visit("bounds", [bounds.min.to_array(), bounds.max.to_array()].as_flattened());
        }
    }
    let mut particles = [Particle::default(); 256];
    for (crowd, body) in (0..).map_while(|crowd| Some((crowd, world.pack(crowd).ok()?))) {
        for system in 0..body.particle_system_names().len() {
            let count: usize = world.particles(crowd, system, &mut particles).unwrap();
            visit("particles", bytemuck::cast_slice(&particles[..count.min(256)]));
        }
    }
}

/// FNV-1a, a word at a time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hash(pub u64);

impl Hash {
    pub const EMPTY: Self = Self(0xcbf2_9ce4_8422_2325);

    pub fn add(&mut self, words: &[u32]) {
        self.0 =
            words.iter().fold(self.0, |hash, &word| (hash ^ u64::from(word)).wrapping_mul(0x100_0000_01b3));
    }
}

/// Discards what has been recorded, and records the first character of each crowd.
fn record_afresh(world: &mut World) {
    for crowd in 0.. {
        let Some(id) = world.characters().find(|id| id.crowd() >= crowd) else { return };
        world.set_recorded(id, false).and_then(|()| world.set_recorded(id, true)).unwrap();
    }
}

/// Plays `frames`, and gives a hash for each of the [`TOPICS`]. Panics at a number that isn't finite, and if a
/// feature did no work.
pub fn hashes(
    world: &mut World,
    frames: std::ops::Range<u32>,
    executor: &mut dyn Executor,
) -> [Hash; TOPICS.len()] {
    let mut output = PackBuffer::zeroed(world.output_size());
    let (mut hashes, mut nonzero) = ([Hash::EMPTY; TOPICS.len()], [0; TOPICS.len()]);
    let mut stats: Vec<FrameStats> = Vec::new();
    let topic = |name: &str| TOPICS.iter().position(|&topic| topic == name).unwrap();
    record_afresh(world);
    for frame in frames {
        play(world, &mut output, frame, executor).unwrap();
        read(world, &output, |name, numbers| {
            assert!(numbers.iter().all(|number| number.is_finite()), "{name} in frame {frame}");
            hashes[topic(name)].add(bytemuck::cast_slice(numbers));
            nonzero[topic(name)] += numbers.iter().filter(|&&number| number != 0.0).count();
        });
        let checksum: u64 = world.checksum();
        hashes[topic("checksums")].add(bytemuck::cast_slice(&[checksum]));
        nonzero[topic("checksums")] += usize::from(checksum != 0);
        stats.push(world.stats());
    }
    let mut recording: Vec<u32> = vec![0; world.saved_recording_size().div_ceil(4)];
    let size: usize = world.save_recording(bytemuck::cast_slice_mut(&mut recording)).unwrap();
    hashes[topic("recordings")].add(&recording);
    let replays = Recording::open(&bytemuck::cast_slice(&recording)[..size]).unwrap().replays();
    nonzero[topic("recordings")] = replays.map(|replay| replay.frame_count()).sum();
    // Release 0.1 had no bodies and no fluids.
    for (topic, count) in TOPICS
        .iter()
        .zip(nonzero)
        .filter(|it| !["bodies", "fluids"].contains(it.0) || world.pack(FALLING).is_ok())
    {
        assert!(count > 20, "the run gives only {count} numbers for {topic}");
    }
    let total = |counter: fn(&FrameStats) -> u64| stats.iter().map(counter).sum::<u64>();
    assert!(total(|it| it.transitions_started) > 10 && total(|it| it.ik_solves) > 100);
    assert!(total(|it| it.vertices_deformed) > 10_000 && total(|it| it.particles) > 100);
    assert!(total(|it| it.dynamics_steps) > 100 && total(|it| it.dynamics_resets) == 0);
    hashes
}
