//! Editable characters: what importers produce and the baker reads. All numbers are `f64`.

mod clip;
mod drivers;
pub mod dynamics;
pub mod edit;
mod error;
#[doc(hidden)]
pub mod fields;
#[doc(hidden)]
pub mod file;
#[doc(hidden)]
pub mod fit;
mod flock;
pub mod fluids;
pub mod frames;
pub mod graph;
pub mod ik;
#[doc(hidden)]
pub mod join;
pub mod limits;
mod live;
pub mod look;
pub mod matching;
mod mesh;
mod mesh_check;
mod mesh_normals;
mod mesh_shapes;
mod mirror;
mod motion;
#[doc(hidden)]
pub mod names;
mod particles;
#[doc(hidden)]
pub mod random;
pub mod rigid;
mod skeleton;
pub mod soft;
#[doc(hidden)]
pub mod surface;
#[doc(hidden)]
pub mod text;
mod track;
mod transform;
#[doc(hidden)]
pub mod volume;

pub use clip::{Clip, ClipKind, JointTracks, Pose};
pub use drivers::{Driver, DriverInput, Effect, ExamplePose, Measure, Network};
pub use error::{Error, Result, Warning};
pub use flock::Flock;
pub use live::LiveRetarget;
pub use mesh::{
    CacheFrame, Delta, Influence, Mesh, Morph, Primitive, Shape, SkinJoint, Skinning, VertexCache,
};
pub use mesh_normals::Smoothing;
pub use motion::{Contact, Event, Motion, NextSection, Section, root_matrix};
pub use particles::{Attractor, Emitter, MutualForce, ParticleSystem};
pub use sinew_formats::FrameNumbers;
pub use skeleton::{Curve, Joint, Mask, MorphTarget, Skeleton, Socket};
pub use track::{Interpolation, Key, Track, reading_time};
pub use transform::Transform;

/// Everything that goes into one pack.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Character {
    /// The joints and curves that every clip animates.
    pub skeleton: Skeleton,
    /// The clips, in pack order.
    pub clips: Vec<Clip>,
    /// Named weights per joint.
    pub masks: Vec<Mask>,
    /// What chooses and blends the clips, if the pack is to hold that.
    pub graph: Option<graph::Graph>,
    /// How it walks in a flock, which drives its graph.
    pub flock: Option<Flock>,
    /// Solvers, joint limits and feet.
    pub ik: ik::Ik,
    /// What its events emit.
    pub particles: Vec<ParticleSystem>,
    /// Its smoke, its liquids, and what it melts into.
    pub fluids: Vec<fluids::Fluid>,
    /// What the skeleton deforms.
    pub meshes: Vec<Mesh>,
    /// Correctives, twist joints, expressions and flipbooks, in the order in which they run.
    pub drivers: Vec<Driver>,
    /// How it plays another pack's clips while a frame runs, if it is to.
    pub live_retarget: Option<LiveRetarget>,
    /// Colliders, spring bones, mass-spring systems, cloth, flesh and soft bodies.
    pub dynamics: dynamics::Dynamics,
    /// Its ragdoll, which has no bodies if it has none.
    pub ragdoll: rigid::Assembly,
    /// Its other rigid bodies.
    pub bodies: rigid::Assembly,
    /// Named places on its joints.
    pub sockets: Vec<Socket>,
}

impl Character {
    /// A character with no clips yet.
    pub fn new(skeleton: Skeleton) -> Self {
        Self { skeleton, ..Self::default() }
    }
}
