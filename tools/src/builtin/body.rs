//! An animator's controls for the humanoid, and the joint transforms that follow from them.
//! Angles are in degrees.

use glam::{DMat3, DQuat, DVec3};

use super::maths::{Side, pitch, roll, turn, yaw};
use super::skeleton::{BALL, FINGERS, HEEL, HIP_SOCKET, HIPS, SHIN, THIGH, TOES};
use crate::source::{Skeleton, Transform};

/// One moment of a clip.
pub(super) struct Body {
    /// How far the hips are from their rest position.
    pub(super) shift: DVec3,
    /// Pitch, yaw and roll, each relative to the ground.
    pub(super) pelvis: DVec3,
    pub(super) chest: DVec3,
    pub(super) head: DVec3,
    /// Left, then right, but both described as left ones.
    pub(super) arms: [Arm; 2],
    pub(super) feet: [Foot; 2],
}

#[derive(Clone, Copy, Default)]
pub(super) struct Arm {
    pub(super) shrug: f64,
    /// Forward from hanging straight down.
    pub(super) swing: f64,
    /// Sideways from hanging straight down.
    pub(super) spread: f64,
    /// About the upper arm; positive turns a bent forearm outward.
    pub(super) twist: f64,
    pub(super) elbow: f64,
    /// Towards the thumb.
    pub(super) wrist: f64,
    /// The bend of each finger joint.
    pub(super) grip: f64,
}

#[derive(Clone, Copy)]
pub(super) struct Foot {
    pub(super) ankle: DVec3,
    /// Positive raises the heel.
    pub(super) pitch: f64,
    pub(super) toe_out: f64,
    /// Upward, relative to the foot.
    pub(super) toe_bend: f64,
}

impl Body {
    /// A local transform for each joint of the humanoid.
    pub(super) fn pose(&self, skeleton: &Skeleton) -> Vec<Transform> {
        let mut pose: Vec<Transform> = skeleton.joints.iter().map(|joint| joint.rest).collect();
        pose[0].translation += self.shift;
        let mut set = |name: &str, rotation: DQuat| {
            let joint: usize = skeleton.find_joint(name).expect("the humanoid has this joint");
            pose[joint].rotation = if rotation.w < 0.0 { -rotation } else { rotation };
        };
        self.pose_trunk(&mut set);
        for side in Side::BOTH {
            let mut set = |name: &str, left: DQuat| set(&side.name(name), side.rotation(left));
            self.arms[side as usize].pose(&mut set);
            let (hips, pelvis) = (side.point(HIPS + self.shift), side.rotation(turn(self.pelvis)));
            self.feet[side as usize].pose_leg(hips + pelvis * HIP_SOCKET, pelvis, &mut set);
        }
        pose
    }

    fn pose_trunk(&self, set: &mut impl FnMut(&str, DQuat)) {
        let trunk = [
            ("Hips", self.pelvis),
            ("Spine", self.pelvis.lerp(self.chest, 0.3)),
            ("Spine1", self.pelvis.lerp(self.chest, 0.7)),
            ("Spine2", self.chest),
            ("Neck", self.chest.lerp(self.head, 0.5)),
            ("Head", self.head),
        ];
        set_chain(DQuat::IDENTITY, trunk.map(|(name, angles)| (name, turn(angles))), set);
    }
}

/// Sets each joint of a chain from its rotation relative to the ground.
fn set_chain<const N: usize>(
    mut parent: DQuat,
    chain: [(&str, DQuat); N],
    set: &mut impl FnMut(&str, DQuat),
) {
    for (name, rotation) in chain {
        set(name, parent.conjugate() * rotation);
        parent = rotation;
    }
}

impl Arm {
    fn pose(&self, set: &mut impl FnMut(&str, DQuat)) {
        let shoulder: DQuat = yaw(-0.15 * self.swing) * roll(self.shrug - 5.0);
        let upper: DQuat = pitch(-self.swing) * roll(self.spread - 90.0) * pitch(-self.twist);
        set_chain(DQuat::IDENTITY, [("Shoulder", shoulder), ("Arm", upper)], set);
        set("ForeArm", yaw(-self.elbow));
        set("Hand", yaw(-self.wrist) * roll(-0.2 * self.grip));
        for (index, (finger, ..)) in (0..).zip(FINGERS) {
            // A relaxed hand curls more towards the little finger.
            let bend: DQuat = match index {
                0 => yaw(0.35 * self.grip) * roll(-0.3 * self.grip),
                _ => roll(-self.grip * (0.7 + 0.12 * f64::from(index))),
            };
            (1..=3).for_each(|number| set(&format!("Hand{finger}{number}"), bend));
        }
    }
}

impl Foot {
    pub(super) fn rotation(&self) -> DQuat {
        yaw(self.toe_out) * pitch(self.pitch)
    }

    /// Of the sole's lowest point: the heel, or under the tips of the toes.
    pub(super) fn height(&self) -> f64 {
        let toes: DVec3 = BALL + pitch(-self.toe_bend) * TOES.with_y(HEEL.y - BALL.y);
        self.ankle.y + (self.rotation() * HEEL).y.min((self.rotation() * toes).y)
    }

    /// Two-bone IK by the law of cosines, with the knee over the toes.
    fn pose_leg(&self, socket: DVec3, pelvis: DQuat, set: &mut impl FnMut(&str, DQuat)) {
        let down: DVec3 = (self.ankle - socket).normalize();
        let reach: f64 = self.ankle.distance(socket).min(THIGH + SHIN);
        let hinge: DVec3 = (yaw(self.toe_out) * DVec3::X).reject_from_normalized(down).normalize();
        let along: f64 = (reach * reach + THIGH * THIGH - SHIN * SHIN) / (2.0 * reach);
        let knee: DVec3 = down * along + down.cross(hinge) * (THIGH * THIGH - along * along).max(0.0).sqrt();
        let aim = |bone: DVec3| {
            let up: DVec3 = -bone.normalize();
            DQuat::from_mat3(&DMat3::from_cols(hinge, up, hinge.cross(up)))
        };
        let leg = [("UpLeg", aim(knee)), ("Leg", aim(down * reach - knee)), ("Foot", self.rotation())];
        set_chain(pelvis, leg, set);
        set("ToeBase", pitch(-self.toe_bend));
    }
}
