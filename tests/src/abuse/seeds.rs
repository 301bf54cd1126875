//! Good inputs to damage, made from the built-in character and from the files of this repository.

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use glam::{DVec2, DVec3, DVec4, EulerRot};
use sinew_formats::Tag;
use sinew_runtime::{Backend, Pack, PackBuffer};
use sinew_tools::bake::bake;
use sinew_tools::rig::{self, RigOptions};
use sinew_tools::source::{Character, Curve, Delta, Morph, Primitive, Shape};

use super::packs::{SNAPSHOT_PACKS, play, with_game};
use super::sources::{FORM_FEED, bake_rig};

/// The files with this ending in these folders of the repository.
fn files(folders: &[&str], ending: &str) -> Vec<Vec<u8>> {
    let top: &Path = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    let entries = folders.iter().flat_map(|folder| fs::read_dir(top.join(folder)).into_iter().flatten());
    let mut paths: Vec<PathBuf> = entries.map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.extension().is_some_and(|found| found == ending));
    paths.sort();
    paths.iter().map(|path| fs::read(path).unwrap()).collect()
}

/// The committed packs, one with a small mesh, and those of the [`rigs`] that have a further kind of section.
pub fn packs() -> Vec<Vec<u8>> {
    let mut packs: Vec<Vec<u8>> = files(&["runtime/tests/pinned", "tests/frozen/0.2"], "sinew");
    packs.push(crate::fixture::baked(&tiny_character()).to_vec());
    let tags = |bytes: &[u8]| {
        Vec::from_iter(Pack::open(&PackBuffer::from(bytes)).unwrap().sections().iter().map(|it| it.tag))
    };
    let mut seen: Vec<Tag> = packs.iter().flat_map(|bytes| tags(bytes)).collect();
    for rig in rigs() {
        let baked = bake_rig(&rig, |character| character.meshes.retain(|mesh| mesh.name != "Body"));
        if let Some(bytes) = baked.filter(|bytes| tags(bytes).iter().any(|tag| !seen.contains(tag))) {
            seen.extend(tags(&bytes));
            packs.push(bytes.to_vec());
        }
    }
    packs
}

/// Of a world and of two characters for each pack, after the byte that chooses it.
pub fn snapshots() -> Vec<Vec<u8>> {
    let mut seeds: Vec<Vec<u8>> = Vec::new();
    for (choice, bytes) in (0..).zip(SNAPSHOT_PACKS.iter()) {
        with_game(&Pack::open(bytes).unwrap(), Backend::detect(), |world, output| {
            play(world, output, choice.into(), true);
            let mut room: Vec<u8> = vec![0; world.snapshot_size()];
            for id in [None, world.characters().next(), world.characters().last()] {
                let written = match id {
                    Some(id) => world.snapshot_character(id, &mut room),
                    None => world.snapshot(&mut room),
                };
                seeds.push([&[choice], &room[..written.unwrap()]].concat());
            }
        });
    }
    seeds
}

/// The committed rig files and every example in the manual, less their `sources`.
pub fn rigs() -> Vec<Vec<u8>> {
    let folders = [
        "tools/src/builtin",
        "runtime/tests/pinned",
        "runtime/capi/tests",
        "runtime/capi/examples",
        "tests/frozen/0.2",
    ];
    let mut texts: Vec<String> = files(&folders, "toml").into_iter().flat_map(String::from_utf8).collect();
    for page in files(&["docs"], "md").into_iter().flat_map(String::from_utf8) {
        texts.extend(
            page.split("```toml\n").skip(1).flat_map(|rest| rest.split("```").next()).map(String::from),
        );
    }
    let kept = |line: &&str| !line.starts_with("sources") && !line.starts_with('#');
    let seeds = texts.iter().map(|text| Vec::from_iter(text.lines().filter(kept)).join("\n").into_bytes());
    seeds.filter(|seed| !seed.is_empty()).collect()
}

/// The built-in character's hips and spine, a few frames of its walk and a few of its triangles.
pub fn tiny_character() -> Character {
    let text = "sources = ['builtin:humanoid']
        skeleton.strip = ['Spine2/**', 'LeftUpLeg/**', 'RightUpLeg/**']
        clips.walk.frames = [0, 3]";
    let rig = rig::parse(text, &RigOptions::default()).unwrap();
    let mut character: Character = rig.character;
    let curve: usize = character.add_curve(Curve::new("bulge", 0.5));
    let mesh = &mut character.meshes[0];
    mesh.positions.truncate(12);
    mesh.normals.truncate(12);
    mesh.influences.truncate(12);
    (mesh.uvs, mesh.tangents) = (vec![DVec2::ONE; 12], vec![DVec4::new(1.0, 0.0, 0.0, 1.0); 12]);
    mesh.triangles = (0..10).map(|first| [first, first + 1, first + 2]).collect();
    mesh.primitives = vec![Primitive::new(0..12, 0..10)];
    let deltas = vec![Delta { vertex: 3, position: DVec3::X, ..Delta::default() }];
    mesh.morphs = vec![Morph { curve, shapes: vec![Shape { weight: 1.0, deltas }] }];
    character
}

/// A GLB, and the same as text with its buffer inside.
pub fn gltf() -> Vec<Vec<u8>> {
    use base64::Engine;
    let bytes = bake(&tiny_character(), &Default::default()).unwrap().bytes;
    let glb: Vec<u8> = sinew_tools::export::to_glb(&Pack::open(&bytes).unwrap()).unwrap();
    let json_len = u32::from_le_bytes(glb[12..16].try_into().unwrap()) as usize;
    let mut json: serde_json::Value = serde_json::from_slice(&glb[20..20 + json_len]).unwrap();
    let data: String = base64::engine::general_purpose::STANDARD.encode(&glb[28 + json_len..]);
    json["buffers"][0]["uri"] = format!("data:application/octet-stream;base64,{data}").into();
    vec![glb, json.to_string().into_bytes()]
}

/// The same walk as a capture.
pub fn bvh() -> Vec<Vec<u8>> {
    let character: Character = tiny_character();
    let (joints, mut text, mut open) = (&character.skeleton.joints, String::from("HIERARCHY\n"), Vec::new());
    for (index, joint) in joints.iter().enumerate() {
        while open.last().copied() != joint.parent {
            open.pop();
            text += "}\n";
        }
        let (kind, [x, y, z]) =
            (if open.is_empty() { "ROOT" } else { "JOINT" }, joint.rest.translation.to_array());
        let channels = "CHANNELS 6 Xposition Yposition Zposition Zrotation Xrotation Yrotation";
        writeln!(text, "{kind} {}\n{{\nOFFSET {x:.2} {y:.2} {z:.2}\n{channels}", joint.name).unwrap();
        open.push(index);
    }
    writeln!(
        text,
        "End Site\n{{\nOFFSET 0 0.1 0\n}}\n{}MOTION\nFrames: 3\nFrame Time: 0.033333",
        "}\n".repeat(open.len())
    )
    .unwrap();
    for frame in 0..3 {
        for joint in character.clips[0].sample(&character.skeleton, f64::from(frame) / 30.0).joints {
            let degrees = <[f64; 3]>::from(joint.rotation.to_euler(EulerRot::ZXY)).map(f64::to_degrees);
            joint
                .translation
                .to_array()
                .iter()
                .chain(&degrees)
                .for_each(|it| write!(text, "{it:.2} ").unwrap());
        }
        text += "\n";
    }
    vec![text.into_bytes()]
}

/// Two frames of those triangles, with every form of corner.
pub fn obj() -> Vec<Vec<u8>> {
    let character: Character = tiny_character();
    let frame = |rise: f64, faces: &str| {
        let mut text = String::from("o Body\nusemtl skin\nvt 0 1\nvt 1 0\nvn 0 0 1\n");
        for point in character.meshes[0].positions.iter().take(5) {
            writeln!(text, "v {:.3} {:.3} {:.3}", point.x, point.y + rise, point.z).unwrap();
        }
        (text + faces).into_bytes()
    };
    let faces = ["f 1 2 3\nf -1 -2 -3 -4\n", "f 1/1/1 2/2/1 3/1/1\ns 1\nf 3//1 4//1 \\\n5//1\n"];
    faces.map(|faces| [frame(0.0, faces), frame(0.1, faces)].join(&FORM_FEED)).into()
}
