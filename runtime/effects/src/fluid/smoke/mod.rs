//! Smoke: air on a staggered grid, which carries a density.

mod advect;
mod forces;

use advect::{CENTRES, advect};
use glam::Vec3;
use sinew_formats::records::fluids::FluidRecord;
use sinew_jobs::Arena;
use sinew_lanes::Lanes;

use super::cells::{Cells, Field};
use super::crew::Crew;
use super::emit::Nozzle;
use super::pressure::{Effort, Levels, Solver};
use super::solids::Solids;
use super::staggered::{Faces, Staggered, carve_faces, lent, shown};
use super::step::Setting;

/// No smoke is denser.
const THICKEST: f32 = 100.0;
/// The last step's pressure is a close start, and what divergence stays is taken out in the next.
const EFFORT: Effort = Effort { tolerance: 1e-3, most_rounds: 2 };

/// What smoke keeps.
pub struct Air<'f> {
    /// In cells a second.
    pub velocity: [&'f mut [f32]; 3],
    pub smoke: &'f mut [f32],
    pub pressure: &'f mut [f32],
}

pub(super) struct SmokeWork<'s> {
    solver: Solver<'s>,
    carried: Faces<'s>,
    smoke: Field<'s>,
    spare: Faces<'s>,
}

impl<'s> SmokeWork<'s> {
    pub(super) fn carve(arena: &mut Arena<'s>, cells: Cells) -> Self {
        let (carried, spare) = (carve_faces(arena, cells), carve_faces(arena, cells));
        Self { solver: Solver::carve(arena, cells), carried, smoke: cells.carve(arena), spare }
    }

    pub(super) fn step<L: Lanes>(
        &mut self,
        crew: &mut dyn Crew,
        setting: &Setting,
        solids: &Solids<'s>,
        air: &mut Air,
    ) -> Option<()> {
        let Self { solver, carried, smoke, spare } = self;
        let (velocity, [x, y, z]) = (shown(&air.velocity), lent(carried));
        advect::<L, 0>(crew, setting, velocity, (velocity[0], x), spare)?;
        advect::<L, 1>(crew, setting, velocity, (velocity[1], y), spare)?;
        advect::<L, 2>(crew, setting, velocity, (velocity[2], z), spare)?;
        advect::<L, CENTRES>(crew, setting, velocity, (air.smoke, smoke), spare)?;

        let mut grid = Staggered { setting, solids, solver, levels: Levels::Open };
        grid.classify::<L>(crew)?;
        // The old velocity is no longer needed, so the curl's length can lie there.
        let (kinds, strength) = (grid.solver.kinds(), &mut *air.velocity[0]);
        if setting.record.vorticity > 0.0 {
            forces::find_curl::<L>(crew, setting, (shown(carried), kinds), lent(spare), strength)?;
        }
        forces::find_forces::<L>(crew, setting, [strength, smoke, kinds], lent(spare), air.smoke)?;
        forces::accelerate::<L>(crew, setting, [carried, spare], &mut air.velocity)?;
        grid.hold::<L>(crew, lent(&mut air.velocity), [0.0; 3], Some(wind(setting.record).into()))?;
        grid.diffuse::<L>(crew, &mut air.velocity, smoke, setting.seconds)?;
        grid.project::<L>(crew, &mut air.velocity, air.pressure, setting.seconds, EFFORT)
    }
}

/// In cells a second.
pub(super) fn wind(record: &FluidRecord) -> Vec3 {
    Vec3::from(record.velocity) / record.cell_size
}

impl Air<'_> {
    /// Fills a ball at the nozzle, all along the way that it has come in a step of `seconds`.
    pub(super) fn emit(&mut self, cells: &Cells, nozzle: &Nozzle, seconds: f32) -> Option<()> {
        let (radius, back) = (nozzle.radius.max(1.0), (nozzle.velocity * -seconds).clamp_length_max(8.0));
        let ends = [nozzle.place, nozzle.place + back];
        let low = (ends[0].min(ends[1]) - radius).max(Vec3::ONE).to_array().map(|it| it as usize);
        let high = (ends[0].max(ends[1]) + radius + 1.0).min(cells.last()).to_array().map(|it| it as usize);
        let jet = nozzle.direction * nozzle.speed;
        for z in low[2]..=high[2] {
            for y in low[1]..=high[1] {
                for x in low[0]..=high[0] {
                    let from = Vec3::new(x as f32, y as f32, z as f32) - nozzle.place;
                    let along = (from.dot(back) / back.length_squared().max(1e-6)).clamp(0.0, 1.0);
                    let (share, index) = (
                        (radius + 0.5 - from.distance(back * along)).clamp(0.0, 1.0),
                        cells.index([x, y, z]),
                    );
                    let smoke = self.smoke.get_mut(index)?;
                    *smoke = smoke.max(share * nozzle.flow);
                    for (faces, wanted) in
                        self.velocity.iter_mut().zip(jet.to_array()).filter(|_| nozzle.speed > 0.0)
                    {
                        let face = faces.get_mut(index)?;
                        *face += (wanted - *face) * share * nozzle.flow.min(1.0);
                    }
                }
            }
        }
        Some(())
    }

    /// The tank moves by so many cells, and the air stays where it is. What comes in is clear, and has the `wind`'s velocity.
    pub(super) fn shift(&mut self, cells: &Cells, by: [isize; 3], wind: Vec3) -> Option<()> {
        let [x, y, z] = &mut self.velocity;
        let offset: isize = by.iter().zip(cells.strides()).map(|(by, stride)| by * stride).sum();
        let stays = |axis: usize| {
            let count = cells.counts[axis] as isize + 2;
            (-by[axis]).clamp(0, count) as usize..(count - by[axis]).clamp(0, count) as usize
        };
        for (field, fresh) in
            [(x, wind.x), (y, wind.y), (z, wind.z), (&mut self.smoke, 0.0), (&mut self.pressure, 0.0)]
        {
            let field = field.get_mut(cells.index([0; 3])..cells.index([0, 0, cells.planes()]))?;
            let distance = offset.unsigned_abs().min(field.len());
            if offset > 0 {
                field.copy_within(distance.., 0)
            } else {
                field.copy_within(..field.len() - distance, distance)
            }
            for (number, row) in field.chunks_exact_mut(cells.row).enumerate() {
                let (y, z) = (number % (cells.counts[1] + 2), number / (cells.counts[1] + 2));
                let kept = if stays(1).contains(&y) && stays(2).contains(&z) { stays(0) } else { 0..0 };
                row.get_mut(..kept.start)?.fill(fresh);
                row.get_mut(kept.end..)?.fill(fresh);
            }
        }
        Some(())
    }
}
