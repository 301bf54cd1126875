//! Holding a frame to a budget, by posing the less important characters less often.
//!
//! A character's rate is its importance times one factor, kept between a floor and its own full
//! rate. Each frame counts the work that those rates ask for, and corrects the factor for the next.

use super::pace::ONE_POSE;
use crate::error::{Error, Result};
use crate::world::{Clock, World};

/// The share of a time budget that is aimed at, which leaves room for the frames that run long.
const AIM: f64 = 0.95;

/// What a frame may cost. Only crowds with [`detail`](crate::CrowdDef::detail) give way to it.
#[derive(Clone, Copy, Default)]
#[non_exhaustive]
pub enum Budget<'a> {
    /// Every character keeps its own interval.
    #[default]
    Unlimited,
    /// This many joints posed, on average. The same calls always choose the same characters.
    Joints(u64),
    /// This much wall time in the world's calls. A frame that overruns it also puts off, for one
    /// frame, the poses that it hasn't reached.
    Milliseconds(f64, &'a dyn Clock),
}

/// What decides the rates in one frame.
#[derive(Clone, Copy)]
pub(super) struct Rates {
    /// Credit a frame per unit of importance.
    factor: f32,
    floor: u32,
}

/// Joints a frame, in units of credit. Whole numbers, so that the order of adding doesn't matter.
#[derive(Clone, Copy, Default)]
pub(crate) struct Load {
    steady: u128,
    /// What would change with the factor.
    flexible: u128,
    can_rise: bool,
    can_fall: bool,
}

impl Load {
    #[inline(always)]
    pub(super) fn add_steady(&mut self, rate: u32, joints: usize) {
        self.steady += u128::from(rate) * joints as u128;
    }

    fn join(&mut self, other: Self) {
        (self.steady, self.flexible) = (self.steady + other.steady, self.flexible + other.flexible);
        (self.can_rise, self.can_fall) = (self.can_rise | other.can_rise, self.can_fall | other.can_fall);
    }
}

impl Rates {
    #[inline(always)]
    pub(super) fn grant(self, importance: f32, full_rate: u32, joints: usize, load: &mut Load) -> u32 {
        let wanted = (importance * self.factor) as u32;
        let rate = wanted.max(self.floor).min(full_rate);
        let work = u64::from(rate) * joints as u64;
        let flexible = if rate == wanted { work } else { 0 };
        load.join(Load {
            steady: (work - flexible).into(),
            flexible: flexible.into(),
            can_rise: rate < full_rate && importance > 0.0,
            can_fall: rate > self.floor,
        });
        rate
    }
}

pub(super) type SavedBudget = [u128; 5];

pub(crate) struct Budgeter<'a> {
    budget: Budget<'a>,
    pub(super) rates: Rates,
    /// What the latest advance asked for.
    load: Load,
    /// Seconds in the calls of this frame so far.
    spent: f64,
    /// The joints that would have met the time in each of the last frames, the newest first.
    estimates: [Option<f64>; 3],
    /// What those come to.
    affordable: f64,
}

/// When a call has used up a frame's time.
#[derive(Clone, Copy)]
pub(crate) struct Deadline<'a> {
    clock: &'a dyn Clock,
    start: f64,
    end: f64,
}

impl Deadline<'_> {
    pub(crate) fn has_passed(self) -> bool {
        self.clock.seconds() > self.end
    }
}

impl<'a> Budgeter<'a> {
    pub(super) fn new() -> Self {
        let rates = Rates { factor: ONE_POSE as f32, floor: ONE_POSE };
        Self {
            budget: Budget::Unlimited,
            rates,
            load: Load::default(),
            spent: 0.0,
            estimates: [None; 3],
            affordable: 0.0,
        }
    }

    pub(super) fn is_timed(&self) -> bool {
        matches!(self.budget, Budget::Milliseconds(..))
    }

    /// What a snapshot holds. The budget itself is the caller's setting, and a budget of time follows the wall clock.
    pub(super) fn saved(&self) -> SavedBudget {
        let Self { rates, load, .. } = if self.is_timed() { &Self::new() } else { self };
        [
            rates.factor.to_bits().into(),
            load.steady,
            load.flexible,
            load.can_rise.into(),
            load.can_fall.into(),
        ]
    }

    pub(super) fn restore(&mut self, [factor, steady, flexible, can_rise, can_fall]: SavedBudget) {
        if self.is_timed() {
            return;
        }
        self.rates.factor = f32::from_bits(factor as u32);
        self.load = Load { steady, flexible, can_rise: can_rise != 0, can_fall: can_fall != 0 };
    }

    pub(crate) fn begin_call(&self) -> Option<Deadline<'a>> {
        let Budget::Milliseconds(limit, clock) = self.budget else { return None };
        let start = clock.seconds();
        Some(Deadline { clock, start, end: start + limit / 1000.0 - self.spent })
    }

    pub(crate) fn end_call(&mut self, deadline: Option<Deadline>) {
        self.spent += deadline.map_or(0.0, |deadline| deadline.clock.seconds() - deadline.start);
    }

    /// Takes the workers' counts from an advance.
    pub(crate) fn set_load(&mut self, loads: impl Iterator<Item = Load>) {
        self.load = Load::default();
        loads.for_each(|load| self.load.join(load));
    }

    pub(crate) fn end_frame(&mut self, joints_posed: u64) {
        let (spent, load) = (core::mem::take(&mut self.spent), core::mem::take(&mut self.load));
        let target = match self.budget {
            Budget::Unlimited => None,
            Budget::Joints(joints) => Some(joints as f64),
            Budget::Milliseconds(limit, _) => {
                self.estimate(joints_posed as f64 * AIM * limit / 1000.0 / spent)
            }
        };
        target.inspect(|joints| self.correct(joints * f64::from(ONE_POSE), load));
    }

    /// The median of the last three, so that one interrupted frame changes nothing.
    fn estimate(&mut self, newest: f64) -> Option<f64> {
        if newest.is_finite() && newest > 0.0 {
            self.estimates = [Some(newest), self.estimates[0], self.estimates[1]];
        }
        let median = match self.estimates {
            [Some(a), Some(b), Some(c)] => a.max(b).min(a.min(b).max(c)),
            [newest, ..] => newest?,
        };
        // Small differences are noise and half-filled batches, and following them at once would swing.
        let is_near = (median / self.affordable - 1.0).abs() < 0.15;
        self.affordable += (median - self.affordable) * if is_near { 0.25 } else { 1.0 };
        Some(self.affordable)
    }

    fn correct(&mut self, target: f64, load: Load) {
        let (steady, flexible) = (load.steady as f64, load.flexible as f64);
        // Rising by the ratio of the totals can't overshoot. Falling is allowed to, to be quick.
        let change = match steady + flexible {
            total if total < target && load.can_rise => (target / total).min(4.0),
            total if total > target && load.can_fall => ((target - steady) / flexible).max(0.25),
            _ => return,
        };
        self.rates.factor = (self.rates.factor * change as f32).clamp(1e-20, 1e30);
    }
}

impl<'a> World<'a> {
    /// Holds later frames to `budget`, which takes a few frames to settle.
    ///
    /// Nobody starves: however unimportant, a character on screen is posed at least every
    /// `max_interval` frames, or at its own interval if that is longer, even if that breaks the budget.
    /// Clocks, root motion and events advance in every frame whatever the budget.
    /// # Errors
    /// If `max_interval` is 0, or a time isn't a positive number.
    pub fn set_budget(&mut self, budget: Budget<'a>, max_interval: u8) -> Result {
        if max_interval == 0 {
            return Err(Error::Invalid("the interval between poses must be at least 1"));
        }
        if matches!(budget, Budget::Milliseconds(limit, _) if !(limit > 0.0 && limit.is_finite())) {
            return Err(Error::Invalid("a budget of time must be a positive number"));
        }
        let interval = if matches!(budget, Budget::Unlimited) { 1 } else { max_interval };
        (self.features.details.budgeter.budget, self.features.details.budgeter.rates.floor) =
            (budget, ONE_POSE.div_ceil(interval.into()));
        Ok(())
    }
}
