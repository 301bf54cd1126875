//! A pack's colliders, spring bones, mass-spring systems and cloth.

use sinew_runtime::{ClothVertex, ColliderShape, SimulationKind};

use crate::boundary::{Out, same_layout};
use crate::contents::{fill, nth};
use crate::error::{SinewError, SinewStatus};
use crate::maths::index_or_none;
use crate::meshes::{mesh_at, start};
use crate::pack::SinewPack;

/// The form of a collider.
#[repr(u32)]
pub enum SinewColliderShape {
    /// Both ends are its centre.
    Sphere = 0,
    /// All within its radius of the line between its ends.
    Capsule = 1,
    /// All behind the first end, as seen from the second.
    Plane = 2,
}

/// Something that springs, cloth and particles stay out of.
#[repr(C)]
pub struct SinewCollider {
    /// The joint that carries it, or `SINEW_NONE` for model space.
    pub joint: u32,
    /// Says what the ends are.
    pub shape: SinewColliderShape,
    /// In the joint's space.
    pub ends: [[f32; 3]; 2],
    /// In the joint's space. 0 for a plane.
    pub radius: f32,
}

/// Writes every collider, in the order of `SINEW_NAME_COLLIDER`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_pack_colliders(
    pack: *const SinewPack,
    colliders: *mut SinewCollider,
    capacity: usize,
    error: *mut SinewError,
) -> SinewStatus {
    SinewPack::with(pack, error, |pack| {
        let all = pack.colliders().map(|collider| SinewCollider {
            joint: index_or_none(collider.joint),
            shape: match collider.shape {
                ColliderShape::Sphere => SinewColliderShape::Sphere,
                ColliderShape::Capsule => SinewColliderShape::Capsule,
                _ => SinewColliderShape::Plane,
            },
            ends: collider.ends,
            radius: collider.radius,
        });
        fill(colliders, capacity, "colliders", all)
    })
}

/// What a simulation stands for.
#[repr(u32)]
pub enum SinewSimulationKind {
    /// Chains of joints that trail their animation. Each has a point at its base, then one at each bone's tip.
    Springs = 0,
    /// Points and the links between them, in the rig file's order.
    MassSprings = 1,
    /// A surface, which may move a mesh.
    Cloth = 2,
    /// A soft part of a character, made of tetrahedra. Its points come twice: as they are simulated, and then where the skin
    /// alone would have them.
    Flesh = 3,
    /// A solid made of tetrahedra, which moves through the world by itself.
    SoftBody = 4,
}

/// How one vertex of a mesh follows a simulation. For a cloth, its vectors are along three axes of its triangle `a, b, c`:
/// `b - a`, `c - a`, and the points' normals, blended as the position blends the points and normalized.
///
/// For a tetrahedron `a, b, c, d`, the position and the tangent are along `x = b - a`, `y = c - a` and `z = d - a`. The
/// normal is along `cross(y, z)`, `cross(z, x)` and `cross(x, y)`.
#[repr(C)]
pub struct SinewClothVertex {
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
same_layout!(SinewClothVertex, ClothVertex: position, share, normal, triangle, tangent);

/// One simulation. The arrays lie in the pack, and an absent one is NULL.
#[repr(C)]
pub struct SinewSimulationInfo {
    /// Three points for each triangle of a cloth, or of the outside of the tetrahedra, anticlockwise from its front.
    pub triangles: *const u32,
    /// One for each vertex of its first mesh, for a GPU.
    pub vertices: *const SinewClothVertex,
    /// What it stands for.
    pub kind: SinewSimulationKind,
    /// How many points it has.
    pub point_count: u32,
    /// How many triangles it has.
    pub triangle_count: u32,
    /// The first mesh that it moves, or `SINEW_NONE`.
    pub mesh: u32,
    /// Its steps a second.
    pub rate: f32,
    /// How many tetrahedra it has.
    pub tetrahedron_count: u64,
    /// Four points for each.
    pub tetrahedra: *const u32,
}

/// Describes a simulation. `simulation` is an index of `SINEW_NAME_SIMULATION`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_simulation_info(
    pack: *const SinewPack,
    simulation: u32,
    info: *mut SinewSimulationInfo,
    info_size: usize,
    error: *mut SinewError,
) -> SinewStatus {
    SinewPack::with(pack, error, |pack| {
        let simulation = nth(pack.simulations(), simulation, "simulation")?;
        Out::sized(info, info_size, "info")?.set(SinewSimulationInfo {
            triangles: start(simulation.triangles()),
            vertices: start(simulation.vertices()),
            kind: match simulation.kind() {
                SimulationKind::Springs => SinewSimulationKind::Springs,
                SimulationKind::Cloth => SinewSimulationKind::Cloth,
                SimulationKind::Flesh => SinewSimulationKind::Flesh,
                SimulationKind::SoftBody => SinewSimulationKind::SoftBody,
                _ => SinewSimulationKind::MassSprings,
            },
            point_count: simulation.point_count() as u32,
            triangle_count: simulation.triangles().len() as u32,
            mesh: index_or_none(simulation.mesh()),
            rate: simulation.rate(),
            tetrahedron_count: simulation.tetrahedra().len() as u64,
            tetrahedra: start(simulation.tetrahedra()),
        })
    })
}

/// Gives how each vertex of `mesh` follows a simulation, for a GPU, or NULL if the simulation doesn't move that mesh.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_simulation_vertices(
    pack: *const SinewPack,
    simulation: u32,
    mesh: u32,
    vertices: *mut *const SinewClothVertex,
    error: *mut SinewError,
) -> SinewStatus {
    SinewPack::with(pack, error, |pack| {
        let (simulation, _) = (nth(pack.simulations(), simulation, "simulation")?, mesh_at(pack, mesh)?);
        Out::new(vertices, "vertices")?.set(start(simulation.vertices_of(mesh as usize)))
    })
}
