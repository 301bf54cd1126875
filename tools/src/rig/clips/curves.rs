//! Curves that the rig file keys, for gameplay to read.

use crate::Result;
use crate::rig::moments::Clock;
use crate::rig::{Kind, Table, Value};
use crate::source::{Character, Clip, Curve, Skeleton, Track};

/// Gives the skeleton the curves that its files lack. It comes before all that lists the curves, such as masks and mirrors.
pub(in crate::rig) fn declare(root: &Table, character: &mut Character) -> Result<()> {
    for (_, clip) in root.entries("clips")? {
        for (name, _) in clip.table(&super::KEYS.names())?.entries("curves")? {
            let name: &str = name.str()?;
            if character.skeleton.curves.iter().all(|curve| curve.name != name) {
                character.add_curve(Curve::new(name, 0.0));
            }
        }
    }
    Ok(())
}

pub(super) fn read(skeleton: &Skeleton, table: &Table, clock: &Clock, clip: &mut Clip) -> Result<()> {
    for (name, keys) in table.entries("curves")? {
        let curve: usize = name.index_in("curve", skeleton.curves.iter().map(|curve| curve.name.as_str()))?;
        clip.curves[curve] = Some(track(keys, clock)?);
    }
    Ok(())
}

fn track(keys: &Value, clock: &Clock) -> Result<Track<f64>> {
    let items: &[Value] = match keys.kind() {
        Kind::Number(_) => return Ok(Track::constant(keys.number()?)),
        Kind::List(items) if !items.is_empty() => items,
        _ => return Err(keys.expected("a number, or a list of [time, value]")),
    };
    let (mut times, mut values) = (Vec::new(), Vec::new());
    for item in items {
        let [time, value] = item.list() else { return Err(item.expected("[time, value]")) };
        let seconds: f64 = clock.time(time)?;
        if times.last().is_some_and(|&last| seconds < last) {
            return Err(time.error("the keys must be in order of time"));
        }
        times.push(seconds);
        values.push(value.number()?);
    }
    Ok(Track::linear(times, values))
}
