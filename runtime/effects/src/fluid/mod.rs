//! Fluids in a tank of cells: smoke, two kinds of liquid, and a solid that melts. `docs/fluids.md` explains the methods.
//!
//! They share the tank's cells, its colliders, the sorting of particles and the pressure solver. Within a tank, lengths are in
//! cells. A step is a row of passes, and a [`Crew`] runs the jobs of each.

mod apic;
mod buoyancy;
mod cells;
mod crew;
mod drops;
mod emit;
mod jam;
mod mpm;
mod pbf;
mod pressure;
mod read;
mod sample;
mod scatter;
mod smoke;
mod solids;
mod staggered;
mod state;
mod step;
mod surface;
mod tank;

pub use cells::Cells;
pub use crew::{Alone, Crew, MOST_JOBS};
pub use drops::SPACING;
pub use emit::Spout;
pub use read::FluidParticle;
pub use solids::Collider;
pub use state::{Fluid, Header, State, View};
pub use step::{Surroundings, Work};
pub use surface::{Mesher, SurfaceVertex};
pub use tank::Tank;
