//! One view of everything that a clip can move: each joint's rotation, translation and scale, and each curve.

use glam::{DQuat, DVec4, Vec4Swizzles};
use sinew_source::{Pose, Skeleton, Transform};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Rotation,
    Translation,
    Scale,
    Curve,
}

impl Kind {
    /// In the order of a pose's rows.
    pub const ALL: [Self; 4] = [Self::Rotation, Self::Translation, Self::Scale, Self::Curve];
    pub const OF_JOINTS: [Self; 3] = [Self::Rotation, Self::Translation, Self::Scale];

    pub fn components(self) -> usize {
        match self {
            Self::Rotation => 4,
            Self::Translation | Self::Scale => 3,
            Self::Curve => 1,
        }
    }

    /// `value`, or for a rotation its spelling in the hemisphere of `other`.
    pub fn near(self, value: DVec4, other: DVec4) -> DVec4 {
        if self == Self::Rotation && value.dot(other) < 0.0 { -value } else { value }
    }

    /// The value that changes nothing. Components that the kind doesn't have are always 0.
    pub fn identity(self) -> DVec4 {
        match self {
            Self::Rotation => DVec4::W,
            Self::Scale => DVec4::new(1.0, 1.0, 1.0, 0.0),
            Self::Translation | Self::Curve => DVec4::ZERO,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Channel {
    pub kind: Kind,
    /// Of the joint or the curve.
    pub index: usize,
}

impl Channel {
    pub fn read(self, pose: &Pose) -> DVec4 {
        match self.kind {
            Kind::Rotation => pose.joints[self.index].rotation.into(),
            Kind::Translation => pose.joints[self.index].translation.extend(0.0),
            Kind::Scale => pose.joints[self.index].scale.extend(0.0),
            Kind::Curve => DVec4::X * pose.curves[self.index],
        }
    }

    pub fn write(self, pose: &mut Pose, value: DVec4) {
        match self.kind {
            Kind::Rotation => pose.joints[self.index].rotation = DQuat::from_vec4(value),
            Kind::Translation => pose.joints[self.index].translation = value.xyz(),
            Kind::Scale => pose.joints[self.index].scale = value.xyz(),
            Kind::Curve => pose.curves[self.index] = value.x,
        }
    }
}

/// A value for every channel.
#[derive(Clone, Debug)]
pub(super) struct PerChannel<T>([Vec<T>; 4]);

impl<T> PerChannel<T> {
    /// For the channels that `pose` has.
    pub fn from_fn(pose: &Pose, mut value: impl FnMut(Channel) -> T) -> Self {
        Self(Kind::ALL.map(|kind| {
            let count = if kind == Kind::Curve { pose.curves.len() } else { pose.joints.len() };
            (0..count).map(|index| value(Channel { kind, index })).collect()
        }))
    }

    pub fn of(&self, kind: Kind) -> &[T] {
        &self.0[kind as usize]
    }

    pub fn iter(&self) -> impl Iterator<Item = (Channel, &T)> {
        Kind::ALL.into_iter().flat_map(move |kind| {
            self.of(kind).iter().enumerate().map(move |(index, value)| (Channel { kind, index }, value))
        })
    }

    pub fn update(&mut self, mut change: impl FnMut(Channel, &mut T)) {
        for (kind, values) in Kind::ALL.into_iter().zip(&mut self.0) {
            values.iter_mut().enumerate().for_each(|(index, value)| change(Channel { kind, index }, value));
        }
    }
}

impl<T> std::ops::Index<Channel> for PerChannel<T> {
    type Output = T;

    fn index(&self, channel: Channel) -> &T {
        &self.of(channel.kind)[channel.index]
    }
}

impl<T> std::ops::IndexMut<Channel> for PerChannel<T> {
    fn index_mut(&mut self, channel: Channel) -> &mut T {
        &mut self.0[channel.kind as usize][channel.index]
    }
}

pub(super) fn identity_pose(skeleton: &Skeleton) -> Pose {
    Pose {
        joints: vec![Transform::IDENTITY; skeleton.joints.len()],
        curves: vec![0.0; skeleton.curves.len()],
    }
}
