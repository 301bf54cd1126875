//! What a pack holds. Pointers that these functions give last until it is closed.

use core::ffi::c_char;
use core::mem::MaybeUninit;

use bytemuck::{CheckedBitPattern, Pod, Zeroable};
use sinew_runtime::{Clip, ClipKind, Error, Pack};

use crate::boundary::{Out, Result, choice, fail, items_mut, text};
use crate::error::{SinewError, SinewStatus};
use crate::maths::{SinewMatrix3x4, SinewRootTransform, SinewString, index_or_none};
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
            Self::Event => body("event", &mut pack.event_names()),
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
        choice(kind, "kind")?.with_names(pack, |what, names| {
            match (0..).zip(names).find(|(_, other)| other.as_bytes() == name.to_bytes()) {
                Some((index, _)) => out.set(index),
                None => fail!(ErrorNotFound, "the pack has no {what} named {name:?}"),
            }
        })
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
    /// The same for packs whose poses and clips can be mixed.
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

/// What a clip's keys mean.
#[repr(u32)]
pub enum SinewClipKind {
    /// Whole poses.
    Pose = 0,
    /// Differences from a reference pose, added in each joint's own space.
    Additive = 1,
    /// Differences from a reference pose, with rotations added in model space.
    MeshAdditive = 2,
}

/// An event or a sync marker on a clip.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct SinewClipEvent {
    /// In seconds.
    pub time: f64,
    /// An index of `SINEW_NAME_EVENT`.
    pub name: u32,
    /// Unused.
    pub reserved: u32,
}

/// A time during which one foot is planted.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct SinewContact {
    /// In seconds.
    pub start: f64,
    /// In a loop it may pass the clip's duration, and so lie in the next cycle.
    pub end: f64,
    /// The foot.
    pub joint: u32,
    /// Unused.
    pub reserved: u32,
}

/// One clip. Its arrays lie in the pack.
#[repr(C)]
pub struct SinewClipInfo {
    /// In seconds; 0 for a single pose.
    pub duration: f64,
    /// Whether it holds poses or differences.
    pub kind: SinewClipKind,
    /// Whether it was baked as a cycle.
    pub looping: bool,
    /// Whether its root moves at all.
    pub has_root_motion: bool,
    /// The root's mean velocity, or, for a clip that walks in place, the one at which its feet don't slide.
    pub travel_velocity: [f32; 3],
    /// The furthest that a point near any joint strays from the source.
    pub max_error: f32,
    /// By time.
    pub events: *const SinewClipEvent,
    /// How many `events` there are.
    pub event_count: usize,
    /// By time.
    pub markers: *const SinewClipEvent,
    /// How many `markers` there are.
    pub marker_count: usize,
    /// By joint, and then by time.
    pub contacts: *const SinewContact,
    /// How many `contacts` there are.
    pub contact_count: usize,
}

/// Describes a clip.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_clip_info(
    pack: *const SinewPack,
    clip: u32,
    info: *mut SinewClipInfo,
    info_size: usize,
    error: *mut SinewError,
) -> SinewStatus {
    SinewPack::with(pack, error, |pack| {
        let clip = clip_at(pack, clip)?;
        let motion = clip.motion();
        Out::sized(info, info_size, "info")?.set(SinewClipInfo {
            duration: clip.duration(),
            kind: match clip.kind() {
                ClipKind::Additive => SinewClipKind::Additive,
                ClipKind::MeshAdditive => SinewClipKind::MeshAdditive,
                _ => SinewClipKind::Pose,
            },
            looping: clip.is_looping(),
            has_root_motion: motion.has_root_motion(),
            travel_velocity: motion.travel_velocity(),
            max_error: clip.max_error(),
            events: bytemuck::cast_slice(motion.events()).as_ptr(),
            event_count: motion.events().len(),
            markers: bytemuck::cast_slice(motion.markers()).as_ptr(),
            marker_count: motion.markers().len(),
            contacts: bytemuck::cast_slice(motion.contacts()).as_ptr(),
            contact_count: motion.contacts().len(),
        })
    })
}

/// Gives the root's step between two times on a looping clock. They may lie any number of cycles
/// apart, in either order.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_clip_root_delta(
    pack: *const SinewPack,
    clip: u32,
    from: f64,
    to: f64,
    delta: *mut SinewRootTransform,
    error: *mut SinewError,
) -> SinewStatus {
    SinewPack::with(pack, error, |pack| {
        if !(from.is_finite() && to.is_finite()) {
            return Err(Error::NotFinite("time").into());
        }
        Out::new(delta, "delta")?.set(clip_at(pack, clip)?.motion().root_delta(from, to).into())
    })
}
