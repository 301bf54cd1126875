//! `simplify`: one coarse mesh in place of all of a character's, for a distant crowd.

use std::collections::BTreeMap;

use glam::{DAffine3, DVec3};
use meshopt::SimplifyOptions;

use crate::Result;
use crate::rig::Table;
use crate::source::dynamics::{Welder, rest_positions};
use crate::source::{Character, Influence, Mesh, Primitive, SkinJoint};

const NAME: &str = "Simplified";

/// After all that reads the bind pose, since the new mesh is bound at rest.
pub(in crate::rig) fn read(root: &Table, character: &mut Character) -> Result<()> {
    let Some(value) = root.get("simplify") else { return Ok(()) };
    let is_count = |it: f64| it.fract() == 0.0 && (20.0..=1e7).contains(&it);
    let most_triangles = value.number_that("20 to 10000000 triangles", is_count)? as usize;
    if character.meshes.is_empty() {
        return Ok(());
    }
    character
        .meshes
        .iter()
        .try_for_each(|mesh| mesh.check(&character.skeleton))
        .map_err(|it| value.blame(it))?;
    let merged = Merged::new(character);
    let triangles: Vec<[u32; 3]> = merged.collapse(most_triangles);
    if triangles.is_empty() {
        return Err(value.error("no triangle of the meshes is left"));
    }
    character.meshes = vec![merged.into_mesh(triangles, character)];
    character.skeleton.joints.iter_mut().for_each(|joint| joint.inverse_bind = None);
    Ok(())
}

/// All meshes in the rest pose. The first three lists have an item for each vertex.
#[derive(Default)]
struct Merged {
    places: Vec<DVec3>,
    /// On the skeleton's joints, or on none for what stays still.
    weights: Vec<Vec<(Option<usize>, f64)>>,
    /// Among `materials`.
    material_indices: Vec<usize>,
    materials: Vec<Primitive>,
    corners: Vec<u32>,
}

impl Merged {
    fn new(character: &Character) -> Self {
        let (model, mut merged) = (character.skeleton.rest_model(), Self::default());
        for mesh in &character.meshes {
            let first: usize = merged.places.len();
            merged.places.extend(rest_positions(mesh, &model));
            merged.material_indices.resize(merged.places.len(), 0);
            merged.weights.extend((0..mesh.positions.len()).map(
                |vertex| match mesh.influences.get(vertex) {
                    Some(all) if all.iter().any(|it| it.weight > 0.0) => {
                        all.iter().map(|it| (mesh.skin[it.joint].joint, it.weight)).collect()
                    }
                    _ => vec![(mesh.skin[0].joint, 1.0)],
                },
            ));
            for primitive in &mesh.primitives {
                let material: usize = merged.material_like(primitive);
                for &vertex in mesh.triangles[primitive.triangles.clone()].as_flattened() {
                    merged.material_indices[first + vertex as usize] = material;
                    merged.corners.push(first as u32 + vertex);
                }
            }
        }
        merged
    }

    fn material_like(&mut self, primitive: &Primitive) -> usize {
        let is_same =
            |it: &Primitive| it.material == primitive.material && it.base_color == primitive.base_color;
        self.materials.iter().position(is_same).unwrap_or_else(|| {
            self.materials.push(primitive.clone());
            self.materials.len() - 1
        })
    }

    /// The triangles that are left, which use only vertices of the source, and so keep their weights.
    fn collapse(&self, most_triangles: usize) -> Vec<[u32; 3]> {
        // Seams in normals and UVs would hold edges in place.
        let welder = Welder::new(&self.places);
        let weld =
            |&vertex: &u32| welder.find(self.places[vertex as usize]).map_or(vertex, |first| first as u32);
        let welded: Vec<u32> = self.corners.iter().map(weld).collect();
        let places: Vec<[f32; 3]> = self.places.iter().map(|place| place.as_vec3().into()).collect();
        let most_corners: usize = (3 * most_triangles).min(welded.len());
        let mut corners: Vec<u32> =
            meshopt::simplify_decoder(&welded, &places, most_corners, 1.0, SimplifyOptions::Prune, None);
        // Collapsing edges keeps the topology, which a mesh of many pieces can't afford.
        if corners.len() > most_corners || corners.len() < most_corners / 2 {
            corners = meshopt::simplify_sloppy_decoder(&welded, &places, most_corners, 1.0, None);
        }
        corners.as_chunks().0.to_vec()
    }

    fn into_mesh(self, mut triangles: Vec<[u32; 3]>, character: &Character) -> Mesh {
        let material_of = |triangle: &[u32; 3]| {
            let [a, b, c] = triangle.map(|vertex| self.material_indices[vertex as usize]);
            if b == c { b } else { a }
        };
        triangles.sort_by_key(material_of);
        let mut vertices: Vec<u32> = triangles.as_flattened().to_vec();
        vertices.sort_unstable();
        vertices.dedup();
        let weights = || vertices.iter().map(|&vertex| &self.weights[vertex as usize]);
        let mut skin_places: BTreeMap<Option<usize>, usize> =
            weights().flatten().map(|it| (it.0, 0)).collect();
        skin_places.values_mut().enumerate().for_each(|(index, place)| *place = index);

        let model: Vec<DAffine3> = character.skeleton.rest_model();
        let bound = |&joint: &Option<usize>| {
            let inverse = joint.map(|joint| model[joint].inverse()).filter(DAffine3::is_finite);
            SkinJoint { joint, inverse_bind: inverse.unwrap_or(DAffine3::IDENTITY) }
        };
        let influence =
            |&(joint, weight): &(Option<usize>, f64)| Influence { joint: skin_places[&joint], weight };
        let mut primitives: Vec<Primitive> = Vec::new();
        for run in triangles.chunk_by(|a, b| material_of(a) == material_of(b)) {
            let start: usize = primitives.last().map_or(0, |last| last.triangles.end);
            let material: Primitive = self.materials[material_of(&run[0])].clone();
            primitives.push(Primitive {
                vertices: 0..vertices.len(),
                triangles: start..start + run.len(),
                ..material
            });
        }
        let renumber = |vertex: u32| vertices.partition_point(|&it| it < vertex) as u32;
        Mesh {
            name: NAME.into(),
            positions: vertices.iter().map(|&vertex| self.places[vertex as usize]).collect(),
            triangles: triangles.iter().map(|triangle| triangle.map(renumber)).collect(),
            primitives,
            skin: skin_places.keys().map(bound).collect(),
            influences: weights().map(|all| all.iter().map(influence).collect()).collect(),
            ..Mesh::default()
        }
    }
}
