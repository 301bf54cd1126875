//! Deforming meshes: in a world, and on the caller's own poses.

use core::ffi::c_void;
use core::mem::MaybeUninit;

use bytemuck::CheckedBitPattern;
use sinew_runtime::{
    Bounds, DeformDef, DeformOutput, Deformer, Matrix3x4, Pack, PaletteFormat, Row, Skinning, VertexLayout,
    VertexStream,
};

use crate::boundary::{Out, Result, Tagged, choice, fail, items, items_mut, optional};
use crate::characters::{SinewCharacterId, copy_each, get_each, set_each};
use crate::error::{SinewError, SinewStatus};
use crate::ik_kernels::scratch_rows;
use crate::kernels::on_pose;
use crate::maths::{SinewMatrix3x4, optional_index};
use crate::meshes::{SinewSkinning, mesh_at};
use crate::pack::SinewPack;
use crate::pose::SinewPose;
use crate::world::SinewWorld;

/// What is written for a mesh: its vertices, or an entry for each joint of its skin, for a GPU.
#[derive(Clone, Copy, CheckedBitPattern)]
#[repr(u32)]
pub enum SinewDeformOutput {
    /// Its vertices.
    Vertices = 0,
    /// Row-major 3x4 matrices: 48 bytes each.
    Matrices = 1,
    /// Unit quaternions and their dual parts, `x y z w`: 32 bytes each. They leave out all scale.
    DualQuaternions = 2,
    /// The same, each followed by a 3x4 matrix that is blended linearly and applied first: 80 bytes each.
    ScaledDualQuaternions = 3,
}

/// What is done with meshes. A world takes it in `SinewCrowdDef`, and `sinew_deform` ignores the last four fields.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct SinewDeformDef {
    /// Set by `sinew_deform_def_init`.
    pub size: usize,
    /// Default `SINEW_DEFORM_OUTPUT_VERTICES`.
    pub output: MaybeUninit<SinewDeformOutput>,
    /// For vertices. Default `SINEW_SKINNING_AUTHORED`.
    pub skinning: MaybeUninit<SinewSkinning>,
    /// The bytes from one vertex to the next, up to 65,535. Gaps are never written. Default 24.
    pub stride: u32,
    /// Where a vertex's position lies, as three floats, or `SINEW_NONE`. Default 0.
    pub position: u32,
    /// The same for its normal. Default 12.
    pub normal: u32,
    /// The same for its tangent, as four floats, if the mesh has them. Default `SINEW_NONE`.
    pub tangent: u32,
    /// Which of the pack's meshes, in rising order, or NULL, the default, for all. They are copied.
    pub meshes: *const u16,
    /// How many `meshes` there are.
    pub mesh_count: usize,
    /// The most characters that can be deformed at once. Default 0.
    pub max_deformed: u32,
    /// Whether every character, deformed or not, gets bounds. Default false.
    pub bounds: bool,
    /// Unused.
    pub reserved: [u8; 3],
}

impl Default for SinewDeformDef {
    fn default() -> Self {
        Self {
            size: size_of::<Self>(),
            output: MaybeUninit::new(SinewDeformOutput::Vertices),
            skinning: MaybeUninit::new(SinewSkinning::Authored),
            stride: 24,
            position: 0,
            normal: 12,
            tangent: u32::MAX,
            meshes: core::ptr::null(),
            mesh_count: 0,
            max_deformed: 0,
            bounds: false,
            reserved: [0; 3],
        }
    }
}

// SAFETY: it is `repr(C)` and starts with its size.
unsafe impl Tagged for SinewDeformDef {}

impl SinewDeformDef {
    pub(crate) unsafe fn convert<'d>(pointer: *const Self, name: &str) -> Result<DeformDef<'d>> {
        let (own, mut def) = (Self::read(pointer, name)?, DeformDef::default());
        let [position, normal, tangent] = [own.position, own.normal, own.tangent].map(optional_index);
        let Ok(stride) = u16::try_from(own.stride) else {
            return fail!(ErrorInvalid, "the stride of `{name}` can't be {}", own.stride);
        };
        // An offset that is too large stays past the stride, and is refused for that.
        let [position, normal, tangent] =
            [position, normal, tangent].map(|at| at.map(|at| at.min(stride.into()) as u16));
        def.output = match choice(own.output, "output")? {
            SinewDeformOutput::Vertices => {
                DeformOutput::Vertices(VertexLayout::new(stride, position, normal, tangent))
            }
            SinewDeformOutput::Matrices => DeformOutput::Palette(PaletteFormat::Matrix),
            SinewDeformOutput::DualQuaternions => DeformOutput::Palette(PaletteFormat::DualQuaternion),
            SinewDeformOutput::ScaledDualQuaternions => {
                DeformOutput::Palette(PaletteFormat::ScaledDualQuaternion)
            }
        };
        (def.skinning, def.meshes) =
            (choice(own.skinning, "skinning")?.convert(), optional(own.meshes, own.mesh_count, "meshes")?);
        (def.max_deformed, def.bounds) = (own.max_deformed, own.bounds);
        Ok(def)
    }
}

/// Sets the defaults. `size` is `sizeof *def`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_deform_def_init(def: *mut SinewDeformDef, size: usize) -> SinewStatus {
    Tagged::init(def, size)
}

/// A box along the axes.
#[repr(C)]
#[derive(bytemuck::Zeroable)]
pub struct SinewBounds {
    /// The lowest corner.
    pub min: [f32; 3],
    /// The highest corner.
    pub max: [f32; 3],
}

impl From<Bounds> for SinewBounds {
    fn from(Bounds { min, max }: Bounds) -> Self {
        Self { min: min.into(), max: max.into() }
    }
}

/// Starts or stops writing each character's meshes in every frame. Despawning stops it too.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_set_deformed(
    world: *mut SinewWorld,
    ids: *const SinewCharacterId,
    count: usize,
    deformed: *const bool,
    error: *mut SinewError,
) -> SinewStatus {
    set_each(world, (ids, count), (deformed.cast::<u8>(), "deformed"), error, |world, id, &on| {
        Ok(world.set_deformed(id, on != 0)?)
    })
}

/// Writes the byte of the output at which each deformed character's `mesh` starts, for as long as it is deformed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_mesh_offsets(
    world: *const SinewWorld,
    ids: *const SinewCharacterId,
    count: usize,
    mesh: u32,
    offsets: *mut usize,
    error: *mut SinewError,
) -> SinewStatus {
    get_each(world, (ids, count), (offsets, "offsets"), error, |world, id| {
        Ok(world.mesh_range(id, mesh as usize)?.start)
    })
}

/// Writes the box around each character's meshes when it was last posed, in the space of its output.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_bounds(
    world: *const SinewWorld,
    ids: *const SinewCharacterId,
    count: usize,
    bounds: *mut SinewBounds,
    error: *mut SinewError,
) -> SinewStatus {
    get_each(world, (ids, count), (bounds, "bounds"), error, |world, id| Ok(world.bounds(id)?.into()))
}

/// As `sinew_world_curves`, but with the results of correctives, expressions and flipbooks, from when each
/// character was last posed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_driven_curves(
    world: *const SinewWorld,
    ids: *const SinewCharacterId,
    count: usize,
    values: *mut f32,
    values_each: usize,
    error: *mut SinewError,
) -> SinewStatus {
    copy_each(world, (ids, count), (values, values_each, "values"), error, |world, id| {
        Ok(world.driven_curves(id)?)
    })
}

/// Applies the pack's correctives, twist joints, expressions and flipbooks to a finished pose. Do so once, after IK.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_drive(
    pack: *const SinewPack,
    pose: *mut SinewPose,
    error: *mut SinewError,
) -> SinewStatus {
    on_pose(pack, pose, error, |pack, kernels, pose| Ok(kernels.drive(pack, pose)?))
}

/// Gives the bytes of scratch that `sinew_deform` needs for a mesh, on a multiple of `SINEW_POSE_ALIGNMENT`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_deform_scratch_size(
    pack: *const SinewPack,
    mesh: u32,
    size: *mut usize,
    error: *mut SinewError,
) -> SinewStatus {
    SinewPack::with(pack, error, |pack| {
        Out::new(size, "size")?.set(Deformer::new(mesh_at(pack, mesh)?).scratch_rows() * size_of::<Row>())
    })
}

pub(crate) unsafe fn model_pose<'m>(pack: &Pack, model: *const SinewMatrix3x4) -> Result<&'m [Matrix3x4]> {
    items(model.cast(), pack.skeleton().joint_count(), "model")
}

/// Writes `count` of a mesh's vertices from `first` on, which is a multiple of 8; or its whole palette. `model`
/// has a matrix for each joint of the skeleton, and `curves` a value for each curve.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_deform(
    pack: *const SinewPack,
    mesh: u32,
    def: *const SinewDeformDef,
    model: *const SinewMatrix3x4,
    curves: *const f32,
    first: u32,
    count: u32,
    output: *mut c_void,
    output_size: usize,
    scratch: *mut c_void,
    scratch_size: usize,
    error: *mut SinewError,
) -> SinewStatus {
    let origin = SinewMatrix3x4 { rows: Matrix3x4::IDENTITY.0 };
    sinew_deform_placed(
        pack,
        mesh,
        def,
        &origin,
        model,
        curves,
        first,
        count,
        output,
        output_size,
        scratch,
        scratch_size,
        error,
    )
}

/// The same, for `model` matrices that include the character's `transform`, which carries the parts that no joint does.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_deform_placed(
    pack: *const SinewPack,
    mesh: u32,
    def: *const SinewDeformDef,
    transform: *const SinewMatrix3x4,
    model: *const SinewMatrix3x4,
    curves: *const f32,
    first: u32,
    count: u32,
    output: *mut c_void,
    output_size: usize,
    scratch: *mut c_void,
    scratch_size: usize,
    error: *mut SinewError,
) -> SinewStatus {
    SinewPack::with(pack, error, |pack| {
        let (mesh, def) = (mesh_at(pack, mesh)?, SinewDeformDef::convert(def, "def")?);
        let deformer = Deformer::new(mesh).placed(items(transform, 1, "transform")?[0].into());
        let (curves, bytes) = (
            items(curves, pack.skeleton().curves().len(), "curves")?,
            items_mut(output.cast(), output_size, "output")?,
        );
        let scratch = scratch_rows(scratch, scratch_size)?;
        let skinning: Skinning = def.output.skinning().or(def.skinning).unwrap_or(mesh.skinning());
        let posed = deformer.skinning(skinning).pose(model_pose(pack, model)?, curves, scratch)?;
        Ok(match def.output {
            DeformOutput::Palette(format) => posed.write_palette(format, bytes),
            DeformOutput::Vertices(layout) => {
                let vertices = first as usize..(first as usize).saturating_add(count as usize);
                posed.write_range(vertices, &mut [VertexStream { bytes, layout }])
            }
            _ => return fail!(ErrorUnsupported, "`def.output` needs a newer release of Sinew"),
        }?)
    })
}

/// Gives a box around a mesh from its joints alone. `model` has a matrix for each joint of the skeleton.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_mesh_bounds(
    pack: *const SinewPack,
    mesh: u32,
    model: *const SinewMatrix3x4,
    bounds: *mut SinewBounds,
    error: *mut SinewError,
) -> SinewStatus {
    SinewPack::with(pack, error, |pack| {
        let found: Bounds = Deformer::new(mesh_at(pack, mesh)?).bounds(model_pose(pack, model)?)?;
        Out::new(bounds, "bounds")?.set(found.into())
    })
}
