//! Spring bones and their colliders, as each version of VRM lists them.

use glam::{DAffine3, DVec3};
use serde_json::Value;
use sinew_source::dynamics::ColliderShape;

use super::{index, items, node};
use crate::scene::Scene;
use crate::scene::avatar::{NodeCollider, SpringBone, SpringGroup};

/// The length that VRM 0.x gives the last bone of a chain.
const LAST_BONE: f64 = 0.07;

fn number(value: &Value, default: f64) -> f64 {
    value.as_f64().unwrap_or(default)
}

fn vector(value: &Value, default: DVec3) -> DVec3 {
    if value.is_object() {
        // Version 0.x kept Unity's axes here.
        return DVec3::new(number(&value["x"], 0.0), number(&value["y"], 0.0), -number(&value["z"], 0.0));
    }
    DVec3::from_array([0, 1, 2].map(|axis| number(&value[axis], default[axis])))
}

fn bone(node: usize, tip: DVec3, settings: &Value) -> SpringBone {
    SpringBone {
        node,
        tip,
        // Version 0.x misspells it.
        stiffness: number(settings.get("stiffiness").unwrap_or(&settings["stiffness"]), 1.0),
        drag: number(&settings["dragForce"], 0.5),
        gravity: vector(&settings["gravityDir"], DVec3::NEG_Y) * number(&settings["gravityPower"], 0.0),
        radius: number(&settings["hitRadius"], 0.0),
    }
}

/// Returns its place among the avatar's.
fn add_collider(owner: &Value, shape: ColliderShape, settings: &Value, scene: &mut Scene) -> Option<usize> {
    let (node, center) = (node(&owner["node"], scene)?, vector(&settings["offset"], DVec3::ZERO));
    let end: DVec3 = match shape {
        ColliderShape::Capsule => vector(&settings["tail"], DVec3::ZERO),
        ColliderShape::Plane => center + vector(&settings["normal"], DVec3::Z),
        _ => center,
    };
    scene.nodes[node].is_joint = true;
    scene.avatar.colliders.push(NodeCollider {
        node,
        shape,
        ends: [center, end],
        radius: number(&settings["radius"], 0.0),
    });
    Some(scene.avatar.colliders.len() - 1)
}

/// A joint that is listed twice swings once.
fn add_group(
    name: &Value,
    spring: &Value,
    mut bones: Vec<SpringBone>,
    groups: &[Vec<usize>],
    is_taken: &mut [bool],
    scene: &mut Scene,
) {
    bones.retain(|bone| !std::mem::replace(&mut is_taken[bone.node], true));
    bones.iter().for_each(|bone| scene.nodes[bone.node].is_joint = true);
    let colliders = items(&spring["colliderGroups"])
        .filter_map(|group| groups.get(index(group)?))
        .flatten()
        .copied()
        .collect();
    let name: &str = name.as_str().filter(|name| !name.is_empty()).unwrap_or("springs");
    scene.avatar.springs.push(SpringGroup { name: format!("vrm.{name}"), bones, colliders });
}

pub(super) fn read(extension: &Value, scene: &mut Scene) {
    let shapes = [
        ("sphere", ColliderShape::Sphere),
        ("capsule", ColliderShape::Capsule),
        ("plane", ColliderShape::Plane),
    ];
    let collider = |owner: &Value| {
        let extended = owner["extensions"]["VRMC_springBone_extended_collider"]
            .get("shape")
            .filter(|it| it.get("plane").is_some());
        let all: &Value = extended.unwrap_or(&owner["shape"]);
        shapes.iter().find_map(|&(key, shape)| add_collider(owner, shape, all.get(key)?, scene))
    };
    let colliders: Vec<Option<usize>> = items(&extension["colliders"]).map(collider).collect();
    let group =
        |group: &Value| items(&group["colliders"]).filter_map(|it| *colliders.get(index(it)?)?).collect();
    let groups: Vec<Vec<usize>> = items(&extension["colliderGroups"]).map(group).collect();
    let mut is_taken: Vec<bool> = vec![false; scene.nodes.len()];
    for spring in items(&extension["springs"]) {
        let joints: Vec<(usize, &Value)> =
            items(&spring["joints"]).filter_map(|it| Some((node(&it["node"], scene)?, it))).collect();
        // The last joint only ends the bone before it.
        let bones = joints
            .windows(2)
            .filter_map(|pair| Some(bone(pair[0].0, place_in(pair[0].0, pair[1].0, scene)?, pair[0].1)));
        add_group(&spring["name"], spring, bones.collect(), &groups, &mut is_taken, scene);
    }
}

/// Where `below` rests in the space of `above`, if it hangs from that.
fn place_in(above: usize, below: usize, scene: &Scene) -> Option<DVec3> {
    let mut matrix = DAffine3::IDENTITY;
    for node in std::iter::successors(Some(below), |&node| scene.nodes[node].parent).take(scene.nodes.len()) {
        if node == above {
            return Some(matrix.translation);
        }
        matrix = scene.nodes[node].rest.to_affine() * matrix;
    }
    None
}

/// A group names only the tops of its chains. Every node below them swings, toward its first child.
pub(super) fn read_version_0(extension: &Value, scene: &mut Scene) {
    let group = |group: &Value| {
        items(&group["colliders"])
            .filter_map(|it| add_collider(group, ColliderShape::Sphere, it, scene))
            .collect()
    };
    let groups: Vec<Vec<usize>> = items(&extension["colliderGroups"]).map(group).collect();
    let mut children: Vec<Vec<usize>> = vec![Vec::new(); scene.nodes.len()];
    for (index, parent) in
        scene.nodes.iter().enumerate().filter_map(|(index, node)| Some((index, node.parent?)))
    {
        children[parent].push(index);
    }
    let (mut is_taken, mut is_reached) = (vec![false; children.len()], vec![false; children.len()]);
    for spring in items(&extension["boneGroups"]) {
        let mut pending: Vec<usize> = items(&spring["bones"]).filter_map(|top| node(top, scene)).collect();
        pending.sort_by_key(|&top| std::cmp::Reverse(top));
        let mut bones: Vec<SpringBone> = Vec::new();
        while let Some(node) = pending.pop() {
            if std::mem::replace(&mut is_reached[node], true) {
                continue;
            }
            let rest = scene.nodes[node].rest;
            let onward: DVec3 =
                (rest.rotation.conjugate() * rest.translation).normalize_or_zero() * LAST_BONE;
            bones.push(bone(
                node,
                children[node].first().map_or(onward, |&it| scene.nodes[it].rest.translation),
                spring,
            ));
            pending.extend(children[node].iter().rev());
        }
        add_group(&spring["comment"], spring, bones, &groups, &mut is_taken, scene);
    }
}
