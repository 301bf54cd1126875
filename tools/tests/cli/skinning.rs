//! `sinew bind`, `sinew poses` and `sinew learn`.

use std::fs;
use std::path::Path;

use glam::DVec3;
use serde_json::Value;
use sinew_tools::import::{ImportOptions, load};
use sinew_tools::rigging::VertexAnimation;
use sinew_tools::source::Skinning;

use super::{json, sinew};

fn write_obj(path: &Path, positions: impl Iterator<Item = DVec3>, triangles: &[[u32; 3]]) {
    let vertices = positions.map(|at| format!("v {:.6} {:.6} {:.6}\n", at.x, at.y, at.z));
    let faces = triangles.iter().map(|[a, b, c]| format!("f {} {} {}\n", a + 1, b + 1, c + 1));
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, vertices.chain(faces).collect::<String>()).unwrap();
}

#[test]
fn a_mesh_is_bound_to_the_skeleton_of_another_file() {
    let (folder, mesh) = (tempfile::tempdir().unwrap(), sinew_tools::builtin::character().meshes.remove(0));
    let folder: &Path = folder.path();
    write_obj(&folder.join("body.obj"), mesh.positions.iter().map(|at| at * 100.0), &mesh.triangles);
    let first: Value =
        json(folder, "bind body.obj --scale 0.01 --skeleton builtin:humanoid --exclude *Eye -o a.glb");
    assert!(first["visible"].as_f64() > Some(0.95) && first["rms_difference"].is_null(), "{first}");
    assert!(!first["joints"].to_string().contains("Eye"));
    let again: Value = json(folder, "bind a.glb --exclude *Eye -o a.sinew");
    assert!(again["rms_difference"].as_f64().unwrap() < 1e-4, "{again}");
    sinew(folder, "verify a.sinew", 0);

    assert!(sinew(folder, "bind body.obj -o b.glb", 1).contains("--skeleton"));
    assert!(sinew(folder, "bind a.glb --joints Hed -o b.glb", 1).contains("did you mean \"Head\"?"));
    assert!(sinew(folder, "bind a.glb -o a.glb", 1).contains("it is an input"));
}

#[test]
fn poses_that_are_simulated_elsewhere_are_learned() {
    let folder = tempfile::tempdir().unwrap();
    let folder: &Path = folder.path();
    let rig = "sources = ['builtin:humanoid']\nlimits.LeftLeg = { type = 'hinge', axis = [1, 0, 0], range = [0, 120] }
        graph = { clip = 'run', mirror = 'left', parameters.left = 'bool' }\n";
    fs::write(folder.join("hero.toml"), rig).unwrap();
    assert_eq!(json(folder, "poses hero.toml --count 40 --angle 0 -o poses.glb")["frames"], 40);

    let mut simulated = load(folder.join("poses.glb"), &ImportOptions::default()).unwrap().character;
    simulated.meshes[0].skinning = Skinning::DualQuaternion;
    for (index, frame) in VertexAnimation::of(&simulated, None).unwrap().frames.iter().enumerate() {
        // In another order, which the rest pose in the first frame gives away.
        write_obj(&folder.join(format!("shapes/{index}.obj")), frame.iter().copied().rev(), &[[0, 1, 2]]);
    }
    let learn = "learn hero.toml --poses poses.glb --shapes shapes";
    let report: Value = json(folder, &format!("{learn} --model m.json -o learned.sinew"));
    assert!(report["unseen"]["removed"].as_f64() > Some(0.9), "{report}");
    fs::write(folder.join("with.toml"), format!("{rig}learned.learned = 'm.json'")).unwrap();
    sinew(folder, "bake with.toml -o with.sinew", 0);
    let [learned, with] = ["learned", "with"]
        .map(|pack| json(folder, &format!("sample {pack}.sinew --clip run --time 0.2 --vertices")));
    assert!(learned == with && learned[0]["morphs"]["Body"][0].as_f64().unwrap() != 0.0);

    sinew(folder, &format!("{learn} -o learned.glb"), 0);
    sinew(folder, "bake learned.glb -o keyed.sinew", 0);
    let keyed: Value = json(folder, "sample keyed.sinew --clip run --time 0.2");
    let first_weight = |sample: &Value| sample[0]["morphs"]["Body"][0].as_f64().unwrap();
    assert!((first_weight(&keyed) - first_weight(&learned)).abs() < 0.02);

    assert!(sinew(folder, "learn hero.toml --shapes shapes -o x.sinew", 1).contains("--poses"));
    fs::remove_file(folder.join("shapes/39.obj")).unwrap();
    assert!(
        sinew(folder, &format!("{learn} -o x.sinew"), 1).contains("39 frames, but the clip \"poses\" has 40")
    );
    write_obj(&folder.join("shapes/39.obj"), [DVec3::X; 3].into_iter(), &[]);
    assert!(sinew(folder, &format!("{learn} -o x.sinew"), 1).contains("39.obj: it has 3 vertices"));
}

#[test]
fn a_rig_with_a_graph_and_a_flock_gives_poses() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("walker.toml"), sinew_tools::builtin::FLOCK_RIG).unwrap();
    assert_eq!(json(folder.path(), "poses walker.toml --count 5 --steps 4 -o poses.sinew")["frames"], 17);
}

#[test]
fn a_cloth_keeps_the_weights_that_its_pins_were_made_from() {
    let folder = tempfile::tempdir().unwrap();
    let rig = "sources = ['builtin:humanoid']
        cloth.cape.sheet = { corners = [[0.2, 1.5, -0.2], [-0.2, 1.5, -0.2], [0.2, 1, -0.3], [-0.2, 1, -0.3]], size = [3, 3] }";
    fs::write(folder.path().join("hero.toml"), rig).unwrap();
    assert!(
        sinew(folder.path(), "bind hero.toml --meshes cape -o out.sinew", 1)
            .contains("a cloth, flesh or a soft body already")
    );
}
