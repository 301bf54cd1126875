//! Which meshes and joints are bound, and what is refused.

use sinew_tests::lesser;
use sinew_tools::source::{Joint, Transform};

use super::*;

fn with(change: impl FnOnce(&mut BindOptions)) -> BindOptions {
    let mut options = BindOptions::default();
    change(&mut options);
    options
}

#[test]
fn a_root_on_the_floor_and_controls_move_nothing() {
    let mut character: Character = stripped(&builtin::character());
    character.clips.clear();
    let joints: &mut Vec<Joint> = &mut character.skeleton.joints;
    joints.iter_mut().for_each(|joint| joint.parent = Some(joint.parent.map_or(0, |parent| parent + 1)));
    joints.insert(0, Joint::new("base", None, Transform::IDENTITY));
    let in_shin = Transform { translation: DVec3::new(0.11, 0.3, 0.0), ..Transform::IDENTITY };
    joints.push(Joint::new("kneeIK.l", Some(0), in_shin));
    let last: usize = joints.len() - 1;
    let (_, report) = bound_with(character.clone(), &BindOptions::default());
    assert!(!report.joints.contains(&0) && !report.joints.contains(&last) && report.joints.contains(&1));
    let (_, report) = bound_with(character, &with(|it| it.joints = Some(vec![1, last])));
    assert_eq!(report.joints, [1, last]);
}

#[test]
fn excluded_fingers_go_to_the_hand_and_smoothness_widens_joints() {
    let character: Character = stripped(&builtin::character());
    let hand: usize = character.skeleton.find_joint("LeftHand").unwrap();
    let fingers: Vec<usize> = character.skeleton.subtree(hand).skip(1).collect();
    let options = with(|it| (it.exclude, it.influences) = (fingers.clone(), 2));
    let (ours, report) = bound_with(character.clone(), &options);
    assert!(fingers.iter().all(|finger| !report.joints.contains(finger)));
    let weights = ours.meshes[0].positions.iter().zip(weights_below(&ours, "LeftHand"));
    assert!(weights.filter(|(at, _)| at.x > 0.84).map(|it| it.1).reduce(lesser).unwrap() > 0.99);

    let blended = [0.3, 1.0, 3.0].map(|smoothness| {
        let (ours, _) = bound_with(character.clone(), &with(|it| it.smoothness = smoothness));
        weights_below(&ours, "LeftLeg").iter().map(|weight| weight * (1.0 - weight)).sum::<f64>()
    });
    assert!(blended.is_sorted_by(|a, b| a < b), "{blended:?}");
}

#[test]
fn only_the_mesh_without_weights_is_bound() {
    let mut character: Character = builtin::character();
    character.skeleton.joints[0].inverse_bind = Some(character.skeleton.rest_model()[0].inverse());
    let [mut coat, mut sword] = [(); 2].map(|()| stripped(&character).meshes.remove(0));
    (coat.name, sword.name) = ("coat".into(), "sword".into());
    sword.skin = vec![SkinJoint::rigid(character.skeleton.find_joint("LeftHand"))];
    character.meshes.extend([coat, sword]);
    let (ours, report) = bound_with(character.clone(), &BindOptions::default());
    assert_eq!(report.meshes, [1]);
    assert!([0, 2].iter().all(|&mesh| ours.meshes[mesh] == character.meshes[mesh]));
}

#[test]
fn a_skeleton_outside_the_mesh_is_a_warning() {
    let mut character: Character = stripped(&builtin::character());
    character.meshes[0].transform(DAffine3::from_translation(DVec3::Z * 3.0));
    let (_, report) = bound_with(character, &BindOptions::default());
    assert!(report.warnings[0].to_string().contains("same pose, unit and axes"));
}

#[test]
fn bad_input_is_refused_and_changes_nothing() {
    type Change = fn(&mut Character, &mut BindOptions);
    let cases: [(Change, &str); 8] = [
        (|it, _| it.meshes.clear(), "no mesh"),
        (|it, _| it.meshes[0].positions.fill(DVec3::X), "no triangle with an area"),
        (
            |it, _| it.meshes[0].positions.iter_mut().for_each(|at| *at *= DVec3::Y),
            "no triangle with an area",
        ),
        (|it, _| it.meshes[0].triangles[3][0] = 1 << 20, "triangle 3"),
        (|it, _| it.skeleton.joints[5].rest.scale = DVec3::ZERO, "joint \"Head\": it is scaled to nothing"),
        (|_, it| it.joints = Some(Vec::new()), "no joint is left"),
        (|_, it| it.influences = 0, "1 to 8 influences"),
        (|_, it| it.smoothness = f64::NAN, "smoothness"),
    ];
    for (change, words) in cases {
        let (mut character, mut options) = (stripped(&builtin::character()), BindOptions::default());
        change(&mut character, &mut options);
        let before: Character = character.clone();
        let message: String = bind(&mut character, &options, &|_, _| ()).unwrap_err().to_string();
        assert!(message.contains(words) && character == before, "{message}");
    }
}
