//! Generated characters, and worlds to run them in.

use glam::{DAffine3, DQuat, DVec3};
use sinew_runtime::jobs::Memory;
use sinew_runtime::{CharacterId, Matrix3x4, PackBuffer, World, WorldDef};
use sinew_tools::bake::{BakeOptions, Optimize, bake};
use sinew_tools::profile::Random;
use sinew_tools::source::{Character, Clip, ClipKind, Curve, Joint, Mask, Pose, Skeleton, Track, Transform};

use crate::reference;

/// Bakes with the default options.
pub fn baked(character: &Character) -> PackBuffer {
    bake(character, &BakeOptions::default()).unwrap().bytes
}

/// Bakes in the rows encoding, whose local values lie much nearer to the source than the tolerance asks.
pub fn baked_in_rows(character: &Character) -> PackBuffer {
    bake(character, &BakeOptions { optimize: Optimize::Speed, ..BakeOptions::default() }).unwrap().bytes
}

/// Lends `test` the world of `def`, and a zeroed output buffer.
pub fn with_world<R>(def: &WorldDef, test: impl FnOnce(&mut World, &mut [u8]) -> R) -> R {
    let mut memory = Memory::new(World::memory_size(def).unwrap()).unwrap();
    let mut world = World::new(def, &mut memory).unwrap();
    let mut output = PackBuffer::zeroed(world.output_size());
    test(&mut world, &mut output)
}

/// A character's output, in the default layout.
pub fn matrices(world: &World, output: &[u8], id: CharacterId) -> Vec<DAffine3> {
    let rows: &[Matrix3x4] = bytemuck::cast_slice(&output[world.output_range(id).unwrap()]);
    rows.iter().map(reference::matrix).collect()
}

/// The largest difference in any number, relative to the size of `expected`. NaN if either holds one.
pub fn matrix_error(actual: &[DAffine3], expected: &[DAffine3]) -> f64 {
    assert_eq!(actual.len(), expected.len());
    let numbers =
        |matrices: &[DAffine3]| matrices.iter().flat_map(DAffine3::to_cols_array).collect::<Vec<f64>>();
    let (actual, expected) = (numbers(actual), numbers(expected));
    let size: f64 = expected.iter().fold(1.0, |size, number| number.abs().max(size));
    actual.iter().zip(&expected).map(|(a, b)| ((a - b) / size).abs()).max_by(f64::total_cmp).unwrap_or(0.0)
}

/// A vector whose components are within `size` of 0.
pub fn random_vector(random: &mut Random, size: f64) -> DVec3 {
    DVec3::from_array([(); 3].map(|()| random.between(-size, size)))
}

/// A turn of at most `radians`, of either sign of `q`.
pub fn random_rotation(random: &mut Random, radians: f64) -> DQuat {
    let axis: DVec3 = random_vector(random, 1.0).normalize_or(DVec3::X);
    DQuat::from_axis_angle(axis, random.between(-radians, radians)) * random.between(-1.0, 1.0).signum()
}

/// `pose` with every channel moved, and each joint turned by at most `radians`.
pub fn disturbed(pose: &reference::Pose, random: &mut Random, radians: f64) -> reference::Pose {
    let mut pose = pose.clone();
    for joint in &mut pose.joints {
        joint.translation += random_vector(random, 0.2);
        joint.rotation = (joint.rotation * random_rotation(random, radians)).normalize();
        joint.scale *= DVec3::ONE + random_vector(random, 0.2);
    }
    pose.curves.iter_mut().for_each(|curve| *curve += random.between(-1.0, 1.0));
    pose
}

/// A random forest of `joint_count` joints, some never animated, some scaled unevenly or negatively,
/// with up to ten curves. Clips 0 to 2 are poses, clip 3 is additive and clip 4 additive in mesh
/// space. Mask 0 is soft, and mask 1 has only weights of 0 and 1.
pub fn random_character(seed: u64, joint_count: usize) -> Character {
    let random = &mut Random(seed);
    let mut character = Character::new(random_skeleton(random, joint_count));
    let skeleton: &Skeleton = &character.skeleton;
    let animated: Vec<[bool; 3]> =
        (0..joint_count).map(|_| [0.3, 0.7, 0.1].map(|p| chance(random, p))).collect();
    character.clips = (0..5).map(|index| random_clip(random, skeleton, &animated, index)).collect();
    let reference: Pose = character.clips[0].sample(skeleton, 0.0);
    character.clips[3].kind = ClipKind::Additive(reference.clone());
    character.clips[4].kind = ClipKind::MeshAdditive(reference);
    for (name, shape) in [("soft", f64::abs as fn(f64) -> f64), ("hard", f64::round)] {
        let mut weights = |count: usize| (0..count).map(|_| shape(random.between(0.0, 1.0))).collect();
        let (joints, curves) = (weights(joint_count), weights(skeleton.curves.len()));
        character.masks.push(Mask { name: name.into(), joints, curves });
    }
    character
}

fn chance(random: &mut Random, probability: f64) -> bool {
    random.between(0.0, 1.0) < probability
}

fn random_skeleton(random: &mut Random, joint_count: usize) -> Skeleton {
    let (mut joints, mut open) = (Vec::new(), Vec::new());
    for index in 0..joint_count {
        while !open.is_empty() && chance(random, if open.len() < 8 { 0.3 } else { 0.7 }) {
            open.pop();
        }
        let mut rest = Transform::IDENTITY;
        (rest.translation, rest.rotation) = (random_vector(random, 0.2), random_rotation(random, 3.1));
        if chance(random, 0.2) {
            rest.scale = (DVec3::ONE + random_vector(random, 0.3)) * random_vector(random, 1.0).signum();
        }
        let mut joint = Joint::new(format!("joint{index}"), open.last().copied(), rest);
        let bind =
            DAffine3::from_rotation_translation(random_rotation(random, 3.1), random_vector(random, 1.0));
        joint.inverse_bind = Some(bind);
        joints.push(joint);
        open.push(index);
    }
    let mut skeleton = Skeleton::new(joints);
    let curves = 0..random.between(0.0, 11.0) as usize;
    skeleton.curves =
        curves.map(|index| Curve::new(format!("curve{index}"), random.between(0.0, 1.0))).collect();
    skeleton
}

fn random_clip(random: &mut Random, skeleton: &Skeleton, animated: &[[bool; 3]], index: usize) -> Clip {
    fn track<T: sinew_tools::source::Key>(times: &[f64], mut key: impl FnMut() -> T) -> Track<T> {
        Track::linear(times, times.iter().map(|_| key()).collect())
    }
    let times: Vec<f64> =
        (0..random.between(4.0, 12.0) as u32).map(|frame| f64::from(frame) / 30.0).collect();
    let mut clip = Clip::new(format!("clip{index}"), skeleton, times[times.len() - 1]);
    for ((tracks, joint), channels) in clip.joints.iter_mut().zip(&skeleton.joints).zip(animated) {
        let ([travels, turns, scales], rest) = (channels.map(|may| may && chance(random, 0.7)), joint.rest);
        tracks.translation = travels.then(|| track(&times, || rest.translation + random_vector(random, 0.1)));
        tracks.rotation = turns.then(|| track(&times, || rest.rotation * random_rotation(random, 0.4)));
        tracks.scale =
            scales.then(|| track(&times, || rest.scale * (DVec3::ONE + random_vector(random, 0.2))));
    }
    for curve in &mut clip.curves {
        *curve = chance(random, 0.7).then(|| track(&times, || random.between(0.0, 1.0)));
    }
    clip
}
