//! `[bodies.NAME]` and `[constraints.NAME]`.

use glam::{DAffine3, DVec3};
use sinew_formats::records::rigid::{MAX_BODIES, MAX_CONSTRAINTS};

use super::keys::*;
use crate::Result;
use crate::rig::keys::keys;
use crate::rig::{Rig, Table, Value};
use crate::source::rigid::{
    Assembly, Body, Constraint, ConstraintKind, RagdollOptions, Shape, fitted_ragdoll,
};
use crate::source::{Character, Skeleton};

keys! {
    /// A rigid body, such as a crate or a lantern on a belt. It needs a `shape`.
    pub(crate) static KEYS as "`[bodies.NAME]`" in "rigid-bodies.md"
        with SHAPE_KEYS, MASS_KEYS, SURFACE_KEYS {
        /// The joint that the body moves.
        joint: Text => "A new joint with the body's name",
        /// The joint that the body's position is measured from.
        at: Text => "`joint`, or else the model's origin",
        /// Makes the body follow its joint. It then pushes other bodies, and nothing pushes it.
        animated: Bool => "`false`",
        /// Its velocity at the start.
        velocity: Vector,
        /// Its spin at the start, in degrees a second.
        spin: Vector,
    }

    /// Joins a body to another body, to a joint or to a fixed place.
    pub(crate) static LINK_KEYS as "`[constraints.NAME]`" in "rigid-bodies.md" with CONSTRAINT_KEYS {
        /// The body that hangs.
        body: Text => REQUIRED,
        /// The body or the joint that it hangs from.
        to: Text => "Model space",
        /// The torque that it takes to turn the constraint, or the force to slide it.
        friction: Number => "0",
    }
}

/// The table of one body.
pub(super) struct Declared<'d> {
    pub(super) name: &'d Value,
    table: Table<'d>,
    /// The first constraint whose `body` it is.
    link: Option<Table<'d>>,
}

fn links<'d>(root: &Table<'d>) -> Result<Vec<(&'d Value, Table<'d>)>> {
    let entries = root.entries("constraints")?;
    if let Some((name, _)) = entries.get(MAX_CONSTRAINTS) {
        return Err(name.error(format!("a rig file can have {MAX_CONSTRAINTS} constraints")));
    }
    entries.iter().map(|(name, value)| Ok((name, value.table(&LINK_KEYS.names())?))).collect()
}

pub(super) fn declared<'d>(root: &Table<'d>) -> Result<Vec<Declared<'d>>> {
    let (entries, links) = (root.entries("bodies")?, links(root)?);
    if let Some((name, _)) = entries.get(MAX_BODIES) {
        let error = name.error(format!("a rig file can have {MAX_BODIES} bodies"));
        return Err(error.with_help("spawn more characters for more bodies: they collide with one another"));
    }
    let declare = |(name, value): &'d (Value, Value)| {
        let link = links
            .iter()
            .map(|it| &it.1)
            .find(|link| link.get("body").is_some_and(|body| body.str() == name.str()));
        Ok(Declared { name, table: value.table(&KEYS.names())?, link: link.cloned() })
    };
    entries.iter().map(declare).collect()
}

impl Declared<'_> {
    fn is_animated(&self) -> Result<bool> {
        Ok(self.table.read("animated", Value::bool)?.unwrap_or(false))
    }

    pub(super) fn needs_joint(&self) -> Result<bool> {
        Ok(!self.is_animated()? && self.table.get("joint").is_none())
    }

    /// The joint that its places are from.
    pub(super) fn carrier(&self) -> Option<&Value> {
        self.table.get("joint").or(self.table.get("at"))
    }

    pub(super) fn joined_to(&self) -> Option<&Value> {
        self.link.as_ref()?.get("to")
    }

    fn origin(&self, skeleton: &Skeleton, model: &[DAffine3]) -> Result<DVec3> {
        let from: Option<&Value> = self.table.get("at").or(self.table.get("joint"));
        from.map_or(Ok(DVec3::ZERO), |joint| Ok(model[joint.joint(skeleton)?].translation))
    }

    fn placed(&self, skeleton: &Skeleton, model: &[DAffine3]) -> Result<Body> {
        let origin: DVec3 = self.origin(skeleton, model)?;
        let mut body = Body::new(self.name.str()?, None, Shape::Point, origin);
        read_shape(&self.table, origin, &mut body)?;
        Ok(body)
    }

    /// Where `link` joins it, unless that says otherwise.
    fn anchor(&self, link: &Table, all: &[Self], skeleton: &Skeleton, model: &[DAffine3]) -> Result<DVec3> {
        if let Some(anchor) = link.get("anchor") {
            return Ok(self.origin(skeleton, model)? + anchor.vec3()?);
        }
        let to_joint: Option<&Value> =
            link.get("to").filter(|to| all.iter().all(|it| it.name.str() != to.str()));
        let turns: bool = !matches!(link.require("type")?.str(), Ok("fixed" | "prismatic"));
        match self.table.get("joint").or(to_joint).filter(|_| turns) {
            Some(joint) => Ok(model[joint.joint(skeleton)?].translation),
            None if turns => link.require("anchor")?.vec3(),
            None => Ok(self.placed(skeleton, model)?.position),
        }
    }

    /// Where its own joint goes.
    pub(super) fn pivot(&self, all: &[Self], skeleton: &Skeleton, model: &[DAffine3]) -> Result<DVec3> {
        self.link.as_ref().map_or_else(
            || Ok(self.placed(skeleton, model)?.position),
            |link| self.anchor(link, all, skeleton, model),
        )
    }

    fn body(&self, skeleton: &Skeleton, model: &[DAffine3]) -> Result<Body> {
        let (table, mut body) = (&self.table, self.placed(skeleton, model)?);
        let joint: Option<&Value> = if self.needs_joint()? { Some(self.name) } else { self.carrier() };
        body.joint = joint.map(|joint| joint.joint(skeleton)).transpose()?;
        let stray =
            ["mass", "density", "velocity", "spin"].into_iter().find_map(|key| Some((key, table.get(key)?)));
        body.mass = match (self.is_animated()?, stray) {
            (true, Some((key, value))) => return Err(value.error(format!("an animated body has no `{key}`"))),
            (true, None) => None,
            _ => read_mass(table, body.shape.volume())?.or(Some(Body::DENSITY * body.shape.volume())),
        };
        read_surface(table, &mut body)?;
        body.velocity = table.read("velocity", Value::vec3)?.unwrap_or_default();
        body.spin = table.read("spin", Value::vec3)?.unwrap_or_default() * 1_f64.to_radians();
        body.check(skeleton).map_err(|error| self.name.blame(error))?;
        Ok(body)
    }
}

pub(super) fn read(root: &Table, rig: &mut Rig) -> Result<()> {
    let (all, skeleton) = (declared(root)?, &rig.character.skeleton);
    let model: Vec<DAffine3> = skeleton.rest_model();
    let mut assembly = Assembly {
        bodies: all.iter().map(|it| it.body(skeleton, &model)).collect::<Result<_>>()?,
        ..Assembly::default()
    };
    let names: Vec<&str> = all.iter().map(|it| it.name.str()).collect::<Result<_>>()?;
    for (name, link) in links(root)? {
        let own: usize = link.require("body")?.index_in("body", names.iter().copied())?;
        let other: usize = match link.get("to") {
            Some(to) if names.contains(&to.str()?) => to.index_in("body", names.iter().copied())?,
            Some(to) => {
                to.index_in(
                    "body or joint",
                    names.iter().copied().chain(skeleton.joints.iter().map(|it| &*it.name)),
                )?;
                hook(&mut assembly, skeleton, Some(to.joint(skeleton)?), &model)
            }
            None => hook(&mut assembly, skeleton, None, &model),
        };
        let anchor: DVec3 = all[own].anchor(&link, &all, skeleton, &model)?;
        let toward: DVec3 = (assembly.bodies[own].position - anchor).normalize_or(DVec3::NEG_Y);
        let mut constraint = Constraint::new(name.str()?, ConstraintKind::Ball, [other, own], anchor, toward);
        link.require("type")?;
        read_constraint(&link, "friction", all[own].origin(skeleton, &model)?, &mut constraint)?;
        constraint.check(&assembly).map_err(|error| name.blame(error))?;
        assembly.constraints.push(constraint);
    }
    if assembly.bodies.iter().any(|body| body.shape == Shape::Point && body.joint.is_some()) {
        add_own_body(&mut assembly, &rig.character);
    }
    rig.character.bodies = assembly;
    Ok(())
}

/// The animated point that holds constraints to `joint`, or to model space.
fn hook(assembly: &mut Assembly, skeleton: &Skeleton, joint: Option<usize>, model: &[DAffine3]) -> usize {
    assembly.bodies.iter().position(|it| it.shape == Shape::Point && it.joint == joint).unwrap_or_else(|| {
        let name: String =
            joint.map_or("hook.".into(), |joint| format!("hook.{}", skeleton.joints[joint].name));
        let place: DVec3 = joint.map_or(DVec3::ZERO, |joint| model[joint].translation);
        assembly.bodies.push(Body { mass: None, ..Body::new(name, joint, Shape::Point, place) });
        assembly.bodies.len() - 1
    })
}

/// What hangs from a character stays out of its body: the capsules of its ragdoll, or of the one that it would have.
fn add_own_body(assembly: &mut Assembly, character: &Character) {
    let moved: Vec<usize> =
        assembly.bodies.iter().filter(|it| !it.is_animated()).filter_map(|it| it.joint).collect();
    let fitted: Option<Assembly> = character
        .ragdoll
        .bodies
        .is_empty()
        .then(|| fitted_ragdoll(character, &RagdollOptions::default()).unwrap_or_default());
    let is_still = |part: &&Body| {
        part.joint.is_some_and(|joint| character.skeleton.chain(joint).all(|it| !moved.contains(&it)))
    };
    let parts = fitted.as_ref().unwrap_or(&character.ragdoll).bodies.iter().filter(is_still);
    let own = parts.map(|part| Body {
        name: format!("own.{}", part.name),
        mass: None,
        is_private: true,
        ..part.clone()
    });
    assembly.bodies.extend(own.take(MAX_BODIES.saturating_sub(assembly.bodies.len())));
}
