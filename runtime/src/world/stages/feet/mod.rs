//! Foot placement in a world: the pool whose slots hold a pose and its rays between the two phases.

mod place;
mod query;
mod recorded;

use core::ops::Range;

pub use query::GroundQueries;
use sinew_formats::{Ik, Pack, Row};
use sinew_jobs::{Account, Arena, Exclusive, Lent, Partition};

use crate::error::{Error, Result, check_fraction, check_index};
use crate::ik::feet::{self, PROBES, Spine};
use crate::ik::{FootPlacement, FootStatus, GroundHit, GroundQuery};
use crate::space::Conversion;
use crate::world::core::{
    BlockKind, CLAIM_FAILED, Cells, Chunk, Column, MAX_CHUNK, Part, Place, RANGES_OVERLAP, Reader,
    SharedColumn, Writer, chunk_count,
};
use crate::world::def::{CrowdDef, WorldDef, require};
use crate::world::feature::{Feature, Jump, Run};
use crate::world::{Change, CharacterId, FeatureIndex, World};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    /// No query is open.
    Idle,
    /// The next run makes the queries.
    Querying,
    /// The hits are the host's to fill in, and the next evaluation uses them.
    Answered,
}

/// Values that the granted characters own in runs, without gaps.
struct Store<'a, T> {
    values: &'a mut [T],
    partition: Partition<'a>,
}

/// The part of the pool that one chunk has been granted.
#[derive(Clone, Default)]
struct Grant {
    poses: Range<usize>,
    rays: Range<usize>,
}

/// What one crowd does with its feet.
#[derive(Clone, Copy)]
struct Settings {
    /// In the pool.
    slots: usize,
    /// Whether feet that ask for no rays are locked all the same, and start with full placement.
    always_locks: bool,
    /// Only if its gaits are warped.
    spine: Option<Spine>,
}

pub(crate) struct FootPlacer<'a> {
    states: Column<'a, Row>,
    /// Each character's slot among its chunk's, while queries are open.
    ranks: Column<'a, Option<u8>>,
    crowds: &'a [Settings],
    /// Per chunk.
    grants: &'a mut [Grant],
    poses: Store<'a, Row>,
    queries: Store<'a, GroundQuery>,
    hits: Store<'a, GroundHit>,
    phase: Phase,
    space: Conversion,
}

/// [`FootPlacer`] during a frame.
pub(crate) struct SharedFeet<'f> {
    crowds: &'f [Settings],
    states: SharedColumn<'f, Row>,
    ranks: SharedColumn<'f, Option<u8>>,
    pool: Option<(Lent<'f, Row>, Lent<'f, GroundQuery>, Lent<'f, GroundHit>)>,
    is_querying: bool,
}

/// A chunk's part of it.
pub(crate) struct FeetCells<'j> {
    settings: &'j Settings,
    states: Cells<'j, Row>,
    ranks: Cells<'j, Option<u8>>,
    pool: Option<Held<'j>>,
    is_querying: bool,
}

struct Held<'j> {
    poses: Exclusive<'j, [Row]>,
    queries: Exclusive<'j, [GroundQuery]>,
    hits: Exclusive<'j, [GroundHit]>,
}

impl CrowdDef<'_, '_> {
    pub(crate) fn ground_slots(&self) -> usize {
        self.pack.ik().feet_record().map_or(0, |_| self.max_grounded.min(self.capacity) as usize)
    }

    /// Matched motion slides without a lock.
    fn always_locks_feet(&self) -> bool {
        self.matches_motion() && self.pack.ik().feet_record().is_some()
    }

    fn warps_gaits(&self) -> bool {
        self.graph_tables().is_some_and(|graph| !graph.gait_warps.is_empty())
    }
}

fn pose_rows(pack: &Pack) -> usize {
    pack.skeleton().layout().moving.rows()
}

fn rays(ik: &Ik) -> usize {
    PROBES * ik.foot_records().len()
}

impl<'a, T: Copy + Default> Store<'a, T> {
    fn carve(arena: &mut Arena<'a>, def: &WorldDef, chunks: usize, run: fn(&CrowdDef) -> usize) -> Self {
        let len = def
            .crowds
            .iter()
            .map(|crowd| crowd.ground_slots().saturating_mul(run(crowd)))
            .fold(0, usize::saturating_add);
        let values = arena.charge(Account::Pools, |arena| arena.slice(len, |_| T::default()));
        Self { values, partition: Partition::carve(arena, chunks) }
    }

    fn lend(&mut self, grants: &[Grant], range: fn(&Grant) -> &Range<usize>) -> Result<Lent<'_, T>> {
        let ranges = grants.iter().map(|grant| range(grant).clone());
        self.partition.lend(self.values, ranges).ok_or(RANGES_OVERLAP)
    }
}

impl<'a> Feature<'a> for FootPlacer<'a> {
    const BLOCK: BlockKind = BlockKind { tag: *b"FEET", version: 2 };
    type Shared<'f> = SharedFeet<'f>;
    type Cells<'j> = FeetCells<'j>;

    fn check(crowd: &CrowdDef) -> Result {
        let has_legs = crowd.pack.ik().feet_record().is_some();
        require(
            has_legs || !crowd.warps_gaits(),
            "the graph has a `stride` or a `direction`, so the body's rig file needs [feet]",
        )
    }

    fn carve(arena: &mut Arena<'a>, def: &WorldDef<'_, 'a>) -> Self {
        let used = def.crowds.iter().any(|crowd| crowd.ground_slots() > 0);
        let chunks = if used { chunk_count(def) } else { 0 };
        let state = |crowd: &CrowdDef| {
            if crowd.ground_slots() > 0 || crowd.always_locks_feet() {
                feet::state_rows(crowd.pack.ik())
            } else {
                0
            }
        };
        Self {
            states: Column::carve(arena, def, state, Row::default()),
            ranks: Column::carve(arena, def, |crowd| crowd.ground_slots().min(1), None),
            crowds: arena.slice(def.crowds.len(), |index| {
                let crowd = &def.crowds[index];
                let spine = crowd.warps_gaits().then(|| Spine::of(crowd.pack.skeleton(), crowd.pack.ik()));
                Settings { slots: crowd.ground_slots(), always_locks: crowd.always_locks_feet(), spine }
            }),
            grants: arena.slice(chunks, |_| Grant::default()),
            poses: Store::carve(arena, def, chunks, |crowd| pose_rows(crowd.source())),
            queries: Store::carve(arena, def, chunks, |crowd| rays(crowd.pack.ik())),
            hits: Store::carve(arena, def, chunks, |crowd| rays(crowd.pack.ik())),
            phase: Phase::Idle,
            space: def.conversion(),
        }
    }

    fn state_size(&self, crowd: usize) -> usize {
        self.states.row_size(crowd) + self.ranks.row_size(crowd)
    }

    #[inline(always)]
    fn share<'f>(&'f mut self, run: &mut Run<'f>) -> Result<Self::Shared<'f>> {
        if run.seconds.is_some() {
            // The retained poses no longer hold.
            self.phase = Phase::Idle;
        }
        let (is_querying, mut pool) = (self.is_querying(), None);
        if is_querying || run.poses && self.phase == Phase::Answered {
            if !is_querying && self.space.is_needed() {
                let count = self.grants.last().map_or(0, |grant| grant.rays.end);
                for GroundHit { normal, distance } in self.hits.values.iter_mut().take(count) {
                    (*normal, *distance) =
                        (self.space.inward.direction(*normal), self.space.inward.length(*distance));
                }
            }
            pool = Some((
                self.poses.lend(self.grants, |grant| &grant.poses)?,
                self.queries.lend(self.grants, |grant| &grant.rays)?,
                self.hits.lend(self.grants, |grant| &grant.rays)?,
            ));
            self.phase = if is_querying { Phase::Answered } else { Phase::Idle };
        }
        Ok(SharedFeet {
            crowds: self.crowds,
            states: self.states.share(),
            ranks: self.ranks.share(),
            pool,
            is_querying,
        })
    }

    #[inline(always)]
    fn claim<'j>(shared: &'j Self::Shared<'_>, chunk: &Chunk) -> Result<Self::Cells<'j>> {
        let mut pool = None;
        if let Some((poses, queries, hits)) = &shared.pool {
            let held = Held {
                poses: poses.try_claim(chunk.index).ok_or(CLAIM_FAILED)?,
                queries: queries.try_claim(chunk.index).ok_or(CLAIM_FAILED)?,
                hits: hits.try_claim(chunk.index).ok_or(CLAIM_FAILED)?,
            };
            pool = Some(held).filter(|held| !held.hits.is_empty());
        }
        let (states, ranks) = (shared.states.claim(chunk)?, shared.ranks.claim(chunk)?);
        Ok(FeetCells {
            settings: &shared.crowds[chunk.crowd],
            states,
            ranks,
            pool,
            is_querying: shared.is_querying,
        })
    }

    fn reset(&mut self, place: Place) {
        self.states.clear(place);
        if let Some(control) =
            feet::control_mut(self.states.row_mut(place)).filter(|_| self.crowds[place.crowd].always_locks)
        {
            control.placement = FootPlacement::FULL;
        }
        self.ranks.row_mut(place).fill(None);
    }

    fn teleport(&mut self, place: Place, _: &Jump) {
        feet::control_mut(self.states.row_mut(place)).into_iter().for_each(|control| control.start_anew());
    }

    fn save(&self, part: Part, out: &mut Writer) {
        self.states.save(part, out);
    }

    fn restore(&mut self, part: Part, from: &mut Reader) -> Result {
        if let (Part::Character(place), false) = (part, from.is_trial) {
            // It gives up its slot among the open queries.
            self.ranks.row_mut(place).fill(None);
        }
        let (Part::Character(place), 1) = (part, from.version) else {
            return self.states.restore(part, from);
        };
        let state = self.states.row_mut(place);
        if !from.is_trial {
            state.fill(Row::default());
        }
        feet::version_1_rows(state.len()).try_for_each(|row| from.fill(&mut state[row..=row]))
    }

    /// Keeps the amount of foot placement.
    fn take_over(new: &mut World<'a>, old: &World) {
        for place in old.core.living() {
            let (state, old_state) =
                (new.features.feet.states.row_mut(place), old.features.feet.states.row(place));
            if let (Some(control), Some(old)) = (feet::control_mut(state), feet::control(old_state)) {
                control.placement = old.placement;
            }
        }
    }
}

impl FootPlacer<'_> {
    /// The bytes that a character takes in version 1 of the block.
    pub(crate) fn version_1_size(&self, crowd: usize) -> usize {
        feet::version_1_rows(self.states.row_size(crowd) / size_of::<Row>()).count() * size_of::<Row>()
    }

    pub(crate) fn is_querying(&self) -> bool {
        self.phase == Phase::Querying
    }
}

impl World<'_> {
    /// Sets how much foot placement a character gets. It starts with none, unless its graph matches motion.
    /// # Errors
    /// If `id` is stale, its crowd places no feet, or a weight is outside 0 to 1.
    pub fn set_foot_placement(&mut self, id: CharacterId, placement: FootPlacement) -> Result {
        let place = self.changing(id, Change::of(FeatureIndex::feet))?;
        check_fraction(placement.weight).and(check_fraction(placement.lock))?;
        let state = self.features.feet.states.row_mut(place);
        let control = feet::control_mut(state).ok_or_else(|| no_feet(self.core.crowds[id.crowd()].pack))?;
        if control.placement.weight == 0.0 && placement.weight > 0.0 {
            control.start_anew();
        }
        control.placement = placement;
        Ok(())
    }

    /// One of a character's feet, as [`Ik::feet`] numbers them.
    /// # Errors
    /// If `id` is stale, its crowd places no feet, or there is no such foot.
    pub fn foot(&self, id: CharacterId, foot: usize) -> Result<FootStatus> {
        let state = self.features.feet.states.row(self.core.place(id)?);
        feet::control(state).ok_or_else(|| no_feet(self.core.crowds[id.crowd()].pack))?;
        check_index("foot", foot, self.core.crowds[id.crowd()].pack.ik().feet().len())?;
        Ok(feet::foot_status(state, foot))
    }
}

const _: () = assert!(MAX_CHUNK <= 1 << u8::BITS);

#[cold]
fn no_feet(pack: &Pack) -> Error {
    Error::Invalid(match pack.ik().feet_record() {
        None => "the pack has no feet to place: its rig file needs [feet]",
        Some(_) => "the crowd was made with max_grounded at 0",
    })
}
