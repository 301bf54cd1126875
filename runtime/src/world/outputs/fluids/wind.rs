//! Smoke's velocity as the wind for cloth and hair.

use glam::Vec3;
use sinew_formats::records::fluids::FluidRecord;

use super::{FluidCells, Fluids, Presence};
use crate::world::World;
use crate::world::core::Place;
use crate::world::stages::soft::placement;

/// The air is read at so many points of each simulation.
const PROBES: usize = 4;

impl FluidCells<'_> {
    /// For character number `index`, if smoke blows on it.
    #[inline]
    pub(in crate::world) fn breeze(&self, index: usize) -> Option<Vec3> {
        breeze_in(self.presences.row(index))
    }
}

impl Fluids<'_> {
    /// If smoke blows on the character.
    #[inline]
    pub(in crate::world) fn breeze(&self, place: Place) -> Option<Vec3> {
        if self.packs.is_empty() { None } else { breeze_in(self.presences.row(place)) }
    }
}

#[inline]
fn breeze_in(presence: &[Presence]) -> Option<Vec3> {
    presence.first().map(|it| it.breeze).filter(|it| *it != Vec3::ZERO && it.is_finite())
}

impl World<'_> {
    pub(super) fn find_breezes(&mut self) {
        for crowd in
            (0..self.core.crowds.len()).filter(|&crowd| self.core.crowds[crowd].pack.simulations().len() > 0)
        {
            for place in self.core.places(crowd).filter(|&place| self.core.slot(place).is_alive()) {
                let air = self.air_around(place);
                for presence in self.features.fluids.presences.row_mut(place) {
                    // Its own wake would take away the wind that its running makes.
                    let (way, speed) = (presence.velocity.normalize_or_zero(), presence.velocity.length());
                    presence.breeze = air - way * air.dot(way).max(0.0).min(speed);
                }
            }
        }
    }

    /// The mean over some of a character's simulated points. Outside of every tank the air is still.
    fn air_around(&self, place: Place) -> Vec3 {
        let (character, mut air) = (placement(&self.core.transforms.row(place)[0]), Vec3::ZERO);
        for smoke in self
            .features
            .fluids
            .running()
            .filter(|it| it.fluid.is_smoke() && it.fluid.record.has(FluidRecord::BLOWS))
        {
            let each = self
                .features
                .dynamics
                .shown(place)
                .flat_map(|points| points.iter().rev().step_by(points.len().div_ceil(PROBES).max(1)));
            let (tank, mut sum, mut count) = (&smoke.header.tank, Vec3::ZERO, 0.0_f32);
            for point in each {
                let probe =
                    smoke.probe(tank.point_in(character.axes * Vec3::from(*point) + character.origin));
                (sum, count) = (sum + probe.unwrap_or_default().velocity, count + 1.0);
            }
            air += tank.axes * sum / count.max(1.0);
        }
        air
    }
}
