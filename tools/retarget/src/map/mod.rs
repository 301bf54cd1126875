//! Which joint of the source each joint of the target follows.

mod geometry;
mod leftovers;
mod names;
mod refusal;
mod twins;

pub(super) use names::by_names;
use sinew_source::Result;

use super::body::{Body, LEFT, Part};
use super::figure::Figure;
use super::{Found, PlanOptions};

pub(super) struct Mapping {
    /// One per joint of the target.
    pub matches: Vec<Option<(usize, Found)>>,
    /// The joints that the user wants at rest.
    pub is_left_out: Vec<bool>,
    /// Of the source and the target, if both are humanoids.
    pub bodies: Option<[Body; 2]>,
    /// Joints of the source that are no longer offered.
    unused: Vec<usize>,
}

impl Mapping {
    pub fn new(source: &Figure, target: &Figure, options: &PlanOptions) -> Result<Self> {
        let named: Vec<Option<usize>> = target.skeleton.match_joints(source.skeleton);
        let mut mapping = Self {
            matches: vec![None; named.len()],
            is_left_out: vec![false; named.len()],
            bodies: None,
            unused: Vec::new(),
        };
        for &(joint, from) in &options.map {
            (mapping.matches[joint], mapping.is_left_out[joint]) =
                (from.map(|it| (it, Found::Given)), from.is_none());
        }
        let is_given: bool = mapping.pairs().next().is_some();
        let found: [(Body, Found); 2] = [source, target].map(identify);
        let bodies: [&Body; 2] = [&found[0].0, &found[1].0];
        let is_humanoid: [bool; 2] = [bodies[0].is_humanoid(source), bodies[1].is_humanoid(target)];

        if let Some(twins) = twins::twins(source, target, &named) {
            mapping.offer_all(&twins, &named);
        } else if is_humanoid == [true; 2] {
            let how: Found = if found[0].1 == found[1].1 { found[0].1 } else { Found::Shape };
            mapping.unused = options.unused.clone().unwrap_or_default();
            mapping.match_parts([source, target], bodies, how);
        } else if !is_given {
            let is_matched: bool =
                is_humanoid == [false; 2] && mapping.match_creatures(source, target, &named);
            if !is_matched {
                return Err(refusal::refusal([source, target], bodies, &named));
            }
        }
        mapping.match_chains(source, target, &named);
        mapping.match_branches(source, target, &named);
        if mapping.pairs().next().is_none() {
            return Err(sinew_source::Error::new("the map leaves every joint out"));
        }
        mapping.settle_bodies([source, target], found, is_humanoid);
        Ok(mapping)
    }

    pub fn source(&self, joint: usize) -> Option<usize> {
        self.matches[joint].map(|(source, _)| source)
    }

    /// Each matched joint of the target, with its source.
    pub fn pairs(&self) -> impl Iterator<Item = (usize, usize)> {
        (0..self.matches.len()).filter_map(|joint| Some((joint, self.source(joint)?)))
    }

    /// Matches two joints, unless the target's is settled already.
    fn offer(&mut self, joint: usize, source: usize, found: Found) {
        if !self.is_left_out[joint] && !self.unused.contains(&source) {
            self.matches[joint].get_or_insert((source, found));
        }
    }

    fn offer_all(&mut self, sources: &[Option<usize>], named: &[Option<usize>]) {
        for (joint, source) in sources.iter().enumerate().filter_map(|(joint, it)| Some((joint, (*it)?))) {
            self.offer(joint, source, if named[joint] == Some(source) { Found::Name } else { Found::Shape });
        }
    }

    fn match_parts(&mut self, figures: [&Figure; 2], [from, to]: [&Body; 2], found: Found) {
        for (role, &joint) in &to.joints {
            from.joints.get(role).into_iter().for_each(|&source| self.offer(joint, source, found));
        }
        let root = |figure: &Figure, body: &Body| names::root(figure, body.joint(Part::Pelvis, LEFT));
        if let (Some(source), Some(joint)) = (root(figures[0], from), root(figures[1], to)) {
            self.offer(joint, source, Found::Name);
        }
    }

    /// Other creatures need most of their names in common, or one hierarchy and roughly one shape.
    fn match_creatures(&mut self, source: &Figure, target: &Figure, named: &[Option<usize>]) -> bool {
        if 2 * named.iter().flatten().count() > named.len().max(source.local().len()) {
            self.offer_all(named, named);
            return true;
        }
        let [from, to] =
            [source, target].map(|it| Vec::from_iter(it.skeleton.joints.iter().map(|it| it.parent)));
        if from == to {
            self.offer_all(&Vec::from_iter((0..to.len()).map(Some)), named);
        }
        from == to && self.fit(source, target).miss < 0.3
    }

    /// Lets the matches say which part is which, starting from the body that is better known. So
    /// the two agree, and a map can make a humanoid of a skeleton that wasn't recognized.
    fn settle_bodies(&mut self, figures: [&Figure; 2], found: [(Body, Found); 2], is_humanoid: [bool; 2]) {
        let known = usize::from(!is_humanoid[0] || found[0].1 != Found::Name && is_humanoid[1]);
        let other: usize = 1 - known;
        let partner = |joint: usize| match known {
            0 => self.pairs().find(|&(_, from)| from == joint).map(|(to, _)| to),
            _ => self.source(joint),
        };
        let mut bodies: [Body; 2] = found.map(|(body, _)| body);
        let mut implied: Body = bodies[known].through(partner);
        // Parts that only the other has still tell how it stands.
        for (&role, &joint) in bodies[other].joints.iter().filter(|_| is_humanoid[other]) {
            if implied.part_of(joint).is_none() || role.0 == Part::Chest {
                implied.joints.entry(role).or_insert(joint);
            }
        }
        if implied.is_humanoid(figures[other]) {
            bodies[other] = implied;
        }
        let is_pair: bool = is_humanoid[known] && bodies[other].is_humanoid(figures[other]);
        self.bodies = is_pair.then_some(bodies);
    }
}

/// By names, or else by shape where that agrees with what the names did give.
pub(super) fn identify(figure: &Figure) -> (Body, Found) {
    let named: Body = by_names(figure);
    let agrees = |shaped: &Body| {
        let mut limbs = named.joints.iter().filter(|((part, _), _)| {
            matches!(part, Part::UpperArm | Part::Forearm | Part::Thigh | Part::Shin | Part::Foot)
        });
        shaped.is_humanoid(figure) && limbs.all(|(role, joint)| shaped.joints.get(role) == Some(joint))
    };
    let shaped = if named.is_humanoid(figure) { None } else { geometry::by_shape(figure).filter(agrees) };
    shaped.map_or((named, Found::Name), |shaped| (shaped, Found::Shape))
}
