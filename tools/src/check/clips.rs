//! What each clip does when it plays alone: how sharply its joints move, and whether it stalls at its seam.

use std::collections::VecDeque;

use glam::Affine3A;
use sinew_runtime::{Clip, ClipKind, CrowdDef, Layer, Pack, Playback};

use super::pops::Miss;
use super::{FRAME_SECONDS, Fault, Frame, Sighting, step, with_character};
use crate::Result;

/// A seam stalls if its joints move less than this share of what they do a few frames from it.
const STALL: f32 = 0.25;
/// In metres a frame. A clip whose joints move less than this has no motion to stall.
const LEAST_MOTION: f32 = 2e-3;
/// Frames from the seam, past a repeated key of a clip made at 24 frames a second.
const CLEAR_OF_SEAM: usize = 3;

pub(super) struct Survey<'p> {
    pack: &'p Pack<'p>,
    /// By clip and by joint, its largest miss.
    sharpness: Vec<Vec<Miss>>,
    /// By clip, the speed at its seam as a share of that around it, if it stalls.
    stalls: Vec<Option<f32>>,
}

impl<'p> Survey<'p> {
    pub fn new(pack: &'p Pack<'p>) -> Result<Self> {
        let mut survey = Self { pack, sharpness: Vec::new(), stalls: Vec::new() };
        with_character(CrowdDef::new(pack, 1), |world, id, output| {
            for (index, clip) in pack.clips().enumerate() {
                let layer = if clip.kind() == ClipKind::Pose { Layer::blend } else { Layer::add }(index, 1.0);
                let mut poses: VecDeque<Vec<Affine3A>> = VecDeque::new();
                let (mut sharpness, mut motions) =
                    (vec![Miss::default(); pack.skeleton().joint_count()], Vec::new());
                for time in sample_times(clip) {
                    world.set_layers(
                        id,
                        &[layer.with_playback(Playback::Clamp).at_time(time).at_speed(0.0)],
                    )?;
                    poses.push_front(step(world, output)?);
                    poses.truncate(3);
                    if let Some(before) = poses.get(1) {
                        let moves =
                            poses[0].iter().zip(before).map(|(a, b)| a.translation.distance(b.translation));
                        motions.push(moves.fold(0.0, f32::max));
                    }
                    for (most, miss) in
                        sharpness.iter_mut().zip(Miss::of_joints(pack, &poses).unwrap_or_default())
                    {
                        *most = most.max(miss);
                    }
                }
                survey.sharpness.push(sharpness);
                survey.stalls.push(stall(&motions).filter(|_| clip.is_looping()));
            }
            Ok(())
        })?;
        Ok(survey)
    }

    pub fn sharpness(&self, clip: usize, joint: usize) -> Miss {
        self.sharpness[clip][joint]
    }

    /// The stalls that show in `frame`.
    pub fn stalls(&self, frame: &Frame) -> Vec<Sighting<'p>> {
        let sightings = frame.clips.iter().filter(|playing| playing.weight > 0.5).filter_map(|playing| {
            let (clip, share) = (self.pack.clip(playing.clip)?, self.stalls[playing.clip]?);
            let from_seam: f64 = playing.time.min(clip.duration() - playing.time);
            (from_seam <= FRAME_SECONDS).then_some((Fault::LoopStall, clip.name(), share.into()))
        });
        sightings.collect()
    }
}

/// About a frame apart, from its start to its end.
fn sample_times(clip: Clip) -> impl Iterator<Item = f64> + use<> {
    let (duration, frames) =
        (clip.duration(), (clip.duration() / FRAME_SECONDS).round().clamp(1.0, 1e6) as u32);
    (0..=frames).map(move |frame| duration * f64::from(frame) / f64::from(frames))
}

/// From how far the fastest joint moves in each frame.
fn stall(motions: &[f32]) -> Option<f32> {
    let last: usize = motions.len().checked_sub(1).filter(|&last| last > 2 * CLEAR_OF_SEAM)?;
    let around: f32 = motions[CLEAR_OF_SEAM].min(motions[last - CLEAR_OF_SEAM]);
    Some(motions[0].min(motions[last]) / around).filter(|&share| share < STALL && around > LEAST_MOTION)
}
