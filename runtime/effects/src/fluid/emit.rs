//! Where fluid comes from: the seeds that it starts with, and its emitters.

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use sinew_formats::records::LANES;
use sinew_formats::records::fluids::{FluidEmitterRecord, FluidRecord, MAX_EMITTER_RADIUS, MAX_FLOW, Seed};
use sinew_lanes::{Backend, dispatch};
use sinew_physics::soft::Placement;

use super::cells::Cells;
use super::drops::{BRINK, HEAT, PLACE, SPACING, VELOCITY, VOLUME};
use super::smoke::wind;
use super::state::{Fluid, Header, Liquid, State};
use super::step::Setting;
use super::tank::Tank;

/// New particles lie up to this far off their lattice, in cells, so that it can crumble.
const JITTER: f32 = 0.004;
/// An emitter adds nothing to a cell that is fuller, as when it is under water.
const FULL: f32 = 1.15;

/// An emitter's place in the world.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Spout {
    /// Its mouth, and a point in its direction.
    pub ends: [Vec3; 2],
    pub velocity: Vec3,
}

/// An open emitter at the start of a step, in cells.
pub(super) struct Nozzle {
    pub(super) place: Vec3,
    pub(super) direction: Vec3,
    pub(super) velocity: Vec3,
    pub(super) radius: f32,
    pub(super) speed: f32,
    pub(super) flow: f32,
}

impl Nozzle {
    pub(super) fn new(
        record: &FluidEmitterRecord,
        spout: &Spout,
        flow: f32,
        setting: &Setting,
    ) -> Option<Self> {
        let (tank, size, [mouth, tip]) = (&setting.tank, setting.record.cell_size, spout.ends);
        let place = tank.point_in(mouth - spout.velocity * (setting.lag + setting.seconds));
        (flow > 0.0 && flow <= MAX_FLOW && place.is_finite()).then_some(Self {
            place,
            direction: tank.vector_in(tip - mouth).try_normalize()?,
            velocity: tank.vector_in(spout.velocity).clamp_length_max(setting.fastest()),
            radius: (record.radius / size).min(MAX_EMITTER_RADIUS),
            speed: (record.speed / size).min(setting.fastest()),
            flow,
        })
    }
}

impl Liquid<'_> {
    /// Adds a disc of particles each time that the jet of emitter `number` has come as far as they are apart.
    pub(super) fn emit(&mut self, setting: &Setting, number: usize, nozzle: &Nozzle) -> Option<()> {
        let speed = (nozzle.speed * nozzle.flow).min(setting.fastest());
        let jet = self.header.jets.get_mut(number)?;
        let length = if (0.0..SPACING).contains(jet) { *jet } else { 0.0 } + speed * setting.seconds;
        let layers = (length / SPACING) as u32;
        *jet = length - layers as f32 * SPACING;
        let (left, (u, v), reach) = (*jet, nozzle.direction.any_orthonormal_pair(), nozzle.radius / SPACING);
        let (velocity, side) = (nozzle.direction * speed + nozzle.velocity, reach as i32);
        for layer in 0..layers {
            let way = left + layer as f32 * SPACING;
            // It has left the nozzle so long ago, and has fallen since.
            let age = way / speed;
            let centre = nozzle.place + nozzle.direction * way + setting.gravity * (0.5 * age * age);
            for (i, j) in (-side..=side).flat_map(|i| (-side..=side).map(move |j| (i, j))) {
                let place = centre + (u * i as f32 + v * j as f32) * SPACING;
                let fullness = cell_at(&setting.cells, place).and_then(|cell| self.flow.get(4 * cell + 3));
                if (i * i + j * j) as f32 <= reach * reach && fullness.is_some_and(|&it| it < FULL) {
                    self.add(
                        setting.record,
                        &setting.cells,
                        [place, velocity + setting.gravity * age],
                        true,
                    )?;
                }
            }
        }
        Some(())
    }

    fn add(
        &mut self,
        record: &FluidRecord,
        cells: &Cells,
        [place, velocity]: [Vec3; 2],
        is_molten: bool,
    ) -> Option<()> {
        if self.drops.count >= self.drops.capacity {
            self.header.dropped = self.header.dropped.wrapping_add(1);
            return Some(());
        }
        self.header.births = self.header.births.wrapping_add(1);
        let jitter = scattered(self.header.births) * JITTER;
        let (bounds, solid) = (cells.bounds().grown(-2.0 * BRINK), &record.solid);
        let heat = match is_molten || solid.temperature > solid.melting_point {
            true => solid.temperature.max(solid.melting_point) + solid.latent_heat,
            false => solid.temperature,
        };
        let (block, lane) = (self.drops.count / LANES, self.drops.count % LANES);
        for (index, row) in
            self.drops.rows.chunks_exact_mut(self.drops.width).nth(block)?.iter_mut().enumerate()
        {
            row.0[lane] = match index {
                PLACE..VELOCITY => (place + jitter).max(bounds.low).min(bounds.high)[index - PLACE],
                VOLUME => 1.0,
                HEAT => heat,
                _ => velocity.to_array().get(index - VELOCITY).copied().unwrap_or(0.0),
            };
        }
        self.drops.count += 1;
        self.header.top_speed = self.header.top_speed.max(velocity.abs().max_element());
        Some(())
    }
}

/// From -1 to 1 along each axis, as if at random.
pub(super) fn scattered(seed: u32) -> Vec3 {
    let noise = seed.wrapping_mul(0x9e37_79b9);
    let noise = (noise ^ noise >> 15).wrapping_mul(0x85eb_ca6b);
    Vec3::from([2, 12, 22].map(|shift| (noise >> shift & 1023) as f32 / 512.0 - 1.0))
}

/// `None` outside the tank.
fn cell_at(cells: &Cells, place: Vec3) -> Option<usize> {
    let bounds = cells.bounds();
    (place.cmpgt(bounds.low) & place.cmplt(bounds.high))
        .all()
        .then(|| cells.index((place + 0.5).to_array().map(|it| it as usize)))
}

impl State<'_> {
    /// Empties it, and has it start after `seconds`.
    pub fn schedule(&mut self, seconds: f32) {
        self.stop();
        (self.header.phase, self.header.wait) = (Header::WAITING, seconds);
    }

    /// Empties it. How far its emitters are open stays.
    pub fn stop(&mut self) {
        *self.header = Header { flows: self.header.flows, ..Header::zeroed() };
        self.fields.fill(0.0);
        bytemuck::fill_zeroes(self.blocks);
    }

    /// Opens its emitters as far as the pack has them.
    pub fn open_emitters(&mut self) {
        self.header
            .flows
            .iter_mut()
            .zip(self.fluid.emitters)
            .for_each(|(flow, emitter)| *flow = emitter.flow);
    }

    /// Whether it has waited long enough.
    pub fn is_due(&self) -> bool {
        self.header.phase == Header::WAITING && self.header.wait <= 0.0
    }

    /// Sets its tank down where the `character` stands, and fills it. `posed` takes a seed, by its number, into the pose.
    /// It goes on waiting if the character has no usable scale.
    pub fn start(
        &mut self,
        backend: Backend,
        character: &Placement,
        posed: &dyn Fn(usize, Vec3) -> Vec3,
    ) -> Option<()> {
        let (Fluid { record, cells, seeds, .. }, tank) =
            (self.fluid, Tank::new(self.fluid.record, character)?);
        (self.header.phase, self.header.tank, self.header.home) =
            (Header::RUNNING, tank, tank.point_in(character.origin));
        let fluid = self.fluid;
        let in_cells = |(number, seed): (usize, &Seed)| fluid.in_cells(posed(number, seed.0.into()));
        let places =
            seeds.iter().enumerate().map(in_cells).filter_map(|place| Some((place, cell_at(&cells, place)?)));
        if let Some(air) = self.air() {
            for (faces, speed) in air.velocity.into_iter().zip(wind(record).to_array()) {
                faces.get_mut(cells.index([0; 3])..cells.index([0, 0, cells.planes()]))?.fill(speed);
            }
            return places
                .into_iter()
                .try_for_each(|(_, cell)| air.smoke.get_mut(cell).map(|smoke| *smoke = 1.0));
        }
        let mut liquid = self.liquid()?;
        for (place, _) in places {
            liquid.add(record, &cells, [place, wind(record)], false)?;
        }
        liquid.header.count = liquid.drops.count as u32;
        dispatch!(backend, L => liquid.find_first_flow::<L>(&cells))
    }
}
