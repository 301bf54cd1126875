//! Checks and writes a character's flock.

use sinew_formats::PackWriter;
use sinew_formats::records::{FlockRecord, NONE};
use sinew_source::{Character, Flock, Result};

pub(super) fn write(character: &Character, writer: &mut PackWriter) -> Result<()> {
    if let Some(flock) = &character.flock {
        writer.push(&[record(flock, character).map_err(|error| error.at("flock"))?]);
    }
    Ok(())
}

fn record(flock: &Flock, character: &Character) -> Result<FlockRecord> {
    flock.mistake().map_or(Ok(()), |(_, error)| Err(error))?;
    let parameter = |name: &str| Flock::parameter(name, character).map(|index| index as u32);
    Ok(FlockRecord {
        speed_parameter: flock.speed_parameter.as_deref().map_or(Ok(NONE), parameter)?,
        direction_parameter: flock.direction_parameter.as_deref().map_or(Ok(NONE), parameter)?,
        rate: flock.rate as f32,
        speed: flock.speed as f32,
        max_speed: flock.max_speed as f32,
        turn_rate: flock.turn_rate as f32,
        radius: flock.radius as f32,
        spacing: flock.spacing as f32,
        look_ahead: flock.look_ahead as f32,
        arrival: flock.arrival as f32,
        cohesion: flock.cohesion as f32,
        separation: flock.separation as f32,
        alignment: flock.alignment as f32,
        goal: flock.goal as f32,
    })
}
