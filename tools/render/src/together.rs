//! Meshes and solids that hide one another point by point, as things in a heap do.

use glam::Vec3;
use sinew_bake::evaluate::Point;

use super::camera::Camera;
use super::canvas::Canvas;
use super::ground::Floor;
use super::raster::Raster;
use super::solids::Solid;
use super::surface::{Surface, lit};

#[derive(Clone, Copy)]
pub(super) enum Piece<'p> {
    Skin(&'p Surface<'p>, &'p [Point]),
    Solid(&'p Solid),
}

/// What is under the `floor` is drawn red.
pub(super) fn draw(canvas: &mut Canvas, camera: &Camera, pieces: &[Piece], floor: Floor) -> Raster {
    let (mut points, mut triangles, mut owners) = (Vec::new(), Vec::new(), Vec::new());
    for piece in pieces {
        let (own, corners): (&[Point], &[[u32; 3]]) = match piece {
            Piece::Skin(surface, points) => (points, surface.triangles()),
            Piece::Solid(solid) => (&solid.points, &solid.triangles),
        };
        triangles.extend(corners.iter().map(|corners| corners.map(|corner| corner + points.len() as u32)));
        owners.extend((0..corners.len()).map(|triangle| (*piece, triangle)));
        points.extend(own.iter().map(|point| camera.project(point[0])));
    }
    let is_there = |triangle: usize, weights: Vec3| match owners[triangle] {
        (Piece::Skin(surface, _), own) => surface.is_there(own, weights),
        _ => true,
    };
    let raster = Raster::new(canvas, &points, &triangles, is_there);
    raster.paint(canvas, |triangle, weights| match owners[triangle] {
        (Piece::Skin(surface, points), own) => surface.shade(camera, points, own, weights, Some(floor)),
        (Piece::Solid(solid), own) => lit(solid.color, solid.normal_at(camera, own, weights)).extend(1.0),
    });
    raster
}
