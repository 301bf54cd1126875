//! Where tests get their files and their random numbers.

use std::io::Write;
use std::path::PathBuf;

use proptest::test_runner::{Config, RngSeed};

/// The folder that `SINEW_CORPUS` names, with real files in `data` and their poses in `reference`.
/// Without the variable, says that `what` was left out.
///
/// # Panics
/// If the variable names something else.
pub fn corpus(what: &str) -> Option<PathBuf> {
    let Some(folder) = std::env::var_os("SINEW_CORPUS").map(PathBuf::from) else {
        // Not `eprintln!`, whose output the test runner hides.
        writeln!(std::io::stderr(), "SINEW_CORPUS is not set: leaving out {what}").ok();
        return None;
    };
    assert!(
        folder.is_absolute() && folder.join("data").is_dir(),
        "SINEW_CORPUS must be the absolute path of a folder that holds `data`, but is {}",
        folder.display()
    );
    Some(folder)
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
