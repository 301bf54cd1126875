//! One frame of one fluid, whatever its method.

use glam::Vec3;
use sinew_formats::FluidMethod;
use sinew_formats::records::fluids::FluidRecord;
use sinew_jobs::Arena;
use sinew_lanes::{Backend, Lanes, dispatch};
use sinew_physics::rigid::Scenery;

use super::apic::ApicWork;
use super::cells::Cells;
use super::crew::Crew;
use super::drops::Sorter;
use super::emit::{Nozzle, Spout};
use super::jam::loosen;
use super::mpm::MpmWork;
use super::pbf::PbfWork;
use super::smoke::{SmokeWork, wind};
use super::solids::{Collider, Solids};
use super::state::{Fluid, State};
use super::tank::Tank;

/// Nothing moves by more cells in a step.
const FURTHEST: f32 = 16.0;

/// What lies around a fluid at the end of a frame, in the world.
#[derive(Clone, Copy)]
pub struct Surroundings<'s> {
    pub scenery: Scenery<'s>,
    pub colliders: &'s [Collider],
    /// Where each of its emitters is, if that is known.
    pub spouts: &'s [Option<Spout>],
    /// Where its character stands.
    pub character: Vec3,
}

/// What one step works with.
pub(super) struct Setting<'s> {
    pub(super) record: &'s FluidRecord,
    pub(super) cells: Cells,
    pub(super) tank: Tank,
    pub(super) around: Surroundings<'s>,
    pub(super) seconds: f32,
    /// From the end of the step to the end of the frame.
    pub(super) lag: f32,
    /// In cells.
    pub(super) gravity: Vec3,
}

impl Setting<'_> {
    /// In cells a second, along any axis.
    pub(super) fn fastest(&self) -> f32 {
        FURTHEST / self.seconds
    }

    /// In cells.
    pub(super) fn viscosity(&self) -> f32 {
        self.record.viscosity / (self.record.cell_size * self.record.cell_size)
    }
}

/// The scratch of one of a pack's fluids, which all characters that have it use in turn. No result depends on what it held.
pub struct Work<'s> {
    solids: Solids<'s>,
    method: MethodWork<'s>,
}

#[expect(clippy::large_enum_variant, reason = "a fluid has one, and a box would allocate")]
enum MethodWork<'s> {
    Smoke(SmokeWork<'s>),
    Pbf(Sorter<'s>, PbfWork<'s>),
    Apic(Sorter<'s>, ApicWork<'s>),
    Mpm(Sorter<'s>, MpmWork<'s>),
}

/// What a frame did.
#[derive(Clone, Copy, Default)]
pub struct Outcome {
    pub steps: u32,
    pub dropped: u32,
}

impl<'s> Work<'s> {
    pub fn carve(arena: &mut Arena<'s>, fluid: &Fluid) -> Self {
        let method = match fluid.record.method() {
            FluidMethod::Smoke => MethodWork::Smoke(SmokeWork::carve(arena, fluid.cells)),
            FluidMethod::Apic => {
                MethodWork::Apic(Sorter::by_rows(arena, fluid), ApicWork::carve(arena, fluid.cells))
            }
            FluidMethod::Mpm => {
                MethodWork::Mpm(Sorter::by_rows(arena, fluid), MpmWork::carve(arena, fluid.cells))
            }
            _ => MethodWork::Pbf(Sorter::by_cells(arena, fluid), PbfWork::carve(arena, fluid.blocks())),
        };
        Self { solids: Solids::carve(arena, fluid.cells), method }
    }

    /// Takes the steps that a running fluid owes after `seconds`. `None` takes a bug.
    pub fn advance(
        &mut self,
        (backend, crew): (Backend, &mut dyn Crew),
        state: &mut State,
        around: &Surroundings,
        seconds: f32,
    ) -> Option<Outcome> {
        let (Fluid { record, cells, .. }, dropped) = (state.fluid, state.header.dropped);
        let steps = state.header.clock.advance(seconds, record.rate);
        state.header.left = steps.left;
        for later in (0..steps.count).rev() {
            state.follow(around.character)?;
            let (tank, seconds) = (state.header.tank, 1.0 / record.rate);
            let (gravity, lag) = (tank.vector_in(record.gravity.into()), steps.left + later as f32 * seconds);
            let setting = Setting { record, cells, tank, around: *around, seconds, lag, gravity };
            dispatch!(backend, L => self.step::<L>(crew, &setting, state))?;
        }
        Some(Outcome { steps: steps.count, dropped: state.header.dropped.wrapping_sub(dropped) })
    }

    fn step<L: Lanes>(&mut self, crew: &mut dyn Crew, setting: &Setting, state: &mut State) -> Option<()> {
        let (Self { solids, method }, flows) = (self, state.header.flows);
        solids.find::<L>(crew, setting)?;
        let each = state.fluid.emitters.iter().zip(setting.around.spouts).zip(flows).enumerate();
        let mut nozzles = each.filter_map(|(number, ((record, spout), flow))| {
            Some((number, Nozzle::new(record, spout.as_ref()?, flow, setting)?))
        });
        let sorter = match method {
            MethodWork::Smoke(work) => {
                let mut air = state.air()?;
                nozzles.try_for_each(|(_, nozzle)| air.emit(&setting.cells, &nozzle, setting.seconds))?;
                return work.step::<L>(crew, setting, solids, &mut air);
            }
            MethodWork::Pbf(sorter, _) | MethodWork::Apic(sorter, _) | MethodWork::Mpm(sorter, _) => sorter,
        };
        let liquid = &mut state.liquid()?;
        nozzles.try_for_each(|(number, nozzle)| liquid.emit(setting, number, &nozzle))?;
        sorter.sort::<L>(crew, setting, &mut liquid.drops, setting.seconds)?;
        liquid.find_flow::<L>(crew, &setting.cells, sorter)?;
        match method {
            MethodWork::Pbf(sorter, work) => work.step::<L>(crew, setting, solids, sorter, liquid)?,
            MethodWork::Apic(sorter, work) => work.step::<L>(crew, setting, solids, sorter, liquid)?,
            MethodWork::Mpm(sorter, work) => work.step::<L>(crew, setting, solids, sorter, liquid)?,
            MethodWork::Smoke(_) => {}
        }
        if !matches!(method, MethodWork::Pbf(..)) {
            loosen::<L>(crew, setting, liquid)?;
        }
        liquid.header.count = liquid.drops.count as u32;
        Some(())
    }
}

impl State<'_> {
    /// Moves a tank that follows its character, by whole cells. The fluid stays where it is in the world.
    fn follow(&mut self, character: Vec3) -> Option<()> {
        let Fluid { record, cells, .. } = self.fluid;
        let away = self.header.tank.point_in(character) - self.header.home;
        let by = Vec3::from(away.to_array().map(libm::truncf));
        if !record.has(FluidRecord::FOLLOWS) || by == Vec3::ZERO || !by.is_finite() {
            return Some(());
        }
        self.header.tank.origin = self.header.tank.point_out(by);
        let by = by.clamp(Vec3::splat(-2048.0), Vec3::splat(2048.0));
        match self.air() {
            Some(mut air) => air.shift(&cells, by.to_array().map(|it| it as isize), wind(record)),
            None => self.liquid()?.drops.shift(-by),
        }
    }
}
