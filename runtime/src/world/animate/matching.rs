//! Motion matching in a world: the searches of a chunk, the host's trajectories, and what a debugger can read.

use sinew_formats::records::matching::{Database, MatcherRecord};
use sinew_formats::{Pack, RootTransform};
use sinew_lanes::Backend;

use super::RootMotion;
use super::steering::root_frame;
use crate::error::{Error, Result, check_size};
use crate::graph::matching::{self, Surroundings};
use crate::graph::state::State;
use crate::graph::steering::{self, Steering};
use crate::matching::{MOST_POINTS, Matcher, Place, Query, TrajectoryPoint};
use crate::world::core::{self, Stage, zone};
use crate::world::def::require;
use crate::world::{Change, CharacterId, ChunkJob, CrowdDef, Worker, World};

const NOT_MATCHING: Error = Error::Invalid("the node doesn't match motion");

/// A matching node that is playing.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct MatchStatus {
    /// The step from the character to its controller, in the form of a root's.
    pub controller: RootMotion,
    /// Its latest search, once there has been one.
    pub search: Option<Search>,
}

/// One search of a matching node.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Search {
    /// It counts from 1, since the node last started.
    pub number: u32,
    /// From the start of the advance that made it to the start of the latest.
    pub seconds_ago: f32,
    /// The winner's clip.
    pub clip: usize,
    /// The winner's time in that clip.
    pub time: f64,
    /// Whether the winner is a mirror image.
    pub mirrored: bool,
    /// If not, what was playing has won, and plays on.
    pub jumped: bool,
    /// The sum of [`World::search_costs`].
    pub cost: f32,
}

/// One moment of the trajectories that a search compared. Both places are in the character's own space, as it stood then.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct SearchPoint {
    /// From the search.
    pub seconds: f32,
    /// Where the character was asked to be.
    pub wanted: [f32; 3],
    /// Where the winner's clip goes.
    pub chosen: [f32; 3],
}

pub(crate) fn matches_motion(pack: &Pack) -> bool {
    pack.graph().is_some_and(|graph| graph.matching_nodes().len() > 0)
}

impl CrowdDef<'_, '_> {
    pub(crate) fn matches_motion(&self) -> bool {
        self.graph && matches_motion(self.source())
    }
}

impl ChunkJob<'_> {
    /// Runs just before the characters advance, and after the flock has steered.
    #[inline]
    pub(crate) fn steer_matchers(&mut self, seconds: f64, backend: Backend, worker: &mut Worker) {
        let options = self.animation.options;
        let Some(graph) = options.graph.filter(|_| options.shape.matches) else { return };
        self.watch.switch(Stage::Matching);
        zone!("matching");
        for (index, (slot, transform)) in self.slots.all().iter().zip(self.transforms.all()).enumerate() {
            if slot.is_alive() {
                let surroundings = Surroundings {
                    frame: root_frame(self.crowd, transform),
                    space: &self.crowd.space,
                    velocity: self.flock.matched_velocity(index),
                    slot: self.crowd.replayed_slot.wrapping_add(self.chunk.first_slot + index),
                    backend,
                };
                let (words, seconds) =
                    (self.animation.states.row_mut(index), self.controls.own_seconds(index, seconds));
                worker.stats.searches += matching::steer(graph, words, &surroundings, seconds).unwrap_or(0);
            }
        }
    }
}

impl<'a> World<'a> {
    /// Has the character's matching nodes follow a trajectory, in place of their controllers. It needs from 2 to 8 points,
    /// the first of them usually now. Time passes along it, and past its last point it goes straight on. With no points,
    /// the controllers take over again.
    /// # Errors
    /// If `id` is stale, its graph matches no motion, a number isn't finite, or the points' times don't ascend.
    pub fn set_trajectory(&mut self, id: CharacterId, points: &[TrajectoryPoint]) -> Result {
        let (place, space) = (self.changing(id, Change::GRAPH)?, self.core.space);
        require(
            points.len() != 1 && points.len() <= MOST_POINTS,
            "a trajectory needs from 2 to 8 points, or none",
        )?;
        if !bytemuck::cast_slice::<_, f32>(points).iter().all(|number| number.is_finite()) {
            return Err(Error::NotFinite("trajectory"));
        }
        require(points.is_sorted_by(|a, b| a.seconds < b.seconds), "the times of a trajectory must ascend")?;
        let (graph, state) = self.graph_state_mut(place)?;
        let matchers = Steering::new(graph, state.steering).map(|it| it.matchers).unwrap_or_default();
        require(!matchers.is_empty(), "the graph has no node that matches motion")?;
        let inward = |point: &TrajectoryPoint| TrajectoryPoint {
            position: space.level_inward(point.position),
            facing: space.level_inward(point.facing),
            ..*point
        };
        matchers.iter_mut().for_each(|matcher| matcher.path.set(points.iter().map(inward)));
        Ok(())
    }

    /// One of the [`matching_nodes`](crate::Graph::matching_nodes), or `None` while it isn't playing.
    /// # Errors
    /// If `id` is stale, or the node doesn't match motion.
    pub fn match_status(&self, id: CharacterId, node: usize) -> Result<Option<MatchStatus>> {
        let Some((matcher, database)) = self.matcher(id, node)? else { return Ok(None) };
        let (crowd, last, Place { position: [x, z], yaw }) =
            (&self.core.crowds[id.crowd()], &matcher.last, matcher.controller.place);
        let step = RootTransform { translation: [x.into(), 0.0, z.into()], yaw: yaw.into() };
        let winner = database.locate(last.winner / 2).filter(|_| last.count > 0);
        let search = winner.map(|(run, time)| Search {
            number: last.count,
            seconds_ago: last.age,
            clip: database.runs[run].clip as usize,
            time,
            mirrored: last.winner & 1 == 1,
            jumped: last.winner != last.playing,
            cost: last.costs(&database).map_or(0.0, Iterator::sum),
        });
        Ok(Some(MatchStatus {
            controller: RootMotion::of(step, crowd).through(&crowd.space.outward),
            search,
        }))
    }

    /// Writes what each of the node's [features](crate::Graph::feature_names) adds to the cost of its latest winner.
    /// They are zeros if it has no search.
    /// # Errors
    /// If `id` is stale, the node doesn't match motion, or `costs` is too short.
    pub fn search_costs(&self, id: CharacterId, node: usize, costs: &mut [f32]) -> Result {
        let matcher = self.matcher(id, node)?.filter(|(matcher, _)| matcher.last.count > 0);
        let count =
            self.core.crowds[id.crowd()].source.graph().map_or(0, |graph| graph.feature_names(node).len());
        check_size("costs", count * size_of::<f32>(), size_of_val(costs))?;
        let mut found =
            matcher.and_then(|(matcher, database)| matcher.last.costs(&database)).into_iter().flatten();
        costs[..count].fill_with(|| found.next().unwrap_or(0.0));
        Ok(())
    }

    /// Writes the wanted and the chosen trajectory of the node's latest search, and returns how many points they have. There
    /// are at most 8, and none if it has no search.
    /// # Errors
    /// If `id` is stale, or the node doesn't match motion.
    pub fn search_path(&self, id: CharacterId, node: usize, points: &mut [SearchPoint; 8]) -> Result<usize> {
        let Some((matcher, database)) = self.matcher(id, node)?.filter(|it| it.0.last.count > 0) else {
            return Ok(0);
        };
        let crowd = &self.core.crowds[id.crowd()];
        let place = |[x, z]: [f32; 2]| {
            let step = RootTransform { translation: [x.into(), 0.0, z.into()], yaw: 0.0 };
            RootMotion::of(step, crowd).through(&crowd.space.outward).translation
        };
        let found = matcher.last.chosen_path(&database).into_iter().flatten().filter_map(|(time, chosen)| {
            let (seconds, wanted) =
                (*database.record.times.get(time)?, matcher.last.wanted.places.get(time)?.position);
            Some(SearchPoint { seconds, wanted: place(wanted), chosen: place(chosen.into()) })
        });
        Ok(points.iter_mut().zip(found).map(|(point, found)| *point = found).count())
    }

    /// What the node's latest search looked for.
    #[doc(hidden)]
    pub fn last_query(&self, id: CharacterId, node: usize) -> Result<Option<Query>> {
        let matcher = self.matcher(id, node)?.filter(|(matcher, _)| matcher.last.count > 0);
        Ok(matcher.and_then(|(matcher, database)| matcher.last.query(&database)))
    }

    pub(super) fn take_over_matchers(&mut self, old: &World, place: core::Place) -> Option<()> {
        let (from, graph) = (old.graph_state(place).ok()?.1, self.graph_state(place).ok()?.0);
        let to = State::new(graph, self.features.animation.states.row_mut(place))?;
        matching::take_over(
            (&old.features.clips.of(place.crowd), from),
            (&self.features.clips.of(place.crowd), to),
        )
    }

    /// `None` while the node isn't playing.
    fn matcher(&self, id: CharacterId, node: usize) -> Result<Option<(&Matcher, Database<'a>)>> {
        let (graph, state) = self.graph_state(self.core.place(id)?)?;
        let (index, record): (usize, &MatcherRecord) = graph.matcher_of(node).ok_or(NOT_MATCHING)?;
        let matcher = steering::matcher(state.steering, index).filter(|it| it.stamp == state.header.stamp());
        Ok(matcher.zip(graph.matching.database(record)))
    }
}
