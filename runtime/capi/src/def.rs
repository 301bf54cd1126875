//! The capacities and settings that a world is made from.

use core::ffi::c_void;
use core::mem::MaybeUninit;

use bytemuck::CheckedBitPattern;
use sinew_runtime::{Backend, CrowdDef, Lod, OutputKind, OutputSpace, RootMotionMode, WorldDef, Writes};

use crate::boundary::{Result, Tagged, TaggedList, choice, handle, with_list};
use crate::deform::SinewDeformDef;
use crate::detail::SinewLod;
use crate::error::SinewStatus;
use crate::host::SinewHost;
use crate::maths::SinewMatrixLayout;
use crate::pack::SinewPack;
use crate::space::SinewSpace;

/// Which matrix is written for a joint.
#[derive(Clone, Copy, CheckedBitPattern)]
#[repr(u32)]
pub enum SinewOutputKind {
    /// The joint's matrix times its inverse bind matrix, for skinning.
    Palette = 0,
    /// The joint's own matrix.
    Model = 1,
}

/// What the written matrices are relative to.
#[derive(Clone, Copy, CheckedBitPattern)]
#[repr(u32)]
pub enum SinewOutputSpace {
    /// They include the character's transform, which costs nothing and starts as the identity.
    World = 0,
    /// They leave it out.
    Character = 1,
}

/// How the output reaches memory.
#[derive(Clone, Copy, CheckedBitPattern)]
#[repr(u32)]
pub enum SinewWrites {
    /// Streamed if the world's output is too large to stay in the caches anyway, else cached.
    Automatic = 0,
    /// Through the caches: best when the CPU reads the matrices next.
    Cached = 1,
    /// Past the caches: best for memory that a GPU reads.
    Streamed = 2,
}

/// What a crowd does with its clips' root motion.
#[derive(Clone, Copy, CheckedBitPattern)]
#[repr(u32)]
pub enum SinewRootMotionMode {
    /// Nothing.
    Off = 0,
    /// Each advance leaves it for `sinew_world_root_motion`.
    Report = 1,
    /// The same, and it moves the character's transform.
    Apply = 2,
}

/// In place of a capacity: as much as can be needed.
pub const SINEW_AUTOMATIC: u32 = 0xFFFF_FFFF;
const _: () = assert!(SINEW_AUTOMATIC == CrowdDef::AUTOMATIC);

/// Characters that share a pack.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct SinewCrowdDef {
    /// Set by `sinew_crowd_def_init`.
    pub size: usize,
    /// It can't be closed while the world uses it.
    pub pack: *const SinewPack,
    /// The pack whose clips and graph they play, retargeted live, or NULL, the default, for `pack`'s own. Clips,
    /// layers' masks, parameters, states, events and curves are then numbered as there. It can't be closed either.
    pub source: *const SinewPack,
    /// The most that can be alive at once, up to 4,194,304. Default 1.
    pub capacity: u32,
    /// The most layers that one can have, up to 32. Default 4. With `graph` they have none.
    pub max_layers: u32,
    /// How one character's matrices lie. Its `joints` are copied.
    pub layout: SinewMatrixLayout,
    /// The bytes from one character to the next. Gaps are never written. With 0, the default, each starts on a
    /// multiple of 64, which is fastest: 3x4 matrices are padded to a multiple of four, and that may be zeroed.
    pub character_stride: usize,
    /// Default `SINEW_OUTPUT_PALETTE`.
    pub output: MaybeUninit<SinewOutputKind>,
    /// Default `SINEW_OUTPUT_SPACE_WORLD`.
    pub space: MaybeUninit<SinewOutputSpace>,
    /// Default `SINEW_WRITES_AUTOMATIC`.
    pub writes: MaybeUninit<SinewWrites>,
    /// Default `SINEW_ROOT_MOTION_OFF`.
    pub root_motion: MaybeUninit<SinewRootMotionMode>,
    /// The most that can be in inertialized transitions at once. Places go by priority, and the rest make cuts.
    /// The default, `SINEW_AUTOMATIC`, is all of them if they run a graph that inertializes, and else none.
    pub max_transitions: u32,
    /// The most events that one can report from one advance, up to 4,096. At 0 none are looked for. The default,
    /// `SINEW_AUTOMATIC`, is enough for a second of all the clips that can play at once.
    pub max_events: u32,
    /// The most that can have foot placement at once. Default 0.
    pub max_grounded: u32,
    /// What a frame does with their meshes, or NULL, the default, for nothing. It is copied.
    pub deform: *const SinewDeformDef,
    /// The most that can have `SinewDetail.interpolate` at once. Default 0.
    pub max_interpolated: u32,
    /// The most living particles of each of their pack's systems. Default 0, which emits none.
    pub max_particles: u32,
    /// Up to 15 cheaper ways to pose them, and up to 1,024 in a world. Default none.
    pub lods: *const SinewLod,
    /// How many `lods` there are.
    pub lod_count: usize,
    /// Whether each has a `SinewDetail`. `lods` and `max_interpolated` imply it. Default false.
    pub detail: bool,
    /// Whether they run the pack's graph, in place of layers. Default false.
    pub graph: bool,
    /// Whether each advance works out their curves. Default false.
    pub curves: bool,
    /// Whether they walk in the world's flock, by their pack's `[flock]`. It needs `graph` and
    /// `SINEW_ROOT_MOTION_APPLY`. Default false.
    pub flock: bool,
    /// Whether the pack's spring bones, mass-spring systems, cloth and `[bodies]` are simulated. Default true.
    pub dynamics: bool,
    /// Unused.
    pub reserved: [u8; 3],
    /// Room for the clips of packs that are added while the world runs. The crowds that have any share the sum of theirs.
    /// Default 0.
    pub max_added_clips: u32,
    /// The most overrides that one can have at each point, up to 1,024. Default 0.
    pub max_overrides: u32,
    /// The most that can be tracked at once, each with room for its pose. Default 0.
    pub max_tracked: u32,
    /// Whether the host may run stages of its own on their poses. Default false.
    pub host_stages: bool,
    /// Unused.
    pub reserved_too: [u8; 3],
    /// The most warp targets that one can have at once, up to 16. Default 0.
    pub max_warp_targets: u32,
    /// The most that can be ragdolls at once, if their pack has one. Default 0.
    pub max_ragdolls: u32,
    /// The most whose fluids can run at once, each with room for all of its pack's. The default, `SINEW_AUTOMATIC`, is all.
    pub max_fluids: u32,
    /// Unused.
    pub reserved_last: u32,
}

impl Default for SinewCrowdDef {
    fn default() -> Self {
        Self {
            size: size_of::<Self>(),
            pack: core::ptr::null(),
            source: core::ptr::null(),
            capacity: 1,
            max_layers: 4,
            layout: SinewMatrixLayout::default(),
            character_stride: 0,
            output: MaybeUninit::new(SinewOutputKind::Palette),
            space: MaybeUninit::new(SinewOutputSpace::World),
            writes: MaybeUninit::new(SinewWrites::Automatic),
            root_motion: MaybeUninit::new(SinewRootMotionMode::Off),
            max_transitions: SINEW_AUTOMATIC,
            max_events: SINEW_AUTOMATIC,
            max_grounded: 0,
            deform: core::ptr::null(),
            max_interpolated: 0,
            max_particles: 0,
            lods: core::ptr::null(),
            lod_count: 0,
            detail: false,
            graph: false,
            curves: false,
            flock: false,
            dynamics: true,
            reserved: [0; 3],
            max_added_clips: 0,
            max_overrides: 0,
            max_tracked: 0,
            host_stages: false,
            reserved_too: [0; 3],
            max_warp_targets: 0,
            max_ragdolls: 0,
            max_fluids: SINEW_AUTOMATIC,
            reserved_last: 0,
        }
    }
}

// SAFETY: it is `repr(C)` and starts with its size.
unsafe impl Tagged for SinewCrowdDef {}

impl SinewCrowdDef {
    /// Where the clips come from.
    pub(crate) unsafe fn source(&self) -> Result<&'static SinewPack> {
        handle(if self.source.is_null() { self.pack } else { self.source }, "crowds.source")
    }

    unsafe fn convert<'d>(&self, lods: &'d [Lod<'d>]) -> Result<CrowdDef<'d, 'static>> {
        let pack = handle(self.pack, "crowds.pack")?.pack();
        let source = self.source()?.pack();
        let mut def = CrowdDef::new(source, self.capacity);
        def.max_layers = self.max_layers;
        if self.graph {
            def = CrowdDef::with_graph(source, self.capacity);
        }
        if !self.source.is_null() {
            def = def.retargeted_to(pack);
        }
        if self.max_transitions != SINEW_AUTOMATIC {
            def.max_transitions = self.max_transitions;
        }
        (def.max_events, def.max_grounded, def.curves) = (self.max_events, self.max_grounded, self.curves);
        (def.detail, def.lods, def.max_interpolated) = (self.detail, lods, self.max_interpolated);
        (def.flock, def.max_particles) = (self.flock, self.max_particles);
        (def.dynamics, def.host_stages, def.max_tracked) =
            (self.dynamics, self.host_stages, self.max_tracked);
        (def.max_added_clips, def.max_overrides) = (self.max_added_clips, self.max_overrides);
        (def.max_warp_targets, def.max_ragdolls) = (self.max_warp_targets, self.max_ragdolls);
        def.max_fluids = self.max_fluids;
        def.root_motion = match choice(self.root_motion, "crowds.root_motion")? {
            SinewRootMotionMode::Off => RootMotionMode::Off,
            SinewRootMotionMode::Report => RootMotionMode::Report,
            SinewRootMotionMode::Apply => RootMotionMode::Apply,
        };
        if !self.deform.is_null() {
            def.deform = SinewDeformDef::convert(self.deform, "crowds.deform")?;
        }
        def.output.layout = self.layout.convert()?;
        def.output.character_stride = self.character_stride;
        def.output.kind = match choice(self.output, "crowds.output")? {
            SinewOutputKind::Palette => OutputKind::Palette,
            SinewOutputKind::Model => OutputKind::Model,
        };
        def.output.space = match choice(self.space, "crowds.space")? {
            SinewOutputSpace::World => OutputSpace::World,
            SinewOutputSpace::Character => OutputSpace::Character,
        };
        def.output.writes = match choice(self.writes, "crowds.writes")? {
            SinewWrites::Automatic => Writes::Automatic,
            SinewWrites::Cached => Writes::Cached,
            SinewWrites::Streamed => Writes::Streamed,
        };
        Ok(def)
    }
}

/// Sets the defaults. `size` is `sizeof *def`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_crowd_def_init(def: *mut SinewCrowdDef, size: usize) -> SinewStatus {
    Tagged::init(def, size)
}

/// Which instructions a world uses.
#[derive(Clone, Copy, CheckedBitPattern)]
#[repr(u32)]
pub enum SinewBackend {
    /// The best that the CPU has. AVX2 and NEON give the same bits.
    Fastest = 0,
    /// What every CPU of the target has: NEON, or SSE2, which differs in the last bits.
    Portable = 1,
}

/// All that decides a world's size, and where it lives.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct SinewWorldDef {
    /// Set by `sinew_world_def_init`.
    pub size: usize,
    /// Up to 1,024. Calls name a crowd by its index here.
    pub crowds: *const SinewCrowdDef,
    /// How many `crowds` there are.
    pub crowd_count: usize,
    /// A block of `sinew_world_memory_size` bytes at any alignment, which is the world's until it is
    /// destroyed. With NULL, the default, the world makes one call to `host.allocate`.
    pub memory: *mut c_void,
    /// The bytes in `memory`.
    pub memory_size: usize,
    /// The allocator and the log.
    pub host: SinewHost,
    /// The most threads or tasks that can work on a frame at once, each with its own scratch memory. Default 1.
    pub max_workers: u32,
    /// The most characters that can be attached to others at once. Default 0.
    pub max_attachments: u32,
    /// The most calls to `sinew_world_add_job`. Default 0.
    pub max_user_jobs: u32,
    /// The most calls to `sinew_world_add_edge`. Default 0.
    pub max_user_edges: u32,
    /// Default `SINEW_BACKEND_FASTEST`.
    pub backend: MaybeUninit<SinewBackend>,
    /// Unused.
    pub reserved: [u8; 4],
    /// The axes and the unit of all that goes into the world and comes out of it. Default: those of packs.
    pub space: SinewSpace,
    /// The most bytes for the decoded keys of the clips in use, which make sampling about three times as fast and change
    /// no result. The default, `SINEW_AUTOMATIC`, is 512 KiB and 32 KiB for each character, up to 16 MiB.
    pub key_cache_size: u32,
    /// The most obstacles for rigid bodies. Each triangle is one. A world without rigid bodies takes no room for them. Default 64.
    pub max_obstacles: u32,
    /// The most samples in all height fields among those. Default 0.
    pub max_heights: u32,
    /// Unused.
    pub reserved_too: [u8; 4],
    /// The most characters that can be recorded at once: see `sinew_world_set_recorded`. Default 0.
    pub max_recorded: u32,
    /// The bytes that hold the latest frames of each of those, up to 64 MiB. Default 4 MiB.
    pub recording_size: u32,
}

impl Default for SinewWorldDef {
    fn default() -> Self {
        let def = WorldDef::new(&[]);
        Self {
            size: size_of::<Self>(),
            crowds: core::ptr::null(),
            crowd_count: 0,
            memory: core::ptr::null_mut(),
            memory_size: 0,
            host: SinewHost::default(),
            max_workers: def.max_workers,
            max_attachments: def.max_attachments,
            max_user_jobs: def.max_user_jobs,
            max_user_edges: def.max_user_edges,
            backend: MaybeUninit::new(SinewBackend::Fastest),
            reserved: [0; 4],
            space: def.space.into(),
            key_cache_size: def.key_cache_size,
            max_obstacles: def.max_obstacles,
            max_heights: def.max_heights,
            reserved_too: [0; 4],
            max_recorded: def.max_recorded,
            recording_size: def.recording_size,
        }
    }
}

// SAFETY: it is `repr(C)` and starts with its size.
unsafe impl Tagged for SinewWorldDef {}

impl SinewWorldDef {
    pub(crate) unsafe fn crowds(&self) -> Result<TaggedList<'_, SinewCrowdDef>> {
        TaggedList::new(self.crowds, self.crowd_count, "crowds")
    }

    /// Lends `body` the runtime's definition. Its packs are `'static` for as long as they are retained.
    pub(crate) unsafe fn convert<R>(
        &self,
        mut body: impl FnMut(&WorldDef<'_, 'static>) -> Result<R>,
    ) -> Result<R> {
        let given = self.crowds()?;
        self.with_lods(|mut lods| {
            let crowd = |index| {
                let crowd = given.get(index)?;
                crowd.convert(lods.split_off(..crowd.lod_count).unwrap_or_default())
            };
            with_list("crowds", self.crowd_count, crowd, |crowds| body(&self.settings(crowds)?))
        })
    }

    /// Lends `body` the levels of detail of all crowds, one after another.
    unsafe fn with_lods<R>(&self, mut body: impl FnMut(&[Lod]) -> Result<R>) -> Result<R> {
        let crowds = self.crowds()?;
        let count = (0..self.crowd_count).try_fold(0, |sum: usize, index| {
            crowds.get(index).map(|crowd| sum.saturating_add(crowd.lod_count))
        })?;
        let (mut index, mut first) = (0, 0);
        let lod = |place: usize| loop {
            let crowd = crowds.get(index)?;
            if place - first < crowd.lod_count {
                return TaggedList::new(crowd.lods, crowd.lod_count, "crowds.lods")?
                    .get(place - first)?
                    .convert();
            }
            (index, first) = (index + 1, first + crowd.lod_count);
        };
        with_list("lods", count, lod, |lods| body(lods))
    }

    unsafe fn settings<'d>(&self, crowds: &'d [CrowdDef<'d, 'static>]) -> Result<WorldDef<'d, 'static>> {
        let mut def = WorldDef::new(crowds);
        def.max_workers = self.max_workers;
        def.max_attachments = self.max_attachments;
        def.max_user_jobs = self.max_user_jobs;
        def.max_user_edges = self.max_user_edges;
        def.key_cache_size = self.key_cache_size;
        (def.max_obstacles, def.max_heights) = (self.max_obstacles, self.max_heights);
        (def.max_recorded, def.recording_size) = (self.max_recorded, self.recording_size);
        def.space = self.space.convert()?;
        def.backend = match choice(self.backend, "backend")? {
            SinewBackend::Fastest => Backend::detect(),
            SinewBackend::Portable => Backend::PORTABLE,
        };
        Ok(def)
    }
}

/// Sets the defaults. `size` is `sizeof *def`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_def_init(def: *mut SinewWorldDef, size: usize) -> SinewStatus {
    Tagged::init(def, size)
}
