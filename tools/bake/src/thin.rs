//! Fewer frames for a clip whose tracks are keyed at different times.
//!
//! All tracks of a pack share their frames, so a frame for every key would cost the square of the joints.
//! A key needs none if cutting its corner moves nothing far.

use super::channel::{Channel, Kind};
use super::plan::Plan;
use super::timeline::Timeline;

/// The share of the tolerance that the corners cut in one interval may take together, along any chain.
const SHARE: f64 = 0.45;
/// Clips with fewer frames than this, or than this many for each key of their densest track, keep them all.
const FEWEST_FRAMES: usize = 1024;
const FEWEST_FRAMES_PER_KEY: usize = 4;

struct Corner {
    time: f64,
    /// That of the track's key before.
    previous: f64,
    channel: Channel,
    /// The change of speed, in tolerances a second.
    sharpness: f64,
}

/// `None` if every key keeps its frame.
pub(super) fn thin(plan: &Plan) -> Option<Timeline> {
    let times: &[f64] = &plan.keys.exact.times;
    let is_crowded: bool = times.len() > FEWEST_FRAMES.max(FEWEST_FRAMES_PER_KEY * plan.keys.most);
    if !is_crowded || plan.keys.even.is_some() || plan.motion.mesh_reference.is_some() {
        return None;
    }
    let corners: Vec<Corner> = corners(plan);
    let (mut load, mut kept) = (Load::new(plan), vec![times[0]]);
    let mut waiting = corners.iter().peekable();
    for (frame, around) in (1..).zip(times.windows(3)) {
        let (start, time, next) = (kept[kept.len() - 1], around[1], around[2]);
        let mut is_needed: bool = times[frame - 1] == time || time == next;
        while let Some(corner) = waiting.next_if(|corner| corner.time < next) {
            // With two keys of a track in one interval, what lies between them could go unmeasured.
            is_needed |= corner.previous > start;
            load.add(corner);
        }
        // A chord misses a corner by at most a quarter of its length times the change of speed.
        if is_needed || load.heaviest * (next - start) > 4.0 * SHARE {
            kept.push(time);
            load.clear();
        }
    }
    kept.extend(times.last());
    Some(Timeline { times: kept, rate: None })
}

/// In the order of their times.
fn corners(plan: &Plan) -> Vec<Corner> {
    let mut corners: Vec<Corner> = Vec::new();
    for (channel, &lever) in plan.metric.levers.iter().filter(|&(channel, _)| plan.animates(channel)) {
        let (keys, _) = plan.motion.keys(channel);
        for (key, &time) in keys.iter().enumerate().filter(|&(_, &time)| time > 0.0) {
            const STEP: f64 = 1e-6;
            let value = plan.motion.value(channel, time);
            let [before, after] =
                [-STEP, STEP].map(|by| channel.kind.near(plan.motion.value(channel, time + by), value));
            let sharpness: f64 = (before + after - 2.0 * value).length() / STEP * lever;
            corners.push(Corner {
                time,
                previous: key.checked_sub(1).map_or(0.0, |it| keys[it]),
                channel,
                sharpness,
            });
        }
    }
    corners.sort_by(|a, b| a.time.total_cmp(&b.time));
    corners
}

/// The sharpness of the corners in one interval, summed along each chain of joints.
struct Load<'a> {
    plan: &'a Plan<'a>,
    /// For each joint, its own and that of the heaviest chain below it.
    joints: Vec<[f64; 2]>,
    touched: Vec<usize>,
    heaviest: f64,
}

impl<'a> Load<'a> {
    fn new(plan: &'a Plan) -> Self {
        Self {
            plan,
            joints: vec![[0.0; 2]; plan.motion.skeleton.joints.len()],
            touched: Vec::new(),
            heaviest: 0.0,
        }
    }

    fn add(&mut self, corner: &Corner) {
        let mut chain: f64 = corner.sharpness;
        if corner.channel.kind != Kind::Curve {
            self.joints[corner.channel.index][0] += corner.sharpness;
            chain = 0.0;
            for joint in self.plan.motion.skeleton.chain(corner.channel.index) {
                let [own, below] = &mut self.joints[joint];
                *below = below.max(chain);
                chain = *own + *below;
                self.touched.push(joint);
            }
        }
        self.heaviest = self.heaviest.max(chain);
    }

    fn clear(&mut self) {
        self.touched.drain(..).for_each(|joint| self.joints[joint] = [0.0; 2]);
        self.heaviest = 0.0;
    }
}
