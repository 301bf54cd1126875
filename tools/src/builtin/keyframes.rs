//! Clips from a few key poses. Places are in metres from where the clip starts, and angles are in degrees.

use glam::{DVec2, DVec3, DVec4, dvec2, dvec3};

use super::body::{Arm, Body, Foot};
use super::maths::{Side, pitch};
use super::skeleton::HIPS;
use super::{KEYS_PER_SECOND, keyed};
use crate::source::{Clip, Skeleton, Track};

/// The height of the wrist of a fist that rests on the floor.
const PROPPED_WRIST: f64 = 0.1;

/// One key pose. Limbs are left, then right, and both are described as left ones.
#[derive(Clone, Copy)]
pub(super) struct Keyframe {
    pub(super) time: f64,
    /// How far forward the root has travelled.
    pub(super) travel: f64,
    /// Their height, and how far forward they are.
    pub(super) hips: [f64; 2],
    /// Pitch and yaw of the pelvis, the chest and the head.
    pub(super) trunk: [[f64; 2]; 3],
    /// Swing, spread, twist, elbow and grip.
    pub(super) arms: [[f64; 5]; 2],
    /// The ankle's height, how far forward it is, and the foot's pitch.
    pub(super) feet: [[f64; 3]; 2],
    /// From 0 to 1, how much the fists rest on the floor, and how far forward they do.
    pub(super) prop: [f64; 2],
}

pub(super) fn clip(name: &str, skeleton: &Skeleton, keys: &[Keyframe]) -> Clip {
    let frames = (keys[keys.len() - 1].time * KEYS_PER_SECOND).round() as u32;
    let moments = Vec::from_iter((0..=frames).map(|frame| between(keys, f64::from(frame) / KEYS_PER_SECOND)));
    let mut clip: Clip = keyed(name, skeleton, moments.iter().map(|moment| moment.body(skeleton)));
    if keys.iter().any(|key| key.travel != 0.0) {
        let times: Vec<f64> = moments.iter().map(|moment| moment.time).collect();
        let places: Vec<DVec4> = moments.iter().map(|moment| DVec4::Z * moment.travel).collect();
        clip.motion.root = Some(Track::linear(&times[..], places));
    }
    clip
}

fn between(keys: &[Keyframe], time: f64) -> Keyframe {
    use std::array::from_fn;
    let at = |number: &dyn Fn(&Keyframe) -> f64| monotone_cubic(keys, time, number);
    Keyframe {
        time,
        travel: at(&|key| key.travel),
        hips: from_fn(|item| at(&|key| key.hips[item])),
        trunk: from_fn(|part| from_fn(|item| at(&|key| key.trunk[part][item]))),
        arms: from_fn(|side| from_fn(|item| at(&|key| key.arms[side][item]))),
        feet: from_fn(|side| from_fn(|item| at(&|key| key.feet[side][item]))),
        prop: from_fn(|item| at(&|key| key.prop[item])),
    }
}

/// It never overshoots, so a foot that two keys put on one spot stays there.
fn monotone_cubic(keys: &[Keyframe], time: f64, number: &dyn Fn(&Keyframe) -> f64) -> f64 {
    let rate = |from: usize| {
        (number(&keys[from + 1]) - number(&keys[from])) / (keys[from + 1].time - keys[from].time)
    };
    let slope = |key: usize| {
        let (before, after) =
            if key == 0 || key + 1 == keys.len() { (0.0, 0.0) } else { (rate(key - 1), rate(key)) };
        if before * after > 0.0 { 2.0 * before * after / (before + after) } else { 0.0 }
    };
    let from: usize = keys.partition_point(|key| key.time <= time).clamp(1, keys.len() - 1) - 1;
    let span: f64 = keys[from + 1].time - keys[from].time;
    let t: f64 = ((time - keys[from].time) / span).min(1.0);
    let bulge: f64 = (slope(from) * (1.0 - t) - slope(from + 1) * t) * t * (1.0 - t);
    number(&keys[from]) + span * (rate(from) * t * t * (3.0 - 2.0 * t) + bulge)
}

impl Keyframe {
    fn body(&self, skeleton: &Skeleton) -> Body {
        let [pelvis, chest, head] = self.trunk.map(|[pitch, yaw]| dvec3(pitch, yaw, 0.0));
        let arm = |[swing, spread, twist, elbow, grip]: [f64; 5]| Arm {
            swing,
            spread,
            twist,
            elbow,
            grip,
            ..Arm::default()
        };
        let shift: DVec3 = dvec3(0.0, self.hips[0], self.hips[1] - self.travel) - HIPS;
        let mut body = Body {
            shift,
            pelvis,
            chest,
            head,
            arms: self.arms.map(arm),
            feet: self.feet.map(|it| self.foot(it)),
        };
        if self.prop[0] > 0.0 {
            self.prop_up(&mut body, skeleton);
        }
        body
    }

    /// Toes bend only as far as the floor makes them, and the foot is kept above it.
    fn foot(&self, [height, forward, pitch]: [f64; 3]) -> Foot {
        let foot =
            Foot { ankle: dvec3(0.125, height, forward - self.travel), pitch, toe_out: 10.0, toe_bend: 0.0 };
        let pressed: f64 = (-foot.height() / 0.02).clamp(0.0, 1.0);
        let foot = Foot { toe_bend: pressed * pitch.clamp(0.0, 70.0), ..foot };
        Foot { ankle: foot.ankle - DVec3::Y * foot.height().min(0.0), ..foot }
    }

    /// Two-bone IK in the plane that divides left from right.
    fn prop_up(&self, body: &mut Body, skeleton: &Skeleton) {
        let model = skeleton.local_to_model(&body.pose(skeleton));
        for side in Side::BOTH {
            let place = |name: &str| {
                model[skeleton.find_joint(&side.name(name)).expect("the humanoid has this joint")].translation
            };
            let arm: &mut Arm = &mut body.arms[side as usize];
            let upper: f64 = place("Arm").distance(place("ForeArm")) * libm::cos(arm.spread.to_radians());
            let lower: f64 = place("ForeArm").distance(place("Hand"));
            let wrist: DVec3 = dvec3(0.0, PROPPED_WRIST, self.prop[1] - self.travel);
            let in_chest: DVec3 = pitch(-body.chest.x) * (wrist - place("Arm"));
            let reach: DVec2 = dvec2(-in_chest.y, in_chest.z);
            let cosine: f64 =
                (reach.length_squared() - upper * upper - lower * lower) / (2.0 * upper * lower);
            let elbow: f64 = libm::acos(cosine.clamp(-1.0, 0.99));
            let swing: f64 = libm::atan2(reach.y, reach.x)
                - libm::atan2(lower * libm::sin(elbow), upper + lower * libm::cos(elbow));
            arm.swing += (swing.to_degrees() - arm.swing) * self.prop[0];
            arm.elbow += (elbow.to_degrees() - arm.elbow) * self.prop[0];
            arm.twist *= 1.0 - self.prop[0];
        }
    }
}
