//! Hanging helper bones into a kept skeleton.

use glam::{DAffine3, DMat3, DVec3};
use sinew_source::edit::insert_joint;
use sinew_source::names::make_unique;
use sinew_source::{Character, Joint, JointTracks, Transform, Warning};

use super::kept::Kept;
use super::{Solution, tracks};
use crate::VertexAnimation;

/// The skeleton, clips and masks. What else a rig file gives is tied to the old joints' numbers.
pub(super) fn without_rules(source: &Character, warnings: &mut Vec<Warning>) -> Character {
    let mut character = Character::new(source.skeleton.clone());
    (character.clips, character.masks) = (source.clips.clone(), source.masks.clone());
    if (Character { meshes: Vec::new(), ..source.clone() }) != character {
        let warning =
            Warning::new("with helpers, only the skeleton, the clips, the masks and the meshes are kept");
        warnings.push(
            warning.with_help("for a graph, IK or drivers, write a GLB and make that the rig file's source"),
        );
    }
    character
}

/// Adds the solution's new bones, and returns the joint of every bone.
pub(super) fn add(
    character: &mut Character,
    kept: &Kept,
    bind: &[DAffine3],
    shapes: &VertexAnimation,
    solution: &Solution,
) -> Vec<usize> {
    let mut joints: Vec<usize> = kept.joints.clone();
    let mut names: Vec<String> = character.skeleton.joints.iter().map(|joint| joint.name.clone()).collect();
    names.extend((0..solution.centres.len() - joints.len()).map(|helper| format!("helper{helper}")));
    make_unique(&mut names);
    for (bone, name) in (joints.len()..).zip(names.split_off(bind.len())) {
        let carrier: Option<usize> = carrier(kept, bind, solution, bone);
        let above = |model: &[DAffine3]| carrier.map_or(DAffine3::IDENTITY, |it| model[kept.joints[it]]);
        let own_bind = DAffine3 { translation: solution.centres[bone], ..above(bind) };
        let translation: DVec3 = above(bind).inverse().transform_point3(own_bind.translation);
        let mut joint =
            Joint::new(name, carrier.map(|it| joints[it]), Transform { translation, ..Transform::IDENTITY });
        joint.inverse_bind = Some(own_bind.inverse());
        let place: usize = insert_joint(character, joint);
        joints.iter_mut().for_each(|joint| *joint += usize::from(*joint >= place));
        joints.push(place);

        let frames = kept.model.iter().zip(&solution.motion);
        let mut local = frames.map(|(model, motion)| above(model).inverse() * motion[bone] * own_bind);
        for take in &shapes.takes {
            let keys: JointTracks = tracks(&take.times, local.by_ref().take(take.times.len()));
            if let Some(clip) = character.clips.iter_mut().find(|clip| clip.name == take.name) {
                clip.joints[place] = keys;
            }
        }
    }
    joints
}

/// The kept bone that takes the helper's vertices nearest to where the helper does. It carries the
/// helper in clips that had no shapes. One that stretches unevenly would shear it.
fn carrier(kept: &Kept, bind: &[DAffine3], solution: &Solution, helper: usize) -> Option<usize> {
    let is_even = |matrix: &DAffine3| {
        let square: DMat3 = matrix.matrix3.transpose() * matrix.matrix3;
        (square * square.x_axis.x.recip()).abs_diff_eq(DMat3::IDENTITY, 1e-4)
    };
    let may_carry = |bone: &usize| {
        let mut poses = kept.model.iter().map(Vec::as_slice).chain([bind]);
        poses.all(|model| is_even(&model[kept.joints[*bone]]))
    };
    let moved =
        solution.weights.iter().zip(&solution.rest).filter(|it| it.0.iter().any(|it| it.joint == helper));
    let moved: Vec<DVec3> = moved.map(|it| *it.1).collect();
    let probes = moved.iter().step_by(moved.len().div_ceil(16).max(1));
    let apart = |bone: usize| {
        let in_frame = |motion: &Vec<DAffine3>| -> f64 {
            let gap =
                |&it: &DVec3| motion[bone].transform_point3(it).distance(motion[helper].transform_point3(it));
            probes.clone().map(gap).sum()
        };
        // Among joints that move as one, the nearest.
        let distance: f64 = bind[kept.joints[bone]].translation.distance(solution.centres[helper]);
        (
            solution.motion.iter().map(in_frame).sum::<f64>() / solution.motion.len() as f64
                + 1e-3 * distance,
            bone,
        )
    };
    (0..kept.joints.len()).filter(may_carry).map(apart).min_by(|a, b| a.0.total_cmp(&b.0)).map(|it| it.1)
}
