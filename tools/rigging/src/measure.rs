//! How far a pack's vertices are from where they should be.

use glam::DVec3;
use rayon::prelude::*;
use sinew_bake::evaluate::{deform, driven_pose};
use sinew_runtime::{Kernels, Matrix3x4, Pack};
use sinew_source::{Error, Result};

use super::VertexAnimation;

/// The distances between the vertices of one clip and those of its take, in the pack's units.
#[derive(Clone, Debug, PartialEq)]
pub struct Deviation {
    /// The take's frames.
    pub frames: usize,
    /// The root of the mean square, over all vertices and frames.
    pub rms: f64,
    /// The largest.
    pub max: f64,
    /// The vertex that has it, counted through all meshes.
    pub worst_vertex: usize,
    /// The take that has it.
    pub worst_take: usize,
    /// When it does.
    pub worst_time: f64,
}

impl Deviation {
    /// That of both sets of frames together.
    #[must_use]
    pub fn and(self, other: Self) -> Self {
        let frames: usize = self.frames + other.frames;
        let squares = |it: &Self| it.rms * it.rms * it.frames as f64;
        let rms: f64 = ((squares(&self) + squares(&other)) / frames as f64).sqrt();
        Self { frames, rms, ..if other.max > self.max { other } else { self } }
    }
}

impl VertexAnimation {
    /// For each take, how far the runtime puts the vertices of `pack` from it, in the clip of its name.
    ///
    /// # Errors
    /// If the pack lacks a clip, or has other vertices.
    pub fn deviations(&self, pack: &Pack) -> Result<Vec<Deviation>> {
        self.check(pack.meshes().map(|mesh| mesh.vertex_count()).sum())?;
        let of_frame = |(&(take, time), wanted): (&(usize, f64), &Vec<DVec3>)| {
            let played: Vec<DVec3> = play(pack, &self.takes[take].name, time)?;
            let squares = played.iter().zip(wanted).map(|(a, b)| a.distance_squared(*b));
            let (worst_vertex, most) =
                squares.clone().enumerate().max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default();
            let rms: f64 = (squares.sum::<f64>() / wanted.len().max(1) as f64).sqrt();
            Ok(Deviation {
                frames: 1,
                rms,
                max: most.sqrt(),
                worst_vertex,
                worst_take: take,
                worst_time: time,
            })
        };
        let moments: Vec<(usize, f64)> = self.moments().collect();
        let frames: Vec<Result<Deviation>> = moments.par_iter().zip(&self.frames).map(of_frame).collect();
        let frames: Vec<Deviation> = frames.into_iter().collect::<Result<_>>()?;
        let takes = frames.chunk_by(|a, b| a.worst_take == b.worst_take);
        Ok(takes.filter_map(|take| take.iter().cloned().reduce(Deviation::and)).collect())
    }
}

fn play(pack: &Pack, name: &str, time: f64) -> Result<Vec<DVec3>> {
    let clip = pack.find_clip(name).and_then(|index| pack.clip(index));
    let clip = clip.ok_or_else(|| Error::new(format!("there is no clip named {name:?}")))?;
    let (skeleton, pose) = (pack.skeleton(), driven_pose(pack, Some(clip), time, &[])?);
    let mut model = vec![Matrix3x4::IDENTITY; skeleton.joint_count()];
    Kernels::new(skeleton).local_to_model(&pose, &mut model)?;
    let mut vertices: Vec<DVec3> = Vec::new();
    for mesh in pack.meshes() {
        let points = deform(mesh, &model, pose.curves(skeleton)?)?;
        vertices.extend(points.iter().map(|point| point[0].as_dvec3()));
    }
    Ok(vertices)
}
