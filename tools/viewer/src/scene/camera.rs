//! An orbit camera.

use eframe::egui::{PointerButton, Pos2, Rect, Response, pos2};
use glam::camera::rh::proj::opengl;
use glam::camera::rh::view;
use glam::{Mat4, Quat, Vec3, Vec4};

use crate::gpu::Viewpoint;

const FIELD_OF_VIEW: f32 = 0.6;

#[derive(Clone, Copy, PartialEq)]
pub struct Camera {
    target: Vec3,
    yaw: f32,
    pitch: f32,
    distance: f32,
    /// Of one character. Zoom and the grid go by it, since a source's units can be anything.
    pub size: f32,
    /// The place on the ground that it follows.
    anchor: Option<Vec3>,
}

impl Camera {
    /// Shows a character of this size whose middle is `target`.
    pub fn framing(target: Vec3, size: f32) -> Self {
        Self { target, yaw: 0.6, pitch: 0.2, distance: 2.6 * size, size, anchor: None }
    }

    /// Shows a crowd of such characters from its edge.
    pub fn over_crowd(&self, radius: f32) -> Self {
        let distance: f32 = 2.6 * self.size + 1.1 * radius;
        Self { pitch: 0.25, distance, ..Self::framing(Vec3::Y * self.target.y, self.size) }
    }

    /// Keeps up with `point` once that strays, so that a body's sway doesn't shake the view.
    pub fn follow(&mut self, point: Option<Vec3>) {
        let point = point.filter(|point| point.is_finite());
        let (Some(point), Some(anchor)) = (point, self.anchor) else { return self.anchor = point };
        let step: Vec3 = point - anchor - (point - anchor).clamp_length_max(0.15 * self.size);
        (self.target, self.anchor) = (self.target + step, Some(anchor + step));
    }

    /// Looks straight at `point`.
    pub fn focus(&mut self, point: Vec3) {
        if point.is_finite() {
            (self.target, self.anchor) = (point, None);
        }
    }

    /// Comes as near as suits one joint.
    pub fn close_in(&mut self) {
        self.distance = self.distance.min(0.8 * self.size);
    }

    /// Dragging orbits, dragging with another button or with Shift pans, and the wheel zooms toward the pointer.
    pub fn steer(&mut self, response: &Response) {
        let (shift, zoom) = response.ctx.input(|input| {
            (input.modifiers.shift, input.zoom_delta() * (0.003 * input.smooth_scroll_delta().y).exp())
        });
        let drag = response.drag_delta();
        if response.dragged_by(PointerButton::Primary) && !shift {
            self.yaw -= 0.008 * drag.x;
            self.pitch = (self.pitch + 0.008 * drag.y).clamp(-1.5, 1.5);
        } else if response.dragged() {
            self.target -= self.lens(response.rect).motion(self.target, drag);
        }
        // A handle in the scene takes the hover, but not the wheel.
        if let Some(pointer) =
            response.ctx.pointer_hover_pos().filter(|_| zoom != 1.0 && response.contains_pointer())
        {
            let distance: f32 = (self.distance / zoom).clamp(0.02 * self.size, 1000.0 * self.size);
            let aside: Vec3 = self.lens(response.rect).motion(self.target, pointer - response.rect.center());
            (self.target, self.distance) = (self.target + aside * (1.0 - distance / self.distance), distance);
        }
    }

    /// The level directions in which the view's right and its top lie.
    pub fn level_axes(&self) -> [Vec3; 2] {
        [Vec3::X, Vec3::NEG_Z].map(|axis| Quat::from_rotation_y(self.yaw) * axis)
    }

    pub fn lens(&self, rect: Rect) -> Lens {
        let turn = Quat::from_rotation_y(self.yaw) * Quat::from_rotation_x(-self.pitch);
        let eye: Vec3 = self.target + turn * Vec3::Z * self.distance;
        let (near, far) = (0.02 * self.distance, 2.0 * self.distance + 1000.0 * self.size);
        let aspect: f32 = rect.width().max(1.0) / rect.height().max(1.0);
        let to_clip: Mat4 = opengl::perspective(FIELD_OF_VIEW, aspect, near, far)
            * view::look_at_mat4(eye, self.target, Vec3::Y);
        let cell: f32 = 10f32.powf((1.5 * self.size).log10().floor());
        Lens { viewpoint: Viewpoint { to_clip, eye, cell }, rect, turn }
    }
}

/// A camera as it looks through one part of the window.
#[derive(Clone, Copy)]
pub struct Lens {
    pub viewpoint: Viewpoint,
    pub rect: Rect,
    turn: Quat,
}

impl Lens {
    /// `None` behind the camera.
    pub fn project(&self, point: Vec3) -> Option<Pos2> {
        let clip: Vec4 = self.viewpoint.to_clip * point.extend(1.0);
        let half = self.rect.size() / 2.0;
        let place = pos2(half.x * clip.x / clip.w, -half.y * clip.y / clip.w) + self.rect.center().to_vec2();
        (clip.z > -clip.w && place.is_finite()).then_some(place)
    }

    /// How many points of the screen a unit of length covers at `point`.
    pub fn scale_at(&self, point: Vec3) -> f32 {
        let depth: f32 = (self.viewpoint.eye - point).dot(self.turn * Vec3::Z);
        self.rect.height() / (2.0 * (FIELD_OF_VIEW / 2.0).tan() * depth)
    }

    /// The step, square to the view, by which `point` keeps up with a drag.
    pub fn motion(&self, point: Vec3, drag: eframe::egui::Vec2) -> Vec3 {
        self.turn * Vec3::new(drag.x, -drag.y, 0.0) / self.scale_at(point)
    }

    /// The distance to a ball, if any of it may be in view.
    pub fn distance_to(&self, centre: Vec3, radius: f32) -> Option<f32> {
        let distance: f32 = self.viewpoint.eye.distance(centre);
        let is_seen = |place: Pos2| self.rect.expand(1.5 * radius * self.scale_at(centre)).contains(place);
        (distance < 2.0 * radius || self.project(centre).is_some_and(is_seen)).then_some(distance)
    }
}
