//! What is learned, as a file that a rig file can name.

use glam::{DQuat, DVec3, Vec3};
use serde::{Deserialize, Serialize};
use sinew_formats::records::drivers::MAX_INPUTS;
use sinew_source::limits::{MAX_CURVES, check_count};
use sinew_source::{
    Character, Curve, Delta, Driver, Error, Mesh, Morph, MorphTarget, Network, Result, Shape,
};

use super::morphs::Deltas;
use crate::diagonal;

const VERSION: u32 = 1;

/// Networks and their corrective morphs. It knows joints and meshes by name, so it suits any rig of the
/// character that it was learned on, at any scale.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LearnedDeformer {
    version: u32,
    meshes: Vec<MeshMark>,
    parts: Vec<Part>,
}

/// Enough to tell that a mesh has changed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct MeshMark {
    name: String,
    vertex_count: usize,
    diagonal: f32,
    /// Vertices from all over it.
    samples: Vec<[f32; 3]>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Part {
    /// Each name, and the rest rotation that the network measures from.
    joints: Vec<(String, [f32; 4])>,
    network: Network,
    /// For each output, what it moves of each mesh.
    morphs: Vec<Vec<Piece>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Piece {
    mesh: usize,
    deltas: Vec<(u32, [f32; 3])>,
}

impl MeshMark {
    fn of(mesh: &Mesh) -> Self {
        let samples = mesh.positions.iter().step_by(mesh.positions.len() / 16 + 1);
        Self {
            name: mesh.name.clone(),
            vertex_count: mesh.positions.len(),
            diagonal: diagonal(&mesh.positions) as f32,
            samples: samples.map(|position| position.as_vec3().to_array()).collect(),
        }
    }

    /// Its place among `meshes`, if it is there, and how much larger it has become.
    fn find(&self, meshes: &[Mesh]) -> Result<Option<(usize, f64)>> {
        let Some(index) = meshes.iter().position(|mesh| mesh.name == self.name) else { return Ok(None) };
        let now = Self::of(&meshes[index]);
        let scale: f32 = Some(now.diagonal / self.diagonal).filter(|it| it.is_normal()).unwrap_or(1.0);
        let has_moved = |(&then, &at): (&[f32; 3], &[f32; 3])| {
            (Vec3::from(then) * scale).distance(at.into()) > 1e-3 * now.diagonal
        };
        let cause: String = if now.vertex_count != self.vertex_count {
            format!("it has {} vertices, but had {} when it was learned", now.vertex_count, self.vertex_count)
        } else if self.samples.iter().zip(&now.samples).any(has_moved) {
            "its vertices have moved, or changed order, since it was learned".into()
        } else {
            return Ok(Some((index, scale.into())));
        };
        Err(Error::new(cause)
            .at(format!("mesh {:?}", self.name))
            .with_help("learn it again, from this character"))
    }
}

impl LearnedDeformer {
    pub(super) fn new(character: &Character) -> Self {
        Self {
            version: VERSION,
            meshes: character.meshes.iter().map(MeshMark::of).collect(),
            parts: Vec::new(),
        }
    }

    /// `morphs` count the vertices of all meshes as one list, and are in model units, of which each mesh's own has `units`.
    pub(super) fn push(
        &mut self,
        character: &Character,
        joints: &[usize],
        network: Network,
        morphs: &[Deltas],
        units: &[f64],
    ) {
        let pieces = |deltas: &Deltas| {
            let (mut pieces, mut first) = (Vec::new(), 0);
            for (mesh, mark) in self.meshes.iter().enumerate() {
                let own = deltas.iter().filter(|delta| (first..first + mark.vertex_count).contains(&delta.0));
                let deltas = own.map(|it| ((it.0 - first) as u32, (it.1 / units[mesh]).as_vec3().to_array()));
                pieces.extend(
                    Some(Piece { mesh, deltas: deltas.collect() }).filter(|it| !it.deltas.is_empty()),
                );
                first += mark.vertex_count;
            }
            pieces
        };
        let joints = joints.iter().map(|&joint| &character.skeleton.joints[joint]);
        let joints =
            joints.map(|joint| (joint.name.clone(), joint.rest.rotation.as_quat().to_array())).collect();
        let part = Part { joints, network, morphs: morphs.iter().map(pieces).collect() };
        self.parts.extend(part.morphs.iter().any(|pieces| !pieces.is_empty()).then_some(part));
    }

    /// How many networks it has. Each is a driver.
    pub fn network_count(&self) -> usize {
        self.parts.len()
    }

    /// How many weights they give.
    pub fn morph_count(&self) -> usize {
        self.parts.iter().map(|part| part.morphs.len()).sum()
    }

    /// The vertices of all its morphs together.
    pub fn delta_count(&self) -> usize {
        self.parts.iter().flat_map(|part| part.morphs.iter().flatten()).map(|piece| piece.deltas.len()).sum()
    }

    /// The multiplications that its networks take for one pose.
    pub fn multiplications(&self) -> usize {
        self.parts
            .iter()
            .map(|it| it.network.hidden.len() * (4 * it.joints.len() + 1 + it.morphs.len()))
            .sum()
    }

    /// The text of its file.
    pub fn to_json(&self) -> String {
        serde_json::to_string(self).unwrap_or_default()
    }

    /// # Errors
    /// If `text` isn't what [`to_json`](Self::to_json) writes.
    pub fn from_json(text: &str) -> Result<Self> {
        #[derive(Deserialize)]
        struct Heading {
            version: u32,
        }
        let malformed = |cause| {
            Error::new(format!("this is not a learned deformer: {cause}"))
                .with_help("`sinew learn --model` writes one")
        };
        match serde_json::from_str::<Heading>(text).map_err(malformed)?.version {
            VERSION => serde_json::from_str(text).map_err(malformed),
            other => Err(Error::new(format!("it has version {other}, and only {VERSION} can be read"))),
        }
    }

    /// Gives `character` the morphs, as `<mesh>.<name><number>`, and after its own drivers those that weigh them.
    /// The morphs of a mesh that it lacks are left out.
    ///
    /// # Errors
    /// If it isn't the character that was learned, or has those curves already. It is then unchanged.
    pub fn add_to(&self, character: &mut Character, name: &str) -> Result<()> {
        let places: Vec<Option<(usize, f64)>> =
            self.meshes.iter().map(|mark| mark.find(&character.meshes)).collect::<Result<_>>()?;
        if places.iter().all(Option::is_none) && !character.meshes.is_empty() {
            return Err(Error::new("it was learned on none of these meshes"));
        }
        let (mut changed, mut number) = (character.clone(), 0);
        for (index, part) in self.parts.iter().enumerate() {
            let added = part.add_to(&mut changed, &places, name, number);
            added.map_err(|error| error.at(format!("network {index}")))?;
            number += part.morphs.len();
        }
        check_count(changed.skeleton.curves.len(), MAX_CURVES, "curves")?;
        for mesh in &mut changed.meshes {
            mesh.check(&changed.skeleton)?;
            mesh.derive_shape_normals(false);
        }
        *character = changed;
        Ok(())
    }
}

impl Part {
    fn add_to(
        &self,
        character: &mut Character,
        places: &[Option<(usize, f64)>],
        name: &str,
        first: usize,
    ) -> Result<()> {
        self.network.check(self.joints.len())?;
        let pieces = || self.morphs.iter().flatten();
        if self.joints.len() > MAX_INPUTS
            || self.morphs.len() != self.network.outputs.len()
            || pieces().any(|piece| piece.mesh >= places.len())
        {
            return Err(Error::new(
                "it needs up to 8 joints, and a morph of the listed meshes for each output",
            ));
        }
        if pieces().all(|piece| places[piece.mesh].is_none()) {
            return Ok(());
        }
        let joints: Vec<usize> =
            self.joints.iter().map(|it| find_joint(character, it)).collect::<Result<_>>()?;
        let mut curves: Vec<Vec<usize>> = vec![Vec::new(); self.morphs.len()];
        for (output, pieces) in self.morphs.iter().enumerate() {
            for (piece, (mesh, scale)) in pieces.iter().filter_map(|piece| Some((piece, places[piece.mesh]?)))
            {
                let delta = |&(vertex, by): &(u32, [f32; 3])| Delta {
                    vertex,
                    position: DVec3::from(Vec3::from(by)) * scale,
                    ..Delta::default()
                };
                let shape = Shape { weight: 1.0, deltas: piece.deltas.iter().map(delta).collect() };
                curves[output].push(add_morph(character, mesh, &format!("{name}{}", first + output), shape)?);
            }
        }
        character.drivers.push(Driver::Learned { joints, network: self.network.clone(), curves });
        Ok(())
    }
}

fn find_joint(character: &Character, (name, rest): &(String, [f32; 4])) -> Result<usize> {
    let error = |cause: &str| Error::new(cause).at(format!("joint {name:?}"));
    let joint: usize =
        character.skeleton.find_joint(name).ok_or_else(|| error("it isn't in the skeleton"))?;
    if character.skeleton.joints[joint].rest.rotation.dot(DQuat::from_array(rest.map(f64::from))).abs()
        < 0.99999
    {
        return Err(error("its rest pose has changed since it was learned"));
    }
    Ok(joint)
}

fn add_morph(character: &mut Character, mesh: usize, name: &str, shape: Shape) -> Result<usize> {
    let Mesh { name: node, morphs, .. } = &character.meshes[mesh];
    let name: String = format!("{node}.{name}");
    if character.skeleton.curves.iter().any(|curve| curve.name == name) {
        return Err(Error::new(format!("there is a curve {name:?} already"))
            .with_help("give the deformer another name"));
    }
    let morph = Some(MorphTarget { node: node.clone(), index: morphs.len() });
    let curve: usize = character.add_curve(Curve { morph, ..Curve::new(name, 0.0) });
    character.meshes[mesh].morphs.push(Morph { curve, shapes: vec![shape] });
    Ok(curve)
}
