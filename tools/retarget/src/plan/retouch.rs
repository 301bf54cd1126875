//! Changes to the pose that the target has when the source stands in a T: relaxed fingers, and the user's offsets.

use glam::{DMat3, DQuat, DVec3};

use super::build::Draft;
use super::{Found, JointPlan, RotationRule, TranslationRule};
use crate::JointOffset;
use crate::body::{Body, Part, SIDES};
use crate::figure::{arc, children};

/// How far each joint of a hanging hand's index finger curls, and of its little finger, in degrees.
const CURLS: [[f64; 3]; 2] = [[14.0, 24.0, 14.0], [28.0, 36.0, 18.0]];
const THUMB_CURL: f64 = 12.0;
/// The share of their spread that relaxed fingers lose.
const CLOSING: f64 = 0.7;
/// Where a relaxed left thumb points, with the arm along +X and the palm down.
const THUMB: DVec3 = DVec3::new(0.8, -0.42, 0.43);

impl Draft<'_> {
    pub(super) fn retouch(&self, joints: &mut [JointPlan]) {
        let mut turns: Vec<Option<DQuat>> = vec![None; joints.len()];
        if let Some(body) = self.stances[1].body.as_ref().filter(|_| self.options.align && !self.same_build) {
            SIDES.into_iter().for_each(|side| self.relax_hand(body, side, &mut turns));
        }
        for offset in &self.options.offsets {
            turns[offset.joint] = Some(offset.turn * turns[offset.joint].unwrap_or_default());
            self.shift(offset, &mut joints[offset.joint]);
        }
        let (skeleton, stance) = (self.target.skeleton, &self.stances[1]);
        let whole = |joint: usize| {
            let turn = skeleton.chain(joint).filter_map(|it| turns[it]).reduce(|below, above| above * below);
            turn.map(|turn| stance.facing * turn * stance.facing.conjugate())
        };
        for joint in (0..joints.len()).filter(|&it| turns[it].is_some()) {
            let leader = skeleton.chain(joint).find_map(|it| Some((it, joints[it].rotation?)));
            if let Some((leader, rule)) = leader.filter(|it| it.0 != joint) {
                let between: DQuat = stance.rotations[leader].conjugate() * stance.rotations[joint];
                let offsets: [DQuat; 2] = rule.offsets.map(|offset| offset * between);
                joints[joint].rotation = Some(RotationRule { offsets, found: Found::Posed, ..rule });
            }
        }
        for (joint, plan) in joints.iter_mut().enumerate() {
            if let (Some(rule), Some(turn)) = (&mut plan.rotation, whole(joint)) {
                let own: DQuat = stance.rotations[joint].conjugate() * turn * stance.rotations[joint];
                rule.offsets = rule.offsets.map(|offset| offset * own);
            }
        }
    }

    /// Unless the source moves some finger of that hand.
    fn relax_hand(&self, body: &Body, side: usize, turns: &mut [Option<DQuat>]) {
        let fingers = body.joints.iter().filter_map(|(&role, &joint)| match role {
            (Part::Finger(finger, place), of) if of == side => Some((finger, place, joint)),
            _ => None,
        });
        if fingers.clone().any(|(.., joint)| self.mapping.source(joint).is_some()) {
            return;
        }
        let (stance, flip) = (&self.stances[1], DVec3::new([1.0, -1.0][side], 1.0, 1.0));
        for (finger, place, joint) in fingers.filter(|it| !self.mapping.is_left_out[it.2]) {
            let next =
                body.get(Part::Finger(finger, place + 1), side)
                    .or(children(self.target.skeleton, joint).next());
            let bone = next.map(|it| {
                stance.facing.conjugate() * stance.reach(self.target, joint, self.target.position(it))
            });
            let bone: DVec3 = bone.unwrap_or_default();
            let share: f64 = (finger as f64 - 1.0) / 3.0;
            let curl: f64 = if finger == 0 {
                THUMB_CURL
            } else {
                CURLS[0][place] * (1.0 - share) + CURLS[1][place] * share
            };
            let curl = DQuat::from_rotation_z(-flip.x * curl.to_radians());
            turns[joint] = Some(match (finger, place) {
                (0, 0) => DQuat::IDENTITY.slerp(arc(bone, THUMB * flip), CLOSING),
                (_, 0) => curl * DQuat::IDENTITY.slerp(arc(bone.with_y(0.0), DVec3::X * flip), CLOSING),
                _ => curl,
            });
        }
    }

    fn shift(&self, &JointOffset { joint, shift, .. }: &JointOffset, plan: &mut JointPlan) {
        let (stance, own) = (&self.stances[1], &self.target.skeleton.joints[joint]);
        let in_model: DVec3 = stance.facing * shift;
        let local: DVec3 = stance.axes(self.target, own.parent).inverse() * in_model;
        match &mut plan.translation {
            _ if shift == DVec3::ZERO || !local.is_finite() => {}
            Some(TranslationRule::Model { offset, .. }) => *offset += in_model,
            Some(TranslationRule::Local { offset, .. }) => *offset += local,
            None => {
                let (source, offset) = (self.source_pelvis, own.rest.translation + local);
                plan.translation = Some(TranslationRule::Local { source, matrix: DMat3::ZERO, offset });
            }
        }
    }
}
