//! A world in an engine's space gives what one in the packs' space gives, converted, for all that goes in and out.

#[path = "everything/mod.rs"]
mod everything;

use everything::HERO;
use sinew_runtime::glam::{Affine3A, Mat3, Quat, Vec3};
use sinew_runtime::jobs::{CallingThread, Memory};
use sinew_runtime::{
    Agent, Attractor, CharacterId, CrowdDef, DeformOutput, Direction, FootPlacement, Goal, GroundHit,
    IkTarget, Matrix3x4, OutputKind, PackBuffer, PaletteFormat, Particle, ParticleCollider, RootMotionMode,
    Space, World, WorldDef,
};

/// Where an engine has a pack's left, up and forward, written out apart from the runtime's own conversion.
#[derive(Clone, Copy)]
struct Engine {
    space: Space,
    axes: Mat3,
    unit: f32,
}

impl Engine {
    fn new(space: Space, [left, up, forward]: [Vec3; 3], unit: f32) -> Self {
        Self { space, axes: Mat3::from_cols(left, up, forward), unit }
    }

    fn point(self, point: [f32; 3]) -> Vec3 {
        self.axes * Vec3::from(point) * self.unit
    }

    fn point_back(self, point: [f32; 3]) -> [f32; 3] {
        (self.axes.transpose() * Vec3::from(point) / self.unit).into()
    }

    fn transform(self, transform: Affine3A) -> Affine3A {
        let turn: Mat3 = self.axes * Mat3::from(transform.matrix3) * self.axes.transpose();
        Affine3A::from_mat3_translation(turn, self.point(transform.translation.into()))
    }

    fn transform_back(self, transform: Matrix3x4) -> [f32; 12] {
        let back = Self { axes: self.axes.transpose(), unit: 1.0 / self.unit, ..self };
        back.transform(transform.into()).to_cols_array()
    }

    fn level(self, [x, z]: [f32; 2]) -> [f32; 2] {
        let point: Vec3 = self.point([x, 0.0, z]);
        if self.axes.y_axis.z != 0.0 { [point.x, point.y] } else { [point.x, point.z] }
    }
}

fn set_up(world: &mut World, engine: Engine) -> [CharacterId; 2] {
    let ids @ [walker, rider] = [0, 1].map(|crowd| world.spawn(crowd).unwrap());
    let turn = Quat::from_rotation_y(0.5);
    world
        .set_transform(walker, engine.transform(Affine3A::from_rotation_translation(turn, Vec3::X)))
        .unwrap();
    let offset = Affine3A::from_rotation_translation(Quat::from_rotation_x(0.25), Vec3::new(0.5, 1.0, 0.25));
    world.attach(rider, walker, 2, engine.transform(offset)).unwrap();
    world.set_agent(walker, Agent::new(Goal::Point(engine.level([-4.0, 8.0])))).unwrap();
    assert_eq!(world.agent(walker).unwrap().goal, Goal::Point(engine.level([-4.0, 8.0])));
    world.set_foot_placement(walker, FootPlacement::FULL).unwrap();

    let grip = Quat::from_mat3a(&engine.transform(Affine3A::from_rotation_z(0.5)).matrix3);
    let target = IkTarget::world(engine.point([2.5, 1.25, 0.5])).with_pole(engine.point([1.0, 0.0, -2.0]));
    world.set_ik_target(walker, 0, target.with_rotation(grip)).unwrap();
    assert_eq!(world.ik_targets(walker).unwrap()[0], target.with_rotation(grip));
    let mut dynamics = world.dynamics(walker).unwrap();
    dynamics.wind = engine.point([2.0, 0.5, -1.0]).into();
    world.set_dynamics(walker, dynamics).unwrap();
    assert_eq!(world.dynamics(walker), Ok(dynamics));

    let [point, normal, far] =
        [[0.0, 0.0625, 0.0], [0.125, 1.0, 0.0], [2.0, 0.0, 1.0]].map(|it| engine.point(it).into());
    let capsule = ParticleCollider::Capsule { ends: [point, far], radius: 0.25 * engine.unit };
    world.set_particle_colliders(&[ParticleCollider::Plane { point, normal }, capsule]).unwrap();
    world
        .set_attractors(&[Attractor {
            position: far,
            strength: 4.0 * engine.unit,
            radius: 5.0 * engine.unit,
        }])
        .unwrap();
    ids.into_iter().for_each(|id| world.set_deformed(id, true).unwrap());
    ids
}

/// Each kind of output after half a second on a slope, in the packs' space.
fn outputs(engine: Engine) -> Vec<(&'static str, Vec<f32>)> {
    let mut crowds = [CrowdDef::with_graph(&HERO, 1); 2];
    for crowd in &mut crowds {
        (crowd.root_motion, crowd.max_grounded, crowd.max_particles) = (RootMotionMode::Apply, 1, 64);
        (crowd.deform.max_deformed, crowd.deform.bounds) = (1, true);
    }
    (crowds[0].flock, crowds[1].output.kind) = (true, OutputKind::Model);
    crowds[1].deform.output = DeformOutput::Palette(PaletteFormat::Matrix);
    let mut def = WorldDef::new(&crowds);
    (def.space, def.max_attachments) = (engine.space, 1);
    let mut memory = Memory::new(World::memory_size(&def).unwrap()).unwrap();
    let world: &mut World = &mut World::new(&def, &mut memory).unwrap();
    let (ids @ [walker, rider], mut output) =
        (set_up(world, engine), PackBuffer::zeroed(world.output_size()));
    let sparks: usize = HERO.find_particle_system("sparks").unwrap();

    let (mut rays, mut followed) = (Vec::new(), world.transform(walker).unwrap());
    for _ in 0..30 {
        world.emit_particles(walker, sparks, 0, 1).unwrap();
        followed = world.transform(walker).unwrap();
        world.advance(1.0 / 60.0, &mut CallingThread).unwrap();
        let ground = world.query_ground(&mut CallingThread).unwrap();
        for (ray, hit) in ground.queries.iter().zip(ground.hits) {
            let origin @ [x, y, _] = engine.point_back(ray.origin);
            let normal: Vec3 = engine.axes * Vec3::new(-0.1, 1.0, 0.0).normalize();
            *hit = GroundHit { normal: normal.into(), distance: (y + 0.1 - 0.1 * x) * engine.unit };
            let direction: Vec3 = engine.axes.transpose() * Vec3::from(ray.direction);
            rays.extend(origin.into_iter().chain(direction.to_array()).chain([ray.length / engine.unit]));
        }
        world.evaluate(&mut output, &mut CallingThread).unwrap();
    }

    let matrices = |bytes: &[u8]| {
        Vec::from_iter(bytemuck::cast_slice(bytes).iter().flat_map(|&it| engine.transform_back(it)))
    };
    let (step, bounds) = (world.root_motion(walker).unwrap(), world.bounds(walker).unwrap());
    let [low, high] = [bounds.min, bounds.max].map(|corner| Vec3::from(engine.point_back(corner.into())));
    let turned =
        Affine3A::from_axis_angle(engine.axes.y_axis, 1000.0 * (step.yaw + 1e-3 * engine.axes.determinant()));
    let mut particles = [Particle::default(); 64];
    let count: usize = world.particles(0, sparks, &mut particles).unwrap();
    let vertices: &[[[f32; 3]; 2]] = bytemuck::cast_slice(&output[world.mesh_range(walker, 0).unwrap()]);
    let points = (0..HERO.simulations().len()).flat_map(|it| world.simulated_points(walker, it).unwrap());
    vec![
        (
            "transforms",
            ids.iter().flat_map(|&id| engine.transform_back(world.transform(id).unwrap())).collect(),
        ),
        ("palette", matrices(&output[world.output_range(walker).unwrap()])),
        ("model", matrices(&output[world.output_range(rider).unwrap()])),
        ("mesh palette", matrices(&output[world.mesh_range(rider, 0).unwrap()])),
        (
            "step",
            engine
                .point_back(step.translation)
                .into_iter()
                .chain(engine.transform_back(turned.into()))
                .collect(),
        ),
        ("applied step", engine.transform_back(step.applied_in(engine.space, followed)).into()),
        ("rays", rays),
        ("reach", vec![world.ik_results(walker).unwrap()[0].distance / engine.unit]),
        ("bounds", [low.min(high), low.max(high)].iter().flat_map(Vec3::to_array).collect()),
        ("positions", vertices.iter().flat_map(|[position, _]| engine.point_back(*position)).collect()),
        (
            "normals",
            vertices
                .iter()
                .flat_map(|[_, it]| (engine.axes.transpose() * Vec3::from(*it)).to_array())
                .collect(),
        ),
        ("points", points.flat_map(|&point| engine.point_back(point)).collect()),
        (
            "particles",
            particles[..count]
                .iter()
                .flat_map(|it| [it.position, it.velocity])
                .flat_map(|it| engine.point_back(it))
                .collect(),
        ),
    ]
}

#[test]
fn unreals_unitys_and_godots_spaces_give_the_same_motion() {
    let expected = outputs(Engine::new(Space::PACK, Vec3::AXES, 1.0));
    let upside_down = Space::new(Direction::MinusZ, Direction::MinusY, Direction::PlusX, 40.0);
    for engine in [
        Engine::new(Space::UNREAL, [-Vec3::Y, Vec3::Z, Vec3::X], 100.0),
        Engine::new(Space::UNITY, [-Vec3::X, Vec3::Y, Vec3::Z], 1.0),
        Engine::new(Space::GODOT, [-Vec3::X, Vec3::Y, -Vec3::Z], 1.0),
        Engine::new(upside_down, [Vec3::Z, -Vec3::Y, Vec3::X], 40.0),
    ] {
        assert_eq!(Affine3A::from(engine.space.from_pack()), Affine3A::from_mat3(engine.axes * engine.unit));
        for ((topic, numbers), (_, expected)) in outputs(engine).iter().zip(&expected) {
            assert!(numbers.len() == expected.len() && expected.iter().any(|it| it.abs() > 0.01), "{topic}");
            for (number, expected) in numbers.iter().zip(expected) {
                assert!(
                    (number - expected).abs() < 1e-3,
                    "{topic} in {:?}: {number}, not {expected}",
                    engine.space
                );
            }
        }
    }
}

#[test]
fn a_space_needs_three_axes_and_a_unit() {
    let crowds = [CrowdDef::new(&HERO, 1)];
    for space in
        [Space { up: Direction::MinusX, ..Space::UNITY }, Space { units_per_metre: 0.0, ..Space::UNITY }]
    {
        let mut def = WorldDef::new(&crowds);
        def.space = space;
        assert!(World::memory_size(&def).unwrap_err().to_string().starts_with("a space's"));
    }
}
