//! A skeleton that is kept: its joints as the solver's given bones, and its new skin.

use glam::DAffine3;
use sinew_source::{Character, Clip, ClipKind, Error, Mesh, Pose, Result, SkinJoint, Warning};

use super::bind_pose::{BindPose, is_invertible, named_clip};
use super::options::MAX_BONES;
use super::{Solution, helpers};
use crate::{Poser, Take, VertexAnimation};

pub(super) struct Kept {
    /// Those that may get weight, in rising order: the joints of the skins, or all if no mesh is skinned.
    pub joints: Vec<usize>,
    /// For each frame, every joint's model matrix.
    pub model: Vec<Vec<DAffine3>>,
    /// For each curve, whether it is anything but 0 in some frame.
    played: Vec<bool>,
    keeps_drivers: bool,
}

impl Kept {
    /// Helpers take the place of the drivers, so with them the joints move as the clips alone say.
    pub(super) fn new(
        character: &Character,
        poser: &Poser,
        bind: &BindPose,
        shapes: &VertexAnimation,
        has_helpers: bool,
    ) -> Result<Self> {
        let skeleton = &character.skeleton;
        let mut joints: Vec<usize> = if is_skinned(&character.meshes) {
            character.meshes.iter().flat_map(|mesh| &mesh.skin).filter_map(|it| it.joint).collect()
        } else {
            (0..skeleton.joints.len()).collect()
        };
        joints.sort_unstable();
        joints.dedup();
        joints.retain(|&joint| is_invertible(&bind.model[joint]));
        if !(1..=MAX_BONES).contains(&joints.len()) {
            let count: usize = joints.len();
            return Err(Error::new(format!(
                "{count} joints can take weight, and there must be 1 to {MAX_BONES}"
            )));
        }
        let (mut model, mut played) = (Vec::new(), vec![false; skeleton.curves.len()]);
        for take in &shapes.takes {
            let clip: &Clip = named_clip(character, &take.name)?;
            check_clip(clip, take).map_err(|error| error.at(format!("clip {:?}", clip.name)))?;
            for &time in &take.times {
                let pose: Pose = clip.sample(skeleton, time);
                let driven: Pose = poser.driven(&pose)?;
                played.iter_mut().zip(&driven.curves).for_each(|(played, &value)| *played |= value != 0.0);
                model.push(skeleton.local_to_model(if has_helpers { &pose.joints } else { &driven.joints }));
            }
        }
        if !has_helpers && model.iter().all(|frame| *frame == model[0]) {
            let error = Error::new("the skeleton doesn't move, so no weights can make the mesh follow");
            return Err(error.with_help("add helpers, or make new bones"));
        }
        Ok(Self { joints, model, played, keeps_drivers: !has_helpers })
    }

    /// Where each of `joints` takes the bind pose in `frame`.
    pub(super) fn motion(&self, bind: &BindPose, frame: usize) -> impl Iterator<Item = DAffine3> {
        self.joints.iter().map(move |&joint| self.model[frame][joint] * bind.model[joint].inverse())
    }

    /// `source` with the weights and the helpers that were found, in place of the morph targets that played.
    pub(super) fn skin(
        &self,
        source: &Character,
        bind: BindPose,
        shapes: &VertexAnimation,
        solution: &Solution,
        warnings: &mut Vec<Warning>,
    ) -> Character {
        let mut character: Character = if self.keeps_drivers {
            Character { meshes: Vec::new(), ..source.clone() }
        } else {
            helpers::without_rules(source, warnings)
        };
        for (joint, matrix) in character.skeleton.joints.iter_mut().zip(&bind.model) {
            joint.inverse_bind = is_invertible(matrix).then(|| matrix.inverse());
        }
        let joints: Vec<usize> = helpers::add(&mut character, self, &bind.model, shapes, solution);
        let bound = |&joint: &usize| SkinJoint {
            joint: Some(joint),
            inverse_bind: character.skeleton.joints[joint].inverse_bind.unwrap_or_default(),
        };
        let skin: Vec<SkinJoint> = joints.iter().map(bound).collect();
        character.meshes = bind.meshes;
        solution.apply(&mut character.meshes, &skin);
        for mesh in &mut character.meshes {
            let played: usize = mesh.morphs.extract_if(.., |morph| self.played[morph.curve]).count();
            let cause =
                format!("morph targets that play in the frames are replaced by the weights: {played}");
            warnings.extend((played > 0).then(|| Warning::new(cause).at(format!("mesh {:?}", mesh.name))));
        }
        character
    }
}

pub(super) fn is_skinned(meshes: &[Mesh]) -> bool {
    meshes.iter().any(|mesh| !mesh.influences.is_empty())
}

fn check_clip(clip: &Clip, take: &Take) -> Result<()> {
    if clip.kind != ClipKind::Pose {
        return Err(Error::new("it is additive, so it has no shapes of its own"));
    }
    let (frames, duration) = (take.times.len(), take.times[take.times.len() - 1]);
    // The last frame of a cycle is often left out.
    if frames > 1 && (clip.duration - duration).abs() > 1.5 * duration / (frames - 1) as f64 {
        let cause = format!("it lasts {:.3} s, but its {frames} shapes last {duration:.3} s", clip.duration);
        let rate: f64 = (frames - 1) as f64 / clip.duration;
        return Err(Error::new(cause).with_help(format!("if they cover all of it, --obj-rate is {rate:.3}")));
    }
    Ok(())
}
