//! Changes of unit and of axes.

use glam::{DAffine3, DQuat, DVec3};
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

/// Turns the character by whole quarter turns, as if it had been made that way round: each joint's own
/// axes turn too, so a joint that had no rotation still has none.
pub(super) fn change_axes(character: &mut Character, turn: DQuat) {
    let matrix = DAffine3::from_cols_array(&DAffine3::from_quat(turn).to_cols_array().map(f64::round));
    let vector = |vector: DVec3| matrix.matrix3 * vector;
    let rotation = |rotation: DQuat| DQuat::from_vec4(vector(rotation.xyz()).extend(rotation.w));
    let scale = |scale: DVec3| matrix.matrix3.abs() * scale;
    let affine = |own: DAffine3| matrix * own * matrix.inverse();
    for joint in &mut character.skeleton.joints {
        let rest = &mut joint.rest;
        (rest.translation, rest.rotation, rest.scale) =
            (vector(rest.translation), rotation(rest.rotation), scale(rest.scale));
        joint.inverse_bind = joint.inverse_bind.map(affine);
    }
    for mesh in &mut character.meshes {
        mesh.transform(matrix);
        mesh.skin.iter_mut().for_each(|bound| bound.inverse_bind = affine(bound.inverse_bind));
    }
    for tracks in character.clips.iter_mut().flat_map(|clip| &mut clip.joints) {
        tracks.translation.iter_mut().for_each(|track| track.map_linear(vector));
        tracks.rotation.iter_mut().for_each(|track| track.map_linear(rotation));
        tracks.scale.iter_mut().for_each(|track| track.map_linear(scale));
    }
}
