//! A pack's spring bones, mass-spring systems and cloth.

use core::fmt;

use bytemuck::{Pod, Zeroable};

use super::records::{SimulationRecord, SimulationTables};
use super::{DynamicsSections, Integrator};
use crate::mesh::MeshSections;
use crate::section::NONE;

/// What a [`Simulation`] stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[repr(u32)]
pub enum SimulationKind {
    /// Chains of joints that trail their animation. Each has a point at its base, then one at each bone's tip.
    Springs,
    /// Points and the links between them, in the rig file's order.
    MassSprings,
    /// A surface, which may move a mesh.
    Cloth,
}

impl SimulationKind {
    pub(super) const ALL: [Self; 3] = [Self::Springs, Self::MassSprings, Self::Cloth];

    /// Its name in rig files and reports.
    pub fn name(self) -> &'static str {
        match self {
            Self::Springs => "springs",
            Self::MassSprings => "mass_springs",
            Self::Cloth => "cloth",
        }
    }
}

/// How one vertex of a mesh follows a cloth: 48 bytes.
///
/// Its vectors are along three axes of its triangle `a, b, c`: `b - a`, `c - a`, and the points'
/// normals, blended as the position blends the points and normalized.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct ClothVertex {
    /// From `a`.
    pub position: [f32; 3],
    /// From 0, where the vertex is only skinned, to 1, where it only follows the cloth.
    pub share: f32,
    /// It is normalized afterwards.
    pub normal: [f32; 3],
    /// Among the cloth's.
    pub triangle: u32,
    /// Zero if the mesh has none.
    pub tangent: [f32; 3],
    /// Zero.
    pub reserved: u32,
}

/// Point masses that step together at a fixed rate, and follow a character's pose.
#[derive(Clone, Copy)]
pub struct Simulation<'a> {
    all: &'a DynamicsSections<'a>,
    meshes: &'a MeshSections<'a>,
    record: &'a SimulationRecord,
}

impl DynamicsSections<'_> {
    #[inline]
    pub(crate) fn simulations<'s>(
        &'s self,
        meshes: &'s MeshSections,
    ) -> impl ExactSizeIterator<Item = Simulation<'s>> + Clone {
        self.simulations.iter().map(|record| Simulation { all: self, meshes, record })
    }
}

impl<'a> Simulation<'a> {
    /// Unique in its pack.
    pub fn name(&self) -> &'a str {
        self.all.names.get(self.record.name)
    }

    /// What it stands for.
    pub fn kind(&self) -> SimulationKind {
        SimulationKind::ALL.get(self.record.kind as usize).copied().unwrap_or(SimulationKind::Springs)
    }

    /// How it takes a step.
    #[inline]
    pub fn integrator(&self) -> Integrator {
        Integrator::from_number(self.record.integrator).unwrap_or(Integrator::Xpbd)
    }

    /// Its steps a second.
    pub fn rate(&self) -> f32 {
        self.record.rate
    }

    /// How many points it has.
    #[inline]
    pub fn point_count(&self) -> usize {
        self.record.points.len as usize
    }

    /// The points that follow the animation exactly.
    pub fn pins(&self) -> impl Iterator<Item = usize> + use<'a> {
        let points = self.tables().points.iter().enumerate();
        points.filter_map(|(index, point)| (point.lightness == 0.0).then_some(index))
    }

    /// The two points of each bone and each link, with the length of a link at rest.
    pub fn links(&self) -> impl Iterator<Item = ([usize; 2], Option<f32>)> + use<'a> {
        let SimulationTables { bones, links, .. } = self.tables();
        let bones =
            bones.iter().map(|bone| ([(bone.point as usize).wrapping_sub(1), bone.point as usize], None));
        bones.chain(links.iter().map(|link| (link.points.map(usize::from), Some(link.length))))
    }

    /// Those of the pack's colliders that it meets.
    pub fn colliders(&self) -> &'a [u32] {
        bytemuck::cast_slice(self.tables().obstacles)
    }

    /// A cloth's surface: three points each, anticlockwise from its front.
    pub fn triangles(&self) -> &'a [[u32; 3]] {
        bytemuck::cast_slice(self.tables().triangles)
    }

    /// The index of the mesh that it moves.
    #[inline]
    pub fn mesh(&self) -> Option<usize> {
        (self.record.mesh != NONE).then_some(self.record.mesh as usize)
    }

    /// How each vertex of that mesh follows it, for a GPU to do the same.
    pub fn vertices(&self) -> &'a [ClothVertex] {
        let count = self.mesh().and_then(|mesh| self.meshes.get(mesh)).map_or(0, |mesh| mesh.vertex_count());
        self.tables().vertices.get(..count).unwrap_or_default()
    }

    #[doc(hidden)]
    #[inline]
    pub fn record(&self) -> &'a SimulationRecord {
        self.record
    }

    #[doc(hidden)]
    pub fn tables(&self) -> SimulationTables<'a> {
        let (record, all) = (self.record, &self.all.tables);
        SimulationTables {
            points: record.points.of(all.points),
            anchors: record.anchors.of(all.anchors),
            links: record.links.of(all.links),
            bones: record.bones.of(all.bones),
            obstacles: record.obstacles.of(all.obstacles),
            triangles: record.triangles.of(all.triangles),
            vertices: record.vertices.of(all.vertices),
            point_order: record.points.of(all.point_order),
            link_runs: record.links.of(all.link_runs),
            own_spaces: record.points.of(all.own_spaces),
        }
    }
}

impl fmt::Debug for Simulation<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Simulation").field(&self.name()).finish()
    }
}
