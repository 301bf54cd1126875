//! A crowd under a budget: who matters how much, and how often each was posed.

use sinew_runtime::{Budget, CharacterId, Clock, Detail, World};

use super::{FRAME_SECONDS, Random};
use crate::Result;

/// The crowd stands evenly on a ring around the camera, from the first of these distances to the
/// last, in metres. Those between divide it into bands.
const DISTANCES: [f64; 7] = [2.0, 5.0, 10.0, 20.0, 40.0, 70.0, 100.0];
/// How far from its budget a frame may be and still count as having held it.
const TOLERANCE: f64 = 0.1;

/// What a frame may cost: see [`Budget`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum FrameBudget {
    /// Of wall time.
    Milliseconds(f64),
    /// Joints posed.
    Joints(u64),
}

/// How well the timed frames held their budget, and what that did to the characters.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct BudgetReport {
    /// What was asked for.
    pub budget: FrameBudget,
    /// The share of frames that were within 10% of it, either way.
    pub within: f64,
    /// The share that were more than 10% over.
    pub over: f64,
    /// Those that have characters, the nearest first.
    pub bands: Vec<Band>,
}

/// The characters between two distances from the camera. Importance is one over the distance.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Band {
    /// In metres.
    pub distances: [f64; 2],
    /// How many.
    pub characters: usize,
    /// The mean for one of them, at 60 frames a second.
    pub poses_per_second: f64,
    /// The most frames from one pose of any of them to its next, or to the end.
    pub longest_gap: u32,
}

#[derive(Clone, Copy, Default)]
struct Record {
    band: usize,
    last_posed: u32,
    poses: u32,
    longest_gap: u32,
}

/// Follows every character's poses from frame to frame.
pub(super) struct Rates {
    budget: FrameBudget,
    /// By slot.
    records: Vec<Record>,
    frame: u32,
    /// Of each frame that counts, as a share of the budget.
    costs: Vec<f64>,
}

impl Rates {
    /// Places the characters, and sets the budget.
    pub(super) fn new<'a>(
        world: &mut World<'a>,
        characters: &[CharacterId],
        (budget, max_interval): (FrameBudget, u8),
        clock: &'a dyn Clock,
    ) -> Result<Self> {
        let (mut random, [near, .., far]) = (Random(3), DISTANCES);
        let place = |&id: &CharacterId| {
            let (distance, mut detail) = (random.between(near * near, far * far).sqrt(), Detail::default());
            detail.importance = distance.recip() as f32;
            world.set_detail(id, detail)?;
            Ok(Record { band: DISTANCES[1..].partition_point(|&end| end < distance), ..Record::default() })
        };
        let records: Vec<Record> = characters.iter().map(place).collect::<Result<_>>()?;
        let limit = match budget {
            FrameBudget::Milliseconds(milliseconds) => Budget::Milliseconds(milliseconds, clock),
            FrameBudget::Joints(joints) => Budget::Joints(joints),
        };
        world.set_budget(limit, max_interval)?;
        Ok(Self { budget, records, frame: 0, costs: Vec::new() })
    }

    /// Notes a frame that took `seconds`.
    pub(super) fn note(&mut self, world: &World, seconds: f64) {
        self.frame += 1;
        self.costs.push(match self.budget {
            FrameBudget::Milliseconds(limit) => seconds * 1e3 / limit,
            FrameBudget::Joints(limit) => world.stats().joints_posed as f64 / limit as f64,
        });
        for id in world.written() {
            let Some(record) = self.records.get_mut(id.slot()) else { continue };
            record.longest_gap = record.longest_gap.max(self.frame - record.last_posed);
            (record.last_posed, record.poses) = (self.frame, record.poses + 1);
        }
    }

    /// Forgets the frames so far, but not how long each character has been waiting.
    pub(super) fn restart(&mut self) {
        self.costs.clear();
        self.records.iter_mut().for_each(|record| (record.poses, record.longest_gap) = (0, 0));
    }

    pub(super) fn report(&self) -> BudgetReport {
        let frames: f64 = self.costs.len().max(1) as f64;
        let share =
            |holds: fn(f64) -> bool| self.costs.iter().filter(|&&cost| holds(cost)).count() as f64 / frames;
        let band = |(index, &distances): (usize, &[f64; 2])| {
            let members = || self.records.iter().filter(|record| record.band == index);
            let (characters, poses) =
                (members().count(), members().map(|it| f64::from(it.poses)).sum::<f64>());
            let gaps = members().map(|record| record.longest_gap.max(self.frame + 1 - record.last_posed));
            let poses_per_second: f64 = poses / characters as f64 / frames / FRAME_SECONDS;
            Some(Band { distances, characters, poses_per_second, longest_gap: gaps.max()? })
        };
        BudgetReport {
            budget: self.budget,
            within: share(|cost| (cost - 1.0).abs() <= TOLERANCE),
            over: share(|cost| cost - 1.0 > TOLERANCE),
            bands: DISTANCES.array_windows().enumerate().filter_map(band).collect(),
        }
    }
}
