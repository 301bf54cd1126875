//! Which clips a rig file makes, and their settings.

use sinew_tools::rig::{self, RigOptions};
use sinew_tools::source::{Character, ClipKind};

use super::humanoid;

fn names(character: &Character) -> Vec<&str> {
    character.clips.iter().map(|clip| clip.name.as_str()).collect()
}

#[test]
fn clips_come_in_the_order_of_the_file_and_a_pattern_takes_the_rest() {
    assert_eq!(names(&humanoid("")), ["idle", "walk", "run", "wave"]);
    assert_eq!(names(&humanoid("[clips.wave]\n[clips.idle]")), ["wave", "idle"]);
    let character: Character = humanoid(
        "[clips.jog]
        take = 'run'
        tolerance = 0.3
        [clips.'*']
        tolerance = 0.1
        [clips.'wa*']
        tolerance = 0.2
        [clips.walk]",
    );
    assert_eq!(names(&character), ["jog", "idle", "wave", "walk"]);
    assert_eq!(Vec::from_iter(character.clips.iter().flat_map(|clip| clip.tolerance)), [0.3, 0.1, 0.2, 0.2]);
}

#[test]
fn frames_count_as_in_the_take_and_times_from_the_clip() {
    let Character { clips, .. } = humanoid(
        "[clips.late]
        take = 'idle'
        frames = [30, 90]
        events = [{ name = 'a', frame = 45 }, { name = 'b', time = 0.25 }, { name = 'c', frame = 90 }]
        contacts = [{ foot = 'LeftFoot', frames = [75, 45] }, { foot = 'RightFoot', times = [0, 1] }]
        [clips.still]
        take = 'idle'
        frames = [6, 6]
        frame_rate = 60",
    );
    let near = |found: Vec<f64>, expected: &[f64]| {
        assert!(
            found.len() == expected.len() && found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-9),
            "{found:?}"
        );
    };
    near(clips.iter().flat_map(|clip| [clip.source_start, clip.duration]).collect(), &[1.0, 2.0, 0.1, 0.0]);
    near(clips[0].motion.events.iter().map(|event| event.time).collect(), &[0.5, 0.25, 2.0]);
    near(clips[0].motion.contacts.iter().flat_map(|it| [it.start, it.end]).collect(), &[1.5, 2.5, 0.0, 1.0]);
}

#[test]
fn an_additive_clip_can_take_its_reference_from_anywhere() {
    let Character { skeleton, clips: takes, .. } = humanoid("");
    for (reference, pose) in [
        ("", takes[3].sample(&skeleton, 0.0)),
        ("reference = 'rest'", skeleton.rest_pose()),
        ("reference = { time = 0.5 }", takes[3].sample(&skeleton, 0.5)),
        ("reference = { take = 'run', time = 0.1 }", takes[2].sample(&skeleton, 0.1)),
        ("reference = { clip = 'stand', frame = 0 }", takes[0].sample(&skeleton, 0.0)),
    ] {
        let text = format!(
            "[clips.wave]\nadditive = 'mesh'\n{reference}\n[clips.stand]\ntake = 'idle'\nadditive = 'local'"
        );
        let Character { clips, .. } = humanoid(&text);
        assert!(clips[0].kind == ClipKind::MeshAdditive(pose), "{reference}");
        assert!(matches!(clips[1].kind, ClipKind::Additive(_)));
    }
}

#[test]
fn other_spellings_of_a_rig_file_give_the_same_character() {
    let text = "# é\nsources = ['builtin:humanoid']\n[clips.walk]\nframes = [2, 20]\n";
    let utf16: Vec<u8> = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let spellings = [
        text.replace('\n', "\r\n"),
        text.replace('\n', "\r"),
        format!("\u{feff}{}", text.replace(' ', "\t")),
    ];
    let (folder, expected) =
        (tempfile::tempdir().unwrap(), rig::parse(text, &RigOptions::default()).unwrap());
    for bytes in spellings.map(String::into_bytes).into_iter().chain([utf16]) {
        std::fs::write(folder.path().join("a.toml"), bytes).unwrap();
        assert!(
            rig::load(folder.path().join("a.toml"), &RigOptions::default()).unwrap().character
                == expected.character
        );
    }
}

#[test]
fn the_examples_in_the_manual_bake() {
    let manual: &str = include_str!("../../../../docs/rig-file.md");
    let examples: Vec<&str> =
        manual.split("```toml\n").skip(1).filter_map(|rest| rest.split("```").next()).collect();
    assert!(examples.len() > 5);
    // Only the example of `sources` itself names files.
    for example in examples.into_iter().filter(|example| !example.contains(".fbx")) {
        let character: Character = humanoid(&example.replace("sources = [\"builtin:humanoid\"]", ""));
        sinew_tests::fixture::baked(&character);
    }
}
