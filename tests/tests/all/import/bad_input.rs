//! Malformed, oversized and damaged files: each gives a message, never a panic.

use proptest::prelude::*;
use proptest::sample::Index;
use serde_json::{Value, json};
use sinew_tools::import::limits::MAX_JOINTS;
use sinew_tools::import::{ImportOptions, load};

use super::fbx::animated;
use super::fbx_file::{CUBIC, Fbx, LINEAR};
use super::gltf_data::{compress, sparse};
use super::gltf_file::Gltf;
use super::{assert_refused, bvh, import, options, try_import};

fn changed(mut file: Gltf, pointer: &str, value: Value) -> Vec<u8> {
    *file.json.pointer_mut(pointer).unwrap() = value;
    file.glb()
}

fn compressed() -> Gltf {
    let mut file = Gltf::moving();
    compress(&mut file, &[[0.0_f32; 3]; 2], "NONE");
    file
}

#[test]
fn malformed_gltf_is_named_with_its_place() {
    for (pointer, value, words) in [
        ("/asset/version", json!("1.0"), &["version 1.0"][..]),
        ("/nodes", json!(7), &["nodes: ", "expected a sequence"]),
        ("/nodes", json!([{"children": [1]}, {"name": "B", "children": [0]}]), &["cycle"]),
        (
            "/nodes",
            json!([{"children": [2]}, {"children": [2]}, {}]),
            &["nodes[1]", "already a child of nodes[0]"],
        ),
        ("/nodes", json!([{"children": [5]}]), &["nodes[0]", "nodes[5] doesn't exist"]),
        ("/nodes", json!([{"scale": [1e30, 1, 1]}]), &["joint \"node0\"", "limit"]),
        ("/animations", json!([]), &["no joints"]),
        ("/animations/0/channels/0/sampler", json!(3), &["animations[0].channels[0]", "samplers[3]"]),
        ("/accessors/1/count", json!(1), &["2 keys need 3 numbers each"]),
        ("/accessors/1/count", json!(3), &["accessors[1]", "only 24"]),
        ("/bufferViews/1/byteOffset", json!(u64::MAX), &["bufferViews[1]", "buffers[0] has only"]),
    ] {
        assert_refused("a.glb", changed(Gltf::moving(), pointer, value), words);
    }
    assert_refused("a.glb", &Gltf::moving().glb()[..100], &["cut short"]);
    assert_refused("a.gltf", &Gltf::moving().text()[..100], &["line", "cut short"]);
}

#[test]
fn bad_keys_are_named() {
    for (times, values, words) in [
        ([0.0, 1.0], [0.0, 0.0, 0.0, 1.0, f32::NAN, 0.0, 0.0, 1.0], ["accessors[1]", "element 1 is NaN"]),
        ([0.0, f32::INFINITY], [0.5; 8], ["accessors[0]", "element 1 is inf"]),
        ([1.0, 0.5], [0.5; 8], ["accessors[0]", "backwards at key 1"]),
        ([0.0, 1.0], [0.0; 8], ["channels[0]", "key 0 is all zeros"]),
        ([0.0, 1e9], [0.5; 8], ["clip \"a\"", "limit of 14400"]),
    ] {
        let mut file = Gltf::new(json!([{}]));
        file.animate(0, "rotation", "LINEAR", &times, &values);
        assert_refused("a.glb", file.glb(), &words);
    }
    let fbx: String = animated("", "Lcl Rotation", LINEAR, &[(0.0, 0.0), (1.0, 77.0)]).text();
    assert_refused("a.fbx", fbx.replace("0,77", "0,-1.#IND"), &["take \"move\"", "\"A\"", "NaN"]);
}

#[test]
fn small_files_cannot_ask_for_much_memory() {
    let huge = json!(1_u64 << 31);
    assert_refused(
        "a.glb",
        changed(Gltf::moving(), "/accessors/0/count", huge.clone()),
        &["accessors[0]", "limit"],
    );
    assert_refused(
        "a.glb",
        changed(sparse(), "/accessors/1/count", huge.clone()),
        &["accessors[1]", "limit"],
    );
    let count = "/bufferViews/1/extensions/EXT_meshopt_compression/count";
    assert_refused("a.glb", changed(compressed(), count, huge), &["bufferViews[1]", "limit"]);

    let mut crowded = Gltf::new(json!(vec![json!({}); 4096]));
    crowded.json["skins"] = json!([{"joints": (0..4096).collect::<Vec<u32>>()}]);
    assert_refused("a.glb", changed(crowded, "/animations", json!(vec![json!({}); 4096])), &["limit"]);

    let mut painted = Gltf::new(json!([{"mesh": 0}, {"name": "A"}]));
    painted.json["skins"] = json!([{"joints": [1]}]);
    painted.json["materials"] = json!([{"name": "m".repeat(100_000)}]);
    let positions: usize = painted.floats("VEC3", &[0.0; 9]);
    let primitive = json!({"attributes": {"POSITION": positions}, "material": 0});
    painted.json["meshes"] = json!([{"primitives": vec![primitive; 4096]}]);
    assert_refused("a.glb", painted.glb(), &["meshes[0]", "limit"]);

    let mut endless = Fbx::new("");
    let joint: usize = endless.joint("A", 0, "");
    endless.take("long", 0.0, 1e8);
    endless.animate(joint, "Lcl Rotation", &["X"], LINEAR, &[(0.0, 0.0), (1e8, 1.0)]);
    assert_refused("a.fbx", endless.text(), &["take \"long\"", "limit"]);
    assert_refused("a.fbx", binary_fbx_with_array(1 << 30), &["limit"]);
}

/// A curve whose compressed key times claim to number `count`.
fn binary_fbx_with_array(count: u32) -> Vec<u8> {
    let array: Vec<u8> =
        [&b"l"[..], &count.to_le_bytes(), &[1, 0, 0, 0, 8, 0, 0, 0], b"\x78\x9c\x03\0\0\0\0\x01"].concat();
    let records: [(&str, &[u8]); 3] =
        [("Objects", &[]), ("AnimationCurve", b"L\x01\0\0\0\0\0\0\0"), ("KeyTime", &array)];
    let mut bytes: Vec<u8> = [&b"Kaydara FBX Binary  \0\x1a\0"[..], &7400_u32.to_le_bytes()].concat();
    let end: usize =
        bytes.len() + records.iter().map(|(name, values)| 13 + name.len() + values.len()).sum::<usize>();
    for (name, values) in records {
        bytes.extend(
            [end, values.len().min(1), values.len()].iter().flat_map(|&word| (word as u32).to_le_bytes()),
        );
        bytes.extend([&[name.len() as u8], name.as_bytes(), values].concat());
    }
    bytes.resize(end + 160, 0);
    bytes
}

/// One chain of `depth` joints in each format.
fn deep_files(depth: usize) -> [(&'static str, Vec<u8>); 3] {
    let mut gltf =
        Gltf::new((0..depth).map(|node| json!({"children": Vec::from_iter(node.checked_sub(1))})).collect());
    gltf.json["skins"] = json!([{"joints": [0]}]);
    let bvh = format!("HIERARCHY\nROOT a {{{}{}", "JOINT a {\n".repeat(depth - 1), "}".repeat(depth));
    let mut fbx = Fbx::new("");
    (0..depth).fold(0, |parent, _| fbx.joint("a", parent, ""));
    [("a.glb", gltf.glb()), ("a.bvh", bvh.into_bytes()), ("a.fbx", fbx.text().into_bytes())]
}

#[test]
fn the_deepest_hierarchy_is_read_and_a_deeper_one_refused() {
    for (name, bytes) in deep_files(MAX_JOINTS) {
        assert_eq!(import(name, bytes).character.skeleton.joints.len(), MAX_JOINTS, "{name}");
    }
    for (name, bytes) in deep_files(MAX_JOINTS + 1) {
        assert_refused(name, bytes, &["limit of 16384"]);
    }
}

#[test]
fn an_hour_of_capture_at_120_hz_is_read() {
    let header =
        "HIERARCHY\nROOT a { CHANNELS 1 Xrotation }\nMOTION\nFrames: 432001\nFrame Time: 0.008333333333\n";
    let character = import("a.bvh", header.to_owned() + &"1\n".repeat(432_001)).character;
    assert!((character.clips[0].duration - 3600.0).abs() < 1e-3);
}

#[test]
fn malformed_fbx_is_named_with_its_place() {
    let text: String = animated("", "Lcl Rotation", LINEAR, &[(0.0, 0.0), (1.0, 77.0)]).text();
    assert_refused("a.fbx", text.replace("KeyValueFloat: *2 {", "KeyValueFloat: *2 {{"), &["near line"]);
    assert_refused("a.fbx", &binary_fbx_with_array(0)[..60], &["near byte", "cut short"]);

    let mut file = Fbx::new("");
    let first: usize = file.object("Model", "A", "LimbNode", "");
    let second: usize = file.joint("B", first, "");
    file.connect(first, second);
    assert_refused("a.fbx", file.text(), &["cycle"]);
}

#[test]
fn what_is_not_a_source_says_so() {
    assert_refused("a.bvh", "", &["empty"]);
    assert_refused("a.blend", "BLENDER", &["unknown kind", ".gltf"]);
    assert_refused("a.fbx", "version https://git-lfs.github.com/spec/v1\n", &["Git LFS"]);
    assert_refused("a.fbx", bvh::ARM, &["FBX"]);
    assert!(
        load("no such file.glb", &ImportOptions::default())
            .unwrap_err()
            .to_string()
            .contains("no such file.glb")
    );
    assert!(
        try_import("a.bvh", bvh::ARM, &options(|o| o.scale = f64::NAN)).unwrap_err().cause.contains("scale")
    );
}

/// Whatever `bytes` holds, the result is an error that names the file, or a character that can be sampled.
fn assert_survives(name: &str, bytes: &[u8]) {
    match try_import(name, bytes, &ImportOptions::default()) {
        Err(error) => assert!(error.file.is_some_and(|file| file.ends_with(name))),
        Ok(imported) => {
            let character = imported.character;
            for clip in &character.clips {
                let pose = clip.sample(&character.skeleton, 0.4 * clip.duration);
                assert!(
                    character.skeleton.local_to_model(&pose.joints).iter().all(|matrix| matrix.is_finite())
                );
            }
        }
    }
}

static SAMPLES: std::sync::LazyLock<Vec<(&str, Vec<u8>)>> = std::sync::LazyLock::new(|| {
    let fbx = animated("RotationPivot=0,1,0", "Lcl Rotation", CUBIC, &[(0.0, 0.0), (1.0, 90.0)]);
    vec![
        ("a.glb", sparse().glb()),
        ("a.glb", compressed().glb()),
        ("a.gltf", Gltf::moving().text().into_bytes()),
        ("a.bvh", bvh::ARM.into()),
        ("a.fbx", fbx.text().into_bytes()),
    ]
});

fn edits() -> impl Strategy<Value = Vec<(Index, u8)>> {
    prop::collection::vec((any::<Index>(), prop_oneof![any::<u8>(), b'0'..=b'9']), 1..4)
}

fn assert_survives_damage(name: &str, bytes: &[u8], cut: Index, edits: &[(Index, u8)]) {
    assert_survives(name, &bytes[..cut.index(bytes.len())]);
    let mut mutated: Vec<u8> = bytes.to_vec();
    edits.iter().for_each(|(place, byte)| *place.get_mut(&mut mutated) = *byte);
    assert_survives(name, &mutated);
}

proptest! {
    #![proptest_config(sinew_tests::seeded(300))]

    #[test]
    fn truncated_and_mutated_files_never_panic(cut: Index, edits in edits()) {
        SAMPLES.iter().for_each(|(name, bytes)| assert_survives_damage(name, bytes, cut, &edits));
    }

    #[test]
    #[cfg_attr(not(corpus), ignore = "needs SINEW_CORPUS")]
    fn nor_does_a_binary_fbx_file(cut: Index, edits in edits()) {
        let path = sinew_tests::corpus().join("data/fbx/blender440_shape_weight_anim_7400_binary.fbx");
        assert_survives_damage("a.fbx", &std::fs::read(path).unwrap(), cut, &edits);
    }
}

#[test]
fn no_number_in_a_gltf_can_cause_a_panic() {
    fn number_pointers(value: &Value, pointer: String) -> Vec<String> {
        match value {
            Value::Number(_) => vec![pointer],
            Value::Array(items) => items
                .iter()
                .enumerate()
                .flat_map(|(index, item)| number_pointers(item, format!("{pointer}/{index}")))
                .collect(),
            Value::Object(fields) => fields
                .iter()
                .flat_map(|(key, item)| number_pointers(item, format!("{pointer}/{key}")))
                .collect(),
            _ => Vec::new(),
        }
    }
    for file in [sparse(), compressed()] {
        for pointer in number_pointers(&file.json, String::new()) {
            for number in [0, 1, 2, 3, 8, 257, 5121, 1 << 31, 1 << 62, u64::MAX] {
                assert_survives("a.glb", &changed(file.clone(), &pointer, json!(number)));
            }
        }
    }
}
