//! A pack's meshes, as the GPU takes them.

use std::ops::Range;

use bytemuck::Zeroable;
use glam::Vec3;
use sinew_runtime::{Influences, Mesh, Vertex};
use sinew_tools::render::{Finish, Solid};
use sinew_tools::{Error, Result};

use super::Tint;
use crate::asset::{Asset, MeshLook};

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
    /// For each vertex, or none.
    pub second_uvs: Vec<[f32; 2]>,
    /// With none, all of it is drawn without textures.
    pub pieces: Vec<Piece>,
}

/// The triangles of one material.
#[derive(Clone)]
pub struct Piece {
    pub indices: Range<usize>,
    /// Multiplies its vertices' colours, in linear light.
    pub color: Vec3,
    pub finish: Finish,
}

/// A weight for each joint of the skeleton, and the colours that show weights.
pub(super) struct Weights {
    pub of_joints: Vec<f32>,
    /// At even steps from 0 to 1, in linear light.
    ramp: &'static [[f32; 3]],
}

impl Weights {
    pub fn new(asset: &Asset, tint: &Tint) -> Option<Self> {
        const SLATE_TO_ORANGE: &[[f32; 3]] = &[[0.06, 0.09, 0.17], [1.0, 0.3, 0.05]];
        const HEAT: &[[f32; 3]] =
            &[[0.02, 0.04, 0.5], [0.0, 0.6, 0.8], [0.05, 0.8, 0.05], [1.0, 0.8, 0.0], [1.0, 0.01, 0.01]];
        let (pack, joints) = (asset.pack(), 0..asset.rest.len());
        Some(match tint {
            Tint::Joint(chosen) => {
                Self { of_joints: joints.map(|joint| (joint == *chosen).into()).collect(), ramp: HEAT }
            }
            Tint::Mask(name) => {
                let mask = pack.masks().find(|mask| mask.name() == name)?;
                let of_joints =
                    joints.map(|joint| mask.joint_weight(pack.skeleton(), joint).unwrap_or(0.0)).collect();
                Self { of_joints, ramp: SLATE_TO_ORANGE }
            }
        })
    }

    pub fn color(&self, weight: f32) -> Vec3 {
        let place: f32 = weight.clamp(0.0, 1.0) * (self.ramp.len() - 1) as f32;
        let step: usize = (place as usize).min(self.ramp.len() - 2);
        Vec3::from(self.ramp[step]).lerp(self.ramp[step + 1].into(), place - step as f32)
    }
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
            ..Self::default()
        }
    }

    /// `weights` colour the mesh in place of its materials.
    pub(super) fn of_mesh(
        mesh: &Mesh,
        look: &MeshLook,
        palettes: Palettes,
        weights: Option<&Weights>,
    ) -> Result<Self> {
        let mut bindings = vec![Binding::rigid(0, Vec3::ONE); mesh.vertex_count()];
        let sets: usize = (mesh.influences_per_vertex() / 4).max(1);
        for (binding, own) in bindings.iter_mut().zip(mesh.influences().map_err(Error::new)?.chunks(sets)) {
            binding.influences[..own.len()].copy_from_slice(own);
        }
        bindings.iter_mut().zip(&look.tints).for_each(|(binding, &tint)| binding.color = tint);
        let piece = |(number, primitive): (usize, sinew_runtime::Primitive)| {
            let finish: Finish = look.finishes.get(number).cloned().unwrap_or_default();
            Piece {
                color: finish.factor.unwrap_or(Vec3::from_slice(&primitive.base_color)),
                indices: primitive.indices,
                finish,
            }
        };
        let pieces: Vec<Piece> =
            mesh.primitives().enumerate().filter(|_| weights.is_none()).map(piece).collect();
        let skin: Vec<Option<usize>> = mesh.skin().map(|it| it.joint).collect();
        let joint_at = |place: u16| skin.get(usize::from(place)).copied().flatten();
        for binding in &mut bindings {
            if let Some(weights) = weights {
                let pulls = binding.influences.iter().flat_map(|it| it.joints.into_iter().zip(it.weights));
                let weight = pulls.map(|(place, weight)| {
                    joint_at(place).map_or(0.0, |joint| weight * weights.of_joints[joint])
                });
                binding.color = weights.color(weight.sum()).into();
            }
            if palettes == Palettes::Identity {
                *binding = Binding::rigid(0, binding.color.into());
            } else if palettes == Palettes::Skeleton {
                let places = binding.influences.iter_mut().flat_map(|it| &mut it.joints);
                places.for_each(|place| *place = joint_at(*place).unwrap_or(0) as u16);
            }
        }
        let indices: Vec<u32> = mesh.indices().map_err(Error::new)?.to_vec();
        Ok(Self {
            vertices: mesh.vertices().to_vec(),
            bindings,
            indices,
            second_uvs: look.second_uvs.clone(),
            pieces,
        })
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
