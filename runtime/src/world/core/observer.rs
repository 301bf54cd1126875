//! Counters, and a hook for profilers.

use core::ffi::CStr;

use sinew_lanes::Invariant;

use crate::world::World;

/// A part of a frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Stage {
    /// Sorting the flock, looking about and steering.
    Flock,
    /// The controllers and the searches of motion matching.
    Matching,
    /// Moving clocks on.
    Advance,
    /// Sampling and blending, with joints in the lanes.
    LocalPose,
    /// Limits, feet and solvers, with characters in the lanes.
    Ik,
    /// Spring bones, mass-spring systems, cloth and flesh, with characters in the lanes.
    Dynamics,
    /// Hierarchy, palette and writing the output, with characters in the lanes.
    ModelPose,
    /// Copying the output, for the layouts that can't be written directly.
    Output,
    /// Morph targets and skinning, with vertices in the lanes.
    Deform,
    /// Placing emitters, and the births, steps and deaths of particles.
    Particles,
    /// A job of the caller's.
    UserJob,
    /// The steps of ragdolls and other rigid bodies, and showing them in the pose.
    RigidBodies,
    /// The steps of soft bodies. Flesh counts as [`Dynamics`](Self::Dynamics).
    SoftBodies,
    /// The steps of fluids, and marking the emitters and the colliders for them.
    Fluids,
}

impl Stage {
    /// Every stage, in order.
    pub const ALL: &[Self] = &[
        Self::Flock,
        Self::Matching,
        Self::Advance,
        Self::LocalPose,
        Self::Ik,
        Self::Dynamics,
        Self::ModelPose,
        Self::Output,
        Self::Deform,
        Self::Particles,
        Self::UserJob,
        Self::RigidBodies,
        Self::SoftBodies,
        Self::Fluids,
    ];

    /// Its name in reports.
    pub fn name(self) -> &'static str {
        self.c_name().to_str().ok().because("the names are ASCII")
    }

    /// The same, for profilers that take C strings.
    #[doc(hidden)]
    pub fn c_name(self) -> &'static CStr {
        match self {
            Self::Flock => c"flock",
            Self::Matching => c"matching",
            Self::Advance => c"advance",
            Self::LocalPose => c"local_pose",
            Self::Ik => c"ik",
            Self::Dynamics => c"dynamics",
            Self::ModelPose => c"model_pose",
            Self::Output => c"output",
            Self::Deform => c"deform",
            Self::Particles => c"particles",
            Self::UserJob => c"user_job",
            Self::RigidBodies => c"rigid_bodies",
            Self::SoftBodies => c"soft_bodies",
            Self::Fluids => c"fluids",
        }
    }
}

/// Opens a zone of the `profiling` crate until the end of the block.
#[cfg(feature = "profiling")]
pub(crate) use profiling::scope as zone;

#[cfg(not(feature = "profiling"))]
macro_rules! zone {
    ($name:literal) => {};
}
#[cfg(not(feature = "profiling"))]
pub(crate) use zone;

/// Is told what each worker is doing. The pose stages alternate for every eight characters, so it should be quick.
pub trait Observer: Sync {
    /// `worker` has ended its previous stage, if any, and begins `stage`. `None` ends a job.
    fn switch(&self, worker: usize, stage: Option<Stage>);
}

/// What the latest frame did.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct FrameStats {
    /// Characters whose output was written.
    pub characters_posed: u64,
    /// Their joints whose matrices were computed.
    pub joints_posed: u64,
    /// Clips decoded.
    pub clips_sampled: u64,
    /// Solvers that ran, counted once for each character. Foot placement isn't counted.
    pub ik_solves: u64,
    /// Vertices written.
    pub vertices_deformed: u64,
    /// Inertialized transitions that began.
    pub transitions_started: u64,
    /// Those that were cuts instead, for want of room: see [`max_transitions`](crate::CrowdDef::max_transitions).
    pub transitions_cut: u64,
    /// Living particles, of all systems.
    pub particles: u64,
    /// New ones that found no room: see [`max_particles`](crate::CrowdDef::max_particles), and a fluid's in its rig file.
    pub particles_dropped: u64,
    /// Fixed steps that simulations took, counted once for each character.
    pub dynamics_steps: u64,
    /// Simulations that blew up and were started afresh, as one that is too stiff for its integrator does.
    pub dynamics_resets: u64,
    /// Searches of motion matching.
    pub searches: u64,
    /// Rigid and soft bodies that were awake, counted once for each step.
    pub bodies_stepped: u64,
    /// Characters whose fluids haven't started, for want of room: see [`max_fluids`](crate::CrowdDef::max_fluids).
    pub fluids_waiting: u64,
}

impl FrameStats {
    pub(crate) fn plus(self, other: Self) -> Self {
        Self {
            characters_posed: self.characters_posed + other.characters_posed,
            joints_posed: self.joints_posed + other.joints_posed,
            clips_sampled: self.clips_sampled + other.clips_sampled,
            vertices_deformed: self.vertices_deformed + other.vertices_deformed,
            ik_solves: self.ik_solves + other.ik_solves,
            transitions_started: self.transitions_started + other.transitions_started,
            transitions_cut: self.transitions_cut + other.transitions_cut,
            particles: self.particles + other.particles,
            particles_dropped: self.particles_dropped + other.particles_dropped,
            dynamics_steps: self.dynamics_steps + other.dynamics_steps,
            dynamics_resets: self.dynamics_resets + other.dynamics_resets,
            searches: self.searches + other.searches,
            bodies_stepped: self.bodies_stepped + other.bodies_stepped,
            fluids_waiting: self.fluids_waiting + other.fluids_waiting,
        }
    }
}

/// An observer, if there is one, as one worker sees it.
#[derive(Clone, Copy)]
pub(crate) struct Watch<'a> {
    pub(crate) observer: Option<&'a dyn Observer>,
    pub(crate) worker: usize,
}

impl Watch<'_> {
    #[inline]
    pub(crate) fn switch(self, stage: impl Into<Option<Stage>>) {
        if let Some(observer) = self.observer {
            observer.switch(self.worker, stage.into());
        }
    }
}

impl<'a> World<'a> {
    /// Sets or removes the observer of later frames.
    pub fn set_observer(&mut self, observer: Option<&'a dyn Observer>) {
        self.core.observer = observer;
    }

    /// What the latest frame that wrote output did.
    pub fn stats(&self) -> FrameStats {
        self.core.stats
    }
}
