//! The free seats of a pool. The lowest is always taken first, so a restored world hands out the same ones again.

use sinew_jobs::Arena;

const BITS: usize = u64::BITS as usize;

pub(super) struct FreeSeats<'a> {
    /// A bit for each seat that is free.
    seats: &'a mut [u64],
    /// A bit for each word of `seats` that isn't 0, which lets a search skip 4,096 taken seats at a time.
    words: &'a mut [u64],
}

impl<'a> FreeSeats<'a> {
    /// All `count` start free.
    pub(super) fn carve(arena: &mut Arena<'a>, count: usize) -> Self {
        let mut ones = |bits: usize| {
            arena.slice(bits.div_ceil(BITS), |word| u64::MAX >> ((word + 1) * BITS).saturating_sub(bits))
        };
        Self { seats: ones(count), words: ones(count.div_ceil(BITS)) }
    }

    pub(super) fn lowest(&self) -> Option<usize> {
        let group = self.words.iter().position(|&words| words != 0)?;
        let word = group * BITS + self.words[group].trailing_zeros() as usize;
        Some(word * BITS + self.seats[word].trailing_zeros() as usize)
    }

    pub(super) fn set(&mut self, seat: usize, is_free: bool) {
        set_bit(self.seats, seat, is_free);
        set_bit(self.words, seat / BITS, self.seats[seat / BITS] != 0);
    }
}

fn set_bit(words: &mut [u64], index: usize, value: bool) {
    let (word, shift) = (&mut words[index / BITS], index % BITS);
    *word = *word & !(1 << shift) | u64::from(value) << shift;
}
