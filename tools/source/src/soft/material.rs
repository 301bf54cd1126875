//! What flesh or a soft body is made of.

use crate::Result;
use crate::dynamics::require;

/// How hard it is to deform.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stiffness {
    /// Young's modulus, in pascals.
    Modulus(f64),
    /// Whichever modulus makes its slowest swing take place so many times a second. For flesh that is the swing of its bulk.
    Frequency(f64),
}

/// How heavy it is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Amount {
    /// In kilograms a cubic metre.
    Density(f64),
    /// Of all of it, in kilograms.
    Mass(f64),
}

/// An isotropic material.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Material {
    /// How hard it is to deform.
    pub stiffness: Stiffness,
    /// From 0 to 0.49: how much it bulges when it is squeezed. Near a half, it keeps its volume.
    pub poissons_ratio: f64,
    /// How heavy it is.
    pub amount: Amount,
    /// The damping ratio of its slowest swing.
    pub damping: f64,
    /// The stress above which it stays deformed, in pascals. `None` always springs back.
    pub yield_stress: Option<f64>,
    /// What the yield stress grows by for each unit of strain that stays, in pascals.
    pub hardening: f64,
}

impl Material {
    /// What a soft body is made of by default: a soft rubber.
    pub const RUBBER: Self = Self {
        stiffness: Stiffness::Modulus(1e6),
        poissons_ratio: 0.3,
        amount: Amount::Density(1000.0),
        damping: 0.1,
        yield_stress: None,
        hardening: 0.0,
    };
    /// What flesh is made of by default. It jiggles alike at any size.
    pub const FLESH: Self =
        Self { stiffness: Stiffness::Frequency(4.5), poissons_ratio: 0.45, damping: 0.15, ..Self::RUBBER };

    /// Finds the first setting that no material can have.
    pub fn check(&self) -> Result<()> {
        match self.stiffness {
            Stiffness::Modulus(it) => {
                require((1.0..=1e13).contains(&it), "its Young's modulus must be from 1 to 1e13 pascals")
            }
            Stiffness::Frequency(it) => {
                require((0.01..=1e4).contains(&it), "its stiffness must be from 0.01 to 10000 Hz")
            }
        }?;
        require(
            (0.0..=0.49).contains(&self.poissons_ratio),
            "its Poisson's ratio must be from 0 to 0.49, since at 0.5 nothing could change its volume",
        )?;
        match self.amount {
            Amount::Density(it) => {
                require((1e-3..=1e6).contains(&it), "its density must be from 0.001 to 1e6 kg/m³")
            }
            Amount::Mass(it) => require((1e-6..=1e12).contains(&it), "its mass must be from 1e-6 to 1e12 kg"),
        }?;
        require((0.0..=100.0).contains(&self.damping), "its damping must be from 0 to 100")?;
        require(
            self.yield_stress.is_none_or(|it| (1e-3..=1e13).contains(&it)),
            "its yield stress must be from 0.001 to 1e13 pascals",
        )?;
        require((0.0..=1e13).contains(&self.hardening), "its hardening must be from 0 to 1e13 pascals")?;
        require(
            self.hardening == 0.0 || self.yield_stress.is_some(),
            "it can't harden, since it has no yield stress",
        )
    }
}
