//! The start of an advance: each running fluid takes its steps, in passes of jobs.

use glam::Vec3;
use sinew_effects::fluid::{Collider, Crew, Header, Spout, State, Surroundings};
use sinew_formats::records::NONE;
use sinew_formats::records::fluids::{FluidRecord, MAX_EMITTERS};
use sinew_formats::records::rigid::{AssemblyRecord, BodyRecord};
use sinew_jobs::{Executor, JobGraph};
use sinew_physics::rigid::Bounds;

use super::{Fluids, fluids_of};
use crate::error::{Error, Result};
use crate::world::World;
use crate::world::core::{Place, Stage, Watch, run_jobs, zone};
use crate::world::stages::rigid::MOST_PACE;
use crate::world::stages::soft::placement;

/// Colliders are looked for so many cells around a tank, which may yet follow its character.
const MARGIN: f32 = 20.0;

/// Runs a fluid's passes on the world's executor.
struct Passes<'p, 'a> {
    jobs: &'p mut JobGraph<'a>,
    executor: &'p mut dyn Executor,
    workers: usize,
    /// Of the calling thread.
    watch: Watch<'p>,
    outcome: Result,
}

impl Crew for Passes<'_, '_> {
    fn run(&mut self, count: usize, job: &(dyn Fn(usize) + Sync)) {
        if self.jobs.job_count() != count {
            self.jobs.clear();
            let added = (0..count as u64).try_for_each(|index| self.jobs.add_job(index).map(drop));
            self.outcome = self.outcome.and(added.map_err(Error::from));
        }
        let observer = self.watch.observer;
        self.watch.switch(None);
        let outcome = run_jobs(self.jobs, self.executor, self.workers, |index, worker| {
            let watch = Watch { observer, worker };
            watch.switch(Stage::Fluids);
            zone!("fluids");
            job(index as usize);
            watch.switch(None);
            Ok(())
        });
        self.watch.switch(Stage::Fluids);
        self.outcome = self.outcome.and(outcome);
    }
}

impl World<'_> {
    /// For an advance of `seconds`, when the rigid bodies have taken it.
    pub(crate) fn step_fluids(&mut self, seconds: f64, executor: &mut dyn Executor) -> Result {
        if self.features.fluids.packs.is_empty() {
            return Ok(());
        }
        let (seconds, watch) =
            (seconds.abs().min(1e9) as f32, Watch { observer: self.core.observer, worker: 0 });
        watch.switch(Stage::Fluids);
        zone!("fluids");
        self.note_characters(seconds);
        let mut outcome = Ok(());
        for crowd in 0..self.features.fluids.packs.len() {
            let mut next = 0;
            while let Some(place) = self.features.fluids.pool.next_holder(crowd, next) {
                for number in 0..self.features.fluids.works[crowd].len() {
                    outcome = outcome.and(self.step_fluid(place, number, seconds, executor));
                }
                next = place.slot + 1;
            }
        }
        self.find_breezes();
        watch.switch(None);
        outcome
    }

    /// Follows every character's motion, and seats the new ones that have fluids to start.
    fn note_characters(&mut self, seconds: f32) {
        let (fluids, mut waiting) = (&mut self.features.fluids, 0);
        for crowd in 0..fluids.packs.len() {
            let starts = fluids
                .pack(crowd)
                .is_some_and(|pack| fluids_of(pack).any(|(it, _)| it.record.delay.is_finite()));
            let count = fluids.presences.of_crowd(crowd).len();
            for place in self.core.places(crowd).take(count).filter(|&place| self.core.slot(place).is_alive())
            {
                let Some(presence) = fluids.presences.row_mut(place).first_mut() else { continue };
                presence.pass(seconds, self.core.transforms.row(place)[0].translation());
                waiting += u64::from(starts && presence.has_been_seated == 0 && fluids.seat(place).is_err());
            }
        }
        self.workers.iter_mut().take(1).for_each(|worker| worker.get_mut().stats.fluids_waiting = waiting);
    }

    fn step_fluid(
        &mut self,
        place: Place,
        number: usize,
        seconds: f32,
        executor: &mut dyn Executor,
    ) -> Result {
        let seconds = seconds * self.features.controls.time_scale(place).min(MOST_PACE);
        let (character, backend) = (placement(&self.core.transforms.row(place)[0]), self.core.backend);
        let Some(mut state) = self.features.fluids.state(place, number) else { return Ok(()) };
        let except = (!state.fluid.record.has(FluidRecord::MEETS_OWNER)).then_some(place);
        if state.is_due() && state.fluid.skins.is_empty() {
            state.start(backend, &character, &|_, seed| seed);
        }
        if state.header.phase == Header::WAITING {
            state.header.wait -= seconds;
        }
        if !state.header.is_running() {
            return Ok(());
        }
        let near = state.header.tank.bounds(&state.fluid.cells).grown(MARGIN * state.header.tank.cell_size());
        let (count, spouts) = (self.gather_colliders(&near, except), self.spouts(place, number));

        let Fluids { pool, works, colliders, jobs, packs, .. } = &mut self.features.fluids;
        let around = Surroundings {
            scenery: self.features.rigid.scenery(),
            colliders: &colliders[..count],
            spouts: &spouts,
            character: character.origin,
        };
        let watch = Watch { observer: self.core.observer, worker: 0 };
        let mut passes = Passes { jobs, executor, workers: self.workers.len(), watch, outcome: Ok(()) };
        let mut advance = || {
            let (fluid, rows) = fluids_of((*packs.get(place.crowd)?)?).nth(number)?;
            let mut state = State::of(fluid, pool.get_mut(place)?.get_mut(rows)?)?;
            works.get_mut(place.crowd)?.get_mut(number)?.advance(
                (backend, &mut passes),
                &mut state,
                &around,
                seconds,
            )
        };
        let done = advance();
        passes.outcome?;
        let done = done.ok_or(Error::Internal("a fluid outgrew its room"))?;
        for stats in self.workers.iter_mut().take(1).map(|worker| &mut worker.get_mut().stats) {
            stats.dynamics_steps += u64::from(done.steps);
            stats.particles_dropped += u64::from(done.dropped);
        }
        Ok(())
    }

    /// Lists the colliders of characters and the rigid bodies, but for the body of `except`. Tells how many there are.
    fn gather_colliders(&mut self, near: &Bounds, except: Option<Place>) -> usize {
        let (list, mut count) = (core::mem::take(&mut self.features.fluids.colliders), 0);
        let mut add = |collider: Collider| {
            if let Some(slot) = list.get_mut(count).filter(|_| collider.shape.bounds().overlaps(near)) {
                (*slot, count) = (collider, count + 1);
            }
        };
        let Fluids { presences, marks, .. } = &self.features.fluids;
        for (number, crowd) in
            self.core.crowds.iter().enumerate().filter(|(_, it)| !it.pack.collider_records().is_empty())
        {
            for place in self
                .core
                .places(number)
                .filter(|&place| self.core.slot(place).is_alive() && Some(place) != except)
            {
                let own = marks.row(place).iter().skip(crowd.pack.fluid_tables().emitters.len());
                own.filter_map(|mark| presences.row(place).first()?.update(mark)?.collider())
                    .for_each(&mut add);
            }
        }
        self.each_rigid_slot(|world, kind, place| {
            let pace = world.features.controls.time_scale(place).min(MOST_PACE);
            let Some(slot) = world.features.rigid.slot(kind, place).filter(|slot| slot.is_running()) else {
                return;
            };
            if Some(place) == except && slot.assembly.record.has(AssemblyRecord::RAGDOLL) {
                return;
            }
            for (record, body) in slot
                .assembly
                .bodies
                .iter()
                .zip(&*slot.state.bodies)
                .filter(|it| !it.0.has(BodyRecord::PRIVATE))
            {
                let shape = body.shape(record, slot.state.header.scale);
                if shape.is_box() || shape.radius > 0.0 {
                    add(Collider {
                        shape,
                        velocity: Vec3::from(body.velocity) * pace,
                        spin: Vec3::from(body.spin) * pace,
                    });
                }
            }
        });
        self.features.fluids.colliders = list;
        count
    }

    /// One on a joint needs a pose. One without stays with the tank, or with the character if the tank follows that.
    fn spouts(&self, place: Place, number: usize) -> [Option<Spout>; MAX_EMITTERS] {
        let (fluids, character) = (&self.features.fluids, placement(&self.core.transforms.row(place)[0]));
        core::array::from_fn(|index| {
            let (view, presence) = (fluids.views(place).nth(number)?, fluids.presences.row(place).first()?);
            let (record, emitter) = (view.fluid.record, view.fluid.emitters.get(index)?);
            if emitter.joint != NONE {
                return Some(
                    presence
                        .update(fluids.marks.row(place).get(record.emitters.start as usize + index)?)?
                        .spout(),
                );
            }
            let ends = emitter.ends.map(Vec3::from);
            Some(match record.has(FluidRecord::FOLLOWS) {
                true => Spout {
                    ends: ends.map(|end| character.axes * end + character.origin),
                    velocity: presence.velocity,
                },
                false => Spout {
                    ends: ends.map(|end| view.header.tank.point_out(view.fluid.in_cells(end))),
                    velocity: Vec3::ZERO,
                },
            })
        })
    }
}
