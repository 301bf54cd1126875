//! Where the source's feet are, and when they are planted, in the target's world.

use std::borrow::Cow;

use glam::{DQuat, DVec3};
use sinew_source::edit::{self, ContactOptions};
use sinew_source::{Clip, Contact, Skeleton};

use crate::Leg;
use crate::clip::Reel;
use crate::figure::{Figure, arc, is_under};
use crate::stance::Stance;

pub(super) struct Footfalls {
    /// For each leg, one per frame.
    pub feet: Vec<Vec<Foot>>,
    /// How the floor moves under a clip that was made in place.
    pub ground_velocity: DVec3,
    /// Its height, where the source's skeleton doesn't say and its feet do. The lifts are from there.
    pub floor: f64,
}

#[derive(Clone, Copy)]
pub(super) struct Foot {
    /// The ankle and the ball.
    pub points: [DVec3; 2],
    /// How far the lower of them is above where it is in a flat foot on the floor.
    pub lift: f64,
    pub is_planted: bool,
}

/// The ankle and the ball of the source's (0) or the target's (1) foot, in model space.
pub(super) fn foot_points(figure: &Figure, stance: &Stance, leg: &Leg, which: usize) -> [DVec3; 2] {
    let ankle: usize = [leg.source, leg.target][which][2];
    let carried = || figure.position(ankle) + stance.turn(figure, ankle) * leg.balls[which];
    [figure.position(ankle), leg.toes[which].map_or_else(carried, |toes| figure.position(toes))]
}

/// See [`Foot::lift`]. `ball` is the way from the ankle to the ball of a flat foot.
pub(super) fn lift(points: [DVec3; 2], ankle_height: f64, ball: DVec3) -> f64 {
    points[0].y.min(points[1].y - ball.y) - ankle_height
}

/// The runs of frames on which `holds`.
pub(super) fn runs(count: usize, holds: impl Fn(usize) -> bool) -> Vec<std::ops::Range<usize>> {
    let mut runs: Vec<std::ops::Range<usize>> = Vec::new();
    for frame in (0..count).filter(|&frame| holds(frame)) {
        match runs.last_mut() {
            Some(run) if run.end == frame => run.end += 1,
            _ => runs.push(frame..frame + 1),
        }
    }
    runs
}

impl Footfalls {
    pub fn new(reel: &Reel) -> Self {
        let (plan, times) = (reel.plan, &reel.timeline.times);
        let upright: DQuat = arc(plan.stances[0].facing * DVec3::Y, DVec3::Y);
        let (skeleton, clip) = turned(reel.source, reel.clip, upright);
        let (contacts, velocity) = contacts(&skeleton, &clip, &plan.legs);
        let frames: Vec<Vec<Foot>> = reel.each(|frame| {
            let (figure, root) = (reel.source(frame), reel.root(frame));
            let foot = |leg: &Leg| {
                let points = foot_points(&figure, &plan.stances[0], leg, 0)
                    .map(|it| root.transform_point3(plan.carry_point(it)));
                let covers = |contact: &Contact| {
                    let times = [times[frame], times[frame] + clip.duration];
                    is_under(reel.source, contact.joint, leg.source[2])
                        && times[..1 + usize::from(clip.looping)]
                            .iter()
                            .any(|&time| covers_frame(contact, time, reel, frame))
                };
                let lift: f64 =
                    lift(points, plan.ratio * leg.ankle_heights[0], plan.carry_point(leg.balls[0]));
                Foot { points, lift: lift - plan.given_floor, is_planted: contacts.iter().any(covers) }
            };
            plan.legs.iter().map(foot).collect()
        });
        let mut feet: Vec<Vec<Foot>> =
            (0..plan.legs.len()).map(|leg| frames.iter().map(|feet| feet[leg]).collect()).collect();
        let floor: f64 = if plan.lacks_floor { find_floor(&feet) } else { 0.0 };
        feet.iter_mut().flatten().for_each(|foot| foot.lift -= floor);
        let ground: DVec3 = plan.carry_point(upright.conjugate() * velocity);
        // Feet that merely shuffle have a mean velocity too, but it explains little of their motion.
        let is_in_place: bool = sliding(&feet, times, ground) < 0.6 * sliding(&feet, times, DVec3::ZERO);
        Self { feet, ground_velocity: if is_in_place { ground } else { DVec3::ZERO }, floor }
    }
}

/// A contact that ends between two frames holds on both, or the foot would slide on its way to the next.
fn covers_frame(contact: &Contact, time: f64, reel: &Reel, frame: usize) -> bool {
    let times: &[f64] = &reel.timeline.times;
    let (before, after) = (
        times[frame] - times[frame.saturating_sub(1)],
        times[(frame + 1).min(times.len() - 1)] - times[frame],
    );
    (contact.start - 0.99 * after..=contact.end + 0.99 * before).contains(&time)
}

/// The clip's own contacts, or else those that its ankles and toes show; and the ground's velocity.
fn contacts(skeleton: &Skeleton, clip: &Clip, legs: &[Leg]) -> (Vec<Contact>, DVec3) {
    let find = |joints: Vec<usize>| edit::find_contacts(skeleton, clip, &joints, &ContactOptions::default());
    let mut contacts: Vec<Contact> = clip.motion.contacts.clone();
    let is_given: bool = !contacts.is_empty();
    if !is_given {
        contacts = find(legs.iter().map(|leg| leg.source[2]).collect());
    }
    let still = edit::velocity_from_feet(skeleton, clip, &contacts);
    if !is_given {
        contacts.extend(find(legs.iter().filter_map(|leg| leg.toes[0]).collect()));
    }
    (contacts, -still.filter(|_| clip.motion.velocity.is_none()).unwrap_or_default())
}

/// The same skeleton and clip with `turn` above their roots.
fn turned<'a>(skeleton: &'a Skeleton, clip: &'a Clip, turn: DQuat) -> (Cow<'a, Skeleton>, Cow<'a, Clip>) {
    let (mut skeleton, mut clip) = (Cow::Borrowed(skeleton), Cow::Borrowed(clip));
    if !turn.is_near_identity() {
        clip.to_mut().motion.velocity = clip.motion.velocity.map(|velocity| turn * velocity);
        let joints = skeleton.to_mut().joints.iter_mut().zip(&mut clip.to_mut().joints);
        for (joint, tracks) in joints.filter(|(joint, _)| joint.parent.is_none()) {
            (joint.rest.translation, joint.rest.rotation) =
                (turn * joint.rest.translation, turn * joint.rest.rotation);
            tracks.translation.iter_mut().for_each(|track| track.map_linear(|key| turn * key));
            tracks.rotation.iter_mut().for_each(|track| track.map_linear(|key| turn * key));
        }
    }
    (skeleton, clip)
}

/// How far planted feet go in all, over a ground that has this velocity.
fn sliding(feet: &[Vec<Foot>], times: &[f64], ground: DVec3) -> f64 {
    let steps = feet.iter().flat_map(|frames| frames.windows(2).zip(times.windows(2)));
    let slide = |(step, span): (&[Foot], &[f64])| {
        let [heel, ball] =
            [0, 1].map(|it| (step[1].points[it] - step[0].points[it]).distance(ground * (span[1] - span[0])));
        heel.min(ball)
    };
    steps.filter(|(step, _)| step[0].is_planted && step[1].is_planted).map(slide).sum()
}

/// The lower median of the lowest points of all contacts, or 0 if there are none.
fn find_floor(feet: &[Vec<Foot>]) -> f64 {
    let lowest = |frames: &Vec<Foot>| {
        let contacts = runs(frames.len(), |frame| frames[frame].is_planted).into_iter();
        Vec::from_iter(contacts.map(|run| frames[run].iter().map(|foot| foot.lift).fold(f64::MAX, f64::min)))
    };
    let mut lows: Vec<f64> = feet.iter().flat_map(lowest).collect();
    lows.sort_by(f64::total_cmp);
    lows.get(lows.len().saturating_sub(1) / 2).copied().unwrap_or(0.0)
}
