//! One frame of the crowd's tab.

use std::sync::Arc;

use eframe::egui::{Painter, Response};
use glam::Vec3;
use sinew_tools::Result;

use super::Session;
use crate::gpu::Gpu;
use crate::play::Crowd;
use crate::scene::Model;
use crate::scene::overlays::Overlay;

impl Session {
    /// `seconds` is `None` while paused.
    pub(super) fn show_crowd(
        &mut self,
        response: &Response,
        painter: Painter,
        gpu: &mut Gpu,
        seconds: Option<f64>,
    ) -> Result<()> {
        self.crowd_camera.steer(response);
        let (settings, size, rect) = (self.crowd_settings, self.camera.size, response.rect);
        let suits = |crowd: &Crowd| crowd.suits(&settings) && Arc::ptr_eq(crowd.stage.asset(), &self.asset);
        let old_radius: Option<f32> = self.crowd.as_ref().map(|crowd| crowd.radius);
        let crowd = self.crowd.take().filter(suits).map_or_else(
            || {
                self.directed = None;
                Crowd::new(&self.asset, settings, size)
            },
            Ok,
        )?;
        let crowd: &mut Crowd = self.crowd.insert(crowd);
        if old_radius != Some(crowd.radius) {
            self.crowd_camera = self.camera.over_crowd(crowd.radius);
        }
        let (lens, now) = (self.crowd_camera.lens(rect), (self.crowd_camera, rect, settings));
        let has_changed: bool = self.directed.replace(now) != Some(now);
        if has_changed || (crowd.flocks && seconds.is_some()) {
            crowd.direct(settings, |place| lens.distance_to(place + Vec3::Y * 0.5 * size, size))?;
        }
        // Even while paused, those who have come into view need a pose.
        if let Some(seconds) = seconds.or(has_changed.then_some(0.0)) {
            crowd.advance(seconds)?;
        }
        let model = Model::suiting(&mut self.model, gpu, &self.asset, &self.view.style, true)?;
        let draws = model.draw_crowd(gpu, crowd, settings.solid, &self.view)?;
        painter.add(gpu.paint(rect, lens.viewpoint, draws));
        Overlay { painter, lens, size }.particles(&crowd.stage.particles());
        Ok(())
    }
}
