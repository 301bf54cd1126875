//! Vertex caches: 16 bits for each component of a position, within the box around all frames.

use glam::DVec3;
use sinew_formats::PackWriter;
use sinew_formats::records::mesh::{CacheBlock, CacheRecord};
use sinew_formats::records::{LANES, Span};
use sinew_source::{Mesh, Warning};

use super::{floats, padded};

const STEPS: f64 = i16::MAX as f64;

pub(super) fn write(
    mesh: &Mesh,
    tolerance: f64,
    writer: &mut PackWriter,
    warnings: &mut Vec<Warning>,
) -> Span {
    let Some(cache) = &mesh.cache else { return Span::default() };
    let positions = || cache.frames.iter().flat_map(|frame| frame.positions.iter().copied());
    let [low, high] = [DVec3::min, DVec3::max].map(|outer| positions().reduce(outer).unwrap_or_default());
    let (center, step) = ((low + high) / 2.0, ((high - low) / (2.0 * STEPS)).max(DVec3::splat(1e-30)));
    let quantize = |position: DVec3| ((position - center) / step).round();
    let error: f64 = positions().map(|at| at.distance(center + quantize(at) * step)).fold(0.0, f64::max);
    if error > tolerance {
        let cause =
            format!("its vertex cache is off by up to {error:.6}, more than the tolerance of {tolerance}");
        warnings.push(Warning::new(cause).with_help("16 bits span all that it covers: animate it in place"));
    }
    let vertices: Vec<usize> = padded(mesh.positions.len()).collect();
    let blocks = cache.frames.iter().flat_map(|frame| {
        vertices.as_chunks::<LANES>().0.iter().map(move |block| -> CacheBlock {
            let halves = |vertex: usize, axis: usize| {
                [
                    quantize(frame.positions[vertex])[axis] as i16,
                    (frame.normals[vertex][axis] * STEPS).round() as i16,
                ]
            };
            bytemuck::cast([0, 1, 2].map(|axis| block.map(|vertex| halves(vertex, axis))))
        })
    });
    let blocks: Span = writer.push(&blocks.collect::<Vec<_>>());
    let (curve, frame_count) = (cache.curve as u32, cache.frames.len() as u32);
    writer.push(&[CacheRecord { curve, frame_count, center: floats(center), step: floats(step), blocks }])
}
