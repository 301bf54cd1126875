//! A pack's meshes, as the GPU takes them.

use bytemuck::Zeroable;
use glam::Vec3;
use sinew_runtime::{Influences, Mesh, Vertex};
use sinew_tools::render::Solid;
use sinew_tools::{Error, Result};

/// Where a mesh's palettes come from, and what they hold.
#[derive(Clone, Copy, PartialEq)]
pub enum Palettes {
    /// The world's output, as it is.
    Skeleton,
    /// Matrices for the mesh's own skin.
    Matrices,
    DualQuaternions,
    /// One identity matrix, for vertices that the CPU has deformed.
    Identity,
}

/// What a vertex has besides its [`Vertex`].
#[derive(Clone, Copy)]
pub struct Binding {
    pub influences: [Influences; 2],
    /// Linear.
    pub color: [f32; 3],
}

impl Binding {
    pub(super) fn rigid(joint: usize, color: Vec3) -> Self {
        let only = Influences { joints: [joint as u16, 0, 0, 0], weights: [1.0, 0.0, 0.0, 0.0] };
        Self { influences: [only, Zeroable::zeroed()], color: color.into() }
    }
}

#[derive(Default)]
pub struct Geometry {
    pub vertices: Vec<Vertex>,
    pub bindings: Vec<Binding>,
    pub indices: Vec<u32>,
}

/// From slate at 0 to orange at 1.
pub(super) fn mask_color(weight: f32) -> Vec3 {
    Vec3::new(0.06, 0.09, 0.17).lerp(Vec3::new(1.0, 0.3, 0.05), weight)
}

impl Geometry {
    /// For [`Palettes::Identity`].
    pub(super) fn of_solid(solid: &Solid) -> Self {
        let vertex = |&[position, normal]: &[Vec3; 2]| Vertex {
            position: position.into(),
            normal: normal.into(),
            ..Zeroable::zeroed()
        };
        Self {
            vertices: solid.points.iter().map(vertex).collect(),
            bindings: vec![Binding::rigid(0, solid.color); solid.points.len()],
            indices: solid.triangles.as_flattened().to_vec(),
        }
    }

    /// `mask` has a weight for each joint of the skeleton, and colours the mesh in place of its materials.
    pub(super) fn of_mesh(mesh: &Mesh, palettes: Palettes, mask: Option<&[f32]>) -> Result<Self> {
        let mut bindings = vec![Binding::rigid(0, Vec3::ONE); mesh.vertex_count()];
        let sets: usize = (mesh.influences_per_vertex() / 4).max(1);
        for (binding, own) in bindings.iter_mut().zip(mesh.influences().map_err(Error::new)?.chunks(sets)) {
            binding.influences[..own.len()].copy_from_slice(own);
        }
        for primitive in mesh.primitives() {
            let color: [f32; 3] = Vec3::from_slice(&primitive.base_color).into();
            bindings
                .get_mut(primitive.vertices)
                .into_iter()
                .flatten()
                .for_each(|binding| binding.color = color);
        }
        let skin: Vec<Option<usize>> = mesh.skin().map(|it| it.joint).collect();
        let joint_at = |place: u16| skin.get(usize::from(place)).copied().flatten();
        for binding in &mut bindings {
            if let Some(mask) = mask {
                let pulls = binding.influences.iter().flat_map(|it| it.joints.into_iter().zip(it.weights));
                let weight =
                    pulls.map(|(place, weight)| joint_at(place).map_or(0.0, |joint| weight * mask[joint]));
                binding.color = mask_color(weight.sum()).into();
            }
            if palettes == Palettes::Identity {
                *binding = Binding::rigid(0, binding.color.into());
            } else if palettes == Palettes::Skeleton {
                let places = binding.influences.iter_mut().flat_map(|it| &mut it.joints);
                places.for_each(|place| *place = joint_at(*place).unwrap_or(0) as u16);
            }
        }
        let indices: Vec<u32> = mesh.indices().map_err(Error::new)?.to_vec();
        Ok(Self { vertices: mesh.vertices().to_vec(), bindings, indices })
    }
}

/// The mesh's vertices, with its morph targets at these weights.
pub(super) fn morphed(mesh: &Mesh, weights: &[f32]) -> Result<Vec<Vertex>> {
    let mut vertices: Vec<Vertex> = mesh.vertices().to_vec();
    for (morph, &weight) in mesh.morphs().zip(weights).filter(|(_, weight)| **weight != 0.0) {
        for delta in morph.deltas().map_err(Error::new)? {
            let vertex: &mut Vertex = &mut vertices[delta.vertex as usize];
            vertex.position = (Vec3::from(vertex.position) + weight * Vec3::from(delta.position)).into();
            vertex.normal = (Vec3::from(vertex.normal) + weight * Vec3::from(delta.normal)).into();
        }
    }
    Ok(vertices)
}
