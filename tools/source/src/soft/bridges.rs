//! Joins the parts of a lattice that share no face, such as a wheel that doesn't touch its axle.

use std::collections::{BTreeSet, HashMap, VecDeque};

use glam::IVec3;

use super::lattice::{Grid, SIDES};

/// The empty cells that join all of `cells` by short ways.
pub(super) fn find(grid: &Grid, cells: &BTreeSet<[i32; 3]>) -> Vec<[i32; 3]> {
    let Some(&first) = cells.first() else { return Vec::new() };
    // A search by breadth, in which a step onto one of `cells` is free. Each cell remembers where it was reached from.
    let mut from: HashMap<[i32; 3], Option<[i32; 3]>> = HashMap::from([(first, None)]);
    let (mut waiting, mut bridges, mut reached) = (VecDeque::from([first]), Vec::new(), 0);
    while let Some(at) = waiting.pop_front().filter(|_| reached < cells.len()) {
        if cells.contains(&at) {
            reached += 1;
            let mut back = from.insert(at, None).flatten();
            while let Some(empty) = back.filter(|it| !cells.contains(it)) {
                back = from.insert(empty, None).flatten();
                bridges.extend(back.map(|_| empty));
            }
        }
        for next in SIDES
            .map(|side| IVec3::from(at) + side)
            .into_iter()
            .filter(|&it| grid.holds(it))
            .map(<[i32; 3]>::from)
        {
            if let std::collections::hash_map::Entry::Vacant(free) = from.entry(next) {
                free.insert(Some(at));
                if cells.contains(&next) { waiting.push_front(next) } else { waiting.push_back(next) }
            }
        }
    }
    bridges
}
