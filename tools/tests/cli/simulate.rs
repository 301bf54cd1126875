//! `sinew simulate`, and ragdolls in `play`, `render` and `profile`.

use std::fs;

use serde_json::Value;
use tempfile::TempDir;

use super::{json, sinew};

const CRATE: &str = "[bodies.crate]
shape = 'box'
size = [0.4, 0.2, 0.5]
position = [0, 2, 0]

[scene]
seconds = 2
obstacles = [{ shape = 'box', size = [2, 1, 2], position = [0, 0.5, 0] }]
characters = [{}, { position = [0, 0.5, 0] }, { position = [5, 0, 0] }]
";

const HERO: &str = "sources = 'builtin:humanoid'
clips.walk = { loop = true, velocity = 'feet' }
clips.idle = {}
graph = { slot = 'action', base = 'walk' }
[ragdoll]
";

pub(super) fn folder_with(files: &[(&str, &str)]) -> TempDir {
    let folder = TempDir::new().unwrap();
    files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
    folder
}

fn is_near(value: &Value, expected: f64) -> bool {
    (value.as_f64().unwrap() - expected).abs() < 0.002
}

#[test]
fn a_scene_gives_every_frames_bounds_and_the_same_checksum_on_any_threads() {
    let folder = folder_with(&[("crate.toml", CRATE)]);
    let [one, two] =
        [1, 2].map(|threads| json(folder.path(), &format!("simulate crate.toml --threads {threads}")));
    let frames: &[Value] = one["frames"].as_array().unwrap();
    assert!(
        one["checksum"] == two["checksum"]
            && one["frames"] == two["frames"]
            && one["ns_per_frame"].as_f64() > Some(0.0)
    );
    assert!(
        frames.len() == 121
            && frames[120]["time"] == 2.0
            && is_near(&frames[0]["bodies"]["0/crate"]["max"][1], 2.1)
    );
    for (name, bottom) in [("0/crate", 1.0), ("1/crate", 1.2), ("2/crate", 0.0)] {
        let body: &Value = &frames[120]["bodies"][name];
        assert!(
            is_near(&body["min"][1], bottom) && is_near(&body["volume"], 0.04) && body["asleep"] == true,
            "{body}"
        );
    }
    let text: String = sinew(folder.path(), "simulate crate.toml --seconds 0.5 --render crate.png", 0);
    assert!(
        text.contains("2/crate")
            && fs::read(folder.path().join("crate.png")).unwrap().starts_with(b"\x89PNG")
    );
}

#[test]
fn a_scenes_mistakes_are_named() {
    let folder = folder_with(&[
        ("empty.toml", "sources = 'builtin:child'"),
        ("wrong.toml", &CRATE.replace("{}", "{ ragdoll = 'limp' }")),
    ]);
    assert!(sinew(folder.path(), "simulate empty.toml", 1).contains("nothing to simulate"));
    let text: String = sinew(folder.path(), "simulate wrong.toml", 1);
    assert!(
        text.contains("wrong.toml") && text.contains("line 9") && text.contains("has no ragdoll"),
        "{text}"
    );
    sinew(folder.path(), "simulate wrong.toml --seconds 1e9", 2);
}

#[test]
fn a_script_drops_a_ragdoll_and_gets_it_up() {
    let script = "duration = 7
        steps = [
            { time = 0.5, ragdoll = 'limp', push = { body = 'Spine2', impulse = [0, 0, -200] } },
            { time = 6, get_up = { slot = 'action', face_down = 'idle', face_up = 'walk' } },
        ]";
    let folder = folder_with(&[("hero.toml", HERO), ("fall.toml", script)]);
    let frames: Value = json(folder.path(), "play hero.toml --script fall.toml --joints Head");
    let head = |frame: usize| frames[frame]["joints"]["Head"][7].as_f64().unwrap();
    assert!(head(29) > 1.4 && head(355) < 0.4 && head(415) > 1.4);
    assert!(frames[355]["ragdoll"]["asleep"] == true && frames[415]["slots"]["action"]["clip"] == "walk");
    assert!(frames.as_array().unwrap().iter().any(|frame| frame["impacts"][0]["speed"].as_f64() > Some(2.0)));
    assert!(
        sinew(folder.path(), "play hero.toml --script fall.toml", 0).contains("ragdoll: at rest, face up")
    );
}

#[test]
fn a_fall_is_drawn_and_profiled() {
    let folder = folder_with(&[("hero.toml", HERO)]);
    assert!(
        sinew(
            folder.path(),
            "render hero.toml --ragdoll --ground bumps --colliders --frames 3 -o fall.png",
            0
        )
        .contains("fall.png")
    );
    assert!(sinew(folder.path(), "render builtin:child --ragdoll -o none.png", 1).contains("[ragdoll]"));
    sinew(folder.path(), "bake hero.toml -o hero.sinew", 0);
    let profile = |more: &str| {
        sinew(folder.path(), &format!("profile hero.sinew --characters 16 --frames 3 {more}"), 0)
    };
    assert!(
        profile("--pile 2").contains("rigid bodies") && !profile("--ragdolls 0").contains("rigid bodies")
    );
}
