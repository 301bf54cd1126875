//! Cloth on its way from the job that simulates it to bounds, and to the jobs that write its mesh.
//!
//! A seat ends with 1 if the character is simulated, and then the points of each cloth that has a mesh.

use sinew_formats::{Pack, Row, Simulation};
use sinew_lanes::MatrixRows;

use crate::dynamics::shown;
use crate::world::def::CrowdDef;

fn has_mesh(simulation: &Simulation) -> bool {
    simulation.mesh().is_some()
}

impl CrowdDef<'_, '_> {
    /// In a seat.
    pub(super) fn cloth_floats(&self) -> usize {
        let points: usize = self.pack.simulations().filter(has_mesh).map(|it| it.point_count()).sum();
        if self.dynamics && points > 0 { 1 + 3 * points } else { 0 }
    }

    /// The scratch that draping a mesh needs.
    pub(super) fn cloth_rows(&self) -> usize {
        self.cloth_floats() / 3
    }
}

pub(super) fn retain(pack: &Pack, state: &[Row], seat: &mut [f32]) -> Option<()> {
    let (is_simulated, points) = seat.split_first_mut()?;
    let mut room: &mut [[f32; 3]] = points.as_chunks_mut().0;
    for (_, points) in shown(pack, state).filter(|(simulation, _)| has_mesh(simulation)) {
        *is_simulated = if points.is_empty() { 0.0 } else { 1.0 };
        room.split_off_mut(..points.len())?.copy_from_slice(points);
    }
    Some(())
}

/// The cloth that moves mesh number `mesh`, and its points.
pub(super) fn retained<'s>(
    pack: &'s Pack,
    mesh: usize,
    seat: &'s [f32],
) -> Option<(Simulation<'s>, &'s [[f32; 3]])> {
    let mut rest: &[[f32; 3]] =
        seat.split_first().filter(|(is_simulated, _)| **is_simulated != 0.0)?.1.as_chunks().0;
    for cloth in pack.simulations().filter(has_mesh) {
        let points = rest.split_off(..cloth.point_count())?;
        if cloth.mesh() == Some(mesh) {
            return Some((cloth, points));
        }
    }
    None
}

/// Widens a box to hold each cloth whose mesh `is_chosen`, as `root` places it.
pub(super) fn widen(
    [low, high]: &mut [[f32; 3]; 2],
    pack: &Pack,
    state: &[Row],
    root: &MatrixRows,
    is_chosen: impl Fn(usize) -> bool,
) {
    for (cloth, points) in shown(pack, state).filter(|(cloth, _)| cloth.mesh().is_some_and(&is_chosen)) {
        for ((low, high), &[a, b, c, d]) in low.iter_mut().zip(&mut *high).zip(root) {
            let margin = cloth.record().margin * (a.abs() + b.abs() + c.abs());
            for [x, y, z] in points {
                let at = a * x + b * y + c * z + d;
                (*low, *high) = (low.min(at - margin), high.max(at + margin));
            }
        }
    }
}
