//! The settings of a fluid that can't work.

use glam::DVec3;
use sinew_formats::records::fluids::{
    LARGEST, MAX_EMITTER_RADIUS, MAX_EMITTERS, MAX_FLOW, MAX_SUBSTEPS, RATES,
};

use super::{Fluid, FluidMethod, Resolved};
use crate::{Character, Error};

/// The key of a setting, and what is wrong with it.
pub(super) type Mistake = (&'static str, Error);

pub(super) fn require(key: &'static str, holds: bool, cause: impl std::fmt::Display) -> Result<(), Mistake> {
    if holds { Ok(()) } else { Err((key, Error::new(cause))) }
}

fn is_number(value: f64) -> bool {
    value.abs() <= LARGEST.into()
}

fn is_size(value: f64) -> bool {
    value >= 0.0 && is_number(value)
}

fn is_vector(vector: DVec3) -> bool {
    vector.to_array().into_iter().all(is_number)
}

impl Fluid {
    /// Each setting by itself.
    pub(super) fn check(&self, character: &Character) -> Result<(), Mistake> {
        let (solid, model) = (&self.solid, character.skeleton.rest_model());
        let has_matter = !(self.fills.is_empty() && self.meshes.is_empty() && self.emitters.is_empty());
        require(
            "fill",
            has_matter || self.method == FluidMethod::Smoke && self.tank.is_some(),
            "it needs a `fill`, a `mesh` or an emitter",
        )?;
        let is_box = |[low, high]: [DVec3; 2]| is_vector(low) && is_vector(high) && low.cmplt(high).all();
        require("tank", self.tank.is_none_or(is_box), "its `max` must be above its `min` along each axis")?;
        require(
            "fill",
            self.fills.iter().all(|it| is_box(it.bounds())),
            "a fill must have a size along each axis",
        )?;
        require(
            "mesh",
            self.meshes.iter().all(|&it| it < character.meshes.len()),
            "one of its meshes doesn't exist",
        )?;
        self.meshes
            .iter()
            .try_for_each(|&it| character.meshes[it].check(&character.skeleton))
            .map_err(|error| ("mesh", error))?;
        require("emitters", self.emitters.len() <= MAX_EMITTERS, "it can have 16 emitters at most")?;
        for it in &self.emitters {
            let is_carried = it
                .joint
                .is_none_or(|joint| model.get(joint).is_some_and(|it| it.matrix3.determinant().is_normal()));
            require("emitters", is_carried, "an emitter's joint is missing, or flat at rest")?;
            require(
                "emitters",
                is_vector(it.position) && it.direction.try_normalize().is_some(),
                "an emitter needs a finite place, and a direction",
            )?;
            require(
                "emitters",
                is_size(it.speed) && is_size(it.radius) && it.radius > 0.0,
                "an emitter needs a radius above 0, and a speed of 0 or more",
            )?;
            require(
                "emitters",
                it.speed > 0.0 || self.method == FluidMethod::Smoke,
                "a liquid's emitter needs a speed above 0",
            )?;
            require(
                "emitters",
                (0.0..=MAX_FLOW.into()).contains(&it.flow),
                "an emitter's flow must be from 0 to 100",
            )?;
        }
        require("rate", RATES.contains(&(self.rate as f32)), "the rate must be from 15 to 1,000")?;
        require(
            "substeps",
            self.substeps.is_none_or(|it| (1..=MAX_SUBSTEPS).contains(&it)),
            "there can be 1 to 256",
        )?;
        require("start", self.delay >= 0.0, "it must be 0 or more")?;
        require("friction", (0.0..=1.0).contains(&self.friction), "the friction must be from 0 to 1")?;
        require(
            "poissons_ratio",
            (0.0..=0.45).contains(&solid.poissons_ratio),
            "the ratio must be from 0 to 0.45",
        )?;
        require(
            "color",
            self.color.clamp(DVec3::ZERO, DVec3::ONE) == self.color,
            "each part must be from 0 to 1",
        )?;
        let positive = [
            ("cell_size", self.cell_size),
            ("lifetime", self.lifetime),
            ("density", Some(self.density)),
            ("youngs_modulus", solid.youngs_modulus),
        ];
        for (key, value) in positive {
            require(
                key,
                value.is_none_or(|it| it >= 1e-9 && is_number(it)),
                "it must be above 0, and up to 1e9",
            )?;
        }
        let sizes = [
            ("viscosity", self.viscosity),
            ("vorticity", Some(self.vorticity)),
            ("surface_tension", Some(self.surface_tension)),
            ("yield_strain", Some(solid.yield_strain)),
            ("latent_heat", Some(solid.latent_heat)),
            ("diffusivity", solid.diffusivity),
            ("air_transfer", solid.air_transfer),
        ];
        sizes.into_iter().try_for_each(|(key, value)| {
            require(key, value.is_none_or(is_size), "it must be from 0 to 1e9")
        })?;
        let numbers = [
            ("gravity", is_vector(self.gravity)),
            (if self.method == FluidMethod::Smoke { "wind" } else { "velocity" }, is_vector(self.velocity)),
            ("buoyancy", is_number(self.buoyancy)),
            ("temperature", is_number(solid.temperature)),
            ("melting_point", is_number(solid.melting_point)),
            ("air_temperature", is_number(solid.air_temperature)),
            ("ground_temperature", solid.ground_temperature.is_none_or(is_number)),
        ];
        numbers.into_iter().try_for_each(|(key, holds)| require(key, holds, "it must be within 1e9 of 0"))
    }

    /// What its steps can't follow at this size of cell.
    pub(super) fn check_steps(&self, it: &Resolved) -> Result<(), Mistake> {
        let (size, is_mpm) = (it.cell_size, self.method == FluidMethod::Mpm);
        let at_most = |key: &'static str, value: f64, most: f64| {
            let cause =
                format!("with cells of {size} at {} steps a second, it can be {most:.3e} at most", self.rate);
            require(key, value <= most, cause)
                .map_err(|(key, error)| (key, error.with_help("raise `rate` or `cell_size`")))
        };
        let widest: f64 = self.emitters.iter().map(|it| it.radius).fold(0.0, f64::max);
        require(
            "emitters",
            widest <= f64::from(MAX_EMITTER_RADIUS) * size,
            "an emitter's radius can be 32 cells at most",
        )?;
        let spread: f64 = size * size * self.rate;
        at_most(
            "viscosity",
            it.viscosity,
            spread * if self.method == FluidMethod::Pbf { 0.99 } else { 7.0 },
        )?;
        if is_mpm {
            at_most("diffusivity", it.diffusivity, 0.125 * spread)?;
            at_most("air_transfer", it.air_transfer, 0.125 * size * self.rate)?;
            // Sound may cross 0.6 cells in a substep. Half of the substeps are left for motion and viscosity.
            let sound: f64 = 0.3 * f64::from(MAX_SUBSTEPS) * size * self.rate;
            let modulus: f64 = 9.0 * it.bulk * it.shear / (3.0 * it.bulk + it.shear);
            let most: f64 = (self.density * sound * sound / (it.bulk + 4.0 / 3.0 * it.shear))
                .min(f64::from(LARGEST) / it.bulk.max(it.shear));
            at_most("youngs_modulus", modulus, modulus * most)?;
        }
        Ok(())
    }
}
