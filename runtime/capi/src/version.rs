//! Which release this is.

/// The release of this header. A program that is built with it runs with every later library.
pub const SINEW_VERSION_MAJOR: u32 = 0;
/// See `SINEW_VERSION_MAJOR`.
pub const SINEW_VERSION_MINOR: u32 = 1;
/// See `SINEW_VERSION_MAJOR`.
pub const SINEW_VERSION_PATCH: u32 = 0;
/// All three as one number, to compare with `sinew_version()`.
pub const SINEW_VERSION: u32 = SINEW_VERSION_MAJOR * 10000 + SINEW_VERSION_MINOR * 100 + SINEW_VERSION_PATCH;

/// The `SINEW_VERSION` of the library that is linked.
#[unsafe(no_mangle)]
pub extern "C" fn sinew_version() -> u32 {
    SINEW_VERSION
}

#[test]
fn the_header_has_the_package_version() {
    let version = alloc::format!("{SINEW_VERSION_MAJOR}.{SINEW_VERSION_MINOR}.{SINEW_VERSION_PATCH}");
    assert_eq!(version, env!("CARGO_PKG_VERSION"));
}
