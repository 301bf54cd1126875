//! A closed mesh around a liquid's particles: surface nets (Gibson, 1998) on a lattice as fine as they are.

use glam::Vec3;
use sinew_jobs::Arena;
use sinew_physics::rigid::Bounds;

use super::drops::SPACING;
use super::state::{Fluid, View};

/// The surface lies where the particles' splines add up to this. A lone particle's peaks at 0.2 or more.
const LEVEL: f32 = 0.19;
/// That lies so many nodes outside a flat surface, so vertices are drawn in again. A drop's sides fall less steeply than the
/// second figure, and are drawn in less.
const SWELLING: f32 = 0.45;
const STEEP: f32 = 5.0;
/// Nodes around the particles, on each side. The outermost stay empty, so the mesh closes.
const BORDER: usize = 3;

/// One vertex of a liquid's surface, in world space.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct SurfaceVertex {
    /// Within the tank.
    pub position: [f32; 3],
    /// Of unit length, out of the liquid.
    pub normal: [f32; 3],
}

/// The room in which surfaces are made.
pub struct Mesher<'s> {
    nodes: &'s mut [f32],
    /// The vertex of each cube, in two planes.
    vertices: &'s mut [u32],
}

/// The nodes around one liquid.
struct Lattice {
    counts: [usize; 3],
    /// Of the first node, in cells.
    origin: Vec3,
}

impl Lattice {
    fn index(&self, [x, y, z]: [usize; 3]) -> usize {
        x + self.counts[0] * (y + self.counts[1] * z)
    }
}

impl<'s> Mesher<'s> {
    /// For any of these fluids.
    pub fn carve<'f>(arena: &mut Arena<'s>, fluids: impl Iterator<Item = Fluid<'f>>) -> Self {
        let sides = fluids
            .filter(|it| !it.is_smoke())
            .map(|it| it.cells.counts.map(|count| 2 * count + 2 * BORDER + 2));
        let (nodes, plane) = sides.fold((0, 0), |(nodes, plane), [x, y, z]| {
            (usize::max(nodes, x * y * z), usize::max(plane, x * y))
        });
        Self { nodes: arena.slice(nodes, |_| 0.0), vertices: arena.slice(2 * plane, |_| 0) }
    }

    /// Writes as many vertices and triangles as fit, and tells how many there are of each.
    pub fn mesh(
        &mut self,
        view: &View,
        vertices: &mut [SurfaceVertex],
        triangles: &mut [[u32; 3]],
    ) -> Option<[usize; 2]> {
        let Some(lattice) = self.fill(view) else { return Some([0; 2]) };
        let ([across, up, deep], mut counts) = (lattice.counts, [0; 2]);
        let (strides, tank, inner) = ([1, across, across * up], &view.header.tank, view.fluid.cells.bounds());
        let is_mirrored = tank.axes.determinant() < 0.0;
        for (z, y) in (1..deep - 2).flat_map(|z| (1..up - 2).map(move |y| (z, y))) {
            let first = lattice.index([0, y, z]);
            let [a, b, c, d] = [0, strides[1], strides[2], strides[1] + strides[2]]
                .map(|offset| self.nodes.get(first + offset..first + offset + across));
            let sides = a?.iter().zip(b?).zip(c?.iter().zip(d?));
            let mut sides = sides.map(|((a, b), (c, d))| {
                u8::from(*a > LEVEL)
                    | u8::from(*b > LEVEL) << 2
                    | u8::from(*c > LEVEL) << 4
                    | u8::from(*d > LEVEL) << 6
            });
            let mut before = sides.next()?;
            for (x, after) in sides.enumerate() {
                let inside = core::mem::replace(&mut before, after) | after << 1;
                if inside == 0 || inside == u8::MAX {
                    continue;
                }
                let slot = |[x, y, z]: [usize; 3]| lattice.index([x, y, z % 2]);
                *self.vertices.get_mut(slot([x, y, z]))? = counts[0] as u32;
                if let Some(vertex) = vertices.get_mut(counts[0]) {
                    let (offset, normal) = crossing(self.nodes, first + x, strides)?;
                    let offset = offset - normal * (SWELLING / normal.length().max(STEEP));
                    let place = lattice.origin + (Vec3::new(x as f32, y as f32, z as f32) + offset) * SPACING;
                    let position = tank.point_out(place.max(inner.low).min(inner.high)).into();
                    *vertex =
                        SurfaceVertex { position, normal: (tank.axes * normal).normalize_or(Vec3::Y).into() };
                }
                counts[0] += 1;
                for axis in (0..3).filter(|axis| (inside ^ inside >> (1 << axis)) & 1 == 1) {
                    let back = |steps: [usize; 2]| {
                        let mut cube = [x, y, z];
                        (cube[(axis + 1) % 3], cube[(axis + 2) % 3]) = (
                            cube[(axis + 1) % 3].checked_sub(steps[0])?,
                            cube[(axis + 2) % 3].checked_sub(steps[1])?,
                        );
                        self.vertices.get(slot(cube)).copied()
                    };
                    let [a, b, c, d] = [back([0, 0])?, back([1, 0])?, back([1, 1])?, back([0, 1])?];
                    for triangle in if (inside & 1 == 1) != is_mirrored {
                        [[a, b, c], [a, c, d]]
                    } else {
                        [[a, c, b], [a, d, c]]
                    } {
                        triangles.get_mut(counts[1]).into_iter().for_each(|slot| *slot = triangle);
                        counts[1] += 1;
                    }
                }
            }
        }
        Some(counts)
    }

    /// Adds up the particles' cubic B-splines. `None` if there are none.
    fn fill(&mut self, view: &View) -> Option<Lattice> {
        let Bounds { low, high } =
            view.places().map(|it| Bounds::around(it, Vec3::ZERO)).reduce(Bounds::joined)?;
        // Nodes lie at whole multiples of the spacing, so the mesh doesn't shimmer as the bounds change.
        let [low, high] = [low, high].map(|it| (it / SPACING).to_array().map(|it| it as usize));
        let lattice = Lattice {
            counts: [0, 1, 2].map(|axis| high[axis] - low[axis] + 2 * BORDER + 2),
            origin: (Vec3::from(low.map(|it| it as f32)) - BORDER as f32) * SPACING,
        };
        let nodes = self.nodes.get_mut(..lattice.counts.iter().product())?;
        nodes.fill(0.0);
        for place in view.places() {
            let along = ((place - lattice.origin) / SPACING).to_array();
            let (lowest, [across, up, deep]) = (
                along.map(|it| (it as usize).saturating_sub(1)),
                along.map(|it| spline(it - it as u32 as f32)),
            );
            for (k, deep) in deep.into_iter().enumerate() {
                for (j, up) in up.into_iter().enumerate() {
                    let row: &mut [f32; 4] = nodes
                        .get_mut(lattice.index([lowest[0], lowest[1] + j, lowest[2] + k])..)?
                        .first_chunk_mut()?;
                    *row = core::array::from_fn(|i| row[i] + across[i] * (up * deep));
                }
            }
        }
        Some(lattice)
    }
}

/// The weights of four nodes, for a place that lies `offset` past the second.
fn spline(offset: f32) -> [f32; 4] {
    let [outer, inner]: [fn(f32) -> f32; 2] =
        [|it| it * it * it / 6.0, |it| (0.5 * it - 1.0) * it * it + 2.0 / 3.0];
    [outer(1.0 - offset), inner(offset), inner(1.0 - offset), outer(offset)]
}

/// The mean of where the surface cuts the edges of the cube at node number `first`, and the way out of the liquid there.
fn crossing(nodes: &[f32], first: usize, strides: [usize; 3]) -> Option<(Vec3, Vec3)> {
    let place = |corner: usize| Vec3::from([0, 1, 2].map(|axis| (corner >> axis & 1) as f32));
    let index =
        |corner: usize| first + (0..3).map(|axis| (corner >> axis & 1) * strides[axis]).sum::<usize>();
    let (mut sum, mut count, mut fall) = (Vec3::ZERO, 0.0, Vec3::ZERO);
    for corner in 0..8 {
        let (own, at) = (*nodes.get(index(corner))?, index(corner));
        for (axis, stride) in strides.into_iter().enumerate() {
            let next = *nodes.get(at + stride)?;
            fall[axis] += nodes.get(at - stride)? - next;
            if corner >> axis & 1 == 0 && (own > LEVEL) != (next > LEVEL) {
                (sum, count) =
                    (sum + place(corner) + Vec3::AXES[axis] * ((LEVEL - own) / (next - own)), count + 1.0);
            }
        }
    }
    Some((sum / count, fall))
}
