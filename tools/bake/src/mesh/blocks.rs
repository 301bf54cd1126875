//! The joints that each eight vertices share, and an order of the vertices in which those are few.

use glam::DVec3;
use sinew_formats::records::mesh::{
    MeshRecord, RUN_VERTICES, SharedJoint, SharedWeights, SkinBlock, SortRecord, SortedBlock, SortedVertex,
};
use sinew_formats::records::{LANES, Span};
use sinew_formats::{PackWriter, Row};
use sinew_source::{Influence, Mesh};

use super::padded;

/// With more joints than this for each four influences, a block is quicker a vertex at a time.
const MOST_SHARED: usize = 10;
/// Taking a block's vertices out of order, and putting them back, costs about as much as this many joints.
const COST_OF_SORTING: f64 = 1.5;

/// Writes the blocks, and their order if they are sorted.
pub(super) fn write(
    mesh: &Mesh,
    may_sort: bool,
    record: &mut MeshRecord,
    writer: &mut PackWriter,
) -> Option<SortRecord> {
    let vertices: Vec<&[Influence]> =
        padded(mesh.influences.len()).map(|it| &mesh.influences[it][..]).collect();
    let fours: usize = vertices.iter().map(|influences| influences.len().div_ceil(4)).max().unwrap_or(0);
    let order: Vec<usize> = sorted(&vertices);
    let in_order: Vec<&[Influence]> = order.iter().map(|&vertex| vertices[vertex]).collect();
    let cost = |vertices: &[&[Influence]], most: usize| -> f64 {
        vertices.chunks(LANES).map(|block| joints_of(block).len().min(most) as f64).sum()
    };
    let saving: f64 = cost(&vertices, MOST_SHARED * fours) - cost(&in_order, usize::MAX);
    let sorts: bool = may_sort && saving > COST_OF_SORTING * (vertices.len() / LANES) as f64;

    let (mut blocks, mut joints, mut weights) = (Vec::new(), Vec::new(), Vec::new());
    for block in if sorts { in_order } else { vertices }.as_chunks::<LANES>().0 {
        let mut shared: Vec<usize> = joints_of(block);
        // The vertices' own influences aren't sorted.
        if shared.len() > MOST_SHARED * fours && !sorts {
            shared.clear();
        }
        blocks.push(SkinBlock(Span { start: joints.len() as u32, len: shared.len() as u32 }));
        for joint in shared {
            let weight = |all: &[Influence]| {
                all.iter().find(|it| it.joint == joint).map_or(0.0, |it| it.weight as f32)
            };
            joints.push(SharedJoint(joint as u16));
            weights.push(SharedWeights(Row(block.map(weight))));
        }
    }
    record.flags |= u32::from(sorts) * MeshRecord::SORTED;
    record.blocks = writer.push(&blocks);
    (record.shared_joints, record.shared_weights) = (writer.push(&joints), writer.push(&weights));
    sorts.then(|| write_order(mesh, &order, writer))
}

fn write_order(mesh: &Mesh, order: &[usize], writer: &mut PackWriter) -> SortRecord {
    let rows = |block: [usize; LANES], vectors: &[DVec3]| {
        [0, 1, 2].map(|axis| Row(block.map(|vertex| vectors[vertex.min(vectors.len() - 1)][axis] as f32)))
    };
    let blocks = order
        .as_chunks()
        .0
        .iter()
        .map(|&block| SortedBlock([rows(block, &mesh.positions), rows(block, &mesh.normals)]));
    let vertices = order.iter().map(|vertex| SortedVertex((vertex % RUN_VERTICES) as u8));
    SortRecord { order: writer.push(&Vec::from_iter(vertices)), blocks: writer.push(&Vec::from_iter(blocks)) }
}

/// In rising order.
fn joints_of(block: &[&[Influence]]) -> Vec<usize> {
    let mut joints: Vec<usize> = block.iter().copied().flatten().map(|influence| influence.joint).collect();
    joints.sort_unstable();
    joints.dedup();
    joints
}

/// Within each run, by the vertices' joints.
fn sorted(vertices: &[&[Influence]]) -> Vec<usize> {
    let joints = |vertex: usize| vertices[vertex].iter().map(|influence| influence.joint);
    let mut order: Vec<usize> = (0..vertices.len()).collect();
    order.chunks_mut(RUN_VERTICES).for_each(|run| run.sort_by(|&a, &b| joints(a).cmp(joints(b))));
    order
}
