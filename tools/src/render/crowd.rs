//! A crowd in perspective.

use glam::{Affine3A, Quat, Vec2, Vec3, vec2, vec3};

use super::camera::{Camera, View};
use super::{Canvas, Caption, Figure, ground, theme};
use crate::Result;

const SIZE: Vec2 = vec2(1600.0, 900.0);
const VIEW: View = View { yaw: 0.0, pitch: 13.0 };
const FOCAL_LENGTH: f32 = 1500.0;

// Lengths are in sizes of the figure.
const EYE: Vec3 = vec3(0.0, 2.35, 4.8);
const SPACING: f32 = 1.0;
/// Where haze has taken about two thirds of a figure's colour.
const VISIBILITY: f32 = 34.0;

/// Draws one figure for each pose in `poses`, which holds their model matrices one after another.
/// They stand on y = 0, in rows that widen with the camera's view.
pub fn crowd(figure: &Figure, poses: &[Affine3A], caption: Caption<'_>) -> Result<Canvas> {
    let camera = Camera::new(EYE * figure.size, VIEW, SIZE / 2.0, FOCAL_LENGTH);
    let mut canvas = Canvas::new(SIZE.x as u32, SIZE.y as u32, theme::SKY)?;
    let horizon: f32 = SIZE.y / 2.0 - FOCAL_LENGTH * VIEW.pitch.to_radians().tan();
    canvas.shade_rows(|y| {
        if y < horizon {
            theme::SKY.lerp(theme::HAZE, (y / horizon).powi(2))
        } else {
            theme::HAZE.lerp(theme::GROUND, (y - horizon) / (SIZE.y - horizon))
        }
    });
    ground::draw_grid(
        &mut canvas,
        &camera,
        Vec3::ZERO,
        12.0 * figure.size,
        ground::round_spacing(figure.size / 2.0),
    );

    let mut members: Vec<(Affine3A, &[Affine3A])> =
        places(figure.size).zip(poses.chunks_exact(figure.joint_count().max(1))).collect();
    members.sort_by(|a, b| a.0.translation.z.total_cmp(&b.0.translation.z));
    let members = members.iter().map(|(place, pose)| {
        let distance: f32 = (camera.eye.z - place.translation.z) / figure.size;
        (1.0 - (-(distance - EYE.z).max(0.0) / VISIBILITY).exp(), place, pose)
    });
    let placed = |(haze, place, pose): (f32, &Affine3A, &&[Affine3A])| {
        let scale: f32 = camera.project(place.translation.into()).map_or(0.0, |point| point.scale);
        (haze, scale, pose.iter().map(|&model| *place * model).collect::<Vec<_>>())
    };
    for (haze, scale, pose) in members.clone().filter(|member| member.0 < 0.5).map(placed) {
        figure.posed(&pose, &[], scale).draw_shadow(&mut canvas, &camera, 0.0, 0.8 - 1.6 * haze);
    }
    for (haze, scale, pose) in members.map(placed) {
        figure.posed(&pose, &[], scale).draw(&mut canvas, &camera, haze);
    }
    canvas.rectangle(Vec2::ZERO, SIZE.with_y(Caption::HEIGHT as f32), theme::PAGE.with_w(0.4));
    caption.draw(&mut canvas);
    Ok(canvas)
}

/// Loose rows from the camera backwards, each filled from its middle, all heading roughly one way.
fn places(size: f32) -> impl Iterator<Item = Affine3A> {
    let cells = (0u32..).flat_map(|row| {
        let half_width: f32 = (EYE.z + row as f32 * SPACING) * SIZE.x / (2.0 * FOCAL_LENGTH);
        let columns = 2 * (half_width / SPACING).ceil() as i32 + 1;
        (0..columns).map(move |nth| (row, if nth % 2 == 0 { -nth / 2 } else { nth / 2 + 1 }))
    });
    cells.map(move |(row, column)| {
        let hash: u64 = xxhash_rust::xxh3::xxh3_64_with_seed(&column.to_le_bytes(), row.into());
        let [x, z, turn, ..] = hash.to_le_bytes().map(|byte| f32::from(byte) / 255.0 - 0.5);
        let cell: Vec3 = vec3(column as f32 + 0.5 * (row % 2) as f32 + 0.7 * x, 0.0, 0.55 * z - row as f32);
        Affine3A::from_rotation_translation(Quat::from_rotation_y(0.75 + 0.8 * turn), cell * (SPACING * size))
    })
}
