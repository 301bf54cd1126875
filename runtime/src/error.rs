//! Why a call was refused. A refused call changes nothing.

use core::fmt;

use sinew_formats::ParameterKind;
use sinew_jobs::{JobError, MemoryError};

/// Why a call was refused. A refused call changes nothing.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Error {
    /// A buffer is too short.
    ShortBuffer {
        /// Which one.
        buffer: &'static str,
        /// The bytes that it needs.
        needed: usize,
        /// The bytes that it has.
        given: usize,
    },
    /// A buffer's address isn't a multiple of `alignment`.
    Misaligned {
        /// Which one.
        buffer: &'static str,
        /// In bytes.
        alignment: usize,
    },
    /// A clip, mask or pose belongs to another skeleton.
    OtherSkeleton(&'static str),
    /// A pack's skeleton isn't the one that it has to match.
    SkeletonDiffers {
        /// Of the first joint or curve that differs.
        name: ShortName,
        /// How it differs.
        fault: SkeletonFault,
    },
    /// The clip's pack has been dropped.
    StaleClip,
    /// A number is NaN or infinite.
    NotFinite(&'static str),
    /// A weight is negative, NaN or infinite, or above 1 where it is a fraction.
    BadWeight(f32),
    /// An index is past the end of its list.
    OutOfRange {
        /// What it counts.
        what: &'static str,
        /// The index given.
        index: usize,
        /// How many there are.
        count: usize,
    },
    /// A setting or a combination of them can't work, for this reason.
    Invalid(&'static str),
    /// A graph's parameter can't take the value.
    Parameter {
        /// Which one.
        name: ShortName,
        /// Why not.
        fault: ParameterFault,
    },
    /// A snapshot was made with another value of a setting. A bool is 0 or 1, and a mode is its number.
    OtherSetting {
        /// The field of the crowd's or the world's definition.
        setting: &'static str,
        /// The crowd of this world.
        crowd: usize,
        /// In the snapshot.
        saved: u32,
        /// In this world.
        here: u32,
    },
    /// The character has been despawned, or never existed.
    StaleId,
    /// A declared capacity is used up.
    Full {
        /// What there is no more room for.
        what: &'static str,
        /// How many were declared.
        capacity: usize,
    },
    /// A world's memory is too small, or couldn't be had.
    Memory(MemoryError),
    /// The frame's jobs can't be run, as when their edges form a cycle.
    Jobs(JobError),
    /// A bug in Sinew kept a frame from doing all its work. Unlike a refused call, it may have changed the world.
    Internal(&'static str),
}

/// Why a parameter can't take a value.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum ParameterFault {
    /// It is NaN or infinite.
    NotFinite,
    /// It is an int beyond ±2^24.
    TooLarge,
    /// The parameter is of this kind, and the value isn't.
    OtherKind(ParameterKind),
}

/// How a skeleton differs from the one that it has to match.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum SkeletonFault {
    /// It lacks the joint.
    MissingJoint,
    /// It alone has the joint.
    ExtraJoint,
    /// The joint has another parent, or another place in the order.
    MovedJoint,
    /// The joint rests at another distance from its parent.
    OtherLength,
    /// It alone has the curve at that place in the order.
    ExtraCurve,
}

/// A name that an error holds without allocating. One of more than 36 bytes is cut.
#[derive(Clone, Copy, PartialEq)]
pub struct ShortName {
    bytes: [u8; 36],
    len: u8,
}

impl ShortName {
    pub(crate) fn new(name: &str) -> Self {
        let mut bytes = [0; 36];
        let len = name.floor_char_boundary(bytes.len());
        bytes[..len].copy_from_slice(&name.as_bytes()[..len]);
        Self { bytes, len: len as u8 }
    }

    /// Its text.
    pub fn as_str(&self) -> &str {
        core::str::from_utf8(&self.bytes[..self.len.into()]).unwrap_or_default()
    }
}

impl fmt::Debug for ShortName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\"{}\"", self.as_str())
    }
}

impl From<MemoryError> for Error {
    fn from(error: MemoryError) -> Self {
        Self::Memory(error)
    }
}

impl From<JobError> for Error {
    fn from(error: JobError) -> Self {
        Self::Jobs(error)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::ShortBuffer { buffer, needed, given } => {
                write!(f, "the {buffer} buffer has {given} bytes but needs {needed}")
            }
            Self::Misaligned { buffer, alignment } => {
                write!(f, "the {buffer} buffer's address isn't a multiple of {alignment}")
            }
            Self::OtherSkeleton(what) => write!(f, "the {what} belongs to another skeleton"),
            Self::SkeletonDiffers { name, fault } => {
                let (what, cause) = match fault {
                    SkeletonFault::MissingJoint => ("joint", "is missing"),
                    SkeletonFault::ExtraJoint => ("joint", "is extra"),
                    SkeletonFault::MovedJoint => {
                        ("joint", "has another parent or another place in the order")
                    }
                    SkeletonFault::OtherLength => ("joint", "lies at another distance from its parent"),
                    SkeletonFault::ExtraCurve => ("curve", "is extra or out of order"),
                };
                write!(f, "the pack is for another skeleton: the {what} {name:?} {cause}")
            }
            Self::StaleClip => f.write_str("the clip's pack has been dropped"),
            Self::NotFinite(what) => write!(f, "the {what} is NaN or infinite"),
            Self::BadWeight(weight) if !weight.is_finite() => f.write_str("the weight is NaN or infinite"),
            Self::BadWeight(weight @ ..0.0) => write!(f, "the weight is negative: {weight}"),
            Self::BadWeight(weight) => write!(f, "the weight is above 1, but must be a fraction: {weight}"),
            Self::OutOfRange { what, index, count } => {
                write!(f, "there is no {what} {index}: there are {count}")
            }
            Self::Invalid(reason) => f.write_str(reason),
            Self::Parameter { name, fault } => {
                let cause = match fault {
                    ParameterFault::NotFinite => "can't be NaN or infinite",
                    ParameterFault::TooLarge => "must be within ±16,777,216",
                    ParameterFault::OtherKind(ParameterKind::Float) => "is a float, but the value is a bool",
                    ParameterFault::OtherKind(ParameterKind::Int) => "is an int, but the value isn't",
                    ParameterFault::OtherKind(ParameterKind::Bool) => "is a bool, but the value is a number",
                    ParameterFault::OtherKind(_) => "is a trigger, but the value is a number",
                };
                write!(f, "the parameter {name:?} {cause}")
            }
            Self::OtherSetting { setting, crowd, saved, here } => {
                write!(
                    f,
                    "the snapshot was made with {setting} at {saved}, but for crowd {crowd} it is {here}"
                )
            }
            Self::StaleId => f.write_str("the character has been despawned, or never existed"),
            Self::Full { what, capacity } => write!(f, "there is room for only {capacity} {what}"),
            Self::Memory(error) => error.fmt(f),
            Self::Jobs(error) => error.fmt(f),
            Self::Internal(cause) => write!(f, "a bug in Sinew: {cause}"),
        }
    }
}

impl core::error::Error for Error {}

pub(crate) type Result<T = ()> = core::result::Result<T, Error>;

pub(crate) fn check_finite(what: &'static str, value: impl Into<f64>) -> Result {
    if value.into().is_finite() { Ok(()) } else { Err(Error::NotFinite(what)) }
}

/// For weights that are shares of a total.
pub(crate) fn check_weight(weight: f32) -> Result {
    if weight >= 0.0 && weight.is_finite() { Ok(()) } else { Err(Error::BadWeight(weight)) }
}

/// For weights from 0 to 1.
pub(crate) fn check_fraction(weight: f32) -> Result {
    if (0.0..=1.0).contains(&weight) { Ok(()) } else { Err(Error::BadWeight(weight)) }
}

pub(crate) fn check_index(what: &'static str, index: usize, count: usize) -> Result {
    if index < count { Ok(()) } else { Err(Error::OutOfRange { what, index, count }) }
}

/// Takes sizes in bytes.
pub(crate) fn check_size(buffer: &'static str, needed: usize, given: usize) -> Result {
    if given >= needed { Ok(()) } else { Err(Error::ShortBuffer { buffer, needed, given }) }
}
