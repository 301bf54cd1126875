//! Sampling one pose at a random time, in each encoding and on each back end.
//!
//! The clips are Crowd67's if `SINEW_CORPUS` is set, and otherwise the built-in character's.

use std::hint::black_box;
use std::path::PathBuf;
use std::time::Duration;

use criterion::Criterion;
use sinew_runtime::{Backend, Kernels, LocalPose, Pack, Playback};
use sinew_tools::bake::{BakeOptions, Optimize, bake};
use sinew_tools::import::{ImportOptions, load};

/// Too many for a branch predictor to learn, in no order.
fn random_times(duration: f64) -> Vec<f64> {
    let states = std::iter::successors(Some(1u32), |state| {
        Some(state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223))
    });
    states.take(1 << 14).map(|state| duration * f64::from(state) / f64::from(u32::MAX)).collect()
}

fn main() {
    let character = match std::env::var_os("SINEW_CORPUS").map(PathBuf::from) {
        Some(folder) => {
            load(folder.join("data/gltf/Crowd67.glb"), &ImportOptions::default()).unwrap().character
        }
        None => {
            eprintln!("SINEW_CORPUS is not set: using the built-in character in place of Crowd67");
            sinew_tools::builtin::character()
        }
    };
    let quick = Criterion::default().warm_up_time(Duration::from_millis(200));
    let mut criterion = quick.measurement_time(Duration::from_secs(1)).configure_from_args();
    for (encoding, optimize) in [("speed", Optimize::Speed), ("size", Optimize::Size)] {
        let options = BakeOptions { optimize, ..Default::default() };
        let bytes = bake(&character, &options).unwrap().bytes;
        let pack = Pack::open(&bytes).unwrap();
        let mut pose = LocalPose::new(pack.skeleton());
        for (backend, clip) in Backend::available().flat_map(|it| pack.clips().map(move |clip| (it, clip))) {
            let kernels = Kernels::with_backend(pack.skeleton(), backend);
            let (times, mut at) = (random_times(clip.duration()), 0);
            criterion.bench_function(&format!("decode/{encoding}/{backend:?}/{}", clip.name()), |bencher| {
                bencher.iter(|| {
                    at = if at + 1 == times.len() { 0 } else { at + 1 };
                    kernels.sample(clip, times[at], Playback::Clamp, black_box(&mut pose))
                });
            });
        }
    }
    criterion.final_summary();
}
