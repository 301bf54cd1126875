//! Joints that jump. A sharp move that a playing clip has by itself isn't a pop, and nor is one that builds up.

use std::collections::VecDeque;

use glam::Vec3A;
use sinew_runtime::Pack;

use super::clips::Survey;
use super::{Fault, Frame, Sighting};

/// A pop is known this many frames after it happens.
pub(super) const DELAY: usize = 2;
/// In metres, the least by which a joint must miss where it was heading: in two frames running, as it does when it
/// jumps, or in one, as when only its velocity does.
const LEAST_JUMP: f32 = 0.03;
const LEAST_JOLT: f32 = 0.06;

#[derive(Default)]
pub(super) struct Pops {
    /// The latest first, as are the others.
    places: VecDeque<Vec<Vec3A>>,
    /// By joint, how far it was from where its last two places were leading.
    misses: VecDeque<Vec<f32>>,
    clips: VecDeque<Vec<usize>>,
}

impl Pops {
    /// The largest pop of the frame [`DELAY`] before `frame`, if it had one.
    pub fn watch<'p>(&mut self, frame: &Frame, survey: &Survey, pack: &Pack<'p>) -> Option<Sighting<'p>> {
        self.places.push_front(frame.joints.iter().map(|joint| joint.translation).collect());
        self.clips.push_front(frame.clips.iter().map(|playing| playing.clip).collect());
        let (now, before, earlier) = (&self.places[0], self.places.get(1)?, self.places.get(2)?);
        let miss = |joint: usize| (now[joint] + earlier[joint] - 2.0 * before[joint]).length();
        self.misses.push_front((0..now.len()).map(miss).collect());
        self.places.truncate(3);
        self.misses.truncate(2 * DELAY + 1);
        self.clips.truncate(2 * DELAY + 1);

        let (after, misses, before) = (&self.misses[0], self.misses.get(DELAY)?, self.misses.get(2 * DELAY)?);
        let is_pop = |&joint: &usize| {
            let own = self.clips.iter().flatten().map(|&clip| survey.sharpness(clip, joint)).fold(0.0, f32::max);
            let least: f32 = if self.misses[DELAY - 1][joint] > LEAST_JUMP { LEAST_JUMP } else { LEAST_JOLT };
            misses[joint] > least.max(1.5 * own).max(3.0 * after[joint].max(before[joint]))
        };
        let joint: usize = (0..misses.len()).filter(is_pop).max_by(|&a, &b| misses[a].total_cmp(&misses[b]))?;
        let name: &str = pack.skeleton().joints().nth(joint)?.name;
        Some((Fault::Pop, name, misses[joint].into()))
    }
}
