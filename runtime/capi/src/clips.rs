//! What a clip says of itself. Pointers that these functions give last until the pack is closed.

use bytemuck::{Pod, Zeroable};
use sinew_runtime::{Clip, ClipKind, Contact, Error, Event, EventRange};

use crate::boundary::{Out, same_layout};
use crate::contents::clip_at;
use crate::error::{SinewError, SinewStatus};
use crate::maths::SinewRootTransform;
use crate::pack::SinewPack;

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

/// An event that lasts.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct SinewClipRange {
    /// In seconds.
    pub start: f64,
    /// The range stops just before it.
    pub end: f64,
    /// An index of `SINEW_NAME_EVENT`.
    pub name: u32,
    /// Unused.
    pub reserved: u32,
}

same_layout!(SinewClipRange, EventRange: start, end, name);
same_layout!(SinewClipEvent, Event: time, name);
same_layout!(SinewContact, Contact: start, end, joint);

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
    /// By their starts.
    pub ranges: *const SinewClipRange,
    /// How many `ranges` there are.
    pub range_count: usize,
    /// How many sections it has.
    pub section_count: usize,
}

impl From<Clip<'_>> for SinewClipInfo {
    fn from(clip: Clip) -> Self {
        let motion = clip.motion();
        Self {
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
            ranges: bytemuck::cast_slice(motion.ranges()).as_ptr(),
            range_count: motion.ranges().len(),
            section_count: motion.sections().len(),
        }
    }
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
    SinewPack::with(pack, error, |pack| Out::sized(info, info_size, "info")?.set(clip_at(pack, clip)?.into()))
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
