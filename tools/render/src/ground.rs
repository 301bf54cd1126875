//! A grid on the ground, which shows scale and travel.

use glam::{Vec3, vec3};

use super::camera::Camera;
use super::canvas::Canvas;
use super::theme;

/// The length nearest to `length` that is 1, 2 or 5 times a power of ten.
pub(super) fn round_spacing(length: f32) -> f32 {
    let decade: f32 = 10f32.powf(length.log10().floor());
    let steps = [(1.5, 1.0), (3.2, 2.0), (7.0, 5.0)];
    decade * steps.into_iter().find(|&(limit, _)| length / decade < limit).map_or(10.0, |step| step.1)
}

/// Draws the world's grid at the height of `centre`, fading out at `radius` from there.
pub(super) fn draw_grid(canvas: &mut Canvas, camera: &Camera, centre: Vec3, radius: f32, spacing: f32) {
    let cells = (radius / spacing).ceil().min(200.0) as i32;
    let origin: Vec3 = ((centre / spacing).round() * spacing).with_y(centre.y);
    for (x, z) in (-cells..=cells).flat_map(|x| (-cells..=cells).map(move |z| (x, z))) {
        let from: Vec3 = origin + vec3(x as f32, 0.0, z as f32) * spacing;
        for to in [Vec3::X, Vec3::Z].map(|axis| from + axis * spacing) {
            let opacity: f32 = 0.6 * (1.0 - from.midpoint(to).distance(centre) / radius);
            if opacity > 0.0 {
                canvas.lines(camera.project_line([from, to]), 1.0, theme::GRID.with_w(opacity));
            }
        }
    }
}
