//! Checks that a pack's meshes come out where they should, which its hash can't tell.

use glam::{Affine3A, Vec3, Vec3A};
use sinew_runtime::{Clip, Kernels, Matrix3x4, Mesh, Pack};
use sinew_source::{Error, Result};

use crate::evaluate::{deform, driven_pose};

/// How many of a clip's frames are looked at, and at how many of those every vertex is deformed.
const POSES: usize = 256;
const DEFORMED_POSES: usize = 4;
/// The share of a mesh's size that rounding may move its vertices by.
const MOST_ROUNDING: f32 = 5e-4;

/// A mesh, measured as it is stored.
struct Measured<'a> {
    mesh: Mesh<'a>,
    /// From the origin to the furthest vertex.
    reach: f32,
    /// From the first vertex to the furthest.
    extent: f32,
}

impl<'a> Measured<'a> {
    fn new(mesh: Mesh<'a>) -> Self {
        let positions = || mesh.vertices().iter().map(|vertex| Vec3::from(vertex.position));
        let furthest_from = |point: Vec3| positions().map(|it| it.distance(point)).fold(0.0, f32::max);
        Self { mesh, reach: furthest_from(Vec3::ZERO), extent: positions().next().map_or(0.0, furthest_from) }
    }
}

/// Poses every mesh at rest and through every clip.
///
/// # Errors
/// If a vertex isn't finite, or a joint magnifies the rounding of the stored vertices until it shows.
pub fn check_vertices(pack: &Pack) -> Result<()> {
    let meshes: Vec<Measured> = pack.meshes().map(Measured::new).collect();
    for clip in [None].into_iter().chain(pack.clips().map(Some)).filter(|_| !meshes.is_empty()) {
        let frames: usize = clip.map_or(1, |clip| clip.frame_count());
        let times =
            clip.into_iter().flat_map(|clip| clip.frame_times()).step_by(frames.div_ceil(POSES).max(1));
        let times: Vec<f64> = times.chain([clip.map_or(0.0, |clip| clip.duration())]).collect();
        for (index, &time) in times.iter().rev().enumerate() {
            let deforms: bool = index % times.len().div_ceil(DEFORMED_POSES) == 0;
            check_pose(pack, &meshes, clip, time, deforms).map_err(|error| {
                error
                    .at(clip
                        .map_or("at rest".into(), |clip| format!("clip {:?} at {time:.3} s", clip.name())))
            })?;
        }
    }
    Ok(())
}

fn check_pose(pack: &Pack, meshes: &[Measured], clip: Option<Clip>, time: f64, deforms: bool) -> Result<()> {
    let (skeleton, pose) = (pack.skeleton(), driven_pose(pack, clip, time, &[])?);
    let mut model = vec![Matrix3x4::IDENTITY; skeleton.joint_count()];
    Kernels::new(skeleton).local_to_model(&pose, &mut model)?;
    for &Measured { mesh, reach, extent } in meshes {
        let in_mesh = |cause: String| Error::new(cause).at(format!("mesh {:?}", mesh.name()));
        for bound in mesh.skin() {
            let joint: Affine3A = bound.joint.map_or(Affine3A::IDENTITY, |joint| model[joint].into());
            let matrix: Affine3A = joint * Affine3A::from(Matrix3x4(*bound.inverse_bind));
            let magnification: f32 = (matrix.matrix3.abs() * Vec3A::ONE).max_element();
            let rounding: f32 = f32::EPSILON * reach * magnification;
            // Where the mesh lands, measured by its joint's place and by its own size there.
            let size: f32 = joint.translation.length() + extent * magnification;
            if rounding > MOST_ROUNDING * size {
                return Err(in_mesh(format!(
                    "its vertices are stored too coarsely, and are off by up to {rounding:.3e}"
                ))
                .with_help("it was shrunk to almost nothing at rest: bake the pack again"));
            }
        }
        if deforms {
            let points = deform(mesh, &model, pose.curves(skeleton)?)?;
            if let Some(vertex) = points.iter().position(|point| !point[0].is_finite()) {
                return Err(in_mesh(format!("vertex {vertex} isn't finite")));
            }
        }
    }
    Ok(())
}
