//! The weights for given motion: a small convex problem for each point.

use glam::DVec3;
use rayon::prelude::*;
use sinew_source::Influence;

use super::products::{PointProducts, Products};
use super::simplex::{Costs, MOST_CHOICES, Mix};
use super::{Fit, Samples, Settings};

const POINTS_A_JOB: usize = 96;
/// How many bones a point may take only because they move as it does.
const LIKEST: usize = 3;
/// Keeps the problem definite where two bones move alike.
const LEAST_PULL: f64 = 1e-12;
/// What a point's prior counts for, where all its neighbours together count for 1.
const PRIOR_SHARE: f64 = 3.0;
/// Holds a free rest shape near the given one.
const REST_STIFFNESS: f64 = 1e-4;

/// The bones that one point chooses among, of which its present ones are the first.
struct Choices {
    bones: [usize; MOST_CHOICES],
    /// The weights that it is pulled to.
    leanings: [f64; MOST_CHOICES],
    count: usize,
}

impl Choices {
    fn offer(&mut self, bone: usize, leaning: f64) {
        let place: usize = self.bones[..self.count].iter().position(|&it| it == bone).unwrap_or(self.count);
        if place < MOST_CHOICES {
            self.count = self.count.max(place + 1);
            self.bones[place] = bone;
            self.leanings[place] += leaning;
        }
    }

    /// The point's error, plus `pull` times the squared distance of its weights from the leanings.
    fn costs(&self, products: &PointProducts, pull: f64) -> Costs {
        let mut costs = Costs { size: self.count, rows: [[0.0; MOST_CHOICES]; MOST_CHOICES] };
        let square: f64 = self.leanings.iter().map(|it| it * it).sum();
        for a in 0..self.count {
            for b in 0..=a {
                let apart: f64 = f64::from(a == b) - self.leanings[a] - self.leanings[b] + square;
                let cost: f64 = products.miss(self.bones[a], self.bones[b]) + pull * apart + LEAST_PULL;
                (costs.rows[a][b], costs.rows[b][a]) = (cost, cost);
            }
        }
        costs
    }
}

impl Fit {
    /// Solves every point's weights, and then its rest position if that is free. `pull` draws weights
    /// to their neighbours'. Returns the mean cost, which includes that.
    pub(super) fn solve_weights(&mut self, samples: &Samples, settings: &Settings, pull: f64) -> f64 {
        let solved = self.map_points(samples, &|point, products| {
            let choices: Choices = self.choices(samples, point, &products);
            let costs: Costs = choices.costs(&products, pull + LEAST_PULL);
            let mix: Mix = costs.solve(0..self.weights[point].len(), settings.influences, None);
            let influences =
                mix.members().map(|it| Influence { joint: choices.bones[it], weight: mix.weights[it] });
            let influences: Vec<Influence> = influences.collect();
            let rest: DVec3 = if settings.moves_rest {
                products.best_rest(&influences, samples.rest[point], REST_STIFFNESS)
            } else {
                self.rest[point]
            };
            let strain: f64 = REST_STIFFNESS * self.rest[point].distance_squared(samples.rest[point]);
            (products.at(rest).error(&influences), influences, rest, mix.cost + strain)
        });
        let cost: f64 = samples.mean(solved.iter().map(|it| it.3));
        for (point, (error, influences, rest, _)) in solved.into_iter().enumerate() {
            (self.errors[point], self.weights[point], self.rest[point]) = (error, influences, rest);
        }
        cost
    }

    /// For each bone, how much the mean squared error would rise if its points had to do without it.
    pub(super) fn worths(&self, samples: &Samples, settings: &Settings) -> Vec<f64> {
        let losses = self.map_points(samples, &|point, products| {
            let costs: Costs = self.choices(samples, point, &products).costs(&products, LEAST_PULL);
            let own: usize = self.weights[point].len();
            let cost = |banned: Option<usize>| costs.solve(0..own, settings.influences, banned).cost;
            let with_all: f64 = cost(None);
            Vec::from_iter((0..own).map(|place| (cost(Some(place)) - with_all).max(0.0)))
        });
        let (mut worths, total) = (vec![0.0; self.bones()], samples.masses.iter().sum::<f64>());
        for ((influences, losses), mass) in self.weights.iter().zip(losses).zip(&samples.masses) {
            influences.iter().zip(losses).for_each(|(it, loss)| worths[it.joint] += loss * mass / total);
        }
        worths
    }

    fn map_points<T: Send>(
        &self,
        samples: &Samples,
        each: &(dyn Fn(usize, PointProducts) -> T + Sync),
    ) -> Vec<T> {
        let products = Products::new(&self.motion);
        let job = |job: usize| {
            let points = job * POINTS_A_JOB..samples.points().min((job + 1) * POINTS_A_JOB);
            products.map(samples, points, &self.rest, each)
        };
        let jobs: Vec<Vec<T>> =
            (0..samples.points().div_ceil(POINTS_A_JOB)).into_par_iter().map(job).collect();
        jobs.into_iter().flatten().collect()
    }

    /// A bone spreads from point to neighbouring point, which keeps its weights together.
    fn choices(&self, samples: &Samples, point: usize, products: &PointProducts) -> Choices {
        let mut choices = Choices { bones: [0; MOST_CHOICES], leanings: [0.0; MOST_CHOICES], count: 0 };
        self.weights[point].iter().for_each(|it| choices.offer(it.joint, 0.0));
        let mut likest = [(f64::INFINITY, 0); LIKEST];
        for bone in 0..self.bones() {
            let miss: f64 = products.miss(bone, bone);
            if miss < likest[LIKEST - 1].0 {
                likest[LIKEST - 1] = (miss, bone);
                likest.sort_by(|a, b| a.0.total_cmp(&b.0));
            }
        }
        likest.iter().for_each(|it| choices.offer(it.1, 0.0));
        let neighbours: &[usize] = &samples.neighbours[point];
        let share: f64 = (neighbours.len().max(1) as f64).recip();
        samples.priors[point].iter().for_each(|it| choices.offer(it.joint, it.weight * PRIOR_SHARE));
        for influence in neighbours.iter().flat_map(|&it| &self.weights[it]) {
            choices.offer(influence.joint, influence.weight * share);
        }
        let total: f64 = choices.leanings.iter().sum::<f64>().max(f64::MIN_POSITIVE);
        choices.leanings.iter_mut().for_each(|leaning| *leaning /= total);
        choices
    }
}
