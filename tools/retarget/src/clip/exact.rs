//! For a target of the same build, most tracks are a linear map of the source's. They then keep their
//! keys and their interpolation, and so are exact at any time.

use glam::{DQuat, DVec3};
use sinew_source::fit::{Fitter, Knot};
use sinew_source::limits::Budget;
use sinew_source::{Clip, JointTracks, Key, Result, Skeleton, Track};

use crate::figure::{Figure, mirrored, parent_signs};
use crate::{Plan, RotationRule, TranslationRule};

pub(super) fn tracks(plan: &Plan, [source, target]: [&Skeleton; 2], clip: &Clip) -> Result<Vec<JointTracks>> {
    let (source_signs, target_signs) = (parent_signs(source), parent_signs(target));
    let keys = clip.joints.iter().flat_map(|tracks| &tracks.rotation).map(|track| track.times.len());
    let mut budget = Budget::new(keys.sum());
    let mut fitter = Fitter::for_clip(clip, &mut budget);
    let pose = |time: f64| plan.carry(&Figure::new(source, clip.sample(source, time).joints), target);
    let mut all: Vec<JointTracks> = vec![JointTracks::default(); target.joints.len()];
    for (joint, (tracks, rules)) in all.iter_mut().zip(&plan.joints).enumerate() {
        let rest = target.joints[joint].rest;
        let knots = || knots(plan, [source, target], clip, joint);
        tracks.rotation =
            match rules.rotation.map(|rule| (rule, parent_offset(plan, [source, target], joint, &rule))) {
                Some((RotationRule { sources: [from, _], offsets: [offset, _], .. }, Some(above))) => {
                    let carry = |key: DQuat| {
                        mirrored(
                            target_signs[joint],
                            above.conjugate() * mirrored(source_signs[from], key) * offset,
                        )
                    };
                    Some(mapped(&clip.joints[from].rotation, source.joints[from].rest.rotation, carry))
                }
                Some(_) => Some(fitter.fit(knots(), |time| pose(time)[joint].rotation)?),
                None => None,
            };
        tracks.translation = match rules.translation {
            Some(TranslationRule::Local { source: from, matrix, offset }) => {
                let mut track =
                    mapped(&clip.joints[from].translation, source.joints[from].rest.translation, |key| {
                        matrix * key
                    });
                track.values.iter_mut().for_each(|key: &mut DVec3| *key += offset);
                Some(track)
            }
            Some(TranslationRule::Model { .. }) => {
                Some(fitter.fit(knots(), |time| pose(time)[joint].translation)?)
            }
            None => None,
        };
        tracks.scale = rules.scale.map(|rule| {
            mapped(&clip.joints[rule.source].scale, source.joints[rule.source].rest.scale, |key| {
                rule.apply(key)
            })
        });
        super::reel::drop_still(tracks, rest);
    }
    Ok(all)
}

fn mapped<T: Key>(track: &Option<Track<T>>, rest: T, change: impl Fn(T) -> T) -> Track<T> {
    let mut track: Track<T> = track.clone().unwrap_or_else(|| Track::constant(rest));
    track.map_linear(change);
    track
}

/// The rotation offset of the joint's parent, if that follows the parent of the joint's own source.
fn parent_offset(
    plan: &Plan,
    [source, target]: [&Skeleton; 2],
    joint: usize,
    rule: &RotationRule,
) -> Option<DQuat> {
    let above: Option<usize> = source.joints[plan.source_of(joint)?].parent;
    match target.joints[joint].parent {
        None => above.is_none().then(|| plan.turn.conjugate()),
        Some(parent) => {
            let offset = plan.joints[parent].rotation.map(|it| it.offsets[0]);
            offset.filter(|_| rule.blend == 0.0 && above.is_some() && plan.source_of(parent) == above)
        }
    }
}

/// The keys of every source joint that bears on `joint` or on those above it.
fn knots(plan: &Plan, [source, target]: [&Skeleton; 2], clip: &Clip, joint: usize) -> Vec<Knot> {
    let sources = target.chain(joint).filter_map(|it| plan.joints[it].rotation).flat_map(|rule| rule.sources);
    super::timeline::knots(source, clip, sources)
}
