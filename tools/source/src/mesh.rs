//! Meshes, with their skins, morph targets and vertex caches.

use std::ops::Range;

use glam::{DAffine3, DVec2, DVec3, DVec4};
pub use sinew_formats::Skinning;

use super::Skeleton;
use super::look::Look;

/// The vertices that one node carries, in one array that its primitives share.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mesh {
    /// Unique in its character.
    pub name: String,
    /// In the skin's space.
    pub positions: Vec<DVec3>,
    /// One per position. The baker works out those that are zero, or all if there are none.
    pub normals: Vec<DVec3>,
    /// One per position, or none. `w` is the sign of the bitangent.
    pub tangents: Vec<DVec4>,
    /// One per position, or none. From the top left of the texture.
    pub uvs: Vec<DVec2>,
    /// Anticlockwise from outside.
    pub triangles: Vec<[u32; 3]>,
    /// The vertices and triangles of each material.
    pub primitives: Vec<Primitive>,
    /// The joints that move it: at least one.
    pub skin: Vec<SkinJoint>,
    /// One list per position, or none for a rigid part, which the skin's first joint carries.
    /// The baker normalizes the weights, and cuts lists that are too long.
    pub influences: Vec<Vec<Influence>>,
    /// The method that it was authored for.
    pub skinning: Skinning,
    /// Applied before the skin.
    pub morphs: Vec<Morph>,
    /// Frames that replace the positions. A mesh that has them has no morph targets.
    pub cache: Option<VertexCache>,
    /// Its materials, textures and vertex colours, for an export.
    pub look: Look,
}

/// Triangles of one material.
#[derive(Clone, Debug, PartialEq)]
pub struct Primitive {
    /// The material's name, which may be empty.
    pub material: String,
    /// Linear RGBA.
    pub base_color: [f64; 4],
    /// Among the mesh's. Primitives may share some.
    pub vertices: Range<usize>,
    /// Among the mesh's.
    pub triangles: Range<usize>,
}

/// One joint of a skin.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SkinJoint {
    /// In the skeleton; `None` stays still in model space.
    pub joint: Option<usize>,
    /// From the skin's space to the joint's.
    pub inverse_bind: DAffine3,
}

/// How much one joint moves one vertex.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Influence {
    /// A place in the mesh's skin.
    pub joint: usize,
    /// Not negative.
    pub weight: f64,
}

/// A morph target.
#[derive(Clone, Debug, PartialEq)]
pub struct Morph {
    /// The curve of the skeleton that weighs it.
    pub curve: usize,
    /// The full shape and any in-betweens. Past the outermost, the mesh carries straight on.
    pub shapes: Vec<Shape>,
}

/// What a morph target adds at one weight.
#[derive(Clone, Debug, PartialEq)]
pub struct Shape {
    /// That weight, which isn't 0.
    pub weight: f64,
    /// The vertices that it moves, in rising order.
    pub deltas: Vec<Delta>,
}

/// What a shape adds to one vertex.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Delta {
    /// Among the mesh's.
    pub vertex: u32,
    /// Added to the position.
    pub position: DVec3,
    /// Added to the normal.
    pub normal: DVec3,
    /// Added to the tangent.
    pub tangent: DVec3,
}

/// Per-vertex animation.
#[derive(Clone, Debug, PartialEq)]
pub struct VertexCache {
    /// The curve of the skeleton whose value is the frame, counted from 0.
    pub curve: usize,
    /// At least one.
    pub frames: Vec<CacheFrame>,
}

/// One frame of a vertex cache.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct CacheFrame {
    /// One per vertex.
    pub positions: Vec<DVec3>,
    /// As a mesh's own.
    pub normals: Vec<DVec3>,
}

impl Primitive {
    /// The colour of a primitive that has no material.
    pub const WHITE: [f64; 4] = [1.0; 4];

    /// White, with no material.
    pub fn new(vertices: Range<usize>, triangles: Range<usize>) -> Self {
        Self { material: String::new(), base_color: Self::WHITE, vertices, triangles }
    }
}

impl SkinJoint {
    /// For vertices that are given in the space of `joint`.
    pub fn rigid(joint: Option<usize>) -> Self {
        Self { joint, inverse_bind: DAffine3::IDENTITY }
    }

    /// From the skin's space to model space, given each joint's model matrix.
    pub fn matrix(&self, model: &[DAffine3]) -> DAffine3 {
        self.joint.map_or(self.inverse_bind, |joint| model[joint] * self.inverse_bind)
    }
}

impl Mesh {
    /// A mesh of one white primitive that stays still in model space until it is given a skin.
    pub fn new(name: impl Into<String>, positions: Vec<DVec3>, triangles: Vec<[u32; 3]>) -> Self {
        let primitive = Primitive::new(0..positions.len(), 0..triangles.len());
        let (primitives, skin) = (vec![primitive], vec![SkinJoint::rigid(None)]);
        Self { name: name.into(), positions, triangles, primitives, skin, ..Self::default() }
    }

    /// The matrix that linear skinning moves `vertex` by, given that of each joint of the skin.
    pub fn blend(&self, vertex: usize, palette: &[DAffine3]) -> DAffine3 {
        let (mut sum, mut total) = (DAffine3::ZERO, 0.0);
        for influence in self.influences.get(vertex).into_iter().flatten() {
            sum.matrix3 += palette[influence.joint].matrix3 * influence.weight;
            sum.translation += palette[influence.joint].translation * influence.weight;
            total += influence.weight;
        }
        if total > 0.0 {
            DAffine3::from_mat3_translation(sum.matrix3 / total, sum.translation / total)
        } else {
            palette[0]
        }
    }

    /// Moves the vertices within the skin's space, with their morph targets and cache. The skin is
    /// left as it is. `matrix` must have an inverse.
    pub fn transform(&mut self, matrix: DAffine3) {
        let (linear, of_normals) = (matrix.matrix3, matrix.matrix3.inverse().transpose());
        // A delta grows as the unit vector that it is added to does.
        let shrink = |vector: Option<DVec3>| vector.map_or(0.0, |it| it.normalize_and_length().1.recip());
        let shapes = self.morphs.iter_mut().flat_map(|morph| &mut morph.shapes);
        for delta in shapes.flat_map(|shape| &mut shape.deltas) {
            let normal = self.normals.get(delta.vertex as usize).map(|&normal| of_normals * normal);
            let tangent = self.tangents.get(delta.vertex as usize).map(|it| linear * it.truncate());
            let finite = |vector: DVec3| if vector.is_finite() { vector } else { DVec3::ZERO };
            delta.position = linear * delta.position;
            delta.normal = finite(of_normals * delta.normal * shrink(normal));
            delta.tangent = finite(linear * delta.tangent * shrink(tangent));
        }
        let frames = self.cache.iter_mut().flat_map(|cache| &mut cache.frames);
        let frames = frames.map(|frame| (&mut frame.positions, &mut frame.normals));
        for (positions, normals) in frames.chain([(&mut self.positions, &mut self.normals)]) {
            positions.iter_mut().for_each(|position| *position = matrix.transform_point3(*position));
            normals.iter_mut().for_each(|normal| *normal = (of_normals * *normal).normalize_or_zero());
        }
        let handedness: f64 = linear.determinant().signum();
        for tangent in &mut self.tangents {
            *tangent = (linear * tangent.truncate()).normalize_or_zero().extend(tangent.w * handedness);
        }
        if handedness < 0.0 {
            self.triangles.iter_mut().for_each(|triangle| triangle.swap(1, 2));
        }
    }

    /// Puts the skin on a skeleton that keeps only some joints of `old`, at the index that `kept`
    /// gives. What a lost joint moved follows its nearest kept ancestor, as it lay at rest.
    pub fn keep_joints(&mut self, old: &Skeleton, kept: impl Fn(usize) -> Option<usize>) {
        for bound in &mut self.skin {
            while let Some(lost) = bound.joint.filter(|&joint| kept(joint).is_none()) {
                let lost = &old.joints[lost];
                *bound = SkinJoint {
                    joint: lost.parent,
                    inverse_bind: lost.rest.to_affine() * bound.inverse_bind,
                };
            }
            bound.joint = bound.joint.and_then(&kept);
        }
    }
}
