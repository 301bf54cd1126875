//! A walk over uneven ground, seen from the side in one picture.

use glam::{Affine3A, Vec2, Vec3, vec2};
use sinew_source::{Error, Result};

use super::camera::{Camera, View};
use super::{Canvas, Caption, Figure, theme};

const SIZE: Vec2 = vec2(1400.0, 760.0);
/// The camera's distance, in sizes of what it frames: far enough that there is next to no perspective.
const DISTANCE: f32 = 40.0;

/// Draws one in `every` of `poses`, which are in world space and travel along Z, over the ground's
/// profile under the lowest joints but the first, which is often a marker on the floor. The paths of those joints are drawn through all poses.
pub fn trail(
    figure: &Figure,
    poses: &[Vec<Affine3A>],
    every: usize,
    ground: &dyn Fn(Vec3) -> f32,
    caption: Caption<'_>,
) -> Result<Canvas> {
    let spheres =
        poses.iter().flat_map(|pose| Vec::from_iter(figure.posed(pose, &[], f32::INFINITY).spheres()));
    let corners = spheres.map(|(centre, radius)| [centre - radius, centre + radius]);
    let [low, high] = corners
        .reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])
        .ok_or_else(|| Error::new("a trail needs at least one pose"))?;
    let (view, size, centre) = (View { yaw: -90.0, pitch: 0.0 }, high - low, low.midpoint(high));
    let (distance, room) = (DISTANCE * size.max_element(), SIZE - vec2(0.0, Caption::HEIGHT as f32));
    let scale: f32 = 0.92 * (room / vec2(size.z, size.y)).min_element();
    let camera =
        Camera::new(centre + view.axes() * Vec3::Z * distance, view, SIZE - 0.5 * room, scale * distance);

    let mut canvas = Canvas::new(SIZE.x as u32, SIZE.y as u32, theme::SKY)?;
    let draw_path = |canvas: &mut Canvas, points: Vec<Vec3>, width: f32, color| {
        canvas.lines(points.array_windows().filter_map(|&line| camera.project_line(line)), width, color);
    };
    let height = |joint: usize| poses[0][joint].translation.y - ground(poses[0][joint].translation.into());
    for joint in (1..poses[0].len()).filter(|&joint| height(joint) < 0.08 * figure.size) {
        let across: f32 = poses[0][joint].translation.x;
        let floor = (0..=2000).map(|step| Vec3::new(across, 0.0, low.z + size.z * step as f32 / 2000.0));
        draw_path(
            &mut canvas,
            floor.map(|point| point.with_y(ground(point))).collect(),
            1.5,
            theme::FAINT_TEXT,
        );
        draw_path(
            &mut canvas,
            poses.iter().map(|pose| pose[joint].translation.into()).collect(),
            1.0,
            theme::GRID,
        );
    }
    poses
        .iter()
        .step_by(every.max(1))
        .for_each(|pose| figure.posed(pose, &[], scale).draw(&mut canvas, &camera, 0.0, None));
    caption.draw(&mut canvas);
    Ok(canvas)
}
