//! `[flock]`.

use super::{Rig, Table, Value};
use crate::Result;
use crate::rig::keys::keys;
use crate::source::{Character, Flock};

keys! {
    /// Steers each character of a crowd toward its goal and around the others, by setting parameters of its
    /// graph.
    pub(crate) static KEYS as "`[flock]`" in "crowds.md" {
        /// The graph parameters that the flock sets.
        parameters: Of(&PARAMETER_KEYS),
        /// How fast a character walks when nothing is in its way.
        speed: Number => "1.25",
        /// The highest speed that the flock asks for.
        max_speed: Number => "1.3 × `speed`",
        /// The most degrees a second by which the flock turns a character. With 0, its clips must do the
        /// turning.
        turn_rate: Number => "90",
        /// The distance that a character tries to keep from others.
        spacing: Number => "1",
        /// How far a character sees.
        radius: Number => "2.5 × `spacing`",
        /// How many seconds ahead it avoids collisions.
        look_ahead: Number => "1.5",
        /// How far from a goal point it stops.
        arrival: Number => "0.5 × `spacing`",
        /// The weight of heading for its goal.
        goal: Number => "1",
        /// The weight of matching its group's velocity.
        alignment: Number => "0.5",
        /// How strongly it moves toward its group.
        cohesion: Number => "0.2",
        /// How strongly it keeps clear of everyone.
        separation: Number => "2",
        /// Steps a second.
        rate: Number => "30",
    }

    /// The names of float parameters of the graph.
    static PARAMETER_KEYS as "A flock's parameters" in "crowds.md" {
        /// The parameter that receives the wanted speed.
        speed: Text => r#"`"speed"`"#,
        /// The parameter that receives the wanted turn, from -180 to 180 degrees. Left is positive.
        direction: Text => r#"`"direction"`, if there is one"#,
    }
}

pub(super) fn read(root: &Table, rig: &mut Rig) -> Result<()> {
    let Some(value) = root.get("flock") else { return Ok(()) };
    let (table, character) = (value.table(&KEYS.names())?, &rig.character);
    let names: Table = table.table("parameters", &PARAMETER_KEYS.names())?;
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
