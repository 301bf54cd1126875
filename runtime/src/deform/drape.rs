//! Vertices that follow a simulation, and those of a cloth in particular. This comes after the skin, which the rest keep.

use glam::Vec3 as Point;
use sinew_formats::records::LANES;
use sinew_formats::{ClothVertex, Row, Simulation, SimulationKind};
use sinew_lanes::{Lanes, Vec3, outlined};

use super::embed;
use super::posed::PosedMesh;
use super::skin::Skinned;
use crate::error::{Error, Result, check_size};
use crate::pose::Matrix3x4;

/// A simulation in the space of the skinned vertices.
#[derive(Clone, Copy)]
pub(super) struct Drape<'a> {
    pub(super) vertices: &'a [ClothVertex],
    elements: Elements<'a>,
    /// Each point's position, then a cloth's normal.
    pub(super) points: &'a [Row],
    /// How much that space enlarges lengths, and negative if it mirrors them.
    pub(super) scale: f32,
}

#[derive(Clone, Copy)]
enum Elements<'a> {
    Cloth(&'a [[u32; 3]]),
    Flesh(&'a [[u32; 4]]),
    SoftBody(&'a [[u32; 4]]),
}

impl<'a> PosedMesh<'a> {
    /// Has the mesh follow `cloth`, which may also be flesh or a soft body. `points` are that simulation's in model
    /// space; with none, the mesh stays as it is skinned. `transform` is whatever the model matrices include.
    /// `scratch` needs a [`Row`] per point. Call it for each simulation that moves the mesh, in the pack's order.
    /// # Errors
    /// If the simulation doesn't move this mesh, `points` or `scratch` is too short, or it already follows eight.
    pub fn draped(
        mut self,
        cloth: Simulation<'a>,
        points: &[[f32; 3]],
        transform: Matrix3x4,
        scratch: &'a mut [Row],
    ) -> Result<Self> {
        let vertices = cloth.padded_vertices_of(&self.mesh);
        if cloth.mesh().is_none() || vertices.len() != self.mesh.padded_vertices().len() {
            return Err(Error::Invalid("the mesh isn't that of the cloth"));
        }
        if points.is_empty() {
            return Ok(self);
        }
        check_size("points", cloth.point_count() * size_of::<[f32; 3]>(), size_of_val(points))?;
        check_size("scratch", cloth.point_count() * size_of::<Row>(), size_of_val(scratch))?;
        let (placed, [x, y, z]) =
            (&mut scratch[..cloth.point_count()], transform.0.map(|row| Point::from_slice(&row)));
        for (row, &point) in placed.iter_mut().zip(points) {
            let point = Point::from_array(point);
            *row = Row::default();
            (Point::new(x.dot(point), y.dot(point), z.dot(point)) + transform.translation())
                .write_to_slice(&mut row.0);
        }
        let elements = match cloth.kind() {
            SimulationKind::Flesh => Elements::Flesh(cloth.tetrahedra()),
            SimulationKind::SoftBody => Elements::SoftBody(cloth.tetrahedra()),
            _ => {
                add_normals(cloth.triangles(), placed);
                Elements::Cloth(cloth.triangles())
            }
        };
        let scale = libm::sqrtf((x.dot(x) + y.dot(y) + z.dot(z)) / 3.0).copysign(x.dot(y.cross(z)));
        let free = self.drapes.iter_mut().find(|it| it.is_none());
        *free.ok_or(Error::Invalid("a mesh follows eight simulations at most"))? =
            Some(Drape { vertices, elements, points: placed, scale });
        Ok(self)
    }
}

/// A point's is the mean of its triangles', by area.
fn add_normals(triangles: &[[u32; 3]], points: &mut [Row]) -> Option<()> {
    for triangle in triangles {
        let [a, b, c] = triangle.map(|corner| Some(Point::from_slice(&points.get(corner as usize)?.0)));
        let area = (b? - a?).cross(c? - a?);
        for &corner in triangle {
            let normal = &mut points.get_mut(corner as usize)?.0[4..];
            (Point::from_slice(normal) + area).write_to_slice(normal);
        }
    }
    for Row(point) in points {
        Point::from_slice(&point[4..]).normalize_or_zero().write_to_slice(&mut point[4..]);
    }
    Some(())
}

impl Drape<'_> {
    /// `blocks` start with vertex number `first`.
    #[inline(always)]
    pub(super) fn apply<L: Lanes>(&self, first: usize, blocks: &mut [Skinned]) -> Option<()> {
        match self.elements {
            Elements::Cloth(triangles) => self.follow_triangles::<L>(triangles, first, blocks),
            Elements::Flesh(tetrahedra) | Elements::SoftBody(tetrahedra) => embed::follow::<L>(
                self,
                tetrahedra,
                matches!(self.elements, Elements::Flesh(_)),
                first,
                blocks,
            ),
        }
    }

    #[inline(always)]
    fn follow_triangles<L: Lanes>(
        &self,
        triangles: &[[u32; 3]],
        first: usize,
        blocks: &mut [Skinned],
    ) -> Option<()> {
        outlined!({
            for (vertices, block) in self.vertices.get(first..)?.as_chunks::<LANES>().0.iter().zip(blocks) {
                let (position, share) = quad::<L>(vertices, 0);
                let follows = L::zero().less(share);
                if !follows.any() {
                    continue;
                }
                let mut corners = [[Vec3::<L>::zero(); 2]; 3];
                for (corner, out) in corners.iter_mut().enumerate() {
                    let mut rows = [self.points.first()?; LANES];
                    for (row, vertex) in rows.iter_mut().zip(vertices) {
                        *row = self.points.get(triangles.get(vertex.triangle as usize)?[corner] as usize)?;
                    }
                    let [x, y, z, _, nx, ny, nz, _] = L::load_transposed(rows);
                    *out = [Vec3 { x, y, z }, Vec3 { x: nx, y: ny, z: nz }];
                }
                let [[a, of_a], [b, of_b], [c, of_c]] = corners;
                let normal = (of_c - of_a).mul_add(position.y, (of_b - of_a).mul_add(position.x, of_a));
                let axes = [b - a, c - a, normal.unit().scaled(L::splat(self.scale))];
                let [tangent @ .., _] = &mut block.tangent;
                for (index, rows) in [&mut block.position, &mut block.normal, tangent].into_iter().enumerate()
                {
                    let (Vec3 { x, y, z }, skinned) = (quad::<L>(vertices, index).0, Vec3::load(rows));
                    let draped = axes[2].mul_add(z, axes[1].mul_add(y, axes[0].scaled(x)));
                    let (from, to) =
                        if index == 0 { (skinned, draped + a) } else { (skinned.unit(), draped.unit()) };
                    *rows = Vec3::select(follows, to.lerp(from, L::one() - share), skinned).rows();
                }
            }
            Some(())
        })
    }
}

/// The vertices' position, normal or tangent, and the word after it.
#[inline(always)]
pub(super) fn quad<L: Lanes>(vertices: &[ClothVertex; LANES], index: usize) -> (Vec3<L>, L) {
    let [a, b, c, d, e, f, g, h]: &[[[f32; 4]; 3]; LANES] = bytemuck::cast_ref(vertices);
    let at = index % 3;
    let [x, y, z, w] = L::gather([&a[at], &b[at], &c[at], &d[at], &e[at], &f[at], &g[at], &h[at]]);
    (Vec3 { x, y, z }, w)
}
