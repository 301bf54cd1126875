//! The row that a matcher plays, and the rules by which it gives way to another.

use bytemuck::{Pod, Zeroable};
use glam::Vec2;
use sinew_formats::records::matching::{Database, FeatureKind, LEAF_ROWS, MatcherRecord};
use sinew_lanes::{Backend, Lanes, Portable, dispatch};

use super::Query;
use super::query::{RowId, Wanted, layout, position_at};
use super::search::{Filter, Hit, MOST_AVOIDED, Stretch, search};
use crate::planar::length;

/// No jump goes this few seconds back or ahead in what is playing, which would stutter.
const NEAR: [f32; 2] = [0.5, 0.2];
/// Nor within these seconds of where a jump landed in the last [`MEMORY`] seconds, which would be a short loop.
const AROUND_LANDING: f32 = 0.15;
const MEMORY: f32 = 0.7;
/// The seconds before the end of a run at which it is left.
const LAST_MOMENT: f32 = 0.03;
/// Beside the `jump_cost`, a row must save this share of the playing one's cost.
const LEAST_GAIN: f32 = 0.3;
/// That isn't asked while the root is dragged by more than these leashes a second, for all rows may be far off then.
const DRAGGED: f32 = 2.0;
/// The most by which playback is sped up or slowed down.
const MOST_RATE_CHANGE: f32 = 0.2;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Choice {
    /// In the clip.
    pub(crate) time: f64,
    pub(crate) run: u32,
    /// 1 or 0.
    pub(crate) is_mirrored: u32,
    /// The latest first.
    landings: [Landing; MOST_AVOIDED - 1],
    pub(super) wanted_rate: f32,
    /// The second of the matcher's two. It lies here, where snapshots had room for it.
    pub(super) recent_event: RecentEvent,
}

/// An event that a matcher has just fired, and doesn't fire again if a jump takes it back over the same moment.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct RecentEvent {
    name: u16,
    /// For how much more of the clip it is remembered.
    ticks_left: u16,
}

impl RecentEvent {
    const TICKS_PER_SECOND: f64 = 65536.0;

    /// A name that doesn't fit isn't remembered.
    pub(crate) fn new(name: u32, seconds_left: f64) -> Self {
        let ticks_left = (seconds_left * Self::TICKS_PER_SECOND) as u16;
        u16::try_from(name).map_or(Self::zeroed(), |name| Self { name, ticks_left })
    }

    /// Its name and its seconds left, which are negative once it is forgotten.
    pub(crate) fn unpacked(self) -> (u32, f64) {
        let seconds_left = f64::from(self.ticks_left) / Self::TICKS_PER_SECOND;
        (self.name.into(), if self.ticks_left > 0 { seconds_left } else { -1.0 })
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Landing {
    row: u32,
    /// For how much longer it is avoided.
    seconds: f32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct LastSearch {
    /// How many there have been since the node started.
    pub(crate) count: u32,
    /// In seconds.
    pub(crate) age: f32,
    /// The row that was playing and the one that won, each doubled, plus 1 if it is mirrored.
    pub(crate) playing: u32,
    pub(crate) winner: u32,
    pub(crate) wanted: Wanted,
}

impl Choice {
    pub(crate) fn at(run: u32, time: f64) -> Self {
        Self { time, run, wanted_rate: 1.0, ..Self::zeroed() }
    }

    #[inline]
    pub(super) fn age(&mut self, seconds: f32) {
        self.landings.iter_mut().for_each(|landing| landing.seconds = (landing.seconds - seconds).max(0.0));
    }

    /// Whether its run ends within `seconds` of the clip, or its row has the wrong tags while others have the right ones.
    #[inline]
    pub(super) fn must_leave(&self, database: &Database, filter: &Filter, seconds: f32) -> bool {
        let Some(run) = database.runs.get(self.run as usize) else { return false };
        let has_wrong_tags = || {
            let slot = database.slots.get(database.row_at(run, self.time) as usize)?.0;
            let next = database.groups.partition_point(|group| group.first_leaf <= slot / LEAF_ROWS as u32);
            Some(!filter.allows(database.groups.get(next.checked_sub(1)?)?) && filter.is_possible(database))
        };
        run.loops == 0 && self.time + f64::from(seconds + LAST_MOMENT) > run.end
            || filter.required_tags | filter.forbidden_tags != 0 && has_wrong_tags() == Some(true)
    }

    /// Looks for the trajectory that `last` has, and notes the outcome there. Returns whether it jumped.
    #[inline(never)]
    pub(super) fn search(
        &mut self,
        tables: (&MatcherRecord, &Database),
        filter: Filter,
        must_leave: bool,
        last: &mut LastSearch,
        backend: Backend,
    ) -> bool {
        dispatch!(backend, L => self.search_on::<L>(tables, filter, must_leave, last)) == Some(true)
    }

    #[inline(always)]
    fn search_on<L: Lanes>(
        &mut self,
        (record, database): (&MatcherRecord, &Database),
        filter: Filter,
        must_leave: bool,
        last: &mut LastSearch,
    ) -> Option<bool> {
        let row = database.row_at(database.runs.get(self.run as usize)?, self.time);
        let playing = RowId(row.wrapping_mul(2) | self.is_mirrored & 1);
        (last.count, last.age, last.playing, last.winner) =
            (last.count.wrapping_add(1), 0.0, playing.0, playing.0);
        let mut own = playing.features::<L>(database)?;
        let mut features = own;
        last.wanted.put_among(database, &mut features)?;
        let query = Query::new::<L>(database, &features)?;

        let filter = if filter.is_possible(database) { filter } else { Filter::ANY };
        let jump_cost = record.jump_cost / (database.record.step * database.record.step);
        let is_dragged = length(last.wanted.drag.into()) > DRAGGED * record.leash;
        let least_gain = if is_dragged { 0.0 } else { LEAST_GAIN };
        let worth = query.cost_of(database, playing)? as f32 * (1.0 - least_gain) - jump_cost;
        let bound = if must_leave { Hit::NO_BOUND } else { worth as i32 };
        // A database may be so small that all of it is avoided.
        let tries = [Filter { avoided: self.avoided(database, playing)?, ..filter }, filter];
        let mut hit = None;
        for filter in tries.iter().take(usize::from(bound > 0) + usize::from(must_leave)) {
            if hit.is_none() {
                hit = search::<L>(database, &query, filter, bound);
            }
        }
        if let Some(Hit { row, .. }) = hit {
            let (run, time) = database.locate(row / 2)?;
            (self.run, self.time, self.is_mirrored, last.winner) = (run as u32, time, row & 1, row);
            self.landings.rotate_right(1);
            self.landings[0] = Landing { row, seconds: MEMORY };
            own = RowId(row).features::<L>(database)?;
        }

        let nearest = layout(database).filter(|it| it.0 == FeatureKind::PathPosition).min_by_key(|it| it.1);
        let rate = nearest.and_then(|(_, time, first)| {
            let (wanted, captured) =
                (Vec2::from(last.wanted.places.get(time)?.position), position_at(database, &own, first)?);
            // A row that hardly travels plays as it is.
            let slack = record.leash * record.leash;
            Some((wanted.dot(captured) + slack) / (captured.length_squared() + slack))
        });
        self.wanted_rate = rate
            .filter(|it| it.is_finite())
            .unwrap_or(1.0)
            .clamp(1.0 - MOST_RATE_CHANGE, 1.0 + MOST_RATE_CHANGE);
        Some(hit.is_some())
    }

    fn avoided(&self, database: &Database, playing: RowId) -> Option<[Stretch; MOST_AVOIDED]> {
        let around = |id: u32, seconds: [f32; 2]| {
            let (row, [back, ahead]) = (id / 2, seconds.map(|it| (it * database.record.rate) as u32));
            let run = &database.runs[database.locate(row)?.0];
            let first = row.saturating_sub(back).max(run.first_row);
            let last = row.saturating_add(ahead).min(run.first_row + run.rows - 1);
            Some(Stretch { first: (2 * first) | (id & 1), rows: (last + 1).saturating_sub(first) })
        };
        let mut avoided = [around(playing.0, NEAR)?; MOST_AVOIDED];
        for (stretch, landing) in avoided[1..].iter_mut().zip(&self.landings).filter(|it| it.1.seconds > 0.0)
        {
            *stretch = around(landing.row, [AROUND_LANDING; 2])?;
        }
        Some(avoided)
    }
}

impl LastSearch {
    pub(crate) fn query(&self, database: &Database) -> Option<Query> {
        let mut features = RowId(self.playing).features::<Portable>(database)?;
        self.wanted.put_among(database, &mut features)?;
        Query::new::<Portable>(database, &features)
    }

    /// The winner's trajectory: each of the database's times that has a position, with that position.
    pub(crate) fn chosen_path<'d>(
        &self,
        database: &'d Database,
    ) -> Option<impl Iterator<Item = (usize, Vec2)> + use<'d>> {
        let features = RowId(self.winner).features::<Portable>(database)?;
        let positions = layout(database).filter(|it| it.0 == FeatureKind::PathPosition);
        Some(
            positions
                .filter_map(move |(_, time, first)| Some((time, position_at(database, &features, first)?))),
        )
    }

    /// What each feature adds to the winner's cost.
    pub(crate) fn costs<'d>(&self, database: &Database<'d>) -> Option<impl Iterator<Item = f32> + use<'d>> {
        let [mut wanted, found] = [
            RowId(self.playing).features::<Portable>(database)?,
            RowId(self.winner).features::<Portable>(database)?,
        ];
        self.wanted.put_among(database, &mut wanted)?;
        let step = database.record.step;
        Some(layout(database).map(move |(kind, _, first)| {
            let differences = wanted.iter().zip(found).skip(first).take(kind.dimensions());
            differences.map(|(wanted, found)| (wanted - found) * step).map(|it| it * it).sum()
        }))
    }
}
