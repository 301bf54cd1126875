//! Textures, in pictures and in packs.

use std::sync::Arc;

use glam::{DVec2, DVec3};
use serde_json::{Value, json};
use sinew_runtime::{Dynamics, Pack};
use sinew_tools::bake::{BakeOptions, bake, looks_of};
use sinew_tools::render::{Figure, Rehearsal, View, animation};
use sinew_tools::source::look::{Image, Material, Texture};
use sinew_tools::source::{Character, Influence, Mesh, Primitive};

fn texture(texel: [u8; 4]) -> Texture {
    let png: Vec<u8> = tiny_skia::PixmapRef::from_bytes(&texel, 1, 1).unwrap().encode_png().unwrap();
    Texture { sampler: json!({}), image: Arc::new(Image::new(&png).unwrap()) }
}

/// A square that faces +Z, with its image upright. `lean` is added to its normals.
fn square(gltf: Value, texel: [u8; 4], lean: DVec3) -> Character {
    let mut character = Character::new(sinew_tools::builtin::character().skeleton);
    let corners = [[-1.0, 0.0], [1.0, 0.0], [1.0, 2.0], [-1.0, 2.0]];
    let mut mesh = Mesh {
        name: "square".into(),
        positions: corners.map(|[x, y]| DVec3::new(x, y, 0.0)).into(),
        normals: vec![(DVec3::Z + lean).normalize(); 4],
        uvs: corners.map(|[x, y]| DVec2::new(0.5 + 0.5 * x, 1.0 - 0.5 * y)).into(),
        triangles: vec![[0, 1, 2], [0, 2, 3]],
        primitives: vec![Primitive {
            material: String::new(),
            base_color: Primitive::WHITE,
            vertices: 0..4,
            triangles: 0..2,
        }],
        influences: vec![vec![Influence { joint: 0, weight: 1.0 }]; 4],
        ..sinew_tools::builtin::character().meshes.remove(0)
    };
    (mesh.morphs, mesh.tangents) = (Vec::new(), Vec::new());
    mesh.look.materials = vec![Some(Arc::new(Material { gltf, textures: vec![texture(texel)] }))];
    character.meshes = vec![mesh];
    character
}

/// The pixel in the middle of a picture of a pack that holds its textures.
fn middle(character: &Character) -> [u8; 3] {
    let bytes = bake(character, &BakeOptions { textures: true, ..BakeOptions::default() }).unwrap().bytes;
    let pack = Pack::open(&bytes).unwrap();
    let frames = Rehearsal { pack: &pack, clip: None, held: &[], dynamics: Dynamics::default() }
        .frames(&[0.0])
        .unwrap();
    let joints = pack.skeleton().joints().zip(&frames[0].pose).map(|(it, &rest)| (it.name, it.parent, rest));
    let figure = Figure::new(joints).with_meshes(pack.meshes(), &frames[0]).unwrap();
    let picture =
        animation(&figure.with_looks(&looks_of(&pack).unwrap()), &frames, View { yaw: 0.0, pitch: 0.0 })
            .unwrap()
            .remove(0);
    let picture = tiny_skia::Pixmap::decode_png(&picture.to_png().unwrap()).unwrap();
    let pixel = picture.pixel(picture.width() / 2, picture.height() / 2).unwrap();
    [pixel.red(), pixel.green(), pixel.blue()]
}

#[test]
fn a_normal_map_lights_a_surface_as_the_same_normals_would() {
    let plain: [u8; 3] = middle(&square(json!({}), [0; 4], DVec3::ZERO));
    for (texel, lean) in [([204, 128, 230, 255], DVec3::X), ([128, 204, 230, 255], DVec3::Y)] {
        let mapped: [u8; 3] = middle(&square(json!({ "normalTexture": { "index": 0 } }), texel, DVec3::ZERO));
        let leaning: [u8; 3] = middle(&square(json!({}), texel, lean * 0.75));
        assert!(
            mapped[0].abs_diff(leaning[0]) <= 2 && mapped[0].abs_diff(plain[0]) > 10,
            "{mapped:?} {leaning:?} {plain:?}"
        );
    }
}

#[test]
fn a_colour_texture_shows_and_an_opacity_map_cuts_out() {
    let red = json!({ "pbrMetallicRoughness": { "baseColorTexture": { "index": 0 } } });
    let [r, g, _] = middle(&square(red, [255, 0, 0, 255], DVec3::ZERO));
    assert!(r > 150 && g < 30, "{r} {g}");
    let cut = json!({ "alphaMode": "BLEND", "extras": { "opacityTexture": { "index": 0 } } });
    let [there, gone] =
        [255, 0].map(|grey| middle(&square(cut.clone(), [grey, grey, grey, 255], DVec3::ZERO))[0]);
    assert!(there > 150 && gone < 80, "{there} {gone}");
}

#[test]
fn a_pack_has_textures_only_if_it_asks() {
    let dressed: Character = square(json!({ "normalTexture": { "index": 0 } }), [1, 2, 3, 255], DVec3::ZERO);
    let mut bare: Character = dressed.clone();
    bare.meshes[0].look = Default::default();
    let bytes = |character: &Character, textures: bool| {
        bake(character, &BakeOptions { textures, ..BakeOptions::default() }).unwrap().bytes
    };
    assert!(*bytes(&dressed, false) == *bytes(&bare, false));
    assert_eq!(
        looks_of(&Pack::open(&bytes(&dressed, true)).unwrap()).unwrap()[0].look,
        dressed.meshes[0].look
    );
}
