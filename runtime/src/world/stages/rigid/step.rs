//! The start of an advance: the steps of all rigid bodies, in jobs of their own. Each is followed by that of the soft bodies.

use sinew_formats::Row;
use sinew_formats::records::rigid::AssemblyRecord;
use sinew_jobs::{Account, Arena, Executor, JobGraph, Lease, Partition};
use sinew_lanes::dispatch;
use sinew_physics::rigid::{Capacity, Entry, Islands, Step, Surroundings, step};

use super::{OTHERS, RAGDOLL, RigidStage};
use crate::error::{Error, Result};
use crate::rigid::Slot;
use crate::world::World;
use crate::world::core::{CLAIM_FAILED, Place, RANGES_OVERLAP, Stage, Watch, run_jobs, zone};
use crate::world::def::WorldDef;
use crate::world::detail::Watcher;

/// Fewer seconds wait for the next advance, since forces can't be told from so short a step.
const LEAST_SECONDS: f32 = 1e-3;
/// A character's bodies keep up with this time scale at most.
pub(crate) const MOST_PACE: f32 = 2.0;
/// What a sleeper that is woken by a neighbour counts as having been quiet for, so that it wakes no more by itself.
const BARELY_QUIET: f32 = 1e-3;

pub(super) struct Stepper<'a> {
    islands: Islands<'a>,
    capacity: Capacity,
    /// Of the assemblies that are stepped, while their jobs run.
    leases: &'a mut [Option<Lease<Row>>],
    partition: Partition<'a>,
    jobs: JobGraph<'a>,
}

impl<'a> Stepper<'a> {
    pub(super) fn carve(arena: &mut Arena<'a>, def: &WorldDef<'_, 'a>) -> Self {
        let count: usize = def.assemblies().map(|(_, copies)| copies).sum();
        let bodies: usize = def.assemblies().map(|(it, copies)| it.bodies.len() * copies).sum();
        arena.charge(Account::Pools, |arena| Self {
            islands: Islands::carve(arena, count, bodies),
            capacity: Capacity::of(def.assemblies()),
            leases: arena.slice(count, |_| None),
            partition: Partition::carve(arena, count),
            jobs: arena.charge(Account::Schedule, |arena| JobGraph::carve(arena, count as u32, 0)),
        })
    }
}

fn kind_and_place(entry: &Entry) -> (usize, Place) {
    (
        if entry.assembly.record.has(AssemblyRecord::RAGDOLL) { RAGDOLL } else { OTHERS },
        Place::unpacked(entry.owner),
    )
}

impl World<'_> {
    /// For before an advance of `seconds`.
    pub(crate) fn step_bodies(&mut self, seconds: f64, executor: &mut dyn Executor) -> Result {
        let Some(shared) = self.features.rigid.shared.first_mut() else { return Ok(()) };
        let (seconds, watch) =
            (seconds.abs().min(f32::MAX.into()) as f32, Watch { observer: self.core.observer, worker: 0 });
        // A snapshot may hold anything.
        let owed = seconds + if (0.0..LEAST_SECONDS).contains(&shared.owed) { shared.owed } else { 0.0 };
        shared.owed = if owed < LEAST_SECONDS { owed } else { 0.0 };
        self.rouse_soft_bodies();
        let mut is_awake = self.pass_rigid_time(seconds);
        let (count, step) = Step::divide(owed);
        for left in (1..=count).rev().filter(|_| owed >= LEAST_SECONDS) {
            // Half before the step and half after it, so that a body that floats has no speed between steps.
            is_awake |= self.float_bodies(0.5 * step.seconds);
            if is_awake {
                watch.switch(Stage::RigidBodies);
                self.find_islands(step);
                watch.switch(None);
            }
            self.group_soft_bodies(step.seconds, left);
            if is_awake {
                self.step_islands(step, executor)?;
            }
            is_awake |= self.step_soft_bodies(executor)?;
            self.float_bodies(0.5 * step.seconds);
        }
        Ok(())
    }

    /// Visits every character that has a slot of either kind.
    pub(in crate::world) fn each_rigid_slot(&mut self, mut visit: impl FnMut(&mut Self, usize, Place)) {
        for (crowd, kind) in (0..self.core.crowds.len()).flat_map(|crowd| [(crowd, RAGDOLL), (crowd, OTHERS)])
        {
            let mut next = 0;
            while let Some(place) = self.features.rigid.pools[kind].next_holder(crowd, next) {
                visit(self, kind, place);
                next = place.slot + 1;
            }
        }
    }

    /// Moves fades on, ends the ragdolls that have faded, and wakes those near a change. Tells whether any are awake.
    fn pass_rigid_time(&mut self, seconds: f32) -> bool {
        let (shared, mut is_awake) = (&mut self.features.rigid.shared[0], false);
        let (changes, count) = (shared.changes, core::mem::take(&mut shared.change_count));
        bytemuck::fill_zeroes(&mut shared.changes);
        self.each_rigid_slot(|world, kind, place| {
            let (rigid, pace) = (&mut world.features.rigid, world.features.controls.time_scale(place));
            let trail = rigid.trails.row(place).first().map_or([0.0; 3], |it| it.velocity);
            let Some(mut slot) = rigid.slot(kind, place) else { return };
            let (is_needed, header) = (slot.pass(seconds * pace), &mut *slot.state.header);
            if changes.iter().take(count as usize).any(|it| it.overlaps(&header.bounds())) {
                header.wake();
            }
            is_awake |= header.is_running != 0 && header.is_asleep == 0;
            if kind == OTHERS || slot.control.is_urgent == 0 {
                slot.control.momentum = trail;
            }
            if kind == RAGDOLL {
                world.features.details.set_watched(
                    place,
                    Watcher::Ragdoll,
                    is_needed && slot.control.is_urgent != 0,
                );
                if !is_needed {
                    rigid.release(kind, place);
                }
            }
        });
        is_awake
    }

    fn find_islands(&mut self, step: Step) -> Option<()> {
        zone!("rigid_bodies");
        self.features.rigid.stepper.islands.clear();
        self.each_rigid_slot(|world, kind, place| {
            let (rigid, pace) =
                (&mut world.features.rigid, world.features.controls.time_scale(place).min(MOST_PACE));
            let Some(assembly) = rigid.assembly(kind, place.crowd) else { return };
            if let Some(mut slot) = rigid.pools[kind]
                .get_mut(place)
                .and_then(|rows| Slot::of(assembly, rows))
                .filter(Slot::is_running)
            {
                rigid.stepper.islands.add(assembly, place.packed(), &mut slot.state, pace, step.seconds);
            }
        });
        let RigidStage { pools, stepper: Stepper { islands, .. }, .. } = &mut self.features.rigid;
        islands.join()?;
        for number in 0..islands.count() {
            let Some(&entry) = islands.entry(number).filter(|entry| entry.has_neighbours) else { continue };
            let (kind, place) = kind_and_place(&entry);
            let state = Slot::of(entry.assembly, pools[kind].get_mut(place)?)?.state;
            if entry.is_disturbed {
                (state.header.is_asleep, state.header.quiet) = (0, state.header.quiet.min(BARELY_QUIET));
            }
            islands.place(number, state.bodies)?;
        }
        Some(())
    }

    fn step_islands(&mut self, length: Step, executor: &mut dyn Executor) -> Result {
        let RigidStage { pools, obstacles, stepper, .. } = &mut self.features.rigid;
        let Stepper { islands, capacity, leases, partition, jobs } = stepper;
        let (islands, capacity, workers) = (&*islands, &*capacity, &*self.workers);
        jobs.clear();
        for (index, batch) in (0..).zip(islands.batches()) {
            jobs.add_job(bytemuck::cast([index, batch.start as u32]))?;
        }
        let exchange = |pools: &mut [crate::world::core::PooledRows; 2],
                        leases: &mut [Option<Lease<Row>>]| {
            for (entry, lease) in islands.stepped(0).filter_map(|number| islands.entry(number)).zip(leases) {
                let (kind, place) = kind_and_place(entry);
                pools[kind].exchange(place, lease);
            }
        };
        exchange(pools, leases);
        let (around, backend, observer) =
            (Surroundings { scenery: obstacles.scenery(), islands }, self.core.backend, self.core.observer);
        let outcome = partition.lend(leases, islands.batches()).ok_or(RANGES_OVERLAP).and_then(|lent| {
            run_jobs(jobs, executor, workers.len(), |payload, worker| {
                let ([index, first], watch): ([u32; 2], _) =
                    (bytemuck::cast(payload), Watch { observer, worker });
                let mut leases = lent.try_claim(index as usize).ok_or(CLAIM_FAILED)?;
                let worker = &mut *workers.get(worker).and_then(|it| it.try_claim()).ok_or(CLAIM_FAILED)?;
                let mut bodies = 0;
                let batch =
                    leases.iter_mut().zip(islands.stepped(first as usize)).filter_map(|(lease, number)| {
                        let entry = islands.entry(number)?;
                        let (kind, place) = kind_and_place(entry);
                        bodies += entry.assembly.bodies.len() as u64;
                        Some((number, pools[kind].leased(place.crowd, lease.as_mut()?)))
                    });
                watch.switch(Stage::RigidBodies);
                zone!("rigid_bodies");
                let blown =
                    dispatch!(backend, L => step::<L>(batch, &around, length, capacity, worker.scratch));
                watch.switch(None);
                worker.stats.bodies_stepped += bodies;
                worker.stats.dynamics_resets +=
                    u64::from(blown.ok_or(Error::Internal("a batch of rigid bodies outgrew its room"))?);
                Ok(())
            })
        });
        exchange(pools, leases);
        outcome
    }
}
