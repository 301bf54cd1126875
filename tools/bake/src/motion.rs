//! A source clip as a function of time, and the differences that additive clips store in its place.

use glam::{DQuat, DVec3, DVec4};
use sinew_source::{Clip, ClipKind, Interpolation, Key, Pose, Skeleton, Track, Transform};

use super::channel::{Channel, Kind};

pub(super) struct Motion<'a> {
    pub skeleton: &'a Skeleton,
    pub clip: &'a Clip,
    /// What an additive clip is a difference from.
    pub reference: Option<Pose>,
    /// The reference's chained rotations, if the clip is added in mesh space.
    pub mesh_reference: Option<Vec<DQuat>>,
}

impl<'a> Motion<'a> {
    pub fn new(skeleton: &'a Skeleton, clip: &'a Clip) -> Self {
        let reference = match &clip.kind {
            ClipKind::Pose => None,
            ClipKind::Additive(pose) | ClipKind::MeshAdditive(pose) => Some(normalized(pose.clone())),
        };
        let in_mesh_space = matches!(clip.kind, ClipKind::MeshAdditive(_));
        let mesh_reference = reference.as_ref().filter(|_| in_mesh_space).map(|pose| chained(skeleton, pose));
        Self { skeleton, clip, reference, mesh_reference }
    }

    /// The whole pose at `time`.
    pub fn pose(&self, time: f64) -> Pose {
        normalized(self.clip.sample(self.skeleton, time))
    }

    /// The times of one channel's keys, and whether it curves between them.
    pub fn keys(&self, Channel { kind, index }: Channel) -> (&[f64], bool) {
        fn of<T>(track: &Option<Track<T>>) -> (&[f64], bool) {
            track
                .as_ref()
                .map_or((&[], false), |it| (&it.times, matches!(it.interpolation, Interpolation::Cubic(_))))
        }
        match kind {
            Kind::Rotation => of(&self.clip.joints[index].rotation),
            Kind::Translation => of(&self.clip.joints[index].translation),
            Kind::Scale => of(&self.clip.joints[index].scale),
            Kind::Curve => of(&self.clip.curves[index]),
        }
    }

    /// One channel of the whole pose at `time`.
    pub fn value(&self, Channel { kind, index }: Channel, time: f64) -> DVec4 {
        fn at<T: Key>(track: &Option<Track<T>>, rest: T, time: f64) -> T {
            track.as_ref().map_or(rest, |track| track.sample(time))
        }
        let (tracks, rest) = (|| &self.clip.joints[index], || self.skeleton.joints[index].rest);
        match kind {
            Kind::Rotation => at(&tracks().rotation, rest().rotation, time).normalize().into(),
            Kind::Translation => at(&tracks().translation, rest().translation, time).extend(0.0),
            Kind::Scale => at(&tracks().scale, rest().scale, time).extend(0.0),
            Kind::Curve => DVec4::X * at(&self.clip.curves[index], self.skeleton.curves[index].rest, time),
        }
    }

    /// One channel of what [`to_stored`](Self::to_stored) gives, unless the clip is added in mesh space.
    pub fn local_difference(&self, channel: Channel, value: DVec4) -> DVec4 {
        let Some(base) = self.reference.as_ref().map(|pose| channel.read(pose)) else { return value };
        match channel.kind {
            Kind::Rotation => (DQuat::from_vec4(base).conjugate() * DQuat::from_vec4(value)).into(),
            Kind::Scale => ratio(value.truncate(), base.truncate()).extend(0.0),
            Kind::Translation | Kind::Curve => value - base,
        }
    }

    /// What the pack should hold for `pose`.
    pub fn to_stored(&self, mut pose: Pose) -> Pose {
        let Some(reference) = &self.reference else { return pose };
        let in_mesh = self.mesh_reference.as_ref().map(|base| (chained(self.skeleton, &pose), base));
        for (index, (joint, base)) in pose.joints.iter_mut().zip(&reference.joints).enumerate() {
            joint.translation -= base.translation;
            joint.scale = ratio(joint.scale, base.scale);
            joint.rotation = match &in_mesh {
                Some((model, base)) => model[index] * base[index].conjugate(),
                None => base.rotation.conjugate() * joint.rotation,
            };
        }
        pose.curves.iter_mut().zip(&reference.curves).for_each(|(value, base)| *value -= base);
        pose
    }

    /// The whole pose that `stored` stands for.
    pub fn to_whole(&self, stored: Pose) -> Pose {
        let Some(reference) = &self.reference else { return stored };
        Pose {
            joints: (0..stored.joints.len()).map(|joint| self.whole_joint(&stored, joint)).collect(),
            curves: stored.curves.iter().zip(&reference.curves).map(|(value, base)| value + base).collect(),
        }
    }

    /// One joint of that pose. Like the runtime, this normalizes only what it adds.
    pub fn whole_joint(&self, stored: &Pose, joint: usize) -> Transform {
        let own = stored.joints[joint];
        let Some(reference) = &self.reference else { return own };
        let base = self.mesh_reference.as_ref().map_or(DQuat::IDENTITY, |model| model[joint]);
        Transform {
            translation: own.translation + reference.joints[joint].translation,
            rotation: (self.rotation_space(stored, joint) * own.rotation * base).normalize(),
            scale: own.scale * self.base_scale(joint),
        }
    }

    /// From the space in which a joint's stored rotation turns to its parent's.
    pub fn rotation_space(&self, stored: &Pose, joint: usize) -> DQuat {
        match (&self.reference, &self.mesh_reference, self.skeleton.joints[joint].parent) {
            (_, Some(model), Some(parent)) => (stored.joints[parent].rotation * model[parent]).conjugate(),
            (Some(reference), None, _) => reference.joints[joint].rotation,
            _ => DQuat::IDENTITY,
        }
    }

    /// What a joint's stored scale multiplies.
    pub fn base_scale(&self, joint: usize) -> DVec3 {
        self.reference.as_ref().map_or(DVec3::ONE, |pose| pose.joints[joint].scale)
    }
}

/// Nothing multiplies a reference of 0 into anything else, so its ratio is the one that changes nothing.
fn ratio(scale: DVec3, reference: DVec3) -> DVec3 {
    DVec3::select(reference.abs().cmpgt(DVec3::splat(1e-18)), scale / reference, DVec3::ONE)
}

pub(super) fn normalized(mut pose: Pose) -> Pose {
    pose.joints.iter_mut().for_each(|joint| joint.rotation = joint.rotation.normalize());
    pose
}

fn chained(skeleton: &Skeleton, pose: &Pose) -> Vec<DQuat> {
    let mut model: Vec<DQuat> = Vec::with_capacity(pose.joints.len());
    for (joint, local) in skeleton.joints.iter().zip(&pose.joints) {
        model.push(joint.parent.map_or(local.rotation, |parent| model[parent] * local.rotation));
    }
    model
}
