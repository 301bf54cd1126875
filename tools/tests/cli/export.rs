//! The ways back out: BVH, and dynamics as keys and bones.

use std::fs;
use std::path::Path;

use glam::DVec3;
use serde_json::Value;

use crate::{json, sinew};

const RIG: &str = "sources = 'builtin:humanoid'
    clips = { walk = { loop = true, velocity = [0, 0, 1.25] }, wave = {} }
    springs.arm = { from = 'LeftArm', to = 'LeftHand', stiffness = 0.2, gravity = [0, -9.81, 0], colliders = [] }
    [cloth.cape.sheet]
    corners = [[0.2, 1.5, -0.2], [-0.2, 1.5, -0.2], [0.2, 1.5, -0.9], [-0.2, 1.5, -0.9]]
    size = [4, 6]
    joint = 'Spine2'";

fn place(sample: &Value, joint: &str) -> DVec3 {
    DVec3::from_array([3, 7, 11].map(|it| sample[0]["joints"][joint][it].as_f64().unwrap()))
}

#[test]
fn a_bvh_file_plays_as_the_clip_does_with_its_travel() {
    let temporary = tempfile::tempdir().unwrap();
    let folder: &Path = temporary.path();
    fs::write(folder.join("man.toml"), RIG).unwrap();
    sinew(folder, "bake man.toml -o man.sinew", 0);
    assert!(sinew(folder, "export man.sinew -o walk.bvh", 1).contains("holds one clip, and there are 2"));
    sinew(folder, "export man.sinew --clip walk -o walk.bvh", 0);
    sinew(folder, "bake walk.bvh -o back.sinew", 0);
    for time in [0.0, 0.5, 1.0] {
        let [ours, back] =
            ["man", "back"].map(|it| json(folder, &format!("sample {it}.sinew --clip walk --time {time}")));
        for joint in ours[0]["joints"].as_object().unwrap().keys() {
            assert!(
                place(&back, joint).distance(place(&ours, joint) + DVec3::Z * 1.25 * time) < 3e-4,
                "{joint} at {time}"
            );
        }
    }
    assert!(sinew(folder, "export man.sinew --clip walk -o walk.bvh", 1).contains("--force"));
}

#[test]
fn spring_bones_become_keys_and_cloth_becomes_bones() {
    let temporary = tempfile::tempdir().unwrap();
    let folder: &Path = temporary.path();
    fs::write(
        folder.join("man.toml"),
        RIG.replace("'LeftArm', to = 'LeftHand'", "'Neck', to = 'Head'").replace("0, -9.81, 0", "20, 0, 0"),
    )
    .unwrap();
    let exported = |file: &str, options: &str| {
        sinew(folder, &format!("export man.toml --clip wave{options} -o {file}"), 0);
        sinew(folder, &format!("bake {file} -o back.sinew"), 0);
        json(folder, "sample back.sinew --clip-index 0 --time 1 --vertices")
    };
    let (plain, keyed) =
        (exported("plain.glb", ""), exported("keyed.glb", " --bake-dynamics --cloth-bones 6"));
    assert!(place(&keyed, "Head").x > place(&plain, "Head").x + 0.05);
    assert!(place(&exported("keyed.bvh", " --bake-dynamics"), "Head").distance(place(&keyed, "Head")) < 2e-3);
    let joints = |sample: &Value| {
        sample[0]["joints"].as_object().unwrap().keys().filter(|it| it.contains("cape")).count()
    };
    assert_eq!(joints(&keyed) - joints(&plain), 6);
    let hem = |sample: &Value| {
        let vertices = sample[0]["vertices"]["cape"][0].as_array().unwrap().iter();
        vertices.map(|it| it[1].as_f64().unwrap()).fold(f64::MAX, f64::min)
    };
    assert!(hem(&plain) > 1.4 && (hem(&keyed) - 0.8).abs() < 0.06, "{} {}", hem(&plain), hem(&keyed));
}
