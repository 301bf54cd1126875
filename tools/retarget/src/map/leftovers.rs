//! Matching what a body's parts leave over: spines of the same make, eyes, tails, props and handles.

use glam::{DQuat, DVec3};
use sinew_source::names::Name;

use super::Mapping;
use crate::Found;
use crate::figure::{Figure, children};

/// The turn about +Y and the scale that best lay the matched joints of the source on the target's.
pub(crate) struct Fit {
    pub angle: f64,
    pub scale: f64,
    /// What is then left between them, as a share of the target's size.
    pub miss: f64,
}

impl Mapping {
    pub fn fit(&self, source: &Figure, target: &Figure) -> Fit {
        let points: Vec<[DVec3; 2]> =
            self.pairs().map(|(to, from)| [source.position(from), target.position(to)]).collect();
        let centres =
            [0, 1].map(|it| points.iter().map(|pair| pair[it]).sum::<DVec3>() / points.len() as f64);
        let sum = |term: &dyn Fn(DVec3, DVec3) -> f64| {
            points.iter().map(|[from, to]| term(from - centres[0], to - centres[1])).sum::<f64>()
        };
        let (spread, sine) = (sum(&|_, to| to.length_squared()), sum(&|from, to| from.cross(to).y));
        let cosine: f64 = sum(&|from, to| from.with_y(0.0).dot(to));
        let scale: f64 = Some((spread / sum(&|from, _| from.length_squared())).sqrt())
            .filter(|it| it.is_normal())
            .unwrap_or(1.0);
        // An upright chain faces no way.
        let angle: f64 = if sine.hypot(cosine) * scale > 1e-6 * spread { sine.atan2(cosine) } else { 0.0 };
        let turn = DQuat::from_rotation_y(angle);
        let miss: f64 = sum(&|from, to| (scale * (turn * from)).distance_squared(to)) / spread.max(1e-60);
        Fit { angle, scale, miss: miss.sqrt() }
    }

    /// The unmatched joints above a matched one in the source and in the target, each from the top
    /// down, and the matched joint of the target that they hang from.
    pub fn between(
        &self,
        source: &Figure,
        target: &Figure,
        joint: usize,
    ) -> (Option<usize>, [Vec<usize>; 2]) {
        let top: Option<usize> = target.skeleton.chain(joint).skip(1).find(|&it| self.source(it).is_some());
        let gap = |figure: &Figure, end: usize, top: Option<usize>| {
            let mut above: Vec<usize> = figure.skeleton.chain(end).skip(1).collect();
            above.reverse();
            let start = top.map_or(Some(0), |top| above.iter().position(|&it| it == top).map(|it| it + 1));
            start.map_or_else(Vec::new, |start| above.split_off(start))
        };
        let from = self.source(joint).map(|end| gap(source, end, top.and_then(|top| self.source(top))));
        (top, [from.unwrap_or_default(), gap(target, joint, top)])
    }

    /// Pairs the joints of chains that have the same names from end to end.
    pub(super) fn match_chains(&mut self, source: &Figure, target: &Figure, named: &[Option<usize>]) {
        for (joint, _) in Vec::from_iter(self.pairs()) {
            let (_, [from, to]) = self.between(source, target, joint);
            if to.iter().map(|&it| named[it]).eq(from.iter().copied().map(Some)) {
                to.into_iter().zip(from).for_each(|(to, from)| self.offer(to, from, Found::Name));
            }
        }
    }

    /// Pairs the joints that hang from matched ones, by name or else by where they are.
    pub(super) fn match_branches(&mut self, source: &Figure, target: &Figure, named: &[Option<usize>]) {
        let Fit { angle, scale, .. } = self.fit(source, target);
        let word = |figure: &Figure, joint: usize| Name::read(figure.name(joint)).word;
        let mut is_taken: Vec<bool> = vec![false; source.local().len()];
        self.pairs().for_each(|(_, from)| is_taken[from] = true);
        for (joint, namesake) in named.iter().enumerate() {
            let mut branch = target.skeleton.subtree(joint);
            let size: usize = branch.len();
            if self.is_left_out[joint] || branch.any(|it| self.source(it).is_some()) {
                continue;
            }
            let is_free = |&other: &usize| !source.skeleton.subtree(other).any(|it| is_taken[it]);
            let top: Option<usize> = target.skeleton.chain(joint).find_map(|it| self.source(it));
            let hangs_alike = |&other: &usize| source.skeleton.chain(other).find(|&it| is_taken[it]) == top;
            let by_name = namesake.filter(is_free).filter(hangs_alike).map(|it| (it, Found::Name));
            let by_shape = || {
                let parent: usize = self.source(target.skeleton.joints[joint].parent?)?;
                let bone: DVec3 = DQuat::from_rotation_y(-angle) * target.bone(joint) / scale;
                let is_alike = |&other: &usize| {
                    word(source, other) == word(target, joint)
                        && source.skeleton.subtree(other).len() == size
                        && source.bone(other).distance(bone) <= 0.15 * bone.length()
                };
                Some((children(source.skeleton, parent).filter(is_free).find(is_alike)?, Found::Shape))
            };
            if let Some((other, found)) = by_name.or_else(by_shape) {
                is_taken[other] = true;
                self.offer(joint, other, found);
            }
        }
    }
}
