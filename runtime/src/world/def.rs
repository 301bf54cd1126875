//! The capacities and settings that a world is made from.

use sinew_formats::Pack;
use sinew_lanes::Backend;

use super::core::{MAX_CAPACITY, MAX_CROWDS, automatic_stride};
use super::{DeformDef, Features, Recorder, RootMotionMode, matches_motion};
use crate::error::{Error, Result, check_index};
use crate::pose::MatrixLayout;
use crate::retarget::check_source;
use crate::space::{Conversion, Space};

/// All that decides a world's size. It is needed only while the world is made; its packs, `'a`, for longer.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct WorldDef<'d, 'a> {
    /// Up to 1,024. Calls name a crowd by its index here.
    pub crowds: &'d [CrowdDef<'d, 'a>],
    /// The most threads that can work on a frame at once, each with its own scratch memory. Default 1.
    pub max_workers: u32,
    /// The most characters that can be attached to others at once. Default 0.
    pub max_attachments: u32,
    /// The most jobs of the caller's own. Default 0.
    pub max_user_jobs: u32,
    /// The most edges of the caller's own. Default 0.
    pub max_user_edges: u32,
    /// The most [obstacles](super::World::set_obstacles) for rigid bodies, up to 16,777,216. Each triangle is one. A world
    /// without rigid bodies takes no room for them. Default 64.
    pub max_obstacles: u32,
    /// The most samples in all height fields among those. Default 0.
    pub max_heights: u32,
    /// The most bytes for the decoded keys of the clips in use, which make sampling about three times as fast and change
    /// no result. It takes no more than its clips can fill. The default, [`AUTOMATIC`](Self::AUTOMATIC), is 512 KiB and
    /// 32 KiB for each character, up to 16 MiB.
    pub key_cache_size: u32,
    /// The most characters that can be [recorded](super::World::set_recorded) at once. Default 0.
    pub max_recorded: u32,
    /// The bytes that hold the latest frames of each of those, up to 64 MiB. Default 4 MiB.
    pub recording_size: u32,
    /// Default: the fastest.
    pub backend: Backend,
    /// The axes and the unit of all that goes into the world and comes out of it. Default: those of packs.
    pub space: Space,
}

/// Characters that share a pack.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct CrowdDef<'d, 'a> {
    /// Their skeleton, IK and meshes, and unless they have a `source`, their clips and graph too.
    pub pack: &'a Pack<'a>,
    /// The pack whose clips and graph they play, retargeted live. Clips, layers' masks, parameters,
    /// events and curves are then numbered as there. `pack` must have been baked for it. Default none.
    pub source: Option<&'a Pack<'a>>,
    /// The most that can be alive at once, up to 4,194,304.
    pub capacity: u32,
    /// The most [`Layer`](super::Layer)s that one can have, up to 32. Default 4.
    pub max_layers: u32,
    /// Whether they run the pack's graph, in place of layers. Default false.
    pub graph: bool,
    /// The most that can be in inertialized transitions at once. Places go by
    /// [priority](super::World::set_priority). A transition that finds none is a cut, which
    /// [`FrameStats`](super::FrameStats) counts. Default 0.
    pub max_transitions: u32,
    /// What becomes of their clips' root motion. Default: nothing.
    pub root_motion: RootMotionMode,
    /// Whether they walk in the world's flock, by their pack's `[flock]`. They must run its graph and
    /// apply their root motion. Default false.
    pub flock: bool,
    /// The most events that one can report from one advance, up to 4,096. At 0 none are looked for. The default,
    /// [`AUTOMATIC`](Self::AUTOMATIC), is enough for a second of all the clips that can play at once.
    pub max_events: u32,
    /// The most living particles of each of their pack's systems. Those that find no room are dropped,
    /// which [`FrameStats`](super::FrameStats) counts. Default 0, which emits none.
    pub max_particles: u32,
    /// Whether each advance works out their curves. Default false.
    pub curves: bool,
    /// The most that can have foot placement at once, each with a slot for its pose and its rays. The
    /// rest keep their animated feet, which [`GroundQueries`](super::GroundQueries) counts. Default 0.
    pub max_grounded: u32,
    /// Whether the pack's spring bones, mass-spring systems, cloth, fluids and `[bodies]` are simulated. Default true.
    pub dynamics: bool,
    /// Whether each has a [`Detail`](super::Detail). `lods` and `max_interpolated` imply it. Default false.
    pub detail: bool,
    /// Up to 15 cheaper ways to pose them, numbered from 1. Default none.
    pub lods: &'d [Lod<'d>],
    /// The most that can [`interpolate`](super::Detail::interpolate) at once, each with room for two poses. Default 0.
    pub max_interpolated: u32,
    /// Room for the clips of packs that are [added](super::World::add_clips) while the world runs. The crowds that have
    /// any share the sum of theirs. Default 0.
    pub max_added_clips: u32,
    /// The most [overrides](super::World::set_overrides) that one can have at each point, up to 1,024. Default 0.
    pub max_overrides: u32,
    /// Whether the host may run [stages](super::World::set_host_stage) of its own on their poses. Default false.
    pub host_stages: bool,
    /// The most that can be [tracked](super::World::set_tracked) at once, each with room for its pose. Default 0.
    pub max_tracked: u32,
    /// The most [warp targets](super::World::set_warp_target) that one can have at once, up to 16. Default 0.
    pub max_warp_targets: u32,
    /// The most that can be [ragdolls](super::World::set_ragdoll) at once, if their pack has one. Default 0.
    pub max_ragdolls: u32,
    /// The most whose [fluids](super::World::start_fluid) can run at once, each with room for all of its pack's. The rest
    /// wait, which [`FrameStats`](super::FrameStats) counts. The default, [`AUTOMATIC`](Self::AUTOMATIC), is all of them.
    pub max_fluids: u32,
    /// What a frame writes for each.
    pub output: OutputDef<'d>,
    /// What a frame does with their meshes. Default: nothing.
    pub deform: DeformDef<'d>,
}

/// A cheaper way to pose a crowd's characters.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Lod<'d> {
    /// A mask whose joints of weight 0 keep their rest transforms, and so ride on their parents.
    pub mask: Option<usize>,
    /// The joints to write in place of the output layout's, and no more than it has, for a mesh that
    /// is skinned to fewer. Only these and their ancestors are computed.
    pub joints: Option<&'d [u16]>,
    /// Whether spring bones, cloth, carried bodies and held ragdolls only follow the animation. They start afresh at another
    /// level. A fallen ragdoll goes on, but its limbs pass through one another.
    pub skips_dynamics: bool,
}

/// What a frame writes for each character of a crowd.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct OutputDef<'d> {
    /// Skinning or model matrices.
    pub kind: OutputKind,
    /// Whether they include the character's transform.
    pub space: OutputSpace,
    /// How one character's matrices lie.
    pub layout: MatrixLayout<'d>,
    /// The bytes from one character to the next. Gaps are never written.
    ///
    /// With 0, each character starts on a cache line, which is fastest: 3x4 matrices are padded to a
    /// multiple of four, and that padding may be zeroed.
    pub character_stride: usize,
    /// Whether the writes go through the caches.
    pub writes: Writes,
}

/// Which matrix is written for a joint.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum OutputKind {
    /// The joint's matrix times its inverse bind matrix.
    #[default]
    Palette,
    /// The joint's own matrix.
    Model,
}

/// What the written matrices are relative to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum OutputSpace {
    /// They include the character's transform, which costs nothing and starts as the identity.
    #[default]
    World,
    /// They leave it out.
    Character,
}

/// How the output reaches memory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Writes {
    /// Streamed if the world's output is too large to stay in the caches anyway, else cached.
    #[default]
    Automatic,
    /// Through the caches: best when the CPU reads the matrices next.
    Cached,
    /// Past the caches: best for memory that a GPU reads.
    Streamed,
}

impl<'d, 'a> WorldDef<'d, 'a> {
    /// In place of [`key_cache_size`](Self::key_cache_size): a size that suits the crowds.
    pub const AUTOMATIC: u32 = u32::MAX;

    /// The defaults.
    pub fn new(crowds: &'d [CrowdDef<'d, 'a>]) -> Self {
        let backend = Backend::detect();
        Self {
            crowds,
            max_workers: 1,
            max_attachments: 0,
            max_user_jobs: 0,
            max_user_edges: 0,
            max_obstacles: 64,
            max_heights: 0,
            key_cache_size: Self::AUTOMATIC,
            max_recorded: 0,
            recording_size: 4 << 20,
            backend,
            space: Space::PACK,
        }
    }

    pub(crate) fn conversion(&self) -> Conversion {
        Conversion::new(self.space)
    }

    pub(crate) fn check(&self) -> Result {
        self.space.check()?;
        require(self.crowds.len() <= MAX_CROWDS, "a world can have at most 1,024 crowds")?;
        require((1..=1024).contains(&self.max_workers), "max_workers must be from 1 to 1,024")?;
        let most = self.max_attachments.max(self.max_user_jobs).max(self.max_user_edges);
        require(most <= 1 << 24, "a world can have at most 16,777,216 attachments, user jobs or user edges")?;
        require((1..=1 << 24).contains(&self.max_obstacles), "max_obstacles must be from 1 to 16,777,216")?;
        require(self.max_heights <= 1 << 28, "max_heights can be at most 268,435,456")?;
        Recorder::check(self)?;
        self.check_clip_numbers()?;
        let mut output: usize = 0;
        for crowd in self.crowds {
            crowd.check().and_then(|()| Features::check(crowd))?;
            output = output.saturating_add(crowd.character_stride().saturating_mul(crowd.capacity as usize));
        }
        require(output <= usize::MAX / 4, "the output is larger than the address space")
    }
}

impl<'a> CrowdDef<'_, 'a> {
    /// In place of [`max_events`](Self::max_events) or [`max_fluids`](Self::max_fluids): as many as can be needed.
    pub const AUTOMATIC: u32 = u32::MAX;

    /// The defaults: a palette of row-major 3x4 matrices.
    pub fn new(pack: &'a Pack<'a>, capacity: u32) -> Self {
        Self {
            pack,
            source: None,
            capacity,
            max_layers: 4,
            graph: false,
            max_transitions: 0,
            root_motion: RootMotionMode::Off,
            flock: false,
            max_events: Self::AUTOMATIC,
            max_particles: 0,
            curves: false,
            deform: DeformDef::default(),
            max_grounded: 0,
            dynamics: true,
            detail: false,
            lods: &[],
            max_interpolated: 0,
            max_added_clips: 0,
            max_overrides: 0,
            host_stages: false,
            max_tracked: 0,
            max_warp_targets: 0,
            max_ragdolls: 0,
            max_fluids: Self::AUTOMATIC,
            output: OutputDef::default(),
        }
    }

    /// The defaults for characters that run the pack's graph. If that inertializes, all have room to at once.
    /// If it matches motion, their root motion is applied.
    pub fn with_graph(pack: &'a Pack<'a>, capacity: u32) -> Self {
        let inertializes = pack.graph().is_some_and(|graph| graph.tables().record.inertializes != 0);
        let max_transitions = if inertializes { capacity } else { 0 };
        let root_motion = if matches_motion(pack) { RootMotionMode::Apply } else { RootMotionMode::Off };
        Self { graph: true, max_layers: 0, max_transitions, root_motion, ..Self::new(pack, capacity) }
    }

    /// These settings for `body`, which plays the clips and the graph of the present pack, retargeted live.
    #[must_use]
    pub fn retargeted_to(self, body: &'a Pack<'a>) -> Self {
        Self { pack: body, source: Some(self.source()), ..self }
    }

    /// The pack that the clips come from, and whose skeleton local poses are made for.
    pub(crate) fn source(&self) -> &'a Pack<'a> {
        self.source.unwrap_or(self.pack)
    }

    /// From the start of a character's first matrix to the end of its last.
    pub(crate) fn character_size(&self) -> usize {
        self.output.layout.size(self.pack.skeleton())
    }

    pub(crate) fn character_stride(&self) -> usize {
        match self.output.character_stride {
            0 => automatic_stride(
                self.output.layout.matrix_count(self.pack.skeleton()),
                self.output.layout.step(),
            ),
            stride => stride,
        }
    }

    fn check(&self) -> Result {
        require(self.capacity as usize <= MAX_CAPACITY, "a crowd can have at most 4,194,304 characters")?;
        self.source.map_or(Ok(()), |source| check_source(self.pack, source))?;
        self.output.layout.check(self.pack.skeleton())?;
        self.check_lods()?;
        require(
            self.output.layout.matrix_count(self.pack.skeleton()) <= 1 << 20,
            "there are too many matrices",
        )?;
        require(
            self.character_stride() >= self.character_size(),
            "the stride between characters is less than their size",
        )
    }
}

impl<'d> CrowdDef<'d, '_> {
    pub(crate) fn has_detail(&self) -> bool {
        self.detail || !self.lods.is_empty() || self.max_interpolated > 0
    }

    /// Whether some of its poses may need their fixed parts too.
    pub(crate) fn can_be_wide(&self) -> bool {
        self.moves_fixed_part() || self.max_overrides > 0 || self.host_stages
    }

    pub(crate) fn lod(&self, lod_index: usize) -> Lod<'d> {
        self.lods.get(lod_index.wrapping_sub(1)).copied().unwrap_or_default()
    }

    pub(crate) fn layout_at(&self, lod_index: usize) -> MatrixLayout<'d> {
        let mut layout = self.output.layout;
        layout.joints = self.lod(lod_index).joints.or(layout.joints);
        layout
    }

    fn check_lods(&self) -> Result {
        let skeleton = self.pack.skeleton();
        if self.lods.len() > 15 {
            return Err(Error::Invalid("a crowd can have at most 15 levels of detail"));
        }
        for (lod_index, lod) in (1..).zip(self.lods) {
            lod.mask.map_or(Ok(()), |mask| check_index("mask", mask, self.pack.masks().len()))?;
            self.layout_at(lod_index).check(skeleton)?;
            if self.layout_at(lod_index).matrix_count(skeleton) > self.output.layout.matrix_count(skeleton) {
                return Err(Error::Invalid(
                    "a level of detail writes more matrices than the crowd's layout has",
                ));
            }
        }
        Ok(())
    }
}

pub(crate) fn require(holds: bool, reason: &'static str) -> Result {
    if holds { Ok(()) } else { Err(Error::Invalid(reason)) }
}
