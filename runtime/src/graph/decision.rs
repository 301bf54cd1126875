//! What a debugger can learn of one segment of an update: the values by which transitions were decided.

use alloc::vec::Vec;

use sinew_formats::records::{GraphTables, NO_INDEX, NodeKind, Term, TransitionRecord};

use super::expression::Scope;
use super::state::{State, StateView, Switch};
use super::{Cue, parameters};

/// A character's graph at one moment.
#[doc(hidden)]
#[derive(Clone)]
pub struct GraphMoment<'a> {
    graph: &'a GraphTables<'a>,
    words: Vec<u64>,
}

/// Which of a transition's requirements are met.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Openness {
    pub has_reached_exit_time: bool,
    /// No running transition forbids it.
    pub is_unguarded: bool,
    pub holds: bool,
}

impl<'a> GraphMoment<'a> {
    pub(crate) fn new(graph: &'a GraphTables<'a>, words: &[u64]) -> Self {
        let mut words = words.to_vec();
        if let Some(state) = State::new(graph, &mut words).filter(|state| state.header.tick == 0) {
            parameters::snap(graph, state.values);
        }
        Self { graph, words }
    }

    /// That of a machine or a select node which played in the latest walk.
    fn switch(&self, node: usize) -> Option<Switch> {
        let (state, node) = (StateView::new(self.graph, &self.words)?, self.graph.nodes.get(node)?);
        state
            .switches
            .get(usize::from(node.detail))
            .copied()
            .filter(|it| node.is_switch() && it.stamp == state.header.stamp())
    }

    /// A playing node's state, and the seconds since it was entered.
    pub fn state(&self, node: usize) -> Option<(usize, f64)> {
        self.switch(node).map(|switch| (switch.current.into(), switch.readings.time.abs()))
    }

    /// Whether the host has just sent the machine to its state.
    pub fn was_sent(&self, node: usize) -> bool {
        let record = &self.graph.nodes[node];
        self.switch(node).is_some_and(|switch| {
            record.kind == NodeKind::Machine as u8
                && switch.readings.time == 0.0
                && switch.transition != NO_INDEX
                && u32::from(switch.transition) == self.graph.switches[usize::from(record.detail)].default
        })
    }

    /// As `node` sees it. One that isn't playing reads as it will on entry.
    pub fn evaluate(&self, node: usize, expression: &Term) -> f32 {
        let readings = self.switch(node).unwrap_or(Switch::entering(0)).readings;
        let mut values =
            StateView::new(self.graph, &self.words).map_or(Vec::new(), |state| state.values.to_vec());
        Scope { readings: Some(&readings), ..Scope::of(self.graph, &mut values) }.evaluate(expression)
    }

    /// For a transition of the machine `node`.
    pub fn openness(&self, node: usize, transition: &TransitionRecord) -> Openness {
        let switch = self.switch(node).unwrap_or(Switch::entering(0));
        Openness {
            has_reached_exit_time: switch.readings.has_reached(transition.exit_time),
            is_unguarded: switch
                .guard(self.graph, switch.readings.time)
                .is_none_or(|it| transition.priority > it),
            holds: self.evaluate(node, &transition.condition) != 0.0,
        }
    }
}

/// Each node's weight in the pose of `cues`. Masks don't lessen it.
pub(crate) fn node_weights(graph: &GraphTables, cues: &[Cue]) -> Vec<f32> {
    // What shows, and what would if no layer covered it.
    let mut weights = alloc::vec![[0.0_f32; 2]; graph.nodes.len()];
    for cue in cues.iter().filter(|cue| cue.is_clip()) {
        if let Some([shown, pull]) = weights.get_mut(usize::from(cue.node)) {
            (*shown, *pull) = (*shown + cue.playing.weight, *pull + cue.path.pull);
        }
    }
    for (index, node) in graph.nodes.iter().enumerate().rev() {
        let is_stack = node.kind == NodeKind::Layers as u8;
        let [shown, pull] =
            graph.children(index).map(|child| weights[child]).fold(weights[index], |sum, child| {
                [sum[0] + child[0], if is_stack { sum[1].max(child[1]) } else { sum[1] + child[1] }]
            });
        weights[index] = [shown.min(pull), pull];
    }
    weights.into_iter().map(|[shown, _]| shown.min(1.0)).collect()
}
