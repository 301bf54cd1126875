//! Removing joints.

use glam::{DAffine3, DVec3};

use crate::dynamics::SimulationKind;
use crate::join::join;
use crate::{
    Character, Clip, Contact, Driver, Error, Joint, Mask, Motion, Result, Skeleton, Transform, Warning,
};

/// Leaves only the joints for which `kept` is true. Each moves in model space as it did, with the
/// motion of the stripped joints above it folded into its own. Warns where that takes shear, which
/// a joint can't hold.
///
/// # Errors
/// If no joint is kept, a clip is additive, or the character has more
/// than clips, masks, meshes, spring bones and expressions of curves: strip first.
pub fn strip_joints(character: &mut Character, kept: impl Fn(usize) -> bool) -> Result<Vec<Warning>> {
    let old: &Skeleton = &character.skeleton;
    let kept_joints: Vec<usize> = (0..old.joints.len()).filter(|&joint| kept(joint)).collect();
    if kept_joints.is_empty() {
        return Err(Error::new("that leaves no joints"));
    }
    let Character { graph, ik, particles, drivers, live_retarget, dynamics, .. } = &*character;
    let is_rigged = graph.is_some()
        || live_retarget.is_some()
        || !(particles.is_empty() && character.fluids.is_empty())
        || !(character.ragdoll.bodies.is_empty() && character.bodies.bodies.is_empty())
        || !drivers.iter().all(only_sets_curves);
    let only_springs: bool = dynamics.simulations.iter().all(|it| it.kind == SimulationKind::Springs);
    if is_rigged || *ik != Default::default() || !only_springs {
        return Err(Error::new(
            "joints must be stripped before a graph, IK, drivers or simulations refer to them",
        ));
    }
    let rehung = |&index: &usize| {
        let joint: &Joint = &old.joints[index];
        let between: Vec<usize> = old.chain(index).skip(1).take_while(|&above| !kept(above)).collect();
        let matrix: DAffine3 =
            between.iter().fold(joint.rest.to_affine(), |below, &it| old.joints[it].rest.to_affine() * below);
        Joint {
            parent: old.chain(index).skip(1).find_map(|above| kept_joints.binary_search(&above).ok()),
            rest: if between.is_empty() {
                joint.rest
            } else {
                Transform::from_affine_like(matrix, joint.rest.scale)
            },
            ..joint.clone()
        }
    };
    let mut stripped =
        Character::new(Skeleton { joints: kept_joints.iter().map(rehung).collect(), ..old.clone() });
    let mut poses = Character::new(old.clone());
    poses.clips = character.clips.iter().map(|it| Clip { motion: Motion::default(), ..it.clone() }).collect();
    join(&mut stripped, &poses)?;
    for (clip, own) in stripped.clips.iter_mut().zip(&character.clips) {
        let moved = |it: &Contact| Some(Contact { joint: kept_joints.binary_search(&it.joint).ok()?, ..*it });
        let contacts: Vec<Contact> = own.motion.contacts.iter().filter_map(moved).collect();
        clip.motion = Motion { contacts, ..own.motion.clone() };
    }
    let narrowed = |mask: &Mask| Mask {
        joints: kept_joints.iter().map(|&it| mask.joints[it]).collect(),
        ..mask.clone()
    };
    stripped.masks = character.masks.iter().map(narrowed).collect();

    let shears =
        |&joint: &usize| !kept(joint) && stretches(character, joint) && old.subtree(joint).any(&kept);
    let warning = |joint: usize| {
        let name: &str = &old.joints[joint].name;
        Warning::new(format!("{name:?} has an uneven scale, so the joints below it may lose their shear"))
    };
    let warnings: Vec<Warning> = (0..old.joints.len()).filter(shears).map(warning).collect();
    character
        .meshes
        .iter_mut()
        .for_each(|mesh| mesh.keep_joints(old, |it| kept_joints.binary_search(&it).ok()));
    character.dynamics.keep_joints(old, |it| kept_joints.binary_search(&it).ok());
    (character.skeleton, character.clips, character.masks) =
        (stripped.skeleton, stripped.clips, stripped.masks);
    Ok(warnings)
}

fn only_sets_curves(driver: &Driver) -> bool {
    matches!(driver, Driver::Expressions(all) if all.iter().all(|(_, effect)| effect.joints.is_empty()))
}

fn stretches(character: &Character, joint: usize) -> bool {
    let is_uneven = |scale: &DVec3| scale.abs().min_element() < 0.9999 * scale.abs().max_element();
    let tracks = character.clips.iter().flat_map(|clip| &clip.joints[joint].scale);
    tracks
        .flat_map(|track| &track.values)
        .chain([&character.skeleton.joints[joint].rest.scale])
        .any(is_uneven)
}
