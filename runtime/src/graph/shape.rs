//! What a world works out about a graph once, when it is made.

use sinew_formats::records::{BlendMode, GraphTables, MAX_GRAPH_DEPTH, NO_INDEX, NodeKind};

#[derive(Clone, Copy, Default)]
pub(crate) struct Shape {
    /// The most machines, slots, matchers and gates that can play at once. Each can have an inertialization of its own.
    pub(crate) branches: usize,
    /// The most commands of one pose, without those that inertialize it.
    pub(crate) commands: usize,
    /// The most poses that those hold at once.
    pub(crate) poses: usize,
    /// Whether nothing in it can change within a step: it has no machine, gate, port, matcher, warp or smoothed parameter.
    pub(crate) is_steady: bool,
    /// Whether it has slots or pose inputs.
    pub(crate) has_ports: bool,
    /// Whether it has matching nodes, and whether it has warped gaits or stops.
    pub(crate) matches: bool,
    pub(crate) warps: bool,
    pub(crate) has_speeds: bool,
    pub(crate) has_dead_blends: bool,
}

impl Shape {
    pub(crate) fn of(graph: &GraphTables) -> Self {
        let branches = if graph.record.inertializes != 0 { branches(graph, 0) } else { 0 };
        // A machine that shares a sum with others makes its own pose, which takes a command and a place.
        let apart = machines_apart(graph, 0, false).min(branches);
        let has_ports = !(graph.slots.is_empty() && graph.pose_inputs.is_empty());
        let (matches, warps) =
            (!graph.matching.matchers.is_empty(), !(graph.gait_warps.is_empty() && graph.stops.is_empty()));
        Self {
            branches,
            matches,
            warps,
            commands: usize::from(graph.record.commands) + apart,
            poses: usize::from(graph.record.poses) + apart.min(MAX_GRAPH_DEPTH),
            has_ports,
            is_steady: !has_ports
                && graph.switches.is_empty()
                && graph.gates.is_empty()
                && !(matches || warps)
                && graph.record.smoothed.len == 0,
            has_speeds: graph.nodes.iter().any(|node| node.kind == NodeKind::Speed as u8),
            has_dead_blends: graph.transitions.iter().any(|it| it.blend.mode == BlendMode::Dead as u8),
        }
    }
}

fn branches(graph: &GraphTables, index: usize) -> usize {
    let Some(node) = graph.nodes.get(index) else { return 0 };
    // The three largest counts among its inputs, and their sum.
    let (mut largest, mut sum) = ([0; 3], 0);
    for mut count in graph.children(index).map(|child| branches(graph, child)) {
        sum += count;
        largest.iter_mut().for_each(|kept| (*kept, count) = (count.max(*kept), count.min(*kept)));
    }
    match NodeKind::from_code(node.kind) {
        Some(NodeKind::Select | NodeKind::Machine) => 1 + largest[0] + largest[1],
        Some(NodeKind::Slot | NodeKind::Match) => 1,
        Some(NodeKind::Line | NodeKind::Plane) => largest.iter().sum(),
        Some(NodeKind::Mirror) => sum + usize::from(node.detail != NO_INDEX),
        Some(NodeKind::Layers) => {
            sum + node.items.of(graph.layers).iter().filter(|layer| layer.gate != NO_INDEX).count()
        }
        _ => sum,
    }
}

/// How many machines from `index` down can be one of several terms of a sum, as it can if it `shares`.
fn machines_apart(graph: &GraphTables, index: usize, shares: bool) -> usize {
    let Some(node) = graph.nodes.get(index) else { return 0 };
    let inputs_share = match NodeKind::from_code(node.kind) {
        Some(NodeKind::Layers) => false,
        Some(NodeKind::Speed | NodeKind::Mirror) => shares,
        _ => true,
    };
    let within: usize = graph.children(index).map(|child| machines_apart(graph, child, inputs_share)).sum();
    within + usize::from(shares && node.is_switch())
}
