//! Flesh, from a region of a character's skin.

use std::collections::{BTreeMap, BTreeSet};

use glam::{DAffine3, DVec3, IVec3};
use rayon::prelude::*;

use super::fill::{Filling, LEAST_WEIGHT, Shell, bounds_of};
use super::{Elements, EmbeddedMesh, FLESH_TETRAHEDRA, Lattice, Material};
use crate::dynamics::{Anchor, Point, Simulation, SimulationKind, influences, require, rest_positions};
use crate::{Character, Error, Mesh, Result};

/// A vertex that the region's joints have less of isn't moved at all.
const FRINGE: f64 = 0.05;
/// The most joints that carry one point.
const MOST_ANCHORS: usize = 4;
/// A point strays by no more than this share of its distance from the nearest pin.
const LEASH: f64 = 0.5;

/// The part of a character that is soft: what lies in a box, and is mostly carried by some joints.
#[derive(Clone, Debug, PartialEq)]
pub struct FleshRegion {
    /// In the model space of the rest pose. A side that is open is at `f64::MIN` or `f64::MAX`.
    pub bounds: [DVec3; 2],
    /// `None` is all.
    pub joints: Option<Vec<usize>>,
}

/// A vertex at rest.
struct Vertex {
    place: DVec3,
    /// How much of it the region's joints have.
    weight: f64,
    joints: Vec<(Option<usize>, f64)>,
}

impl FleshRegion {
    fn vertices(&self, mesh: &Mesh, model: &[DAffine3]) -> Vec<Vertex> {
        let is_listed = |joint: Option<usize>| {
            self.joints.as_ref().is_none_or(|all| joint.is_some_and(|it| all.contains(&it)))
        };
        let vertex = |(index, place): (usize, DVec3)| {
            let joints = Vec::from_iter(
                influences(mesh, index).iter().map(|it| (mesh.skin[it.joint].joint, it.weight)),
            );
            Vertex { place, weight: joints.iter().filter(|it| is_listed(it.0)).map(|it| it.1).sum(), joints }
        };
        rest_positions(mesh, model).into_iter().enumerate().map(vertex).collect()
    }

    fn holds(&self, vertex: &Vertex) -> bool {
        vertex.weight >= LEAST_WEIGHT
            && vertex.place.clamp(self.bounds[0], self.bounds[1].max(self.bounds[0])) == vertex.place
    }
}

impl Simulation {
    /// Flesh of about so many `tetrahedra`, in those of the `meshes` that reach into `region`. It is pinned to the bones
    /// inside it, and where it joins the rest of the body.
    ///
    /// # Errors
    /// If a mesh is malformed, the region holds no vertex or no volume, or nothing in it could move or would hold it.
    pub fn flesh(
        name: &str,
        character: &Character,
        meshes: &[usize],
        region: &FleshRegion,
        tetrahedra: usize,
        material: Material,
    ) -> Result<Self> {
        require(FLESH_TETRAHEDRA.contains(&tetrahedra), "it can have 5 to 10000 tetrahedra")?;
        let (model, meshes) =
            (character.skeleton.rest_model(), meshes.iter().map(|&mesh| &character.meshes[mesh]));
        meshes.clone().try_for_each(|mesh| mesh.check(&character.skeleton))?;
        let reached = meshes
            .map(|mesh| (mesh, region.vertices(mesh, &model)))
            .filter(|it| it.1.iter().any(|it| region.holds(it)));
        let (meshes, vertices): (Vec<&Mesh>, Vec<Vec<Vertex>>) = reached.unzip();
        if meshes.is_empty() {
            return Err(Error::new("its region holds no vertex")
                .with_help("places are in the rest pose's model space"));
        }
        let (shell, own) = (
            Shell::of(&meshes, &model)?,
            Vec::from_iter(vertices.iter().flatten().filter(|it| region.holds(it))),
        );
        let mut weights: Vec<f64> = vec![0.0; shell.surface.points.len()];
        vertices
            .iter()
            .flatten()
            .zip(&shell.surface.point_of)
            .for_each(|(vertex, &point)| weights[point] = vertex.weight);
        let filling = Filling::new(&shell, weights);
        let lattice: Lattice = filling.lattice(extent(region, &shell, &own)?, tetrahedra)?;

        let anchors: Vec<Vec<Anchor>> =
            lattice.places().par_iter().map(|&place| anchors(place, &own, &model)).collect();
        let pins: BTreeSet<usize> = pins(&lattice, &filling, &bones(character, &anchors, &model))?;
        let point = |(index, anchors): (usize, Vec<Anchor>)| {
            let distances = pins.iter().map(|&pin| lattice.places()[pin].distance(lattice.places()[index]));
            let max_distance: Option<f64> = distances.reduce(f64::min).map(|it| LEASH * it);
            Point { anchors, pinned: pins.contains(&index), max_distance, ..Point::new(None, DVec3::ZERO) }
        };
        let share = |vertex: &Vertex| match lattice.locate(vertex.place) {
            Some(spot) if spot.distance < 0.25 * lattice.cell_size().min_element() => {
                ((vertex.weight - FRINGE) / (LEAST_WEIGHT - FRINGE)).clamp(0.0, 1.0)
            }
            _ => 0.0,
        };
        let embed = |(mesh, vertices): (&&Mesh, &Vec<Vertex>)| EmbeddedMesh {
            name: mesh.name.clone(),
            shares: vertices.iter().map(share).collect(),
        };
        let meshes: Vec<EmbeddedMesh> = meshes.iter().zip(&vertices).map(embed).collect();
        Ok(Self {
            points: anchors.into_iter().enumerate().map(point).collect(),
            triangles: lattice.outer_triangles(),
            elements: Some(Elements::new(lattice, material, meshes)),
            rate: 120.0,
            drag: 0.0,
            gravity: DVec3::ZERO,
            ..Self::new(name, SimulationKind::Flesh)
        })
    }
}

/// Around the region's vertices, and out to those sides of its box that cut the body.
fn extent(region: &FleshRegion, shell: &Shell, own: &[&Vertex]) -> Result<[DVec3; 2]> {
    let ([low, high], [from, to]) = (bounds_of(own.iter().map(|it| it.place)), region.bounds);
    let near: f64 = 0.5 * (high - low).max_element();
    let low = DVec3::select(from.cmpgt(shell.bounds[0].max(low - near)), from, low);
    let high = DVec3::select(to.cmplt(shell.bounds[1].min(high + near)), to, high);
    require((high - low).min_element() > 1e-3 * shell.size(), "its region is flat: take in more of the body")
        .map(|()| [low, high])
}

/// A point is carried as the vertices around it are, by Shepard's weights.
fn anchors(place: DVec3, vertices: &[&Vertex], model: &[DAffine3]) -> Vec<Anchor> {
    let mut sums: BTreeMap<Option<usize>, f64> = BTreeMap::new();
    for vertex in vertices {
        let squared: f64 = vertex.place.distance_squared(place).max(1e-12);
        vertex
            .joints
            .iter()
            .for_each(|&(joint, weight)| *sums.entry(joint).or_default() += weight / (squared * squared));
    }
    let mut joints = Vec::from_iter(
        sums.into_iter().filter(|it| it.0.is_none_or(|joint| model[joint].inverse().is_finite())),
    );
    joints.sort_by(|a, b| b.1.total_cmp(&a.1));
    let least: f64 = joints.first().map_or(0.0, |it| 0.02 * it.1);
    joints.retain(|it| it.1 >= least);
    joints.truncate(MOST_ANCHORS);
    let total: f64 = joints.iter().map(|it| it.1).sum();
    let anchor = |(joint, weight): (Option<usize>, f64)| Anchor {
        joint,
        offset: joint.map_or(place, |joint| model[joint].inverse().transform_point3(place)),
        weight: weight / total,
    };
    joints.into_iter().map(anchor).collect()
}

/// The lines from each joint that carries the flesh to its children.
fn bones(character: &Character, anchors: &[Vec<Anchor>], model: &[DAffine3]) -> Vec<[DVec3; 2]> {
    let carriers = BTreeSet::from_iter(anchors.iter().flatten().filter_map(|anchor| anchor.joint));
    let ends = character.skeleton.joints.iter().enumerate().filter_map(|(joint, own)| {
        own.parent
            .filter(|parent| carriers.contains(parent))
            .or(carriers.get(&joint).copied())
            .map(|from| [from, joint])
    });
    ends.map(|ends| ends.map(|joint| model[joint].translation)).collect()
}

fn pins(lattice: &Lattice, filling: &Filling, bones: &[[DVec3; 2]]) -> Result<BTreeSet<usize>> {
    let faces = Vec::from_iter(lattice.outer_faces());
    let seams = faces.par_iter().filter(|(at, side, _)| is_seam(lattice, filling, *at, *side));
    let mut pins: BTreeSet<usize> = seams.flat_map_iter(|(.., corners)| *corners).collect();
    let (places, cell) = (lattice.places(), lattice.cell_size().min_element());
    let along = bones.iter().flat_map(|&[from, to]| {
        let steps: f64 = (2.0 * from.distance(to) / cell).clamp(1.0, 1000.0).ceil();
        (0..=steps as u32).map(move |step| from.lerp(to, f64::from(step) / steps))
    });
    let inside =
        Vec::from_iter(along.filter(|&it| lattice.locate(it).is_some_and(|spot| spot.distance == 0.0)));
    // Pins that are all on one line would let it spin, so the bone is then made thicker.
    for thickness in [0.05 * cell, cell] {
        for place in &inside {
            let nearest: f64 = places.iter().map(|it| it.distance(*place)).fold(f64::MAX, f64::min);
            pins.extend(
                (0..places.len()).filter(|&point| places[point].distance(*place) <= nearest + thickness),
            );
        }
        if pins.len() == places.len() {
            return Err(Error::new(
                "every point of it lies on a bone or joins the rest of the body, so nothing could move",
            )
            .with_help("give it more `tetrahedra`, or a larger region"));
        }
        let [low, high] = bounds_of(pins.iter().map(|&pin| places[pin]));
        if (high - low).cmpgt(DVec3::ZERO).bitmask().count_ones() > 1 {
            return Ok(pins);
        }
    }
    Err(Error::new(
        "nothing holds it: no bone lies inside its region, and the body doesn't go on beyond that",
    )
    .with_help("for a thing that moves by itself, use [soft_bodies]"))
}

/// Whether the body goes on through a face of the lattice.
fn is_seam(lattice: &Lattice, filling: &Filling, at: IVec3, side: IVec3) -> bool {
    let out: DVec3 = side.as_dvec3();
    let [u, v] = [DVec3::new(out.y, out.z, out.x), DVec3::new(out.z, out.x, out.y)];
    (0..16).any(|index| {
        let [along, across] = [index % 4, index / 4].map(|it| (f64::from(it) - 1.5) / 4.0);
        let place =
            |depth: f64| lattice.grid.place(at.as_dvec3() + 0.5 + out * depth + u * along + v * across);
        filling.holds(place(0.6)) && filling.holds(place(0.45)) && filling.weight_at(place(0.45)) > FRINGE
    })
}
