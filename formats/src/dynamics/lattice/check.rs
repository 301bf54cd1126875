//! Validation of the indices. As for other simulations, damaged numbers at worst make one blow up.

use super::Lattice;
use super::records::*;
use crate::base::Base;
use crate::dynamics::{DynamicsSections, SimulationKind};
use crate::error::{PackError, require};
use crate::mesh::MeshSections;
use crate::section::{NONE, Span};

/// Whether `span` starts at `end`, which it then moves on.
fn follows<T>(end: &mut usize, span: Span, table: &[T]) -> bool {
    span.len == 0 || core::mem::replace(end, span.range().end) == span.range().start && span.fits(table)
}

impl DynamicsSections<'_> {
    pub(in crate::dynamics) fn check_lattices(
        &self,
        base: &Base,
        meshes: &MeshSections,
    ) -> Result<(), PackError> {
        let (all, mut ends) = (&self.lattices, [0; 6]);
        let owners = || (0..).zip(self.simulations(meshes)).filter(|(_, it)| it.kind().has_cells());
        let is_paired = owners().map(|(index, _)| index).eq(all.records.iter().map(|it| it.simulation));
        require::<LatticeRecord>(is_paired, 0, "there must be one for each flesh and each soft body")?;
        for (index, (record, (_, simulation))) in all.records.iter().zip(owners()).enumerate() {
            let require = |holds, cause| require::<LatticeRecord>(holds, index, cause);
            let is_in_order = follows(&mut ends[0], record.cells, all.tables.cells)
                && follows(&mut ends[1], record.tetrahedra, all.tables.tetrahedra)
                && follows(&mut ends[2], record.drapes, all.tables.drapes)
                && follows(&mut ends[3], record.surface, all.tables.surface)
                && follows(&mut ends[4], record.faces, all.tables.faces);
            require(is_in_order, "its tables don't follow the last one's")?;
            let Some(lattice) = simulation.lattice() else { continue };
            require(lattice.indices_fit(), "a point is out of range")?;
            let is_free = simulation.kind() == SimulationKind::SoftBody;
            let joint = base.skeleton.joint_records().get(record.joint as usize);
            let is_placed =
                joint.is_some_and(|it| it.parent == NONE) && lattice.anchors.len() == lattice.points.len();
            require(
                !is_free || is_placed,
                "a soft body needs a joint with no parent, and a place for each point",
            )?;
            let drapes = lattice.tables.drapes;
            let is_sorted = drapes.is_sorted_by(|a, b| a.mesh < b.mesh) && lattice.simulation.mesh == NONE;
            require(is_sorted, "its meshes aren't in order")?;
            for drape in drapes {
                let count = meshes.get(drape.mesh as usize).map(|mesh| mesh.padded_vertices().len());
                let fits = follows(&mut ends[5], drape.vertices, all.vertices)
                    && count == Some(drape.vertices.len as usize)
                    && drape.vertices.of(all.vertices).iter().all(|it| it.0.triangle < record.tetrahedra.len);
                require(fits, "it doesn't match one of its meshes")?;
                let movers = self.simulations(meshes).filter(|it| it.moves(drape.mesh as usize));
                require(movers.count() <= MAX_DRAPES, "too many simulations move one mesh")?;
            }
        }
        Ok(())
    }
}

impl Lattice<'_> {
    fn indices_fit(&self) -> bool {
        let (tables, count) = (&self.tables, self.points.len());
        let are_points = |points: &[u16]| points.iter().all(|&point| usize::from(point) < count);
        tables.cells.iter().all(|block| are_points(block.corners.as_flattened()))
            && tables.surface.iter().all(|point| are_points(&point.corners))
            && tables.tetrahedra.iter().flat_map(|it| it.0).all(|point| (point as usize) < count)
            && tables.faces.iter().flat_map(|it| it.0).all(|point| (point as usize) < tables.surface.len())
    }
}
