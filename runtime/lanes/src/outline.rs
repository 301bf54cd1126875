//! Keeping large kernels small and quick to compile. No macro changes a result, and all expect `L` in scope.

use super::Lanes;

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

/// For a body that is used in many places. Inlined where speed counts, and compiled only once for
/// debug builds and for the SSE2 fallback, which is made to be small.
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
        if const { cfg!(debug_assertions) || <$lanes as $crate::Lanes>::IS_FALLBACK } {
            <$lanes as $crate::Lanes>::kernel(body)
        } else {
            body()
        }
    }};
}

/// `operation!(a = self, b = other => expression)`, for the arithmetic of vectors and quaternions. The
/// fallback calls a function with their addresses, which is a third the size of doing it in place.
/// [`compact!`] would first copy them, since a closure hides that they are only read.
#[macro_export]
macro_rules! operation {
    ($a:ident = $x:expr => $body:expr) => {
        $crate::operation!($a = $x, _b = (), _c = () => $body)
    };
    ($a:ident = $x:expr, $b:ident = $y:expr => $body:expr) => {
        $crate::operation!($a = $x, $b = $y, _c = () => $body)
    };
    ($a:ident = $x:expr, $b:ident = $y:expr, $c:ident = $z:expr => $body:expr) => {
        $crate::operate::<L, _, _, _, _>(
            &$x,
            &$y,
            &$z,
            #[inline(always)]
            |$a, $b, $c| $body,
        )
    };
}

#[inline(always)]
pub fn operate<L: Lanes, A: Copy, B: Copy, C: Copy, R>(
    a: &A,
    b: &B,
    c: &C,
    body: impl FnOnce(A, B, C) -> R,
) -> R {
    #[inline(never)]
    fn apart<A: Copy, B: Copy, C: Copy, R>(a: &A, b: &B, c: &C, body: impl FnOnce(A, B, C) -> R) -> R {
        body(*a, *b, *c)
    }
    if const { L::IS_FALLBACK } { apart(a, b, c, body) } else { body(*a, *b, *c) }
}

/// An attribute on a closure is allowed only in an argument.
#[inline(always)]
pub fn as_closure<R, F: FnOnce() -> R>(body: F) -> F {
    body
}
