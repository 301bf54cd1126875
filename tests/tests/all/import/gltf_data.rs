//! The ways that glTF stores numbers, and the files that it may name.

use std::fs;

use glam::{DQuat, DVec3};
use serde_json::json;
use sinew_tools::import::{ImportOptions, load};

use super::gltf_file::Gltf;
use super::{assert_close, assert_refused, import, model, options, shift, turn};

#[track_caller]
fn assert_moves_as_usual(file: &Gltf) {
    assert_close(model(&import("a.glb", file.glb()).character, 0, 0.5, "A"), shift(1.0, 2.0, 3.0));
}

/// Replaces view 1, the output of the first channel, by meshopt data.
pub fn compress<T>(file: &mut Gltf, elements: &[T], filter: &str) {
    let packed: Vec<u8> = meshopt::encode_vertex_buffer(elements).unwrap();
    let view: usize = file.meshopt_view(&packed, [size_of::<T>(), elements.len()], "ATTRIBUTES", filter);
    file.json["bufferViews"][1] = file.json["bufferViews"][view].clone();
}

/// `Gltf::moving`, with its last key as the only stored one.
pub fn sparse() -> Gltf {
    let mut file = Gltf::moving();
    let (indices, values) = (file.view(&[1_u16]), file.view(&[2.0_f32, 4.0, 6.0]));
    file.json["accessors"][1] = json!({"componentType": 5126, "count": 2, "type": "VEC3", "sparse": {
        "count": 1, "indices": {"bufferView": indices, "componentType": 5123}, "values": {"bufferView": values},
    }});
    file
}

fn rotating() -> Gltf {
    let mut file = Gltf::new(json!([{"name": "A"}]));
    file.animate(0, "rotation", "LINEAR", &[0.0], &[0.0; 4]);
    file.json["accessors"][1]["normalized"] = json!(true);
    file
}

#[test]
fn accessors_may_be_sparse_or_strided() {
    assert_moves_as_usual(&sparse());
    let mut file = Gltf::moving();
    let view: usize = file.view(&[9.0_f32, 0.0, 0.0, 0.0, 9.0, 9.0, 2.0, 4.0, 6.0]);
    file.json["bufferViews"][view]["byteStride"] = json!(20);
    file.json["accessors"][1]["bufferView"] = json!(view);
    file.json["accessors"][1]["byteOffset"] = json!(4);
    assert_moves_as_usual(&file);
}

#[test]
fn integers_may_be_normalized() {
    let encodings: [(u32, &[u8], f64); 4] = [
        (5120, bytemuck::cast_slice(&[0_i8, -128, 0, 127]), -90.0),
        (5121, &[0, 255, 0, 255], 90.0),
        (5122, bytemuck::cast_slice(&[0_i16, -32768, 0, 32767]), -90.0),
        (5123, bytemuck::cast_slice(&[0_u16, 65535, 0, 65535]), 90.0),
    ];
    for (component_type, bytes, degrees) in encodings {
        let mut file: Gltf = rotating();
        file.json["accessors"][1]["bufferView"] = json!(file.view(bytes));
        file.json["accessors"][1]["componentType"] = json!(component_type);
        assert_close(model(&import("a.glb", file.glb()).character, 0, 0.0, "A"), turn(DVec3::Y, degrees));
    }
}

#[test]
fn views_may_be_meshopt_compressed_and_filtered() {
    let keys: [[f32; 3]; 2] = [[0.0; 3], [2.0, 4.0, 6.0]];
    let mut file = Gltf::moving();
    compress(&mut file, &keys, "NONE");
    assert_moves_as_usual(&file);
    compress(
        &mut file,
        &meshopt::encode_filter_exp(&keys, 16, meshopt::EncodeExpMode::Separate),
        "EXPONENTIAL",
    );
    assert_moves_as_usual(&file);

    let mut file: Gltf = rotating();
    let rotation = DQuat::from_rotation_x(1.0);
    compress(&mut file, &meshopt::encode_filter_quat(&[rotation.as_quat().to_array()], 16), "QUATERNION");
    file.json["accessors"][1]["componentType"] = json!(5122);
    let character = import("a.glb", file.glb()).character;
    assert!(
        character.clips[0].sample(&character.skeleton, 0.0).joints[0].rotation.angle_between(rotation) < 2e-4
    );
}

#[test]
fn other_spellings_give_the_same_character() {
    let (file, text) = (Gltf::moving(), Gltf::moving().text());
    let utf16: Vec<u8> = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let escaped: String = file.bytes.iter().map(|byte| format!("%{byte:02X}")).collect();
    let texts = [
        format!("\u{feff}{text}"),
        text.replace('\n', "\r\n"),
        text.replace('=', ""),
        file.with_uri(&format!("data:,{escaped}")),
    ];
    for bytes in texts.map(String::into_bytes).into_iter().chain([utf16, file.glb()]) {
        assert_eq!(import("a.GLTF", bytes).character, import("a.gltf", &text).character);
    }
}

#[test]
fn buffers_beside_the_file_are_read_and_listed() {
    let (folder, file) = (tempfile::tempdir().unwrap(), Gltf::moving());
    let paths = ["a.gltf", "my data/é 1.bin"].map(|name| folder.path().join(name));
    fs::create_dir(folder.path().join("my data")).unwrap();
    fs::write(&paths[1], &file.bytes).unwrap();
    for uri in ["my%20data/%C3%A9%201.bin", "my data\\é 1.bin"] {
        fs::write(&paths[0], file.with_uri(uri)).unwrap();
        let imported = load(&paths[0], &ImportOptions::default()).unwrap();
        assert_eq!(imported.files_read, paths);
        assert_close(model(&imported.character, 0, 1.0, "A"), shift(2.0, 4.0, 6.0));
    }
    assert_refused("a.gltf", file.with_uri("gone.bin"), &["buffers[0]", "can't read \"gone.bin\""]);
    assert_refused("a.gltf", file.with_uri("."), &["not a plain file"]);
}

#[test]
fn buffers_outside_the_folder_need_permission() {
    let (root, file) = (tempfile::tempdir().unwrap(), Gltf::moving());
    let (outside, source) = (root.path().join("data.bin"), root.path().join("inner/a.gltf"));
    fs::create_dir(root.path().join("inner")).unwrap();
    fs::write(&outside, &file.bytes).unwrap();
    let mut uris: Vec<&str> =
        vec!["../data.bin", "%2E%2E%2Fdata.bin", "..\\data.bin", outside.to_str().unwrap()];
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(&outside, root.path().join("inner/link.bin")).unwrap();
        std::os::unix::fs::symlink(root.path(), root.path().join("inner/up")).unwrap();
        uris.extend(["link.bin", "up/data.bin"]);
    }
    for uri in uris.drain(..) {
        fs::write(&source, file.with_uri(uri)).unwrap();
        let message: String = load(&source, &ImportOptions::default()).unwrap_err().to_string();
        assert!(
            message.contains("outside the folder") && message.contains("--allow-outside-files"),
            "{message}"
        );
        load(&source, &options(|o| o.allow_outside_files = true)).unwrap();
    }
}

#[test]
fn urls_are_refused() {
    for uri in ["https://example.invalid/a.bin", "file:a.bin", "//example.invalid/a.bin"] {
        assert_refused("a.gltf", Gltf::moving().with_uri(uri), &["never fetched"]);
    }
}
