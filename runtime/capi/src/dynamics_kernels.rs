//! A pack's secondary motion on the caller's poses. A world runs the same code, and gives the same bits.

use core::ffi::c_void;

use sinew_formats::records::LANES;
use sinew_runtime::{
    DeformOutput, Deformer, Dynamics, DynamicsCharacter, DynamicsKernels, Error, Matrix3x4, Mesh, Pack, Row,
    Simulation, VertexStream,
};

use crate::boundary::{Out, Result, TaggedList, fail, items, items_mut, optional, with_list};
use crate::contents::{fill, nth};
use crate::deform::{SinewDeformDef, model_pose};
use crate::dynamics::{SinewDynamics, simulated};
use crate::error::{SinewError, SinewStatus};
use crate::ik_kernels::scratch_rows;
use crate::maths::SinewMatrix3x4;
use crate::meshes::mesh_at;
use crate::pack::SinewPack;
use crate::pose::{SinewPose, pose_mut};

/// Gives the bytes of one character's state, and of the scratch that the kernels of secondary motion need.
/// Both lie on a multiple of `SINEW_POSE_ALIGNMENT`. A state is plain data, and zeros start afresh.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_dynamics_sizes(
    pack: *const SinewPack,
    state_size: *mut usize,
    scratch_size: *mut usize,
    error: *mut SinewError,
) -> SinewStatus {
    SinewPack::with(pack, error, |pack| {
        let (state, scratch) = (Out::new(state_size, "state_size")?, Out::new(scratch_size, "scratch_size")?);
        let kernels = DynamicsKernels::new(pack);
        let draping = pack.meshes().enumerate().filter_map(|(index, mesh)| {
            let points = pack.simulations().filter(|it| it.moves(index)).map(|it| it.point_count());
            Some(Deformer::new(mesh).scratch_rows() + points.reduce(|a, b| a + b)?)
        });
        state.set(kernels.state_rows() * size_of::<Row>())?;
        scratch.set(draping.fold(kernels.scratch_rows(), usize::max) * size_of::<Row>())
    })
}

/// Moves the simulations of `count` characters on by `seconds`, and turns the spring bones of their poses, which
/// differ; eight cost little more than one. Their states follow one another in `states`. `transforms`,
/// `dynamics` and `teleported` each have one item for each, or are NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_dynamics_update(
    pack: *const SinewPack,
    seconds: f64,
    poses: *const *mut SinewPose,
    count: usize,
    transforms: *const SinewMatrix3x4,
    dynamics: *const SinewDynamics,
    teleported: *const bool,
    states: *mut c_void,
    states_size: usize,
    scratch: *mut c_void,
    scratch_size: usize,
    error: *mut SinewError,
) -> SinewStatus {
    SinewPack::with(pack, error, |pack| {
        let (kernels, poses) = (DynamicsKernels::new(pack), items(poses, count, "poses")?);
        let transforms = optional(transforms.cast::<Matrix3x4>(), count, "transforms")?.unwrap_or_default();
        let teleported = optional(teleported.cast::<u8>(), count, "teleported")?.unwrap_or_default();
        let given =
            (!dynamics.is_null()).then(|| TaggedList::new(dynamics, count, "dynamics")).transpose()?;
        let mut states: &mut [Row] = items_mut(states.cast(), states_size / size_of::<Row>(), "states")?;
        let (scratch, rows) = (scratch_rows(scratch, scratch_size)?, kernels.state_rows());
        if states.len() < count.saturating_mul(rows) {
            let needed = count.saturating_mul(rows * size_of::<Row>());
            return Err(Error::ShortBuffer { buffer: "state", needed, given: states_size }.into());
        }
        let dynamics_of =
            |index| given.map_or(Ok(SinewDynamics::default()), |it| it.get(index)).map(Dynamics::from);
        // Before any is moved, so that a refusal changes nothing.
        for (index, &pose) in poses.iter().enumerate() {
            if poses[index - index % LANES..index].contains(&pose) {
                return fail!(ErrorInvalid, "item {index} of `poses` repeats an earlier one");
            }
            pose_mut(pack, pose, "poses")?;
            dynamics_of(index)?.check()?;
            if transforms.get(index).is_some_and(|it| !it.is_finite()) {
                return Err(Error::NotFinite("transform").into());
            }
        }
        for (first, batch) in (0..).step_by(LANES).zip(poses.chunks(LANES)) {
            with_list(
                "poses",
                batch.len(),
                |lane| pose_mut(pack, batch[lane], "poses"),
                |poses| {
                    let mut poses = poses.iter_mut();
                    let character = |lane: usize| {
                        let (pose, index) = (poses.next().expect("one for each of the batch"), first + lane);
                        let mut character =
                            DynamicsCharacter::new(pose, states.split_off_mut(..rows).unwrap_or_default());
                        character.transform = transforms.get(index).copied().unwrap_or(character.transform);
                        character.dynamics = dynamics_of(index)?;
                        character.teleported = teleported.get(index).is_some_and(|&it| it != 0);
                        Ok(character)
                    };
                    with_list("poses", batch.len(), character, |batch| {
                        Ok(kernels.update(seconds, batch, scratch)?)
                    })
                },
            )?;
        }
        Ok(())
    })
}

/// Writes the points of one simulation in one character's state, as three floats each, in model space. It fails
/// if the last update didn't simulate the character.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_dynamics_points(
    pack: *const SinewPack,
    state: *const c_void,
    state_size: usize,
    simulation: u32,
    points: *mut f32,
    floats: usize,
    error: *mut SinewError,
) -> SinewStatus {
    SinewPack::with(pack, error, |pack| {
        let state = items(state.cast(), state_size / size_of::<Row>(), "state")?;
        let found = simulated(DynamicsKernels::new(pack).points(state, simulation as usize)?)?;
        fill(points, floats, "points", found.iter().copied())
    })
}

/// As `sinew_deform`, for all vertices of the mesh of a cloth, which has `points`. They and `model` are in model space.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_deform_cloth(
    pack: *const SinewPack,
    simulation: u32,
    def: *const SinewDeformDef,
    model: *const SinewMatrix3x4,
    curves: *const f32,
    points: *const f32,
    output: *mut c_void,
    output_size: usize,
    scratch: *mut c_void,
    scratch_size: usize,
    error: *mut SinewError,
) -> SinewStatus {
    SinewPack::with(pack, error, |pack| {
        let cloth = nth(pack.simulations(), simulation, "simulation")?;
        let Some(mesh) = cloth.mesh().and_then(|it| pack.mesh(it)) else {
            return fail!(ErrorInvalid, "the simulation has no mesh");
        };
        let (output, scratch) =
            (items_mut(output.cast(), output_size, "output")?, scratch_rows(scratch, scratch_size)?);
        drape(pack, mesh, def, (model, curves), core::iter::once((cloth, points)), output, scratch)
    })
}

/// The same for any `mesh`, which several simulations may move. `points` has a pointer for each simulation of the pack, which
/// is NULL for one that isn't to move it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_deform_simulated(
    pack: *const SinewPack,
    mesh: u32,
    def: *const SinewDeformDef,
    model: *const SinewMatrix3x4,
    curves: *const f32,
    points: *const *const f32,
    output: *mut c_void,
    output_size: usize,
    scratch: *mut c_void,
    scratch_size: usize,
    error: *mut SinewError,
) -> SinewStatus {
    SinewPack::with(pack, error, |pack| {
        let all = pack.simulations().zip(items(points, pack.simulations().len(), "points")?.iter().copied());
        let simulated =
            all.filter(|(simulation, points)| !points.is_null() && simulation.moves(mesh as usize));
        let (output, scratch) =
            (items_mut(output.cast(), output_size, "output")?, scratch_rows(scratch, scratch_size)?);
        drape(pack, mesh_at(pack, mesh)?, def, (model, curves), simulated, output, scratch)
    })
}

/// # Safety
/// The pointers are as `sinew_deform_cloth` takes them.
unsafe fn drape<'a>(
    pack: &Pack,
    mesh: Mesh<'a>,
    def: *const SinewDeformDef,
    (model, curves): (*const SinewMatrix3x4, *const f32),
    simulated: impl Iterator<Item = (Simulation<'a>, *const f32)>,
    bytes: &mut [u8],
    mut scratch: &'a mut [Row],
) -> Result {
    let def = SinewDeformDef::convert(def, "def")?;
    let DeformOutput::Vertices(layout) = def.output else {
        return fail!(ErrorInvalid, "`def` asks for no vertices");
    };
    let mut take = |rows: usize| scratch.split_off_mut(..rows).unwrap_or_default();
    let deformer = Deformer::new(mesh).skinning(def.skinning.unwrap_or(mesh.skinning()));
    let curves = items(curves, pack.skeleton().curves().len(), "curves")?;
    let mut posed = deformer.pose(model_pose(pack, model)?, curves, take(deformer.scratch_rows()))?;
    for (simulation, points) in simulated {
        let points = items(points.cast(), simulation.point_count(), "points")?;
        posed = posed.draped(simulation, points, Matrix3x4::IDENTITY, take(points.len()))?;
    }
    Ok(posed.write(&mut [VertexStream { bytes, layout }])?)
}
