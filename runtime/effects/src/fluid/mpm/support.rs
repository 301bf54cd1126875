//! Which solid cells stand on the ground.
//!
//! A figure that stood by its stiffness alone would need hundreds of substeps, and would topple unless it were balanced. So
//! what is joined to the ground holds its place, and only what has melted free falls.

use sinew_formats::records::fluids::FluidRecord;

use crate::fluid::solids::Solids;
use crate::fluid::step::Setting;

/// Turns `cells`, which has 1 for each solid cell, into 1 for each that is joined to something that stands still.
pub(super) fn find_held(
    setting: &Setting,
    solids: &Solids,
    cells: &mut [f32],
    queue: &mut [u32],
) -> Option<()> {
    const FOUND: f32 = 2.0;
    let (grid, mut count) = (&setting.cells, 0);
    let floor = if setting.record.has(FluidRecord::WALLS) { grid.row * 2 } else { 0 };
    for (index, cell) in cells.iter_mut().enumerate().filter(|(_, cell)| **cell > 0.0) {
        let is_still = solids.velocity.iter().all(|part| part.get(index) == Some(&0.0));
        if index % grid.plane < floor || is_still && *solids.distance.get(index)? < 1.0 {
            (*cell, *queue.get_mut(count)?, count) = (FOUND, index as u32, count + 1);
        }
    }
    while let Some(last) = count.checked_sub(1) {
        let index = *queue.get(last)? as usize;
        count = last;
        for next in [1, grid.row, grid.plane].into_iter().flat_map(|stride| [index - stride, index + stride])
        {
            if let Some(cell) = cells.get_mut(next).filter(|cell| **cell == 1.0) {
                (*cell, *queue.get_mut(count)?, count) = (FOUND, next as u32, count + 1);
            }
        }
    }
    cells.iter_mut().for_each(|cell| *cell = if *cell == FOUND { 1.0 } else { 0.0 });
    Some(())
}
