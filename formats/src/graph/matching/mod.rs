//! Motion matching: the nodes that search, and the databases that they search. `docs/pack-format.md` has the layout.

mod check;
mod records;

pub use self::records::*;
use super::{Graph, GraphTables, NodeKind};
use crate::container::Sections;
use crate::error::PackError;
use crate::layout::LANES;

/// The most numbers that describe one row.
pub const MAX_DIMENSIONS: usize = 64;
/// The most different times at which a trajectory is compared.
pub const MAX_TRAJECTORY_TIMES: usize = 6;
/// The most tags of one database.
pub const MAX_TAGS: usize = 16;
/// The most rows that one database stores, which are over three days at 60 a second.
pub const MAX_ROWS: usize = 1 << 24;
/// The rows under one box of the lowest level.
pub const LEAF_ROWS: usize = 2 * LANES;
/// How many pairs of components the boxes bound. A row has at least these.
pub const BOX_PAIRS: usize = 8;
/// The most levels of boxes over [`MAX_ROWS`].
pub const MAX_LEVELS: usize = 8;

/// The tables of all of a graph's matching nodes.
#[derive(Clone, Copy)]
#[allow(missing_docs, reason = "each table is described by its record")]
pub struct MatchingTables<'a> {
    pub matchers: &'a [MatcherRecord],
    pub tags: &'a [TagRecord],
    databases: &'a [DatabaseRecord],
    features: &'a [FeatureRecord],
    dimensions: &'a [DimensionRecord],
    basis: &'a [BasisRow],
    runs: &'a [RunRecord],
    groups: &'a [GroupRecord],
    entries: &'a [EntryRecord],
    points: &'a [PointPair],
    boxes: &'a [BoxRecord],
    rows: &'a [StoredRow],
    slots: &'a [RowSlot],
}

/// The frames that one matching node chooses from, read in place.
#[derive(Clone, Copy)]
#[allow(missing_docs, reason = "each table is described by its record")]
pub struct Database<'a> {
    pub record: &'a DatabaseRecord,
    pub features: &'a [FeatureRecord],
    pub dimensions: &'a [DimensionRecord],
    pub basis: &'a [BasisRow],
    pub runs: &'a [RunRecord],
    pub groups: &'a [GroupRecord],
    pub points: &'a [PointPair],
    pub boxes: &'a [BoxRecord],
    /// One for each slot.
    pub rows: &'a [StoredRow],
    /// One for each row.
    pub slots: &'a [RowSlot],
}

impl<'a> MatchingTables<'a> {
    pub(super) fn read(sections: &mut Sections<'a>) -> Result<Self, PackError> {
        Ok(Self {
            matchers: sections.read()?,
            tags: sections.read()?,
            databases: sections.read()?,
            features: sections.read()?,
            dimensions: sections.read()?,
            basis: sections.read()?,
            runs: sections.read()?,
            groups: sections.read()?,
            entries: sections.read()?,
            points: sections.read()?,
            boxes: sections.read()?,
            rows: sections.read()?,
            slots: sections.read()?,
        })
    }

    /// The database that `matcher` searches.
    #[inline]
    pub fn database(&self, matcher: &MatcherRecord) -> Option<Database<'a>> {
        self.databases.get(usize::from(matcher.database)).map(|record| self.view(record))
    }

    /// The stretches of clips that `matcher` can play.
    #[inline]
    pub fn runs(&self, matcher: &MatcherRecord) -> &'a [RunRecord] {
        self.databases.get(usize::from(matcher.database)).map_or(&[], |record| record.runs.of(self.runs))
    }

    /// Where `matcher` can start.
    pub fn entries(&self, matcher: &MatcherRecord) -> &'a [EntryRecord] {
        let record = self.databases.get(usize::from(matcher.database));
        record.map_or(&[], |record| record.entries.of(self.entries))
    }

    #[inline]
    fn view(&self, record: &'a DatabaseRecord) -> Database<'a> {
        Database {
            record,
            features: record.features.of(self.features),
            dimensions: record.dimensions.of(self.dimensions),
            basis: record.basis.of(self.basis),
            runs: record.runs.of(self.runs),
            groups: record.groups.of(self.groups),
            points: record.points.of(self.points),
            boxes: record.boxes.of(self.boxes),
            rows: record.rows.of(self.rows),
            slots: record.slots.of(self.slots),
        }
    }
}

/// The pairs of components that a row of this many dimensions is stored in.
#[inline(always)]
pub fn pair_count(dimensions: usize) -> usize {
    dimensions.div_ceil(2).max(BOX_PAIRS)
}

/// The [`BasisRow`]s of one vector of this many dimensions. They come in fours.
#[inline(always)]
pub fn basis_width(dimensions: usize) -> usize {
    dimensions.div_ceil(LANES).next_multiple_of(4)
}

/// How many [`BoxRecord`]s each level of a tree over these leaves has, from the lowest up to the root.
pub fn level_sizes(leaves: usize) -> impl Iterator<Item = usize> + Clone {
    core::iter::successors(Some(leaves.div_ceil(LANES)), |&size| (size > 1).then(|| size.div_ceil(LANES)))
}

impl Database<'_> {
    /// How many frames it chooses from. Mirror images count.
    pub fn row_count(&self) -> usize {
        self.slots.len() << self.record.is_mirrored
    }

    /// What it takes in the pack, beside its clips.
    pub fn bytes(&self) -> usize {
        let tables = [
            size_of_val(self.features),
            size_of_val(self.dimensions),
            size_of_val(self.basis),
            size_of_val(self.runs),
            size_of_val(self.groups),
            size_of_val(self.points),
            size_of_val(self.boxes),
            size_of_val(self.rows),
            size_of_val(self.slots),
        ];
        size_of::<DatabaseRecord>() + tables.iter().sum::<usize>()
    }

    /// The times at which trajectories are compared, ascending.
    #[inline]
    pub fn times(&self) -> &[f32] {
        self.record.times.get(..self.record.time_count as usize).unwrap_or_default()
    }

    /// The run that `row` lies in, and its time in that run's clip.
    #[inline]
    pub fn locate(&self, row: u32) -> Option<(usize, f64)> {
        let index = self.runs.partition_point(|run| run.first_row <= row).checked_sub(1)?;
        let run = &self.runs[index];
        let time = run.start + f64::from(row.wrapping_sub(run.first_row)) / f64::from(self.record.rate);
        Some((index, time.min(run.end)))
    }

    /// The row of `run` that is nearest to `time`.
    #[inline]
    pub fn row_at(&self, run: &RunRecord, time: f64) -> u32 {
        let within = ((time - run.start) * f64::from(self.record.rate) + 0.5) as u32;
        run.first_row.wrapping_add(within.min(run.rows.saturating_sub(1)))
    }

    /// The stored components of the row in `slot`.
    #[inline]
    pub fn components(&self, slot: usize) -> impl Iterator<Item = u8> {
        let pairs = pair_count(self.dimensions.len());
        let block = self.points.get(slot / LANES * pairs..).unwrap_or_default();
        block.iter().take(pairs).flat_map(move |pair| pair.0[slot % LANES])
    }
}

impl<'a> GraphTables<'a> {
    /// The place among the matchers of the node at this index, and its record, if it matches motion.
    pub fn matcher_of(&self, node: usize) -> Option<(usize, &'a MatcherRecord)> {
        let index = self.nodes.get(node).filter(|node| node.kind == NodeKind::Match as u8)?.detail.into();
        self.matching.matchers.get(index).map(|record| (index, record))
    }
}

impl<'a> Graph<'a> {
    /// The indices of the nodes that match motion.
    pub fn matching_nodes(&self) -> impl ExactSizeIterator<Item = usize> + use<'a> {
        self.tables.matching.matchers.iter().map(|matcher| matcher.node.into())
    }

    /// The names of the features by which the node at this index matches motion, such as "LeftFoot velocity".
    /// Other nodes have none.
    pub fn feature_names(&self, node: usize) -> impl ExactSizeIterator<Item = &'a str> + use<'a> {
        let (names, matcher) = (self.names, self.tables.matcher_of(node));
        let database = matcher.and_then(|(_, matcher)| self.tables.matching.database(matcher));
        database.map_or(&[][..], |database| database.features).iter().map(move |it| names.get(it.name))
    }
}
