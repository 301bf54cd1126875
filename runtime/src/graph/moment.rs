//! Finding the moment within a segment at which a transition opens.
//!
//! A condition can change only when one of its comparisons does. Between two seams of a cycle all
//! that they compare moves one way, so bisection finds each change, however short the window is.

use core::cell::Cell;

use sinew_formats::records::{GraphTables, NodeKind, NodeRecord, Operator, Term, TransitionRecord};

use super::expression::Scope;
use super::progress::{Course, Watched};
use super::state::{State, Switch};
use super::{Scratch, parameters};

/// In seconds. A moment is given this much late, so that the clocks have surely reached it.
const PRECISION: f64 = 1e-9;
/// The most seams and changes that are looked at in one segment.
const MOST_PIECES: usize = 16;

/// One machine or select node over one segment.
struct Search<'s> {
    graph: &'s GraphTables<'s>,
    node: &'s NodeRecord,
    switch: &'s Switch,
    transitions: &'s [TransitionRecord],
    course: &'s Course,
    /// The parameters at the start, and room for those of a later time.
    values: &'s [f32],
    later_values: &'s mut [f32],
}

impl Scratch<'_> {
    /// The seconds from the start of the walk to the first moment at which one of the first `watched`
    /// machines would change its state, if that is within `seconds`.
    #[inline]
    pub(super) fn first_moment(
        &mut self,
        graph: &GraphTables,
        state: &State,
        watched: usize,
        seconds: f64,
        is_smoothing: bool,
    ) -> Option<f64> {
        let mut first = None;
        for Watched { node, course, is_entered, .. } in self.watched.get(..watched)? {
            let node = graph.nodes.get(usize::from(*node))?;
            let switch = state.switches.get(usize::from(node.detail))?;
            let current = node.items.of(graph.states).get(usize::from(switch.current))?;
            let transitions = current.transitions.of(graph.transitions);
            let changes = |expression: &Term| changes_by_itself(graph, expression, is_smoothing);
            let is_guarded = !transitions.is_empty() && switch.guard(graph, course.start_time()).is_some();
            if is_guarded
                || changes(&node.value)
                || transitions.iter().any(|it| it.exit_time > 0.0 || changes(&it.condition))
            {
                let (values, later_values) = (&*state.values, self.values.get_mut(..state.values.len())?);
                let mut search = Search { graph, node, switch, transitions, course, values, later_values };
                first = search.run(first.unwrap_or(seconds), *is_entered).or(first);
            }
        }
        first
    }
}

#[inline]
fn changes_by_itself(graph: &GraphTables, expression: &Term, is_smoothing: bool) -> bool {
    expression.steps(graph.terms).iter().any(|step| match Operator::from_code(step.operator) {
        Some(Operator::Time | Operator::Progress | Operator::Phase | Operator::Remaining) => true,
        Some(Operator::Parameter) if is_smoothing => {
            graph.parameters.get(step.argument as usize).is_some_and(|it| u32::from(it.goal) != step.argument)
        }
        _ => false,
    })
}

impl Search<'_> {
    /// A state that `is_entered` at the start, and could be left at once, lasts to the end of the step.
    #[inline(never)]
    fn run(&mut self, seconds: f64, is_entered: bool) -> Option<f64> {
        let (mut from, (mut is_open, mut outcomes)) = (0.0, self.look(0.0));
        if is_open && is_entered {
            return None;
        }
        for _ in 0..MOST_PIECES {
            if is_open {
                return Some(from + PRECISION);
            }
            let [before_seam, after_seam] = self.course.next_seam(from);
            let mut to = before_seam.min(seconds);
            if self.look(to).1 == outcomes {
                to = after_seam;
            } else {
                // Rounding ends it sooner for a step of centuries.
                for _ in 0..64 {
                    let middle = 0.5 * (from + to);
                    (from, to) = if self.look(middle).1 == outcomes { (middle, to) } else { (from, middle) };
                    if to - from < PRECISION {
                        break;
                    }
                }
            }
            if to > seconds {
                return None;
            }
            (from, (is_open, outcomes)) = (to, self.look(to));
        }
        None
    }

    /// Whether the state would be left after `seconds`, and a hash of all the comparisons that decide it.
    fn look(&mut self, seconds: f64) -> (bool, u64) {
        self.later_values.copy_from_slice(self.values);
        parameters::pass(self.graph, self.later_values, seconds as f32);
        let (readings, outcomes) = (self.course.at(seconds), Cell::new(0));
        let scope = Scope { readings: Some(&readings), ..Scope::of(self.graph, self.later_values) };
        if self.node.kind == NodeKind::Select as u8 {
            let selected = scope.selected(self.node);
            return (selected != self.switch.current, selected.into());
        }
        let note = |outcome: bool| {
            outcomes.set(3_u64.wrapping_mul(outcomes.get()).wrapping_add(outcome.into()));
            outcome
        };
        let (guard, mut is_open) = (self.switch.guard(self.graph, readings.time), false);
        for transition in self.transitions {
            let may_leave = note(readings.has_reached(transition.exit_time))
                & note(guard.is_none_or(|priority| transition.priority > priority));
            is_open |= may_leave && scope.trace(&transition.condition, |outcome| _ = note(outcome)) != 0.0;
        }
        (is_open, outcomes.get())
    }
}
