//! What the commands print, and their exit statuses.

use std::fs;
use std::path::Path;
use std::process::Stdio;

use serde_json::json as value;

use crate::{command, json, sinew, write_bvh};

#[test]
fn every_command_has_help_with_an_example() {
    let help = sinew(Path::new("."), "--help", 0);
    let listed = help.split_once("Commands:\n").unwrap().1.lines().take_while(|line| !line.is_empty());
    let names: Vec<&str> = listed.filter_map(|line| line.split_whitespace().next()).collect();
    assert!(names.contains(&"bake") && names.contains(&"init"));
    for name in names.into_iter().filter(|&name| name != "help") {
        let help = sinew(Path::new("."), &format!("{name} --help"), 0);
        assert!(help.contains("Example") && help.contains(&format!("  sinew {name}")), "{help}");
    }
}

#[test]
fn a_baked_capture_can_be_inspected_sampled_and_verified() {
    let temporary = tempfile::tempdir().unwrap();
    let folder: &Path = temporary.path();
    write_bvh(&folder.join("walk.bvh"), 2.0);
    let baked = json(folder, "bake walk.bvh -o a.sinew --scale 2");
    let pack = json(folder, "inspect a.sinew");
    assert_eq!(pack["joints"][1], value!({ "name": "Head", "parent": 0 }));
    assert_eq!([&pack["clips"][0]["name"], &pack["clips"][0]["duration"]], [&value!("walk"), &value!(1.0)]);
    assert_eq!(pack["clips"][0]["bytes"], baked["clips"][0]["bytes"]);
    assert_eq!(json(folder, "verify a.sinew")["hash"], pack["hash"]);

    let samples = json(folder, "sample a.sinew --clip walk --time -1,0.25,9");
    for (index, z) in [0.0, 1.0, 4.0].into_iter().enumerate() {
        let head = |entry: usize| samples[index]["joints"]["Head"][entry].as_f64().unwrap();
        assert!((head(7) - 3.4).abs() < 1e-4 && (head(11) - z).abs() < 1e-4, "{samples}");
    }
    assert_eq!(json(folder, "sample a.sinew")[0]["joints"]["Head"][7], 1.4);
}

#[test]
fn bad_input_exits_1_and_bad_usage_exits_2() {
    let temporary = tempfile::tempdir().unwrap();
    let folder: &Path = temporary.path();
    write_bvh(&folder.join("walk.bvh"), 2.0);
    sinew(folder, "bake walk.bvh -o a.sinew", 0);
    let mut bytes: Vec<u8> = fs::read(folder.join("a.sinew")).unwrap();
    fs::write(folder.join("short"), &bytes[..100]).unwrap();
    bytes[24] ^= 1;
    fs::write(folder.join("flipped"), &bytes).unwrap();
    for (arguments, status, message) in [
        ("sample a.sinew --clip wlak", 1, "did you mean \"walk\""),
        ("sample a.sinew --clip-index 1", 1, "no clip 1"),
        ("inspect walk.bvh", 1, "walk.bvh: not a Sinew pack"),
        ("inspect short", 1, "cut short"),
        ("inspect absent", 1, "absent: can't read it"),
        ("verify flipped", 1, "hashes to"),
        ("bake absent.toml -o b", 1, "absent.toml: can't read it"),
        ("bake walk.bvh rig.toml -o b", 1, "the only input"),
        ("bake walk.bvh", 2, "--output"),
        ("bake walk.bvh -o b --tolerance 0", 2, "more than 0"),
        ("bake walk.bvh -o b --optimize sise", 2, "size"),
        ("sample a.sinew --time nan", 2, "must be a number"),
        ("sample a.sinew --clip walk --clip-index 0", 2, "--clip-index"),
        ("bkae", 2, "bake"),
    ] {
        assert!(sinew(folder, arguments, status).contains(message), "{arguments}");
    }
}

#[test]
fn init_writes_a_rig_that_bakes_the_same_on_any_number_of_threads() {
    let temporary = tempfile::tempdir().unwrap();
    let folder: &Path = temporary.path();
    sinew(folder, "init builtin:humanoid", 0);
    assert!(sinew(folder, "init builtin:humanoid", 1).contains("--force"));
    let table = sinew(folder, "bake humanoid.toml -o 1 --threads 1", 0);
    assert!(table.contains("ratio") && table.contains("max error") && !table.contains("warning"), "{table}");
    assert_eq!(sinew(folder, "bake humanoid.toml -o 5 --threads 5 --quiet", 0), "");
    assert!(fs::read(folder.join("1")).unwrap() == fs::read(folder.join("5")).unwrap());

    let walk = &json(folder, "inspect 1")["clips"][1];
    assert!(walk["loop"] == true && walk["velocity"][2].as_f64() > Some(1.0), "{walk}");
    assert!(walk["markers"][1]["name"] == "RightFoot" && walk["contacts"][0]["foot"] == "LeftFoot", "{walk}");
    assert!(sinew(folder, "inspect 1", 0).contains("contacts LeftFoot 0.000-"));
}

#[test]
fn init_names_sources_from_the_rig_file_and_options_override_it() {
    let temporary = tempfile::tempdir().unwrap();
    let folder: &Path = temporary.path();
    write_bvh(&folder.join("art/a.b[1].bvh"), 2.0);
    fs::create_dir(folder.join("rigs")).unwrap();
    sinew(folder, "init art/a.b[1].bvh --scale 3 -o rigs/a.toml", 0);
    for (options, height) in [("", 2.1), (" --scale 1", 0.7)] {
        sinew(folder, &format!("bake rigs/a.toml -o a{options}"), 0);
        assert_eq!(json(folder, "sample a")[0]["joints"]["Head"][7], height);
    }
    fs::write(folder.join("b.toml"), "sources = '*.bvh'\ntolerance = 0.5").unwrap();
    for (options, tolerance) in [("", 0.5), (" --tolerance 0.25", 0.25)] {
        let clip = &json(folder, &format!("bake b.toml -o b --source-dir art{options}"))["clips"][0];
        assert!(clip["name"] == "a.b[1]" && clip["tolerance"] == tolerance, "{clip}");
    }
}

#[test]
fn names_stay_text() {
    let temporary = tempfile::tempdir().unwrap();
    let folder: &Path = temporary.path();
    let rig = r#"sources = "builtin:humanoid"
        [clips."a\u001b[2J\n\"b"]
        take = "walk"
        events = { name = "\u001b]0;c\u0007", time = 0 }"#;
    fs::write(folder.join("a.toml"), rig).unwrap();
    for (arguments, status) in [("bake a.toml -o a", 0), ("inspect a", 0), ("sample a --clip a\x1b[2J", 1)] {
        let text = sinew(folder, arguments, status);
        assert!(text.contains("\\u{1b}[2J") && !text.contains(['\x1b', '\x07']), "{text}");
    }
    assert_eq!(json(folder, "inspect a")["clips"][0]["name"], "a\x1b[2J\n\"b");
}

#[test]
fn a_closed_pipe_is_no_error() {
    let folder = tempfile::tempdir().unwrap();
    sinew(folder.path(), "bake builtin:humanoid -o a", 0);
    for arguments in ["inspect a", "sample a --json", "verify a", "bake builtin:humanoid -o a"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output =
            command(folder.path(), arguments).stdout(writer).stderr(Stdio::piped()).output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{arguments}: {output:?}");
    }
}
