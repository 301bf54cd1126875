//! Smooth skinning decomposition with rigid bones (Le and Deng, 2012).
//!
//! Weights and motion are solved in turn.

mod bones;
mod motion;
mod products;
mod rotation;
mod samples;
mod search;
mod simplex;
mod weights;

use glam::{DAffine3, DVec3};
pub(super) use samples::Samples;
pub(super) use search::solve;
use sinew_source::Influence;

/// A mean squared error that may be only the rounding of a source's numbers.
const EXACT: f64 = 1e-5 * 1e-5;
/// A step that changes the cost by a smaller share is the last.
const SETTLED: f64 = 5e-4;
const MOST_MOMENTUM: f64 = 0.9;

pub(super) struct Settings {
    /// Kept and free together.
    pub bones: usize,
    pub influences: usize,
    pub smoothness: f64,
    pub moves_rest: bool,
    /// How often bones are traded.
    pub rounds: usize,
}

/// Bones and weights, and how well they match.
#[derive(Clone)]
pub(super) struct Fit {
    /// How many of the first bones have their motion given.
    pub kept: usize,
    /// For each frame, where each bone takes the rest shape.
    pub motion: Vec<Vec<DAffine3>>,
    pub weights: Vec<Vec<Influence>>,
    pub rest: Vec<DVec3>,
    /// Each point's mean squared distance from its path.
    errors: Vec<f64>,
}

impl Fit {
    fn new(samples: &Samples, motion: Vec<Vec<DAffine3>>) -> Self {
        let (weights, rest) = (samples.priors.clone(), samples.rest.clone());
        Self { kept: motion[0].len(), motion, weights, rest, errors: vec![0.0; samples.points()] }
    }

    pub(super) fn bones(&self) -> usize {
        self.motion[0].len()
    }

    /// The mean squared distance of the vertices from their paths.
    pub(super) fn error(&self, samples: &Samples) -> f64 {
        samples.mean(self.errors.iter().copied())
    }

    fn reweigh(&mut self, samples: &Samples, settings: &Settings) {
        self.solve_weights(samples, settings, settings.smoothness * self.error(samples));
    }

    /// Up to `steps` of motion and weights, with momentum that is dropped whenever the cost rises.
    fn refine(&mut self, samples: &Samples, settings: &Settings, steps: usize, progress: &dyn Fn(f64)) {
        let (mut before, mut cost, mut pull) = (Vec::new(), f64::INFINITY, f64::INFINITY);
        let mut good_steps: f64 = 0.0;
        for step in 0..steps {
            self.solve_motion(samples, 2);
            let solved: Vec<Vec<DAffine3>> = self.motion.clone();
            if good_steps > 0.0 {
                self.overshoot(&before, (good_steps / (good_steps + 1.0)).min(MOST_MOMENTUM));
            }
            before = solved;
            pull = pull.min(settings.smoothness * self.error(samples));
            let new_cost: f64 = self.solve_weights(samples, settings, pull);
            progress((step + 1) as f64 / steps as f64);
            if (step > 1 && (1.0 - new_cost / cost).abs() < SETTLED) || self.error(samples) < 0.01 * EXACT {
                break;
            }
            (cost, good_steps) = (new_cost, if new_cost < cost { good_steps + 1.0 } else { 0.0 });
        }
    }
}
