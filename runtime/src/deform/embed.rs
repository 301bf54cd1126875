//! Vertices that follow the tetrahedra of flesh or of a soft body.
//!
//! A soft body takes the place of the skin. Flesh adds to it the difference between its simulated points and its skinned
//! ones, so that morph targets and dual quaternions still show.

use sinew_formats::records::LANES;
use sinew_formats::{ClothVertex, Row};
use sinew_lanes::{Lanes, Vec3, outlined};

use super::drape::{Drape, quad};
use super::skin::Skinned;

/// `blocks` start with vertex number `first`.
#[inline(always)]
pub(super) fn follow<L: Lanes>(
    drape: &Drape,
    tetrahedra: &[[u32; 4]],
    is_flesh: bool,
    first: usize,
    blocks: &mut [Skinned],
) -> Option<()> {
    outlined!({
        let of_skin = drape.points.get(drape.points.len() / 2..)?;
        for (vertices, block) in drape.vertices.get(first..)?.as_chunks::<LANES>().0.iter().zip(blocks) {
            let share = quad::<L>(vertices, 0).1;
            let follows = L::zero().less(share);
            if !follows.any() {
                continue;
            }
            let [tangent @ .., _] = &mut block.tangent;
            let skinned =
                [Vec3::load(&block.position), Vec3::load(&block.normal).unit(), Vec3::load(tangent).unit()];
            let to = embedded::<L>(vertices, tetrahedra, drape.points, drape.scale)?;
            let from = if is_flesh { embedded(vertices, tetrahedra, of_skin, drape.scale)? } else { skinned };
            for (index, rows) in [&mut block.position, &mut block.normal, tangent].into_iter().enumerate() {
                let moved = (to[index] - from[index]).mul_add(share, skinned[index]);
                *rows = Vec3::select(follows, moved, Vec3::load(rows)).rows();
            }
        }
        Some(())
    })
}

/// The vertices' positions, and their normals and tangents at unit length.
#[inline(always)]
fn embedded<L: Lanes>(
    vertices: &[ClothVertex; LANES],
    tetrahedra: &[[u32; 4]],
    points: &[Row],
    scale: f32,
) -> Option<[Vec3<L>; 3]> {
    let mut corners = [Vec3::<L>::zero(); 4];
    for (corner, out) in corners.iter_mut().enumerate() {
        let mut quads = [&[0.0; 4]; LANES];
        for (quad, vertex) in quads.iter_mut().zip(vertices) {
            *quad =
                points.get(tetrahedra.get(vertex.triangle as usize)?[corner] as usize)?.0.first_chunk()?;
        }
        let [x, y, z, _] = L::gather(quads);
        *out = Vec3 { x, y, z };
    }
    let [a, b, c, d] = corners;
    let edges @ [x, y, z] = [b - a, c - a, d - a];
    let normal = along([y.cross(z), z.cross(x), x.cross(y)], quad(vertices, 1).0).unit();
    Some([
        along(edges, quad(vertices, 0).0) + a,
        normal.scaled(L::splat(scale.signum())),
        along(edges, quad(vertices, 2).0).unit(),
    ])
}

#[inline(always)]
fn along<L: Lanes>(axes: [Vec3<L>; 3], Vec3 { x, y, z }: Vec3<L>) -> Vec3<L> {
    axes[2].mul_add(z, axes[1].mul_add(y, axes[0].scaled(x)))
}
