//! The `MOTION` section.

use std::sync::Arc;

use glam::{DQuat, DVec3};
use sinew_source::limits::{MAX_KEYS, check_count, check_duration};
use sinew_source::text::finite_number;
use sinew_source::{JointTracks, Key, Result, Track, Warning};

use super::hierarchy::{Channel, Kind};
use super::words::Words;
use crate::Context;
use crate::scene::Take;

/// `None` if there are no frames. Translations are the bare position channels.
pub(super) fn read(words: &mut Words, channels: &[Channel], context: &mut Context) -> Result<Option<Take>> {
    if words.clone().next_word().is_none() {
        context.warnings.push(words.error("the file ends without any motion; only the skeleton is read"));
        return Ok(None);
    }
    let times: Arc<[f64]> = read_header(words, &mut context.warnings)?;
    let Some(&end) = times.last() else { return Ok(None) };
    let mut joints =
        vec![JointTracks::default(); channels.iter().map(|channel| channel.node + 1).max().unwrap_or(0)];
    let mut row: Vec<f64> = Vec::with_capacity(channels.len());
    for frame in 0..times.len() {
        read_row(words, channels.len(), &mut row)?;
        for (channel, &value) in channels.iter().zip(&row) {
            let tracks: &mut JointTracks = &mut joints[channel.node];
            match channel.kind {
                Kind::Position => {
                    key(&mut tracks.translation, &times, frame, DVec3::ZERO)[channel.axis] = value
                }
                Kind::Scale => key(&mut tracks.scale, &times, frame, DVec3::ONE)[channel.axis] = value,
                Kind::Rotation => {
                    let turn = DQuat::from_axis_angle(DVec3::AXES[channel.axis], value.to_radians());
                    *key(&mut tracks.rotation, &times, frame, DQuat::IDENTITY) *= turn;
                }
            }
        }
    }
    Ok(Some(Take { end, nodes: joints.into_iter().enumerate().collect(), ..Take::default() }))
}

/// The time of each row that follows.
fn read_header(words: &mut Words, warnings: &mut Vec<Warning>) -> Result<Arc<[f64]>> {
    words.expect("Frames")?;
    words.accept(":");
    let declared: u64 = words.parse("the number of frames", |word| word.parse().ok())?;
    let frames_line: Words = words.clone();
    if !words.accept("FrameTime") {
        words.expect("Frame")?;
        words.expect("Time")?;
    }
    words.accept(":");
    let frame_time: f64 = words.parse("the seconds per frame", finite_number)?;

    let mut ahead: Words = words.clone();
    let rows: usize = std::iter::from_fn(|| ahead.next_line()).count();
    if rows as u64 != declared {
        warnings.push(
            frames_line.error(format!("it declares {declared} frames but has {rows} rows, which are used")),
        );
    }
    if rows > 1 && frame_time < 1e-6 {
        return Err(words.error(format!("the frame time must be a microsecond or more, but is {frame_time}")));
    }
    check_count(rows, MAX_KEYS, "frames")
        .and_then(|()| check_duration(rows.saturating_sub(1) as f64 * frame_time))
        .map_err(|error| words.locate(error))?;
    Ok((0..rows).map(|frame| frame as f64 * frame_time).collect())
}

fn read_row(words: &mut Words, channel_count: usize, row: &mut Vec<f64>) -> Result<()> {
    row.clear();
    for word in words.next_line().unwrap_or_default().split_whitespace() {
        let unexpected =
            || words.unexpected(&format!("a finite number in column {}", row.len() + 1), Some(word));
        row.push(finite_number(word).ok_or_else(unexpected)?);
    }
    if row.len() != channel_count {
        return Err(
            words.error(format!("the row has {} values, but there are {channel_count} channels", row.len()))
        );
    }
    Ok(())
}

/// The key of this frame, which starts out as `neutral`. Tracks grow only as rows prove to be whole.
fn key<'a, T: Key>(
    track: &'a mut Option<Track<T>>,
    times: &Arc<[f64]>,
    frame: usize,
    neutral: T,
) -> &'a mut T {
    let values: &mut Vec<T> =
        &mut track.get_or_insert_with(|| Track::linear(Arc::clone(times), Vec::new())).values;
    if values.len() == frame {
        values.push(neutral);
    }
    &mut values[frame]
}
