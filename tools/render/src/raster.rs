//! Triangles with a depth buffer, several samples to a pixel.

use glam::{Vec2, Vec3, vec3};

use super::camera::Projected;
use super::canvas::Canvas;
use super::theme::Color;

/// Along each side of a pixel.
const SAMPLES: usize = 3;

/// The nearest triangle at one sample.
#[derive(Clone, Copy, Default)]
struct Hit {
    /// 0 where there is none.
    nearness: f32,
    triangle: u32,
    /// The weights of its second and third corner.
    weights: Vec2,
}

/// A patch of the picture.
pub(super) struct Raster {
    corner: [usize; 2],
    /// In samples.
    size: [usize; 2],
    hits: Vec<Hit>,
}

impl Raster {
    /// Draws `triangles`, each three of `points`, from either side. `is_there` takes a triangle and the weights of
    /// its corners, and is false in a cut-out.
    pub(super) fn new(
        canvas: &Canvas,
        points: &[Option<Projected>],
        triangles: &[[u32; 3]],
        is_there: impl Fn(usize, Vec3) -> bool,
    ) -> Self {
        let pixels = || points.iter().flatten().map(|point| point.pixel);
        let whole = Vec2::new(canvas.size().0 as f32, canvas.size().1 as f32);
        let low: Vec2 = pixels().fold(whole, Vec2::min).floor().max(Vec2::ZERO);
        let high: Vec2 = pixels().fold(low, Vec2::max).ceil().min(whole);
        let size = (high - low).to_array().map(|side| side as usize * SAMPLES);
        let mut raster = Self {
            corner: low.to_array().map(|it| it as usize),
            size,
            hits: vec![Hit::default(); size[0] * size[1]],
        };
        for (triangle, index) in triangles.iter().zip(0..) {
            if let [Some(a), Some(b), Some(c)] = triangle.map(|corner| points[corner as usize]) {
                let corners = [a, b, c].map(|point| (point.pixel - low) * SAMPLES as f32 - 0.5);
                raster.fill(index, corners, vec3(a.scale, b.scale, c.scale), &is_there);
            }
        }
        raster
    }

    fn fill(
        &mut self,
        triangle: u32,
        [a, b, c]: [Vec2; 3],
        nearness: Vec3,
        is_there: impl Fn(usize, Vec3) -> bool,
    ) {
        /// Keeps a sample on a shared edge from falling between its two triangles.
        const OVERLAP: f32 = -1e-5;
        let area: f32 = (b - a).perp_dot(c - a);
        let (low, high) = (a.min(b).min(c).ceil(), a.max(b).max(c).floor() + 1.0);
        for y in low.y as usize..(high.y as usize).min(self.size[1]) {
            for x in low.x as usize..(high.x as usize).min(self.size[0]) {
                let offset: Vec2 = Vec2::new(x as f32, y as f32) - a;
                let weights = Vec2::new(offset.perp_dot(c - a), (b - a).perp_dot(offset)) / area;
                let all: Vec3 = vec3(1.0 - weights.element_sum(), weights.x, weights.y);
                let hit: &mut Hit = &mut self.hits[y * self.size[0] + x];
                if all.cmpge(Vec3::splat(OVERLAP)).all()
                    && all.dot(nearness) > hit.nearness
                    && is_there(triangle as usize, all)
                {
                    *hit = Hit { nearness: all.dot(nearness), triangle, weights };
                }
            }
        }
    }

    /// At a sample of the whole picture.
    fn nearness(&self, [x, y]: [usize; 2]) -> f32 {
        let [x, y] = [x.wrapping_sub(self.corner[0] * SAMPLES), y.wrapping_sub(self.corner[1] * SAMPLES)];
        if x < self.size[0] && y < self.size[1] { self.hits[y * self.size[0] + x].nearness } else { 0.0 }
    }

    /// The [scale](Projected::scale) of what is in the middle of a pixel, or 0.
    pub(super) fn nearness_at(&self, x: usize, y: usize) -> f32 {
        self.nearness([x, y].map(|it| it * SAMPLES + SAMPLES / 2))
    }

    /// Leaves out what `other` covers.
    pub(super) fn hide_behind(&mut self, other: &Self) {
        for (index, hit) in self.hits.iter_mut().enumerate() {
            let sample = [
                index % self.size[0] + self.corner[0] * SAMPLES,
                index / self.size[0] + self.corner[1] * SAMPLES,
            ];
            hit.nearness = if hit.nearness > other.nearness(sample) { hit.nearness } else { 0.0 };
        }
    }

    /// Lays it over `canvas`. `shade` takes a triangle and the weights of its corners.
    pub(super) fn paint(&self, canvas: &mut Canvas, shade: impl Fn(usize, Vec3) -> Color) {
        for (y, rows) in self.hits.chunks_exact((SAMPLES * self.size[0]).max(1)).enumerate() {
            for x in 0..self.size[0] / SAMPLES {
                let hits = rows.chunks_exact(self.size[0]).flat_map(|row| &row[x * SAMPLES..][..SAMPLES]);
                let colors =
                    hits.filter(|hit| hit.nearness > 0.0).map(|Hit { triangle, weights, .. }| {
                        let color: Color = shade(
                            *triangle as usize,
                            vec3(1.0 - weights.element_sum(), weights.x, weights.y),
                        );
                        color.with_w(1.0) * color.w
                    });
                canvas.blend(
                    self.corner[0] + x,
                    self.corner[1] + y,
                    colors.sum::<Color>() / (SAMPLES * SAMPLES) as f32,
                );
            }
        }
    }
}
