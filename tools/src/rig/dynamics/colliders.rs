//! `[colliders.NAME]`.

use glam::{DAffine3, DVec3};

use crate::Result;
use crate::rig::keys::keys;
use crate::rig::{Kind, Table, Value};
use crate::source::dynamics::{Collider, ColliderShape, fitted_colliders};
use crate::source::{Character, Skeleton};

keys! {
    /// A shape that springs, cloth and particles stay out of.
    pub(crate) static KEYS as "`[colliders.NAME]`" in "dynamics.md" {
        /// `"fitted"` makes capsules for the whole body, and takes no other key.
        shape: Words(&["sphere", "capsule", "plane", "fitted"]) => REQUIRED,
        /// The joint that carries the collider.
        joint: Text => "None: it is fixed in model space",
        /// Its place from the joint, along the model's axes in the rest pose. It moves both ends of a
        /// capsule.
        offset: Vector,
        /// A capsule's other end: another joint, or an offset from its own joint.
        to: Any(&[Text, Vector]),
        /// The radius of a sphere or a capsule.
        radius: Number,
        /// The direction of a plane's free side.
        normal: Vector => "`[0, 1, 0]`",
    }
}

/// Returns those that were fitted, if a table asked for that.
pub(super) fn read(root: &Table, character: &mut Character) -> Result<Option<Vec<Collider>>> {
    let (model, mut fitted) = (character.skeleton.rest_model(), None);
    for (name, value) in root.entries("colliders")? {
        let table: Table = value.table(&KEYS.names())?;
        let shapes = [ColliderShape::Sphere, ColliderShape::Capsule, ColliderShape::Plane]
            .map(|it| (it.name(), Some(it)));
        let made: Vec<Collider> =
            match table.require("shape")?.choice(&[&shapes[..], &[("fitted", None)]].concat())? {
                Some(shape) => vec![collider(name.str()?, shape, &table, &character.skeleton, &model)?],
                None => {
                    value.table(&["shape"])?;
                    fitted.insert(fitted_colliders(character, name.str()?)).clone()
                }
            };
        for collider in made {
            collider.check(&character.skeleton).map_err(|error| name.blame(error))?;
            match character.dynamics.colliders.iter_mut().find(|other| other.name == collider.name) {
                Some(namesake) => *namesake = collider,
                None => character.dynamics.colliders.push(collider),
            }
        }
    }
    Ok(fitted)
}

fn collider(
    name: &str,
    shape: ColliderShape,
    table: &Table,
    skeleton: &Skeleton,
    model: &[DAffine3],
) -> Result<Collider> {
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
