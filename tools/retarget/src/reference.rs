//! The pose that a skeleton's rotations are measured from.

use glam::{DAffine3, DVec3};
use sinew_source::{Character, Joint, Skeleton, Transform};

use super::calibrate::Moments;
use super::figure::Figure;
use super::{Plan, PlanOptions, map};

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

/// A pose in which a humanoid stands in a T and looks ahead, found from how it moves in its clips. It is `None` if its
/// bind or rest pose will do. A BVH file's zero pose can be anything: some lay every bone along one axis.
pub fn standing_pose(character: &Character) -> Option<Vec<Transform>> {
    let skeleton: &Skeleton = &character.skeleton;
    let at_rest = Figure::new(skeleton, bind_pose(skeleton));
    let is_capture: bool = is_capture(skeleton);
    if stands(&at_rest) && !is_capture {
        return None;
    }
    let moments = Moments::new(character, &at_rest)?;
    let found: Figure = moments.t_pose();
    let is_sound: bool = stands(&at_rest) && moments.is_like(&at_rest, &found);
    let mut figure: Figure = if is_sound { at_rest } else { found };
    let is_levelled: bool = is_capture && moments.level_head(&mut figure);
    (is_levelled || !is_sound).then(|| figure.into_local())
}

/// The standing poses of a source and a target. Skeletons with the same axes get the same rotations, since what is
/// guessed from two sets of clips would differ.
pub(super) fn standing_poses(source: &Character, target: &Character) -> [Option<Vec<Transform>>; 2] {
    let (from, to) = (&source.skeleton, &target.skeleton);
    let is_same = |(from, to): (&Joint, &Joint)| {
        let [a, b] = [from, to].map(|it| it.rest.translation.normalize_or_zero());
        from.name == to.name && from.parent == to.parent && (from.parent.is_none() || a.distance(b) < 0.3)
    };
    if from.joints.len() != to.joints.len() || !from.joints.iter().zip(&to.joints).all(is_same) {
        // A copy of a skeleton takes its motion as it is, with a head that looks up too.
        let is_copy: bool = stands(&Figure::new(from, bind_pose(from)))
            && Plan::new(from, to, &PlanOptions::default()).is_ok_and(|plan| plan.same_build);
        return if is_copy { [None, None] } else { [source, target].map(standing_pose) };
    }
    let [source_stands, target_stands] = [from, to].map(|it| stands(&Figure::new(it, bind_pose(it))));
    let pose: Option<Vec<Transform>> = if source_stands { None } else { standing_pose(source) };
    let borrowed = pose.as_ref().filter(|_| !target_stands).map(|pose| {
        let place = |(own, joint): (&Transform, &Joint)| Transform { rotation: own.rotation, ..joint.rest };
        pose.iter().zip(&to.joints).map(place).collect()
    });
    [pose, borrowed]
}

/// Whether the skeleton has no skin to vouch for its rest pose, and that pose is only what is left with no rotations.
fn is_capture(skeleton: &Skeleton) -> bool {
    let is_bare = |joint: &Joint| {
        joint.inverse_bind.is_none() && (joint.parent.is_none() || joint.rest.rotation.is_near_identity())
    };
    skeleton.joints.iter().all(is_bare)
}

fn stands(figure: &Figure) -> bool {
    let (body, _) = map::identify(figure);
    body.is_humanoid(figure) && body.up(figure) == DVec3::Y
}
