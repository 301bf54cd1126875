//! Stripping joints, and masks.

use sinew_tests::fixture::matrix_error;
use sinew_tools::source::Character;

use super::{humanoid, world};

fn names(character: &Character) -> Vec<&str> {
    character.skeleton.joints.iter().map(|joint| joint.name.as_str()).collect()
}

#[test]
fn kept_joints_move_as_they_did() {
    let whole: Character = humanoid("");
    let stripped: Character = humanoid("skeleton.strip = ['Hips', 'Spine?', '*Hand/**', 'LeftLeg', '*_End']");
    assert_eq!(stripped.skeleton.joints.len(), 67 - 1 - 2 - 40 - 1 - 3);
    let sources: Vec<usize> =
        names(&stripped).iter().map(|name| whole.skeleton.find_joint(name).unwrap()).collect();
    for (ours, theirs) in stripped.clips.iter().zip(&whole.clips) {
        for time in [0.0, 0.2, 0.5] {
            let expected = world(&whole.skeleton, theirs, time);
            let expected = Vec::from_iter(sources.iter().map(|&joint| expected[joint]));
            assert!(matrix_error(&world(&stripped.skeleton, ours, time), &expected) < 1e-9);
        }
    }
    let rest = whole.skeleton.rest_model();
    assert!(
        matrix_error(&stripped.skeleton.rest_model(), &Vec::from_iter(sources.iter().map(|&it| rest[it])))
            < 1e-12
    );
    assert_eq!(stripped.masks[0].joints, Vec::from_iter(sources.iter().map(|&it| whole.masks[0].joints[it])));
    sinew_tests::fixture::baked(&stripped);
}

#[test]
fn keeping_a_joint_keeps_those_above_it() {
    let character: Character = humanoid("[skeleton]\nkeep = ['LeftLeg', 'Neck']\nstrip = 'Spine1'");
    assert_eq!(names(&character), ["Hips", "Spine", "Spine2", "Neck", "LeftUpLeg", "LeftLeg"]);
}

#[test]
fn masks_fade_in_down_a_subtree_and_inner_settings_win() {
    let Character { skeleton, masks, .. } = humanoid(
        "[masks.upper_body]
        subtrees = { LeftArm = 0, Spine = 1 }
        falloff = 3
        joints = { '*Eye' = 0.1 }
        [masks.hands]
        subtrees = '*Hand'",
    );
    let weights = |mask: usize, names: &str| -> Vec<f64> {
        names.split(' ').map(|name| masks[mask].joints[skeleton.find_joint(name).unwrap()]).collect()
    };
    assert_eq!(masks.len(), 2);
    assert_eq!(
        weights(0, "Hips Spine Spine1 Spine2 Neck RightHand LeftFoot"),
        [0.0, 0.25, 0.5, 0.75, 1.0, 1.0, 0.0]
    );
    assert_eq!(
        weights(0, "LeftArm LeftForeArm LeftHand LeftHandThumb1 LeftEye"),
        [0.75, 0.5, 0.25, 0.0, 0.1]
    );
    assert_eq!(weights(1, "LeftForeArm LeftHand RightHandPinky4"), [0.0, 1.0, 1.0]);
}
