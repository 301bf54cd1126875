//! Fluids, against measurements, closed forms and the reference, and in a world.

mod colliders;
mod grid;
mod liquids;
mod melting;
mod mistakes;
mod outputs;
mod world;

use glam::{Affine3A, Vec3};
use sinew_runtime::{
    CrowdDef, FluidParticle, FluidStatus, Obstacle, ObstacleShape, Pack, PackBuffer, WorldDef,
};
use sinew_tests::graphs::FRAME;

use crate::trial::*;

const LIQUIDS: [&str; 2] = ["pbf", "apic"];

/// A tank from the origin to `size`, which is full from there to `filled`.
fn tank(method: &str, size: [f64; 3], filled: [f64; 3], keys: &str) -> String {
    format!(
        "[fluids.it]\nmethod = '{method}'\ntank = {{ min = [0, 0, 0], max = {size:?} }}\nfill = {{ min = [0, 0, 0], max = {filled:?} }}\n{keys}\n"
    )
}

/// With one character.
fn alone<R>(text: &str, test: impl FnOnce(&mut Trial) -> R) -> R {
    let bytes: PackBuffer = baked(text);
    let pack = Pack::open(&bytes).unwrap();
    let crowds = [crowd(&pack, 1)];
    let mut def = WorldDef::new(&crowds);
    def.max_heights = 64;
    trial_in(&def, |it| {
        it.frame(0.0);
        test(it)
    })
}

impl Trial<'_, '_> {
    fn fluid(&self) -> FluidStatus {
        self.world.fluid(self.id, 0).unwrap().unwrap()
    }

    fn drops(&self) -> Vec<FluidParticle> {
        let mut all = vec![FluidParticle::default(); self.fluid().particles as usize];
        assert_eq!(self.world.fluid_particles(self.id, 0, &mut all), Ok(all.len()));
        all
    }

    fn amounts(&self, fluid: usize) -> Vec<f32> {
        let cells = self.world.fluid(self.id, fluid).unwrap().unwrap().cells;
        let mut all: Vec<f32> = vec![0.0; cells.iter().product::<u32>() as usize];
        assert_eq!(self.world.fluid_volume(self.id, fluid, &mut all), Ok(all.len()));
        all
    }

    /// The root of the mean square.
    fn drop_speed(&self) -> f64 {
        let drops: Vec<FluidParticle> = self.drops();
        (drops.iter().map(|it| wide(it.velocity).length_squared()).sum::<f64>() / drops.len() as f64).sqrt()
    }
}
