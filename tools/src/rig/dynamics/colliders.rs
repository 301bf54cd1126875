//! `[colliders.NAME]`.

use glam::{DAffine3, DVec3};

use crate::Result;
use crate::rig::{Kind, Table, Value};
use crate::source::dynamics::{Collider, ColliderShape};
use crate::source::{Character, Skeleton};

pub(super) fn read(root: &Table, character: &mut Character) -> Result<()> {
    let model: Vec<DAffine3> = character.skeleton.rest_model();
    for (name, value) in root.entries("colliders")? {
        let collider: Collider = collider(name.str()?, value, &character.skeleton, &model)?;
        collider.check(&character.skeleton).map_err(|error| name.blame(error))?;
        character.dynamics.colliders.retain(|other| other.name != collider.name);
        character.dynamics.colliders.push(collider);
    }
    Ok(())
}

fn collider(name: &str, value: &Value, skeleton: &Skeleton, model: &[DAffine3]) -> Result<Collider> {
    let table: Table = value.table(&["shape", "joint", "offset", "to", "radius", "normal"])?;
    let shapes = [ColliderShape::Sphere, ColliderShape::Capsule, ColliderShape::Plane];
    let shape: ColliderShape = table.require("shape")?.choice(&shapes.map(|shape| (shape.name(), shape)))?;
    let strangers: &[&str] = match shape {
        ColliderShape::Sphere => &["to", "normal"],
        ColliderShape::Capsule => &["normal"],
        _ => &["to", "radius"],
    };
    if let Some((key, stray)) = strangers.iter().find_map(|key| Some((key, table.get(key)?))) {
        return Err(stray.error(format!("a {} has no `{key}`", shape.name())));
    }
    let joint: Option<usize> = table.read("joint", |joint| joint.joint(skeleton))?;
    let origin: DVec3 = joint.map_or(DVec3::ZERO, |joint| model[joint].translation);
    let offset: DVec3 = table.read("offset", Value::vec3)?.unwrap_or_default();
    let radius = || table.require("radius")?.positive();
    Ok(match shape {
        ColliderShape::Sphere => Collider::sphere(name, joint, origin + offset, radius()?),
        ColliderShape::Capsule => {
            let to: &Value = table.require("to")?;
            let end: DVec3 = match to.kind() {
                Kind::String(_) => model[to.joint(skeleton)?].translation,
                _ => origin + to.vec3().map_err(|_| to.expected("a joint, or a list of 3 numbers"))?,
            };
            Collider::capsule(name, joint, [origin + offset, end + offset], radius()?)
        }
        _ => {
            let direction =
                |it: &Value| it.vec3()?.try_normalize().ok_or_else(|| it.error("it has no length"));
            Collider::plane(
                name,
                joint,
                origin + offset,
                table.read("normal", direction)?.unwrap_or(DVec3::Y),
            )
        }
    })
}
