//! Random poses within the joint limits, to be simulated elsewhere as the examples of [`learn`](super::learn).

use std::f64::consts::PI;
use std::sync::Arc;

use glam::{DAffine3, DMat3, DQuat, DVec3};
use sinew_source::ik::{Limit, LimitKind};
use sinew_source::random::Random;
use sinew_source::{Character, Clip, ClipKind, Error, Result, Track, Transform};

/// For a joint that neither a limit nor any clip says anything about.
const DEFAULT_ANGLE: f64 = PI / 6.0;
/// Joints times frames.
const MAX_KEYS: usize = 1 << 24;

/// How poses are drawn.
#[derive(Clone, Debug, PartialEq)]
pub struct PoseOptions {
    /// How many, the first of which is the rest pose, or the nearest to it that the limits allow.
    pub count: usize,
    /// The frames from one pose to the next. More than 1 eases between them, as a dynamic simulation needs.
    pub steps: usize,
    /// Frames a second.
    pub rate: f64,
    /// How far a joint that has no limit may turn from rest. `None` takes what it does in the clips, or
    /// 30° if there are none.
    pub angle: Option<f64>,
    /// The same seed gives the same poses.
    pub seed: u64,
}

impl Default for PoseOptions {
    fn default() -> Self {
        Self { count: 1000, steps: 1, rate: 30.0, angle: None, seed: 0 }
    }
}

/// A clip named "poses", with a key on every frame, in which each joint moves independently of the others.
/// The joints that carry all the rest stay still, unless they have a limit.
///
/// # Errors
/// If an option or a limit is out of range, or no joint may move.
pub fn random_poses(character: &Character, options: &PoseOptions) -> Result<Clip> {
    let (skeleton, &PoseOptions { count, steps, rate, .. }) = (&character.skeleton, options);
    let frames: usize = count.saturating_sub(1).saturating_mul(steps).saturating_add(1);
    if count < 2 || steps == 0 || frames.saturating_mul(skeleton.joints.len()) > MAX_KEYS {
        let most: usize = MAX_KEYS / skeleton.joints.len().max(1);
        return Err(Error::new(format!(
            "there must be 2 or more poses, 1 or more steps and at most {most} frames"
        )));
    }
    if !(rate.is_normal() && rate > 0.0 && options.angle.is_none_or(|angle| (0.0..=PI).contains(&angle))) {
        return Err(Error::new("the rate must be more than 0, and the angle from 0 to 180 degrees"));
    }
    character.ik.check(skeleton)?;
    let times: Arc<[f64]> = (0..frames).map(|frame| frame as f64 / rate).collect();
    let mut clip = Clip::new("poses", skeleton, times[frames - 1]);
    let (model, carriers, mut random) = (skeleton.rest_model(), carriers(character), Random(options.seed));
    for (joint, tracks) in clip.joints.iter_mut().enumerate() {
        let rest: Transform = skeleton.joints[joint].rest;
        let freedom = match character.ik.limits.iter().find(|limit| limit.joint == joint) {
            Some(limit) => Freedom::of(limit, rest, skeleton.joints[joint].parent.map(|it| model[it])),
            None if carriers[joint] => continue,
            None => match Freedom::without_limit(character, joint, options.angle) {
                Some(freedom) => freedom,
                None => continue,
            },
        };
        let drawn = std::iter::repeat_with(|| freedom.draw(&mut random));
        let stops: Vec<DVec3> = [freedom.start()].into_iter().chain(drawn).take(count).collect();
        let eased = (0..frames).map(|frame| {
            let (from, t) = (frame / steps, (frame % steps) as f64 / steps as f64);
            stops[from].lerp(stops[(from + 1).min(count - 1)], t * t * (3.0 - 2.0 * t))
        });
        if let Freedom::Slide { direction, .. } = freedom {
            let keys = eased.map(|at| rest.translation + direction * at.z);
            tracks.translation = Some(Track::linear(times.clone(), keys.collect()));
        } else {
            let keys = eased.map(|at| freedom.rotation(rest.rotation, at));
            tracks.rotation = Some(Track::linear(times.clone(), keys.collect()));
        }
    }
    if clip.joints.iter().all(|tracks| tracks.rotation.is_none() && tracks.translation.is_none()) {
        return Err(Error::new("no joint may move").with_help("give joints limits, or an angle to turn by"));
    }
    Ok(clip)
}

/// The joints that move the whole character, and so deform none of it.
pub(super) fn carriers(character: &Character) -> Vec<bool> {
    let (skeleton, count) = (&character.skeleton, character.skeleton.joints.len());
    let mut weighted: Vec<usize> = Vec::new();
    for mesh in &character.meshes {
        let used = mesh.influences.iter().flatten().filter(|influence| influence.weight > 0.0);
        // What no joint moves lies outside every subtree.
        weighted.extend(used.filter_map(|it| mesh.skin.get(it.joint)).map(|it| it.joint.unwrap_or(count)));
    }
    let ends = weighted.iter().min().zip(weighted.iter().max()).filter(|(first, last)| first != last);
    let (first, last) = ends.map_or((0, count.saturating_sub(1)), |(first, last)| (*first, *last));
    let first_fork =
        (0..count).find(|&it| skeleton.joints.iter().filter(|child| child.parent == Some(it)).count() > 1);
    let first: usize = if ends.is_some() { first } else { first_fork.unwrap_or(0) };
    (0..count).map(|joint| [first, last].iter().all(|end| skeleton.subtree(joint).contains(end))).collect()
}

/// How a joint may move: a convex set of three numbers, so that every frame between two poses lies in it.
enum Freedom {
    /// X and Y are the swing as a rotation vector, and Z is the twist about the frame's last axis.
    Turn { tilt: DQuat, frame: DMat3, cone: f64, range: [f64; 2] },
    /// Z is the distance.
    Slide { direction: DVec3, range: [f64; 2] },
    /// Rotation vectors up to this length.
    Within(f64),
    /// Rotation vectors among these.
    Among(Vec<DVec3>),
}

impl Freedom {
    fn of(limit: &Limit, rest: Transform, parent: Option<DAffine3>) -> Self {
        let into_parent: DMat3 = parent.map_or(DMat3::IDENTITY, |model| model.matrix3.inverse());
        let (direction, range) = (into_parent * limit.axis.normalize(), limit.range);
        let unit: DVec3 = direction.normalize_or(DVec3::Y);
        let (cone, toward) = match limit.kind {
            LimitKind::Prismatic => return Self::Slide { direction, range },
            LimitKind::Hinge => (0.0, None),
            LimitKind::Ball { cone, toward } => {
                (cone, toward.and_then(|it| (into_parent * it).try_normalize()))
            }
        };
        let axis: DVec3 = rest.rotation.inverse() * unit * into_parent.determinant().signum();
        let (x, y) = axis.any_orthonormal_pair();
        let tilt =
            rest.rotation.inverse() * DQuat::from_rotation_arc(unit, toward.unwrap_or(unit)) * rest.rotation;
        Self::Turn { tilt, frame: DMat3::from_cols(x, y, axis), cone, range }
    }

    fn without_limit(character: &Character, joint: usize, angle: Option<f64>) -> Option<Self> {
        let rest: DQuat = character.skeleton.joints[joint].rest.rotation;
        let clips = character.clips.iter().filter(|clip| clip.kind == ClipKind::Pose && clip.duration > 0.0);
        if let Some(angle) = angle.or(clips.clone().next().is_none().then_some(DEFAULT_ANGLE)) {
            return (angle > 0.0).then_some(Self::Within(angle));
        }
        let keys = clips.flat_map(|clip| &clip.joints[joint].rotation).flat_map(|track| &track.values);
        let turns: Vec<DVec3> =
            keys.map(|&key| rotation_vector(rest.inverse() * key)).chain([DVec3::ZERO]).collect();
        // The outermost in many directions, so that how long a clip dwells on a pose doesn't matter.
        let mut random = Random(0);
        let outermost = |_| {
            let direction: DVec3 = in_ball(&mut random, DVec3::ONE);
            turns.iter().copied().max_by(|a, b| a.dot(direction).total_cmp(&b.dot(direction)))
        };
        turns
            .iter()
            .any(|turn| turn.length() > 1e-3)
            .then(|| Self::Among((0..256).filter_map(outermost).collect()))
    }

    fn start(&self) -> DVec3 {
        match *self {
            Self::Turn { range, .. } | Self::Slide { range, .. } => {
                self.untilted().with_z(0.0f64.clamp(range[0], range[1]))
            }
            _ => DVec3::ZERO,
        }
    }

    /// The swing that takes a cone's middle back toward the rest pose.
    fn untilted(&self) -> DVec3 {
        let Self::Turn { tilt, frame, cone, .. } = *self else { return DVec3::ZERO };
        (frame.transpose() * rotation_vector(tilt.inverse())).clamp_length_max(cone)
    }

    fn draw(&self, random: &mut Random) -> DVec3 {
        match self {
            Self::Turn { cone, range, .. } => {
                (in_ball(random, DVec3::ONE.with_z(0.0)) * cone).with_z(random.between(range[0], range[1]))
            }
            Self::Slide { range, .. } => DVec3::Z * random.between(range[0], range[1]),
            Self::Within(angle) => in_ball(random, DVec3::ONE) * angle,
            Self::Among(turns) => {
                let [a, b] = [(); 2].map(|()| turns[random.between(0.0, turns.len() as f64) as usize]);
                a.lerp(b, random.between(-0.2, 1.2).clamp(0.0, 1.0))
            }
        }
    }

    fn rotation(&self, rest: DQuat, at: DVec3) -> DQuat {
        let turn: DQuat = match *self {
            Self::Turn { tilt, frame, .. } => {
                tilt * turn_by(frame * at.with_z(0.0)) * turn_by(frame.z_axis * at.z)
            }
            _ => turn_by(at),
        };
        (rest * turn).normalize()
    }
}

/// Evenly within the unit ball, or the disc of those `axes` that are 1.
fn in_ball(random: &mut Random, axes: DVec3) -> DVec3 {
    let mut drawn =
        std::iter::repeat_with(|| DVec3::from_array([(); 3].map(|()| random.between(-1.0, 1.0))) * axes);
    drawn.find(|point| point.length_squared() <= 1.0).unwrap_or_default()
}

/// By `libm`, so that a seed gives the same poses everywhere.
fn turn_by(vector: DVec3) -> DQuat {
    let (sine, cosine) = libm::sincos(vector.length() / 2.0);
    DQuat::from_vec4((vector.normalize_or_zero() * sine).extend(cosine))
}

fn rotation_vector(turn: DQuat) -> DVec3 {
    turn.xyz().normalize_or_zero() * (2.0 * libm::atan2(turn.xyz().length(), turn.w.abs())).copysign(turn.w)
}
