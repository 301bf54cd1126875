//! glTF meshes.

use glam::DVec3;
use serde_json::json;
use sinew_tests::reference::mesh::{deformed, linear};

use super::gltf_file::Gltf;
use super::{assert_refused, import, shift};

/// A skinned quad, the same on a second skin that binds its joint elsewhere, and the same as a rigid part.
fn file() -> Gltf {
    let mut file = Gltf::new(json!([
        {"name": "A", "translation": [0, 0, 5], "children": [3]},
        {"name": "A", "mesh": 0, "skin": 0, "translation": [9, 9, 9]},
        {"name": "Other", "mesh": 0, "skin": 1},
        {"name": "Part", "mesh": 0, "translation": [0, 2, 0]},
    ]));
    let positions = file.floats("VEC3", &[0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 1.0, 1.0, 0.0]);
    let (joints, weights) = (
        file.floats("VEC4", &[0.0, 7.0, 0.0, 0.0].repeat(4)),
        file.floats("VEC4", &[1.0, 0.0, 0.0, 0.0].repeat(4)),
    );
    let bind = file.floats("MAT4", &glam::Mat4::from(shift(-3.0, 0.0, 0.0).as_affine3a()).to_cols_array());
    let attributes = json!({"POSITION": positions, "JOINTS_0": joints, "WEIGHTS_0": weights});
    file.json["meshes"] = json!([{"primitives": [{"attributes": attributes, "mode": 5, "material": 0}]}]);
    file.json["materials"] =
        json!([{"name": "red", "pbrMetallicRoughness": {"baseColorFactor": [1, 0, 0, 1]}}]);
    file.json["skins"] = json!([{"joints": [0]}, {"joints": [0], "inverseBindMatrices": bind}]);
    file
}

#[test]
fn each_skin_keeps_its_own_binds_and_rigid_parts_follow_their_joint() {
    let character = import("a.glb", file().glb()).character;
    let model = character.skeleton.rest_model();
    let first =
        character.meshes.iter().map(|mesh| (&*mesh.name, deformed(mesh, &model, &[], linear)[0].position));
    let wanted = [("A", [0.0, 0.0, 5.0]), ("Other", [-3.0, 0.0, 5.0]), ("Part", [0.0, 2.0, 5.0])];
    assert_eq!(first.collect::<Vec<_>>(), wanted.map(|(name, at)| (name, DVec3::from(at))));
    assert_eq!((model.len(), &character.meshes[0].triangles), (1, &vec![[0, 1, 2], [1, 3, 2]]));
    assert_eq!(character.meshes[0].primitives[0].base_color, [1.0, 0.0, 0.0, 1.0]);
}

#[test]
fn indices_out_of_range_are_errors() {
    let mut bad = file();
    bad.json["meshes"][0]["primitives"][0]["indices"] = bad.floats("SCALAR", &[0.0, 1.0, 4.0]).into();
    assert_refused("a.glb", bad.glb(), &["meshes[0].primitives[0], index 2", "no vertex 4"]);
    let mut bad = file();
    bad.json["meshes"][0]["primitives"][0]["attributes"]["WEIGHTS_0"] =
        bad.floats("VEC4", &[0.25; 16]).into();
    assert_refused("a.glb", bad.glb(), &["nodes[1], vertex 0", "joints[7] doesn't exist"]);
    let mut bad = file();
    bad.json["meshes"][0]["primitives"][0]["attributes"]["NORMAL"] = bad.floats("VEC3", &[1.0; 9]).into();
    assert_refused("a.glb", bad.glb(), &["NORMAL", "3 elements for 4 vertices"]);
}

#[test]
fn triangles_may_be_meshopt_compressed() {
    let indices: [u32; 6] = [0, 1, 2, 2, 1, 3];
    let compressed = |stride: usize, component: u32, count: usize| {
        let mut file = file();
        let accessor: usize = file.floats("SCALAR", &[0.0; 6]);
        let packed: Vec<u8> = meshopt::encode_index_buffer(&indices, 4).unwrap();
        let view: usize = file.meshopt_view(&packed, [stride, count], "TRIANGLES", "NONE");
        file.json["accessors"][accessor] =
            json!({"bufferView": view, "componentType": component, "count": count, "type": "SCALAR"});
        let primitive = &mut file.json["meshes"][0]["primitives"][0];
        (primitive["indices"], primitive["mode"]) = (accessor.into(), 4.into());
        file.glb()
    };
    for (stride, component) in [(2, 5123), (4, 5125)] {
        let character = import("a.glb", compressed(stride, component, 6)).character;
        assert_eq!(character.meshes[0].triangles, [[0, 1, 2], [2, 1, 3]]);
    }
    assert_refused("a.glb", compressed(2, 5123, 5), &["bufferViews[", "whole triangles"]);
}
