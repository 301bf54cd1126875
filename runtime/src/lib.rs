//! Skeletal animation for crowds.
//!
//! Open a [`Pack`], then either run whole crowds in a [`World`] or call the [`Kernels`] on poses in
//! your own memory. Neither allocates, takes a lock or starts a thread while animating.
//!
//! Coordinates are right-handed with Y up, in metres and seconds, unless a world is given another [`Space`].
//! Quaternions are `x y z w`.

#![no_std]
#![warn(clippy::missing_errors_doc)]

extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

mod deform;
mod dynamics;
mod error;
mod graph;
mod ik;
mod matching;
mod planar;
mod pose;
mod retarget;
mod rigid;
mod root_frame;
mod space;
mod world;

/// The graph of jobs that runs a frame, and the threads that run it: the [`CallingThread`](jobs::CallingThread), the
/// built-in `Pool`, or the host's own [`JobSystem`](jobs::JobSystem).
pub mod jobs {
    #[cfg(any(feature = "std", feature = "libc"))]
    pub use sinew_jobs::Pool;
    pub use sinew_jobs::{
        CallingThread, Executor, JobError, JobFn, JobGraph, JobId, JobSystem, Memory, MemoryError, PoolError,
    };
}

pub use deform::{Bounds, Deformer, PaletteFormat, PosedMesh, VertexLayout, VertexStream};
pub use dynamics::{Dynamics, DynamicsCharacter, DynamicsKernels};
pub use error::{Error, ParameterFault, ShortName, SkeletonFault};
pub use glam;
#[doc(hidden)]
pub use graph::decision::{GraphMoment, Openness};
pub use ik::{
    FootPlacement, FootStatus, GroundHit, GroundQuery, IkCharacter, IkKernels, IkResult, IkSpace, IkStatus,
    IkTarget,
};
#[doc(hidden)]
pub use matching::Query;
pub use matching::TrajectoryPoint;
pub use pose::{
    Axis, BlendInput, Inertialization, Kernels, LocalPose, MaskBuffer, Matrix3x4, MatrixFormat, MatrixLayout,
    MovingPose, Playback, Transform,
};
pub use sinew_formats::{
    BlendSpace, BodyShape, Clip, ClipKind, ClothVertex, Collider, ColliderShape, Constraint, ConstraintKind,
    Contact, Curve, Event, EventRange, FluidMethod, FrameNumbers, Graph, Ik, IkEffector, IkMethod, IkSolver,
    Influences, Integrator, Joint, Mask, Mesh, Morph, MorphDelta, Motion, Pack, PackBuffer, PackError,
    Parameter, ParameterKind, Payload, Primitive, RigidBody, RootTransform, Row, Section, Simulation,
    SimulationKind, Skeleton, SkinJoint, Skinning, Socket, SpaceSample, Tangent, TangentDelta, Vertex,
};
#[cfg(feature = "std")]
pub use sinew_formats::{MapError, MappedPack};
pub use sinew_lanes::Backend;
pub use space::{Direction, Space};
pub use world::*;
