//! Carrying a character's state over to another graph, wherever the names match.

use sinew_formats::Graph;
use sinew_formats::records::{GraphTables, NodeRecord, StopRecord};

use super::state::{Clock, State, StateView, Switch};
use super::steering::{self, Steering};

/// `to` starts as a new character's state. Cross-fades end, and what has no match starts afresh.
pub(crate) fn migrate(old: &Graph, from: StateView, new: &Graph, to: State) {
    to.header.tick = from.header.tick;
    parameters(old, from.values, new, to.values);
    for (index, (record, clock)) in new.tables().clocks.iter().zip(&mut *to.clocks).enumerate() {
        let records = old.tables().clocks;
        let found = find(records.len(), index, |at| records[at].key == record.key);
        if let Some((was, old_clock)) = found.and_then(|at| Some((records[at], from.clocks.get(at)?))) {
            let position = old_clock.position * (f64::from(record.steps) / f64::from(was.steps));
            *clock = Clock { position, ..*old_clock };
        }
    }
    steering(old, from.steering, new, to.steering);
    for (index, node) in new.tables().nodes.iter().enumerate().filter(|(_, node)| node.is_switch()) {
        let place = to.switches.get_mut(usize::from(node.detail));
        if let (Some(switch), Some(place)) = (switch(old, from.switches, new, index, node), place) {
            *place = switch;
            // It has been reported already.
            to.values
                .get_mut(usize::from(node.reported).wrapping_sub(1))
                .into_iter()
                .for_each(|it| *it = f32::from(switch.current) + 1.0);
        }
    }
}

/// The gait's warp, and the mark of each stop whose clock is still there.
fn steering(old: &Graph, from: &[u64], new: &Graph, to: &mut [u64]) -> Option<()> {
    let (old, new) = (old.tables(), new.tables());
    let Steering { marks, gait, .. } = Steering::new(new, to)?;
    if let Some(gait) = gait.filter(|_| !old.gait_warps.is_empty()) {
        *gait = *steering::gait(from)?;
    }
    let key =
        |graph: &GraphTables, stop: &StopRecord| graph.clocks.get(usize::from(stop.clock)).map(|it| it.key);
    for (mark, stop) in marks.iter_mut().zip(new.stops) {
        let found = old.stops.iter().position(|it| key(old, it) == key(new, stop));
        *mark = found.and_then(|index| steering::mark(old, from, index)).copied().unwrap_or(*mark);
    }
    Some(())
}

fn parameters(old: &Graph, from: &[f32], new: &Graph, to: &mut [f32]) {
    let records = old.tables().parameters;
    for (index, record) in new.tables().parameters.iter().enumerate() {
        let matches = |at: usize| {
            records[at].kind == record.kind && old.text(records[at].name) == new.text(record.name)
        };
        let Some(at) = find(records.len(), index, matches) else { continue };
        let (old_goal, goal) = (usize::from(records[at].goal), usize::from(record.goal));
        let velocity = (old_goal != at && goal != index).then_some((old_goal + 1, goal + 1));
        for (source, target) in [(at, index), (old_goal, goal)].into_iter().chain(velocity) {
            if let (Some(value), Some(place)) = (from.get(source), to.get_mut(target)) {
                *place = *value;
            }
        }
    }
}

fn switch(old: &Graph, from: &[Switch], new: &Graph, index: usize, node: &NodeRecord) -> Option<Switch> {
    let key = |graph: &Graph, node: &NodeRecord| {
        graph
            .tables()
            .switches
            .get(usize::from(node.detail))
            .filter(|_| node.is_switch())
            .map(|switch| switch.key)
    };
    let nodes = old.tables().nodes;
    let at = find(nodes.len(), index, |at| key(old, &nodes[at]) == key(new, node))?;
    let was = *from.get(usize::from(nodes[at].detail))?;
    let entered =
        Switch::entering(new.find_state(index, old.state_names(at).nth(was.current.into())?)? as u16);
    Some(Switch { stamp: was.stamp, readings: was.readings, ..entered })
}

/// Most things keep their place from one bake to the next, so the search starts at `likely`.
fn find(count: usize, likely: usize, matches: impl Fn(usize) -> bool) -> Option<usize> {
    (likely..count).chain(0..likely.min(count)).find(|&at| matches(at))
}
