//! What a crowd's characters share, and how their slots are cut into chunks.

use core::ops::Range;

use sinew_formats::records::LANES;
use sinew_formats::{Pack, Row};
use sinew_jobs::Arena;
use sinew_lanes::{Backend, Lanes};

use super::def::{CrowdDef, OutputKind, WorldDef};
use super::output::Output;
use crate::pose::batch::Batch;
use crate::pose::library::Library;
use crate::pose::plan::Plan;
use crate::retarget::Retarget;

/// A job for this many characters takes some tens of microseconds: long enough to hide the cost of
/// starting it, and short enough for workers to finish together.
pub(super) const MAX_CHUNK: usize = 256;

pub(super) struct Crowd<'a> {
    pub(super) pack: &'a Pack<'a>,
    /// Where the clips and the graph are: `pack` itself, unless the crowd is retargeted.
    pub(super) source: &'a Pack<'a>,
    pub(super) retarget: Option<Retarget<'a>>,
    pub(super) capacity: usize,
    pub(super) library: Library<'a>,
    /// Where the characters' places are.
    pub(super) output: Output,
    /// The full pose, then each [`Lod`](super::Lod).
    pub(super) levels: &'a [Level<'a>],
    /// Its part of the world's chunks.
    pub(super) chunks: Range<usize>,
    chunk_size: usize,
    /// No slot before this one is free.
    pub(super) first_free: usize,
}

/// One level of detail.
pub(super) struct Level<'a> {
    pub(super) plan: Plan<'a>,
    pub(super) output: Output,
    /// The index of the mask whose left-out joints rest.
    pub(super) mask: Option<usize>,
    pub(super) skips_dynamics: bool,
}

/// Consecutive slots of one crowd.
#[derive(Clone, Copy, Default)]
pub(super) struct Chunk {
    pub(super) crowd: usize,
    pub(super) first_slot: usize,
    pub(super) len: usize,
    pub(super) alive: usize,
}

impl<'a> Crowd<'a> {
    pub(super) fn carve_all(arena: &mut Arena<'a>, def: &WorldDef<'_, 'a>) -> &'a mut [Self] {
        let total: usize =
            def.crowds.iter().map(|crowd| crowd.character_size() * crowd.capacity as usize).sum();
        let (mut next_chunk, mut next_byte) = (0, 0);
        arena.nested(def.crowds.len(), |arena, index| {
            let crowd = &def.crowds[index];
            let (capacity, chunk_size) = (crowd.capacity as usize, chunk_size(def, crowd));
            let chunks = next_chunk..next_chunk + capacity.div_ceil(chunk_size);
            let output = Output::new(crowd, &crowd.output.layout, next_byte, total);
            let level = |arena: &mut Arena<'a>, lod: usize| {
                Level::carve(
                    arena,
                    crowd,
                    lod,
                    def.backend,
                    Output::new(crowd, &crowd.layout_at(lod), next_byte, total),
                )
            };
            let levels = arena.nested(1 + crowd.lods.len(), level);
            (next_chunk, next_byte) = (chunks.end, output.range(0..capacity).end);
            let (pack, source) = (crowd.pack, crowd.source());
            let library = Library::carve(arena, source);
            let retarget = crowd.source.and_then(|_| Retarget::carve(arena, pack));
            Self {
                pack,
                source,
                retarget,
                capacity,
                library,
                output,
                levels,
                chunks,
                chunk_size,
                first_free: 0,
            }
        })
    }

    /// The first `count` of a worker's local `poses` as a batch of the body's. Those are used up.
    #[inline(always)]
    pub(super) fn batch<'w, L: Lanes>(
        &'w self,
        count: usize,
        poses: &'w mut [Row],
        rows: &'w mut [Row],
        scratch: &mut [Row],
    ) -> Batch<'w> {
        let batch = Batch::transpose::<L>(self.source.skeleton(), poses, count, rows);
        match &self.retarget {
            Some(retarget) => retarget.apply::<L>(&batch, poses, scratch),
            None => batch,
        }
    }

    /// The work of posing one character at level of detail `lod`.
    #[inline]
    pub(super) fn joints_posed(&self, lod: u8) -> usize {
        self.levels.get(usize::from(lod)).map_or(0, |level| level.plan.step_count())
    }

    /// The index, among the world's chunks, of the one that holds `slot`.
    pub(super) fn chunk_of(&self, slot: usize) -> usize {
        self.chunk_and_index(slot).0
    }

    /// That chunk, and the character's number in it.
    pub(super) fn chunk_and_index(&self, slot: usize) -> (usize, usize) {
        (self.chunks.start + slot / self.chunk_size, slot % self.chunk_size)
    }
}

impl<'a> Level<'a> {
    fn carve(
        arena: &mut Arena<'a>,
        def: &CrowdDef,
        lod: usize,
        backend: Backend,
        mut output: Output,
    ) -> Self {
        let (skeleton, layout) = (def.pack.skeleton(), def.layout_at(lod));
        let (mask, skinning) =
            (def.lod(lod).mask.and_then(|mask| def.pack.mask(mask)), def.output.kind == OutputKind::Palette);
        let plan = Plan::carve(arena, backend, skeleton, &layout, mask, skinning);
        output.note_repeats(plan.firsts());
        Self { plan, output, mask: def.lod(lod).mask, skips_dynamics: def.lod(lod).skips_dynamics }
    }
}

impl Chunk {
    pub(super) fn carve_all<'a>(arena: &mut Arena<'a>, def: &WorldDef) -> &'a mut [Self] {
        let mut all = chunks(def);
        arena.slice(chunk_count(def), |_| all.next().unwrap_or_default())
    }

    pub(super) fn slots(&self) -> Range<usize> {
        self.first_slot..self.first_slot + self.len
    }
}

/// Every chunk of a world, in order.
fn chunks(def: &WorldDef) -> impl Iterator<Item = Chunk> {
    def.crowds.iter().enumerate().flat_map(|(index, crowd)| {
        let (capacity, size) = (crowd.capacity as usize, chunk_size(def, crowd));
        (0..capacity).step_by(size).map(move |first_slot| Chunk {
            crowd: index,
            first_slot,
            len: size.min(capacity - first_slot),
            alive: 0,
        })
    })
}

#[inline(never)]
pub(super) fn chunk_count(def: &WorldDef) -> usize {
    def.crowds.iter().map(|crowd| (crowd.capacity as usize).div_ceil(chunk_size(def, crowd))).sum()
}

/// Smaller for small crowds, so that every worker gets several.
fn chunk_size(def: &WorldDef, crowd: &CrowdDef) -> usize {
    let wanted = if def.max_workers == 1 { 1 } else { 16 * def.max_workers };
    (crowd.capacity.div_ceil(wanted) as usize).next_multiple_of(LANES).clamp(LANES, MAX_CHUNK)
}
