//! The numbers through which a host drives a graph.

use bytemuck::{Pod, Zeroable};

use super::stored_enum;
use crate::names::Names;
use crate::section::{Record, Span, Tag};

stored_enum! {
    /// What a parameter holds.
    #[non_exhaustive]
    #[repr(u8)]
    ParameterKind: u16 {
        /// Any finite number.
        Float = 0,
        /// A whole number within ±2^24.
        Int = 1,
        /// True or false.
        Bool = 2,
        /// A bool that clears itself after the next update, or after its hold time.
        Trigger = 3,
    }
}

/// One parameter. The graph reads parameter `i` from a character's value `i`.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct ParameterRecord {
    /// In the names.
    pub name: Span,
    /// What a character starts with.
    pub default: f32,
    /// The values that it is expected to take.
    pub range: [f32; 2],
    /// How long a trigger stays set, in seconds.
    pub hold: f32,
    /// A [`ParameterKind`].
    pub kind: u16,
    /// The value that the host writes: the parameter's own, or the goal that it is smoothed toward.
    pub goal: u16,
}

impl Record for ParameterRecord {
    const TAG: Tag = Tag(*b"GPAR");
}

/// A parameter that changes by itself, so that an update needn't look at the others.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct UpkeepRecord {
    /// Its index.
    pub parameter: u16,
    /// The value that holds a smoothed parameter's goal. Its velocity is the next.
    pub goal: u16,
    /// The angular frequency of its critically damped spring.
    pub frequency: f32,
}

impl Record for UpkeepRecord {
    const TAG: Tag = Tag(*b"GUPK");
}

/// One parameter of a graph.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Parameter<'a> {
    /// Unique in its graph.
    pub name: &'a str,
    /// What it holds.
    pub kind: ParameterKind,
    /// What a character starts with.
    pub default: f32,
    /// The values that it is expected to take, for tools. Others are accepted too.
    pub range: [f32; 2],
}

impl ParameterRecord {
    /// What it holds.
    #[inline]
    pub fn kind(&self) -> ParameterKind {
        ParameterKind::from_code(self.kind).unwrap_or(ParameterKind::Float)
    }

    pub(super) fn view<'a>(&self, names: Names<'a>) -> Parameter<'a> {
        Parameter { name: names.get(self.name), kind: self.kind(), default: self.default, range: self.range }
    }
}
