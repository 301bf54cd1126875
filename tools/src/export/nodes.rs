//! The skeleton as nodes and a skin, and homes for its curves.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use sinew_runtime::{LocalPose, Skeleton};

use super::channel::Channel;
use super::document::Document;
use crate::Result;

/// Returns every channel that a clip may animate.
pub(super) fn write(skeleton: &Skeleton, document: &mut Document) -> Result<Vec<Channel>> {
    let rest = LocalPose::new(skeleton);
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
    if roots.len() > 1 {
        // The joints of a skin must have a common root.
        roots = vec![document.push("nodes", json!({"name": "Skeleton", "children": roots}))];
    }
    write_skin(skeleton, document);
    roots.extend(write_morph_nodes(skeleton, document, &mut channels));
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
        document.json["extensionsUsed"] = json!(["KHR_animation_pointer"]);
        channels.push(channel);
    }
    Ok(channels)
}

fn write_skin(skeleton: &Skeleton, document: &mut Document) {
    let columns = skeleton.joints().flat_map(|joint| {
        let [x, y, z] = *joint.inverse_bind;
        (0..4).flat_map(move |column| [x[column], y[column], z[column], if column == 3 { 1.0 } else { 0.0 }])
    });
    let matrices: usize = document.floats(&columns.collect::<Vec<f32>>(), 16);
    let joints: Vec<usize> = (0..skeleton.joint_count()).collect();
    document.push("skins", json!({"joints": joints, "inverseBindMatrices": matrices}));
}

/// glTF has no weights without a mesh, so each morphed node gets an invisible triangle with as many
/// targets. Returns those nodes.
fn write_morph_nodes(
    skeleton: &Skeleton,
    document: &mut Document,
    channels: &mut Vec<Channel>,
) -> Vec<usize> {
    let mut meshes: BTreeMap<&str, BTreeMap<usize, (usize, &str)>> = BTreeMap::new();
    for (index, curve) in skeleton.curves().enumerate() {
        if let Some((node, target)) = curve.morph {
            let name: Option<&str> = curve.name.strip_prefix(node).and_then(|rest| rest.strip_prefix('.'));
            meshes.entry(node).or_default().insert(target, (index, name.unwrap_or(curve.name)));
        }
    }
    let write_mesh = |(name, targets): (&str, BTreeMap<usize, (usize, &str)>)| {
        let (curves, names): (Vec<usize>, Vec<&str>) = targets.into_values().unzip();
        let triangle = json!({"POSITION": document.bounded_floats(&[0.0; 9], 3)});
        let primitive = json!({"attributes": triangle, "targets": vec![&triangle; curves.len()]});
        let mesh: usize =
            document.push("meshes", json!({"primitives": [primitive], "extras": {"targetNames": names}}));
        let node: usize = document.push("nodes", json!({"name": name, "mesh": mesh}));
        channels.push(Channel::Weights { node, curves });
        node
    };
    meshes.into_iter().map(write_mesh).collect()
}
