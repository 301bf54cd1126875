//! The first phase of foot placement: posing the characters that have it, and asking for their rays.

use sinew_formats::records::LANES;
use sinew_jobs::Executor;
use sinew_lanes::Lanes;

use super::{FootPlacer, Grant, Phase, pose_rows, rays};
use crate::error::Result;
use crate::ik::feet::{self, Feet};
use crate::ik::{GroundHit, GroundQuery, LaneOffsets, Poses, Scratch};
use crate::pose::channels;
use crate::world::core::{Members, Place, Quota, Stage};
use crate::world::frame::Posing;
use crate::world::{Change, ChunkJob, FeatureIndex, PosePoint, Worker, World};

/// The rays that foot placement wants cast before the next [`World::evaluate`].
#[derive(Debug)]
#[non_exhaustive]
pub struct GroundQueries<'w> {
    /// In the order of their characters' ids.
    pub queries: &'w [GroundQuery],
    /// One to fill in for each query. They start as misses.
    pub hits: &'w mut [GroundHit],
    /// How many characters found their crowd's [`max_grounded`](crate::CrowdDef::max_grounded) slots taken
    /// by a higher [priority](World::set_priority), or by an equal one and a lower id. Their feet stay as animated.
    pub left_out: usize,
}

impl GroundQuery {
    /// The crowd of the character that asks.
    pub fn crowd(&self) -> usize {
        Place::unpacked(self.place).crowd
    }

    /// Its slot in that crowd.
    pub fn slot(&self) -> usize {
        Place::unpacked(self.place).slot
    }
}

impl ChunkJob<'_> {
    /// The first phase, for the chunk's characters that have a slot.
    #[inline(always)]
    pub(crate) fn query_ground<L: Lanes>(&mut self, worker: &mut Worker) -> Option<()> {
        let (crowd, pack, mut next) = (self.crowd, self.crowd.pack, 0);
        let first = Place { crowd: self.chunk.crowd, slot: self.chunk.first_slot };
        let mut pool = self.feet.pool.take()?;
        pool.hits.fill(GroundHit::MISS);
        for (poses, queries) in pool
            .poses
            .chunks_mut(LANES * pose_rows(crowd.source).max(1))
            .zip(pool.queries.chunks_mut(LANES * rays(pack.ik())))
        {
            let mut members = Members::default();
            while members.count < LANES
                && let Some(rank) = self.feet.ranks.all().get(next)
            {
                members.indices[members.count] = next as u16;
                (members.count, next) = (members.count + usize::from(rank.is_some()), next + 1);
            }
            self.watch.switch(Stage::LocalPose);
            self.local_poses::<L>(&members, worker);
            channels::copy(poses, worker.poses);

            self.watch.switch(Stage::Ik);
            let is_wide = !crowd.wide_lods.is_empty();
            self.transpose_poses::<L>(&members, is_wide, worker);
            let mut batch = crowd.batch::<L>(is_wide, worker.poses, worker.batch, worker.scratch);
            self.edit::<L>(PosePoint::BeforeIk as u8, &members, &mut batch);
            let mut scratch = Scratch(worker.scratch);
            let mut poses = Poses::<L>::new(&mut batch, &mut scratch)?;
            poses.clamp(pack.ik().limit_records());
            self.feet.warp((crowd, &self.animation), &members, &mut poses, scratch);
            let states = LaneOffsets::new(members.iter().map(Some), feet::state_rows(pack.ik()));
            let rays = LaneOffsets::new((0..members.count).map(Some), rays(pack.ik()));
            let slots =
                L::load(&bytemuck::cast(members.indices.map(|index| first.packed() + u32::from(index))));
            let transforms = Self::transforms_of(self.transforms.all(), &members);
            Feet::new(
                (pack.ik(), self.feet.settings.always_locks),
                states,
                self.feet.states.all_mut(),
                rays,
                transforms,
            )?
            .query(&mut poses, slots, queries);
        }
        Some(())
    }
}

impl World<'_> {
    /// The first phase of a frame with foot placement. Call it after [`advance`](Self::advance) and after
    /// setting transforms, fill in the hits, and then call [`evaluate`](Self::evaluate).
    ///
    /// It poses the characters that have foot placement, and `evaluate` goes on from those poses.
    /// Advancing again cancels the queries. Without open queries, feet stay as animated, or are only
    /// locked if the graph matches motion.
    /// # Errors
    /// If the caller's edges form a cycle.
    pub fn query_ground(&mut self, executor: &mut dyn Executor) -> Result<GroundQueries<'_>> {
        self.mark_carriers();
        let (count, left_out) = self.grant_ground_slots();
        self.features.feet.phase = if count > 0 { Phase::Querying } else { Phase::Idle };
        if count > 0 {
            self.run(None, Posing::None, executor).inspect_err(|_| self.features.feet.phase = Phase::Idle)?;
        }
        let FootPlacer { queries, hits, space, .. } = &mut self.features.feet;
        for ray in queries.values.iter_mut().take(if space.is_needed() { count } else { 0 }) {
            (ray.origin, ray.length) = (space.outward.point(ray.origin), space.outward.length(ray.length));
            ray.direction = space.outward.direction(ray.direction);
        }
        Ok(GroundQueries { queries: &queries.values[..count], hits: &mut hits.values[..count], left_out })
    }

    /// By priority, and then in the order of the ids. Returns how many rays there are, and how many characters
    /// got no slot.
    fn grant_ground_slots(&mut self) -> (usize, usize) {
        let (mut end, mut left_out) = (Grant::default(), 0);
        for index in 0..self.core.crowds.len() {
            let slots = self.features.feet.crowds[index].slots;
            if slots > 0 {
                self.core.places(index).for_each(|place| self.claim_ground_slot(place));
            }
            let (ground, controls, crowd) =
                (&mut self.features.feet, &self.features.controls, &self.core.crowds[index]);
            let rank = |place: Place| Quota::rank(controls.priority(place), false);
            let claims = self.core.places(index).filter(|&place| ground.ranks.row(place) == [Some(0)]);
            let mut quota = (1..crowd.capacity).contains(&slots).then(|| Quota::new(slots, claims.map(rank)));
            let chunks = self.core.chunks.iter().zip(ground.grants.iter_mut());
            for (chunk, grant) in chunks.take(crowd.chunks.end).skip(crowd.chunks.start) {
                let mut granted = 0;
                for place in chunk.slots().map(|slot| Place { crowd: index, slot }).take_while(|_| slots > 0)
                {
                    let [claim @ Some(_)] = ground.ranks.row_mut(place) else { continue };
                    if quota.as_mut().is_none_or(|quota| quota.serves(rank(place))) {
                        (*claim, granted) = (Some(granted as u8), granted + 1);
                    } else {
                        (*claim, left_out) = (None, left_out + 1);
                        self.recorder.note(place, Change::of(FeatureIndex::feet));
                        feet::control_mut(ground.states.row_mut(place))
                            .into_iter()
                            .filter(|_| !ground.crowds[index].always_locks)
                            .for_each(|it| it.start_anew());
                    }
                }
                end.poses = end.poses.end..end.poses.end + granted * pose_rows(crowd.source);
                end.rays = end.rays.end..end.rays.end + granted * rays(crowd.pack.ik());
                grant.clone_from(&end);
            }
        }
        (end.rays.end, left_out)
    }

    /// Gives the character a rank of 0 if it has foot placement and will be posed, and else none.
    fn claim_ground_slot(&mut self, place: Place) {
        let (ground, details) = (&mut self.features.feet, &mut self.features.details);
        let has_feet = feet::control(ground.states.row(place)).is_some_and(|it| it.placement.weight > 0.0);
        // An attached character learns only later that it is posed with its carrier.
        let carrier = has_feet.then(|| self.core.carriers_of(place).last()).flatten();
        if carrier.is_some_and(|it| details.commit(it, self.core.slot(it))) {
            details.force_pose_next_frame(place);
        }
        let wants = has_feet && details.commit(place, self.core.slot(place));
        ground.ranks.row_mut(place).fill(wants.then_some(0));
    }
}
