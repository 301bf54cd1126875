//! The pack format of Sinew: a skeleton, its masks and its clips in one file that is validated once
//! and then read in place.
//!
//! [`Pack`] and its views are for reading. Packs are written by `sinew-tools`.

#![no_std]
#![warn(clippy::missing_errors_doc)]

#[cfg(target_endian = "big")]
compile_error!("packs are little-endian and read in place");

extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

mod base;
mod buffer;
mod clip;
mod container;
mod drivers;
mod dynamics;
mod error;
mod flock;
mod fluids;
mod graph;
mod ik;
mod layout;
mod looks;
#[cfg(feature = "std")]
mod mapping;
mod mask;
mod mesh;
mod names;
mod pack;
mod packed;
mod particles;
mod retarget;
mod rigid;
mod rows;
mod section;
mod skeleton;
mod socket;
mod writer;

pub use buffer::PackBuffer;
pub use clip::motion::{Contact, Event, EventRange, Motion, Payload, RootTransform, Section};
pub use clip::numbers::FrameNumbers;
pub use clip::{Clip, ClipKind};
pub use dynamics::{ClothVertex, Collider, ColliderShape, Integrator, Simulation, SimulationKind};
pub use error::PackError;
pub use fluids::FluidMethod;
pub use graph::{BlendSpace, Graph, Parameter, ParameterKind, SpaceSample};
pub use ik::{Ik, IkEffector, IkMethod, IkSolver};
pub use layout::Row;
#[cfg(feature = "std")]
pub use mapping::{MapError, MappedPack};
pub use mask::Mask;
pub use mesh::{
    Influences, Mesh, Morph, MorphDelta, Primitive, SkinJoint, Skinning, Tangent, TangentDelta, Vertex,
};
pub use pack::Pack;
pub use rigid::{BodyShape, Constraint, ConstraintKind, RigidBody};
pub use section::{ALIGNMENT, Tag};
pub use skeleton::{Curve, Joint, Skeleton};
pub use socket::Socket;
#[doc(hidden)]
pub use writer::PackWriter;

/// The stored layouts, shared by the baker and the runtime.
///
/// The bytes that they describe are stable. These Rust items follow the newest version of each
/// section, and are outside the compatibility promise.
#[doc(hidden)]
pub mod records {
    /// The records of correctives, twist joints, expressions and flipbooks.
    pub mod drivers {
        pub use crate::drivers::*;
    }

    /// The records of colliders, spring bones, mass-spring systems and cloth.
    pub mod dynamics {
        pub use crate::dynamics::records::*;
    }

    /// The records of flesh and soft bodies.
    pub mod lattice {
        pub use crate::dynamics::lattice::records::*;
        pub use crate::dynamics::lattice::{Lattice, LatticeTables};
    }

    /// The records of motion matching.
    pub mod matching {
        pub use crate::graph::matching::*;
    }

    /// The records of meshes.
    pub mod mesh {
        pub use crate::mesh::records::*;
    }

    /// The records of the packed encoding, whose key data is described in `docs/compression.md`.
    pub mod packed {
        pub use crate::packed::*;
    }

    /// The records of live retargeting.
    pub mod retarget {
        pub use crate::retarget::*;
    }

    /// The records of rigid bodies.
    pub mod rigid {
        pub use crate::rigid::Assembly;
        pub use crate::rigid::records::*;
    }

    pub use crate::looks::{MaterialByte, TextureByte};

    /// The records of fluids.
    pub mod fluids {
        pub use crate::fluids::*;
    }

    /// The records of particle systems.
    pub mod particles {
        pub use crate::particles::*;
    }

    pub use crate::clip::motion::{
        EventName, MAX_CLIP_MARKS, MotionRecord, PayloadRecord, RootValue, SectionRecord,
    };
    pub use crate::clip::numbers::FrameNumbersRecord;
    pub use crate::clip::stand_in::StandInRecord;
    pub use crate::clip::{ClipRecord, Encoding, FrameTime, Keys, Position};
    pub use crate::container::{Header, SectionEntry};
    pub use crate::flock::FlockRecord;
    pub use crate::graph::{
        Blend, BlendMode, ClockMode, ClockRecord, DistanceLeft, Easing, EdgeRecord, GaitWarpRecord,
        GateRecord, GraphRecord, GraphTables, InputRecord, LayerMode, LayerRecord, MAX_EXPRESSION_STACK,
        MAX_EXPRESSION_TERMS, MAX_GRAPH_DEPTH, MAX_GRAPH_RECORDS, MAX_PORTS, MAX_SYNC_STEPS, MirrorJoint,
        MirrorRecord, MirrorSource, NO_INDEX, NO_MASK, NodeKind, NodeRecord, Operator, ParameterRecord,
        PlayerRecord, PoseInputRecord, ReporterRecord, SlotRecord, SpaceRecord, StateRecord, StopRecord,
        SwitchRecord, SyncPoint, Term, TransitionRecord, TriangleRecord, UpkeepRecord,
    };
    pub use crate::ik::records::{
        EffectorRecord, FeetRecord, FootRecord, HalfAngle, LimbRecord, LimitRecord, LinkRecord, SolverRecord,
    };
    pub use crate::layout::{LANES, Part, PoseLayout};
    pub use crate::mask::MaskRecord;
    pub use crate::names::NameByte;
    pub use crate::rows::{KeyRow, RowCounts, RowKeys, RowKeysRecord, RowTarget};
    pub use crate::section::{NONE, Record, Span};
    pub use crate::skeleton::{CurveRecord, InverseBind, JointRecord, MAX_JOINTS, SkeletonRecord};
    pub use crate::socket::SocketRecord;
}
