//! Keys on a grid are a capture at that rate, whatever is missing.

use glam::{DQuat, DVec3};
use proptest::prelude::*;
use serde_json::json;
use sinew_tests::{corpus, seeded};
use sinew_tools::bake::{BakeOptions, bake};
use sinew_tools::import::{ImportOptions, load_all};
use sinew_tools::rig::{self, RigOptions};
use sinew_tools::source::frames::FrameGrid;
use sinew_tools::source::{Character, Clip, Joint, Skeleton, Track, Transform};

use super::fbx::animated;
use super::fbx_file::CUBIC;
use super::gltf_file::Gltf;
use super::{import, model};

fn frames(character: &Character) -> usize {
    let baked = bake(character, &BakeOptions::default()).unwrap();
    assert_eq!(baked.warnings, []);
    baked.clips.iter().map(|clip| clip.frames).sum()
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn the_rate_is_found_with_most_keys_gone(rate in 20.0..240.0_f64, kept in prop::collection::vec(prop::bool::weighted(0.4), 300)) {
        let is_kept = |&frame: &usize| kept[frame] || frame == 0 || frame == 299;
        let keys: Vec<f64> = (0..300).filter(is_kept).map(|frame| f64::from((frame as f64 / rate) as f32)).collect();
        let grid = FrameGrid::of_capture(&keys).unwrap();
        prop_assert!(grid.times.len() == 300 && (grid.rate / rate - 1.0).abs() < 1e-6);
    }
}

#[test]
fn an_fbx_capture_keeps_its_frames_at_any_stated_rate() {
    let all = |rate: u32| {
        (0..=rate).map(move |frame| (f64::from(frame) / f64::from(rate), f64::from(frame * frame % 50)))
    };
    let dropped: Vec<(f64, f64)> = all(60)
        .enumerate()
        .filter(|(frame, _)| frame % 7 != 3 && !(20..30).contains(frame))
        .map(|it| it.1)
        .collect();
    for (keys, rate) in [(dropped, 60), (all(15).collect(), 30)] {
        let character: Character =
            import("a.fbx", animated("", "Lcl Rotation", CUBIC, &keys).text()).character;
        assert_eq!(character.clips[0].frame_rate().map(f64::round), Some(rate.into()));
        assert_eq!(frames(&character), rate as usize + 1);
    }
}

#[test]
#[cfg_attr(not(corpus), ignore = "needs SINEW_CORPUS")]
fn real_captures_keep_their_frames() {
    let corpus = corpus();
    for (files, wanted) in
        [(&["fbx/pab_arnaud.fbx", "fbx/pab_run.fbx"][..], 21), (&["locomotion/Run1.fbx"], 2909)]
    {
        let paths: Vec<_> = files.iter().map(|file| corpus.join("data").join(file)).collect();
        assert_eq!(frames(&load_all(&paths, &ImportOptions::default()).unwrap().character), wanted);
    }
}

/// A tree of joints, each with `keys` at times of its own.
fn keyed_apart(joints: usize, keys: usize) -> Character {
    let rest = Transform { translation: DVec3::Y * 0.1, ..Transform::IDENTITY };
    let mut tree: Vec<Joint> = Vec::new();
    (0..joints).for_each(|it| {
        tree.push(Joint::new(format!("j{it}"), (it > 0).then(|| if it % 3 == 1 { 0 } else { it - 1 }), rest))
    });
    let mut character = Character::new(Skeleton::new(tree));
    let mut clip = Clip::new("a", &character.skeleton, 2.0);
    for (joint, tracks) in clip.joints.iter_mut().enumerate() {
        let time = |key: usize| {
            2.0 * (key as f64 + ((joint * keys + key) as f64 * 0.618_033_988_7).fract()) / keys as f64
        };
        let times: Vec<f64> = (0..keys).map(time).collect();
        let values = times
            .iter()
            .map(|time| DQuat::from_rotation_x(0.2 * (3.0 * time + joint as f64).sin()))
            .collect();
        tracks.rotation = Some(Track::linear(times, values));
    }
    character.clips.push(clip);
    character
}

#[test]
fn tracks_keyed_apart_share_frames_and_hold_the_tolerance_at_every_key() {
    let character: Character = keyed_apart(150, 20);
    let baked = bake(&character, &BakeOptions::default()).unwrap();
    assert!(baked.clips[0].frames < 150 * 20 / 2, "{} frames", baked.clips[0].frames);
    let pack = sinew_runtime::Pack::open(&baked.bytes).unwrap();
    let back: Character = import("a.glb", sinew_tools::export::to_glb(&pack).unwrap()).character;
    for (joint, tracks) in character.clips[0].joints.iter().enumerate() {
        for &time in tracks.rotation.as_ref().unwrap().times.iter() {
            let [got, want] = [&back, &character].map(|it| {
                it.clips[0].model_matrix(&it.skeleton, joint, time).transform_point3(DVec3::Y * 0.03)
            });
            assert!(got.distance(want) < 1e-4, "joint {joint} at {time}");
        }
    }
}

#[test]
fn a_clip_past_the_limit_is_refused_before_any_stage_of_the_work() {
    let options = BakeOptions {
        progress: Some(std::sync::Arc::new(|_| panic!("work was done"))),
        ..Default::default()
    };
    assert!(bake(&keyed_apart(6000, 20), &options).unwrap_err().to_string().contains("the limit is 8"));
}

#[test]
fn a_loop_starts_at_its_first_key_and_its_events_stay_on_their_poses() {
    let mut file = Gltf::new(json!([{"name": "A"}]));
    file.animate(
        0,
        "translation",
        "LINEAR",
        &[0.25, 0.75, 1.25],
        &[0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 0.0],
    );
    let fbx =
        animated("", "Lcl Translation", super::fbx_file::LINEAR, &[(0.25, 0.0), (0.75, 1.0), (1.0, 0.0)]);
    for (name, text, duration) in [("a.gltf", file.text(), 1.0), ("a.fbx", fbx.text(), 0.75)] {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join(name), text).unwrap();
        let mut options = RigOptions::default();
        options.source_dir = Some(folder.path().into());
        let rig = format!(
            "sources = ['{name}']\n[clips.'*']\nloop = true\nevents = [{{ name = 'top', time = 0.75 }}]"
        );
        let character: Character = rig::parse(&rig, &options).unwrap().character;
        assert!((character.clips[0].duration - duration).abs() < 1e-9);
        assert!((model(&character, 0, 0.1, "A").translation.x - 0.2).abs() < 1e-9);
        assert!((character.clips[0].motion.events[0].time - 0.5).abs() < 1e-9);
    }
}
