//! Heat that flows through the material, and in from the air and the ground. Each particle keeps its enthalpy, as a temperature.

use sinew_formats::Row;
use sinew_formats::records::fluids::{FluidRecord, LARGEST, SolidRecord};
use sinew_lanes::{Lanes, Vec3, outlined};

use super::material::{molten, temperature};
use crate::fluid::cells::{Field, parts, read, vector, write};
use crate::fluid::crew::Crew;
use crate::fluid::drops::{Drops, HEAT, HELD, PLACE, load};
use crate::fluid::sample::of_quads;
use crate::fluid::scatter::{Values, among_inner};
use crate::fluid::step::Setting;

/// A step is stable up to this diffusivity times its seconds, in cells.
const MOST_SPREAD: f32 = 0.125;
/// Particles are also drawn to their cells' temperature, this many times as fast, so that none keeps its own. That conducts
/// a sixth as much again.
const MIXING: f32 = 1.5;

/// A particle's temperature, and 1 if it is more solid than liquid.
pub(super) struct Warmth<'w>(pub(super) &'w SolidRecord);

impl Values for Warmth<'_> {
    #[inline(always)]
    fn of<L: Lanes>(&self, block: &[Row]) -> Option<Vec3<L>> {
        let heat = L::load(block.get(HEAT)?).clamp(L::splat(-LARGEST), L::splat(LARGEST));
        Some(Vec3 {
            x: temperature(self.0, heat),
            y: L::one() & molten(self.0, heat).less(L::splat(0.5)),
            z: L::zero(),
        })
    }
}

pub(super) struct Heat<'s> {
    pub(super) fullness: Field<'s>,
    pub(super) temperature: Field<'s>,
    /// What a step adds to the temperature.
    pub(super) gain: Field<'s>,
}

fn spread(setting: &Setting) -> f32 {
    let record = setting.record;
    (record.solid.diffusivity * setting.seconds / (record.cell_size * record.cell_size)).min(MOST_SPREAD)
}

impl Heat<'_> {
    /// Takes the [`Warmth`] that has been splatted into `sums`, and clears those. `solid` gets 1 for each cell that is mostly so.
    pub(super) fn read<L: Lanes>(
        &mut self,
        crew: &mut dyn Crew,
        setting: &Setting,
        sums: &mut [f32],
        solid: &mut [f32],
    ) -> Option<()> {
        setting.cells.sweep(
            crew,
            [sums, self.fullness, self.temperature, solid],
            |slab, [sums, fullness, temperature, solid]| {
                outlined!({
                    let (fullness, temperature, solid) =
                        (slab.own(fullness)?, slab.own(temperature)?, slab.own(solid)?);
                    for (at, quads) in bytemuck::cast_slice_mut(sums).iter_mut().enumerate() {
                        let [warmth, set, _, weight] = of_quads::<L>(&core::mem::take(quads));
                        write(fullness.get_mut(at)?, weight);
                        write(temperature.get_mut(at)?, (warmth / weight) & L::splat(1e-12).less(weight));
                        write(
                            solid.get_mut(at)?,
                            L::one() & (weight * L::splat(0.5)).max(L::splat(0.02)).less(set),
                        );
                    }
                    Some(0.0)
                })
            },
        )?;
        Some(())
    }

    pub(super) fn conduct<L: Lanes>(
        &mut self,
        crew: &mut dyn Crew,
        setting: &Setting,
        distance: &[f32],
    ) -> Option<()> {
        let (record, fullness, temperature) = (setting.record, &*self.fullness, &*self.temperature);
        let (spread, last) = (spread(setting), setting.cells.last());
        // The ground's surface is half a cell away.
        let through_ground = if record.has(FluidRecord::GROUND_CONDUCTS) { 2.0 * spread } else { 0.0 };
        let through_air = record.solid.air_transfer * setting.seconds / record.cell_size;
        setting.cells.sweep(crew, [self.gain], |slab, [gain]| {
            outlined!({
                let (fullness, temperature, distance) =
                    (slab.star(fullness)?, slab.star(temperature)?, slab.star(distance)?);
                let (mut places, zero) = (slab.places(), L::zero());
                for (at, gain) in slab.own(gain)?.iter_mut().enumerate() {
                    let (own, weight, place) = (
                        read::<L>(&temperature.own[at]),
                        read::<L>(&fullness.own[at]),
                        parts(places.take::<L>()),
                    );
                    let (others, weights, distances) =
                        (temperature.around::<L>(at), fullness.around::<L>(at), distance.around::<L>(at));
                    let (mut flux, mut grounds, mut rise) = (zero, zero, [zero; 3]);
                    for side in 0..6 {
                        let (axis, is_ground) = (side / 2, distances[side].less(zero));
                        let is_wall = if side % 2 == 0 {
                            place[axis].less(L::splat(1.5))
                        } else {
                            L::splat(last[axis] - 0.5).less(place[axis])
                        };
                        flux =
                            (others[side] - own).mul_add(weight.min(weights[side]) & is_ground.not(), flux);
                        grounds = grounds + (L::one() & is_ground);
                        rise[axis] = (is_ground | is_wall).select(weight, weights[side]) - rise[axis];
                    }
                    // The fullness falls by 1 across the surface, so its gradient is the area in a cell.
                    let exposure = (vector(rise).length() * L::splat(0.5 * through_air)
                        / weight.max(L::splat(0.15)))
                    .min(L::splat(0.25));
                    let within = (flux / weight) & L::splat(1e-12).less(weight);
                    let from_ground = (L::splat(record.solid.ground_temperature) - own)
                        * grounds.min(L::splat(2.0))
                        * L::splat(through_ground);
                    let from_air = (L::splat(record.solid.air_temperature) - own) * exposure;
                    write(
                        gain,
                        within.mul_add(L::splat(spread * (1.0 - MIXING / 6.0)), from_ground + from_air),
                    );
                }
                Some(0.0)
            })
        })?;
        Some(())
    }

    /// Gives the particles their gain, and tells those that are solid whether they are `held`.
    pub(super) fn warm<L: Lanes>(
        &self,
        crew: &mut dyn Crew,
        setting: &Setting,
        drops: &mut Drops,
        held: &[f32],
    ) -> Option<()> {
        let (width, mixing, solid) = (drops.width, MIXING * spread(setting), &setting.record.solid);
        drops.each(crew, |run| {
            outlined!({
                for block in run.chunks_exact_mut(width) {
                    let among = among_inner::<L>(&setting.cells, load(block, PLACE)?);
                    let (heat, own) = (L::load(block.get(HEAT)?), Warmth(solid).of::<L>(block)?);
                    let gain = (among.value(self.temperature)? - own.x)
                        .mul_add(L::splat(mixing), among.value(self.gain)?);
                    *block.get_mut(HEAT)? = (heat + gain).clamp(L::splat(-LARGEST), L::splat(LARGEST)).row();
                    *block.get_mut(HELD)? = (own.y & L::splat(0.5).less(among.value(held)?)).row();
                }
                Some(0.0)
            })
        })?;
        Some(())
    }
}
