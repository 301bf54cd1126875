//! Meshes, each with a skin of its own.

use std::collections::HashSet;
use std::ops::Range;

use serde_json::{Value, json};
use sinew_formats::records::mesh::MorphRecord;
use sinew_runtime::Mesh;
use sinew_source::look::Look;
use sinew_source::{Error, Result};

use super::channel::Channel;
use super::document::Document;
use super::materials;
use super::targets::{self, Target};

/// Whether `mesh` takes a joint that never moves: for vertices that stay still while joints move others,
/// or to carry a transform that can't be worked into them, such as a scale of 0.
pub(super) fn needs_anchor(mesh: Mesh) -> bool {
    let is_placed =
        |bound: sinew_runtime::SkinJoint| *bound.inverse_bind != sinew_runtime::Matrix3x4::IDENTITY.0;
    mesh.skin().any(|bound| bound.joint.is_none() && (mesh.skin().len() > 1 || is_placed(bound)))
}

/// Returns the mesh's node. `anchor` is a node above all joints, if the mesh needs one.
pub(super) fn write(
    mesh: Mesh,
    look: &Look,
    anchor: usize,
    document: &mut Document,
    channels: &mut Vec<Channel>,
) -> Result<usize> {
    mesh.verify().map_err(Error::new)?;
    let skin: Option<usize> = write_skin(mesh, anchor, document);
    let targets: Vec<Target> = targets::of(mesh)?;
    let (mut primitives, mut written) = (Vec::<Value>::new(), Vec::<(Range<usize>, Value)>::new());
    let uv_sets: u64 = 1 + u64::from(look.second_uvs.len() == mesh.vertex_count());
    for (index, primitive) in mesh.primitives().enumerate().filter(|(_, it)| !it.vertices.is_empty()) {
        let indices: &[u32] = &mesh.indices().map_err(Error::new)?[primitive.indices.clone()];
        let widen = |range: Range<usize>, &index: &u32| {
            range.start.min(index as usize)..range.end.max(index as usize + 1)
        };
        let range: Range<usize> = indices.iter().fold(primitive.vertices.clone(), widen);
        // Primitives that shared their vertices go on doing so.
        let holds = |known: &Range<usize>| {
            !indices.is_empty() && known.start <= range.start && range.end <= known.end
        };
        let place: usize = written.iter().position(|(known, _)| holds(known)).unwrap_or(written.len());
        if place == written.len() {
            written.push((
                range.clone(),
                write_vertices(mesh, look, range, skin.is_some(), &targets, document)?,
            ));
        }
        let (range, mut entry) = written[place].clone();
        let source = look
            .materials
            .get(index)
            .and_then(Option::as_deref)
            .filter(|_| look.materials.len() == mesh.primitives().count());
        entry["material"] = materials::write(&primitive, source, uv_sets, document).into();
        if indices.is_empty() {
            entry["mode"] = 0.into();
        } else {
            let own: Vec<u32> = indices.iter().map(|index| index - range.start as u32).collect();
            entry["indices"] = document.accessor(&own, Document::UNSIGNED_INT, 1).into();
        }
        primitives.push(entry);
    }
    let mut entry = json!({"name": mesh.name(), "primitives": primitives});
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

/// Returns a primitive that has these vertices, and so far no indices and no material.
fn write_vertices(
    mesh: Mesh,
    look: &Look,
    range: Range<usize>,
    skinned: bool,
    targets: &[Target],
    document: &mut Document,
) -> Result<Value> {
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
    if look.second_uvs.len() == mesh.vertex_count() {
        let uvs = look.second_uvs[range.clone()].iter().flat_map(|uv| uv.as_vec2().to_array());
        attributes["TEXCOORD_1"] = document.floats(&Vec::from_iter(uvs), 2).into();
    }
    if look.colors.len() == mesh.vertex_count() {
        let colors = look.colors[range.clone()]
            .iter()
            .flat_map(|color| color.to_array())
            .map(|it| it.clamp(0.0, 1.0) as f32);
        attributes["COLOR_0"] = document.floats(&Vec::from_iter(colors), 4).into();
    }
    let mut entry = json!({"attributes": attributes});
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
