//! The shapes that springs and cloth stay out of, with a handle to drag each by.

use eframe::egui::{Align2, CursorIcon, Rect, Response, Sense, Stroke, Ui, vec2};
use glam::{Affine3A, Vec3};
use sinew_runtime::ColliderShape;

use super::dynamics::WIDTH;
use super::overlays::Overlay;
use crate::play::Actor;
use crate::theme;

impl Overlay {
    /// When a drag ends, gives the collider's name and its step along the model's axes in the rest pose.
    pub fn colliders(&self, ui: &Ui, actor: &Actor, can_edit: bool) -> Option<(String, Vec3)> {
        let (asset, mut dropped) = (actor.asset(), None);
        for collider in asset.pack().colliders() {
            let place: Affine3A = collider.joint.map_or(actor.transform, |joint| actor.joints[joint].into());
            let mut ends: [Vec3; 2] = collider.ends.map(|end| place.transform_point3(end.into()));
            let middle: Vec3 =
                if collider.shape == ColliderShape::Plane { ends[0] } else { ends[0].midpoint(ends[1]) };
            if let Some((response, step)) = can_edit.then(|| self.handle(ui, collider.name, middle)).flatten()
            {
                ends = ends.map(|end| end + step);
                if response.drag_stopped() {
                    let rest: Affine3A =
                        collider.joint.map_or(Affine3A::IDENTITY, |joint| asset.rest[joint].into());
                    let step: Vec3 = (rest * place.inverse()).transform_vector3(step);
                    dropped = (step.is_finite() && step != Vec3::ZERO).then(|| (collider.name.into(), step));
                }
            }
            let along: Vec3 = (ends[1] - ends[0]).normalize_or(Vec3::Y);
            if collider.shape == ColliderShape::Plane {
                self.plane(ends[0], along);
            } else {
                let mean_square: f32 = place.matrix3.to_cols_array().iter().map(|it| it * it / 3.0).sum();
                self.capsule(ends, along, collider.radius * mean_square.sqrt());
            }
        }
        dropped
    }

    /// A named square at `point`, and how far it has been dragged in the world.
    fn handle(&self, ui: &Ui, name: &str, point: Vec3) -> Option<(Response, Vec3)> {
        let (place, id) = (
            self.lens.project(point).filter(|&it| self.lens.rect.contains(it))?,
            ui.scope_id().with(("collider", name)),
        );
        let response = ui.interact(Rect::from_center_size(place, vec2(16.0, 16.0)), id, Sense::drag());
        let so_far: Vec3 = ui.data_mut(|data| data.remove_temp(id)).unwrap_or_default();
        let step: Vec3 = so_far + self.lens.motion(point, response.drag_delta());
        if response.dragged() {
            ui.data_mut(|data| data.insert_temp(id, step));
        }
        let place = self.lens.project(point + step)?;
        let fill =
            theme::CYAN.gamma_multiply(if response.hovered() || response.dragged() { 0.9 } else { 0.3 });
        let square = Rect::from_center_size(place, vec2(9.0, 9.0));
        self.painter.rect(square, 1, fill, Stroke::new(1.0, theme::CYAN), eframe::egui::StrokeKind::Middle);
        self.painter.text(place - vec2(0.0, 16.0), Align2::CENTER_CENTER, name, theme::small(), theme::CYAN);
        Some((response.on_hover_cursor(CursorIcon::Grab), step))
    }

    /// A disc of it, and its normal.
    fn plane(&self, centre: Vec3, normal: Vec3) {
        let sides = <[Vec3; 2]>::from(normal.any_orthonormal_pair()).map(|side| side * 0.35 * self.size);
        self.ring(centre, sides, WIDTH, theme::CYAN);
        self.line([centre, centre + normal * 0.1 * self.size], WIDTH, theme::CYAN);
    }
}
