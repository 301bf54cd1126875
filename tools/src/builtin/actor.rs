//! Takes like those of a capture session: the humanoid follows a script of speeds and turns, and its feet stay planted.

use glam::{DVec3, DVec4};

use super::body::{Body, Foot};
use super::gait::{Gait, RUN, WALK};
use super::maths::{ease, ramp, yaw};
use super::{KEYS_PER_SECOND, keyed};
use crate::source::{Clip, Contact, Skeleton, Track};

/// For some seconds, a speed, after a turn by some degrees to the left.
type Order = (f64, f64, f64);

#[rustfmt::skip]
const SCRIPTS: [(&str, &[Order]); 6] = [
    ("strolls", &[(2.0, 0.0, 0.0), (1.6, 0.0, 90.0), (1.8, 0.0, 170.0), (2.5, 0.6, 0.0), (2.0, 0.6, 80.0), (2.0, 0.9, 30.0), (1.8, 0.0, 0.0)]),
    ("walks", &[(0.6, 0.0, 0.0), (3.0, 1.3, 0.0), (1.5, 1.3, 40.0), (1.6, 1.3, 90.0), (1.9, 1.3, 170.0), (1.9, 0.0, 0.0), (1.9, 1.3, 90.0), (1.7, 0.0, 60.0), (2.0, 1.3, 170.0), (1.6, 1.3, 130.0)]),
    ("jogs", &[(0.6, 0.0, 0.0), (3.0, 2.0, 0.0), (1.5, 2.0, 45.0), (1.6, 2.0, 100.0), (1.7, 2.0, 20.0), (1.9, 0.0, 0.0)]),
    ("runs", &[(0.6, 0.0, 0.0), (3.0, 2.8, 0.0), (1.5, 2.8, 40.0), (1.6, 2.8, 90.0), (1.9, 2.8, 170.0), (1.9, 0.0, 0.0), (1.8, 2.8, 90.0), (1.7, 2.8, 130.0), (1.8, 0.0, 45.0), (2.0, 2.8, 170.0)]),
    ("mixed", &[(1.5, 1.3, 0.0), (1.7, 2.8, 0.0), (1.7, 1.3, 0.0), (1.6, 2.8, 90.0), (1.7, 1.3, 90.0), (1.9, 2.8, 160.0), (1.8, 1.3, 160.0), (1.6, 2.8, 45.0), (1.7, 1.3, 45.0), (1.6, 0.0, 0.0), (1.8, 1.3, 45.0), (1.6, 0.0, 0.0), (1.8, 2.8, 45.0)]),
    ("stop", &[(1.6, 1.3, 0.0), (2.0, 0.0, 0.0)]),
];
/// Of the springs on its velocity and its heading, in radians a second.
const STIFFNESS: f64 = 5.0;
/// It comes to rest at this phase of a step, with both feet down.
const RESTING: f64 = 0.05;

/// One frame.
#[derive(Clone, Copy)]
struct Moment {
    place: DVec3,
    /// In degrees.
    heading: f64,
    /// Along its heading, and in degrees a second.
    speed: f64,
    turn: f64,
    /// In cycles.
    phase: f64,
}

pub(super) fn takes(skeleton: &Skeleton) -> Vec<Clip> {
    SCRIPTS.iter().map(|(name, orders)| take(name, skeleton, &perform(orders))).collect()
}

fn gait_at(speed: f64) -> Gait {
    let speed: f64 = speed.max(0.0);
    if speed < WALK.speed {
        WALK.paced(speed / WALK.speed)
    } else {
        WALK.toward(&RUN, ramp(WALK.speed, RUN.speed, speed))
    }
}

fn perform(orders: &[Order]) -> Vec<Moment> {
    const SUBSTEPS: u32 = 4;
    let seconds: f64 = 1.0 / (KEYS_PER_SECOND * f64::from(SUBSTEPS));
    let mut now = Moment { place: DVec3::ZERO, heading: 0.0, speed: orders[0].1, turn: 0.0, phase: RESTING };
    let (mut velocity, mut acceleration, mut goal) = (DVec3::Z * now.speed, DVec3::ZERO, 0.0);
    let mut moments: Vec<Moment> = vec![now];
    for &(duration, speed, turn) in orders {
        goal += turn;
        for step in 1..=(duration * KEYS_PER_SECOND).round() as u32 * SUBSTEPS {
            let wanted: DVec3 = yaw(goal) * DVec3::Z * speed;
            acceleration += ((wanted - velocity) * STIFFNESS - 2.0 * acceleration) * (STIFFNESS * seconds);
            now.turn += ((goal - now.heading) * STIFFNESS - 2.0 * now.turn) * (STIFFNESS * seconds);
            velocity += acceleration * seconds;
            now.place += velocity * seconds;
            now.heading += now.turn * seconds;
            now.speed = velocity.dot(yaw(now.heading) * DVec3::Z);

            // It hurries its steps through a turn, and finishes the one that it is in.
            let cycles: f64 =
                seconds * KEYS_PER_SECOND / gait_at(now.speed).frames * (1.0 + now.turn.abs() / 600.0);
            let is_done: bool = speed == 0.0 && velocity.length() < 0.08 && now.turn.abs() < 15.0;
            let rest: f64 = ((now.phase - RESTING - 1e-9) * 2.0).ceil() / 2.0 + RESTING;
            now.phase = if is_done { rest.min(now.phase + cycles) } else { now.phase + cycles };
            moments.extend((step % SUBSTEPS == 0).then_some(now));
        }
    }
    moments
}

fn take(name: &str, skeleton: &Skeleton, moments: &[Moment]) -> Clip {
    let body = |moment: &Moment| {
        // The eyes and the chest lead a turn.
        let mut body: Body = gait_at(moment.speed).body(moment.phase.fract());
        body.head.y += 0.12 * moment.turn;
        body.chest.y += 0.05 * moment.turn;
        // A turn widens the stance, which takes bent knees.
        body.shift.y -= 0.0002 * moment.turn.abs();
        body
    };
    let (mut bodies, time): (Vec<Body>, _) =
        (moments.iter().map(body).collect(), |frame: usize| frame as f64 / KEYS_PER_SECOND);
    let mut contacts: Vec<Contact> = Vec::new();
    for (side, foot) in ["LeftFoot", "RightFoot"].into_iter().enumerate() {
        let joint: usize = skeleton.find_joint(foot).expect("the humanoid has this joint");
        let stances = plant(side, moments, &mut bodies).into_iter();
        contacts.extend(stances.map(|[first, last]| Contact { joint, start: time(first), end: time(last) }));
    }
    let mut clip: Clip = keyed(name, skeleton, bodies.into_iter());
    let keys: Vec<DVec4> = moments.iter().map(|it| it.place.extend(it.heading.to_radians())).collect();
    clip.motion.root = Some(Track::linear(Vec::from_iter((0..keys.len()).map(time)), keys));
    clip.motion.contacts = contacts;
    clip
}

/// Holds one foot on its mean footprint through each stance, and eases it from one to the next. Returns each stance's
/// first and last frame.
fn plant(side: usize, moments: &[Moment], bodies: &mut [Body]) -> Vec<[usize; 2]> {
    // The right foot is described as a left one, in a mirrored world.
    let flip: f64 = if side == 0 { 1.0 } else { -1.0 };
    let root =
        |frame: usize| (moments[frame].place * DVec3::new(flip, 1.0, 1.0), flip * moments[frame].heading);
    let phase = |frame: usize| (moments[frame].phase + 0.5 * side as f64).fract();
    let footprint = |frame: usize| gait_at(moments[frame].speed).footprint(phase(frame));
    let frames =
        Vec::from_iter((0..moments.len()).map(|it| (it, phase(it) < gait_at(moments[it].speed).stance)));
    let stances = frames.chunk_by(|a, b| a.1 == b.1).filter(|run| run[0].1);
    let stances: Vec<[usize; 2]> = stances.map(|run| [run[0].0, run[run.len() - 1].0]).collect();

    // What is added to the ankle and, in `w`, to its turn.
    let mut changes: Vec<(f64, DVec4)> = Vec::new();
    for &[first, last] in &stances {
        let in_world =
            |frame: usize| (root(frame).0 + yaw(root(frame).1) * footprint(frame)).extend(root(frame).1);
        let mean: DVec4 = (first..=last).map(in_world).sum::<DVec4>() / (last + 1 - first) as f64;
        changes.extend((first..=last).map(|frame| {
            let ((place, heading), ankle) = (root(frame), bodies[frame].feet[side].ankle);
            let held: DVec3 = yaw(-heading) * (mean.truncate() - place)
                + yaw(mean.w - heading) * (ankle - footprint(frame));
            (frame as f64, (held - ankle).extend(mean.w - heading))
        }));
    }
    for (frame, body) in bodies.iter_mut().enumerate() {
        let next: usize = changes.partition_point(|it| it.0 < frame as f64).min(changes.len() - 1);
        let ((from, before), (to, after)) = (changes[next.saturating_sub(1)], changes[next]);
        let change: DVec4 = before.lerp(after, if from < to { ease(from, to, frame as f64) } else { 1.0 });
        let foot: &mut Foot = &mut body.feet[side];
        (foot.ankle, foot.toe_out) = (foot.ankle + change.truncate(), foot.toe_out + change.w);
    }
    stances
}
