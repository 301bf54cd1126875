//! Named places on joints, such as the grip of a hand.

use bytemuck::{Pod, Zeroable};

use crate::base::Base;
use crate::error::{PackError, require};
use crate::section::{Span, sections};

/// A named place that a joint carries.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Socket<'a> {
    /// Unique among the pack's sockets.
    pub name: &'a str,
    /// What carries it.
    pub joint: usize,
    /// From the socket's space to the joint's, as the rows of a 3x4 matrix.
    pub offset: &'a [[f32; 4]; 3],
}

/// One [`Socket`].
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct SocketRecord {
    /// See [`Socket::offset`].
    pub offset: [[f32; 4]; 3],
    /// In the names.
    pub name: Span,
    /// See [`Socket::joint`].
    pub joint: u32,
}

sections!(required: false; SocketRecord b"SOCK");

impl SocketRecord {
    pub(crate) fn check(&self, base: &Base, index: usize) -> Result<(), PackError> {
        base.names.check::<Self>(self.name, index)?;
        let is_finite = self.offset.as_flattened().iter().all(|value| value.is_finite());
        let has_joint = (self.joint as usize) < base.skeleton.joint_count();
        require::<Self>(is_finite && has_joint, index, "its joint or its offset is wrong")
    }
}
