//! Which joints of a biped, a quadruped or any other body get the parts of its ragdoll. Names help where there are any.

use glam::DVec3;

use super::tree::Tree;
use crate::names::Word;

const ARMS: &[Word] = &[Word::Arm, Word::UpperArm, Word::Forearm, Word::Wrist, Word::Hand];
const LEGS: &[Word] = &[Word::Leg, Word::Thigh, Word::Shin, Word::Foot];
/// As shares of the body's size: the shortest limb or tail, and the shortest bone that gets a part.
const SHORTEST_LIMB: f64 = 0.1;
const SHORTEST_BONE: f64 = 0.02;
/// The share of the height within which something is on the floor.
const LOW: f64 = 0.12;
/// The share of the body that a joint outside the ragdoll must move to be taken along.
const NOTICEABLE: f64 = 0.002;
/// How far along the trunk its second and third parts start.
const TRUNK: [f64; 2] = [0.25, 0.58];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Pelvis,
    Trunk,
    Neck,
    Head,
    Tail,
    UpperArm,
    Forearm,
    Thigh,
    Shin,
    Foot,
    /// Of a quadruped: the top of a leg, and each later part of it.
    Haunch,
    Shank,
    /// Something that doesn't hang from the pelvis in the skeleton, such as a foot on an IK handle.
    Stray,
    /// One that the rig file asked for.
    Extra,
}

#[derive(Clone, Copy)]
pub(super) struct Part {
    pub(super) joint: usize,
    pub(super) role: Role,
    /// The joint at which the next part of its chain starts.
    pub(super) next: Option<usize>,
}

pub(super) struct Anatomy {
    /// The pelvis first.
    pub(super) parts: Vec<Part>,
    pub(super) is_upright: bool,
    /// From side to side.
    pub(super) across: DVec3,
    pub(super) forward: DVec3,
}

impl Anatomy {
    /// `None` if no joint moves anything.
    pub(super) fn of(tree: &Tree) -> Option<Self> {
        let twins = |across: &DVec3| {
            (0..tree.places.len())
                .filter(|&it| has_twin(tree, it, *across))
                .map(|it| tree.share(it))
                .sum::<f64>()
        };
        let across: DVec3 = if twins(&DVec3::Z) > twins(&DVec3::X) { DVec3::Z } else { DVec3::X };
        let has_names: bool =
            (0..tree.places.len()).any(|it| tree.is_named(it, ARMS) || tree.is_named(it, LEGS));
        let is_limb = |joint: usize| {
            let is_long: bool = tree.reach(joint) > SHORTEST_LIMB * tree.size && tree.path(joint).len() > 1;
            let is_named: bool =
                tree.holds(joint, ARMS) || tree.holds(joint, LEGS) || tree.mentions(joint, &["wing"]);
            (tree.names[joint].side.is_some() || has_twin(tree, joint, across))
                && is_long
                && tree.places[joint].y > tree.floor + LOW * tree.height
                && (is_named || !has_names)
        };
        let top: Vec<usize> = tree.path(*tree.children(None).first()?);
        let is_pelvis = |&joint: &usize| {
            let children: Vec<usize> = tree.children(Some(joint));
            let forks: bool = children.iter().any(|&it| is_limb(it))
                || children.get(1).is_some_and(|&it| tree.share(it) > 0.15);
            forks || tree.own_share(joint) > 0.02 && !tree.is_named(joint, &[Word::Root])
        };
        let pelvis: usize = top.iter().copied().find(is_pelvis).unwrap_or(top[0]);
        let spine: Vec<usize> = std::iter::successors(Some(pelvis), |&joint| {
            let central = tree
                .children(Some(joint))
                .into_iter()
                .filter(|&it| !is_limb(it) && !tree.mentions(it, &["tail"]));
            let onward = central.rev().max_by_key(|&it| tree.holds(it, &[Word::Head]));
            onward
                .filter(|&it| tree.holds(it, &[Word::Head]) || tree.share(it) > 0.02)
                .filter(|_| !tree.is_named(joint, &[Word::Head]))
        })
        .collect();
        let head: usize = *spine.last()?;
        let mut limbs: Vec<usize> = Vec::new();
        for joint in tree
            .skeleton
            .subtree(pelvis)
            .filter(|it| !tree.skeleton.subtree(head).skip(1).any(|below| below == *it) || head == pelvis)
        {
            if !limbs.last().is_some_and(|&it| tree.skeleton.subtree(it).contains(&joint))
                && tree.share(joint) > 0.0
                && is_limb(joint)
            {
                limbs.push(joint);
            }
        }

        let stands =
            |&&limb: &&usize| tree.points(limb).any(|point| point.y < tree.floor + LOW * tree.height);
        let fork: usize = spine
            .iter()
            .rposition(|&it| limbs.iter().any(|limb| tree.skeleton.subtree(it).contains(limb)))
            .unwrap_or(0);
        let rise: DVec3 = (tree.places[if fork > 0 { spine[fork] } else { head }] - tree.places[pelvis])
            .normalize_or(DVec3::Y);
        let is_upright: bool = rise.y > 0.7 || (1..4).contains(&limbs.iter().filter(stands).count());
        let along: DVec3 = DVec3::new(1.0, 0.0, 1.0) - across;
        let toes = limbs.iter().filter(stands).flat_map(|&limb| {
            tree.points(limb)
                .filter(|point| point.y < tree.floor + 0.04 * tree.height)
                .map(move |point| *point - tree.places[limb])
        });
        let lead: f64 =
            if is_upright && rise.y > 0.7 { toes.sum::<DVec3>().dot(along) } else { rise.dot(along) };
        // Packs face +Z, so it takes more than a stance to say otherwise.
        let is_reversed: bool =
            lead < 0.0 && (rise.y <= 0.7 || across != DVec3::X || faces_back(tree, &limbs));
        let mut anatomy =
            Self { parts: Vec::new(), is_upright, across, forward: if is_reversed { -along } else { along } };

        anatomy.add_spine(tree, &spine, (!limbs.is_empty()).then_some(fork));
        for limb in &limbs {
            let is_leg: bool = tree.holds(*limb, LEGS) || stands(&limb) && !tree.holds(*limb, ARMS);
            anatomy.add_limb(tree, *limb, is_leg);
        }
        let branches = spine[..=fork].iter().flat_map(|&it| tree.children(Some(it)));
        for tail in branches.filter(|it| {
            !spine.contains(it) && !limbs.iter().any(|limb| tree.skeleton.subtree(*it).contains(limb))
        }) {
            let is_behind: bool = (tree.centre(tail) - tree.places[pelvis]).dot(anatomy.forward) < 0.0;
            if (tree.mentions(tail, &["tail"]) || !is_upright && is_behind)
                && tree.reach(tail) > 1.5 * SHORTEST_LIMB * tree.size
            {
                anatomy.add_chain(&spaced(tree, &tree.path(tail), &[1.0 / 3.0, 2.0 / 3.0], None), |_| {
                    Role::Tail
                });
            }
        }
        anatomy.parts.sort_by_key(|part| part.joint);
        let is_outside = |joint: usize| {
            !tree.skeleton.subtree(pelvis).contains(&joint) && !tree.skeleton.subtree(joint).contains(&pelvis)
        };
        let forks =
            tree.skeleton.chain(pelvis).skip(1).map(Some).chain([None]).flat_map(|it| tree.children(it));
        let strays =
            forks.filter(|&joint| is_outside(joint) && tree.share(joint) > NOTICEABLE && tree.has_skin);
        anatomy.parts.extend(strays.map(|joint| Part { joint, role: Role::Stray, next: None }));
        Some(anatomy)
    }

    fn add_chain(&mut self, joints: &[usize], role: impl Fn(usize) -> Role) {
        let part = |(place, &joint): (usize, &usize)| Part {
            joint,
            role: role(place),
            next: joints.get(place + 1).copied(),
        };
        self.parts.extend(joints.iter().enumerate().map(part));
    }

    /// `fork` is the place in `spine` of the last joint that limbs hang from.
    fn add_spine(&mut self, tree: &Tree, spine: &[usize], fork: Option<usize>) {
        let Some(fork) = fork else {
            let joints: Vec<usize> =
                spaced(tree, spine, &[1, 2, 3, 4, 5, 6, 7].map(|it| f64::from(it) / 8.0), None);
            return self.add_chain(&joints, |place| if place == 0 { Role::Pelvis } else { Role::Tail });
        };
        let head: usize = spine[spine.len() - 1];
        // Some rigs hang the arms from the neck, and a bird or a dinosaur may have none.
        let named: Option<usize> =
            spine.iter().position(|&it| tree.is_named(it, &[Word::Neck, Word::Head])).filter(|&it| it > fork);
        let (trunk, neck) =
            spine.split_at(named.unwrap_or(if fork == 0 { spine.len().div_ceil(2) } else { fork + 1 }));
        let mut joints: Vec<usize> = spaced(tree, trunk, &TRUNK, neck.first().copied());
        let trunk_parts: usize = joints.len();
        if let Some(&base) = neck.first() {
            let (length, skull) = (tree.places[base].distance(tree.places[head]), tree.reach(head));
            let is_long: bool = length > if self.is_upright { 0.9 } else { 0.4 } * skull && tree.has_skin;
            joints.extend(spaced(
                tree,
                &neck[..(neck.len() - 1).max(1)],
                if length > skull && is_long { &[0.5] } else { &[] },
                Some(head),
            ));
            joints.extend(is_long.then_some(head));
        }
        self.add_chain(&joints, |place| match place {
            0 => Role::Pelvis,
            _ if place < trunk_parts => Role::Trunk,
            _ if place + 1 < joints.len() => Role::Neck,
            _ => Role::Head,
        });
    }

    fn add_limb(&mut self, tree: &Tree, top: usize, is_leg: bool) {
        let mut joints: Vec<usize> = tree.path(top);
        joints.retain(|&it| !tree.names[it].is_helper || tree.mentions(it, &["end", "tip", "leaf"]));
        // Some rigs split a bone in two, to bend it.
        let is_whole =
            |joint: usize| tree.is_named(joint, &[Word::UpperArm, Word::Forearm, Word::Thigh, Word::Shin]);
        joints.dedup_by(|it, above| is_whole(*it) && tree.names[*it].word == tree.names[*above].word);
        joints.dedup_by(|it, above| {
            tree.places[*it].distance(tree.places[*above]) < 0.25 * SHORTEST_BONE * tree.size
        });
        let length = |joints: &[usize], place: usize| {
            tree.places[joints[place]].distance(tree.places[joints[place + 1]])
        };
        while joints.len() > 2 {
            let is_named: bool = tree.is_named(joints[0], &[Word::Clavicle])
                || tree.is_named(joints[0], &[Word::Shoulder, Word::Hip])
                    && !tree.is_named(joints[1], &[Word::Forearm, Word::Shin])
                    && joints.len() > 3
                || tree.mentions(joints[0], &["scapula", "pelvis"]);
            let is_short: bool = tree.names[joints[0]].word.is_none()
                && joints.len() > 3
                && length(&joints, 0) < 0.6 * length(&joints, 1);
            if !(is_named || is_short && self.is_upright) {
                break;
            }
            joints.remove(0);
        }
        let roles: &[Role] = match (self.is_upright, is_leg) {
            (true, true) => &[Role::Thigh, Role::Shin, Role::Foot],
            (true, false) => &[Role::UpperArm, Role::Forearm],
            _ => &[Role::Haunch, Role::Shank, Role::Shank, Role::Shank],
        };
        let count: usize = joints
            .iter()
            .take(roles.len())
            .take_while(|&&it| tree.reach(it) > 2.0 * SHORTEST_BONE * tree.size)
            .count();
        self.add_chain(&joints[..count], |place| roles[place]);
    }
}

/// Whether a sibling of `joint` is its mirror image.
fn has_twin(tree: &Tree, joint: usize, across: DVec3) -> bool {
    let Some(parent) = tree.skeleton.joints[joint].parent.filter(|_| tree.share(joint) > 0.005) else {
        return false;
    };
    let (offset, reach) = (tree.centre(joint) - tree.places[parent], tree.reach(joint));
    let is_image = |other: usize| {
        other != joint
            && (tree.centre(other) - tree.places[parent]).distance(offset.reflect(across)) < 0.15 * reach
    };
    offset.dot(across).abs() > 0.04 * reach && tree.children(Some(parent)).into_iter().any(is_image)
}

/// Whether the last bones of the legs point along -Z.
fn faces_back(tree: &Tree, limbs: &[usize]) -> bool {
    let legs =
        limbs.iter().map(|&limb| tree.path(limb)).filter(|path| path.len() > 2 && !tree.holds(path[0], ARMS));
    legs.map(|path| tree.centre(path[2]).z - tree.places[path[2]].z).sum::<f64>() < -0.01 * tree.size
}

/// The first of `joints`, and those nearest to these `shares` of the way to the joint `end`, or to the last.
fn spaced(tree: &Tree, joints: &[usize], shares: &[f64], end: Option<usize>) -> Vec<usize> {
    let mut distances: Vec<f64> = vec![0.0];
    for (&from, &to) in joints.iter().zip(joints[1..].iter().chain(&end)) {
        distances.push(distances[distances.len() - 1] + tree.places[from].distance(tree.places[to]));
    }
    let (length, mut chosen) = (distances[distances.len() - 1], vec![0]);
    for share in shares {
        let last: usize = chosen[chosen.len() - 1];
        let is_apart = |&place: &usize| {
            distances[place] > distances[last] + SHORTEST_BONE * tree.size
                && tree.reach(joints[place]) > SHORTEST_BONE * tree.size
        };
        let miss = |place: &usize| (distances[*place] - share * length).abs();
        chosen.extend((last + 1..joints.len()).filter(is_apart).min_by(|a, b| miss(a).total_cmp(&miss(b))));
    }
    chosen.into_iter().map(|place| joints[place]).collect()
}
