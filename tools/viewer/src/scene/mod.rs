//! The view in the middle of the window.

mod bones;
mod camera;
mod colliders;
mod dynamics;
mod geometry;
mod model;
mod motion;
pub mod overlays;

use std::collections::{BTreeMap, BTreeSet};

pub use camera::{Camera, Lens};
pub use geometry::{Binding, Geometry, Palettes, Piece};
pub use model::Model;
use sinew_runtime::Skinning;
use sinew_tools::render::Terrain;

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
    pub trajectories: bool,
    pub follow: bool,
    /// Whether the camera keeps the chosen joint in the middle.
    pub focus: bool,
    /// Whether that joint's skin weights colour the meshes.
    pub skin_weights: bool,
    pub mask: Option<String>,
    pub terrain: Terrain,
    pub places_feet: bool,
    pub style: Style,
    pub hidden_meshes: BTreeSet<String>,
    /// By the name of a shape, the values that take the place of the animated ones.
    pub shapes: BTreeMap<String, f32>,
}

/// All that the vertex buffers depend on.
#[derive(Clone, Default, PartialEq)]
pub struct Style {
    /// `None` for each mesh's own.
    pub skinning: Option<Skinning>,
    pub on_cpu: bool,
    /// Without textures and vertex colours.
    pub is_plain: bool,
    pub tint: Option<Tint>,
}

/// What colours the character in place of its materials.
#[derive(Clone, PartialEq)]
pub enum Tint {
    Mask(String),
    /// One joint's skin weights, as a heat map.
    Joint(usize),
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
            trajectories: true,
            follow: true,
            focus: false,
            skin_weights: false,
            mask: None,
            terrain: Terrain::Flat,
            places_feet: true,
            style: Style::default(),
            hidden_meshes: BTreeSet::new(),
            shapes: BTreeMap::new(),
        }
    }
}
