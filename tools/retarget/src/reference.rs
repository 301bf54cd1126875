//! The pose that a skeleton's rotations are measured from.

use glam::{DAffine3, DVec3};
use sinew_source::{Character, Skeleton, Transform};

use super::figure::Figure;
use super::map;

/// The pose that the skin was bound in. It is the rest pose if that is the same, or nothing is bound.
pub fn bind_pose(skeleton: &Skeleton) -> Vec<Transform> {
    let rest: Vec<Transform> = skeleton.rest_pose().joints;
    let Some(space) = skin_space(skeleton) else { return rest };
    let (mut pose, mut model) = (Vec::<Transform>::new(), Vec::<DAffine3>::new());
    for joint in &skeleton.joints {
        let above: DAffine3 = joint.parent.map_or(DAffine3::IDENTITY, |parent| model[parent]);
        let bound = joint.inverse_bind.map(|inverse| above.inverse() * space * inverse.inverse());
        let bound =
            bound.filter(DAffine3::is_finite).map(|it| Transform::from_affine_like(it, joint.rest.scale));
        // A joint of another size belongs to a skin with a space of its own.
        let bound = bound.filter(|it| (it.scale / joint.rest.scale).abs_diff_eq(DVec3::ONE, 0.2));
        let local: Transform = bound.map_or(joint.rest, |it| Transform { scale: joint.rest.scale, ..it });
        model.push(above * local.to_affine());
        pose.push(local);
    }
    let at_rest: Vec<DAffine3> = skeleton.rest_model();
    let size: f64 =
        at_rest.iter().map(|it| it.translation.distance(at_rest[0].translation)).fold(0.0, f64::max);
    let agrees = |joint: usize| {
        model[joint].translation.distance(at_rest[joint].translation) <= 1e-4 * size
            && pose[joint].rotation.dot(rest[joint].rotation).abs() > 1.0 - 1e-7
    };
    if (0..rest.len()).all(agrees) { rest } else { pose }
}

/// From the skin's space to model space. Files don't say, but it is usually the scene's space or that
/// of a node above the joints. Failing those, the top joint is taken to rest as it was bound.
fn skin_space(skeleton: &Skeleton) -> Option<DAffine3> {
    let bound = (0..skeleton.joints.len()).filter(|&joint| skeleton.joints[joint].inverse_bind.is_some());
    let top: usize = bound.rev().max_by_key(|&joint| skeleton.subtree(joint).len())?;
    let rest: Vec<DAffine3> = skeleton.rest_model();
    let unmoved: DAffine3 = rest[top] * skeleton.joints[top].inverse_bind?;
    let is_bound_so = |joint: usize| {
        skeleton.joints[joint].inverse_bind.is_none_or(|it| (rest[joint] * it).abs_diff_eq(unmoved, 1e-3))
    };
    if (0..rest.len()).all(is_bound_so) {
        return None;
    }
    let is_like = |space: &DAffine3| {
        let up: DVec3 = (unmoved * space.inverse()).transform_vector3(DVec3::Y);
        (up.length() - 1.0).abs() < 0.1 && up.y > 0.7
    };
    let mut spaces = [DAffine3::IDENTITY].into_iter().chain(skeleton.chain(top).skip(1).map(|it| rest[it]));
    Some(spaces.find(is_like).unwrap_or(unmoved))
}

/// The straightest pose of the clips, for a humanoid that stands in them but not at rest. Some BVH
/// files lay every bone along one axis, and leave the rest to the keys.
pub fn standing_pose(character: &Character) -> Option<Vec<Transform>> {
    const SAMPLES: usize = 256;
    let skeleton: &Skeleton = &character.skeleton;
    let at_rest = Figure::new(skeleton, bind_pose(skeleton));
    let body = map::by_names(&at_rest);
    let stands = |figure: &Figure| body.is_humanoid(figure) && body.up(figure) == DVec3::Y;
    if !body.missing().is_empty() || stands(&at_rest) {
        return None;
    }
    let each: usize = SAMPLES.div_ceil(character.clips.len().max(1));
    let poses = character.clips.iter().flat_map(|clip| {
        (0..each).map(move |sample| clip.sample(skeleton, clip.duration * sample as f64 / each as f64).joints)
    });
    let standing: Vec<Figure> = poses.map(|pose| Figure::new(skeleton, pose)).filter(stands).collect();
    let merit = |figure: &Figure| body.rise(figure).y - body.asymmetry(figure);
    let best = standing.iter().max_by(|a, b| merit(a).total_cmp(&merit(b)))?;
    (2 * standing.len() > each * character.clips.len()).then(|| best.local().to_vec())
}
