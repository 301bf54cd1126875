//! A ragdoll that fits a character's meshes or, without any, its skeleton.

use glam::DVec3;

use super::anatomy::{Anatomy, Part, Role};
use super::ranges::{Bend, limit};
use super::tree::Tree;
use super::{Assembly, Body, Constraint, ConstraintKind, Shape, capsules};
use crate::dynamics::distance_to_line;
use crate::{Character, Error, Result};

/// A part's mass is held within these multiples of the mass of the part that it hangs from, or their joint would stretch.
const MASS_RATIOS: [f64; 2] = [0.2, 1.2];
/// A paw may have to carry the whole body, so no part has less than this share of the mass.
const LEAST_SHARE: f64 = 0.01;
/// A joint's friction holds up this share of the weight of all that hangs from it.
const TONE: f64 = 0.06;

/// What [`fitted_ragdoll`] shouldn't find out for itself.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct RagdollOptions {
    /// Joints that get a part, whatever they are.
    pub with: Vec<usize>,
    /// Joints that get none. What they move belongs to the part above them.
    pub without: Vec<usize>,
    /// In kilograms. By default it is as dense as water.
    pub mass: Option<f64>,
}

/// Capsules for the trunk, the head, the limbs and the tail, with the limits that such joints have. Each part, and the
/// constraint that it hangs by, is named after its joint.
///
/// # Errors
/// If the skeleton has no extent, or the options leave the ragdoll without its root.
pub fn fitted_ragdoll(character: &Character, options: &RagdollOptions) -> Result<Assembly> {
    let tree = Tree::new(character);
    let anatomy: Option<Anatomy> = Anatomy::of(&tree).filter(|_| tree.size > 1e-3);
    let mut anatomy: Anatomy =
        anatomy.ok_or_else(|| Error::new("the skeleton has no bones to fit a ragdoll to"))?;
    choose(&tree, &mut anatomy.parts, options)?;
    let (parts, skeleton) = (&anatomy.parts, &character.skeleton);
    let owner = |joint: usize| {
        skeleton.chain(joint).find_map(|above| parts.iter().position(|part| part.joint == above))
    };
    let mut clouds: Vec<Vec<DVec3>> = vec![Vec::new(); parts.len()];
    for (joint, cloud) in tree.clouds.iter().enumerate() {
        owner(joint).inspect(|&part| clouds[part].extend(cloud));
    }
    let bone = |(part, cloud): (&Part, &Vec<DVec3>)| {
        let start: DVec3 = tree.places[part.joint];
        let to_middle =
            || cloud.iter().map(|&point| point - start).sum::<DVec3>() / cloud.len().max(1) as f64;
        part.next.map_or_else(|| last_bone(&tree, part, to_middle()), |next| tree.places[next] - start)
    };
    let bones: Vec<DVec3> = parts.iter().zip(&clouds).map(bone).collect();

    let mut ragdoll = Assembly {
        belly: if anatomy.is_upright { anatomy.forward } else { DVec3::NEG_Y },
        ..Assembly::default()
    };
    for (index, part) in parts.iter().enumerate() {
        let (name, anchor) = (&skeleton.joints[part.joint].name, tree.places[part.joint]);
        let (ends, radius) = capsules::fit(&tree, &anatomy, part, bones[index], &clouds[index]);
        let mut body = Body {
            friction: 0.8,
            rolling_drag: 2.0,
            ..Body::new(name, Some(part.joint), Shape::Point, anchor)
        };
        body.set_capsule(ends, radius);
        let distance = |other: &usize| distance_to_line(anchor, ragdoll.bodies[*other].ends());
        let nearest = || (0..index).min_by(|a, b| distance(a).total_cmp(&distance(b)));
        let parent: Option<usize> = skeleton.joints[part.joint].parent.and_then(owner).or_else(nearest);
        let mass: f64 = Body::DENSITY * body.shape.volume();
        let above: Option<f64> = parent.and_then(|parent| ragdoll.bodies[parent].mass);
        body.mass =
            Some(above.map_or(mass, |above| mass.clamp(MASS_RATIOS[0] * above, MASS_RATIOS[1] * above)));
        ragdoll.bodies.push(body);
        if let Some(parent) = parent {
            let side: f64 =
                (anchor + bones[index] - tree.places[parts[0].joint]).dot(anatomy.across).signum();
            let [above, bone] = [parent, index].map(|it| bones[it].normalize_or(DVec3::Y));
            let mut constraint = Constraint::new(name, ConstraintKind::Ball, [parent, index], anchor, bone);
            limit(
                &mut constraint,
                part.role,
                &Bend { above, bone, outward: anatomy.across * side },
                &anatomy,
            );
            constraint.admit_rest_pose();
            ragdoll.constraints.push(constraint);
        }
    }
    share_mass(&mut ragdoll, options.mass);
    add_tone(&mut ragdoll);
    Ok(ragdoll)
}

/// Of a part that ends its chain: along the skeleton if that goes on, and as long as its points reach.
fn last_bone(tree: &Tree, part: &Part, to_middle: DVec3) -> DVec3 {
    let onward = tree.path(part.joint).into_iter().map(|it| tree.places[it] - tree.places[part.joint]);
    let along: Option<DVec3> = onward.into_iter().find(|it| it.length() > 0.5 * to_middle.length());
    let along: DVec3 = along.filter(|_| matches!(part.role, Role::Forearm | Role::Shin)).unwrap_or(to_middle);
    along.normalize_or(DVec3::Y) * (2.0 * to_middle.length()).min(tree.reach(part.joint))
}

fn choose(tree: &Tree, parts: &mut Vec<Part>, options: &RagdollOptions) -> Result<()> {
    let (root, name) = (parts[0].joint, |joint: usize| &tree.skeleton.joints[joint].name);
    if options.without.contains(&root) {
        return Err(Error::new(format!("{:?} is the ragdoll's root, which can't be left out", name(root))));
    }
    for &joint in &options.with {
        if joint != root && tree.skeleton.subtree(joint).contains(&root) {
            return Err(Error::new(format!(
                "{:?} is above the ragdoll's root, {:?}",
                name(joint),
                name(root)
            )));
        }
        if parts.iter().all(|part| part.joint != joint) {
            let above: Option<usize> =
                tree.skeleton.chain(joint).find_map(|it| parts.iter().position(|part| part.joint == it));
            let leads_on = |part: &&mut Part| {
                part.next.map_or(tree.path(part.joint).contains(&joint), |it| {
                    tree.skeleton.subtree(joint).contains(&it)
                })
            };
            let next: Option<usize> =
                above.map(|it| &mut parts[it]).filter(leads_on).and_then(|part| part.next.replace(joint));
            parts.push(Part { joint, role: Role::Extra, next });
        }
    }
    while let Some(place) = parts.iter().position(|part| options.without.contains(&part.joint)) {
        let gone: Part = parts.remove(place);
        parts.iter_mut().filter(|part| part.next == Some(gone.joint)).for_each(|part| part.next = gone.next);
    }
    parts.sort_by_key(|part| (!tree.skeleton.subtree(root).contains(&part.joint), part.joint));
    Ok(())
}

/// With no `whole`, the sum stays as it is.
fn share_mass(ragdoll: &mut Assembly, whole: Option<f64>) {
    let mut masses: Vec<&mut f64> = ragdoll.bodies.iter_mut().flat_map(|body| &mut body.mass).collect();
    let natural: f64 = masses.iter().map(|mass| **mass).sum();
    let floored = |mass: f64| mass.max(LEAST_SHARE * natural);
    let factor: f64 = whole.unwrap_or(natural) / masses.iter().map(|mass| floored(**mass)).sum::<f64>();
    masses.iter_mut().for_each(|mass| **mass = floored(**mass) * factor);
}

/// Without friction in its joints a ragdoll is like a puppet, and never quite comes to rest.
fn add_tone(ragdoll: &mut Assembly) {
    for index in 0..ragdoll.constraints.len() {
        let Constraint { bodies: [_, child], anchor, .. } = ragdoll.constraints[index];
        let hanging = ragdoll.joined_to(child, Some(index)).into_iter().map(|body| &ragdoll.bodies[body]);
        let moment: f64 = hanging.map(|body| body.mass.unwrap_or(0.0) * body.position.distance(anchor)).sum();
        ragdoll.constraints[index].friction = TONE * ragdoll.gravity.length() * moment;
    }
}
