//! One point's weights: the least `wᵀ A w` with few weights, none negative, that sum to 1.
//!
//! An active-set method after Wolfe (1976), which swaps a bone out when one too many is in.

/// The most bones that a point chooses among.
pub(super) const MOST_CHOICES: usize = 16;
/// How many bones are tried in one call. The solver comes back to every point many times.
const TRIALS: usize = 3;
/// Lighter weights are dropped.
const LIGHTEST: f64 = 1e-4;

pub(super) type Vector = [f64; MOST_CHOICES];

/// The positive definite matrix `A`, of which `size` rows and columns are in use.
pub(super) struct Costs {
    pub size: usize,
    pub rows: [Vector; MOST_CHOICES],
}

/// Weights, which are 0 outside `members`, and their cost.
#[derive(Clone, Copy)]
pub(super) struct Mix {
    members: [u8; MOST_CHOICES],
    count: usize,
    pub weights: Vector,
    pub cost: f64,
}

impl Mix {
    pub(super) fn members(&self) -> impl Iterator<Item = usize> + Clone {
        self.members[..self.count].iter().map(|&member| usize::from(member))
    }

    fn add(&mut self, choice: usize) {
        self.members[self.count] = choice as u8;
        self.count += 1;
    }

    fn remove(&mut self, place: usize) {
        self.weights[usize::from(self.members[place])] = 0.0;
        self.count -= 1;
        self.members[place] = self.members[self.count];
    }
}

impl Costs {
    /// Improves on the choices in `start`, with at most `limit` of them, and never `banned`.
    pub(super) fn solve(
        &self,
        start: impl Iterator<Item = usize>,
        limit: usize,
        banned: Option<usize>,
    ) -> Mix {
        let mut tried = [false; MOST_CHOICES];
        banned.into_iter().for_each(|choice| tried[choice] = true);
        let mut mix = Mix { members: [0; MOST_CHOICES], count: 0, weights: [0.0; MOST_CHOICES], cost: 0.0 };
        start.filter(|&choice| !tried[choice]).for_each(|choice| mix.add(choice));
        if mix.count == 0 || limit == 1 {
            let alone = |a: &usize, b: &usize| self.rows[*a][*a].total_cmp(&self.rows[*b][*b]);
            mix.count = 0;
            mix.add((0..self.size).filter(|&choice| !tried[choice]).min_by(alone).unwrap_or(0));
        }
        self.settle(&mut mix, limit);
        for _ in 0..TRIALS {
            let Some(choice) = self.most_promising(&mix, &tried) else { break };
            tried[choice] = true;
            let mut trial: Mix = mix;
            trial.add(choice);
            self.settle(&mut trial, limit);
            if trial.cost < mix.cost {
                mix = trial;
            }
        }
        mix
    }

    /// The choice towards which the cost falls furthest.
    fn most_promising(&self, mix: &Mix, tried: &[bool]) -> Option<usize> {
        let mut best: (f64, Option<usize>) = (0.0, None);
        for choice in (0..self.size).filter(|&choice| !tried[choice] && mix.weights[choice] == 0.0) {
            let row: &Vector = &self.rows[choice];
            let slope: f64 = mix.cost - mix.members().map(|it| row[it] * mix.weights[it]).sum::<f64>();
            let gain: f64 = slope * slope / (row[choice] - mix.cost + 2.0 * slope);
            if slope > 0.0 && gain > best.0 {
                best = (gain, Some(choice));
            }
        }
        best.1
    }

    /// Finds the best weights for the members, dropping those that are too light or too many.
    fn settle(&self, mix: &mut Mix, limit: usize) {
        loop {
            let factors: Factors = self.factor(mix);
            let shares: Vector = factors.solve([1.0; MOST_CHOICES]);
            let total: f64 = shares[..mix.count].iter().sum();
            let weight = |place: usize| shares[place] / total;
            let too_light = |place: &usize| weight(*place).is_nan() || weight(*place) < LIGHTEST;
            let lightest = (0..mix.count).filter(too_light).min_by(|&a, &b| weight(a).total_cmp(&weight(b)));
            let loss = |place: usize| {
                (
                    weight(place).powi(2) / (factors.inverse_diagonal(place) - shares[place] * weight(place)),
                    place,
                )
            };
            let cheapest = || (0..mix.count).map(loss).min_by(|a, b| a.0.total_cmp(&b.0)).map(|it| it.1);
            match lightest.or_else(|| (mix.count > limit).then(cheapest)?) {
                Some(place) if mix.count > 1 => mix.remove(place),
                _ => {
                    for place in 0..mix.count {
                        mix.weights[usize::from(mix.members[place])] = weight(place);
                    }
                    mix.cost = total.recip();
                    return;
                }
            }
        }
    }

    fn factor(&self, mix: &Mix) -> Factors {
        let mut factors = Factors { size: mix.count, lower: [0.0; PACKED] };
        for (row, own) in mix.members().enumerate() {
            for (column, other) in mix.members().enumerate().take(row + 1) {
                let known = (0..column).map(|it| factors.at(row, it) * factors.at(column, it));
                let left: f64 = self.rows[own][other] - known.sum::<f64>();
                factors.lower[row * (row + 1) / 2 + column] = if row == column {
                    left.max(1e-18).sqrt().recip()
                } else {
                    left * factors.at(column, column)
                };
            }
        }
        factors
    }
}

/// Room for the triangle of eight members and one on trial.
const PACKED: usize = 45;

/// A Cholesky factor, with its diagonal inverted.
struct Factors {
    size: usize,
    lower: [f64; PACKED],
}

impl Factors {
    fn at(&self, row: usize, column: usize) -> f64 {
        self.lower[row * (row + 1) / 2 + column]
    }

    /// One entry of the diagonal of the factored matrix's inverse.
    fn inverse_diagonal(&self, place: usize) -> f64 {
        let mut column: Vector = [0.0; MOST_CHOICES];
        column[place] = self.at(place, place);
        for row in place + 1..self.size {
            column[row] =
                -(place..row).map(|it| self.at(row, it) * column[it]).sum::<f64>() * self.at(row, row);
        }
        column[place..self.size].iter().map(|it| it * it).sum()
    }

    fn solve(&self, mut values: Vector) -> Vector {
        for row in 0..self.size {
            let known: f64 = (0..row).map(|it| self.at(row, it) * values[it]).sum();
            values[row] = (values[row] - known) * self.at(row, row);
        }
        for row in (0..self.size).rev() {
            let known: f64 = (row + 1..self.size).map(|it| self.at(it, row) * values[it]).sum();
            values[row] = (values[row] - known) * self.at(row, row);
        }
        values
    }
}
