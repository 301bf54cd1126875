//! Profiler zones, time per stage, memory by kind and samples per clip.

use core::ffi::c_void;

use sinew_runtime::{Observer, PackMemory, Stage};

use crate::boundary::{Out, fail, items_mut, optional};
use crate::error::{SinewError, SinewStatus};
use crate::hooks::SinewProfiler;
use crate::pack::SinewPack;
use crate::world::{SinewWorld, State};

impl State {
    /// The world is observed only while there is someone to tell.
    fn update_observer(&mut self) {
        let wanted = self.zones.hooks.get().begin_zone.is_some() || self.zones.clock.0.get().is_some();
        self.world.set_observer(wanted.then_some(self.zones as &dyn Observer));
    }
}

/// Sets the hooks for later frames, or removes them if `profiler` is NULL. The struct is copied.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_set_profiler(
    world: *mut SinewWorld,
    profiler: *const SinewProfiler,
    error: *mut SinewError,
) -> SinewStatus {
    SinewWorld::write_state(world, error, |state| {
        let hooks = optional(profiler, 1, "profiler")?.map(|hooks| hooks[0]);
        if hooks.is_some_and(|hooks| hooks.begin_zone.is_none() || hooks.end_zone.is_none()) {
            return fail!(ErrorNull, "`profiler` needs both `begin_zone` and `end_zone`");
        }
        state.zones.hooks.set(hooks.unwrap_or_default());
        state.update_observer();
        Ok(())
    })
}

/// Has later frames add up the time of each stage on each worker, or stops that if `clock` is NULL.
/// `clock` returns the seconds since any fixed moment. Workers call it from their own threads, with
/// `user`, a few times for every eight characters.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_set_stage_timer(
    world: *mut SinewWorld,
    clock: Option<unsafe extern "C" fn(user: *mut c_void) -> f64>,
    user: *mut c_void,
    error: *mut SinewError,
) -> SinewStatus {
    SinewWorld::write_state(world, error, |state| {
        state.zones.clock.0.set(clock.map(|clock| (clock, user)));
        state.update_observer();
        Ok(())
    })
}

/// The seconds that one worker spent in each stage.
#[repr(C)]
pub struct SinewStageTimes {
    /// Moving clocks and graphs on.
    pub advance: f64,
    /// Sampling and blending.
    pub local_pose: f64,
    /// Limits, feet and solvers.
    pub ik: f64,
    /// Hierarchy, palette and writing the output.
    pub model_pose: f64,
    /// Copying the output, for the layouts that can't be written directly.
    pub output: f64,
    /// Your own jobs.
    pub user_job: f64,
    /// Morph targets and skinning.
    pub deform: f64,
    /// Sorting the flock, looking about and steering.
    pub flock: f64,
    /// Placing emitters, and the births, steps and deaths of particles.
    pub particles: f64,
    /// Spring bones, mass-spring systems and cloth.
    pub dynamics: f64,
    /// The controllers and the searches of motion matching.
    pub matching: f64,
    /// The steps of ragdolls and other rigid bodies, and showing them in the pose.
    pub rigid_bodies: f64,
    /// The steps of soft bodies. Flesh counts as `dynamics`.
    pub soft_bodies: f64,
    /// The steps of fluids.
    pub fluids: f64,
}

/// Gives what the stage timer has added up for `worker`, which is below `max_workers`, and starts again from 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_take_stage_times(
    world: *mut SinewWorld,
    worker: u32,
    times: *mut SinewStageTimes,
    times_size: usize,
    error: *mut SinewError,
) -> SinewStatus {
    SinewWorld::write_state(world, error, |state| {
        let out = Out::sized(times, times_size, "times")?;
        let Some(taken) = state.zones.timer().take(worker as usize) else {
            return fail!(
                ErrorOutOfRange,
                "there is no worker {worker}: `max_workers` is {}",
                state.zones.timers.len()
            );
        };
        out.set(SinewStageTimes {
            advance: taken.seconds(Stage::Advance),
            local_pose: taken.seconds(Stage::LocalPose),
            ik: taken.seconds(Stage::Ik),
            model_pose: taken.seconds(Stage::ModelPose),
            output: taken.seconds(Stage::Output),
            user_job: taken.seconds(Stage::UserJob),
            deform: taken.seconds(Stage::Deform),
            flock: taken.seconds(Stage::Flock),
            particles: taken.seconds(Stage::Particles),
            dynamics: taken.seconds(Stage::Dynamics),
            matching: taken.seconds(Stage::Matching),
            rigid_bodies: taken.seconds(Stage::RigidBodies),
            soft_bodies: taken.seconds(Stage::SoftBodies),
            fluids: taken.seconds(Stage::Fluids),
        })
    })
}

/// Adds to `counts`, which has a place for each clip that the crowd plays, how many of the latest frame's
/// new poses sampled that clip. Call it before changing any character. The frame itself counts nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_count_samples(
    world: *const SinewWorld,
    crowd: u32,
    counts: *mut u64,
    count: usize,
    error: *mut SinewError,
) -> SinewStatus {
    SinewWorld::read(world, error, |world| {
        Ok(world.count_samples(crowd as usize, items_mut(counts, count, "counts")?)?)
    })
}

/// A world's bytes by kind. All but `output` are in its block, which also holds the world's own record.
#[repr(C)]
pub struct SinewWorldMemory {
    /// What every slot keeps from frame to frame.
    pub state: usize,
    /// What characters borrow for a while: for transitions, interpolation, foot placement and decoded keys.
    pub pools: usize,
    /// The workers' room for one batch each.
    pub scratch: usize,
    /// What each crowd works out once.
    pub plans: usize,
    /// The job graph, attachments and your own jobs.
    pub schedule: usize,
    /// Your output buffer.
    pub output: usize,
}

/// Gives a world's bytes by kind, which never change.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_memory(
    world: *const SinewWorld,
    memory: *mut SinewWorldMemory,
    memory_size: usize,
    error: *mut SinewError,
) -> SinewStatus {
    SinewWorld::read(world, error, |world| {
        let sinew_runtime::WorldMemory { state, pools, scratch, plans, schedule, output, .. } =
            world.memory();
        Out::sized(memory, memory_size, "memory")?.set(SinewWorldMemory {
            state,
            pools,
            scratch,
            plans,
            schedule,
            output,
        })
    })
}

/// A pack's bytes by kind, which add up to its size.
#[repr(C)]
pub struct SinewPackMemory {
    /// Joints, the rest pose, inverse bind matrices, masks and mirroring.
    pub skeleton: usize,
    /// The clips' keys and tables.
    pub clips: usize,
    /// Root motion, events, markers and foot contacts.
    pub motion: usize,
    /// The animation graph.
    pub graph: usize,
    /// Solvers, joint limits and feet.
    pub ik: usize,
    /// Meshes, their skins, morph targets and vertex caches, and drivers.
    pub meshes: usize,
    /// Names, the header and padding.
    pub other: usize,
    /// Colliders, spring bones, mass-spring systems and cloth.
    pub dynamics: usize,
}

/// Gives a pack's bytes by kind.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_pack_memory(
    pack: *const SinewPack,
    memory: *mut SinewPackMemory,
    memory_size: usize,
    error: *mut SinewError,
) -> SinewStatus {
    SinewPack::with(pack, error, |pack| {
        let PackMemory { skeleton, clips, motion, graph, ik, meshes, other, dynamics, .. } =
            PackMemory::of(pack);
        Out::sized(memory, memory_size, "memory")?.set(SinewPackMemory {
            skeleton,
            clips,
            motion,
            graph,
            ik,
            meshes,
            other,
            dynamics,
        })
    })
}
