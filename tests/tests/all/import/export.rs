//! A pack, exported and imported again, plays as its source does.

use glam::{DQuat, DVec3};
use serde_json::Value;
use sinew_runtime::Pack;
use sinew_tests::fixture::{baked, baked_in_rows};
use sinew_tools::export::to_glb;
use sinew_tools::source::{
    Character, Clip, ClipKind, Curve, Interpolation, Joint, MorphTarget, Skeleton, Track, Transform,
};

use super::{curve, import, joint_names, model, shift};

/// As `sinew export` does with a source.
fn export(character: &Character) -> Vec<u8> {
    to_glb(&Pack::open(&baked_in_rows(character)).unwrap()).unwrap()
}

fn json_of(glb: &[u8]) -> Value {
    serde_json::Deserializer::from_slice(&glb[20..]).into_iter().next().unwrap().unwrap()
}

#[track_caller]
fn assert_plays_the_same(source: &Character, fractions: &[f64]) -> Character {
    assert_exports(source, to_glb(&Pack::open(&baked(source)).unwrap()).unwrap(), fractions);
    assert_exports(source, export(source), fractions)
}

#[track_caller]
fn assert_exports(source: &Character, glb: Vec<u8>, fractions: &[f64]) -> Character {
    let back: Character = import("a.glb", glb).character;
    assert_eq!(back.clips.len(), source.clips.len());
    for (index, (clip, original)) in back.clips.iter().zip(&source.clips).enumerate() {
        assert_eq!(clip.name, original.name);
        assert!((clip.duration - original.duration).abs() < 1e-6);
        for (joint, time) in joint_names(source)
            .into_iter()
            .flat_map(|joint| fractions.iter().map(move |at| (joint, at * original.duration)))
        {
            let [got, want] = [&back, source]
                .map(|character| model(character, index, time, joint).transform_point3(DVec3::X * 0.03));
            assert!(got.distance(want) < 1.1e-4, "{joint} in {} at {time}: {got} for {want}", clip.name);
        }
    }
    back
}

/// Two roots, one of them with a child, and an empty clip of a second.
fn small() -> Character {
    let up = Transform { translation: DVec3::Y, ..Transform::IDENTITY };
    let joints =
        [("A", None), ("B", Some(0)), ("Prop", None)].map(|(name, parent)| Joint::new(name, parent, up));
    let mut skeleton = Skeleton::new(joints.into());
    skeleton.curves =
        vec![Curve::new("Face.smile", 0.0), Curve::new("Face.blink", 0.5), Curve::new("grip/left", 0.25)];
    for index in 0..2 {
        skeleton.curves[index].morph = Some(MorphTarget { node: "Face".into(), index });
    }
    let mut character = Character::new(skeleton);
    character.clips.push(Clip::new("act", &character.skeleton, 1.0));
    character
}

#[test]
fn a_whole_character_survives() {
    assert_plays_the_same(&sinew_tools::builtin::character(), &[0.0, 1.0]);
}

#[test]
fn still_clips_poses_and_bind_matrices_survive() {
    let mut character: Character = small();
    character.skeleton.joints[1].inverse_bind = Some(shift(1.0, 2.0, 3.0));
    character.clips.push(Clip::new("pose", &character.skeleton, 0.0));
    character.clips[1].joints[1].scale = Some(Track::constant(DVec3::new(-1.0, 2.0, 1.0)));
    let back: Character = assert_plays_the_same(&character, &[0.0, 1.0]);
    assert_eq!(
        back.skeleton.joints[back.skeleton.find_joint("B").unwrap()].inverse_bind,
        Some(shift(1.0, 2.0, 3.0))
    );
}

#[test]
fn steps_stay_steps_beside_smooth_channels_and_times_rise_strictly() {
    let mut character: Character = small();
    let steps = Track::linear([0.0, 0.3, 1.0], vec![DVec3::X, DVec3::Y, DVec3::Z]);
    character.clips[0].joints[2].translation = Some(Track { interpolation: Interpolation::Step, ..steps });
    character.clips[0].joints[0].rotation =
        Some(Track::linear([0.0, 1.0], vec![DQuat::IDENTITY, DQuat::from_rotation_z(2.0)]));
    let back: Character = assert_plays_the_same(&character, &[0.0, 0.11, 0.29999, 0.3, 0.77, 0.99999, 1.0]);
    let track = back.clips[0].joints[back.skeleton.find_joint("Prop").unwrap()].translation.as_ref().unwrap();
    assert_eq!(track.interpolation, Interpolation::Step);
    assert!(track.times.is_sorted_by(|a, b| a < b));
}

#[test]
fn morph_weights_and_other_curves_keep_their_names() {
    let mut character: Character = small();
    character.clips[0].curves[0] = Some(Track::linear([0.0, 1.0], vec![0.0, 1.0]));
    character.clips[0].curves[2] = Some(Track::linear([0.0, 1.0], vec![2.0, 4.0]));
    let back: Character = assert_plays_the_same(&character, &[0.5]);
    assert_eq!(back.skeleton.curves, character.skeleton.curves);
    for (name, want) in [("Face.smile", 0.25), ("Face.blink", 0.5), ("grip/left", 2.5)] {
        assert!((curve(&back, 0.25, name) - want).abs() < 2e-3, "{name}");
    }
}

#[test]
fn additive_clips_are_shown_on_the_rest_pose_and_marked() {
    for (kind, label) in
        [(ClipKind::Additive as fn(_) -> ClipKind, "local"), (ClipKind::MeshAdditive, "mesh")]
    {
        let mut character: Character = small();
        character.clips[0].kind = kind(character.clips[0].sample(&character.skeleton, 0.0));
        character.clips[0].joints[0].rotation =
            Some(Track::linear([0.0, 1.0], vec![DQuat::IDENTITY, DQuat::from_rotation_x(0.5)]));
        assert_plays_the_same(&character, &[0.0, 0.4, 1.0]);
        assert_eq!(json_of(&export(&character))["animations"][0]["extras"]["additive"], label);
    }
}
