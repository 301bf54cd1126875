//! `reverse`, `speed`, `duration` and `resample`.

use crate::Result;
use crate::edit;
use crate::rig::{Table, Value};
use crate::source::Clip;

const SPEEDS: std::ops::RangeInclusive<f64> = 0.01..=100.0;
/// The most frames that `resample` makes.
const MOST_FRAMES: f64 = 1e6;

pub(super) fn rate(value: &Value) -> Result<f64> {
    value.number_that("a number from 0.1 to 10000", |rate| (0.1..=10_000.0).contains(&rate))
}

/// Returns how many times as fast the clip now plays.
pub(super) fn change(table: &Table, clip: &mut Clip) -> Result<f64> {
    if table.read("reverse", Value::bool)? == Some(true) {
        edit::reverse(clip);
    }
    let speed: f64 = speed(table, clip.duration)?;
    if speed != 1.0 {
        edit::retime(clip, speed);
    }
    if let Some(value) = table.get("resample") {
        let rate: f64 = rate(value)?;
        if rate * clip.duration > MOST_FRAMES {
            return Err(value.error(format!("that makes over {MOST_FRAMES} frames")));
        }
        edit::resample(clip, rate);
    }
    Ok(speed)
}

fn speed(table: &Table, duration: f64) -> Result<f64> {
    match (table.get("speed"), table.get("duration")) {
        (None, None) => Ok(1.0),
        (Some(_), Some(both)) => Err(both.error("give either a speed or a duration")),
        (Some(speed), None) => {
            speed.number_that("a number from 0.01 to 100", |it| SPEEDS.contains(&it)).map_err(|error| {
                if speed.number().is_ok_and(|it| it < 0.0) {
                    error.with_help("reverse = true plays it backwards")
                } else {
                    error
                }
            })
        }
        (None, Some(wanted)) if duration <= 0.0 => {
            Err(wanted.error("a single pose has no duration to change"))
        }
        (None, Some(wanted)) => {
            let range =
                format!("from {:.3} to {:.0} seconds", duration / SPEEDS.end(), duration / SPEEDS.start());
            Ok(duration / wanted.number_that(&range, |it| SPEEDS.contains(&(duration / it)))?)
        }
    }
}
