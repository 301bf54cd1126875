//! Adding bones where the error is, and removing those that do least.

use glam::DVec3;
use sinew_source::Influence;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::{Fit, Samples, Settings};

/// A patch with fewer points might not tell a rotation.
const LEAST_PATCH: usize = 5;

/// The points that one bone moves more than any other does.
#[derive(Clone, Default)]
struct Region {
    points: usize,
    error: f64,
    /// Where a new bone would start, and that point's claim to it.
    seed: (f64, usize),
}

impl Fit {
    /// Adds up to `count` bones, each on a part of a badly matched region. `round` seeds the choices, so
    /// that one that fails isn't made again and again.
    pub(super) fn add_bones(&mut self, samples: &Samples, count: usize, round: usize) {
        let chance = |purpose: usize, point: usize| {
            xxh3_64_with_seed(&(point as u64).to_le_bytes(), (3 * round + purpose) as u64) as f64
                / u64::MAX as f64
        };
        let mut regions = vec![Region::default(); self.bones()];
        for (point, &error) in self.errors.iter().enumerate() {
            let region: &mut Region = &mut regions[self.owner(point)];
            let claim: f64 = error * chance(0, point).powi(4);
            if claim >= region.seed.0 {
                region.seed = (claim, point);
            }
            region.points += 1;
            region.error += error * samples.masses[point];
        }
        regions.retain(|region| region.points > 0);
        let urgency = |region: &Region| region.error * chance(1, region.seed.1);
        regions.sort_by(|a, b| urgency(b).total_cmp(&urgency(a)));
        let mut open: Vec<bool> = vec![true; samples.points()];
        for &Region { points, seed: (_, seed), .. } in regions.iter().take(count) {
            if open[seed] {
                // Cloth gains most from halves, and limbs from small parts.
                let size = (points as f64 * (0.2 + 0.3 * chance(2, seed))) as usize;
                let (patch, bone) = (samples.patch(seed, size.max(LEAST_PATCH), &mut open), self.bones());
                self.push_bone(samples, &patch, Some(self.owner(seed)));
                for point in patch {
                    self.weights[point] = vec![Influence { joint: bone, weight: 1.0 }];
                }
            }
        }
    }

    fn owner(&self, point: usize) -> usize {
        self.weights[point].iter().max_by(|a, b| a.weight.total_cmp(&b.weight)).map_or(0, |it| it.joint)
    }

    /// Removes up to `count` of the free bones that are worth least, and tells whether there were any.
    pub(super) fn remove_bones(&mut self, samples: &Samples, settings: &Settings, count: usize) -> bool {
        let worths: Vec<f64> = self.worths(samples, settings);
        let mut order: Vec<usize> = (self.kept..self.bones()).collect();
        order.sort_by(|&a, &b| worths[a].total_cmp(&worths[b]));
        order.truncate(count.min(self.bones() - 1));
        let (mut goes, mut needed) = (vec![false; self.bones()], vec![false; self.bones()]);
        for bone in order {
            if needed[bone] {
                continue;
            }
            goes[bone] = true;
            // It may be worth little only because one of these can stand in for it.
            for point in
                (0..samples.points()).filter(|&it| self.weights[it].iter().any(|it| it.joint == bone))
            {
                let around = samples.neighbours[point].iter().chain([&point]);
                around.flat_map(|&it| &self.weights[it]).for_each(|it| needed[it.joint] = true);
            }
        }
        if goes.contains(&true) {
            self.drop_bones(&goes);
            self.reweigh(samples, settings);
        }
        goes.contains(&true)
    }

    /// Removes the free bones that move nothing.
    pub(super) fn remove_idle_bones(&mut self) {
        let mut idle: Vec<bool> = (0..self.bones()).map(|bone| bone >= self.kept).collect();
        self.weights.iter().flatten().for_each(|it| idle[it.joint] = false);
        self.drop_bones(&idle);
    }

    fn drop_bones(&mut self, goes: &[bool]) {
        let staying: Vec<usize> = (0..goes.len()).filter(|&bone| !goes[bone]).collect();
        for matrices in &mut self.motion {
            *matrices = staying.iter().map(|&bone| matrices[bone]).collect();
        }
        for influences in &mut self.weights {
            influences
                .retain_mut(|it| staying.binary_search(&it.joint).map(|place| it.joint = place).is_ok());
        }
    }

    /// The middle of what each bone moves, in the rest shape.
    pub(in super::super) fn centres(&self) -> Vec<DVec3> {
        let mut sums = vec![glam::DVec4::ZERO; self.bones()];
        for (influences, rest) in self.weights.iter().zip(&self.rest) {
            influences.iter().for_each(|it| sums[it.joint] += rest.extend(1.0) * (it.weight * it.weight));
        }
        sums.iter().map(|sum| sum.truncate() / sum.w.max(f64::MIN_POSITIVE)).collect()
    }
}
