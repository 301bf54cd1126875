//! Other proportions, postures, bind poses and hierarchies.

use glam::{DAffine3, DQuat, DVec3};
use sinew_tools::source::{Character, Contact, Skeleton, Track, Transform};

use super::measure::{Footing, MIXAMO, Subject, footing, limb_error};
use super::{
    adult, bend, carried, insert_above, joint, matrix, onto, options, plan, posing, reshaped, times, without,
    world,
};

fn subject(character: &Character) -> Subject<'_> {
    Subject { character, names: &MIXAMO }
}

fn unlocked(source: &Character, skeleton: &Skeleton) -> Character {
    carried(source, &Character::new(skeleton.clone()), &options(|it| it.lock_feet = false))
}

fn turn_of(character: &Character, name: &str) -> DQuat {
    Transform::from_affine(matrix(character, 0, name, 1.0)).rotation
}

fn child() -> Skeleton {
    reshaped(|name| if name.contains("Leg") || name.contains("Foot") { 0.5 } else { 0.7 })
}

#[test]
fn a_child_keeps_its_bones_and_travels_less() {
    let (mut source, child) = (adult(), child());
    let arm: usize = joint(&child, "LeftForeArm");
    source.clips[1].joints[arm].translation = Some(Track::constant(DVec3::X * 0.4));
    source.clips[1].joints[arm].scale = Some(Track::constant(DVec3::new(1.0, 2.0, 1.0)));
    source.clips[1].motion.contacts =
        vec![Contact { joint: joint(&child, "LeftFoot"), start: 0.0, end: 0.5 }];
    let result: Character = onto(&source, &child);
    let ratio: f64 = child.joints[0].rest.translation.y / source.skeleton.joints[0].rest.translation.y;
    assert!(result.clips[1].travel_velocity().distance(ratio * source.clips[1].travel_velocity()) < 1e-9);
    assert_eq!(result.clips[1].motion.contacts, source.clips[1].motion.contacts);
    let pose = result.clips[1].sample(&child, 0.3);
    assert!(
        pose.joints
            .iter()
            .zip(&child.joints)
            .skip(1)
            .all(|(posed, it)| posed.translation == it.rest.translation)
    );
    assert_eq!(pose.joints[arm].scale, DVec3::new(1.0, 2.0, 1.0));
}

#[test]
fn a_hunched_target_stays_hunched() {
    let mut hunched: Skeleton = child();
    let (spine, neck) = (joint(&hunched, "Spine1"), joint(&hunched, "Neck"));
    hunched.joints[spine].rest.rotation = DQuat::from_rotation_x(0.6);
    hunched.joints[neck].rest.rotation = DQuat::from_rotation_x(-0.3);
    let (source, lean) = (adult(), |it: &Character, clip: usize| {
        let way: DVec3 =
            matrix(it, clip, "Neck", 0.2).translation - matrix(it, clip, "Spine1", 0.2).translation;
        way.z.atan2(way.y)
    });
    let result: Character = unlocked(&source, &hunched);
    for clip in 0..2 {
        assert!((lean(&result, clip) - lean(&source, clip) - 0.6).abs() < 0.02);
        assert!(limb_error(subject(&source), subject(&result), clip) < 0.01);
    }
}

#[test]
fn an_a_pose_moves_as_a_t_pose_does() {
    let (source, mut a_pose) = (adult(), child());
    bend(&mut a_pose, "Arm", DQuat::from_rotation_z(-0.8));
    bend(&mut a_pose, "ForeArm", DQuat::from_rotation_y(-0.7));
    bend(&mut a_pose, "HandIndex2", DQuat::from_rotation_z(-0.5));
    let (expected, actual) = (onto(&source, &child()), onto(&source, &a_pose));
    for (expected, actual) in world(&expected, 3, 0.8).iter().zip(world(&actual, 3, 0.8)) {
        assert!(expected.abs_diff_eq(actual, 0.02), "{expected} {actual}");
    }
    let unaligned: Character =
        carried(&source, &Character::new(a_pose), &options(|it| it.plan.align = false));
    assert!(limb_error(subject(&source), subject(&unaligned), 0) > 15.0);
}

#[test]
fn the_bind_pose_counts_and_not_the_rest_pose() {
    let (source, mut slumped) = (adult(), child());
    let bound: Vec<DAffine3> = slumped.rest_model();
    slumped
        .joints
        .iter_mut()
        .zip(bound)
        .for_each(|(joint, matrix)| joint.inverse_bind = Some(matrix.inverse()));
    slumped.joints[0].rest = Transform { rotation: DQuat::from_rotation_y(0.5), ..Transform::IDENTITY };
    slumped.joints[2].rest.rotation = DQuat::from_rotation_x(0.5);
    let (expected, actual) = (onto(&source, &child()), onto(&source, &slumped));
    assert!(world(&expected, 1, 0.4).iter().zip(world(&actual, 1, 0.4)).all(|(a, b)| a.abs_diff_eq(b, 1e-9)));
}

#[test]
fn twist_joints_add_no_twist() {
    let (source, mut twisted) = (adult(), child());
    for (below, name) in
        [("LeftForeArm", "LeftArmTwist"), ("LeftHand", "LeftForeArmRoll"), ("LeftLeg", "LeftUpLegTwist")]
    {
        insert_above(&mut twisted, below, name, 0.5);
    }
    let (expected, actual) = (onto(&source, &child()), onto(&source, &twisted));
    for name in expected.skeleton.joints.iter().map(|joint| &joint.name) {
        assert!(matrix(&expected, 2, name, 0.2).abs_diff_eq(matrix(&actual, 2, name, 0.2), 1e-6), "{name}");
    }
    let back: Character = unlocked(&actual, &source.skeleton);
    assert!(limb_error(subject(&actual), subject(&back), 2) < 0.01);
}

#[test]
fn spines_of_one_and_three_joints_exchange_shapes() {
    let mut long: Skeleton = adult().skeleton;
    insert_above(&mut long, "Spine2", "Spine1b", 0.5);
    let short: Skeleton = without(&long, |name| ["Spine", "Spine1b"].contains(&name));
    let (bow, chord) = (DQuat::from_rotation_x, |it: &Character| {
        (matrix(it, 0, "Spine2", 1.0).translation - matrix(it, 0, "Hips", 1.0).translation).normalize()
    });
    let curved: Character = posing(
        Character::new(long.clone()),
        &["Spine", "Spine1", "Spine1b", "Spine2"].map(|it| (it, bow(0.25))),
    );
    let kinked: Character =
        posing(Character::new(short.clone()), &["Spine1", "Spine2"].map(|it| (it, bow(0.5))));
    let spread: Character = onto(&kinked, &long);
    for (source, result) in [(&curved, &onto(&curved, &short)), (&kinked, &spread)] {
        assert!(turn_of(result, "Spine2").angle_between(bow(1.0)) < 1e-6);
        assert!(chord(source).angle_between(chord(result)) < 0.1);
    }
    let angles =
        ["Hips", "Spine", "Spine1", "Spine1b", "Spine2"].map(|it| turn_of(&spread, it).to_scaled_axis().x);
    assert!(angles.windows(2).all(|pair| pair[0] + 0.1 < pair[1]), "{angles:?}");
}

#[test]
fn a_target_that_faces_another_way_walks_that_way() {
    let (source, mut turned) = (adult(), child());
    turned.joints[0].rest.rotation = DQuat::from_rotation_y(2.0);
    let (expected, actual) = (onto(&source, &child()), onto(&source, &turned));
    let turn = DAffine3::from_rotation_y(2.0);
    assert!(
        world(&expected, 1, 0.7)
            .iter()
            .zip(world(&actual, 1, 0.7))
            .all(|(a, b)| (turn * *a).abs_diff_eq(b, 1e-6))
    );
}

#[test]
fn a_source_that_stands_along_z_or_rests_in_a_heap_is_understood() {
    let upright: Character = adult();
    let expected: Character = unlocked(&upright, &child());
    let mut tipped: Character = upright.clone();
    let tip = DQuat::from_rotation_x(std::f64::consts::FRAC_PI_2);
    let hips = &mut tipped.skeleton.joints[0].rest;
    (hips.translation, hips.rotation) = (tip * hips.translation, tip);
    tipped.clips.truncate(2);
    for clip in &mut tipped.clips {
        clip.joints[0].translation.as_mut().unwrap().map_linear(|key| tip * key);
        clip.joints[0].rotation.as_mut().unwrap().map_linear(|key| tip * key);
        clip.motion.velocity = clip.motion.velocity.map(|it| tip * it);
    }
    let (locked, actual) = (onto(&upright, &child()), onto(&tipped, &child()));
    assert!(world(&locked, 1, 0.7).iter().zip(world(&actual, 1, 0.7)).all(|(a, b)| a.abs_diff_eq(b, 1e-6)));

    let mut heap: Character = upright.clone();
    bend(&mut heap.skeleton, "UpLeg", DQuat::from_rotation_x(3.0));
    assert!(limb_error(subject(&expected), subject(&unlocked(&heap, &child())), 1) < 1.0);
}

#[test]
fn long_and_short_calves_neither_slide_nor_sink_nor_float() {
    let mut source: Character = adult();
    // A crouch, with the feet where they were.
    let legs = [("UpLeg", -1.2), ("Leg", 2.2), ("Foot", -1.0)];
    let turns = ["Left", "Right"]
        .map(|side| legs.map(|(part, angle)| (format!("{side}{part}"), DQuat::from_rotation_x(angle))))
        .concat();
    let mut crouch: Character =
        posing(source.clone(), &Vec::from_iter(turns.iter().map(|(name, turn)| (&**name, *turn))));
    let hips = |time: f64| {
        let ankle = |time: f64| matrix(&crouch, 0, "LeftFoot", time).translation;
        source.skeleton.joints[0].rest.translation + ankle(0.0) - ankle(time)
    };
    let track = Track::linear(Vec::from_iter(times(1.0, 30)), times(1.0, 30).map(hips).collect());
    crouch.clips[0].joints[0].translation = Some(track);
    source.clips.append(&mut crouch.clips);

    for (thigh, calf) in [(0.7, 1.5), (1.2, 0.6)] {
        let factor = |name: &str| {
            if name.ends_with("Foot") {
                calf
            } else if name.ends_with("tLeg") {
                thigh
            } else {
                1.0
            }
        };
        let (free, locked) = (unlocked(&source, &reshaped(factor)), onto(&source, &reshaped(factor)));
        for clip in [1, 2, 4] {
            let Footing { slide, sink, float, contacts } = footing(subject(&source), subject(&locked), clip);
            assert!(
                contacts >= 2 && slide.max(sink).max(float) < 0.01,
                "clip {clip}: {slide} {sink} {float}"
            );
            let before: Footing = footing(subject(&source), subject(&free), clip);
            assert!(before.slide.max(before.sink) > 0.01, "clip {clip}: {before:?}");
        }
        for clip in &locked.clips[..3] {
            let [first, last] = [0.0, clip.duration].map(|time| clip.sample(&locked.skeleton, time).joints);
            assert!(
                first.iter().zip(last).all(|(a, b)| a.to_affine().abs_diff_eq(b.to_affine(), 1e-6)),
                "{}",
                clip.name
            );
        }
    }
}

#[test]
fn a_foot_that_hangs_from_the_root_stays_on_its_shin() {
    let (source, whole) = (adult(), child());
    let mut loose: Skeleton = whole.clone();
    // The right foot and its toes are the last joints, so they can become a tree of their own.
    let foot: usize = joint(&whole, "RightFoot");
    (loose.joints[foot].parent, loose.joints[foot].rest.translation) =
        (None, whole.rest_model()[foot].translation);
    assert_eq!(plan(&source.skeleton, &loose).ankles()[1], foot);
    let (expected, actual) = (onto(&source, &whole), onto(&source, &loose));
    let key: f64 = 9.0 / 30.0;
    assert!(world(&expected, 1, key).iter().zip(world(&actual, 1, key)).all(|(a, b)| a.abs_diff_eq(b, 1e-6)));
}

#[test]
fn a_root_that_has_weight_in_the_skin_comes_along() {
    let (mut source, mut target) = (adult(), adult());
    target.skeleton = child();
    insert_above(&mut target.skeleton, "Hips", "root", 0.0);
    target.meshes[0].skin.iter_mut().flat_map(|it| &mut it.joint).for_each(|joint| *joint += 1);
    source.clips[0].joints[0].translation =
        Some(Track::linear([0.0, 1.0], vec![DVec3::Y, DVec3::new(0.0, 1.0, 5.0)]));
    let left_behind = |target: &Character| {
        let result: Character = carried(&source, target, &options(|it| it.lock_feet = false));
        (matrix(&result, 0, "Hips", 1.0).translation - matrix(&result, 0, "root", 1.0).translation).z
    };
    assert!(left_behind(&target) > 2.0);
    target.meshes[0].skin[0].joint = Some(0);
    assert!(left_behind(&target).abs() < 1e-9);
}
