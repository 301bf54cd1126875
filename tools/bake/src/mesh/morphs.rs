//! Morph targets. Each in-between becomes a target of its own, whose weight peaks at its shape.

use glam::DVec3;
use sinew_formats::records::Span;
use sinew_formats::records::mesh::MorphRecord;
use sinew_formats::{MorphDelta, PackWriter, TangentDelta};
use sinew_source::{Character, Delta, Driver, Mesh, Morph, Shape};

use super::floats;

pub(super) fn write(mesh: &Mesh, writer: &mut PackWriter) -> Span {
    let shapes = mesh.morphs.iter().flat_map(|morph| morph.shapes.iter().map(move |shape| (morph, shape)));
    let records: Vec<MorphRecord> =
        shapes.map(|(morph, shape)| write_shape(mesh, morph, shape, writer)).collect();
    writer.push(&records)
}

fn write_shape(mesh: &Mesh, morph: &Morph, shape: &Shape, writer: &mut PackWriter) -> MorphRecord {
    let mut stops: Vec<f32> = morph.shapes.iter().map(|shape| shape.weight as f32).chain([0.0]).collect();
    stops.sort_by(f32::total_cmp);
    let peak = shape.weight as f32;
    let (at, last) = (stops.partition_point(|&stop| stop < peak), stops.len() - 1);
    // The first and last stretch carry on for ever.
    let zeros = [stops[if at == 0 { 1 } else { at - 1 }], stops[if at == last { at - 1 } else { at + 1 }]];
    let range = [if at > 1 { zeros[0] } else { f32::MIN }, if at + 1 < last { zeros[1] } else { f32::MAX }];

    let moving = || shape.deltas.iter().filter(|delta| delta.moves());
    let delta = |delta: &Delta| MorphDelta {
        position: floats(delta.position),
        normal: floats(delta.normal),
        vertex: delta.vertex,
        reserved: 0,
    };
    let turns_tangents: bool =
        !mesh.tangents.is_empty() && moving().any(|delta| delta.tangent != DVec3::ZERO);
    let tangents = moving().filter(|_| turns_tangents).map(|delta| TangentDelta(floats(delta.tangent)));
    MorphRecord {
        curve: morph.curve as u32,
        peak,
        zeros,
        range,
        deltas: writer.push(&moving().map(delta).collect::<Vec<_>>()),
        tangent_deltas: writer.push(&tangents.collect::<Vec<_>>()),
    }
}

/// For each curve, the weights that bounds must allow for: 0 to 1, and whatever its keys and learned drivers reach.
pub(super) fn weight_ranges(character: &Character) -> Vec<[f64; 2]> {
    let keyed = |(index, rest): (usize, f64)| {
        let tracks = character.clips.iter().filter_map(|clip| clip.curves.get(index)?.as_ref());
        tracks
            .flat_map(|track| &track.values)
            .fold([rest; 2], |[low, high], &key| [low.min(key), high.max(key)])
    };
    let mut ranges: Vec<[f64; 2]> =
        character.skeleton.curves.iter().map(|curve| curve.rest).enumerate().map(keyed).collect();
    for driver in &character.drivers {
        let Driver::Learned { network, curves, .. } = driver else { continue };
        for (&[least, most], curves) in network.ranges.iter().zip(curves) {
            for &curve in curves {
                ranges[curve][0] += f64::from(least).min(0.0);
                ranges[curve][1] += f64::from(most).max(0.0);
            }
        }
    }
    ranges.into_iter().map(|[low, high]| [low.min(0.0), high.max(1.0)]).collect()
}

/// How far `shape` moves a vertex.
pub(super) fn offset(shape: &Shape, vertex: usize) -> DVec3 {
    let found = shape.deltas.binary_search_by_key(&vertex, |delta| delta.vertex as usize);
    found.map_or(DVec3::ZERO, |at| shape.deltas[at].position)
}

/// How far `morph` moves a vertex at `weight`, which may lie past its outermost shape.
pub(super) fn offset_at(morph: &Morph, weight: f64, vertex: usize) -> DVec3 {
    if morph.shapes.iter().all(|shape| offset(shape, vertex) == DVec3::ZERO) {
        return DVec3::ZERO;
    }
    let shapes = morph.shapes.iter().map(|shape| (shape.weight, offset(shape, vertex)));
    let mut stops: Vec<(f64, DVec3)> = shapes.chain([(0.0, DVec3::ZERO)]).collect();
    stops.sort_by(|a, b| a.0.total_cmp(&b.0));
    let next: usize = stops.partition_point(|stop| stop.0 < weight).clamp(1, stops.len() - 1);
    let ((from_weight, from), (to_weight, to)) = (stops[next - 1], stops[next]);
    from.lerp(to, (weight - from_weight) / (to_weight - from_weight))
}
