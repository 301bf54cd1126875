//! The last gate of every import: no NaN, infinity or absurd number gets past it.

use glam::{DQuat, DVec3};
use sinew_source::limits::MAX_MAGNITUDE;
use sinew_source::{Character, Clip, Error, Interpolation, Result, Skeleton, Track};

pub(super) fn values(character: &Character) -> Result<()> {
    for joint in &character.skeleton.joints {
        let at = |error: Error, what: &str| error.at(format!("joint {:?}, {what}", joint.name));
        let rest = joint.rest;
        let parts = [&rest.translation.to_array()[..], &rest.rotation.to_array(), &rest.scale.to_array()];
        numbers(parts.concat()).map_err(|error| at(error, "rest pose"))?;
        numbers(joint.inverse_bind.iter().flat_map(|matrix| matrix.to_cols_array()))
            .map_err(|error| at(error, "bind pose"))?;
    }
    for curve in &character.skeleton.curves {
        numbers([curve.rest]).map_err(|error| error.at(format!("curve {:?}", curve.name)))?;
    }
    character.meshes.iter().try_for_each(|mesh| mesh.check(&character.skeleton))?;
    (character.clips.iter()).try_for_each(|clip| {
        clip_keys(clip, &character.skeleton).map_err(|error| error.at(format!("clip {:?}", clip.name)))
    })
}

fn clip_keys(clip: &Clip, skeleton: &Skeleton) -> Result<()> {
    for (joint, tracks) in skeleton.joints.iter().zip(&clip.joints) {
        let at = |error: Error, what: &str| error.at(format!("{what} of {:?}", joint.name));
        keys(&tracks.translation, |key: DVec3| key.to_array()).map_err(|error| at(error, "translation"))?;
        keys(&tracks.rotation, |key: DQuat| key.to_array()).map_err(|error| at(error, "rotation"))?;
        keys(&tracks.scale, |key: DVec3| key.to_array()).map_err(|error| at(error, "scale"))?;
    }
    skeleton.curves.iter().zip(&clip.curves).try_for_each(|(curve, track)| {
        keys(track, |key: f64| [key]).map_err(|error| error.at(format!("curve {:?}", curve.name)))
    })
}

fn keys<T: Copy, const N: usize>(track: &Option<Track<T>>, parts: impl Fn(T) -> [f64; N]) -> Result<()> {
    let Some(track) = track else { return Ok(()) };
    for (key, &value) in track.values.iter().enumerate() {
        let tangents: &[T] = match &track.interpolation {
            Interpolation::Cubic(tangents) => &tangents[key],
            _ => &[],
        };
        numbers(parts(value).into_iter().chain(tangents.iter().copied().flat_map(&parts)))
            .map_err(|error| error.at(format!("key {key}")))?;
    }
    Ok(())
}

fn numbers(numbers: impl IntoIterator<Item = f64>) -> Result<()> {
    match numbers.into_iter().find(|number| number.is_nan() || number.abs() > MAX_MAGNITUDE) {
        Some(number) if number.is_nan() => Err(Error::new("a value is NaN")),
        Some(number) => {
            Err(Error::new(format!("the value {number:e} is past the limit of {MAX_MAGNITUDE:e}")))
        }
        None => Ok(()),
    }
}
