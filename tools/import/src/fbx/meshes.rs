//! Meshes. A control point becomes a vertex for each material, normal and UV that its corners have.

use std::collections::HashMap;

use glam::{DVec2, DVec3};

use super::nodes::{PropertySources, affine, index_of};
use super::vector;
use sinew_source::limits::Budget;
use crate::scene::Scene;
use sinew_source::{Delta, Influence, Mesh, Morph, Primitive, Shape, SkinJoint, Skinning};
use sinew_source::{Error, Result};

pub(super) fn read(
    file: &ufbx::Scene,
    scene: &mut Scene,
    sources: &PropertySources,
    budget: &mut Budget,
) -> Result<()> {
    for node in &file.nodes {
        let Some(source) = node.mesh.as_deref().filter(|mesh| mesh.num_triangles > 0) else { continue };
        let mut read = || {
            budget.spend::<[u8; 256]>(source.num_indices)?;
            let (mut mesh, points) = surface(node, source);
            bind(node, source, &points, &mut mesh)?;
            for channel in source.blend_deformers.iter().flat_map(|deformer| &deformer.channels) {
                let mut curves = sources.morphs[&channel.element.element_id].iter().copied();
                let shapes: Vec<Shape> = shapes(channel, source, &points, budget)?;
                let own = curves.find(|&curve| scene.properties[curve].node == Some(index_of(node)));
                mesh.morphs.extend(own.map(|curve| Morph { curve, shapes }));
            }
            Ok(mesh)
        };
        let mesh: Mesh =
            read().map_err(|error: Error| error.at(format!("mesh {:?}", &*node.element.name)))?;
        scene.meshes.push((index_of(node), mesh));
    }
    Ok(())
}

/// The mesh, and the control point of each of its vertices.
fn surface(node: &ufbx::Node, source: &ufbx::Mesh) -> (Mesh, Vec<usize>) {
    let (mut mesh, mut points) = (Mesh::default(), Vec::new());
    let mut corners: Vec<u32> = Vec::new();
    for part in source.material_parts.iter().filter(|part| part.num_triangles > 0) {
        let (first, first_triangle) = (points.len(), mesh.triangles.len());
        let mut known: HashMap<(usize, [u64; 5]), u32> = HashMap::new();
        let mut vertex = |corner: u32, mesh: &mut Mesh| {
            let corner = corner as usize;
            let point = source.vertex_indices[corner] as usize;
            let of = |all: &ufbx::VertexVec3| all.exists.then(|| vector(all[corner]));
            let normal: DVec3 = of(&source.vertex_normal).unwrap_or_default().normalize_or_zero();
            let uv = source
                .vertex_uv
                .exists
                .then(|| source.vertex_uv[corner])
                .map(|uv| DVec2::new(uv.x, 1.0 - uv.y));
            let [u, v] = uv.unwrap_or_default().to_array();
            *known.entry((point, [normal.x, normal.y, normal.z, u, v].map(f64::to_bits))).or_insert_with(
                || {
                    points.push(point);
                    mesh.positions.push(vector(source.vertex_position[corner]));
                    mesh.normals.push(normal);
                    mesh.uvs.extend(uv);
                    mesh.tangents.extend(of(&source.vertex_tangent).map(|tangent| {
                        let bitangent: DVec3 = of(&source.vertex_bitangent).unwrap_or_default();
                        tangent.extend(if normal.cross(tangent).dot(bitangent) < 0.0 { -1.0 } else { 1.0 })
                    }));
                    points.len() as u32 - 1
                },
            )
        };
        for &face in &part.face_indices {
            let count = ufbx::triangulate_face_vec(&mut corners, source, source.faces[face as usize]);
            for triangle in corners.as_chunks::<3>().0.iter().take(count as usize) {
                let triangle: [u32; 3] = triangle.map(|corner| vertex(corner, &mut mesh));
                mesh.triangles.push(triangle);
            }
        }
        let material: Option<&ufbx::Material> = node.materials.get(part.index as usize).map(|it| &**it);
        let color = material.map(|material| &material.pbr.base_color).filter(|map| map.has_value);
        mesh.primitives.push(Primitive {
            material: material.map(|material| material.element.name.to_string()).unwrap_or_default(),
            base_color: color
                .map_or(Primitive::WHITE, |map| [map.value_vec4.x, map.value_vec4.y, map.value_vec4.z, 1.0]),
            vertices: first..points.len(),
            triangles: first_triangle..mesh.triangles.len(),
        });
    }
    (mesh, points)
}

/// The skin's first joint is the mesh's own node, which carries the points that have no weight.
fn bind(node: &ufbx::Node, source: &ufbx::Mesh, points: &[usize], mesh: &mut Mesh) -> Result<()> {
    mesh.skin = vec![SkinJoint { joint: Some(index_of(node)), inverse_bind: affine(&node.geometry_to_node) }];
    let Some(skin) = source.skin_deformers.iter().next() else { return Ok(()) };
    let mut of_points: Vec<Vec<Influence>> = vec![Vec::new(); source.num_vertices];
    for cluster in &skin.clusters {
        let Some(bone) = &cluster.bone_node else { continue };
        for (&point, &weight) in cluster.vertices.iter().zip(&cluster.weights) {
            let influences = of_points.get_mut(point as usize).ok_or_else(|| no_point(point, source));
            let influences =
                influences.map_err(|error| error.at(format!("weights of {:?}", &*bone.element.name)))?;
            influences.extend((weight != 0.0).then_some(Influence { joint: mesh.skin.len(), weight }));
        }
        mesh.skin
            .push(SkinJoint { joint: Some(index_of(bone)), inverse_bind: affine(&cluster.geometry_to_bone) });
    }
    for unweighted in of_points.iter_mut().filter(|influences| influences.is_empty()) {
        unweighted.push(Influence { joint: 0, weight: 1.0 });
    }
    mesh.influences = points.iter().map(|&point| of_points[point].clone()).collect();
    // A mesh that mixes the two methods by vertex gets the one that it has more of.
    let share: f64 =
        skin.vertices.iter().map(|vertex| vertex.dq_weight).sum::<f64>() / skin.vertices.len() as f64;
    mesh.skinning = if share > 0.5 { Skinning::DualQuaternion } else { Skinning::Linear };
    Ok(())
}

fn no_point(point: u32, source: &ufbx::Mesh) -> Error {
    Error::new(format!("there is no control point {point}: there are {}", source.num_vertices))
}

fn shapes(
    channel: &ufbx::BlendChannel,
    source: &ufbx::Mesh,
    points: &[usize],
    budget: &mut Budget,
) -> Result<Vec<Shape>> {
    let mut shapes: Vec<Shape> = Vec::new();
    for keyframe in &channel.keyframes {
        let (shape, weight) = (&keyframe.shape, keyframe.target_weight);
        if weight == 0.0 || shapes.last().is_some_and(|last| last.weight == weight) {
            continue;
        }
        budget.spend::<u8>(points.len())?;
        let mut offsets = vec![DVec3::ZERO; source.num_vertices];
        for (index, (&point, &offset)) in
            shape.offset_vertices.iter().zip(&shape.position_offsets).enumerate()
        {
            let at = |error: Error| error.at(format!("shape {:?}", &*shape.element.name));
            *offsets.get_mut(point as usize).ok_or_else(|| at(no_point(point, source)))? +=
                vector(offset) * shape.offset_weights.get(index).copied().unwrap_or(1.0);
        }
        // Its normal offsets are per control point, and mostly zero, so they are worked out instead.
        let delta =
            |(&point, vertex): (&usize, u32)| Delta { vertex, position: offsets[point], ..Delta::default() };
        let deltas: Vec<Delta> = points.iter().zip(0..).map(delta).filter(Delta::moves).collect();
        budget.spend::<Delta>(deltas.len())?;
        shapes.push(Shape { weight, deltas });
    }
    Ok(shapes)
}
