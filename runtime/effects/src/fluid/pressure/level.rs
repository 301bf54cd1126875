//! One level of the multigrid, and the V-cycle through those below it. After McAdams, Sifakis and Teran, 2010.

use sinew_formats::records::LANES;
use sinew_jobs::Arena;
use sinew_lanes::{Lanes, outlined};

use super::{Kind, Levels, is_air, is_fluid};
use crate::fluid::cells::{Cells, Chunk, Field, LANE_NUMBERS, read, sum_of, unzipped, write};
use crate::fluid::crew::Crew;

/// Chebyshev's, for two sweeps of Jacobi that damp what the next level can't hold.
pub(super) const WEIGHTS: [f32; 2] = [0.566, 1.577];
/// Gives a sealed tank an answer, though its pressure has no level to start from.
const LEAK: f32 = 1e-5;

pub(super) struct Level<'s> {
    pub(super) cells: Cells,
    pub(super) kinds: Field<'s>,
    /// Of the matrix, whose other entries are -1. Outside the fluid it is 0, and so is every field below.
    pub(super) diagonal: Field<'s>,
    pub(super) inverse: Field<'s>,
    pub(super) residual: Field<'s>,
    /// A cycle starts from the first sweep here: the residual times the inverse and the first weight.
    pub(super) guess: Field<'s>,
    pub(super) answer: Field<'s>,
}

impl<'s> Level<'s> {
    pub(super) fn carve(arena: &mut Arena<'s>, cells: Cells) -> Self {
        let [kinds, diagonal, inverse, residual, guess, answer] = [(); 6].map(|()| cells.carve(arena));
        Self { cells, kinds, diagonal, inverse, residual, guess, answer }
    }

    /// Makes the matrix from the kinds.
    pub(super) fn weigh<L: Lanes>(&mut self, crew: &mut dyn Crew, levels: Levels) -> Option<()> {
        let kinds = &*self.kinds;
        self.cells.sweep(crew, [self.diagonal, self.inverse], |slab, [diagonal, inverse]| {
            outlined!({
                let (kinds, fullness) = (slab.star(kinds)?, slab.star(levels.fullness().unwrap_or(kinds))?);
                let (diagonal, inverse) = (slab.own(diagonal)?, slab.own(inverse)?);
                for at in 0..slab.chunks {
                    let (mut sum, own) = (L::splat(LEAK), read::<L>(&fullness.own[at]));
                    let (kinds_around, around) = (kinds.around::<L>(at), fullness.around::<L>(at));
                    for (kind, other) in kinds_around.into_iter().zip(around) {
                        sum = sum + is_air(kind).select(levels.nearness(own, other), kind);
                    }
                    // A cell with solid all round can do nothing about its divergence.
                    let counts = is_fluid(read::<L>(&kinds.own[at])) & L::splat(0.5).less(sum);
                    write(&mut diagonal[at], sum & counts);
                    write(&mut inverse[at], (L::one() / sum) & counts);
                }
                Some(0.0)
            })
        })?;
        Some(())
    }

    /// A cell is air if any of its eight is, or else fluid if any is. Those beside the tank along X are of the kind `beside`.
    pub(super) fn coarsen<L: Lanes>(&mut self, crew: &mut dyn Crew, fine: &Level, beside: f32) -> Option<()> {
        let cells = self.cells;
        cells.sweep(crew, [self.kinds], |slab, [kinds]| {
            outlined!({
                for (number, row) in kinds.chunks_exact_mut(cells.row / LANES).enumerate() {
                    let (y, z) = (number % (cells.counts[1] + 2), slab.z + number / (cells.counts[1] + 2));
                    let below = fine.rows_below(fine.kinds, [y, z], row.len())?;
                    for (at, chunk) in row.iter_mut().enumerate() {
                        let [mut least, mut most] = [L::splat(Kind::FLUID), L::splat(Kind::AIR)];
                        for pairs in below {
                            let [even, odd] = unzipped::<L>(pairs.get(at)?);
                            (least, most) = (least.min(even.min(odd)), most.max(even.max(odd)));
                        }
                        let x = L::splat((at * LANES) as f32) + L::load(&LANE_NUMBERS);
                        let is_inner = L::zero().less(x) & x.less(L::splat(cells.counts[0] as f32 + 0.5));
                        write(chunk, is_inner.select(is_air(least).select(least, most), L::splat(beside)));
                    }
                }
                Some(0.0)
            })
        })?;
        self.weigh::<L>(crew, Levels::Coarse)
    }

    /// The four rows of `field` that make one of the next level, in pairs of chunks.
    #[inline(always)]
    fn rows_below<'f>(
        &self,
        field: &'f [f32],
        [y, z]: [usize; 2],
        count: usize,
    ) -> Option<[&'f [[Chunk; 2]]; 4]> {
        let mut rows: [&[[Chunk; 2]]; 4] = [&[]; 4];
        for (number, row) in rows.iter_mut().enumerate() {
            let y = (2 * y + number % 2).saturating_sub(1).min(self.cells.counts[1] + 1);
            let z = (2 * z + number / 2).saturating_sub(1).min(self.cells.counts[2] + 1);
            *row = field.get(self.cells.index([0, y, z]) - 1..)?.as_chunks().0.as_chunks().0.get(..count)?;
        }
        Some(rows)
    }

    /// Leaves an estimate of what removes the residual in `answer`, and gives the dot product of the two.
    pub(super) fn cycle<L: Lanes>(&mut self, crew: &mut dyn Crew, coarser: &mut [Self]) -> Option<f32> {
        self.smooth::<L>(crew, true, WEIGHTS[1])?;
        if let Some((next, rest)) = coarser.split_first_mut() {
            self.find_remainder::<L>(crew)?;
            next.restrict::<L>(crew, self)?;
            next.cycle::<L>(crew, rest)?;
            self.prolong::<L>(crew, next)?;
        }
        self.smooth::<L>(crew, false, WEIGHTS[1])?;
        self.smooth::<L>(crew, true, WEIGHTS[0])
    }

    /// A sweep of Jacobi from `guess` to `answer`, or back.
    fn smooth<L: Lanes>(&mut self, crew: &mut dyn Crew, to_answer: bool, weight: f32) -> Option<f32> {
        let (from, to) =
            if to_answer { (&*self.guess, &mut *self.answer) } else { (&*self.answer, &mut *self.guess) };
        let (residual, inverse) = (&*self.residual, &*self.inverse);
        let tally = self.cells.sweep(crew, [to], |slab, [to]| {
            outlined!({
                let (from, residual, inverse) = (slab.star(from)?, slab.of(residual)?, slab.of(inverse)?);
                let (to, weight, mut dot) = (slab.own(to)?, L::splat(weight), L::zero());
                for at in 0..slab.chunks {
                    let (own, residual) = (read::<L>(&from.own[at]), read::<L>(&residual[at]));
                    let new =
                        (from.sum::<L>(at) + residual).mul_sub(read(&inverse[at]), own).mul_add(weight, own);
                    dot = dot + new * residual;
                    write(&mut to[at], new);
                }
                Some(sum_of(dot))
            })
        })?;
        Some(tally.sum())
    }

    /// Leaves what `answer` doesn't remove in `guess`.
    fn find_remainder<L: Lanes>(&mut self, crew: &mut dyn Crew) -> Option<()> {
        let (answer, residual, diagonal) = (&*self.answer, &*self.residual, &*self.diagonal);
        self.cells.sweep(crew, [self.guess], |slab, [left]| {
            outlined!({
                let (answer, residual, diagonal) =
                    (slab.star(answer)?, slab.of(residual)?, slab.of(diagonal)?);
                let left = slab.own(left)?;
                for at in 0..slab.chunks {
                    write(&mut left[at], read::<L>(&residual[at]) - super::applied(&answer, diagonal, at));
                }
                Some(0.0)
            })
        })?;
        Some(())
    }

    fn restrict<L: Lanes>(&mut self, crew: &mut dyn Crew, fine: &Level) -> Option<()> {
        let (cells, inverse) = (self.cells, &*self.inverse);
        // Four times the mean. Along a side of one cell there is one to average, and not two.
        let factor = fine
            .cells
            .counts
            .iter()
            .fold(0.5, |factor, &count| if count == 1 { 2.0 * factor } else { factor });
        cells.sweep(crew, [self.residual, self.guess], |slab, [residual, guess]| {
            outlined!({
                let count = cells.row / LANES;
                let rows = residual.chunks_exact_mut(count).zip(guess.chunks_exact_mut(count));
                for (number, ((residual, guess), inverse)) in
                    rows.zip(slab.of(inverse)?.chunks_exact(count)).enumerate()
                {
                    let (y, z) = (number % (cells.counts[1] + 2), slab.z + number / (cells.counts[1] + 2));
                    let below = fine.rows_below(fine.guess, [y, z], count)?;
                    for at in 0..count {
                        let mut sums = [L::zero(); 2];
                        for [first, second] in [&below[0][at], &below[1][at], &below[2][at], &below[3][at]] {
                            sums = [sums[0] + read(first), sums[1] + read(second)];
                        }
                        let ([even, odd], inverse) =
                            (unzipped::<L>(&bytemuck::cast(sums)), read::<L>(&inverse[at]));
                        let own = ((even + odd) * L::splat(factor)) & L::zero().less(inverse);
                        write(&mut residual[at], own);
                        write(&mut guess[at], own * inverse * L::splat(WEIGHTS[0]));
                    }
                }
                Some(0.0)
            })
        })?;
        Some(())
    }

    fn prolong<L: Lanes>(&mut self, crew: &mut dyn Crew, coarse: &Level) -> Option<()> {
        let (cells, inverse) = (self.cells, &*self.inverse);
        cells.sweep(crew, [self.answer], |slab, [answer]| {
            outlined!({
                let count = cells.row / LANES;
                let mut rows = answer.chunks_exact_mut(count).zip(slab.of(inverse)?.chunks_exact(count));
                for z in slab.z..slab.z + slab.planes {
                    for y in 0..cells.counts[1] + 2 {
                        let (answer, inverse) = rows.next()?;
                        let above =
                            coarse.answer.get(coarse.cells.index([0, y.div_ceil(2), z.div_ceil(2)])..)?;
                        for (at, (answer, inverse)) in answer.iter_mut().zip(inverse).enumerate() {
                            let [a, b, c, d, e, ..]: Chunk = *above.get(4 * at..)?.first_chunk()?;
                            let change = read::<L>(&[a, b, b, c, c, d, d, e]) & L::zero().less(read(inverse));
                            write(answer, read::<L>(answer) + change);
                        }
                    }
                }
                Some(0.0)
            })
        })?;
        Some(())
    }
}
