//! Sorts rows into leaves, and bounds those by trees of boxes with eight children each.

use sinew_formats::records::matching::{
    BOX_PAIRS, BoxRecord, GroupRecord, LEAF_ROWS, PointPair, RowSlot, StoredRow, pair_count,
};
use sinew_formats::records::{LANES, NONE};

use super::runs::RowKind;

const BOUNDED: usize = 2 * BOX_PAIRS;

#[derive(Clone)]
pub(super) struct Point {
    pub kind: RowKind,
    /// As a [`StoredRow`] has it.
    pub id: u32,
    pub components: Vec<u8>,
}

impl Point {
    fn component(&self, index: usize) -> u8 {
        self.components.get(index).copied().unwrap_or(0)
    }
}

/// The least and the most of each component.
type Bounds = [[u8; 2]; BOUNDED];

/// A tree for each set of tags.
#[derive(Default)]
pub(super) struct Forest {
    pub groups: Vec<GroupRecord>,
    pub points: Vec<PointPair>,
    pub boxes: Vec<BoxRecord>,
    pub rows: Vec<StoredRow>,
    pub slots: Vec<RowSlot>,
}

impl Forest {
    pub fn new(mut points: Vec<Point>) -> Self {
        let mut forest = Self { slots: vec![RowSlot(0); points.len()], ..Self::default() };
        points.sort_by_key(|point| point.kind);
        for group in points.chunk_by_mut(|a, b| a.kind == b.kind) {
            let RowKind { can_land, tags } = group[0].kind;
            let (first_leaf, leaves) =
                ((forest.rows.len() / LEAF_ROWS) as u32, group.len().div_ceil(LEAF_ROWS) as u32);
            let first_box: u32 = if can_land { forest.boxes.len() as u32 } else { NONE };
            forest.groups.push(GroupRecord { first_leaf, leaves, first_box, tags });
            if can_land {
                arrange(group);
                forest.add_tree(group);
            }
            group.chunks(LEAF_ROWS).for_each(|leaf| forest.add_leaf(leaf));
        }
        forest
    }

    fn add_leaf(&mut self, leaf: &[Point]) {
        let padded: Vec<&Point> = (0..LEAF_ROWS).map(|slot| &leaf[slot.min(leaf.len() - 1)]).collect();
        for point in &padded {
            self.slots[point.id as usize / 2] = RowSlot(self.rows.len() as u32);
            self.rows.push(StoredRow(point.id));
        }
        for block in padded.chunks(LANES) {
            let pair = |pair: usize| {
                PointPair(std::array::from_fn(|lane| [0, 1].map(|it| block[lane].component(2 * pair + it))))
            };
            self.points.extend((0..pair_count(leaf[0].components.len())).map(pair));
        }
    }

    fn add_tree(&mut self, points: &[Point]) {
        let of_point = |point: &Point| std::array::from_fn(|index| [point.component(index); 2]);
        let mut level: Vec<Bounds> =
            points.chunks(LEAF_ROWS).map(|leaf| union(leaf.iter().map(of_point))).collect();
        loop {
            self.boxes.extend(level.chunks(LANES).map(|children| {
                let corner = |pair: usize, end: usize| {
                    PointPair(std::array::from_fn(|lane| {
                        [0, 1].map(|it| children.get(lane).map_or(0, |child| child[2 * pair + it][end]))
                    }))
                };
                BoxRecord(std::array::from_fn(|pair| [corner(pair, 0), corner(pair, 1)]))
            }));
            level = level.chunks(LANES).map(|children| union(children.iter().copied())).collect();
            if level.len() == 1 {
                return;
            }
        }
    }
}

fn union(all: impl Iterator<Item = Bounds>) -> Bounds {
    all.fold([[u8::MAX, 0]; BOUNDED], |a, b| {
        std::array::from_fn(|at| [a[at][0].min(b[at][0]), a[at][1].max(b[at][1])])
    })
}

/// Halves the points along their widest component, again and again. Each cut falls between two children of a box.
fn arrange(points: &mut [Point]) {
    if points.len() <= LEAF_ROWS {
        return;
    }
    let child: usize = std::iter::successors(Some(LEAF_ROWS), |rows| Some(rows * LANES))
        .find(|rows| rows * LANES >= points.len())
        .unwrap_or(LEAF_ROWS);
    let spread = |index: usize| {
        let (sum, squares) = points
            .iter()
            .map(|it| u128::from(it.component(index)))
            .fold((0, 0), |(a, b), it| (a + it, b + it * it));
        squares * points.len() as u128 - sum * sum
    };
    let widest: usize = (0..BOUNDED).max_by_key(|&index| spread(index)).unwrap_or(0);
    points.sort_by_key(|point| point.component(widest));
    let (first, second) = points.split_at_mut(points.len().div_ceil(child) / 2 * child);
    rayon::join(|| arrange(first), || arrange(second));
}
