//! Evaluating expressions.

use core::cell::Cell;

use sinew_formats::records::{GraphTables, MAX_EXPRESSION_STACK, NodeRecord, Operator, Term};

use super::progress::{Readings, reached};

/// What an expression can read.
#[derive(Clone, Copy)]
pub(super) struct Scope<'s> {
    pub(super) graph: &'s GraphTables<'s>,
    pub(super) values: &'s [Cell<f32>],
    /// Those of the state whose condition it is.
    pub(super) readings: Option<&'s Readings>,
    /// Whether a trigger that a transition has taken in this update counts as clear.
    pub(super) unspent_only: bool,
}

impl<'s> Scope<'s> {
    pub(super) fn of(graph: &'s GraphTables<'s>, values: &'s mut [f32]) -> Self {
        Self {
            graph,
            values: Cell::from_mut(values).as_slice_of_cells(),
            readings: None,
            unspent_only: false,
        }
    }

    #[inline(always)]
    pub(super) fn evaluate(self, expression: &Term) -> f32 {
        if expression.operator == Operator::Parameter as u16 {
            return self.value(expression);
        }
        const CONSTANT: u16 = Operator::Constant as u16;
        const TRIGGER: u16 = Operator::Trigger as u16;
        match expression.operator {
            CONSTANT => f32::from_bits(expression.argument),
            TRIGGER => self.trigger(expression),
            _ => Self::run(self.graph, self.values, self.readings, self.unspent_only, expression),
        }
    }

    /// The option that a select node chooses.
    #[inline(always)]
    pub(super) fn selected(self, node: &NodeRecord) -> u16 {
        up_to(self.evaluate(&node.value), node.items.len.saturating_sub(1) as f32) as u16
    }

    #[inline(always)]
    fn value(self, term: &Term) -> f32 {
        self.values.get(term.argument as usize).map_or(0.0, Cell::get)
    }

    #[inline(always)]
    fn trigger(self, term: &Term) -> f32 {
        let value = self.value(term);
        f32::from(if self.unspent_only { value > 0.0 } else { value != 0.0 })
    }

    /// Takes the scope apart, so that callers that read a lone operand never build one in memory.
    #[inline(never)]
    fn run(
        graph: &GraphTables,
        values: &[Cell<f32>],
        readings: Option<&Readings>,
        unspent_only: bool,
        program: &Term,
    ) -> f32 {
        Scope { graph, values, readings, unspent_only }.trace(program, |_| {})
    }

    /// Evaluates `program`, and gives `note` the outcome of each comparison and each trigger.
    #[inline(always)]
    pub(super) fn trace(self, program: &Term, mut note: impl FnMut(bool)) -> f32 {
        // The top value stays in a register, and the stack holds those below it.
        let (mut top, mut stack, mut height) = (0.0, [0.0; MAX_EXPRESSION_STACK], 0_usize);
        for step in program.steps(self.graph.terms) {
            let Some(operator) = Operator::from_code(step.operator) else { break };
            top = match operator.operands() {
                0 => {
                    stack[height % MAX_EXPRESSION_STACK] = top;
                    height = height.wrapping_add(1);
                    self.operand(operator, step)
                }
                1 => apply(operator, top, 0.0),
                _ => {
                    height = height.wrapping_sub(1);
                    apply(operator, stack[height % MAX_EXPRESSION_STACK], top)
                }
            };
            if operator == Operator::Trigger || step.operator >= Operator::Less as u16 {
                note(top != 0.0);
            }
        }
        top
    }

    #[inline(always)]
    fn operand(self, operator: Operator, term: &Term) -> f32 {
        match (operator, self.readings) {
            (Operator::Constant, _) => f32::from_bits(term.argument),
            (Operator::Parameter, _) => self.value(term),
            (Operator::Trigger, _) => self.trigger(term),
            (Operator::Time, Some(readings)) => reached(readings.time),
            (Operator::Progress, Some(readings)) => reached(readings.progress),
            (Operator::Phase, Some(readings)) => readings.phase,
            (Operator::Remaining, Some(readings)) => readings.remaining,
            _ => 0.0,
        }
    }
}

#[inline(always)]
fn apply(operator: Operator, a: f32, b: f32) -> f32 {
    match operator {
        Operator::Not => f32::from(a == 0.0),
        Operator::Negate => -a,
        Operator::Abs => a.abs(),
        Operator::Add => a + b,
        Operator::Subtract => a - b,
        Operator::Multiply => a * b,
        Operator::Divide => a / b,
        // Not `f32::min`, which may give either of two zeros, depending on the CPU.
        Operator::Min if b < a => b,
        Operator::Max if b > a => b,
        Operator::Length => libm::sqrtf(a * a + b * b),
        Operator::Less => f32::from(a < b),
        Operator::LessOrEqual => f32::from(a <= b),
        Operator::Greater => f32::from(a > b),
        Operator::GreaterOrEqual => f32::from(a >= b),
        Operator::Equal => f32::from(a == b),
        Operator::NotEqual => f32::from(a != b),
        Operator::And => f32::from(a != 0.0 && b != 0.0),
        Operator::Or => f32::from(a != 0.0 || b != 0.0),
        _ => a,
    }
}

/// `value` clamped to between 0 and `most`, with NaN as 0.
#[inline(always)]
pub(super) fn up_to(value: f32, most: f32) -> f32 {
    if value > 0.0 { if value < most { value } else { most } } else { 0.0 }
}

/// `value` within a range whose squares and sums can't overflow, with NaN as 0.
#[inline(always)]
pub(super) fn tame(value: f32) -> f32 {
    const MOST: f32 = 1e12;
    if value.abs() < MOST { value } else { up_to(value, MOST) - up_to(-value, MOST) }
}
