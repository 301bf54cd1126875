//! Morph targets, added to a copy of the vertices that they touch.

use bytemuck::{Pod, Zeroable};
use sinew_formats::records::LANES;
use sinew_formats::records::mesh::MorphRecord;
use sinew_formats::{Mesh, Row, Tangent, Vertex};
use sinew_lanes::Lanes;

use super::skin::Run;

pub(super) const ACTIVE_PER_ROW: usize = size_of::<Row>() / size_of::<Active>();

/// A smaller weight is what is left of a quantized 0.
const NEGLIGIBLE: f32 = 1e-5;

/// A target whose weight isn't 0.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Active {
    morph: u32,
    weight: f32,
}

pub(super) fn active<'s>(morphs: &[MorphRecord], curves: &[f32], scratch: &'s mut [Row]) -> &'s [Active] {
    let weighed = morphs.iter().zip(0..).filter_map(|(record, morph)| {
        let weight = record.weight(*curves.get(record.curve as usize).filter(|value| value.is_finite())?);
        (weight.abs() > NEGLIGIBLE).then_some(Active { morph, weight })
    });
    let list: &mut [Active] = bytemuck::cast_slice_mut(scratch);
    let count = list.iter_mut().zip(weighed).map(|(place, active)| *place = active).count();
    &list[..count]
}

/// `run` with the targets added, in `vertices` and `tangents` if any touches it.
#[inline(always)]
pub(super) fn apply<'r, L: Lanes>(
    mesh: &Mesh,
    morphs: &[Active],
    run: Run<'r>,
    vertices: &'r mut [Vertex],
    tangents: &'r mut [Tangent],
) -> Option<Run<'r>> {
    let (vertices, tangents) =
        (vertices.get_mut(..run.vertices.len())?, tangents.get_mut(..run.tangents.len())?);
    let (first, mut touched) = (run.first_block * LANES, false);
    // A delta's last two words aren't floats.
    let floats = L::load(&bytemuck::cast([!0, !0, !0, !0, !0, !0, 0, 0u32]));
    for &Active { morph, weight } in morphs {
        let (deltas, of_tangents) = mesh.deltas_of(mesh.morph_records().get(morph as usize)?);
        let start = deltas.partition_point(|delta| (delta.vertex as usize) < first);
        let deltas = deltas.get(start..)?;
        if deltas.first().is_none_or(|delta| delta.vertex as usize >= first + vertices.len()) {
            continue;
        }
        if !core::mem::replace(&mut touched, true) {
            vertices.copy_from_slice(run.vertices);
            tangents.copy_from_slice(run.tangents);
        }
        for delta in deltas {
            let Some(vertex) = vertices.get_mut((delta.vertex as usize).wrapping_sub(first)) else { break };
            let vertex: &mut Row = bytemuck::cast_mut(vertex);
            *vertex = (L::load(bytemuck::cast_ref(delta)) & floats)
                .mul_add(L::splat(weight), L::load(vertex))
                .row();
        }
        for (delta, turn) in deltas.iter().zip(of_tangents.get(start..).unwrap_or_default()) {
            let Some(tangent) = tangents.get_mut((delta.vertex as usize).wrapping_sub(first)) else { break };
            tangent.0.iter_mut().zip(turn.0).for_each(|(part, turn)| *part += turn * weight);
        }
    }
    Some(if touched { Run { vertices, tangents, ..run } } else { run })
}
