//! Walking and running on the spot, as on a treadmill. Phase 0 is the left heel's landing.

use glam::{DVec3, dvec3};

use super::KEYS_PER_SECOND;
use super::body::{Arm, Body, Foot};
use super::maths::{cosine, ease, ramp, sine, yaw};
use super::skeleton::{ANKLE_HEIGHT, BALL, HEEL};

const TOE_OUT: f64 = 5.0;
/// The least height of the sole in mid-swing.
const CLEARANCE: f64 = 0.015;

/// Lengths are in metres and angles in degrees. A pair is a mean and a swing about it.
pub(super) struct Gait {
    pub(super) frames: f64,
    pub(super) speed: f64,
    /// The part of the cycle that each foot spends on the ground. Under a half, there is flight.
    pub(super) stance: f64,
    /// Where the ankle would be if the foot landed flat.
    landing: DVec3,
    landing_pitch: f64,
    /// How far into the stance the heel starts to rise, and the pitch at which the toes leave.
    heel_off: f64,
    leaving_pitch: f64,
    /// How high the foot is carried, and how far the toes then droop.
    lift: f64,
    droop: f64,
    /// How far the hips are lowered, and the phase at which they are lowest.
    crouch: (f64, f64),
    lowest: f64,
    sway: f64,
    lean: f64,
    hip_turn: f64,
    chest_turn: f64,
    arm_swing: (f64, f64),
    elbow: (f64, f64),
    grip: f64,
}

pub(super) const WALK: Gait = Gait {
    frames: 32.0,
    speed: 1.25,
    stance: 0.6,
    landing: dvec3(0.075, ANKLE_HEIGHT, 0.3),
    landing_pitch: -18.0,
    heel_off: 0.5,
    leaving_pitch: 55.0,
    lift: 0.025,
    droop: 0.0,
    crouch: (0.028, 0.016),
    lowest: 0.03,
    sway: 0.022,
    lean: 3.0,
    hip_turn: 6.0,
    chest_turn: 5.0,
    arm_swing: (-4.0, 19.0),
    elbow: (24.0, 12.0),
    grip: 18.0,
};

pub(super) const RUN: Gait = Gait {
    frames: 22.0,
    speed: 3.3,
    stance: 0.32,
    landing: dvec3(0.055, ANKLE_HEIGHT, 0.26),
    landing_pitch: -9.0,
    heel_off: 0.35,
    leaving_pitch: 56.0,
    lift: 0.3,
    droop: 45.0,
    crouch: (0.055, 0.035),
    lowest: 0.15,
    sway: 0.01,
    lean: 11.0,
    hip_turn: 8.0,
    chest_turn: 13.0,
    arm_swing: (-10.0, 36.0),
    elbow: (88.0, 16.0),
    grip: 58.0,
};

impl Gait {
    /// With `stride` times as long a stride. At 0 it steps on the spot.
    pub(super) fn paced(&self, stride: f64) -> Self {
        let vigour: f64 = 0.15 + 0.85 * stride;
        Self {
            speed: self.speed * stride,
            landing: dvec3(self.landing.x + 0.03 * (1.0 - stride), self.landing.y, self.landing.z * stride),
            landing_pitch: self.landing_pitch * stride,
            leaving_pitch: self.leaving_pitch * vigour,
            lift: self.lift + 0.03 * (1.0 - stride),
            crouch: (self.crouch.0, self.crouch.1 * vigour),
            hip_turn: self.hip_turn * stride,
            chest_turn: self.chest_turn * stride,
            arm_swing: (self.arm_swing.0, self.arm_swing.1 * vigour),
            elbow: (self.elbow.0, self.elbow.1 * vigour),
            ..*self
        }
    }

    /// This `share` of the way to another gait.
    pub(super) fn toward(&self, other: &Self, share: f64) -> Self {
        let mix = |of: fn(&Self) -> f64| of(self) + (of(other) - of(self)) * share;
        Self {
            frames: mix(|it| it.frames),
            speed: mix(|it| it.speed),
            stance: mix(|it| it.stance),
            landing: self.landing.lerp(other.landing, share),
            landing_pitch: mix(|it| it.landing_pitch),
            heel_off: mix(|it| it.heel_off),
            leaving_pitch: mix(|it| it.leaving_pitch),
            lift: mix(|it| it.lift),
            droop: mix(|it| it.droop),
            crouch: (mix(|it| it.crouch.0), mix(|it| it.crouch.1)),
            lowest: mix(|it| it.lowest),
            sway: mix(|it| it.sway),
            lean: mix(|it| it.lean),
            hip_turn: mix(|it| it.hip_turn),
            chest_turn: mix(|it| it.chest_turn),
            arm_swing: (mix(|it| it.arm_swing.0), mix(|it| it.arm_swing.1)),
            elbow: (mix(|it| it.elbow.0), mix(|it| it.elbow.1)),
            grip: mix(|it| it.grip),
        }
    }

    /// Where the ankle would be if the planted foot stayed flat.
    pub(super) fn footprint(&self, phase: f64) -> DVec3 {
        self.landing - DVec3::Z * (self.speed * phase * self.frames / KEYS_PER_SECOND)
    }

    pub(super) fn body(&self, phase: f64) -> Body {
        let dip: f64 = cosine(2.0 * (phase - self.lowest));
        // 1 while the weight is on the left foot, and 1 while the left leg is ahead.
        let on_left: f64 = cosine(phase - self.stance / 2.0);
        let left_ahead: f64 = self.leg_ahead(phase);
        let sides: [f64; 2] = [phase, (phase + 0.5).fract()];
        Body {
            shift: dvec3(self.sway * on_left, -self.crouch.0 - self.crouch.1 * dip, 0.0),
            pelvis: dvec3(0.7 * self.lean, -self.hip_turn * left_ahead, 3.5 * cosine(phase - 0.15)),
            chest: dvec3(self.lean * (1.0 + 0.15 * dip), self.chest_turn * left_ahead, -1.2 * on_left),
            head: dvec3(0.3 * self.lean + 0.8 * dip, 0.15 * self.chest_turn * left_ahead, 0.0),
            arms: sides.map(|phase| self.arm(phase)),
            feet: sides
                .map(|phase| if phase < self.stance { self.planted(phase) } else { self.carried(phase) }),
        }
    }

    /// A thigh is furthest back about when its foot leaves the ground.
    fn leg_ahead(&self, phase: f64) -> f64 {
        -cosine(phase - 0.25 - 0.45 * self.stance)
    }

    /// An arm swings against the leg on its side, and the forearm and hand trail it.
    fn arm(&self, phase: f64) -> Arm {
        let ahead = |lag: f64| -self.leg_ahead(phase - lag);
        Arm {
            shrug: 1.5 * ahead(0.0),
            swing: self.arm_swing.0 + self.arm_swing.1 * ahead(0.0),
            spread: 5.0 + 0.1 * self.elbow.0 - 2.0 * ahead(0.0),
            twist: -14.0 - 8.0 * ahead(0.0),
            elbow: self.elbow.0 + self.elbow.1 * ahead(0.05),
            wrist: 6.0 * ahead(0.12),
            grip: self.grip + 3.0 * ahead(0.15),
        }
    }

    /// The foot rolls over its heel and then its ball, whichever bears it moving with the ground.
    fn planted(&self, phase: f64) -> Foot {
        let progress: f64 = phase / self.stance;
        let rise: f64 = ramp(self.heel_off, 1.0, progress);
        let pitch: f64 =
            self.landing_pitch * (1.0 - ease(-0.1, 0.2, progress)) + self.leaving_pitch * rise * rise;
        let flat: DVec3 = self.footprint(phase);
        let foot = Foot { ankle: flat, pitch, toe_out: TOE_OUT, toe_bend: pitch.max(0.0) };
        let pivot: DVec3 = if pitch < 0.0 { HEEL } else { BALL };
        Foot { ankle: flat + yaw(TOE_OUT) * pivot - foot.rotation() * pivot, ..foot }
    }

    /// A Hermite curve from leaving the ground to landing, raised by a hump that peaks early.
    fn carried(&self, phase: f64) -> Foot {
        const STEP: f64 = 1e-3;
        let (from, to) = (self.planted(self.stance), self.planted(0.0));
        let slope = |a: Foot, b: Foot| (b.ankle - a.ankle) * ((1.0 - self.stance) / STEP);
        // Both are damped, or a runner's foot would overshoot what the leg can reach.
        let leaving: DVec3 = slope(self.planted(self.stance - STEP), from) * dvec3(1.0, 0.5, 0.9);
        let landing: DVec3 = slope(to, self.planted(STEP)) * 0.5;
        let t: f64 = ramp(self.stance, 1.0, phase);
        let hump: f64 = (1.0 - cosine(t * (1.45 - 0.45 * t))) / 2.0;
        let ankle: DVec3 = from.ankle.lerp(to.ankle, ease(0.0, 1.0, t))
            + (leaving * (1.0 - t) - landing * t) * (t * (1.0 - t))
            + DVec3::Y * (self.lift * hump);
        let follow_through: f64 = 10.0 * sine(ramp(0.0, 0.4, t) / 2.0) + self.droop * hump * (1.0 - t);
        let pitch: f64 = from.pitch + (to.pitch - from.pitch) * ease(0.0, 0.8 + self.lift / 2.0, t);
        let toe_bend: f64 = from.toe_bend * (1.0 - ease(0.0, 0.6, t));
        let foot = Foot { ankle, pitch: pitch + follow_through, toe_out: TOE_OUT, toe_bend };
        let scuff: f64 = CLEARANCE * sine(t / 2.0) - foot.height();
        Foot { ankle: ankle + DVec3::Y * scuff.max(0.0), ..foot }
    }
}
