//! Up to two rounds of conjugate gradients, each with a multigrid cycle.

use super::{Real, each_cell, index, strides};

const WEIGHTS: [Real; 2] = [0.566, 1.577];

pub(super) struct Level {
    side: usize,
    diagonal: Vec<Real>,
    residual: Vec<Real>,
    guess: Vec<Real>,
    answer: Vec<Real>,
}

fn around(field: &[Real], at: usize, [_, row, plane]: [usize; 3]) -> Real {
    field[at - 1] + field[at + 1] + field[at - row] + field[at + row] + field[at - plane] + field[at + plane]
}

impl Level {
    /// For a `side` that is a power of two.
    pub(super) fn all(side: usize) -> Vec<Self> {
        let level = |own: usize| {
            let field = || vec![0.0; (own + 2) * (own + 2) * (own + 6)];
            let (mut diagonal, open) = (field(), if own == side { 1.0 } else { 1.6 });
            each_cell(own, 1, |[x, y, z], at| {
                let sides = [x == 1, x == own, y == own, z == 1, z == own]
                    .map(|is_open| if is_open { open } else { 1.0 });
                diagonal[at] = 1e-5 + sides.iter().sum::<Real>() + if y == 1 { 0.0 } else { 1.0 };
            });
            Self { side: own, diagonal, residual: field(), guess: field(), answer: field() }
        };
        std::iter::successors(Some(side), |&it| (it > 3).then_some(it / 2)).map(level).collect()
    }

    /// From `answer` to `answer`, by Jacobi.
    fn smooth(&mut self, weight: Real) {
        std::mem::swap(&mut self.guess, &mut self.answer);
        let Self { side, diagonal, residual, guess, answer } = self;
        let strides = strides(*side);
        each_cell(*side, 1, |_, at| {
            answer[at] =
                guess[at] + weight * ((around(guess, at, strides) + residual[at]) / diagonal[at] - guess[at]);
        });
    }

    fn cycle(&mut self, coarser: &mut [Self]) {
        let (side, strides) = (self.side, strides(self.side));
        each_cell(side, 1, |_, at| self.answer[at] = WEIGHTS[0] * self.residual[at] / self.diagonal[at]);
        self.smooth(WEIGHTS[1]);
        if let Some((next, rest)) = coarser.split_first_mut() {
            let above = |cell: [usize; 3]| index(side / 2, cell.map(|it| it.div_ceil(2)));
            next.residual.fill(0.0);
            each_cell(side, 1, |cell, at| {
                next.residual[above(cell)] += 0.5
                    * (self.residual[at] + around(&self.answer, at, strides)
                        - self.diagonal[at] * self.answer[at]);
            });
            next.cycle(rest);
            each_cell(side, 1, |cell, at| self.answer[at] += next.answer[above(cell)]);
        }
        self.smooth(WEIGHTS[1]);
        self.smooth(WEIGHTS[0]);
    }
}

pub(super) fn solve(
    levels: &mut [Level],
    sources: &[Real],
    direction: &mut [Real],
    pressure: &mut [Real],
    tolerance: Real,
) {
    let Some((top, coarser)) = levels.split_first_mut() else { return };
    let (side, strides, mut before) = (top.side, strides(top.side), Real::INFINITY);
    each_cell(side, 1, |_, at| {
        top.residual[at] = sources[at] + around(pressure, at, strides) - top.diagonal[at] * pressure[at]
    });
    direction.fill(0.0);
    for _ in 0..2 {
        top.cycle(coarser);
        let (mut agreement, mut curvature, mut largest): (Real, Real, Real) = (0.0, 0.0, 0.0);
        each_cell(side, 1, |_, at| agreement += top.answer[at] * top.residual[at]);
        if agreement <= 0.0 {
            return;
        }
        each_cell(side, 1, |_, at| direction[at] = top.answer[at] + agreement / before * direction[at]);
        each_cell(side, 1, |_, at| {
            top.guess[at] = top.diagonal[at] * direction[at] - around(direction, at, strides);
            curvature += top.guess[at] * direction[at];
        });
        each_cell(side, 1, |_, at| {
            pressure[at] += agreement / curvature * direction[at];
            top.residual[at] -= agreement / curvature * top.guess[at];
            largest = largest.max(top.residual[at].abs());
        });
        if largest <= tolerance {
            return;
        }
        before = agreement;
    }
}
