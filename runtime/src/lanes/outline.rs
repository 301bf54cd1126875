//! Keeping large kernels quick to compile. Neither macro changes a result, and both expect `L` in scope.

/// Evaluates the expression in a function of its own: see [`Lanes::kernel`](super::Lanes::kernel).
macro_rules! outlined {
    ($body:expr $(,)?) => {
        L::kernel(
            #[inline(always)]
            || $body,
        )
    };
}

/// For a body that is used in many places. Inlined where speed counts, and compiled only once for
/// debug builds and for the SSE2 fallback, where inlining it everywhere would take minutes.
macro_rules! compact {
    ($body:expr) => {{
        let body = $crate::lanes::as_closure(
            #[inline(always)]
            || $body,
        );
        if const { cfg!(debug_assertions) || L::IS_FALLBACK } { L::kernel(body) } else { body() }
    }};
}

pub(crate) use {compact, outlined};

/// An attribute on a closure is allowed only in an argument.
#[inline(always)]
pub(crate) fn as_closure<R, F: FnOnce() -> R>(body: F) -> F {
    body
}
