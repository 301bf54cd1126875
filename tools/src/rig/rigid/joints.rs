//! Gives each of the `[bodies]` that names no `joint` a joint of its own, before anything refers to joints by number.

use glam::{DAffine3, DVec3};

use super::bodies::{Declared, declared};
use crate::rig::{Table, Value};
use crate::source::{Character, Joint, Transform};
use crate::{Result, edit};

pub(in crate::rig) fn add_joints(root: &Table, character: &mut Character) -> Result<()> {
    let all: Vec<Declared> = declared(root)?;
    let mut waiting: Vec<&Declared> = Vec::new();
    for body in &all {
        if body.needs_joint()? {
            if character.skeleton.find_joint(body.name.str()?).is_some() {
                let help: String =
                    format!("to have it move that joint, add `joint = {:?}`", body.name.str()?);
                return Err(body.name.error("a joint already has this name").with_help(help));
            }
            waiting.push(body);
        }
    }
    // A body's joint hangs from that of what it is joined to, which therefore comes first. In a loop, any may.
    while !waiting.is_empty() {
        let is_waiting = |name: &Value| waiting.iter().any(|it| it.name.str() == name.str());
        let next: usize = waiting.iter().position(|it| !it.joined_to().is_some_and(is_waiting)).unwrap_or(0);
        let body: &Declared = waiting.remove(next);
        let (skeleton, model) = (&character.skeleton, character.skeleton.rest_model());
        let joint_of = |name: &Value| match all.iter().find(|it| it.name.str() == name.str()) {
            Some(other) => skeleton.find_joint(
                other.carrier().filter(|_| other.needs_joint() != Ok(true)).unwrap_or(name).str().ok()?,
            ),
            None => skeleton.find_joint(name.str().ok()?),
        };
        let parent: Option<usize> = body.joined_to().or(body.carrier()).and_then(joint_of);
        let place: DVec3 = body.pivot(&all, skeleton, &model)?;
        let local: DAffine3 =
            parent.map_or(DAffine3::IDENTITY, |it| model[it].inverse()) * DAffine3::from_translation(place);
        if !local.is_finite() {
            return Err(body.name.error("the joint that it hangs from is scaled to nothing"));
        }
        edit::insert_joint(character, Joint::new(body.name.str()?, parent, Transform::from_affine(local)));
    }
    if character.skeleton.joints.is_empty() {
        character.skeleton.joints.push(Joint::new("root", None, Transform::IDENTITY));
    }
    Ok(())
}
