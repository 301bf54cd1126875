//! `[sockets.NAME]`.

use glam::DAffine3;

use super::Table;
use super::deform::rotation;
use crate::Result;
use crate::rig::Value;
use crate::source::{Character, Socket};

pub(super) fn read(root: &Table, character: &mut Character) -> Result<()> {
    for (name, value) in root.entries("sockets")? {
        let table: Table = value.table(&["joint", "offset", "rotation"])?;
        let joint: usize = table.require("joint")?.joint(&character.skeleton)?;
        let offset = DAffine3::from_rotation_translation(
            table.read("rotation", rotation)?.unwrap_or_default(),
            table.read("offset", Value::vec3)?.unwrap_or_default(),
        );
        if !offset.translation.as_vec3().is_finite() {
            return Err(value.error("its offset is too large for a float"));
        }
        let joint: String = character.skeleton.joints[joint].name.clone();
        character.sockets.push(Socket { name: name.str()?.into(), joint, offset });
    }
    Ok(())
}
