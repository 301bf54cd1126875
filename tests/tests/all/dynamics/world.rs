//! Secondary motion among a world's other features.

use sinew_runtime::jobs::{Executor, Pool};
use sinew_runtime::{
    Detail, DynamicsCharacter, DynamicsKernels, Error, Integrator, Kernels, LocalPose, Lod, PackMemory,
    Playback, Row,
};

use super::*;

/// Loose bones, and a small cloth by each integrator, at rates that no frame fits.
fn everything() -> PackBuffer {
    let cloths = Integrator::ALL.iter().zip(0..).map(|(integrator, index)| {
        format!(
            "[cloth.c{index}]\nintegrator = '{}'\nrate = {}\ncolliders = 'belly'\nfriction = 0.3\nmax_distance = 0.3
            stiffness = {{ structural = 3, shear = 2, bend = 1 }}
            sheet = {{ corners = [[0.1, 1.4, -0.1], [-0.1, 1.4, -0.1], [0.1, 1, -0.2], [-0.1, 1, -0.2]], size = [2, 3], joint = 'Spine2' }}\n",
            integrator.name(),
            170 + 13 * index
        )
    });
    baked(&runner(&format!("meshes = false\n{ARM}max_angle = 40\n{}", cloths.collect::<String>())).character)
}

/// A frame in which each character does something of its own, and gives all that came of it for each.
fn play(
    world: &mut World,
    output: &mut [u8],
    cast: &[(CharacterId, usize)],
    frame: usize,
    executor: &mut dyn Executor,
) -> Vec<Vec<u8>> {
    for &(id, role) in cast {
        let mut detail = Detail::default();
        detail.on_screen = role % 5 != 1 || !(role..role + 12).contains(&frame);
        world.set_detail(id, detail).unwrap();
        world
            .set_dynamics(
                id,
                settings(if (frame + role).is_multiple_of(23) { 0.0 } else { 1.0 }, [role as f32, 0.0, 0.0]),
            )
            .unwrap();
        let jump: f64 = if role % 3 == 0 && frame > role { 50.0 } else { 0.0 };
        world
            .set_transform(
                id,
                placement(DAffine3::from_translation(DVec3::new(jump, 0.0, 0.004 * (role * frame) as f64))),
            )
            .unwrap();
    }
    let seconds: f64 = [FRAME, 1.0 / 165.0, 1.0 / 29.0][frame % 3];
    assert_eq!(
        allocation_counter::measure(|| world.update(seconds, output, executor).unwrap()).count_total,
        0
    );
    let seen = |&(id, _): &(CharacterId, usize)| {
        let points = (0..world.pack(0).unwrap().simulations().len())
            .flat_map(|it| bytemuck::cast_slice(world.simulated_points(id, it).unwrap()));
        output[world.output_range(id).unwrap()].iter().chain(points).copied().collect()
    };
    cast.iter().map(seen).collect()
}

fn with_cast<R>(
    pack: &Pack,
    roles: &[usize],
    test: impl FnOnce(&mut World, &mut [u8], &[(CharacterId, usize)]) -> R,
) -> R {
    let mut crowds = [crowd(pack, 20)];
    crowds[0].detail = true;
    let mut def = WorldDef::new(&crowds);
    def.max_workers = 2;
    with_world(&def, |world, output| {
        let spawn = |&role: &usize| {
            let id: CharacterId = world.spawn(0).unwrap();
            world.set_layers(id, &[Layer::blend(0, 1.0).at_time(0.07 * role as f64)]).unwrap();
            (id, role)
        };
        let cast: Vec<(CharacterId, usize)> = roles.iter().map(spawn).collect();
        test(world, output, &cast)
    })
}

#[test]
fn neither_neighbours_nor_threads_change_a_bit() {
    let bytes: PackBuffer = everything();
    let pack = Pack::open(&bytes).unwrap();
    let run = |roles: &[usize], executor: &mut dyn Executor| {
        with_cast(&pack, roles, |world, output, cast| {
            Vec::from_iter((0..40).map(|frame| play(world, output, cast, frame, executor)))
        })
    };
    let together = run(&Vec::from_iter(0..19), &mut Pool::new(2).unwrap());
    for role in [0, 3, 6, 11, 18] {
        assert!(
            run(&[role], &mut CallingThread).iter().zip(&together).all(|(alone, all)| alone[0] == all[role]),
            "{role}"
        );
    }
}

/// A cloth of more points than are tested together, which hangs between two groups of pins and meets every kind of collider.
const BANNER: &str = "meshes = false
    colliders.belly = { shape = 'sphere', joint = 'Spine', radius = 0.2 }
    colliders.thigh = { shape = 'capsule', joint = 'LeftUpLeg', to = 'LeftLeg', radius = 0.12 }
    colliders.floor = { shape = 'plane', offset = [0, 0.55, 0] }
    [cloth.banner]
    colliders = '*'
    friction = 0.3
    max_distance = 0.3
    rate = 170
    pin = [{ min = [0.2, 1.35, -1], max = [1, 2, 1] }, { min = [-1, 1.35, -1], max = [-0.2, 2, 1] }]
    sheet = { corners = [[0.3, 1.4, -0.1], [-0.3, 1.4, -0.1], [0.3, 0.5, -0.2], [-0.3, 0.5, -0.2]], size = [15, 19], joint = 'Spine2' }";

#[test]
fn a_cloth_has_the_same_bits_alone_in_a_batch_and_with_every_point_tested() {
    let [bytes, folding] =
        ["\nself_collision = false", ""].map(|more| baked(&runner(&format!("{BANNER}{more}")).character));
    // Without these two sections, as in a pack of release 0.1, there is only the plain way.
    let mut plain: PackBuffer = bytes[..].into();
    for tag in [b"DYOR", b"DYRN"] {
        let entry: usize = plain.windows(4).position(|it| it == tag).unwrap();
        plain[entry + 3] += 1;
    }
    let run = |bytes: &PackBuffer, roles: &[usize]| {
        with_cast(&Pack::open(bytes).unwrap(), roles, |world, output, cast| {
            Vec::from_iter((0..30).map(|frame| play(world, output, cast, frame, &mut CallingThread)))
        })
    };
    let everyone: Vec<usize> = (0..8).collect();
    let expected = run(&plain, &everyone);
    assert!(run(&bytes, &everyone) == expected);
    let folded = run(&folding, &everyone);
    assert!(folded != expected);
    for (roles, (bytes, expected)) in [&[0][..], &[3, 6], &[1, 7]]
        .into_iter()
        .flat_map(|roles| [(&bytes, &expected), (&folding, &folded)].map(|it| (roles, it)))
    {
        for (few, all) in run(bytes, roles).iter().zip(expected) {
            assert!(few.iter().zip(roles).all(|(own, &role)| *own == all[role]), "{roles:?}");
        }
    }
}

#[test]
fn a_snapshot_and_a_swap_carry_the_motion_on() {
    let bytes: PackBuffer = everything();
    let pack = Pack::open(&bytes).unwrap();
    with_cast(&pack, &[2, 4, 7], |world, output, cast| {
        let onward = |world: &mut World, output: &mut [u8], frames: std::ops::Range<usize>| {
            Vec::from_iter(frames.map(|frame| play(world, output, cast, frame, &mut CallingThread)))
        };
        onward(world, output, 0..10);
        let mut snapshot: Vec<u8> = vec![0; world.snapshot_size()];
        world.snapshot(&mut snapshot).unwrap();
        let first = onward(world, output, 10..15);
        world.restore(&snapshot).unwrap();
        with_cast(&pack, &[], |successor, output, _| {
            successor.take_over(world).unwrap();
            assert!(onward(successor, output, 10..15) == first);
        });
        assert!(onward(world, output, 10..15) == first);

        let other: PackBuffer = baked(&cape().character);
        with_cast(&Pack::open(&other).unwrap(), &[], |successor, _, _| {
            successor.take_over(world).unwrap();
            assert_eq!(successor.dynamics(cast[0].0), Ok(settings(1.0, [2.0, 0.0, 0.0])));
            assert!(successor.simulated_points(cast[0].0, 0).unwrap().is_empty());
        });
    });
}

#[test]
fn the_kernels_give_a_worlds_bits() {
    let bytes: PackBuffer = everything();
    let pack = Pack::open(&bytes).unwrap();
    for backend in Backend::available() {
        let (kernels, dynamics) =
            (Kernels::with_backend(pack.skeleton(), backend), DynamicsKernels::with_backend(&pack, backend));
        let [mut state, mut scratch] =
            [dynamics.state_rows(), dynamics.scratch_rows()].map(|it| vec![Row::default(); it]);
        let (mut pose, mut model) = (LocalPose::new(pack.skeleton()), vec![Matrix3x4::IDENTITY; 67]);
        with_actor(crowd(&pack, 1), backend, |actor| {
            for frame in 1..20 {
                actor.frame(1.0 / 64.0);
                kernels
                    .sample(pack.clip(0).unwrap(), f64::from(frame) / 64.0, Playback::Loop, &mut pose)
                    .unwrap();
                dynamics
                    .update(1.0 / 64.0, &mut [DynamicsCharacter::new(&mut pose, &mut state)], &mut scratch)
                    .unwrap();
            }
            kernels.local_to_model(&pose, &mut model).unwrap();
            assert!(
                (0..8).all(|it| dynamics.points(&state, it) == actor.world.simulated_points(actor.id, it))
            );
            assert_eq!(Vec::from_iter(model.iter().map(sinew_tests::reference::matrix)), actor.joints());
        });
        let short =
            dynamics.update(FRAME, &mut [DynamicsCharacter::new(&mut pose, &mut state[1..])], &mut scratch);
        assert!(matches!(short, Err(Error::ShortBuffer { buffer: "state", .. })));
    }
}

#[test]
fn what_is_switched_off_shows_the_animation_and_takes_no_steps() {
    let bytes: PackBuffer = baked(&runner(ARM).character);
    let pack = Pack::open(&bytes).unwrap();
    let mut lods = [Lod::default()];
    lods[0].skips_dynamics = true;
    let after = |dynamics: bool, weight: f32, lod: u8| {
        let mut def: CrowdDef = crowd(&pack, 1);
        (def.dynamics, def.lods) = (dynamics, &lods);
        with_actor(def, Backend::detect(), |actor| {
            actor.run(10);
            assert_eq!(actor.world.set_dynamics(actor.id, settings(weight, [0.0; 3])).is_ok(), dynamics);
            let mut detail = Detail::default();
            detail.lod = lod;
            actor.world.set_detail(actor.id, detail).unwrap();
            actor.frames(3);
            (
                actor.joints(),
                actor.points().len(),
                actor.world.stats().dynamics_steps,
                actor.world.state_size(0),
            )
        })
    };
    let (off, on) = (after(false, 1.0, 0), after(true, 1.0, 0));
    assert!((off.1, off.2, on.1, on.2) == (0, 0, 4, 2) && on.0 != off.0);
    assert_eq!(on.3 - off.3, DynamicsKernels::new(&pack).state_rows() * size_of::<Row>());
    for rested in [after(true, 0.0, 0), after(true, 1.0, 1)] {
        assert_eq!(rested, (off.0.clone(), 0, 0, on.3));
    }
    let hand: usize = pack.skeleton().find_joint("LeftHand").unwrap();
    let swing = |joints: &[DAffine3]| joints[hand].translation.distance(off.0[hand].translation);
    // Half the weight takes each bone half its angle, which is more than half the chord.
    let share: f64 = swing(&after(true, 0.5, 0).0) / swing(&on.0);
    assert!((0.45..0.7).contains(&share), "{share}");
    assert!(PackMemory::of(&pack).dynamics > 0);
}

#[test]
fn posing_less_often_keeps_the_motion_and_posing_twice_changes_nothing() {
    let bytes: PackBuffer = baked(&runner(ARM).character);
    let [every, third] = [1, 3].map(|interval| {
        acting(&bytes, |actor| {
            for frame in 0..=90 {
                actor.world.advance(FRAME, &mut CallingThread).unwrap();
                if frame % interval == 0 {
                    actor.world.evaluate(actor.output, &mut CallingThread).unwrap();
                }
            }
            let (points, joints) = (actor.points(), actor.joints());
            actor.frame(0.0);
            assert!(points == actor.points() && joints == actor.joints());
            points
        })
    });
    assert!(apart(&every, &third) < 0.03, "{}", apart(&every, &third));
}

#[test]
fn a_rider_feels_its_mount_move_but_not_teleport_and_a_new_character_inherits_nothing() {
    let bytes: PackBuffer = still(ARM);
    let pack = Pack::open(&bytes).unwrap();
    let crowds = [crowd(&pack, 2)];
    let mut def = WorldDef::new(&crowds);
    def.max_attachments = 1;
    with_world(&def, |world, output| {
        let [mount, id] = [(); 2].map(|()| world.spawn(0).unwrap());
        world.attach(id, mount, 0, Matrix3x4::IDENTITY).unwrap();
        let mut rider = Actor { world, output, id };
        rider.frames(1);
        let (fresh, ()) = (rider.points(), rider.frames(200));
        let (settled, at) = (rider.points(), |z: f64| placement(DAffine3::from_translation(DVec3::Z * z)));
        rider.world.teleport(mount, at(0.5)).unwrap();
        rider.frames(2);
        assert!(apart(&settled, &rider.points()) < 1e-4);
        rider.world.set_transform(mount, at(1.0)).unwrap();
        rider.frames(2);
        assert!(apart(&settled, &rider.points()) > 0.05);
        rider.world.reset_dynamics(id).unwrap();
        rider.frames(1);
        assert!(apart(&fresh, &rider.points()) < 1e-6);

        rider.set(0.0, [9.0; 3]);
        rider.world.despawn(id).unwrap();
        rider.id = rider.world.spawn(0).unwrap();
        assert!(rider.points().is_empty() && rider.world.dynamics(rider.id) == Ok(Dynamics::default()));
    });
}
