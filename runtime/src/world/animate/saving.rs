//! The block of a snapshot that holds a character's animation.

use sinew_formats::Row;

use super::Animation;
use super::transitions::Transition;
use crate::error::Result;
use crate::world::core::{DAMAGED, Place, Reader, Writer};

/// Lists the plain columns once, for reading and for writing.
macro_rules! plain_columns {
    ($($column:ident),*) => {
        const PLAIN_COLUMNS: usize = [$(stringify!($column)),*].len();

        impl Animation<'_> {
            pub(super) fn rows(&self, place: Place) -> [&[u8]; PLAIN_COLUMNS] {
                [$(bytemuck::cast_slice(self.$column.row(place))),*]
            }

            pub(super) fn rows_mut(&mut self, place: Place) -> [&mut [u8]; PLAIN_COLUMNS] {
                [$(bytemuck::cast_slice_mut(self.$column.row_mut(place))),*]
            }

            pub(super) fn plain_size(&self, crowd: usize) -> usize {
                0 $(+ self.$column.row_size(crowd))*
            }
        }
    };
}

plain_columns!(
    states,
    commands,
    changes,
    wishes,
    root_motions,
    root_inertias,
    root_remainders,
    event_counts,
    events,
    event_items,
    open_ranges,
    echoes,
    inputs,
    curves
);

impl Animation<'_> {
    pub(crate) fn gameplay_state(&self, place: Place) -> &[u8] {
        self.crowds[place.crowd].graph.map_or(&[], |_| bytemuck::cast_slice(self.states.row(place)))
    }

    /// Writes the plain columns, and then each transition with the offsets that it uses.
    pub(super) fn save_character(&self, place: Place, out: &mut Writer) {
        let (options, transitions) = (&self.crowds[place.crowd], self.transitions.row(place));
        self.rows(place).into_iter().for_each(|row| out.put(row));

        out.put(transitions);
        out.room(
            transitions.len() * options.transition_rows * size_of::<Row>(),
            self.offsets.capacity(place.crowd),
        );
        let slots = self.offsets.get(place).unwrap_or_default().chunks(options.transition_rows.max(1));
        transitions.iter().zip(slots).for_each(|(transition, slot)| out.put_in_room(transition.used(slot)));
    }

    pub(super) fn restore_character(&mut self, place: Place, from: &mut Reader) -> Result {
        self.rows_mut(place).into_iter().try_for_each(|row| from.fill(row))?;
        let saved = from.bytes(self.transitions.row_size(place.crowd))?.chunks_exact(size_of::<Transition>());
        for (number, transition) in saved.map(bytemuck::pod_read_unaligned::<Transition>).enumerate() {
            let offsets = from.bytes((transition.rows as usize).saturating_mul(size_of::<Row>()))?;
            self.restore_transition(place, number, transition, offsets, from.is_trial)?;
        }
        Ok(())
    }

    /// `offsets` are the last of the transition's rows. Any before them are zeros.
    pub(super) fn restore_transition(
        &mut self,
        place: Place,
        number: usize,
        transition: Transition,
        offsets: &[u8],
        is_trial: bool,
    ) -> Result {
        let slot_rows = self.crowds[place.crowd].transition_rows;
        if transition.rows as usize > slot_rows || transition.is_running() == offsets.is_empty() {
            return Err(DAMAGED);
        }
        if transition.is_running() {
            self.offsets.check_room(place)?;
        }
        if !is_trial {
            *self.transitions.row_mut(place).get_mut(number).ok_or(DAMAGED)? = transition;
        }
        if !is_trial && transition.is_running() {
            let slot = self.offsets.lease(place).chunks_mut(slot_rows).nth(number).ok_or(DAMAGED)?;
            slot.fill(Row::default());
            let used: &mut [u8] = bytemuck::cast_slice_mut(&mut slot[..transition.rows as usize]);
            used.iter_mut().rev().zip(offsets.iter().rev()).for_each(|(to, from)| *to = *from);
        }
        Ok(())
    }
}
