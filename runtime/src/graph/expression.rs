//! Evaluating expressions.

use sinew_formats::records::{GraphTables, MAX_EXPRESSION_STACK, Operator, Term};

use super::state::Switch;

/// What an expression can read.
#[derive(Clone, Copy)]
pub(super) struct Scope<'s> {
    pub(super) graph: &'s GraphTables<'s>,
    pub(super) values: &'s [f32],
    /// The machine whose condition it is.
    pub(super) switch: Option<&'s Switch>,
    /// Whether a trigger that a transition has taken in this update counts as clear.
    pub(super) unspent_only: bool,
}

impl Scope<'_> {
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
            _ => Self::run(self.graph, self.values, self.switch, self.unspent_only, expression),
        }
    }

    #[inline(always)]
    fn value(self, term: &Term) -> f32 {
        self.values.get(term.argument as usize).copied().unwrap_or(0.0)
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
        values: &[f32],
        switch: Option<&Switch>,
        unspent_only: bool,
        program: &Term,
    ) -> f32 {
        let (scope, steps) = (Scope { graph, values, switch, unspent_only }, program.steps(graph.terms));
        // The top value stays in a register, and the stack holds those below it.
        let (mut top, mut stack, mut height) = (0.0, [0.0; MAX_EXPRESSION_STACK], 0_usize);
        for step in steps {
            let Some(operator) = Operator::from_code(step.operator) else { break };
            top = match operator.operands() {
                0 => {
                    stack[height % MAX_EXPRESSION_STACK] = top;
                    height = height.wrapping_add(1);
                    scope.operand(operator, step)
                }
                1 => apply(operator, top, 0.0),
                _ => {
                    height = height.wrapping_sub(1);
                    apply(operator, stack[height % MAX_EXPRESSION_STACK], top)
                }
            };
        }
        top
    }

    #[inline(always)]
    fn operand(self, operator: Operator, term: &Term) -> f32 {
        match (operator, self.switch) {
            (Operator::Constant, _) => f32::from_bits(term.argument),
            (Operator::Parameter, _) => self.value(term),
            (Operator::Trigger, _) => self.trigger(term),
            (Operator::Time, Some(switch)) => switch.time,
            (Operator::Progress, Some(switch)) => switch.progress,
            (Operator::Phase, Some(switch)) => switch.phase,
            (Operator::Remaining, Some(switch)) => switch.remaining,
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
