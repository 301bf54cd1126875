//! The ways to take a step.

/// How a system moves from one step to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[repr(u32)]
pub enum Integrator {
    /// First order. It adds energy to every spring.
    ExplicitEuler,
    /// First order, and the cheapest. It keeps the energy of a soft spring.
    SemiImplicitEuler,
    /// Second order.
    Midpoint,
    /// Third order, in up to 64 shorter steps where the error asks for them.
    Adaptive,
    /// Fourth order.
    Rk4,
    /// First order, and stable on any spring.
    ImplicitEuler,
    /// Position-based. First order, and stable on any spring.
    Xpbd,
}

impl Integrator {
    /// Every one, in the order of their numbers in a pack.
    pub const ALL: &[Self] = &[
        Self::ExplicitEuler,
        Self::SemiImplicitEuler,
        Self::Midpoint,
        Self::Adaptive,
        Self::Rk4,
        Self::ImplicitEuler,
        Self::Xpbd,
    ];

    /// Its name in rig files and reports.
    pub fn name(self) -> &'static str {
        match self {
            Self::ExplicitEuler => "explicit_euler",
            Self::SemiImplicitEuler => "semi_implicit_euler",
            Self::Midpoint => "midpoint",
            Self::Adaptive => "adaptive",
            Self::Rk4 => "rk4",
            Self::ImplicitEuler => "implicit_euler",
            Self::Xpbd => "xpbd",
        }
    }

    #[doc(hidden)]
    #[inline]
    pub fn from_number(number: u32) -> Option<Self> {
        Self::ALL.get(number as usize).copied()
    }
}
