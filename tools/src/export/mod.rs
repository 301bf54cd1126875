//! Turns a pack back into a GLB, with the poses that the runtime decodes from it.

mod animation;
mod channel;
mod document;
mod meshes;
mod nodes;
mod targets;

use sinew_runtime::{Clip, ClipKind, Kernels, LocalPose, Pack, Playback, Skeleton};

use crate::{Error, Result};
use document::Document;

/// The skeleton, meshes and clips of `pack` as a binary glTF file.
///
/// Joint `n` is node `n`. An additive clip is written as it looks on the rest pose, and every clip
/// with the results of the drivers.
///
/// # Errors
/// If the result would be larger than a GLB can be.
pub fn to_glb(pack: &Pack) -> Result<Vec<u8>> {
    let mut document = Document::new();
    let channels = nodes::write(pack, &mut document)?;
    for clip in pack.clips() {
        animation::write(pack, clip, &channels, &mut document)
            .map_err(|error| error.at(format!("clip {:?}", clip.name())))?;
    }
    document.into_glb()
}

/// What `clip` looks like by itself: an additive one is added to the rest pose.
pub(crate) fn whole_pose(
    skeleton: &Skeleton,
    clip: Clip,
    time: f64,
) -> Result<LocalPose, sinew_runtime::Error> {
    let kernels = Kernels::new(skeleton);
    let (mut pose, mut sampled) = (LocalPose::new(skeleton), LocalPose::new(skeleton));
    kernels.sample(clip, time, Playback::Clamp, &mut sampled)?;
    match clip.kind() {
        ClipKind::Additive => kernels.add(&mut pose, &sampled, 1.0, None)?,
        ClipKind::MeshAdditive => kernels.add_in_mesh_space(&mut pose, &sampled, 1.0, None)?,
        _ => pose = sampled,
    }
    Ok(pose)
}

/// What `clip`, or else the rest pose, looks like by itself once the `held` curves are set and the
/// drivers have run.
pub(crate) fn driven_pose(
    pack: &Pack,
    clip: Option<Clip>,
    time: f64,
    held: &[(usize, f32)],
) -> Result<LocalPose, sinew_runtime::Error> {
    let skeleton: &Skeleton = pack.skeleton();
    let mut pose =
        clip.map_or_else(|| Ok(LocalPose::new(skeleton)), |clip| whole_pose(skeleton, clip, time))?;
    held.iter().try_for_each(|&(curve, value)| pose.set_curve(skeleton, curve, value))?;
    Kernels::new(skeleton).drive(pack, &mut pose)?;
    Ok(pose)
}

fn too_large() -> Error {
    Error::new("the result would be over the 4 GiB that a GLB can hold")
}
