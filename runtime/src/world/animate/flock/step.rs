//! One step of the flock: sorting everyone into the grid, and the jobs in which they look about.

use glam::Vec2;
use sinew_effects::flock::{Walker, length, look_about};
use sinew_formats::records::FlockRecord;
use sinew_jobs::Executor;
use sinew_lanes::{Invariant, dispatch};

use super::{Flock, JOB_SIZE, Member};
use crate::error::Result;
use crate::pose::Matrix3x4;
use crate::world::World;
use crate::world::core::{CLAIM_FAILED, Crowd, Place, RANGES_OVERLAP, Stage, Watch, run_jobs, zone};

/// To move this many times as fast as the `max_speed` is to teleport.
const TELEPORT: f32 = 8.0;
/// Nobody further out than this is seen, so that no square overflows.
const HORIZON: f32 = 1e15;

impl World<'_> {
    /// Takes a step if one is due before a frame of `seconds`. The chunks' jobs then act on it.
    pub(crate) fn step_flock(&mut self, seconds: f64, executor: &mut dyn Executor) -> Result {
        let flock = &mut self.features.flock;
        let due = if flock.walkers.is_empty() { None } else { flock.clock.pass(seconds.abs(), flock.period) };
        let Some(elapsed) = due else { return Ok(()) };
        let (observer, backend) = (self.core.observer, self.core.backend);
        let watch = Watch { observer, worker: 0 };
        watch.switch(Stage::Flock);
        let count = self.sort_flock((1.0 / elapsed) as f32);
        watch.switch(None);

        let Flock { grid, walkers, sights, surroundings, partition, jobs, .. } = &mut self.features.flock;
        let runs = (0..count).step_by(JOB_SIZE).map(|first| first..count.min(first + JOB_SIZE));
        jobs.clear();
        (0..runs.len() as u64).try_for_each(|job| jobs.add_job(job).map(drop))?;
        let lent = partition.lend(surroundings, runs).ok_or(RANGES_OVERLAP)?;
        run_jobs(jobs, executor, self.workers.len(), |job, worker| {
            let mut out = lent.try_claim(job as usize).ok_or(CLAIM_FAILED)?;
            let watch = Watch { observer, worker };
            watch.switch(Stage::Flock);
            zone!("flock");
            dispatch!(backend, L => look_about::<L>(grid, walkers, sights, job as usize * JOB_SIZE, &mut out));
            watch.switch(None);
            Ok(())
        })
    }

    /// Fills in the walkers and gives each member its sorted index. Returns how many there are.
    fn sort_flock(&mut self, per_second: f32) -> usize {
        zone!("flock");
        let Flock { members, records, grid, walkers, .. } = &mut self.features.flock;
        let chunks = self.core.chunks.iter().filter(|chunk| chunk.alive > 0);
        let chunks = chunks.filter_map(|chunk| Some((chunk, (*records.get(chunk.crowd)?)?)));
        grid.clear(chunks.clone().map(|(chunk, _)| chunk.alive).sum());
        let mut count = 0;
        for placing in [false, true] {
            for (chunk, record) in chunks.clone() {
                let members = members
                    .of_crowd_mut(chunk.crowd)
                    .get_mut(chunk.slots())
                    .because("each slot of a flock has a member");
                let transforms = self.core.transforms.of_crowd(chunk.crowd).iter().skip(chunk.first_slot);
                let slots = self.core.slots.of_crowd(chunk.crowd).iter().enumerate().skip(chunk.first_slot);
                for ((member, transform), (index, slot)) in members.iter_mut().zip(transforms).zip(slots) {
                    if !placing {
                        let position = position(transform);
                        let present =
                            slot.is_alive() && slot.attachment_depth == 0 && member.goal != Member::ABSENT;
                        let seen = present && position.abs().cmplt(Vec2::splat(HORIZON)).all();
                        member.sorted_index = if seen { grid.count(position.into()) } else { u32::MAX };
                    } else if member.sorted_index != u32::MAX {
                        let front = axis(&self.core.crowds[chunk.crowd], transform, 2);
                        let walker = member.walker(
                            record,
                            [position(transform), front],
                            per_second,
                            [chunk.crowd, index],
                        );
                        (member.position, member.sorted_index) = (walker.position, grid.place(walker.bucket));
                        walkers
                            .get_mut(member.sorted_index as usize)
                            .into_iter()
                            .for_each(|kept| *kept = walker);
                    }
                }
            }
            if !placing {
                count = grid.close();
            }
        }
        count
    }
}

impl Member {
    /// Its velocity is measured, so it is right whoever moved it, and at any scale.
    #[inline]
    fn walker(
        &self,
        record: &FlockRecord,
        [position, front]: [Vec2; 2],
        per_second: f32,
        [crowd, slot]: [usize; 2],
    ) -> Walker {
        let (velocity, most) =
            ((position - Vec2::from(self.position)) * per_second, TELEPORT * record.max_speed);
        Walker {
            position: position.into(),
            velocity: if velocity.length_squared() < most * most { velocity.into() } else { [0.0; 2] },
            nudge: Walker::nudge_of(Place { crowd, slot }.packed()),
            group: self.group.into(),
            bucket: self.sorted_index,
            facing: unit(front).into(),
            sight: crowd as u32,
            reserved: 0,
        }
    }
}

#[inline]
pub(super) fn position(transform: &Matrix3x4) -> Vec2 {
    Vec2::new(transform.0[0][3], transform.0[2][3])
}

/// How far over the ground a unit of its clips' root motion takes a character: 0 is to its left, 2 ahead.
#[inline]
pub(super) fn axis(crowd: &Crowd, transform: &Matrix3x4, index: usize) -> Vec2 {
    let column = |index: usize| Vec2::new(transform.0[0][index], transform.0[2][index]);
    crowd.retarget.as_ref().map_or(column(index), |retarget| {
        let [x, y, z] = retarget.travel([0, 1, 2].map(|axis| u8::from(axis == index).into()));
        column(0) * x + column(1) * y + column(2) * z
    })
}

/// Zero if it has no direction.
#[inline]
pub(super) fn unit(vector: Vec2) -> Vec2 {
    let factor = 1.0 / length(vector);
    if factor > 0.0 && factor.is_finite() { vector * factor } else { Vec2::ZERO }
}
