//! Turns a pack back into a GLB, with the poses that the runtime decodes from it.

mod animation;
mod channel;
mod document;
mod nodes;

use sinew_runtime::{Clip, ClipKind, Kernels, LocalPose, Pack, Playback, Skeleton};

use crate::{Error, Result};
use document::Document;

/// The skeleton and clips of `pack` as a binary glTF file.
///
/// Joint `n` is node `n`. An additive clip is written as it looks on the rest pose.
///
/// # Errors
/// If the result would be larger than a GLB can be.
pub fn to_glb(pack: &Pack) -> Result<Vec<u8>> {
    let skeleton: &Skeleton = pack.skeleton();
    let mut document = Document::new();
    let channels = nodes::write(skeleton, &mut document)?;
    for clip in pack.clips() {
        animation::write(skeleton, clip, &channels, &mut document)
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

fn too_large() -> Error {
    Error::new("the result would be over the 4 GiB that a GLB can hold")
}
