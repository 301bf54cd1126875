//! `[retarget.NAME]`.

use std::fs;

use glam::DVec3;
use sinew_tests::{corpus, fixture, greater};
use sinew_tools::export::to_glb;
use sinew_tools::rig::{self, RigOptions};
use sinew_tools::source::{Character, ClipKind, Skeleton, Track};
use sinew_tools::{Result, builtin};

use super::morphs::{face, gap, lids};
use super::{joint, matrix, reshaped, times};

/// A folder with the library `adult.toml`, the humanoid `child.glb` and two faces.
fn folder() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    let child =
        Character::new(reshaped(
            |name| if name.contains("Leg") || name.contains("Foot") { 0.5 } else { 0.7 },
        ));
    for (name, character) in [("child", child), ("face", face("Face", 1.0)), ("doe", face("Head", 4.0 / 3.0))]
    {
        let glb: Vec<u8> = to_glb(&sinew_runtime::Pack::open(&fixture::baked(&character)).unwrap()).unwrap();
        fs::write(folder.path().join(format!("{name}.glb")), glb).unwrap();
    }
    let library = r#"
        sources = ["builtin:humanoid"]
        clips.walk = { velocity = "feet", markers = "feet", events = [{ name = "dust", frame = 12 }] }
        clips.wave = { additive = "local" }
    "#;
    fs::write(folder.path().join("adult.toml"), library).unwrap();
    folder
}

fn parse(folder: &std::path::Path, text: &str) -> Result<Character> {
    let mut options = RigOptions::default();
    options.source_dir = Some(folder.into());
    rig::parse(text, &options).map(|rig| rig.character)
}

fn on_child(folder: &tempfile::TempDir, text: &str) -> Result<Character> {
    parse(
        folder.path(),
        &format!("sources = [\"child.glb\"]\n[retarget.library]\nsources = [\"adult.toml\"]\n{text}"),
    )
}

#[test]
fn takes_bring_their_motion_data_and_become_clips() {
    let folder = folder();
    let text = "[clips.\"*\"]\n[clips.walk]\n[clips.half]\ntake = \"walk\"\nframes = [9, 18]\nloop = false";
    let child: Character = on_child(&folder, text).unwrap();
    let [wave, walk, half] = &child.clips[..] else { panic!("{} clips", child.clips.len()) };
    assert!(matches!(wave.kind, ClipKind::Additive(_)) && walk.looping);
    let ratio: f64 = child.skeleton.joints[0].rest.translation.y / 0.98;
    assert!((walk.travel_velocity().z / builtin::WALK_SPEED / ratio - 1.0).abs() < 0.02);
    assert_eq!((walk.motion.markers.len(), walk.motion.contacts.len()), (2, 2));
    assert!(
        (walk.motion.events[0].time - 0.4).abs() < 1e-9 && (half.motion.events[0].time - 0.1).abs() < 1e-9
    );
    assert_eq!(half.travel_velocity(), walk.travel_velocity());
    fixture::baked(&child);
}

#[test]
fn choices_can_be_overridden() {
    let folder = folder();
    let text = "takes = \"walk\"\nratio = 2\nturn = 90\nlegs = []\nmap = { \"LeftHand?*\" = false, Head = \"LeftArm\" }";
    let (usual, child) = (on_child(&folder, "").unwrap(), on_child(&folder, text).unwrap());
    let [walk] = &child.clips[..] else { panic!("{} clips", child.clips.len()) };
    assert!(walk.travel_velocity().distance(DVec3::X * 2.0 * builtin::WALK_SPEED) < 0.05);
    let finger: usize = joint(&child.skeleton, "LeftHandIndex2");
    assert!(usual.clips[0].joints[finger].rotation.is_some() && walk.joints[finger].rotation.is_none());
    assert!(
        matrix(&child, 0, "Head", 0.3).matrix3.abs_diff_eq(matrix(&child, 0, "LeftArm", 0.3).matrix3, 1e-6)
    );
}

#[test]
fn mistakes_show_their_line() {
    let folder = folder();
    let mistakes = [
        ("map.Hed = \"Head\"", "line 4: there is no joint of the target named \"Hed\""),
        ("map.Head = \"Hed\"", "there is no joint of the source named \"Hed\""),
        ("map.Head = \"\"", "or false to leave this one at rest"),
        ("map.hand.l = \"Head\"", "needs quotes"),
        ("map.Hips = false", "has no source"),
        ("takes = \"jog\"", "there is no take named \"jog\""),
        ("legs = [[\"Head\", \"LeftLeg\", \"LeftFoot\"]]", "is no leg"),
        ("source_pose = \"T\"", "expected \"bind\" or \"rest\""),
        ("lock_foot = true", "did you mean \"lock_feet\"?"),
    ];
    for (text, expected) in mistakes {
        let error: String = on_child(&folder, text).unwrap_err().to_string();
        assert!(error.contains(expected), "{text}: {error}");
    }
    fs::write(
        folder.path().join("adult.toml"),
        "sources = \"child.glb\"\nretarget.again.sources = \"adult.toml\"",
    )
    .unwrap();
    assert!(on_child(&folder, "").unwrap_err().cause.contains("can't retarget anything itself"));
}

#[test]
fn morph_targets_come_with_their_clips() {
    let text = format!(
        "sources = \"doe.glb\"\n[retarget.face]\nsources = \"face.glb\"\nmorphs = {{ from = \"Face\", to = \"Head\", pairs = {:?} }}",
        lids(1)
    );
    let doe: Character = parse(folder().path(), &text).unwrap_or_else(|error| panic!("{error}"));
    assert!(gap(&doe) < 1e-3, "{}", gap(&doe));
    assert!((doe.clips[0].sample(&doe.skeleton, 1.0).curves[0] - 1.0).abs() < 1e-3);
}

#[test]
#[cfg_attr(not(corpus), ignore = "needs SINEW_CORPUS")]
fn a_quadruped_works_from_a_map() {
    let corpus = corpus();
    let head =
        "sources = \"gltf/Horse.glb\"\n[retarget.fox]\nsources = \"gltf/Fox.glb\"\ntakes = \"Survey\"\n";
    let refusal = parse(&corpus.join("data"), head).unwrap_err();
    assert!(refusal.help.unwrap().contains("map.\"front_leg_lower_l\" = \"\""));
    let map = r#"[retarget.fox.map]
        hips = "b_Hip_01"
        spine_4 = "b_Spine02_03"
        head = "b_Head_05"
        tail_1 = "b_Tail01_012"
        tail_4 = "b_Tail03_014"
        front_leg_upper_l = "b_LeftUpperArm_09"
        front_leg_lower_l = "b_LeftForeArm_010"
        front_leg_foot_l = "b_LeftHand_011"
        front_leg_upper_r = "b_RightUpperArm_06"
        front_leg_lower_r = "b_RightForeArm_07"
        front_leg_foot_r = "b_RightHand_08"
        back_leg_upper_l = "b_LeftLeg01_015"
        back_leg_lower_l = "b_LeftLeg02_016"
        back_leg_ankle_l = "b_LeftFoot01_017"
        back_leg_toe_l = "b_LeftFoot02_018"
        back_leg_upper_r = "b_RightLeg01_019"
        back_leg_lower_r = "b_RightLeg02_020"
        back_leg_ankle_r = "b_RightFoot01_021"
        back_leg_toe_r = "b_RightFoot02_022"
        [clips.Survey]"#;
    let horse: Character = parse(&corpus.join("data"), &format!("{head}{map}")).unwrap();
    let skeleton: &Skeleton = &horse.skeleton;
    let path = |name: &str| {
        Vec::from_iter(
            times(horse.clips[0].duration, 20).map(|time| matrix(&horse, 0, name, time).translation),
        )
    };
    let spread = |path: &[DVec3]| path.iter().map(|point| point.distance(path[0])).fold(0.0, greater);
    assert!(spread(&path("nose")) > 0.3);
    for hoof in ["front_leg_foot_l", "front_leg_foot_r", "back_leg_toe_l", "back_leg_toe_r"] {
        let (path, rest) = (path(hoof), skeleton.rest_model()[joint(skeleton, hoof)].translation);
        assert!(spread(&path) < 0.02 && (path[0].y - rest.y).abs() < 0.02, "{hoof}: {path:?}");
    }
}

#[test]
fn poses_floors_and_translations_can_be_given() {
    let folder = folder();
    let at = |text: &str, name: &str| {
        matrix(&on_child(&folder, &format!("lock_feet = false\n{text}")).unwrap(), 0, name, 0.0)
    };
    let ratio: f64 = on_child(&folder, "").unwrap().skeleton.joints[0].rest.translation.y / 0.98;
    let sunk: DVec3 = at("floor = 0.1", "Hips").translation - at("", "Hips").translation;
    assert!(sunk.distance(DVec3::NEG_Y * 0.1 * ratio) < 1e-6, "{sunk}");
    // Measured from its own first frame, the clip starts at rest.
    let turn = |text: &str| at(text, "LeftArm").matrix3.abs_diff_eq(glam::DMat3::IDENTITY, 0.2);
    assert!(turn("align = false\nturn = 0\nsource_pose = { take = \"walk\" }") && !turn("align = false"));

    let mut source: Character = builtin::character();
    let eye: usize = joint(&source.skeleton, "LeftEye");
    let moved: DVec3 = source.skeleton.joints[eye].rest.translation + DVec3::Z * 0.1;
    source.clips[0].joints[eye].translation = Some(Track::constant(moved));
    let glb: Vec<u8> = to_glb(&sinew_runtime::Pack::open(&fixture::baked(&source)).unwrap()).unwrap();
    fs::write(folder.path().join("stare.glb"), glb).unwrap();
    let text = "sources = \"child.glb\"\n[retarget.a]\nsources = \"stare.glb\"\nskeleton = \"builtin:humanoid\"\ntranslate = \"*Eye\"";
    let child: Character = parse(folder.path(), text).unwrap();
    let shift: DVec3 = child.clips[0].sample(&child.skeleton, 0.0).joints[eye].translation
        - child.skeleton.joints[eye].rest.translation;
    assert!(shift.distance(DVec3::Z * 0.1 * ratio) < 1e-3, "{shift}");
}
