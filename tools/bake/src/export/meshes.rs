//! Meshes, each with a skin of its own.

use std::collections::HashSet;
use std::ops::Range;

use serde_json::{Value, json};
use sinew_formats::records::mesh::MorphRecord;
use sinew_runtime::{Mesh, Primitive};

use super::channel::Channel;
use super::document::Document;
use super::targets::{self, Target};
use sinew_source::{Error, Result};

/// Whether some vertices of `mesh` stay still while joints move others, which takes a joint that never moves.
pub(super) fn needs_anchor(mesh: Mesh) -> bool {
    mesh.skin().len() > 1 && mesh.skin().any(|bound| bound.joint.is_none())
}

/// Returns the mesh's node. `anchor` is a node above all joints, if the mesh needs one.
pub(super) fn write(
    mesh: Mesh,
    anchor: usize,
    document: &mut Document,
    channels: &mut Vec<Channel>,
) -> Result<usize> {
    mesh.verify().map_err(Error::new)?;
    let skin: Option<usize> = write_skin(mesh, anchor, document);
    let targets: Vec<Target> = targets::of(mesh)?;
    let primitives = mesh.primitives().filter(|primitive| !primitive.vertices.is_empty());
    let primitives =
        primitives.map(|primitive| write_primitive(mesh, &primitive, skin.is_some(), &targets, document));
    let mut entry = json!({"name": mesh.name(), "primitives": primitives.collect::<Result<Vec<Value>>>()?});
    if !targets.is_empty() {
        entry["extras"] =
            json!({"targetNames": Value::from_iter(targets.iter().map(|target| &*target.name))});
    }
    let mut node = json!({"name": mesh.name(), "mesh": document.push("meshes", entry)});
    skin.into_iter().for_each(|skin| node["skin"] = skin.into());
    let node: usize = document.push("nodes", node);
    let weights: Vec<MorphRecord> = targets.iter().map(|target| target.weight).collect();
    channels.extend((!weights.is_empty()).then_some(Channel::Weights { node, weights }));
    Ok(node)
}

/// A mesh that no joint moves lies in model space already, and needs none.
fn write_skin(mesh: Mesh, anchor: usize, document: &mut Document) -> Option<usize> {
    if !needs_anchor(mesh) && mesh.skin().all(|bound| bound.joint.is_none()) {
        return None;
    }
    let mut used: HashSet<usize> = HashSet::new();
    let node = |bound: sinew_runtime::SkinJoint| {
        let node: usize = bound.joint.unwrap_or(anchor);
        // glTF lets a skin name a node only once.
        if used.insert(node) { node } else { document.push_child(node) }
    };
    let joints: Vec<usize> = mesh.skin().map(node).collect();
    Some(document.push_skin(&joints, mesh.skin().map(|bound| *bound.inverse_bind)))
}

fn write_primitive(
    mesh: Mesh,
    primitive: &Primitive,
    skinned: bool,
    targets: &[Target],
    document: &mut Document,
) -> Result<Value> {
    let indices: &[u32] = &mesh.indices().map_err(Error::new)?[primitive.indices.clone()];
    let widen = |range: Range<usize>, &index: &u32| {
        range.start.min(index as usize)..range.end.max(index as usize + 1)
    };
    let range: Range<usize> = indices.iter().fold(primitive.vertices.clone(), widen);
    let vertices = &mesh.vertices()[range.clone()];
    let mut attributes = json!({
        "POSITION": document.bounded_floats(&Vec::from_iter(vertices.iter().flat_map(|it| it.position)), 3),
        "NORMAL": document.floats(&Vec::from_iter(vertices.iter().flat_map(|it| it.normal)), 3),
        "TEXCOORD_0": document.floats(&Vec::from_iter(vertices.iter().flat_map(|it| it.uv)), 2),
    });
    if let Some(tangents) = mesh.tangents().get(range.clone()) {
        attributes["TANGENT"] = document.floats(bytemuck::cast_slice(tangents), 4).into();
    }
    if skinned {
        write_influences(mesh, range.clone(), &mut attributes, document)?;
    }
    let colors =
        json!({"baseColorFactor": primitive.base_color.map(|it| it.clamp(0.0, 1.0)), "metallicFactor": 0});
    let material: usize =
        document.push_once("materials", json!({"name": primitive.material, "pbrMetallicRoughness": colors}));
    let mut entry = json!({"attributes": attributes, "material": material});
    if indices.is_empty() {
        entry["mode"] = 0.into();
    } else {
        let own: Vec<u32> = indices.iter().map(|index| index - range.start as u32).collect();
        entry["indices"] = document.accessor(&own, Document::UNSIGNED_INT, 1).into();
    }
    if !targets.is_empty() {
        entry["targets"] = targets.iter().map(|target| target.write(range.clone(), document)).collect();
    }
    Ok(entry)
}

fn write_influences(
    mesh: Mesh,
    range: Range<usize>,
    attributes: &mut Value,
    document: &mut Document,
) -> Result<()> {
    let (all, sets) = (mesh.influences().map_err(Error::new)?, (mesh.influences_per_vertex() / 4).max(1));
    for set in 0..sets {
        let of = |vertex: usize| {
            all.get(vertex * sets + set).map_or(([0; 4], [1.0, 0.0, 0.0, 0.0]), |it| (it.joints, it.weights))
        };
        let (joints, weights): (Vec<[u16; 4]>, Vec<[f32; 4]>) = range.clone().map(of).unzip();
        attributes[format!("JOINTS_{set}")] =
            document.accessor(joints.as_flattened(), Document::UNSIGNED_SHORT, 4).into();
        attributes[format!("WEIGHTS_{set}")] = document.floats(weights.as_flattened(), 4).into();
    }
    Ok(())
}
