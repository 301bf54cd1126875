//! The skeleton as nodes and a skin, and homes for its curves.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use sinew_runtime::{LocalPose, Pack};
use sinew_source::Result;

use super::channel::Channel;
use super::document::Document;
use super::{meshes, targets};

/// Returns every channel that a clip may animate.
pub(super) fn write(
    pack: &Pack,
    sources: &[sinew_source::Mesh],
    document: &mut Document,
) -> Result<Vec<Channel>> {
    let (skeleton, rest) = (pack.skeleton(), LocalPose::new(pack.skeleton()));
    let mut channels: Vec<Channel> = Vec::new();
    let mut children: BTreeMap<Option<usize>, Vec<usize>> = BTreeMap::new();
    for (index, joint) in skeleton.joints().enumerate() {
        children.entry(joint.parent).or_default().push(index);
        document.push("nodes", json!({"name": joint.name}));
        channels.extend([Channel::Translation(index), Channel::Rotation(index), Channel::Scale(index)]);
    }
    let mut roots: Vec<usize> = children.remove(&None).unwrap_or_default();
    for (parent, children) in children.into_iter().filter_map(|(parent, children)| Some((parent?, children)))
    {
        document.json["nodes"][parent]["children"] = children.into();
    }
    if roots.len() > 1 || pack.meshes().any(meshes::needs_anchor) {
        // The joints of a skin must have a common root.
        roots = vec![document.push("nodes", json!({"name": "Skeleton", "children": roots}))];
    }
    let joints: Vec<usize> = (0..skeleton.joint_count()).collect();
    document.push_skin(&joints, skeleton.joints().map(|joint| *joint.inverse_bind));
    for mesh in pack.meshes().filter(|mesh| mesh.primitives().any(|it| !it.vertices.is_empty())) {
        let anchor: usize = roots.first().copied().unwrap_or_default();
        let look = sources.iter().find(|source| source.name == mesh.name()).map(|source| &source.look);
        roots.push(meshes::write(
            mesh,
            look.unwrap_or(&Default::default()),
            anchor,
            document,
            &mut channels,
        )?);
    }
    roots.extend(write_morph_nodes(pack, document, &mut channels));
    document.json["scene"] = document.push("scenes", json!({"nodes": roots})).into();

    for channel in &channels {
        let target: Value = channel.target();
        if let (Some(node), Some(path)) = (target["node"].as_u64(), target["path"].as_str()) {
            document.json["nodes"][node as usize][path] = channel.read(skeleton, &rest)?.into();
        }
    }
    for (index, curve) in skeleton.curves().enumerate().filter(|(_, curve)| curve.morph.is_none()) {
        let pointer: String = format!("/extras/{}", curve.name.replace('~', "~0").replace('/', "~1"));
        let channel = Channel::Curve { curve: index, pointer };
        document.json["extras"][curve.name] = channel.read(skeleton, &rest)?[0].into();
        document.push_once("extensionsUsed", "KHR_animation_pointer".into());
        channels.push(channel);
    }
    Ok(channels)
}

/// glTF has no weights without a mesh, so each morphed node whose mesh was left out gets an invisible
/// triangle with as many targets. Returns those nodes.
fn write_morph_nodes(pack: &Pack, document: &mut Document, channels: &mut Vec<Channel>) -> Vec<usize> {
    let mut meshes: BTreeMap<&str, BTreeMap<usize, (usize, &str)>> = BTreeMap::new();
    for (index, curve) in pack.skeleton().curves().enumerate() {
        if let Some((node, target)) = curve.morph.filter(|(node, _)| pack.find_mesh(node).is_none()) {
            meshes.entry(node).or_default().insert(target, (index, targets::name_of(curve)));
        }
    }
    let write_mesh = |(name, targets): (&str, BTreeMap<usize, (usize, &str)>)| {
        let (curves, names): (Vec<usize>, Vec<&str>) = targets.into_values().unzip();
        let triangle = json!({"POSITION": document.bounded_floats(&[0.0; 9], 3)});
        let primitive = json!({"attributes": triangle, "targets": vec![&triangle; curves.len()]});
        let mesh: usize =
            document.push("meshes", json!({"primitives": [primitive], "extras": {"targetNames": names}}));
        let node: usize = document.push("nodes", json!({"name": name, "mesh": mesh}));
        channels.push(Channel::Weights {
            node,
            weights: curves.into_iter().map(targets::plain_weight).collect(),
        });
        node
    };
    meshes.into_iter().map(write_mesh).collect()
}
