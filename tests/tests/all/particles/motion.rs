//! How particles move.

use glam::{DAffine3, DVec3, Quat};
use sinew_runtime::{Backend, Integrator, OutputKind};
use sinew_tests::fixture::matrices;
use sinew_tests::reference::particles::{Influence, step};
use sinew_tools::profile::Random;

use super::*;

#[test]
fn each_step_matches_the_reference_among_the_owners_colliders_and_the_worlds() {
    let character: Character = character(&DUST.replace("[0.5, 1.5]", "9"));
    let (bytes, system) = (baked(&character), &character.particles[0]);
    let pack = Pack::open(&bytes).unwrap();
    let joint = |name: &str| pack.skeleton().find_joint(name).unwrap();
    let mut crowds = [emitting(&pack, 11, 1000)];
    crowds[0].output.kind = OutputKind::Model;
    for backend in Backend::available() {
        let mut def = WorldDef::new(&crowds);
        def.backend = backend;
        with_world(&def, |world, output| {
            let (ids, mut random) = (walkers(world, 11), Random(3));
            for &id in &ids {
                let [x, y, z] = [(); 3].map(|()| random.between(-0.4, 0.4) as f32);
                let scale: Vec3 = Vec3::splat(1.0 + x);
                let transform =
                    Affine3A::from_scale_rotation_translation(scale, Quat::from_rotation_z(z), vec3(x, y, z));
                world.set_transform(id, transform).unwrap();
                world.set_layers(id, &[Layer::blend(0, 1.0).at_time(0.15).at_speed(0.5)]).unwrap();
                world.emit_particles(id, 0, 0, 13).unwrap();
            }
            let wall = ParticleCollider::Plane { point: [0.5, 0.0, 0.0], normal: [-3.0, 4.0, 0.0] };
            let ball = ParticleCollider::Capsule { ends: [[0.0, 0.3, 0.4]; 2], radius: 0.2 };
            world.set_particle_colliders(&[wall, ball]).unwrap();
            world.set_attractors(&[Attractor { position: [0.0; 3], strength: -6.0, radius: 0.7 }]).unwrap();
            frames(world, output, 1);

            // A frame that ends on a step shows the place before it, with the velocity after it.
            let (mut before, mut contacts) = (living(world, 0), 0);
            let mut expected: Vec<DVec3> =
                before.iter().map(|it| Vec3::from(it.position).as_dvec3()).collect();
            assert_eq!(before.len(), 11 * 13);
            for _ in 0..50 {
                frames(world, output, 1);
                let after: Vec<Particle> = living(world, 0);
                for (index, (before, after)) in before.iter().zip(&after).enumerate() {
                    let pose: Vec<DAffine3> = matrices(world, output, ids[index / 13]);
                    let transform: DAffine3 =
                        Affine3A::from(world.transform(ids[index / 13]).unwrap()).as_daffine3();
                    let shin: [DVec3; 2] = ["LeftLeg", "LeftFoot"].map(|name| pose[joint(name)].translation);
                    let influences = [
                        Influence::Attractor(pose[joint("Hips")].translation, 3.0, 1.5),
                        Influence::Attractor(DVec3::ZERO, -6.0, 0.7),
                        Influence::Plane(transform.translation, transform.y_axis.normalize()),
                        Influence::Capsule(shin, 0.07 * transform.x_axis.length()),
                        Influence::Plane(DVec3::X * 0.5, DVec3::new(-0.6, 0.8, 0.0)),
                        Influence::Capsule([DVec3::new(0.0, 0.3, 0.4); 2], 0.2),
                    ];
                    let start = [after.position, before.velocity].map(|it| Vec3::from(it).as_dvec3());
                    assert!(
                        start[0].distance(expected[index]) < 2e-4,
                        "{backend:?}: {after:?}, not {}",
                        expected[index]
                    );
                    let ([position, velocity], met) = step(system, &influences, start);
                    assert!(
                        velocity.distance(Vec3::from(after.velocity).into()) < 5e-3,
                        "{after:?}, not {velocity}"
                    );
                    (expected[index], contacts) = (position, contacts + usize::from(met));
                }
                before = after;
            }
            assert!(contacts > 500, "{contacts}");
        });
    }
}

/// One particle, thrown along X from the origin.
const THROW: &str = "[particles.ball]\ndirection = [1, 0, 0]\nspread = 0\nspeed = 4\nlifetime = 9\n";

fn thrown(bytes: &[u8], frame_rate: u32) -> Particle {
    with_one(bytes, |world, output, id| {
        world.emit_particles(id, 0, 0, 1).unwrap();
        world.evaluate(output, &mut CallingThread).unwrap();
        (0..frame_rate)
            .for_each(|_| world.update(1.0 / f64::from(frame_rate), output, &mut CallingThread).unwrap());
        living(world, 0)[0]
    })
}

#[test]
fn every_integrator_follows_the_closed_form_alike_at_any_frame_rate() {
    let (time, terminal) = (1.0 - 1.0 / 60.0, Vec3::NEG_Y * 9.81 / 2.0);
    let exact: Vec3 = terminal * time + (Vec3::X * 4.0 - terminal) * (1.0 - f32::exp(-2.0 * time)) / 2.0;
    let mut character: Character = character(&format!("{THROW}drag = 2"));
    character.clips.clear();
    for &integrator in Integrator::ALL {
        character.particles[0].integrator = integrator;
        let bytes: PackBuffer = baked(&character);
        let most: f32 = match integrator {
            Integrator::Rk4 | Integrator::Adaptive => 1e-4,
            Integrator::Midpoint => 1e-3,
            _ => 0.12,
        };
        let [slow, usual, fast] = [30, 60, 165].map(|rate| Vec3::from(thrown(&bytes, rate).position));
        assert!(usual.distance(exact) < most, "{integrator:?}: {usual}, not {exact}");
        assert!(slow.distance(usual).max(fast.distance(usual)) < 1e-4, "{integrator:?}: {slow} {fast}");
    }
}

#[test]
fn implicit_euler_holds_any_drag() {
    let bytes: PackBuffer = baked(&character(&format!("{THROW}drag = 1000\nintegrator = 'implicit_euler'")));
    assert!(Vec3::from(thrown(&bytes, 60).velocity).abs_diff_eq(Vec3::NEG_Y * 9.81e-3, 1e-5));
}

#[test]
fn particles_come_to_rest_on_the_ground_and_odd_frames_leave_them_there() {
    let text: &str =
        "[particles.grit]\noffset = [0, 1, 0]\nspread = 180\nlifetime = 99\nbounce = 0.5\nradius = 0.02";
    with_one(&baked(&character(text)), |world, output, id| {
        let on_the_emitter = ParticleCollider::Capsule { ends: [[0.0, 1.0, 0.0]; 2], radius: 0.1 };
        world.set_particle_colliders(&[on_the_emitter, GROUND]).unwrap();
        world
            .set_attractors(&[Attractor { position: [0.0, 1.0, 0.0], strength: -5.0, radius: 0.5 }])
            .unwrap();
        world.emit_particles(id, 0, 0, 100).unwrap();
        frames(world, output, 400);
        for seconds in [0.0, -1.0, 1e300, 1e-300, 1.0, FRAME] {
            world.set_transform(id, Affine3A::from_translation(Vec3::X * 1e4)).unwrap();
            world.update(seconds, output, &mut CallingThread).unwrap();
            assert_eq!(living(world, 0).len(), 100);
            for particle in living(world, 0) {
                let still: bool = Vec3::from(particle.velocity).length() < 0.1;
                assert!(still && (particle.position[1] - 0.02).abs() < 1e-3, "{seconds}: {particle:?}");
            }
        }
        world
            .set_attractors(&[Attractor { position: [0.0, 9.0, 0.0], strength: 3e38, radius: 99.0 }])
            .unwrap();
        frames(world, output, 2);
        assert_eq!(living(world, 0), [], "what is no longer finite has ended");
    });
}

/// A particle that was thrown along X at `speed`, after half a second with a capsule 5 cm in radius in its way.
fn thrown_at(ends: [[f32; 3]; 2], speed: f32) -> Particle {
    let keys: String = THROW.replace("speed = 4", &format!("speed = {speed}"));
    let mut character: Character = character(&format!("{keys}gravity = [0, 0, 0]\nbounce = 1\nfriction = 0"));
    character.clips.clear();
    with_one(&baked(&character), |world, output, id| {
        world.set_particle_colliders(&[ParticleCollider::Capsule { ends, radius: 0.05 }]).unwrap();
        world.emit_particles(id, 0, 0, 1).unwrap();
        frames(world, output, 30);
        living(world, 0)[0]
    })
}

#[test]
fn a_fast_particle_bounces_off_a_thin_capsule() {
    let post = |z: f32| [[1.1, -1.0, z], [1.1, 1.0, z]];
    // The first speed ends a step past the axis, and the others step over the whole capsule.
    for speed in [4.8, 20.0, 300.0] {
        let velocity: Vec3 = thrown_at(post(0.0), speed).velocity.into();
        assert!(velocity.abs_diff_eq(Vec3::NEG_X * speed, 1e-3 * speed), "{speed}: {velocity}");
    }
    // Where the surface is at 45 degrees to the path, the particle leaves at a right angle.
    let slanted = [[0.1, -1.0, 0.0], [2.1, 1.0, 0.0]];
    for (ends, leaves) in [(post(0.05 * 0.5_f32.sqrt()), Vec3::NEG_Z), (slanted, Vec3::Y)] {
        let velocity: Vec3 = thrown_at(ends, 40.0).velocity.into();
        assert!(velocity.abs_diff_eq(leaves * 40.0, 0.05), "{velocity}");
    }
    // A near miss, and a start inside the capsule, stop nothing.
    for ends in [post(0.051), [[0.02, -1.0, 0.0], [0.02, 1.0, 0.0]]] {
        let particle: Particle = thrown_at(ends, 40.0);
        assert!(particle.position[0] > 15.0 && particle.velocity == [40.0, 0.0, 0.0], "{particle:?}");
    }
}
