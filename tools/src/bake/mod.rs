//! Turns a source character into a pack.
