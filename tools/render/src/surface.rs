//! Meshes, deformed by the runtime and shaded.

use glam::{Affine3A, Vec2, Vec3, Vec4, vec3};
use sinew_bake::evaluate::{Point, drape};
use sinew_runtime::{Matrix3x4, Mesh, Pack, Simulation, SimulationKind};
use sinew_source::{Error, Result};

use super::camera::{Camera, Projected};
use super::canvas::Canvas;
use super::dynamics::Simulated;
use super::ground::Floor;
use super::paint::{Finish, Images, Paint};
use super::raster::Raster;
use super::theme::{self, Color};

/// In texels a side, which is more than a picture can show.
const LARGEST_IMAGE: u32 = 1024;

/// Some meshes, as one list of triangles.
#[derive(Clone, Default)]
pub(super) struct Surface<'a> {
    meshes: Vec<Mesh<'a>>,
    /// For each mesh, the simulations that move it, with their indices.
    cloths: Vec<Vec<(usize, Simulation<'a>)>>,
    triangles: Vec<[u32; 3]>,
    /// For each triangle, the place of its part.
    owners: Vec<usize>,
    parts: Vec<Part>,
    /// For each vertex.
    uvs: Vec<[Vec2; 2]>,
    /// For each vertex, in linear light.
    tints: Vec<Vec3>,
}

/// The triangles of one material.
#[derive(Clone)]
struct Part {
    /// Its place.
    mesh: usize,
    /// In linear light.
    color: Vec3,
    finish: Finish,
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
                surface.owners.resize(surface.triangles.len(), surface.parts.len());
                let color = Vec3::from_slice(&primitive.base_color);
                surface.parts.push(Part { mesh: place, color, finish: Finish::default() });
            }
            surface.uvs.extend(mesh.vertices().iter().map(|vertex| [Vec2::from(vertex.uv); 2]));
            first += mesh.vertex_count() as u32;
        }
        Ok(Self {
            cloths: vec![Vec::new(); meshes.len()],
            meshes,
            tints: vec![Vec3::ONE; first as usize],
            ..surface
        })
    }

    /// Takes the looks of the `sources` that its meshes were baked from.
    pub(super) fn dress(&mut self, sources: &[sinew_source::Mesh]) {
        let (mut images, mut first) = (Images::new(LARGEST_IMAGE), 0);
        for (place, mesh) in self.meshes.iter().enumerate() {
            let vertices = first..first + mesh.vertex_count();
            first = vertices.end;
            let Some(look) = sources.iter().find(|it| it.name == mesh.name()).map(|it| &it.look) else {
                continue;
            };
            for (part, material) in self.parts.iter_mut().filter(|it| it.mesh == place).zip(&look.materials) {
                part.finish = material.as_ref().map(|material| images.finish(material)).unwrap_or_default();
                part.color = part.finish.factor.unwrap_or(part.color);
            }
            self.uvs[vertices.clone()]
                .iter_mut()
                .zip(&look.second_uvs)
                .for_each(|(uvs, uv)| uvs[1] = uv.as_vec2());
            self.tints[vertices]
                .iter_mut()
                .zip(&look.colors)
                .for_each(|(tint, color)| *tint = color.truncate().as_vec3());
        }
    }

    /// At its corners, and at `weights`.
    fn uvs_of(&self, paint: &Paint, triangle: usize, weights: Vec3) -> ([Vec2; 3], Vec2) {
        let corners @ [a, b, c] =
            self.triangles[triangle].map(|it| self.uvs[it as usize][usize::from(paint.uses_second_uvs)]);
        (corners, a * weights.x + b * weights.y + c * weights.z)
    }

    fn texel(&self, paint: &Paint, triangle: usize, weights: Vec3) -> Vec4 {
        paint.at(self.uvs_of(paint, triangle, weights).1)
    }

    /// Where mesh number `mesh` of `pack` is among these.
    pub(super) fn place_of(&self, pack: &Pack, mesh: usize) -> Option<usize> {
        let name: &str = pack.mesh(mesh)?.name();
        self.meshes.iter().position(|mesh| mesh.name() == name)
    }

    pub(super) fn drape(&mut self, pack: &'a Pack) {
        self.cloths.iter_mut().for_each(Vec::clear);
        for (index, cloth) in pack.simulations().enumerate() {
            for place in Vec::from_iter(cloth.meshes().filter_map(|mesh| self.place_of(pack, mesh))) {
                self.cloths[place].push((index, cloth));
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
        let each = each.map(|(&mesh, cloths)| {
            let cloths = Vec::from_iter(
                cloths.iter().filter_map(|&(index, cloth)| Some((cloth, simulated?.of(index)))),
            );
            drape(mesh, &model, curves, &cloths, simulated.map_or(Affine3A::IDENTITY, |it| it.transform))
        });
        each.collect::<Result<Vec<_>>>().unwrap_or_default().concat()
    }

    fn raster(&self, canvas: &Canvas, camera: &Camera, positions: impl Iterator<Item = Vec3>) -> Raster {
        let points: Vec<Option<Projected>> = positions.map(|position| camera.project(position)).collect();
        let triangles: &[[u32; 3]] = if points.is_empty() { &[] } else { &self.triangles };
        Raster::new(canvas, &points, triangles, |triangle, weights| self.is_there(triangle, weights))
    }

    pub(super) fn triangles(&self) -> &[[u32; 3]] {
        &self.triangles
    }

    /// Whether the texture doesn't cut this point out.
    pub(super) fn is_there(&self, triangle: usize, weights: Vec3) -> bool {
        let Finish { opacity, cutoff, .. } = &self.parts[self.owners[triangle]].finish;
        opacity.as_ref().is_none_or(|paint| self.texel(paint, triangle, weights).w >= *cutoff)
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

    /// What is under the `floor` is drawn red.
    pub(super) fn draw(
        &self,
        canvas: &mut Canvas,
        camera: &Camera,
        points: &[Point],
        haze: f32,
        floor: Option<Floor>,
    ) {
        let shade =
            |triangle, weights| self.shade(camera, points, triangle, weights, floor).lerp(theme::HAZE, haze);
        self.raster(canvas, camera, points.iter().map(|point| point[0])).paint(canvas, shade);
    }

    pub(super) fn shade(
        &self,
        camera: &Camera,
        points: &[Point],
        triangle: usize,
        weights: Vec3,
        floor: Option<Floor>,
    ) -> Color {
        let blend = |of: &dyn Fn(usize) -> Vec3| {
            let [a, b, c] = self.triangles[triangle].map(|corner| of(corner as usize));
            a * weights.x + b * weights.y + c * weights.z
        };
        let part: &Part = &self.parts[self.owners[triangle]];
        let normal: Vec3 = camera.direction(blend(&|it| points[it][1])).normalize_or(Vec3::Z);
        // Cloth is one layer, seen from both sides.
        let is_back: bool = normal.z < 0.0
            && (part.finish.is_two_sided
                || self.cloths[part.mesh].iter().any(|it| it.1.kind() == SimulationKind::Cloth));
        let normal: Vec3 = part.finish.normals.as_ref().map_or(normal, |map| {
            let (uvs, uv) = self.uvs_of(map, triangle, weights);
            let corners = self.triangles[triangle].map(|it| camera.direction(points[it as usize][0]));
            map.tilted(normal, part.finish.normal_scale, uv, corners, uvs)
        });
        let texel = part
            .finish
            .color
            .as_ref()
            .map_or(Vec3::ONE, |paint| self.texel(paint, triangle, weights).truncate().powf(2.0));
        let color: Color =
            lit(part.color * texel * blend(&|it| self.tints[it]), if is_back { -normal } else { normal })
                .extend(1.0);
        let is_sunk: bool = floor.is_some_and(|floor| floor.is_over(blend(&|it| points[it][0])));
        if is_sunk { color.lerp(theme::SUNK, 0.8) } else { color }
    }
}

/// A warm key light over the viewer's left shoulder, a cool fill, and a rim. `normal` is in the view's
/// axes. One that points away is left dark, so that a wrong normal shows.
pub(super) fn lit(color: Vec3, normal: Vec3) -> Vec3 {
    let key: f32 = normal.dot(vec3(-0.45, 0.62, 0.64)).max(0.0);
    let fill: f32 = normal.dot(vec3(0.8, -0.1, 0.59)).max(0.0);
    let rim: f32 = (1.0 - normal.z.abs()).powi(3) * (0.5 + 0.5 * normal.y);
    let light: Vec3 = vec3(0.8, 0.77, 0.72) * key + vec3(0.09, 0.11, 0.16) * fill + vec3(0.1, 0.11, 0.14);
    (color * light + vec3(0.1, 0.12, 0.16) * rim).max(Vec3::ZERO).map(f32::sqrt)
}
