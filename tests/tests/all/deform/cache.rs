//! Folders of OBJ frames.

use sinew_tools::bake::{BakeOptions, Optimize, bake};
use sinew_tools::export::to_glb;
use sinew_tools::import::{ImportOptions, Imported, load};

use super::*;

fn corner(frame: usize) -> DVec3 {
    DVec3::new(1.0, 1.0 + frame as f64 * 0.01, (frame as f64).sin())
}

fn quad(frame: usize) -> String {
    let [x, y, z] = corner(frame).to_array();
    format!("# a flag\no flag\nv 0 0 0\nv 1 0 0\nv {x} {y} {z}\nv 0 1 0\nvt 0 0\nf 1/1 2/1 \\\n 3/1 -1/1\n")
}

fn import(
    frames: impl IntoIterator<Item = (usize, String)>,
    options: &ImportOptions,
) -> sinew_tools::Result<Imported> {
    let folder = tempfile::tempdir().unwrap();
    frames.into_iter().for_each(|(number, text)| {
        std::fs::write(folder.path().join(format!("f{number}.obj")), text).unwrap()
    });
    load(folder.path(), options)
}

#[test]
fn frames_play_in_the_order_of_their_numbers_and_are_interpolated() {
    for (rate, optimize) in [(30.0, Optimize::Speed), (24.0, Optimize::Size)] {
        let (mut options, mut baking) = (ImportOptions::default(), BakeOptions::default());
        (options.obj_rate, baking.optimize) = (rate, optimize);
        let imported = import((0..300).map(|frame| (frame, quad(frame))), &options).unwrap();
        let baked = bake(&imported.character, &baking).unwrap();
        assert_eq!([imported.warnings, baked.warnings], [[], []]);
        let pack = Pack::open(&baked.bytes).unwrap();
        assert_eq!(
            (pack.clip(0).unwrap().duration(), pack.mesh(0).unwrap().triangle_count()),
            (299.0 / rate, 2)
        );
        for (frame, fraction) in
            (0..299).step_by(13).flat_map(|frame| [(frame, 0.0), (frame, 0.3)]).chain([(298, 1.0)])
        {
            let vertices: Vec<Vertex> = vertices_at(&pack, 0, 0, (frame as f64 + fraction) / rate);
            assert!(
                vertices[2].position.distance(corner(frame).lerp(corner(frame + 1), fraction)) < 1e-4,
                "{frame}"
            );
            assert!(
                fraction > 0.0
                    || vertices[1].normal.distance(DVec3::X.cross(corner(frame)).normalize()) < 1e-3
            );
        }
    }
}

#[test]
fn an_exported_cache_plays_as_morph_targets() {
    let bytes = baked(
        &import((0..9).map(|frame| (frame, quad(frame))), &ImportOptions::default()).unwrap().character,
    );
    let (pack, folder) = (Pack::open(&bytes).unwrap(), tempfile::tempdir().unwrap());
    std::fs::write(folder.path().join("a.glb"), to_glb(&pack).unwrap()).unwrap();
    let again = baked(&load(folder.path().join("a.glb"), &ImportOptions::default()).unwrap().character);
    for time in [0.0, 0.05, 0.1, 0.21, 1.0] {
        assert_same(
            &vertices_at(&Pack::open(&again).unwrap(), 0, 0, time),
            &vertices_at(&pack, 0, 0, time),
            2e-3,
        );
    }
}

#[test]
fn bad_frames_are_named() {
    let cases: [(String, &[&str]); 5] = [
        (quad(1) + "v 1 2 3", &["f1.obj", "5 vertices, but f0.obj has 4"]),
        (quad(1).replace("1/1 2/1", "2/1 1/1"), &["f1.obj", "faces differ"]),
        (quad(1) + "f 1 2 5", &["f1.obj: line 10", "no vertex 5"]),
        (quad(1).replace("v 1 0 0", "v 1,5 0 0"), &["line 4", "\"1,5\""]),
        (String::new(), &["no vertices"]),
    ];
    for (text, words) in cases {
        assert_says(import([(0, quad(0)), (1, text)], &ImportOptions::default()).unwrap_err(), words);
    }
    assert_says(import([], &ImportOptions::default()).unwrap_err(), &["no .obj files"]);
    let gapped = import([1, 2, 4].map(|frame| (frame, quad(frame))), &ImportOptions::default()).unwrap();
    assert_says(&gapped.warnings[0], &["f4.obj", "missing"]);
}
