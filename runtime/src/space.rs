//! The engine's axes, handedness and unit.
//!
//! A world works in the packs' space. It converts what goes in and what comes out, so nothing else knows of it.

use crate::error::{Error, Result};
use crate::pose::{Matrix3x4, Transform};

/// One way along one of the engine's axes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the names say it")]
pub enum Direction {
    PlusX,
    MinusX,
    PlusY,
    MinusY,
    PlusZ,
    MinusZ,
}

impl Direction {
    fn axis(self) -> usize {
        self as usize / 2
    }

    fn sign(self) -> f32 {
        if (self as usize).is_multiple_of(2) { 1.0 } else { -1.0 }
    }
}

/// How an engine lays out space. Its handedness follows from the three directions.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Space {
    /// Toward the right hand of a character whose transform is the identity.
    pub right: Direction,
    /// Against gravity.
    pub up: Direction,
    /// Where that character faces.
    pub forward: Direction,
    /// 100 for centimetres.
    pub units_per_metre: f32,
}

impl Default for Space {
    fn default() -> Self {
        Self::PACK
    }
}

impl Space {
    /// That of packs and of glTF: right-handed, Y up, facing +Z, in metres.
    pub const PACK: Self = Self::new(Direction::MinusX, Direction::PlusY, Direction::PlusZ, 1.0);
    /// Left-handed, Z up, facing +X, in centimetres.
    pub const UNREAL: Self = Self::new(Direction::PlusY, Direction::PlusZ, Direction::PlusX, 100.0);
    /// Left-handed, Y up, facing +Z, in metres.
    pub const UNITY: Self = Self::new(Direction::PlusX, Direction::PlusY, Direction::PlusZ, 1.0);
    /// Right-handed, Y up, facing -Z, in metres.
    pub const GODOT: Self = Self::new(Direction::PlusX, Direction::PlusY, Direction::MinusZ, 1.0);

    /// From its fields, in their order.
    pub const fn new(right: Direction, up: Direction, forward: Direction, units_per_metre: f32) -> Self {
        Self { right, up, forward, units_per_metre }
    }

    /// The matrix that takes a point from a pack's space to this one, for what you read from a pack yourself.
    pub fn from_pack(self) -> Matrix3x4 {
        Conversion::new(self).outward.as_matrix()
    }

    #[doc(hidden)]
    pub fn check(self) -> Result {
        let [right, up, forward] = [self.right, self.up, self.forward].map(Direction::axis);
        if right == up || up == forward || forward == right {
            return Err(Error::Invalid(
                "a space's right, up and forward must lie along three different axes",
            ));
        }
        if !(1e-6..=1e6).contains(&self.units_per_metre) {
            return Err(Error::Invalid("a space's units_per_metre must be from 1e-6 to 1e6"));
        }
        Ok(())
    }
}

/// Between a pack's space and an engine's.
#[derive(Clone, Copy)]
pub(crate) struct Conversion {
    /// To the engine's.
    pub(crate) outward: Basis,
    /// To the pack's.
    pub(crate) inward: Basis,
}

impl Conversion {
    pub(crate) fn new(space: Space) -> Self {
        let units = f64::from(space.units_per_metre);
        let mut outward =
            Basis { sources: [0; 3], signs: [1.0; 3], scale: units, is_identity: space == Space::PACK };
        let mut inward = Basis { scale: 1.0 / units, ..outward };
        // A pack's X leads to the left.
        for (axis, (direction, sign)) in
            [(space.right, -1.0), (space.up, 1.0), (space.forward, 1.0)].into_iter().enumerate()
        {
            (outward.sources[direction.axis()], outward.signs[direction.axis()]) =
                (axis as u8, sign * direction.sign());
            (inward.sources[axis], inward.signs[axis]) = (direction.axis() as u8, sign * direction.sign());
        }
        Self { outward, inward }
    }

    /// Whether the engine's space is another than the pack's.
    #[inline(always)]
    pub(crate) fn is_needed(&self) -> bool {
        !self.outward.is_identity
    }

    /// A point on the ground as the pack's x and z, from the engine's two level axes in their order.
    pub(crate) fn level_inward(&self, [first, second]: [f32; 2]) -> [f32; 2] {
        let point = [[0.0, first, second], [first, 0.0, second], [first, second, 0.0]];
        let [x, _, z] = self.inward.point(point[self.inward.source(1)]);
        [x, z]
    }

    pub(crate) fn level_outward(&self, [x, z]: [f32; 2]) -> [f32; 2] {
        let [x, y, z] = self.outward.point([x, 0.0, z]);
        [[y, z], [x, z], [x, y]][self.inward.source(1)]
    }
}

/// One way of that: each axis is another, perhaps reversed, and lengths are scaled.
#[derive(Clone, Copy)]
pub(crate) struct Basis {
    sources: [u8; 3],
    signs: [f32; 3],
    scale: f64,
    is_identity: bool,
}

impl Basis {
    #[inline(always)]
    fn source(&self, axis: usize) -> usize {
        usize::from(self.sources[axis]).min(2)
    }

    #[inline]
    pub(crate) fn length(&self, length: f32) -> f32 {
        (f64::from(length) * self.scale) as f32
    }

    /// It keeps its length.
    #[inline]
    pub(crate) fn direction(&self, vector: [f32; 3]) -> [f32; 3] {
        core::array::from_fn(|axis| self.signs[axis] * vector[self.source(axis)])
    }

    /// Also for an offset, a velocity or an acceleration.
    #[inline]
    pub(crate) fn point(&self, point: [f32; 3]) -> [f32; 3] {
        self.direction(point).map(|part| self.length(part))
    }

    /// -1 if it changes the handedness, which reverses every angle, or 1.
    pub(crate) fn handedness(&self) -> f32 {
        let is_even = (self.source(0) + 1) % 3 == self.source(1);
        self.signs.iter().product::<f32>() * if is_even { 1.0 } else { -1.0 }
    }

    pub(crate) fn rotation(&self, [x, y, z, w]: [f32; 4]) -> [f32; 4] {
        let [x, y, z] = self.direction([x, y, z]).map(|part| part * self.handedness());
        [x, y, z, w]
    }

    /// The same joint, from and to the other space.
    pub(crate) fn joint(&self, joint: Transform) -> Transform {
        if self.is_identity {
            return joint;
        }
        Transform {
            translation: self.point(joint.translation.into()).into(),
            rotation: glam::Quat::from_array(self.rotation(joint.rotation.into())),
            scale: core::array::from_fn(|axis| joint.scale[self.source(axis)]).into(),
        }
    }

    /// The same transform, from and to the other space.
    #[inline]
    pub(crate) fn transform(&self, matrix: Matrix3x4) -> Matrix3x4 {
        if self.is_identity { matrix } else { self.other_transform(matrix) }
    }

    #[inline(never)]
    fn other_transform(&self, matrix: Matrix3x4) -> Matrix3x4 {
        Matrix3x4(core::array::from_fn(|axis| {
            let [x, y, z, translation] = matrix.0[self.source(axis)].map(|value| value * self.signs[axis]);
            let [x, y, z] = self.direction([x, y, z]);
            [x, y, z, self.length(translation)]
        }))
    }

    pub(crate) fn as_matrix(&self) -> Matrix3x4 {
        let mut rows = [[0.0; 4]; 3];
        (0..3).for_each(|axis| rows[axis][self.source(axis)] = self.length(self.signs[axis]));
        Matrix3x4(rows)
    }
}
