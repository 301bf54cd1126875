//! What a crowd's characters share, and how their slots are cut into chunks.

use core::ops::Range;

use sinew_formats::records::LANES;
use sinew_formats::{Pack, Row};
use sinew_jobs::Arena;
use sinew_lanes::{Invariant, Lanes};

use super::output::Output;
use crate::pose::batch::Batch;
use crate::pose::plan::{Plan, Wanted};
use crate::retarget::Retarget;
use crate::space::Conversion;
use crate::world::def::{CrowdDef, Lod, OutputKind, WorldDef};

/// A job for this many characters takes some tens of microseconds: long enough to hide the cost of
/// starting it, and short enough for workers to finish together.
pub(crate) const MAX_CHUNK: usize = 256;

pub(crate) struct Crowd<'a> {
    pub(crate) pack: &'a Pack<'a>,
    /// Where the clips and the graph are: `pack` itself, unless the crowd is retargeted.
    pub(crate) source: &'a Pack<'a>,
    pub(crate) retarget: Option<Retarget<'a>>,
    pub(crate) space: Conversion,
    pub(crate) capacity: usize,
    /// Where the characters' places are.
    pub(crate) output: Output,
    /// The full pose, then each [`Lod`].
    pub(crate) lods: &'a [LodPlan<'a>],
    /// The same for poses whose fixed parts move too, if the crowd can have any.
    pub(crate) wide_lods: &'a [LodPlan<'a>],
    /// Whether a frame may leave some of its characters unposed.
    pub(crate) skips_poses: bool,
    /// Its part of the world's chunks.
    pub(crate) chunks: Range<usize>,
    chunk_size: usize,
    /// No slot before this one is free.
    pub(crate) first_free: usize,
    /// In a replay, the slot that its character had in the game, which staggers its searches. Otherwise 0.
    pub(crate) replayed_slot: usize,
}

/// How a crowd is posed and written at one level of detail.
pub(crate) struct LodPlan<'a> {
    pub(crate) plan: Plan<'a>,
    pub(crate) output: Output,
    /// Among the crowd's levels of detail.
    pub(crate) index: u8,
    /// Whether it is for poses whose fixed parts move too.
    pub(crate) is_wide: bool,
    /// The index of the mask whose left-out joints rest.
    pub(crate) mask: Option<usize>,
    /// A bit for each pose stage that runs, in the order of the list of features.
    pub(crate) stages: u32,
    /// As [`Lod::skips_dynamics`].
    pub(crate) skips_dynamics: bool,
}

/// Consecutive slots of one crowd.
#[derive(Clone, Copy, Default)]
pub(crate) struct Chunk {
    /// Among the world's chunks.
    pub(crate) index: usize,
    pub(crate) crowd: usize,
    pub(crate) first_slot: usize,
    pub(crate) len: usize,
    pub(crate) alive: usize,
}

impl<'a> Crowd<'a> {
    pub(crate) fn carve_all(
        arena: &mut Arena<'a>,
        def: &WorldDef<'_, 'a>,
        stages: fn(&CrowdDef, &Lod) -> u32,
    ) -> &'a mut [Self] {
        let total: usize =
            def.crowds.iter().map(|crowd| crowd.character_size() * crowd.capacity as usize).sum();
        let (mut next_chunk, mut next_byte) = (0, 0);
        arena.nested(def.crowds.len(), |arena, index| {
            let crowd = &def.crowds[index];
            let (capacity, chunk_size) = (crowd.capacity as usize, chunk_size(def, crowd));
            let chunks = next_chunk..next_chunk + capacity.div_ceil(chunk_size);
            let output = Output::new(crowd, &crowd.output.layout, next_byte, total);
            let lod_plan = |arena: &mut Arena<'a>, lod_index: usize, is_wide: bool| {
                LodPlan::carve(
                    arena,
                    crowd,
                    (lod_index, is_wide),
                    stages(crowd, &crowd.lod(lod_index)),
                    def,
                    Output::new(crowd, &crowd.layout_at(lod_index), next_byte, total),
                )
            };
            let lods = arena.nested(1 + crowd.lods.len(), |arena, index| lod_plan(arena, index, false));
            let wide_count = usize::from(crowd.can_be_wide()) * (1 + crowd.lods.len());
            let wide_lods = arena.nested(wide_count, |arena, index| lod_plan(arena, index, true));
            (next_chunk, next_byte) = (chunks.end, output.range(0..capacity).end);
            let (pack, source) = (crowd.pack, crowd.source());
            let retarget = crowd.source.and_then(|_| Retarget::carve(arena, pack));
            Self {
                pack,
                source,
                retarget,
                space: def.conversion(),
                capacity,
                output,
                lods,
                wide_lods,
                skips_poses: crowd.has_detail(),
                chunks,
                chunk_size,
                first_free: 0,
                replayed_slot: 0,
            }
        })
    }

    /// The batch of the source's skeleton that `rows` start with, as one of the body's. A worker's `poses` are used up.
    #[inline(always)]
    pub(crate) fn batch<'w, L: Lanes>(
        &'w self,
        is_wide: bool,
        poses: &'w mut [Row],
        rows: &'w mut [Row],
        scratch: &mut [Row],
    ) -> Batch<'w> {
        const HAS_ROOM: &str = "a worker has room for a batch of each crowd";
        let (source, body) = (self.source.skeleton(), self.pack.skeleton());
        let batch = Batch::over(source, rows.get_mut(..Batch::rows_for(source, is_wide)).because(HAS_ROOM));
        let Some(retarget) = &self.retarget else { return batch };
        let rows = poses.get_mut(..Batch::rows_for(body, is_wide)).because(HAS_ROOM);
        retarget.apply::<L>(&batch, rows, scratch);
        if is_wide {
            Batch::widen(body, rows);
        }
        Batch::over(body, rows)
    }

    /// Whether pose stage number `bit` runs at full detail.
    #[inline(always)]
    pub(crate) fn uses_stage(&self, bit: u32) -> bool {
        self.lods.first().is_some_and(|full| full.runs_stage(bit))
    }

    /// The work of posing one character at a level of detail.
    #[inline]
    pub(crate) fn joints_posed(&self, lod_index: u8) -> usize {
        self.lods.get(usize::from(lod_index)).map_or(0, |lod| lod.plan.step_count())
    }

    /// The index, among the world's chunks, of the one that holds `slot`.
    pub(crate) fn chunk_of(&self, slot: usize) -> usize {
        self.chunk_and_index(slot).0
    }

    /// That chunk, and the character's number in it.
    pub(crate) fn chunk_and_index(&self, slot: usize) -> (usize, usize) {
        (self.chunks.start + slot / self.chunk_size, slot % self.chunk_size)
    }
}

impl<'a> LodPlan<'a> {
    #[inline(always)]
    pub(crate) fn runs_stage(&self, bit: u32) -> bool {
        self.stages >> bit & 1 == 1
    }

    fn carve(
        arena: &mut Arena<'a>,
        def: &CrowdDef,
        (lod_index, is_wide): (usize, bool),
        stages: u32,
        world: &WorldDef,
        mut output: Output,
    ) -> Self {
        let (skeleton, layout) = (def.pack.skeleton(), def.layout_at(lod_index));
        let (mask, skinning) = (
            def.lod(lod_index).mask.and_then(|mask| def.pack.mask(mask)),
            def.output.kind == OutputKind::Palette,
        );
        let from_engine =
            Some(world.conversion()).filter(Conversion::is_needed).map(|it| it.inward.as_matrix());
        let plan = Plan::carve(
            arena,
            world.backend,
            skeleton,
            &layout,
            Wanted { mask, skinning, from_engine, is_wide },
        );
        output.note_repeats(plan.firsts());
        let Lod { mask, skips_dynamics, .. } = def.lod(lod_index);
        Self { plan, output, index: lod_index as u8, is_wide, mask, stages, skips_dynamics }
    }
}

impl Chunk {
    pub(crate) fn carve_all<'a>(arena: &mut Arena<'a>, def: &WorldDef) -> &'a mut [Self] {
        let mut all = chunks(def);
        arena.slice(chunk_count(def), |index| Self { index, ..all.next().because("the chunks were counted") })
    }

    pub(crate) fn slots(&self) -> Range<usize> {
        self.first_slot..self.first_slot + self.len
    }
}

/// Every chunk of a world, in order.
pub(super) fn chunks(def: &WorldDef) -> impl Iterator<Item = Chunk> {
    def.crowds.iter().enumerate().flat_map(|(index, crowd)| {
        let (capacity, size) = (crowd.capacity as usize, chunk_size(def, crowd));
        (0..capacity).step_by(size).map(move |first_slot| Chunk {
            crowd: index,
            first_slot,
            len: size.min(capacity - first_slot),
            ..Chunk::default()
        })
    })
}

pub(crate) fn chunk_count(def: &WorldDef) -> usize {
    def.crowds.iter().map(|crowd| (crowd.capacity as usize).div_ceil(chunk_size(def, crowd))).sum()
}

/// Smaller for small crowds, so that every worker gets several.
fn chunk_size(def: &WorldDef, crowd: &CrowdDef) -> usize {
    let wanted = if def.max_workers == 1 { 1 } else { 16 * def.max_workers };
    (crowd.capacity.div_ceil(wanted) as usize).next_multiple_of(LANES).clamp(LANES, MAX_CHUNK)
}
