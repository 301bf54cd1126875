//! Finding a humanoid's parts from its hierarchy and shape, where the names say nothing.

use glam::DVec3;
use sinew_source::names::Name;

use crate::body::{ARM, Body, LEFT, LEG, Part, RIGHT};
use crate::figure::{Figure, children, fork, is_under};

/// Limbs have few joints, and every three of them are tried.
const LONGEST_LIMB: usize = 24;

/// The parts of a figure that stands along +Y with its arms away from its sides.
pub(super) fn by_shape(figure: &Figure) -> Option<Body> {
    let skeleton = figure.skeleton;
    let mut tips: [usize; 2] = foot_tips(figure)?;
    let hips: usize = fork(skeleton, tips[0], tips[1])?;
    let leg = |tip: usize| limb(figure, &path(figure, hips, tip), true);
    let mut legs: [[usize; 3]; 2] = [leg(tips[0])?, leg(tips[1])?];
    let across: DVec3 =
        (figure.position(legs[0][0]) - figure.position(legs[1][0])).with_y(0.0).try_normalize()?;
    let ahead: DVec3 = ahead(figure, legs[0], tips[0], across.cross(DVec3::Y));
    let left: DVec3 = DVec3::Y.cross(ahead);
    if left.dot(across) < 0.0 {
        legs.swap(0, 1);
        tips.swap(0, 1);
    }

    let trunk = skeleton.subtree(skeleton.chain(hips).last()?).filter(|&joint| {
        let is_on_body = fork(skeleton, joint, hips)
            .is_some_and(|it| figure.position(it).y > figure.position(legs[0][1]).y);
        is_on_body && !legs.iter().any(|leg| is_under(skeleton, joint, leg[0]))
    });
    let outermost = |out: DVec3| furthest(figure, trunk.clone(), out);
    let fingers: [usize; 2] = [outermost(left)?, outermost(-left)?];
    let chest: usize = fork(skeleton, fingers[0], fingers[1])?;
    let mut body = Body::default();
    body.set(Part::Pelvis, LEFT, fork(skeleton, hips, chest));
    body.set(Part::Chest, LEFT, Some(chest));
    for side in [LEFT, RIGHT] {
        let joints: Vec<usize> = path(figure, chest, fingers[side]);
        let arm: [usize; 3] = limb(figure, &joints, false)?;
        for (part, joint) in ARM.into_iter().zip(arm).chain(LEG.into_iter().zip(legs[side])) {
            body.set(part, side, Some(joint));
        }
        body.set(Part::Clavicle, side, skeleton.joints[arm[0]].parent.filter(|&it| it != chest));
        body.set(Part::Toes, side, path(figure, legs[side][2], tips[side]).first().copied());
        hand(figure, arm[2], ahead, side, &mut body);
    }
    body.set(Part::Head, LEFT, head(figure, &body));
    Some(body)
}

/// The joints below `top`, down to `end`.
fn path(figure: &Figure, top: usize, end: usize) -> Vec<usize> {
    let mut path: Vec<usize> = figure.skeleton.chain(end).take_while(|&joint| joint != top).collect();
    path.reverse();
    path
}

fn furthest(figure: &Figure, joints: impl Iterator<Item = usize>, toward: DVec3) -> Option<usize> {
    joints.max_by(|&a, &b| figure.position(a).dot(toward).total_cmp(&figure.position(b).dot(toward)))
}

/// The lowest two ends of chains that part well above the floor, which handles under a root don't.
fn foot_tips(figure: &Figure) -> Option<[usize; 2]> {
    let height = |joint: usize| figure.position(joint).y;
    let mut tips: Vec<usize> =
        (0..figure.local().len()).filter(|&it| figure.skeleton.subtree(it).len() == 1).collect();
    tips.sort_by(|&a, &b| height(a).total_cmp(&height(b)));
    let (low, high) = (height(*tips.first()?), height(*tips.last()?));
    tips.retain(|&tip| height(tip) < low + 0.2 * (high - low));
    tips.truncate(64);
    let pairs = tips.iter().enumerate().flat_map(|(place, &a)| tips[..place].iter().map(move |&b| [a, b]));
    pairs.into_iter().find(|&[a, b]| {
        fork(figure.skeleton, a, b).is_some_and(|hips| {
            let depth: usize = path(figure, hips, a).len();
            height(hips) > low + 0.25 * (high - low) && depth >= 3 && depth == path(figure, hips, b).len()
        })
    })
}

/// The three of `joints` that best make two long, even bones. A leg ends in a steep bone, and an arm
/// where the fingers part.
fn limb(figure: &Figure, joints: &[usize], is_leg: bool) -> Option<[usize; 3]> {
    let joints: &[usize] = &joints[..joints.len().min(LONGEST_LIMB)];
    let wrist = joints.iter().rposition(|&it| !is_leg && children(figure.skeleton, it).count() >= 3);
    let fork = |first: usize| figure.position(first) - figure.bone(first);
    let merit = |&[top, middle, end]: &[usize; 3]| {
        let (upper, lower) =
            (figure.distance(joints[top], joints[middle]), figure.distance(joints[middle], joints[end]));
        let steepness: f64 =
            if is_leg { figure.bone(joints[end]).normalize_or_zero().y.powi(4) } else { 1.0 };
        let evenness: f64 = upper.min(lower) / upper.max(lower).max(f64::MIN_POSITIVE);
        // An arm starts well off the spine, where a clavicle doesn't.
        let aside: f64 = (figure.position(joints[top]) - fork(joints[0])).with_y(0.0).length();
        let start: f64 = if is_leg || aside > 0.2 * upper { 1.0 } else { 0.5 };
        (upper + lower) * evenness.sqrt() * steepness * start * 0.75_f64.powi((end - top - 2) as i32)
    };
    let ends = (2..joints.len()).filter(|&end| wrist.is_none_or(|wrist| wrist < 2 || end == wrist));
    let triples =
        ends.flat_map(|end| (1..end).flat_map(move |middle| (0..middle).map(move |top| [top, middle, end])));
    triples.max_by(|a, b| merit(a).total_cmp(&merit(b))).map(|places| places.map(|place| joints[place]))
}

/// `line` or its opposite: the way that the toes point, or else the knee, or else +Z.
fn ahead(figure: &Figure, leg: [usize; 3], tip: usize, line: DVec3) -> DVec3 {
    let [hip, knee, ankle] = leg.map(|joint| figure.position(joint));
    let hints = [figure.position(tip) - ankle, knee - hip.midpoint(ankle)].map(|hint| hint.dot(line));
    let hint: Option<f64> = hints.into_iter().find(|hint| hint.abs() > 0.005 * figure.length(leg));
    line * hint.unwrap_or(line.z + 0.5 * line.x).signum()
}

/// With the palm down or in, the thumb is in front.
fn hand(figure: &Figure, hand: usize, ahead: DVec3, side: usize, body: &mut Body) {
    let chain = |top: usize| std::iter::successors(Some(top), |&it| children(figure.skeleton, it).next());
    let mut fingers: Vec<Vec<usize>> =
        children(figure.skeleton, hand).map(|it| chain(it).take(3).collect()).collect();
    fingers.retain(|joints| joints.len() > 1);
    fingers.sort_by(|a, b| figure.position(b[1]).dot(ahead).total_cmp(&figure.position(a[1]).dot(ahead)));
    for (finger, joints) in fingers.iter().enumerate().filter(|_| (3..=5).contains(&fingers.len())) {
        for (place, &joint) in joints.iter().enumerate() {
            body.set(Part::Finger(finger, place), side, Some(joint));
        }
    }
}

/// On the way from the chest to the highest joint: where the face parts, or else the last with a bone.
pub(super) fn head(figure: &Figure, body: &Body) -> Option<usize> {
    let (skeleton, chest) = (figure.skeleton, body.get(Part::Chest, LEFT)?);
    let arms = [LEFT, RIGHT].map(|side| body.get(Part::Clavicle, side).or(body.get(Part::UpperArm, side)));
    let is_free = |&joint: &usize| !arms.iter().flatten().any(|&arm| is_under(skeleton, joint, arm));
    let top: usize = furthest(figure, skeleton.subtree(chest).skip(1).filter(is_free), DVec3::Y)?;
    let mut neck: Vec<usize> = path(figure, chest, top);
    neck.retain(|&joint| figure.bone(joint) != DVec3::ZERO);
    let face = neck.iter().copied().find(|&it| children(skeleton, it).filter(is_free).count() > 1);
    let name = Name::read(figure.name(top));
    // Of two joints, the upper is a tip if its bone is too long for a neck.
    let thigh = body.get(Part::Shin, LEFT).map_or(f64::MAX, |knee| figure.bone(knee).length());
    let is_long: bool = name.is_helper || figure.bone(top).length() > thigh / 3.0;
    let is_tip: bool = name.word.is_none() && neck.len() > if is_long { 1 } else { 2 };
    face.or(neck.iter().rev().nth(usize::from(is_tip)).copied())
}
