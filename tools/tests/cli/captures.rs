//! From a folder of captures to a character that plays.

use std::fs;
use std::path::Path;

use crate::{json, sinew};

/// Saves a built-in clip as a capture, with these `keys` of its table.
pub fn capture(folder: &Path, file: &str, take: &str, keys: &str) {
    fs::create_dir_all(folder.join(file).parent().unwrap()).unwrap();
    let text = format!("sources = 'builtin:humanoid'\nmeshes = false\n[clips.it]\ntake = '{take}'\n{keys}");
    fs::write(folder.join("capture.toml"), text).unwrap();
    sinew(folder, &format!("export capture.toml -o {file}"), 0);
}

/// Plays the frames of a cycle four times, going on from where each ends.
fn repeat(path: &Path) {
    let text: String = fs::read_to_string(path).unwrap();
    let (head, motion) = text.split_once("Frames:").unwrap();
    let numbers = |line: &str| Vec::from_iter(line.split(' ').map(|it| it.parse::<f64>().unwrap()));
    let frames = Vec::from_iter(motion.lines().skip(2).map(numbers));
    let (last, cycle) = frames.split_last().unwrap();
    let lines = Vec::from_iter((0..4).flat_map(|lap| {
        cycle.iter().map(move |frame| {
            let moved = |(at, it): (usize, &f64)| {
                if at < 3 { it + f64::from(lap) * (last[at] - cycle[0][at]) } else { *it }
            };
            Vec::from_iter(frame.iter().enumerate().map(|it| moved(it).to_string())).join(" ")
        })
    }));
    let interval: &str = motion.lines().nth(1).unwrap();
    fs::write(path, format!("{head}Frames: {}\n{interval}\n{}\n", lines.len(), lines.join("\n"))).unwrap();
}

fn gaits(folder: &Path, takes: &[&str]) {
    for (index, take) in takes.iter().enumerate() {
        let file = format!("raw/day{index}/take{index}.bvh");
        capture(folder, &file, take, "loop = true\nvelocity = 'feet'");
        repeat(&folder.join(file));
    }
}

fn names(list: &serde_json::Value) -> Vec<&str> {
    list.as_array().unwrap().iter().map(|it| it["name"].as_str().unwrap()).collect()
}

#[test]
fn a_folder_of_unnamed_captures_gives_a_character_that_steers() {
    let temporary = tempfile::tempdir().unwrap();
    let folder: &Path = temporary.path();
    gaits(folder, &["walk", "run"]);
    fs::write(folder.join("raw/notes.txt"), "not a capture").unwrap();
    for (sources, rig) in [("builtin:giant raw", "giant"), ("raw", "raw")] {
        let said: String = sinew(folder, &format!("init {sources}"), 0);
        assert!(said.contains("a graph of idle, walk, ") && !said.contains("warning"), "{said}");
        assert!(!sinew(folder, &format!("bake {rig}.toml -o {rig}.sinew"), 0).contains("warning"));
        let pack = json(folder, &format!("inspect {rig}.sinew"));
        assert!(
            names(&pack["graph"]["parameters"]).contains(&"speed")
                && pack["colliders"].as_array().unwrap().len() > 10
        );
        let walk = &pack["clips"][1];
        assert!(
            walk["loop"] == true && (walk["duration"].as_f64().unwrap() - 32.0 / 30.0).abs() < 0.04,
            "{walk}"
        );
        assert_eq!([names(&walk["markers"]).len(), names(&walk["events"]).len()], [2, 2]);
        let findings = json(folder, &format!("check {rig}.sinew --seconds 30"));
        assert_eq!(findings["findings"], serde_json::json!([]), "{rig}");
    }
    sinew(folder, "render giant.toml --flock 3 --frames 2 -o flock.png", 0);
}

#[test]
fn gaits_to_both_sides_give_a_plane_of_directions() {
    let temporary = tempfile::tempdir().unwrap();
    let folder: &Path = temporary.path();
    capture(folder, "raw/idle.bvh", "idle", "");
    capture(folder, "raw/walk.bvh", "walk", "");
    let text: String = fs::read_to_string(folder.join("raw/walk.bvh")).unwrap();
    for (file, degrees) in [("strafe_a", 90.0), ("strafe_b", -90.0)] {
        let turned = |line: &str| {
            let mut words = Vec::from_iter(line.split(' ').map(String::from));
            if words.len() > 100 {
                words[5] = (words[5].parse::<f64>().unwrap() + degrees).to_string();
            }
            words.join(" ") + "\n"
        };
        fs::write(folder.join(format!("raw/{file}.bvh")), String::from_iter(text.lines().map(turned)))
            .unwrap();
    }
    sinew(folder, "init raw", 0);
    assert!(!sinew(folder, "bake raw.toml -o raw.sinew", 0).contains("warning"));
    let pack = json(folder, "inspect raw.sinew");
    assert_eq!(names(&pack["graph"]["parameters"]), ["speed", "left"]);
    let left = pack["clips"].as_array().unwrap().iter().find(|clip| clip["name"] == "left").unwrap();
    assert!((left["velocity"][0].as_f64().unwrap() - 1.25).abs() < 0.03, "{left}");
    assert!(!sinew(folder, "check raw.sinew --seconds 30", 0).contains("unreached"));
}

#[test]
fn init_says_when_a_folder_holds_no_gait() {
    let temporary = tempfile::tempdir().unwrap();
    let folder: &Path = temporary.path();
    fs::create_dir(folder.join("raw")).unwrap();
    assert!(sinew(folder, "init builtin:giant raw", 1).contains("raw: it holds no glTF"));
    capture(folder, "raw/a.bvh", "wave", "");
    assert!(sinew(folder, "init builtin:giant raw", 0).contains("a gait needs a whole stride"));
    sinew(folder, "bake giant.toml -o giant.sinew", 0);
}

#[test]
fn bake_refuses_to_join_a_take_of_another_skeleton_or_unit() {
    let temporary = tempfile::tempdir().unwrap();
    let folder: &Path = temporary.path();
    capture(folder, "walk.bvh", "walk", "");
    let text: String = fs::read_to_string(folder.join("walk.bvh")).unwrap();
    fs::write(
        folder.join("other.bvh"),
        text.replace("Left", "L_").replace("Right", "R_").replace("Hand", "Wrist"),
    )
    .unwrap();
    let said: String = sinew(folder, "bake builtin:humanoid other.bvh -o out.sinew", 1);
    assert!(
        said.contains("other.bvh: it was made for another skeleton") && said.contains("[retarget"),
        "{said}"
    );
    fs::write(folder.join("a.toml"), "sources = ['builtin:humanoid', { path = 'walk.bvh', scale = 100 }]")
        .unwrap();
    assert!(sinew(folder, "bake a.toml -o out.sinew", 1).contains("times as long"));
    assert!(!folder.join("out.sinew").exists());
    sinew(folder, "init builtin:humanoid other.bvh -o b.toml", 0);
    assert!(fs::read_to_string(folder.join("b.toml")).unwrap().contains("[retarget.captures]"));
}
