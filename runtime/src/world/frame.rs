//! Running a frame: lending the world's state to its jobs.

use core::mem::take;

use sinew_jobs::{Claim, Exclusive, Executor, Lent};
use sinew_lanes::{Backend, FloatMode, dispatch};

use super::core::{
    Attachments, CLAIM_FAILED, Chunk, Crowd, FrameStats, JobContext, Observer, RANGES_OVERLAP, SharedColumn,
    Slot, Stage, Task, UserJobs, Watch, run_jobs, zone,
};
use super::detail::Deadline;
use super::feature::Run;
use super::{ChunkJob, SharedFeatures, Worker, World};
use crate::error::{Result, check_finite, check_size};
use crate::pose::Matrix3x4;

impl World<'_> {
    /// A whole frame: [`advance`](Self::advance), then [`evaluate`](Self::evaluate), with each
    /// chunk of characters going through both while it is in cache.
    /// # Errors
    /// As [`advance`](Self::advance) and [`evaluate`](Self::evaluate).
    pub fn update(&mut self, seconds: f64, output: &mut [u8], executor: &mut dyn Executor) -> Result {
        if self.records_bodies() {
            check_size("output", self.output_size(), output.len())?;
            return self.advance(seconds, executor).and_then(|()| self.evaluate(output, executor));
        }
        self.run(Some(seconds), Posing::Written(output), executor)
    }

    /// Moves every clock on by `seconds`, and computes no pose.
    /// # Errors
    /// If `seconds` isn't finite, or the caller's edges form a cycle.
    pub fn advance(&mut self, seconds: f64, executor: &mut dyn Executor) -> Result {
        self.run(Some(seconds), Posing::None, executor)
    }

    /// Writes every living character's matrices to `output`, which needs
    /// [`output_size`](Self::output_size) bytes, and runs the caller's jobs. The places of free
    /// slots are left as they are.
    /// # Errors
    /// If `output` is too short, or the caller's edges form a cycle. A job that fails, which takes a bug or a
    /// corrupt pack, gives its error after the other jobs have run.
    pub fn evaluate(&mut self, output: &mut [u8], executor: &mut dyn Executor) -> Result {
        self.run(None, Posing::Written(output), executor)
    }

    pub(super) fn run(
        &mut self,
        seconds: Option<f64>,
        posing: Posing,
        executor: &mut dyn Executor,
    ) -> Result {
        self.mark_carriers();
        FloatMode::STANDARD.run(|| self.run_steps(seconds, posing, executor))
    }

    fn run_steps(&mut self, seconds: Option<f64>, posing: Posing, executor: &mut dyn Executor) -> Result {
        zone!("sinew");
        seconds.map_or(Ok(()), |seconds| check_finite("time step", seconds))?;
        if let Posing::Written(output) = &posing {
            check_size("output", self.output_size(), output.len())?;
        }
        if cfg!(debug_assertions) {
            self.core.validate();
        }
        if self.features.meshes.take_jobs_changed() {
            self.core.schedule.invalidate();
        }
        self.core.prepare_schedule(self.features.meshes.jobs())?;
        let (evaluates, poses) = (matches!(posing, Posing::Written(_)), !matches!(posing, Posing::None));
        let queries = self.features.feet.is_querying();
        self.record_input(seconds, &posing);
        let deadline = self.features.details.budgeter.begin_call();
        self.fill_key_cache();
        let mut step = seconds.map_or(Step::None, Step::Whole);
        if let Some(seconds) = seconds {
            self.features.animation.farewells.begin_advance();
            self.step_flock(seconds, executor)?;
            self.step_bodies(seconds, executor)?;
            self.step_fluids(seconds, executor)?;
            if self.features.animation.is_short_of_places() {
                self.run_graph(Step::Rehearsal(seconds), Posing::None, None, executor)?;
                self.grant_transition_places();
                step = Step::Rehearsed(seconds);
            }
        }
        self.run_graph(step, posing, deadline, executor)?;
        self.record_run(seconds.is_some(), queries, poses, evaluates);
        if evaluates {
            self.step_particles(executor)?;
        }

        let budgeter = &mut self.features.details.budgeter;
        budgeter.end_call(deadline);
        if seconds.is_some() {
            budgeter.set_load(self.workers.iter_mut().map(|worker| take(&mut worker.get_mut().load)));
        }
        if poses {
            let counts = self.workers.iter_mut().map(|worker| take(&mut worker.get_mut().stats));
            self.core.stats = counts.fold(FrameStats::default(), FrameStats::plus);
        }
        if evaluates {
            budgeter.end_frame(self.core.stats.joints_posed);
        }
        Ok(())
    }

    fn run_graph(
        &mut self,
        step: Step,
        posing: Posing,
        deadline: Option<Deadline>,
        executor: &mut dyn Executor,
    ) -> Result {
        let matrices_end = self.features.meshes.output_range(self.matrices_size()).start;
        let poses = !matches!(posing, Posing::None);
        let output = if let Posing::Written(output) = posing { Some(output) } else { None };
        let (matrices, rest_of_output) = output.map(|output| output.split_at_mut(matrices_end)).unzip();
        let core = &mut self.core;
        let (crowds, chunks) = (&*core.crowds, &*core.chunks);
        let rest_of_output = rest_of_output.unwrap_or(&mut []);
        let run = Run { seconds: step.seconds(), poses, evaluates: matrices.is_some(), rest_of_output };
        let ranges = chunks.iter().map(|chunk| crowds[chunk.crowd].output.range(chunk.slots()));
        let frame = Frame {
            backend: core.backend,
            step,
            deadline,
            poses,
            matrices: matrices
                .map(|bytes| core.output.lend(bytes, ranges).ok_or(RANGES_OVERLAP))
                .transpose()?,
            crowds,
            chunks,
            slots: core.slots.share(),
            transforms: core.transforms.share(),
            attachments: &core.attachments,
            features: self.features.share(run)?,
            user_jobs: &core.user_jobs,
            workers: self.workers,
            observer: core.observer,
        };
        let job = |task: u64, worker: usize| frame.run_job(bytemuck::cast(task), worker);
        run_jobs(&mut core.schedule.graph, executor, frame.workers.len(), job)
    }
}

/// Whose poses a run makes.
pub(super) enum Posing<'o> {
    None,
    /// Those of the tracked characters and of what carries them, which aren't written.
    Tracked,
    /// Those that are due, into this buffer.
    Written(&'o mut [u8]),
}

/// What a run does with time.
#[derive(Clone, Copy)]
enum Step {
    /// The clocks stand still.
    None,
    Whole(f64),
    /// The flock and the matchers steer, and transitions only claim their places in a pool that has too few.
    Rehearsal(f64),
    /// The rest of that step.
    Rehearsed(f64),
}

impl Step {
    /// What the clocks move by, if they move.
    fn seconds(self) -> Option<f64> {
        if let Self::Whole(seconds) | Self::Rehearsed(seconds) = self { Some(seconds) } else { None }
    }
}

/// What all jobs of a run share.
pub(super) struct Frame<'f, 'a> {
    backend: Backend,
    step: Step,
    deadline: Option<Deadline<'f>>,
    poses: bool,
    /// `None` if nothing is written.
    matrices: Option<Lent<'f>>,
    pub(super) crowds: &'f [Crowd<'f>],
    chunks: &'f [Chunk],
    pub(super) slots: SharedColumn<'f, Slot>,
    pub(super) transforms: SharedColumn<'f, Matrix3x4>,
    pub(super) attachments: &'f Attachments<'f>,
    pub(super) features: SharedFeatures<'f>,
    user_jobs: &'f UserJobs<'a>,
    workers: &'f [Claim<Worker<'a>>],
    observer: Option<&'f dyn Observer>,
}

impl<'a> Frame<'_, 'a> {
    fn run_job(&self, task: Task, worker: usize) -> Result {
        let (index, watch) = (task.index as usize, Watch { observer: self.observer, worker });
        match (task.kind, &self.matrices) {
            (Task::CHUNK | Task::CHUNK_END, matrices) => {
                self.run_chunk(self.chunks.get(index).ok_or(CLAIM_FAILED)?, task.depth, watch)?;
                if let (Task::CHUNK_END, Some(matrices)) = (task.kind, matrices) {
                    matrices.seal(index);
                }
            }
            (Task::USER, Some(output)) => {
                watch.switch(Stage::UserJob);
                zone!("user_job");
                let job = self.user_jobs.job(index).ok_or(CLAIM_FAILED)?;
                job.run(&JobContext { worker, crowds: self.crowds, output });
                watch.switch(None);
            }
            (Task::FOLLOWER, Some(_)) => {
                let mut worker = self.claim_worker(worker)?;
                watch.switch(Stage::Deform);
                zone!("deform");
                let written =
                    self.features.meshes.run(task.depth.into(), index, self.backend, worker.scratch);
                watch.switch(None);
                worker.stats.vertices_deformed += written? as u64;
            }
            _ => {}
        }
        Ok(())
    }

    fn claim_worker(&self, worker: usize) -> Result<Exclusive<'_, Worker<'a>>> {
        self.workers.get(worker).and_then(Claim::try_claim).ok_or(CLAIM_FAILED)
    }

    /// The whole chunk advances in its first job. Each job poses the characters at its own `attachment_depth`.
    fn run_chunk(&self, chunk: &Chunk, attachment_depth: u16, watch: Watch) -> Result {
        if chunk.alive == 0 {
            return Ok(());
        }
        let mut worker = self.claim_worker(watch.worker)?;
        let mut job = ChunkJob::claim(self, chunk, watch)?;
        if let (Step::Whole(seconds) | Step::Rehearsal(seconds), 0) = (self.step, attachment_depth) {
            job.steer_flock(seconds);
            job.steer_matchers(seconds, self.backend, &mut worker);
        }
        if let (Step::Rehearsal(seconds), 0) = (self.step, attachment_depth) {
            job.rehearse(seconds, &mut worker);
        }
        if let (Some(seconds), 0) = (self.step.seconds(), attachment_depth) {
            job.advance(seconds, self.backend, &mut worker);
            job.advance_stages(seconds);
            job.earn_poses(&mut worker.load);
        }
        if job.feet.is_querying() && attachment_depth == 0 {
            dispatch!(self.backend, L => job.query_ground::<L>(&mut worker));
        }
        let mut matrices =
            self.matrices.as_ref().map(|it| it.try_claim(chunk.index).ok_or(CLAIM_FAILED)).transpose()?;
        if matrices.is_some() {
            job.carry_hidden(attachment_depth);
            job.choose(attachment_depth, self.deadline.is_some_and(Deadline::has_passed));
        }
        if matrices.is_some() || (self.poses && job.may_pose_for_gameplay()) {
            dispatch!(self.backend, L => job.evaluate::<L>(attachment_depth, &mut worker, matrices.as_deref_mut()));
        }
        watch.switch(None);
        Ok(())
    }
}
