//! Reading version 1 of the animation's block, which release 0.1 wrote.

use bytemuck::{Pod, Zeroable, cast_slice_mut, pod_read_unaligned};
use sinew_formats::Row;
use sinew_formats::records::{NO_MASK, NONE, Part};

use super::transitions::Transition;
use super::{Animation, RootMotionMode};
use crate::error::Result;
use crate::graph::Request;
use crate::graph::branch::Branch;
use crate::graph::history::Change;
use crate::graph::state::{Clock, Header, Readings, State, Switch};
use crate::pose::command::Command;
use crate::pose::{inertialize, momentum};
use crate::world::core::{DAMAGED, Place, Reader};
use crate::world::feature::Feature;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct OldClock {
    position: f64,
    /// Where the last update found it.
    before: f32,
    stamp: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct OldSwitch {
    stamp: u32,
    /// The current and the previous state, the transition and the leading clock.
    indices: [u16; 4],
    origin: f32,
    /// Time, progress, phase and remaining.
    readings: [f32; 4],
}

/// A character had one, on its final pose. It started when a pose was next wanted.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct OldTransition {
    elapsed: f32,
    duration: f32,
    /// The seconds that the kept commands last moved by.
    step: f32,
    /// The duration of the transition that had yet to start, or 0, and the seconds since it was asked for.
    pending: f32,
    waited: f32,
    pending_step: f32,
    rows: u16,
    pending_durations: u8,
    reserved: u8,
}

impl Animation<'_> {
    /// The bytes in each of the block's eight columns.
    pub(crate) fn version_1_sizes(&self, crowd: usize) -> [usize; 8] {
        let (options, inertializes) = (&self.crowds[crowd], usize::from(self.transition_capacity(crowd) > 0));
        let kept = self.commands.row_size(crowd) / size_of::<Command>();
        let commands = options.graph.map_or(kept, |graph| graph.record.commands.into());
        let switches = options.graph.map_or(0, |graph| graph.switches.len());
        // No events were reported by default.
        let events = if options.has_automatic_events { 0 } else { self.events.row_size(crowd) };
        let curves =
            Part { curve_rows: (self.curves.row_size(crowd) / size_of::<Row>()) as u16, ..Part::default() };
        let smoothing =
            if curves.rows() > 0 { curves.rows() + 1 + inertialize::rows_needed(curves) } else { 0 };
        [
            self.states.row_size(crowd) - switches * (size_of::<Switch>() - size_of::<OldSwitch>()),
            commands * size_of::<Command>(),
            inertializes * commands * size_of::<[u16; 2]>(),
            inertializes * size_of::<OldTransition>(),
            usize::from(options.root_motion != RootMotionMode::Off) * size_of::<[f32; 4]>(),
            events.min(size_of::<u32>()),
            events,
            (curves.rows() + inertializes * smoothing) * size_of::<Row>(),
        ]
    }

    pub(super) fn restore_version_1(&mut self, place: Place, from: &mut Reader) -> Result {
        let mut columns = [&[][..]; 8];
        for (column, size) in columns.iter_mut().zip(self.version_1_sizes(place.crowd)) {
            *column = from.bytes(size)?;
        }
        let [state, commands, changes, transition, root_motion, event_count, events, curves] = columns;
        let old = Reader::new(transition, 1).take().unwrap_or(OldTransition::zeroed());
        let rows = Some(from.take::<u32>()?).filter(|&rows| rows != NONE).unwrap_or(0);
        let offsets = from.bytes((rows as usize).saturating_mul(size_of::<Row>()))?;
        if !from.is_trial {
            self.reset(place);
            self.read_old_state(place, &mut Reader::new(state, 1))?;
            copy_start(self.commands.row_mut(place), commands);
            copy_start(self.root_motions.row_mut(place), root_motion);
            copy_start(self.event_counts.row_mut(place), event_count);
            copy_start(self.events.row_mut(place), events);
            copy_start(self.curves.row_mut(place), curves);
            let halves = changes.chunks_exact(size_of::<[u16; 2]>()).map(pod_read_unaligned);
            for (change, halves) in
                self.changes.row_mut(place).iter_mut().zip(halves.chain(core::iter::repeat([0; 2])))
            {
                *change = Change::of_step(halves, old.step);
            }
            if old.pending > old.waited {
                self.wishes
                    .row_mut(place)
                    .fill(Request::of_host(old.pending - old.waited, old.pending_durations));
            }
        }
        if old.elapsed < old.duration && rows > 0 {
            let (request, rows) =
                (Request::of_host(old.duration, NO_MASK), rows.saturating_add(momentum::ROWS as u32));
            let transition = Transition { request, branch: Branch::WHOLE, elapsed: old.elapsed, rows };
            self.restore_transition(place, 0, transition, offsets, from.is_trial)?;
        }
        Ok(())
    }

    fn read_old_state(&mut self, place: Place, from: &mut Reader) -> Result {
        let words = self.states.row_mut(place);
        let Some(graph) = self.crowds[place.crowd].graph else { return from.fill(words) };
        let state = State::new(graph, words).ok_or(DAMAGED)?;
        *state.header = from.take::<Header>()?;
        for clock in state.clocks {
            let OldClock { position, before, stamp } = from.take()?;
            *clock = Clock {
                position,
                motion: if before == position as f32 { Clock::STOOD } else { Clock::RAN },
                stamp,
            };
        }
        for switch in state.switches {
            let OldSwitch { stamp, indices, origin, readings: [time, progress, phase, remaining] } =
                from.take()?;
            let [current, previous, transition, lead] = indices;
            let readings = Readings::of_version_1(time, progress, phase, remaining);
            *switch = Switch { stamp, current, previous, transition, lead, origin, readings };
        }
        from.fill(state.values)
    }
}

/// Copies as many bytes as both have.
fn copy_start<T: Pod>(to: &mut [T], from: &[u8]) {
    cast_slice_mut(to).iter_mut().zip(from).for_each(|(to, from): (&mut u8, _)| *to = *from);
}
