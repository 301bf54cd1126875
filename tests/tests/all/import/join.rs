//! Clips from many files on one skeleton.

use glam::{DAffine3, DQuat, DVec3};
use sinew_tools::import::{ImportOptions, Joined, join, load_all};
use sinew_tools::source::{Character, Clip, Contact, Curve, Joint, Skeleton, Track, Transform};

use super::bvh::ARM;
use super::{assert_close, assert_warns, curve, model, shift, stretch, turn};

/// Each joint is the child of the one before, and a metre above it.
fn chain(names: &[&str]) -> Character {
    let rest = Transform { translation: DVec3::Y, ..Transform::IDENTITY };
    let joints = names.iter().enumerate().map(|(index, name)| Joint::new(*name, index.checked_sub(1), rest));
    Character::new(Skeleton::new(joints.collect()))
}

/// With a clip in which every joint turns about an axis of its own.
fn bending(mut character: Character) -> Character {
    let mut clip = Clip::new("bend", &character.skeleton, 1.0);
    for (index, tracks) in clip.joints.iter_mut().enumerate() {
        let keys = vec![DQuat::IDENTITY, DQuat::from_axis_angle(DVec3::AXES[index % 3], 1.0)];
        tracks.rotation = Some(Track::linear([0.0, 1.0], keys));
    }
    character.clips.push(clip);
    character
}

/// Our `joint` must move as their `source` does, apart from its own `scale`.
#[track_caller]
fn assert_follows(mut ours: Character, theirs: &Character, [joint, source]: [&str; 2], scale: f64) -> Joined {
    let joined: Joined = join(&mut ours, theirs).unwrap();
    for time in [0.0, 0.37, 1.0] {
        assert_close(
            model(&ours, 0, time, joint),
            model(theirs, 0, time, source) * stretch(scale, scale, scale),
        );
    }
    joined
}

#[test]
fn namespaces_prefixes_case_and_punctuation_are_ignored() {
    for prefix in
        ["", "mixamorig:", "mixamorig1:", "Armature|rig:ns:", "mixamorig_", "mixamorig", "Bip01 ", "DEF-"]
    {
        let names = ["hips", "Spine", "left_arm"].map(|name| format!("{prefix}{name}"));
        let theirs: Character = bending(chain(&names.each_ref().map(String::as_str)));
        for ours in [["Hips", "Spine", "LeftArm"], ["Hero_Hips", "Hero_Spine", "Hero_LeftArm"]] {
            let joined: Joined = assert_follows(chain(&ours), &theirs, [ours[2], &names[2]], 1.0);
            assert_eq!(joined.warnings(), [], "{prefix}");
        }
    }
}

#[test]
fn joints_that_do_not_match_are_listed() {
    let theirs: Character = bending(chain(&["Hips", "Spine", "a:Nub", "b:Nub"]));
    let joined: Joined = assert_follows(chain(&["Hips", "Spine", "Nub"]), &theirs, ["Spine"; 2], 1.0);
    assert_eq!(joined.missing_joints, ["Nub"]);
    assert_eq!(joined.extra_joints, ["a:Nub", "b:Nub"]);

    let mut stranger: Character = chain(&["bone1", "bone2"]);
    let error = join(&mut stranger, &bending(chain(&["joint1", "joint2"]))).unwrap_err();
    assert!(error.to_string().contains("joint1") && stranger.clips.is_empty(), "{error}");
}

#[test]
fn hierarchies_may_differ_above_and_between_the_matched_joints() {
    let mut ours: Character = chain(&["Armature", "Hips", "Twist", "Hand"]);
    ours.skeleton.joints[0].rest.rotation = DQuat::from_rotation_x(-1.5);
    let theirs: Character = bending(chain(&["World", "Reference", "Hips", "Elbow", "Hand"]));
    assert_eq!(assert_follows(ours, &theirs, ["Hand"; 2], 1.0).extra_joints, [""; 0]);
    assert_follows(
        chain(&["Hips", "Prop", "Hand"]),
        &bending(chain(&["Hips", "Hand", "Prop"])),
        ["Hand"; 2],
        1.0,
    );
}

#[test]
fn a_skeleton_under_a_scaled_armature_keeps_its_scale() {
    let mut ours: Character = chain(&["Armature", "Hips", "Hand"]);
    ours.skeleton.joints[0].rest.scale = DVec3::splat(0.01);
    ours.skeleton.joints[2].rest.translation *= 100.0;
    let joined: Joined = assert_follows(ours, &bending(chain(&["Hips", "Hand"])), ["Hand"; 2], 0.01);
    assert!((joined.size_ratio - 1.0).abs() < 1e-9);
}

#[test]
fn what_a_clip_leaves_alone_comes_from_its_own_file() {
    let mut theirs: Character = chain(&["Hips", "Hand"]);
    theirs.skeleton.joints[1].rest = Transform::from_affine(shift(0.0, 2.0, 0.0) * turn(DVec3::Z, 45.0));
    theirs.skeleton.curves.push(Curve::new("grip", 0.5));
    let mut theirs: Character = bending(theirs);
    theirs.clips[0].joints[1].rotation = None;
    theirs.clips[0].curves[0] = Some(Track::constant(3.0));
    let mut ours: Character = bending(chain(&["Hips", "Hand"]));
    let joined: Joined = join(&mut ours, &theirs).unwrap();
    let hand: DAffine3 = model(&theirs, 0, 0.5, "Hand");
    assert_close(model(&ours, 1, 0.5, "Hand"), hand);
    assert_eq!((ours.clips[1].name.as_str(), curve(&ours, 0.0, "grip")), ("bend_2", 0.5));
    assert_eq!(ours.clips[1].curves, theirs.clips[0].curves);
    assert!(joined.warnings()[0].cause.contains("2.000 times as long"));
}

#[test]
fn files_join_in_order_and_default_clip_names_give_way_to_file_names() {
    let mut fbx = super::fbx_file::Fbx::new("");
    let hips: usize = fbx.joint("mixamorig:Hips", 0, "");
    fbx.take("mixamo.com", 0.0, 1.0);
    fbx.animate(hips, "Lcl Translation", &["X"], super::fbx_file::LINEAR, &[(0.0, 0.0), (1.0, 2.0)]);
    let folder = tempfile::tempdir().unwrap();
    let paths = [("wave.bvh", ARM.to_owned()), ("slide.fbx", fbx.text())].map(|(name, text)| {
        std::fs::write(folder.path().join(name), text).unwrap();
        folder.path().join(name)
    });
    let imported = load_all(&paths, &ImportOptions::default()).unwrap();
    let names: Vec<&str> = imported.character.clips.iter().map(|clip| clip.name.as_str()).collect();
    assert_eq!((names, &imported.files_read[..]), (vec!["wave", "slide"], &paths[..]));
    assert_close(model(&imported.character, 1, 0.5, "Left Arm"), shift(1.5, 0.0, 0.001));
    assert_warns(
        &imported,
        "slide.fbx: joints of the skeleton that are not in this file hold their rest pose (1): Left Arm",
    );
}

#[test]
fn a_clip_keeps_its_motion_with_contacts_on_the_matching_joints() {
    let (mut character, mut other) = (chain(&["Root", "A", "B"]), bending(chain(&["A", "B", "C"])));
    other.clips[0].motion.velocity = Some(DVec3::Z);
    other.clips[0].motion.contacts = [1, 2].map(|joint| Contact { joint, start: 0.0, end: 0.5 }).into();
    join(&mut character, &other).unwrap();
    let motion = &character.clips[0].motion;
    assert_eq!(motion.velocity, Some(DVec3::Z));
    assert_eq!(motion.contacts, [Contact { joint: 2, start: 0.0, end: 0.5 }]);
}

#[test]
fn other_joint_axes_are_undone() {
    let ours: Character = chain(&["Hips", "Spine", "Neck", "Head"]);
    let original: Character = bending(ours.clone());
    let swung = |joint: usize| DQuat::from_rotation_z(1.5 * joint as f64) * DQuat::from_rotation_y(0.4);
    let rolled = |joint: usize| DQuat::from_rotation_y(1.0 + joint as f64);
    for axes in [&swung as &dyn Fn(usize) -> DQuat, &rolled] {
        let mut theirs: Character = original.clone();
        for (index, joint) in theirs.skeleton.joints.iter_mut().enumerate() {
            let above: DQuat = joint.parent.map_or(DQuat::IDENTITY, axes).conjugate();
            (joint.rest.translation, joint.rest.rotation) =
                (above * joint.rest.translation, above * axes(index));
            theirs.clips[0].joints[index]
                .rotation
                .as_mut()
                .unwrap()
                .map_linear(|key| above * key * axes(index));
        }
        let mut joined: Character = ours.clone();
        assert_eq!(join(&mut joined, &theirs).unwrap().warnings(), []);
        for time in [0.0, 0.37, 1.0] {
            assert_close(model(&joined, 0, time, "Head"), model(&original, 0, time, "Head"));
        }
    }
}

#[test]
fn names_join_with_an_exporters_numbering() {
    let numbered = [
        ["Hips_01", "Spine_02", "Spine1_03"],
        ["rig:Hips_0_7", "rig:Spine_1_8", "rig:Spine1_2_9"],
        ["Hips.001", "Spine", "Spine1"],
    ];
    for names in numbered {
        let joined: Joined = assert_follows(
            chain(&names),
            &bending(chain(&["Hips", "Spine", "Spine1"])),
            [names[2], "Spine1"],
            1.0,
        );
        assert_eq!(joined.warnings(), []);
    }
}

#[test]
fn sides_and_fingers_are_read_in_the_common_conventions() {
    use sinew_tools::source::names::{Name, Word};
    let sides = [
        (
            Some(0),
            &["LeftArm", "mixamorig:LeftArm", "upperarm.l", "DEF-thigh.L", "LHipJoint", "Bip01 L Calf"][..],
        ),
        (Some(1), &["b_RightHand_08", "leg_joint_R_1", "rShldr", "FootR"]),
        (None, &["Root", "LowerBack", "Bright", "tail", "PELVIS", ""]),
    ];
    for (side, names) in sides {
        names.iter().for_each(|name| assert_eq!(Name::read(name).side, side, "{name}"));
    }
    for hand in [
        ["Bip01 L Finger11", "Bip01 L Finger0"],
        ["LeftFinger2Medial", "LeftFinger1Distal"],
        ["L_Finger21", "L_Finger51"],
    ] {
        assert_eq!(Name::read_all(hand.into_iter())[0].word, Some(Word::Finger(1)), "{hand:?}");
    }
}
