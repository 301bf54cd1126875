//! `[ragdoll]`, `[bodies.NAME]`, `[constraints.NAME]` and `[physics]`.

pub(super) mod bodies;
mod joints;
mod keys;
mod orders;
pub(super) mod ragdoll;

pub(super) use joints::add_joints;
pub(crate) use keys::{SHAPE_KEYS, SIZE_KEYS, read_shape};
pub(crate) use orders::{ORDER_KEYS, RagdollOrders};

use super::{Rig, Table, Value};
use crate::Result;
use crate::rig::keys::keys;
use crate::source::rigid::Assembly;

keys! {
    /// Settings that all the `[bodies]` share. A ragdoll takes its default gravity from here.
    pub(crate) static KEYS as "`[physics]`" in "rigid-bodies.md" with ASSEMBLY_KEYS {
    }

    /// The keys that `[ragdoll]` and `[physics]` share.
    static ASSEMBLY_KEYS {
        /// Gravity, along the world's axes.
        gravity: Vector => "`[0, -9.81, 0]`",
        /// Stops simulating the bodies once they have come to rest.
        sleep: Bool => "`true`",
        /// Whether the bodies collide with one another.
        self_collision: Bool => "`true`",
    }
}

pub(super) fn read(root: &Table, rig: &mut Rig) -> Result<()> {
    let physics: Table = root.table("physics", &KEYS.names())?;
    if let Some(value) = root.switched_on("ragdoll") {
        ragdoll::read(value, &physics, rig)?;
    }
    bodies::read(root, rig)?;
    settings(&physics, &mut rig.character.bodies)
}

fn settings(table: &Table, assembly: &mut Assembly) -> Result<()> {
    assembly.gravity = table.read("gravity", Value::vec3)?.unwrap_or(assembly.gravity);
    assembly.sleeps = table.read("sleep", Value::bool)?.unwrap_or(assembly.sleeps);
    assembly.self_collision = table.read("self_collision", Value::bool)?.unwrap_or(assembly.self_collision);
    Ok(())
}
