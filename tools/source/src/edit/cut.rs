//! Taking part of a clip.

use std::sync::Arc;

use glam::{DQuat, DVec4};

use crate::{Clip, Contact, Event, FrameNumbers, Interpolation, JointTracks, Key, Motion, Section, Track};

/// Keys this close to a cut are taken to be on it: their times were probably stored as `f32`.
fn slack(time: f64) -> f64 {
    1e-9 + 2.0 * f64::from(f32::EPSILON) * time.abs()
}

/// The part of `clip` from `start` to `end`, in seconds, which plays as it did within the whole.
///
/// It keeps the events, markers and contacts that fall within it, and its root starts from zero.
pub fn cut(clip: &Clip, start: f64, end: f64) -> Clip {
    let mut shared: Arc<[f64]> = Arc::new([]);
    let joints = clip.joints.iter().map(|tracks| JointTracks {
        translation: part(&tracks.translation, [start, end], &mut shared),
        rotation: part(&tracks.rotation, [start, end], &mut shared),
        scale: part(&tracks.scale, [start, end], &mut shared),
    });
    Clip {
        name: clip.name.clone(),
        duration: end - start,
        source_start: clip.source_start + start,
        numbering: clip.numbering.map(|it| FrameNumbers { first: it.frame_at(start), ..it }),
        lead_in: (clip.lead_in.min(end) - start).max(0.0),
        kind: clip.kind.clone(),
        joints: joints.collect(),
        curves: clip.curves.iter().map(|track| part(track, [start, end], &mut shared)).collect(),
        motion: cut_motion(clip, start, end),
        ..*clip
    }
}

/// `clip` from its first key on, as a loop needs it: a held first pose would stall every cycle.
pub fn without_lead_in(clip: &Clip) -> Clip {
    let has_one: bool = 0.0 < clip.lead_in && clip.lead_in < clip.duration;
    if has_one { cut(clip, clip.lead_in, clip.duration) } else { clip.clone() }
}

fn cut_motion(clip: &Clip, start: f64, end: f64) -> Motion {
    let motion: &Motion = &clip.motion;
    let mut root: Option<Track<DVec4>> = motion.root.as_ref().map(|track| cut_track(track, start, end));
    let first: DVec4 = root.as_ref().map_or(DVec4::ZERO, |track| track.values[0]);
    let unturn = DQuat::from_rotation_y(-first.w);
    for key in root.iter_mut().flat_map(|track| &mut track.values) {
        *key = (unturn * (*key - first).truncate()).extend(key.w - first.w);
    }
    let within = |events: &[Event]| {
        let inside = |time: f64| time.clamp(start, end) - start;
        let is_kept = |event: &&Event| match event.end {
            Some(last) => inside(event.time) < inside(last),
            None => (start - slack(start)..=end + slack(end)).contains(&event.time),
        };
        let cut =
            |event: &Event| Event { time: inside(event.time), end: event.end.map(inside), ..event.clone() };
        events.iter().filter(is_kept).map(cut).collect()
    };
    // A contact that spans a loop's seam has a part at either end.
    let parts = motion.contacts.iter().flat_map(|&contact| {
        [0.0, clip.duration].map(|cycle| {
            let [from, to] =
                [contact.start, contact.end].map(|time| (time - cycle).clamp(start, end) - start);
            Contact { start: from, end: to, ..contact }
        })
    });
    Motion {
        root,
        velocity: motion.velocity.map(|velocity| unturn * velocity),
        events: within(&motion.events),
        markers: within(&motion.markers),
        sections: (motion.sections.iter().filter(|section| (start..end).contains(&section.start)))
            .map(|section| Section { start: section.start - start, ..section.clone() })
            .collect(),
        contacts: parts.filter(|contact| contact.start < contact.end).collect(),
    }
}

fn part<T: Key>(
    track: &Option<Track<T>>,
    [start, end]: [f64; 2],
    shared: &mut Arc<[f64]>,
) -> Option<Track<T>> {
    let track: &Track<T> = track.as_ref()?;
    if track.times.len() == 1 {
        return Some(Track::constant(track.values[0]));
    }
    let mut part: Track<T> = cut_track(track, start, end);
    share_times(&mut part, shared);
    Some(part)
}

/// Lets `track` share the times of the track before it, if they are the same.
pub(super) fn share_times<T>(track: &mut Track<T>, shared: &mut Arc<[f64]>) {
    if track.times == *shared {
        track.times = Arc::clone(shared);
    } else {
        *shared = Arc::clone(&track.times);
    }
}

/// The same curve from `start` to `end`, with a key on each and time 0 at `start`.
pub fn cut_track<T: Key>(track: &Track<T>, start: f64, end: f64) -> Track<T> {
    let first: usize = track.times.partition_point(|&time| time <= start + slack(start));
    let last: usize = track.times.partition_point(|&time| time <= end + slack(end)).max(first);
    let mut keys: Vec<(f64, T, [T; 2])> = Vec::with_capacity(last - first + 2);
    let on_start = first.checked_sub(1).filter(|&key| track.times[key] >= start - slack(start));
    keys.push(on_start.map_or_else(|| key_within(track, start), |key| stored_key(track, key)));
    keys.extend((first..last).map(|key| stored_key(track, key)));
    keys[0].0 = start;
    let mut on_end = keys[1..].iter_mut().filter(|key| key.0 >= end - slack(end)).peekable();
    if on_end.peek().is_some() {
        on_end.for_each(|key| key.0 = end);
    } else if end > start {
        keys.push(key_within(track, end));
    }
    Track {
        times: keys.iter().map(|key| key.0 - start).collect(),
        values: keys.iter().map(|key| key.1).collect(),
        interpolation: match track.interpolation {
            Interpolation::Cubic(_) => Interpolation::Cubic(keys.iter().map(|key| key.2).collect()),
            ref plain => plain.clone(),
        },
    }
}

/// A key's time, value and tangents. The end keys hold, so their outer tangents are flat.
fn stored_key<T: Key>(track: &Track<T>, key: usize) -> (f64, T, [T; 2]) {
    let mut tangents: [T; 2] = [track.values[key] * 0.0; 2];
    if let Interpolation::Cubic(stored) = &track.interpolation {
        tangents[0] = if key > 0 { stored[key][0] } else { tangents[0] };
        tangents[1] = if key + 1 < stored.len() { stored[key][1] } else { tangents[1] };
    }
    (track.times[key], track.values[key], tangents)
}

/// A new key that changes nothing. On a spline it isn't normalized, or the curve would move.
fn key_within<T: Key>(track: &Track<T>, time: f64) -> (f64, T, [T; 2]) {
    let next: usize = track.times.partition_point(|&key| key <= time);
    let (Interpolation::Cubic(tangents), true) =
        (&track.interpolation, (1..track.times.len()).contains(&next))
    else {
        return (time, track.sample(time), [track.values[0] * 0.0; 2]);
    };
    // De Casteljau's subdivision of the segment's Bézier form.
    let interval: f64 = track.times[next] - track.times[next - 1];
    let fraction: f64 = (time - track.times[next - 1]) / interval;
    let mix = |a: T, b: T| a * (1.0 - fraction) + b * fraction;
    let (from, to) = (track.values[next - 1], track.values[next]);
    let handles =
        [from + tangents[next - 1][1] * (interval / 3.0), to + tangents[next][0] * (-interval / 3.0)];
    let middle: T = mix(handles[0], handles[1]);
    let (before, after) = (mix(mix(from, handles[0]), middle), mix(middle, mix(handles[1], to)));
    (time, mix(before, after), [(after + before * -1.0) * (3.0 / interval); 2])
}
