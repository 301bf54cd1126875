//! Real files: FBX against `ufbx`'s own skinning, and meshes through an export.

use std::path::Path;

use sinew_tests::{corpus, greater, lesser};
use sinew_tools::export::to_glb;
use sinew_tools::import::{ImportOptions, load};

use super::*;

fn bake_file(path: &Path, source_space: bool) -> PackBuffer {
    let options = ImportOptions { source_space, ..Default::default() };
    let mut character = load(path, &options).unwrap_or_else(|error| panic!("{error}")).character;
    character.clips.truncate(3);
    // Some files are only centimetres across, and are held to a thousandth of that.
    sinew_tests::fixture::baked_in_rows(&character)
}

/// Where `ufbx` puts each corner of each triangle of `node`'s mesh.
fn corners_of(node: &ufbx::Node) -> Vec<DVec3> {
    let (mesh, mut corners, mut points) = (node.mesh.as_ref().unwrap(), Vec::new(), Vec::new());
    for &face in mesh.material_parts.iter().flat_map(|part| &part.face_indices) {
        let count = ufbx::triangulate_face_vec(&mut corners, mesh, mesh.faces[face as usize]) as usize;
        for &corner in &corners[..3 * count] {
            let at: ufbx::Vec3 = mesh.skinned_position[corner as usize];
            let at = if mesh.skinned_is_local {
                ufbx::transform_position(&node.geometry_to_world, at)
            } else {
                at
            };
            points.push(DVec3::new(at.x, at.y, at.z));
        }
    }
    points
}

#[test]
#[cfg_attr(not(corpus), ignore = "needs SINEW_CORPUS")]
fn fbx_vertices_agree_with_ufbx() {
    let corpus = corpus();
    let mut compared: usize = 0;
    for path in std::fs::read_dir(corpus.join("data/fbx")).unwrap().map(|entry| entry.unwrap().path()) {
        for source_space in [true, false] {
            let mut options = ufbx::LoadOpts::default();
            if !source_space {
                (options.target_axes, options.target_unit_meters) =
                    (ufbx::CoordinateAxes::right_handed_y_up(), 1.0);
            }
            let has_meshes =
                !ufbx::load_file(path.to_str().unwrap(), Default::default()).unwrap().meshes.is_empty();
            if !has_meshes {
                continue;
            }
            let (file, bytes) =
                (ufbx::load_file(path.to_str().unwrap(), options).unwrap(), bake_file(&path, source_space));
            let pack = Pack::open(&bytes).unwrap();
            for (index, step) in
                (0..pack.clips().len().max(1)).flat_map(|clip| (0..4).map(move |step| (clip, step)))
            {
                let (clip, rate) = (pack.clip(index), file.settings.frames_per_second);
                let stack = clip
                    .and_then(|clip| file.anim_stacks.iter().find(|stack| stack.element.name == clip.name()));
                let time: f64 =
                    clip.map_or(0.0, |clip| (clip.duration() * rate * f64::from(step) / 3.0).floor() / rate);
                let skinning = ufbx::EvaluateOpts { evaluate_skinning: true, ..Default::default() };
                let at: f64 = time + clip.map_or(0.0, |clip| clip.source_start());
                let scene =
                    ufbx::evaluate_scene(&file, stack.map_or(&file.anim, |stack| &stack.anim), at, skinning)
                        .unwrap();
                let nodes = scene
                    .nodes
                    .iter()
                    .filter(|node| node.mesh.as_ref().is_some_and(|mesh| mesh.num_triangles > 0));
                for (mesh, node) in nodes.enumerate() {
                    let (got, want) = (vertices_at(&pack, mesh, index, time), corners_of(node));
                    let size: f64 = want.iter().map(|point| point.distance(want[0])).fold(0.0, greater);
                    let indices: &[u32] = pack.mesh(mesh).unwrap().indices().unwrap();
                    assert_eq!(indices.len(), want.len());
                    // A mirror changes the order of a triangle's corners.
                    let distances = indices.chunks(3).zip(want.chunks(3)).flat_map(|(ours, theirs)| {
                        theirs.iter().map(|point| {
                            ours.iter()
                                .map(|&it| got[it as usize].position.distance(*point))
                                .fold(f64::MAX, lesser)
                        })
                    });
                    let error: f64 = distances.fold(0.0, greater) / size;
                    assert!(
                        error < 1e-3,
                        "{path:?}, {source_space}, mesh {mesh}, clip {index} at {time}: {error}"
                    );
                    compared += 1;
                }
            }
        }
    }
    assert!(compared > 100);
}

#[test]
fn meshes_survive_an_export() {
    let mut character = sinew_tests::fixture::random_character(4, 12);
    character.clips.truncate(1);
    character.skeleton.joints.iter_mut().for_each(|joint| joint.rest.scale = DVec3::ONE);
    character.meshes.push(random_mesh(&mut Random(1), &character.skeleton, 50, 8));
    (character.meshes[0].skin[0].joint, character.meshes[0].skin[1].joint) = (None, Some(0));
    assert_survive_an_export([baked(&character), rigged("")]);
}

#[test]
#[cfg_attr(not(corpus), ignore = "needs SINEW_CORPUS")]
fn real_meshes_survive_an_export() {
    let names = [
        "gltf/RobotExpressive.glb",
        "gltf/AnimatedMorphCube.gltf",
        "gltf/Fox.glb",
        "fbx/maya_axes_anim_7700_ascii.fbx",
    ];
    assert_survive_an_export(names.map(|name| bake_file(&corpus().join("data").join(name), false)));
}

fn assert_survive_an_export(packs: impl IntoIterator<Item = PackBuffer>) {
    let folder = tempfile::tempdir().unwrap();
    for bytes in packs {
        let (pack, path) = (Pack::open(&bytes).unwrap(), folder.path().join("a.glb"));
        std::fs::write(&path, to_glb(&pack).unwrap()).unwrap();
        let again: PackBuffer = bake_file(&path, false);
        let again = Pack::open(&again).unwrap();
        for (index, mesh) in pack.meshes().enumerate() {
            assert!(mesh.primitives().eq(again.mesh(index).unwrap().primitives()), "{}", mesh.name());
            assert_same(&vertices_at(&again, index, 0, 0.1), &vertices_at(&pack, index, 0, 0.1), 3e-3);
        }
    }
}
