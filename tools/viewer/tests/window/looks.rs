//! Textures, shapes, skin weights and the camera.

use std::path::PathBuf;

use tempfile::TempDir;

use crate::window::Window;
use crate::{BODY, file, see_body};

/// A square with a morph target that narrows it, twice: as `sail` and, behind that, as `flag`. Its image is red at the top
/// left, green at the top right, and clear below.
fn sails(folder: &TempDir, material: &str) -> PathBuf {
    let corners: [[f32; 3]; 6] =
        [[0., 0., 0.], [1., 0., 0.], [1., 1., 0.], [0., 0., 0.], [1., 1., 0.], [0., 1., 0.]];
    let (steps, uvs) = (corners.map(|[x, ..]| [-0.6 * x, 0.0, 0.0]), corners.map(|[x, y, _]| [x, 1.0 - y]));
    file(
        folder,
        "sail.bin",
        bytemuck::cast_slice(&[corners.as_flattened(), steps.as_flattened(), uvs.as_flattened()].concat()),
    );
    let texel =
        |at: usize| [[255, 0, 0, 255], [0, 255, 0, 255], [0; 4], [0; 4]][at % 64 / 32 + at / 2048 * 2];
    let texels: Vec<u8> = (0..64 * 64).flat_map(texel).collect();
    file(
        folder,
        "sail.png",
        tiny_skia::PixmapRef::from_bytes(&texels, 64, 64).unwrap().encode_png().unwrap(),
    );
    let gltf = r#"{
        "asset": { "version": "2.0" }, "scenes": [{ "nodes": [0, 1] }],
        "nodes": [{ "name": "sail", "mesh": 0 }, { "name": "flag", "mesh": 0, "translation": [0, 0, -0.002] }],
        "meshes": [{
            "primitives": [{ "attributes": { "POSITION": 0, "TEXCOORD_0": 2 }, "targets": [{ "POSITION": 1 }], "material": 0 }],
            "extras": { "targetNames": ["reef"] }
        }],
        "materials": [MATERIAL], "textures": [{ "source": 0 }], "images": [{ "uri": "sail.png" }],
        "buffers": [{ "uri": "sail.bin", "byteLength": 192 }], "bufferViews": [{ "buffer": 0, "byteLength": 192 }],
        "accessors": [
            { "bufferView": 0, "componentType": 5126, "type": "VEC3", "count": 6 },
            { "bufferView": 0, "componentType": 5126, "type": "VEC3", "count": 6, "byteOffset": 72 },
            { "bufferView": 0, "componentType": 5126, "type": "VEC2", "count": 6, "byteOffset": 144 }
        ]
    }"#;
    file(folder, "sail.gltf", gltf.replace("MATERIAL", material))
}

#[test]
fn one_slider_moves_a_shape_of_every_mesh_until_it_is_freed() {
    let folder = tempfile::tempdir().unwrap();
    let window = Window::open(&[&sails(&folder, "{}")]);
    window.click("Shapes");
    window.find("1 of 1 shapes");
    let ([_, label], full) = (window.find("reef").0, see_body(&window));
    window.drag([1076, label + 21], [1250, label + 21]);
    window
        .see("narrower sails", |picture| (full.figure() / 4..full.figure() / 2).contains(&picture.figure()));
    window.click("Free");
    window.see("the whole sails", |picture| picture.difference(&full) == 0);
}

#[test]
fn a_texture_colours_a_mesh_the_right_way_up_and_cuts_it_out() {
    let folder = tempfile::tempdir().unwrap();
    let material =
        r#"{ "pbrMetallicRoughness": { "baseColorTexture": { "index": 0 } }, "alphaMode": "MASK" }"#;
    let window = Window::open(&[&sails(&folder, material)]);
    let picture = window.see("the texture", |picture| picture.figure() > BODY);
    let [red, green] =
        [0, 1].map(|channel| picture.centre(|it| it[channel] > 150 && it[1 - channel] < 40).unwrap());
    window.click("No textures");
    let plain = window.see("all of the square", |plain| {
        (plain.figure() as f32 / picture.figure() as f32 - 2.0).abs() < 0.2
    });
    let middle = plain.centre(|it| it[2] > 150).unwrap();
    assert!(
        red[0] < middle[0] && middle[0] < green[0] && red[1].max(green[1]) < middle[1],
        "{red:?} {green:?} {middle:?}"
    );
}

#[test]
fn a_normal_map_tilts_the_light() {
    let folder = tempfile::tempdir().unwrap();
    let path: PathBuf = sails(&folder, r#"{ "normalTexture": { "index": 0 } }"#);
    // The light comes from above, so the top half, which leans up, is brighter than the bottom half, which leans down.
    let texels: Vec<u8> =
        (0..64 * 64).flat_map(|at| [128, if at < 2048 { 200 } else { 40 }, 220, 255]).collect();
    file(
        &folder,
        "sail.png",
        tiny_skia::PixmapRef::from_bytes(&texels, 64, 64).unwrap().encode_png().unwrap(),
    );
    let window = Window::open(&[&path]);
    let picture = window.see("a bright half", |picture| picture.centre(|it| it[0] > 215).is_some());
    window.click("No textures");
    let plain = window.see("even light", |plain| plain.difference(&picture) > BODY);
    let [bright, middle] =
        [picture.centre(|it| it[0] > 215), plain.centre(|it| it[0] > 150)].map(Option::unwrap);
    assert!(bright[1] < middle[1] - 40, "{bright:?} {middle:?}");
}

#[test]
fn a_joint_is_found_in_the_tree_and_shows_its_weights_in_focus() {
    let window = Window::open(&[]);
    window.click("Clips");
    window.click("Joints");
    let mut fields = window.texts().into_iter().filter(|it| it.1 == "Search").map(|it| it.0);
    window.click_at(fields.find(|&[x, _]| x > 1000).unwrap());
    window.enter("right fore");
    window.click("RightForeArm");
    window.click("Skin weights");
    let is_hot = |pixel: [u8; 3]| pixel[0] > 130 && pixel[1] < 50;
    let far = window.see("a red forearm", |picture| picture.centre(is_hot).is_some());
    assert!(far.centre(is_hot).unwrap()[0] < 680, "its right is the picture's left");
    window.click("Focus");
    let near = window.see("it from near by", |picture| {
        picture.matching(is_hot).count() > 5 * far.matching(is_hot).count()
    });
    assert!(near.centre(is_hot).unwrap()[0].abs_diff(685) < 60);
}

#[test]
fn the_wheel_zooms_toward_the_pointer() {
    let window = Window::open(&[]);
    window.click("Clips");
    let before = see_body(&window);
    // The handle is 16 pixels below its name.
    let [x, y] = window.find("left_arm").0;
    window.point_at([x, y + 16]);
    window.xdotool(&["click", "--repeat", "4", "4"]);
    window.see("a larger character", |picture| picture.figure() > 3 * before.figure() / 2);
    let [new_x, new_y] = window.find("left_arm").0;
    assert!(new_x.abs_diff(x) + new_y.abs_diff(y) < 12, "from {x}, {y} to {new_x}, {new_y}");
}
