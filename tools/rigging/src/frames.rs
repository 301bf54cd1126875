//! Frames of vertex positions, from any kind of source.

use glam::DVec3;
use rayon::prelude::*;
use sinew_source::limits::MAX_MAGNITUDE;
use sinew_source::{Character, Clip, Error, Result};

use super::Poser;

/// For clips whose keys don't tell a rate.
const DEFAULT_RATE: f64 = 30.0;
/// Vertices times frames: 3 GiB of them.
const MAX_POINTS: f64 = (1u64 << 27) as f64;

/// Where every vertex lies in every frame.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct VertexAnimation {
    /// The frames of all takes, in order. Each has the vertices of all meshes, in model space.
    pub frames: Vec<Vec<DVec3>>,
    /// Together they have a time for every frame.
    pub takes: Vec<Take>,
}

/// The frames that one clip gave, or will hold.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Take {
    /// The clip's name.
    pub name: String,
    /// The time of each frame, rising from 0.
    pub times: Vec<f64>,
}

impl VertexAnimation {
    /// One take of `rate` frames a second.
    pub fn new(name: impl Into<String>, frames: Vec<Vec<DVec3>>, rate: f64) -> Self {
        let times: Vec<f64> = (0..frames.len()).map(|frame| frame as f64 / rate).collect();
        Self { frames, takes: vec![Take { name: name.into(), times }] }
    }

    /// The vertices of every clip of `character`, with take `n` from clip `n`. Without a `rate`, each
    /// clip is sampled at that of its vertex cache or its keys, or else 30 times a second.
    ///
    /// # Errors
    /// If the character has no vertices or no clips, or the frames would take too much memory.
    pub fn of(character: &Character, rate: Option<f64>) -> Result<Self> {
        let vertices: usize = character.meshes.iter().map(|mesh| mesh.positions.len()).sum();
        if vertices == 0 {
            return Err(Error::new("it has no mesh"));
        }
        if character.clips.is_empty() {
            return Err(Error::new("it has no clips, so nothing moves its vertices"));
        }
        if let Some(rate) = rate.filter(|rate| !(rate.is_finite() && *rate > 0.0)) {
            return Err(Error::new(format!("the frame rate must be a positive number, but is {rate}")));
        }
        let steps = |clip: &Clip| {
            let rate: f64 = rate.unwrap_or_else(|| own_rate(character, clip));
            (clip.duration * rate).round().max(f64::from(clip.duration > 0.0))
        };
        check_size(character.clips.iter().map(|clip| steps(clip) + 1.0).sum(), vertices)?;
        let poser = Poser::new(character)?;
        let mut animation = Self::default();
        for clip in &character.clips {
            let steps: f64 = steps(clip);
            let times = (0..=steps as usize).map(|frame| clip.duration * frame as f64 / steps.max(1.0));
            let take = Take { name: clip.name.clone(), times: times.collect() };
            let frame = |&time: &f64| poser.vertices(&clip.sample(&character.skeleton, time));
            let frames: Vec<Result<Vec<DVec3>>> = take.times.par_iter().map(frame).collect();
            for frame in frames {
                animation.frames.push(frame.map_err(|error| error.at(format!("clip {:?}", clip.name)))?);
            }
            animation.takes.push(take);
        }
        Ok(animation)
    }

    /// The take and the time of each frame.
    pub fn moments(&self) -> impl Iterator<Item = (usize, f64)> {
        self.takes.iter().enumerate().flat_map(|(take, it)| it.times.iter().map(move |&time| (take, time)))
    }

    /// # Errors
    /// Unless every frame has a time, and `vertices` finite positions.
    pub fn check(&self, vertices: usize) -> Result<()> {
        let times: usize = self.moments().count();
        if times != self.frames.len() {
            return Err(Error::new(format!("there are {} frames, but {times} times", self.frames.len())));
        }
        let mut frames = self.frames.iter();
        for take in &self.takes {
            let place: String = format!("clip {:?}", take.name);
            let from_zero: bool = take.times.first() == Some(&0.0);
            if !(from_zero && take.times.is_sorted_by(|a, b| a < b && b.is_finite())) {
                return Err(Error::new("it needs a frame at time 0, and times that rise").at(place));
            }
            for (index, frame) in frames.by_ref().take(take.times.len()).enumerate() {
                check_frame(frame, vertices).map_err(|error| error.at(format!("{place}, frame {index}")))?;
            }
        }
        Ok(())
    }
}

pub(super) fn check_frame(frame: &[DVec3], vertices: usize) -> Result<()> {
    if frame.len() != vertices {
        let error = Error::new(format!("it has {} vertices, but the mesh has {vertices}", frame.len()));
        return Err(error.with_help("every frame must be the same mesh, in the same vertex order"));
    }
    match frame.iter().position(|point| !point.abs().cmple(DVec3::splat(MAX_MAGNITUDE)).all()) {
        Some(vertex) => Err(Error::new(format!("vertex {vertex} is NaN or past {MAX_MAGNITUDE:e}"))),
        None => Ok(()),
    }
}

pub(super) fn check_size(frames: f64, vertices: usize) -> Result<()> {
    if frames * vertices as f64 <= MAX_POINTS {
        return Ok(());
    }
    let cause =
        format!("{frames} frames of {vertices} vertices are past the limit of {MAX_POINTS} positions");
    Err(Error::new(cause).with_help("use fewer clips, or a lower frame rate"))
}

fn own_rate(character: &Character, clip: &Clip) -> f64 {
    let caches = character.meshes.iter().flat_map(|mesh| &mesh.cache);
    let of_caches = caches.filter_map(|cache| {
        let frames: &[f64] = &clip.curves.get(cache.curve)?.as_ref()?.values;
        let played: f64 = frames.windows(2).map(|pair| (pair[1] - pair[0]).abs()).sum();
        Some(played / clip.duration).filter(|rate| rate.is_normal())
    });
    of_caches.reduce(f64::max).or_else(|| clip.frame_rate()).unwrap_or(DEFAULT_RATE)
}
