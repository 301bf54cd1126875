//! The search for a good set of bones.
//!
//! Solving weights and motion in turn finds the nearest minimum only. So the bones are grown from one,
//! and then some are repeatedly traded for new ones where the error is. That runs on a sample of the
//! points and frames, and only the last steps use them all.

use glam::DAffine3;

use super::{EXACT, Fit, Samples, Settings};
use crate::OnProgress;

const KEY_FRAMES: usize = 48;
const POINTS_A_BONE: usize = 25;
const LEAST_POINTS: usize = 500;
/// Steps after bones are added, after the surplus is removed, and on all the data.
const STEPS_WITH_NEW_BONES: usize = 4;
const STEPS_TO_JUDGE: usize = 7;
const LAST_STEPS: usize = 20;
/// Sweeps that take the bones from a key frame to a frame like it.
const SWEEPS_FROM_KEY: usize = 10;

/// `kept` has, for each frame, the bones whose motion is given.
pub(in super::super) fn solve(
    samples: &Samples,
    kept: Vec<Vec<DAffine3>>,
    settings: &Settings,
    progress: OnProgress,
) -> Fit {
    let mut fit = Fit::new(samples, kept);
    if settings.bones > fit.kept {
        fit.search(samples, settings, progress);
    }
    fit.reweigh(samples, settings);
    // The sample may have been matched exactly with bones to spare, and have missed something.
    if fit.bones() < settings.bones {
        fit.refine(samples, settings, STEPS_TO_JUDGE, &|_| ());
        fit.grow(samples, settings, progress);
    }
    fit.refine(samples, settings, LAST_STEPS, &|done| progress("refining", done));
    fit.remove_idle_bones();
    fit.shed(samples, settings);
    fit
}

impl Fit {
    fn search(&mut self, samples: &Samples, settings: &Settings, progress: OnProgress) {
        let (keys, likest_key) = samples.key_frames(KEY_FRAMES);
        let patch_size: usize = (samples.points() / LEAST_POINTS.max(POINTS_A_BONE * settings.bones)).max(1);
        let (thinned, patch_of) = samples.thinned(&keys, patch_size);
        let mut rough = Self::new(&thinned, keys.iter().map(|&key| self.motion[key].clone()).collect());
        if self.kept == 0 {
            rough.push_bone(&thinned, &Vec::from_iter(0..thinned.points()), None);
        }
        // A rest shape that gave way early would bend to suit bones that are still in the wrong place.
        let with_fixed_rest = Settings { moves_rest: false, ..*settings };
        rough.refine(&thinned, &with_fixed_rest, STEPS_WITH_NEW_BONES, &|_| ());
        rough.grow(&thinned, &with_fixed_rest, progress);
        for round in 0..settings.rounds {
            rough.trade(
                &thinned,
                if 2 * round < settings.rounds { &with_fixed_rest } else { settings },
                round,
            );
            progress("trading bones", (round + 1) as f64 / settings.rounds as f64);
        }

        for (matrices, &key) in self.motion.iter_mut().zip(&likest_key) {
            matrices.extend(&rough.motion[key][self.kept..]);
        }
        // Only the sampled points have weights that suit them, so they alone place the bones.
        std::mem::swap(&mut self.motion, &mut rough.motion);
        let (in_all_frames, _) = samples.thinned(&Vec::from_iter(0..samples.frames), patch_size);
        rough.solve_motion(&in_all_frames, SWEEPS_FROM_KEY);
        rough.follow_through(&in_all_frames, SWEEPS_FROM_KEY);
        self.motion = rough.motion;
        for (point, &patch) in patch_of.iter().enumerate() {
            self.weights[point].clone_from(&rough.weights[patch]);
            self.rest[point] += rough.rest[patch] - thinned.rest[patch];
            self.errors[point] = rough.errors[patch];
        }
    }

    /// Adds half as many bones again, until there are enough or new ones keep going unused.
    fn grow(&mut self, samples: &Samples, settings: &Settings, progress: OnProgress) {
        let (mut round, mut failures) = (0, 0);
        while self.bones() < settings.bones && failures < 3 && self.error(samples) >= EXACT {
            let before: usize = self.bones();
            self.add_bones(
                samples,
                (before - self.kept).div_ceil(2).clamp(1, settings.bones - before),
                round,
            );
            self.refine(samples, settings, STEPS_WITH_NEW_BONES, &|_| ());
            self.remove_idle_bones();
            (round, failures) = (round + 1, failures + usize::from(self.bones() <= before));
            progress(
                "placing bones",
                (self.bones() - self.kept) as f64 / (settings.bones - self.kept) as f64,
            );
        }
        self.refine(samples, settings, STEPS_WITH_NEW_BONES, &|_| ());
    }

    /// Adds half as many bones again, removes as many of the least useful, and keeps that if it is better.
    fn trade(&mut self, samples: &Samples, settings: &Settings, round: usize) {
        /// Past the rounds of growing.
        const FIRST_SEED: usize = 1000;
        if self.error(samples) < EXACT {
            return;
        }
        let mut trial: Self = self.clone();
        let extra: usize = (settings.bones - self.kept).div_ceil(2);
        trial.add_bones(samples, settings.bones + extra - self.bones(), FIRST_SEED + round);
        trial.refine(samples, settings, STEPS_WITH_NEW_BONES, &|_| ());
        while trial.bones() > settings.bones {
            if !trial.remove_bones(samples, settings, trial.bones() - settings.bones) {
                return;
            }
            trial.refine(samples, settings, 1, &|_| ());
        }
        trial.refine(samples, settings, STEPS_TO_JUDGE, &|_| ());
        if trial.error(samples) < self.error(samples) {
            *self = trial;
        }
    }

    /// Removes the bones that an exact match can do without.
    fn shed(&mut self, samples: &Samples, settings: &Settings) {
        while self.error(samples) < EXACT && self.bones() > self.kept {
            let mut trial: Self = self.clone();
            if !trial.remove_bones(samples, settings, 1) {
                return;
            }
            trial.refine(samples, settings, LAST_STEPS, &|_| ());
            trial.remove_idle_bones();
            if trial.error(samples) >= EXACT {
                return;
            }
            *self = trial;
        }
    }
}
