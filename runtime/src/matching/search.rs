//! The exact nearest row, by a tree of boxes with eight children each. The nearest child is visited first, and one that
//! is further than the best row so far is passed over.
//!
//! Of each row and its mirror image, the baker stores the one on the same side of a plane. The query and its image are
//! both searched for, and the one on the far side is soon done.

use sinew_formats::records::matching::{
    BOX_PAIRS, BoxRecord, Database, GroupRecord, LEAF_ROWS, MAX_DIMENSIONS, MAX_LEVELS, PointPair,
    level_sizes, pair_count,
};
use sinew_formats::records::{LANES, NONE};
use sinew_lanes::{Lanes, prefetch};

use super::Query;

/// How many stretches of rows a search can be told to avoid.
pub(super) const MOST_AVOIDED: usize = 5;

/// Rows that are played the same way round as `first`, from that one on.
#[derive(Clone, Copy)]
pub(super) struct Stretch {
    /// Twice a row, plus 1 if it is mirrored.
    pub(super) first: u32,
    pub(super) rows: u32,
}

/// Which rows may win.
#[derive(Clone, Copy)]
pub(super) struct Filter {
    pub(super) required_tags: u32,
    pub(super) forbidden_tags: u32,
    pub(super) avoided: [Stretch; MOST_AVOIDED],
}

impl Filter {
    pub(super) const ANY: Self =
        Self { required_tags: 0, forbidden_tags: 0, avoided: [Stretch { first: 0, rows: 0 }; MOST_AVOIDED] };

    #[inline(always)]
    pub(super) fn allows(&self, group: &GroupRecord) -> bool {
        group.tags & self.required_tags == self.required_tags && group.tags & self.forbidden_tags == 0
    }

    /// Whether any row that can be jumped to has the right tags.
    pub(super) fn is_possible(&self, database: &Database) -> bool {
        database.groups.iter().any(|group| group.first_box != NONE && self.allows(group))
    }

    #[inline(always)]
    fn avoids(&self, row: u32) -> bool {
        // An odd difference becomes a very large one.
        self.avoided.iter().any(|stretch| row.wrapping_sub(stretch.first).rotate_right(1) < stretch.rows)
    }
}

/// Of equal costs, the lower row wins.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Hit {
    pub(super) cost: i32,
    /// Twice a row, plus 1 if it is played mirrored.
    pub(super) row: u32,
}

impl Hit {
    /// More than any row can cost.
    pub(super) const NO_BOUND: i32 = (1 << 27) - 1;
}

/// The best row that costs no more than `bound`.
#[inline(always)]
pub(super) fn search<L: Lanes>(
    database: &Database,
    query: &Query,
    filter: &Filter,
    bound: i32,
) -> Option<Hit> {
    let mut best = Hit { cost: bound.min(Hit::NO_BOUND), row: NONE };
    for group in database.groups.iter().filter(|group| group.first_box != NONE && filter.allows(group)) {
        let mut tree = Tree { database, filter, group, levels: [Level::default(); MAX_LEVELS], height: 0 };
        let (mut first, mut below) = (group.first_box as usize, group.leaves as usize);
        for (level, size) in tree.levels.iter_mut().zip(level_sizes(below)) {
            *level = Level { first, below };
            (first, below, tree.height) = (first + size, size, tree.height + 1);
        }
        let root = database.boxes.get(first.checked_sub(1)?)?;
        let sides: &[Side; 2] = bytemuck::cast_ref(&query.sides);
        // No closure here, as one wouldn't be compiled for the back end's instructions.
        let own = least(&tree.ranked::<L>(root, tree.height - 1, 0, &sides[0]));
        let image = least(&tree.ranked::<L>(root, tree.height - 1, 0, &sides[1]));
        let is_mirrored = database.record.is_mirrored != 0;
        let first_side = usize::from(is_mirrored && image < own);
        for side in [first_side, 1 - first_side].into_iter().take(1 + usize::from(is_mirrored)) {
            tree.descend::<L>(&sides[side], side as u32, &mut best);
        }
    }
    (best.row != NONE).then_some(best)
}

type Side = [[i16; 2]; MAX_DIMENSIONS / 2];

#[derive(Clone, Copy, Default)]
struct Level {
    /// Its first box.
    first: usize,
    /// How many boxes or leaves the level below has.
    below: usize,
}

struct Tree<'t> {
    database: &'t Database<'t>,
    filter: &'t Filter,
    group: &'t GroupRecord,
    levels: [Level; MAX_LEVELS],
    height: usize,
}

#[inline(always)]
fn least(ranks: &[i32; LANES]) -> i32 {
    ranks.iter().fold(i32::MAX, |least, &rank| least.min(rank))
}

#[inline(always)]
fn box_costs<L: Lanes>(record: &BoxRecord, side: &Side) -> L::Sums {
    let mut sums = L::no_sums();
    for ([low, high], &query) in record.0.iter().zip(side) {
        sums = L::add_boxes(sums, low, high, query);
    }
    sums
}

impl Tree<'_> {
    /// Each child's cost, with its lane in the three lowest bits. One that is missing has the most.
    #[inline(always)]
    fn ranked<L: Lanes>(&self, record: &BoxRecord, level: usize, index: usize, side: &Side) -> [i32; LANES] {
        let children = self.levels[level % MAX_LEVELS].below.saturating_sub(LANES * index).min(LANES) as i32;
        let mut ranks = L::to_array(box_costs::<L>(record, side));
        for (lane, rank) in (0..).zip(&mut ranks) {
            *rank = if lane < children { *rank << 3 | lane } else { i32::MAX };
        }
        ranks
    }

    #[inline(always)]
    fn descend<L: Lanes>(&self, side: &Side, flip: u32, best: &mut Hit) -> Option<()> {
        // For each level down to the present one, the children that are still to be visited.
        let mut waiting = [[i32::MAX; LANES]; MAX_LEVELS];
        let (mut level, mut index) = (self.height - 1, 0);
        loop {
            let record = self.database.boxes.get(self.levels[level % MAX_LEVELS].first + index)?;
            if level == 0 {
                self.scan_leaves::<L>(record, index, side, flip, best);
            } else {
                waiting[level % MAX_LEVELS] = self.ranked::<L>(record, level, index, side);
            }
            loop {
                let next = least(&waiting[level % MAX_LEVELS]);
                if next >> 3 <= best.cost {
                    let ranks = &mut waiting[level % MAX_LEVELS];
                    ranks.iter_mut().for_each(|rank| *rank = if *rank == next { i32::MAX } else { *rank });
                    (level, index) = (level - 1, LANES * index + next as usize % LANES);
                    break;
                }
                (level, index) = (level + 1, index / LANES);
                if level == self.height {
                    return Some(());
                }
            }
        }
    }

    /// The leaves under one box of the lowest level. They lie side by side, so sorting them would save little.
    #[inline(always)]
    fn scan_leaves<L: Lanes>(
        &self,
        record: &BoxRecord,
        index: usize,
        side: &Side,
        flip: u32,
        best: &mut Hit,
    ) -> Option<()> {
        const BLOCKS: usize = LEAF_ROWS / LANES;
        let (costs, pairs) = (box_costs::<L>(record, side), pair_count(self.database.dimensions.len()));
        let children = (self.group.leaves as usize).saturating_sub(LANES * index).min(LANES);
        let mut near = u32::from(L::at_most(costs, best.cost)) & ((1 << children) - 1);
        let first_block = (self.group.first_leaf as usize + LANES * index) * BLOCKS;
        let points = self.database.points.get(first_block * pairs..)?;
        while near != 0 {
            let block = near.trailing_zeros() as usize * BLOCKS;
            near &= near - 1;
            points.get(near.trailing_zeros() as usize % LANES * BLOCKS * pairs).map(prefetch);
            let (first, second) = points.get(block * pairs..(block + BLOCKS) * pairs)?.split_at(pairs);
            let mut sums = [L::no_sums(); BLOCKS];
            add_points::<L>(
                &mut sums,
                [first.get(..BOX_PAIRS)?, second.get(..BOX_PAIRS)?],
                &side[..BOX_PAIRS],
            );
            if L::at_most(sums[0], best.cost) | L::at_most(sums[1], best.cost) == 0 {
                continue;
            }
            add_points::<L>(&mut sums, [&first[BOX_PAIRS..], &second[BOX_PAIRS..]], &side[BOX_PAIRS..]);
            for (block, sums) in (first_block + block..).zip(sums) {
                if L::at_most(sums, best.cost) != 0 {
                    self.consider(block, L::to_array(sums), flip, best);
                }
            }
            near &= u32::from(L::at_most(costs, best.cost));
        }
        Some(())
    }

    #[inline(never)]
    fn consider(&self, block: usize, costs: [i32; LANES], flip: u32, best: &mut Hit) {
        for (stored, cost) in self.database.rows.iter().skip(LANES * block).zip(costs) {
            let hit = Hit { cost, row: stored.0 ^ flip };
            if hit < *best && !self.filter.avoids(hit.row) {
                *best = hit;
            }
        }
    }
}

#[inline(always)]
fn add_points<L: Lanes>(sums: &mut [L::Sums; 2], [first, second]: [&[PointPair]; 2], side: &[[i16; 2]]) {
    for ((first, second), &query) in first.iter().zip(second).zip(side) {
        *sums = [L::add_points(sums[0], first, query), L::add_points(sums[1], second, query)];
    }
}
