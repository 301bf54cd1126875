//! A character whose skeleton is the bones that were found.

use glam::DAffine3;
use sinew_source::{Character, Clip, Joint, Mesh, Motion, Skeleton, SkinJoint, Transform, Warning};

use super::{Solution, tracks};
use crate::VertexAnimation;

/// Each bone is a root, and lies in the middle of what it moves.
pub(super) fn build(
    source: &Character,
    mut meshes: Vec<Mesh>,
    shapes: &VertexAnimation,
    solution: &Solution,
    warnings: &mut Vec<Warning>,
) -> Character {
    let joint = |(bone, &translation)| {
        Joint::new(format!("bone{bone}"), None, Transform { translation, ..Transform::IDENTITY })
    };
    let mut character =
        Character::new(Skeleton::new(solution.centres.iter().enumerate().map(joint).collect()));
    let binds: Vec<DAffine3> = character.skeleton.rest_model();
    let mut frames: &[Vec<DAffine3>] = &solution.motion;
    for take in &shapes.takes {
        let own: &[Vec<DAffine3>];
        (own, frames) = frames.split_at(take.times.len());
        let mut clip = Clip::new(&take.name, &character.skeleton, take.times[own.len() - 1]);
        for (bone, joint) in clip.joints.iter_mut().enumerate() {
            *joint = tracks(&take.times, own.iter().map(|frame| frame[bone] * binds[bone]));
        }
        let is_origin = |it: &&Clip| it.name == clip.name && (it.duration - clip.duration).abs() < 1e-9;
        if let Some(origin) = source.clips.iter().find(is_origin) {
            (clip.duration, clip.looping, clip.source_start) =
                (origin.duration, origin.looping, origin.source_start);
            // Contacts name feet, which the new skeleton doesn't have.
            clip.motion = Motion { contacts: Vec::new(), ..origin.motion.clone() };
        }
        character.clips.push(clip);
    }
    let unplayed: usize = (meshes.iter().flat_map(|mesh| &mesh.morphs))
        .filter(|morph| {
            source.drivers.is_empty() && source.clips.iter().all(|it| it.curves[morph.curve].is_none())
        })
        .count();
    if unplayed > 0 {
        let warning = Warning::new(format!("morph targets that no clip animates are left out: {unplayed}"));
        warnings.push(warning.with_help("a kept skeleton keeps them"));
    }
    meshes.iter_mut().for_each(|mesh| mesh.morphs.clear());
    let bound =
        |(bone, bind): (usize, &DAffine3)| SkinJoint { joint: Some(bone), inverse_bind: bind.inverse() };
    solution.apply(&mut meshes, &Vec::from_iter(binds.iter().enumerate().map(bound)));
    character.meshes = meshes;
    character
}
