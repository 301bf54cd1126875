//! What glTF's specification says beyond the common case.

use glam::{DVec2, DVec3};
use serde_json::json;
use sinew_tests::greater;
use sinew_tools::import::{ImportOptions, load};

use super::gltf_file::Gltf;
use super::{assert_refused, assert_warns, curve, import, joint_names};

#[test]
fn integers_may_be_written_as_decimals() {
    let text: String = Gltf::moving().text();
    let decimal: String = text
        .replace("5126", "5.126e3")
        .replace("\"count\": 2", "\"count\": 2.0")
        .replace("\"node\": 0", "\"node\": 0.0");
    assert_ne!(decimal, text);
    assert_eq!(import("a.gltf", decimal).character, import("a.gltf", text).character);
}

#[test]
fn a_later_minimum_version_is_refused() {
    let mut file = Gltf::moving();
    file.json["asset"]["minVersion"] = json!("2.1");
    assert_refused("a.gltf", file.text(), &["minVersion", "2.1"]);
}

#[test]
fn only_the_shown_scene_is_read_and_all_of_it_without_a_skin() {
    let mut file = Gltf::moving();
    file.triangle(0);
    file.json["nodes"] = json!([{"name": "A", "mesh": 0, "children": [1]}, {"name": "Still"}, {"name": "Other", "mesh": 0}, {"name": "Loose", "mesh": 0}]);
    (file.json["scenes"], file.json["scene"]) = (json!([{"nodes": [2]}, {"nodes": [0]}]), json!(1));
    let imported = import("a.gltf", file.text());
    assert_eq!((joint_names(&imported.character), imported.character.meshes.len()), (vec!["A", "Still"], 1));
    assert_warns(&imported, "left out: Other, Loose");
}

#[test]
fn primitives_that_share_accessors_share_vertices() {
    let mut file = Gltf::moving();
    let primitive = file.triangle(0).clone();
    file.json["meshes"][0]["primitives"] = json!([primitive, primitive, primitive]);
    let mesh = &import("a.gltf", file.text()).character.meshes[0];
    assert_eq!(
        (mesh.positions.len(), &mesh.triangles[..], mesh.primitives.len()),
        (3, &[[0, 1, 2]; 3][..], 3)
    );
}

#[test]
fn a_target_without_normals_leaves_given_normals_alone() {
    let mut file = Gltf::moving();
    let moved: usize = file.floats("VEC3", &[0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, -0.2, 0.3]);
    let normals: usize = file.floats("VEC3", &[0.0, 0.0, 1.0].repeat(3));
    file.triangle(0)["targets"] = json!([{"POSITION": moved}]);
    let turns = |file: &Gltf| {
        import("a.gltf", file.text()).character.meshes[0].morphs[0].shapes[0]
            .deltas
            .iter()
            .any(|it| it.normal != DVec3::ZERO)
    };
    assert!(turns(&file));
    file.json["meshes"][0]["primitives"][0]["attributes"]["NORMAL"] = json!(normals);
    assert!(!turns(&file));
}

#[test]
fn quantized_uvs_are_scaled_back_by_their_material() {
    let mut file = Gltf::moving();
    let view: usize = file.view::<u16>(&[0, 0, 4096, 0, 0, 2048]);
    let uvs: usize = file
        .push("/accessors", json!({"bufferView": view, "componentType": 5123, "count": 3, "type": "VEC2"}));
    let primitive = file.triangle(0);
    (primitive["attributes"]["TEXCOORD_0"], primitive["material"]) = (json!(uvs), json!(0));
    let transform =
        json!({"KHR_texture_transform": {"offset": [0.5, 0], "scale": [1.0 / 4096.0, 1.0 / 4096.0]}});
    file.json["materials"] =
        json!([{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0, "extensions": transform}}}]);
    file.json["extensionsUsed"] = json!(["KHR_mesh_quantization"]);
    assert_eq!(
        import("a.gltf", file.text()).character.meshes[0].uvs,
        [DVec2::new(0.5, 0.0), DVec2::new(1.5, 0.0), DVec2::splat(0.5)]
    );
}

#[test]
fn a_pointer_rests_at_its_default_and_a_boolean_is_0_or_1() {
    let mut file = Gltf::moving();
    file.json["materials"] = json!([{"name": "Skin"}]);
    for pointer in ["/nodes/0/extensions/KHR_node_visibility/visible", "/materials/0/alphaCutoff"] {
        let target =
            json!({"path": "pointer", "extensions": {"KHR_animation_pointer": {"pointer": pointer}}});
        file.channel(target, "STEP", &[0.0, 1.0], "SCALAR", &[0.0, 255.0]);
    }
    let character = import("a.gltf", file.text()).character;
    assert_eq!(character.skeleton.rest_pose().curves, [1.0, 0.5]);
    assert_eq!([0.0, 1.0].map(|time| curve(&character, time, "A.KHR_node_visibility.visible")), [0.0, 1.0]);
}

#[test]
#[cfg_attr(not(corpus), ignore = "needs SINEW_CORPUS")]
fn draco_gives_the_mesh_that_was_compressed() {
    let corpus = sinew_tests::corpus();
    let [plain, packed] = ["gltf", "characters/draco"].map(|folder| {
        load(corpus.join("data").join(folder).join("CesiumMan.gltf"), &ImportOptions::default())
            .unwrap()
            .character
            .meshes
            .remove(0)
    });
    assert_eq!(packed.triangles.len(), plain.triangles.len());
    let heaviest = |all: &[sinew_tools::source::Influence]| all.iter().map(|it| it.weight).fold(0.0, greater);
    for (position, influences) in packed.positions.iter().zip(&packed.influences) {
        let mut near =
            (0..plain.positions.len()).filter(|&it| plain.positions[it].distance(*position) < 2e-3);
        assert!(
            near.any(|it| (heaviest(&plain.influences[it]) - heaviest(influences)).abs() < 0.02),
            "{position}"
        );
    }
}
