//! What a character asks of an effector, and what came of it.

use core::fmt;

use bytemuck::{Pod, Zeroable};
use glam::{Quat, Vec3};

use crate::space::Basis;

/// What the vectors of an [`IkTarget`] are relative to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub struct IkSpace(pub u32);

impl IkSpace {
    /// The character's own space.
    pub const MODEL: Self = Self(0);
    /// The space that the character's transform leads to.
    pub const WORLD: Self = Self(1);
    /// Along the model's axes, from the animated pose: the position from the effector (for an aim,
    /// from the point one metre ahead), the pole from the middle joint (for an aim, from the eye), and
    /// the rotation on top of the animated one.
    pub const OFFSET: Self = Self(2);
}

/// Where one effector of one character should be. All zeros, the default, asks for nothing.
///
/// A number in use that is NaN or infinite, a negative weight or an unknown space leaves the
/// solver's joints as they were, and gives [`IkStatus::INVALID`]. Weights above 1 count as 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct IkTarget {
    /// The point to reach, or to aim at.
    pub position: [f32; 3],
    /// From 0, the animated pose, to 1, the solved one.
    pub weight: f32,
    /// Of the position, the pole and the rotation.
    pub space: IkSpace,
    /// From 0 to 1: how far the effector's joint takes `rotation`.
    pub rotation_weight: f32,
    /// From 0 to 1: how far `pole` counts.
    pub pole_weight: f32,
    /// A point toward which a two-bone limb's middle joint, or an aim's up axis, turns.
    pub pole: [f32; 3],
    /// Where the X and Y axes of the effector's joint point, as a quaternion. An aim ignores it.
    pub rotation: [f32; 4],
}

impl IkTarget {
    /// Asks for nothing.
    pub const OFF: Self = Self::new(IkSpace::MODEL, Vec3::ZERO).with_weight(0.0);

    /// A position at full weight.
    pub const fn new(space: IkSpace, position: Vec3) -> Self {
        Self {
            position: position.to_array(),
            weight: 1.0,
            space,
            rotation_weight: 0.0,
            pole_weight: 0.0,
            pole: [0.0; 3],
            rotation: [0.0; 4],
        }
    }

    /// A position in [`IkSpace::MODEL`].
    pub const fn model(position: Vec3) -> Self {
        Self::new(IkSpace::MODEL, position)
    }

    /// A position in [`IkSpace::WORLD`].
    pub const fn world(position: Vec3) -> Self {
        Self::new(IkSpace::WORLD, position)
    }

    /// An [`IkSpace::OFFSET`] from the animated effector.
    pub const fn offset(offset: Vec3) -> Self {
        Self::new(IkSpace::OFFSET, offset)
    }

    /// Sets the weight.
    #[must_use]
    pub const fn with_weight(self, weight: f32) -> Self {
        Self { weight, ..self }
    }

    /// Sets the pole, at full weight.
    #[must_use]
    pub const fn with_pole(self, pole: Vec3) -> Self {
        Self { pole: pole.to_array(), pole_weight: 1.0, ..self }
    }

    /// Sets the rotation, at full weight.
    #[must_use]
    pub fn with_rotation(self, rotation: Quat) -> Self {
        Self { rotation: rotation.to_array(), rotation_weight: 1.0, ..self }
    }

    /// The same target in another space.
    pub(crate) fn through(self, basis: &Basis) -> Self {
        let (position, pole) = (basis.point(self.position), basis.point(self.pole));
        Self { position, pole, rotation: basis.rotation(self.rotation), ..self }
    }
}

/// How a solve ended.
#[derive(Clone, Copy, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub struct IkStatus(pub u16);

impl IkStatus {
    /// The target's weight is 0.
    pub const OFF: Self = Self(0);
    /// The effector is within the solver's tolerance of the target.
    pub const ARRIVED: Self = Self(1);
    /// The target lies beyond the chain's outer radius.
    pub const TOO_FAR: Self = Self(2);
    /// The target lies in the chain's blind zone.
    pub const TOO_NEAR: Self = Self(3);
    /// Limits, softening, a weight below 1, other effectors or the iteration cap kept it away.
    pub const STOPPED: Self = Self(4);
    /// A target of the solver is unusable, or the chain is scaled to nothing. Its joints weren't changed.
    pub const INVALID: Self = Self(5);
}

impl fmt::Debug for IkStatus {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names = ["OFF", "ARRIVED", "TOO_FAR", "TOO_NEAR", "STOPPED", "INVALID"];
        f.write_str(names.get(usize::from(self.0)).unwrap_or(&"unknown"))
    }
}

/// What came of one target.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct IkResult {
    /// From the effector to the target, in the model's space, in the pose that the solver left. For an
    /// aim, between the unit directions, which is nearly the angle. 0 if off or invalid.
    pub distance: f32,
    /// How the solve ended.
    pub status: IkStatus,
    /// How many iterations it took. Closed forms take none.
    pub iterations: u16,
}

impl IkResult {
    /// Whether the effector is within the solver's tolerance of the target.
    pub fn arrived(&self) -> bool {
        self.status == IkStatus::ARRIVED
    }
}
