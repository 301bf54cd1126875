//! A graph's parameters.

use core::ffi::c_void;

use sinew_runtime::{ControlField, Graph, Pack, ParameterKind, Value};

use crate::boundary::{Out, Result, each, fail, items, same_layout};
use crate::characters::{SinewCharacterId, characters, get_each, set_each};
use crate::contents::nth;
use crate::error::{SinewError, SinewStatus};
use crate::pack::SinewPack;
use crate::world::SinewWorld;

pub(crate) fn with_graph(pack: &Pack, body: impl FnOnce(&Graph) -> Result) -> Result {
    match pack.graph() {
        Some(graph) => body(graph),
        None => fail!(ErrorInvalid, "the pack has no graph"),
    }
}

/// What a parameter holds.
#[repr(u32)]
pub enum SinewParameterKind {
    /// Any finite number.
    Float = 0,
    /// A whole number within 2^24 of 0.
    Int = 1,
    /// True or false.
    Bool = 2,
    /// A bool that clears itself after the next advance, or after its hold time.
    Trigger = 3,
}

/// One parameter of a graph.
#[repr(C)]
pub struct SinewParameterInfo {
    /// What it holds.
    pub kind: SinewParameterKind,
    /// What a character starts with.
    pub initial: f32,
    /// The values that it is expected to take, for tools. Others are accepted too.
    pub range: [f32; 2],
}

/// Describes a parameter.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_parameter_info(
    pack: *const SinewPack,
    parameter: u32,
    info: *mut SinewParameterInfo,
    info_size: usize,
    error: *mut SinewError,
) -> SinewStatus {
    SinewPack::with(pack, error, |pack| {
        with_graph(pack, |graph| {
            let found = nth(graph.parameters(), parameter, "parameter")?;
            let kind = match found.kind {
                ParameterKind::Int => SinewParameterKind::Int,
                ParameterKind::Bool => SinewParameterKind::Bool,
                ParameterKind::Trigger => SinewParameterKind::Trigger,
                _ => SinewParameterKind::Float,
            };
            Out::sized(info, info_size, "info")?.set(SinewParameterInfo {
                kind,
                initial: found.default,
                range: found.range,
            })
        })
    })
}

#[inline]
unsafe fn set_values<V: Copy + Into<Value>>(
    world: *mut SinewWorld,
    ids: (*const SinewCharacterId, usize),
    parameter: u32,
    values: *const V,
    error: *mut SinewError,
) -> SinewStatus {
    set_each(world, ids, (values, "values"), error, |world, id, &value| {
        Ok(world.set_parameter(id, parameter as usize, value)?)
    })
}

/// Sets a float parameter of each character. A smoothed one moves toward the value, except before the
/// character's first advance.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_set_floats(
    world: *mut SinewWorld,
    ids: *const SinewCharacterId,
    count: usize,
    parameter: u32,
    values: *const f32,
    error: *mut SinewError,
) -> SinewStatus {
    set_values(world, (ids, count), parameter, values, error)
}

/// Sets an int parameter of each character.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_set_ints(
    world: *mut SinewWorld,
    ids: *const SinewCharacterId,
    count: usize,
    parameter: u32,
    values: *const i32,
    error: *mut SinewError,
) -> SinewStatus {
    set_values(world, (ids, count), parameter, values, error)
}

/// Sets a bool parameter of each character, or sets or clears a trigger.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_set_bools(
    world: *mut SinewWorld,
    ids: *const SinewCharacterId,
    count: usize,
    parameter: u32,
    values: *const bool,
    error: *mut SinewError,
) -> SinewStatus {
    set_values(world, (ids, count), parameter, values, error)
}

/// Sets a trigger of all these characters.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_trigger(
    world: *mut SinewWorld,
    ids: *const SinewCharacterId,
    count: usize,
    parameter: u32,
    error: *mut SinewError,
) -> SinewStatus {
    SinewWorld::write(world, error, |world| {
        each(characters(ids, count)?, |&id| Ok(world.set_parameter(id, parameter as usize, true)?))
    })
}

/// Where one parameter lies in a struct of your own. By its kind it is a `float`, an `int32_t` or a `bool`.
/// A trigger that is false is left as it is.
#[repr(C)]
pub struct SinewControlField {
    /// The parameter's index.
    pub parameter: u32,
    /// Its `offsetof`.
    pub offset: u32,
}

same_layout!(SinewControlField, ControlField: parameter, offset);

/// Sets several parameters of each character from `controls`, an array of your own structs of
/// `control_size` bytes each.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_set_controls(
    world: *mut SinewWorld,
    ids: *const SinewCharacterId,
    count: usize,
    fields: *const SinewControlField,
    field_count: usize,
    controls: *const c_void,
    control_size: usize,
    error: *mut SinewError,
) -> SinewStatus {
    SinewWorld::write(world, error, |world| {
        let (ids, fields) = (characters(ids, count)?, items(fields.cast(), field_count, "fields")?);
        let controls = items(controls.cast(), count.saturating_mul(control_size), "controls")?;
        each(ids.iter().enumerate(), |(index, &id)| {
            Ok(world.set_controls(&[id], fields, &controls[index * control_size..][..control_size], 0)?)
        })
    })
}

/// Writes a parameter of each character as the graph sees it, after smoothing. A bool is 0 or 1.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_world_parameters(
    world: *const SinewWorld,
    ids: *const SinewCharacterId,
    count: usize,
    parameter: u32,
    values: *mut f32,
    error: *mut SinewError,
) -> SinewStatus {
    get_each(world, (ids, count), (values, "values"), error, |world, id| {
        Ok(match world.parameter(id, parameter as usize)? {
            Value::Float(value) => value,
            Value::Int(value) => value as f32,
            value => (value == Value::Bool(true)).into(),
        })
    })
}
