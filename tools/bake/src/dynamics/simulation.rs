//! Writes one simulation.

use std::collections::HashSet;

use glam::DVec3;
use sinew_formats::records::LANES;
use sinew_formats::records::dynamics::{
    AnchorRecord, BoneRecord, LinkRecord, Obstacle, OwnSpace, PointRecord, Pull, SimulationRecord, Triangle,
};
use sinew_formats::{ClothVertex, PackWriter};
use sinew_source::dynamics::{Bone, Link, Simulation, Spring};
use sinew_source::{Result, Warning};

use super::{BakedDynamics, advice, binding, floats, index_or_none, order, tethers};

impl BakedDynamics<'_> {
    pub(super) fn write_simulation(
        &self,
        index: u32,
        simulation: &Simulation,
        writer: &mut PackWriter,
    ) -> Result<Vec<Warning>> {
        let (places, meshes) = (simulation.guides(&self.model), &self.character.meshes);
        let mut warnings: Vec<Warning> = match simulation.elements {
            None => advice::warnings(simulation, &places, &self.character.dynamics.colliders),
            Some(_) => Vec::new(),
        };
        let mesh: Option<usize> = meshes.iter().position(|mesh| Some(&mesh.name) == simulation.mesh.as_ref());
        let (mut vertices, mut margin): (Vec<ClothVertex>, f64) = Default::default();
        if let Some(mesh) = mesh.map(|mesh| &meshes[mesh]) {
            mesh.check(&self.character.skeleton)?;
            (vertices, margin) = binding::bind(simulation, &places, mesh, &self.model, &mut warnings);
            vertices.resize(vertices.len().next_multiple_of(LANES), ClothVertex::default());
        }
        let (size, mut points, mut rate) = (self.size(&places), points(simulation, &places), simulation.rate);
        if let Some(elements) = &simulation.elements {
            (rate, margin) =
                self.write_lattice(index, simulation, elements, &mut points, writer, &mut warnings)?;
        }
        let bones = simulation.bones.iter().map(|it| bone(simulation, it));
        let triangles = simulation.triangles.iter().map(|it| Triangle(it.map(|point| point as u32)));
        let links: Vec<LinkRecord> = links(simulation, &places);
        writer.push(&order::points(simulation, &places));
        writer.push(&order::link_runs(&links));
        if self.character.dynamics.simulations.iter().any(|it| it.self_collision) {
            writer.push(&own_spaces(simulation, &places));
        }
        let record = SimulationRecord {
            name: writer.push_name(&simulation.name),
            points: writer.push(&points),
            anchors: writer.push(&anchors(simulation)),
            links: writer.push(&links),
            bones: writer.push(&Vec::from_iter(bones)),
            obstacles: writer
                .push(&Vec::from_iter(simulation.colliders.iter().map(|&it| Obstacle(it as u32)))),
            triangles: writer.push(&Vec::from_iter(triangles)),
            vertices: writer.push(&vertices),
            mesh: index_or_none(mesh),
            kind: simulation.kind as u32,
            integrator: simulation.integrator as u32,
            carrier: index_or_none(self.carrier(simulation)),
            rate: rate as f32,
            gravity: floats(simulation.gravity),
            wind: floats(simulation.wind),
            drag: simulation.drag as f32,
            friction: simulation.friction as f32,
            teleport_distance: simulation.teleport_distance.unwrap_or(size) as f32,
            tolerance: simulation.tolerance.unwrap_or(1e-5 * size) as f32,
            margin: margin as f32,
        };
        writer.push(&[record]);
        Ok(warnings)
    }

    /// The longest side of the box around the joints and these places.
    fn size(&self, places: &[DVec3]) -> f64 {
        let all = || self.model.iter().map(|matrix| matrix.translation).chain(places.iter().copied());
        let size: f64 =
            (all().fold(DVec3::MIN, DVec3::max) - all().fold(DVec3::MAX, DVec3::min)).max_element();
        if size > 0.0 { size } else { 1.0 }
    }

    /// The nearest joint above all its pins.
    fn carrier(&self, simulation: &Simulation) -> Option<usize> {
        let (skeleton, has_pins) = (&self.character.skeleton, simulation.points.iter().any(|it| it.pinned));
        let held = simulation.points.iter().filter(|point| point.pinned || !has_pins);
        let joints = held.flat_map(|point| &point.anchors).map(|anchor| anchor.joint);
        joints
            .reduce(|a, b| b.and_then(|b| skeleton.chain(a?).find(|&it| skeleton.subtree(it).contains(&b))))?
    }
}

/// `lightness` is the sum of both ends'.
fn pull(spring: Spring, lightness: f64, rate: f64) -> Pull {
    let [stiffness, damping] = spring.constants();
    let each: [f64; 2] = [stiffness / rate, damping / rate];
    let gains: [f32; 2] = each.map(|gain| (gain / (1.0 + lightness * (each[0] / rate + each[1]))) as f32);
    Pull { stiffness: stiffness as f32, damping: damping as f32, gains }
}

fn points(simulation: &Simulation, places: &[DVec3]) -> Vec<PointRecord> {
    let points = simulation.points.iter().zip(tethers::find(simulation, places));
    let records = points.map(|(point, tethers)| PointRecord {
        lightness: point.lightness() as f32,
        radius: point.radius as f32,
        tethers,
        max_distance: point.max_distance.filter(|_| !point.pinned).map_or(f32::INFINITY, |it| it as f32),
    });
    records.collect()
}

/// Two points keep further apart than the middle of a triangle is from its corners, so that none slips through one.
fn own_spaces(simulation: &Simulation, places: &[DVec3]) -> Vec<OwnSpace> {
    const SHARE_OF_SIDE: f64 = 0.34;
    let mut sums: Vec<(f64, f64)> = vec![(0.0, 0.0); places.len()];
    for &corners in simulation.triangles.iter().filter(|_| simulation.self_collision) {
        let side: f64 = Simulation::longest_side(places, corners);
        corners.into_iter().for_each(|point| sums[point] = (sums[point].0 + side, sums[point].1 + 1.0));
    }
    let space = |((sides, count), place): ((f64, f64), &DVec3)| OwnSpace {
        rest: place.as_vec3().into(),
        radius: (SHARE_OF_SIDE * sides / count.max(1.0)) as f32,
    };
    sums.into_iter().zip(places).map(space).collect()
}

fn anchors(simulation: &Simulation) -> Vec<AnchorRecord> {
    let mut records: Vec<AnchorRecord> = Vec::new();
    for (point, source) in (0..).zip(&simulation.points) {
        records.extend(source.anchors.iter().map(|anchor| AnchorRecord {
            joint: index_or_none(anchor.joint),
            point,
            offset: floats(anchor.offset),
            weight: anchor.weight as f32,
        }));
    }
    records.sort_by_key(|record| record.joint);
    records
}

/// The stiffest come last, so that they have the last word. Among equals they go in rounds, within
/// each of which no two share a point.
fn links(simulation: &Simulation, places: &[DVec3]) -> Vec<LinkRecord> {
    let mut taken: HashSet<(u64, usize, usize)> = HashSet::new();
    let mut ordered: Vec<(u64, usize, &Link)> = Vec::new();
    for link in &simulation.links {
        let class: u64 = link.spring.stiffness.abs().to_bits();
        let is_free =
            |round: &usize| link.points.iter().all(|&point| !taken.contains(&(class, *round, point)));
        let round: usize = (0..).find(is_free).unwrap_or(0);
        taken.extend(link.points.map(|point| (class, round, point)));
        ordered.push((class, round, link));
    }
    ordered.sort_by_key(|&(class, round, _)| (class, round));
    let record = |(_, _, link): (u64, usize, &Link)| {
        let lightness: [f64; 2] = link.points.map(|point| simulation.points[point].lightness());
        LinkRecord {
            points: link.points.map(|point| point as u16),
            lightness: lightness.map(|it| it as f32),
            length: link.rest_length(places) as f32,
            pull: pull(link.spring, lightness[0] + lightness[1], simulation.rate),
        }
    };
    ordered.into_iter().map(record).collect()
}

fn bone(simulation: &Simulation, bone: &Bone) -> BoneRecord {
    let tip = simulation.points[bone.point].anchors[0];
    BoneRecord {
        joint: bone.joint as u32,
        point: bone.point as u32,
        child: index_or_none(tip.joint.filter(|&joint| joint != bone.joint)),
        tip: floats(tip.offset),
        cone: [bone.max_angle.sin() as f32, bone.max_angle.cos() as f32],
        pull: pull(bone.spring, 1.0, simulation.rate),
    }
}
