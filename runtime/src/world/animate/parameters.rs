//! Setting a graph's parameters: one, one for many characters, or many for many.

use sinew_formats::ParameterKind;
use sinew_formats::records::{GraphTables, ParameterRecord};
use sinew_lanes::Invariant;

use crate::error::{Error, ParameterFault, Result, ShortName, check_index, check_size};
use crate::graph::parameters::stored;
use crate::graph::state::{State, StateView};
use crate::world::core::Place;
use crate::world::{Change, CharacterId, World};

/// The value of a parameter.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Value {
    /// For a float.
    Float(f32),
    /// For an int, within ±2^24, or for a float.
    Int(i32),
    /// For a bool, or to set or clear a trigger.
    Bool(bool),
}

impl From<f32> for Value {
    fn from(value: f32) -> Self {
        Self::Float(value)
    }
}

impl From<i32> for Value {
    fn from(value: i32) -> Self {
        Self::Int(value)
    }
}

impl From<bool> for Value {
    fn from(value: bool) -> Self {
        Self::Bool(value)
    }
}

/// Where one parameter lies in the caller's own struct. By the parameter's kind it is an `f32`, an
/// `i32` or a one-byte bool, at any alignment. A trigger that is false is left as it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub struct ControlField {
    /// The parameter's index.
    pub parameter: u32,
    /// In bytes from the start of the struct.
    pub offset: u32,
}

impl Value {
    /// The float that stands for it in `parameter`.
    #[inline]
    fn number(self, parameter: &ParameterRecord) -> core::result::Result<f32, ParameterFault> {
        match (self, parameter.kind()) {
            (Self::Float(value), ParameterKind::Float) => {
                if value.is_finite() {
                    Ok(value)
                } else {
                    Err(ParameterFault::NotFinite)
                }
            }
            (Self::Int(value), ParameterKind::Int) if value.unsigned_abs() > 1 << 24 => {
                Err(ParameterFault::TooLarge)
            }
            (Self::Int(value), ParameterKind::Int | ParameterKind::Float) => Ok(value as f32),
            (Self::Bool(value), ParameterKind::Bool | ParameterKind::Trigger) => {
                Ok(stored(parameter, value.into()))
            }
            (_, kind) => Err(ParameterFault::OtherKind(kind)),
        }
    }
}

impl<'a> World<'a> {
    /// Sets one parameter, by the index that [`Graph::find_parameter`](crate::Graph::find_parameter)
    /// gives. A smoothed one moves toward the value, except before the character's first advance.
    /// # Errors
    /// If `id` is stale, its crowd runs no graph, there is no such parameter, or the value is of another kind or
    /// isn't finite.
    pub fn set_parameter(&mut self, id: CharacterId, parameter: usize, value: impl Into<Value>) -> Result {
        self.set_parameters(&[id], parameter, &[value.into()])
    }

    /// Sets one parameter of many characters: to a value each, or all to one.
    /// # Errors
    /// As [`set_parameter`](Self::set_parameter), or if there is neither one value nor one for each. Then none is
    /// set.
    pub fn set_parameters<V: Copy + Into<Value>>(
        &mut self,
        ids: &[CharacterId],
        parameter: usize,
        values: &[V],
    ) -> Result {
        if values.len() != ids.len() && values.len() != 1 {
            return Err(Error::Invalid("there must be one value, or one for each character"));
        }
        self.assign(ids, 1, |graph, character, _| {
            Ok(Some((parameter_of(graph, parameter)?, values[character.min(values.len() - 1)].into())))
        })
    }

    /// Sets several parameters of many characters from an array of the caller's structs, which lie
    /// `stride` bytes apart in `controls`. With a stride of 0, all characters share one.
    /// # Errors
    /// As [`set_parameter`](Self::set_parameter), or if `controls` is too short. Then none is set.
    pub fn set_controls(
        &mut self,
        ids: &[CharacterId],
        fields: &[ControlField],
        controls: &[u8],
        stride: usize,
    ) -> Result {
        self.assign(ids, fields.len(), |graph, character, field| {
            let record = parameter_of(graph, fields[field].parameter as usize)?;
            let at = character.saturating_mul(stride).saturating_add(fields[field].offset as usize);
            let value = match record.kind() {
                ParameterKind::Float => Value::Float(f32::from_ne_bytes(read(controls, at)?)),
                ParameterKind::Int => Value::Int(i32::from_ne_bytes(read(controls, at)?)),
                ParameterKind::Trigger if read(controls, at)? == [0] => return Ok(None),
                _ => Value::Bool(read(controls, at)? != [0]),
            };
            Ok(Some((record, value)))
        })
    }

    /// A parameter as the graph sees it, after smoothing.
    /// # Errors
    /// If `id` is stale, its crowd runs no graph, or there is no such parameter.
    pub fn parameter(&self, id: CharacterId, parameter: usize) -> Result<Value> {
        let (graph, state) = self.graph_state(self.core.place(id)?)?;
        let kind = parameter_of(graph, parameter)?.kind();
        let value =
            state.values.get(parameter).copied().because("a state starts with a value for each parameter");
        Ok(match kind {
            ParameterKind::Float => Value::Float(value),
            ParameterKind::Int => Value::Int(value as i32),
            _ => Value::Bool(value != 0.0),
        })
    }

    /// Checks everything, and only then writes. `setting` gives a character's field as a parameter and a value.
    #[inline]
    fn assign(
        &mut self,
        ids: &[CharacterId],
        fields: usize,
        setting: impl Fn(&GraphTables<'a>, usize, usize) -> Result<Option<(&'a ParameterRecord, Value)>>,
    ) -> Result {
        for (character, &id) in ids.iter().enumerate() {
            let graph = self.features.animation.crowds[self.core.place(id)?.crowd].graph.ok_or(NO_GRAPH)?;
            for field in 0..fields {
                let Some((record, value)) = setting(graph, character, field)? else { continue };
                value.number(record).map_err(|fault| self.refusal(id, record, fault))?;
            }
        }
        for (character, &id) in ids.iter().enumerate() {
            self.recorder.note(id.place(), Change::PARAMETERS);
            let (graph, state) = self.graph_state_mut(id.place())?;
            for field in 0..fields {
                let Some((record, value)) = setting(graph, character, field)? else { continue };
                if let (Some(place), Ok(number)) =
                    (state.values.get_mut(usize::from(record.goal)), value.number(record))
                {
                    *place = number;
                }
            }
        }
        Ok(())
    }

    #[cold]
    fn refusal(&self, id: CharacterId, record: &ParameterRecord, fault: ParameterFault) -> Error {
        let name = self.core.crowds[id.crowd()].source.graph().map_or("", |graph| graph.text(record.name));
        Error::Parameter { name: ShortName::new(name), fault }
    }

    #[inline]
    pub(in crate::world) fn graph_state(&self, place: Place) -> Result<(&'a GraphTables<'a>, StateView<'_>)> {
        let graph = self.features.animation.crowds[place.crowd].graph.ok_or(NO_GRAPH)?;
        Ok((graph, StateView::new(graph, self.features.animation.states.row(place)).ok_or(NO_GRAPH)?))
    }

    #[inline]
    pub(in crate::world) fn graph_state_mut(
        &mut self,
        place: Place,
    ) -> Result<(&'a GraphTables<'a>, State<'_>)> {
        let graph = self.features.animation.crowds[place.crowd].graph.ok_or(NO_GRAPH)?;
        Ok((graph, State::new(graph, self.features.animation.states.row_mut(place)).ok_or(NO_GRAPH)?))
    }
}

const NO_GRAPH: Error = Error::Invalid("the character's crowd doesn't run a graph");

#[inline]
fn parameter_of<'g>(graph: &GraphTables<'g>, index: usize) -> Result<&'g ParameterRecord> {
    check_index("parameter", index, graph.parameters.len())?;
    Ok(&graph.parameters[index])
}

#[inline]
fn read<const N: usize>(controls: &[u8], at: usize) -> Result<[u8; N]> {
    check_size("controls", at.saturating_add(N), controls.len())?;
    Ok(bytemuck::pod_read_unaligned(&controls[at..at + N]))
}
