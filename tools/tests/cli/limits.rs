//! Each limit of the manual is reached, and passed, by a process whose memory and time are capped.
//! `.ci/full limits` runs the slow ones too.

use std::fs;
use std::path::Path;
use std::process::Command;

/// As `sinew`, with 3 GB of address space and 120 seconds of CPU time. Either cap ends it with a signal.
fn capped(folder: &Path, arguments: &str, status: i32) -> String {
    let script = format!("ulimit -c 0; ulimit -v 3000000; ulimit -t 120; exec \"$0\" {arguments}");
    let mut shell = Command::new("sh");
    shell
        .args(["-c", &script, env!("CARGO_BIN_EXE_sinew")])
        .env("RAYON_NUM_THREADS", "2")
        .current_dir(folder);
    let output = shell.output().unwrap();
    let text: String = String::from_utf8_lossy(&output.stderr).chars().take(2000).collect();
    assert_eq!(output.status.code(), Some(status), "sinew {arguments}: {}\n{text}", output.status);
    text
}

/// `file(limit)` bakes and plays. `file(limit + 1)` is refused with `words`.
fn assert_limit(name: &str, limit: usize, words: &str, file: impl Fn(usize) -> String) {
    let temporary = tempfile::tempdir().unwrap();
    let folder: &Path = temporary.path();
    fs::write(folder.join("chain.bvh"), capture(300, 2, 0.5)).unwrap();
    crate::write_bvh(&folder.join("a.bvh"), 1.0);
    fs::write(folder.join(name), file(limit + 1)).unwrap();
    let refusal: String = capped(folder, &format!("bake {name} -o a"), 1);
    assert!(refusal.contains(words) && refusal.contains(name), "{refusal}");
    fs::write(folder.join(name), file(limit)).unwrap();
    capped(folder, &format!("bake {name} -o a"), 0);
    capped(folder, "profile a --characters 3 --frames 1", 0);
}

fn assert_rig_limit(limit: usize, words: &str, keys: impl Fn(usize) -> String) {
    assert_limit("a.toml", limit, words, |count| format!("sources = 'a.bvh'\n{}", keys(count)));
}

fn assert_chain_limit(limit: usize, words: &str, keys: impl Fn(usize) -> String) {
    assert_limit("a.toml", limit, words, |count| {
        format!("sources = 'chain.bvh'\ntolerance = 0.01\n{}", keys(count))
    });
}

fn repeated(count: usize, item: impl Fn(usize) -> String) -> String {
    (0..count).map(item).collect()
}

/// A chain of joints, named `j0` and so on, whose first turns to and fro.
fn capture(joints: usize, frames: usize, frame_time: f64) -> String {
    let below: String = repeated(joints - 1, |index| format!("JOINT j{} {{ OFFSET 0 0.0001 0\n", index + 1));
    let rows: String = repeated(frames, |frame| format!("{}\n", frame % 2));
    let ends: String = "}".repeat(joints);
    format!(
        "HIERARCHY\nROOT j0 {{ CHANNELS 1 Xrotation\n{below}{ends}\nMOTION\nFrames: {frames}\nFrame Time: {frame_time}\n{rows}"
    )
}

#[test]
fn joints() {
    assert_limit("b.bvh", 16_384, "limit of 16384", |joints| capture(joints, 2, 0.5));
}

#[test]
fn curves() {
    assert_limit("b.gltf", 16_384, "limit of 16384", |curves| {
        let targets: String = vec!["{}"; curves].join(",");
        format!(
            r#"{{"asset": {{"version": "2.0"}}, "nodes": [{{"mesh": 0}}], "skins": [{{"joints": [0]}}],
            "meshes": [{{"primitives": [{{"attributes": {{}}, "targets": [{targets}]}}]}}]}}"#
        )
    });
}

#[test]
fn the_length_of_a_clip() {
    assert_limit("b.bvh", 14_400, "limit of 14400", |seconds| capture(1, seconds + 1, 1.0));
}

#[test]
fn the_size_of_a_value() {
    assert_limit("b.bvh", 1_000_000_000_000, "limit", |size| {
        capture(1, 1, 1.0).replace("CHANNELS", &format!("OFFSET {size} 0 0 CHANNELS"))
    });
}

#[test]
fn the_size_of_a_file() {
    let folder = tempfile::tempdir().unwrap();
    // It has no blocks on the disk.
    fs::File::create(folder.path().join("a.glb")).unwrap().set_len((4 << 30) + 1).unwrap();
    assert!(capped(folder.path(), "bake a.glb -o a", 1).contains("limit of 4 GiB"));
    fs::File::create(folder.path().join("a.glb")).unwrap().set_len(4 << 30).unwrap();
    assert!(capped(folder.path(), "bake a.glb -o a", 1).contains("out of memory"));
}

#[test]
fn masks() {
    assert_rig_limit(255, "255", |count| {
        repeated(count, |mask| format!("masks.m{mask}.subtrees = ['Head']\n"))
    });
}

#[test]
fn the_depth_of_a_graph_and_of_brackets() {
    assert_rig_limit(32, "32 deep", |depth| {
        let nodes =
            repeated(depth - 1, |node| format!("nodes.n{node} = {{ by = 0, select = ['n{}'] }}\n", node + 1));
        format!("[graph]\nplay = 'n0'\nnodes.n{} = 'a'\n{nodes}", depth - 1)
    });
    assert_rig_limit(32, "32", |depth| weighted(&format!("{}x{}", "(".repeat(depth), ")".repeat(depth))));
}

fn weighted(weight: &str) -> String {
    format!("[graph]\nparameters.x = 'float'\nblend = [{{ play = 'a', weight = '{weight}' }}]")
}

#[test]
fn the_terms_of_an_expression() {
    assert_rig_limit(128, "256", |operands| weighted(&format!("abs({})", vec!["x"; operands].join("+"))));
}

#[test]
fn the_clips_that_are_active_at_once() {
    assert_rig_limit(255, "255", |count| {
        format!("[graph]\nblend = [{}]", "{ play = 'a', weight = 1 },".repeat(count))
    });
}

#[test]
fn the_samples_of_a_blend_space() {
    assert_rig_limit(1024, "1024", |count| {
        let samples = repeated(count, |at| format!("{{ play = 'a', at = [{}, {}] }},", at % 32, at / 32));
        format!("[graph]\nparameters.x = 'float'\nby = ['x', 'x']\nspace = [{samples}]")
    });
}

#[test]
fn the_steps_of_a_sync_group() {
    let folder = tempfile::tempdir().unwrap();
    crate::write_bvh(&folder.path().join("a.bvh"), 0.0);
    for count in [256, 257] {
        let markers = repeated(count, |at| format!("{{ name = 'm{at}', time = {} }},", at as f64 / 300.0));
        let clip =
            |name: &str| format!("clips.{name} = {{ take = 'a', loop = true, markers = [{markers}] }}\n");
        let rig = format!(
            "sources = 'a.bvh'\n{}{}graph = {{ blend = ['a', 'b'], by = 0.5 }}",
            clip("a"),
            clip("b")
        );
        fs::write(folder.path().join("a.toml"), rig).unwrap();
        assert_eq!(capped(folder.path(), "bake a.toml -o a", 0).contains("at most 256 steps"), count > 256);
        capped(folder.path(), "profile a --characters 3 --frames 1", 0);
    }
}

#[test]
fn solvers_and_feet() {
    let solver = |name: usize, keys: &str| format!("ik.s{name} = {{ from = 'j0', {keys} }}\n");
    assert_chain_limit(1000, "1000", |cap| {
        solver(0, &format!("method = 'ccd', to = 'j3', iterations = {cap}"))
    });
    assert_chain_limit(256, "256", |links| solver(0, &format!("method = 'fabrik', to = 'j{}'", links - 1)));
    assert_chain_limit(255, "255", |count| repeated(count, |name| solver(name, "method = 'ccd', to = 'j2'")));
    assert_chain_limit(8, "8", |ends| {
        solver(
            0,
            &format!("method = 'jacobian', to = [{}]", repeated(ends, |end| format!("'j{}',", end + 2))),
        )
    });
    assert_limit("a.toml", 8, "8", |legs| {
        let fingers = ["Left", "Right"]
            .map(|side| ["Thumb", "Index", "Middle", "Ring", "Pinky"].map(|it| format!("{side}Hand{it}")));
        let leg = |leg: usize| format!("['{0}1', '{0}2', '{0}3'],", fingers.as_flattened()[leg]);
        format!("sources = 'builtin:humanoid'\nclips.walk = {{}}\nfeet.legs = [{}]", repeated(legs, leg))
    });
}

#[test]
fn drivers() {
    let pose = |pose: usize| {
        format!("poses.p{pose} = {{ rotation = [0, 0, {}], joints.j9.scale = 2 }}\n", 2 * pose + 2)
    };
    assert_chain_limit(63, "63", |poses| format!("[rbf.a]\njoint = 'j1'\n{}", repeated(poses, pose)));
    assert_chain_limit(8, "8", |joints| {
        let (names, turns) = (repeated(joints, |joint| format!("'j{joint}',")), "[0, 0, 9],".repeat(joints));
        format!("[rbf.a]\njoint = [{names}]\nposes.p = {{ rotation = [{turns}], joints.j20.scale = 2 }}")
    });
    assert_rig_limit(256, "256", |cells| format!("flipbooks.a = {{ columns = {cells} }}"));
}

#[test]
#[ignore = "slow"]
fn keys() {
    assert_limit("b.bvh", 1 << 22, "limit of 4194304", |keys| capture(1, keys, 1.0 / 512.0));
}

#[test]
#[ignore = "slow"]
fn clips() {
    assert_rig_limit(65_535, "65535", |count| repeated(count, |clip| format!("clips.c{clip}.take = 'a'\n")));
}

#[test]
#[ignore = "slow"]
fn the_nodes_of_a_graph() {
    assert_rig_limit(65_534, "65534", |nodes| {
        format!("[graph]\nby = 0\nselect = [{}]", "'a',".repeat(nodes - 1))
    });
}

#[test]
#[ignore = "slow"]
fn the_characters_of_a_crowd() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("a.bvh"), capture(1, 2, 0.5)).unwrap();
    capped(folder.path(), "bake a.bvh -o a", 0);
    capped(folder.path(), "profile a --characters 4194304 --frames 1", 0);
    assert!(capped(folder.path(), "profile a --characters 4194305 --frames 1", 2).contains("4194304"));
}
