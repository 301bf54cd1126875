//! `sinew play`, `sinew inspect --graph` and `sinew profile` on the manual's own examples.

use std::fs;
use std::path::Path;

use serde_json::json as value;
use tempfile::TempDir;

use crate::{json, sinew};

fn first_example(page: &str) -> &str {
    page.split("```toml\n").nth(1).unwrap().split("```").next().unwrap()
}

/// A folder with the demo's pack, and the manual's script for it.
fn hero() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("hero.toml"), sinew_tools::builtin::RIG).unwrap();
    fs::write(
        folder.path().join("walk.toml"),
        first_example(include_str!("../../../docs/running-graphs.md")),
    )
    .unwrap();
    sinew(folder.path(), "bake hero.toml -o hero.sinew", 0);
    folder
}

#[test]
fn a_script_is_played_printed_and_drawn() {
    let temporary = hero();
    let folder: &Path = temporary.path();
    let text = sinew(folder, "play hero.sinew --script walk.toml --render walk.png --frames 4", 0);
    let changes = text.lines().skip(1).filter_map(|line| line.split("  ").last());
    let expected = [
        "movement: standing",
        "greeting: none",
        "movement: moving",
        "why: movement: standing to moving, when `speed > 0.3`, with speed just over 0.3",
        "why: greet did nothing: greeting goes from none to waving when `greet && speed < 2`, but it is false, with greet set, speed = 3",
        "movement: standing",
        "why: movement: moving to standing, when `speed < 0.2`, with speed just under 0.2",
        "end",
    ];
    assert_eq!(Vec::from_iter(changes), expected);
    assert!(fs::read(folder.join("walk.png")).unwrap().starts_with(b"\x89PNG"));

    let frames = json(folder, "play hero.sinew --script walk.toml --joints Hips");
    assert_eq!(frames.as_array().unwrap().len(), 240);
    assert_eq!(frames[140]["states"]["movement"]["state"], "moving");
    let number = |value: &serde_json::Value| value.as_f64().unwrap();
    assert!((60.0 * number(&frames[140]["root_motion"]["translation"][2]) - 3.0).abs() < 0.5);
    assert!((number(&frames[239]["joints"]["Hips"][11]) - number(&frames[239]["position"][2])).abs() < 0.1);
}

#[test]
fn a_script_can_freeze_the_character() {
    let temporary = hero();
    fs::write(
        temporary.path().join("stop.toml"),
        "steps = [{ time = 0, set.speed = 3 }, { time = 1, time_scale = 0 }]",
    )
    .unwrap();
    let frames = json(temporary.path(), "play hero.sinew --script stop.toml --joints Hips");
    assert!(frames[58]["joints"] != frames[59]["joints"] && frames[59]["joints"] == frames[119]["joints"]);
}

#[test]
fn check_lists_findings_with_their_time_and_parameters() {
    let temporary = hero();
    let folder: &Path = temporary.path();
    fs::write(folder.join("cuts.toml"), sinew_tools::builtin::RIG.replace("duration = 0.3", "duration = 0"))
        .unwrap();
    sinew(folder, "bake cuts.toml -o cuts.sinew", 0);
    let report = json(folder, "check cuts.sinew --seconds 40 --seed 3");
    let pop = report["findings"].as_array().unwrap().iter().find(|it| it["kind"] == "pop").unwrap();
    assert!(
        pop["time"].as_f64() > Some(0.0)
            && pop["parameters"]["speed"].is_number()
            && pop["states"]["movement"].is_string()
    );
    let text: String = sinew(folder, "check cuts.sinew --seconds 40 --seed 3", 0);
    assert!(
        text.contains(&format!("{:.2} s", pop["time"].as_f64().unwrap())) && text.contains("speed = "),
        "{text}"
    );
    assert_ne!(json(folder, "check cuts.sinew --seconds 40")["findings"], report["findings"]);
}

#[test]
fn a_mistake_in_a_script_has_its_line() {
    let temporary = hero();
    let cases = [
        ("[[steps]]\ntime = 0\nset.sped = 1", "bad.toml: line 3: there is no parameter named \"sped\""),
        ("[[steps]]\ntime = 0\nset.greet = 1", "line 3: expected true or false"),
        ("[[steps]]\ntime = 0\nstate.movement = 'movin'", "did you mean \"moving\""),
        ("duration = 1e9", "line 1: a script can run for at most"),
    ];
    for (script, words) in cases {
        fs::write(temporary.path().join("bad.toml"), script).unwrap();
        let text = sinew(temporary.path(), "play hero.sinew --script bad.toml", 1);
        assert!(text.contains(words), "{text}");
    }
}

#[test]
fn a_graph_is_listed_drawn_and_profiled() {
    let temporary = tempfile::tempdir().unwrap();
    let folder: &Path = temporary.path();
    fs::write(folder.join("a.toml"), first_example(include_str!("../../../docs/graphs.md"))).unwrap();
    assert!(!sinew(folder, "bake a.toml -o a.sinew", 0).contains("warning"));
    let graph = &json(folder, "inspect a.sinew")["graph"];
    assert_eq!(graph["parameters"][1]["type"], "bool");
    assert_eq!(
        graph["nodes"][1],
        value!({ "name": "movement", "index": 1, "states": ["standing", "moving"] })
    );

    let (mermaid, dot) =
        (sinew(folder, "inspect a.sinew --graph", 0), sinew(folder, "inspect a.sinew --graph dot", 0));
    assert!(mermaid.contains("n2 -.->|\"speed #gt; 0.3, inertialize 0.2 s\"| n3"), "{mermaid}");
    assert!(dot.contains("n0 -> n6 [label=\"overlay greeting on upper_body\"]"), "{dot}");

    let profile = |threads: u32| {
        json(folder, &format!("profile a.sinew --characters 100 --frames 60 --threads {threads}"))
    };
    assert_eq!(profile(1)["checksum"], profile(2)["checksum"]);

    fs::write(folder.join("b.toml"), "sources = 'builtin:humanoid'").unwrap();
    sinew(folder, "bake b.toml -o b.sinew", 0);
    assert!(sinew(folder, "inspect b.sinew --graph", 1).contains("b.sinew: the pack has no graph"));
}
