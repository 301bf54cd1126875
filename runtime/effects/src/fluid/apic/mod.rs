//! A liquid of particles whose pressure is solved on the staggered grid.
//!
//! A flow without divergence still lets particles drift together. So a second solve moves them apart again, and leaves their
//! velocity alone: the density projection of Kugelstadt and others, 2019.

mod transfer;

use sinew_jobs::Arena;
use sinew_lanes::{Lanes, outlined};

use super::cells::{Cells, Field, read, write};
use super::crew::Crew;
use super::drops::Sorter;
use super::pressure::{Effort, Levels, Solver, is_fluid, is_solid};
use super::sample::of_quads;
use super::scatter::clear;
use super::solids::Solids;
use super::staggered::{Faces, Staggered, carve_faces, is_free, lent};
use super::state::Liquid;
use super::step::Setting;

const EFFORT: Effort = Effort { tolerance: 2e-5, most_rounds: 16 };
const DRIFT_EFFORT: Effort = Effort { tolerance: 2e-3, most_rounds: 3 };
/// The share of a cell's excess that is moved out of it in a substep.
const EVENING: f32 = 0.25;
/// A substep moves the fastest particle by about so many cells.
const STRIDE: f32 = 1.5;
const MOST_SUBSTEPS: f32 = 8.0;

pub(super) struct ApicWork<'s> {
    solver: Solver<'s>,
    sums: Faces<'s>,
    faces: Faces<'s>,
    spare: Faces<'s>,
    /// How far the second solve moves the particles.
    nudges: Faces<'s>,
    /// The share of each cell's room that is liquid.
    fullness: Field<'s>,
}

impl<'s> ApicWork<'s> {
    pub(super) fn carve(arena: &mut Arena<'s>, cells: Cells) -> Self {
        Self {
            solver: Solver::carve(arena, cells),
            sums: [(); 3].map(|()| arena.slice(2 * cells.len(), |_| 0.0)),
            faces: carve_faces(arena, cells),
            spare: carve_faces(arena, cells),
            nudges: carve_faces(arena, cells),
            fullness: cells.carve(arena),
        }
    }

    /// For particles that have just been sorted, and whose flow is known.
    pub(super) fn step<L: Lanes>(
        &mut self,
        crew: &mut dyn Crew,
        setting: &Setting,
        solids: &Solids<'s>,
        sorter: &mut Sorter,
        liquid: &mut Liquid,
    ) -> Option<()> {
        // The shortest ripples must take several substeps to swing.
        let rate = (liquid.header.top_speed / STRIDE).max(2.0 * libm::sqrtf(setting.gravity.length()));
        let count = libm::ceilf(rate * setting.seconds).clamp(1.0, MOST_SUBSTEPS);
        for substep in 0..if liquid.drops.count > 0 { count as u32 } else { 0 } {
            if substep > 0 {
                sorter.sort::<L>(crew, setting, &mut liquid.drops, 0.0)?;
                liquid.find_flow::<L>(crew, &setting.cells, sorter)?;
            }
            self.substep::<L>(crew, setting, solids, (sorter, liquid), setting.seconds / count)?;
        }
        Some(())
    }

    fn substep<L: Lanes>(
        &mut self,
        crew: &mut dyn Crew,
        setting: &Setting,
        solids: &Solids<'s>,
        (sorter, liquid): (&Sorter, &mut Liquid),
        seconds: f32,
    ) -> Option<()> {
        let (Self { solver, sums, faces, spare, nudges, fullness }, cells) = (self, &setting.cells);
        find_fullness::<L>(crew, cells, [liquid.flow, solids.distance], fullness)?;
        let mut grid = Staggered { setting, solids, solver, levels: Levels::Surface(fullness) };
        grid.classify::<L>(crew)?;
        transfer::to_grid::<L>(crew, (cells, sorter, &liquid.drops), sums, faces)?;
        grid.hold::<L>(crew, lent(faces), [0.0; 3], None)?;
        grid.diffuse::<L>(crew, faces, spare[0], seconds)?;
        // Only now, or the walls would bear some of the weight, and a still pool would start to turn over.
        grid.hold::<L>(crew, lent(faces), (setting.gravity * seconds).into(), None)?;
        grid.project::<L>(crew, faces, liquid.pressure, seconds, EFFORT)?;

        find_excess::<L>(crew, cells, [fullness, solids.distance], grid.solver)?;
        clear(crew, cells, [spare[0]])?;
        grid.solver.solve::<L>(crew, spare[0], DRIFT_EFFORT)?;
        clear(crew, cells, lent(nudges))?;
        grid.push::<L>(crew, lent(nudges), spare[0], 1.0)?;

        extend::<L>(crew, cells, grid.solver.kinds(), faces, lent(spare))?;
        liquid.header.top_speed = transfer::to_particles::<L>(
            crew,
            (setting, solids),
            &mut liquid.drops,
            [spare, nudges],
            seconds,
        )?;
        Some(())
    }
}

fn find_fullness<L: Lanes>(
    crew: &mut dyn Crew,
    cells: &Cells,
    [flow, distance]: [&[f32]; 2],
    fullness: &mut [f32],
) -> Option<()> {
    cells.sweep(crew, [fullness], |slab, [fullness]| {
        outlined!({
            let flow = flow.get(4 * slab.start()..)?.as_chunks().0.as_chunks().0;
            for ((fullness, flow), distance) in fullness.iter_mut().zip(flow).zip(slab.of(distance)?) {
                // The share of a cell's weights that lies in a flat solid.
                let within = (L::one() - read(distance)).clamp(L::zero(), L::one());
                write(
                    fullness,
                    of_quads::<L>(flow)[3] / (within * within).neg_mul_add(L::splat(0.5), L::one()),
                );
            }
            Some(0.0)
        })
    })?;
    Some(())
}

/// Gives the solver the volume that should leave each cell. One at the surface or at a collider is rightly less than full.
fn find_excess<L: Lanes>(
    crew: &mut dyn Crew,
    cells: &Cells,
    [fullness, distance]: [&[f32]; 2],
    solver: &mut Solver,
) -> Option<()> {
    let (kinds, sources) = solver.kinds_and_sources();
    cells.sweep(crew, [sources], |slab, [sources]| {
        outlined!({
            let (kinds, fullness, distance) = (slab.star(kinds)?, slab.of(fullness)?, slab.of(distance)?);
            for (at, source) in slab.own(sources)?.iter_mut().enumerate() {
                let mut is_deep = L::splat(1.2).less(read(&distance[at]));
                for kind in kinds.around::<L>(at) {
                    is_deep = is_deep & (is_fluid(kind) | is_solid(kind));
                }
                let excess =
                    (read::<L>(&fullness[at]) - L::one()).clamp(L::splat(-0.5) & is_deep, L::splat(0.5));
                write(source, excess * L::splat(EVENING));
            }
            Some(0.0)
        })
    })?;
    Some(())
}

/// Copies `faces`, and gives those just outside the liquid the mean of their neighbours within it. So the liquid slides along
/// solids, and its surface moves with it. A face that leads into a solid keeps that solid's velocity.
fn extend<L: Lanes>(
    crew: &mut dyn Crew,
    cells: &Cells,
    kinds: &[f32],
    faces: &Faces,
    extended: Faces,
) -> Option<()> {
    cells.sweep(crew, extended, |slab, extended| {
        outlined!({
            for (axis, extended) in extended.into_iter().enumerate() {
                let (faces, after, back) =
                    (slab.star(faces[axis])?, slab.star(kinds)?, -cells.strides()[axis]);
                let (before, mut befores) = (slab.beside(kinds, back)?, after.sides);
                for (across, befores) in befores.iter_mut().enumerate() {
                    let stride = cells.strides()[across];
                    *befores = [slab.beside(kinds, back - stride)?, slab.beside(kinds, back + stride)?];
                }
                for (at, extended) in slab.own(extended)?.iter_mut().enumerate() {
                    let (mut sum, mut count) = (L::zero(), L::zero());
                    for (side, (value, kind)) in
                        faces.around::<L>(at).into_iter().zip(after.around::<L>(at)).enumerate()
                    {
                        let is_known = is_free(kind, read(befores[side / 2][side % 2].get(at)?));
                        (sum, count) = (sum + (value & is_known), count + (L::one() & is_known));
                    }
                    let (own, other) = (read::<L>(&after.own[at]), read::<L>(&before[at]));
                    let is_outside = (own - other).abs().less(L::splat(0.5)) & is_fluid(own).not();
                    write(
                        extended,
                        (is_outside & L::zero().less(count)).select(sum / count, read(&faces.own[at])),
                    );
                }
            }
            Some(0.0)
        })
    })?;
    Some(())
}
