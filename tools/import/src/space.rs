//! Changes of unit.

use glam::{DAffine3, DVec3};

use sinew_source::Character;

/// Multiplies every length, leaving the joints' scales as they are.
pub(super) fn scale_lengths(character: &mut Character, factor: f64) {
    for joint in &mut character.skeleton.joints {
        joint.rest.translation *= factor;
        if let Some(inverse_bind) = &mut joint.inverse_bind {
            inverse_bind.translation *= factor;
        }
    }
    for mesh in character.meshes.iter_mut().filter(|_| factor != 1.0) {
        mesh.transform(DAffine3::from_scale(DVec3::splat(factor)));
        mesh.skin.iter_mut().for_each(|bound| bound.inverse_bind.translation *= factor);
    }
    let tracks = character.clips.iter_mut().flat_map(|clip| &mut clip.joints);
    for translation in tracks.filter_map(|tracks| tracks.translation.as_mut()) {
        translation.map_linear(|key| key * factor);
    }
}
