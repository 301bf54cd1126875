//! `[flock]`.

use super::{Rig, Table, Value};
use crate::Result;
use crate::source::{Character, Flock};

#[rustfmt::skip]
const KEYS: &[&str] = &[
    "parameters", "rate", "speed", "max_speed", "turn_rate", "radius", "spacing", "look_ahead", "arrival",
    "cohesion", "separation", "alignment", "goal",
];

pub(super) fn read(root: &Table, rig: &mut Rig) -> Result<()> {
    let Some(value) = root.get("flock") else { return Ok(()) };
    let (table, character) = (value.table(KEYS)?, &rig.character);
    let names: Table = table.table("parameters", &["speed", "direction"])?;
    let steers_matchers: bool = rig.matches_motion && table.get("parameters").is_none();
    let speed_parameter = (!steers_matchers).then(|| parameter(&names, "speed", character)).transpose()?;
    let (speed, spacing) = (table.read("speed", Value::positive)?, table.read("spacing", Value::positive)?);
    let mut flock = Flock::new(speed_parameter, speed.unwrap_or(1.25), spacing.unwrap_or(1.0));

    if names.get("direction").is_some()
        || !steers_matchers && Flock::parameter("direction", character).is_ok()
    {
        flock.direction_parameter = Some(parameter(&names, "direction", character)?);
    }
    flock.turn_rate = table.read("turn_rate", Value::degrees)?.unwrap_or(flock.turn_rate);
    for (key, setting) in [
        ("rate", &mut flock.rate),
        ("max_speed", &mut flock.max_speed),
        ("radius", &mut flock.radius),
        ("look_ahead", &mut flock.look_ahead),
        ("arrival", &mut flock.arrival),
        ("cohesion", &mut flock.cohesion),
        ("separation", &mut flock.separation),
        ("alignment", &mut flock.alignment),
        ("goal", &mut flock.goal),
    ] {
        *setting = table.read(key, Value::number)?.unwrap_or(*setting);
    }
    if let Some((key, error)) = flock.mistake() {
        return Err(table.get(key).unwrap_or(value).blame(error));
    }

    if character.clips.iter().all(|clip| clip.travel_velocity().length() == 0.0) {
        let help = "give its gaits `root_motion = true`, or `velocity = \"feet\"` if they are made in place";
        rig.warnings.push(value.error("no clip travels, so the flock can't move").with_help(help));
    }
    rig.character.flock = Some(flock);
    Ok(())
}

/// The parameter that takes `role`, which by default has that name.
fn parameter(names: &Table, role: &str, character: &Character) -> Result<String> {
    let name: &str = names.read(role, Value::str)?.unwrap_or(role);
    match (Flock::parameter(name, character), names.get(role)) {
        (Ok(_), _) => Ok(name.into()),
        (Err(error), Some(written)) => Err(written.blame(error)),
        (Err(error), None) => Err(names
            .error(error.cause)
            .with_help(format!("declare a float {role:?}, or name another: parameters.{role} = \"NAME\""))),
    }
}
