//! Secondary motion in pictures: the links of what has no mesh to show it, and colliders.

use glam::{Affine3A, Vec3};
use sinew_runtime::{Collider, ColliderShape, Pack, RigidBody, Simulation, SimulationKind};

use super::camera::Camera;
use super::canvas::{Canvas, Capsule};
use super::solids::{Solid, place_of};
use super::theme;

/// Where a pack's simulations stand in one frame.
#[derive(Clone, Debug, Default)]
pub struct Simulated {
    /// Each one's points, in model space. Without them, its mesh is drawn as it is skinned.
    pub points: Vec<Vec<[f32; 3]>>,
    /// From model space to that of the frame's pose.
    pub transform: Affine3A,
}

impl Simulated {
    pub(super) fn of(&self, simulation: usize) -> &[[f32; 3]] {
        self.points.get(simulation).map_or(&[], Vec::as_slice)
    }
}

/// What is drawn over a figure.
#[derive(Clone, Default)]
pub(super) struct Overlay<'p> {
    /// With their indices in the pack.
    links: Vec<(usize, Simulation<'p>)>,
    colliders: Vec<Collider<'p>>,
    ragdoll: Vec<RigidBody<'p>>,
}

impl<'p> Overlay<'p> {
    pub(super) fn show_links(&mut self, pack: &'p Pack, is_drawn: impl Fn(usize) -> bool) {
        let is_unseen = |(_, it): &(usize, Simulation)| {
            it.kind() != SimulationKind::Springs && !it.meshes().any(&is_drawn)
        };
        self.links = pack.simulations().enumerate().filter(is_unseen).collect();
    }

    pub(super) fn show_colliders(&mut self, pack: &'p Pack) {
        self.colliders = pack.colliders().filter(|it| it.shape != ColliderShape::Plane).collect();
        self.links.retain(|(_, it)| !it.kind().has_cells());
        self.links.extend(pack.simulations().enumerate().filter(|(_, it)| it.kind().has_cells()));
        self.ragdoll = pack.bodies().filter(|body| body.is_ragdoll).collect();
    }

    /// A cloth shows the edges of its triangles, and tetrahedra those of their outside.
    pub(super) fn lines(&self, simulated: &Simulated) -> Vec<[Vec3; 2]> {
        let mut lines: Vec<[Vec3; 2]> = Vec::new();
        for (index, simulation) in &self.links {
            let place = |point: usize| {
                Some(simulated.transform.transform_point3(Vec3::from(*simulated.of(*index).get(point)?)))
            };
            let edges = simulation.triangles().iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]);
            let links =
                simulation.links().map(|(ends, _)| ends).filter(|_| simulation.triangles().is_empty());
            let all = edges.map(|ends| ends.map(|point| point as usize)).chain(links);
            lines.extend(all.filter_map(|[from, to]| Some([place(from)?, place(to)?])));
        }
        lines
    }

    pub(super) fn draw(
        &self,
        canvas: &mut Canvas,
        camera: &Camera,
        pose: &[Affine3A],
        simulated: &Simulated,
    ) {
        let lines = self.lines(simulated).into_iter().filter_map(|line| camera.project_line(line));
        canvas.lines(lines, 1.2, theme::RIGHT.with_w(0.9));
        for body in &self.ragdoll {
            let solid = Solid::new(body.shape, place_of(body, pose, &simulated.transform), Vec3::ZERO);
            solid.draw_flat(canvas, camera, |point| point, theme::RIGHT.with_w(0.3));
        }
        for collider in &self.colliders {
            let joint: &Affine3A =
                collider.joint.and_then(|joint| pose.get(joint)).unwrap_or(&simulated.transform);
            let scale: f32 =
                (joint.matrix3.to_cols_array().iter().map(|it| it * it).sum::<f32>() / 3.0).sqrt();
            if let [Some(from), Some(to)] =
                collider.ends.map(|end| camera.project(joint.transform_point3(end.into())))
            {
                let radii: [f32; 2] = [from.scale, to.scale].map(|it| it * scale * collider.radius);
                canvas.capsules([Capsule { ends: [from.pixel, to.pixel], radii }], theme::LEFT.with_w(0.3));
            }
        }
    }
}
