//! `sinew decompose`.

use std::fs;
use std::path::Path;

use serde_json::Value;

use super::{json, sinew, write_bvh};

/// One second of a strip that travels along Z while its upper half folds over.
fn strip(frame: usize) -> Vec<[f64; 3]> {
    let (time, (sin, cos)) = (frame as f64 / 10.0, (frame as f64 / 8.0).sin_cos());
    let vertex = |index: usize| {
        let (x, y) = ((index % 2) as f64 * 0.2, (index / 2) as f64 * 0.1);
        let above: f64 = (y - 0.7).max(0.0);
        [x, 1.0 + y.min(0.7) + above * cos, time + above * sin]
    };
    (0..30).map(vertex).collect()
}

fn write_frames(folder: &Path) {
    fs::create_dir(folder).unwrap();
    for frame in 0..=10 {
        let vertices = strip(frame).into_iter().map(|[x, y, z]| format!("v {x} {y} {z}\n"));
        let faces = (1..29).step_by(2).map(|it| format!("f {it} {} {} {}\n", it + 1, it + 3, it + 2));
        fs::write(folder.join(format!("f{frame}.obj")), String::from_iter(vertices.chain(faces))).unwrap();
    }
}

fn assert_plays_the_strip(folder: &Path, pack: &str) {
    let sample: Value = json(folder, &format!("sample {pack} --clip-index 0 --time 0.8 --vertices"));
    let mesh: &Value = sample[0]["vertices"].as_object().unwrap().values().next().unwrap();
    let played: Vec<[f64; 3]> = serde_json::from_value(mesh[0].clone()).unwrap();
    let wanted: Vec<[f64; 3]> = strip(8);
    assert_eq!(played.len(), wanted.len());
    let apart = played.as_flattened().iter().zip(wanted.as_flattened()).map(|(a, b)| (a - b).abs());
    assert!({ apart }.all(|distance| distance < 1e-3), "{pack}: {played:?}");
}

#[test]
fn every_kind_of_input_becomes_a_pack_or_a_glb() {
    let temporary = tempfile::tempdir().unwrap();
    let folder: &Path = temporary.path();
    write_frames(&folder.join("strip"));
    let report: Value = json(folder, "decompose strip --obj-rate 10 --bones 2 --smoothness 0 -o obj.sinew");
    assert_eq!((&report["new_bones"], &report["clips"][0]["frames"]), (&2.into(), &11.into()));
    assert!(report["rms_percent"].as_f64().unwrap() < 0.01, "{report}");
    assert_plays_the_strip(folder, "obj.sinew");

    let header = [1, 30, 0, 1.0f32.to_bits(), 11].into_iter();
    let words = header.chain((0..=10).flat_map(strip).flatten().map(|it| (it as f32).to_bits()));
    let bytes: Vec<u8> = b"POINTCACHE2\0".iter().copied().chain(words.flat_map(u32::to_le_bytes)).collect();
    fs::write(folder.join("strip.pc2"), bytes).unwrap();
    write_bvh(&folder.join("walk.bvh"), 1.0);
    sinew(folder, "bake strip --obj-rate 10 -o cache.sinew", 0);
    sinew(folder, "export cache.sinew -o morphs.glb", 0);
    let globbed: Vec<String> = (0..=10).map(|frame| format!("strip/f{frame}.obj")).collect();
    for inputs in [
        "strip/f0.obj strip.pc2 --bones 2",
        "cache.sinew --rate 10 --bones 2",
        "morphs.glb --rate 10 --bones 2",
        "walk.bvh --shapes strip --helpers 1",
        &format!("{} --bones 2", globbed.join(" ")),
    ] {
        let text: String =
            sinew(folder, &format!("decompose {inputs} --obj-rate 10 --smoothness 0 -o out.glb"), 0);
        assert!(text.contains("rms error") && text.contains("wrote out.glb"), "{text}");
        sinew(folder, "bake out.glb -o out.sinew", 0);
        assert_plays_the_strip(folder, "out.sinew");
    }
}

#[test]
fn shapes_may_have_their_own_unit_and_order() {
    let temporary = tempfile::tempdir().unwrap();
    let folder: &Path = temporary.path();
    write_frames(&folder.join("strip"));
    fs::create_dir(folder.join("shapes")).unwrap();
    for frame in 0..=10 {
        let lines = strip(frame).into_iter().rev().map(|it| it.map(|it| it * 100.0));
        let text = String::from_iter(lines.map(|[x, y, z]| format!("v {x} {y} {z}\n")));
        fs::write(folder.join(format!("shapes/f{frame}.obj")), text).unwrap();
    }
    let inputs = "strip/f0.obj --shapes shapes --shapes-scale 0.01";
    sinew(folder, &format!("decompose {inputs} --obj-rate 10 --bones 2 --smoothness 0 -o out.sinew"), 0);
    assert_plays_the_strip(folder, "out.sinew");
}

#[test]
fn mistakes_are_named_and_nothing_is_written() {
    let temporary = tempfile::tempdir().unwrap();
    let folder: &Path = temporary.path();
    write_frames(&folder.join("strip"));
    write_frames(&folder.join("torn"));
    fs::write(folder.join("torn/f4.obj"), "v 0 0 0\n").unwrap();
    write_bvh(&folder.join("walk.bvh"), 1.0);
    for (arguments, status, expected) in [
        ("strip -o out.sinew", 2, "--bones"),
        ("strip --bones 0 -o out.sinew", 2, "--bones"),
        ("strip --bones 2 --keep-skeleton -o out.sinew", 2, "cannot be used with"),
        ("strip --bones 2 -o out.fbx", 1, "end it in .sinew"),
        ("torn --bones 2 -o out.sinew", 1, "f4.obj: it has 1 vertices, but f0.obj has 30"),
        ("strip/f0.obj --bones 2 -o out.sinew", 1, "at least 2 frames"),
        ("strip/f0.obj strip/f1.obj --bones 2 -o out.sinew", 1, "name the folder"),
        ("strip --clips stripe --bones 2 -o out.sinew", 1, "did you mean \"strip\"?"),
        ("walk.bvh --bones 2 -o out.sinew", 1, "walk.bvh: it has no mesh"),
        ("walk.bvh --shapes strip --keep-skeleton -o out.sinew", 1, "--obj-rate is 10.000"),
        ("builtin:humanoid --shapes strip --keep-skeleton -o out.sinew", 1, "strip: it has 30 vertices"),
    ] {
        let text: String = sinew(folder, &format!("decompose {arguments}"), status);
        assert!(text.contains(expected), "{arguments}: {text}");
    }
    assert!(!folder.join("out.sinew").exists());
    let text: String = sinew(folder, "decompose strip --bones 9 --quiet -o out.sinew", 0);
    assert!(text.starts_with("warning: strip: the data supports 2 of the 9 bones"), "{text}");
}
