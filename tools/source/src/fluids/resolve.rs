//! Choosing the settings that a fluid leaves open.

use glam::{DVec3, UVec3};
use sinew_formats::records::fluids::{
    CELL_SIZES, MAX_CELLS, MAX_PARTICLES, MAX_SIDE, MAX_SUBSTEPS, padded_cells,
};

use super::check::{Mistake, require};
use super::seeds::{Contents, Seed, joined};
use super::{Fluid, FluidMethod};
use crate::Character;

/// Without a `cell_size`, there are about so many particles, and no more cells than the second figure.
const USUAL_PARTICLES: f64 = 12_000.0;
const USUAL_CELLS: f64 = 110_000.0;
/// The room that emitters get for their particles.
const EMITTED: u32 = 16_384;
/// The most points that are tried for seeds.
const MOST_TRIED: f64 = 4e7;

/// A fluid's settings, with none left open.
#[derive(Clone, Debug)]
#[allow(missing_docs, reason = "they are named as in `Fluid`")]
pub struct Resolved {
    pub corner: DVec3,
    pub cell_size: f64,
    pub cells: UVec3,
    pub seeds: Vec<Seed>,
    pub walls: bool,
    pub follows: bool,
    pub max_particles: u32,
    pub substeps: u32,
    pub lifetime: f64,
    pub viscosity: f64,
    pub shear: f64,
    pub bulk: f64,
    pub diffusivity: f64,
    pub air_transfer: f64,
}

/// The nearest of the sizes by which round lengths divide.
fn rounded(size: f64) -> f64 {
    let decade: f64 = libm::pow(10.0, libm::log10(size).floor());
    let sizes = [1.0, 1.25, 2.0, 2.5, 10.0 / 3.0, 4.0, 5.0, 6.25, 10.0].map(|it| it * decade);
    let error = |it: &f64| (it / size).max(size / it);
    sizes.into_iter().min_by(|a, b| error(a).total_cmp(&error(b))).unwrap_or(size)
}

impl Fluid {
    /// # Errors
    /// The key of the first setting that can't work, and why.
    pub fn resolve(&self, character: &Character) -> Result<Resolved, Mistake> {
        self.check(character)?;
        let (contents, is_smoke) = (Contents::of(self, character), self.method == FluidMethod::Smoke);
        require(
            "mesh",
            self.meshes.is_empty() || contents.mesh_bounds.is_some(),
            "its meshes have no triangles",
        )?;
        let [low, high] = self.tank.unwrap_or_else(|| self.usual_tank(&contents, character));
        let cell_size: f64 = self.cell_size.unwrap_or_else(|| self.usual_cell_size(&contents, [low, high]));
        let cells: UVec3 = ((high - low) / cell_size).round().max(DVec3::ONE).as_uvec3();
        let size_key: &str = if self.cell_size.is_some() { "cell_size" } else { "tank" };
        require(
            size_key,
            CELL_SIZES.contains(&(cell_size as f32)),
            "a cell must be from 0.0001 to 1,000 across",
        )?;
        let UVec3 { x, y, z } = cells;
        let too_many = format!(
            "the tank would have {x} x {y} x {z} cells, but can have 1,024 on a side and about 3.5 million in all"
        );
        require(
            size_key,
            cells.max_element() <= MAX_SIDE && padded_cells(cells.into()) <= MAX_CELLS,
            too_many,
        )?;

        let (tank, spacing) =
            ([low, low + cells.as_dvec3() * cell_size], if is_smoke { cell_size } else { 0.5 * cell_size });
        let tried: f64 = joined([tank].into_iter().chain(contents.mesh_bounds))
            .map_or(0.0, |[low, high]| ((high - low) / spacing).element_product());
        require(
            size_key,
            contents.mesh_bounds.is_none() || tried < MOST_TRIED,
            "the mesh lies far outside the tank, or is far larger",
        )?;
        let seeds: Vec<Seed> = contents.seeds(tank, spacing);
        let is_empty = seeds.is_empty() && contents.bounds().is_some();
        require(
            "fill",
            !is_empty,
            format!("it fills nothing: it lies outside the tank, or is thinner than {spacing}"),
        )?;
        let count: u32 = if is_smoke { 0 } else { seeds.len() as u32 };
        require(
            size_key,
            count <= MAX_PARTICLES,
            format!("it would start with {count} particles, and 2,000,000 is the most"),
        )?;
        let usual: u32 =
            (count + if self.emitters.is_empty() || is_smoke { 0 } else { EMITTED }).min(MAX_PARTICLES);
        let max_particles: u32 = self.max_particles.unwrap_or(usual);
        require(
            "max_particles",
            (count..=MAX_PARTICLES).contains(&max_particles),
            format!("it must be from {count}, which it starts with, to 2,000,000"),
        )?;

        let follows: bool =
            self.follows.unwrap_or(seeds.is_empty() && self.emitters.iter().any(|it| it.joint.is_some()));
        let height = |[low, high]: [DVec3; 2]| (high.y.min(tank[1].y) - low.y.max(tank[0].y)).max(cell_size);
        // Gravity of 0 still needs a scale for the stiffness.
        let (gravity, depth) =
            (self.gravity.length().max(1.0), contents.bounds().map_or(0.1 * height(tank), height));
        let modulus: f64 = self.solid.youngs_modulus.unwrap_or(10.0 * self.density * gravity * depth);
        let resolved = Resolved {
            corner: low,
            cell_size,
            cells,
            walls: self.walls.unwrap_or(!follows && !is_smoke),
            follows,
            max_particles,
            substeps: self
                .substeps
                .unwrap_or_else(|| self.usual_substeps(cell_size, [gravity * depth, gravity * height(tank)])),
            lifetime: self.lifetime.unwrap_or(if is_smoke && !self.emitters.is_empty() {
                4.0
            } else {
                f64::INFINITY
            }),
            viscosity: self.viscosity.unwrap_or(self.usual_viscosity(cell_size)),
            shear: modulus / (2.0 + 2.0 * self.solid.poissons_ratio),
            bulk: modulus / (3.0 - 6.0 * self.solid.poissons_ratio),
            diffusivity: self.solid.diffusivity.unwrap_or(0.5 * cell_size * cell_size),
            air_transfer: self.solid.air_transfer.unwrap_or(0.25 * cell_size),
            seeds,
        };
        self.check_steps(&resolved).map(|()| resolved)
    }

    /// Around its contents and its emitters, with room to spread.
    fn usual_tank(&self, contents: &Contents, character: &Character) -> [DVec3; 2] {
        let joints = character
            .skeleton
            .rest_model()
            .into_iter()
            .map(|it| [it.translation; 2])
            .filter(|_| contents.bounds().is_none());
        let mouths =
            self.emitters.iter().map(|it| [it.position - 10.0 * it.radius, it.position + 10.0 * it.radius]);
        let [low, high] = joined(contents.bounds().into_iter().chain(mouths).chain(joints))
            .unwrap_or([DVec3::ZERO, DVec3::ONE]);
        let floor: f64 = contents.bounds().map_or(0.0, |[low, _]| low.y.min(0.0));
        let size: f64 = (high - low.with_y(floor)).max_element();
        let (middle, reach) =
            (low.midpoint(high), (0.5 * (high - low) + 0.15 * size).max(DVec3::splat(0.55 * size)));
        let top: f64 = high.y.max(floor) + size * if self.method == FluidMethod::Smoke { 0.5 } else { 0.2 };
        [(middle - reach).with_y(floor), (middle + reach).with_y(top)]
    }

    fn usual_cell_size(&self, contents: &Contents, tank @ [low, high]: [DVec3; 2]) -> f64 {
        let by_cells = |count: f64| {
            libm::cbrt((high - low).element_product() / count).max((high - low).max_element() / 400.0)
        };
        if self.method == FluidMethod::Smoke {
            return rounded(by_cells(USUAL_CELLS));
        }
        let trial: Option<f64> =
            contents.bounds().map(|[low, high]| low.distance(high).min(tank[0].distance(tank[1])) / 64.0);
        let trial: Option<f64> =
            trial.map(|it| it.max(contents.mesh_bounds.map_or(0.0, |[low, high]| low.distance(high) / 64.0)));
        let volume: f64 = trial
            .filter(|&it| it > 0.0)
            .map_or(0.0, |it| contents.seeds(tank, it).len() as f64 * it * it * it);
        let narrowest: f64 = self.emitters.iter().map(|it| it.radius).reduce(f64::min).unwrap_or(0.0);
        let wanted: f64 = if volume > 0.0 { 2.0 * libm::cbrt(volume / USUAL_PARTICLES) } else { narrowest };
        rounded(wanted.max(by_cells(3.0 * USUAL_CELLS)))
    }

    /// Sound crosses half a cell in a substep, and must be much faster than the liquid. `heads` are gravity times its depth, and
    /// times the tank's height.
    fn usual_substeps(&self, cell_size: f64, heads: [f64; 2]) -> u32 {
        let speed: f64 =
            self.emitters.iter().map(|it| it.speed * it.flow.max(1.0)).fold(self.velocity.length(), f64::max);
        let sound: f64 = (8.0 * heads[0].sqrt()).max(1.5 * (speed * speed + 2.0 * heads[1]).sqrt());
        ((sound / (0.5 * cell_size * self.rate)).ceil() as u32).clamp(3, MAX_SUBSTEPS)
    }

    /// A liquid's stands for the whirls that are smaller than a cell.
    fn usual_viscosity(&self, cell_size: f64) -> f64 {
        let ripple: f64 = cell_size * (9.81 * cell_size).sqrt();
        match self.method {
            FluidMethod::Smoke => 0.0,
            FluidMethod::Mpm => ripple,
            _ => 0.02 * ripple,
        }
    }
}
