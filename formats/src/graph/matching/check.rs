//! Validating matching nodes and their databases. Rows aren't read: a damaged one can only be a poor match.

use super::*;
use crate::error::require;
use crate::graph::check::{Checked, each, is_length};
use crate::section::NONE;

impl Graph<'_> {
    pub(in crate::graph) fn check_matching(&self, clip_count: usize) -> Checked {
        let tables = &self.tables.matching;
        each(tables.matchers, "its expressions, its settings or its database are wrong", |matcher| {
            let MatcherRecord { half_life, turn_half_life, leash, duration, jump_cost, speed, .. } = *matcher;
            let mut terms = matcher.velocity.iter().chain(&matcher.facing).chain([&matcher.interval]);
            terms.all(|term| self.is_expression(term))
                && [leash, duration, jump_cost].into_iter().all(is_length)
                && [half_life, turn_half_life, speed].into_iter().all(|it| is_length(it) && it > 0.0)
                && Follow::from_code(matcher.follows).is_some()
                && matcher.tags.fits(tables.tags)
                && matcher.tags.len as usize <= MAX_TAGS
                && self.tables.matcher_of(matcher.node.into()).is_some_and(|it| core::ptr::eq(it.1, matcher))
                && tables
                    .database(matcher)
                    .is_some_and(|it| it.record.is_mirrored == 0 || self.tables.mirror.is_some())
        })?;
        each(tables.tags, "its name or its conditions are wrong", |tag| {
            self.names.has(tag.name) && self.is_expression(&tag.require) && self.is_expression(&tag.forbid)
        })?;
        each(tables.features, "its name lies outside the names", |feature| self.names.has(feature.name))?;
        tables.databases.iter().enumerate().try_for_each(|(index, record)| {
            let (database, entries) = (tables.view(record), record.entries.of(tables.entries));
            let holds = |holds: bool, cause: &'static str| require::<DatabaseRecord>(holds, index, cause);
            holds(database.has_sound_features(), "its features don't match its dimensions")?;
            holds(database.has_sound_runs(clip_count), "its runs don't match its rows")?;
            holds(database.has_sound_groups(), "its groups don't match its slots")?;
            let is_in_its_run = |entry: &EntryRecord| {
                database
                    .runs
                    .get(entry.run as usize)
                    .is_some_and(|run| (run.start..=run.end).contains(&entry.time))
            };
            holds(!entries.is_empty() && entries.iter().all(is_in_its_run), "it has no row to start at")
        })
    }
}

impl Database<'_> {
    fn has_sound_features(&self) -> bool {
        let (record, count) = (self.record, self.dimensions.len());
        let sizes = self.features.iter().map(|feature| {
            let size = FeatureKind::from_code(feature.kind)?.dimensions();
            (size != 2 || feature.subject < record.time_count).then_some(size)
        });
        let is_sound = |it: &DimensionRecord| {
            (it.partner as usize) < count && (it.mean + it.scale + it.sign).is_finite()
        };
        (1..=MAX_DIMENSIONS).contains(&count)
            && sizes.sum::<Option<usize>>() == Some(count)
            && self.dimensions.iter().all(is_sound)
            && self.basis.len() == (2 * count + 1) * basis_width(count)
            && record.is_mirrored <= 1
            && record.time_count as usize <= MAX_TRAJECTORY_TIMES
            && self.times().iter().chain([&record.rate, &record.step]).all(|&it| is_length(it) && it > 0.0)
            && record.forward.iter().all(|part| part.abs() <= 1.0)
    }

    fn has_sound_runs(&self, clip_count: usize) -> bool {
        let end = self.runs.iter().try_fold(0_u32, |next, run| {
            let is_sound = run.first_row == next && run.rows > 0 && (run.clip as usize) < clip_count;
            let has_times = is_length(run.start) && is_length(run.end) && run.start < run.end;
            next.checked_add(run.rows).filter(|_| is_sound && has_times)
        });
        end == Some(self.slots.len() as u32) && (1..=MAX_ROWS).contains(&self.slots.len())
    }

    fn has_sound_groups(&self) -> bool {
        let end = self.groups.iter().try_fold(0_u32, |next, group| {
            let boxes: usize = level_sizes(group.leaves as usize).sum();
            let has_tree = group.first_box == NONE || group.first_box as usize + boxes <= self.boxes.len();
            let has_size = (1..=MAX_ROWS / LEAF_ROWS).contains(&(group.leaves as usize));
            next.checked_add(group.leaves).filter(|_| group.first_leaf == next && has_tree && has_size)
        });
        end.is_some_and(|leaves| self.rows.len() == leaves as usize * LEAF_ROWS)
            && self.points.len() == self.rows.len() / LANES * pair_count(self.dimensions.len())
    }
}
