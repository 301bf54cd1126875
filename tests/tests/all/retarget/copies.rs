//! A skeleton's clips on itself, and on copies that differ only in how they are written down.

use glam::{DAffine3, DQuat, DVec3};
use sinew_tests::fixture::{random_character, random_rotation};
use sinew_tests::{corpus, greater};
use sinew_tools::edit::hold_rest_frame;
use sinew_tools::profile::Random;
use sinew_tools::source::{Character, Interpolation, Joint, Skeleton, Transform};

use super::{adult, from_corpus, onto, times, world};

/// A copy, and for each of its joints the original and the turn of its axes.
struct Copy {
    skeleton: Skeleton,
    origins: Vec<Option<(usize, DQuat)>>,
    /// From the original's model space to the copy's.
    space: DAffine3,
}

/// In centimetres, facing another way under a new root, with other names and axes. An even `seed` also
/// reverses the order of children, which leaves no way to tell apart two leaves in one place.
fn disguised(character: &Character, seed: u64) -> Copy {
    let original: &Skeleton = &character.skeleton;
    let is_uneven = |joint: usize| {
        let keys =
            character.clips.iter().flat_map(|clip| &clip.joints[joint].scale).flat_map(|it| &it.values);
        keys.chain([&original.joints[joint].rest.scale])
            .any(|it| it.max_element() - it.min_element() > 1e-4 * it.x.abs())
    };
    let mut random = Random(seed);
    let space =
        DAffine3::from_scale(DVec3::splat(100.0)) * DAffine3::from_rotation_y(std::f64::consts::FRAC_PI_2);
    let top = Transform { rotation: random_rotation(&mut random, 3.0), ..Transform::IDENTITY };
    let mut copy =
        Copy { skeleton: Skeleton::new(vec![Joint::new("top", None, top)]), origins: vec![None], space };
    let children = |parent: Option<usize>| {
        (0..original.joints.len()).filter(move |&it| original.joints[it].parent == parent)
    };
    let unturn: DQuat = DQuat::from_rotation_y(-std::f64::consts::FRAC_PI_2) * top.rotation;
    let mut pending: Vec<(usize, usize, DQuat)> = children(None).map(|joint| (joint, 0, unturn)).collect();
    while let Some((joint, parent, above)) = pending.pop() {
        // An uneven scale can only be written along its own axes, in some order.
        let axes = if is_uneven(joint) {
            DQuat::from_xyzw(0.5, 0.5, 0.5, 0.5)
        } else {
            random_rotation(&mut random, 3.0)
        };
        let rest: Transform = original.joints[joint].rest;
        let rest = Transform {
            translation: above.conjugate() * rest.translation * 100.0,
            rotation: above.conjugate() * rest.rotation * axes,
            scale: DVec3::new(rest.scale.y, rest.scale.z, rest.scale.x),
        };
        let place: usize = copy.origins.len();
        let first: usize = pending.len();
        pending.extend(children(Some(joint)).map(|child| (child, place, axes)));
        if seed % 2 == 1 {
            pending[first..].reverse();
        }
        copy.skeleton.joints.push(Joint::new(format!("bone{place}"), Some(parent), rest));
        copy.origins.push(Some((joint, axes)));
    }
    copy
}

fn itself(original: &Skeleton) -> Copy {
    let origins = (0..original.joints.len()).map(|joint| Some((joint, DQuat::IDENTITY))).collect();
    Copy { skeleton: original.clone(), origins, space: DAffine3::IDENTITY }
}

/// The furthest that a point 3 cm from a joint strays, on and between keys, in the original's unit.
fn error(original: &Character, copy: &Copy) -> f64 {
    let result: Character = onto(original, &copy.skeleton);
    let mut worst: f64 = 0.0;
    for (clip, time) in original
        .clips
        .iter()
        .enumerate()
        .flat_map(|(at, it)| times(it.duration, 13).map(move |time| (at, time)))
    {
        let (expected, actual) = (world(original, clip, time), world(&result, clip, time));
        for (matrix, (joint, axes)) in
            actual.iter().zip(&copy.origins).filter_map(|(matrix, it)| Some((matrix, (*it)?)))
        {
            let back: DAffine3 = copy.space.inverse() * *matrix;
            let unit: f64 = copy.space.x_axis.length();
            let shell: f64 = 0.03 / expected[joint].x_axis.length().max(1.0);
            for point in DVec3::AXES.map(|axis| axis * shell) {
                let miss: f64 = back
                    .transform_point3(axes.conjugate() * point * unit)
                    .distance(expected[joint].transform_point3(point));
                worst = if miss > worst || miss.is_nan() { miss } else { worst };
            }
        }
    }
    worst
}

#[test]
fn the_humanoid_is_reproduced() {
    let mut original: Character = adult();
    let wave = &mut original.clips[3];
    wave.joints
        .iter_mut()
        .flat_map(|it| &mut it.rotation)
        .for_each(|it| it.interpolation = Interpolation::Step);
    let same: f64 = error(&original, &itself(&original.skeleton));
    assert!(same < 1e-6, "{same}");
    for seed in 0..3 {
        let error: f64 = error(&original, &disguised(&original, seed));
        assert!(error < 1e-6, "{error}");
    }
}

#[test]
fn any_skeleton_is_reproduced_on_itself() {
    for seed in 0..12 {
        let original: Character = random_character(seed, 1 + 3 * seed as usize);
        let error: f64 = error(&original, &itself(&original.skeleton));
        assert!(error < 1e-4, "seed {seed}: {error}");
    }
}

#[test]
#[cfg_attr(not(corpus), ignore = "needs SINEW_CORPUS")]
fn real_skeletons_are_reproduced() {
    let corpus = corpus();
    let files = [
        "gltf/Knight.glb",
        "gltf/AnimationLibrary_Godot_Standard.gltf",
        "gltf/Crowd67.glb",
        "gltf/RobotExpressive.glb",
        "gltf/CesiumMan.gltf",
        "gltf/Fox.glb",
        "gltf/Horse.glb",
        "bvh/02_01.bvh",
        "bvh/02_03.bvh",
        "fbx/pab_walk.fbx",
        "fbx/maya_kenney_character_7700_binary.fbx",
    ];
    let mut worst: f64 = 0.0;
    for file in files {
        let mut original: Character = from_corpus(&corpus, file);
        let Character { skeleton, clips, .. } = &mut original;
        let held: usize = clips.iter_mut().map(|clip| usize::from(hold_rest_frame(skeleton, clip))).sum();
        assert_eq!(held, usize::from(file.starts_with("bvh")), "{file}");
        let same: f64 = error(&original, &itself(&original.skeleton));
        // The copy has no skin, and so no other pose than its rest pose.
        original.skeleton.joints.iter_mut().for_each(|joint| joint.inverse_bind = None);
        let other: f64 = error(&original, &disguised(&original, 1));
        println!("{file}: {same:.1e} on itself, {other:.1e} on a copy");
        worst = greater(worst, greater(same, other));
    }
    assert!(worst < 1e-4, "{worst}");
}
