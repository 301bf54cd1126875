//! Pushing limbs out of the body.

use glam::{DQuat, DVec3};

use super::capsules::{Flesh, Placed};
use super::girth::Trunk;
use super::limb::{Limb, OUT};
use crate::Plan;
use crate::body::{LEFT, Part, RIGHT, SIDES};
use crate::clip::Reel;
use crate::figure::Figure;

/// Pushes are spread over this long either way, in seconds, so that a limb eases round a body.
const EASE: f64 = 0.1;
const ROUNDS: usize = 12;
/// Flesh gives, so a limb is kept off by this share of its radius.
const FIRM: f64 = 0.7;
/// The furthest that an arm is raised to clear the body's side, in radians, and the steps in which that is tried.
const MOST_RAISED: f64 = 1.0;
const STEPS: usize = 20;
/// How long an arm takes to rise or fall, in seconds.
const RAISING: f64 = 0.3;

/// A limb, and the parts that it must stay out of.
struct Passage<'a> {
    plan: &'a Plan,
    flesh: &'a Flesh,
    limb: Limb,
    side: usize,
    /// The limb's lower bone.
    bone: Part,
    obstacles: &'a [(Part, usize)],
    trunk: &'a Trunk,
}

pub(super) fn clear_arms(reel: &mut Reel, flesh: &Flesh, trunk: &Trunk) {
    let parts = [Part::Head, Part::Thigh, Part::Pelvis, Part::Chest].map(|part| (part, LEFT));
    let obstacles = &[&parts[..if trunk.is_empty() { 4 } else { 2 }], &[(Part::Thigh, RIGHT)]].concat();
    let plan = reel.plan;
    for (side, limb) in SIDES.into_iter().filter_map(|side| Some((side, Limb::arm(&plan.stances[1], side)?)))
    {
        let passage = Passage { plan, flesh, limb, side, bone: Part::Forearm, obstacles, trunk };
        passage.raise(reel);
        passage.clear(reel, 1.0);
    }
}

/// The first leg goes half of the way, so that both give.
pub(super) fn part_legs(reel: &mut Reel, flesh: &Flesh) {
    let plan = reel.plan;
    for (side, share) in [(LEFT, 0.5), (RIGHT, 1.0)] {
        let ankle = plan.stances[1].body.as_ref().and_then(|body| body.get(Part::Foot, side));
        if let Some(limb) = plan.legs.iter().find(|leg| Some(leg.target[2]) == ankle).map(Limb::leg) {
            let obstacles = &[(Part::Thigh, 1 - side), (Part::Shin, 1 - side)];
            Passage { plan, flesh, limb, side, bone: Part::Shin, obstacles, trunk: &Trunk::default() }
                .clear(reel, share);
        }
    }
}

impl Passage<'_> {
    /// A wide body holds its arms out from the shoulder, so that they swing past it with their shape unchanged.
    fn raise(&self, reel: &mut Reel) {
        let (stance, top) = (&self.plan.stances[1], self.limb.joints[0]);
        let Some(chest) = stance.body.as_ref().and_then(|body| body.get(Part::Chest, LEFT)) else { return };
        let outward = |figure: &Figure| stance.turn(figure, chest) * stance.facing * OUT[self.side];
        let raise = |figure: &mut Figure, angle: f64| {
            let ahead: DVec3 =
                stance.turn(figure, chest) * stance.facing * DVec3::NEG_Y.cross(OUT[self.side]);
            figure.set_rotation(top, DQuat::from_axis_angle(ahead, angle) * figure.rotation(top));
        };
        let needs: Vec<f64> = reel.each(|frame| {
            let mut figure: Figure = reel.target(frame);
            let (out, obstacles) = (outward(&figure), self.obstacles(&figure));
            // A hand that is pushed forward is in front of the body, and raising the arm is no way out for it.
            let depth = |figure: &Figure| {
                let sideways = |push: DVec3| push.dot(out) - 0.5 * push.reject_from_normalized(out).length();
                self.pushes(figure, &obstacles).map(sideways).into_iter().fold(0.0, f64::max)
                    - 0.005 * self.flesh.leg_length
            };
            let (step, mut angle, mut deep) = (MOST_RAISED / STEPS as f64, 0.0, depth(&figure));
            while deep > 0.0 && angle < MOST_RAISED {
                raise(&mut figure, step);
                let left: f64 = depth(&figure);
                angle += if left < 0.0 { step * deep / (deep - left) } else { step };
                deep = left;
            }
            angle
        });
        let angles: Vec<f64> = reel.timeline.envelope(&needs, RAISING);
        if angles.iter().any(|&angle| angle > 0.0) {
            reel.edit(|frame, figure| raise(figure, angles[frame]));
        }
    }

    fn obstacles(&self, figure: &Figure) -> Vec<Placed> {
        self.obstacles.iter().filter_map(|&(part, side)| self.flesh.place(figure, part, side)).collect()
    }

    fn clear(&self, reel: &mut Reel, share: f64) {
        let [top, middle, end] = self.limb.joints;
        // In the space of the top joint, which turns with the body.
        let pushes: Vec<[DVec3; 2]> = reel.each(|frame| {
            let (before, mut after) = (reel.target(frame), reel.target(frame));
            self.resolve(&mut after);
            [middle, end].map(|it| {
                share * (before.rotation(top).conjugate() * (after.position(it) - before.position(it)))
            })
        });
        if pushes.iter().all(|&push| push == [DVec3::ZERO; 2]) {
            return;
        }
        let [elbows, wrists] =
            [0, 1].map(|it| reel.timeline.blur(&Vec::from_iter(pushes.iter().map(|push| push[it])), EASE));
        reel.edit(|frame, figure| {
            self.push(figure, [elbows[frame], wrists[frame]].map(|push| figure.rotation(top) * push));
            if share == 1.0 {
                self.resolve(figure);
            }
        });
    }

    fn push(&self, figure: &mut Figure, pushes: [DVec3; 2]) {
        let [_, middle, end] = self.limb.joints.map(|joint| figure.position(joint));
        self.limb.swing(self.plan, figure, middle + pushes[0]);
        self.limb.place(self.plan, figure, end + pushes[1]);
    }

    fn resolve(&self, figure: &mut Figure) {
        let obstacles: Vec<Placed> = self.obstacles(figure);
        for _ in 0..ROUNDS {
            let pushes: [DVec3; 2] = self.pushes(figure, &obstacles);
            if pushes.iter().all(|push| push.length() < 1e-4 * self.flesh.leg_length) {
                break;
            }
            self.push(figure, pushes);
        }
    }

    /// What the middle joint and the end should move by.
    fn pushes(&self, figure: &Figure, obstacles: &[Placed]) -> [DVec3; 2] {
        let [top, middle, end] = self.limb.joints.map(|joint| figure.position(joint));
        let radius: f64 =
            self.flesh.place(figure, self.bone, self.side).map_or(0.0, |bone| FIRM * bone.radius());
        let out = |point: DVec3, radius: f64| {
            let from = |obstacle: &Placed| {
                // A limb that starts inside a capsule, as in a big head, can only get so far from it.
                let gap: f64 = radius.min(obstacle.gap(top) + 0.6 * point.distance(top));
                if obstacle.gap(point) < gap { obstacle.beside(point, gap) - point } else { DVec3::ZERO }
            };
            // Likewise in a trunk that is wider than its shoulders.
            let reachable: f64 = self.trunk.push(figure, top, radius).length() - 0.6 * point.distance(top);
            let push: DVec3 = self.trunk.push(figure, point, radius);
            obstacles
                .iter()
                .map(from)
                .fold(push.clamp_length_max((push.length() - reachable.max(0.0)).max(0.0)), join)
        };
        let hand = self.flesh.place(figure, Part::Hand, self.side).filter(|_| self.bone == Part::Forearm);
        let (halfway, palm) = (out(middle.midpoint(end), radius), hand.map(|it| out(it.centre, it.radius())));
        let at_end: DVec3 =
            [halfway, out(end, radius), palm.unwrap_or_default()].into_iter().fold(DVec3::ZERO, join);
        [join(halfway, out(middle, radius)), at_end]
    }
}

/// One push that does the work of two, without doing twice what they have in common.
fn join(a: DVec3, b: DVec3) -> DVec3 {
    let (long, short) = if a.length_squared() > b.length_squared() { (a, b) } else { (b, a) };
    long + short - long * (short.dot(long) / long.length_squared().max(f64::MIN_POSITIVE)).max(0.0)
}
