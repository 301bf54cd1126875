//! What a pack holds. Pointers that these functions give last until it is closed.

use core::ffi::{CStr, c_char};
use core::mem::MaybeUninit;

use bytemuck::CheckedBitPattern;
use sinew_runtime::{Clip, Error, Pack};

use crate::boundary::{Out, Result, choice, fail, items_mut, text};
use crate::error::{SinewError, SinewStatus};
use crate::maths::{SinewMatrix3x4, SinewString, index_or_none};
use crate::pack::SinewPack;

/// The lists of named things in a pack. Look a name up once, and use its index from then on.
#[derive(Clone, Copy, CheckedBitPattern)]
#[repr(u32)]
pub enum SinewNameKind {
    /// Parents come before their children.
    Joint = 0,
    /// Morph weights and other animated numbers.
    Curve = 1,
    /// In the order in which they were baked.
    Clip = 2,
    /// Weights per joint and curve.
    Mask = 3,
    /// The names of events and sync markers.
    Event = 4,
    /// What the host sets on the graph.
    Parameter = 5,
    /// The graph's nodes. Node 0 is the root, and one that is written in place has an empty name.
    Node = 6,
    /// The IK solvers, in the order in which they run.
    Solver = 7,
    /// The effectors of all solvers. A character has a target and a result for each.
    Effector = 8,
    /// The feet that are placed on the ground, named after their ankles.
    Foot = 9,
    /// Named after their nodes.
    Mesh = 10,
    /// In the rig file's order.
    ParticleSystem = 11,
    /// Spheres, capsules and planes on joints.
    Collider = 12,
    /// Spring bones, mass-spring systems and cloth, in the order in which they run.
    Simulation = 13,
    /// The graph's slots, in which the host plays clips.
    Slot = 14,
    /// The graph's inputs, which play the host's poses.
    Input = 15,
    /// Named places on joints.
    Socket = 16,
    /// The ragdoll's parts, from its root on, and then the other rigid bodies.
    Body = 17,
    /// What joins those.
    Constraint = 18,
    /// Smoke, liquids and what melts.
    Fluid = 19,
}

impl SinewNameKind {
    /// Lends `body` the kind's name in messages, and the names in its list.
    fn with_names<'p, R>(
        self,
        pack: &'p Pack,
        body: impl FnOnce(&'static str, &mut dyn ExactSizeIterator<Item = &'p str>) -> R,
    ) -> R {
        match self {
            Self::Joint => body("joint", &mut pack.skeleton().joints().map(|joint| joint.name)),
            Self::Curve => body("curve", &mut pack.skeleton().curves().map(|curve| curve.name)),
            Self::Clip => body("clip", &mut pack.clips().map(|clip| clip.name())),
            Self::Mask => body("mask", &mut pack.masks().map(|mask| mask.name())),
            Self::Mesh => body("mesh", &mut pack.meshes().map(|mesh| mesh.name())),
            Self::ParticleSystem => body("particle system", &mut pack.particle_system_names()),
            Self::Fluid => body("fluid", &mut pack.fluid_names()),
            Self::Collider => body("collider", &mut pack.colliders().map(|collider| collider.name)),
            Self::Simulation => body("simulation", &mut pack.simulations().map(|it| it.name())),
            Self::Body => body("body", &mut pack.bodies().map(|it| it.name)),
            Self::Constraint => body("constraint", &mut pack.constraints().map(|it| it.name)),
            Self::Event => body("event", &mut pack.event_names()),
            Self::Parameter => match pack.graph() {
                Some(graph) => body("parameter", &mut graph.parameters().map(|parameter| parameter.name)),
                None => body("parameter", &mut core::iter::empty()),
            },
            Self::Node => match pack.graph() {
                Some(graph) => body("node", &mut graph.node_names()),
                None => body("node", &mut core::iter::empty()),
            },
            Self::Slot => match pack.graph() {
                Some(graph) => body("slot", &mut graph.slot_names()),
                None => body("slot", &mut core::iter::empty()),
            },
            Self::Input => match pack.graph() {
                Some(graph) => body("input", &mut graph.input_names()),
                None => body("input", &mut core::iter::empty()),
            },
            Self::Socket => body("socket", &mut pack.sockets().map(|socket| socket.name)),
            Self::Solver => body("solver", &mut pack.ik().solvers().map(|solver| solver.name)),
            Self::Effector => body("effector", &mut pack.ik().effectors().map(|effector| effector.name)),
            Self::Foot => {
                let name = |ankle| pack.skeleton().joints().nth(ankle).map_or("", |joint| joint.name);
                body("foot", &mut pack.ik().feet().map(name))
            }
        }
    }
}

/// Item `index` of a list of `what`.
pub(crate) fn nth<T>(
    mut list: impl ExactSizeIterator<Item = T>,
    index: u32,
    what: &'static str,
) -> Result<T> {
    let (index, count) = (index as usize, list.len());
    Ok(list.nth(index).ok_or(Error::OutOfRange { what, index, count })?)
}

pub(crate) fn position<'p>(names: impl Iterator<Item = &'p str>, name: &CStr, what: &str) -> Result<u32> {
    match (0..).zip(names).find(|(_, other)| !other.is_empty() && other.as_bytes() == name.to_bytes()) {
        Some((index, _)) => Ok(index),
        None => fail!(ErrorNotFound, "there is no {what} named {name:?}"),
    }
}

pub(crate) fn clip_at<'p>(pack: &'p Pack, index: u32) -> Result<Clip<'p>> {
    pack.clip(index as usize).map_or_else(|| nth(pack.clips(), index, "clip"), Ok)
}

/// Fills the start of the caller's array, which must have room for all of `values`.
pub(crate) unsafe fn fill<T>(
    out: *mut T,
    capacity: usize,
    name: &str,
    values: impl ExactSizeIterator<Item = T>,
) -> Result {
    let out = items_mut(out.cast::<MaybeUninit<T>>(), capacity, name)?;
    if capacity < values.len() {
        return fail!(ErrorShortBuffer, "`{name}` has room for {capacity} items but needs {}", values.len());
    }
    out.iter_mut().zip(values).for_each(|(out, value)| *out = MaybeUninit::new(value));
    Ok(())
}

/// Gives the length of one of a pack's lists.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_pack_count(
    pack: *const SinewPack,
    kind: MaybeUninit<SinewNameKind>,
    count: *mut u32,
    error: *mut SinewError,
) -> SinewStatus {
    SinewPack::with(pack, error, |pack| {
        Out::new(count, "count")?.set(choice(kind, "kind")?.with_names(pack, |_, names| names.len() as u32))
    })
}

/// Gives the index of `name`, or fails with `SINEW_ERROR_NOT_FOUND`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_pack_find(
    pack: *const SinewPack,
    kind: MaybeUninit<SinewNameKind>,
    name: *const c_char,
    index: *mut u32,
    error: *mut SinewError,
) -> SinewStatus {
    SinewPack::with(pack, error, |pack| {
        let (name, out) = (text(name, "name")?, Out::new(index, "index")?);
        out.set(choice(kind, "kind")?.with_names(pack, |what, names| position(names, name, what))?)
    })
}

/// Gives the name at `index`. It lies in the pack.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_pack_name(
    pack: *const SinewPack,
    kind: MaybeUninit<SinewNameKind>,
    index: u32,
    name: *mut SinewString,
    error: *mut SinewError,
) -> SinewStatus {
    SinewPack::with(pack, error, |pack| {
        let found = choice(kind, "kind")?.with_names(pack, |what, names| nth(names, index, what))?;
        Out::new(name, "name")?.set(found.into())
    })
}

/// What identifies a pack.
#[repr(C)]
pub struct SinewPackInfo {
    /// The hash of its content.
    pub hash: u64,
    /// The same for packs whose poses lie alike in memory, so that the kernels can mix their poses and clips as they are. It
    /// depends on which joints the clips move: between two bakes of one skeleton, use `sinew_convert`.
    pub skeleton_id: u64,
    /// Its length.
    pub bytes: u64,
}

/// Describes a pack.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_pack_info(
    pack: *const SinewPack,
    info: *mut SinewPackInfo,
    info_size: usize,
    error: *mut SinewError,
) -> SinewStatus {
    SinewPack::with(pack, error, |pack| {
        let (hash, skeleton_id, bytes) = (pack.hash(), pack.skeleton().id(), pack.bytes().len() as u64);
        Out::sized(info, info_size, "info")?.set(SinewPackInfo { hash, skeleton_id, bytes })
    })
}

/// One joint of a skeleton.
#[repr(C)]
pub struct SinewJoint {
    /// From the skin's space to the joint's.
    pub inverse_bind: SinewMatrix3x4,
    /// An earlier joint, or `SINEW_NONE` for a root.
    pub parent: u32,
}

/// Writes every joint to an array with room for `capacity`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_pack_joints(
    pack: *const SinewPack,
    joints: *mut SinewJoint,
    capacity: usize,
    error: *mut SinewError,
) -> SinewStatus {
    SinewPack::with(pack, error, |pack| {
        let all = pack.skeleton().joints().map(|joint| SinewJoint {
            inverse_bind: SinewMatrix3x4 { rows: *joint.inverse_bind },
            parent: index_or_none(joint.parent),
        });
        fill(joints, capacity, "joints", all)
    })
}

/// What a curve drives.
#[repr(C)]
pub struct SinewCurve {
    /// The mesh node whose morph target it weighs, or empty.
    pub mesh: SinewString,
    /// The index of that target, or `SINEW_NONE`.
    pub morph: u32,
}

/// Writes every curve to an array with room for `capacity`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_pack_curves(
    pack: *const SinewPack,
    curves: *mut SinewCurve,
    capacity: usize,
    error: *mut SinewError,
) -> SinewStatus {
    SinewPack::with(pack, error, |pack| {
        let all = pack.skeleton().curves().map(|curve| {
            let (mesh, morph) = curve.morph.unzip();
            SinewCurve { mesh: mesh.unwrap_or_default().into(), morph: index_or_none(morph) }
        });
        fill(curves, capacity, "curves", all)
    })
}

/// Writes each joint's weight in `mask` to an array with room for `capacity`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_pack_mask_weights(
    pack: *const SinewPack,
    mask: u32,
    weights: *mut f32,
    capacity: usize,
    error: *mut SinewError,
) -> SinewStatus {
    SinewPack::with(pack, error, |pack| {
        let (mask, skeleton) = (nth(pack.masks(), mask, "mask")?, pack.skeleton());
        fill(
            weights,
            capacity,
            "weights",
            (0..skeleton.joint_count()).map(|joint| mask.joint_weight(skeleton, joint).unwrap_or(0.0)),
        )
    })
}

/// A named place that a joint carries.
#[repr(C)]
pub struct SinewSocket {
    /// From the socket's space to the joint's.
    pub offset: SinewMatrix3x4,
    /// What carries it.
    pub joint: u32,
}

/// Writes every socket to an array with room for `capacity`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_pack_sockets(
    pack: *const SinewPack,
    sockets: *mut SinewSocket,
    capacity: usize,
    error: *mut SinewError,
) -> SinewStatus {
    SinewPack::with(pack, error, |pack| {
        let all = pack
            .sockets()
            .map(|it| SinewSocket { offset: SinewMatrix3x4 { rows: *it.offset }, joint: it.joint as u32 });
        fill(sockets, capacity, "sockets", all)
    })
}
