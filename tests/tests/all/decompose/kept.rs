//! Weights for a given skeleton, and helper bones.

use glam::{DAffine3, DQuat, DVec3};
use sinew_tests::fixture::baked;
use sinew_tools::rigging::decompose::{Bones, DecomposeOptions};
use sinew_tools::source::{
    Character, Contact, Curve, Delta, Influence, Joint, Mask, Morph, Shape, SkinJoint, Skinning, Track,
    Transform,
};

use super::{arm, checked, options, rms_error, shapes_of};

fn kept(helpers: usize) -> DecomposeOptions {
    DecomposeOptions::new(Bones::Kept { helpers })
}

fn weight_of(influences: &[Influence], joint: usize) -> f64 {
    influences.iter().filter(|it| it.joint == joint).map(|it| it.weight).sum()
}

#[test]
fn the_weights_of_an_unskinned_mesh_are_recovered() {
    let truth: Character = arm(Skinning::Linear);
    let mut character: Character = truth.clone();
    (character.meshes[0].influences, character.meshes[0].skin) = (Vec::new(), vec![SkinJoint::rigid(None)]);
    let (found, error) = checked(&character, &shapes_of(&truth), &kept(0));
    assert!(error < 1e-5, "{error}");
    assert_eq!(found.character.clips, truth.clips);
    // The tip moves as the hand does, and only its distance rules it out.
    let pairs = found.character.meshes[0].influences.iter().zip(&truth.meshes[0].influences);
    for (vertex, (ours, theirs)) in pairs.enumerate().take(super::AROUND * (super::RINGS - 1)) {
        let apart = |joint: usize| (weight_of(ours, joint) - weight_of(theirs, joint)).abs();
        assert!((0..4).all(|joint| apart(joint) < 0.02), "vertex {vertex}: {ours:?} for {theirs:?}");
    }
}

#[test]
fn joints_that_move_as_one_share_weight_as_they_did() {
    let mut character: Character = arm(Skinning::Linear);
    character.meshes[0].influences[140] =
        vec![Influence { joint: 2, weight: 0.3 }, Influence { joint: 3, weight: 0.7 }];
    let shapes = shapes_of(&character);
    let (found, _) = checked(&character, &shapes, &kept(0));
    assert!((weight_of(&found.character.meshes[0].influences[140], 3) - 0.7).abs() < 1e-6);
    let (rigid, _) =
        checked(&character, &shapes, &options(Bones::Kept { helpers: 0 }, |it| it.influences = 1));
    assert_eq!(rigid.character.meshes[0].influences[140][0].joint, 3);
}

#[test]
fn a_rest_pose_that_is_bent_and_scaled_changes_nothing() {
    let mut character: Character = arm(Skinning::Linear);
    let binds: Vec<DAffine3> = character.meshes[0].skin.iter().map(|it| it.inverse_bind).collect();
    character.skeleton.joints.iter_mut().zip(binds).for_each(|(joint, bind)| joint.inverse_bind = Some(bind));
    character.skeleton.joints[0].rest.scale = DVec3::splat(0.01);
    character.skeleton.joints[1].rest.rotation = DQuat::from_rotation_x(1.5);
    let shapes = shapes_of(&character);
    assert!(checked(&character, &shapes, &kept(0)).1 < 1e-5);
    assert!(checked(&character, &shapes, &DecomposeOptions::new(Bones::New(3))).1 < 1e-4);
    character.meshes[0].skinning = Skinning::DualQuaternion;
    assert_eq!(checked(&character, &shapes_of(&character), &kept(2)).0.new_bones, 2);
}

#[test]
fn helpers_make_up_what_linear_skinning_loses() {
    let mut character: Character = arm(Skinning::DualQuaternion);
    character.skeleton.joints.push(Joint::new("helper0", None, Transform::IDENTITY));
    character.clips.iter_mut().for_each(|clip| clip.joints.push(Default::default()));
    character.clips[0].motion.contacts.push(Contact { joint: 4, start: 0.0, end: 0.1 });
    character.masks.push(Mask {
        name: "hand".into(),
        joints: vec![0.0, 0.5, 1.0, 1.0, 0.0],
        curves: Vec::new(),
    });
    let shapes = shapes_of(&character);
    let (before, weights_only) = (rms_error(&character, &shapes), checked(&character, &shapes, &kept(0)).0);
    let (found, _) = checked(&character, &shapes, &kept(4));
    assert!(
        weights_only.rms_error <= before && found.rms_error < 0.4 * before,
        "{} for {before}",
        found.rms_error
    );

    let (ours, skeleton) = (&found.character, &found.character.skeleton);
    assert_eq!(skeleton.joints.len(), 9);
    for (old, joint) in character.skeleton.joints.iter().enumerate() {
        let new: usize = skeleton.find_joint(&joint.name).unwrap();
        assert_eq!(
            ours.clips[1].model_matrix(skeleton, new, 0.3),
            character.clips[1].model_matrix(&character.skeleton, old, 0.3)
        );
        assert_eq!(ours.masks[0].joints[new], character.masks[0].joints[old]);
    }
    assert_eq!(Some(ours.clips[0].motion.contacts[0].joint), skeleton.find_joint("helper0"));
    baked(ours);
}

#[test]
fn helpers_ride_on_their_parents_in_clips_that_had_no_shapes() {
    let character: Character = arm(Skinning::DualQuaternion);
    let mut twisting: Character = character.clone();
    twisting.clips.remove(0);
    let (found, _) = checked(&character, &shapes_of(&twisting), &kept(2));
    assert!(rms_error(&found.character, &shapes_of(&character)) < 0.02 * found.diagonal);
}

#[test]
fn morph_targets_that_played_are_replaced_and_the_others_kept() {
    let mut character: Character = arm(Skinning::Linear);
    for name in ["bulge", "spare"] {
        let curve: usize = character.add_curve(Curve::new(name, 0.0));
        let deltas = (16..32).map(|vertex| Delta { vertex, position: DVec3::X * 0.2, ..Delta::default() });
        character.meshes[0]
            .morphs
            .push(Morph { curve, shapes: vec![Shape { weight: 1.0, deltas: deltas.collect() }] });
    }
    character.clips[0].curves[0] = Some(Track::linear([0.0, 0.6], vec![0.0, 1.0]));
    let (found, error) = checked(&character, &shapes_of(&character), &kept(1));
    assert!(error < 1e-4, "{error}");
    assert_eq!(found.character.meshes[0].morphs, character.meshes[0].morphs[1..]);
    assert!(found.warnings[0].cause.contains("replaced by the weights: 1"), "{:?}", found.warnings);
    baked(&found.character);
}
