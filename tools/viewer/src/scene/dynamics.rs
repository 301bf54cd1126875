//! Springs, cloth and rigid bodies as wire frames, and particles as dots.

use std::f32::consts::PI;

use eframe::egui::{Mesh, Rect, vec2};
use glam::{Affine3A, Vec3};
use sinew_runtime::{BodyShape, SimulationKind};
use sinew_tools::render::place_of;

use super::overlays::Overlay;
use crate::play::Actor;
use crate::theme;

pub(super) const WIDTH: f32 = 1.5;

impl Overlay {
    /// The links, the outer tetrahedra and the pins of each simulation; without `all`, only of those that nothing else shows.
    pub fn simulations(&self, actor: &Actor, all: bool) {
        for (simulation, points) in actor.asset().pack().simulations().zip(&actor.simulated) {
            if !all && (simulation.mesh().is_some() || simulation.kind() == SimulationKind::Springs) {
                continue;
            }
            let point = |index: usize| Some(actor.transform.transform_point3((*points.get(index)?).into()));
            let outside = simulation.triangles().iter().filter(|_| simulation.kind().has_cells());
            for &[a, b, c] in outside {
                self.line([a, b, c, a].into_iter().filter_map(|it| point(it as usize)), 1.0, theme::PINK);
            }
            for (ends, _) in simulation.links() {
                self.line(ends.into_iter().filter_map(point), 1.0, theme::PINK);
            }
            for pin in simulation.pins().filter_map(|pin| self.lens.project(point(pin)?)) {
                self.painter.circle_filled(pin, 2.5, theme::PINK);
            }
        }
    }

    /// A square for each, which fades with the share of its life that it has left.
    pub fn particles(&self, particles: &[(Vec3, f32)]) {
        let mut mesh = Mesh::default();
        for &(point, life) in particles {
            let Some(place) = self.lens.project(point) else { continue };
            let side: f32 = (0.012 * self.size * self.lens.scale_at(point)).clamp(1.5, 12.0);
            let color = theme::SAND.gamma_multiply((0.2 + life).clamp(0.0, 1.0));
            mesh.add_colored_rect(Rect::from_center_size(place, vec2(side, side)), color);
        }
        self.painter.add(mesh);
    }

    /// Without `all`, only those that no mesh shows.
    pub fn bodies(&self, actor: &Actor, all: bool) {
        let (pack, pose) = (actor.asset().pack(), actor.pose());
        let is_bare = |name: &str| actor.asset().bare_bodies.iter().any(|bare| bare == name);
        for body in pack.bodies().filter(|body| if all { !body.is_private } else { is_bare(body.name) }) {
            let place: Affine3A = place_of(&body, &pose, &actor.transform);
            let (centre, along) = (Vec3::from(place.translation), Vec3::from(place.x_axis));
            match body.shape {
                BodyShape::Sphere { radius } => self.capsule([centre; 2], along, radius),
                BodyShape::Capsule { half_length, radius } => {
                    self.capsule([-half_length, half_length].map(|it| centre + along * it), along, radius);
                }
                BodyShape::Box { half_size } => self.cuboid(place * Affine3A::from_scale(half_size.into())),
                _ => {}
            }
        }
    }

    /// The twelve edges of the box from -1 to 1.
    fn cuboid(&self, place: Affine3A) {
        let corner = |number: u8| {
            place.transform_point3([1, 2, 4].map(|bit| if number & bit == 0 { -1.0 } else { 1.0 }).into())
        };
        for (from, bit) in
            (0..8).flat_map(|from| [1, 2, 4].map(|bit| (from, bit))).filter(|it| it.0 & it.1 == 0)
        {
            self.line([corner(from), corner(from | bit)], WIDTH, theme::CYAN);
        }
    }

    /// A ring at each end, and two outlines at a right angle.
    pub(super) fn capsule(&self, ends: [Vec3; 2], along: Vec3, radius: f32) {
        let sides = <[Vec3; 2]>::from(along.any_orthonormal_pair()).map(|side| side * radius);
        for (end, side) in ends.into_iter().zip(sides) {
            self.ring(end, sides, WIDTH, theme::CYAN);
            let cap = |end: Vec3, sign: f32| {
                let turns = (0..=12u8).map(|step| (PI * f32::from(step) / 12.0).sin_cos());
                turns.map(move |(sine, cosine)| end + sign * (side * cosine + along * radius * sine))
            };
            self.line(
                cap(ends[1], 1.0).chain(cap(ends[0], -1.0)).chain([ends[1] + side]),
                WIDTH,
                theme::CYAN,
            );
        }
    }
}
