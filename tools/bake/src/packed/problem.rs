//! One channel at one frame: how its three numbers move its probes, to first order.

use glam::{DMat3, DVec3};

/// The square of the part of a limit that is kept for the channel's own rounding.
const ROOM: f64 = 0.3;

/// One probe, in units of its limit.
#[derive(Clone, Copy)]
pub(super) struct Effect {
    /// Its error if the channel were stored exactly.
    pub error: DVec3,
    /// What a change of each number adds.
    pub slopes: DMat3,
    /// How far the limit may be stretched.
    pub stretch: f64,
}

impl Effect {
    fn square(&self, change: DVec3) -> f64 {
        (self.error + self.slopes * change).length_squared()
    }
}

pub(super) struct Problem {
    effects: Vec<Effect>,
    /// The change of the numbers that best makes up for the error above.
    pub best: DVec3,
    /// How the squared error grows away from that.
    pub cost: DMat3,
}

impl Problem {
    /// `damping` keeps a number that moves nothing where it is.
    pub fn new(mut effects: Vec<Effect>, damping: DVec3) -> Self {
        let mut weights = vec![1.0; effects.len()];
        let (mut best, cost) = solve(&effects, &weights, damping);
        // Least squares can leave one probe far out. Lawson's reweighting moves toward the least maximum.
        for _ in 0..4 {
            if worst(&effects, best) < 0.7 {
                break;
            }
            weights.iter_mut().zip(&effects).for_each(|(weight, it)| *weight *= it.square(best) + 0.05);
            let mean = weights.iter().sum::<f64>() / weights.len() as f64;
            weights.iter_mut().for_each(|weight| *weight /= mean);
            let other = solve(&effects, &weights, damping).0;
            best = if worst(&effects, other) < worst(&effects, best) { other } else { best };
        }
        // What can't be made up for shouldn't leave a probe with no room for rounding.
        for effect in &mut effects {
            let needed = effect.square(best) + ROOM;
            if needed > 1.0 {
                let factor = 1.0 / needed.sqrt().min(effect.stretch);
                (effect.error, effect.slopes) = (effect.error * factor, effect.slopes * factor);
            }
        }
        Self { effects, best, cost }
    }

    /// Whether every probe is within its limit when the numbers are off by `change`.
    pub fn allows(&self, change: DVec3) -> bool {
        self.effects.iter().all(|effect| effect.square(change) <= 1.0)
    }

    /// Rounds the numbers from last to first, each making up for those already rounded (Babai's nearest
    /// plane). `round` takes an axis and the change that is wanted on it, and gives the change that it gets.
    pub fn round(&self, mut round: impl FnMut(usize, f64) -> f64) -> DVec3 {
        let ([a, ab, ac], [_, b, bc]) = (self.cost.x_axis.to_array(), self.cost.y_axis.to_array());
        let z = round(2, self.best.z) - self.best.z;
        let y = round(1, self.best.y - z * (a * bc - ab * ac) / (a * b - ab * ab)) - self.best.y;
        let x = round(0, self.best.x - (ab * y + ac * z) / a) - self.best.x;
        self.best + DVec3::new(x, y, z)
    }
}

fn worst(effects: &[Effect], change: DVec3) -> f64 {
    effects.iter().map(|effect| effect.square(change)).fold(0.0, f64::max)
}

fn solve(effects: &[Effect], weights: &[f64], damping: DVec3) -> (DVec3, DMat3) {
    let (mut cost, mut pull) = (DMat3::from_diagonal(damping), DVec3::ZERO);
    for (effect, &weight) in effects.iter().zip(weights) {
        let weighted = effect.slopes.transpose() * weight;
        cost += weighted * effect.slopes;
        pull -= weighted * effect.error;
    }
    (Some(cost.inverse() * pull).filter(|best| best.is_finite()).unwrap_or_default(), cost)
}
