//! `sinew profile`, as a user runs it. Nothing here depends on how long anything takes.

use std::fs;

use serde_json::Value;
use tempfile::TempDir;
use tiny_skia::Pixmap;

use crate::{json, sinew};

/// `walk` is played by two nodes, of which one is in a state that is never entered.
const RIG: &str = r#"
sources = ["builtin:humanoid"]
clips = { idle = { loop = true }, walk = { loop = true }, run = { loop = true }, wave = { additive = "local" } }

[graph]
base = "movement"
layers = [{ play = "idle", mask = "upper_body" }, { play = "wave", weight = 0.5 }]
nodes.movement.states = { moving = "gaits", never = "unused" }
nodes.movement.transitions = [{ from = "moving", to = "never", when = "time < 0" }]
nodes.gaits.blend = [{ play = "walk", weight = 1 }, { play = "run", weight = 2 }]
nodes.unused.blend = [{ play = "walk", weight = 1 }, { play = "idle", weight = 1 }]
"#;

fn baked() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("man.toml"), RIG).unwrap();
    sinew(folder.path(), "bake man.toml -o man", 0);
    folder
}

fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

#[test]
fn the_report_has_stages_workers_memory_clips_and_nodes() {
    let folder = baked();
    let report = json(folder.path(), "profile man --characters 50 --frames 5 --threads 2");
    assert!(
        ["min", "median", "p95", "p99", "max"]
            .map(|key| number(&report["ns_per_character"][key]))
            .is_sorted()
    );
    assert!(report["stages"].as_object().unwrap().keys().eq(["advance", "local_pose", "model_pose"]));
    assert_eq!(list(&report["workers"]).len(), 2);
    assert!(list(&report["workers"]).iter().all(|worker| (0.0..=1.0).contains(&number(&worker["busy"]))));
    let pack: f64 = report["memory"]["pack"].as_object().unwrap().values().map(number).sum();
    assert_eq!(pack as u64, fs::metadata(folder.path().join("man")).unwrap().len());
    assert!(
        number(&report["memory"]["world"]["state"]) >= 50.0 * number(&report["state_bytes_per_character"])
    );

    let (clips, nodes) = (list(&report["clips"]), list(&report["nodes"]));
    assert_eq!(Vec::from_iter(clips.iter().map(|clip| number(&clip["samples_per_character"]))), [1.0; 4]);
    assert!(clips.is_sorted_by_key(|clip| -number(&clip["ns_per_character"])));
    let samples = |name: &str| {
        let node = nodes.iter().find(|node| node["name"] == name);
        node.map(|node| (number(&node["samples_per_character"]) * 1e6).round() / 1e6)
    };
    let found = ["root: layers", "movement: states", "gaits: blend", "unused: blend"].map(samples);
    assert_eq!(found, [Some(4.0), Some(2.0), Some(2.0), None]);
    let all_clips: f64 = clips.iter().map(|clip| number(&clip["ns_per_character"])).sum();
    assert!(nodes[0]["index"] == 0 && number(&nodes[0]["ns_per_character"]) >= all_clips - 0.5);

    let text = sinew(folder.path(), "profile man --characters 9 --frames 2 --clips run", 0);
    assert!(
        ["worker 0", "pack: clips", "world: output", "\nrun "].iter().all(|it| text.contains(it)),
        "{text}"
    );
    assert!(!text.contains("graph node") && !text.contains("\nwalk"), "{text}");
}

#[test]
fn a_budget_of_joints_is_held_favours_the_near_and_starves_nobody() {
    let folder = baked();
    let run = |options: &str| {
        json(folder.path(), &format!("profile man --clips walk --characters 2000 --frames 40 {options}"))
    };
    let [one, two] =
        [1, 2].map(|threads| run(&format!("--budget-joints 40000 --max-interval 4 --threads {threads}")));
    assert_eq!((&one["budget"], &one["checksum"]), (&two["budget"], &two["checksum"]));
    assert!(number(&one["budget"]["within"]) >= 0.95, "{}", one["budget"]);
    let bands: &[Value] = list(&one["budget"]["bands"]);
    let column = |key: &str| Vec::from_iter(bands.iter().rev().map(|band| number(&band[key])));
    assert_eq!(column("characters").iter().sum::<f64>(), 2000.0);
    let (rates, gaps) = (column("poses_per_second"), column("longest_gap"));
    assert!(
        rates.is_sorted() && (15.0..16.0).contains(&rates[0]) && rates[rates.len() - 1] > 59.9,
        "{rates:?}"
    );
    assert_eq!((gaps[0], gaps[gaps.len() - 1]), (4.0, 1.0));

    assert_eq!(run("--budget-joints 1")["budget"]["over"], 1.0);
    let ample = &run("--budget 1e9")["budget"];
    assert_eq!([&ample["within"], &ample["over"], &ample["milliseconds"]].map(number), [0.0, 0.0, 1e9]);
    assert!(list(&ample["bands"]).iter().all(|band| band["longest_gap"] == 1));
}

#[test]
fn a_trace_has_a_track_per_worker_whose_slices_follow_one_another_within_frames() {
    let folder = baked();
    let name = if cfg!(windows) { "m'an]}é" } else { "m\"an\\]}é" };
    fs::rename(folder.path().join("man"), folder.path().join(name)).unwrap();
    sinew(folder.path(), &format!("profile {name} --characters 64 --frames 3 --threads 2 --trace t.json"), 0);
    let trace: Value = serde_json::from_slice(&fs::read(folder.path().join("t.json")).unwrap()).unwrap();
    let events =
        |phase: &'static str| list(&trace["traceEvents"]).iter().filter(move |event| event["ph"] == phase);
    assert!(events("M").map(|event| &event["args"]["name"]).eq([name, "frames", "worker 0", "worker 1"]));
    assert_eq!(events("X").filter(|event| event["name"] == "local_pose").count(), 3 * 8);
    let spans = |track: u64| -> Vec<[i64; 2]> {
        let slices = events("X").filter(|event| event["tid"] == track);
        let ends = slices.map(|it| [number(&it["ts"]), number(&it["ts"]) + number(&it["dur"])]);
        ends.map(|ends| ends.map(|microseconds| (microseconds * 1e3).round() as i64)).collect()
    };
    let frames = spans(1);
    assert_eq!(frames.len(), 3);
    for slices in [2, 3].map(spans) {
        assert!(slices.as_flattened().is_sorted());
        assert!(slices.iter().all(|slice| frames.iter().any(|it| it[0] <= slice[0] && slice[1] <= it[1])));
    }
}

#[test]
fn a_sweep_tries_every_pair_and_draws_a_line_for_each_count_of_threads() {
    let folder = baked();
    let report =
        json(folder.path(), "profile man --sweep s.png --characters 30,1,30 --threads 1,3 --frames 2");
    let pairs = list(&report["sweep"]).iter().map(|it| [&it["characters"], &it["threads"]].map(number));
    assert!(pairs.eq([[1.0, 1.0], [1.0, 3.0], [30.0, 1.0], [30.0, 3.0]]));
    let picture = Pixmap::load_png(folder.path().join("s.png")).unwrap();
    for color in [(0x4d, 0xb5), (0xff, 0x94)] {
        assert!(picture.pixels().iter().filter(|it| (it.red(), it.green()) == color).count() > 100);
    }
    assert!(
        sinew(folder.path(), "profile man --sweep s.png --characters 1 --frames 1", 0).contains("speed-up")
    );
}

#[test]
fn mistakes_are_explained_before_anything_runs() {
    let folder = baked();
    for (arguments, status, message) in [
        ("--threads 1,2", 1, "--sweep"),
        ("--trace man", 1, "it is an input"),
        ("--trace nowhere/t.json", 1, "folder doesn't exist"),
        ("--sweep s.svg", 2, ".png"),
        ("--sweep s.png --trace t.json", 2, "cannot be used with"),
        ("--budget nan", 2, "positive number"),
        ("--budget 8 --budget-joints 9", 2, "cannot be used with"),
        ("--max-interval 4", 2, "--budget"),
    ] {
        assert!(
            sinew(folder.path(), &format!("profile man {arguments}"), status).contains(message),
            "{arguments}"
        );
    }
}

#[test]
fn skeletons_and_the_key_cache_change_the_memory_but_not_the_work() {
    let folder = baked();
    let [plain, uncached, several] = ["", "--key-cache 0", "--skeletons 4"]
        .map(|more| json(folder.path(), format!("profile man --characters 64 --frames 5 {more}").trim()));
    let memory = |report: &Value, kind: &str| number(&report["memory"]["world"][kind]);
    assert_eq!(plain["checksum"], uncached["checksum"]);
    assert!(memory(&uncached, "pools") + 100_000.0 < memory(&plain, "pools"));
    assert_eq!(plain["clips_per_character"], several["clips_per_character"]);
    assert!(memory(&several, "plans") > 3.0 * memory(&plain, "plans"));
}

#[test]
fn a_pack_with_feet_has_them_placed() {
    let folder = baked();
    fs::write(folder.path().join("feet.toml"), format!("{RIG}\n[feet]")).unwrap();
    sinew(folder.path(), "bake feet.toml -o feet", 0);
    let [plain, placed] =
        ["man", "feet"].map(|pack| json(folder.path(), &format!("profile {pack} --characters 9 --frames 9")));
    assert!(plain["stages"].get("ik").is_none() && placed["stages"].get("ik").is_some());
    assert_ne!(plain["checksum"], placed["checksum"]);
    assert_eq!(plain["clips_per_character"], placed["clips_per_character"]);
}
