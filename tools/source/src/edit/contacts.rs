//! Finding when feet are planted, and how fast they say the character travels.
//!
//! A foot is planted while it is low and moves with the ground. The ground stands still in a clip
//! that travels and runs backward in one made in place, so its velocity is found first.

use glam::DVec3;

use super::movers::size_from;
use crate::names::{Name, Word};
use crate::surface::quantile;
use crate::{Clip, Contact, Event, Skeleton};

const SAMPLES_PER_SECOND: f64 = 120.0;
/// Velocities are taken over this long, in seconds, which smooths the jitter of captures.
const VELOCITY_SPAN: f64 = 1.0 / 30.0;
/// Shorter contacts, and shorter gaps between two, are noise. In seconds.
const SHORTEST_CONTACT: f64 = 0.04;
const SHORTEST_GAP: f64 = 0.08;
/// A toe skims the floor in its swing, so it must be this many times as low and as slow as an ankle.
const TOE_STRICTNESS: f64 = 1.5;

/// When a foot counts as planted. What isn't given follows from the leg's length and the clip.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ContactOptions {
    /// How far it may be above its lowest.
    pub height: Option<f64>,
    /// How fast it may move over the ground, a second.
    pub speed: Option<f64>,
    /// Whether it also counts as planted while only its toes are.
    pub toes: bool,
}

/// The topmost joints whose names say that they are feet.
pub fn find_feet(skeleton: &Skeleton) -> Vec<usize> {
    let names: Vec<Name> = skeleton.body_parts();
    let is_foot = |joint: usize| names[joint].word == Some(Word::Foot);
    let is_handle = |joint: usize| names[joint].is_control;
    let joints = (0..skeleton.joints.len()).filter(|&joint| is_foot(joint) && !is_handle(joint));
    joints.filter(|&joint| !skeleton.chain(joint).skip(1).any(|it| is_foot(it) || is_handle(it))).collect()
}

/// The child of `ankle` that is furthest forward at rest.
pub fn toe_of(skeleton: &Skeleton, ankle: usize) -> Option<usize> {
    let model: Vec<glam::DAffine3> = skeleton.rest_model();
    let children = skeleton.subtree(ankle).filter(|&child| skeleton.joints[child].parent == Some(ankle));
    children.max_by(|&a, &b| model[a].translation.z.total_cmp(&model[b].translation.z))
}

/// The times at which each of `feet` is planted, with Y up. In a loop a contact may span the seam.
pub fn find_contacts(
    skeleton: &Skeleton,
    clip: &Clip,
    feet: &[usize],
    options: &ContactOptions,
) -> Vec<Contact> {
    let times: Vec<f64> = sample_times(0.0, clip.duration);
    let follow = |joint: usize| Foot::new(skeleton, clip, joint, feet, &times);
    let feet: Vec<Foot> = feet.iter().copied().map(follow).collect();
    let lowest: Vec<DVec3> = feet.iter().flat_map(Foot::velocities_when_lowest).collect();
    let [x, z] = [0, 2].map(|axis| quantile(lowest.iter().map(|velocity| velocity[axis]), 0.5));
    let contacts = |foot: &Foot| {
        let ground = DVec3::new(x, 0.0, z);
        let mut lift: Vec<f64> = foot.lift(ground, options);
        if let Some(toe) = toe_of(skeleton, foot.joint).filter(|_| options.toes) {
            let of_toe: Vec<f64> = follow(toe).lift(ground, options);
            lift.iter_mut().zip(of_toe).for_each(|(lift, of_toe)| *lift = lift.min(TOE_STRICTNESS * of_toe));
        }
        let spans = intervals(&times, &lift, clip);
        Vec::from_iter(spans.into_iter().map(|[start, end]| Contact { joint: foot.joint, start, end }))
    };
    feet.iter().flat_map(contacts).collect()
}

/// The velocity at which planted feet slide least, or `None` if no foot is planted for any time.
pub fn velocity_from_feet(skeleton: &Skeleton, clip: &Clip, contacts: &[Contact]) -> Option<DVec3> {
    // At the two ends of a contact the foot is still landing, or already leaving.
    const MARGIN: f64 = 0.15;
    let (mut slid, mut seconds) = (DVec3::ZERO, 0.0);
    for &Contact { joint, start, end } in contacts {
        let margin: f64 = if end - start < clip.duration { MARGIN * (end - start) } else { 0.0 };
        for cycle in [0.0, clip.duration] {
            let [from, to] =
                [start + margin, end - margin].map(|time| (time - cycle).clamp(0.0, clip.duration));
            let times: Vec<f64> = sample_times(from, to);
            slid +=
                times.windows(2).map(|span| slide(skeleton, clip, joint, [span[0], span[1]])).sum::<DVec3>();
            seconds += to - from;
        }
    }
    (seconds > 0.0).then(|| (clip.motion.velocity.unwrap_or_default() - slid / seconds).with_y(0.0))
}

/// A marker wherever a foot comes down, named after its joint.
pub fn markers_from_contacts(skeleton: &Skeleton, clip: &Clip) -> Vec<Event> {
    let lands = |contact: &&Contact| {
        if clip.looping { contact.end - contact.start < clip.duration } else { contact.start > 0.0 }
    };
    let marker = |contact: &Contact| Event::new(&skeleton.joints[contact.joint].name, contact.start);
    clip.motion.contacts.iter().filter(lands).map(marker).collect()
}

fn sample_times(from: f64, to: f64) -> Vec<f64> {
    let steps: usize = ((to - from) * SAMPLES_PER_SECOND).ceil().max(1.0) as usize;
    (0..=steps).map(|step| from + step as f64 / steps as f64 * (to - from)).collect()
}

/// How far `foot` slides. It rolls from heel to toe, and rests on the joint that rises or sinks least.
fn slide(skeleton: &Skeleton, clip: &Clip, foot: usize, [from, to]: [f64; 2]) -> DVec3 {
    let step = |joint: usize| position(skeleton, clip, joint, to) - position(skeleton, clip, joint, from);
    skeleton.subtree(foot).map(step).min_by(|a, b| a.y.abs().total_cmp(&b.y.abs())).unwrap_or_default()
}

fn position(skeleton: &Skeleton, clip: &Clip, joint: usize, time: f64) -> DVec3 {
    clip.root_transform(time).transform_point3(clip.model_matrix(skeleton, joint, time).translation)
}

/// One foot at each of the sampled times.
struct Foot {
    joint: usize,
    leg_length: f64,
    /// Above the floor that it stands on.
    heights: Vec<f64>,
    velocities: Vec<DVec3>,
    hip_velocities: Vec<DVec3>,
}

impl Foot {
    fn new(skeleton: &Skeleton, clip: &Clip, joint: usize, feet: &[usize], times: &[f64]) -> Self {
        let carries_another = |above: usize| {
            feet.iter().any(|&foot| {
                !skeleton.chain(foot).any(|it| it == joint)
                    && !skeleton.chain(joint).any(|it| it == foot)
                    && skeleton.chain(foot).any(|it| it == above)
            })
        };
        let leg: Vec<usize> = skeleton.chain(joint).take_while(|&it| !carries_another(it)).take(5).collect();
        let rest: Vec<glam::DAffine3> = skeleton.rest_model();
        let length = |bone: &[usize]| rest[bone[0]].translation.distance(rest[bone[1]].translation);
        // A foot that hangs from the root as an IK handle does has no leg to measure.
        let leg_length: f64 = leg.windows(2).map(length).sum::<f64>().max(0.25 * size_from(skeleton, joint));

        let path =
            |joint: usize| Vec::from_iter(times.iter().map(|&time| position(skeleton, clip, joint, time)));
        let (foot, hip) = (path(joint), path(leg[leg.len() - 1]));
        // A foot that comes near neither its height at rest nor height 0 is in the air all along.
        let highest_floor: f64 = (rest[joint].translation.y + 0.1 * leg_length).max(0.25 * leg_length);
        let floor: f64 = quantile(foot.iter().map(|point| point.y), 0.05).min(highest_floor);
        Self {
            joint,
            leg_length,
            heights: foot.iter().map(|point| point.y - floor).collect(),
            velocities: velocities(&foot, times),
            hip_velocities: velocities(&hip, times),
        }
    }

    fn velocities_when_lowest(&self) -> impl Iterator<Item = DVec3> {
        let samples = self.heights.iter().zip(&self.velocities);
        samples.filter(|&(&height, _)| height < 0.02 * self.leg_length).map(|(_, &velocity)| velocity)
    }

    /// At each time, a measure that is below 1 while the foot is planted.
    fn lift(&self, ground: DVec3, options: &ContactOptions) -> Vec<f64> {
        // Animators rarely keep a planted foot's speed even, and one that outruns the ground is pushing on it.
        let backward: DVec3 = ground.normalize_or_zero();
        let speed = |&velocity: &DVec3| {
            let ahead: f64 = (velocity - ground).dot(backward).clamp(0.0, ground.length());
            velocity.distance(ground + 0.8 * ahead * backward)
        };
        let speeds: Vec<f64> = self.velocities.iter().map(speed).collect();
        let swing: f64 = quantile(speeds.iter().copied(), 0.9);
        let height_limit: f64 = options.height.unwrap_or(0.08 * self.leg_length);
        let speed_limit: f64 =
            options.speed.unwrap_or((0.25 * swing).max(0.5 * ground.length()).max(0.3 * self.leg_length));
        let samples = self.heights.iter().zip(speeds).zip(&self.hip_velocities);
        let lift = samples.map(|((height, speed), hip)| {
            // On stairs, a foot is known by standing still while the body passes over it.
            let passing: f64 = hip.distance(ground) - 0.3 * self.leg_length;
            let carried: f64 =
                if passing > 0.0 && options.height.is_none() { speed / (0.2 * passing) } else { f64::MAX };
            (height / height_limit).min(carried).max(speed / speed_limit)
        });
        lift.collect()
    }
}

fn velocities(path: &[DVec3], times: &[f64]) -> Vec<DVec3> {
    let reach: usize = (0.5 * VELOCITY_SPAN * SAMPLES_PER_SECOND).round() as usize;
    let velocity = |sample: usize| {
        let (from, to) = (sample.saturating_sub(reach), (sample + reach).min(path.len() - 1));
        (path[to] - path[from]) / (times[to] - times[from]).max(1e-9)
    };
    (0..path.len()).map(velocity).collect()
}

/// The spans of time in which `lift` is below 1.
fn intervals(times: &[f64], lift: &[f64], clip: &Clip) -> Vec<[f64; 2]> {
    let mut spans: Vec<[f64; 2]> = Vec::new();
    for (&time, _) in times.iter().zip(lift).filter(|&(_, &lift)| lift < 1.0) {
        match spans.last_mut() {
            Some([_, end]) if time - *end < SHORTEST_GAP => *end = time,
            _ => spans.push([time, time]),
        }
    }
    match &mut spans[..] {
        [only] if clip.looping && only[0] + clip.duration - only[1] < SHORTEST_GAP => {
            *only = [0.0, clip.duration]
        }
        [first, .., last] if clip.looping && first[0] + clip.duration - last[1] < SHORTEST_GAP => {
            last[1] = first[1] + clip.duration;
            spans.remove(0);
        }
        _ => {}
    }
    spans.retain(|[start, end]| end - start >= SHORTEST_CONTACT.min(clip.duration));
    spans
}
