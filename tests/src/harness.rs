//! Where tests get their files and their random numbers.

use std::path::PathBuf;

use proptest::test_runner::{Config, RngSeed};

/// The folder that `SINEW_CORPUS` names, with real files in `data` and their poses in `reference`.
/// Mark a test that calls this with `#[cfg_attr(not(corpus), ignore = "needs SINEW_CORPUS")]`.
///
/// # Panics
/// If the variable is missing, or names something else.
pub fn corpus() -> PathBuf {
    let folder: PathBuf = std::env::var_os("SINEW_CORPUS").expect("SINEW_CORPUS is not set").into();
    assert!(
        folder.is_absolute() && folder.join("data").is_dir(),
        "SINEW_CORPUS must be the absolute path of a folder that holds `data`, but is {}",
        folder.display()
    );
    folder
}

/// The larger of two measurements. Unlike `f64::max`, it doesn't let a NaN pass unseen.
#[track_caller]
pub fn greater<T: PartialOrd>(first: T, second: T) -> T {
    if first.partial_cmp(&second).expect("a measurement is NaN").is_lt() { second } else { first }
}

/// The smaller of two measurements, as in [`greater`].
#[track_caller]
pub fn lesser<T: PartialOrd>(first: T, second: T) -> T {
    if first.partial_cmp(&second).expect("a measurement is NaN").is_gt() { second } else { first }
}

/// Settings for a property test that tries the same `cases` on every run, unless
/// `PROPTEST_RNG_SEED` asks for others.
pub fn seeded(cases: u32) -> Config {
    let mut config = Config { cases, failure_persistence: None, ..Config::default() };
    if config.rng_seed == RngSeed::Random {
        config.rng_seed = RngSeed::Fixed(0x51e3);
    }
    config
}
