//! New skeletons.

use glam::DVec3;
use proptest::prelude::*;
use sinew_runtime::Pack;
use sinew_tests::fixture::{random_rotation, random_vector};
use sinew_tests::{corpus, seeded};
use sinew_tools::bake::{BakeOptions, bake};
use sinew_tools::import::{self, ImportOptions};
use sinew_tools::profile::Random;
use sinew_tools::rigging::decompose::{Bones, DecomposeOptions};
use sinew_tools::rigging::{Deviation, VertexAnimation};
use sinew_tools::source::{Character, Skinning};

use super::{arm, bare, cape, checked, options, rms_error, shapes_of};

/// The arm's vertices alone, and their frames.
fn bare_arm() -> (Character, VertexAnimation) {
    let character: Character = arm(Skinning::Linear);
    let mesh = &character.meshes[0];
    (bare(mesh.positions.clone(), mesh.triangles.clone()), shapes_of(&character))
}

#[test]
fn a_skinned_mesh_is_recovered_between_its_frames_too() {
    let (character, shapes) = bare_arm();
    let (found, error) = checked(&character, &shapes, &DecomposeOptions::new(Bones::New(3)));
    assert!(error < 1e-4, "{error}");
    assert_eq!((found.character.skeleton.joints.len(), found.warnings.len()), (3, 0));
    assert_eq!(found.character.meshes[0].positions, character.meshes[0].positions);
    // These joints turn by up to 30 degrees a frame, and each new bone goes straight from key to key.
    let between = VertexAnimation::of(&arm(Skinning::Linear), Some(60.0)).unwrap();
    assert!(rms_error(&found.character, &between) < 0.02 * found.diagonal);
}

#[test]
fn the_pack_plays_what_was_found_at_any_size_and_place() {
    for (scale, offset) in [(1e-3, 0.0), (1.0, 30.0), (500.0, 0.0)] {
        let (mut character, mut shapes) = bare_arm();
        let points = shapes.frames.iter_mut().chain([&mut character.meshes[0].positions]).flatten();
        points.for_each(|point| *point = *point * scale + offset);
        let (found, error) = checked(&character, &shapes, &DecomposeOptions::new(Bones::New(2)));
        let baked = bake(&found.character, &found.bake_options(BakeOptions::default())).unwrap();
        assert_eq!(baked.warnings, []);
        let deviations = shapes.deviations(&Pack::open(&baked.bytes).unwrap()).unwrap();
        let all: Deviation = deviations.into_iter().reduce(Deviation::and).unwrap();
        assert!(error > 1e-3 && (all.rms / found.rms_error - 1.0).abs() < 0.01, "{all:?} for {error}");
        assert!(all.frames == 42 && all.max > all.rms);
    }
}

#[test]
fn a_cape_gets_closer_with_bones_and_with_influences() {
    let cape = cape::simulate(14, 16, 50);
    let character: Character = bare(cape.frames[0].clone(), cape.triangles);
    let shapes = VertexAnimation::new("cape", cape.frames, cape::RATE);
    let error = |bones: usize, influences: usize| {
        let change = |it: &mut DecomposeOptions| (it.influences, it.rounds) = (influences, 2);
        checked(&character, &shapes, &options(Bones::New(bones), change)).1
    };
    let errors = [error(1, 4), error(4, 4), error(12, 1), error(12, 2), error(12, 8)];
    assert!(errors[0] > 2.0 * errors[1] && errors[1] > 2.0 * errors[4], "{errors:?}");
    assert!(errors[2] > errors[3] && errors[3] > errors[4] && errors[4] < 0.004, "{errors:?}");
}

#[test]
fn fitting_the_rest_shape_mends_one_that_is_only_a_frame() {
    let (mut character, shapes) = bare_arm();
    character.meshes[0].positions.clone_from(&shapes.frames[5]);
    let error = |fit: bool| checked(&character, &shapes, &options(Bones::New(3), |it| it.fit_rest = fit)).1;
    let (kept, fitted) = (error(false), error(true));
    assert!(fitted < 0.5 * kept, "{fitted} against {kept}");
}

#[test]
fn split_seams_get_one_set_of_weights_and_faces_are_not_needed() {
    let (whole, mut shapes) = bare_arm();
    let found = checked(
        &bare(whole.meshes[0].positions.clone(), Vec::new()),
        &shapes,
        &DecomposeOptions::new(Bones::New(3)),
    );
    assert!(found.1 < 1e-4, "{}", found.1);

    let corners: &[u32] = whole.meshes[0].triangles.as_flattened();
    let split = |shape: &[DVec3]| corners.iter().map(|&it| shape[it as usize]).collect::<Vec<DVec3>>();
    shapes.frames = shapes.frames.iter().map(|frame| split(frame)).collect();
    let triangles = Vec::from_iter(0..corners.len() as u32).as_chunks().0.to_vec();
    let soup: Character = bare(split(&whole.meshes[0].positions), triangles);
    let (found, _) = checked(&soup, &shapes, &DecomposeOptions::new(Bones::New(2)));
    let weights = &found.character.meshes[0].influences;
    for (corner, vertex) in corners.iter().enumerate() {
        assert_eq!(weights[corner], weights[corners.iter().position(|it| it == vertex).unwrap()]);
    }
}

#[test]
fn the_result_is_the_same_on_any_number_of_threads() {
    let (character, shapes) = bare_arm();
    let on = |threads: usize| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| checked(&character, &shapes, &options(Bones::New(5), |it| it.rounds = 1)).0.character)
    };
    assert!(on(1) == on(3));
}

#[test]
#[cfg_attr(not(corpus), ignore = "needs SINEW_CORPUS")]
fn real_animals_are_within_a_thousandth_of_their_size() {
    let corpus = corpus();
    // Horse gets fewer frames and rounds than it would, to be quick.
    for (file, bones, rate, rounds) in [("Fox.glb", 24, None, 8), ("Horse.glb", 56, Some(3.0), 1)] {
        let character =
            import::load(corpus.join("data/gltf").join(file), &ImportOptions::default()).unwrap().character;
        let shapes = VertexAnimation::of(&character, rate).unwrap();
        let (_, error) = checked(&character, &shapes, &options(Bones::New(bones), |it| it.rounds = rounds));
        assert!(error < 1e-3, "{file}: {error}");
    }
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn tumbling_pieces_get_a_bone_each(seed: u64, pieces in 1..7usize, spare in 0..3usize) {
        let mut random = Random(seed);
        let rest: Vec<DVec3> = (0..12 * pieces).map(|_| random_vector(&mut random, 1.0)).collect();
        let frame = |_| {
            let mut moved: Vec<DVec3> = rest.clone();
            for piece in moved.chunks_mut(12) {
                let (turn, shift) = (random_rotation(&mut random, 3.1), random_vector(&mut random, 3.0));
                piece.iter_mut().for_each(|point| *point = turn * *point + shift);
            }
            moved
        };
        let shapes = VertexAnimation::new("burst", (0..10).map(frame).collect(), 30.0);
        let strips = (0..rest.len() as u32).filter(|it| it % 12 < 10).map(|it| [it, it + 1, it + 2]);
        let character: Character = bare(rest.clone(), strips.collect());
        let (found, error) = checked(&character, &shapes, &DecomposeOptions::new(Bones::New(pieces + spare)));
        prop_assert!(error < 1e-5, "{error}");
        prop_assert_eq!(found.new_bones, pieces);
        prop_assert_eq!(found.warnings.iter().any(|it| it.cause.contains("the data supports")), spare > 0);
    }
}
