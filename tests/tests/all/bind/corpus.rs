//! Real characters, with their weights removed.

use sinew_tests::corpus;
use sinew_tools::import::{ImportOptions, load};

use super::*;

#[test]
#[cfg_attr(not(corpus), ignore = "needs SINEW_CORPUS")]
fn humanoids_walk_within_a_hundredth_of_their_height_of_the_artists_skinning() {
    let corpus = corpus();
    for (file, walk, thighs) in [
        ("gltf/AnimationLibrary_Godot_Standard.gltf", "Walk_Loop", ["DEF-thigh.L", "DEF-thigh.R"]),
        ("gltf/CesiumMan.gltf", "", ["node3", "node7"]),
    ] {
        let artist: Character =
            load(corpus.join("data").join(file), &ImportOptions::default()).unwrap().character;
        let ours: Character = bound(stripped(&artist));
        let share: f64 = apart(&artist, &ours, walk);
        println!("{file}: {:.2}% of the height", 100.0 * share);
        assert!(share < 0.01);
        assert_no_leak(&artist, &ours, thighs);
    }
}
