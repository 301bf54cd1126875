//! Meshes: morph targets, vertex caches and skinning, with vertices in the lanes; and the drivers
//! that work out correctives and faces from a pose. `docs/deformation.md` describes them.

pub(crate) mod bounds;
mod cache;
mod deformer;
mod drape;
pub(crate) mod drivers;
mod dual;
mod embed;
mod morph;
mod palette;
mod posed;
mod skin;
mod stream;

pub use bounds::Bounds;
pub use deformer::Deformer;
pub use palette::PaletteFormat;
pub use posed::PosedMesh;
pub use stream::{VertexLayout, VertexStream};
