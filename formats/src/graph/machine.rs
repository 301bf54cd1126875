//! States and the transitions between them.

use bytemuck::{Pod, Zeroable};

use super::{Term, stored_enum};
use crate::section::{Record, Span, Tag};

/// A state machine or a select node.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct SwitchRecord {
    /// A hash of its name, by which a pack swap finds it.
    pub key: u64,
    /// The state that a machine starts in.
    pub entry: u32,
    /// The [`TransitionRecord`] whose blend a select node uses, and a machine when the host sets its state.
    pub default: u32,
}

impl Record for SwitchRecord {
    const TAG: Tag = Tag(*b"GSWI");
}

/// One state of a machine, or one option of a select node.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct StateRecord {
    /// In the names.
    pub name: Span,
    /// The [`TransitionRecord`]s that leave it, those from any state included, highest priority first.
    pub transitions: Span,
    /// What it plays.
    pub node: u16,
    /// 1 if it plays something once, so that coming back to it must start it again, or 0.
    pub one_shot: u8,
    /// 1 if its progress counts as that of the states that hold its machine, or 0.
    pub last: u8,
}

impl Record for StateRecord {
    const TAG: Tag = Tag(*b"GSTA");
}

/// One way out of one state.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct TransitionRecord {
    /// It is taken when this holds.
    pub condition: Term,
    /// The cycles that the state must have played first.
    pub exit_time: f32,
    /// Among its machine's states.
    pub target: u16,
    /// Higher goes first.
    pub priority: i16,
    /// How the pose changes over.
    pub blend: Blend,
    /// 1 if only a higher priority can interrupt it, or 0.
    pub guarded: u32,
    /// The condition as it was written, in the names.
    pub text: Span,
}

impl Record for TransitionRecord {
    const TAG: Tag = Tag(*b"GTRN");
}

/// How one pose gives way to another.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Blend {
    /// In seconds; 0 is a cut.
    pub duration: f32,
    /// For [`Easing::Bezier`], x and y of the two inner control points, from 0 to 1.
    pub bezier: [f32; 4],
    /// A [`BlendMode`].
    pub mode: u8,
    /// An [`Easing`].
    pub easing: u8,
    /// For inertialization, a mask that scales the duration of each joint, or none.
    pub durations: u8,
    /// Zero.
    pub reserved: u8,
}

impl Blend {
    /// Whether both states play while it lasts.
    pub fn is_cross_fade(&self) -> bool {
        matches!(BlendMode::from_code(self.mode), Some(BlendMode::Smooth | BlendMode::Frozen))
    }
}

stored_enum! {
    /// What the pose that is left does meanwhile.
    BlendMode: u8 {
        /// It plays on as it fades.
        Smooth = 0,
        /// Its clocks stop as it fades.
        Frozen = 1,
        /// It is dropped, and its offset from the new pose decays.
        Inertialize = 2,
        /// It is dropped, and its last pose coasts on as it fades.
        Dead = 3,
    }
}

stored_enum! {
    /// How a cross-fade's weight follows its time.
    Easing: u8 {
        /// In proportion.
        Linear = 0,
        /// By smoothstep.
        Ease = 1,
        /// Along a cubic Bézier curve from (0, 0) to (1, 1).
        Bezier = 2,
    }
}
