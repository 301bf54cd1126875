//! The pressure solver of smoke and of APIC: conjugate gradients, with a multigrid cycle as the preconditioner.

mod level;

use level::{Level, WEIGHTS};
use sinew_jobs::Arena;
use sinew_lanes::{Lanes, outlined};

use super::cells::{Cells, Chunk, Field, Star, most_of, read, sum_of, write};
use super::crew::Crew;

/// The coarsest level has no longer side.
const SMALLEST: usize = 3;
/// No pressure is larger, which keeps every sum finite.
const LARGEST: f32 = 1e12;

/// What a cell holds.
pub(super) struct Kind;

impl Kind {
    /// It has no pressure, and lets the fluid in and out.
    pub(super) const AIR: f32 = -1.0;
    pub(super) const SOLID: f32 = 0.0;
    pub(super) const FLUID: f32 = 1.0;
}

#[inline(always)]
pub(super) fn is_air<L: Lanes>(kind: L) -> L {
    kind.less(L::splat(Kind::SOLID))
}

#[inline(always)]
pub(super) fn is_fluid<L: Lanes>(kind: L) -> L {
    L::splat(Kind::SOLID).less(kind)
}

#[inline(always)]
pub(super) fn is_solid<L: Lanes>(kind: L) -> L {
    kind.abs().less(L::splat(0.5))
}

/// Where the pressure falls to 0, between a cell of fluid and one of air.
#[derive(Clone, Copy)]
pub(super) enum Levels<'f> {
    /// At the air's centre.
    Open,
    /// Near their common face, as the finer levels have it.
    Coarse,
    /// Where this fullness passes a half: the ghost fluid method of Gibou and others, 2002.
    Surface(&'f [f32]),
}

impl<'f> Levels<'f> {
    #[inline(always)]
    pub(super) fn fullness(self) -> Option<&'f [f32]> {
        if let Self::Surface(fullness) = self { Some(fullness) } else { None }
    }

    /// One over the distance to there from the fluid's centre, by the two cells' fullness.
    #[inline(always)]
    pub(super) fn nearness<L: Lanes>(self, one: L, other: L) -> L {
        match self {
            Self::Open => L::one(),
            Self::Coarse => L::splat(1.6),
            Self::Surface(_) => {
                ((one - other).abs() / (one.max(other) - L::splat(0.5))).clamp(L::one(), L::splat(20.0))
            }
        }
    }
}

/// One chunk of the matrix times `field`.
#[inline(always)]
fn applied<L: Lanes>(field: &Star, diagonal: &[Chunk], at: usize) -> L {
    let diagonal = read::<L>(&diagonal[at]);
    diagonal.mul_sub(read(&field.own[at]), field.sum(at)) & L::zero().less(diagonal)
}

/// When a solve ends. It takes at least one round.
#[derive(Clone, Copy)]
pub(super) struct Effort {
    /// The largest residual that may stay.
    pub(super) tolerance: f32,
    pub(super) most_rounds: u32,
}

pub(super) struct Solver<'s> {
    top: Level<'s>,
    coarser: &'s mut [Level<'s>],
    direction: Field<'s>,
}

impl<'s> Solver<'s> {
    pub(super) fn carve(arena: &mut Arena<'s>, cells: Cells) -> Self {
        let at = |depth: usize| cells.counts.map(|count| count.div_ceil(1 << depth));
        let depth = (0..).take_while(|&depth| at(depth).iter().any(|&count| count > SMALLEST)).count();
        Self {
            top: Level::carve(arena, cells),
            coarser: arena.nested(depth, |arena, index| Level::carve(arena, Cells::new(at(index + 1)))),
            direction: cells.carve(arena),
        }
    }

    /// Each cell's [`Kind`]. No cell of the border may be fluid.
    pub(super) fn kinds(&self) -> &[f32] {
        self.top.kinds
    }

    pub(super) fn kinds_mut(&mut self) -> &mut [f32] {
        self.top.kinds
    }

    /// For when the kinds have been set. Those beside the tank along X are mostly of the kind `beside`.
    pub(super) fn prepare<L: Lanes>(
        &mut self,
        crew: &mut dyn Crew,
        levels: Levels,
        beside: f32,
    ) -> Option<()> {
        self.top.weigh::<L>(crew, levels)?;
        let mut fine = &self.top;
        for level in &mut *self.coarser {
            level.coarsen::<L>(crew, fine, beside)?;
            fine = level;
        }
        Some(())
    }

    /// The sources are where the caller writes minus the Laplacian that the pressure should have.
    pub(super) fn kinds_and_sources(&mut self) -> (&[f32], &mut [f32]) {
        (self.top.kinds, self.top.residual)
    }

    /// Improves `pressure`, which may start as anything.
    pub(super) fn solve<L: Lanes>(
        &mut self,
        crew: &mut dyn Crew,
        pressure: &mut [f32],
        effort: Effort,
    ) -> Option<()> {
        self.start::<L>(crew, pressure)?;
        let mut before = 0.0;
        for round in 0..effort.most_rounds {
            let agreement = self.top.cycle::<L>(crew, self.coarser)?;
            if !(agreement.is_normal() && agreement > 0.0) {
                break;
            }
            self.turn::<L>(crew, (round > 0).then(|| agreement / before))?;
            let length = agreement / self.apply::<L>(crew)?;
            if !(length.is_finite() && length > 0.0)
                || self.advance::<L>(crew, pressure, length)? <= effort.tolerance
            {
                break;
            }
            before = agreement;
        }
        Some(())
    }

    fn start<L: Lanes>(&mut self, crew: &mut dyn Crew, pressure: &mut [f32]) -> Option<()> {
        let Level { cells, diagonal, inverse, residual, guess, .. } = &mut self.top;
        let (diagonal, inverse) = (&**diagonal, &**inverse);
        cells.sweep(crew, [pressure], |slab, [pressure]| {
            outlined!({
                for (pressure, inverse) in pressure.iter_mut().zip(slab.of(inverse)?) {
                    let old = read::<L>(pressure);
                    write(pressure, old & L::zero().less(read(inverse)) & old.abs().less(L::splat(LARGEST)));
                }
                Some(0.0)
            })
        })?;
        let pressure = &*pressure;
        cells.sweep(crew, [residual, guess], |slab, [residual, guess]| {
            outlined!({
                let (pressure, diagonal, inverse) =
                    (slab.star(pressure)?, slab.of(diagonal)?, slab.of(inverse)?);
                let (residual, guess) = (slab.own(residual)?, slab.own(guess)?);
                for at in 0..slab.chunks {
                    let inverse = read::<L>(&inverse[at]);
                    let left = (read::<L>(&residual[at]) & L::zero().less(inverse))
                        - applied(&pressure, diagonal, at);
                    write(&mut residual[at], left);
                    write(&mut guess[at], left * inverse * L::splat(WEIGHTS[0]));
                }
                Some(0.0)
            })
        })?;
        Some(())
    }

    /// The next direction: the cycle's answer, and a share that is `kept` of the last one.
    fn turn<L: Lanes>(&mut self, crew: &mut dyn Crew, kept: Option<f32>) -> Option<()> {
        let Some(kept) = kept else {
            core::mem::swap(&mut self.direction, &mut self.top.answer);
            return Some(());
        };
        let answer = &*self.top.answer;
        self.top.cells.sweep(crew, [self.direction], |slab, [direction]| {
            outlined!({
                for (direction, answer) in direction.iter_mut().zip(slab.of(answer)?) {
                    write(direction, read::<L>(direction).mul_add(L::splat(kept), read(answer)));
                }
                Some(0.0)
            })
        })?;
        Some(())
    }

    /// Leaves the matrix times the direction in `guess`, and gives the dot product of that with the direction.
    fn apply<L: Lanes>(&mut self, crew: &mut dyn Crew) -> Option<f32> {
        let (direction, diagonal) = (&*self.direction, &*self.top.diagonal);
        let tally = self.top.cells.sweep(crew, [self.top.guess], |slab, [product]| {
            outlined!({
                let (direction, diagonal, product) =
                    (slab.star(direction)?, slab.of(diagonal)?, slab.own(product)?);
                let mut dot = L::zero();
                for (at, product) in product.iter_mut().enumerate() {
                    let value = applied::<L>(&direction, diagonal, at);
                    dot = dot + value * read(&direction.own[at]);
                    write(product, value);
                }
                Some(sum_of(dot))
            })
        })?;
        Some(tally.sum())
    }

    /// Goes this `length` along the direction, and gives the largest residual.
    fn advance<L: Lanes>(&mut self, crew: &mut dyn Crew, pressure: &mut [f32], length: f32) -> Option<f32> {
        let Level { cells, inverse, residual, guess, .. } = &mut self.top;
        let (direction, inverse) = (&*self.direction, &**inverse);
        let tally = cells.sweep(crew, [pressure, residual, guess], |slab, [pressure, residual, guess]| {
            outlined!({
                let (pressure, residual, guess) =
                    (slab.own(pressure)?, slab.own(residual)?, slab.own(guess)?);
                let (direction, inverse) = (slab.of(direction)?, slab.of(inverse)?);
                let (length, mut most) = (L::splat(length), L::zero());
                for at in 0..slab.chunks {
                    let new = length.mul_add(read(&direction[at]), read(&pressure[at]));
                    let left = length.neg_mul_add(read(&guess[at]), read(&residual[at]));
                    write(&mut pressure[at], new);
                    write(&mut residual[at], left);
                    write(&mut guess[at], left * read(&inverse[at]) * L::splat(WEIGHTS[0]));
                    most = most.max(left.abs());
                }
                Some(most_of(most))
            })
        })?;
        Some(tally.most())
    }
}
