//! Finite elements: flesh on characters, and soft bodies that move through the world.
//!
//! Both take explicit steps, as short as the speed of sound in their cells asks for. So their stiffness is the material's
//! at any frame rate, and no equations are solved. Flesh has characters in the lanes, and a soft body its own cells.
//!
//! Soft bodies that may touch form an *island* with the rigid bodies near them, and one job steps it.

mod cell;
mod contacts;
mod damping;
mod detect;
mod fit;
pub mod flesh;
pub mod forces;
mod groups;
mod material;
mod nodes;
mod proxy;
mod state;
mod step;
mod surface;

pub use groups::Groups;
pub use proxy::Proxy;
pub use state::{Header, MovingCollider, Placement, State};
pub use step::{Island, Member, work_rows};
