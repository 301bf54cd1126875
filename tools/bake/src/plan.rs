//! What can be known of a clip before the pack's layout is.

use sinew_source::{Clip, Pose, Result, Skeleton};

use super::BakeOptions;
use super::channel::{Channel, Kind, PerChannel, identity_pose};
use super::frames::check_size;
use super::metric::Metric;
use super::motion::Motion;
use super::reach::Reach;
use super::settle::settle_translations;
use super::snap::{Activity, classify};
use super::survey::Survey;
use super::thin::thin;
use super::timeline::SourceKeys;

pub(super) struct Plan<'a> {
    pub motion: Motion<'a>,
    pub metric: Metric,
    pub activity: PerChannel<Activity>,
    /// The stored value of every channel that isn't animated.
    pub still: Pose,
    /// Of the animated channels.
    pub keys: SourceKeys,
}

impl<'a> Plan<'a> {
    pub fn new(
        skeleton: &'a Skeleton,
        clip: &'a Clip,
        rest: &Pose,
        reach: &Reach,
        options: &BakeOptions,
    ) -> Result<Self> {
        let motion = Motion::new(skeleton, clip);
        let survey = Survey::new(&motion);
        let metric = Metric::new(&motion, &survey, reach, options);
        let mut still = if motion.reference.is_some() { identity_pose(skeleton) } else { rest.clone() };
        let activity = classify(&motion, &survey, &metric, &still);
        for (channel, activity) in activity.iter() {
            if let Activity::Constant(value) = *activity {
                channel.write(&mut still, value);
            }
        }
        // A mesh-space difference depends on the tracks of all the joint's ancestors.
        let chained = |channel: Channel| channel.kind == Kind::Rotation && motion.mesh_reference.is_some();
        let keys =
            SourceKeys::of(clip, |channel| activity[channel] == Activity::Animated || chained(channel));
        let mut plan = Self { motion, metric, activity, still, keys };
        let animated = plan.activity.iter().filter(|(_, activity)| **activity == Activity::Animated);
        let frame_bytes: usize =
            animated.map(|(channel, _)| channel.kind.components() * size_of::<f32>()).sum();
        check_size(plan.keys.exact.times.len(), frame_bytes)
            .map_err(|it| it.at(format!("clip {:?}", clip.name)))?;
        if let Some(thinned) = thin(&plan) {
            plan.keys.exact = thinned;
        }
        settle_translations(&mut plan, rest);
        Ok(plan)
    }

    pub fn animates(&self, channel: Channel) -> bool {
        self.activity[channel] == Activity::Animated
    }

    /// Whether playing the clip can take `channel` away from rest.
    pub fn moves(&self, channel: Channel) -> bool {
        let differs = |index: usize| self.activity[Channel { index, ..channel }] != Activity::Neutral;
        // In mesh space, a joint has to turn to stay as it is under a parent that turns.
        let in_mesh = channel.kind == Kind::Rotation && self.motion.mesh_reference.is_some();
        differs(channel.index)
            || in_mesh && self.motion.skeleton.joints[channel.index].parent.is_some_and(differs)
    }
}
