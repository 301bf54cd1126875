//! Filtering a capture's noise out.

use std::sync::Arc;

use super::blur::{blur, even_times, reflected};
use crate::fit::Fitted;
use crate::{Clip, Interpolation, Track};

/// Takes what is quicker than `cutoff` hertz out of the joints' translations and rotations, with no delay. Motion at
/// half that frequency keeps 97% of its size, and at twice that frequency 8%. Stepped tracks are left as they are.
pub fn remove_jitter(clip: &mut Clip, cutoff: f64) {
    let rate: f64 = clip.frame_rate().unwrap_or(60.0).min(1000.0);
    let times: Arc<[f64]> = even_times(clip.duration, rate).into();
    let deviation: f64 = (0.2 * rate / cutoff).min(times.len() as f64);
    for tracks in clip.joints.iter_mut().filter(|_| times.len() > 2) {
        filter(&mut tracks.translation, &times, deviation, clip.looping);
        filter(&mut tracks.rotation, &times, deviation, clip.looping);
    }
}

fn filter<T: Fitted>(track: &mut Option<Track<T>>, times: &Arc<[f64]>, deviation: f64, is_cycle: bool) {
    let moves =
        |track: &&mut Track<T>| track.times.len() > 2 && !matches!(track.interpolation, Interpolation::Step);
    let Some(track) = track.as_mut().filter(moves) else { return };
    let raw: Vec<T> = super::timing::samples(track, times);
    let last = raw.len() as isize - 1;
    let blurred = |values: &[T]| {
        let lap: T = values[last as usize] + values[0] * -1.0;
        let repeated =
            |index: isize| values[index.rem_euclid(last) as usize] + lap * index.div_euclid(last) as f64;
        blur(
            values.len(),
            deviation,
            |index| if is_cycle { repeated(index) } else { reflected(values, index) },
        )
    };
    // Tukey's twicing: the blur of what a blur took out is put back, which keeps the peaks of real motion.
    let once: Vec<T> = blurred(&raw);
    let lost: Vec<T> = raw.iter().zip(&once).map(|(&raw, &kept)| raw + kept * -1.0).collect();
    let values = once.iter().zip(blurred(&lost)).map(|(&kept, back)| (kept + back).settled());
    *track = Track::linear(Arc::clone(times), values.collect());
}
