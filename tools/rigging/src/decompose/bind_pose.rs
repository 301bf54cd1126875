//! A character as it was bound, in model space.

use glam::DAffine3;
use sinew_source::{Character, Clip, Error, Mesh, Result, Skeleton, SkinJoint};

/// A file's rest pose is often some frame of a clip. Skinning has already bent the mesh there, and no
/// weights can undo that, so the work starts from the pose of the inverse bind matrices.
pub(super) struct BindPose {
    /// Each joint's model matrix.
    pub model: Vec<DAffine3>,
    /// Moved to where that pose puts them. Their skins are the character's.
    pub meshes: Vec<Mesh>,
}

impl BindPose {
    pub(super) fn new(character: &Character) -> Self {
        let model: Vec<DAffine3> = model(&character.skeleton);
        let place = |mesh: &Mesh| {
            let in_use = mesh.influences.iter().flatten().find(|it| it.weight > 0.0).map_or(0, |it| it.joint);
            let mut mesh = Mesh { cache: None, ..mesh.clone() };
            let matrix: DAffine3 = mesh.skin[in_use].matrix(&model);
            if matrix != DAffine3::IDENTITY && is_invertible(&matrix) {
                mesh.transform(matrix);
            }
            mesh
        };
        Self { meshes: character.meshes.iter().map(place).collect(), model }
    }
}

pub(super) fn is_invertible(matrix: &DAffine3) -> bool {
    matrix.matrix3.determinant().is_normal()
}

/// The first bound joint stays where it is at rest, and so ties the skin's space to the model's.
fn model(skeleton: &Skeleton) -> Vec<DAffine3> {
    let bind = |joint: usize| skeleton.joints[joint].inverse_bind.filter(is_invertible);
    let rest: Vec<DAffine3> = skeleton.rest_model();
    let of_skin = (0..rest.len()).filter_map(|joint| Some(rest[joint] * bind(joint)?)).find(is_invertible);
    let mut model: Vec<DAffine3> = Vec::new();
    for (index, joint) in skeleton.joints.iter().enumerate() {
        let at_rest =
            joint.parent.map_or(DAffine3::IDENTITY, |parent| model[parent]) * joint.rest.to_affine();
        model.push(of_skin.zip(bind(index)).map_or(at_rest, |(of_skin, bind)| of_skin * bind.inverse()));
    }
    model
}

/// Gives a skeleton that has no meshes those of `lender`, and binds it to them in the first pose of
/// the clip named `clip`. `first_frame` has their vertices in that pose.
pub fn lend_meshes(
    character: &mut Character,
    lender: &Character,
    first_frame: &[glam::DVec3],
    clip: &str,
) -> Result<()> {
    let pose = named_clip(character, clip)?.sample(&character.skeleton, 0.0);
    let model: Vec<DAffine3> = character.skeleton.local_to_model(&pose.joints);
    for (joint, matrix) in character.skeleton.joints.iter_mut().zip(&model) {
        joint.inverse_bind = is_invertible(matrix).then(|| matrix.inverse());
    }
    let skin = SkinJoint {
        joint: Some(0),
        inverse_bind: character.skeleton.joints[0].inverse_bind.unwrap_or_default(),
    };
    let mut vertices = first_frame.iter().copied();
    for mesh in &lender.meshes {
        let positions = vertices.by_ref().take(mesh.positions.len()).collect();
        let mut lent = Mesh::new(&mesh.name, positions, mesh.triangles.clone());
        (lent.uvs, lent.primitives, lent.skin) = (mesh.uvs.clone(), mesh.primitives.clone(), vec![skin]);
        if lent.positions == mesh.positions {
            (lent.normals, lent.tangents) = (mesh.normals.clone(), mesh.tangents.clone());
        }
        character.meshes.push(lent);
    }
    Ok(())
}

pub(super) fn named_clip<'a>(character: &'a Character, name: &str) -> Result<&'a Clip> {
    character.clips.iter().find(|clip| clip.name == name).ok_or_else(|| {
        Error::new(format!("there are shapes named {name:?}, but no such clip to move the skeleton"))
            .with_help("name the shapes after their clip, or pair them with --clips")
            .with_suggestion(name, character.clips.iter().map(|clip| clip.name.as_str()))
    })
}
