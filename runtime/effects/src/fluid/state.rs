//! What a fluid keeps from one step to the next. All zeros is one that hasn't started.
//!
//! It may come from a forged snapshot, so no number in it is trusted.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use sinew_formats::records::LANES;
use sinew_formats::records::fluids::{
    FluidEmitterRecord, FluidRecord, FluidTables, MAX_EMITTERS, Seed, SeedSkin,
};
use sinew_formats::{FluidMethod, Row};
use sinew_physics::StepClock;
use sinew_physics::rigid::{take, taken};

use super::cells::Cells;
use super::drops::{self, Drops};
use super::smoke::Air;
use super::tank::Tank;

/// A fluid as its pack has it.
#[derive(Clone, Copy)]
pub struct Fluid<'p> {
    pub record: &'p FluidRecord,
    pub emitters: &'p [FluidEmitterRecord],
    pub seeds: &'p [Seed],
    pub skins: &'p [SeedSkin],
    pub cells: Cells,
}

impl<'p> Fluid<'p> {
    pub fn new(record: &'p FluidRecord, tables: &FluidTables<'p>) -> Self {
        Self {
            record,
            emitters: record.emitters.of(tables.emitters),
            seeds: record.seeds.of(tables.seeds),
            skins: record.skins.of(tables.skins),
            cells: Cells::new(record.cells.map(|count| count as usize)),
        }
    }

    /// From the model space of the character when it started.
    pub fn in_cells(&self, point: Vec3) -> Vec3 {
        (point - Vec3::from(self.record.corner)) / self.record.cell_size + 0.5
    }

    pub fn is_smoke(&self) -> bool {
        self.record.method() == FluidMethod::Smoke
    }

    /// Of its [`State`].
    pub fn rows(&self) -> usize {
        taken::<Header>(1) + self.field_rows() + self.blocks() * self.width()
    }

    /// Four floats a cell, and the pressure for the methods that solve for it.
    fn field_rows(&self) -> usize {
        let has_pressure = matches!(self.record.method(), FluidMethod::Smoke | FluidMethod::Apic);
        (4 + usize::from(has_pressure)) * self.cells.len() / LANES
    }

    pub(super) fn blocks(&self) -> usize {
        if self.is_smoke() { 0 } else { (self.record.max_particles as usize).div_ceil(LANES) }
    }

    /// The rows of eight particles.
    pub(super) fn width(&self) -> usize {
        drops::width(self.record.method())
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Header {
    /// [`WAITING`](Self::WAITING) or [`RUNNING`](Self::RUNNING). Any other is stopped.
    pub phase: u32,
    /// The seconds until it starts.
    pub wait: f32,
    pub(super) clock: StepClock,
    /// The seconds from the end of its last step to the end of the frame.
    pub(super) left: f32,
    pub(super) count: u32,
    /// The particles that have found no room since it started.
    pub dropped: u32,
    /// Of its fastest particle along any axis, in cells a second.
    pub(super) top_speed: f32,
    /// How many particles have been made. It seeds the jitter of the next.
    pub(super) births: u32,
    pub tank: Tank,
    /// Where its character stood when it started, in cells.
    pub(super) home: Vec3,
    /// How far open each emitter is.
    pub flows: [f32; MAX_EMITTERS],
    /// How far each one's jet has come since its last layer of particles, in cells.
    pub(super) jets: [f32; MAX_EMITTERS],
}

impl Header {
    pub const WAITING: u32 = 1;
    pub const RUNNING: u32 = 2;

    pub fn is_running(&self) -> bool {
        self.phase == Self::RUNNING
    }
}

/// The parts of one fluid's rows.
pub struct State<'s> {
    pub fluid: Fluid<'s>,
    pub header: &'s mut Header,
    pub(super) fields: &'s mut [f32],
    pub(super) blocks: &'s mut [Row],
}

/// The same, for reading.
#[derive(Clone, Copy)]
pub struct View<'s> {
    pub fluid: Fluid<'s>,
    pub header: &'s Header,
    pub(super) fields: &'s [f32],
    pub(super) blocks: &'s [Row],
}

/// What a liquid keeps.
pub(super) struct Liquid<'s> {
    pub(super) drops: Drops<'s>,
    /// Four floats a cell, as of the start of the last step: its velocity times its fullness, and its fullness.
    pub(super) flow: &'s mut [f32],
    /// Empty but for APIC.
    pub(super) pressure: &'s mut [f32],
    pub(super) header: &'s mut Header,
}

impl<'s> State<'s> {
    pub fn of(fluid: Fluid<'s>, mut rows: &'s mut [Row]) -> Option<Self> {
        let header = take(&mut rows, 1)?.first_mut()?;
        let fields = take(&mut rows, fluid.field_rows() * LANES)?;
        Some(Self { fluid, header, fields, blocks: rows.get_mut(..fluid.blocks() * fluid.width())? })
    }

    pub fn view(&self) -> View<'_> {
        View { fluid: self.fluid, header: self.header, fields: self.fields, blocks: self.blocks }
    }

    /// Goes on from a fluid of another pack, with as many of its particles as fit. If their cells or their methods differ,
    /// one that had started starts again.
    pub fn take_over(&mut self, old: &View) {
        let essence = |it: &FluidRecord| (it.method, it.cells, it.cell_size);
        if old.header.is_running() && essence(self.fluid.record) != essence(old.fluid.record) {
            return self.schedule(0.0);
        }
        let flows = self.header.flows;
        *self.header = Header { count: old.header.count.min(self.fluid.record.max_particles), ..*old.header };
        self.header
            .flows
            .iter_mut()
            .zip(flows)
            .skip(old.fluid.emitters.len())
            .for_each(|(kept, new)| *kept = new);
        self.fields.iter_mut().zip(old.fields).for_each(|(new, old)| *new = *old);
        self.blocks.iter_mut().zip(old.blocks).for_each(|(new, old)| *new = *old);
    }

    /// `None` unless it is smoke.
    pub fn air(&mut self) -> Option<Air<'_>> {
        let mut fields =
            self.fluid.is_smoke().then_some(self.fields.chunks_exact_mut(self.fluid.cells.len()))?;
        Some(Air {
            velocity: [fields.next()?, fields.next()?, fields.next()?],
            smoke: fields.next()?,
            pressure: fields.next()?,
        })
    }

    pub(super) fn liquid(&mut self) -> Option<Liquid<'_>> {
        let (flow, pressure) = self.fields.split_at_mut_checked(4 * self.fluid.cells.len())?;
        let (capacity, count) = (self.fluid.record.max_particles as usize, self.header.count as usize);
        let drops =
            Drops { rows: self.blocks, width: self.fluid.width(), count: count.min(capacity), capacity };
        Some(Liquid { drops, flow, pressure, header: self.header })
    }
}

impl<'s> View<'s> {
    pub fn of(fluid: Fluid<'s>, rows: &'s [Row]) -> Option<Self> {
        let (header, rest) = rows.split_at_checked(taken::<Header>(1))?;
        let header =
            bytemuck::from_bytes(bytemuck::cast_slice::<Row, u8>(header).get(..size_of::<Header>())?);
        let (fields, blocks) = rest.split_at_checked(fluid.field_rows())?;
        Some(Self {
            fluid,
            header,
            fields: bytemuck::cast_slice(fields),
            blocks: blocks.get(..fluid.blocks() * fluid.width())?,
        })
    }

    /// Of particles.
    pub fn count(&self) -> usize {
        if self.fluid.is_smoke() {
            0
        } else {
            self.header.count.min(self.fluid.record.max_particles) as usize
        }
    }
}
