//! Parameters that change by themselves: smoothed ones, and triggers.
//!
//! A trigger's value is the time that it has left, or negative once a transition has taken it.

use sinew_formats::ParameterKind;
use sinew_formats::records::{GraphTables, Operator, ParameterRecord, Term};

use super::expression::tame;

/// What the host's `value` is stored as.
#[inline]
pub(crate) fn stored(parameter: &ParameterRecord, value: f32) -> f32 {
    match parameter.kind() {
        ParameterKind::Trigger if value != 0.0 => parameter.hold.max(f32::MIN_POSITIVE),
        _ => value,
    }
}

/// Moves each smoothed parameter along a critically damped spring. The solution is exact, so the
/// size of the steps doesn't matter. With `snap`, they arrive at once.
#[inline]
pub(super) fn smooth(graph: &GraphTables, values: &mut [f32], seconds: f32, snap: bool) {
    for upkeep in graph.record.smoothed.of(graph.upkeep) {
        let goal = usize::from(upkeep.goal);
        let Ok([value, goal, velocity]) = values.get_disjoint_mut([upkeep.parameter.into(), goal, goal + 1])
        else {
            continue;
        };
        let (offset, frequency) = (tame(*value - *goal), upkeep.frequency);
        // Arriving exactly lets a blend space stop sampling the clips that it has left.
        let near = 1e-4 * (1.0 + goal.abs());
        if snap || (offset.abs() < near && velocity.abs() <= near * frequency) {
            (*value, *velocity) = (*goal, 0.0);
        } else if seconds > 0.0 {
            let decay = libm::expf(-frequency * seconds);
            let drift = tame((*velocity + frequency * offset) * seconds);
            *value = *goal + (offset + drift) * decay;
            *velocity = tame((*velocity - frequency * drift) * decay);
        }
    }
}

/// Marks the triggers that `condition` names as taken. Other machines still see them in this update.
pub(super) fn spend_triggers(graph: &GraphTables, values: &mut [f32], condition: &Term) {
    for step in condition.steps(graph.terms).iter().filter(|step| step.operator == Operator::Trigger as u16) {
        if let Some(value) = values.get_mut(step.argument as usize).filter(|value| **value > 0.0) {
            *value = -1.0;
        }
    }
}

#[inline]
pub(super) fn expire_triggers(graph: &GraphTables, values: &mut [f32], seconds: f32) {
    for upkeep in graph.record.triggers.of(graph.upkeep) {
        if let Some(value) = values.get_mut(usize::from(upkeep.parameter)) {
            let left = *value - seconds;
            *value = if left > f32::MIN_POSITIVE { left } else { 0.0 };
        }
    }
}
