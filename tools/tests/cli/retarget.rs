//! `sinew retarget`.

use std::fs;

use super::{json, sinew, write_bvh};

#[test]
fn it_prints_the_map_and_writes_a_pack_or_a_glb() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    fs::write(
        folder.join("hero.toml"),
        "sources = \"builtin:humanoid\"\nskeleton.strip = [\"Spine1\", \"*Hand?*\"]",
    )
    .unwrap();
    let command = "retarget builtin:humanoid --to hero.toml --clips w*";
    let text: String = sinew(folder, &format!("{command} -o hero.glb"), 0);
    assert!(text.contains("joints of the source not used: ") && text.contains("wrote hero.glb"), "{text}");
    assert!(fs::read(folder.join("hero.glb")).unwrap().starts_with(b"glTF"));

    fs::write(folder.join("map.toml"), "map.Head = false").unwrap();
    let report = json(folder, &format!("{command} --map map.toml --keep-clips -o hero.sinew"));
    assert_eq!(report["sources"][0]["left_out"]["target_joints"][0], "Head");
    assert_eq!(report["sources"][0]["joints"][1]["by"], "chain");
    let pack = json(folder, "inspect hero.sinew");
    let names: Vec<&str> =
        pack["clips"].as_array().unwrap().iter().map(|it| it["name"].as_str().unwrap()).collect();
    assert_eq!(names, ["idle", "walk", "run", "wave", "walk_2", "wave_2"]);
}

#[test]
fn it_writes_nothing_for_bad_input() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    write_bvh(&folder.join("torso.bvh"), 1.0);
    let command = "retarget torso.bvh --to builtin:humanoid";
    let text: String = sinew(folder, &format!("{command} -o out.sinew"), 1);
    assert!(
        text.contains("torso.bvh") && text.contains("left thigh") && text.contains("map.\"Head\" = \"Head\""),
        "{text}"
    );
    assert!(!folder.join("out.sinew").exists());
    assert!(sinew(folder, &format!("{command} -o torso.bvh"), 1).contains("it is an input"));

    fs::write(folder.join("map.toml"), "map.Hips = \"Hips\"\nmap.Head = \"Head\"").unwrap();
    sinew(folder, &format!("{command} --map map.toml -o out.sinew"), 0);
}

#[test]
fn a_target_loses_its_flock_with_its_graph() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("walker.toml"), sinew_tools::builtin::FLOCK_RIG).unwrap();
    sinew(folder.path(), "retarget builtin:humanoid --to walker.toml --clips run -o out.sinew", 0);
    assert_eq!(json(folder.path(), "inspect out.sinew")["flock"], false);
}
