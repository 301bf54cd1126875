//! Fluids. Their places and lengths are in the model space of the rest pose.

mod check;
mod resolve;
mod seeds;

use glam::{DAffine3, DVec3};
pub use resolve::Resolved;
pub use seeds::Seed;
pub use sinew_formats::FluidMethod;

use crate::rigid::Shape;

/// Smoke, a liquid, or a solid that melts. A setting that is `None` is chosen to suit the others.
#[derive(Clone, Debug, PartialEq)]
pub struct Fluid {
    /// Unique in its character.
    pub name: String,
    /// How it is simulated.
    pub method: FluidMethod,
    /// The lowest and the highest corner of the box that it stays in.
    pub tank: Option<[DVec3; 2]>,
    /// The side of a cell. Particles are half as far apart.
    pub cell_size: Option<f64>,
    /// What is full at its start.
    pub fills: Vec<Fill>,
    /// Those of the character's meshes whose inside is full at its start, as they are posed then.
    pub meshes: Vec<usize>,
    /// Up to 16.
    pub emitters: Vec<FluidEmitter>,
    /// Whether the tank has a floor and sides.
    pub walls: Option<bool>,
    /// Whether the tank goes along with its character.
    pub follows: Option<bool>,
    /// Whether it meets its own character's colliders.
    pub meets_owner: Option<bool>,
    /// The room for particles.
    pub max_particles: Option<u32>,
    /// Steps a second.
    pub rate: f64,
    /// In each step of a position-based fluid.
    pub substeps: Option<u32>,
    /// The seconds from a spawn to its start. Infinite if the host starts it.
    pub delay: f64,
    /// The seconds that a particle lives, or in which smoke thins to 1 / e.
    pub lifetime: Option<f64>,
    /// An acceleration, in the world.
    pub gravity: DVec3,
    /// That of a liquid at its start, or the wind around smoke.
    pub velocity: DVec3,
    /// A mass for each volume.
    pub density: f64,
    /// Kinematic: an area a second.
    pub viscosity: Option<f64>,
    /// The strength of vorticity confinement.
    pub vorticity: f64,
    /// A force for each length.
    pub surface_tension: f64,
    /// From 0, at which it slides freely along solids, to 1.
    pub friction: f64,
    /// The acceleration of smoke of density 1 against gravity, as a share of that.
    pub buoyancy: f64,
    /// Whether smoke's velocity is wind for cloth and hair.
    pub blows: bool,
    /// For the material point method.
    pub solid: Meltable,
    /// In linear light.
    pub color: DVec3,
}

/// A shape that is full at the start.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fill {
    /// About the origin of `place`.
    pub shape: Shape,
    /// It turns and moves the shape.
    pub place: DAffine3,
}

/// A nozzle.
#[derive(Clone, Debug, PartialEq)]
pub struct FluidEmitter {
    /// The joint that carries it; `None` stays still in model space.
    pub joint: Option<usize>,
    /// Of its mouth.
    pub position: DVec3,
    /// Of any length but 0.
    pub direction: DVec3,
    /// Of its mouth.
    pub radius: f64,
    /// Of what leaves it.
    pub speed: f64,
    /// How far open it starts, from 0 to 100.
    pub flow: f64,
}

/// A solid that melts. Temperatures are in degrees.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Meltable {
    /// In pascals.
    pub youngs_modulus: Option<f64>,
    /// From 0 to 0.45.
    pub poissons_ratio: f64,
    /// The most shear strain that springs back.
    pub yield_strain: f64,
    /// Whether solid that is joined to the ground holds its place.
    pub stands: bool,
    /// At its start.
    pub temperature: f64,
    /// Where it melts and sets.
    pub melting_point: f64,
    /// The heat that melts it, as the degrees by which that heat would warm it.
    pub latent_heat: f64,
    /// Of heat: an area a second.
    pub diffusivity: Option<f64>,
    /// Of what its surface is open to.
    pub air_temperature: f64,
    /// The depth of material that takes the air's temperature in a second.
    pub air_transfer: Option<f64>,
    /// Of obstacles. With `None`, no heat passes through them.
    pub ground_temperature: Option<f64>,
}

impl Meltable {
    /// Wax in an oven, which melts within seconds.
    pub const WAX: Self = Self {
        youngs_modulus: None,
        poissons_ratio: 0.3,
        yield_strain: 0.2,
        stands: true,
        temperature: 20.0,
        melting_point: 60.0,
        latent_heat: 50.0,
        diffusivity: None,
        air_temperature: 200.0,
        air_transfer: None,
        ground_temperature: None,
    };
}

impl FluidEmitter {
    /// It points up, and is open.
    pub fn new(joint: Option<usize>, position: DVec3) -> Self {
        Self { joint, position, direction: DVec3::Y, radius: 0.08, speed: 2.0, flow: 1.0 }
    }
}

impl Fill {
    /// The box between two corners.
    pub fn between([low, high]: [DVec3; 2]) -> Self {
        Self {
            shape: Shape::Box { half_size: 0.5 * (high - low) },
            place: DAffine3::from_translation(low.midpoint(high)),
        }
    }
}

impl Fluid {
    /// The defaults: water, grey smoke, or wax. It is empty, and has no emitter.
    pub fn new(name: impl Into<String>, method: FluidMethod) -> Self {
        let (density, vorticity, friction, color) = match method {
            FluidMethod::Smoke => (1.2, 0.5, 1.0, [0.62, 0.62, 0.65]),
            FluidMethod::Mpm => (900.0, 0.0, 0.6, [0.85, 0.5, 0.16]),
            FluidMethod::Pbf => (1000.0, 0.5, 1.0, [0.06, 0.3, 0.7]),
            _ => (1000.0, 0.0, 1.0, [0.06, 0.3, 0.7]),
        };
        Self {
            name: name.into(),
            method,
            tank: None,
            cell_size: None,
            fills: Vec::new(),
            meshes: Vec::new(),
            emitters: Vec::new(),
            walls: None,
            follows: None,
            meets_owner: None,
            max_particles: None,
            rate: 60.0,
            substeps: None,
            delay: 0.0,
            lifetime: None,
            gravity: DVec3::NEG_Y * 9.81,
            velocity: DVec3::ZERO,
            density,
            viscosity: None,
            vorticity,
            surface_tension: 0.072,
            friction,
            buoyancy: 0.15,
            blows: true,
            solid: Meltable::WAX,
            color: color.into(),
        }
    }

    /// By default it doesn't if it is made of the character, or comes out of it.
    pub fn meets_its_owner(&self) -> bool {
        self.meets_owner
            .unwrap_or(self.meshes.is_empty() && self.emitters.iter().all(|it| it.joint.is_none()))
    }
}
