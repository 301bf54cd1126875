//! What one character keeps of its graph: plain words, at offsets that the graph's counts fix.
//!
//! Any bits are safe to run, so a restored snapshot can't make a frame panic.

use bytemuck::{Pod, Zeroable};
use sinew_formats::records::{GraphTables, NO_INDEX};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Header {
    /// The number of the last update, or 0 before the first.
    pub(crate) tick: u32,
    /// How many of the character's commands are in use.
    pub(crate) command_count: u16,
    /// 1 if a seek has outdated those commands, or 0.
    pub(crate) commands_are_stale: u16,
}

impl Header {
    /// What an update leaves on all that it visits. Whatever it doesn't visit starts afresh when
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
    /// Where the last update found it. It is negative if a seek has placed it since.
    pub(crate) before: f32,
    pub(crate) stamp: u32,
}

impl Clock {
    pub(crate) fn after_seek(position: f64, stamp: u32) -> Self {
        Self { position, before: -1.0, stamp }
    }

    #[inline(always)]
    pub(crate) fn is_after_seek(&self) -> bool {
        self.before < 0.0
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
    /// Seconds in `current`.
    pub(crate) time: f32,
    /// Cycles played in it.
    pub(crate) progress: f32,
    pub(crate) phase: f32,
    /// Seconds to the end of the cycle.
    pub(crate) remaining: f32,
}

impl Switch {
    pub(crate) fn entering(state: u16) -> Self {
        Self {
            current: state,
            previous: NO_INDEX,
            transition: NO_INDEX,
            lead: NO_INDEX,
            remaining: f32::MAX,
            ..Self::zeroed()
        }
    }
}

/// One character's words, taken apart.
pub(crate) struct State<'s> {
    pub(crate) header: &'s mut Header,
    pub(crate) clocks: &'s mut [Clock],
    pub(crate) switches: &'s mut [Switch],
    pub(crate) values: &'s mut [f32],
}

/// The same, to read.
#[derive(Clone, Copy)]
pub(crate) struct StateView<'s> {
    pub(crate) header: &'s Header,
    pub(crate) clocks: &'s [Clock],
    pub(crate) switches: &'s [Switch],
    pub(crate) values: &'s [f32],
}

const CLOCK_WORDS: usize = size_of::<Clock>() / 8;
const SWITCH_WORDS: usize = size_of::<Switch>() / 8;

/// The words that a character needs.
pub(crate) fn words_needed(graph: &GraphTables) -> usize {
    1 + CLOCK_WORDS * graph.clocks.len()
        + SWITCH_WORDS * graph.switches.len()
        + usize::from(graph.record.values).div_ceil(2)
}

impl<'s> State<'s> {
    #[inline(always)]
    pub(crate) fn new(graph: &GraphTables, words: &'s mut [u64]) -> Option<Self> {
        let (header, words) = words.split_first_mut()?;
        let (clocks, words) = words.split_at_mut_checked(CLOCK_WORDS * graph.clocks.len())?;
        let (switches, values) = words.split_at_mut_checked(SWITCH_WORDS * graph.switches.len())?;
        Some(Self {
            header: bytemuck::cast_mut(header),
            clocks: bytemuck::cast_slice_mut(clocks),
            switches: bytemuck::cast_slice_mut(switches),
            values: bytemuck::cast_slice_mut(values),
        })
    }
}

impl<'s> StateView<'s> {
    #[inline(always)]
    pub(crate) fn new(graph: &GraphTables, words: &'s [u64]) -> Option<Self> {
        let (header, words) = words.split_first()?;
        let (clocks, words) = words.split_at_checked(CLOCK_WORDS * graph.clocks.len())?;
        let (switches, values) = words.split_at_checked(SWITCH_WORDS * graph.switches.len())?;
        Some(Self {
            header: bytemuck::cast_ref(header),
            clocks: bytemuck::cast_slice(clocks),
            switches: bytemuck::cast_slice(switches),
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
