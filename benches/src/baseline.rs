//! What a capable programmer would write first: a loop over joints with `glam`'s SIMD types, on
//! uncompressed keys. It shares keys among characters, allocates nothing in a frame, interpolates
//! with nlerp, keeps its scratch in cache and writes the same 48 bytes a joint.

use glam::{Affine3A, Mat3A, Quat, Vec3A, Vec4};
use sinew_tools::profile::Random;
use sinew_tools::source::Transform;

use crate::{SceneKind, Subject};

#[derive(Clone, Copy)]
struct Key {
    rotation: Quat,
    translation: Vec3A,
    scale: Vec3A,
}

struct Clip {
    duration: f32,
    intervals: usize,
    /// Frame by frame.
    keys: Vec<Key>,
}

struct Character {
    phase: f32,
    cycles_per_second: f32,
    weights: [f32; 3],
}

/// A crowd, animated plainly.
pub struct Baseline {
    parents: Vec<Option<usize>>,
    /// `None` to write model matrices.
    inverse_binds: Option<Vec<Affine3A>>,
    clips: Vec<Clip>,
    characters: Vec<Character>,
    pose: Vec<Key>,
    model: Vec<Affine3A>,
    /// Every character's matrices, by columns.
    pub output: Vec<[f32; 12]>,
}

impl Key {
    fn new(joint: &Transform) -> Self {
        let (translation, scale) = (joint.translation.as_vec3a(), joint.scale.as_vec3a());
        Self { rotation: joint.rotation.as_quat(), translation, scale }
    }

    fn lerp(&self, to: &Self, fraction: f32) -> Self {
        Self {
            rotation: self.rotation.lerp(to.rotation, fraction),
            translation: self.translation.lerp(to.translation, fraction),
            scale: self.scale.lerp(to.scale, fraction),
        }
    }

    fn add(&mut self, other: Self, weight: f32) {
        let signed: f32 = weight.copysign(self.rotation.dot(other.rotation));
        self.rotation = Quat::from_vec4(Vec4::from(self.rotation) + Vec4::from(other.rotation) * signed);
        self.translation += other.translation * weight;
        self.scale += other.scale * weight;
    }

    fn matrix(&self) -> Affine3A {
        let (axes, scale) = (Mat3A::from_quat(self.rotation), self.scale);
        let matrix3 = Mat3A::from_cols(axes.x_axis * scale.x, axes.y_axis * scale.y, axes.z_axis * scale.z);
        Affine3A { matrix3, translation: self.translation }
    }
}

impl Clip {
    fn sample(&self, phase: f32, joints: usize) -> impl Iterator<Item = Key> {
        let position: f32 = phase * self.intervals as f32;
        let frame: usize = (position as usize).min(self.intervals - 1);
        let (from, to) = self.keys[frame * joints..(frame + 2) * joints].split_at(joints);
        from.iter().zip(to).map(move |(from, to)| from.lerp(to, position - frame as f32))
    }
}

impl Baseline {
    /// Each character has its own phase and weights.
    pub fn new(subject: &Subject, kind: SceneKind, characters: usize) -> Self {
        let (pack, skeleton) = (subject.pack(), &subject.source.skeleton);
        let clips = subject.clips(kind).iter().map(|&index| {
            let (source, baked) = (&subject.source.clips[index], pack.clip(index).expect("a clip"));
            let keys = baked.frame_times().flat_map(|time| source.sample(skeleton, time).joints);
            let keys: Vec<Key> = keys.map(|joint| Key::new(&joint)).collect();
            Clip { duration: source.duration as f32, intervals: baked.frame_count() - 1, keys }
        });
        let clips: Vec<Clip> = clips.collect();
        let mut random = Random(0);
        let character = |_| {
            let (phase, shares) =
                (random.between(0.0, 1.0) as f32, [(); 3].map(|()| random.between(0.1, 1.0) as f32));
            let weights = shares.map(|share| share / shares[..clips.len()].iter().sum::<f32>());
            let cycle: f32 = clips.iter().zip(weights).map(|(clip, weight)| clip.duration * weight).sum();
            Character { phase, cycles_per_second: 1.0 / cycle, weights }
        };
        let binds =
            pack.skeleton().joints().map(|joint| sinew_runtime::Matrix3x4(*joint.inverse_bind).into());
        Self {
            parents: skeleton.joints.iter().map(|joint| joint.parent).collect(),
            inverse_binds: (kind == SceneKind::Locomotion).then(|| binds.collect()),
            characters: (0..characters).map(character).collect(),
            clips,
            pose: vec![Key::new(&Transform::IDENTITY); skeleton.joints.len()],
            model: vec![Affine3A::IDENTITY; skeleton.joints.len()],
            output: vec![[0.0; 12]; characters * skeleton.joints.len()],
        }
    }

    /// One frame.
    pub fn update(&mut self, seconds: f32) {
        let joints: usize = self.parents.len();
        for (character, output) in self.characters.iter_mut().zip(self.output.chunks_exact_mut(joints)) {
            character.phase += seconds * character.cycles_per_second;
            character.phase -= f32::from(character.phase >= 1.0);
            blend(&self.clips, character, &mut self.pose);
            for (joint, (local, parent)) in self.pose.iter().zip(&self.parents).enumerate() {
                let model: Affine3A =
                    parent.map_or(local.matrix(), |parent| self.model[parent] * local.matrix());
                self.model[joint] = model;
                output[joint] =
                    self.inverse_binds.as_ref().map_or(model, |binds| model * binds[joint]).to_cols_array();
            }
        }
    }
}

fn blend(clips: &[Clip], character: &Character, pose: &mut [Key]) {
    let joints: usize = pose.len();
    if let [clip] = clips {
        return pose.iter_mut().zip(clip.sample(character.phase, joints)).for_each(|(out, key)| *out = key);
    }
    pose.fill(Key { rotation: Quat::from_vec4(Vec4::ZERO), translation: Vec3A::ZERO, scale: Vec3A::ZERO });
    for (clip, weight) in clips.iter().zip(character.weights) {
        pose.iter_mut().zip(clip.sample(character.phase, joints)).for_each(|(sum, key)| sum.add(key, weight));
    }
    pose.iter_mut().for_each(|key| key.rotation = key.rotation.normalize());
}
