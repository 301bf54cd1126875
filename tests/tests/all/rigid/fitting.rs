//! What an empty `[ragdoll]` gives, and changing it.

use sinew_runtime::{BodyShape, ConstraintKind};
use sinew_tests::corpus;
use sinew_tools::profile::Gauge;
use sinew_tools::source::rigid::{Assembly, fitted_ragdoll};

use super::ragdolls::error_from;
use super::*;

fn names(assembly: &Assembly) -> Vec<&str> {
    assembly.bodies.iter().map(|body| body.name.as_str()).collect()
}

#[test]
fn a_human_gets_fourteen_capsules_with_nine_balls_and_four_pins() {
    let pack = Pack::open(&RAGDOLL).unwrap();
    let pins =
        Vec::from_iter(pack.constraints().filter(|it| it.kind == ConstraintKind::Pin).map(|it| it.name));
    assert_eq!((pack.bodies().len(), pack.constraints().len()), (14, 13));
    assert_eq!(pins, ["LeftForeArm", "RightForeArm", "LeftLeg", "RightLeg"]);
    assert!((50.0..95.0).contains(&pack.bodies().map(|body| body.mass).sum::<f32>()));
}

#[test]
fn knees_bend_backward_and_elbows_forward_and_neither_the_other_way() {
    let bytes: PackBuffer = baked(&format!("{HUMAN}ragdoll.gravity = [0, 0, 0]"));
    for (upper, lower, end, way) in
        [("LeftUpLeg", "LeftLeg", "LeftFoot", -1.0), ("RightArm", "RightForeArm", "RightHand", 1.0)]
    {
        for sign in [1.0, -1.0] {
            trial(&bytes, |it| {
                it.world.set_obstacles(&[]).unwrap();
                it.set(RagdollMode::Limp);
                it.world
                    .push(
                        it.id,
                        Some(it.index(lower)),
                        Some(it.joint(end).as_vec3().into()),
                        [0.0, 0.0, 8.0 * sign * way as f32],
                    )
                    .unwrap();
                let bends: Vec<f64> = it.watch(0.3, |it| {
                    way * it.joint_of(it.id, upper).inverse().transform_point3(it.joint(end)).z
                });
                assert!(
                    if sign > 0.0 { most(bends) > 0.1 } else { most(bends.iter().map(|it| -it)) < 0.015 },
                    "{lower} {sign}"
                );
            });
        }
    }
}

#[test]
fn the_same_parts_are_found_without_names_without_meshes_or_facing_another_way() {
    let character = sinew_tools::builtin::character();
    let fit = |character| fitted_ragdoll(character, &Default::default()).unwrap();
    let joints = |assembly: &Assembly| Vec::from_iter(assembly.bodies.iter().map(|body| body.joint));
    let [mut unnamed, mut bare, mut turned] = [(); 3].map(|()| character.clone());
    unnamed
        .skeleton
        .joints
        .iter_mut()
        .enumerate()
        .for_each(|(index, joint)| joint.name = format!("node{index}"));
    bare.meshes.clear();
    turned.skeleton.joints[0].rest.rotation = DQuat::from_rotation_y(-std::f64::consts::FRAC_PI_2);
    let expected: Assembly = fit(&character);
    for (other, belly) in [(&unnamed, DVec3::Z), (&bare, DVec3::Z), (&turned, DVec3::NEG_X)] {
        let found: Assembly = fit(other);
        assert!(
            joints(&found) == joints(&expected) && found.belly == belly,
            "{:?} {}",
            names(&found),
            found.belly
        );
    }
}

#[test]
fn every_value_can_be_overridden_and_parts_added_or_left_out() {
    let bytes: PackBuffer = baked(&format!(
        "{HUMAN}[ragdoll]
        mass = 100
        friction = 0.3
        parts.'*Foot' = false
        parts.LeftHand = {{ shape = 'box', size = [0.2, 0.04, 0.1], position = [0.1, 0, 0], type = 'pin', axis = [0, 0, 1], range = [-20, 20] }}
        parts.'*UpLeg' = {{ radius = 0.05, swing = 30, joint_friction = 7, restitution = 0.5 }}"
    ));
    let pack = Pack::open(&bytes).unwrap();
    let body = |name: &str| pack.bodies().find(|it| it.name == name).unwrap();
    let constraint = |name: &str| pack.constraints().find(|it| it.name == name).unwrap();
    assert_eq!((pack.bodies().len(), pack.find_body("LeftFoot")), (13, None));
    assert_near(pack.bodies().map(|it| f64::from(it.mass)).sum(), 100.0, 0.01);
    assert_eq!(body("LeftHand").shape, BodyShape::Box { half_size: [0.1, 0.02, 0.05] });
    assert!(
        matches!(body("RightUpLeg").shape, BodyShape::Capsule { radius: 0.05, .. })
            && body("RightUpLeg").restitution == 0.5
    );
    assert!(
        body("Hips").friction == 0.3
            && constraint("LeftUpLeg").friction == 7.0
            && constraint("LeftHand").kind == ConstraintKind::Pin
    );
    assert_near(constraint("LeftHand").limits[0][1].to_degrees().into(), 20.0, 0.01);
    assert_near(constraint("LeftUpLeg").limits[2][0].to_degrees().into(), -30.0, 0.01);
}

/// It falls from its first pose in four directions, and follows `clip` when it is powered.
fn assert_sound(name: &str, bytes: &[u8], clip: Option<usize>) {
    for way in [Vec3::X, Vec3::Z, Vec3::NEG_X, Vec3::NEG_Z] {
        trial(bytes, |it| {
            let (mass, mut gauge) = (it.pack().bodies().map(|body| body.mass).sum::<f32>(), Gauge::default());
            let top: f64 = most(it.pose_of(it.id).iter().map(|it| it.translation.y));
            it.set(RagdollMode::Limp);
            (0..3)
                .for_each(|body| it.world.push(it.id, Some(body), None, (way * 0.6 * mass).into()).unwrap());
            it.watch(7.0, |it| gauge.look(it.world, it.id));
            let Gauge { peak, now, .. } = gauge;
            let is_whole: bool =
                peak.gap < 0.015 * top && peak.excess.to_degrees() < 3.0 && now.depth < 0.005;
            assert!(
                is_whole && it.world.ragdoll(it.id).unwrap().is_asleep,
                "{name} toward {way}: {peak:?} {now:?}"
            );
        });
    }
    if let Some(clip) = clip {
        trial(bytes, |it| {
            let twin: CharacterId = it.with_twin(clip);
            it.set(RagdollMode::Powered);
            let error: f64 = error_from(it, twin);
            assert!(error < 5.0, "{name}: {error} degrees");
        });
    }
}

#[test]
fn other_builds_fall_soundly() {
    for name in ["child", "giant", "stout"] {
        assert_sound(name, &baked(&format!("sources = 'builtin:{name}'\n[ragdoll]")), None);
    }
}

#[test]
#[cfg_attr(not(corpus), ignore = "needs SINEW_CORPUS")]
fn real_bipeds_and_quadrupeds_fall_soundly_and_walk_powered() {
    let cases = [
        ("gltf/Knight.glb", "Walking_A", 1.0, 14),
        ("gltf/Sintel.glb", "", 1.0, 14),
        ("gltf/Horse.glb", "Walk", 1.0, 23),
        ("gltf/Fox.glb", "Walk", 0.01, 22),
        ("gltf/RobotExpressive.glb", "Walking", 0.4, 14),
        ("gltf/Crowd67.glb", "walk", 1.0, 14),
        ("characters/Bunny.glb", "", 1.0, 14),
        ("characters/Zombie.glb", "", 1.0, 14),
        ("characters/Godette.vrm", "", 1.0, 13),
    ];
    for (file, clip, scale, parts) in cases {
        let clips: String = if clip.is_empty() { String::new() } else { format!("clips.{clip}.loop = true") };
        let bytes: PackBuffer = baked(&format!(
            "sources = '{}/data/{file}'\nscale = {scale}\n{clips}\n[ragdoll]",
            corpus().display()
        ));
        assert_eq!(Pack::open(&bytes).unwrap().bodies().len(), parts, "{file}");
        assert_sound(file, &bytes, (!clip.is_empty()).then_some(0));
    }
}

/// Friction under its large, light forearms can keep it shaking.
#[test]
#[cfg_attr(not(corpus), ignore = "needs SINEW_CORPUS")]
fn a_top_heavy_giant_comes_to_rest_however_it_lands() {
    let bytes: PackBuffer =
        baked(&format!("sources = '{}/data/gltf/RobotExpressive.glb'\n[ragdoll]", corpus().display()));
    trial(&bytes, |it| {
        let ids = Vec::from_iter((1..32).map(|number| {
            let (id, number) = (it.spawn_at(Vec3::ZERO), number as f32);
            let lean = Quat::from_rotation_y(number)
                * Quat::from_rotation_x(0.7)
                * Quat::from_rotation_y(2.3 * number);
            it.world
                .teleport(id, Affine3A::from_rotation_translation(lean, Vec3::new(20.0 * number, 1.0, 0.0)))
                .unwrap();
            it.world.set_ragdoll(id, RagdollMode::Limp).unwrap();
            id
        }));
        it.run(15.0);
        assert_eq!(ids.iter().filter(|&&id| !it.world.ragdoll(id).unwrap().is_asleep).count(), 0);
    });
}
