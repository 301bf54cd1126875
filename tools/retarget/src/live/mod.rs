//! Turns a [`Plan`] into the tables that the runtime retargets with.

mod frames;
mod locals;

use frames::Frames;
use glam::DVec3;
use sinew_formats::records::retarget::{Counterpart, RetargetRecord};
use sinew_source::fields::{floats, index_or_none};
use sinew_source::{Character, Error, LiveRetarget, Result, Skeleton};

use super::figure::parent_signs;
use super::{Plan, TranslationRule};

impl Plan {
    /// For the target's [`Character::live_retarget`]. With `lock_feet`, legs of other proportions bend to
    /// keep their feet where the source's are.
    ///
    /// The source's clips tell only which joints change their scale or their length.
    ///
    /// # Errors
    /// If a rest scale mirrors a driven joint, or stretches one whose position counts.
    pub fn live(&self, source: &Character, target: &Skeleton, lock_feet: bool) -> Result<LiveRetarget> {
        self.refuse_mirrors(&source.skeleton, target)?;
        let legs = if lock_feet && !self.same_build { &self.legs[..] } else { &[] };
        let mut frames = Frames::new(self, &source.skeleton, target);
        let turns: Vec<_> = (0..target.joints.len())
            .map(|joint| locals::turn(self, &source.skeleton, target, joint))
            .collect();
        for (joint, plan) in self.joints.iter().enumerate() {
            let is_moved: bool = matches!(plan.translation, Some(TranslationRule::Model { .. }));
            if is_moved
                || frames.attachment(joint).is_some()
                || (plan.rotation.is_some() && turns[joint].is_none())
            {
                frames.want(joint);
            }
        }
        legs.iter().for_each(|leg| frames.want_leg(leg));
        let tables = frames.finish(legs)?;
        let is_placed = |joint: u32| tables.places.iter().any(|place| place.joint == joint);
        let counterpart = |joint: usize| Counterpart(index_or_none(self.source_of(joint)));
        Ok(LiveRetarget {
            source: source.skeleton.clone(),
            record: RetargetRecord {
                turn: self.turn.as_quat().to_array(),
                ratio: self.ratio as f32,
                up: floats(self.up()),
            },
            counterparts: (0..target.joints.len()).map(counterpart).collect(),
            curves: self.curves.clone(),
            turns: turns.into_iter().flatten().filter(|turn| !is_placed(turn.joint)).collect(),
            vectors: locals::vectors(self, source, target),
            reads: tables.reads,
            places: tables.places,
            legs: tables.legs,
        })
    }

    fn up(&self) -> DVec3 {
        self.stances[1].facing * DVec3::Y
    }

    fn refuse_mirrors(&self, source: &Skeleton, target: &Skeleton) -> Result<()> {
        let (from, to) = (parent_signs(source), parent_signs(target));
        let is_mirrored = |signs: DVec3| signs.min_element() != signs.max_element();
        for (joint, rule) in
            self.joints.iter().enumerate().filter_map(|(joint, it)| Some((joint, it.rotation?)))
        {
            if is_mirrored(to[joint]) || rule.sources.iter().any(|&it| is_mirrored(from[it])) {
                return Err(unfit(
                    &target.joints[joint].name,
                    "it or its source lies below a mirroring scale",
                ));
            }
        }
        Ok(())
    }
}

fn unfit(joint: &str, cause: &str) -> Error {
    Error::new(format!("the joint {joint:?} can't be retargeted live: {cause}"))
        .with_help("apply the scale in the authoring tool, or retarget the clips when baking")
}
