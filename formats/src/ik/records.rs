//! The stored layouts of IK.

use bytemuck::{Pod, Zeroable};

use super::IkMethod;
use crate::section::{Record, Span, Tag};

/// An angle from 0 to half a turn, as the sine and cosine of its half.
pub type HalfAngle = [f32; 2];

/// One solver. Each method reads its own settings and ignores the others.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct SolverRecord {
    /// In the names.
    pub name: Span,
    /// Every joint from its first to its effectors, depth first.
    pub links: Span,
    /// They follow those of the solver before.
    pub effectors: Span,
    /// An index into [`IkMethod::ALL`].
    pub method: u32,
    /// [`KEEP_END_ROTATION`](Self::KEEP_END_ROTATION) and [`FINISH`](Self::FINISH).
    pub flags: u32,
    /// The cap.
    pub iterations: u32,
    /// In model units; for an aim, at unit distance.
    pub tolerance: f32,
    /// Two-bone.
    pub limb: LimbRecord,
    /// Aim: the unit axis of the last joint that points at the target.
    pub forward: [f32; 3],
    /// Aim: its unit axis that leans toward the pole.
    pub up: [f32; 3],
    /// Aim: the furthest turn from the animated direction. CCD and Jacobian: a joint's largest step.
    pub max_turn: HalfAngle,
    /// CCD: the tolerance region's radius, as a fraction of the distance left.
    pub region: f32,
    /// Jacobian: the squared damping, as a multiple of the squared distance left.
    pub damping: f32,
}

impl SolverRecord {
    /// Effectors' joints keep the model rotation that the animation gave them.
    pub const KEEP_END_ROTATION: u32 = 1;
    /// A chain that stalls or reaches its cap is closed by triangulation.
    pub const FINISH: u32 = 2;

    /// How it moves its chain.
    #[inline]
    pub fn method(&self) -> IkMethod {
        IkMethod::ALL.get(self.method as usize).copied().unwrap_or(IkMethod::Ccd)
    }
}

impl Record for SolverRecord {
    const TAG: Tag = Tag(*b"IKSO");
}

/// The settings of a two-bone solve.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct LimbRecord {
    /// The link that bends.
    pub middle: u32,
    /// The unit direction, in the middle joint's parent's space, in which a straight limb's end swings.
    pub bend: [f32; 3],
    /// The fraction of full reach over which straightening slows down.
    pub soften: f32,
    /// The fraction by which the limb may grow.
    pub stretch: f32,
}

/// One joint of a solver or a leg.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct LinkRecord {
    /// In the skeleton.
    pub joint: u32,
    /// The link of its parent, counted from the solver's first, which has `NONE`.
    pub parent: u32,
    /// Its limit, or `NONE`.
    pub limit: u32,
    /// A bit for each of the solver's effectors that is on or below it.
    pub effectors: u32,
    /// From 0 to 1: how much it takes of what is left to do. At 0 it is only carried along.
    pub share: f32,
}

impl Record for LinkRecord {
    const TAG: Tag = Tag(*b"IKLI");
}

/// One effector.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct EffectorRecord {
    /// In the names.
    pub name: Span,
    /// The joint that carries it.
    pub joint: u32,
    /// That joint's link, counted from the solver's first.
    pub link: u32,
    /// 1 if turning the joint moves no effector, so that a target may set its rotation.
    pub turns_freely: u32,
    /// Where it lies in the joint's space.
    pub offset: [f32; 3],
    /// The inner and outer radius in the rest pose, in model units.
    pub reach: [f32; 2],
    /// The space of `range`: 0 for model, 1 for world, 2 for offset.
    pub range_space: u32,
    /// The corners of a box of typical targets, for profiling and previews.
    pub range: [[f32; 3]; 2],
}

impl Record for EffectorRecord {
    const TAG: Tag = Tag(*b"IKEF");
}

/// How far one joint may move, about the middle of its range.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct LimitRecord {
    /// In the skeleton.
    pub joint: u32,
    /// [`HINGE`](Self::HINGE), [`BALL`](Self::BALL) or [`PRISMATIC`](Self::PRISMATIC).
    pub kind: u32,
    /// 1 if it also clamps the animated pose.
    pub clamp: u32,
    /// The unit axis of the hinge or the twist, in the joint's space.
    pub axis: [f32; 3],
    /// The unit axis of the hinge, the cone or the slide, in the parent's space.
    pub parent_axis: [f32; 3],
    /// The local rotation in the middle of the range.
    pub rotation: [f32; 4],
    /// The local translation in the middle of the range.
    pub translation: [f32; 3],
    /// The furthest turn about the axis, either way.
    pub twist: HalfAngle,
    /// The furthest turn away from the axis: none for a hinge.
    pub cone: HalfAngle,
    /// The furthest slide, either way.
    pub travel: f32,
}

impl LimitRecord {
    /// Turns about one axis.
    pub const HINGE: u32 = 0;
    /// Swings within a cone, and twists.
    pub const BALL: u32 = 1;
    /// Slides along one axis.
    pub const PRISMATIC: u32 = 2;
}

impl Record for LimitRecord {
    const TAG: Tag = Tag(*b"IKLM");
}

/// What all feet share. Lengths are in model units, and times in seconds.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct FeetRecord {
    /// The joint above all legs that is lowered and tilted.
    pub pelvis: u32,
    /// The height of the floor that the clips were made on.
    pub floor: f32,
    /// How far above that floor ground is looked for.
    pub max_rise: f32,
    /// How far below.
    pub max_drop: f32,
    /// The furthest that a lock holds a foot from its animated place.
    pub max_slip: f32,
    /// The steepest slope that a sole follows, as its rise per unit.
    pub max_slope: f32,
    /// How long a foot takes to return to its animated place.
    pub release: f32,
    /// The time constant of the pelvis, and of a planted foot whose ground changes.
    pub smoothing: f32,
}

impl Record for FeetRecord {
    const TAG: Tag = Tag(*b"IKFE");
}

/// One leg and its foot.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct FootRecord {
    /// From the hip to the ankle.
    pub links: Span,
    /// How the leg is solved.
    pub limb: LimbRecord,
    /// The joint that a lock holds: one below the ankle, or the ankle itself.
    pub toe: u32,
    /// The back of the sole, in the ankle's space.
    pub heel: [f32; 3],
    /// The front of the sole, in the toe's space.
    pub tip: [f32; 3],
    /// In the rest pose, along the model's X and Z: the toe, then the heel and the tip from the toe.
    pub stance: [[f32; 2]; 3],
    /// The slope along X and Z that the body takes for each unit of ground height under this foot.
    pub lever: [f32; 2],
}

impl Record for FootRecord {
    const TAG: Tag = Tag(*b"IKFO");
}
