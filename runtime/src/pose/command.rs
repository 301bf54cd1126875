//! A pose as a short, flat list of commands. Layers and graphs emit them; they never compute a pose.

use bytemuck::{Pod, Zeroable};
pub(crate) use sinew_formats::records::NO_MASK;
use sinew_lanes::Invariant;

/// What a command does to the stack of poses. The one pose left at the end is the result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub(crate) struct Op(u8);

impl Op {
    /// Pushes the rest pose.
    pub(crate) const REST: Self = Self(0);
    /// Pushes `clip` at `time`, times `weight`.
    pub(crate) const SAMPLE: Self = Self(1);
    /// Adds `clip` at `time`, times `weight`, to the top pose. The weights of such a sum total 1.
    pub(crate) const ACCUMULATE: Self = Self(2);
    /// Pushes the average, joint by joint, of the next `clip` commands' clips, weights and masks.
    pub(crate) const MASKED_AVERAGE: Self = Self(3);
    /// Pops a pose, and moves the one below toward it by `weight` and `mask`. Here and in the other layers' commands,
    /// `clip` is a second mask: 0 for none, one more than a pack's, or the number of a pose input.
    pub(crate) const OVERLAY: Self = Self(4);
    /// Pops a difference, and adds it to the pose below by `weight` and `mask`.
    pub(crate) const ADD: Self = Self(5);
    /// The same, for a mesh-space difference.
    pub(crate) const ADD_IN_MESH_SPACE: Self = Self(6);
    /// Multiplies the top pose by `weight`, as the first term of a sum.
    pub(crate) const WEIGH: Self = Self(7);
    /// Pops a pose, and adds it times `weight` to the sum below.
    pub(crate) const MERGE: Self = Self(8);
    /// Swaps left and right in the top pose. It needs room for one more.
    pub(crate) const MIRROR: Self = Self(9);
    /// Adds to the top pose the offsets that start at row `time`, when `weight` of their duration has passed.
    /// Those of the fixed part start `clip` pairs of rows later, and there are none if that is 0.
    pub(crate) const INERTIALIZE: Self = Self(10);
    /// The same, for the old pose of a dead blend.
    pub(crate) const DEAD_BLEND: Self = Self(11);
    /// As `OVERLAY`, with rotations taken in model space.
    pub(crate) const OVERLAY_IN_MESH_SPACE: Self = Self(12);

    #[inline(always)]
    pub(crate) fn is_sample(self) -> bool {
        matches!(self, Self::SAMPLE | Self::ACCUMULATE)
    }

    #[inline(always)]
    pub(crate) fn is_overlay(self) -> bool {
        matches!(self, Self::OVERLAY | Self::OVERLAY_IN_MESH_SPACE)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Command {
    /// In seconds, within the clip.
    pub(crate) time: f64,
    pub(crate) weight: f32,
    pub(crate) clip: u16,
    pub(crate) op: Op,
    pub(crate) mask: u8,
}

impl Command {
    #[inline]
    pub(crate) const fn new(op: Op) -> Self {
        Self { time: 0.0, weight: 1.0, clip: 0, op, mask: NO_MASK }
    }
}

/// Commands being written into fixed storage, which is sized for the longest list.
pub(crate) struct CommandList<'a> {
    storage: &'a mut [Command],
    len: usize,
}

impl<'a> CommandList<'a> {
    #[inline]
    pub(crate) fn new(storage: &'a mut [Command]) -> Self {
        Self { storage, len: 0 }
    }

    #[inline]
    pub(crate) fn push(&mut self, command: Command) {
        if let Some(place) = self.storage.get_mut(self.len) {
            *place = command;
            self.len += 1;
        }
    }

    #[inline]
    pub(crate) fn finish(self) -> &'a [Command] {
        self.storage.get(..self.len).because("a list never counts more than it stores")
    }
}
