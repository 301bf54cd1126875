//! Carrying one clip over.

mod exact;
mod reel;
mod timeline;

use glam::DVec4;
pub(super) use reel::Reel;
use sinew_source::{Clip, ClipKind, Contact, Motion, Result, Skeleton};
pub(super) use timeline::{Timeline, moves_joints};

use super::Plan;
use super::adjust::Adjuster;
use super::figure::is_under;

/// A clip of the target with the poses and the travel of `clip`.
pub(super) fn carry(
    plan: &Plan,
    adjuster: &Adjuster,
    skeletons: [&Skeleton; 2],
    clip: &Clip,
) -> Result<Clip> {
    let mut carried = Clip::new(&clip.name, skeletons[1], clip.duration);
    carried.motion = motion(plan, skeletons[0], clip);
    // An additive clip is a difference, and what it is added to decides where feet and hands are.
    let is_adjusted: bool = clip.kind == ClipKind::Pose && !adjuster.is_idle();
    carried.joints = if plan.same_build && !is_adjusted {
        exact::tracks(plan, skeletons, clip)?
    } else {
        let mut reel = Reel::new(plan, skeletons, clip, &carried, 1);
        let pieces: usize = if is_adjusted { adjuster.adjust(&mut reel) } else { 1 };
        if pieces > 1 {
            reel = Reel::new(plan, skeletons, clip, &carried, pieces);
            adjuster.adjust(&mut reel);
        }
        reel.tracks()
    };
    Ok(carried)
}

/// All that isn't poses or motion, once the target has every curve that it will get.
pub(super) fn carry_the_rest(plan: &Plan, [source, target]: [&Skeleton; 2], clip: &Clip, carried: &mut Clip) {
    (carried.source_start, carried.lead_in, carried.looping) =
        (clip.source_start, clip.lead_in, clip.looping);
    carried.numbering = clip.frame_numbers();
    carried.tolerance = clip.tolerance.map(|tolerance| tolerance * plan.ratio);
    carried.curves = plan.curves.iter().map(|from| from.and_then(|from| clip.curves[from].clone())).collect();
    let reference = |pose| {
        let mut pose = plan.apply(source, target, pose);
        // A curve without keys holds the target's own rest value, and must add nothing.
        let unkeyed =
            pose.curves.iter_mut().zip(&target.curves).zip(&carried.curves).filter(|it| it.1.is_none());
        unkeyed.for_each(|((value, curve), _)| *value = curve.rest);
        if !plan.same_build {
            let mut figure = super::figure::Figure::new(target, pose.joints);
            plan.attach(&mut figure);
            pose.joints = figure.into_local();
        }
        pose
    };
    carried.kind = match &clip.kind {
        ClipKind::Pose => ClipKind::Pose,
        ClipKind::Additive(pose) => ClipKind::Additive(reference(pose)),
        ClipKind::MeshAdditive(pose) => ClipKind::MeshAdditive(reference(pose)),
    };
}

fn motion(plan: &Plan, source: &Skeleton, clip: &Clip) -> Motion {
    let mut motion: Motion = clip.motion.clone();
    if let Some(root) = &mut motion.root {
        root.map_linear(|key: DVec4| plan.carry_point(key.truncate()).extend(key.w));
    }
    motion.velocity = motion.velocity.map(|velocity| plan.carry_point(velocity));
    let foot = |joint: usize| {
        let matched =
            (0..plan.joints.len()).find(|&it| plan.joints[it].scale.is_some_and(|it| it.source == joint));
        matched
            .or_else(|| Some(plan.legs.iter().find(|leg| is_under(source, joint, leg.source[2]))?.target[2]))
    };
    let mut kept: Vec<Contact> = Vec::new();
    for contact in motion.contacts.iter().filter_map(|&it| Some(Contact { joint: foot(it.joint)?, ..it })) {
        // A heel and its toes may have become one foot, whose contacts mustn't overlap.
        let overlaps =
            |it: &Contact| it.joint == contact.joint && it.start < contact.end && contact.start < it.end;
        if !kept.iter().any(overlaps) {
            kept.push(contact);
        }
    }
    Motion { contacts: kept, ..motion }
}
