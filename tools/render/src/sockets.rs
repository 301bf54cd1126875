//! Sockets, each drawn as three short axes.

use glam::{Affine3A, Vec3};
use sinew_runtime::{Matrix3x4, Pack};

use super::camera::Camera;
use super::{Canvas, theme};

/// Of an axis, in sizes of the figure.
const LENGTH: f32 = 0.06;

/// Each one's joint, and its offset from it.
#[derive(Clone, Debug, Default)]
pub(super) struct Sockets(Vec<(usize, Affine3A)>);

impl Sockets {
    pub(super) fn of(pack: &Pack) -> Self {
        Self(pack.sockets().map(|socket| (socket.joint, Matrix3x4(*socket.offset).into())).collect())
    }

    pub(super) fn draw(&self, canvas: &mut Canvas, camera: &Camera, pose: &[Affine3A], size: f32) {
        for place in self.0.iter().filter_map(|&(joint, offset)| Some(*pose.get(joint)? * offset)) {
            let origin: Vec3 = place.translation.into();
            for (axis, color) in Vec3::AXES.into_iter().zip(theme::AXES) {
                let tip: Vec3 = origin + place.transform_vector3(axis).normalize_or_zero() * LENGTH * size;
                canvas.lines(camera.project_line([origin, tip]), 2.0, color);
            }
        }
    }
}
