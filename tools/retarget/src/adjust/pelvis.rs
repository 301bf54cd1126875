//! How high the pelvis is over feet that were moved.

use glam::DVec3;

use super::footfalls::Footfalls;
use super::limb::Limb;
use crate::clip::Reel;
use crate::figure::Figure;

/// How long the pelvis takes to come down for a foot that is out of reach, in seconds.
const DIP: f64 = 0.25;
/// How much more the knees may bend on average for moving the feet, in radians.
const ADDED_BEND: f64 = 0.045;
/// The most that the pelvis is raised to see to that, as a share of the leg's length, and the steps in which it is.
const HIGHEST: f64 = 0.25;
const STEPS: usize = 50;

/// One leg on one frame.
struct Stretch {
    /// From the ankle's goal to the hip.
    way: DVec3,
    bones: [f64; 2],
    reach: f64,
    /// The angle at the knee, before the foot is moved.
    angle: f64,
    is_planted: bool,
}

impl Stretch {
    fn new(limb: Limb, figure: &Figure, goal: DVec3, is_planted: bool) -> Self {
        let [hip, knee, ankle] = limb.joints.map(|joint| figure.position(joint));
        let (bones, angle) =
            ([hip.distance(knee), knee.distance(ankle)], (hip - knee).angle_between(ankle - knee));
        Self { way: hip - goal, bones, reach: limb.reach(figure), angle, is_planted }
    }

    /// How far a pelvis that was raised by `lift` must come down.
    fn dip(&self, lift: f64) -> f64 {
        let aside: f64 = self.way.with_y(0.0).length().min(0.8 * self.reach);
        let excess: f64 = self.way.y - (self.reach * self.reach - aside * aside).sqrt();
        if self.is_planted { excess.min(0.25 * self.reach) + lift } else { 0.0 }
    }

    fn added_bend(&self, rise: f64) -> f64 {
        let ([upper, lower], span) = (self.bones, (self.way + DVec3::Y * rise).length().min(self.reach));
        self.angle
            - ((upper * upper + lower * lower - span * span) / (2.0 * upper * lower)).clamp(-1.0, 1.0).acos()
    }
}

/// Puts each ankle on its goal, in model space. The pelvis comes down where a planted foot needs it to. If `may_rise`, it
/// is also raised for the whole clip where the knees would otherwise bend more than they did.
pub(super) fn plant(reel: &mut Reel, footfalls: &Footfalls, goals: &[Vec<DVec3>], may_rise: bool) {
    let plan = reel.plan;
    let frames: Vec<Vec<Stretch>> = reel.each(|frame| {
        let (figure, legs) = (reel.target(frame), plan.legs.iter().zip(&goals[frame]).zip(&footfalls.feet));
        legs.map(|((leg, &goal), foot)| Stretch::new(Limb::leg(leg), &figure, goal, foot[frame].is_planted))
            .collect()
    });
    let rises = |lift: f64| {
        let need = |legs: &Vec<Stretch>| legs.iter().map(|it| it.dip(lift)).fold(0.0, f64::max);
        let dips: Vec<f64> = reel.timeline.envelope(&Vec::from_iter(frames.iter().map(need)), DIP);
        Vec::from_iter(dips.into_iter().map(|dip| lift - dip))
    };
    let added_bend = |rises: &[f64]| {
        let each =
            frames.iter().zip(rises).flat_map(|(legs, &rise)| legs.iter().map(move |it| it.added_bend(rise)));
        each.sum::<f64>() / (frames.len() * plan.legs.len()) as f64
    };
    let length: f64 = frames[0][0].bones.iter().sum();
    let mut best: Vec<f64> = rises(0.0);
    for step in (1..=STEPS).take_while(|_| may_rise) {
        let bend: f64 = added_bend(&best);
        let higher = (bend > ADDED_BEND).then(|| rises(HIGHEST * length * step as f64 / STEPS as f64));
        match higher.filter(|it| added_bend(it) < bend - 1e-3) {
            Some(higher) => best = higher,
            None => break,
        }
    }
    reel.edit(|frame, figure| {
        plan.shift_body(figure, DVec3::Y * best[frame]);
        for (leg, &goal) in plan.legs.iter().zip(&goals[frame]) {
            Limb::leg(leg).place(plan, figure, goal);
        }
    });
}
