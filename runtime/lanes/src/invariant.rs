//! Lookups that can't fail, in code that mustn't panic.

/// For an `Option` that is `Some` unless Sinew has a bug.
pub trait Invariant<T> {
    /// The value. Without one, a debug build panics with `reason`, which says why there must be one. A
    /// release build goes on with the default, such as an empty slice, since a frame never panics.
    fn because(self, reason: &'static str) -> T;
}

impl<T: Default> Invariant<T> for Option<T> {
    #[inline(always)]
    #[cfg_attr(debug_assertions, track_caller)]
    fn because(self, reason: &'static str) -> T {
        debug_assert!(self.is_some(), "broken invariant: {reason}");
        self.unwrap_or_default()
    }
}
