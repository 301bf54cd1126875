//! VRM 0.x and 1.0 avatars, and VRMA animations: the humanoid, its facing and its expressions.

mod springs;

use glam::DQuat;
use serde_json::Value;
use sinew_source::limits::{MAX_CURVES, check_count};
use sinew_source::{Interpolation, Result, Track, Warning};

use crate::Context;
use crate::scene::{Property, Scene};

/// VRM 0.x's names of preset expressions, and what 1.0 calls them.
#[rustfmt::skip]
const RENAMED: [(&str, &str); 14] = [
    ("joy", "happy"), ("sorrow", "sad"), ("fun", "relaxed"),
    ("a", "aa"), ("i", "ih"), ("u", "ou"), ("e", "ee"), ("o", "oh"),
    ("blink_l", "blinkLeft"), ("blink_r", "blinkRight"),
    ("lookup", "lookUp"), ("lookdown", "lookDown"), ("lookleft", "lookLeft"), ("lookright", "lookRight"),
];

pub(super) fn read(tree: &Value, scene: &mut Scene, context: &mut Context) -> Result<()> {
    let extensions: &Value = &tree["extensions"];
    if let Some(avatar) = extensions.get("VRMC_vrm") {
        set_roles(members(&avatar["humanoid"]["humanBones"]), scene);
        for (name, expression) in expressions(avatar) {
            let binds = items(&expression["morphTargetBinds"]).map(|bind| (vec![index(&bind["node"])], bind));
            add_expression(name, binds, 1.0, scene)?;
        }
        springs::read(&extensions["VRMC_springBone"], scene);
    } else if let Some(avatar) = extensions.get("VRM") {
        let bones = items(&avatar["humanoid"]["humanBones"]);
        set_roles(bones.filter_map(|bone| Some((bone["bone"].as_str()?, bone))), scene);
        for group in items(&avatar["blendShapeMaster"]["blendShapeGroups"]) {
            let preset = group["presetName"].as_str().filter(|preset| !["unknown", ""].contains(preset));
            let preset = preset.map(|old| RENAMED.iter().find(|it| it.0 == old).map_or(old, |it| it.1));
            let carriers = |mesh: &Value| {
                let nodes = items(&tree["nodes"]).enumerate();
                nodes.filter(|(_, node)| node["mesh"] == *mesh).map(|(node, _)| Some(node)).collect()
            };
            let binds = items(&group["binds"]).map(|bind| (carriers(&bind["mesh"]), bind));
            add_expression(preset.or(group["name"].as_str()).unwrap_or("expression"), binds, 0.01, scene)?;
        }
        springs::read_version_0(&avatar["secondaryAnimation"], scene);
        // These face -Z.
        scene.turn = (!context.options.source_space).then(|| DQuat::from_rotation_y(std::f64::consts::PI));
    } else if let Some(animation) = extensions.get("VRMC_vrm_animation") {
        set_roles(members(&animation["humanoid"]["humanBones"]), scene);
        for (name, expression) in expressions(animation) {
            node(&expression["node"], scene).map_or(Ok(()), |node| move_keys_to_curve(node, name, scene))?;
        }
    }
    if items(&tree["nodes"]).any(|node| node["extensions"].get("VRMC_node_constraint").is_some()) {
        let warning = Warning::new("its node constraints (VRMC_node_constraint) are left out");
        context.warnings.push(warning.with_help("a rig file's [twists] does what a roll constraint does"));
    }
    Ok(())
}

fn items(array: &Value) -> impl Iterator<Item = &Value> {
    array.as_array().into_iter().flatten()
}

fn members(object: &Value) -> impl Iterator<Item = (&str, &Value)> {
    object.as_object().into_iter().flatten().map(|(name, value)| (name.as_str(), value))
}

/// Exporters write -1 for none.
fn index(value: &Value) -> Option<usize> {
    value.as_u64().map(|index| index as usize)
}

fn node(value: &Value, scene: &Scene) -> Option<usize> {
    index(value).filter(|&node| node < scene.nodes.len())
}

fn expressions(owner: &Value) -> impl Iterator<Item = (&str, &Value)> {
    members(&owner["expressions"]["preset"]).chain(members(&owner["expressions"]["custom"]))
}

fn set_roles<'a>(bones: impl Iterator<Item = (&'a str, &'a Value)>, scene: &mut Scene) {
    let bones: Vec<(&str, &Value)> = bones.collect();
    // Version 0.x calls a thumb's joints proximal, intermediate and distal.
    let has_old_thumbs: bool = bones.iter().any(|(role, _)| role.ends_with("ThumbIntermediate"));
    for (role, bone) in bones {
        let Some(node) = node(&bone["node"], scene) else { continue };
        let renamed =
            || role.replace("ThumbProximal", "ThumbMetacarpal").replace("ThumbIntermediate", "ThumbProximal");
        scene.nodes[node].role = Some(if has_old_thumbs { renamed() } else { role.into() });
        scene.nodes[node].is_joint = true;
    }
}

fn add_curve(name: &str, scene: &mut Scene) -> Result<usize> {
    check_count(scene.properties.len() + 1, MAX_CURVES, "curves")?;
    scene.properties.push(Property { node: None, name: name.into(), rest: 0.0, morph: None });
    Ok(scene.properties.len() - 1)
}

/// Each of `binds` comes with the nodes whose morph target it weighs. `unit` takes its weight to 0 to 1.
fn add_expression<'a>(
    name: &str,
    binds: impl Iterator<Item = (Vec<Option<usize>>, &'a Value)>,
    unit: f64,
    scene: &mut Scene,
) -> Result<()> {
    let mut gains: Vec<(usize, f64)> = Vec::new();
    for (nodes, bind) in binds {
        let is_target = |it: &Property| {
            it.morph.is_some() && it.morph == index(&bind["index"]) && nodes.contains(&it.node)
        };
        let weight: f64 = bind["weight"].as_f64().map_or(1.0, |weight| (weight * unit).clamp(-1e3, 1e3));
        gains.extend(
            (0..scene.properties.len()).filter(|&it| is_target(&scene.properties[it])).map(|it| (it, weight)),
        );
    }
    gains.sort_by_key(|gain| gain.0);
    gains.dedup_by_key(|gain| gain.0);
    if !gains.is_empty() {
        let curve: usize = add_curve(name, scene)?;
        scene.avatar.expressions.push((curve, gains));
    }
    Ok(())
}

/// A VRMA keys an expression's weight as the X of a node's translation.
fn move_keys_to_curve(node: usize, name: &str, scene: &mut Scene) -> Result<()> {
    let curve: usize = add_curve(name, scene)?;
    scene.nodes[node].may_be_joint = false;
    for take in &mut scene.takes {
        let Some(keys) = take.nodes.remove(&node).and_then(|tracks| tracks.translation) else { continue };
        let interpolation = match keys.interpolation {
            Interpolation::Step => Interpolation::Step,
            Interpolation::Linear => Interpolation::Linear,
            Interpolation::Cubic(all) => {
                Interpolation::Cubic(all.iter().map(|pair| pair.map(|it| it.x)).collect())
            }
        };
        let values: Vec<f64> = keys.values.iter().map(|key| key.x.clamp(0.0, 1.0)).collect();
        take.properties.insert(curve, Track { times: keys.times, values, interpolation });
    }
    Ok(())
}
