//! Where a character's vertices lie in a pose.

use glam::{DAffine3, DVec3};
use sinew_bake::evaluate::deform;
use sinew_bake::{BakeOptions, bake};
use sinew_formats::PackBuffer;
use sinew_runtime::{Kernels, LocalPose, Matrix3x4, Pack};
use sinew_source::{Character, Error, Mesh, Pose, Result, Transform, VertexCache};

/// Deforms a character's meshes as the runtime does: drivers, morph targets, vertex caches and either
/// way of skinning.
pub struct Poser<'a> {
    character: &'a Character,
    /// The skeleton, the drivers and the meshes that have no cache, which a pack would round.
    bytes: PackBuffer,
}

impl<'a> Poser<'a> {
    /// # Errors
    /// If the skeleton, a mesh or a driver couldn't be baked.
    pub fn new(character: &'a Character) -> Result<Self> {
        let mut bare = Character::new(character.skeleton.clone());
        bare.drivers.clone_from(&character.drivers);
        for mesh in &character.meshes {
            mesh.check(&character.skeleton)?;
            bare.meshes.extend(mesh.cache.is_none().then(|| mesh.clone()));
        }
        Ok(Self { character, bytes: bake(&bare, &BakeOptions::default())?.bytes })
    }

    /// `pose` once the character's drivers have run.
    ///
    /// # Errors
    /// If it holds a NaN.
    pub fn driven(&self, pose: &Pose) -> Result<Pose> {
        if self.character.drivers.is_empty() {
            return Ok(pose.clone());
        }
        let pack = Pack::open(&self.bytes).map_err(Error::new)?;
        let skeleton = pack.skeleton();
        let mut local = LocalPose::new(skeleton);
        for (joint, it) in pose.joints.iter().enumerate() {
            let narrow = sinew_runtime::Transform {
                translation: it.translation.as_vec3(),
                rotation: it.rotation.as_quat().normalize(),
                scale: it.scale.as_vec3(),
            };
            local.set_joint(skeleton, joint, narrow)?;
        }
        for (curve, &value) in pose.curves.iter().enumerate() {
            local.set_curve(skeleton, curve, value as f32)?;
        }
        Kernels::new(skeleton).drive(&pack, &mut local)?;
        let widen = |it: sinew_runtime::Transform| Transform {
            translation: it.translation.into(),
            rotation: it.rotation.as_dquat().normalize(),
            scale: it.scale.into(),
        };
        let joints = (0..pose.joints.len()).map(|joint| local.joint(skeleton, joint).map(widen));
        let curves = (0..pose.curves.len()).map(|curve| local.curve(skeleton, curve).map(f64::from));
        Ok(Pose { joints: joints.collect::<Result<_, _>>()?, curves: curves.collect::<Result<_, _>>()? })
    }

    /// Every vertex in `pose`, on which the drivers are run first.
    ///
    /// # Errors
    /// If the pose holds a NaN.
    pub fn vertices(&self, pose: &Pose) -> Result<Vec<DVec3>> {
        let pose: Pose = self.driven(pose)?;
        let model: Vec<DAffine3> = self.character.skeleton.local_to_model(&pose.joints);
        let matrices: Vec<Matrix3x4> = model.iter().map(|matrix| matrix.as_affine3a().into()).collect();
        let curves: Vec<f32> = pose.curves.iter().map(|&value| value as f32).collect();
        let pack = Pack::open(&self.bytes).map_err(Error::new)?;
        let mut baked = pack.meshes();
        let mut vertices: Vec<DVec3> = Vec::new();
        for mesh in &self.character.meshes {
            if let Some(cache) = &mesh.cache {
                vertices.extend(cached(mesh, cache, pose.curves[cache.curve], &model));
            } else if let Some(mesh) = baked.next() {
                vertices.extend(deform(mesh, &matrices, &curves)?.iter().map(|point| point[0].as_dvec3()));
            }
        }
        Ok(vertices)
    }
}

fn cached(mesh: &Mesh, cache: &VertexCache, frame: f64, model: &[DAffine3]) -> Vec<DVec3> {
    let frame: f64 = frame.clamp(0.0, (cache.frames.len() - 1) as f64);
    let [from, to] = [frame.floor(), frame.ceil()].map(|frame| &cache.frames[frame as usize].positions);
    let palette: Vec<DAffine3> = mesh.skin.iter().map(|bound| bound.matrix(model)).collect();
    let skinned = |it: usize| mesh.blend(it, &palette).transform_point3(from[it].lerp(to[it], frame.fract()));
    (0..from.len()).map(skinned).collect()
}
