//! Morph targets. Each in-between becomes a target of its own, whose weight peaks at its shape.

use glam::DVec3;
use sinew_formats::records::Span;
use sinew_formats::records::mesh::MorphRecord;
use sinew_formats::{MorphDelta, PackWriter, TangentDelta};
use sinew_source::{Delta, Mesh, Morph, Shape};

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
