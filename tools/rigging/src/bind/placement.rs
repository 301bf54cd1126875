//! Which meshes are bound, and the pose in which the skeleton lies within them.

use glam::{DAffine3, DVec3};
use sinew_source::{Character, Mesh, Skeleton};

/// The meshes that have no weights and aren't props in a joint's hand. Failing that, those that have
/// weights; and failing that, all.
pub(super) fn default_meshes(character: &Character) -> Vec<usize> {
    let Character { skeleton, meshes, .. } = character;
    let is_prop = |mesh: &Mesh| {
        let bound = |&joint: &usize| skeleton.joints[joint].inverse_bind.is_some();
        // The nodes above a skeleton may be in its skin too, and carry all of it.
        let carries_all = |joint: usize| skeleton.subtree(joint).len() == skeleton.subtree(0).len();
        mesh.skin[0].joint.is_some_and(|it| !carries_all(it) && skeleton.chain(it).any(|it| bound(&it)))
    };
    let those = |wanted: &dyn Fn(&Mesh) -> bool| {
        Some(Vec::from_iter((0..meshes.len()).filter(|&mesh| wanted(&meshes[mesh]))))
            .filter(|it| !it.is_empty())
    };
    those(&|mesh| !is_skinned(mesh) && !is_prop(mesh))
        .or_else(|| those(&is_skinned))
        .unwrap_or_else(|| (0..meshes.len()).collect())
}

pub(super) fn is_skinned(mesh: &Mesh) -> bool {
    let mut joints = mesh.influences.iter().flatten().map(|influence| influence.joint);
    joints.next().is_some_and(|first| joints.any(|joint| joint != first))
}

/// Joints and meshes in one space.
pub(super) struct Placement {
    /// The matrix of each joint.
    pub joints: Vec<DAffine3>,
    /// From each chosen mesh's own space.
    pub meshes: Vec<DAffine3>,
}

impl Placement {
    /// The likeliest first. A file whose weights were stripped may still hold the pose that it was bound
    /// in, and that needn't be its rest pose.
    pub fn candidates(skeleton: &Skeleton, meshes: &[&Mesh]) -> Vec<Self> {
        let carried = |joints: Vec<DAffine3>| {
            let place = |mesh: &&Mesh| {
                let first = mesh.influences.iter().flatten().next().map_or(0, |influence| influence.joint);
                mesh.skin[first].matrix(&joints)
            };
            Self { meshes: meshes.iter().map(place).collect(), joints }
        };
        let Some(bound) = bind_pose(skeleton) else { return vec![carried(skeleton.rest_model())] };
        if meshes.iter().any(|mesh| is_skinned(mesh)) {
            return vec![carried(bound)];
        }
        let unmoved = Self { joints: bound, meshes: vec![DAffine3::IDENTITY; meshes.len()] };
        vec![carried(skeleton.rest_model()), unmoved]
    }

    pub fn vertices(&self, meshes: &[&Mesh]) -> Vec<DVec3> {
        let placed = meshes.iter().zip(&self.meshes);
        placed.flat_map(|(mesh, place)| mesh.positions.iter().map(|&it| place.transform_point3(it))).collect()
    }
}

/// Joints that no skin names keep their place beside those that one does.
fn bind_pose(skeleton: &Skeleton) -> Option<Vec<DAffine3>> {
    let given =
        |joint: usize| Some(skeleton.joints[joint].inverse_bind?.inverse()).filter(|it| it.is_finite());
    let first: usize = (0..skeleton.joints.len()).find(|&joint| given(joint).is_some())?;
    let from_rest: DAffine3 = given(first)? * skeleton.rest_model()[first].inverse();
    let mut pose: Vec<DAffine3> = Vec::new();
    for (index, joint) in skeleton.joints.iter().enumerate() {
        let above: DAffine3 = joint.parent.map_or(from_rest, |parent| pose[parent]);
        pose.push(given(index).unwrap_or(above * joint.rest.to_affine()));
    }
    Some(pose).filter(|pose| pose.iter().all(|matrix| matrix.is_finite()))
}
