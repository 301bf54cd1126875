//! Parameters that change by themselves: smoothed ones, and triggers.
//!
//! A trigger's value is the time that it has left, or negative once a transition has taken it.

use core::cell::Cell;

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

/// Has the smoothed parameters arrive at once.
pub(super) fn snap(graph: &GraphTables, values: &mut [f32]) {
    each_spring(graph, values, |[value, goal, velocity], _| (*value, *velocity) = (*goal, 0.0));
}

/// Lets `seconds` pass. Each smoothed parameter moves along a critically damped spring. The solution is
/// exact, so the size of the steps doesn't matter.
#[inline]
pub(super) fn pass(graph: &GraphTables, values: &mut [f32], seconds: f32) {
    each_spring(graph, values, |spring, frequency| follow(spring, frequency, seconds));
    expire_triggers(graph, values, seconds);
}

/// If a smoothed parameter will move, writes each value's mean over the next `seconds`, and says so.
#[inline]
pub(super) fn mean(graph: &GraphTables, values: &mut [f32], seconds: f32, means: &mut [f32]) -> bool {
    let mut moves = false;
    each_spring(graph, values, |[value, goal, velocity], _| moves |= *value != *goal || *velocity != 0.0);
    let Some(means) = means.get_mut(..values.len()).filter(|_| moves && seconds > 0.0) else { return false };
    means.copy_from_slice(values);
    each_spring(graph, means, |[value, goal, velocity], frequency| {
        let (offset, turn) = (f64::from(tame(*value - *goal)), f64::from(frequency * seconds));
        // The means of exp(-x) and of x exp(-x) / turn, for x from 0 to `turn`.
        let (plain, weighted) = match turn {
            ..1e-4 => (1.0 - 0.5 * turn, 0.5 - turn / 3.0),
            _ => {
                let decay = libm::exp(-turn);
                ((1.0 - decay) / turn, ((1.0 - decay) / turn - decay) / turn)
            }
        };
        let drift = f64::from(*velocity * seconds) + offset * turn;
        *value = *goal + tame((offset * plain + drift * weighted) as f32);
    });
    true
}

/// Gives `visit` each smoothed parameter's value, goal and velocity, and its spring's frequency.
#[inline(always)]
fn each_spring(graph: &GraphTables, values: &mut [f32], mut visit: impl FnMut([&mut f32; 3], f32)) {
    for upkeep in graph.record.smoothed.of(graph.upkeep) {
        let goal = usize::from(upkeep.goal);
        if let Ok(spring) = values.get_disjoint_mut([upkeep.parameter.into(), goal, goal + 1]) {
            visit(spring, upkeep.frequency);
        }
    }
}

#[inline(always)]
fn follow([value, goal, velocity]: [&mut f32; 3], frequency: f32, seconds: f32) {
    let offset = tame(*value - *goal);
    // Arriving exactly lets a blend space stop sampling the clips that it has left.
    let near = 1e-4 * (1.0 + goal.abs());
    if seconds > 0.0 && offset.abs() < near && velocity.abs() <= near * frequency {
        (*value, *velocity) = (*goal, 0.0);
    } else if seconds > 0.0 {
        let decay = libm::expf(-frequency * seconds);
        let drift = tame((*velocity + frequency * offset) * seconds);
        *value = *goal + (offset + drift) * decay;
        *velocity = tame((*velocity - frequency * drift) * decay);
    }
}

/// Marks the triggers that `condition` names as taken. Other machines still see them in this update.
pub(super) fn spend_triggers(graph: &GraphTables, values: &[Cell<f32>], condition: &Term) {
    for step in condition.steps(graph.terms).iter().filter(|step| step.operator == Operator::Trigger as u16) {
        if let Some(value) = values.get(step.argument as usize).filter(|value| value.get() > 0.0) {
            value.set(-1.0);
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
