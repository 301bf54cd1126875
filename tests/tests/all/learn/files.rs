//! A deformer's own file, and `[learned]` in a rig file.

use sinew_tools::rig::{self, Rig, RigOptions};
use sinew_tools::rigging::LearnedDeformer;

use super::*;

fn rig_with(model: &str, text: &str) -> sinew_tools::Result<Rig> {
    let (folder, mut options) = (tempfile::tempdir().unwrap(), RigOptions::default());
    std::fs::write(folder.path().join("m.json"), model).unwrap();
    options.source_dir = Some(folder.path().into());
    rig::parse(&format!("sources = ['builtin:humanoid']\n{text}"), &options)
}

#[test]
fn a_rig_file_gives_what_was_learned() {
    let mut direct: Character = builtin::character();
    SMALL.deformer.add_to(&mut direct, "muscle").unwrap();
    let rig: Rig = rig_with(&SMALL.deformer.to_json(), "learned.muscle = 'm.json'").unwrap();
    assert!(rig.character.drivers == direct.drivers && rig.character.meshes == direct.meshes);
    assert!(rig.character.skeleton.curves[0].name == "Body.muscle0" && rig.files_read[0].ends_with("m.json"));
    assert!(direct.meshes[0].morphs[0].shapes[0].deltas.iter().any(|delta| delta.normal != DVec3::ZERO));

    let bare: Rig = rig_with(&SMALL.deformer.to_json(), "meshes = false\nlearned.muscle = 'm.json'").unwrap();
    assert!(bare.character.drivers.is_empty());
}

#[test]
fn morphs_grow_with_their_mesh() {
    let [own, large] = [1.0, 100.0].map(|scale| {
        let mut character: Character = builtin::character();
        character.meshes[0].transform(DAffine3::from_scale(DVec3::splat(scale)));
        SMALL.deformer.add_to(&mut character, "learned").unwrap();
        character.meshes[0].morphs[0].shapes[0].deltas.iter().map(|it| it.position.length()).sum::<f64>()
    });
    assert!((large / own - 100.0).abs() < 1e-3);
}

#[test]
fn another_character_is_refused_and_left_as_it_was() {
    type Change = fn(&mut Character);
    let cases: [(Change, &str); 6] = [
        (|it| it.meshes[0].name = "other".into(), "none of these meshes"),
        (|it| it.meshes[0].positions.push(DVec3::Y), "vertices, but had"),
        (|it| it.meshes[0].positions.reverse(), "changed order"),
        (|it| it.skeleton.joints.iter_mut().for_each(|joint| joint.name.push('x')), "isn't in the skeleton"),
        (
            |it| {
                it.skeleton
                    .joints
                    .iter_mut()
                    .for_each(|it| it.rest.rotation = glam::DQuat::from_rotation_x(0.1))
            },
            "rest pose",
        ),
        (|it| SMALL.deformer.add_to(it, "learned").unwrap(), "\"Body.learned0\" already"),
    ];
    for (change, words) in cases {
        let mut character: Character = builtin::character();
        change(&mut character);
        let before: Character = character.clone();
        let message: String = SMALL.deformer.add_to(&mut character, "learned").unwrap_err().to_string();
        assert!(message.contains(words) && character == before, "{message}");
    }
}

#[test]
fn a_damaged_file_is_blamed_on_its_line() {
    let whole: String = SMALL.deformer.to_json();
    assert!(LearnedDeformer::from_json(&whole).unwrap() == SMALL.deformer);
    for (model, file, words) in [
        (whole.clone(), "lost.json", "can't read"),
        (whole[..whole.len() / 2].into(), "m.json", "not a learned deformer"),
        (whole.replace("\"version\":1", "\"version\":2"), "m.json", "version 2"),
        (whole.replace("\"mesh\":0", "\"mesh\":1"), "m.json", "the listed meshes"),
        (whole.replace("\"deltas\":[[", "\"deltas\":[[9999"), "m.json", "morph target 0"),
        (whole.replace("\"hidden\":[[", "\"hidden\":[[0,"), "m.json", "each hidden unit"),
    ] {
        let message: String = rig_with(&model, &format!("learned.m = '{file}'")).unwrap_err().to_string();
        assert!(message.contains(words) && message.contains("learned.m ="), "{message}");
    }
}
