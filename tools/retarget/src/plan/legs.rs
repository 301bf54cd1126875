//! The legs, and where their soles are.

use glam::DVec3;
use sinew_source::{Error, Result};

use super::Leg;
use super::build::Draft;
use crate::body::{Part, SIDES};
use crate::figure::{Figure, is_under};
use crate::stance::Stance;

/// Of a person, as shares of the leg's length: for skeletons that don't show them.
const ANKLE_HEIGHT: f64 = 0.08;
const BALL_HEIGHT: f64 = 0.02;
const BALL_AHEAD: f64 = 0.15;

/// How high the ankle of a flat foot is, the joint of its toes, and the way from the ankle to its ball.
pub(super) fn sole(figure: &Figure, stance: &Stance, leg: [usize; 3]) -> (f64, Option<usize>, DVec3) {
    let (up, length) = (stance.facing * DVec3::Y, figure.length(leg));
    let height: f64 = figure.position(leg[2]).dot(up);
    let Some(body) = &stance.body else { return (height - floor(figure, stance), None, DVec3::ZERO) };
    let toes = body
        .part_of(leg[2])
        .filter(|&(part, _)| part == Part::Foot)
        .and_then(|(_, side)| body.get(Part::Toes, side));
    let ball: Option<DVec3> = toes.map(|toes| stance.reach(figure, leg[2], figure.position(toes)));
    let guess: f64 = ball.map_or(ANKLE_HEIGHT * length, |ball| BALL_HEIGHT * length - ball.dot(up).min(0.0));
    let height: f64 = if stance.is_on_floor { height } else { guess };
    let usual: DVec3 =
        stance.facing * DVec3::new(0.0, (BALL_HEIGHT * length - height).min(0.0), BALL_AHEAD * length);
    (height, toes, ball.unwrap_or(usual))
}

/// The height that a skeleton other than a humanoid stands at.
pub(super) fn floor(figure: &Figure, stance: &Stance) -> f64 {
    let lowest: f64 = figure.model().iter().map(|matrix| matrix.translation.y).fold(f64::MAX, f64::min);
    if stance.is_on_floor { 0.0 } else { lowest }
}

impl Draft<'_> {
    pub(super) fn find_legs(&self) -> Result<Vec<Leg>> {
        if let Some(given) = &self.options.legs {
            let refusal = |leg: &[usize; 3]| {
                Error::new(format!("{:?} is no leg", leg.map(|joint| self.target.name(joint)))).with_help(
                    "a leg is a hip, a knee below it and an ankle, each in its own place and with a source",
                )
            };
            return given.iter().map(|leg| self.leg(*leg).ok_or_else(|| refusal(leg))).collect();
        }
        let legs: Vec<[usize; 3]> = match &self.stances[1].body {
            Some(body) => SIDES.map(|side| body.leg(side)).to_vec(),
            None => self.mapping.pairs().filter_map(|(joint, _)| self.leg_ending_in(joint)).collect(),
        };
        Ok(legs.into_iter().filter_map(|leg| self.leg(leg)).collect())
    }

    /// A creature's leg is a run of matched joints that doesn't branch, and comes down to the floor.
    fn leg_ending_in(&self, ankle: usize) -> Option<[usize; 3]> {
        let (skeleton, floor) = (self.target.skeleton, floor(self.target, &self.stances[1]));
        let matched_in =
            |top: usize| skeleton.subtree(top).filter(|&it| self.mapping.source(it).is_some()).count();
        let above = skeleton.chain(ankle).filter(|&it| self.mapping.source(it).is_some() && it > self.pelvis);
        let run: Vec<usize> =
            above.zip(1..).take_while(|&(it, count)| matched_in(it) == count).map(|it| it.0).collect();
        let [_, inner @ .., hip] = &run[..] else { return None };
        let height = |joint: usize| self.target.position(joint).y - floor;
        // The knee is the joint that lets the leg stretch furthest.
        let reach = |&knee: &usize| self.target.length([*hip, knee, ankle]);
        let knee: usize = inner.iter().copied().max_by(|a, b| reach(a).total_cmp(&reach(b)))?;
        (height(ankle) < 0.25 * height(*hip)).then_some([*hip, knee, ankle])
    }

    fn leg(&self, target: [usize; 3]) -> Option<Leg> {
        let [hip, knee, ankle] = target.map(|joint| self.mapping.source(joint));
        let source: [usize; 3] = [hip?, knee?, ankle?];
        let [hip, knee, ankle] = target.map(|joint| self.target.position(joint));
        let is_sound: bool = is_under(self.target.skeleton, target[1], target[0])
            && !is_under(self.target.skeleton, target[1], target[2])
            && hip.distance(knee).min(knee.distance(ankle)).min(self.source.length(source)) > 0.0;
        let stance: &Stance = &self.stances[1];
        let bend = (knee - hip).cross(ankle - knee).try_normalize().filter(|_| stance.body.is_none());
        let (from, to) = (sole(self.source, &self.stances[0], source), sole(self.target, stance, target));
        is_sound.then(|| Leg {
            source,
            target,
            ankle_heights: [from.0, to.0],
            hinge: stance.rotations[target[0]].conjugate() * bend.unwrap_or(stance.facing * DVec3::X),
            toes: [from.1, to.1],
            balls: [from.2, to.2],
        })
    }
}
