//! One pose or one mesh of a pack, through the runtime's kernels, in memory of its own.

use glam::{Affine3A, Vec3};
use sinew_runtime::{
    Clip, ClipKind, Deformer, Kernels, LocalPose, Matrix3x4, Mesh, Pack, Playback, PosedMesh, Row,
    Simulation, Skeleton, VertexLayout, VertexStream,
};
use sinew_source::Result;

/// A position and a normal.
pub type Point = [Vec3; 2];

/// What `clip` looks like by itself: an additive one is added to the rest pose.
fn whole_pose(skeleton: &Skeleton, clip: Clip, time: f64) -> Result<LocalPose, sinew_runtime::Error> {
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
pub fn driven_pose(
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

/// Every vertex of `mesh` in one pose.
pub fn deform(mesh: Mesh, model: &[Matrix3x4], curves: &[f32]) -> Result<Vec<Point>> {
    drape(mesh, model, curves, &[], Affine3A::IDENTITY)
}

/// The same, given the simulations that move the mesh, each with its points, and their character's transform.
pub fn drape(
    mesh: Mesh,
    model: &[Matrix3x4],
    curves: &[f32],
    simulated: &[(Simulation, &[[f32; 3]])],
    transform: Affine3A,
) -> Result<Vec<Point>> {
    let deformer = Deformer::new(mesh);
    let mut scratch = vec![Row::default(); deformer.scratch_rows()];
    let mut vertices = vec![[[0.0f32; 3]; 2]; mesh.vertex_count()];
    let stream =
        VertexStream { bytes: bytemuck::cast_slice_mut(&mut vertices), layout: VertexLayout::default() };
    let mut spare: Vec<Vec<Row>> = Vec::new();
    let posed = draped(deformer.pose(model, curves, &mut scratch)?, simulated, transform, &mut spare)?;
    posed.write(&mut [stream])?;
    Ok(vertices.into_iter().map(|vertex| vertex.map(Vec3::from_array)).collect())
}

/// Has `posed` follow these simulations, each with its points. They are kept in `scratch`.
pub fn draped<'a>(
    posed: PosedMesh<'a>,
    simulated: &[(Simulation<'a>, &[[f32; 3]])],
    transform: Affine3A,
    scratch: &'a mut Vec<Vec<Row>>,
) -> Result<PosedMesh<'a>> {
    *scratch =
        simulated.iter().map(|(simulation, _)| vec![Row::default(); simulation.point_count()]).collect();
    let mut each = simulated.iter().zip(scratch);
    Ok(each
        .try_fold(posed, |posed, (&(it, points), rows)| posed.draped(it, points, transform.into(), rows))?)
}
