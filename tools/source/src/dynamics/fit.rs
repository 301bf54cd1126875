//! Capsules that fill a character's meshes.

use glam::{DAffine3, DQuat, DVec3};

use super::{Collider, Simulation};
use crate::names::{Name, Word};
use crate::surface::{self, Sample, quantile};
use crate::{Character, Skeleton};

/// A joint with a smaller share of the surface is a part of the one above it.
const SMALLEST_PART: f64 = 0.012;
/// The share of a part that may stick out of its box on each side.
const STRAYS: f64 = 0.03;
/// A part that is this many times as wide as it is deep gets two capsules, side by side.
const FLAT: f64 = 1.45;
/// The share of a part's surface that its capsules hold.
const HELD: f64 = 0.6;
/// A capsule whose ends are closer than this many radii is a ball, with no direction to grow in.
const BALL: f64 = 0.5;
/// How many radii a capsule may grow to reach a joint.
const MOST_GROWTH: f64 = 2.0;

/// For each joint, the points of the body's surface that it moves most. What the character's simulations move is left out,
/// and so is what its hands hold.
pub(crate) fn clouds(character: &Character) -> Vec<Vec<DVec3>> {
    let (skeleton, model) = (&character.skeleton, character.skeleton.rest_model());
    let mut clouds: Vec<Vec<DVec3>> = vec![Vec::new(); skeleton.joints.len()];
    let (names, samples) = (skeleton.body_parts(), surface::samples(character, &model));
    let is_rigid: Vec<bool> = character.meshes.iter().map(surface::is_rigid).collect();
    let simulations: Vec<(&Simulation, Vec<DVec3>)> =
        character.dynamics.simulations.iter().map(|it| (it, it.guides(&model))).collect();
    for sample in &samples {
        let is_held: bool = is_rigid[sample.mesh]
            && is_under(skeleton, &names, sample.joint, &[Word::Hand, Word::Wrist])
            && is_rigid.contains(&false);
        if !is_held
            && !simulations.iter().any(|(simulation, places)| moves(simulation, places, character, sample))
        {
            clouds[sample.joint].push(sample.place);
        }
    }
    clouds
}

fn is_under(skeleton: &Skeleton, names: &[Name], joint: usize, words: &[Word]) -> bool {
    skeleton.chain(joint).any(|it| names[it].word.is_some_and(|word| words.contains(&word)))
}

/// One or two for each larger part of the body, named `group.JOINT`. What the character's simulations move is left out, and
/// so is what its hands hold.
pub fn fitted_colliders(character: &Character, group: &str) -> Vec<Collider> {
    let (skeleton, model) = (&character.skeleton, character.skeleton.rest_model());
    let (names, mut clouds) = (skeleton.body_parts(), clouds(character));
    let fewest: f64 = (SMALLEST_PART * clouds.iter().map(Vec::len).sum::<usize>() as f64).max(16.0);
    let mut colliders: Vec<Collider> = Vec::new();
    for (joint, own) in skeleton.joints.iter().enumerate().rev() {
        let cloud: Vec<DVec3> = std::mem::take(&mut clouds[joint]);
        let is_minor = |parent: usize| {
            is_detail(&names[joint])
                || is_under(skeleton, &names, parent, &[Word::Head, Word::Hand, Word::Foot])
        };
        match own.parent.filter(|&parent| (cloud.len() as f64) < fewest || is_minor(parent)) {
            Some(parent) => clouds[parent].extend(cloud),
            None if cloud.len() as f64 >= fewest => {
                let bone: DVec3 = bone_of(character, &model, joint);
                for (index, (ends, radius)) in capsules(&cloud, bone).into_iter().enumerate().rev() {
                    let name = format!("{group}.{}{}", own.name, ["", ".2"][index]);
                    colliders.push(Collider::capsule(name, Some(joint), ends, radius));
                }
            }
            None => {}
        }
    }
    colliders.retain(|collider| collider.check(skeleton).is_ok());
    colliders.reverse();
    close_gaps(&mut colliders, skeleton, &model);
    colliders
}

/// Two capsules of a limb both round off before the joint between them, and a hem would slip in there. So the thinner one
/// goes on to the joint.
fn close_gaps(colliders: &mut [Collider], skeleton: &Skeleton, model: &[DAffine3]) {
    for lower in 0..colliders.len() {
        let Some(joint) = colliders[lower].joint else { continue };
        let carried_by = |joint: usize| colliders.iter().position(|it| it.joint == Some(joint));
        let Some(upper) = skeleton.chain(joint).skip(1).find_map(carried_by) else { continue };
        let [thin, thick] =
            if colliders[lower].radius < colliders[upper].radius { [lower, upper] } else { [upper, lower] };
        let place: DVec3 = model[joint].translation;
        let depth: f64 = colliders[thick].radius - distance_to_line(place, colliders[thick].ends);
        if depth < colliders[thin].radius
            && let Some(ends) = lengthened(&colliders[thin], place)
        {
            colliders[thin].ends = ends;
        }
    }
}

/// The ends of a capsule that goes on to `place`, if that lies in line with it and near one end.
fn lengthened(capsule: &Collider, place: DVec3) -> Option<[DVec3; 2]> {
    let mut ends: [DVec3; 2] = capsule.ends;
    let near = usize::from(ends[1].distance(place) < ends[0].distance(place));
    let (along, length) = (ends[near] - ends[1 - near]).normalize_and_length();
    let beyond: f64 = (place - ends[near]).dot(along);
    ends[near] += along * beyond;
    (length > BALL * capsule.radius
        && (0.0..MOST_GROWTH * capsule.radius).contains(&beyond)
        && ends[near].distance(place) < capsule.radius)
        .then_some(ends)
}

fn is_detail(name: &Name) -> bool {
    name.is_helper && !name.is_control && name.side.is_some()
        || matches!(name.word, Some(Word::Finger(_) | Word::Clavicle))
}

fn moves(simulation: &Simulation, places: &[DVec3], character: &Character, sample: &Sample) -> bool {
    let is_near = || {
        simulation.reach == 0.0 || places.iter().any(|place| place.distance(sample.place) < simulation.reach)
    };
    character
        .skeleton
        .chain(sample.joint)
        .any(|joint| simulation.bones.iter().any(|bone| bone.joint == joint))
        || simulation.mesh.as_ref() == Some(&character.meshes[sample.mesh].name) && is_near()
}

/// From `joint` to its furthest child.
fn bone_of(character: &Character, model: &[DAffine3], joint: usize) -> DVec3 {
    let children =
        character.skeleton.subtree(joint).filter(|&it| character.skeleton.joints[it].parent == Some(joint));
    let bones = children.map(|child| model[child].translation - model[joint].translation);
    bones.max_by(|a, b| a.length_squared().total_cmp(&b.length_squared())).unwrap_or_default()
}

/// The ends and the radius of each capsule in the box around `points`, which lies along the model's axes or the `bone`.
fn capsules(points: &[DVec3], bone: DVec3) -> Vec<([DVec3; 2], f64)> {
    let bone: DVec3 = bone.normalize_or(DVec3::Y);
    let nearest: usize = bone.abs().max_position();
    let boxes =
        [DQuat::IDENTITY, DQuat::from_rotation_arc(DVec3::AXES[nearest] * bone[nearest].signum(), bone)].map(
            |axes| {
                let [low, high] = [STRAYS, 1.0 - STRAYS].map(|share| {
                    DVec3::from_array(
                        DVec3::AXES.map(|axis| quantile(points.iter().map(|it| it.dot(axes * axis)), share)),
                    )
                });
                (axes, axes * low.midpoint(high), 0.5 * (high - low))
            },
        );
    let (axes, centre, half) =
        boxes[usize::from(boxes[1].2.element_product() < boxes[0].2.element_product())];
    let mut order: [usize; 3] = [0, 1, 2];
    order.sort_by(|&a, &b| half[b].total_cmp(&half[a]));
    let ([along, across, _], [long, wide, deep]) =
        (order.map(|it| axes * DVec3::AXES[it]), order.map(|it| half[it]));
    let is_flat: bool = wide > FLAT * deep;
    let radius: f64 = if is_flat { deep.max(0.45 * wide) } else { 0.5 * (wide + deep) };
    let sides: &[f64] = if is_flat { &[-1.0, 1.0] } else { &[0.0] };
    // A rounded body doesn't fill the corners of its box, so shorter capsules are tried too.
    let fit = |share: f64| {
        let axis = |&side: &f64| {
            [-1.0, 1.0]
                .map(|end| centre + along * end * share * (long - radius) + across * side * (wide - radius))
        };
        let lines: Vec<[DVec3; 2]> = sides.iter().map(axis).collect();
        let distance =
            |&point: &DVec3| lines.iter().map(|&ends| distance_to_line(point, ends)).fold(f64::MAX, f64::min);
        let radius: f64 = quantile(points.iter().map(distance), HELD).clamp(0.8 * radius, 1.25 * radius);
        (points.iter().map(|it| (distance(it) - radius).abs()).sum::<f64>(), lines, radius)
    };
    let best = [1.0, 0.8, 0.6, 0.4].map(fit).into_iter().min_by(|a, b| a.0.total_cmp(&b.0));
    best.into_iter()
        .flat_map(|(_, lines, radius)| lines.into_iter().map(move |ends| (ends, radius)))
        .collect()
}

pub(crate) fn distance_to_line(point: DVec3, [start, end]: [DVec3; 2]) -> f64 {
    let along: f64 = (point - start).dot(end - start) / start.distance_squared(end).max(f64::MIN_POSITIVE);
    point.distance(start.lerp(end, along.clamp(0.0, 1.0)))
}
