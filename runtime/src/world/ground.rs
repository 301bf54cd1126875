//! Foot placement in a world: the pool whose slots hold a pose and its rays between the two phases.

use core::ops::Range;

use sinew_formats::records::LANES;
use sinew_formats::{Ik, Pack, Row};
use sinew_jobs::{Arena, Exclusive, Executor, Lent, Partition};
use sinew_lanes::{Lanes, MatrixRows, outlined};

use super::characters::Place;
use super::column::{Cells, Column, SharedColumn};
use super::crowd::{self, Chunk, Crowd};
use super::def::{CrowdDef, WorldDef};
use super::frame::ChunkJob;
use super::ik::transforms_of;
use super::observer::Stage;
use super::output::Members;
use super::worker::Worker;
use super::{CharacterId, World};
use crate::error::{Error, Result, check_fraction, check_index};
use crate::graph::{Cue, Playing};
use crate::ik::feet::{self, Feet, PROBES, Stride};
use crate::ik::{FootPlacement, FootStatus, GroundHit, GroundQuery, Poses, Scratch, Seats};
use crate::pose::{Playback, channels};

/// The rays that foot placement wants cast before the next [`World::evaluate`].
#[derive(Debug)]
#[non_exhaustive]
pub struct GroundQueries<'w> {
    /// In the order of their characters' ids.
    pub queries: &'w [GroundQuery],
    /// One to fill in for each query. They start as misses.
    pub hits: &'w mut [GroundHit],
    /// How many characters found their crowd's [`max_grounded`](CrowdDef::max_grounded) slots taken
    /// by lower ids. Their feet stay as animated.
    pub left_out: usize,
}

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

pub(super) struct Ground<'a> {
    pub(super) feet: Column<'a, Row>,
    /// Each character's slot among its chunk's, while queries are open.
    pub(super) ranks: Column<'a, Option<u8>>,
    /// Per crowd.
    slots: &'a [usize],
    /// Per chunk.
    grants: &'a mut [Grant],
    poses: Store<'a, Row>,
    queries: Store<'a, GroundQuery>,
    hits: Store<'a, GroundHit>,
    phase: Phase,
}

/// [`Ground`] during a frame.
pub(super) struct SharedGround<'f> {
    feet: SharedColumn<'f, Row>,
    ranks: SharedColumn<'f, Option<u8>>,
    pool: Option<(Lent<'f, Row>, Lent<'f, GroundQuery>, Lent<'f, GroundHit>)>,
    pub(super) querying: bool,
}

/// A chunk's part of it.
pub(super) struct GroundCells<'j> {
    feet: Cells<'j, Row>,
    ranks: Cells<'j, Option<u8>>,
    pool: Option<Held<'j>>,
}

struct Held<'j> {
    poses: Exclusive<'j, [Row]>,
    queries: Exclusive<'j, [GroundQuery]>,
    hits: Exclusive<'j, [GroundHit]>,
}

impl CrowdDef<'_, '_> {
    pub(super) fn ground_slots(&self) -> usize {
        self.pack.ik().feet_record().map_or(0, |_| self.max_grounded.min(self.capacity) as usize)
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
        let values = arena.charge(sinew_jobs::Account::Pools, |arena| arena.slice(len, |_| T::default()));
        Self { values, partition: Partition::carve(arena, chunks) }
    }

    fn lend(&mut self, grants: &[Grant], range: fn(&Grant) -> &Range<usize>) -> Result<Lent<'_, T>> {
        let ranges = grants.iter().map(|grant| range(grant).clone());
        self.partition.lend(self.values, ranges).ok_or(Error::Invalid("the slots of the ground pool overlap"))
    }
}

impl<'a> Ground<'a> {
    pub(super) fn carve(arena: &mut Arena<'a>, def: &WorldDef) -> Self {
        let used = def.crowds.iter().any(|crowd| crowd.ground_slots() > 0);
        let chunks = if used { crowd::chunk_count(def) } else { 0 };
        let state =
            |crowd: &CrowdDef| if crowd.ground_slots() > 0 { feet::state_rows(crowd.pack.ik()) } else { 0 };
        Self {
            feet: Column::carve(arena, def, state, Row::default()),
            ranks: Column::carve(arena, def, |crowd| crowd.ground_slots().min(1), None),
            slots: arena.slice(def.crowds.len(), |crowd| def.crowds[crowd].ground_slots()),
            grants: arena.slice(chunks, |_| Grant::default()),
            poses: Store::carve(arena, def, chunks, |crowd| pose_rows(crowd.source())),
            queries: Store::carve(arena, def, chunks, |crowd| rays(crowd.pack.ik())),
            hits: Store::carve(arena, def, chunks, |crowd| rays(crowd.pack.ik())),
            phase: Phase::Idle,
        }
    }

    pub(super) fn is_querying(&self) -> bool {
        self.phase == Phase::Querying
    }

    /// Forgets the open queries, for when the retained poses no longer hold.
    pub(super) fn cancel(&mut self) {
        self.phase = Phase::Idle;
    }

    pub(super) fn share(
        &mut self,
        chunks: &[Chunk],
        advances: bool,
        evaluates: bool,
    ) -> Result<SharedGround<'_>> {
        if advances {
            self.cancel();
        }
        let querying = self.is_querying();
        let mut pool = None;
        if querying || evaluates && self.phase == Phase::Answered {
            pool = Some((
                self.poses.lend(self.grants, |grant| &grant.poses)?,
                self.queries.lend(self.grants, |grant| &grant.rays)?,
                self.hits.lend(self.grants, |grant| &grant.rays)?,
            ));
            self.phase = if querying { Phase::Answered } else { Phase::Idle };
        }
        Ok(SharedGround { feet: self.feet.share(chunks)?, ranks: self.ranks.share(chunks)?, pool, querying })
    }
}

impl SharedGround<'_> {
    pub(super) fn claim(&self, index: usize, chunk: &Chunk) -> GroundCells<'_> {
        let pool = self.pool.as_ref().and_then(|(poses, queries, hits)| {
            Some(Held {
                poses: poses.try_claim(index)?,
                queries: queries.try_claim(index)?,
                hits: hits.try_claim(index)?,
            })
        });
        GroundCells {
            feet: self.feet.claim(index, chunk),
            ranks: self.ranks.claim(index, chunk),
            pool: pool.filter(|held| !held.hits.is_empty()),
        }
    }
}

impl GroundCells<'_> {
    /// The slot, among the chunk's, of character number `index`.
    #[inline(always)]
    fn slot(&self, index: usize) -> Option<usize> {
        self.pool.as_ref()?;
        self.ranks.all().get(index)?.map(usize::from)
    }

    /// Of the state and of the rays.
    #[inline(always)]
    fn seats(&self, ik: &Ik, members: &Members) -> [Seats; 2] {
        let granted = members.iter().map(|index| self.slot(index).map(|_| index));
        [
            Seats::new(granted, feet::state_rows(ik)),
            Seats::new(members.iter().map(|index| self.slot(index)), rays(ik)),
        ]
    }

    /// The pose that the first phase left for character number `index`.
    #[inline(always)]
    pub(super) fn retained(&self, index: usize, pack: &Pack) -> Option<&[Row]> {
        let (slot, rows) = (self.slot(index)?, pose_rows(pack));
        self.pool.as_ref()?.poses.get(slot * rows..(slot + 1) * rows)
    }

    /// Notes the time that the next queries must cover, and what the clips say about each foot.
    #[inline]
    pub(super) fn advance(&mut self, index: usize, crowd: &Crowd, cues: &[Cue], seconds: f64) {
        let state = self.feet.row_mut(index);
        let Some(control) = feet::control_mut(state) else { return };
        control.seconds = (control.seconds + seconds.abs() as f32).min(f32::MAX);
        if control.placement.weight > 0.0 {
            let playing = cues.iter().filter(|cue| cue.is_clip() && cue.playing.motion_weight > 0.0);
            feet::note_gait(state, crowd.pack.ik(), playing.filter_map(|cue| stride(&cue.playing, crowd)));
        }
    }

    /// The second phase.
    #[inline(always)]
    pub(super) fn place<L: Lanes>(
        &mut self,
        ik: &Ik,
        members: &Members,
        transforms: [&MatrixRows; LANES],
        poses: &mut Poses<L>,
        scratch: Scratch,
    ) {
        if self.pool.is_none() || members.iter().all(|index| self.slot(index).is_none()) {
            return;
        }
        let [seats, rays] = self.seats(ik, members);
        outlined!(Feet::new(ik, seats, self.feet.all_mut(), rays, transforms)?.place(
            poses,
            &self.pool.as_ref()?.hits,
            scratch
        ),);
    }
}

fn stride<'p>(playing: &Playing, crowd: &Crowd<'p>) -> Option<Stride<'p>> {
    let pack = crowd.source;
    let (clip, travel) = (pack.clip(playing.clip.into())?, playing.travel);
    let time = travel.clip_time(travel.to, travel.period(clip.duration()));
    let mirror = pack.graph().filter(|_| playing.mirrored);
    Some(Stride {
        clip,
        time,
        // On its way back, a ping-pong clip runs against its clock.
        rate: if time == travel.to { playing.rate } else { -playing.rate },
        weight: playing.motion_weight,
        loops: travel.playback == Playback::Loop,
        counterparts: crowd.retarget.as_ref().map_or(&[], |it| bytemuck::cast_slice(it.tables.counterparts)),
        partners: mirror.map_or(&[], |graph| bytemuck::cast_slice(graph.tables().mirror_joints)),
    })
}

impl ChunkJob<'_> {
    /// The first phase, for the chunk's characters that have a slot.
    #[inline(always)]
    pub(super) fn query_ground<L: Lanes>(&mut self, first: Place, worker: &mut Worker) -> Option<()> {
        let (crowd, pack, mut next) = (self.crowd, self.crowd.pack, 0);
        let mut pool = self.ik.ground.pool.take()?;
        pool.hits.fill(GroundHit::MISS);
        for (poses, queries) in pool
            .poses
            .chunks_mut(LANES * pose_rows(crowd.source).max(1))
            .zip(pool.queries.chunks_mut(LANES * rays(pack.ik())))
        {
            let mut members = Members::default();
            while members.count < LANES
                && let Some(rank) = self.ik.ground.ranks.all().get(next)
            {
                members.indices[members.count] = next as u16;
                (members.count, next) = (members.count + usize::from(rank.is_some()), next + 1);
            }
            self.watch.switch(Stage::LocalPose);
            self.local_poses::<L>(&members, worker);
            channels::copy(poses, worker.poses);

            self.watch.switch(Stage::Ik);
            let mut batch = crowd.batch::<L>(members.count, worker.poses, worker.batch, worker.ik);
            let mut poses = Poses::<L>::new(&mut batch, &mut Scratch(worker.ik))?;
            poses.clamp(pack.ik().limit_records());
            let seats = Seats::new(members.iter().map(Some), feet::state_rows(pack.ik()));
            let rays = Seats::new((0..members.count).map(Some), rays(pack.ik()));
            let slots =
                L::load(&bytemuck::cast(members.indices.map(|index| first.packed() + u32::from(index))));
            let transforms = transforms_of(self.transforms.all(), &members);
            Feet::new(pack.ik(), seats, self.ik.ground.feet.all_mut(), rays, transforms)?
                .query(&mut poses, slots, queries);
        }
        Some(())
    }
}

impl World<'_> {
    /// Sets how much foot placement a character gets. It starts with none.
    pub fn set_foot_placement(&mut self, id: CharacterId, placement: FootPlacement) -> Result {
        check_fraction(placement.weight).and(check_fraction(placement.lock))?;
        let control = feet::control_mut(self.ik.ground.feet.row_mut(self.place(id)?));
        let control = control.ok_or(NO_FEET)?;
        if control.placement.weight == 0.0 && placement.weight > 0.0 {
            control.start_anew();
        }
        control.placement = placement;
        Ok(())
    }

    /// One of a character's feet, as [`Ik::feet`] numbers them.
    pub fn foot(&self, id: CharacterId, foot: usize) -> Result<FootStatus> {
        let state = self.ik.ground.feet.row(self.place(id)?);
        feet::control(state).ok_or(NO_FEET)?;
        check_index("foot", foot, self.crowds[id.crowd()].pack.ik().feet().len())?;
        Ok(feet::foot_status(state, foot))
    }

    /// The first phase of a frame with foot placement. Call it after [`advance`](Self::advance) and after
    /// setting transforms, fill in the hits, and then call [`evaluate`](Self::evaluate).
    ///
    /// It poses the characters that have foot placement, and `evaluate` goes on from those poses.
    /// Advancing again cancels the queries. Without open queries, feet stay as animated.
    pub fn query_ground(&mut self, executor: &mut dyn Executor) -> Result<GroundQueries<'_>> {
        let (count, left_out) = self.grant_slots();
        self.ik.ground.phase = if count > 0 { Phase::Querying } else { Phase::Idle };
        if count > 0 {
            self.run(None, None, executor).inspect_err(|_| self.ik.ground.cancel())?;
        }
        let Ground { queries, hits, .. } = &mut self.ik.ground;
        Ok(GroundQueries { queries: &queries.values[..count], hits: &mut hits.values[..count], left_out })
    }

    /// In the order of the ids. Returns how many rays there are, and how many characters got no slot.
    fn grant_slots(&mut self) -> (usize, usize) {
        let (ground, mut end, mut left_out) = (&mut self.ik.ground, Grant::default(), 0);
        for (index, crowd) in self.crowds.iter().enumerate() {
            let mut free = ground.slots[index];
            for (chunk, grant) in self
                .chunks
                .iter()
                .zip(ground.grants.iter_mut())
                .take(crowd.chunks.end)
                .skip(crowd.chunks.start)
            {
                let mut granted = 0;
                for place in chunk.slots().map(|slot| Place { crowd: index, slot }) {
                    let Some(control) = feet::control_mut(ground.feet.row_mut(place)) else { break };
                    let parent = |at: &Place| {
                        Some(self.attachments.get(self.slots.row(*at).first()?.attachment)?.parent)
                    };
                    let has_feet = control.placement.weight > 0.0;
                    // An attached character learns only later that it is posed with its carrier.
                    let carrier =
                        core::iter::successors(has_feet.then(|| parent(&place)).flatten(), parent).last();
                    if carrier.is_some_and(|carrier| self.details.commit(carrier)) {
                        self.details.hurry(place);
                    }
                    let wants = has_feet && self.details.commit(place);
                    let gets = wants && granted < free;
                    ground.ranks.row_mut(place).fill(gets.then_some(granted as u8));
                    (granted, left_out) =
                        (granted + usize::from(gets), left_out + usize::from(wants && !gets));
                    if wants && !gets {
                        control.start_anew();
                    }
                }
                free -= granted;
                end.poses = end.poses.end..end.poses.end + granted * pose_rows(crowd.source);
                end.rays = end.rays.end..end.rays.end + granted * rays(crowd.pack.ik());
                grant.clone_from(&end);
            }
        }
        (end.rays.end, left_out)
    }
}

const _: () = assert!(crowd::MAX_CHUNK <= 1 << u8::BITS);
const NO_FEET: Error =
    Error::Invalid("foot placement needs [feet] in the rig file and a crowd whose max_grounded is above 0");
