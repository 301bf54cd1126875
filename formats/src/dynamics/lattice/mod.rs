//! Flesh and soft bodies: the finite elements of a simulation.

mod check;
pub(crate) mod records;

use records::*;

use super::records::{AnchorRecord, PointRecord, SimulationRecord};
use crate::container::Sections;
use crate::error::PackError;

/// The records of one lattice, or of all.
#[derive(Clone, Copy)]
#[allow(missing_docs)]
pub struct LatticeTables<'a> {
    pub cells: &'a [CellBlock],
    pub tetrahedra: &'a [Tetrahedron],
    pub drapes: &'a [DrapeRecord],
    pub surface: &'a [SurfacePoint],
    pub faces: &'a [SurfaceFace],
}

/// One simulation that has cells.
#[derive(Clone, Copy)]
#[allow(missing_docs)]
pub struct Lattice<'a> {
    pub record: &'a LatticeRecord,
    pub tables: LatticeTables<'a>,
    pub simulation: &'a SimulationRecord,
    pub points: &'a [PointRecord],
    /// A soft body has one for each point, with its place at rest in model space.
    pub anchors: &'a [AnchorRecord],
}

#[derive(Clone, Copy)]
pub(super) struct LatticeSections<'a> {
    records: &'a [LatticeRecord],
    tables: LatticeTables<'a>,
    pub(super) vertices: &'a [EmbeddedVertex],
}

impl<'a> LatticeSections<'a> {
    pub(super) fn read(sections: &mut Sections<'a>) -> Result<Self, PackError> {
        Ok(Self {
            records: sections.read()?,
            tables: LatticeTables {
                cells: sections.read()?,
                tetrahedra: sections.read()?,
                drapes: sections.read()?,
                surface: sections.read()?,
                faces: sections.read()?,
            },
            vertices: sections.read()?,
        })
    }

    /// Those of simulation number `index`.
    pub(super) fn find(&self, index: u32) -> Option<(&'a LatticeRecord, LatticeTables<'a>)> {
        let record = self.records.get(self.records.binary_search_by_key(&index, |it| it.simulation).ok()?)?;
        let tables = LatticeTables {
            cells: record.cells.of(self.tables.cells),
            tetrahedra: record.tetrahedra.of(self.tables.tetrahedra),
            drapes: record.drapes.of(self.tables.drapes),
            surface: record.surface.of(self.tables.surface),
            faces: record.faces.of(self.tables.faces),
        };
        Some((record, tables))
    }
}
