//! The humanoid's proportions, in metres. No joint is rotated at rest.

use glam::{DVec3, dvec3};

use super::maths::Side;
use crate::source::{Joint, Skeleton, Transform};

pub(super) const HIPS: DVec3 = dvec3(0.0, 0.98, 0.0);
/// From the hips to the top of the left thigh.
pub(super) const HIP_SOCKET: DVec3 = dvec3(0.095, -0.06, 0.0);
pub(super) const THIGH: f64 = 0.43;
pub(super) const SHIN: f64 = 0.41;
pub(super) const ANKLE_HEIGHT: f64 = 0.08;
/// From the ankle to the two points that a foot rolls over.
pub(super) const HEEL: DVec3 = dvec3(0.0, -ANKLE_HEIGHT, -0.05);
pub(super) const BALL: DVec3 = dvec3(0.0, -0.06, 0.13);
pub(super) const TOES: DVec3 = dvec3(0.0, 0.0, 0.07);

const SPINE: [(&str, DVec3); 4] = [
    ("Hips", HIPS),
    ("Spine", dvec3(0.0, 0.10, 0.005)),
    ("Spine1", dvec3(0.0, 0.12, -0.005)),
    ("Spine2", dvec3(0.0, 0.14, -0.012)),
];
const NECK: [(&str, DVec3); 2] = [("Neck", dvec3(0.0, 0.15, -0.005)), ("Head", dvec3(0.0, 0.09, 0.022))];
const ARM: [(&str, DVec3); 4] = [
    ("Shoulder", dvec3(0.045, 0.11, 0.005)),
    ("Arm", dvec3(0.14, -0.01, -0.005)),
    ("ForeArm", dvec3(0.29, 0.0, 0.0)),
    ("Hand", dvec3(0.255, 0.0, 0.0)),
];
const LEG: [(&str, DVec3); 5] = [
    ("UpLeg", HIP_SOCKET),
    ("Leg", dvec3(0.0, -THIGH, 0.0)),
    ("Foot", dvec3(0.0, -SHIN, 0.0)),
    ("ToeBase", BALL),
    ("Toe_End", TOES),
];

/// Each finger's name, its knuckle from the wrist, and its first bone.
pub(super) const FINGERS: [(&str, DVec3, DVec3); 5] = [
    ("Thumb", dvec3(0.025, -0.01, 0.025), dvec3(0.03, -0.008, 0.024)),
    ("Index", dvec3(0.09, 0.0, 0.029), dvec3(0.039, 0.0, 0.005)),
    ("Middle", dvec3(0.093, 0.002, 0.007), dvec3(0.043, 0.0, 0.0)),
    ("Ring", dvec3(0.088, 0.0, -0.014), dvec3(0.04, 0.0, -0.004)),
    ("Pinky", dvec3(0.08, -0.004, -0.033), dvec3(0.031, 0.0, -0.008)),
];

pub(super) fn humanoid() -> Skeleton {
    let mut joints: Vec<Joint> = Vec::new();
    let mut chain = |mut parent: Option<usize>, side: Option<Side>, links: &[(&str, DVec3)]| {
        for &(name, offset) in links {
            let (name, translation) =
                side.map_or((name.into(), offset), |side| (side.name(name), side.point(offset)));
            joints.push(Joint::new(name, parent, Transform { translation, ..Transform::IDENTITY }));
            parent = Some(joints.len() - 1);
        }
        parent
    };
    let chest = chain(None, None, &SPINE);
    let head = chain(chest, None, &NECK);
    chain(head, None, &[("HeadTop_End", dvec3(0.0, 0.2, 0.02))]);
    for side in Side::BOTH.map(Some) {
        chain(head, side, &[("Eye", dvec3(0.032, 0.085, 0.085))]);
    }
    for side in Side::BOTH.map(Some) {
        let hand = chain(chest, side, &ARM);
        for (finger, knuckle, bone) in FINGERS {
            let [a, b, c, d] = [1, 2, 3, 4].map(|number| format!("Hand{finger}{number}"));
            chain(hand, side, &[(&a, knuckle), (&b, bone), (&c, bone * 0.7), (&d, bone * 0.6)]);
        }
    }
    for side in Side::BOTH.map(Some) {
        chain(Some(0), side, &LEG);
    }
    Skeleton::new(joints)
}
