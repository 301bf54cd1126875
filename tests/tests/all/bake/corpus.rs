//! The guarantee and the sizes on real files.

use std::path::Path;

use sinew_formats::Pack;
use sinew_formats::records::Keys;
use sinew_tests::corpus;
use sinew_tools::bake::{Baked, Optimize};
use sinew_tools::import::{ImportOptions, load};

use super::judge::{key_times, worst_share};
use super::{baked, options};

/// ACL 2.1's bytes at the same tolerance and shell.
const ACL_CROWD: u64 = 154_134;
const ACL_CAPTURE: u64 = 1_085_933;
const CAPTURE: [&str; 6] = ["02_01", "12_01", "49_04", "01_01", "14_08", "06_13"];
const CAPTURE_TO_METRES: f64 = 0.056444;

fn checked(folder: &Path, file: &str, scale: f64, optimize: Optimize) -> Baked {
    let import = ImportOptions { scale, ..Default::default() };
    let character = load(folder.join("data").join(file), &import).unwrap().character;
    let baked = baked(&character, optimize);
    for (index, clip) in character.clips.iter().enumerate() {
        let share = worst_share(&character, &baked.bytes, &options(optimize), index, &key_times(clip));
        assert!(share <= 1.0, "{} of {file} takes {share} tolerances", clip.name);
    }
    baked
}

fn bytes(baked: Baked) -> u64 {
    baked.clips.iter().map(|clip| clip.bytes).sum()
}

#[test]
#[cfg_attr(not(corpus), ignore = "needs SINEW_CORPUS")]
fn game_clips_take_about_half_of_acls_bytes() {
    let folder = corpus();
    let total = bytes(checked(&folder, "gltf/Crowd67.glb", 1.0, Optimize::Size));
    assert!(total <= ACL_CROWD * 55 / 100, "{total}");
}

#[test]
#[cfg_attr(not(corpus), ignore = "needs SINEW_CORPUS")]
fn capture_takes_about_half_of_acls_bytes() {
    let folder = corpus();
    let size = |name| bytes(checked(&folder, &format!("bvh/{name}.bvh"), CAPTURE_TO_METRES, Optimize::Size));
    let total: u64 = CAPTURE.map(size).iter().sum();
    assert!(total <= ACL_CAPTURE * 55 / 100, "{total}");
}

#[test]
#[cfg_attr(not(corpus), ignore = "needs SINEW_CORPUS")]
fn locomotion_animates_three_rotation_blocks() {
    let folder = corpus();
    let baked = checked(&folder, "gltf/Crowd67.glb", 1.0, Optimize::Speed);
    let pack = Pack::open(&baked.bytes).unwrap();
    let moving = pack.skeleton().layout().moving;
    assert!(moving.scale_blocks == 0 && moving.translation_blocks <= 3, "{moving:?}");
    for clip in pack.clips().take(3) {
        let Some(Keys::Rows(keys)) = clip.keys() else { panic!("not rows") };
        assert_eq!((keys.record.rotations.quantized, keys.record.rotations.float), (3, 0), "{}", clip.name());
    }
}
