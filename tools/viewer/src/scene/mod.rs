//! The view in the middle of the window.

mod bones;
mod camera;
mod dynamics;
mod geometry;
mod model;
pub mod overlays;

use std::collections::{BTreeMap, BTreeSet};

pub use camera::{Camera, Lens};
pub use geometry::{Binding, Geometry, Palettes};
pub use model::Model;
use sinew_runtime::Skinning;

/// What the user has chosen to see. It goes by names, which outlast a reload.
pub struct View {
    pub meshes: bool,
    pub skeleton: bool,
    pub root_path: bool,
    pub contacts: bool,
    pub ik_targets: bool,
    pub sockets: bool,
    pub colliders: bool,
    pub bodies: bool,
    pub simulations: bool,
    pub follow: bool,
    pub style: Style,
    pub hidden_meshes: BTreeSet<String>,
    /// Values that take the place of the animated ones.
    pub curves: BTreeMap<String, f32>,
}

/// All that the vertex buffers depend on.
#[derive(Clone, Default, PartialEq)]
pub struct Style {
    /// `None` for each mesh's own.
    pub skinning: Option<Skinning>,
    pub on_cpu: bool,
    pub mask: Option<String>,
}

impl Default for View {
    fn default() -> Self {
        Self {
            meshes: true,
            skeleton: false,
            root_path: true,
            contacts: true,
            sockets: true,
            ik_targets: true,
            colliders: false,
            bodies: false,
            simulations: false,
            follow: true,
            style: Style::default(),
            hidden_meshes: BTreeSet::new(),
            curves: BTreeMap::new(),
        }
    }
}
