//! Where a fluid's first particles lie: the points of a lattice within its shapes and its meshes.

use glam::{DAffine3, DVec3, IVec3};
use rayon::prelude::*;

use super::{Fill, Fluid};
use crate::dynamics::{influences, rest_positions};
use crate::volume::{Solid, Surface};
use crate::{Character, Mesh};

/// The joints that carry a point, with their weights. `None` is model space.
type Carriers = Vec<(Option<usize>, f64)>;

/// A point that is full at the start.
#[derive(Clone, Debug, PartialEq)]
pub struct Seed {
    /// In the model space of the rest pose.
    pub place: DVec3,
    /// What it is skinned to.
    pub joints: Carriers,
}

/// All that a fluid starts in.
pub(super) struct Contents {
    fills: Vec<(Fill, DAffine3)>,
    /// Of the meshes, with the joints of each of its points. They are moved and scaled to a diagonal of 1.
    skin: Option<(Surface, Vec<Carriers>)>,
    pub(super) mesh_bounds: Option<[DVec3; 2]>,
}

pub(super) fn joined(boxes: impl Iterator<Item = [DVec3; 2]>) -> Option<[DVec3; 2]> {
    boxes.reduce(|[low, high], [other_low, other_high]| [low.min(other_low), high.max(other_high)])
}

impl Fill {
    pub(super) fn bounds(&self) -> [DVec3; 2] {
        let (half_size, radius) = self.shape.rounded_box();
        let reach: DVec3 = self.place.matrix3.abs() * half_size + radius;
        [self.place.translation - reach, self.place.translation + reach]
    }
}

impl Contents {
    pub(super) fn of(fluid: &Fluid, character: &Character) -> Self {
        let (model, mut places, mut triangles, mut joints) =
            (character.skeleton.rest_model(), Vec::new(), Vec::new(), Vec::new());
        for mesh in fluid.meshes.iter().map(|&mesh| -> &Mesh { &character.meshes[mesh] }) {
            triangles.extend(mesh.triangles.iter().map(|it| it.map(|vertex| places.len() + vertex as usize)));
            places.extend(rest_positions(mesh, &model));
            let of_vertex = |vertex: usize| {
                Vec::from_iter(
                    influences(mesh, vertex).iter().map(|it| (mesh.skin[it.joint].joint, it.weight)),
                )
            };
            joints.extend((0..mesh.positions.len()).map(of_vertex));
        }
        let mesh_bounds = joined(triangles.as_flattened().iter().map(|&vertex| [places[vertex]; 2]))
            .filter(|[low, high]| low != high);
        let skin = mesh_bounds.map(|[low, high]| {
            let surface = Surface::new(
                &Vec::from_iter(places.iter().map(|it| (it - low) / low.distance(high))),
                &triangles,
            );
            let mut of_points = vec![Vec::new(); surface.points.len()];
            surface.point_of.iter().zip(joints).for_each(|(&point, joints)| of_points[point] = joints);
            (surface, of_points)
        });
        Self { fills: fluid.fills.iter().map(|it| (*it, it.place.inverse())).collect(), skin, mesh_bounds }
    }

    pub(super) fn bounds(&self) -> Option<[DVec3; 2]> {
        joined(self.fills.iter().map(|it| it.0.bounds()).chain(self.mesh_bounds))
    }

    /// The lattice's points are `spacing` apart, and the first is half of that from the lowest corner of `tank`. Shapes are cut
    /// off at the tank, but a mesh may yet be posed into it.
    pub(super) fn seeds(&self, tank: [DVec3; 2], spacing: f64) -> Vec<Seed> {
        let cut = |[low, high]: [DVec3; 2]| [low.max(tank[0]), high.min(tank[1])];
        let Some([low, high]) =
            joined(self.fills.iter().map(|it| cut(it.0.bounds())).chain(self.mesh_bounds))
        else {
            return Vec::new();
        };
        let [first, last] = [
            ((low - tank[0]) / spacing - 1.0).floor().as_ivec3(),
            ((high - tank[0]) / spacing).ceil().as_ivec3(),
        ];
        let solid: Option<Solid> = self.skin.as_ref().map(|(surface, _)| Solid::new(surface));
        let seed = |steps: IVec3| {
            let place: DVec3 = tank[0] + (steps.as_dvec3() + 0.5) * spacing;
            let is_in = |(fill, inward): &(Fill, DAffine3)| {
                let (half_size, radius) = fill.shape.rounded_box();
                // A point on a face belongs to the box that lies above it, so two boxes that meet share none.
                (inward.transform_point3(place + 1e-6 * spacing).abs() - half_size).max(DVec3::ZERO).length()
                    <= radius
            };
            match place.clamp(tank[0], tank[1]) == place && self.fills.iter().any(is_in) {
                true => Some(Seed { place, joints: Vec::new() }),
                false => Some(Seed { place, joints: self.joints_within(solid.as_ref()?, place, spacing)? }),
            }
        };
        let plane = |z: i32| {
            (first.y..=last.y).flat_map(move |y| (first.x..=last.x).map(move |x| IVec3::new(x, y, z)))
        };
        (first.z..=last.z).into_par_iter().flat_map_iter(|z| plane(z).filter_map(&seed)).collect()
    }

    /// Those of the nearest spot of the meshes, if `place` is within them, or is on a part that is too thin to hold a point.
    fn joints_within(&self, solid: &Solid, place: DVec3, spacing: f64) -> Option<Vec<(Option<usize>, f64)>> {
        let ((surface, joints), [low, high]) = (self.skin.as_ref()?, self.mesh_bounds?);
        (place.clamp(low - spacing, high + spacing) == place).then_some(())?;
        let (point, step) = ((place - low) / low.distance(high), spacing / low.distance(high));
        let is_inside: bool = solid.winding(point) > 0.5;
        let (triangle, _, shares) =
            solid.nearest(point, if is_inside { 2.0 } else { 0.55 * step }, &|_| true)?;
        let spot: DVec3 =
            surface.corners(triangle).iter().zip(shares).map(|(corner, share)| *corner * share).sum();
        if !is_inside && solid.winding(spot + (spot - point).normalize_or_zero() * 0.7 * step) > 0.5 {
            return None;
        }
        let corners = surface.triangles[triangle].iter().zip(shares);
        Some(
            corners
                .flat_map(|(&corner, share)| {
                    joints[corner].iter().map(move |&(joint, weight)| (joint, weight * share))
                })
                .collect(),
        )
    }
}
