//! How far each kind of joint bends.

use glam::{DQuat, DVec3};

use super::anatomy::{Anatomy, Role};
use super::{Constraint, ConstraintKind};

/// In degrees: how far a knee or an elbow bends, and the bend at rest that shows which way it does.
const FULL_BEND: f64 = 135.0;
const CLEAR_BEND: f64 = 12.0;

/// A joint at rest. The directions are of unit length.
pub(super) struct Bend {
    /// Of the part that it hangs from, and of its own.
    pub(super) above: DVec3,
    pub(super) bone: DVec3,
    /// Away from the middle of the body.
    pub(super) outward: DVec3,
}

/// In degrees from `neutral`.
struct Ball {
    neutral: DVec3,
    /// A direction, and how far it swings away from that and toward it.
    main: (DVec3, [f64; 2]),
    /// The same for a direction at right angles.
    other: (DVec3, [f64; 2]),
    twist: f64,
}

/// Gives `constraint` the kind, the frames and the limits of a joint with this `role`.
pub(super) fn limit(constraint: &mut Constraint, role: Role, bend: &Bend, anatomy: &Anatomy) {
    let (&Bend { bone, outward, .. }, forward) = (bend, anatomy.forward);
    let belly: DVec3 = if anatomy.is_upright { forward } else { DVec3::NEG_Y };
    let ball = |main: (DVec3, [f64; 2]), side: f64, twist: f64| Ball {
        neutral: bone,
        main,
        other: (outward, [side; 2]),
        twist,
    };
    let ball: Ball = match role {
        Role::Forearm => return pin(constraint, bend, bend.above.cross(forward), true),
        Role::Shin => return pin(constraint, bend, forward.cross(bend.above), false),
        Role::Shank => {
            let backward: DVec3 = forward.cross(DVec3::NEG_Y);
            let is_forward: bool = bend.above.cross(bone).dot(backward) < -libm::sin(CLEAR_BEND.to_radians());
            return pin(constraint, bend, if is_forward { -backward } else { backward }, false);
        }
        Role::Stray => return constraint.kind = ConstraintKind::Fixed,
        Role::Pelvis | Role::Trunk if anatomy.is_upright => ball((belly, [15.0, 30.0]), 18.0, 20.0),
        Role::Pelvis | Role::Trunk => ball((belly, [10.0, 15.0]), 15.0, 10.0),
        Role::Neck => ball((belly, [25.0, 35.0]), 30.0, 15.0),
        Role::Head if anatomy.is_upright => ball((belly, [35.0, 40.0]), 30.0, 50.0),
        Role::Head => ball((belly, [30.0, 30.0]), 25.0, 20.0),
        Role::Tail | Role::Extra => ball((belly, [40.0, 40.0]), 40.0, 20.0),
        Role::Foot => ball((DVec3::Y, [35.0, 20.0]), 15.0, 15.0),
        Role::Haunch => Ball { other: (outward, [15.0, 30.0]), ..ball((forward, [50.0, 50.0]), 0.0, 15.0) },
        Role::Thigh => Ball {
            neutral: DVec3::NEG_Y,
            main: (forward, [20.0, 100.0]),
            other: (outward, [15.0, 45.0]),
            twist: 35.0,
        },
        Role::UpperArm => Ball {
            neutral: (0.8 * outward - 0.45 * DVec3::Y + 0.4 * forward).normalize(),
            main: (DVec3::Y, [70.0, 95.0]),
            other: (forward, [75.0, 75.0]),
            twist: 70.0,
        },
    };
    let neutral: DQuat = Constraint::frame(ball.neutral, ball.main.0);
    let ([away, toward], [back, on]) = (ball.main.1, ball.other.1);
    // A swing about Y goes toward -Z.
    let about_y: [f64; 2] =
        if (neutral * DVec3::Z).dot(ball.other.0) > 0.0 { [-on, back] } else { [-back, on] };
    constraint.frames = [neutral, DQuat::from_rotation_arc(ball.neutral, bone) * neutral];
    constraint.swing = Some([about_y, [-away, toward]].map(|range| range.map(f64::to_radians)));
    constraint.range = Some([-ball.twist, ball.twist].map(f64::to_radians));
}

/// It bends about `axis`, from straight. With `trusts_rest`, a clear bend at rest gives the axis instead.
fn pin(constraint: &mut Constraint, bend: &Bend, axis: DVec3, trusts_rest: bool) {
    let plane: DVec3 = bend.above.cross(bend.bone);
    let is_clear: bool = plane.length() > libm::sin(2.0 * CLEAR_BEND.to_radians());
    let axis: DVec3 = if trusts_rest && is_clear { plane } else { axis }.normalize_or(bend.outward);
    let bent: f64 = libm::atan2(plane.dot(axis), bend.above.dot(bend.bone));
    constraint.kind = ConstraintKind::Pin;
    constraint.frames = [Constraint::frame(axis, bend.bone); 2];
    constraint.range = Some([-bent, FULL_BEND.to_radians() - bent]);
}
