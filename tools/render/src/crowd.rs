//! A crowd in perspective.

use glam::{Affine3A, Vec2, Vec3, vec2, vec3};
use sinew_source::Result;

use super::camera::{Camera, View};
use super::ground::Floor;
use super::{Canvas, Caption, Figure, ground, theme};

const SIZE: Vec2 = vec2(1600.0, 900.0);
const VIEW: View = View { yaw: 0.0, pitch: 13.0 };
const FOCAL_LENGTH: f32 = 1500.0;

// Lengths are in sizes of the first figure.
const EYE: Vec3 = vec3(0.0, 2.35, 4.8);
/// Where haze has taken about two thirds of a figure's colour.
const VISIBILITY: f32 = 34.0;

/// Draws each figure once for each of its poses, whose world matrices follow one another.
/// They stand on y = 0, and the camera looks along -Z, over the point `front`.
pub fn crowd(bodies: &[(&Figure, &[Affine3A])], front: Vec3, caption: Caption<'_>) -> Result<Canvas> {
    let size: f32 = bodies.first().map_or(1.0, |body| body.0.size);
    let camera = Camera::new(front + EYE * size, VIEW, SIZE / 2.0, FOCAL_LENGTH);
    let mut canvas = Canvas::new(SIZE.x as u32, SIZE.y as u32, theme::SKY)?;
    let horizon: f32 = SIZE.y / 2.0 - FOCAL_LENGTH * VIEW.pitch.to_radians().tan();
    canvas.shade_rows(|y| {
        if y < horizon {
            theme::SKY.lerp(theme::HAZE, (y / horizon).powi(2))
        } else {
            theme::HAZE.lerp(theme::GROUND, (y - horizon) / (SIZE.y - horizon))
        }
    });
    let floor = Floor { size, ..Floor::default() };
    floor.draw_grid(&mut canvas, &camera, front, 12.0 * size, ground::round_spacing(size / 2.0));

    let distance = |pose: &[Affine3A]| (camera.eye.z - pose[0].translation.z) / size;
    let mut members: Vec<(&Figure, &[Affine3A])> = Vec::new();
    for &(figure, poses) in bodies {
        members.extend(poses.chunks_exact(figure.joint_count().max(1)).map(|pose| (figure, pose)));
    }
    members.sort_by(|a, b| distance(b.1).total_cmp(&distance(a.1)));
    let members = members.into_iter().filter_map(|(figure, pose)| {
        let haze: f32 = 1.0 - (-(distance(pose) - EYE.z).max(0.0) / VISIBILITY).exp();
        Some((haze, camera.project(pose[0].translation.into())?.scale, figure, pose))
    });
    for (haze, scale, figure, pose) in members.clone().filter(|member| member.0 < 0.5) {
        figure.posed(pose, &[], scale).draw_shadow(&mut canvas, &camera, floor, 0.8 - 1.6 * haze);
    }
    for (haze, scale, figure, pose) in members {
        figure.posed(pose, &[], scale).draw(&mut canvas, &camera, haze, None);
    }
    canvas.rectangle(Vec2::ZERO, SIZE.with_y(Caption::HEIGHT as f32), theme::PAGE.with_w(0.4));
    caption.draw(&mut canvas);
    Ok(canvas)
}

/// Whether [`crowd`] would show someone who stands at `place`, and not so near as to hide the rest.
pub fn in_view(figure: &Figure, front: Vec3, place: Vec3) -> bool {
    let from_front: Vec3 = (place - front) / figure.size;
    from_front.z <= 0.0 && from_front.x.abs() < 1.0 + (EYE.z - from_front.z) * SIZE.x / (2.0 * FOCAL_LENGTH)
}
