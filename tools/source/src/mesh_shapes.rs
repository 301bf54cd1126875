//! Meshes of simple shapes.

use std::f64::consts::{FRAC_PI_2, TAU};

use glam::{DVec2, DVec3, dvec2, dvec3};

use crate::Mesh;
use crate::rigid::Shape;

/// Round an axis, and from the pole of a cap to its rim.
const SIDES: u32 = 24;
const RINGS: u32 = 6;

impl Mesh {
    /// `shape`, about the origin. A point has no triangles.
    pub fn of_shape(name: impl Into<String>, shape: Shape) -> Self {
        let (half_size, radius) = shape.rounded_box();
        if let Shape::Box { .. } = shape {
            return Self::of_box(name, half_size);
        }
        let ring = |ring: u32| {
            let is_far: bool = ring > RINGS;
            let (across, along) =
                libm::sincos(FRAC_PI_2 * f64::from(ring - u32::from(is_far)) / f64::from(RINGS));
            let normal: DVec2 = dvec2(along, across);
            [normal * radius + DVec2::X * if is_far { -half_size.x } else { half_size.x }, normal]
        };
        Self::turned(name, &Vec::from_iter((0..2 * (RINGS + 1)).filter(|_| radius > 0.0).map(ring)))
    }

    /// What a `profile` sweeps about X. Each of its points is a place along and away from that axis, and a normal. They
    /// go from the end at +X to the other.
    pub fn turned(name: impl Into<String>, profile: &[[DVec2; 2]]) -> Self {
        let (mut positions, mut normals, mut triangles) = (Vec::new(), Vec::new(), Vec::new());
        for (ring, [place, normal]) in (0..).zip(profile) {
            for side in 0..SIDES {
                let (sine, cosine) = libm::sincos(TAU * f64::from(side) / f64::from(SIDES));
                positions.push(dvec3(place.x, place.y * cosine, place.y * sine));
                normals.push(dvec3(normal.x, normal.y * cosine, normal.y * sine));
                if ring > 0 && profile[ring as usize - 1][0] != *place {
                    let [own, next] = [side, (side + 1) % SIDES].map(|it| ring * SIDES + it);
                    triangles.extend([[own, next, own - SIDES], [next, next - SIDES, own - SIDES]]);
                }
            }
        }
        Self { normals, ..Self::new(name, positions, triangles) }
    }

    fn of_box(name: impl Into<String>, half_size: DVec3) -> Self {
        let (mut positions, mut normals, mut triangles) = (Vec::new(), Vec::new(), Vec::new());
        for normal in DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]) {
            let (first, u) = (positions.len() as u32, dvec3(normal.y, normal.z, normal.x));
            let v: DVec3 = normal.cross(u);
            positions.extend([-u - v, u - v, u + v, v - u].map(|corner| (normal + corner) * half_size));
            normals.extend([normal; 4]);
            triangles.extend([[0, 1, 2], [0, 2, 3]].map(|corners| corners.map(|it| first + it)));
        }
        Self { normals, ..Self::new(name, positions, triangles) }
    }
}
