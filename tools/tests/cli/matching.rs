//! Matching motion and warping it, from raw takes to `play`.

use std::fs;
use std::path::Path;

use glam::DVec3;
use serde_json::Value;

use super::{json, sinew};

/// Exports a take of the built-in actor, and cuts it into takes of four seconds, each on a floor of its own.
fn capture(folder: &Path, take: &str, edit: impl Fn(f64, &mut [f64])) {
    fs::write(
        folder.join("capture.toml"),
        "sources = 'builtin:actor'\nmeshes = false\nskeleton.strip = '*Hand?*'",
    )
    .unwrap();
    sinew(folder, &format!("export capture.toml --clip {take} -o {take}.bvh"), 0);
    let text: String = fs::read_to_string(folder.join(format!("{take}.bvh"))).unwrap();
    let (head, motion) = text.split_once("Frames:").unwrap();
    fs::create_dir_all(folder.join("raw")).unwrap();
    for (part, lines) in Vec::from_iter(motion.lines().skip(2)).chunks_exact(120).enumerate() {
        let frames = lines.iter().enumerate().map(|(frame, line)| {
            let mut numbers = Vec::from_iter(line.split(' ').map(|it| it.parse::<f64>().unwrap()));
            numbers[1] += 0.03 * part as f64 + 0.02 * numbers[0] - 0.01 * numbers[2];
            edit((120 * part + frame) as f64 / 30.0, &mut numbers);
            Vec::from_iter(numbers.iter().map(f64::to_string)).join(" ") + "\n"
        });
        let text = format!("{head}Frames: 120\nFrame Time: 0.0333333\n{}", String::from_iter(frames));
        fs::write(folder.join(format!("raw/{take}{part}.bvh")), text).unwrap();
    }
}

fn position(frame: &Value) -> DVec3 {
    DVec3::from([0, 1, 2].map(|axis| frame["position"][axis].as_f64().unwrap()))
}

#[test]
fn short_takes_on_an_uneven_floor_steer_another_character() {
    let temporary = tempfile::tempdir().unwrap();
    let folder: &Path = temporary.path();
    capture(folder, "runs", |_, _| {});
    capture(folder, "strolls", |_, _| {});
    // A leap, from 1.5 s to 2.1 s.
    capture(folder, "walks", |time, numbers| numbers[1] += (4.9 * (time - 1.5) * (2.1 - time)).max(0.0));
    assert!(
        sinew(folder, "init builtin:child raw --matching", 0).contains("a graph that matches 11 of them")
    );
    let rig: String = fs::read_to_string(folder.join("child.toml")).unwrap();
    assert!(
        rig.matches("{ clip = ").count() == 1 && rig.contains("{ clip = \"walks0\", times = [1."),
        "{rig}"
    );
    sinew(folder, "bake child.toml -o child.sinew --optimize speed", 0);
    let report: String = sinew(folder, "inspect child.sinew", 0);
    assert!(report.contains("movement matches") && report.contains("going backward"), "{report}");

    let script = "duration = 6\nsteps = [{ time = 0, set = { velocity_x = 0.8 } }, { time = 3, set = { velocity_x = 0 } }]";
    fs::write(folder.join("go.toml"), script).unwrap();
    let played: Value = json(folder, "play child.sinew --script go.toml");
    let frames: &[Value] = played.as_array().unwrap();
    assert!(position(&frames[frames.len() - 1]).distance(DVec3::X * 2.4) < 0.1);
    let searches = Vec::from_iter(
        frames.iter().map(|it| &it["matching"]["movement"]["search"]).filter(|it| it.is_object()),
    );
    assert!((59..75).contains(&searches.len()));
    for search in searches {
        let sum: f64 = search["costs"].as_object().unwrap().values().map(|it| it.as_f64().unwrap()).sum();
        assert!(
            search["clip"].is_string() && (sum - search["cost"].as_f64().unwrap()).abs() < 1e-3 * (1.0 + sum),
            "{search}"
        );
    }
    assert!(!sinew(folder, "check child.sinew --seconds 30", 0).contains("under"));
    sinew(folder, "render child.sinew --flock 3 --frames 2 -o flock.png", 0);
}

#[test]
fn takes_that_go_nowhere_are_refused() {
    let temporary = tempfile::tempdir().unwrap();
    super::captures::capture(temporary.path(), "raw/wave.bvh", "wave", "");
    assert!(sinew(temporary.path(), "init builtin:child raw --matching", 1).contains("no take travels"));
}

#[test]
fn a_script_warps_a_slots_clip_onto_its_target() {
    let temporary = tempfile::tempdir().unwrap();
    let folder: &Path = temporary.path();
    let rig = "sources = 'builtin:actor'\nmeshes = false\noptimize = 'speed'\n[clips]\nwave = {}\n\
        stop.events = [{ name = 'approach', times = [0, 3.5] }]\n[graph]\nslot = 'action'\nbase = 'wave'";
    let script = "duration = 4\nsteps = [{ time = 0, play = { slot = 'action', clip = 'stop' } },\
        { time = 0, warp = { range = 'approach', position = [1, 0, 3], facing = [1, 0, 0] } }]";
    fs::write(folder.join("hero.toml"), rig)
        .and_then(|()| fs::write(folder.join("go.toml"), script))
        .unwrap();
    let played: Value = json(folder, "play hero.toml --script go.toml");
    let last: &Value = played.as_array().unwrap().last().unwrap();
    assert!(position(last).distance(DVec3::new(1.0, 0.0, 3.0)) < 1e-3, "{last}");
    assert!((last["yaw_degrees"].as_f64().unwrap() - 90.0).abs() < 0.1);
}

#[test]
fn a_warning_of_many_files_is_printed_once() {
    let temporary = tempfile::tempdir().unwrap();
    let folder: &Path = temporary.path();
    for index in 0..7 {
        let path = folder.join(format!("{index}.bvh"));
        super::write_bvh(&path, 1.0);
        fs::write(&path, fs::read_to_string(&path).unwrap().replace("OFFSET 0 0.7", "OFFSET 0 70")).unwrap();
    }
    let said: String = sinew(folder, "bake 0.bvh 1.bvh 2.bvh 3.bvh 4.bvh 5.bvh 6.bvh -o out.sinew", 0);
    assert!(said.matches("BVH has no unit").count() == 1 && said.contains("in 6 more files"), "{said}");
}
