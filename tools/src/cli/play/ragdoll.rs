//! What `sinew play` says of a ragdoll, and of what rigid bodies strike.

use serde_json::{Value, json};
use sinew_runtime::{Impact, Pack, RagdollMode, RagdollStatus, Struck};

use crate::cli::output::json_f32;

fn name_of(mode: RagdollMode) -> &'static str {
    match mode {
        RagdollMode::Limp => "limp",
        RagdollMode::Powered => "powered",
        _ => "off",
    }
}

/// `None` while it is off.
pub(super) fn describe(status: &RagdollStatus) -> Option<String> {
    match status.mode {
        RagdollMode::Off => None,
        _ if status.is_asleep => {
            Some(format!("at rest, face {}", if status.is_face_up { "up" } else { "down" }))
        }
        mode => Some(name_of(mode).into()),
    }
}

pub(super) fn to_json(status: &RagdollStatus) -> Value {
    json!({
        "mode": name_of(status.mode), "weight": json_f32(status.weight), "asleep": status.is_asleep,
        "face_up": status.is_face_up, "position": status.position.map(json_f32),
    })
}

pub(super) fn impact_to_json(pack: &Pack, impact: &Impact) -> Value {
    let name = |body: usize| pack.bodies().nth(body).map(|body| body.name);
    json!({
        "body": name(impact.body), "other": if let Struck::Body(_, other) = impact.other { name(other) } else { None },
        "point": impact.point.map(json_f32), "speed": json_f32(impact.speed), "impulse": json_f32(impact.impulse),
    })
}
