//! Expressions over parameters and clip progress. Every value is a float; false is 0 and true is 1.

use bytemuck::{Pod, Zeroable};

use super::stored_enum;
use crate::section::{Record, Span, Tag};

/// The most values that an expression holds at once.
pub const MAX_EXPRESSION_STACK: usize = 16;

/// The most steps in an expression.
pub const MAX_EXPRESSION_TERMS: usize = 256;

/// One step of a postfix program. In any other record it is a whole expression: a lone operand,
/// or an [`Operator::Program`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Term {
    /// An [`Operator`].
    pub operator: u16,
    /// How many terms a program has.
    pub len: u16,
    /// A constant's bits, a parameter's index or a program's first term.
    pub argument: u32,
}

impl Record for Term {
    const TAG: Tag = Tag(*b"GEXP");
}

impl Term {
    /// A step with no program of its own.
    pub fn new(operator: Operator, argument: u32) -> Self {
        Self { operator: operator as u16, len: 0, argument }
    }

    /// A number.
    pub fn constant(value: f32) -> Self {
        Self::new(Operator::Constant, value.to_bits())
    }

    /// The steps of this expression, among all the graph's `terms`.
    #[inline]
    pub fn steps<'a>(&'a self, terms: &'a [Self]) -> &'a [Self] {
        if self.operator == Operator::Program as u16 {
            Span { start: self.argument, len: self.len.into() }.of(terms)
        } else {
            core::slice::from_ref(self)
        }
    }
}

stored_enum! {
    /// What a [`Term`] does.
    Operator: u16 {
        /// Pushes a number.
        Constant = 0,
        /// Pushes a parameter.
        Parameter = 1,
        /// Pushes whether a trigger is set.
        Trigger = 2,
        /// Pushes the seconds spent in the current state.
        Time = 3,
        /// Pushes the cycles played in the current state.
        Progress = 4,
        /// Pushes how far the current state is through its cycle.
        Phase = 5,
        /// Pushes the seconds to the end of that cycle.
        Remaining = 6,
        /// Stands for a run of terms.
        Program = 7,
        /// `!a`.
        Not = 8,
        /// `-a`.
        Negate = 9,
        /// `abs(a)`.
        Abs = 10,
        /// `a + b`.
        Add = 11,
        /// `a - b`.
        Subtract = 12,
        /// `a * b`.
        Multiply = 13,
        /// `a / b`.
        Divide = 14,
        /// `min(a, b)`.
        Min = 15,
        /// `max(a, b)`.
        Max = 16,
        /// `length(a, b)`.
        Length = 17,
        /// `a < b`.
        Less = 18,
        /// `a <= b`.
        LessOrEqual = 19,
        /// `a > b`.
        Greater = 20,
        /// `a >= b`.
        GreaterOrEqual = 21,
        /// `a == b`.
        Equal = 22,
        /// `a != b`.
        NotEqual = 23,
        /// `a && b`.
        And = 24,
        /// `a || b`.
        Or = 25,
    }
}

impl Operator {
    /// How many values it takes off the stack before it pushes one.
    #[inline(always)]
    pub fn operands(self) -> usize {
        usize::from(self as u16 >= Self::Not as u16) + usize::from(self as u16 >= Self::Add as u16)
    }
}
