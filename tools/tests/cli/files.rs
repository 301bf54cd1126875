//! Sources as people name them, and what `init` makes of them.

use std::fs;
use std::path::Path;

use crate::{json, sinew, write_bvh};

fn clips_of(folder: &Path, sources: &str) -> Vec<String> {
    fs::write(folder.join("a.toml"), format!("sources = [{sources}]")).unwrap();
    let report = json(folder, "bake a.toml -o a.sinew");
    report["clips"].as_array().unwrap().iter().map(|clip| clip["name"].as_str().unwrap().into()).collect()
}

#[test]
fn paths_may_be_typed_as_on_windows() {
    let folder = tempfile::tempdir().unwrap();
    write_bvh(&folder.path().join("clips/new/run.bvh"), 1.0);
    for typed in [
        r#""clips\new\run.bvh""#,
        r"'clips\new\run.bvh'",
        "'Clips/NEW/Run.BVH'",
        "'CLIPS/*/*.BVH'",
        r"'Clips\**\*.bvh'",
    ] {
        assert_eq!(clips_of(folder.path(), typed), ["run"], "{typed}");
    }
    fs::write(folder.path().join("a.toml"), r#"sources = ["clips\walk.bvh"]"#).unwrap();
    assert!(sinew(folder.path(), "bake a.toml -o a.sinew", 1).contains("backslash"));
}

#[cfg(unix)]
#[test]
fn a_pattern_ends_on_looping_links_and_reports_a_match_that_it_cannot_read() {
    let temporary = tempfile::tempdir().unwrap();
    let folder: &Path = temporary.path();
    write_bvh(&folder.join("art/clips/walk.bvh"), 1.0);
    write_bvh(&folder.join("elsewhere/run.bvh"), 1.0);
    for (link, to) in [("up", ".."), ("again", ".."), ("top", "../.."), ("more", "../../elsewhere")] {
        std::os::unix::fs::symlink(to, folder.join("art/clips").join(link)).unwrap();
    }
    assert_eq!(clips_of(folder, "'art/**/*.bvh'"), ["run", "walk"]);
    std::os::unix::fs::symlink("nowhere", folder.join("art/clips/jump.bvh")).unwrap();
    assert!(sinew(folder, "bake a.toml -o a.sinew", 1).contains("jump.bvh: can't read it"));
}

#[test]
fn init_retargets_the_takes_of_another_skeleton() {
    let temporary = tempfile::tempdir().unwrap();
    let folder: &Path = temporary.path();
    fs::write(folder.join("walk.toml"), "sources = ['builtin:humanoid']\n[clips.walk]").unwrap();
    sinew(folder, "export walk.toml -o walk.glb", 0);
    fs::write(folder.join("body.toml"), "sources = ['builtin:child']\n[clips]").unwrap();
    sinew(folder, "export body.toml -o child.glb", 0);
    sinew(folder, "init child.glb walk.glb", 0);
    assert!(
        fs::read_to_string(folder.join("child.toml"))
            .unwrap()
            .contains("[retarget.captures]\nsources = [\"walk.glb\"]")
    );
    sinew(folder, "bake child.toml -o child.sinew", 0);
    let height = |clip: &str| {
        json(folder, &format!("sample child.sinew{clip}"))[0]["joints"]["Head"][7].as_f64().unwrap()
    };
    assert!((height(" --clip walk --time 0") / height("") - 1.0).abs() < 0.1);
}

#[test]
fn an_exact_name_wins_over_a_pattern() {
    let temporary = tempfile::tempdir().unwrap();
    let folder: &Path = temporary.path();
    let rig = "sources = ['builtin:humanoid']\n[clips.Run1]\ntake = 'run'\n[clips.'Run[1]']\ntake = 'idle'";
    fs::write(folder.join("a.toml"), rig).unwrap();
    sinew(folder, "retarget a.toml --to builtin:child --clips Run[1] -o a.sinew", 0);
    let clips = json(folder, "inspect a.sinew")["clips"].clone();
    assert_eq!((clips.as_array().unwrap().len(), &clips[0]["name"]), (1, &"Run[1]".into()));
}
