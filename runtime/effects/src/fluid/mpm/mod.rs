//! The material point method, for a solid that melts and flows.

mod heat;
pub(super) mod material;
mod nodes;
mod support;
mod transfer;

use heat::{Heat, Warmth};
use material::Material;
use nodes::{Nodes, STRIDE};
use sinew_formats::records::fluids::{FluidRecord, MAX_SUBSTEPS};
use sinew_jobs::Arena;
use sinew_lanes::{Lanes, Vec3, outlined};
use sinew_physics::matrix::Matrix;
use sinew_physics::rigid::Bounds;
use transfer::Stencil;

use super::cells::{Cells, Field, most_of};
use super::crew::Crew;
use super::drops::{
    AFFINE, BRINK, Drops, Fence, HELD, PLACE, Sorter, VELOCITY, bounds_of, largest_part, load, store,
};
use super::scatter::{clear, scatter, splat};
use super::solids::Solids;
use super::state::Liquid;
use super::step::Setting;

const WIDTH: usize = HELD + 1;

pub(super) struct MpmWork<'s> {
    /// Four floats a node. The momenta are all zeros between substeps.
    momenta: Field<'s>,
    velocities: Field<'s>,
    heat: Heat<'s>,
    held: Field<'s>,
    queue: &'s mut [u32],
}

#[inline(always)]
fn gradient_of<L: Lanes>(block: &[sinew_formats::Row]) -> Option<Matrix<L>> {
    Some(Matrix([load(block, AFFINE)?, load(block, AFFINE + 3)?, load(block, AFFINE + 6)?]))
}

impl<'s> MpmWork<'s> {
    pub(super) fn carve(arena: &mut Arena<'s>, cells: Cells) -> Self {
        let [momenta, velocities] = [(); 2].map(|()| arena.slice(4 * cells.len(), |_| 0.0));
        let [fullness, temperature, gain, held] = [(); 4].map(|()| cells.carve(arena));
        Self {
            momenta,
            velocities,
            heat: Heat { fullness, temperature, gain },
            held,
            queue: arena.slice(cells.len(), |_| 0),
        }
    }

    /// For particles that have just been sorted.
    pub(super) fn step<L: Lanes>(
        &mut self,
        crew: &mut dyn Crew,
        setting: &Setting,
        solids: &Solids,
        sorter: &mut Sorter,
        liquid: &mut Liquid,
    ) -> Option<()> {
        let (drops, material) = (&mut liquid.drops, Material::new(setting));
        if drops.count == 0 {
            return Some(());
        }
        self.pass_heat::<L>(crew, setting, solids, sorter, drops)?;
        let speed = liquid.header.top_speed.max(0.0).min(setting.fastest());
        // Faster particles than this can follow are slowed. A material that is too stiff for it is refused when baked.
        let count = libm::ceilf(material.least_rate(speed).max(1.3 * speed / STRIDE) * setting.seconds)
            .clamp(1.0, MAX_SUBSTEPS as f32);
        let (seconds, mut travel, mut busy) = (setting.seconds / count, 0.0, busy_nodes::<L>(drops)?);
        for _ in 0..count as u32 {
            // Jobs allow for particles that have moved on by one plane.
            if travel > 0.95 {
                sorter.sort::<L>(crew, setting, drops, 0.0)?;
                (travel, busy) = (0.0, busy_nodes::<L>(drops)?);
            }
            self.load_grid::<L>(crew, (&setting.cells, sorter, drops), &material, seconds)?;
            let nodes = Nodes { setting, solids, held: self.held, busy, seconds };
            setting.cells.sweep(crew, [self.momenta, self.velocities], |slab, parts| {
                outlined!(nodes.update::<L>(slab, parts).map(|()| 0.0))
            })?;
            liquid.header.top_speed = self.to_particles::<L>(crew, setting, drops, &material, seconds)?;
            travel += liquid.header.top_speed * seconds;
        }
        self.leave_solids::<L>(crew, setting, solids, drops)
    }

    fn pass_heat<L: Lanes>(
        &mut self,
        crew: &mut dyn Crew,
        setting: &Setting,
        solids: &Solids,
        sorter: &Sorter,
        drops: &mut Drops,
    ) -> Option<()> {
        splat::<L, _>(crew, (&setting.cells, sorter, drops), self.momenta, &Warmth(&setting.record.solid))?;
        self.heat.read::<L>(crew, setting, self.momenta, self.held)?;
        match setting.record.has(FluidRecord::STANDS) {
            true => support::find_held(setting, solids, self.held, self.queue)?,
            false => clear(crew, &setting.cells, [self.held])?,
        }
        self.heat.conduct::<L>(crew, setting, solids.distance)?;
        self.heat.warm::<L>(crew, setting, drops, self.held)
    }

    fn load_grid<L: Lanes>(
        &mut self,
        crew: &mut dyn Crew,
        sorted: (&Cells, &Sorter, &Drops),
        material: &Material,
        seconds: f32,
    ) -> Option<()> {
        scatter(crew, sorted, 2, [self.momenta], |mut patch, [mut window]| {
            outlined!({
                while let Some((block, lanes)) = patch.next() {
                    let (gradient, factor) = (gradient_of::<L>(block)?, L::splat(-4.0 * seconds));
                    let (Matrix([x, y, z]), Matrix([a, b, c])) =
                        (material.stress(block, gradient)?, gradient);
                    let affine = Matrix([x.mul_add(factor, a), y.mul_add(factor, b), z.mul_add(factor, c)]);
                    Stencil::new(sorted.0, load(block, PLACE)?).scatter(
                        &mut window,
                        lanes,
                        load(block, VELOCITY)?,
                        affine,
                    )?;
                }
                Some(())
            })
        })
    }

    /// Gives the top speed.
    fn to_particles<L: Lanes>(
        &self,
        crew: &mut dyn Crew,
        setting: &Setting,
        drops: &mut Drops,
        material: &Material,
        seconds: f32,
    ) -> Option<f32> {
        let velocities = &*self.velocities;
        let tally = drops.each(crew, |run| {
            outlined!({
                let (fence, mut top) = (Fence::<L>::new(setting, 2.0 * BRINK), L::zero());
                for block in run.chunks_exact_mut(WIDTH) {
                    let (place, moves) = (load::<L>(block, PLACE)?, L::one() - L::load(block.get(HELD)?));
                    let (velocity, Matrix([x, y, z]), fullness) =
                        Stencil::new(&setting.cells, place).gather(velocities)?;
                    let (velocity, gradient) =
                        (velocity.scaled(moves), Matrix([x.scaled(moves), y.scaled(moves), z.scaled(moves)]));
                    material.deform(block, gradient, fullness, seconds)?;
                    for (column, value) in gradient.0.into_iter().enumerate() {
                        store(block, AFFINE + 3 * column, value)?;
                    }
                    store(block, PLACE, fence.within(velocity.mul_add(L::splat(seconds), place)))?;
                    store(block, VELOCITY, velocity)?;
                    top = top.max(largest_part(velocity));
                }
                Some(most_of(top))
            })
        })?;
        Some(tally.most())
    }

    /// For those that a collider has overtaken, or that have started in one.
    fn leave_solids<L: Lanes>(
        &self,
        crew: &mut dyn Crew,
        setting: &Setting,
        solids: &Solids,
        drops: &mut Drops,
    ) -> Option<()> {
        drops.each(crew, |run| {
            outlined!({
                let fence = Fence::<L>::new(setting, 2.0 * BRINK);
                for block in run.chunks_exact_mut(WIDTH) {
                    let (place, velocity) = (load::<L>(block, PLACE)?, load::<L>(block, VELOCITY)?);
                    if let Some(solid) = solids.nearest(&setting.cells, place, 0.0) {
                        let leaves =
                            solid.distance.less(L::zero()) & L::load(block.get(HELD)?).less(L::splat(0.5));
                        store(
                            block,
                            PLACE,
                            Vec3::select(leaves, fence.leave(&solid, place, velocity)[0], place),
                        )?;
                    }
                }
                Some(0.0)
            })
        })?;
        Some(())
    }
}

/// Those that the particles reach before they have to be sorted again.
fn busy_nodes<L: Lanes>(drops: &Drops) -> Option<Bounds> {
    Some(outlined!(bounds_of::<L>(drops.rows.get(..drops.blocks() * WIDTH)?, WIDTH))?.grown(2.6))
}
