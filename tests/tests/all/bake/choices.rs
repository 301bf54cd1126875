//! What the baker decides: time lines, lanes, and what it leaves out.

use std::sync::{Arc, Mutex};

use glam::{DAffine3, DQuat, DVec3};
use sinew_formats::records::{Keys, Part};
use sinew_runtime::{Backend, Pack};
use sinew_tests::reference::{Pose, matrix};
use sinew_tools::bake::{Optimize, Progress, bake};
use sinew_tools::builtin;
use sinew_tools::source::{Character, Clip, ClipKind, Interpolation, Mask};

use super::judge::{assert_follows, sample};
use super::{ENCODINGS, baked, chain, frames, keyed, options, sway};

fn frame_times(character: &Character) -> Vec<f64> {
    Pack::open(&baked(character, Optimize::Speed).bytes).unwrap().clip(0).unwrap().frame_times().collect()
}

fn moving(character: &Character) -> Part {
    Pack::open(&baked(character, Optimize::Speed).bytes).unwrap().skeleton().layout().moving
}

#[test]
fn a_key_on_every_frame_keeps_its_rate_even_with_times_in_f32() {
    let times: Vec<f64> = frames(500, 24.0).into_iter().map(|time| f64::from(time as f32)).collect();
    let mut character = chain(2, times[499]);
    character.clips[0].joints[0].rotation = keyed(&times, sway);
    let baked = baked(&character, Optimize::Speed);
    let pack = Pack::open(&baked.bytes).unwrap();
    let record = pack.clip(0).unwrap().record();
    assert!(record.frame_count == 500 && (record.frame_rate - 24.0).abs() < 1e-4, "{record:?}");
    assert_follows(&character, &baked.bytes, &times);
}

#[test]
fn steps_and_uneven_keys_become_exactly_their_frames() {
    let mut character = chain(2, 1.0);
    character.clips[0].joints[0].translation = keyed(&[0.1, 0.37, 0.9], |time| DVec3::X * time * time);
    assert_eq!(frame_times(&character), [0.0, 0.1, 0.37, 0.9, 1.0]);
    character.clips[0].joints[0].translation.as_mut().unwrap().interpolation = Interpolation::Step;
    assert_eq!(frame_times(&character), [0.0, 0.1, 0.37, 0.37, 0.9, 0.9, 1.0]);
}

#[test]
fn a_cubic_gets_frames_only_where_it_bends() {
    let mut character = chain(1, 2.0);
    let mut track = keyed(&[0.0, 1.0, 2.0], |time| DVec3::X * time.min(1.0)).unwrap();
    track.interpolation = Interpolation::Cubic(vec![[DVec3::ZERO; 2]; 3]);
    character.clips[0].joints[0].translation = Some(track);
    let times = frame_times(&character);
    assert!(times.len() > 50 && times.ends_with(&[1.0, 2.0]), "{times:?}");
}

#[test]
fn a_key_at_a_billion_seconds_is_one_frame() {
    let mut character = chain(1, 1e9);
    character.clips[0].joints[0].translation =
        keyed(&[0.0, 1.0 / 30.0, 1e9], |time| DVec3::X * time.min(1.0));
    assert_eq!(frame_times(&character).len(), 3);
}

#[test]
fn noise_costs_nothing() {
    let (mut character, times) = (chain(10, 1.0), frames(31, 30.0));
    character.skeleton.joints[3].rest.scale = DVec3::splat(1.000_000_1);
    for tracks in &mut character.clips[0].joints {
        tracks.translation = keyed(&times, |time| DVec3::new(1e-7 * (40.0 * time).sin(), 0.2, 0.0));
        tracks.scale = keyed(&times, |time| DVec3::splat(1.0 + 1e-7 * (30.0 * time).cos()));
    }
    assert_eq!((moving(&character), frame_times(&character)), (Part::default(), vec![0.0]));
    let baked = baked(&character, Optimize::Speed);
    let rest = Pose::rest(Pack::open(&baked.bytes).unwrap().skeleton());
    assert!(rest.joints.iter().all(|joint| joint.scale == DVec3::ONE));
}

#[test]
fn tiny_offsets_stay_at_rest_as_far_as_their_measured_sum_allows() {
    let (mut character, times) = (chain(12, 1.0), frames(31, 30.0));
    character.clips[0].joints[0].rotation = keyed(&times, sway);
    for (signs, blocks) in [([1.0, -1.0], 0), ([1.0, 1.0], 2)] {
        for (tracks, sign) in character.clips[0].joints.iter_mut().zip(signs.iter().cycle()) {
            tracks.translation = keyed(&[0.0], |_| DVec3::new(sign * 2e-5, 0.2, 0.0));
        }
        assert_eq!(moving(&character).translation_blocks, blocks);
        assert_follows(&character, &baked(&character, Optimize::Speed).bytes, &times);
    }
}

#[test]
fn joints_that_move_in_the_same_clips_share_blocks() {
    let (mut character, times) = (chain(24, 1.0), frames(31, 30.0));
    character.clips = (0..3).map(|clip| Clip::new(format!("{clip}"), &character.skeleton, 1.0)).collect();
    (0..24).for_each(|joint| character.clips[joint % 3].joints[joint].rotation = keyed(&times, sway));
    let baked = baked(&character, Optimize::Speed);
    for clip in Pack::open(&baked.bytes).unwrap().clips() {
        let Some(Keys::Rows(keys)) = clip.keys() else { panic!("not rows") };
        assert_eq!(keys.record.rotations.constant, 2);
    }
}

#[test]
fn a_joint_that_holds_still_in_mesh_space_under_a_turning_parent_moves() {
    let (mut character, times) = (chain(9, 1.0), frames(31, 30.0));
    let clip = &mut character.clips[0];
    clip.kind = ClipKind::MeshAdditive(clip.sample(&character.skeleton, 0.0));
    clip.joints[0].rotation = keyed(&times, DQuat::from_rotation_z);
    clip.joints[8].rotation = keyed(&times, |time| DQuat::from_rotation_z(-time));
    assert_eq!(moving(&character).rotation_blocks, 2);
}

#[test]
fn a_pack_keeps_names_binds_and_masks() {
    let mut character = chain(2, 0.0);
    let bind = DAffine3::from_translation(DVec3::new(1.0, 2.0, 3.0));
    character.skeleton.joints[0].inverse_bind = Some(bind);
    character.masks.push(Mask { name: "tip".into(), joints: vec![0.25, 1.0], curves: Vec::new() });
    let baked = baked(&character, Optimize::Speed);
    let pack = Pack::open(&baked.bytes).unwrap();

    let joints: Vec<_> = pack.skeleton().joints().collect();
    let binds = joints.iter().map(|joint| matrix(&sinew_runtime::Matrix3x4(*joint.inverse_bind)));
    let of_rest = DAffine3::from_translation(DVec3::Y * -0.4);
    assert!(binds.zip([bind, of_rest]).all(|(got, wanted)| got.abs_diff_eq(wanted, 1e-7)));
    assert_eq!((joints[1].name, joints[1].parent), ("j1", Some(0)));
    let weights: &[f32] = bytemuck::cast_slice(pack.mask(pack.find_mask("tip").unwrap()).unwrap().rows());
    let records = pack.skeleton().joint_records();
    assert_eq!([records[0].rotation, records[1].scale].map(|at| weights[at as usize]), [0.25, 1.0]);
}

#[test]
fn a_clip_is_as_large_as_it_says() {
    for optimize in ENCODINGS {
        let mut character = builtin::character();
        let content = |character: &Character| -> u64 {
            Pack::open(&baked(character, optimize).bytes).unwrap().sections().iter().map(|it| it.size).sum()
        };
        character.clips.truncate(1);
        let before = content(&character);
        character.clips.push(character.clips[0].clone());
        character.clips[1].name = "again".into();
        assert_eq!(content(&character) - before, baked(&character, optimize).clips[1].bytes);
    }
}

#[test]
fn any_number_of_threads_gives_the_same_bytes() {
    let character = builtin::character();
    for optimize in ENCODINGS {
        let [one, five] = [1, 5].map(|threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| baked(&character, optimize).bytes)
        });
        assert!(one == five);
    }
}

#[test]
fn back_ends_unpack_the_same() {
    let baked = baked(&builtin::character(), Optimize::Size);
    let pack = Pack::open(&baked.bytes).unwrap();
    for (clip, time) in (0..4).flat_map(|clip| frames(100, 47.0).into_iter().map(move |time| (clip, time))) {
        let [best, portable] = [Backend::detect(), Backend::PORTABLE].map(|it| sample(&pack, clip, time, it));
        assert!(best.distance(&portable) < 1e-6);
    }
}

#[test]
fn progress_rises_to_its_total() {
    let seen: Arc<Mutex<Vec<Progress>>> = Arc::default();
    let mut options = options(Optimize::Speed);
    let list = seen.clone();
    options.progress = Some(Arc::new(move |progress| list.lock().unwrap().push(progress)));
    bake(&builtin::character(), &options).unwrap();
    let seen = seen.lock().unwrap();
    assert!(seen.len() > 4 && seen.is_sorted_by_key(|progress| progress.done));
    assert_eq!(seen[seen.len() - 1].done, seen[0].total);
}
