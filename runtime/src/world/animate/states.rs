//! Reading and setting where a character is in its graph.

use core::cell::Cell;

use sinew_formats::records::{GraphTables, NO_INDEX, NodeKind, NodeRecord};

use crate::error::{Error, Result, check_index};
use crate::graph::notices::note_entry;
use crate::graph::state::{Clock, Switch};
use crate::graph::{Move, matching};
use crate::world::{Change, CharacterId, FeatureIndex, World};

/// Where a state machine or a select node stands.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct CurrentState {
    /// See [`Graph::state_names`](crate::Graph::state_names).
    pub state: usize,
    /// The state that is fading out. Inertialization has none.
    pub previous: Option<usize>,
    /// The weight of `state` against `previous`, from 0 to 1.
    pub weight: f32,
    /// Seconds since `state` was entered, as its node's `speed` counts them.
    pub time: f32,
    /// Cycles played since then. A clip that plays once stops at 1.
    pub progress: f32,
}

/// How a machine or a select node came to its state.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct TakenTransition<'a> {
    /// The state that it leaves. There is none if the host or a select node chose the state, once that fade is over.
    pub from: Option<usize>,
    /// The state that it leads to. Transitions of no duration may have led on from there.
    pub to: usize,
    /// Its condition, as the rig file has it.
    pub condition: &'a str,
    /// The seconds of its fade.
    pub duration: f32,
    /// How long ago it was taken, as its node's `speed` counts seconds.
    pub seconds_ago: f64,
}

impl<'a> World<'a> {
    /// The transition that a machine or a select node last took. There is none while it is in the state that it started
    /// in, or plays no part.
    /// # Errors
    /// As [`state`](Self::state).
    pub fn last_transition(&self, id: CharacterId, node: usize) -> Result<Option<TakenTransition<'a>>> {
        let Some(now) = self.state(id, node)? else { return Ok(None) };
        let ((graph, state), names) =
            (self.graph_state(id.place())?, self.core.crowds[id.crowd()].source.graph());
        let switch = &state.switches[usize::from(graph.nodes[node].detail)];
        let (index, states) = (usize::from(switch.transition), graph.nodes[node].items.of(graph.states));
        let from = states.iter().position(|state| state.transitions.range().contains(&index));
        Ok(graph.transitions.get(index).zip(names).map(|(record, names)| TakenTransition {
            from: from.or(now.previous),
            to: from.map_or(now.state, |_| record.target.into()),
            condition: names.text(record.text),
            duration: record.blend.duration,
            seconds_ago: switch.readings.time.abs(),
        }))
    }

    /// The state of the machine or select node that [`Graph::find_node`](crate::Graph::find_node)
    /// calls `node`, or `None` if that played no part in the last advance.
    /// # Errors
    /// If `id` is stale, its crowd runs no graph, or `node` is neither a state machine nor a select node.
    pub fn state(&self, id: CharacterId, node: usize) -> Result<Option<CurrentState>> {
        let (graph, state) = self.graph_state(self.core.place(id)?)?;
        let record = Some(node_of(graph, node)?).filter(|record| record.is_switch());
        let switch = record.and_then(|record| state.switches.get(usize::from(record.detail)));
        let switch = switch.ok_or(Error::Invalid("the node is neither a state machine nor a select node"))?;
        Ok((switch.stamp == state.header.stamp()).then(|| CurrentState {
            state: switch.current.into(),
            previous: (switch.previous != NO_INDEX).then_some(switch.previous.into()),
            weight: switch.weight(graph),
            time: switch.readings.time.abs() as f32,
            progress: switch.readings.progress as f32,
        }))
    }

    /// Sends a state machine to a state whatever its conditions say, with the machine's own blend. One
    /// that isn't playing starts there, provided that it plays in the next advance.
    /// # Errors
    /// If `id` is stale, its crowd runs no graph, `node` isn't a state machine, or there is no such state.
    pub fn set_state(&mut self, id: CharacterId, node: usize, target: usize) -> Result {
        let place = self.changing(id, Change::GRAPH)?;
        let (graph, state) = self.graph_state_mut(place)?;
        let record = node_of(graph, node)?;
        if record.kind != NodeKind::Machine as u8 {
            return Err(Error::Invalid("the node isn't a state machine"));
        }
        check_index("state", target, record.items.len as usize)?;
        let (index, target, stamp) = (usize::from(record.detail), target as u16, state.header.stamp());
        let switch = &mut state.switches[index];
        if switch.stamp != stamp || state.header.tick == 0 {
            *switch = Switch { stamp, ..Switch::entering(target) };
        } else if switch.current != target {
            let chosen = Move { target, transition: graph.switches[index].default as u16 };
            switch.begin(chosen, graph, record.items.of(graph.states), state.clocks);
            note_entry(record, Cell::from_mut(state.values).as_slice_of_cells());
        }
        Ok(())
    }

    /// Seeks every clip under `node`, which is 0 for the whole graph, to `phase` of its cycle, from
    /// 0 to 1. It shows in the next pose, also in a state that the next advance enters. No event fires and the
    /// root doesn't move. Clips that aren't playing in the next advance start as usual when they are needed.
    /// # Errors
    /// If `id` is stale, its crowd runs no graph, there is no such node, or `phase` is outside 0 to 1.
    pub fn set_phase(&mut self, id: CharacterId, node: usize, phase: f64) -> Result {
        let place = self.changing(id, Change::of(FeatureIndex::animation))?;
        let (graph, mut state) = self.graph_state_mut(place)?;
        let end = node_of(graph, node)?.end.into();
        if !(0.0..=1.0).contains(&phase) {
            return Err(Error::Invalid("a phase must be from 0 to 1"));
        }
        let clips = graph.nodes[node..end].iter().filter(|node| node.kind == NodeKind::Clip as u8);
        for index in clips.map(|node| usize::from(graph.players[usize::from(node.detail)].clock)) {
            if let (Some(record), Some(clock)) = (graph.clocks.get(index), state.clocks.get_mut(index)) {
                *clock = Clock {
                    position: phase * f64::from(record.steps),
                    motion: Clock::SOUGHT,
                    stamp: state.header.stamp(),
                };
            }
        }
        matching::seek(graph, &mut state, node..end, phase);
        state.header.commands_are_stale = 1;
        self.features.animation.echoes.clear(id.place());
        Ok(())
    }
}

fn node_of<'g>(graph: &GraphTables<'g>, index: usize) -> Result<&'g NodeRecord> {
    check_index("node", index, graph.nodes.len())?;
    Ok(&graph.nodes[index])
}
