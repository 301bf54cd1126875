//! Meshes. A control point becomes a vertex for each material, normal and UV that its corners have.

use std::collections::HashMap;

use glam::{DVec2, DVec3, DVec4};
use sinew_source::join::list;
use sinew_source::limits::Budget;
use sinew_source::{
    Delta, Error, Influence, Mesh, Morph, Primitive, Result, Shape, SkinJoint, Skinning, Warning,
};

use super::names::Names;
use super::nodes::{PropertySources, affine, index_of};
use super::{look, vector};
use crate::Context;
use crate::scene::Scene;

pub(super) fn read(
    file: &ufbx::Scene,
    scene: &mut Scene,
    sources: &PropertySources,
    names: &Names,
    context: &mut Context,
) -> Result<()> {
    let mut coarser: Vec<String> = Vec::new();
    for node in &file.nodes {
        let Some(source) = node.mesh.as_deref().filter(|mesh| mesh.num_triangles > 0) else { continue };
        if is_coarser_level(node) {
            coarser.push(names.of(&node.element));
            continue;
        }
        let mut read = || {
            context.budget.spend::<[u8; 256]>(source.num_indices)?;
            check_corners(source)?;
            let (mut mesh, points) = surface(node, source, names, context);
            let untidy: usize = bind(node, source, &points, &mut mesh);
            context.warnings.extend((untidy > 0).then(|| {
                let cause =
                    format!("{untidy} skin weights are negative or on missing points, and are left out");
                Warning::new(cause).at(format!("mesh {:?}", names.of(&node.element)))
            }));
            for channel in source.blend_deformers.iter().flat_map(|deformer| &deformer.channels) {
                let mut curves = sources.morphs[&channel.element.element_id].iter().copied();
                let shapes: Vec<Shape> = shapes(channel, source, &points, &mut context.budget)?;
                let own = curves.find(|&curve| scene.properties[curve].node == Some(index_of(node)));
                mesh.morphs.extend(own.map(|curve| Morph { curve, shapes }));
            }
            Ok(mesh)
        };
        let mesh: Mesh =
            read().map_err(|error: Error| error.at(format!("mesh {:?}", &*node.element.name)))?;
        scene.meshes.push((index_of(node), mesh));
    }
    if !coarser.is_empty() {
        let cause = format!("only the first level of a LOD group is read; left out: {}", list(&coarser, 8));
        context.warnings.push(Warning::new(cause));
    }
    Ok(())
}

/// The children of a LOD group are one thing at falling detail, and would be drawn on top of each other.
fn is_coarser_level(node: &ufbx::Node) -> bool {
    std::iter::successors(Some(node), |node| node.parent.as_deref()).any(|node| {
        let group = node.parent.as_ref().filter(|parent| parent.attrib_type == ufbx::ElementType::LodGroup);
        group.is_some_and(|group| index_of(&group.children[0]) != index_of(node))
    })
}

fn check_corners(source: &ufbx::Mesh) -> Result<()> {
    match source.vertex_indices.iter().position(|&point| point as usize >= source.num_vertices) {
        Some(corner) => Err(Error::new(format!(
            "corner {corner} has an index out of range: there are {} points",
            source.num_vertices
        ))),
        None => Ok(()),
    }
}

/// An attribute's value at one corner. Exporters give the index -1 to a corner that has none.
fn at_corner<T: Copy + Default>(exists: bool, values: &[T], indices: &[u32], corner: usize) -> Option<T> {
    exists.then(|| {
        indices.get(corner).and_then(|&index| values.get(index as usize)).copied().unwrap_or_default()
    })
}

/// The mesh, and the control point of each of its vertices.
fn surface(
    node: &ufbx::Node,
    source: &ufbx::Mesh,
    names: &Names,
    context: &mut Context,
) -> (Mesh, Vec<usize>) {
    let has_looks: bool = context.options.looks;
    let (mut mesh, mut points) = (Mesh::default(), Vec::new());
    let mut corners: Vec<u32> = Vec::new();
    for part in source.material_parts.iter().filter(|part| part.num_triangles > 0) {
        let (first, first_triangle) = (points.len(), mesh.triangles.len());
        let mut known: HashMap<(usize, [u64; 8]), u32> = HashMap::new();
        let mut vertex = |corner: u32, mesh: &mut Mesh| {
            let corner = corner as usize;
            let point = source.vertex_indices[corner] as usize;
            let of =
                |all: &ufbx::VertexVec3| at_corner(all.exists, &all.values, &all.indices, corner).map(vector);
            let normal: DVec3 = of(&source.vertex_normal).unwrap_or_default().normalize_or_zero();
            let (uvs, colors) = (&source.vertex_uv, &source.vertex_color);
            let uv = at_corner(uvs.exists, &uvs.values, &uvs.indices, corner)
                .map(|uv| DVec2::new(uv.x, 1.0 - uv.y));
            let color = at_corner(colors.exists && has_looks, &colors.values, &colors.indices, corner);
            let color: Option<DVec4> = color.map(|it| DVec4::new(it.x, it.y, it.z, it.w));
            let [u, v] = uv.unwrap_or_default().to_array();
            let [red, green, blue, _] = color.unwrap_or_default().to_array();
            *known
                .entry((point, [normal.x, normal.y, normal.z, u, v, red, green, blue].map(f64::to_bits)))
                .or_insert_with(|| {
                    points.push(point);
                    mesh.positions.push(vector(source.vertex_position[corner]));
                    mesh.normals.push(normal);
                    mesh.uvs.extend(uv);
                    mesh.look.colors.extend(color);
                    mesh.tangents.extend(of(&source.vertex_tangent).map(|tangent| {
                        let bitangent: DVec3 = of(&source.vertex_bitangent).unwrap_or_default();
                        tangent.extend(if normal.cross(tangent).dot(bitangent) < 0.0 { -1.0 } else { 1.0 })
                    }));
                    points.len() as u32 - 1
                })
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
        let name: String = material.map(|material| names.of(&material.element)).unwrap_or_default();
        let base_color: [f64; 4] =
            color.map_or(Primitive::WHITE, |map| [map.value_vec4.x, map.value_vec4.y, map.value_vec4.z, 1.0]);
        mesh.look
            .materials
            .extend(has_looks.then(|| material.map(|it| look::material(it, &name, base_color, context))));
        mesh.primitives.push(Primitive {
            material: name,
            base_color,
            vertices: first..points.len(),
            triangles: first_triangle..mesh.triangles.len(),
        });
    }
    (mesh, points)
}

/// The skin's first joint is the mesh's own node, which carries the points that have no weight.
/// Returns how many weights were unusable, as editors leave some behind.
fn bind(node: &ufbx::Node, source: &ufbx::Mesh, points: &[usize], mesh: &mut Mesh) -> usize {
    let mut untidy: usize = 0;
    mesh.skin = vec![SkinJoint { joint: Some(index_of(node)), inverse_bind: affine(&node.geometry_to_node) }];
    let Some(skin) = source.skin_deformers.iter().next() else { return 0 };
    let mut of_points: Vec<Vec<Influence>> = vec![Vec::new(); source.num_vertices];
    for cluster in &skin.clusters {
        let Some(bone) = &cluster.bone_node else { continue };
        for (&point, &weight) in cluster.vertices.iter().zip(&cluster.weights) {
            match of_points.get_mut(point as usize) {
                // NaN goes on to the check that names it.
                Some(all) if weight > 0.0 || weight.is_nan() => {
                    all.push(Influence { joint: mesh.skin.len(), weight })
                }
                _ => untidy += usize::from(weight.abs() > 1e-4),
            }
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
    untidy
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
