//! What goes out looks and travels as what came in.

use glam::DVec3;
use serde_json::{Value, json};
use sinew_runtime::Pack;
use sinew_tools::bake::{BakeOptions, bake, check_vertices};
use sinew_tools::export::to_glb_with_looks;
use sinew_tools::rig::{self, RigOptions};
use sinew_tools::source::{Character, Mesh, SkinJoint};

use super::gltf_file::Gltf;
use super::{assert_warns, import, model, options, try_import};

fn round_trip(character: &Character) -> Character {
    let bytes = sinew_tests::fixture::baked_in_rows(character);
    let pack = Pack::open(&bytes).unwrap();
    check_vertices(&pack).unwrap();
    let glb: Vec<u8> = to_glb_with_looks(&pack, &character.meshes).unwrap();
    try_import("a.glb", glb, &options(|it| it.looks = true)).unwrap().character
}

fn vertices(character: &Character, time: f64) -> Vec<DVec3> {
    let (skeleton, mesh): (_, &Mesh) = (&character.skeleton, &character.meshes[0]);
    let matrix =
        mesh.skin[0].matrix(&skeleton.local_to_model(&character.clips[0].sample(skeleton, time).joints));
    mesh.positions.iter().map(|&position| matrix.transform_point3(position)).collect()
}

#[test]
fn materials_textures_and_colours_come_out_again() {
    let mut file = Gltf::moving();
    let (image, colors) = (file.view(b"\x89PNG, in short"), file.floats("VEC3", &[0.25; 9]));
    let primitive = file.triangle(0);
    (primitive["attributes"]["COLOR_0"], primitive["material"]) = (json!(colors), json!(0));
    let material = |color: Value| json!({"name": "Skin", "doubleSided": true, "pbrMetallicRoughness": {"baseColorTexture": color}});
    file.json["materials"] = json!([material(json!({"index": 1}))]);
    file.json["materials"][0]["normalTexture"] = json!({"index": 0});
    file.json["textures"] = json!([{"source": 0}, {"source": 1, "sampler": 0}]);
    (file.json["images"], file.json["samplers"]) =
        (json!([{"uri": "gone.png"}, {"bufferView": image}]), json!([{"wrapS": 33071}]));
    let imported = try_import("a.glb", file.glb(), &options(|it| it.looks = true)).unwrap();
    assert_warns(&imported, "images[0]: left out");

    let look = &round_trip(&imported.character).meshes[0].look;
    let back = look.materials[0].as_ref().unwrap();
    assert_eq!(back.gltf, material(json!({"index": 0})));
    assert_eq!(
        (&back.textures[0].sampler, &back.textures[0].image.bytes[..]),
        (&json!({"wrapS": 33071}), &b"\x89PNG, in short"[..])
    );
    assert_eq!(look.colors, [DVec3::splat(0.25).extend(1.0); 3]);
}

#[test]
fn root_motion_goes_back_into_the_poses() {
    let text = "sources = ['builtin:humanoid']\n[clips.walk]\nvelocity = [0.5, 0, 2]";
    let character: Character = rig::parse(text, &RigOptions::default()).unwrap().character;
    let wanted = character.clips[0].root_transform(0.5) * model(&character, 0, 0.5, "Head");
    assert!(model(&round_trip(&character), 0, 0.5, "Head").abs_diff_eq(wanted, 5e-3));
}

#[test]
fn a_part_that_is_hidden_at_rest_lands_in_its_place() {
    for tiny in [0.0, 1e-12, 1e-6, 1e-3] {
        let mut file = Gltf::new(json!([{"translation": [0.4, 1.3, 0.2], "scale": [tiny, tiny, tiny]}]));
        file.triangle(0);
        file.animate(0, "scale", "LINEAR", &[0.0, 1.0], &[tiny, tiny, tiny, 1.0, 1.0, 1.0]);
        let source: Character = import("a.glb", file.glb()).character;
        for (got, want) in vertices(&round_trip(&source), 1.0).into_iter().zip(vertices(&source, 1.0)) {
            assert!(got.distance(want) < 1e-5, "{tiny}: {got} for {want}");
        }
    }
}

#[test]
fn vertices_that_rounding_has_ruined_are_found() {
    let mut file = Gltf::new(json!([{"translation": [0.4, 1.3, 0.2], "scale": [1e-6, 1e-6, 1e-6]}]));
    file.triangle(0);
    file.animate(0, "scale", "LINEAR", &[0.0, 1.0], &[1e-6, 1e-6, 1e-6, 1.0, 1.0, 1.0]);
    let mut character: Character = import("a.glb", file.glb()).character;
    let rest = character.skeleton.rest_model()[0];
    character.meshes[0].transform(rest);
    character.meshes[0].skin = vec![SkinJoint { joint: Some(0), inverse_bind: rest.inverse() }];
    let baked = bake(&character, &BakeOptions::default()).unwrap();
    assert!(
        check_vertices(&Pack::open(&baked.bytes).unwrap()).unwrap_err().to_string().contains("too coarsely")
    );
}

#[test]
fn a_still_mesh_keeps_a_scale_of_0() {
    let mut character: Character = import("a.glb", Gltf::moving().glb()).character;
    let mut mesh = Mesh::new("Flat", DVec3::AXES.to_vec(), vec![[0, 1, 2]]);
    mesh.skin[0].inverse_bind = super::shift(1.0, 2.0, 3.0) * super::stretch(1.0, 0.0, 1.0);
    character.meshes.push(mesh);
    assert_eq!(vertices(&round_trip(&character), 1.0), vertices(&character, 1.0));
}
