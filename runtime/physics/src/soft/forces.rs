//! The forces on one lattice's points, with its cells in the lanes.

use glam::Vec4;
use sinew_formats::Row;
use sinew_formats::records::LANES;
use sinew_formats::records::lattice::{CellBlock, Lattice};
use sinew_lanes::{Lanes, Vec3, outlined};

use super::cell::{Cells, MEMORY_ROWS};

/// One over the size of a lattice's cells at this `scale`, which is negative for a mirrored character.
#[inline(always)]
pub(super) fn inverse_size<L: Lanes>(lattice: &Lattice, scale: L) -> [L; 3] {
    let ([x, y, z], shrink) = (lattice.record.cell_size, L::one() / scale);
    [L::splat(1.0 / x) * shrink, L::splat(1.0 / y) * shrink, L::splat(1.0 / z) * shrink]
}

/// Adds them to `forces`, cell by cell. `memory` is empty for a material that can't yield. A larger lattice is stiffer,
/// so that it moves alike and takes the same steps.
#[inline(always)]
pub fn add<L: Lanes>(
    lattice: &Lattice,
    scale: f32,
    places: &[Vec4],
    memory: &mut [Row],
    forces: &mut [Vec4],
) -> Option<()> {
    outlined!({
        let (inverse_size, area) = (inverse_size(lattice, L::splat(scale)), scale * scale);
        let (bulk, material) = (L::splat(area * area * scale.abs()), &lattice.record.material);
        let mut memories =
            bytemuck::cast_slice_mut::<Row, L>(memory).as_chunks_mut::<MEMORY_ROWS>().0.iter_mut();
        for block in lattice.tables.cells {
            let cells = Cells::new(inverse_size, L::load(&block.volumes) * bulk);
            let found = cells.forces(material, &gather(block, places)?, memories.next());
            scatter(block, &found, forces)?;
        }
        Some(())
    })
}

#[inline(always)]
fn gather<L: Lanes>(block: &CellBlock, places: &[Vec4]) -> Option<[Vec3<L>; 8]> {
    let mut corners = [Vec3::zero(); 8];
    for (corner, out) in corners.iter_mut().enumerate() {
        let mut quads = [&[0.0; 4]; LANES];
        for (quad, cell) in quads.iter_mut().zip(&block.corners) {
            *quad = places.get(usize::from(cell[corner]))?.as_ref();
        }
        let [x, y, z, _] = L::gather(quads);
        *out = Vec3 { x, y, z };
    }
    Some(corners)
}

#[inline(always)]
fn scatter<L: Lanes>(block: &CellBlock, found: &[Vec3<L>; 8], forces: &mut [Vec4]) -> Option<()> {
    let mut quads = [[[Vec4::ZERO; 2]; 4]; 8];
    for (quads, &Vec3 { x, y, z }) in quads.iter_mut().zip(found) {
        *quads = bytemuck::cast(L::transpose_halves([x, y, z, L::zero()]));
    }
    for (lane, cell) in block.corners.iter().enumerate() {
        for (&point, quads) in cell.iter().zip(&quads) {
            *forces.get_mut(usize::from(point))? += quads[lane % 4][lane / 4];
        }
    }
    Some(())
}
