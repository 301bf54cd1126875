//! The baseline and scenes that the benchmarks share.
