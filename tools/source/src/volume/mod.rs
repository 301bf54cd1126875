//! The inside of a mesh, however it was modelled. Binding a skin and filling a soft body both need it.

#![allow(missing_docs, reason = "only the tools' crates use these items")]

mod solid;
mod surface;

pub use solid::{Solid, along_line};
pub use surface::{Surface, area_vector, edges};
