//! Two-bone IK.

use glam::{DQuat, DVec3};

use crate::figure::{Figure, arc};
use crate::stance::Stance;
use crate::{Leg, Plan};

/// How far a limb is stretched, as a share of its length. Nearer to straight, the knee would snap.
const STRAIGHTEST: f64 = 0.995;

#[derive(Clone, Copy)]
pub(super) struct Limb {
    pub joints: [usize; 3],
    /// In the space of the top joint's model rotation.
    hinge: DVec3,
}

/// The way that an arm points in the common pose.
pub(super) const OUT: [DVec3; 2] = [DVec3::X, DVec3::NEG_X];

impl Limb {
    pub fn leg(leg: &Leg) -> Self {
        Self { joints: leg.target, hinge: leg.hinge }
    }

    pub fn arm(stance: &Stance, side: usize) -> Option<Self> {
        let joints: [usize; 3] = stance.body.as_ref()?.arm(side)?;
        let hinge: DVec3 =
            stance.rotations[joints[0]].conjugate() * stance.facing * OUT[side].cross(DVec3::Z);
        Some(Self { joints, hinge })
    }

    /// The furthest that its end may be from its top: nearly straight, or as straight as it is.
    pub fn reach(&self, figure: &Figure) -> f64 {
        (STRAIGHTEST * figure.length(self.joints)).max(figure.distance(self.joints[0], self.joints[2]))
    }

    /// Puts the end on `goal`, or as near as it reaches, and leaves its model rotation as it is.
    pub fn place(&self, plan: &Plan, figure: &mut Figure, goal: DVec3) {
        let [top, middle, end] = self.joints;
        let [start, joint, tip] = self.joints.map(|joint| figure.position(joint));
        let (upper, lower, held) = (joint - start, tip - joint, figure.rotation(end));
        let distance: f64 = goal.distance(start).min(self.reach(figure));
        // A straight limb has no plane of its own, and the hinge gives it one.
        let bend: DVec3 = upper.normalize_or_zero().cross(lower.normalize_or_zero());
        let Some(axis) = (bend + 0.3 * (figure.rotation(top) * self.hinge)).try_normalize() else { return };
        // With the lower bone turned by an angle, its dot product with the upper is a sinusoid of that angle.
        let fixed: f64 = upper.dot(axis) * lower.dot(axis);
        let (cosine, sine) = (upper.dot(lower) - fixed, upper.dot(axis.cross(lower)));
        let wanted: f64 =
            0.5 * (distance * distance - upper.length_squared() - lower.length_squared()) - fixed;
        let angle: f64 = sine.atan2(cosine) + (wanted / sine.hypot(cosine)).clamp(-0.98, 1.0).acos();
        let fold = DQuat::from_axis_angle(axis, angle);
        let swing: DQuat = arc(upper + fold * lower, goal - start);
        let folded: DQuat = swing * fold * figure.rotation(middle);
        figure.set_rotation(top, swing * figure.rotation(top));
        figure.set_rotation(middle, folded);
        figure.set_rotation(end, held);
        plan.attach(figure);
    }

    /// Swings the limb so that its middle joint moves toward `goal`, and leaves the end's model rotation.
    pub fn swing(&self, plan: &Plan, figure: &mut Figure, goal: DVec3) {
        let [top, middle, end] = self.joints;
        let (start, held) = (figure.position(top), figure.rotation(end));
        figure.set_rotation(top, arc(figure.position(middle) - start, goal - start) * figure.rotation(top));
        figure.set_rotation(end, held);
        plan.attach(figure);
    }
}
