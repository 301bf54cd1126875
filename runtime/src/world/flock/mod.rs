//! The world's one flock, which any number of its crowds can join.
//!
//! At a fixed rate, everyone is sorted into a grid and looks about, before the frame's other jobs.
//! Each chunk's job then steers its characters' graphs, and only their root motion moves them.

mod agent;
mod drive;
mod step;

use agent::Member;
pub use agent::{Agent, Goal};
use bytemuck::{Pod, Zeroable};
use sinew_effects::flock::{Sight, Surroundings, Walker};
use sinew_effects::grid::Grid;
use sinew_formats::records::FlockRecord;
use sinew_jobs::{Account, Arena, JobGraph, Partition};

use super::characters::Place;
use super::column::{Column, SharedColumn};
use super::crowd::Chunk;
use super::def::{CrowdDef, WorldDef};
use super::root_motion::RootMotionMode;
use crate::error::{Error, Result};

/// The walkers of one job, which then takes some tens of microseconds.
const JOB_SIZE: usize = 512;

pub(super) struct Flock<'a> {
    pub(super) members: Column<'a, Member>,
    pub(super) clock: FlockClock,
    /// The seconds between steps, by the crowd that wants most. 0 if there is no flock.
    period: f64,
    /// Per crowd.
    records: &'a [Option<&'a FlockRecord>],
    sights: &'a [Sight],
    grid: Grid<'a, 2>,
    /// In the grid's order.
    walkers: &'a mut [Walker],
    surroundings: &'a mut [Surroundings],
    partition: Partition<'a>,
    jobs: JobGraph<'a>,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct FlockClock {
    until_step: f64,
    since_step: f64,
}

/// [`Flock`] during a frame.
pub(super) struct SharedFlock<'f> {
    members: SharedColumn<'f, Member>,
    records: &'f [Option<&'f FlockRecord>],
    surroundings: &'f [Surroundings],
}

impl<'a> CrowdDef<'_, 'a> {
    fn flock_record(&self) -> Option<&'a FlockRecord> {
        self.source().flock_record().filter(|_| self.flock)
    }

    pub(super) fn check_flock(&self) -> Result {
        match self.flock_record() {
            None if self.flock => Err(Error::Invalid("the pack's rig file has no [flock]")),
            Some(_) if !self.graph || self.root_motion != RootMotionMode::Apply => {
                Err(Error::Invalid("a crowd in the flock must run its graph and apply its root motion"))
            }
            _ => Ok(()),
        }
    }
}

impl<'a> Flock<'a> {
    pub(super) fn carve(arena: &mut Arena<'a>, def: &WorldDef<'_, 'a>) -> Self {
        let (mut capacity, mut radius, mut period) = (0_usize, 0.0_f32, 0.0);
        for (crowd, record) in def.crowds.iter().filter_map(|crowd| Some((crowd, crowd.flock_record()?))) {
            let own = 1.0 / f64::from(record.rate);
            period = if period == 0.0 { own } else { own.min(period) };
            (capacity, radius) =
                (capacity.saturating_add(crowd.capacity as usize), radius.max(record.radius));
        }
        let (crowds, jobs) = (if capacity > 0 { def.crowds.len() } else { 0 }, capacity.div_ceil(JOB_SIZE));
        let record = |crowd: usize| def.crowds[crowd].flock_record();
        let members = Column::carve(arena, def, |crowd| crowd.flock.into(), Member::NEW);
        arena.charge(Account::Pools, |arena| Self {
            members,
            clock: FlockClock::zeroed(),
            period,
            records: arena.slice(crowds, record),
            sights: arena.slice(crowds, |crowd| record(crowd).map(Sight::new).unwrap_or_default()),
            grid: Grid::carve(arena, capacity, radius),
            walkers: arena.slice(capacity, |_| Walker::zeroed()),
            surroundings: arena.slice(capacity, |_| Surroundings::zeroed()),
            partition: Partition::carve(arena, jobs),
            jobs: arena.charge(Account::Schedule, |arena| JobGraph::carve(arena, jobs as u32, 0)),
        })
    }

    /// For a slot that is being spawned or despawned.
    pub(super) fn reset(&mut self, place: Place) {
        self.members.row_mut(place).fill(Member::NEW);
    }

    pub(super) fn take_over(&mut self, place: Place, old: &Flock) {
        if let ([member], [kept]) = (self.members.row_mut(place), old.members.row(place)) {
            (*member, self.clock) = (*kept, old.clock);
        }
    }

    pub(super) fn share(&mut self, chunks: &[Chunk]) -> Result<SharedFlock<'_>> {
        let members = self.members.share(chunks)?;
        Ok(SharedFlock { members, records: self.records, surroundings: self.surroundings })
    }
}

impl FlockClock {
    /// If a step is due before this frame, the seconds since the last. There is never more than one,
    /// since nobody would have moved for a second.
    fn pass(&mut self, seconds: f64, period: f64) -> Option<f64> {
        let due = (seconds > 0.0 && self.until_step <= 1e-3 * period).then(|| {
            self.until_step = (self.until_step + period).clamp(0.0, period);
            core::mem::take(&mut self.since_step)
        });
        self.until_step -= seconds;
        self.since_step += seconds;
        due
    }
}
