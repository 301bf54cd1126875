//! How one skeleton's poses become another's, whatever the clip.

mod build;
mod chains;
mod curves;
mod legs;
mod retouch;
mod travel;

use glam::{DAffine3, DMat3, DQuat, DVec3};
use sinew_source::{Key, Pose, Skeleton, Transform};

use super::figure::{Figure, mirrored, parent_signs};
use super::stance::Stance;

/// The constants that carry any pose of a source skeleton over to a target. See [`Plan::new`].
///
/// A joint's *model rotation* is the product of the local rotations down to it. Below a joint whose
/// rest scale mirrors one or two axes, the local rotations are mirrored likewise.
#[derive(Clone, Debug)]
pub struct Plan {
    /// One per joint of the target.
    pub joints: Vec<JointPlan>,
    /// For each curve of the target, the source's that drives it.
    pub curves: Vec<Option<usize>>,
    /// From the way that the source faces to the way that the target does.
    pub turn: DQuat,
    /// The height of the target's pelvis over the source's, which scales all travel.
    pub ratio: f64,
    /// The target's pelvis.
    pub(crate) pelvis: usize,
    /// For a humanoid, the left and then the right.
    pub(crate) legs: Vec<Leg>,
    /// Whether the target has the source's hierarchy and proportions, so that its feet need no locking.
    pub(crate) same_build: bool,
    /// Whether nothing says how high the floor is in the source's clips.
    pub(super) lacks_floor: bool,
    /// The height that the options give it, in the target's units.
    pub(super) given_floor: f64,
    /// Whether an offset sets the height of the pelvis, which locking feet then leaves alone.
    pub(super) is_height_given: bool,
    /// Of the source and of the target.
    pub(super) stances: [Stance; 2],
    /// Joints that don't hang from what carries them, each after its carrier.
    pub(super) attachments: Vec<Attachment>,
}

/// What drives one joint of the target. What isn't driven keeps its rest value.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct JointPlan {
    /// Gives the model rotation.
    pub rotation: Option<RotationRule>,
    /// Gives the model position or the local translation.
    pub translation: Option<TranslationRule>,
    /// Gives the local scale.
    pub scale: Option<ScaleRule>,
}

/// The model rotation is `turn * slerp(m[0] * offsets[0], m[1] * offsets[1], blend)`, where `m` holds
/// the model rotations of `sources`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RotationRule {
    /// The same joint twice for a plain match.
    pub sources: [usize; 2],
    /// From the target joint's axes to each source's.
    pub offsets: [DQuat; 2],
    /// 0 for a plain match.
    pub blend: f64,
    /// How the sources were chosen.
    pub found: Found,
}

/// How a joint's source was chosen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Found {
    /// It was in the options' map.
    Given,
    /// The names are the same, or mean the same part of a body.
    Name,
    /// By hierarchy and geometry.
    Shape,
    /// By its place along the chain between two matched joints.
    Chain,
    /// It has no source of its own, and keeps a pose under a joint that has: a relaxed finger, or one with an offset.
    Posed,
}

/// Where a joint is put.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TranslationRule {
    /// The model position is `ratio * (turn * the source's model position) + offset`: for the
    /// pelvis, a root, and joints that don't hang from the pelvis.
    Model {
        /// A joint of the source.
        source: usize,
        /// In the target's model space.
        offset: DVec3,
    },
    /// The local translation is `matrix * the source's local translation + offset`: for every bone of
    /// a target of the same build, and for those that the options list.
    Local {
        /// A joint of the source.
        source: usize,
        /// From the space of the source's parent to that of the target's.
        matrix: DMat3,
        /// In the space of the target's parent.
        offset: DVec3,
    },
}

/// Component `i` of the local scale is component `axes[i]` of the source's, times `factor[i]`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ScaleRule {
    /// A joint of the source.
    pub source: usize,
    /// The source's axis that lies nearest to each of the target's.
    pub axes: [usize; 3],
    /// The target's rest scale over the source's.
    pub factor: DVec3,
}

/// One leg, in both skeletons.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Leg {
    /// The hip, the knee and the ankle. The ankle may hang from something other than the knee.
    pub source: [usize; 3],
    /// Likewise.
    pub target: [usize; 3],
    /// How high the source's and the target's ankle are when the foot stands flat.
    pub ankle_heights: [f64; 2],
    /// In the space of the target hip's model rotation: a positive turn about it bends the knee.
    pub hinge: DVec3,
    /// The joints of the source's and the target's toes.
    pub(super) toes: [Option<usize>; 2],
    /// From each ankle to the ball of its flat foot, in model space.
    pub(super) balls: [DVec3; 2],
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Attachment {
    pub joint: usize,
    pub carrier: usize,
    /// In the carrier's space.
    pub offset: DVec3,
}

impl ScaleRule {
    pub(super) fn apply(&self, scale: DVec3) -> DVec3 {
        DVec3::from_array(self.axes.map(|axis| scale[axis])) * self.factor
    }
}

impl Plan {
    /// The target's pose for a pose of the source, by the rules alone: no foot is locked.
    ///
    /// # Panics
    /// If the skeletons aren't those that the plan was made for, or the pose isn't the source's.
    pub fn apply(&self, source: &Skeleton, target: &Skeleton, pose: &Pose) -> Pose {
        let curves = target.curves.iter().zip(&self.curves);
        Pose {
            joints: self.carry(&Figure::new(source, pose.joints.clone()), target),
            curves: curves.map(|(curve, from)| from.map_or(curve.rest, |from| pose.curves[from])).collect(),
        }
    }

    pub(super) fn carry(&self, source: &Figure, target: &Skeleton) -> Vec<Transform> {
        let mut pose: Vec<Transform> = Vec::with_capacity(target.joints.len());
        let mut model: Vec<(DAffine3, DQuat)> = Vec::with_capacity(target.joints.len());
        for ((joint, plan), signs) in target.joints.iter().zip(&self.joints).zip(parent_signs(target)) {
            let (above, turned) = joint.parent.map_or((DAffine3::IDENTITY, DQuat::IDENTITY), |it| model[it]);
            let mut local: Transform = joint.rest;
            if let Some(rule) = plan.rotation {
                let [a, b] = [0, 1].map(|it| source.rotation(rule.sources[it]) * rule.offsets[it]);
                let wanted: DQuat = self.turn * if rule.blend == 0.0 { a } else { a.between(b, rule.blend) };
                local.rotation = mirrored(signs, turned.conjugate() * wanted).normalize();
            }
            let translation = plan.translation.map(|rule| match rule {
                TranslationRule::Model { source: from, offset } => {
                    above.inverse().transform_point3(self.carry_point(source.position(from)) + offset)
                }
                TranslationRule::Local { source: from, matrix, offset } => {
                    matrix * source.local()[from].translation + offset
                }
            });
            // Below a joint that is scaled to nothing, every place is the same.
            local.translation = translation.filter(|it| it.is_finite()).unwrap_or(local.translation);
            local.scale = plan.scale.map_or(local.scale, |it| it.apply(source.local()[it.source].scale));
            model.push((above * local.to_affine(), turned * mirrored(signs, local.rotation)));
            pose.push(local);
        }
        pose
    }

    /// Puts each joint that doesn't hang from its carrier where that would hold it.
    pub(super) fn attach(&self, target: &mut Figure) {
        for &Attachment { joint, carrier, offset } in &self.attachments {
            target.set_position(joint, target.model()[carrier].transform_point3(offset));
        }
    }

    /// Moves the target's pelvis, with any joints above it that travel with it.
    pub(super) fn shift_body(&self, target: &mut Figure, by: DVec3) {
        let source: Option<usize> = self.source_of(self.pelvis);
        let carriers = target.skeleton.chain(self.pelvis).take_while(|&it| self.source_of(it) == source);
        let top: usize = carriers.last().unwrap_or(self.pelvis);
        target.set_position(top, target.position(top) + by);
        self.attach(target);
    }

    /// A point or a step of the source's world, in the target's.
    pub(super) fn carry_point(&self, point: DVec3) -> DVec3 {
        self.ratio * (self.turn * point)
    }

    /// The source joint that `joint` of the target follows alone, if there is one.
    pub fn source_of(&self, joint: usize) -> Option<usize> {
        self.joints.get(joint)?.rotation.filter(|rule| rule.blend == 0.0).map(|rule| rule.sources[0])
    }

    /// The target's ankles, whose feet can be locked. For a humanoid, the left and then the right.
    #[doc(hidden)]
    pub fn ankles(&self) -> Vec<usize> {
        self.legs.iter().map(|leg| leg.target[2]).collect()
    }

    /// How what turns `joint` of the target was chosen, if anything turns it.
    pub fn found(&self, joint: usize) -> Option<Found> {
        self.joints.get(joint)?.rotation.map(|rule| rule.found)
    }
}
