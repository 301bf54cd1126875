//! Adding a joint.

use crate::{Character, ClipKind, Joint, JointTracks};

/// Makes `joint` its parent's last child, which no clip moves yet, and returns its index. It keeps the clips, masks,
/// meshes, colliders and simulations right. So add joints before a graph, IK or drivers refer to any.
pub fn insert_joint(character: &mut Character, joint: Joint) -> usize {
    let skeleton = &mut character.skeleton;
    let place: usize = joint.parent.map_or(skeleton.joints.len(), |parent| skeleton.subtree(parent).end);
    let shift = |index: &mut usize| *index += usize::from(*index >= place);
    for clip in &mut character.clips {
        clip.joints.insert(place, JointTracks::default());
        clip.motion.contacts.iter_mut().for_each(|contact| shift(&mut contact.joint));
        if let ClipKind::Additive(reference) | ClipKind::MeshAdditive(reference) = &mut clip.kind {
            reference.joints.insert(place, joint.rest);
        }
    }
    for mask in &mut character.masks {
        mask.joints.insert(place, joint.parent.map_or(0.0, |parent| mask.joints[parent]));
    }
    character.meshes.iter_mut().flat_map(|mesh| &mut mesh.skin).flat_map(|it| &mut it.joint).for_each(shift);
    character.dynamics.colliders.iter_mut().flat_map(|it| &mut it.joint).for_each(shift);
    for simulation in &mut character.dynamics.simulations {
        simulation.bones.iter_mut().for_each(|bone| shift(&mut bone.joint));
        simulation
            .points
            .iter_mut()
            .flat_map(|it| &mut it.anchors)
            .flat_map(|it| &mut it.joint)
            .for_each(shift);
    }
    skeleton.joints.iter_mut().flat_map(|it| &mut it.parent).for_each(shift);
    skeleton.joints.insert(place, joint);
    place
}
