//! Simulated points on their way from the job that poses them to bounds, and to the jobs that write their meshes.
//!
//! A seat ends with a part for each simulation that has a mesh: 1 if it was simulated, and then its points.

use glam::Vec3;
use sinew_formats::{Pack, Row, Simulation, SimulationKind};
use sinew_lanes::MatrixRows;

use crate::dynamics::shown;
use crate::world::def::CrowdDef;

fn has_mesh(simulation: &Simulation) -> bool {
    simulation.mesh().is_some()
}

fn floats(simulation: &Simulation) -> usize {
    1 + 3 * simulation.point_count()
}

impl CrowdDef<'_, '_> {
    /// In a seat.
    pub(super) fn cloth_floats(&self) -> usize {
        self.pack.simulations().filter(|it| self.dynamics && has_mesh(it)).map(|it| floats(&it)).sum()
    }

    /// The scratch that draping a mesh needs.
    pub(super) fn cloth_rows(&self) -> usize {
        self.cloth_floats() / 3
    }
}

pub(super) fn retain(pack: &Pack, state: &[Row], mut seat: &mut [f32]) -> Option<()> {
    for (simulation, points) in
        shown(pack, state).filter(|(simulation, _)| !state.is_empty() && has_mesh(simulation))
    {
        let (is_simulated, room) = seat.split_off_mut(..floats(&simulation))?.split_first_mut()?;
        *is_simulated = if points.is_empty() { 0.0 } else { 1.0 };
        room.get_mut(..3 * points.len())?.copy_from_slice(points.as_flattened());
    }
    Some(())
}

/// The simulations that move mesh number `mesh`, and their points.
pub(super) fn retained<'s>(
    pack: &'s Pack,
    mesh: usize,
    mut seat: &'s [f32],
) -> impl Iterator<Item = (Simulation<'s>, &'s [[f32; 3]])> {
    let parts =
        pack.simulations().filter(has_mesh).map_while(move |it| Some((it, seat.split_off(..floats(&it))?)));
    parts.filter_map(move |(simulation, part)| {
        let (is_simulated, points) = part.split_first()?;
        (*is_simulated != 0.0 && simulation.moves(mesh)).then_some((simulation, points.as_chunks().0))
    })
}

/// Widens a box to hold each simulation that has a mesh which `is_chosen`, as `root` places it.
pub(super) fn widen(
    [low, high]: &mut [[f32; 3]; 2],
    pack: &Pack,
    state: &[Row],
    root: &MatrixRows,
    is_chosen: impl Fn(usize) -> bool,
) {
    for (simulation, points) in shown(pack, state).filter(|(it, _)| it.meshes().any(&is_chosen)) {
        for ((low, high), &[a, b, c, d]) in low.iter_mut().zip(&mut *high).zip(root) {
            let along = |point: &[f32; 3]| Vec3::new(a, b, c).dot(Vec3::from(*point));
            if simulation.kind() == SimulationKind::Flesh {
                // It moves a vertex from where the skin has it by no more than it moves a point.
                let (simulated, of_skin) = points.split_at(points.len() / 2);
                let ways = simulated.iter().zip(of_skin).map(|(to, from)| along(to) - along(from));
                let [least, most] =
                    ways.fold([0.0_f32; 2], |[least, most], way| [least.min(way), most.max(way)]);
                (*low, *high) = (*low + least, *high + most);
            } else {
                let margin = simulation.record().margin * (a.abs() + b.abs() + c.abs());
                for at in points.iter().map(|point| along(point) + d) {
                    (*low, *high) = (low.min(at - margin), high.max(at + margin));
                }
            }
        }
    }
}
