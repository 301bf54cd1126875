//! The generated humanoid moves as a person does, and is the same everywhere.

use glam::{DAffine3, DVec3};
use sinew_tests::greater;
use sinew_tools::builtin::{self, RUN_SPEED, WALK_SPEED};
use sinew_tools::source::{Character, Clip};

fn clip<'a>(character: &'a Character, name: &str) -> &'a Clip {
    character.clips.iter().find(|clip| clip.name == name).unwrap()
}

/// The model matrices at every key.
fn frames(character: &Character, clip: &Clip) -> Vec<Vec<DAffine3>> {
    let pose = |key: u32| clip.sample(&character.skeleton, f64::from(key) / 30.0).joints;
    (0..=(clip.duration * 30.0).round() as u32)
        .map(|key| character.skeleton.local_to_model(&pose(key)))
        .collect()
}

/// The heel and the sole under the toes of one foot, at every key.
fn sole(character: &Character, name: &str, side: &str) -> Vec<[DVec3; 2]> {
    let joint = |name: &str| character.skeleton.find_joint(&format!("{side}{name}")).unwrap();
    let points = [(joint("Foot"), DVec3::new(0.0, -0.08, -0.05)), (joint("Toe_End"), DVec3::Y * -0.02)];
    let place = |model: &Vec<DAffine3>| points.map(|(joint, point)| model[joint].transform_point3(point));
    frames(character, clip(character, name)).iter().map(place).collect()
}

fn touches(point: DVec3) -> bool {
    point.y.abs() < 1e-9
}

#[test]
fn it_has_the_documented_joints_clips_and_mask() {
    let character = builtin::character();
    assert_eq!(character.skeleton.joints.len(), 67);
    assert!(character.clips.iter().map(|clip| &clip.name).eq(["idle", "walk", "run", "wave"]));
    let weight = |name| character.masks[0].joints[character.skeleton.find_joint(name).unwrap()];
    assert_eq!(character.masks[0].name, "upper_body");
    assert_eq!(["Hips", "LeftFoot", "Head", "RightHandPinky4"].map(weight), [0.0, 0.0, 1.0, 1.0]);
}

#[test]
fn clips_close_and_no_joint_jumps() {
    let character = builtin::character();
    for clip in &character.clips {
        assert!(clip.looping);
        for (joint, tracks) in character.skeleton.joints.iter().zip(&clip.joints) {
            let Some(track) = &tracks.rotation else { continue };
            assert_eq!(track.values.first(), track.values.last());
            let step = track.values.windows(2).map(|keys| keys[0].angle_between(keys[1])).fold(0.0, greater);
            assert!(step.to_degrees() < 36.0, "{} of {} turns {}", joint.name, clip.name, step.to_degrees());
        }
    }
}

#[test]
fn feet_move_with_the_ground_and_never_sink() {
    let character = builtin::character();
    for (name, speed) in [("idle", 0.0), ("wave", 0.0), ("walk", WALK_SPEED), ("run", RUN_SPEED)] {
        for side in ["Left", "Right"] {
            let sole = sole(&character, name, side);
            let mut planted = 0;
            for (key, pair) in sole.windows(2).enumerate() {
                for (from, to) in pair[0].into_iter().zip(pair[1]) {
                    assert!(to.y > -1e-9, "{name} sinks to {} after key {key}", to.y);
                    if touches(from) && touches(to) {
                        assert!(
                            (to - from).abs_diff_eq(DVec3::Z * -speed / 30.0, 1e-9),
                            "{name} slides at {key}"
                        );
                        planted += 1;
                    }
                }
            }
            assert!(planted > sole.len() / 4, "{name} is planted for {planted} keys");
        }
    }
}

#[test]
fn only_the_run_leaves_the_ground() {
    let character = builtin::character();
    let keys_in_flight = |name| {
        let both = sole(&character, name, "Left").into_iter().zip(sole(&character, name, "Right"));
        both.filter(|(left, right)| !left.iter().chain(right).copied().any(touches)).count()
    };
    assert_eq!(keys_in_flight("walk"), 0);
    assert!(keys_in_flight("run") >= 4);
}

/// Frozen packs and pinned hashes are made from this character, on every platform.
#[test]
fn its_keys_are_the_same_to_the_bit_everywhere() {
    let character = builtin::character();
    let numbers = character.clips.iter().flat_map(|clip| &clip.joints).flat_map(|tracks| {
        let translations = tracks.translation.iter().flat_map(|track| &track.values);
        let rotations = tracks.rotation.iter().flat_map(|track| &track.values);
        translations.flat_map(DVec3::to_array).chain(rotations.flat_map(|key| key.to_array()))
    });
    let hash = numbers
        .fold(0u64, |hash, number| (hash ^ number.to_bits()).wrapping_mul(0x100_0000_01b3).rotate_left(29));
    assert_eq!(hash, 2123928548175212742);
}
