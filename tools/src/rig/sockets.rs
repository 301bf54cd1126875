//! `[sockets.NAME]`.

use glam::DAffine3;

use super::Table;
use super::deform::rotation;
use crate::Result;
use crate::rig::Value;
use crate::rig::keys::keys;
use crate::source::{Character, Socket};

keys! {
    /// A named place on a joint, such as the tip of a sword.
    pub(crate) static KEYS as "`[sockets.NAME]`" in "host-poses.md" {
        /// The joint that carries the socket.
        joint: Text => REQUIRED,
        /// Its position, in the joint's own axes.
        offset: Vector => "`[0, 0, 0]`",
        /// Its rotation from the joint: degrees about X, then Y, then Z.
        rotation: Vector => "`[0, 0, 0]`",
    }
}

pub(super) fn read(root: &Table, character: &mut Character) -> Result<()> {
    for (name, value) in root.entries("sockets")? {
        let table: Table = value.table(&KEYS.names())?;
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
