//! `root_motion`, and what changes or implies it.

use super::Scope;
use super::motion::from_feet;
use crate::Result;
use crate::edit::{self, RootMotionOptions};
use crate::rig::{Kind, Table, Value};
use crate::source::Clip;

pub(super) fn extract(scope: &Scope, table: &Table, clip: &mut Clip) -> Result<()> {
    let recenter: bool = table.read("recenter", Value::bool)?.unwrap_or(true);
    let smooth: bool = table.read("smooth_root", Value::bool)?.unwrap_or(true);
    let straightens: bool = table.read("straighten", Value::bool)? == Some(true);
    if let Some((user, [x, y, z, yaw])) = wanted(scope, table, clip)? {
        let options = RootMotionOptions { joint: scope.roles.root, axes: [x, y, z], yaw, recenter, smooth };
        edit::extract_root_motion(scope.skeleton, clip, &options).map_err(|error| user.blame(error))?;
    }
    if straightens {
        edit::straighten(scope.skeleton, clip);
    }
    Ok(())
}

/// The key that asks for root motion, and whether to take out x, y, z and yaw.
fn wanted<'a>(scope: &Scope, table: &Table<'a>, clip: &Clip) -> Result<Option<(&'a Value, [bool; 4])>> {
    let given: Option<&Value> = table.get("root_motion");
    if clip.motion.root.is_some() {
        return match given.filter(|value| !matches!(value.kind(), Kind::Bool(_))) {
            Some(axes) => Err(axes.error("this take comes with root motion, so its axes can't be chosen")),
            None => Ok(None),
        };
    }
    if let Some(value) = given
        && let Some(channels) = channels(value)?
    {
        return Ok(Some((value, channels)));
    }
    // Feet that stay put tell nothing of the speed, and hips that travel in a loop would snap back.
    let by_feet = from_feet(table.get("velocity"))?.filter(|_| edit::travels(scope.skeleton, clip));
    let straight = table.switched_on("straighten").or(table.switched_on("stand"));
    let implied = straight
        .map(|user| (user, [true, false, true, true]))
        .or(by_feet.map(|user| (user, [true, false, true, false])));
    match (given, implied) {
        (Some(_), Some((user, _))) => Err(user
            .error("this needs the take's travel as root motion, and `root_motion` is off")
            .with_help("remove one of the two")),
        _ => Ok(implied),
    }
}

fn channels(value: &Value) -> Result<Option<[bool; 4]>> {
    let mut channels = [false; 4];
    if let Kind::Bool(wanted) = *value.kind() {
        channels = [wanted, false, wanted, wanted];
    } else {
        for item in value.list() {
            channels[item.choice(&[("x", 0), ("y", 1), ("z", 2), ("yaw", 3)])?] = true;
        }
    }
    Ok(channels.contains(&true).then_some(channels))
}
