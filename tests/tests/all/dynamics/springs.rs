//! Spring bones.

use glam::DQuat;
use sinew_tests::fixture::{matrix_error, random_character};
use sinew_tests::lesser;
use sinew_tools::source::Character;
use sinew_tools::source::dynamics::{Chain, Simulation, SimulationKind};

use super::*;

/// A run that speeds up along a curve.
fn path(time: f64) -> DAffine3 {
    let place = DVec3::new((1.5 * time).cos() - 1.0, 0.0, 4.0 * (time - 1.0 + (-time).exp()));
    DAffine3::from_rotation_translation(DQuat::from_rotation_y(0.5 * time), place)
}

/// The points, in model space, at each fifteenth of a second along the path, which is taken at `scale`.
fn along_the_path(bytes: &PackBuffer, rate: u32, weight: f32, world: DAffine3, scale: f64) -> Vec<DVec3> {
    acting(bytes, |actor| {
        actor.set(weight, [0.0; 3]);
        let mut seen: Vec<DVec3> = Vec::new();
        for frame in 0..=2 * rate {
            let mut transform: DAffine3 = path(f64::from(frame) / f64::from(rate));
            transform.translation *= scale;
            actor.frame_to(if frame == 0 { 0.0 } else { 1.0 / f64::from(rate) }, world * transform);
            seen.extend(actor.points().into_iter().filter(|_| frame % (rate / 15) == 0).map(|it| it / scale));
        }
        seen
    })
}

#[test]
fn they_move_alike_at_30_60_and_165_frames_a_second() {
    let bytes: PackBuffer = baked(&runner(ARM).character);
    let [slow, usual, fast] =
        [30, 60, 165].map(|rate| along_the_path(&bytes, rate, 1.0, DAffine3::IDENTITY, 1.0));
    let swing: f64 = apart(&usual, &along_the_path(&bytes, 60, 1e-6, DAffine3::IDENTITY, 1.0));
    let gaps: [f64; 2] = [apart(&slow, &usual), apart(&fast, &usual)];
    println!("a swing of {swing:.3}, and gaps of {gaps:.4?}");
    assert!(swing > 0.15 && gaps.iter().all(|&gap| gap < 0.05 * swing), "{swing} {gaps:?}");
}

#[test]
fn they_move_alike_at_scale_8_and_far_from_the_origin() {
    let bytes: PackBuffer = baked(&runner(ARM).character);
    let usual: Vec<DVec3> = along_the_path(&bytes, 60, 1.0, DAffine3::IDENTITY, 1.0);
    let placed = |world: DAffine3| apart(&usual, &along_the_path(&bytes, 60, 1.0, world, 1.0));
    assert!(placed(DAffine3::from_scale(DVec3::splat(8.0))) < 1e-5);
    assert!(placed(DAffine3::from_scale(DVec3::new(-0.3, 0.3, 0.3))) < 1e-4);
    // The transform itself is only good to half a millimetre there.
    assert!(placed(DAffine3::from_translation(DVec3::splat(5000.0))) < 2e-3);

    let [small, large] = [1.0, 8.0].map(|scale| {
        let mut character: Character =
            runner("springs.arm = { from = 'LeftArm', to = 'LeftHand', colliders = [] }").character;
        character.meshes.clear();
        character.skeleton.joints.iter_mut().for_each(|joint| joint.rest.translation *= scale);
        let tracks = character.clips[0].joints.iter_mut().filter_map(|tracks| tracks.translation.as_mut());
        tracks.for_each(|track| track.map_linear(|place| place * scale));
        character.dynamics.simulations[0]
            .points
            .iter_mut()
            .for_each(|point| point.anchors[0].offset *= scale);
        along_the_path(&baked(&character), 60, 1.0, DAffine3::IDENTITY, scale)
    });
    assert!(apart(&small, &large) < 1e-3);
}

#[test]
fn a_teleport_is_not_felt() {
    let bytes: PackBuffer = baked(&runner(ARM).character);
    let after = |jump: DAffine3, told: bool| {
        acting(&bytes, |actor| {
            let end: DAffine3 = actor.run(60);
            if told {
                actor.world.teleport(actor.id, placement(jump * end)).unwrap();
            }
            let frames = (1..30).flat_map(|frame| {
                actor.frame_to(
                    FRAME,
                    jump * end * DAffine3::from_translation(DVec3::Z * 4.0 * FRAME * f64::from(frame)),
                );
                actor.points()
            });
            frames.collect::<Vec<DVec3>>()
        })
    };
    let (usual, hop) = (after(DAffine3::IDENTITY, false), DAffine3::from_translation(DVec3::X));
    let told: Vec<DVec3> = after(hop, true);
    // The frame of the jump isn't simulated.
    assert!(apart(&usual, &told) < 0.06, "{}", apart(&usual, &told));
    assert!(apart(&usual, &after(hop, false)) > 0.3);
    let about_itself = DAffine3::from_translation(DVec3::Z * 8.0) * DAffine3::from_rotation_y(3.0);
    for jump in
        [DAffine3::from_rotation_translation(DQuat::from_rotation_y(1.0), DVec3::X * 300.0), about_itself]
    {
        assert!(apart(&told, &after(jump, false)) < 1e-3);
    }
}

#[test]
fn a_hitch_of_one_second_is_survived() {
    let bytes: PackBuffer = baked(&runner(ARM).character);
    for speed in [0.0, 1.0, 4.0] {
        let [smooth, hitched] = [false, true].map(|hitches| {
            acting(&bytes, |actor| {
                let (mut seen, mut before) = (Vec::new(), 0);
                for frame in (0..180).filter(|frame| !hitches || !(61..120).contains(frame)) {
                    let place = DAffine3::from_translation(DVec3::Z * speed * FRAME * f64::from(frame));
                    actor.frame_to(FRAME * f64::from(frame - before), place);
                    assert!(
                        actor.world.stats().dynamics_steps <= 15 && actor.world.stats().dynamics_resets == 0
                    );
                    seen.push(actor.points());
                    before = frame;
                }
                seen.split_off(seen.len() - 60)
            })
        });
        let gaps = Vec::from_iter(smooth.iter().zip(&hitched).map(|(a, b)| apart(a, b)));
        assert!(gaps.iter().all(|&gap| gap < 0.35) && gaps[59] < 0.005, "{speed}: {gaps:.3?}");
    }
}

#[test]
fn gravity_and_wind_bend_a_bone_as_the_forces_balance() {
    let bytes = still(
        "springs.arm = { from = 'LeftArm', to = 'LeftForeArm', tip = 0, stiffness = 2, gravity = [0, -9.81, 0] }",
    );
    for wind in [0.0, 6.0] {
        let points: Vec<DVec3> = acting(&bytes, |actor| {
            actor.set(1.0, [0.0, 0.0, wind]);
            actor.frames(240);
            actor.points()
        });
        let force = DVec3::new(0.29 * (2.0 * std::f64::consts::TAU).powi(2), -9.81, 2.0 * f64::from(wind));
        assert!((points[1] - points[0]).distance(force.normalize() * 0.29) < 1e-3, "{points:?}");
    }
}

#[test]
fn a_gale_takes_each_bone_to_its_limit_and_no_further() {
    acting(&still("springs.arm = { from = 'LeftArm', to = 'LeftHand', max_angle = [10, 50] }"), |actor| {
        actor.set(1.0, [0.0, 0.0, 500.0]);
        for frame in 0..60 {
            actor.frame(1.0 / 97.0);
            let angles = Vec::from_iter(
                actor.points().windows(2).map(|it| (it[1] - it[0]).angle_between(DVec3::X).to_degrees()),
            );
            let is_past =
                |(angle, limit): (&f64, f64)| *angle > limit + 0.01 || (frame > 50 && *angle < limit - 0.01);
            assert!(!angles[..2].iter().zip([10.0, 30.0]).any(is_past) && angles[2] < 60.0, "{angles:?}");
        }
    });
}

#[test]
fn a_limp_arm_comes_to_rest_on_each_kind_of_collider() {
    type Distance = fn(DVec3) -> f64;
    let cases: [(&str, Distance); 3] = [
        ("shape = 'sphere', offset = [0.4, 0, 0], radius = 1.2", |at| at.distance(DVec3::X * 0.4) - 1.2),
        ("shape = 'capsule', offset = [0.4, 0, -1], to = [0, 0, 2], radius = 1.2", |at| {
            (at.x - 0.4).hypot(at.y) - 1.2
        }),
        ("shape = 'plane', joint = 'Hips', offset = [0, 0.2, 0]", |at| at.y - 1.18),
    ];
    for (collider, distance) in cases {
        let text = format!(
            "colliders.it = {{ {collider} }}\n{}\nstiffness = 0.5\nradius = 0.05\ndrag = 6",
            ARM.replace("\"belly\"", "'it'")
        );
        acting(&still(&text), |actor| {
            let mut nearest: f64 = 1.0;
            for _ in 0..120 {
                actor.frame(FRAME);
                nearest = actor.points()[1..].iter().map(|&it| distance(it) - 0.05).fold(1.0, lesser);
                assert!(nearest > -1e-3, "{collider}: {nearest}");
            }
            assert!(nearest < 1e-3, "{collider}: {nearest}");
        });
    }
}

#[test]
fn joints_only_turn_and_point_along_their_bones_under_any_scale() {
    for seed in 0..12 {
        let mut character: Character = random_character(seed, 14);
        character.clips[0].name = "run".into();
        let skeleton = character.skeleton.clone();
        let last: usize = (0..14).max_by_key(|&joint| skeleton.chain(joint).count()).unwrap();
        let mut joints: Vec<usize> = skeleton.chain(last).take(3).collect();
        joints.reverse();
        let mut simulation = Simulation::new("chain", SimulationKind::Springs);
        simulation.add_chain(&Chain::new(joints.clone(), Some(DVec3::Y * 0.1)));
        simulation.wind = DVec3::X * 20.0;
        character.dynamics.simulations.push(simulation);
        let bytes: PackBuffer = baked(&character);
        let [(animated, _), (simulated, points)] = [0.0, 1.0].map(|weight| {
            acting(&bytes, |actor| {
                actor.set(weight, [0.0; 3]);
                actor.frames(7);
                (actor.joints(), actor.points())
            })
        });
        let mut ends: Vec<DVec3> = joints.iter().map(|&joint| simulated[joint].translation).collect();
        ends.push(simulated[last].transform_point3(DVec3::Y * 0.1));
        for (shown, wanted) in ends.windows(2).zip(points.windows(2)) {
            assert!((shown[1] - shown[0]).normalize().distance((wanted[1] - wanted[0]).normalize()) < 1e-4);
        }
        assert!(matrix_error(&simulated, &animated) > 0.01);
        for (index, joint) in skeleton.joints.iter().enumerate() {
            let local = |all: &[DAffine3]| {
                joint.parent.map_or(all[index], |parent| all[parent].inverse() * all[index])
            };
            let [a, b] = [local(&animated), local(&simulated)];
            assert!(
                a.translation.distance(b.translation) < 1e-5
                    && (joints.contains(&index) || a.abs_diff_eq(b, 1e-4))
            );
        }
    }
}
