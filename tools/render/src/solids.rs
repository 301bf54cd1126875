//! Spheres, capsules and boxes as triangles: a pack's rigid bodies, and a scene's obstacles.

use glam::{Affine3A, DVec3, Quat, Vec3, vec3};
use sinew_bake::evaluate::Point;
use sinew_runtime::{BodyShape, Obstacle, ObstacleShape, Pack, RigidBody};
use sinew_source::Mesh;
use sinew_source::rigid::Constraint;

use super::camera::Camera;
use super::canvas::Canvas;
use super::raster::Raster;
use super::theme::{self, Color};

/// Triangles of one colour, in the world.
#[derive(Clone, Debug, Default)]
pub struct Solid {
    /// Each vertex's position and normal.
    pub points: Vec<Point>,
    /// They are lit on both sides.
    pub triangles: Vec<[u32; 3]>,
    /// Linear.
    pub color: Vec3,
}

impl Solid {
    /// The colour of what doesn't move.
    pub const SCENERY: Vec3 = vec3(0.16, 0.19, 0.26);

    /// `shape` about the origin of `place`.
    pub fn new(shape: BodyShape, place: Affine3A, color: Vec3) -> Self {
        let Mesh { positions, normals, triangles, .. } = Mesh::of_shape("", shape.into());
        let point = |(position, normal): (&DVec3, DVec3)| {
            [place.transform_point3(position.as_vec3()), place.transform_vector3(normal.as_vec3())]
        };
        Self { points: positions.iter().zip(normals).map(point).collect(), triangles, color }
    }

    /// A flat one.
    pub fn add_triangle(&mut self, corners @ [a, b, c]: [Vec3; 3]) {
        self.triangles.push([0, 1, 2].map(|corner| self.points.len() as u32 + corner));
        self.points.extend(corners.map(|corner| [corner, (b - a).cross(c - a).normalize_or(Vec3::Y)]));
    }

    /// On the side that the camera sees, in its axes.
    pub(super) fn normal_at(&self, camera: &Camera, triangle: usize, weights: Vec3) -> Vec3 {
        let [a, b, c] = self.triangles[triangle].map(|corner| self.points[corner as usize][1]);
        let normal: Vec3 =
            camera.direction(a * weights.x + b * weights.y + c * weights.z).normalize_or(Vec3::Z);
        normal * normal.z.signum()
    }

    /// In one colour, with each point where `place` takes it.
    pub(super) fn draw_flat(
        &self,
        canvas: &mut Canvas,
        camera: &Camera,
        place: impl Fn(Vec3) -> Vec3,
        color: Color,
    ) {
        let outline = Vec::from_iter(self.points.iter().map(|point| camera.project(place(point[0]))));
        Raster::new(canvas, &outline, &self.triangles, |_, _| true).paint(canvas, |_, _| color);
    }
}

/// From the body's own space to that of a `pose` of model matrices. `transform` leads there from model space.
pub fn place_of(body: &RigidBody, pose: &[Affine3A], transform: &Affine3A) -> Affine3A {
    let joint: &Affine3A = body.joint.and_then(|joint| pose.get(joint)).unwrap_or(transform);
    let frame: Quat =
        Constraint::frame(joint.x_axis.as_dvec3(), joint.y_axis.as_dvec3().normalize_or_zero()).as_quat();
    Affine3A::from_rotation_translation(
        frame * Quat::from_array(body.rotation),
        Vec3::from(joint.translation) + frame * Vec3::from(body.offset),
    )
}

/// The bodies of `pack` that nothing else shows, each with its colour: those of its `[bodies]` whose joints move no mesh.
pub fn bare_bodies<'p>(pack: &Pack<'p>) -> Vec<(RigidBody<'p>, Vec3)> {
    let is_dressed = |joint: usize| {
        let mut moved =
            pack.meshes().flat_map(|mesh| mesh.skin().filter_map(|it| it.joint).collect::<Vec<usize>>());
        moved.any(|it| {
            std::iter::successors(Some(it), |&it| pack.skeleton().joints().nth(it)?.parent)
                .any(|above| above == joint)
        })
    };
    let is_bare = |body: &RigidBody| {
        !body.is_ragdoll && !body.is_private && (body.mass == 0.0 || !body.joint.is_some_and(is_dressed))
    };
    let color = |index: usize| theme::BODIES[index % theme::BODIES.len()].truncate().powf(2.0);
    pack.bodies()
        .filter(is_bare)
        .enumerate()
        .map(|(index, body)| (body, if body.mass > 0.0 { color(index) } else { Solid::SCENERY }))
        .collect()
}

/// What shows `obstacles`. Planes aren't drawn, since one would hide all that is behind it.
pub fn obstacle_solids(obstacles: &[Obstacle]) -> Vec<Solid> {
    let solid = |obstacle: &Obstacle| match obstacle.shape {
        ObstacleShape::Box { centre, rotation, half_size } => {
            let place = Affine3A::from_rotation_translation(Quat::from_array(rotation), centre.into());
            Some(Solid::new(BodyShape::Box { half_size }, place, Solid::SCENERY))
        }
        ObstacleShape::Capsule { ends, radius } => {
            let [start, end] = ends.map(Vec3::from);
            let rotation = Quat::from_rotation_arc(Vec3::X, (end - start).normalize_or(Vec3::X));
            let shape = BodyShape::Capsule { half_length: 0.5 * start.distance(end), radius };
            Some(Solid::new(
                shape,
                Affine3A::from_rotation_translation(rotation, start.midpoint(end)),
                Solid::SCENERY,
            ))
        }
        ObstacleShape::Triangle(corners) => {
            let mut solid = Solid { color: Solid::SCENERY, ..Solid::default() };
            solid.add_triangle(corners.map(Vec3::from));
            Some(solid)
        }
        _ => None,
    };
    obstacles.iter().filter_map(solid).collect()
}
