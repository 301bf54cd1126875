//! A generated humanoid and a truck, for trying Sinew and for testing it without any files.
//!
//! Only arithmetic, square roots and `libm` are used, so it is the same to the bit on every platform.

mod actor;
mod bodies;
mod body;
mod fighter;
mod gait;
mod keyframes;
mod maths;
mod pedestrian;
mod skeleton;
mod skin;
mod standing;
mod truck;

use std::sync::Arc;

pub use bodies::{BODIES, body};
use body::Body;
pub use truck::truck;

use crate::source::{Character, Clip, JointTracks, Key, Mask, Skeleton, Track, Transform};

const KEYS_PER_SECOND: f64 = 30.0;

/// The speed, in metres a second, at which the feet of `walk` don't slide.
pub const WALK_SPEED: f64 = gait::WALK.speed;
/// The speed, in metres a second, at which the feet of `run` don't slide.
pub const RUN_SPEED: f64 = gait::RUN.speed;

/// A rig file that puts the humanoid on a graph, with the float `speed` and the trigger `greet`.
pub const RIG: &str = include_str!("humanoid.toml");

/// The rig file of `sinew demo`, which puts the [`pedestrian`] in a flock.
pub const FLOCK_RIG: &str = include_str!("pedestrian.toml");

/// The rig file of `sinew demo --matching`, which has the [`actor`] match motion in a flock.
pub const MATCHING_RIG: &str = include_str!("actor.toml");

/// A humanoid of 67 joints, 1.78 m tall, Y up and facing +Z, whose rest pose is a T.
///
/// It has the looping, in-place clips `idle`, `walk`, `run` and `wave`, the mask `upper_body` and
/// the mesh `Body`. Both gaits start as the left heel lands.
pub fn character() -> Character {
    let skeleton: Skeleton = skeleton::humanoid();
    let clips = vec![
        cycle("idle", &skeleton, 120, standing::idle),
        cycle("walk", &skeleton, gait::WALK.frames as u32, |phase| gait::WALK.body(phase)),
        cycle("run", &skeleton, gait::RUN.frames as u32, |phase| gait::RUN.body(phase)),
        cycle("wave", &skeleton, 60, standing::wave),
    ];
    let masks = vec![upper_body(&skeleton)];
    let meshes = vec![skin::mesh(&skeleton)];
    Character { clips, masks, meshes, ..Character::new(skeleton) }
}

/// The same humanoid with `idle`, `wave` and nine walks that have root motion and contacts: `step`,
/// which is on the spot, `stroll` and `walk`, each also turning `_left` and `_right` at 60° a second.
pub fn pedestrian() -> Character {
    let mut character: Character = character();
    character.clips.retain(|clip| clip.name == "idle" || clip.name == "wave");
    character.clips.splice(1..1, pedestrian::clips(&character.skeleton));
    character
}

/// The same humanoid with `wave`, and with takes for motion matching that have root motion and contacts: `strolls`,
/// `walks`, `jogs`, `runs` and `mixed` start, turn and stop, and `stop` ends a walk. They last 90 s in all.
pub fn actor() -> Character {
    let mut character: Character = character();
    character.clips.retain(|clip| clip.name == "wave");
    character.clips.extend(actor::takes(&character.skeleton));
    character
}

/// The same humanoid with `leap_punch` and `leap_kick`, which have root motion, `rise_face_up` and `rise_face_down`, which
/// start on the floor, and the cheer `raise_fists`.
pub fn fighter() -> Character {
    let mut character: Character = character();
    character.clips = fighter::clips(&character.skeleton);
    character
}

/// Keys `body`, a function of the phase from 0 to 1, on every frame. The last key repeats the first.
fn cycle(name: &str, skeleton: &Skeleton, frames: u32, body: impl Fn(f64) -> Body) -> Clip {
    let bodies = (0..=frames).map(|frame| body(f64::from(frame % frames) / f64::from(frames)));
    Clip { looping: true, ..keyed(name, skeleton, bodies) }
}

/// A clip with one of `bodies` on each frame.
fn keyed(name: &str, skeleton: &Skeleton, bodies: impl Iterator<Item = Body>) -> Clip {
    let poses: Vec<Vec<Transform>> = bodies.map(|body| body.pose(skeleton)).collect();
    let times: Arc<[f64]> = (0..poses.len()).map(|frame| frame as f64 / KEYS_PER_SECOND).collect();
    let mut clip = Clip::new(name, skeleton, times[times.len() - 1]);
    for (index, joint) in skeleton.joints.iter().enumerate() {
        let keys = poses.iter().map(|pose| pose[index]);
        clip.joints[index] = JointTracks {
            translation: track(&times, keys.clone().map(|key| key.translation), joint.rest.translation),
            rotation: track(&times, keys.map(|key| key.rotation), joint.rest.rotation),
            scale: None,
        };
    }
    clip
}

fn track<T: Key + PartialEq>(times: &Arc<[f64]>, keys: impl Iterator<Item = T>, rest: T) -> Option<Track<T>> {
    let keys: Vec<T> = keys.collect();
    keys.iter().any(|&key| key != rest).then(|| Track::linear(Arc::clone(times), keys))
}

/// Fades in along the spine, so that a layer doesn't kink the back.
fn upper_body(skeleton: &Skeleton) -> Mask {
    let mut joints: Vec<f64> = Vec::new();
    for joint in &skeleton.joints {
        joints.push(match joint.name.as_str() {
            "Spine" => 0.25,
            "Spine1" => 0.625,
            "Spine2" => 1.0,
            _ => joint.parent.map_or(0.0, |parent| joints[parent]),
        });
    }
    Mask { name: "upper_body".into(), joints, curves: Vec::new() }
}
