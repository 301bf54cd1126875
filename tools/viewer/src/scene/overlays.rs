//! What is drawn over the scene: lines, sockets and IK targets.

use std::f32::consts::TAU;

use eframe::egui::{Align2, Color32, CursorIcon, Painter, Pos2, Rect, Sense, Stroke, Ui, vec2};
use glam::{Affine3A, Vec3};
use sinew_runtime::{IkMethod, IkStatus, IkTarget, Matrix3x4};
use sinew_tools::Result;

use super::Lens;
use crate::play::Actor;
use crate::theme;

pub struct Overlay {
    pub painter: Painter,
    pub lens: Lens,
    /// Of the character.
    pub size: f32,
}

impl Overlay {
    pub fn line(&self, points: impl IntoIterator<Item = Vec3>, width: f32, color: Color32) {
        let places: Vec<Option<Pos2>> = points.into_iter().map(|point| self.lens.project(point)).collect();
        for run in places.split(Option::is_none) {
            let mut run: Vec<Pos2> = run.iter().flatten().copied().collect();
            // Points that fall together would give the line spikes.
            run.dedup_by(|next, kept| next.distance(*kept) < 1.5);
            self.painter.line(run, Stroke::new(width, color));
        }
    }

    /// The circle that two radii at a right angle span.
    pub fn ring(&self, centre: Vec3, [first, second]: [Vec3; 2], width: f32, color: Color32) {
        let point = |step: u8| (TAU * f32::from(step) / 32.0).sin_cos();
        self.line(
            (0..=32).map(point).map(|(sine, cosine)| centre + first * cosine + second * sine),
            width,
            color,
        );
    }

    /// Three short axes for each.
    pub fn sockets(&self, actor: &Actor) {
        for socket in actor.asset().pack().sockets() {
            let place =
                Affine3A::from(actor.joints[socket.joint]) * Affine3A::from(Matrix3x4(*socket.offset));
            let origin: Vec3 = place.translation.into();
            for (axis, color) in Vec3::AXES.into_iter().zip([theme::RED, theme::GREEN, theme::BLUE]) {
                let step: Vec3 = place.transform_vector3(axis).normalize_or_zero() * 0.06 * self.size;
                self.line([origin, origin + step], 2.0, color);
            }
        }
    }

    /// A dot on the joint that is plotted.
    pub fn joint(&self, joint: usize, actor: &Actor) {
        if let Some(place) = actor.joints.get(joint).and_then(|joint| self.lens.project(joint.translation()))
        {
            self.painter.circle(place, 3.0, theme::TEXT, Stroke::new(1.0, theme::WELL));
        }
    }

    /// A handle for each effector. Dragging one switches its target on.
    pub fn ik_targets(&self, ui: &Ui, actor: &mut Actor) -> Result<()> {
        let asset = actor.asset().clone();
        for (index, (effector, (target, result))) in
            asset.pack().ik().effectors().zip(actor.ik()?).enumerate()
        {
            let is_on: bool = target.weight > 0.0;
            let local: Vec3 =
                if is_on { target.position.into() } else { resting_target(actor, index, self.size) };
            let point: Vec3 = actor.transform.transform_point3(local);
            let Some(place) = self.lens.project(point).filter(|&place| self.lens.rect.contains(place)) else {
                continue;
            };
            let handle = Rect::from_center_size(place, vec2(20.0, 20.0));
            let response = ui.interact(handle, ui.scope_id().with(("effector", index)), Sense::drag());
            let response = response.on_hover_cursor(CursorIcon::Grab);
            if let Some(pointer) = response.interact_pointer_pos().filter(|_| response.dragged()) {
                let moved: Vec3 =
                    point + self.lens.motion(point, self.lens.rect.shrink(2.0).clamp(pointer) - place);
                let weight: f32 = if is_on { target.weight } else { 1.0 };
                actor.set_ik_target(
                    index,
                    IkTarget::model(actor.transform.inverse().transform_point3(moved)).with_weight(weight),
                )?;
                ui.ctx().request_repaint();
            }
            let color: Color32 = match result.status {
                _ if !is_on => theme::FAINT,
                IkStatus::ARRIVED => theme::YELLOW,
                _ => theme::RED,
            };
            self.line([actor.joints[effector.joint].translation(), point], 1.0, color.gamma_multiply(0.6));
            let fill: Color32 = color.gamma_multiply(if is_on || response.hovered() { 0.7 } else { 0.15 });
            self.painter.circle(place, 7.0, fill, Stroke::new(1.5, color));
            self.painter.text(
                place - vec2(0.0, 16.0),
                Align2::CENTER_CENTER,
                effector.name,
                theme::small(),
                color,
            );
        }
        Ok(())
    }
}

/// Where a target waits while it is off, in the character's space: on its joint, or for an aim ahead of it.
pub fn resting_target(actor: &Actor, effector: usize, size: f32) -> Vec3 {
    let ik = actor.asset().pack().ik();
    let joint = ik.effectors().nth(effector).map_or(Vec3::ZERO, |it| actor.joints[it.joint].translation());
    let aims: bool = ik.solvers().any(|it| it.method == IkMethod::Aim && it.effectors.contains(&effector));
    actor.transform.inverse().transform_point3(joint) + if aims { Vec3::Z * 0.4 * size } else { Vec3::ZERO }
}
