//! What a host reads of a running fluid, in the world.

use glam::Vec3;
use sinew_formats::records::LANES;
use sinew_formats::{FluidMethod, Row};
use sinew_lanes::{Lanes, Portable};
use sinew_physics::rigid::Bounds;

use super::drops::{AGE, BULK, HEAT, PLACE, VELOCITY, lane_of};
use super::mpm::material::{molten, temperature};
use super::state::View;

/// Thinner smoke isn't counted within its bounds.
const CLEAR: f32 = 0.01;

/// One particle of a liquid, in world space.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct FluidParticle {
    /// Carried on from its last step to the end of the frame, so that it moves evenly at any frame rate.
    pub position: [f32; 3],
    /// In seconds.
    pub age: f32,
    /// After its last step.
    pub velocity: [f32; 3],
    /// In degrees, for the material point method. Otherwise 0.
    pub temperature: f32,
}

/// A fluid at one place, in cells.
#[derive(Clone, Copy, Default)]
pub struct Probe {
    /// A liquid's fullness, or the smoke's density.
    pub amount: f32,
    pub velocity: Vec3,
    /// For each density.
    pub pressure: f32,
}

/// A fluid as a whole, in cells.
#[derive(Clone, Copy)]
pub struct Summary {
    pub bounds: Bounds,
    pub volume: f32,
    pub centre: Vec3,
    pub velocity: Vec3,
    /// The share of its particles that is liquid.
    pub molten: f32,
}

impl<'s> View<'s> {
    /// Each one's block and lane.
    fn lanes(&self) -> impl Iterator<Item = (&'s [Row], usize)> + use<'s> {
        let blocks = self.blocks.chunks_exact(self.fluid.width());
        blocks.flat_map(|block| (0..LANES).map(move |lane| (block, lane))).take(self.count())
    }

    /// Where each particle is shown, in cells.
    pub(super) fn places(&self) -> impl Iterator<Item = Vec3> + use<'s> {
        let (Bounds { low, high }, left) = (self.fluid.cells.bounds(), self.header.left);
        self.lanes().filter_map(move |(block, lane)| {
            let place = lane_of(block, PLACE, lane)? + lane_of(block, VELOCITY, lane)? * left;
            Some(Vec3::select(place.cmpgt(low), place, low).min(high))
        })
    }

    pub fn particles(&self) -> impl Iterator<Item = FluidParticle> + use<'s> {
        let (tank, solid) = (self.header.tank, &self.fluid.record.solid);
        self.lanes().zip(self.places()).filter_map(move |((block, lane), place)| {
            Some(FluidParticle {
                position: tank.point_out(place).into(),
                age: block.get(AGE)?.0[lane],
                velocity: (tank.axes * lane_of(block, VELOCITY, lane)?).into(),
                temperature: block
                    .get(HEAT)
                    .map_or(0.0, |heat| temperature(solid, Portable::load(heat)).row().0[lane]),
            })
        })
    }

    /// The fullness or the density of cell number `index`.
    pub fn amount(&self, index: usize) -> f32 {
        let at = if self.fluid.is_smoke() { 3 * self.fluid.cells.len() + index } else { 4 * index + 3 };
        self.fields.get(at).copied().unwrap_or(0.0)
    }

    /// Of the tank's own cells, with X running fastest.
    pub fn copy_amounts(&self, out: &mut [f32]) {
        let cells = &self.fluid.cells;
        let firsts =
            (1..=cells.counts[2]).flat_map(|z| (1..=cells.counts[1]).map(move |y| cells.index([1, y, z])));
        for (row, first) in out.chunks_exact_mut(cells.counts[0]).zip(firsts) {
            row.iter_mut().zip(first..).for_each(|(amount, index)| *amount = self.amount(index));
        }
    }

    /// `None` outside the tank.
    pub fn probe(&self, place: Vec3) -> Option<Probe> {
        let (cells, bounds) = (&self.fluid.cells, self.fluid.cells.bounds());
        (place.cmpge(bounds.low) & place.cmple(bounds.high)).all().then_some(())?;
        let inner = place.max(Vec3::ONE).min(cells.last());
        let field = |first: usize, step: usize, place: Vec3| {
            let (lowest, mut sum) = (place.to_array().map(|it| it as usize), 0.0);
            let offset = place - Vec3::from(lowest.map(|it| it as f32));
            for corner in 0..8 {
                let sides = [corner & 1, corner >> 1 & 1, corner >> 2];
                let share: f32 = (0..3).map(|axis| [1.0 - offset[axis], offset[axis]][sides[axis]]).product();
                sum += share
                    * self
                        .fields
                        .get(first + step * (cells.index(lowest) + cells.index(sides) - cells.index([0; 3])))
                        .unwrap_or(&0.0);
            }
            sum
        };
        let pressure = field(4 * cells.len(), 1, inner);
        if self.fluid.is_smoke() {
            let face = |axis: usize| {
                field(axis * cells.len(), 1, inner + Vec3::AXES[axis] * (place[axis] - inner[axis] + 0.5))
            };
            return Some(Probe {
                amount: field(3 * cells.len(), 1, inner),
                velocity: [0, 1, 2].map(face).into(),
                pressure,
            });
        }
        let [x, y, z, amount] = [0, 1, 2, 3].map(|part| field(part, 4, inner));
        Some(Probe { amount, velocity: Vec3::new(x, y, z) / amount.max(1e-6), pressure })
    }

    /// `None` if it is empty.
    pub fn summary(&self) -> Option<Summary> {
        let (mut bounds, mut sums) = (Bounds::EMPTY, [0.0_f64; 7]);
        let mut add = |place: Vec3, velocity: Vec3, share: f32| {
            let values = [1.0, place.x, place.y, place.z, velocity.x, velocity.y, velocity.z];
            sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += f64::from(value * share));
            bounds = if share > CLEAR { bounds.joined(Bounds::around(place, Vec3::ZERO)) } else { bounds };
        };
        let cells = &self.fluid.cells;
        for cell in cells.inner().take_while(|_| self.fluid.is_smoke()) {
            let index = cells.index(cell);
            let velocity =
                [0, 1, 2].map(|axis| self.fields.get(axis * cells.len() + index).copied().unwrap_or(0.0));
            add(cell.map(|it| it as f32).into(), velocity.into(), self.amount(index));
        }
        for ((block, lane), place) in self.lanes().zip(self.places()) {
            add(place, lane_of(block, VELOCITY, lane)?, BULK);
        }
        let (Bounds { low, high }, tank) =
            (bounds.grown(if self.fluid.is_smoke() { 0.5 } else { 0.25 }), cells.bounds());
        let mean = |first: usize| Vec3::from([0, 1, 2].map(|axis| (sums[first + axis] / sums[0]) as f32));
        (low.x <= high.x).then(|| Summary {
            bounds: Bounds { low: low.max(tank.low), high: high.min(tank.high) },
            volume: sums[0] as f32 / self.mean_fullness(),
            centre: mean(1),
            velocity: mean(4),
            molten: self.molten(),
        })
    }

    /// Deep in a liquid, which tells whether it has shrunk or swollen. 1 if too little of it is deep.
    fn mean_fullness(&self) -> f32 {
        let cells = &self.fluid.cells;
        let is_deep = |&[x, y, z]: &[usize; 3]| {
            let around = |at: usize, axis: usize| (at - 1).max(1)..=(at + 1).min(cells.counts[axis]);
            self.amount(cells.index([x, y, z])) > 0.5
                && around(z, 2).all(|z| {
                    around(y, 1).all(|y| around(x, 0).all(|x| self.amount(cells.index([x, y, z])) > 0.5))
                })
        };
        let deep = cells.inner().take_while(|_| !self.fluid.is_smoke()).filter(is_deep);
        let (count, sum) = deep.fold((0, 0.0), |(count, sum), cell| {
            (count + 1, sum + f64::from(self.amount(cells.index(cell))))
        });
        if count < 32 { 1.0 } else { (sum / f64::from(count)) as f32 }
    }

    fn molten(&self) -> f32 {
        if self.fluid.record.method() != FluidMethod::Mpm {
            return 1.0;
        }
        let each = self.lanes().filter_map(|(block, lane)| {
            Some(molten(&self.fluid.record.solid, Portable::load(block.get(HEAT)?)).row().0[lane])
        });
        (each.map(f64::from).sum::<f64>() / self.count() as f64) as f32
    }
}
