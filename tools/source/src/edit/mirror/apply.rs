//! Mirroring poses and clips.

use glam::{DQuat, DVec3};

use super::{Mirror, MirrorJoint};
use crate::edit::opposite_name;
use crate::{Clip, ClipKind, JointTracks, Key, Motion, Pose, Skeleton, Track, Transform};

/// Nearer than this to its rest value, a channel needs no track.
const AT_REST: f64 = 1e-12;

impl MirrorJoint {
    pub(super) fn unchanged(joint: usize) -> Self {
        Self {
            partner: joint,
            before: DQuat::IDENTITY,
            after: DQuat::IDENTITY,
            translation_sign: 1.0,
            translation_offset: DVec3::ZERO,
            scale_axes: [0, 1, 2],
            scale_factor: DVec3::ONE,
        }
    }

    /// The joint's local transform, given its partner's.
    pub(crate) fn transform(&self, partner: Transform) -> Transform {
        Transform {
            translation: self.direction(partner.translation) + self.translation_offset,
            rotation: self.rotation(partner.rotation),
            scale: self.scale(partner.scale),
        }
    }

    fn direction(&self, direction: DVec3) -> DVec3 {
        self.translation_sign * (self.before * direction)
    }

    fn rotation(&self, rotation: DQuat) -> DQuat {
        self.before * rotation * self.after
    }

    fn scale(&self, scale: DVec3) -> DVec3 {
        DVec3::from_array(self.scale_axes.map(|axis| scale[axis])) * self.scale_factor
    }

    /// What the partner leaves at rest is `still` here, which needs a track unless it is `rest` too.
    fn tracks(&self, partner: &JointTracks, still: Transform, rest: Transform) -> JointTracks {
        let mut translation = mapped(&partner.translation, |key| self.direction(key));
        translation
            .iter_mut()
            .flat_map(|track| &mut track.values)
            .for_each(|key| *key += self.translation_offset);
        let moved =
            |still: DVec3, rest: DVec3| (!still.abs_diff_eq(rest, AT_REST)).then(|| Track::constant(still));
        let turned: bool = (still.rotation * rest.rotation.conjugate()).xyz().length() > AT_REST;
        JointTracks {
            translation: translation.or_else(|| moved(still.translation, rest.translation)),
            rotation: mapped(&partner.rotation, |key| self.rotation(key))
                .or_else(|| turned.then(|| Track::constant(still.rotation))),
            scale: mapped(&partner.scale, |key| self.scale(key)).or_else(|| moved(still.scale, rest.scale)),
        }
    }
}

fn mapped<T: Key>(track: &Option<Track<T>>, change: impl Fn(T) -> T) -> Option<Track<T>> {
    let mut track: Track<T> = track.clone()?;
    track.map_linear(change);
    Some(track)
}

impl Mirror {
    /// The mirror image of `pose`.
    pub fn pose(&self, pose: &Pose) -> Pose {
        Pose {
            joints: self.joints.iter().map(|joint| joint.transform(pose.joints[joint.partner])).collect(),
            curves: self.curves.iter().map(|&partner| pose.curves[partner]).collect(),
        }
    }

    /// The mirror image of `clip`, with its root motion and contacts. Events and markers that are
    /// named for a side, or after a joint, get the other side's name.
    pub fn clip(&self, skeleton: &Skeleton, clip: &Clip) -> Clip {
        let still: Pose = self.pose(&skeleton.rest_pose());
        let joints = self.joints.iter().zip(&skeleton.joints).zip(&still.joints);
        let joints = joints
            .map(|((mirror, joint), &still)| mirror.tracks(&clip.joints[mirror.partner], still, joint.rest));
        let curves =
            self.curves.iter().zip(&skeleton.curves).zip(&still.curves).map(|((&partner, curve), &still)| {
                clip.curves[partner].clone().or_else(|| (still != curve.rest).then(|| Track::constant(still)))
            });
        Clip {
            name: clip.name.clone(),
            kind: match &clip.kind {
                ClipKind::Pose => ClipKind::Pose,
                ClipKind::Additive(reference) => ClipKind::Additive(self.pose(reference)),
                ClipKind::MeshAdditive(reference) => ClipKind::MeshAdditive(self.pose(reference)),
            },
            joints: joints.collect(),
            curves: curves.collect(),
            motion: self.motion(skeleton, clip.motion.clone()),
            ..*clip
        }
    }

    fn motion(&self, skeleton: &Skeleton, mut motion: Motion) -> Motion {
        let flip: DVec3 = DVec3::ONE - 2.0 * DVec3::AXES[self.axis];
        // A turn about Y keeps its sense only in a mirror that faces along Y.
        motion.root = mapped(&motion.root, |key| key * flip.extend(-flip.y));
        motion.velocity = motion.velocity.map(|velocity| velocity * flip);
        motion.contacts.iter_mut().for_each(|contact| contact.joint = self.joints[contact.joint].partner);
        for event in motion.events.iter_mut().chain(&mut motion.markers) {
            event.name = self.event_name(skeleton, &event.name);
        }
        motion
    }

    /// What an event or a marker is called on the other side. One named after a joint follows that joint.
    pub fn event_name(&self, skeleton: &Skeleton, name: &str) -> String {
        let partner = skeleton.find_joint(name).map(|joint| &skeleton.joints[self.joints[joint].partner]);
        partner.map(|joint| joint.name.clone()).or_else(|| opposite_name(name)).unwrap_or_else(|| name.into())
    }
}
