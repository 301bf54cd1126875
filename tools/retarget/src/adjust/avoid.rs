//! Pushing limbs out of the body.

use glam::DVec3;

use super::capsules::{Flesh, Placed};
use super::limb::Limb;
use crate::Plan;
use crate::body::{LEFT, Part, RIGHT, SIDES};
use crate::clip::Reel;
use crate::figure::Figure;

/// Pushes are spread over this long either way, in seconds, so that a limb eases round a body.
const EASE: f64 = 0.1;
const ROUNDS: usize = 12;
/// Flesh gives, so a limb is kept off by this share of its radius.
const FIRM: f64 = 0.7;

/// A limb, and the parts that it must stay out of.
struct Passage<'a> {
    plan: &'a Plan,
    flesh: &'a Flesh,
    limb: Limb,
    side: usize,
    /// The limb's lower bone.
    bone: Part,
    obstacles: &'a [(Part, usize)],
}

pub(super) fn clear_arms(reel: &mut Reel, flesh: &Flesh) {
    let trunk = [Part::Pelvis, Part::Chest, Part::Head, Part::Thigh].map(|part| (part, LEFT));
    let (plan, obstacles) = (reel.plan, &[&trunk[..], &[(Part::Thigh, RIGHT)]].concat());
    for (side, limb) in SIDES.into_iter().filter_map(|side| Some((side, Limb::arm(&plan.stances[1], side)?)))
    {
        Passage { plan, flesh, limb, side, bone: Part::Forearm, obstacles }.clear(reel, 1.0);
    }
}

/// The first leg goes half of the way, so that both give.
pub(super) fn part_legs(reel: &mut Reel, flesh: &Flesh) {
    let plan = reel.plan;
    for (side, share) in [(LEFT, 0.5), (RIGHT, 1.0)] {
        let ankle = plan.stances[1].body.as_ref().and_then(|body| body.get(Part::Foot, side));
        if let Some(limb) = plan.legs.iter().find(|leg| Some(leg.target[2]) == ankle).map(Limb::leg) {
            let obstacles = &[(Part::Thigh, 1 - side), (Part::Shin, 1 - side)];
            Passage { plan, flesh, limb, side, bone: Part::Shin, obstacles }.clear(reel, share);
        }
    }
}

impl Passage<'_> {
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
        let obstacles =
            self.obstacles.iter().filter_map(|&(part, side)| self.flesh.place(figure, part, side));
        let obstacles: Vec<Placed> = obstacles.collect();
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
            obstacles.iter().map(from).fold(DVec3::ZERO, join)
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
