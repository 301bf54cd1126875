//! From a raw take to a clip: its rest frame, its best cycle, its path and its timing.

use std::f64::consts::TAU;

use glam::{DQuat, DVec3};
use sinew_formats::Pack;
use sinew_tests::fixture::{baked, matrix_error};
use sinew_tests::greater;
use sinew_tests::takes::{CYCLE, Take};
use sinew_tools::builtin::WALK_SPEED;
use sinew_tools::rig::{self, Rig, RigOptions};
use sinew_tools::source::{Character, Clip};

use super::{from_corpus, humanoid, try_humanoid, world};

/// The rig of one clip with these `keys`, from `take` saved as a BVH file.
fn try_clip(take: &Take, keys: &str) -> sinew_tools::Result<Rig> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("take.bvh"), take.bvh()).unwrap();
    let mut options = RigOptions::default();
    options.source_dir = Some(folder.path().into());
    rig::parse(&format!("sources = 'take.bvh'\n[clips.take]\n{keys}"), &options)
}

fn clip(take: &Take, keys: &str) -> Character {
    let rig: Rig = try_clip(take, keys).unwrap_or_else(|error| panic!("{error}"));
    assert_eq!(rig.warnings, []);
    rig.character
}

fn pose(it: &Character, time: f64) -> Vec<glam::DAffine3> {
    world(&it.skeleton, &it.clips[0], time)
}

fn frames(clip: &Clip) -> impl Iterator<Item = f64> {
    (0..=(clip.duration * 30.0).round() as u32).map(|frame| f64::from(frame) / 30.0)
}

#[test]
fn a_rest_pose_before_a_capture_is_not_motion() {
    let (clean, raw) = (clip(&Take::WALK, ""), Take { has_rest_frame: true, ..Take::WALK });
    let held: Character = clip(&raw, "events = [{ name = 'mark', frame = 10 }]");
    assert!(matrix_error(&pose(&held, 0.0), &pose(&clean, 1.0 / 30.0)) < 1e-4);
    assert!(matrix_error(&pose(&held, 0.5), &pose(&clean, 0.5)) < 1e-4);
    assert!((held.clips[0].motion.events[0].time - 10.0 / 30.0).abs() < 1e-4);
    // It is still there for those who ask for nothing else.
    let asked: Character = clip(&raw, "frames = [0, 0]");
    assert!(matrix_error(&pose(&asked, 0.0), &pose(&clean, 0.0)) > 0.5);
}

#[test]
fn the_best_cycle_is_one_stride_and_is_straightened() {
    let curved = Take { heading: 1.0, turn_rate: 0.15, ..Take::WALK };
    let straight: Character = clip(&curved, "cycle = true\nstraighten = true\nmarkers = 'feet'");
    let cycle: &Clip = &straight.clips[0];
    assert!(cycle.looping && (cycle.duration - CYCLE).abs() < 0.02, "{}", cycle.duration);
    assert!(cycle.travel_velocity().distance(DVec3::Z * WALK_SPEED) < 0.02, "{}", cycle.travel_velocity());
    assert!(
        cycle.motion.markers.len() == 2
            && cycle.motion.root.as_ref().unwrap().values.iter().all(|it| it.w.abs() < 1e-9)
    );
    let longer: Character = clip(&curved, "cycle = { seconds = [1.5, 3] }\nroot_motion = true");
    assert!((longer.clips[0].duration - 2.0 * CYCLE).abs() < 0.04, "{}", longer.clips[0].duration);
    let none: String = try_clip(&curved, "cycle = { speed = [3, 4] }").unwrap_err().to_string();
    assert!(none.contains("line 3") && none.contains("hold no cycle"), "{none}");
}

#[test]
fn the_root_goes_evenly_and_the_hips_keep_their_sway() {
    let source: Character = clip(&Take::WALK, "");
    let sway = |keys: &str| {
        let it: Character = clip(&Take::WALK, keys);
        let (clip, start) = (&it.clips[0], pose(&source, 0.0)[0] * pose(&it, 0.0)[0].inverse());
        let mut sways = [0.0; 2];
        for time in frames(clip) {
            assert!((start * pose(&it, time)[0]).abs_diff_eq(pose(&source, time)[0], 1e-6));
            let [before, now, after] =
                [-0.25, 0.0, 0.25].map(|by| clip.root_transform(time + by).translation);
            let is_inside: bool = (0.25..clip.duration - 0.25).contains(&time);
            let off_line: DVec3 = if is_inside { now - before.midpoint(after) } else { DVec3::ZERO };
            let in_pose: DVec3 = clip.model_matrix(&it.skeleton, 0, time).translation.with_y(0.0);
            sways = [greater(sways[0], off_line.length()), greater(sways[1], in_pose.length())];
        }
        sways
    };
    let ([root, hips], [raw_root, _]) =
        (sway("root_motion = true"), sway("root_motion = true\nsmooth_root = false"));
    assert!(raw_root > 0.015 && root < 0.1 * raw_root && hips > 0.5 * raw_root, "{root} {hips} {raw_root}");
}

#[test]
fn velocity_from_the_feet_of_a_take_that_travels_is_its_travel() {
    let it: Character = clip(&Take::WALK, "frames = [0, 32]\nloop = true\nvelocity = 'feet'");
    assert!(it.clips[0].travel_velocity().distance(DVec3::Z * WALK_SPEED) < 0.01);
    let [first, last] = [0.0, CYCLE].map(|time| it.clips[0].model_matrix(&it.skeleton, 0, time).translation);
    assert!(first.distance(last) < 1e-3);
    let both: String =
        try_clip(&Take::WALK, "velocity = 'feet'\nroot_motion = false").unwrap_err().to_string();
    assert!(both.contains("`root_motion` is off"), "{both}");
}

#[test]
fn jitter_goes_and_the_motion_stays() {
    let (clean, noisy) = (clip(&Take::WALK, ""), Take { jitter: 0.02, ..Take::WALK });
    let error = |keys: &str| {
        let it: Character = clip(&noisy, keys);
        let hand: usize = it.skeleton.find_joint("LeftHand").unwrap();
        let miss =
            |time: f64| pose(&it, time)[hand].translation.distance(pose(&clean, time)[hand].translation);
        frames(&it.clips[0]).map(miss).sum::<f64>()
    };
    assert!(
        error("remove_jitter = true") < 0.3 * error(""),
        "{} {}",
        error("remove_jitter = true"),
        error("")
    );
}

#[test]
fn a_clip_is_retimed_reversed_and_resampled_with_its_events() {
    let wave =
        |keys: &str| humanoid(&format!("[clips.wave]\nevents = [{{ name = 'hello', frame = 15 }}]\n{keys}"));
    let (plain, length) = (wave(""), wave("").clips[0].duration);
    let duration: String = format!("duration = {}", 2.0 * length);
    for (keys, speed) in
        [("speed = 2", 2.0), (&duration, 0.5), ("reverse = true", -1.0), ("resample = 90", 1.0)]
    {
        let (it, start) = (wave(keys), if speed < 0.0 { length } else { 0.0 });
        assert!((it.clips[0].duration * f64::abs(speed) - length).abs() < 1e-9, "{keys}");
        for time in frames(&it.clips[0]) {
            assert!(
                matrix_error(&pose(&it, time), &pose(&plain, start + speed * time)) < 1e-6,
                "{keys} at {time}"
            );
        }
        let (event, bytes) = (it.clips[0].motion.events[0].time, baked(&it));
        assert!((start + speed * event - 0.5).abs() < 1e-9, "{keys}");
        // The viewer shows this number.
        let numbers = Pack::open(&bytes).unwrap().clip(0).unwrap().frame_numbers().unwrap();
        assert!((numbers.frame_at(event) - 15.0).abs() < 1e-6, "{keys}");
    }
    assert!((wave("resample = 90").clips[0].frame_rate().unwrap() - 90.0).abs() < 1e-6);
    for (keys, cause) in
        [("speed = -1", "reverse = true"), ("speed = 2\nduration = 1", "either"), ("resample = 0", "0.1 to")]
    {
        let error: String = try_humanoid(&format!("[clips.wave]\n{keys}")).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn a_reversed_walk_goes_backwards_on_planted_feet() {
    let it: Character = clip(&Take::WALK, "cycle = true\nstraighten = true\nreverse = true\ncontacts = true");
    assert!(it.clips[0].travel_velocity().distance(DVec3::NEG_Z * WALK_SPEED) < 0.02);
    assert_eq!(it.clips[0].motion.contacts.len(), 2);
    for contact in &it.clips[0].motion.contacts {
        let place = |share: f64| {
            let time: f64 = contact.start + share * (contact.end - contact.start);
            let laps: f64 = (time / it.clips[0].duration).floor() * it.clips[0].duration;
            pose(&it, time - laps)[contact.joint].translation + it.clips[0].travel_velocity() * laps
        };
        assert!(place(0.4).distance(place(0.6)) < 0.01);
    }
}

#[test]
fn a_gait_gives_a_pose_that_stands_on_both_feet() {
    let it: Character = clip(&Take::WALK, "cycle = true\nstand = true");
    let [left, right] =
        ["LeftFoot", "RightFoot"].map(|name| pose(&it, 0.0)[it.skeleton.find_joint(name).unwrap()]);
    assert!((left.translation - right.translation).with_x(0.0).length() < 0.02 && left.translation.y < 0.12);
    assert!(DQuat::from_affine3(&left).angle_between(DQuat::IDENTITY) < TAU / 24.0);
    assert_eq!(it.clips[0].travel_velocity(), DVec3::ZERO);
}

#[test]
#[cfg_attr(not(corpus), ignore = "needs SINEW_CORPUS")]
fn real_captures_lose_their_rest_frames() {
    for file in ["bvh/02_01.bvh", "bvh/49_04.bvh", "locomotion/Walk1.fbx", "locomotion/Acceleration1.fbx"] {
        let it: Character = from_corpus(&sinew_tests::corpus(), &format!("sources = '{file}'"));
        assert!(it.clips[0].lead_in > 0.0, "{file}");
        assert!(matrix_error(&pose(&it, 0.0), &pose(&it, it.clips[0].lead_in)) < 1e-9, "{file}");
    }
}
