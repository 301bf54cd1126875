//! Meshes: each node's primitives, joined into one array of vertices.

use std::collections::BTreeMap;
use std::ops::Range;

use glam::DAffine2;
use sinew_source::join::list;
use sinew_source::{Error, Mesh, Morph, Primitive, Result, Shape, SkinJoint, Warning};

use super::buffers::Reader;
use super::nodes::{Shown, inverse_binds};
use super::schema::{self, Attributes, Document};
use super::vertices::{self, OWN_NODE};
use super::{draco, entry, look};
use crate::scene::Scene;

/// Adds the meshes to a scene whose properties are still only the morph weights.
pub(super) fn read(reader: &mut Reader, shown: &[Shown], scene: &mut Scene) -> Result<()> {
    let document: &Document = reader.document;
    let mut left_out: Vec<String> = Vec::new();
    for (index, node) in document.nodes.iter().enumerate() {
        let Some(source) = node.mesh else { continue };
        if shown[index] != Shown::Yes {
            left_out.push(node.name.clone().unwrap_or_else(|| format!("nodes[{index}]")));
            continue;
        }
        let first_curve: usize = scene.properties.partition_point(|property| property.node < Some(index));
        let curves = first_curve..scene.properties.partition_point(|property| property.node <= Some(index));
        let full = || vec![Shape { weight: 1.0, deltas: Vec::new() }];
        let mut mesh =
            Mesh { morphs: curves.map(|curve| Morph { curve, shapes: full() }).collect(), ..Mesh::default() };
        let mut shared: Shared = BTreeMap::new();
        for (place, primitive) in document.meshes[source].primitives.iter().enumerate() {
            (append(reader, primitive, node.skin.is_some(), &mut shared, &mut mesh))
                .map_err(|error| error.at(format!("meshes[{source}].primitives[{place}]")))?;
        }
        bind(reader, index, &mut mesh).map_err(|error| error.at(format!("nodes[{index}]")))?;
        if !mesh.positions.is_empty() {
            scene.meshes.push((index, mesh));
        }
    }
    if !left_out.is_empty() {
        let cause =
            format!("meshes outside the scene that the file shows are left out: {}", list(&left_out, 8));
        reader.context.warnings.push(Warning::new(cause));
    }
    Ok(())
}

/// The vertices read so far, by their accessors and the bits of their UV transform.
type Shared<'a> = BTreeMap<(&'a Attributes, &'a [Attributes], [u64; 6]), Range<usize>>;

fn append<'a>(
    reader: &mut Reader,
    primitive: &'a schema::Primitive,
    skinned: bool,
    shared: &mut Shared<'a>,
    mesh: &mut Mesh,
) -> Result<()> {
    let uv_transform: DAffine2 = look::dequantization(reader, primitive);
    let key = (&primitive.attributes, &primitive.targets[..], uv_transform.to_cols_array().map(f64::to_bits));
    // A file that also has the plain data gets it from there.
    let is_empty = |&accessor: &usize| {
        reader.document.accessors.get(accessor).is_some_and(|it| it.buffer_view.is_none())
    };
    let packing = primitive.extensions.draco.as_ref().filter(|_| primitive.attributes.values().any(is_empty));
    let decoded = packing.map(|packing| draco::decode(reader, packing, &primitive.attributes)).transpose()?;
    let (decoded, corners) = decoded.map(|it| (it.attributes, it.corners)).unzip();
    let known: Option<Range<usize>> = shared.get(&key).filter(|_| decoded.is_none()).cloned();
    let is_repeat: bool = known.is_some();
    let all: Range<usize> = match known {
        Some(known) => known,
        None => {
            vertices::append(reader, primitive, decoded.unwrap_or_default(), skinned, uv_transform, mesh)?
        }
    };
    shared.insert(key, all.clone());

    let first_triangle: usize = mesh.triangles.len();
    if primitive.attributes.contains_key("POSITION") {
        let triangles: Vec<[u32; 3]> = triangles(reader, primitive, corners, all.len())?;
        reader.context.budget.spend::<[u32; 3]>(triangles.len())?;
        mesh.triangles
            .extend(triangles.iter().map(|triangle| triangle.map(|vertex| vertex + all.start as u32)));
    }
    let used = mesh.triangles[first_triangle..].as_flattened().iter().map(|&vertex| vertex as usize);
    let used = used.clone().min().zip(used.max()).map(|(first, last)| first..last + 1);
    let material =
        primitive.material.map(|index| entry(&reader.document.materials, index, "materials")).transpose()?;
    let factor = |at: usize| material?["pbrMetallicRoughness"]["baseColorFactor"][at].as_f64();
    let name: &str = material.and_then(|material| material["name"].as_str()).unwrap_or_default();
    reader.context.budget.spend::<u8>(size_of::<Primitive>() + name.len())?;
    if reader.context.options.looks {
        mesh.look
            .materials
            .push(material.filter(|it| it.is_object()).map(|it| look::material(reader, it, uv_transform)));
    }
    mesh.primitives.push(Primitive {
        material: name.to_owned(),
        base_color: [0, 1, 2, 3].map(|at| factor(at).unwrap_or(1.0)),
        vertices: used.filter(|_| is_repeat).unwrap_or(all),
        triangles: first_triangle..mesh.triangles.len(),
    });
    Ok(())
}

/// Vertices that have no joints follow their node.
fn bind(reader: &mut Reader, node: usize, mesh: &mut Mesh) -> Result<()> {
    if let Some(skin) = reader.document.nodes[node].skin.filter(|_| !mesh.influences.is_empty()) {
        let skin: &schema::Skin = entry(&reader.document.skins, skin, "skins")?;
        let joints = skin.joints.iter().zip(inverse_binds(reader, skin)?);
        mesh.skin =
            joints.map(|(&joint, inverse_bind)| SkinJoint { joint: Some(joint), inverse_bind }).collect();
    }
    for (vertex, influences) in mesh.influences.iter_mut().enumerate() {
        for influence in influences {
            if influence.joint == OWN_NODE {
                influence.joint = mesh.skin.len();
            } else {
                let error = |error: Error| error.at(format!("vertex {vertex}"));
                entry(&mesh.skin, influence.joint, "its skin's joints").map_err(error)?;
            }
        }
    }
    mesh.skin.push(SkinJoint::rigid(Some(node)));
    Ok(())
}

/// Points and lines keep their vertices, and have no triangles.
fn triangles(
    reader: &mut Reader,
    primitive: &schema::Primitive,
    decoded: Option<Vec<u32>>,
    count: usize,
) -> Result<Vec<[u32; 3]>> {
    // Draco gives whole triangles, whatever the mode says.
    let mode: Option<u32> = primitive.mode.filter(|_| decoded.is_none());
    let indices: Vec<f64> = match (decoded, primitive.indices) {
        (Some(corners), _) => corners.into_iter().map(f64::from).collect(),
        (_, Some(accessor)) => reader.numbers(accessor).map_err(|error| error.at("indices"))?.values,
        _ => (0..count as u32).map(f64::from).collect(),
    };
    if let Some(bad) = indices.iter().position(|index| !(0.0..count as f64).contains(index)) {
        let cause = format!("there is no vertex {}: there are {count}", indices[bad]);
        return Err(Error::new(cause).at(format!("index {bad}")));
    }
    let corners: Vec<u32> = indices.into_iter().map(|index| index as u32).collect();
    let threes = corners.windows(3);
    Ok(match mode {
        None | Some(4) => corners.as_chunks().0.to_vec(),
        Some(5) => {
            threes.enumerate().map(|(at, three)| [three[0], three[1 + at % 2], three[2 - at % 2]]).collect()
        }
        Some(6) => threes.map(|three| [three[1], three[2], corners[0]]).collect(),
        Some(0..=3) => Vec::new(),
        Some(other) => return Err(Error::new(format!("{other} is not a mode"))),
    })
}
