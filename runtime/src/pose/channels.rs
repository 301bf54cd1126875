//! Finding one joint's channels, or one kind of block, among the rows of a pose.

use sinew_formats::Row;
use sinew_formats::records::{LANES, Part};

/// The channel whose first component is float `at`.
#[inline(always)]
pub(crate) fn read<const N: usize>(pose: &[Row], at: u32) -> [f32; N] {
    let mut value = [0.0; N];
    if let Some(block) = block::<N>(pose, at as usize / LANES) {
        for (component, row) in value.iter_mut().zip(block) {
            *component = row.0[at as usize % LANES];
        }
    }
    value
}

#[inline(always)]
pub(crate) fn write<const N: usize>(pose: &mut [Row], at: u32, value: [f32; N]) {
    if let Some(block) = block_mut::<N>(pose, at as usize / LANES) {
        for (row, component) in block.iter_mut().zip(value) {
            row.0[at as usize % LANES] = component;
        }
    }
}

#[inline(always)]
pub(crate) fn block<const N: usize>(pose: &[Row], first: usize) -> Option<&[Row; N]> {
    pose.get(first..first + N)?.as_array()
}

#[inline(always)]
pub(crate) fn block_mut<const N: usize>(pose: &mut [Row], first: usize) -> Option<&mut [Row; N]> {
    pose.get_mut(first..first + N)?.as_mut_array()
}

/// The rotation blocks and the scalar rows of `part`, which `pose` starts with.
#[inline(always)]
pub(crate) fn split(part: Part, pose: &[Row]) -> (&[[Row; 4]], &[Row]) {
    let rows = pose.get(..part.rows()).and_then(|pose| pose.split_at_checked(part.translation_start()));
    let (rotations, scalars) = rows.unwrap_or_default();
    (rotations.as_chunks().0, scalars)
}

#[inline(always)]
pub(crate) fn split_mut(part: Part, pose: &mut [Row]) -> (&mut [[Row; 4]], &mut [Row]) {
    let rows =
        pose.get_mut(..part.rows()).and_then(|pose| pose.split_at_mut_checked(part.translation_start()));
    let (rotations, scalars) = rows.unwrap_or_default();
    (rotations.as_chunks_mut().0, scalars)
}

/// Copies as many rows as both have.
#[inline(always)]
pub(crate) fn copy(to: &mut [Row], from: &[Row]) {
    let len = to.len().min(from.len());
    to[..len].copy_from_slice(&from[..len]);
}

/// Makes one lane of each eight rows a row of `to`.
#[inline(always)]
pub(crate) fn copy_lane(blocks: &[[Row; LANES]], lane: usize, to: &mut [Row]) {
    let lane = lane % LANES;
    for (to, [a, b, c, d, e, f, g, h]) in to.iter_mut().zip(blocks) {
        *to = Row([a.0[lane], b.0[lane], c.0[lane], d.0[lane], e.0[lane], f.0[lane], g.0[lane], h.0[lane]]);
    }
}

/// Fills `part` with the difference that changes nothing.
pub(crate) fn fill_identity(part: Part, pose: &mut [Row]) {
    for (index, row) in pose.iter_mut().take(part.rows()).enumerate() {
        let is_w = index < part.translation_start() && index % 4 == 3;
        let is_scale = (part.scale_start()..part.curve_start()).contains(&index);
        *row = Row([if is_w || is_scale { 1.0 } else { 0.0 }; LANES]);
    }
}
