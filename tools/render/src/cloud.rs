//! Smoke, drawn by marching a ray from each pixel through its cells.

use glam::{Affine3A, IVec3, UVec3, Vec2, Vec3};

use super::camera::Camera;
use super::canvas::Canvas;
use super::raster::Raster;

/// Smoke of density 1 lets 1 / e of the light through so many metres.
const DEPTH: f32 = 0.12;
/// In cells.
const STEP: f32 = 0.7;

/// A volume of smoke.
#[derive(Clone, Debug)]
pub struct Cloud {
    /// From the numbers of a cell to its centre in the world.
    pub place: Affine3A,
    /// Along each axis.
    pub cells: UVec3,
    /// With X running fastest.
    pub densities: Vec<f32>,
    /// Around all that shows, in the world.
    pub bounds: [Vec3; 2],
    /// Linear.
    pub color: Vec3,
}

impl Cloud {
    pub(super) fn corners(&self) -> [Vec3; 8] {
        std::array::from_fn(|bits| Vec3::from([0, 1, 2].map(|axis| self.bounds[bits >> axis & 1][axis])))
    }

    /// How much of the light one cell of density 1 takes away, as an exponent. A small tank's smoke shows as well as a large one's.
    pub fn thickness(&self) -> f32 {
        (self.place.y_axis.length() / DEPTH).clamp(0.2, 0.6)
    }

    /// What multiplies each cell's colour, by the light from above that reaches it.
    pub fn brightness(&self) -> Vec<f32> {
        let ([across, up, _], thickness) = (self.cells.to_array().map(|it| it as usize), self.thickness());
        let mut light: Vec<f32> = vec![1.0; self.densities.len()];
        for index in (0..light.len()).rev().filter(|index| index / across % up + 1 < up) {
            light[index] = light[index + across] * (-0.6 * thickness * self.densities[index + across]).exp();
        }
        light.into_iter().map(|it| 0.3 + it).collect()
    }

    fn sample(&self, values: &[f32], place: Vec3) -> f32 {
        let (lowest, offset) = (place.floor().as_ivec3(), place - place.floor());
        let corner = |bits: i32| {
            let side = IVec3::new(bits & 1, bits >> 1 & 1, bits >> 2);
            let cell: UVec3 = (lowest + side).clamp(IVec3::ZERO, self.cells.as_ivec3() - 1).as_uvec3();
            let share: f32 = Vec3::select(side.cmpeq(IVec3::ZERO), 1.0 - offset, offset).element_product();
            share * values[(cell.x + self.cells.x * (cell.y + self.cells.y * cell.z)) as usize]
        };
        (0..8).map(corner).sum()
    }

    pub(super) fn draw(&self, canvas: &mut Canvas, camera: &Camera, behind: &Raster) {
        let (inward, light, thickness) = (self.place.inverse(), self.brightness(), self.thickness());
        let eye: Vec3 = inward.transform_point3(camera.eye);
        let corners = self.corners().map(|it| inward.transform_point3(it));
        let low: Vec3 = (corners.into_iter().fold(Vec3::MAX, Vec3::min) - 1.0).max(Vec3::splat(-0.5));
        let high: Vec3 =
            (corners.into_iter().fold(Vec3::MIN, Vec3::max) + 1.0).min(self.cells.as_vec3() - 0.5);
        let (width, height) = canvas.size();
        for (x, y) in (0..height as usize).flat_map(|y| (0..width as usize).map(move |x| (x, y))) {
            // A length of 1 along it is a depth of 1.
            let ray: Vec3 = inward.transform_vector3(camera.ray(Vec2::new(x as f32, y as f32) + 0.5));
            let [one, other] = [(low - eye) / ray, (high - eye) / ray];
            let end: f32 = one.max(other).min_element().min(camera.focal_length / behind.nearness_at(x, y));
            let (step, mut through, mut color) = (STEP / ray.length(), 1.0, Vec3::ZERO);
            let mut depth: f32 = one.min(other).max_element().max(0.0) + 0.5 * step;
            while depth < end && through > 0.01 {
                let density: f32 = self.sample(&self.densities, eye + ray * depth);
                if density > 1e-3 {
                    let caught: f32 = through * (1.0 - (-density * thickness * STEP).exp());
                    (color, through) = (
                        color + (self.color * self.sample(&light, eye + ray * depth)).map(f32::sqrt) * caught,
                        through - caught,
                    );
                }
                depth += step;
            }
            canvas.blend(x, y, color.min(Vec3::splat(1.0 - through)).extend(1.0 - through));
        }
    }
}
