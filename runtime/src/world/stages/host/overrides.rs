//! Replacing a joint's transform, or adding to it.

use bytemuck::{Pod, Zeroable};
use sinew_formats::records::{JointRecord, LANES};
use sinew_formats::{Row, Skeleton};
use sinew_lanes::{Affine, Lanes, Quat, Trs, Vec3, outlined};

use crate::error::{Result, check_fraction, check_index};
use crate::ik::facing;
use crate::pose::batch::Batch;
use crate::pose::relayout::is_fixed;
use crate::pose::{Matrix3x4, Transform};
use crate::space::Basis;
use crate::world::ChunkJob;
use crate::world::core::{Cells, Members};

/// What a joint's transform or matrix is relative to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum JointSpace {
    /// Its parent.
    #[default]
    Local,
    /// The character.
    Model,
    /// The world.
    World,
}

impl JointSpace {
    /// The matrix of `joint`, from the `local` transforms of it and its ancestors, and the character's `transform`.
    pub(crate) fn matrix(
        self,
        skeleton: &Skeleton,
        joint: usize,
        transform: &Matrix3x4,
        local: impl Fn(&JointRecord) -> Transform,
    ) -> Matrix3x4 {
        let joints = skeleton.joint_records();
        let chain = core::iter::successors(joints.get(joint), |joint| {
            joints.get(joint.parent as usize).filter(|_| self != Self::Local)
        });
        let matrix = chain.fold(Matrix3x4::IDENTITY, |matrix, joint| local(joint).matrix().times(&matrix));
        if self == Self::World { transform.times(&matrix) } else { matrix }
    }
}

/// A change to one joint. Its descendants follow.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct JointOverride {
    /// Of the crowd's own pack.
    pub joint: usize,
    /// Its scale is always along the joint's own axes.
    pub transform: Transform,
    /// What its translation and rotation are relative to. Default local.
    pub space: JointSpace,
    /// Whether it is added to the joint's transform, and doesn't replace it. Default false. A local rotation then turns
    /// the joint about its own axes, and a scale multiplies.
    pub adds: bool,
    /// How much of the translation, of the rotation and of the scale applies, each from 0 to 1.
    pub weights: [f32; 3],
}

impl JointOverride {
    /// Replaces all of a joint's local transform.
    pub fn new(joint: usize, transform: Transform) -> Self {
        Self { joint, transform, space: JointSpace::Local, adds: false, weights: [1.0; 3] }
    }

    /// Replaces only its translation.
    pub fn translation(joint: usize, translation: glam::Vec3) -> Self {
        Self {
            weights: [1.0, 0.0, 0.0],
            ..Self::new(joint, Transform { translation, ..Transform::IDENTITY })
        }
    }

    /// Replaces only its rotation.
    pub fn rotation(joint: usize, rotation: glam::Quat) -> Self {
        Self { weights: [0.0, 1.0, 0.0], ..Self::new(joint, Transform { rotation, ..Transform::IDENTITY }) }
    }

    /// Replaces only its scale.
    pub fn scale(joint: usize, scale: glam::Vec3) -> Self {
        Self { weights: [0.0, 0.0, 1.0], ..Self::new(joint, Transform { scale, ..Transform::IDENTITY }) }
    }

    /// Adds in place of replacing.
    #[must_use]
    pub fn added(self) -> Self {
        Self { adds: true, ..self }
    }

    /// Sets the space.
    #[must_use]
    pub fn in_space(self, space: JointSpace) -> Self {
        Self { space, ..self }
    }

    /// Multiplies its weights.
    #[must_use]
    pub fn weighted(self, weight: f32) -> Self {
        Self { weights: self.weights.map(|own| own * weight), ..self }
    }

    pub(super) fn check(&self, skeleton: &Skeleton) -> Result {
        check_index("joint", self.joint, skeleton.joint_count())?;
        self.weights.into_iter().try_for_each(check_fraction)?;
        self.transform.check()
    }
}

/// In the packs' space. It is all zeros unless it is in use.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct StoredOverride {
    translation: [f32; 3],
    rotation: [f32; 4],
    scale: [f32; 3],
    weights: [f32; 3],
    joint: u16,
    space: u8,
    adds: u8,
}

impl StoredOverride {
    pub(super) fn new(given: &JointOverride, inward: &Basis) -> Self {
        let Transform { translation, rotation, scale } = inward.joint(given.transform);
        let (translation, rotation, scale) = (translation.into(), rotation.into(), scale.into());
        Self {
            translation,
            rotation,
            scale,
            weights: given.weights,
            joint: given.joint as u16,
            space: given.space as u8,
            adds: given.adds.into(),
        }
    }

    fn is_used(&self) -> bool {
        self.weights != [0.0; 3]
    }

    pub(super) fn moves_fixed_part(&self, skeleton: &Skeleton) -> bool {
        skeleton.joint_records().get(usize::from(self.joint)).is_some_and(|joint| {
            let channels = [joint.translation, joint.rotation, joint.scale];
            channels
                .into_iter()
                .zip(self.weights)
                .any(|(channel, weight)| weight > 0.0 && is_fixed(skeleton, channel))
        })
    }

    pub(super) fn renamed(&self, old: &Skeleton, new: &Skeleton) -> Option<Self> {
        let joint = new.find_joint(old.joints().nth(self.joint.into()).filter(|_| self.is_used())?.name)?;
        Some(Self { joint: joint as u16, ..*self })
    }
}

/// Neighbours mostly override the same joints in the same order, and those go through the lanes together.
#[inline(always)]
pub(super) fn apply<L: Lanes>(
    job: &ChunkJob,
    overrides: &Cells<StoredOverride>,
    members: &Members,
    batch: &mut Batch,
) {
    outlined!({
        for number in 0..overrides.row(0).len() {
            let mut waiting = [StoredOverride::zeroed(); LANES];
            waiting
                .iter_mut()
                .zip(members.iter())
                .for_each(|(own, index)| *own = overrides.row(index)[number]);
            while let Some(&first) = waiting.iter().find(|it| it.is_used()) {
                let is_alike = |it: &StoredOverride| {
                    (it.joint, it.space, it.adds) == (first.joint, first.space, first.adds)
                };
                let alike = waiting.each_mut().map(|it| {
                    if is_alike(it) { core::mem::replace(it, Zeroable::zeroed()) } else { Zeroable::zeroed() }
                });
                let Some(joint) = batch.skeleton.joint_records().get(usize::from(first.joint)) else {
                    continue;
                };
                let mut parent = (first.space != JointSpace::Local as u8).then(
                    #[inline(always)]
                    || batch.model::<L>(joint.parent),
                );
                if let Some(parent) = parent.as_mut().filter(|_| first.space == JointSpace::World as u8) {
                    *parent = job.gather_transforms::<L>(members).then(parent);
                }
                change::<L>(batch, joint, &alike, parent.as_ref(), first.adds != 0);
            }
        }
    })
}

/// `parent` leads from the space of the joint's parent to that of the overrides, unless they are local.
#[inline(always)]
fn change<L: Lanes>(
    batch: &mut Batch,
    joint: &JointRecord,
    all: &[StoredOverride; LANES],
    parent: Option<&Affine<L>>,
    adds: bool,
) {
    let given = Trs::<L> {
        translation: Vec3::load(&rows(all, |it| it.translation)),
        rotation: Quat::load(&rows(all, |it| it.rotation)),
        scale: Vec3::load(&rows(all, |it| it.scale)),
    };
    let own = Trs {
        rotation: batch.rotation(joint.rotation),
        translation: batch.vector(joint.translation),
        scale: batch.vector(joint.scale),
    };
    let (translation, rotation) = match parent {
        None if adds => (own.translation + given.translation, own.rotation * given.rotation),
        None => (given.translation, given.rotation),
        Some(parent) => {
            let (to_parent, turn) = (parent.inverse(), Affine::new(given.rotation, Vec3::zero()));
            let (mut place, mut turned) = (to_parent.point(given.translation), turn);
            if adds {
                (place, turned) = (
                    own.translation + to_parent.vector(given.translation),
                    turn.then(&parent.then(&own.affine())),
                );
            }
            (place, facing(&own, [to_parent.vector(turned.column(0)), to_parent.vector(turned.column(1))]))
        }
    };
    let Vec3 { x, y, z } = given.scale;
    let scale =
        if adds { Vec3 { x: x * own.scale.x, y: y * own.scale.y, z: z * own.scale.z } } else { given.scale };

    // A parent that is scaled to nothing leaves the joint as it is.
    let Vec3 { x: moved, y: turned, z: scaled } = Vec3::<L>::load(&rows(all, |it| it.weights));
    let translation = own.translation.lerp(translation, moved);
    let applies = L::zero().less(moved) & translation.dot(translation).is_finite();
    batch.set(joint.translation, Vec3::select(applies, translation, own.translation).rows());
    let rotation = (own.rotation * (own.rotation.conjugate() * rotation).partial(turned)).normalized();
    let applies = L::zero().less(turned) & rotation.dot(rotation).is_finite();
    batch.set(joint.rotation, Quat::select(applies, rotation, own.rotation).rows());
    batch.set(
        joint.scale,
        Vec3::select(L::zero().less(scaled), own.scale.lerp(scale, scaled), own.scale).rows(),
    );
}

fn rows<const N: usize>(all: &[StoredOverride; LANES], field: fn(&StoredOverride) -> [f32; N]) -> [Row; N] {
    core::array::from_fn(|component| Row(all.each_ref().map(|it| field(it)[component])))
}
