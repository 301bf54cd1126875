//! `simplify`: one coarse mesh in place of all of a character's, for a distant crowd.

use std::collections::BTreeMap;

use glam::{DAffine3, DVec3, Vec3};
use meshopt::{RemeshOptions, SimplifyOptions};
use rayon::prelude::*;

use crate::Result;
use crate::rig::Table;
use crate::source::dynamics::{Welder, rest_positions};
use crate::source::{Character, Influence, Mesh, Primitive, SkinJoint};

const NAME: &str = "Simplified";
/// As a share of the character's size. A collapse that moves the surface further has lost a limb.
const MOST_ERROR: f32 = 0.01;
/// The skin that stands in then has this many cells along the character, and at most this many triangles.
const SKIN_CELLS: u32 = 96;
const MOST_SKIN_TRIANGLES: usize = 5000;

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
        let corners: Vec<u32> = collapse_edges(&welded, &places, most_triangles, MOST_ERROR);
        if corners.len() <= 3 * most_triangles {
            return corners.as_chunks().0.to_vec();
        }

        // Collapsing keeps the topology, which a mesh of many pieces can't afford. So one skin is drawn over them all.
        let skin: Vec<[f32; 3]> = meshopt::remesh_decoder(&welded, &places, SKIN_CELLS, RemeshOptions::Solve);
        let mut firsts: BTreeMap<[u32; 3], u32> = BTreeMap::new();
        let shared =
            (0..).zip(&skin).map(|(corner, place)| *firsts.entry(place.map(f32::to_bits)).or_insert(corner));
        let corners: Vec<u32> =
            collapse_edges(&Vec::from_iter(shared), &skin, most_triangles.min(MOST_SKIN_TRIANGLES), 1.0);
        let nearest = |&corner: &u32| {
            let distance = |&vertex: &u32| {
                Vec3::from(places[vertex as usize]).distance_squared(skin[corner as usize].into())
            };
            welded.iter().copied().min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap_or(0)
        };
        let snapped: Vec<u32> = corners.par_iter().map(nearest).collect();
        let triangles = snapped.as_chunks::<3>().0.iter().filter(|[a, b, c]| a != b && b != c && c != a);
        triangles.take(most_triangles).copied().collect()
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

/// The corners that are left. They are more than `most_triangles` have if the surface would move by more than `most_error`.
fn collapse_edges(corners: &[u32], places: &[[f32; 3]], most_triangles: usize, most_error: f32) -> Vec<u32> {
    // Unless it is sparse, a vertex that welding has left unused counts as a seam.
    let options = SimplifyOptions::Prune | SimplifyOptions::Sparse;
    meshopt::simplify_decoder(
        corners,
        places,
        (3 * most_triangles).min(corners.len()),
        most_error,
        options,
        None,
    )
}
