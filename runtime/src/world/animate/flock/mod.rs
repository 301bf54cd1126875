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

use crate::error::{Error, Result};
use crate::world::core::{BlockKind, Cells, Chunk, Column, Part, Place, Reader, SharedColumn, Writer};
use crate::world::def::{CrowdDef, WorldDef};
use crate::world::feature::{Feature, Jump, Run};
use crate::world::{RootMotionMode, World};

/// The walkers of one job, which then takes some tens of microseconds.
const JOB_SIZE: usize = 512;

pub(crate) struct Flock<'a> {
    members: Column<'a, Member>,
    clock: FlockClock,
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
struct FlockClock {
    until_step: f64,
    since_step: f64,
}

/// [`Flock`] during a frame.
pub(crate) struct SharedFlock<'f> {
    members: SharedColumn<'f, Member>,
    records: &'f [Option<&'f FlockRecord>],
    surroundings: &'f [Surroundings],
}

/// One chunk's part of it.
pub(crate) struct FlockCells<'j> {
    members: Cells<'j, Member>,
    record: Option<&'j FlockRecord>,
    surroundings: &'j [Surroundings],
}

impl<'a> CrowdDef<'_, 'a> {
    fn flock_record(&self) -> Option<&'a FlockRecord> {
        self.source().flock_record().filter(|_| self.flock)
    }
}

impl<'a> Feature<'a> for Flock<'a> {
    const BLOCK: BlockKind = BlockKind { tag: *b"FLOK", version: 1 };
    type Shared<'f> = SharedFlock<'f>;
    type Cells<'j> = FlockCells<'j>;

    fn check(crowd: &CrowdDef) -> Result {
        match crowd.flock_record() {
            None if crowd.flock => Err(Error::Invalid("the pack's rig file has no [flock]")),
            Some(_) if !crowd.graph || crowd.root_motion != RootMotionMode::Apply => {
                Err(Error::Invalid("a crowd in the flock must run its graph and apply its root motion"))
            }
            _ => Ok(()),
        }
    }

    fn carve(arena: &mut Arena<'a>, def: &WorldDef<'_, 'a>) -> Self {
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

    fn state_size(&self, crowd: usize) -> usize {
        self.members.row_size(crowd)
    }

    #[inline(always)]
    fn share<'f>(&'f mut self, _: &mut Run<'f>) -> Result<Self::Shared<'f>> {
        Ok(SharedFlock {
            members: self.members.share(),
            records: self.records,
            surroundings: self.surroundings,
        })
    }

    #[inline(always)]
    fn claim<'j>(shared: &'j Self::Shared<'_>, chunk: &Chunk) -> Result<Self::Cells<'j>> {
        let record = shared.records.get(chunk.crowd).copied().flatten();
        Ok(FlockCells { members: shared.members.claim(chunk)?, record, surroundings: shared.surroundings })
    }

    fn reset(&mut self, place: Place) {
        self.members.row_mut(place).fill(Member::NEW);
    }

    /// The next step measures the jump, and takes it for a teleport.
    fn teleport(&mut self, _: Place, _: &Jump) {}

    fn save(&self, part: Part, out: &mut Writer) {
        if let Part::Shared = part {
            out.put(&[self.clock]);
        }
        self.members.save(part, out);
    }

    fn restore(&mut self, part: Part, from: &mut Reader) -> Result {
        if let Part::Shared = part {
            self.clock = from.take()?;
        }
        self.members.restore(part, from)
    }

    fn take_over(new: &mut World<'a>, old: &World) {
        let flock = &mut new.features.flock;
        for place in old.core.living() {
            if let ([member], [kept]) = (flock.members.row_mut(place), old.features.flock.members.row(place))
            {
                (*member, flock.clock) = (*kept, old.features.flock.clock);
            }
        }
    }
}

impl Flock<'_> {
    #[inline]
    pub(crate) fn steers(&self, place: Place) -> bool {
        self.members.row(place).iter().any(|member| member.goal < Member::MANUAL)
    }

    pub(crate) fn gameplay_state(&self, place: Place) -> &[u8] {
        bytemuck::cast_slice(self.members.row(place))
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
