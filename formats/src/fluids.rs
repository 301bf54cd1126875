//! Fluids: their tanks, their materials, what they start with and what feeds them.

use core::ops::RangeInclusive;

use bytemuck::{Pod, Zeroable};

use crate::base::Base;
use crate::container::Sections;
use crate::error::{PackError, require};
use crate::section::{NONE, Span, sections};

/// The most fluids in a pack.
pub const MAX_FLUIDS: usize = 16;
/// The most emitters of one fluid.
pub const MAX_EMITTERS: usize = 16;
/// The most cells along one side of a tank.
pub const MAX_SIDE: u32 = 1024;
/// The most cells in a tank, as [`padded_cells`] counts them. Lanes number them exactly with floats.
pub const MAX_CELLS: u64 = 4_000_000;
/// The most particles of one fluid.
pub const MAX_PARTICLES: u32 = 2_000_000;
/// The most substeps in one step.
pub const MAX_SUBSTEPS: u32 = 256;
/// The sides that a cell can have.
pub const CELL_SIZES: RangeInclusive<f32> = 1e-4..=1e3;
/// The steps a second that a fluid can take.
pub const RATES: RangeInclusive<f32> = 15.0..=1000.0;
/// The largest size of any other number.
pub const LARGEST: f32 = 1e9;
/// How far open an emitter can be.
pub const MAX_FLOW: f32 = 100.0;
/// The widest emitter, from its middle, in cells.
pub const MAX_EMITTER_RADIUS: f32 = 32.0;

/// The cells that a tank of these sides takes in memory, with its border and its margins.
pub fn padded_cells([x, y, z]: [u32; 3]) -> u64 {
    (u64::from(x) + 3).next_multiple_of(8).saturating_mul(u64::from(y) + 2).saturating_mul(u64::from(z) + 6)
}

/// How a fluid is simulated.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
#[non_exhaustive]
pub enum FluidMethod {
    /// A liquid of particles that keep their density: position-based fluid.
    Pbf = 0,
    /// Air on a staggered grid, which carries smoke.
    Smoke = 1,
    /// A liquid of particles whose pressure is solved on that grid: affine particle-in-cell.
    Apic = 2,
    /// A solid that melts: the material point method.
    Mpm = 3,
}

impl FluidMethod {
    /// Each of them, by its number.
    pub const ALL: &[Self] = &[Self::Pbf, Self::Smoke, Self::Apic, Self::Mpm];

    /// As a rig file has it.
    pub fn name(self) -> &'static str {
        ["pbf", "smoke", "apic", "mpm"][self as usize]
    }
}

/// One fluid. Its lengths are the model's.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct FluidRecord {
    /// In the names.
    pub name: Span,
    /// [`FluidEmitterRecord`]s.
    pub emitters: Span,
    /// [`Seed`]s.
    pub seeds: Span,
    /// A [`SeedSkin`] for each seed, if they are the inside of a mesh, or else none.
    pub skins: Span,
    /// A [`FluidMethod`].
    pub method: u32,
    /// [`WALLS`](Self::WALLS) and the others.
    pub flags: u32,
    /// The tank's lowest.
    pub corner: [f32; 3],
    /// The side of a cell. A cell holds eight particles.
    pub cell_size: f32,
    /// Along each side of the tank.
    pub cells: [u32; 3],
    /// 0 for smoke.
    pub max_particles: u32,
    /// Steps a second.
    pub rate: f32,
    /// In each step of a position-based fluid. The other methods choose their own.
    pub substeps: u32,
    /// The seconds from its character's spawning to its start. Infinite if the host starts it.
    pub delay: f32,
    /// The seconds that a particle lives, or in which smoke thins to 1 / e. It may be infinite.
    pub lifetime: f32,
    /// An acceleration, in the world.
    pub gravity: [f32; 3],
    /// That of the seeds, or the wind around smoke.
    pub velocity: [f32; 3],
    /// A mass for each volume.
    pub density: f32,
    /// Kinematic: an area a second.
    pub viscosity: f32,
    /// The strength of vorticity confinement.
    pub vorticity: f32,
    /// A force for each length.
    pub surface_tension: f32,
    /// From 0, at which it slides freely along solids, to 1, at which it clings to them.
    pub friction: f32,
    /// The acceleration of smoke of density 1 against gravity, as a share of that.
    pub buoyancy: f32,
    /// For the material point method.
    pub solid: SolidRecord,
    /// In linear light, for drawing.
    pub color: [f32; 3],
}

impl FluidRecord {
    /// The tank has a floor and sides. Otherwise what leaves it is gone.
    pub const WALLS: u32 = 1;
    /// The tank goes along with its character.
    pub const FOLLOWS: u32 = 2;
    /// Solid that touches the ground holds its place.
    pub const STANDS: u32 = 4;
    /// Obstacles are at the ground's temperature. Otherwise no heat passes through them.
    pub const GROUND_CONDUCTS: u32 = 8;
    /// Its velocity is wind for the cloth and the hair in its tank.
    pub const BLOWS: u32 = 16;
    /// It meets its own character's colliders and ragdoll, as it does all others'.
    pub const MEETS_OWNER: u32 = 32;

    /// Whether it has this flag.
    #[inline]
    pub fn has(&self, flag: u32) -> bool {
        self.flags & flag != 0
    }

    /// How it is simulated.
    #[inline]
    pub fn method(&self) -> FluidMethod {
        FluidMethod::ALL.get(self.method as usize).copied().unwrap_or(FluidMethod::Pbf)
    }
}

/// A material that melts. Temperatures are in degrees.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct SolidRecord {
    /// The shear modulus, which is lost as it melts.
    pub shear: f32,
    /// The bulk modulus.
    pub bulk: f32,
    /// The most shear strain that springs back.
    pub yield_strain: f32,
    /// At its start.
    pub temperature: f32,
    /// Where it melts and sets.
    pub melting_point: f32,
    /// The heat that melts it, as the degrees by which that heat would warm it.
    pub latent_heat: f32,
    /// Of heat: an area a second.
    pub diffusivity: f32,
    /// Of what its surface is open to.
    pub air_temperature: f32,
    /// The depth of material that takes the air's temperature in a second.
    pub air_transfer: f32,
    /// Of obstacles.
    pub ground_temperature: f32,
}

/// A nozzle.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct FluidEmitterRecord {
    /// In the skeleton, or [`NONE`] for model space.
    pub joint: u32,
    /// Its place, and a point in its direction, in the joint's space.
    pub ends: [[f32; 3]; 2],
    /// Of its mouth.
    pub radius: f32,
    /// Of what leaves it.
    pub speed: f32,
    /// How far open it starts: see `World::set_fluid_flow`.
    pub flow: f32,
}

/// Where a particle or a cell of smoke starts, in the model space of the rest pose.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(transparent)]
pub struct Seed(pub [f32; 3]);

/// The joints that take a seed into a pose.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct SeedSkin {
    /// In the skeleton. Any other number stands for model space.
    pub joints: [u16; 4],
    /// They add up to 255.
    pub weights: [u8; 4],
}

/// From the model space of the rest pose to one joint's own space, by rows.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(transparent)]
pub struct SeedBind(pub [[f32; 4]; 3]);

sections!(
    required: false;
    FluidRecord b"FLUD", FluidEmitterRecord b"FLEM", Seed b"FLSE", SeedSkin b"FLSK", SeedBind b"FLBI"
);

/// The tables of a pack's fluids.
#[derive(Clone, Copy, Default)]
#[allow(missing_docs)]
pub struct FluidTables<'a> {
    pub fluids: &'a [FluidRecord],
    pub emitters: &'a [FluidEmitterRecord],
    pub seeds: &'a [Seed],
    pub skins: &'a [SeedSkin],
    /// One for each joint, if there are skins.
    pub binds: &'a [SeedBind],
}

impl<'a> FluidTables<'a> {
    pub(crate) fn read(sections: &mut Sections<'a>) -> Result<Self, PackError> {
        Ok(Self {
            fluids: sections.read()?,
            emitters: sections.read()?,
            seeds: sections.read()?,
            skins: sections.read()?,
            binds: sections.read()?,
        })
    }

    pub(crate) fn check(&self, base: &Base) -> Result<(), PackError> {
        let is_few = self.fluids.len() <= MAX_FLUIDS && self.emitters.len() <= MAX_FLUIDS * MAX_EMITTERS;
        require::<FluidRecord>(is_few, 0, "there are too many fluids or emitters")?;
        let joints = base.skeleton.joint_count();
        let is_bound = self.skins.is_empty() || self.binds.len() == joints;
        require::<SeedBind>(is_bound, 0, "there isn't one for each joint")?;
        for (index, fluid) in self.fluids.iter().enumerate() {
            base.names.check::<FluidRecord>(fluid.name, index)?;
            let is_whole = fluid.emitters.fits(self.emitters)
                && fluid.emitters.len as usize <= MAX_EMITTERS
                && fluid.seeds.fits(self.seeds)
                && fluid.skins.fits(self.skins)
                && [0, fluid.seeds.len].contains(&fluid.skins.len);
            require::<FluidRecord>(is_whole, index, "its parts lie outside their tables")?;
            require::<FluidRecord>(fluid.is_possible(), index, "one of its settings is out of range")?;
        }
        self.emitters.iter().enumerate().try_for_each(|(index, it)| {
            let is_possible = (it.joint == NONE || (it.joint as usize) < joints)
                && are_numbers(it.ends.as_flattened())
                && are_sizes(&[it.radius, it.speed])
                && (0.0..=MAX_FLOW).contains(&it.flow);
            require::<FluidEmitterRecord>(is_possible, index, "one of its settings is out of range")
        })
    }
}

fn are_numbers(values: &[f32]) -> bool {
    values.iter().all(|value| value.abs() <= LARGEST)
}

fn are_sizes(values: &[f32]) -> bool {
    values.iter().all(|value| (0.0..=LARGEST).contains(value))
}

impl FluidRecord {
    fn is_possible(&self) -> bool {
        let SolidRecord { shear, bulk, yield_strain, latent_heat, diffusivity, air_transfer, .. } =
            self.solid;
        (self.method as usize) < FluidMethod::ALL.len()
            && self.cells.iter().all(|side| (1..=MAX_SIDE).contains(side))
            && padded_cells(self.cells) <= MAX_CELLS
            && self.max_particles <= MAX_PARTICLES
            && CELL_SIZES.contains(&self.cell_size)
            && RATES.contains(&self.rate)
            && (1..=MAX_SUBSTEPS).contains(&self.substeps)
            && self.delay >= 0.0
            && self.lifetime > 0.0
            && self.density > 0.0
            && (0.0..=1.0).contains(&self.friction)
            && are_numbers([self.corner, self.gravity, self.velocity, self.color].as_flattened())
            && are_numbers(bytemuck::cast_slice(&[self.solid]))
            && are_numbers(&[self.buoyancy])
            && are_sizes(&[self.density, self.viscosity, self.vorticity, self.surface_tension])
            && are_sizes(&[shear, bulk, yield_strain, latent_heat, diffusivity, air_transfer])
    }
}
