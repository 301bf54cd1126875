//! Measures a baked clip's error with the f64 reference, sharing nothing with the baker.

use glam::DVec3;
use sinew_runtime::{Backend, Kernels, LocalPose, Pack, Playback};
use sinew_tests::reference::Pose;
use sinew_tools::bake::BakeOptions;
use sinew_tools::source::{Character, Clip, ClipKind};

pub fn sample(pack: &Pack, clip: usize, time: f64, backend: Backend) -> Pose {
    let mut pose = LocalPose::new(pack.skeleton());
    let kernels = Kernels::with_backend(pack.skeleton(), backend);
    kernels.sample(pack.clip(clip).unwrap(), time, Playback::Clamp, &mut pose).unwrap();
    Pose::read(pack.skeleton(), &pose)
}

/// Every time at which a track of `clip` has a key.
pub fn key_times(clip: &Clip) -> Vec<f64> {
    let mut times = vec![0.0, clip.duration];
    for tracks in &clip.joints {
        times.extend(tracks.rotation.iter().flat_map(|track| track.times.iter()));
        times.extend(tracks.translation.iter().chain(&tracks.scale).flat_map(|track| track.times.iter()));
    }
    times.extend(clip.curves.iter().flatten().flat_map(|track| track.times.iter()));
    times.retain(|time| (0.0..=clip.duration).contains(time));
    times.sort_by(f64::total_cmp);
    times.dedup();
    times
}

/// The largest share of its tolerance that a joint or a curve of clip `index` takes at `times`, on any back end.
pub fn worst_share(
    character: &Character,
    bytes: &[u8],
    options: &BakeOptions,
    index: usize,
    times: &[f64],
) -> f64 {
    let pack = Pack::open(bytes).unwrap();
    let (skeleton, clip) = (pack.skeleton(), &character.clips[index]);
    let tolerance = clip.tolerance.unwrap_or(options.tolerance);
    let rest = character.skeleton.rest_model();
    let ones = vec![1.0; rest.len() + character.skeleton.curves.len()];
    let mut shares = vec![0.0];
    for (&time, backend) in times.iter().flat_map(|time| Backend::available().map(move |it| (time, it))) {
        let stored = sample(&pack, index, time, backend);
        let got = match &clip.kind {
            ClipKind::Additive(base) => Pose::from(base.clone()).add(&stored, &ones),
            ClipKind::MeshAdditive(base) => {
                Pose::from(base.clone()).add_in_mesh_space(skeleton, &stored, &ones)
            }
            _ => stored,
        };
        let wanted = Pose::from(clip.sample(&character.skeleton, time));
        for ((got, wanted), rest) in got.model(skeleton).iter().zip(wanted.model(skeleton)).zip(&rest) {
            shares.extend(DVec3::AXES.map(|axis| {
                let point = axis * options.shell / rest.transform_vector3(axis).length();
                got.transform_point3(point).distance(wanted.transform_point3(point)) / tolerance
            }));
        }
        shares.extend(
            got.curves.iter().zip(&wanted.curves).map(|(a, b)| (a - b).abs() / options.curve_tolerance),
        );
    }
    shares.into_iter().map(f64::abs).max_by(f64::total_cmp).unwrap()
}

/// Holds the first clip to the default tolerance at `times`.
pub fn assert_follows(character: &Character, bytes: &[u8], times: &[f64]) {
    let share = worst_share(character, bytes, &BakeOptions::default(), 0, times);
    assert!(share <= 1.0, "the error is {share} tolerances");
}
