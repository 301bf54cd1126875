//! Mirroring, whatever the joints' own axes and names.

use glam::{DAffine3, DQuat, DVec3};
use proptest::prelude::*;
use sinew_tests::fixture::{matrix_error, random_rotation, random_vector};
use sinew_tests::greater;
use sinew_tools::edit::{Mirror, MirrorOptions, opposite_name};
use sinew_tools::profile::Random;
use sinew_tools::source::{Character, Clip, Joint, Skeleton, Track, Transform};

use super::{from_corpus, humanoid, world};

/// The humanoid, facing along X or Z, with every joint's axes turned at random and some inverted.
fn scrambled(random: &mut Random, facing: DQuat) -> Skeleton {
    let mut skeleton: Skeleton = sinew_tools::builtin::character().skeleton;
    let mut model: Vec<DAffine3> = Vec::new();
    for (rest, joint) in skeleton.rest_model().into_iter().zip(&mut skeleton.joints) {
        let scale: DVec3 = (random_vector(random, 1.0) + 0.7).signum();
        let rotation: DQuat = random_rotation(random, 3.0);
        let parent: DAffine3 = joint.parent.map_or(DAffine3::IDENTITY, |parent| model[parent]);
        joint.rest = Transform {
            translation: parent.inverse().transform_point3(facing * rest.translation),
            rotation,
            scale,
        };
        model.push(parent * joint.rest.to_affine());
    }
    skeleton
}

/// How far what `image` does to a skin is from the reflection of what `clip` does.
fn skin_error(skeleton: &Skeleton, mirror: &Mirror, [clip, image]: [&Clip; 2], time: f64) -> f64 {
    let flip = DAffine3::from_scale(DVec3::ONE - 2.0 * DVec3::AXES[mirror.axis]);
    let skin = |clip: &Clip| -> Vec<DAffine3> {
        world(skeleton, clip, time)
            .iter()
            .zip(skeleton.rest_model())
            .map(|(&now, rest)| now * rest.inverse())
            .collect()
    };
    let original: Vec<DAffine3> = skin(clip);
    matrix_error(
        &skin(image),
        &Vec::from_iter(mirror.joints.iter().map(|joint| flip * original[joint.partner] * flip)),
    )
}

proptest! {
    #![proptest_config(sinew_tests::seeded(40))]

    #[test]
    fn the_skin_is_reflected_and_twice_is_the_original(seed: u64, sideways: bool) {
        let mut random = Random(seed);
        let skeleton = scrambled(&mut random, DQuat::from_rotation_y(f64::from(sideways) * std::f64::consts::FRAC_PI_2));
        let mut clip = Clip::new("any", &skeleton, 1.0);
        for (tracks, joint) in clip.joints.iter_mut().zip(&skeleton.joints).step_by(3) {
            tracks.rotation = Some(Track::linear([0.0, 1.0], [0; 2].map(|_| random_rotation(&mut random, 1.5)).to_vec()));
            tracks.translation = Some(Track::linear([0.0, 1.0], vec![joint.rest.translation, random_vector(&mut random, 0.3)]));
            tracks.scale = Some(Track::constant(joint.rest.scale * 1.1));
        }
        clip.motion.root = Some(Track::linear([0.0, 1.0], vec![glam::DVec4::ZERO, random_vector(&mut random, 2.0).extend(1.0)]));
        let mirror = Mirror::of(&skeleton);
        prop_assert_eq!(mirror.axis, if sideways { 2 } else { 0 });
        let image: Clip = mirror.clip(&skeleton, &clip);
        prop_assert!(skin_error(&skeleton, &mirror, [&clip, &image], 0.4) < 1e-9);
        let twice: Clip = mirror.clip(&skeleton, &image);
        prop_assert!(matrix_error(&world(&skeleton, &twice, 0.4), &world(&skeleton, &clip, 0.4)) < 1e-9);
    }
}

#[test]
fn sides_are_read_in_the_common_conventions() {
    for [left, right] in [
        ["mixamorig:LeftUpLeg", "mixamorig:RightUpLeg"],
        ["DEF-thigh.L.001", "DEF-thigh.R.001"],
        ["Bip01 L Calf", "Bip01 R Calf"],
        ["lShldr", "rShldr"],
        ["LHipJoint", "RHipJoint"],
        ["lowerarm_l", "lowerarm_r"],
        ["左足", "右足"],
    ] {
        assert_eq!(opposite_name(left).as_deref(), Some(right));
        assert_eq!(opposite_name(right).as_deref(), Some(left));
    }
    assert_eq!(["LowerBack", "Bright", "root", ""].map(opposite_name), [None, None, None, None]);
}

#[test]
fn pairs_follow_the_hierarchy_and_a_prop_on_one_side_stays_there() {
    let names =
        [("root", None), ("lfemur", Some(0)), ("shin3", Some(1)), ("rfemur", Some(0)), ("shin7", Some(3))];
    let more =
        [("sword", Some(4)), ("a", Some(0)), ("b", Some(0)), ("Left_09", Some(0)), ("Right_010", Some(0))];
    let joints =
        names.into_iter().chain(more).map(|(name, parent)| Joint::new(name, parent, Transform::IDENTITY));
    let skeleton = Skeleton::new(joints.collect());
    let partners = |pairs: &[[usize; 2]]| {
        let options = MirrorOptions { pairs: pairs.to_vec(), ..Default::default() };
        Mirror::new(&skeleton, &options)
            .map(|mirror| Vec::from_iter(mirror.joints.iter().map(|it| it.partner)))
    };
    assert_eq!(partners(&[[6, 7]]).unwrap(), [0, 3, 4, 1, 2, 5, 7, 6, 9, 8]);
    assert!(partners(&[[5, 6]]).unwrap_err().cause.contains("their parents aren't"));
    assert!(partners(&[[6, 7], [7, 8]]).unwrap_err().cause.contains("in two pairs"));
}

#[test]
fn the_image_of_a_clip_swaps_its_feet_events_and_direction() {
    let Character { skeleton, clips, .. } = humanoid(
        r#"[clips.image]
        mirror = "walk"
        [clips.walk]
        velocity = [1, 0, 2]
        markers = "feet"
        events = [{ name = "dust_left", time = 0.1 }, { name = "shout", time = 0.2 }]
        [clips.other_hand]
        take = "wave"
        mirror = true"#,
    );
    let (mirror, image, walk) = (Mirror::of(&skeleton), &clips[0].motion, &clips[1].motion);
    assert!(skin_error(&skeleton, &mirror, [&clips[1], &clips[0]], 0.3) < 1e-9);
    assert!(skin_error(&skeleton, &mirror, [&humanoid("").clips[3], &clips[2]], 0.3) < 1e-9);
    assert_eq!([&image.events[0].name, &image.events[1].name], ["dust_right", "shout"]);
    assert_eq!([&walk.markers[0].name, &image.markers[0].name], ["LeftFoot", "RightFoot"]);
    assert_eq!(skeleton.joints[image.contacts[0].joint].name, "RightFoot");
}

#[test]
#[cfg_attr(not(corpus), ignore = "needs SINEW_CORPUS")]
fn real_rigs_are_mirrored() {
    let corpus = sinew_tests::corpus();
    for (file, take, pairs) in [
        ("gltf/Knight.glb", "1H_Melee_Attack_Chop", 18),
        ("gltf/AnimationLibrary_Godot_Standard.gltf", "Sword_Attack", 23),
        ("gltf/Crowd67.glb", "crossarms", 29),
        ("gltf/Fox.glb", "Run", 7),
        ("bvh/02_01.bvh", "02_01", 12),
    ] {
        let text = format!("sources = '{file}'\nclips.a.take = '{take}'\nclips.b.mirror = 'a'");
        let Character { skeleton, clips, .. } = from_corpus(&corpus, &text);
        let mirror = Mirror::of(&skeleton);
        assert_eq!(
            mirror.joints.iter().enumerate().filter(|(index, it)| it.partner > *index).count(),
            pairs,
            "{file}"
        );
        let [ours, theirs] = [0, 1].map(|clip| world(&skeleton, &clips[clip], 0.4 * clips[0].duration));
        let size: f64 = skeleton.rest_model().iter().map(|it| it.translation.length()).fold(0.0, greater);
        for (joint, image) in mirror.joints.iter().zip(theirs) {
            let expected: DVec3 = ours[joint.partner].translation * DVec3::new(-1.0, 1.0, 1.0);
            let (error, name) =
                (expected.distance(image.translation) / size, &skeleton.joints[joint.partner].name);
            assert!(
                error < 0.002 + 3.0 * mirror.asymmetry,
                "{file}, {name}: {error} with {}",
                mirror.asymmetry
            );
        }
    }
}

#[test]
fn a_skeleton_that_rests_in_mid_stride_is_mirrored_too() {
    let Character { mut skeleton, clips, .. } = humanoid("[clips.run]");
    let expected: Clip = Mirror::of(&skeleton).clip(&skeleton, &clips[0]);
    let (stride, expected) = (clips[0].sample(&skeleton, 0.1), world(&skeleton, &expected, 0.3));
    skeleton.joints.iter_mut().zip(stride.joints).for_each(|(joint, local)| joint.rest = local);
    let mirror = Mirror::of(&skeleton);
    assert!(mirror.asymmetry > Mirror::POSED);
    assert!(matrix_error(&world(&skeleton, &mirror.clip(&skeleton, &clips[0]), 0.3), &expected) < 1e-9);
}
