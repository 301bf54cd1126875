//! Sets `cfg(corpus)` if `SINEW_CORPUS` is set, so that tests of real files show as ignored without it.

fn main() {
    println!("cargo::rerun-if-env-changed=SINEW_CORPUS");
    println!("cargo::rustc-check-cfg=cfg(corpus)");
    if std::env::var_os("SINEW_CORPUS").is_some() {
        println!("cargo::rustc-cfg=corpus");
    }
}
