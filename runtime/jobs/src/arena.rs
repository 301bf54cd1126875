//! Carves one block into typed slices. The same carving function measures and builds, so the size
//! that a host is told can't drift from the size that is used.

use core::mem::{self, MaybeUninit};

use super::MemoryError;

pub(super) const CACHE_LINE: usize = 64;

/// Always counted, so that whether a block is large enough doesn't depend on its address.
const ALIGNMENT_SLACK: usize = CACHE_LINE - 1;

/// Hands out slices that each start on a cache line of their own.
///
/// While measuring, and once the block has run out, every slice is empty. So a carving function
/// must only store what it gets, and never index it.
pub struct Arena<'a> {
    /// What is left of the block. It starts on a cache line.
    free: Option<&'a mut [MaybeUninit<u8>]>,
    needed: usize,
    /// What is being carved now.
    account: Account,
    ledger: Ledger,
}

/// What a slice is for, in reports of memory.
#[derive(Clone, Copy)]
pub enum Account {
    State,
    Pools,
    Scratch,
    Plans,
    Schedule,
}

/// The bytes of each account.
#[derive(Clone, Copy)]
pub struct Ledger([usize; 5]);

impl Ledger {
    pub fn of(&self, account: Account) -> usize {
        self.0[account as usize]
    }
}

impl<'a> Arena<'a> {
    fn new(free: Option<&'a mut [MaybeUninit<u8>]>) -> Self {
        let mut ledger = Ledger([0; 5]);
        ledger.0[Account::Schedule as usize] = ALIGNMENT_SLACK;
        Self { free, needed: ALIGNMENT_SLACK, account: Account::State, ledger }
    }

    /// Charges what `carve` takes to `account`, unless it says otherwise. The default is `State`.
    pub fn charge<R>(&mut self, account: Account, carve: impl FnOnce(&mut Self) -> R) -> R {
        let outer = mem::replace(&mut self.account, account);
        let carved = carve(self);
        self.account = outer;
        carved
    }

    /// What has been carved so far.
    pub fn ledger(&self) -> Ledger {
        self.ledger
    }

    /// The bytes that `carve` needs at any alignment, or `usize::MAX` if that overflows.
    pub fn measure<R>(carve: impl FnOnce(&mut Self) -> R) -> usize {
        let mut arena = Self::new(None);
        carve(&mut arena);
        arena.needed
    }

    /// Runs `carve` on `block`, which must be as large as [`Self::measure`] says.
    pub fn build<R>(
        block: &'a mut [MaybeUninit<u8>],
        carve: impl FnOnce(&mut Self) -> R,
    ) -> Result<R, MemoryError> {
        let given = block.len();
        let padding = block.as_ptr().addr().wrapping_neg() % CACHE_LINE;
        let mut arena = Self::new(block.get_mut(padding..));
        let built = carve(&mut arena);
        let needed = arena.needed;
        if needed <= given { Ok(built) } else { Err(MemoryError::TooSmall { needed, given }) }
    }

    /// A slice of `len` values. Measuring it takes constant time.
    pub fn slice<T>(&mut self, len: usize, value: impl FnMut(usize) -> T) -> &'a mut [T] {
        initialize(self.reserve(len), value)
    }

    /// A slice of `len` values that themselves carve. Measuring it calls `value` for each.
    pub fn nested<T>(&mut self, len: usize, mut value: impl FnMut(&mut Self, usize) -> T) -> &'a mut [T] {
        let slots = self.reserve(len);
        for index in slots.len()..len {
            if self.needed == usize::MAX {
                break;
            }
            value(self, index);
        }
        initialize(slots, |index| value(self, index))
    }

    /// Room for `len` values, or for none.
    fn reserve<T>(&mut self, len: usize) -> &'a mut [MaybeUninit<T>] {
        const {
            assert!(align_of::<T>() <= CACHE_LINE);
            assert!(cfg!(loom) || !mem::needs_drop::<T>(), "nothing in an arena is ever dropped");
        }
        let Some(taken) = self.take(size_of::<T>(), len) else { return &mut [] };
        // SAFETY: `taken` is ours alone for `'a`, starts on a cache line, which aligns `T`, and
        // has room for `len` values, which may be uninitialized.
        unsafe { core::slice::from_raw_parts_mut(taken.as_mut_ptr().cast(), len) }
    }

    fn take(&mut self, size: usize, len: usize) -> Option<&'a mut [MaybeUninit<u8>]> {
        let bytes = size.saturating_mul(len).checked_next_multiple_of(CACHE_LINE).unwrap_or(usize::MAX);
        self.needed = self.needed.saturating_add(bytes);
        self.ledger.0[self.account as usize] = self.ledger.of(self.account).saturating_add(bytes);
        let (taken, rest) = self.free.take()?.split_at_mut_checked(bytes)?;
        self.free = Some(rest);
        Some(taken)
    }
}

fn initialize<T>(slots: &mut [MaybeUninit<T>], mut value: impl FnMut(usize) -> T) -> &mut [T] {
    for (index, slot) in slots.iter_mut().enumerate() {
        slot.write(value(index));
    }
    // SAFETY: every slot has just been written.
    unsafe { slots.assume_init_mut() }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Memory;

    /// Miri is too slow for every case.
    const STEP: usize = if cfg!(miri) { 31 } else { 1 };

    fn triangle<'a>(arena: &mut Arena<'a>) -> &'a mut [&'a mut [u16]] {
        arena.nested(40, |arena, row| arena.slice(row, |column| (row * 100 + column) as u16))
    }

    #[test]
    fn the_measured_size_builds_at_every_alignment() {
        let needed = Arena::measure(triangle);
        let mut memory = Memory::new(needed + CACHE_LINE).unwrap();
        for offset in (0..CACHE_LINE).step_by(STEP) {
            let rows = Arena::build(&mut memory[offset..offset + needed], triangle).unwrap();
            assert_eq!(rows.len(), 40);
            for (row, values) in rows.iter().enumerate() {
                assert_eq!(values.as_ptr().addr() % CACHE_LINE, 0);
                assert!(values.iter().map(|&value| usize::from(value)).eq(row * 100..row * 101));
            }
        }
    }

    #[test]
    fn every_shorter_block_is_refused_with_both_sizes() {
        let needed = Arena::measure(triangle);
        let mut memory = Memory::new(needed).unwrap();
        for given in (0..needed).rev().step_by(STEP * STEP) {
            let error = Arena::build(&mut memory[1..=given], triangle).unwrap_err();
            assert_eq!(error, MemoryError::TooSmall { needed, given });
        }
    }

    #[test]
    fn a_size_that_overflows_is_an_error() {
        let size = Arena::measure(|arena| arena.nested(usize::MAX / 2, |arena, _| arena.slice(1, |_| 0u8)));
        assert_eq!(size, usize::MAX);
        assert_eq!(Memory::new(size).unwrap_err(), MemoryError::Unavailable { size });
    }
}
