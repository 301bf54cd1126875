//! Playing a vertex cache.

use sinew_formats::records::mesh::{CacheBlock, CacheRecord};
use sinew_formats::{Mesh, Row, Vertex};
use sinew_lanes::Lanes;

use super::skin::Run;

/// `run` as it is at `frame`, which is clamped and may lie between two.
#[inline(always)]
pub(super) fn play<'r, L: Lanes>(
    mesh: &Mesh,
    frame: f32,
    run: Run<'r>,
    out: &'r mut [Vertex],
) -> Option<Run<'r>> {
    let (cache, blocks): (&CacheRecord, &[CacheBlock]) = mesh.cache()?;
    let last = cache.frame_count.saturating_sub(1) as usize;
    let earlier = (frame as usize).min(last);
    let fraction = L::splat(frame - earlier as f32).clamp(L::zero(), L::one());
    let [from, to] = [earlier, last.min(earlier + 1)]
        .map(|frame| blocks.get(frame * mesh.block_count() + run.first_block..));
    let vertices = out.get_mut(..run.vertices.len())?;
    let rows: &mut [Row] = bytemuck::cast_slice_mut(vertices);
    for ((from, to), out) in from?.iter().zip(to?).zip(rows.as_chunks_mut::<8>().0) {
        let mut parts = [Row::default(); 8];
        for axis in 0..3 {
            // Both halves of a word come out 2^16 times too large.
            let ([normal, position], [next_normal, next]) =
                (L::load_quantized(&from.0[axis]), L::load_quantized(&to.0[axis]));
            let (step, center) = (L::splat(cache.step[axis] / 65536.0), L::splat(cache.center[axis]));
            parts[axis] = position.lerp(next, fraction).mul_add(step, center).row();
            parts[3 + axis] = (normal.lerp(next_normal, fraction) * L::splat(1.0 / i32::MAX as f32)).row();
        }
        for (out, vertex) in out.iter_mut().zip(L::load_transposed(parts.each_ref())) {
            *out = vertex.row();
        }
    }
    Some(Run { vertices, ..run })
}
