//! Validation, which is linear in the pack's size since no two simulations share a record.
//!
//! Damaged numbers may make a simulation blow up, which the runtime catches. Only those that decide
//! how long a frame takes are checked.

use super::lattice::records::LATTICE_RATES;
use super::records::*;
use super::{DynamicsSections, Integrator, Simulation, SimulationKind};
use crate::base::Base;
use crate::error::{PackError, require};
use crate::mesh::MeshSections;
use crate::section::NONE;

/// Keeps the search for a mesh's cloth, and a character's state, small.
const MAX_SIMULATIONS: usize = 255;

impl DynamicsSections<'_> {
    pub(crate) fn check(&self, base: &Base, meshes: &MeshSections) -> Result<(), PackError> {
        self.colliders.iter().enumerate().try_for_each(|(index, collider)| collider.check(base, index))?;
        let few = self.simulations.len() <= MAX_SIMULATIONS;
        require::<SimulationRecord>(few, MAX_SIMULATIONS, "there are too many simulations")?;
        let (all, mut ends) = (&self.tables, [0; 7]);
        require::<OwnSpace>(
            [0, all.points.len()].contains(&all.own_spaces.len()),
            0,
            "there must be one for each point",
        )?;
        require::<PointIndex>(
            [0, all.points.len()].contains(&all.point_order.len()),
            0,
            "there isn't one per point",
        )?;
        require::<LinkRun>(
            [0, all.links.len()].contains(&all.link_runs.len()),
            0,
            "there isn't one per link",
        )?;
        for (index, simulation) in self.simulations(meshes).enumerate() {
            let record = simulation.record();
            let require = |holds, cause| require::<SimulationRecord>(holds, index, cause);
            base.names.check::<SimulationRecord>(record.name, index)?;
            let spans = [
                (record.points, all.points.len()),
                (record.anchors, all.anchors.len()),
                (record.links, all.links.len()),
                (record.bones, all.bones.len()),
                (record.obstacles, all.obstacles.len()),
                (record.triangles, all.triangles.len()),
                (record.vertices, all.vertices.len()),
            ];
            for (end, (span, len)) in ends.iter_mut().zip(spans).filter(|(_, (span, _))| span.len > 0) {
                let start = core::mem::replace(end, span.range().end);
                require(
                    start == span.range().start && *end <= len,
                    "its tables don't follow the last one's",
                )?;
            }
            let known = (record.kind as usize) < SimulationKind::ALL.len()
                && Integrator::from_number(record.integrator).is_some()
                && if simulation.kind().has_cells() { LATTICE_RATES } else { RATES }.contains(&record.rate);
            require(known, "its kind, its integrator or its rate is unknown")?;
            let sized = (1..=MAX_POINTS).contains(&(record.points.len as usize))
                && record.obstacles.len as usize <= MAX_OBSTACLES;
            require(sized, "it has no points, or too many points or colliders")?;
            require(self.indices_fit(base, simulation), "a joint, a point or a collider is out of range")?;
            let vertices = match record.mesh {
                NONE => Some(0),
                mesh => meshes.get(mesh as usize).map(|mesh| mesh.padded_vertices().len()),
            };
            let is_first =
                record.mesh == NONE || self.simulations[..index].iter().all(|it| it.mesh != record.mesh);
            require(is_first && vertices == Some(record.vertices.len as usize), "it doesn't match its mesh")?;
        }
        self.check_lattices(base, meshes)
    }

    fn indices_fit(&self, base: &Base, simulation: Simulation) -> bool {
        let (own, joints) = (simulation.tables(), base.skeleton.joint_records());
        let is_point = |point: u32| (point as usize) < own.points.len();
        let is_frame = |joint: u32| joint == NONE || (joint as usize) < joints.len();
        let is_bone = |bone: &BoneRecord| {
            let is_child = joints.get(bone.child as usize).is_some_and(|child| child.parent == bone.joint);
            (bone.joint as usize) < joints.len() && (bone.child == NONE || is_child)
        };
        is_frame(simulation.record().carrier)
            && own
                .points
                .iter()
                .all(|point| point.tethers.iter().all(|it| it.pin == NONE || is_point(it.pin)))
            && own.anchors.iter().all(|anchor| is_frame(anchor.joint) && is_point(anchor.point))
            && own.links.iter().all(|link| link.points.iter().all(|&point| is_point(point.into())))
            && own.point_order.iter().all(|point| is_point(point.0.into()))
            && own.bones.iter().all(|bone| is_bone(bone) && bone.point > 0 && is_point(bone.point))
            && own.obstacles.iter().all(|obstacle| (obstacle.0 as usize) < self.colliders.len())
            && own.triangles.iter().all(|triangle| triangle.0.into_iter().all(is_point))
            && own.vertices.iter().all(|vertex| (vertex.triangle as usize) < own.triangles.len())
    }
}
