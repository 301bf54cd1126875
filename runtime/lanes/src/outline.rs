//! Keeping large kernels quick to compile. No macro changes a result, and all expect `L` in scope.

/// Evaluates the expression in a function of its own: see [`Lanes::kernel`](super::Lanes::kernel).
#[macro_export]
macro_rules! outlined {
    ($body:expr $(,)?) => {
        L::kernel(
            #[inline(always)]
            || $body,
        )
    };
}

/// For a body that is used in many places. A release build inlines it. A debug build compiles it
/// once, which is much quicker.
#[macro_export]
macro_rules! compact {
    ($body:expr) => {
        $crate::compact!(L => $body)
    };
    ($lanes:ident => $body:expr) => {{
        let body = $crate::as_closure(
            #[inline(always)]
            || $body,
        );
        if cfg!(debug_assertions) {
            <$lanes as $crate::Lanes>::kernel(body)
        } else {
            body()
        }
    }};
}

/// An attribute on a closure is allowed only in an argument.
#[inline(always)]
pub fn as_closure<R, F: FnOnce() -> R>(body: F) -> F {
    body
}
