//! Meshes: each node's primitives, joined into one array of vertices.

use glam::{DVec2, DVec3, DVec4};

use super::buffers::Reader;
use super::entry;
use super::nodes::inverse_binds;
use super::schema::{self, Attributes, Document};
use crate::scene::Scene;
use sinew_source::{Delta, Influence, Mesh, Morph, Primitive, Shape, SkinJoint};
use sinew_source::{Error, Result};

/// Adds the meshes to a scene whose properties are still only the morph weights.
pub(super) fn read(reader: &mut Reader, scene: &mut Scene) -> Result<()> {
    let document: &Document = reader.document;
    for (index, node) in document.nodes.iter().enumerate() {
        let Some(source) = node.mesh else { continue };
        let first_curve: usize = scene.properties.partition_point(|property| property.node < Some(index));
        let curves = first_curve..scene.properties.partition_point(|property| property.node <= Some(index));
        let full = || vec![Shape { weight: 1.0, deltas: Vec::new() }];
        let mut mesh =
            Mesh { morphs: curves.map(|curve| Morph { curve, shapes: full() }).collect(), ..Mesh::default() };
        for (place, primitive) in document.meshes[source].primitives.iter().enumerate() {
            (append(reader, primitive, node.skin.is_some(), &mut mesh))
                .map_err(|error| error.at(format!("meshes[{source}].primitives[{place}]")))?;
        }
        bind(reader, index, &mut mesh).map_err(|error| error.at(format!("nodes[{index}]")))?;
        if !mesh.positions.is_empty() {
            scene.meshes.push((index, mesh));
        }
    }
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

/// Stands for the mesh's node until the skin is known.
const OWN_NODE: usize = usize::MAX;

/// The elements of an attribute, each of which has at least `N` numbers.
fn attribute<const N: usize>(
    reader: &mut Reader,
    attributes: &Attributes,
    name: &str,
    count: Option<usize>,
) -> Result<Option<Vec<[f64; N]>>> {
    let Some(&accessor) = attributes.get(name) else { return Ok(None) };
    let numbers = reader.numbers(accessor).map_err(|error| error.at(name))?;
    let found: usize = numbers.values.len() / numbers.width;
    if numbers.width < N {
        return Err(Error::new(format!("its elements have {} numbers, and need {N}", numbers.width)).at(name));
    }
    if let Some(count) = count.filter(|&count| count != found) {
        return Err(Error::new(format!("it has {found} elements for {count} vertices")).at(name));
    }
    Ok(Some(
        numbers.values.chunks_exact(numbers.width).map(|all| std::array::from_fn(|at| all[at])).collect(),
    ))
}

/// Appends a primitive's values. Where only some primitives have any, the others get `missing`.
fn extend<T: Clone>(
    all: &mut Vec<T>,
    added: Option<impl Iterator<Item = T>>,
    vertices: [usize; 2],
    missing: T,
) {
    match added {
        Some(added) => {
            all.resize(vertices[0], missing);
            all.extend(added);
        }
        None if all.is_empty() => {}
        None => all.resize(vertices[1], missing),
    }
}

fn append(reader: &mut Reader, primitive: &schema::Primitive, skinned: bool, mesh: &mut Mesh) -> Result<()> {
    let attributes: &Attributes = &primitive.attributes;
    // A Draco primitive has data here only if it carries an uncompressed copy.
    let is_empty = |&accessor: &usize| {
        reader.document.accessors.get(accessor).is_some_and(|it| it.buffer_view.is_none())
    };
    let skipped: bool = primitive.extensions.draco.is_some() && attributes.values().any(is_empty);
    let positions = if skipped { None } else { attribute::<3>(reader, attributes, "POSITION", None)? };
    let (first, first_triangle) = (mesh.positions.len(), mesh.triangles.len());
    if let Some(positions) = positions {
        let (count, range) = (Some(positions.len()), [first, first + positions.len()]);
        mesh.positions.extend(positions.iter().copied().map(DVec3::from_array));
        let normals = attribute(reader, attributes, "NORMAL", count)?;
        extend(
            &mut mesh.normals,
            normals.map(|all| all.into_iter().map(DVec3::from_array)),
            range,
            DVec3::ZERO,
        );
        let tangents = attribute(reader, attributes, "TANGENT", count)?;
        extend(
            &mut mesh.tangents,
            tangents.map(|all| all.into_iter().map(DVec4::from_array)),
            range,
            DVec4::W,
        );
        let uvs = attribute(reader, attributes, "TEXCOORD_0", count)?;
        extend(&mut mesh.uvs, uvs.map(|all| all.into_iter().map(DVec2::from_array)), range, DVec2::ZERO);
        let influences = if skinned { influences(reader, attributes, positions.len())? } else { None };
        let own = vec![Influence { joint: OWN_NODE, weight: 1.0 }];
        extend(&mut mesh.influences, influences.map(Vec::into_iter), range, own);
        for (index, (target, morph)) in primitive.targets.iter().zip(&mut mesh.morphs).enumerate() {
            let deltas =
                deltas(reader, target, range).map_err(|error| error.at(format!("targets[{index}]")))?;
            morph.shapes[0].deltas.extend(deltas);
        }
        let triangles = triangles(reader, primitive, positions.len())?;
        mesh.triangles.extend(triangles.iter().map(|triangle| triangle.map(|vertex| vertex + first as u32)));
    }
    let material =
        primitive.material.map(|index| entry(&reader.document.materials, index, "materials")).transpose()?;
    let factor = |at: usize| material?["pbrMetallicRoughness"]["baseColorFactor"][at].as_f64();
    let name: &str = material.and_then(|material| material["name"].as_str()).unwrap_or_default();
    reader.context.budget.spend::<u8>(size_of::<Primitive>() + name.len())?;
    mesh.primitives.push(Primitive {
        material: name.to_owned(),
        base_color: [0, 1, 2, 3].map(|at| factor(at).unwrap_or(1.0)),
        vertices: first..mesh.positions.len(),
        triangles: first_triangle..mesh.triangles.len(),
    });
    Ok(())
}

fn influences(
    reader: &mut Reader,
    attributes: &Attributes,
    count: usize,
) -> Result<Option<Vec<Vec<Influence>>>> {
    let mut all: Option<Vec<Vec<Influence>>> = None;
    for set in 0.. {
        let joints = attribute::<4>(reader, attributes, &format!("JOINTS_{set}"), Some(count))?;
        let weights = attribute::<4>(reader, attributes, &format!("WEIGHTS_{set}"), Some(count))?;
        let (joints, weights) = match (joints, weights) {
            (Some(joints), Some(weights)) => (joints, weights),
            (None, None) => break,
            _ => return Err(Error::new(format!("it has only one of JOINTS_{set} and WEIGHTS_{set}"))),
        };
        let lists = all.get_or_insert_with(|| vec![Vec::new(); count]);
        for ((list, joints), weights) in lists.iter_mut().zip(joints).zip(weights) {
            // Exporters leave anything in a joint that has no weight. A negative one becomes too large.
            let used = joints.into_iter().zip(weights).filter(|&(_, weight)| weight != 0.0);
            list.extend(
                used.map(|(joint, weight)| Influence { joint: joint as i32 as u32 as usize, weight }),
            );
        }
    }
    Ok(all)
}

fn deltas(reader: &mut Reader, target: &Attributes, [first, end]: [usize; 2]) -> Result<Vec<Delta>> {
    let mut read = |name: &str| attribute::<3>(reader, target, name, Some(end - first));
    let parts = [read("POSITION")?, read("NORMAL")?, read("TANGENT")?];
    let delta = |vertex: usize| {
        let [position, normal, tangent] =
            parts.each_ref().map(|part| part.as_ref().map_or(DVec3::ZERO, |all| all[vertex - first].into()));
        Delta { vertex: vertex as u32, position, normal, tangent }
    };
    Ok(if parts.iter().all(Option::is_none) {
        Vec::new()
    } else {
        (first..end).map(delta).filter(Delta::moves).collect()
    })
}

/// Points and lines keep their vertices, and have no triangles.
fn triangles(reader: &mut Reader, primitive: &schema::Primitive, count: usize) -> Result<Vec<[u32; 3]>> {
    let corners: Vec<u32> = match primitive.indices {
        None => (0..count as u32).collect(),
        Some(accessor) => {
            let values: Vec<f64> = reader.numbers(accessor).map_err(|error| error.at("indices"))?.values;
            if let Some(bad) = values.iter().position(|index| !(0.0..count as f64).contains(index)) {
                let cause = format!("there is no vertex {}: there are {count}", values[bad]);
                return Err(Error::new(cause).at(format!("index {bad}")));
            }
            values.into_iter().map(|index| index as u32).collect()
        }
    };
    let threes = corners.windows(3);
    Ok(match primitive.mode {
        None | Some(4) => corners.as_chunks().0.to_vec(),
        Some(5) => {
            threes.enumerate().map(|(at, three)| [three[0], three[1 + at % 2], three[2 - at % 2]]).collect()
        }
        Some(6) => threes.map(|three| [three[1], three[2], corners[0]]).collect(),
        Some(0..=3) => Vec::new(),
        Some(other) => return Err(Error::new(format!("{other} is not a mode"))),
    })
}
