//! The skeleton as two meshes that the world's palettes skin like any other: one for near, and one for afar.

use std::f32::consts::{FRAC_PI_4, TAU};

use glam::{Affine3A, Vec3};
use sinew_runtime::{Matrix3x4, Vertex};

use super::geometry::{Binding, Geometry, Weights};
use crate::asset::Asset;

/// From afar a bone is three triangles, or none if it has less than this share of the thickest one's radius.
const SLENDER: f32 = 0.25;
const SIDES: u32 = 8;
/// From one tip of a bone to the other: the end that each ring is at, and its latitude in eighths of a turn.
const RINGS: [(usize, f32); 6] = [(0, -2.0), (0, -1.0), (0, 0.0), (1, 0.0), (1, 1.0), (1, 2.0)];

pub(super) fn near_and_distant(asset: &Asset, weights: Option<&Weights>) -> [Geometry; 2] {
    let joints = asset.pack().skeleton().joints().zip(&asset.rest);
    let rest_to_skin: Vec<Affine3A> = joints
        .map(|(joint, &rest)| {
            (Affine3A::from(rest) * Affine3A::from(Matrix3x4(*joint.inverse_bind))).inverse()
        })
        .collect();
    let [mut near, mut distant] = [(); 2].map(|()| Geometry::default());
    let thickest: f32 = asset.bones.iter().map(|(ends, _)| ends[0].2).fold(0.0, f32::max);
    for (ends, color) in &asset.bones {
        let points = ends.map(|(joint, point, _)| Affine3A::from(asset.rest[joint]).transform_point3(point));
        let Some(along) = (points[1] - points[0]).try_normalize() else { continue };
        let color: Vec3 = weights.map_or(color.powf(2.2), |it| it.color(it.of_joints[ends[0].0]));
        let add = |to: &mut Geometry, joint: usize, position: Vec3, normal: Vec3| {
            let position = rest_to_skin[joint].transform_point3(position).into();
            let normal = rest_to_skin[joint].transform_vector3(normal).normalize_or_zero().into();
            to.vertices.push(Vertex { position, normal, uv: [0.0; 2] });
            to.bindings.push(Binding::rigid(joint, color));
        };
        let (right, up) = along.any_orthonormal_pair();
        let outward = |turns: f32| right * (TAU * turns).cos() + up * (TAU * turns).sin();
        if ends[0].2 >= SLENDER * thickest {
            let tip = distant.vertices.len() as u32;
            add(&mut distant, ends[1].0, points[1] + along * ends[1].2, along);
            for side in 0..3 {
                let normal: Vec3 = outward(side as f32 / 3.0);
                add(&mut distant, ends[0].0, points[0] + (2.0 * normal - along) * ends[0].2, normal);
                distant.indices.extend([tip, tip + 1 + side, tip + 1 + (side + 1) % 3]);
            }
        }

        let first = near.vertices.len() as u32;
        for (ring, (end, latitude)) in RINGS.into_iter().enumerate() {
            for side in 0..SIDES {
                let (rise, spread) = (latitude * FRAC_PI_4).sin_cos();
                let normal: Vec3 = along * rise + outward(side as f32 / SIDES as f32) * spread;
                // Only the far tip goes with the child, whose turning would otherwise pinch the bone.
                if ring + 1 == RINGS.len() && ends[1].0 != ends[0].0 {
                    add(&mut near, ends[1].0, points[1], normal);
                } else {
                    add(&mut near, ends[0].0, points[end] + normal * ends[end].2, normal);
                }
            }
        }
        for corner in 0..SIDES * (RINGS.len() as u32 - 1) {
            let next: u32 = corner / SIDES * SIDES + (corner + 1) % SIDES;
            near.indices.extend(
                [corner, next, next + SIDES, corner, next + SIDES, corner + SIDES].map(|it| first + it),
            );
        }
    }
    [near, distant]
}
