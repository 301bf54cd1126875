//! A skeleton with the share of the body that hangs from each joint.

use glam::DVec3;

use crate::dynamics::clouds;
use crate::names::{Name, Word};
use crate::{Character, Skeleton};

/// The points that stand for a bone as long as the character, where there is no mesh.
const POINTS_PER_SIZE: f64 = 300.0;

pub(super) struct Tree<'t> {
    pub(super) skeleton: &'t Skeleton,
    pub(super) names: Vec<Name>,
    /// Of each joint, at rest.
    pub(super) places: Vec<DVec3>,
    /// The points of the surface that each joint moves or, without a mesh, points along its bones.
    pub(super) clouds: Vec<Vec<DVec3>>,
    pub(super) has_skin: bool,
    /// The height of the lowest point, the distance from there to the highest, and the longest side of the box around all.
    pub(super) floor: f64,
    pub(super) height: f64,
    pub(super) size: f64,
    /// For each joint, how many points it and its descendants have.
    counts: Vec<usize>,
    total: usize,
}

impl<'t> Tree<'t> {
    pub(super) fn new(character: &'t Character) -> Self {
        let skeleton: &Skeleton = &character.skeleton;
        let places: Vec<DVec3> = skeleton.rest_model().iter().map(|it| it.translation).collect();
        let (names, mut clouds) = (skeleton.body_parts(), clouds(character));
        let has_skin: bool = clouds.iter().filter(|cloud| !cloud.is_empty()).count() > 1;
        if !has_skin {
            clouds = along_bones(skeleton, &names, &places);
        }
        let mut counts: Vec<usize> = clouds.iter().map(Vec::len).collect();
        let total: usize = counts.iter().sum();
        for (index, joint) in skeleton.joints.iter().enumerate().rev() {
            joint.parent.inspect(|&parent| counts[parent] += counts[index]);
        }
        let [low, high] = corners(clouds.iter().flatten());
        let (floor, height, size) = (low.y, high.y - low.y, (high - low).max_element());
        Self { skeleton, names, places, clouds, has_skin, floor, height, size, counts, total }
    }

    /// Of the body, that `joint` and its descendants move.
    pub(super) fn share(&self, joint: usize) -> f64 {
        self.counts[joint] as f64 / self.total.max(1) as f64
    }

    /// That `joint` itself moves.
    pub(super) fn own_share(&self, joint: usize) -> f64 {
        self.clouds[joint].len() as f64 / self.total.max(1) as f64
    }

    /// Those that move some of the body, heaviest first. `None` gives the roots.
    pub(super) fn children(&self, parent: Option<usize>) -> Vec<usize> {
        let all = parent.map_or(0..self.places.len(), |parent| self.skeleton.subtree(parent));
        let mut children: Vec<usize> =
            all.filter(|&it| self.skeleton.joints[it].parent == parent && self.counts[it] > 0).collect();
        children.sort_by_key(|&child| std::cmp::Reverse(self.counts[child]));
        children
    }

    /// From `joint` on, through the heaviest child each time.
    pub(super) fn path(&self, joint: usize) -> Vec<usize> {
        std::iter::successors(Some(joint), |&joint| self.children(Some(joint)).first().copied()).collect()
    }

    pub(super) fn points(&self, joint: usize) -> impl Iterator<Item = &DVec3> {
        self.clouds[self.skeleton.subtree(joint)].iter().flatten()
    }

    pub(super) fn centre(&self, joint: usize) -> DVec3 {
        self.points(joint).sum::<DVec3>() / self.counts[joint].max(1) as f64
    }

    /// How far the points that hang from `joint` lie from it.
    pub(super) fn reach(&self, joint: usize) -> f64 {
        self.points(joint).map(|point| point.distance(self.places[joint])).fold(0.0, f64::max)
    }

    pub(super) fn is_named(&self, joint: usize, words: &[Word]) -> bool {
        self.names[joint].word.is_some_and(|word| words.contains(&word))
    }

    /// Whether it or a descendant is.
    pub(super) fn holds(&self, joint: usize, words: &[Word]) -> bool {
        self.skeleton.subtree(joint).any(|it| self.is_named(it, words))
    }

    /// For the parts of animals, which have no [`Word`].
    pub(super) fn mentions(&self, joint: usize, words: &[&str]) -> bool {
        let name: String = self.skeleton.joints[joint].name.to_lowercase();
        words.iter().any(|word| name.contains(word))
    }
}

fn corners<'p>(points: impl Iterator<Item = &'p DVec3>) -> [DVec3; 2] {
    points.fold([DVec3::MAX, DVec3::MIN], |[low, high], &point| [low.min(point), high.max(point)])
}

/// An animator's handles, and the bone from a root on the floor to the hips, are no part of the body.
fn along_bones(skeleton: &Skeleton, names: &[Name], places: &[DVec3]) -> Vec<Vec<DVec3>> {
    let ([low, high], mut clouds) = (corners(places.iter()), vec![Vec::new(); places.len()]);
    let first_fork: usize = (0..places.len())
        .find(|&joint| {
            skeleton
                .joints
                .iter()
                .zip(names)
                .filter(|(it, name)| it.parent == Some(joint) && !name.is_control)
                .count()
                > 1
        })
        .unwrap_or(0);
    let is_control = |joint: usize| skeleton.chain(joint).any(|it| names[it].is_control);
    for (child, joint) in skeleton.joints.iter().enumerate().filter(|&(child, _)| !is_control(child)) {
        let Some(parent) = joint.parent.filter(|&it| it >= first_fork && names[it].word != Some(Word::Root))
        else {
            continue;
        };
        let count: f64 =
            (POINTS_PER_SIZE * places[parent].distance(places[child]) / (high - low).max_element()).ceil();
        clouds[parent]
            .extend((1..=count as usize).map(|step| places[parent].lerp(places[child], step as f64 / count)));
        clouds[child].push(places[child]);
    }
    clouds
}
