//! Writes meshes.

mod blocks;
mod cache;
mod morphs;
mod skin;
mod weights;

use std::collections::HashSet;

use rayon::prelude::*;
use sinew_formats::records::mesh::{Index, MeshRecord, PrimitiveRecord, SortRecord};
use sinew_formats::records::{InverseBind, LANES, Span};
use sinew_formats::{PackWriter, Tangent, Vertex};
use sinew_source::fields::floats;
use sinew_source::{Character, Error, Mesh, Result, Skinning, Smoothing, Warning};

use super::BakeOptions;

/// Writes the meshes of `character`, whose skeleton was written with `binds`.
pub(super) fn write(
    character: &Character,
    binds: &[InverseBind],
    options: &BakeOptions,
    writer: &mut PackWriter,
) -> Result<Vec<Warning>> {
    if !matches!(options.influences, 4 | 8) {
        return Err(Error::new(format!(
            "a vertex can have 4 or 8 influences, but not {}",
            options.influences
        )));
    }
    let meshes: &[Mesh] = &character.meshes;
    let mut names: HashSet<&str> = HashSet::new();
    for mesh in meshes {
        mesh.check(&character.skeleton)?;
        if !names.insert(&mesh.name) {
            return Err(Error::new("another mesh has the same name").at(format!("mesh {:?}", mesh.name)));
        }
    }
    let prepare = |source: &Mesh| {
        let mut mesh: Mesh = source.clone();
        let smoothing = Smoothing::new(&source.positions, &source.normals, &source.triangles);
        mesh.normals = smoothing.complete(&source.positions, &source.normals);
        for frame in mesh.cache.iter_mut().flat_map(|cache| &mut cache.frames) {
            frame.normals = smoothing.complete(&frame.positions, &frame.normals);
        }
        let warnings: Vec<Warning> = weights::settle(&mut mesh, character, options);
        let shares_binds: bool = skin::rebind(&mut mesh, binds);
        (mesh, shares_binds, warnings)
    };
    let mut warnings: Vec<Warning> = Vec::new();
    let weight_ranges: Vec<[f64; 2]> = morphs::weight_ranges(character);
    let mut sorts: Vec<Option<SortRecord>> = Vec::new();
    for (mesh, shares_binds, mut found) in meshes.par_iter().map(prepare).collect::<Vec<_>>() {
        let mut record = write_surface(&mesh, writer);
        record.flags = (u32::from(shares_binds) * MeshRecord::SHARES_BINDS)
            | (u32::from(mesh.skinning == Skinning::DualQuaternion) * MeshRecord::DUAL_QUATERNION);
        record.skin = writer.push(&skin::records(&mesh, &character.skeleton, &weight_ranges));
        weights::write(&mesh, &mut record, writer);
        // A simulation moves its mesh's vertices in their own order.
        let is_draped: bool =
            character.dynamics.simulations.iter().any(|it| it.moved_meshes().any(|name| *name == mesh.name));
        sorts.push(blocks::write(&mesh, !is_draped, &mut record, writer));
        record.morphs = morphs::write(&mesh, writer);
        record.cache = cache::write(&mesh, options.tolerance, writer, &mut found);
        writer.push(&[record]);
        warnings.extend(found.into_iter().map(|warning| warning.at(format!("mesh {:?}", mesh.name))));
    }
    if sorts.iter().any(Option::is_some) {
        writer.push(&Vec::from_iter(sorts.into_iter().map(Option::unwrap_or_default)));
    }
    Ok(warnings)
}

/// Every vertex, and then the last again until the blocks are whole.
fn padded(count: usize) -> impl Iterator<Item = usize> {
    (0..count.next_multiple_of(LANES)).map(move |vertex| vertex.min(count - 1))
}

fn write_surface(mesh: &Mesh, writer: &mut PackWriter) -> MeshRecord {
    let vertex = |index: usize| Vertex {
        position: floats(mesh.positions[index]),
        normal: floats(mesh.normals[index]),
        uv: mesh.uvs.get(index).map_or([0.0; 2], |uv| uv.as_vec2().to_array()),
    };
    let tangent = |index: usize| {
        let given = mesh.tangents[index];
        let direction = given.truncate().normalize_or(mesh.normals[index].any_orthonormal_vector());
        Tangent(direction.extend(given.w.signum()).as_vec4().to_array())
    };
    let span = |start: usize, end: usize| Span { start: start as u32, len: (end - start) as u32 };
    let primitives = mesh.primitives.iter().map(|primitive| PrimitiveRecord {
        material: writer.push_name(&primitive.material),
        vertices: span(primitive.vertices.start, primitive.vertices.end),
        indices: span(3 * primitive.triangles.start, 3 * primitive.triangles.end),
        base_color: primitive.base_color.map(|channel| channel as f32),
    });
    let primitives: Vec<PrimitiveRecord> = primitives.collect();
    MeshRecord {
        name: writer.push_name(&mesh.name),
        vertex_count: mesh.positions.len() as u32,
        vertices: writer.push(&padded(mesh.positions.len()).map(vertex).collect::<Vec<_>>()),
        tangents: writer.push(&padded(mesh.tangents.len()).map(tangent).collect::<Vec<_>>()),
        indices: writer.push::<Index>(bytemuck::cast_slice(&mesh.triangles)),
        primitives: writer.push(&primitives),
        ..MeshRecord::default()
    }
}
