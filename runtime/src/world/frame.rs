//! Running a frame: lending the world's state to its jobs.

use sinew_formats::Row;
use sinew_jobs::{Claim, Executor, Lent};
use sinew_lanes::{Backend, dispatch};

use super::World;
use super::animation::{AnimationCells, SharedAnimation};
use super::attachments::Attachments;
use super::budget::{Deadline, Rates};
use super::characters::{Place, Slot};
use super::column::{Cells, SharedColumn};
use super::crowd::{Chunk, Crowd};
use super::deform::{DeformCells, SharedDeformation};
use super::detail::{DetailCells, SharedDetails};
use super::flock::SharedFlock;
use super::ik::{IkCells, SharedIk};
use super::layers::{self, LayerState};
use super::observer::{Observer, Stage, Watch, zone};
use super::particles::{ParticleCells, SharedParticles};
use super::schedule::Task;
use super::user_jobs::{JobContext, UserJobs};
use super::worker::Worker;
use crate::error::{Error, Result, check_finite, check_size};
use crate::pose::Matrix3x4;

impl World<'_> {
    /// A whole frame: [`advance`](Self::advance), then [`evaluate`](Self::evaluate), with each
    /// chunk of characters going through both while it is in cache.
    pub fn update(&mut self, seconds: f64, output: &mut [u8], executor: &mut dyn Executor) -> Result {
        self.run(Some(seconds), Some(output), executor)
    }

    /// Moves every clock on by `seconds`, and computes no pose.
    pub fn advance(&mut self, seconds: f64, executor: &mut dyn Executor) -> Result {
        self.run(Some(seconds), None, executor)
    }

    /// Writes every living character's matrices to `output`, which needs
    /// [`output_size`](Self::output_size) bytes, and runs the caller's jobs. The places of free
    /// slots are left as they are.
    pub fn evaluate(&mut self, output: &mut [u8], executor: &mut dyn Executor) -> Result {
        self.run(None, Some(output), executor)
    }

    pub(super) fn run(
        &mut self,
        mut seconds: Option<f64>,
        output: Option<&mut [u8]>,
        executor: &mut dyn Executor,
    ) -> Result {
        zone!("sinew");
        seconds.map_or(Ok(()), |seconds| check_finite("time step", seconds))?;
        output.as_ref().map_or(Ok(()), |output| check_size("output", self.output_size(), output.len()))?;
        self.prepare_schedule()?;
        if (output.is_some() || self.ik.ground.is_querying()) && self.animation.has_pools() {
            // Slots go out in handle order, so everyone must have advanced before anyone is posed.
            if seconds.is_some() {
                self.run(seconds.take(), None, executor)?;
            }
            self.animation.grant_slots();
        }

        let deadline = self.budgeter.begin_call();
        seconds.map_or(Ok(()), |seconds| self.step_flock(seconds, executor))?;
        let meshes_start = self.deformation.output_range(self.matrices_size()).start;
        let (output, meshes) = output.map(|output| output.split_at_mut(meshes_start)).unzip();
        let (crowds, chunks) = (&*self.crowds, &*self.chunks);
        let ranges = chunks.iter().map(|chunk| crowds[chunk.crowd].output.range(chunk.slots()));
        let output = output
            .map(|output| self.output.lend(output, ranges).ok_or(Error::Invalid("the outputs overlap")));
        let frame = Frame {
            backend: self.backend,
            seconds,
            ik: self.ik.share(chunks, seconds.is_some(), output.is_some())?,
            output: output.transpose()?,
            crowds,
            chunks,
            slots: self.slots.share(chunks)?,
            transforms: self.transforms.share(chunks)?,
            layers: self.layers.share(chunks)?,
            animation: self.animation.share(chunks)?,
            flock: self.flock.share(chunks)?,
            particles: self.particles.share(chunks, seconds)?,
            dynamics: self.dynamics.share(chunks)?,
            details: self.details.share(chunks)?,
            rates: self.budgeter.rates,
            deadline,
            deformation: self.deformation.share(chunks, meshes.unwrap_or_default())?,
            attachments: &self.attachments,
            user_jobs: &self.user_jobs,
            workers: self.workers,
            observer: self.observer,
        };
        let job = |task: u64, worker: usize| frame.run_job(bytemuck::cast(task), worker);
        self.schedule.graph.run_capped(executor, frame.workers.len(), &job)?;
        let evaluated = frame.output.is_some();
        if evaluated {
            self.step_particles(executor)?;
        }
        self.budgeter.end_call(deadline);
        if seconds.is_some() {
            self.budgeter
                .set_load(self.workers.iter_mut().map(|worker| core::mem::take(&mut worker.get_mut().load)));
        }
        if evaluated {
            self.gather_stats();
            self.budgeter.end_frame(self.stats.joints_posed);
        }
        Ok(())
    }
}

/// What all jobs of a frame share.
struct Frame<'f, 'a> {
    backend: Backend,
    /// `None` if the clocks stand still.
    seconds: Option<f64>,
    /// `None` if no pose is wanted.
    output: Option<Lent<'f>>,
    crowds: &'f [Crowd<'f>],
    chunks: &'f [Chunk],
    slots: SharedColumn<'f, Slot>,
    transforms: SharedColumn<'f, Matrix3x4>,
    layers: SharedColumn<'f, LayerState>,
    animation: SharedAnimation<'f>,
    ik: SharedIk<'f>,
    flock: SharedFlock<'f>,
    particles: SharedParticles<'f>,
    dynamics: SharedColumn<'f, Row>,
    details: SharedDetails<'f>,
    rates: Rates,
    deadline: Option<Deadline<'f>>,
    deformation: SharedDeformation<'f>,
    attachments: &'f Attachments<'f>,
    user_jobs: &'f UserJobs<'a>,
    workers: &'f [Claim<Worker<'a>>],
    observer: Option<&'f dyn Observer>,
}

/// One job's hold on a chunk.
pub(super) struct ChunkJob<'j> {
    pub(super) crowd: &'j Crowd<'j>,
    pub(super) slots: Cells<'j, Slot>,
    pub(super) transforms: Cells<'j, Matrix3x4>,
    pub(super) layers: Cells<'j, LayerState>,
    pub(super) animation: AnimationCells<'j>,
    pub(super) ik: IkCells<'j>,
    pub(super) dynamics: Cells<'j, Row>,
    pub(super) detail: DetailCells<'j>,
    pub(super) particles: ParticleCells<'j>,
    pub(super) deformation: DeformCells<'j>,
    pub(super) attachments: &'j Attachments<'j>,
    pub(super) watch: Watch<'j>,
}

impl Frame<'_, '_> {
    fn run_job(&self, task: Task, worker: usize) {
        let (index, watch) = (task.index as usize, Watch { observer: self.observer, worker });
        match (task.kind, &self.output) {
            (Task::CHUNK | Task::CHUNK_END, output) => {
                self.run_chunk(index, task.level, watch);
                if let (Task::CHUNK_END, Some(output)) = (task.kind, output) {
                    output.seal(index);
                }
            }
            (Task::USER, Some(output)) => {
                watch.switch(Stage::UserJob);
                zone!("user_job");
                self.user_jobs
                    .job(index)
                    .inspect(|job| job.run(&JobContext { worker, crowds: self.crowds, output }));
                watch.switch(None);
            }
            (Task::DEFORM, Some(_)) => {
                if let Some(mut worker) = self.workers.get(worker).and_then(Claim::try_claim) {
                    watch.switch(Stage::Deform);
                    zone!("deform");
                    let written = self.deformation.run(task.level.into(), index, self.backend, worker.deform);
                    worker.stats.vertices_deformed += written.unwrap_or(0) as u64;
                    watch.switch(None);
                }
            }
            _ => {}
        }
    }

    fn run_chunk(&self, index: usize, level: u16, watch: Watch) -> Option<()> {
        let chunk = self.chunks.get(index).filter(|chunk| chunk.alive > 0)?;
        let mut worker = self.workers.get(watch.worker)?.try_claim()?;
        let mut job = ChunkJob {
            crowd: self.crowds.get(chunk.crowd)?,
            slots: self.slots.claim(index, chunk),
            transforms: self.transforms.claim(index, chunk),
            layers: self.layers.claim(index, chunk),
            animation: self.animation.claim(index, chunk)?,
            ik: self.ik.claim(index, chunk),
            dynamics: self.dynamics.claim(index, chunk),
            detail: self.details.claim(index, chunk)?,
            particles: self.particles.claim(index, chunk),
            deformation: self.deformation.claim(index, chunk)?,
            attachments: self.attachments,
            watch,
        };
        if let (Some(seconds), 0) = (self.seconds, level) {
            self.flock.drive(index, chunk, &mut job, seconds);
            job.advance(seconds, self.backend, &mut worker);
            job.advance_dynamics(seconds);
            job.earn_poses(chunk.alive, self.rates, &mut worker.load);
        }
        if self.ik.ground.querying && level == 0 {
            let first = Place { crowd: chunk.crowd, slot: chunk.first_slot };
            dispatch!(self.backend, L => job.query_ground::<L>(first, &mut worker));
        }
        if let Some(mut output) = self.output.as_ref().and_then(|output| output.try_claim(index)) {
            job.choose(level, self.deadline.is_some_and(Deadline::has_passed));
            dispatch!(self.backend, L => job.evaluate::<L>(level, &mut worker, &mut output));
        }
        watch.switch(None);
        Some(())
    }
}

impl ChunkJob<'_> {
    fn advance(&mut self, seconds: f64, backend: Backend, worker: &mut Worker) {
        self.watch.switch(Stage::Advance);
        zone!("advance");
        if !self.animation.is_plain() {
            return self.advance_animation(seconds, backend, worker);
        }
        for (index, slot) in self.slots.all().iter().enumerate() {
            let states = self.layers.row_mut(index).get_mut(..slot.layer_count.into()).unwrap_or_default();
            layers::advance(states, self.crowd.source, seconds);
        }
    }
}
