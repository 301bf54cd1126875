//! How a feature writes its block of a snapshot, and reads it back.

use bytemuck::Pod;

use super::Place;
use crate::error::{Error, Result};

pub(crate) const DAMAGED: Error = Error::Invalid("the snapshot is damaged");

/// Names a block of a snapshot.
#[derive(Clone, Copy)]
pub(crate) struct BlockKind {
    pub(crate) tag: [u8; 4],
    /// Raised when the layout or the meaning of the bytes changes. Every earlier version must still restore.
    pub(crate) version: u32,
}

/// What is saved or restored in one call. A world's block is its `Shared` part, then each living character's.
#[derive(Clone, Copy)]
pub(crate) enum Part {
    /// What belongs to no one character. A character's snapshot leaves it out.
    Shared,
    Character(Place),
}

/// The owner of one block: the core, or a feature.
pub(crate) trait Saved {
    fn kind(&self) -> BlockKind;
    fn reset(&mut self, place: Place);
    fn save(&self, part: Part, out: &mut Writer);
    fn restore(&mut self, part: Part, from: &mut Reader) -> Result;
}

/// One item in the layout of a block.
#[derive(Clone, Copy)]
pub(crate) enum Field {
    /// This many bytes, always.
    Fixed(usize),
    /// Up to `bytes` more. No more than `slots` characters of a crowd have them at once.
    Room { bytes: usize, slots: usize },
}

/// The same `save` gives a block's bytes and its layout, so its size and its shape can't drift from it.
pub(crate) enum Writer<'w> {
    /// Counts all that it is given, and stores what fits.
    Bytes {
        out: &'w mut [u8],
        len: usize,
    },
    Layout(&'w mut dyn FnMut(Field)),
}

impl Writer<'_> {
    /// The bytes that it has been given.
    #[inline]
    pub(crate) fn written(&self) -> usize {
        if let Self::Bytes { len, .. } = self { *len } else { 0 }
    }

    /// Writes values whose number depends only on the packs and the settings.
    #[inline]
    pub(crate) fn put<T: Pod>(&mut self, values: &[T]) {
        match self {
            Self::Layout(note) => note(Field::Fixed(size_of_val(values))),
            Self::Bytes { .. } => self.put_in_room(values),
        }
    }

    /// Declares the most that the following calls of [`put_in_room`](Self::put_in_room) write: see [`Field::Room`].
    #[inline]
    pub(crate) fn room(&mut self, bytes: usize, slots: usize) {
        if let Self::Layout(note) = self {
            note(Field::Room { bytes, slots });
        }
    }

    /// Declares a capacity that takes no bytes, but that a world must have too to restore the snapshot.
    pub(crate) fn capacity(&mut self, capacity: usize) {
        self.room(0, capacity);
    }

    /// Writes values whose number changes as the game runs.
    #[inline]
    pub(crate) fn put_in_room<T: Pod>(&mut self, values: &[T]) {
        if let Self::Bytes { out, len } = self {
            if let Some(room) = out.get_mut(*len..*len + size_of_val(values)) {
                room.copy_from_slice(bytemuck::cast_slice(values));
            }
            *len += size_of_val(values);
        }
    }

    /// The same for values that don't lie in a slice. They aren't worked out for a layout.
    pub(crate) fn put_each_in_room<T: Pod>(&mut self, values: impl Iterator<Item = T>) {
        if let Self::Bytes { .. } = self {
            values.for_each(|value| self.put_in_room(&[value]));
        }
    }
}

/// The unread bytes of one block. They may be forged, so check whatever is used as an index or a count.
pub(crate) struct Reader<'r> {
    rest: &'r [u8],
    /// What follows `rest`, where a migration puts a block together from pieces.
    later: &'r [&'r [u8]],
    /// Of the block's layout: see [`BlockKind::version`].
    pub(crate) version: u32,
    /// A character is first restored on trial, which must change nothing, so that a refusal leaves it as it was.
    pub(crate) is_trial: bool,
}

impl<'r> Reader<'r> {
    pub(crate) fn new(bytes: &'r [u8], version: u32) -> Self {
        Self { rest: bytes, later: &[], version, is_trial: false }
    }

    pub(crate) fn followed_by(self, later: &'r [&'r [u8]]) -> Self {
        Self { later, ..self }
    }

    pub(crate) fn on_trial(self, is_trial: bool) -> Self {
        Self { is_trial, ..self }
    }

    pub(crate) fn is_finished(&self) -> bool {
        self.rest.is_empty() && self.later.iter().all(|piece| piece.is_empty())
    }

    pub(crate) fn bytes(&mut self, count: usize) -> Result<&'r [u8]> {
        while self.rest.is_empty()
            && let Some(piece) = self.later.split_off_first()
        {
            self.rest = piece;
        }
        self.rest.split_off(..count).ok_or(DAMAGED)
    }

    pub(crate) fn take<T: Pod>(&mut self) -> Result<T> {
        self.bytes(size_of::<T>()).map(bytemuck::pod_read_unaligned)
    }

    /// Reads over `values`, or on trial only skips as many.
    pub(crate) fn fill<T: Pod>(&mut self, values: &mut [T]) -> Result {
        let bytes = self.bytes(size_of_val(values))?;
        if !self.is_trial && !bytes.is_empty() {
            bytemuck::cast_slice_mut(values).copy_from_slice(bytes);
        }
        Ok(())
    }
}
