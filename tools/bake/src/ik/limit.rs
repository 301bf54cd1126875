//! Stores a limit about the middle of its range, which makes both of its ends one comparison.

use glam::{DQuat, DVec3};
use sinew_formats::records::LimitRecord;
use sinew_source::ik::{Limit, LimitKind};

use super::{BakedIk, floats, half_angle};

impl BakedIk<'_> {
    pub(super) fn limit(&self, limit: &Limit) -> LimitRecord {
        let (rest, [low, high]) = (self.skeleton.joints[limit.joint].rest, limit.range);
        let (middle, half) = (f64::midpoint(low, high), (high - low) / 2.0);
        let (axis, direction) = (self.turn_axis(limit), self.in_parent(limit.joint, limit.axis.normalize()));
        let (sine, cosine) = libm::sincos(middle / 2.0);
        let twist = DQuat::from_vec4((axis * sine).extend(cosine));
        let (kind, cone, swing) = match limit.kind {
            LimitKind::Hinge => (LimitRecord::HINGE, 0.0, DQuat::IDENTITY),
            LimitKind::Prismatic => (LimitRecord::PRISMATIC, 0.0, DQuat::IDENTITY),
            LimitKind::Ball { cone, toward } => {
                let toward: DVec3 = toward.map_or(direction, |toward| self.in_parent(limit.joint, toward));
                (LimitRecord::BALL, cone, DQuat::from_rotation_arc(direction.normalize(), toward.normalize()))
            }
        };
        let slides: bool = kind == LimitRecord::PRISMATIC;
        LimitRecord {
            joint: limit.joint as u32,
            kind,
            clamp: limit.clamp.into(),
            axis: floats(rest.rotation.normalize().inverse() * axis),
            parent_axis: floats(if slides { direction.normalize() } else { swing * axis }),
            rotation: (swing * twist * rest.rotation).normalize().as_quat().to_array(),
            translation: floats(rest.translation + if slides { direction * middle } else { DVec3::ZERO }),
            twist: half_angle(if slides { 0.0 } else { half }),
            cone: half_angle(cone),
            travel: if slides { (half * direction.length()) as f32 } else { 0.0 },
        }
    }

    /// In the joint's parent's space, and turned round under a mirror, so that angles mean what they
    /// do in model space.
    pub(super) fn turn_axis(&self, limit: &Limit) -> DVec3 {
        let parent: Option<usize> = self.skeleton.joints[limit.joint].parent;
        let mirrored: bool = parent.is_some_and(|parent| self.model[parent].matrix3.determinant() < 0.0);
        self.in_parent(limit.joint, limit.axis.normalize()).normalize() * if mirrored { -1.0 } else { 1.0 }
    }
}
