//! What a crowd's meshes become.

use sinew_formats::records::LANES;
use sinew_formats::{Mesh, Skinning};
use sinew_lanes::Backend;

use crate::deform::{Deformer, PaletteFormat, VertexLayout};
use crate::error::{Error, Result, check_index};
use crate::world::def::CrowdDef;

/// What a frame does with a crowd's meshes. The default is nothing, which costs nothing.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct DeformDef<'d> {
    /// The most characters that can be [deformed](crate::World::set_deformed) at once.
    pub max_deformed: u32,
    /// Which of the pack's meshes, in rising order, or `None` for all.
    pub meshes: Option<&'d [u16]>,
    /// The method for vertices, or `None` for each mesh's own. A palette's follows from its format.
    pub skinning: Option<Skinning>,
    /// What is written for each mesh of a deformed character.
    pub output: DeformOutput,
    /// Whether every character, deformed or not, gets [bounds](crate::World::bounds).
    pub bounds: bool,
}

/// What is written for a mesh.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DeformOutput {
    /// Its vertices.
    Vertices(VertexLayout),
    /// The palette of its own skin, for a GPU.
    Palette(PaletteFormat),
}

impl Default for DeformOutput {
    fn default() -> Self {
        Self::Vertices(VertexLayout::default())
    }
}

impl DeformOutput {
    /// The method that a palette is for.
    #[doc(hidden)]
    pub fn skinning(self) -> Option<Skinning> {
        match self {
            Self::Vertices(_) => None,
            Self::Palette(PaletteFormat::Matrix) => Some(Skinning::Linear),
            Self::Palette(_) => Some(Skinning::DualQuaternion),
        }
    }

    /// The bytes of one vertex or joint.
    pub(super) fn stride(self) -> usize {
        match self {
            Self::Vertices(layout) => layout.stride.into(),
            Self::Palette(format) => format.size(),
        }
    }

    /// The vertices or joints of `mesh`.
    pub(super) fn count(self, mesh: &Mesh) -> usize {
        match self {
            Self::Vertices(_) => mesh.vertex_count(),
            Self::Palette(_) => mesh.skin_records().len(),
        }
    }

    /// The same with the gap after them, which lets a job start on any multiple of 8.
    pub(super) fn room(self, mesh: &Mesh) -> usize {
        self.count(mesh).next_multiple_of(if matches!(self, Self::Vertices(_)) { LANES } else { 1 })
    }
}

impl<'a> CrowdDef<'_, 'a> {
    /// The chosen meshes with their indices, if anything is done with them.
    pub(super) fn meshes(&self) -> impl Iterator<Item = (usize, Mesh<'a>)> + Clone {
        let DeformDef { max_deformed, meshes, bounds, .. } = self.deform;
        let is_chosen = move |index| {
            meshes.is_none_or(|chosen| chosen.binary_search_by_key(&index, |&it| it.into()).is_ok())
        };
        self.pack
            .meshes()
            .enumerate()
            .filter(move |&(index, _)| (max_deformed > 0 || bounds) && is_chosen(index))
    }

    /// For a batch's model matrices, and later for one mesh's palette and cloth.
    pub(super) fn deform_rows(&self) -> usize {
        let of_mesh =
            |(_, mesh)| Deformer::with_backend(mesh, Backend::PORTABLE).scratch_rows() + self.cloth_rows();
        self.meshes()
            .map(of_mesh)
            .max()
            .map_or(0, |rows| rows.max(12 * (self.pack.skeleton().joint_count() + 1)))
    }

    pub(super) fn check_deform(&self) -> Result {
        let DeformDef { max_deformed, meshes, output, bounds, .. } = self.deform;
        if max_deformed == 0 && !bounds {
            return Ok(());
        }
        let chosen = meshes.unwrap_or(&[]);
        chosen.iter().try_for_each(|&mesh| check_index("mesh", mesh.into(), self.pack.meshes().len()))?;
        if let DeformOutput::Vertices(layout) = output {
            layout.check()?;
        }
        let units: usize = self.meshes().map(|(_, mesh)| output.room(&mesh)).sum();
        let faults = [
            (!chosen.is_sorted_by(|a, b| a < b), "the meshes must be listed in rising order"),
            (self.meshes().next().is_none(), "there are no meshes to deform or to bound"),
            (max_deformed > self.capacity, "more characters are to be deformed than the crowd has"),
            (
                units.saturating_mul(max_deformed as usize) > (1 << 31) / output.stride(),
                "the deformed meshes would take more than 2 GiB",
            ),
            (
                max_deformed > 0 && self.meshes().any(|(_, mesh)| mesh.verify().is_err()),
                "the pack is corrupt: a mesh has an index out of range",
            ),
        ];
        faults.into_iter().find(|fault| fault.0).map_or(Ok(()), |fault| Err(Error::Invalid(fault.1)))
    }
}
