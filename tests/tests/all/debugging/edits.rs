//! Edits of a rig file change their own numbers, and no other byte.

use std::fs;
use std::path::Path;

use glam::DVec3;
use sinew_tools::Result;
use sinew_tools::rig::{EventMove, RigText};

use super::baked;

const RIG: &str = "# The hero, née Zoë
sources = ['builtin:humanoid']
meshes = false

[clips.walk]   # in place
events = [
    { name = 'step', frame =  2 },  # left
    { name = 'step', frame = 16 },
    { name = 'breath', time = 0.25 },
    { name = 'hit', frames = [4, 9] },
]

[colliders]
head = { shape = 'sphere', joint = 'Head', offset = [0,  0.090, 0], radius = 0.12 }
hip = { shape = 'sphere', joint = 'Hips', radius = 0.1 }
  hand.shape = 'sphere'
  hand.radius = 0.1 # small
";

/// As editors save it.
const SAVES: [fn(&str) -> Vec<u8>; 4] = [
    |text| text.into(),
    |text| format!("\u{feff}{}", text.replace('\n', "\r\n")).into(),
    |text| text.replace('\n', "\r").into(),
    |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
];

fn check(edit: impl Fn(&RigText) -> Result<RigText>, old: &str, new: &str) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("hero.toml");
    assert!(RIG.contains(old));
    for save in SAVES {
        fs::write(&path, save(RIG)).unwrap();
        let before = RigText::read(&path).unwrap();
        let after: RigText = edit(&before).unwrap();
        after.save_over(&before).unwrap();
        assert!(
            fs::read(&path).unwrap() == save(&RIG.replace(old, new)),
            "{}",
            String::from_utf8_lossy(&fs::read(&path).unwrap())
        );
        before.save_over(&after).unwrap();
        assert!(fs::read(&path).unwrap() == save(RIG));
    }
}

fn moved(name: &str, from: f64, to: f64) -> EventMove<'_> {
    EventMove { list: "events", name, is_range: name == "hit", from, to }
}

#[test]
fn an_event_moves_in_the_unit_that_it_was_written_in() {
    let walk = baked(RIG).clip(0).unwrap();
    check(|it| it.with_event_moved(walk, moved("step", 16.0 / 30.0, 0.68)), "frame = 16", "frame = 20");
    check(|it| it.with_event_moved(walk, moved("step", 2.0 / 30.0, -1.0)), "frame =  2", "frame =  0");
    check(|it| it.with_event_moved(walk, moved("breath", 0.25, 0.40012)), "0.25", "0.4");
    check(|it| it.with_event_moved(walk, moved("hit", 0.3, 0.4)), "[4, 9]", "[4, 12]");
}

#[test]
fn a_collider_gets_an_offset_in_the_style_of_its_table() {
    let step = DVec3::new(0.01, 0.0, -0.25);
    check(|it| it.with_collider_moved("head", step), "[0,  0.090, 0]", "[0.01,  0.090, -0.25]");
    check(|it| it.with_collider_moved("hip", step), "'Hips', ", "'Hips', offset = [0.01, 0, -0.25], ");
    check(
        |it| it.with_collider_moved("hand", step),
        "  hand.radius",
        "  hand.offset = [0.01, 0, -0.25]\n  hand.radius",
    );
}

#[test]
fn what_cannot_be_saved_is_refused_and_leaves_the_file() {
    let folder = tempfile::tempdir().unwrap();
    let path: &Path = &folder.path().join("hero.toml");
    fs::write(path, RIG).unwrap();
    let (text, walk) = (RigText::read(path).unwrap(), baked(RIG).clip(0).unwrap());
    let cause = |result: Result<RigText>| result.unwrap_err().to_string();
    assert!(cause(text.with_event_moved(walk, moved("hit", 0.3, 0.1))).contains("must end after"));
    assert!(cause(text.with_event_moved(walk, moved("LeftFoot", 0.3, 0.1))).contains("doesn't list"));
    assert!(cause(text.with_collider_moved("knee", DVec3::X)).contains("has no table"));

    let edited: RigText = text.with_collider_moved("head", DVec3::X).unwrap();
    fs::write(path, RIG.replace("small", "large")).unwrap();
    assert!(edited.save_over(&text).unwrap_err().to_string().contains("edited meanwhile"));
    assert_eq!(fs::read_to_string(path).unwrap(), RIG.replace("small", "large"));
}
