//! A mistake in a rig file is shown with its line.

use sinew_tools::rig::{self, RigOptions};

use super::try_humanoid;

#[test]
fn a_mistake_is_underlined_in_its_line() {
    let expected = r#"line 4: unknown key "lop"
  |
4 |   lop = true
  |   ^^^
  help: did you mean "loop"?"#;
    assert_eq!(try_humanoid("\n[clips.walk]\n  lop = true").unwrap_err().to_string(), expected);
}

/// Each is on the last line of its text, where `;` stands for a line end.
const MISTAKES: &[(&str, &str)] = &[
    ("tolerence = 1", "did you mean \"tolerance\""),
    ("tolerance = -1", "a number above 0, but found -1"),
    ("tolerance = nan", "a number above 0"),
    ("optimize = 'Size'", "did you mean \"size\""),
    ("[clip.walk]", "did you mean \"clips\""),
    ("[skeleton];shell = 1", "at the top of the file"),
    ("[skeleton];feet = ['LeftFoot', 'RigthFoot']", "did you mean \"RightFoot\""),
    ("[skeleton];strip = 'Tail*'", "no joint matches"),
    ("[skeleton];strip = '*'", "leaves no joints"),
    ("[skeleton];strip = '[a'", "malformed"),
    ("[mirror];pairs = [['Head']]", "two joints"),
    ("[mirror];pairs = [['Head', 'LeftFoot']]", "their parents aren't"),
    ("[clips.wlak]", "did you mean \"walk\""),
    ("[clips.'Jump*']", "no take or clip matches"),
    ("[clips.'*'];take = 'walk'", "many takes"),
    ("[clips.walk];[clips.walk]", "duplicate key"),
    ("[clips.walk];loop = 'yes'", "true or false"),
    ("[clips.walk];take = “run”", "straight quotes"),
    ("[clips.walk];frames = [0, 33]", "a frame from 0 to 32"),
    ("[clips.walk];frames = [9, 3]", "after the last"),
    ("[clips.walk];root_motion = ['x', 'yaww']", "did you mean \"yaw\""),
    ("[clips.walk];velocity = [1, 2]", "a list of 3 numbers"),
    ("[clips.walk];velocity = 'foot'", "expected \"feet\""),
    ("[clips.walk];events = [{ name = 'a', time = 2 }]", "from 0 to 1.067 seconds"),
    ("[clips.walk];events = [{ name = 'a' }]", "a frame or a time"),
    ("[clips.walk];events = [{ time = 0 }]", "\"name\" is missing"),
    (
        "[clips.walk];contacts = [{ foot = 'Hips', times = [0, 1] }, { foot = 'Hips', times = [0.5, 0.6] }]",
        "overlaps",
    ),
    ("[clips.walk];reference = 'rest'", "only an additive clip"),
    ("[clips.walk];additive = 'local';reference = 'idle'", "{ clip = \"idle\" }"),
    ("[clips.a];mirror = 'a'", "itself a mirror image"),
    ("[clips.walk];[clips.a];mirror = 'walk';loop = true", "all its settings from that clip"),
    ("[skeleton];feet = [];[clips.walk];markers = 'feet'", "[skeleton] feet"),
    ("[masks.a];joints = { Head = 2 }", "from 0 to 1"),
    ("[masks.a];joints = { hand.l = 1 }", "quotes around a name"),
    ("[masks.a];falloff = 1.5", "a whole number"),
];

#[test]
fn every_mistake_names_its_line_and_its_cause() {
    for (text, cause) in MISTAKES {
        let message: String = try_humanoid(&text.replace(';', "\n")).expect_err(text).to_string();
        let line = format!("line {}:", 2 + text.matches(';').count());
        assert!(message.contains(&line) && message.contains(cause), "{text}\n{message}");
    }
}

#[test]
fn a_missing_source_is_blamed_on_its_line() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("hero.glb"), "").unwrap();
    let mut options = RigOptions::default();
    options.source_dir = Some(folder.path().into());
    for (text, cause) in [
        ("", "line 1: the key \"sources\" is missing"),
        ("sources = []", "at least one file"),
        ("sources = [\n'heor.glb']", "did you mean \"hero.glb\""),
        ("sources = [\n'*.fbx']", "line 2: no file matches"),
        ("sources = \"art\\hero.glb\"", "write paths with /"),
        ("sources = 'builtin:human'", "did you mean \"builtin:humanoid\""),
        ("sources = [{ path = '*.GLB' }]", "hero.glb: the file is empty"),
    ] {
        let message: String = rig::parse(text, &options).expect_err(text).to_string();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn no_damage_to_a_rig_file_panics() {
    let text = "clips.é = { take = 'run', frames = [1, 9], close_seam = 'append', root_motion = true, markers = 'feet' }";
    let mut refused: usize = 0;
    for (at, character) in text.char_indices() {
        for other in ["", "9", "\u{202e}"] {
            let damaged = format!("{}{other}{}", &text[..at], &text[at + character.len_utf8()..]);
            refused += usize::from(try_humanoid(&damaged).is_err());
        }
    }
    assert!(refused > 2 * text.len());
}
