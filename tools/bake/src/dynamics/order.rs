//! Which of a simulation's points lie together, and which of its links can be solved at once. Neither changes a result.

use std::collections::HashSet;

use glam::DVec3;
use sinew_formats::records::LANES;
use sinew_formats::records::dynamics::{LinkRecord, LinkRun, PointIndex};
use sinew_source::dynamics::Simulation;

/// The free points, so that each eight lie close together at their rest `places`, and then the pins.
pub(super) fn points(simulation: &Simulation, places: &[DVec3]) -> Vec<PointIndex> {
    let (mut free, pins): (Vec<usize>, Vec<usize>) =
        (0..places.len()).partition(|&point| !simulation.points[point].pinned);
    halve(&mut free, places);
    free.into_iter().chain(pins).map(|point| PointIndex(point as u16)).collect()
}

/// Cuts across the longest side of the points' box, at a multiple of eight, and then each part again.
pub(super) fn halve(points: &mut [usize], places: &[DVec3]) {
    if points.len() <= LANES {
        return;
    }
    let all = || points.iter().map(|&point| places[point]);
    let axis: usize =
        (all().fold(DVec3::MIN, DVec3::max) - all().fold(DVec3::MAX, DVec3::min)).max_position();
    points.sort_by(|&a, &b| places[a][axis].total_cmp(&places[b][axis]));
    let (low, high) = points.split_at_mut(points.len().div_ceil(2 * LANES) * LANES);
    halve(low, places);
    halve(high, places);
}

/// For each link, the run that starts there.
pub(super) fn link_runs(links: &[LinkRecord]) -> Vec<LinkRun> {
    let run = |first: usize| {
        let mut taken: HashSet<u16> = HashSet::new();
        let rest = links[first..].iter().take(LANES);
        LinkRun(rest.take_while(|link| link.points.iter().all(|&point| taken.insert(point))).count() as u8)
    };
    (0..links.len()).map(run).collect()
}
