//! What glTF's nodes, skins and animations mean.

use glam::{DAffine3, DMat4, DQuat, DVec3};
use serde_json::json;
use sinew_tools::source::{Character, MorphTarget};

use super::gltf_file::Gltf;
use super::{
    assert_close, assert_warns, curve, import, joint_names, model, options, shift, stretch, try_import, turn,
};

fn read(file: &Gltf) -> Character {
    import("take.glb", file.glb()).character
}

fn x_at(character: &Character, time: f64) -> f64 {
    model(character, 0, time, "A").translation.x
}

fn moving_along_x(interpolation: &str, times: &[f32], xs: &[f32]) -> Character {
    let mut file = Gltf::new(json!([{"name": "A"}]));
    let values: Vec<f32> = xs.iter().flat_map(|&x| [x, 0.0, 0.0]).collect();
    file.animate(0, "translation", interpolation, times, &values);
    read(&file)
}

#[test]
fn ancestors_and_unanimated_joints_keep_their_transforms_and_the_skinned_node_is_ignored() {
    let above: DAffine3 = shift(1.0, 2.0, 3.0) * turn(DVec3::X, 40.0) * stretch(2.0, -3.0, 4.0);
    let mut file = Gltf::new(json!([
        {"name": "Tip", "translation": [0, 1, 0]},
        {"name": "Body", "mesh": 0, "skin": 0, "translation": [50, 0, 0]},
        {"name": "Above", "matrix": DMat4::from(above).to_cols_array(), "children": [1, 3, 4]},
        {"name": "Hip", "scale": [2, 2, 2], "children": [0]},
        {"name": "Lamp"},
    ]));
    file.json["meshes"] = json!([{"primitives": [{"attributes": {}}]}]);
    file.json["skins"] = json!([{"joints": [0, 3]}]);
    file.animate(3, "translation", "LINEAR", &[0.0], &[0.0, 0.0, 5.0]);
    let character: Character = read(&file);
    assert_eq!(joint_names(&character), ["Above", "Hip", "Tip"]);
    assert_close(model(&character, 0, 0.0, "Tip"), above * shift(0.0, 2.0, 5.0) * stretch(2.0, 2.0, 2.0));
    let binds: Vec<Option<DAffine3>> =
        character.skeleton.joints.iter().map(|joint| joint.inverse_bind).collect();
    assert_eq!(binds, [None, Some(DAffine3::IDENTITY), Some(DAffine3::IDENTITY)]);
    assert_eq!((character.clips[0].name.as_str(), character.clips[0].duration), ("take", 0.0));
}

#[test]
fn a_matrix_may_flatten_its_node() {
    for scale in
        [stretch(0.0, 1.0, 2.0), stretch(1.0, 0.0, 2.0), stretch(0.0, 0.0, 2.0), stretch(0.0, 0.0, 0.0)]
    {
        let matrix: DAffine3 = turn(DVec3::ONE.normalize(), 70.0) * scale;
        let mut file = Gltf::new(json!([{"matrix": DMat4::from(matrix).to_cols_array()}]));
        file.json["skins"] = json!([{"joints": [0]}]);
        assert_close(read(&file).skeleton.rest_model()[0], matrix);
    }
}

#[test]
fn skins_may_share_joints_and_lengths_scale_with_their_binds() {
    let mut file = Gltf::new(json!([{"children": [1, 2]}, {"translation": [0, 1, 0]}, {}]));
    let binds =
        [shift(0.0, 0.0, 0.0), shift(0.0, -1.0, 0.0)].map(|bind| DMat4::from(bind).as_mat4().to_cols_array());
    let accessor: usize = file.floats("MAT4", binds.as_flattened());
    file.json["skins"] = json!([{"joints": [0, 1], "inverseBindMatrices": accessor}, {"joints": [2, 0]}]);
    let imported = try_import("a.glb", file.glb(), &options(|o| o.scale = 3.0)).unwrap();
    assert_eq!(joint_names(&imported.character), ["node0", "node1", "node2"]);
    let joint = &imported.character.skeleton.joints[1];
    assert_eq!((joint.rest.translation.y, joint.inverse_bind), (3.0, Some(shift(0.0, -3.0, 0.0))));
    assert_eq!(imported.warnings, []);
}

#[test]
fn a_step_stays_a_step_and_a_repeated_time_is_a_jump() {
    let stepped: Character = moving_along_x("STEP", &[0.0, 1.0], &[1.0, 5.0]);
    assert_eq!([0.999, 1.0].map(|time| x_at(&stepped, time)), [1.0, 5.0]);
    let jumping: Character = moving_along_x("LINEAR", &[0.0, 1.0, 1.0, 2.0], &[0.0, 1.0, 7.0, 9.0]);
    assert_eq!([0.5, 1.0, 1.5].map(|time| x_at(&jumping, time)), [0.5, 7.0, 8.0]);
}

#[test]
fn spline_tangents_scale_with_the_interval_and_rotations_are_normalized() {
    // x = t^3 from 0 to 2.
    let cubed: Character = moving_along_x("CUBICSPLINE", &[0.0, 2.0], &[99.0, 0.0, 0.0, 12.0, 8.0, 99.0]);
    assert!((x_at(&cubed, 1.5) - 3.375).abs() < 1e-12);

    let mut file = Gltf::new(json!([{"name": "A"}]));
    let keys = [[0.0; 4], [0.0, 0.0, 0.0, 1.0], [0.0; 4], [0.0; 4], [0.0, 1.0, 0.0, 0.0], [0.0; 4]];
    file.animate(0, "rotation", "CUBICSPLINE", &[0.0, 1.0], keys.as_flattened());
    assert_close(model(&read(&file), 0, 0.5, "A"), turn(DVec3::Y, 90.0));
}

#[test]
fn sparse_rotations_follow_the_shorter_slerp() {
    let mut file = Gltf::new(json!([{"name": "A"}]));
    let far: [f32; 4] = (-DQuat::from_rotation_z(160_f64.to_radians())).as_quat().to_array();
    file.animate(0, "rotation", "LINEAR", &[0.0, 1.0], [[0.0, 0.0, 0.0, 0.98], far].as_flattened());
    assert_close(model(&read(&file), 0, 0.25, "A"), turn(DVec3::Z, 40.0));
}

#[test]
fn channels_hold_their_end_keys_unless_the_lead_in_is_trimmed() {
    let mut file = Gltf::new(json!([{"name": "A"}]));
    file.animate(0, "translation", "LINEAR", &[1.0, 2.0], &[1.0, 0.0, 0.0, 3.0, 0.0, 0.0]);
    file.animate(0, "scale", "LINEAR", &[1.5, 4.0], &[1.0; 6]);
    let held: Character = read(&file);
    assert_eq!((held.clips[0].source_start, held.clips[0].duration), (0.0, 4.0));
    assert_eq!([0.0, 1.5, 4.0].map(|time| x_at(&held, time)), [1.0, 2.0, 3.0]);
    let trimmed: Character =
        try_import("a.glb", file.glb(), &options(|o| o.trim_lead_in = true)).unwrap().character;
    assert_eq!(
        (trimmed.clips[0].source_start, trimmed.clips[0].duration, x_at(&trimmed, 0.5)),
        (1.0, 3.0, 2.0)
    );

    let early: Character = moving_along_x("LINEAR", &[-1.0, 1.0], &[0.0, 2.0]);
    assert_eq!((early.clips[0].source_start, early.clips[0].duration, x_at(&early, 0.5)), (-1.0, 2.0, 0.5));
}

#[test]
fn morph_weights_become_curves_and_repeated_names_are_told_apart() {
    let mut file = Gltf::new(json!([
        {"name": "Head", "mesh": 0}, {"name": "Head"}, {"name": "Head_2"}, {"name": "Still", "mesh": 0, "weights": [1, 0]},
    ]));
    file.json["skins"] = json!([{"joints": [1, 2]}]);
    file.json["meshes"] = json!([{"primitives": [{"targets": [{}, {}]}], "weights": [0.5, 0], "extras": {"targetNames": ["smile"]}}]);
    file.animate(0, "weights", "LINEAR", &[0.0, 1.0], &[0.0, 1.0, 1.0, 0.0]);
    let character: Character = read(&file);
    assert_eq!(joint_names(&character), ["Head_3", "Head", "Head_2", "Still"]);
    assert_eq!(
        ["Head.smile", "Head.1", "Still.smile"].map(|name| curve(&character, 0.25, name)),
        [0.25, 0.75, 1.0]
    );
    let second = &character.skeleton.curves[1];
    assert_eq!(second.morph, Some(MorphTarget { node: "Head".into(), index: 1 }));
    assert_eq!(character.skeleton.curves[0].rest, 0.5);
}

#[test]
fn animation_pointers_move_nodes_and_name_curves() {
    let mut file = Gltf::new(json!([{"name": "A", "mesh": 0, "extras": {"grip": 0.25}}]));
    file.json["meshes"] = json!([{"primitives": [{"targets": [{}, {}]}]}]);
    file.json["materials"] = json!([{"name": "Eyes"}]);
    for (pointer, shape, values) in [
        ("/nodes/0/translation", "VEC3", &[0.0, 0.0, 0.0, 2.0, 0.0, 0.0][..]),
        ("/nodes/0/weights/1", "SCALAR", &[0.0, 1.0]),
        ("/nodes/0/extras/grip", "SCALAR", &[1.0, 3.0]),
        ("/materials/0/emissiveFactor", "VEC3", &[0.0, 0.0, 0.0, 2.0, 6.0, 8.0]),
    ] {
        let target =
            json!({"path": "pointer", "extensions": {"KHR_animation_pointer": {"pointer": pointer}}});
        file.channel(target, "LINEAR", &[0.0, 1.0], shape, values);
    }
    let character: Character = read(&file);
    assert_eq!(x_at(&character, 0.5), 1.0);
    let names = ["A.0", "A.1", "A.grip", "Eyes.emissiveFactor.1"];
    assert_eq!(names.map(|name| curve(&character, 0.5, name)), [0.0, 0.5, 2.0, 3.0]);
    assert_eq!(character.skeleton.curves[2].rest, 0.25);
}

#[test]
fn images_and_other_extensions_are_no_obstacle() {
    let mut file = Gltf::moving();
    file.json["images"] = json!([{"uri": "missing.png"}]);
    file.json["extensionsUsed"] =
        json!(["KHR_draco_mesh_compression", "KHR_texture_basisu", "VENDOR_unknown"]);
    file.json["extensionsRequired"] = file.json["extensionsUsed"].clone();
    file.push("/animations/0/channels", json!({"sampler": 0, "target": {"path": "glow"}}));
    let imported = import("a.gltf", file.text());
    assert_eq!(x_at(&imported.character, 0.5), 1.0);
    assert_warns(&imported, "requires \"VENDOR_unknown\"");
    assert_eq!(imported.warnings.len(), 2);
    assert_warns(&imported, "animations[0].channels[1]: skipped");
}
