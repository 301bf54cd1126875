//! The clips whose feet stay where they are.

use glam::dvec3;

use super::body::{Arm, Body, Foot};
use super::maths::{cosine, sine};
use super::skeleton::ANKLE_HEIGHT;

/// Breathes, shifts its weight and looks about.
pub(super) fn idle(phase: f64) -> Body {
    let (on_left, breath) = (sine(phase), sine(phase + 0.3));
    let arm = |lag: f64| Arm {
        shrug: 1.2 * breath,
        swing: -3.0 + 2.0 * sine(phase - lag),
        spread: 8.0 + breath,
        twist: -15.0,
        elbow: 17.0 + 3.0 * sine(phase - lag - 0.1),
        wrist: 2.0 * sine(phase - lag - 0.2),
        grip: 19.0 + 4.0 * sine(phase - lag),
    };
    let foot = |ahead: f64| Foot {
        ankle: dvec3(0.125, ANKLE_HEIGHT, ahead),
        pitch: 0.0,
        toe_out: 10.0,
        toe_bend: 0.0,
    };
    Body {
        shift: dvec3(0.025 * on_left, -0.012 + 0.002 * breath, 0.015 + 0.006 * cosine(2.0 * phase)),
        pelvis: dvec3(1.0, 2.0 * cosine(phase), 2.5 * on_left),
        chest: dvec3(1.0 - 1.5 * breath, 3.0 * sine(phase - 0.1), -1.5 * on_left),
        head: dvec3(1.0 + 2.0 * sine(2.0 * phase), 14.0 * sine(phase - 0.05), 1.5 * cosine(phase)),
        arms: [arm(0.1), arm(0.55)],
        feet: [foot(0.02), foot(-0.02)],
    }
}

/// Waves the right hand three times.
pub(super) fn wave(phase: f64) -> Body {
    let beat = |lag: f64| sine(3.0 * phase - lag);
    let mut body: Body = idle(phase);
    body.chest += dvec3(-1.0, -4.0, -4.0 + 0.7 * beat(0.0));
    body.head = dvec3(-3.0, 4.0 * sine(phase), 3.0 + beat(0.2));
    body.arms[1] = Arm {
        shrug: 9.0 + 1.5 * beat(0.0),
        swing: 0.0,
        spread: 74.0 + 5.0 * beat(0.0),
        twist: 78.0,
        elbow: 92.0 + 22.0 * beat(0.06),
        wrist: 16.0 * beat(0.18),
        grip: 4.0,
    };
    body
}
