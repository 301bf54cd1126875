//! The engine's axes, handedness and unit.

use core::mem::MaybeUninit;

use bytemuck::CheckedBitPattern;
use sinew_runtime::{Direction, Space};

use crate::boundary::{Out, Result, call, choice, items};
use crate::error::{SinewError, SinewStatus};
use crate::maths::SinewMatrix3x4;

/// One way along one of the engine's axes.
#[derive(Clone, Copy, CheckedBitPattern)]
#[repr(u32)]
#[allow(missing_docs, reason = "the names say it")]
pub enum SinewDirection {
    PlusX = 0,
    MinusX = 1,
    PlusY = 2,
    MinusY = 3,
    PlusZ = 4,
    MinusZ = 5,
}

const DIRECTIONS: [(SinewDirection, Direction); 6] = [
    (SinewDirection::PlusX, Direction::PlusX),
    (SinewDirection::MinusX, Direction::MinusX),
    (SinewDirection::PlusY, Direction::PlusY),
    (SinewDirection::MinusY, Direction::MinusY),
    (SinewDirection::PlusZ, Direction::PlusZ),
    (SinewDirection::MinusZ, Direction::MinusZ),
];

/// How an engine lays out space. Its handedness follows from the three directions.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct SinewSpace {
    /// Toward the right hand of a character whose transform is the identity.
    pub right: MaybeUninit<SinewDirection>,
    /// Against gravity.
    pub up: MaybeUninit<SinewDirection>,
    /// Where that character faces.
    pub forward: MaybeUninit<SinewDirection>,
    /// 100 for centimetres.
    pub units_per_metre: f32,
}

impl From<Space> for SinewSpace {
    fn from(Space { right, up, forward, units_per_metre }: Space) -> Self {
        let [right, up, forward] = [right, up, forward].map(|it| MaybeUninit::new(DIRECTIONS[it as usize].0));
        Self { right, up, forward, units_per_metre }
    }
}

impl SinewSpace {
    pub(crate) unsafe fn convert(&self) -> Result<Space> {
        let direction =
            |given, name| choice::<SinewDirection>(given, name).map(|it| DIRECTIONS[it as usize].1);
        let (right, up) = (direction(self.right, "space.right")?, direction(self.up, "space.up")?);
        let space = Space::new(right, up, direction(self.forward, "space.forward")?, self.units_per_metre);
        Ok(space.check().map(|()| space)?)
    }
}

/// A well-known space.
#[derive(Clone, Copy, CheckedBitPattern)]
#[repr(u32)]
pub enum SinewSpaceKind {
    /// That of packs and of glTF: right-handed, Y up, facing +Z, in metres.
    Pack = 0,
    /// Left-handed, Z up, facing +X, in centimetres.
    Unreal = 1,
    /// Left-handed, Y up, facing +Z, in metres.
    Unity = 2,
    /// Right-handed, Y up, facing -Z, in metres.
    Godot = 3,
}

/// Fills in a well-known space, such as `&def.space` of a world.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_space_init(
    space: *mut SinewSpace,
    kind: MaybeUninit<SinewSpaceKind>,
    error: *mut SinewError,
) -> SinewStatus {
    call(error, || {
        let known = match choice(kind, "kind")? {
            SinewSpaceKind::Pack => Space::PACK,
            SinewSpaceKind::Unreal => Space::UNREAL,
            SinewSpaceKind::Unity => Space::UNITY,
            SinewSpaceKind::Godot => Space::GODOT,
        };
        Out::new(space, "space")?.set(known.into())
    })
}

/// Writes the matrix that takes a point from a pack's space to `space`, for what you read from a pack yourself.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_space_from_pack(
    space: *const SinewSpace,
    matrix: *mut SinewMatrix3x4,
    error: *mut SinewError,
) -> SinewStatus {
    call(error, || {
        let rows = items(space, 1, "space")?[0].convert()?.from_pack().0;
        Out::new(matrix, "matrix")?.set(SinewMatrix3x4 { rows })
    })
}
