//! A pack's spring bones, mass-spring systems, cloth, flesh and soft bodies.

use core::fmt;

use bytemuck::{Pod, Zeroable};

use super::lattice::Lattice;
use super::records::{SimulationRecord, SimulationTables};
use super::{DynamicsSections, Integrator};
use crate::mesh::{Mesh, MeshSections};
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
    /// A soft part of a character, made of tetrahedra. Its points come twice: as they are simulated, and then where the
    /// skin alone would have them.
    Flesh,
    /// A solid made of tetrahedra, which moves through the world by itself.
    SoftBody,
}

impl SimulationKind {
    pub(super) const ALL: [Self; 5] =
        [Self::Springs, Self::MassSprings, Self::Cloth, Self::Flesh, Self::SoftBody];

    /// Its name in rig files and reports.
    pub fn name(self) -> &'static str {
        match self {
            Self::Springs => "springs",
            Self::MassSprings => "mass_springs",
            Self::Cloth => "cloth",
            Self::Flesh => "flesh",
            Self::SoftBody => "soft_bodies",
        }
    }

    /// Whether it is made of tetrahedra.
    #[inline]
    pub fn has_cells(self) -> bool {
        matches!(self, Self::Flesh | Self::SoftBody)
    }
}

/// How one vertex of a mesh follows a simulation: 48 bytes.
///
/// For a cloth, its vectors are along three axes of its triangle `a, b, c`: `b - a`, `c - a`, and the points'
/// normals, blended as the position blends the points and normalized.
///
/// For a tetrahedron `a, b, c, d`, the position and the tangent are along `x = b - a`, `y = c - a` and `z = d - a`. The
/// normal is along the cross products `y × z`, `z × x` and `x × y`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct ClothVertex {
    /// From `a`.
    pub position: [f32; 3],
    /// From 0, where the vertex is only skinned, to 1, where it only follows the cloth.
    pub share: f32,
    /// It is normalized afterwards.
    pub normal: [f32; 3],
    /// Among the simulation's triangles or, if it has any, its tetrahedra.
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
    index: u32,
}

impl DynamicsSections<'_> {
    #[inline]
    pub(crate) fn simulations<'s>(
        &'s self,
        meshes: &'s MeshSections,
    ) -> impl ExactSizeIterator<Item = Simulation<'s>> + Clone {
        let all = self.simulations.iter().enumerate();
        all.map(|(index, record)| Simulation { all: self, meshes, record, index: index as u32 })
    }
}

impl<'a> Simulation<'a> {
    /// Unique in its pack.
    pub fn name(&self) -> &'a str {
        self.all.names.get(self.record.name)
    }

    /// What it stands for.
    #[inline]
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
        self.record.points.len as usize * if self.kind() == SimulationKind::Flesh { 2 } else { 1 }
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

    /// A cloth's surface, or the outside of the tetrahedra: three points each, anticlockwise from its front.
    pub fn triangles(&self) -> &'a [[u32; 3]] {
        bytemuck::cast_slice(self.tables().triangles)
    }

    /// Those of flesh or of a soft body: four points `a, b, c, d` each. At rest `b - a`, `c - a` and `d - a` are right-handed.
    pub fn tetrahedra(&self) -> &'a [[u32; 4]] {
        self.lattice().map_or(&[], |lattice| bytemuck::cast_slice(lattice.tables.tetrahedra))
    }

    /// The indices of the meshes that it moves, in rising order. A cloth has one at most.
    #[inline]
    pub fn meshes(&self) -> impl Iterator<Item = usize> + Clone + use<'a> {
        let drapes = self.lattice().map_or(&[][..], |lattice| lattice.tables.drapes);
        let own = Some(self.record.mesh).filter(|&mesh| mesh != NONE);
        own.into_iter().chain(drapes.iter().map(|drape| drape.mesh)).map(|mesh| mesh as usize)
    }

    /// The first of those.
    #[inline]
    pub fn mesh(&self) -> Option<usize> {
        self.meshes().next()
    }

    /// Whether it moves mesh number `mesh`.
    pub fn moves(&self, mesh: usize) -> bool {
        !self.padded_vertices(mesh).is_empty()
    }

    /// How each vertex of its first mesh follows it, for a GPU to do the same.
    pub fn vertices(&self) -> &'a [ClothVertex] {
        self.mesh().map_or(&[], |mesh| self.vertices_of(mesh))
    }

    /// The same for mesh number `mesh`. There are none unless it moves that mesh.
    pub fn vertices_of(&self, mesh: usize) -> &'a [ClothVertex] {
        let count = self.meshes.get(mesh).map_or(0, |mesh| mesh.vertex_count());
        self.padded_vertices(mesh).get(..count).unwrap_or_default()
    }

    fn padded_vertices(&self, mesh: usize) -> &'a [ClothVertex] {
        let Some(lattice) = self.lattice() else {
            return if self.record.mesh as usize == mesh {
                self.record.vertices.of(self.all.tables.vertices)
            } else {
                &[]
            };
        };
        let drapes = lattice.tables.drapes;
        let found = drapes.binary_search_by_key(&mesh, |drape| drape.mesh as usize);
        found.map_or(&[], |found| bytemuck::cast_slice(drapes[found].vertices.of(self.all.lattices.vertices)))
    }

    /// As [`vertices_of`](Self::vertices_of), in whole blocks.
    #[doc(hidden)]
    pub fn padded_vertices_of(&self, mesh: &Mesh) -> &'a [ClothVertex] {
        let is_same = |index: &usize| self.meshes.get(*index).is_some_and(|own| own.name() == mesh.name());
        self.meshes().find(is_same).or(self.mesh()).map_or(&[], |index| self.padded_vertices(index))
    }

    #[doc(hidden)]
    #[inline]
    pub fn lattice(&self) -> Option<Lattice<'a>> {
        let (simulation, all) = (self.record, &self.all.tables);
        let (record, tables) = self.kind().has_cells().then(|| self.all.lattices.find(self.index))??;
        let (points, anchors) = (simulation.points.of(all.points), simulation.anchors.of(all.anchors));
        Some(Lattice { record, tables, simulation, points, anchors })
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
