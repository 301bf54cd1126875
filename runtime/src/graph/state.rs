//! What one character keeps of its graph: plain words, at offsets that the graph's counts fix.
//!
//! Any bits are safe to run, so a restored snapshot can't make a frame panic.

use bytemuck::{Pod, Zeroable};
use sinew_formats::records::{GraphTables, NO_INDEX};

pub(crate) use super::progress::Readings;
use super::slot::{InputState, Slot};
use super::steering;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Header {
    /// The number of the last walk, or 0 before the first.
    pub(crate) tick: u32,
    /// How many of the character's commands are in use.
    pub(crate) command_count: u16,
    /// 1 if a seek has outdated those commands, or 0.
    pub(crate) commands_are_stale: u8,
    /// 1 if no time passed in the last segment, or 0.
    pub(crate) was_paused: u8,
}

impl Header {
    #[inline]
    pub(super) fn count_walk(&mut self) {
        self.tick = self.stamp();
    }

    /// What a walk leaves on all that it visits. Whatever it doesn't visit starts afresh when
    /// it is next needed, so leaving a branch costs nothing.
    #[inline]
    pub(crate) fn stamp(&self) -> u32 {
        self.tick.checked_add(1).unwrap_or(1)
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Clock {
    /// In steps, within one cycle.
    pub(crate) position: f64,
    /// What last became of it: one of the constants below.
    pub(crate) motion: u32,
    pub(crate) stamp: u32,
}

impl Clock {
    pub(crate) const STOOD: u32 = 0;
    pub(crate) const RAN: u32 = 1;
    pub(crate) const RAN_BACKWARD: u32 = 2;
    pub(crate) const SOUGHT: u32 = 3;

    #[inline(always)]
    pub(super) fn has_run(&self) -> bool {
        matches!(self.motion, Self::RAN | Self::RAN_BACKWARD)
    }

    pub(super) fn direction(&self) -> f64 {
        if self.motion == Self::RAN_BACKWARD { -1.0 } else { 1.0 }
    }
}

/// A state machine or a select node.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Switch {
    pub(crate) stamp: u32,
    pub(crate) current: u16,
    /// The state that is fading out, or none.
    pub(crate) previous: u16,
    /// The transition that led to `current`, or none.
    pub(crate) transition: u16,
    /// The clock of the heaviest clip: of `previous` in a frozen fade, otherwise of `current`.
    pub(crate) lead: u16,
    /// What the fade began with: the position of `lead` if it is frozen, else the weight of `current`.
    pub(crate) origin: f32,
    pub(crate) readings: Readings,
}

impl Switch {
    /// Whether its transition needs an inertialization that no walk has asked for yet. No time has passed in the
    /// state then, so the sign of that zero is free to say so.
    #[inline(always)]
    pub(crate) fn asks(&self) -> bool {
        self.readings.time.is_sign_negative()
    }

    pub(super) fn set_asks(&mut self, asks: bool) {
        self.readings.time = self.readings.time.copysign(if asks { -1.0 } else { 1.0 });
    }

    pub(crate) fn entering(state: u16) -> Self {
        Self {
            current: state,
            previous: NO_INDEX,
            transition: NO_INDEX,
            lead: NO_INDEX,
            readings: Readings::AT_ENTRY,
            ..Self::zeroed()
        }
    }
}

/// One character's words, taken apart.
pub(crate) struct State<'s> {
    pub(crate) header: &'s mut Header,
    pub(crate) clocks: &'s mut [Clock],
    pub(crate) switches: &'s mut [Switch],
    pub(crate) slots: &'s mut [Slot],
    pub(crate) inputs: &'s mut [InputState],
    /// See `steering.rs`.
    pub(crate) steering: &'s mut [u64],
    pub(crate) values: &'s mut [f32],
}

/// The same, to read.
#[derive(Clone, Copy)]
pub(crate) struct StateView<'s> {
    pub(crate) header: &'s Header,
    pub(crate) clocks: &'s [Clock],
    pub(crate) switches: &'s [Switch],
    pub(crate) slots: &'s [Slot],
    pub(crate) inputs: &'s [InputState],
    pub(crate) steering: &'s [u64],
    pub(crate) values: &'s [f32],
}

const CLOCK_WORDS: usize = size_of::<Clock>() / 8;
const SWITCH_WORDS: usize = size_of::<Switch>() / 8;
const SLOT_WORDS: usize = size_of::<Slot>() / 8;
const INPUT_WORDS: usize = size_of::<InputState>() / 8;

/// The words that a character needs.
pub(crate) fn words_needed(graph: &GraphTables) -> usize {
    1 + CLOCK_WORDS * graph.clocks.len()
        + SWITCH_WORDS * graph.switches.len()
        + SLOT_WORDS * graph.slots.len()
        + INPUT_WORDS * graph.pose_inputs.len()
        + steering::words_needed(graph)
        + usize::from(graph.record.values).div_ceil(2)
}

impl<'s> State<'s> {
    #[inline(always)]
    pub(crate) fn new(graph: &GraphTables, words: &'s mut [u64]) -> Option<Self> {
        let (header, words) = words.split_first_mut()?;
        let (clocks, words) = words.split_at_mut_checked(CLOCK_WORDS * graph.clocks.len())?;
        let (switches, words) = words.split_at_mut_checked(SWITCH_WORDS * graph.switches.len())?;
        let (slots, words) = words.split_at_mut_checked(SLOT_WORDS * graph.slots.len())?;
        let (inputs, words) = words.split_at_mut_checked(INPUT_WORDS * graph.pose_inputs.len())?;
        let (steering, values) = words.split_at_mut_checked(steering::words_needed(graph))?;
        Some(Self {
            header: bytemuck::cast_mut(header),
            clocks: bytemuck::cast_slice_mut(clocks),
            switches: bytemuck::cast_slice_mut(switches),
            slots: bytemuck::cast_slice_mut(slots),
            inputs: bytemuck::cast_slice_mut(inputs),
            steering,
            values: bytemuck::cast_slice_mut(values),
        })
    }
}

impl<'s> StateView<'s> {
    #[inline(always)]
    pub(crate) fn new(graph: &GraphTables, words: &'s [u64]) -> Option<Self> {
        let (header, words) = words.split_first()?;
        let (clocks, words) = words.split_at_checked(CLOCK_WORDS * graph.clocks.len())?;
        let (switches, words) = words.split_at_checked(SWITCH_WORDS * graph.switches.len())?;
        let (slots, words) = words.split_at_checked(SLOT_WORDS * graph.slots.len())?;
        let (inputs, words) = words.split_at_checked(INPUT_WORDS * graph.pose_inputs.len())?;
        let (steering, values) = words.split_at_checked(steering::words_needed(graph))?;
        Some(Self {
            header: bytemuck::cast_ref(header),
            clocks: bytemuck::cast_slice(clocks),
            switches: bytemuck::cast_slice(switches),
            slots: bytemuck::cast_slice(slots),
            inputs: bytemuck::cast_slice(inputs),
            steering,
            values: bytemuck::cast_slice(values),
        })
    }
}

/// Makes the state of a new character.
pub(crate) fn reset(graph: &GraphTables, words: &mut [u64]) {
    words.fill(0);
    let Some(state) = State::new(graph, words) else { return };
    for (index, parameter) in graph.parameters.iter().enumerate() {
        for at in [index, parameter.goal.into()] {
            if let Some(value) = state.values.get_mut(at) {
                *value = parameter.default;
            }
        }
    }
}
