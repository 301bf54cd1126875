//! What fitting needs to know about a value.

use glam::{DQuat, DVec3};

use crate::Key;

/// A value that can be fitted.
pub trait Fitted: Key + PartialEq {
    /// Its length.
    fn size(self) -> f64;

    /// The spelling of the same value that lies nearest to `other`.
    fn near(self, _other: Self) -> Self {
        self
    }

    /// The difference, component by component.
    fn minus(self, other: Self) -> Self {
        self + other * -1.0
    }

    /// To the nearest spelling of `other`.
    fn distance(self, other: Self) -> f64 {
        self.near(other).minus(other).size()
    }
}

impl Fitted for f64 {
    fn size(self) -> f64 {
        self.abs()
    }
}

impl Fitted for DVec3 {
    fn size(self) -> f64 {
        self.length()
    }
}

impl Fitted for DQuat {
    fn size(self) -> f64 {
        self.length()
    }

    fn near(self, other: Self) -> Self {
        if self.dot(other) < 0.0 { -self } else { self }
    }
}
