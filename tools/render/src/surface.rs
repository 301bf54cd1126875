//! Meshes, deformed by the runtime and shaded.

use glam::{Affine3A, Vec3, vec3};
use sinew_bake::evaluate::{Point, drape};
use sinew_runtime::{Matrix3x4, Mesh, Pack, Simulation};
use sinew_source::{Error, Result};

use super::camera::{Camera, Projected};
use super::canvas::Canvas;
use super::dynamics::Simulated;
use super::raster::Raster;
use super::theme::{self, Color};

/// Some meshes, as one list of triangles.
#[derive(Clone, Default)]
pub(super) struct Surface<'a> {
    meshes: Vec<Mesh<'a>>,
    /// For each mesh, the simulation that moves it, with its index.
    cloths: Vec<Option<(usize, Simulation<'a>)>>,
    triangles: Vec<[u32; 3]>,
    /// For each triangle, the place of its mesh.
    owners: Vec<usize>,
    /// Of each triangle, in linear light.
    colors: Vec<Vec3>,
}

impl<'a> Surface<'a> {
    pub(super) fn new(meshes: Vec<Mesh<'a>>) -> Result<Self> {
        let (mut surface, mut first) = (Self::default(), 0);
        for (place, mesh) in meshes.iter().enumerate() {
            let indices: &[u32] = mesh.verify().and_then(|()| mesh.indices()).map_err(Error::new)?;
            for primitive in mesh.primitives() {
                let triangles = indices[primitive.indices].as_chunks::<3>().0;
                surface
                    .triangles
                    .extend(triangles.iter().map(|triangle| triangle.map(|index| index + first)));
                surface.colors.resize(surface.triangles.len(), Vec3::from_slice(&primitive.base_color));
            }
            surface.owners.resize(surface.triangles.len(), place);
            first += mesh.vertex_count() as u32;
        }
        Ok(Self { cloths: vec![None; meshes.len()], meshes, ..surface })
    }

    /// Where mesh number `mesh` of `pack` is among these.
    pub(super) fn place_of(&self, pack: &Pack, mesh: usize) -> Option<usize> {
        let name: &str = pack.mesh(mesh)?.name();
        self.meshes.iter().position(|mesh| mesh.name() == name)
    }

    pub(super) fn drape(&mut self, pack: &'a Pack) {
        for (index, cloth) in pack.simulations().enumerate() {
            if let Some(place) = cloth.mesh().and_then(|mesh| self.place_of(pack, mesh)) {
                self.cloths[place] = Some((index, cloth));
            }
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.triangles.is_empty()
    }

    /// None if the pose is too short for the meshes. Missing curves are 0.
    pub(super) fn points(
        &self,
        pose: &[Affine3A],
        curves: &[f32],
        simulated: Option<&Simulated>,
    ) -> Vec<Point> {
        let model: Vec<Matrix3x4> = pose.iter().copied().map(Matrix3x4::from).collect();
        let count = self.meshes.first().map_or(0, |mesh| mesh.skeleton().curves().len());
        let curves = &Vec::from_iter((0..count).map(|curve| curves.get(curve).copied().unwrap_or(0.0)));
        let each = self.meshes.iter().zip(&self.cloths);
        let each = each.map(|(&mesh, cloth)| {
            let cloth = cloth.zip(simulated).map(|((index, cloth), it)| (cloth, it.of(index), it.transform));
            drape(mesh, &model, curves, cloth)
        });
        each.collect::<Result<Vec<_>>>().unwrap_or_default().concat()
    }

    fn raster(&self, canvas: &Canvas, camera: &Camera, positions: impl Iterator<Item = Vec3>) -> Raster {
        let points: Vec<Option<Projected>> = positions.map(|position| camera.project(position)).collect();
        Raster::new(canvas, &points, if points.is_empty() { &[] } else { &self.triangles })
    }

    /// Fills the outline of `positions` with one colour.
    pub(super) fn draw_flat(
        &self,
        canvas: &mut Canvas,
        camera: &Camera,
        positions: impl Iterator<Item = Vec3>,
        color: Color,
    ) {
        self.raster(canvas, camera, positions).paint(canvas, |_, _| color);
    }

    pub(super) fn draw(&self, canvas: &mut Canvas, camera: &Camera, points: &[Point], haze: f32) {
        self.raster(canvas, camera, points.iter().map(|point| point[0])).paint(
            canvas,
            |triangle, weights| {
                let [a, b, c] = self.triangles[triangle].map(|corner| points[corner as usize][1]);
                let normal: Vec3 =
                    camera.direction(a * weights.x + b * weights.y + c * weights.z).normalize_or(Vec3::Z);
                // Cloth is one layer, seen from both sides.
                let is_back: bool = normal.z < 0.0 && self.cloths[self.owners[triangle]].is_some();
                let normal: Vec3 = if is_back { -normal } else { normal };
                lit(self.colors[triangle], normal).extend(1.0).lerp(theme::HAZE, haze)
            },
        );
    }
}

/// A warm key light over the viewer's left shoulder, a cool fill, and a rim. `normal` is in the view's
/// axes. One that points away is left dark, so that a wrong normal shows.
fn lit(color: Vec3, normal: Vec3) -> Vec3 {
    let key: f32 = normal.dot(vec3(-0.45, 0.62, 0.64)).max(0.0);
    let fill: f32 = normal.dot(vec3(0.8, -0.1, 0.59)).max(0.0);
    let rim: f32 = (1.0 - normal.z.abs()).powi(3) * (0.5 + 0.5 * normal.y);
    let light: Vec3 = vec3(0.8, 0.77, 0.72) * key + vec3(0.09, 0.11, 0.16) * fill + vec3(0.05, 0.06, 0.09);
    (color * light + vec3(0.1, 0.12, 0.16) * rim).max(Vec3::ZERO).map(f32::sqrt)
}
