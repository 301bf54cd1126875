//! Two files may give one rig's joints different axes, as a round trip through another editor does.

use glam::{DAffine3, DQuat, DVec3};

use crate::{Skeleton, Transform};

/// Two bones that differ by less than this share of the longest one lie alike.
const SAME_PLACE: f64 = 0.02;
/// In radians: a turn that two poses with the same places don't differ by, unless their axes do.
const CLEAR_TURN: f64 = 0.1;
/// In radians: a turn of a bone within its parent that other proportions don't explain.
const WIDE_TURN: f64 = 0.7;

/// What turns each of their joints into ours.
pub(super) struct Axes {
    /// One per joint of ours: our model rotation is that of its match times this.
    pub turns: Vec<DQuat>,
    /// Whether the two rest in different poses, which leaves a bone's roll uncertain.
    pub is_guess: bool,
}

/// One of our joints beside its match, in model space.
struct Pair {
    joint: usize,
    /// The pair of the nearest matched ancestor.
    parent: Option<usize>,
    /// Ours, then theirs.
    rotations: [DQuat; 2],
    /// From the parent: ours, then theirs. Zero for a root.
    bones: [DVec3; 2],
}

impl Axes {
    pub(super) fn between(ours: &Skeleton, theirs: &Skeleton, matches: &[Option<usize>]) -> Self {
        let mut turns: Vec<DQuat> = vec![DQuat::IDENTITY; matches.len()];
        let at_rest: Vec<Pair> = pairs(ours, [&ours.rest_model(), &theirs.rest_model()], matches);
        if !differ(&at_rest) {
            return Self { turns, is_guess: false };
        }
        let (our_poses, their_poses) = (poses(ours), poses(theirs));
        let all =
            our_poses.iter().flat_map(|a| their_poses.iter().map(move |b| pairs(ours, [a, b], matches)));
        let same: Option<Vec<Pair>> = all.into_iter().find(|pairs| have_same_places(pairs));
        let is_guess: bool = same.is_none();
        let pairs: Vec<Pair> = same.unwrap_or(at_rest);
        let swings: Vec<DQuat> = if is_guess { swings(&pairs) } else { vec![DQuat::IDENTITY; pairs.len()] };
        for (pair, swing) in pairs.iter().zip(swings) {
            turns[pair.joint] = ((swing * pair.rotations[1]).conjugate() * pair.rotations[0]).normalize();
        }
        Self { turns, is_guess }
    }
}

/// The rest pose, and the one in which the skin was bound.
fn poses(skeleton: &Skeleton) -> [Vec<DAffine3>; 2] {
    let mut bound: Vec<DAffine3> = Vec::new();
    for joint in &skeleton.joints {
        let carried = joint.parent.map_or(DAffine3::IDENTITY, |it| bound[it]) * joint.rest.to_affine();
        bound.push(joint.inverse_bind.map(|it| it.inverse()).filter(DAffine3::is_finite).unwrap_or(carried));
    }
    [skeleton.rest_model(), bound]
}

fn pairs(ours: &Skeleton, models: [&[DAffine3]; 2], matches: &[Option<usize>]) -> Vec<Pair> {
    let (mut pairs, mut places) = (Vec::<Pair>::new(), Vec::<[DVec3; 2]>::new());
    let mut nearest: Vec<Option<usize>> = Vec::with_capacity(matches.len());
    for (joint, &source) in matches.iter().enumerate() {
        let parent: Option<usize> = ours.joints[joint].parent.and_then(|parent| nearest[parent]);
        nearest.push(source.map(|_| pairs.len()).or(parent));
        let Some(source) = source else { continue };
        let both: [Transform; 2] = [models[0][joint], models[1][source]].map(Transform::from_affine);
        let place: [DVec3; 2] = both.map(|it| it.translation);
        let bones =
            [0, 1].map(|side| parent.map_or(DVec3::ZERO, |parent| place[side] - places[parent][side]));
        places.push(place);
        pairs.push(Pair { joint, parent, rotations: both.map(|it| it.rotation), bones });
    }
    pairs
}

/// Apart from their units, and from where they stand.
fn have_same_places(pairs: &[Pair]) -> bool {
    let totals: [f64; 2] = [0, 1].map(|side| pairs.iter().map(|pair| pair.bones[side].length()).sum());
    let longest: f64 = pairs.iter().map(|pair| pair.bones[0].length()).fold(0.0, f64::max);
    let is_same =
        |pair: &Pair| pair.bones[0].distance(pair.bones[1] * totals[0] / totals[1]) <= SAME_PLACE * longest;
    pairs.iter().all(is_same)
}

/// A pose moves bones but leaves each as it lies within its parent, which other axes don't.
fn differ(pairs: &[Pair]) -> bool {
    let within_parent = |pair: &Pair| {
        let parent: &Pair = &pairs[pair.parent?];
        let [ours, theirs] =
            [0, 1].map(|side| (parent.rotations[side].conjugate() * pair.bones[side]).try_normalize());
        Some(ours?.dot(theirs?).clamp(-1.0, 1.0).acos())
    };
    let angles: Vec<f64> = pairs.iter().filter_map(within_parent).collect();
    if !have_same_places(pairs) {
        let turned: usize = angles.iter().filter(|&&angle| angle > WIDE_TURN).count();
        return turned > 1 && 4 * turned > angles.len();
    }
    // A bone that is only rolled moves nothing, so it takes many of them to rule out a pose.
    let rolled = pairs.iter().filter(|pair| pair.rotations[0].angle_between(pair.rotations[1]) > CLEAR_TURN);
    let rolled: usize = rolled.count();
    angles.iter().any(|&angle| angle > CLEAR_TURN) && rolled > 0 || rolled > 2 && 3 * rolled > pairs.len()
}

/// For each pair, the least turn that lays their bones along ours.
fn swings(pairs: &[Pair]) -> Vec<DQuat> {
    let mut below: Vec<Vec<[DVec3; 2]>> = vec![Vec::new(); pairs.len()];
    for pair in pairs.iter().filter(|pair| pair.bones.iter().all(|bone| bone.length() > 1e-9)) {
        pair.parent.into_iter().for_each(|parent| below[parent].push(pair.bones));
    }
    let mut swings: Vec<DQuat> = Vec::with_capacity(pairs.len());
    for (pair, bones) in pairs.iter().zip(&below) {
        let mut swing: DQuat = pair.parent.map_or(DQuat::IDENTITY, |parent| swings[parent]);
        if let Some(&[ours, theirs]) = bones.iter().max_by(|a, b| a[0].length().total_cmp(&b[0].length())) {
            let axis: DVec3 = ours.normalize();
            swing = DQuat::from_rotation_arc((swing * theirs).normalize(), axis) * swing;
            // The other bones that leave this joint settle its roll.
            let across =
                bones.iter().map(|&[ours, theirs]| [ours, swing * theirs].map(|it| it.reject_from(axis)));
            let (sine, cosine) = across.fold((0.0, 0.0), |(sine, cosine), [to, from]| {
                (sine + from.cross(to).dot(axis), cosine + from.dot(to))
            });
            if f64::hypot(sine, cosine) > 0.01 * ours.length() * theirs.length() {
                swing = DQuat::from_axis_angle(axis, f64::atan2(sine, cosine)) * swing;
            }
        }
        swings.push(swing);
    }
    swings
}
