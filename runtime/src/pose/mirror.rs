//! Swapping left and right.

use sinew_formats::Row;
use sinew_formats::records::{GraphTables, LANES, MirrorRecord, Part};
use sinew_lanes::{Invariant, Lanes, Quat, Vec3, outlined};

use super::channels::split_mut;

/// Mirrors `pose`, which is `part`: the rows from `first` on. `spare` is as long, and `constants` end with the part's.
#[inline(always)]
pub(crate) fn mirror<L: Lanes>(
    graph: &GraphTables,
    constants: &[Row],
    part: Part,
    first: usize,
    pose: &mut [Row],
    spare: &mut [Row],
) {
    outlined!({
        let floats: &[f32] = bytemuck::cast_slice(pose);
        for (row, sources) in spare.iter_mut().zip(graph.mirror_sources.iter().skip(first).take(part.rows()))
        {
            for (value, &source) in row.0.iter_mut().zip(&sources.0) {
                *value = floats.get((source as usize).wrapping_sub(LANES * first)).copied().unwrap_or(0.0);
            }
        }
        let skipped = constants.len().saturating_sub(MirrorRecord::constant_rows(part));
        let mut constants = constants.get(skipped..).because("opening a pack checks the size of its mirror");
        let ((rotations, scalars), (from_rotations, from_scalars)) =
            (split_mut(part, pose), split_mut(part, spare));

        let sides = constants
            .split_off(..8 * rotations.len())
            .because("opening a pack checks the size of its mirror")
            .as_chunks()
            .0
            .as_chunks()
            .0;
        for ((block, from), [before, after]) in rotations.iter_mut().zip(from_rotations).zip(sides) {
            *block = (Quat::<L>::load(before) * Quat::load(from) * Quat::load(after)).rows();
        }
        let count = 3 * usize::from(part.translation_blocks);
        let (Some((translations, others)), Some((from_translations, from_others))) =
            (scalars.split_at_mut_checked(count), from_scalars.split_at_checked(count))
        else {
            return;
        };
        let matrices = constants
            .split_off(..4 * count)
            .because("opening a pack checks the size of its mirror")
            .as_chunks()
            .0;
        for (index, (row, [x, y, z, offset])) in translations.iter_mut().zip(matrices).enumerate() {
            if let Some(from) = from_translations.as_chunks().0.get(index / 3) {
                let factors = Vec3 { x: L::load(x), y: L::load(y), z: L::load(z) };
                *row = (factors.dot(Vec3::load(from)) + L::load(offset)).row();
            }
        }
        for ((row, from), [factor, addend]) in others.iter_mut().zip(from_others).zip(constants.as_chunks().0)
        {
            *row = L::load(from).mul_add(L::load(factor), L::load(addend)).row();
        }
    })
}
