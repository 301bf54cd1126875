//! The motion that is to be matched, in the solver's terms.

use glam::DVec3;
use sinew_source::Influence;

/// Points and their paths. The rest shape has a diagonal of 1, and it and each frame are centred.
pub(in super::super) struct Samples {
    pub frames: usize,
    /// Point after point, each with all its frames.
    pub paths: Vec<[f64; 3]>,
    pub rest: Vec<DVec3>,
    /// How many vertices each point stands for.
    pub masses: Vec<f64>,
    pub neighbours: Vec<Vec<usize>>,
    /// For each point, the weights to lean to where the motion doesn't decide. May be empty.
    pub priors: Vec<Vec<Influence>>,
}

impl Samples {
    pub(super) fn points(&self) -> usize {
        self.rest.len()
    }

    pub(super) fn path(&self, point: usize) -> &[[f64; 3]] {
        &self.paths[point * self.frames..][..self.frames]
    }

    /// The mean over all vertices of one value for each point.
    pub(super) fn mean(&self, values: impl Iterator<Item = f64>) -> f64 {
        values.zip(&self.masses).map(|(value, mass)| value * mass).sum::<f64>()
            / self.masses.iter().sum::<f64>()
    }

    /// `seed` and the points fewest edges from it that are `open`: `count` in all, if so many are connected.
    pub(super) fn patch(&self, seed: usize, count: usize, open: &mut [bool]) -> Vec<usize> {
        let mut patch: Vec<usize> = vec![seed];
        open[seed] = false;
        let mut next: usize = 0;
        while let Some(&point) = patch.get(next) {
            for &neighbour in &self.neighbours[point] {
                if patch.len() < count && std::mem::take(&mut open[neighbour]) {
                    patch.push(neighbour);
                }
            }
            next += 1;
        }
        patch
    }

    /// Only `frames`, and one point for each patch of up to `patch_size`. Also returns each point's patch.
    pub(super) fn thinned(&self, frames: &[usize], patch_size: usize) -> (Self, Vec<usize>) {
        let (mut open, mut patch_of) = (vec![true; self.points()], vec![0; self.points()]);
        let mut patches: Vec<Vec<usize>> = Vec::new();
        for seed in 0..self.points() {
            if open[seed] {
                let patch: Vec<usize> = self.patch(seed, patch_size, &mut open);
                patch.iter().for_each(|&point| patch_of[point] = patches.len());
                patches.push(patch);
            }
        }
        let around = |(own, patch): (usize, &Vec<usize>)| {
            let all = patch.iter().flat_map(|&point| &self.neighbours[point]).map(|&it| patch_of[it]);
            let mut others: Vec<usize> = all.filter(|&other| other != own).collect();
            others.sort_unstable();
            others.dedup();
            others
        };
        let seeds = patches.iter().map(|patch| patch[0]);
        let thinned = Self {
            frames: frames.len(),
            paths: seeds.clone().flat_map(|seed| frames.iter().map(move |&it| self.path(seed)[it])).collect(),
            rest: seeds.clone().map(|seed| self.rest[seed]).collect(),
            masses: patches.iter().map(|patch| patch.iter().map(|&it| self.masses[it]).sum()).collect(),
            neighbours: patches.iter().enumerate().map(around).collect(),
            priors: seeds.map(|seed| self.priors[seed].clone()).collect(),
        };
        (thinned, patch_of)
    }

    /// Up to `count` frames, each the least like those before it, and for every frame the place of
    /// the likest among them.
    pub(super) fn key_frames(&self, count: usize) -> (Vec<usize>, Vec<usize>) {
        const PROBES: usize = 256;
        let mut keys: Vec<usize> = Vec::new();
        let mut likest: Vec<(f64, usize)> = vec![(f64::INFINITY, 0); self.frames];
        while keys.len() < count {
            let furthest = (0..self.frames).rev().max_by(|&a, &b| likest[a].0.total_cmp(&likest[b].0));
            let Some(key) = furthest.filter(|&key| likest[key].0 > 0.0) else { break };
            let mut distances: Vec<f64> = vec![0.0; self.frames];
            for path in (0..self.points()).step_by(self.points().div_ceil(PROBES)).map(|it| self.path(it)) {
                for (distance, &place) in distances.iter_mut().zip(path) {
                    *distance += DVec3::from(place).distance_squared(path[key].into());
                }
            }
            for (likest, distance) in likest.iter_mut().zip(distances).filter(|(old, new)| *new < old.0) {
                *likest = (distance, keys.len());
            }
            keys.push(key);
        }
        (keys, likest.into_iter().map(|it| it.1).collect())
    }
}
