//! `[ragdoll]`, `[bodies.NAME]`, `[constraints.NAME]` and `[physics]`.

mod bodies;
mod joints;
mod keys;
mod orders;
mod ragdoll;

pub(super) use joints::add_joints;
pub(crate) use keys::{SHAPE_KEYS, read_shape};
pub(crate) use orders::RagdollOrders;

use super::{Rig, Table, Value};
use crate::Result;
use crate::source::rigid::Assembly;

/// The keys that `[ragdoll]` and `[physics]` share.
const ASSEMBLY_KEYS: &[&str] = &["gravity", "sleep", "self_collision"];

pub(super) fn read(root: &Table, rig: &mut Rig) -> Result<()> {
    let physics: Table = root.table("physics", ASSEMBLY_KEYS)?;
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
