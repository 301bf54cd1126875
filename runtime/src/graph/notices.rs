//! What a graph tells the game beside its clips' events: states that are entered and left, and slots' clips that end.
//!
//! A machine that reports keeps one value: 0, or one more than the state that it last reported. It is negated when a
//! state is entered, which may be the same one again.

use core::cell::Cell;

use sinew_formats::records::{GraphTables, NodeRecord};

use super::state::State;

/// The most ends that one slot reports at once. A host that plays more clips between two advances loses the first.
const MOST_ENDS: u32 = 32;

#[derive(Clone, Copy)]
pub(crate) enum Notice {
    Enter { node: u16, state: u16 },
    Leave { node: u16, state: u16 },
    End { slot: u16, ticket: u32, is_finished: bool },
}

/// The machine `node` has entered a state.
#[inline]
pub(crate) fn note_entry(node: &NodeRecord, values: &[Cell<f32>]) {
    if let Some(reported) = values.get(usize::from(node.reported).wrapping_sub(1)) {
        reported.set(-reported.get().abs());
    }
}

/// Gives `tell` what has happened since it was last called. States are left from the inside out, and then entered.
#[inline(never)]
pub(crate) fn take(graph: &GraphTables, state: State, tell: &mut dyn FnMut(Notice)) {
    for (index, slot) in (0..).zip(state.slots) {
        for back in (0..slot.ended.wrapping_sub(slot.reported).min(MOST_ENDS)).rev() {
            let (ticket, is_finished) = (slot.ended.wrapping_sub(back), slot.finished >> back & 1 == 1);
            tell(Notice::End { slot: index, ticket, is_finished });
        }
        slot.reported = slot.ended;
    }
    let reporters = graph.reporters.iter().filter_map(|reporter| {
        let node = graph.nodes.get(usize::from(reporter.0))?;
        let switch = state.switches.get(usize::from(node.detail))?;
        let now = if switch.stamp == state.header.stamp() { f32::from(switch.current) + 1.0 } else { 0.0 };
        Some((
            reporter.0,
            usize::from(node.reported).checked_sub(1).filter(|&at| at < graph.record.values.into())?,
            now,
        ))
    });
    for (node, value, now) in reporters.clone().rev() {
        if state.values[value] != now && state.values[value] != 0.0 {
            tell(Notice::Leave { node, state: (state.values[value].abs() - 1.0) as u16 });
        }
    }
    for (node, value, now) in reporters {
        if core::mem::replace(&mut state.values[value], now) != now && now != 0.0 {
            tell(Notice::Enter { node, state: (now - 1.0) as u16 });
        }
    }
}
