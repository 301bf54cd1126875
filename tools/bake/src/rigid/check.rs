//! What a character's rigid bodies must hold to, which users may have built by hand.

use std::collections::{HashMap, HashSet};

use sinew_formats::records::rigid::{MAX_BODIES, MAX_CONSTRAINTS, MAX_CONSTRAINTS_ON_BODY};
use sinew_source::rigid::Assembly;
use sinew_source::{Character, Error, Result};

pub(super) fn character(character: &Character) -> Result<()> {
    let (skeleton, both) = (&character.skeleton, [&character.ragdoll, &character.bodies]);
    both.into_iter().try_for_each(limits)?;
    let (mut names, mut movers) = (HashSet::new(), HashMap::new());
    for body in both.iter().flat_map(|it| &it.bodies) {
        let at = |error: Error| error.at(format!("body {:?}", body.name));
        body.check(skeleton).map_err(at)?;
        if !names.insert(&body.name) {
            return Err(at(Error::new("another body, or a part of the ragdoll, has the same name")));
        }
        if let Some(other) =
            body.joint.filter(|_| !body.is_animated()).and_then(|joint| movers.insert(joint, &body.name))
        {
            return Err(at(Error::new(format!("its joint is already moved by the body {other:?}"))));
        }
    }
    names.clear();
    for (assembly, constraint) in both.iter().flat_map(|&it| it.constraints.iter().map(move |own| (it, own)))
    {
        let at = |error: Error| error.at(format!("constraint {:?}", constraint.name));
        constraint.check(assembly).map_err(at)?;
        if !names.insert(&constraint.name) {
            return Err(at(Error::new("another constraint, or one of the ragdoll's, has the same name")));
        }
    }
    let parts = &character.ragdoll.bodies;
    for (index, part) in parts.iter().enumerate() {
        let is_above = |joint: usize| part.joint.is_some_and(|own| skeleton.subtree(joint).contains(&own));
        if part.is_animated() || parts[index + 1..].iter().filter_map(|it| it.joint).any(is_above) {
            let cause: &str = "a part of a ragdoll needs a mass, and must come after the parts above it";
            return Err(Error::new(cause).at(format!("body {:?}", part.name)));
        }
    }
    Ok(())
}

fn limits(assembly: &Assembly) -> Result<()> {
    let Assembly { bodies, constraints, gravity, .. } = assembly;
    if bodies.len() > MAX_BODIES || constraints.len() > MAX_CONSTRAINTS {
        let cause: String = format!(
            "there are {} bodies and {} constraints, and a character can have {MAX_BODIES} and {MAX_CONSTRAINTS}",
            bodies.len(),
            constraints.len()
        );
        return Err(Error::new(cause)
            .with_help("spawn more characters for more bodies: they collide with one another"));
    }
    if !(gravity.length() < 1e4 && assembly.belly.is_finite()) {
        return Err(Error::new("the gravity of rigid bodies must be under 10,000"));
    }
    let is_crowded = |&body: &usize| {
        constraints.iter().filter(|it| it.bodies.contains(&body)).count() > MAX_CONSTRAINTS_ON_BODY
    };
    match (0..bodies.len()).filter(|&body| !bodies[body].is_animated()).find(is_crowded) {
        Some(body) => Err(Error::new(format!("it has more than {MAX_CONSTRAINTS_ON_BODY} constraints"))
            .at(format!("body {:?}", bodies[body].name))),
        None => Ok(()),
    }
}
