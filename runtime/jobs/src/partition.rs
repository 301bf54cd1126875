//! Lends disjoint ranges of one output buffer to jobs.

use core::marker::PhantomData;
use core::ops::Range;
use core::ptr::NonNull;

use super::Arena;
use super::claim::{Exclusive, Flag};

struct Part {
    flag: Flag,
    range: Range<usize>,
}

/// Room to describe how a buffer is divided. The buffer and its division may change every frame.
pub struct Partition<'a> {
    parts: &'a mut [Part],
}

impl<'a> Partition<'a> {
    /// Room for `capacity` ranges.
    pub fn carve(arena: &mut Arena<'a>, capacity: usize) -> Self {
        let part = |_| Part { flag: Flag::new(), range: 0..0 };
        Self { parts: arena.charge(super::Account::Schedule, |arena| arena.slice(capacity, part)) }
    }

    /// Divides `buffer` into `ranges`, which may be empty or leave gaps. Gives `None` if they
    /// don't ascend, overlap, pass the buffer's end or outnumber the capacity.
    pub fn lend<'b, T>(
        &'b mut self,
        buffer: &'b mut [T],
        ranges: impl IntoIterator<Item = Range<usize>>,
    ) -> Option<Lent<'b, T>> {
        let (mut count, mut end) = (0, 0);
        for range in ranges {
            if range.start < end || range.end < range.start || range.end > buffer.len() {
                return None;
            }
            end = range.end;
            *self.parts.get_mut(count)? = Part { flag: Flag::new(), range };
            count += 1;
        }
        Some(Lent {
            parts: self.parts.get(..count)?,
            start: NonNull::from(buffer).cast(),
            borrow: PhantomData,
        })
    }

    /// As [`lend`](Self::lend), for as long as both live. If the ranges are refused, there are none.
    pub(super) fn lend_for_good<T>(
        mut self,
        buffer: &'a mut [T],
        ranges: impl IntoIterator<Item = Range<usize>>,
    ) -> Lent<'a, T> {
        let count = self.lend(buffer, ranges).map_or(0, |lent| lent.parts.len());
        Lent { parts: &self.parts[..count], start: NonNull::from(buffer).cast(), borrow: PhantomData }
    }
}

/// A buffer whose ranges jobs claim one by one.
pub struct Lent<'a, T = u8> {
    parts: &'a [Part],
    pub(super) start: NonNull<T>,
    borrow: PhantomData<&'a mut [T]>,
}

// SAFETY: each range goes to one thread at a time.
unsafe impl<T: Send> Sync for Lent<'_, T> {}

impl<T> Lent<'_, T> {
    /// Whether range number `index` is empty, or there is none.
    #[inline]
    pub fn is_empty(&self, index: usize) -> bool {
        self.parts.get(index).is_none_or(|part| part.range.is_empty())
    }

    /// Range number `index`, unless there is none or its last guard is still alive.
    #[inline]
    pub fn try_claim(&self, index: usize) -> Option<Exclusive<'_, [T]>> {
        let Part { flag, range } = self.parts.get(index)?;
        // SAFETY: `lend` borrowed the whole buffer, and checked that this range lies inside it and
        // overlaps no other.
        unsafe { flag.try_claim(NonNull::slice_from_raw_parts(self.start.add(range.start), range.len())) }
    }

    /// Ends all writing to range number `index`, unless a guard on it is alive.
    pub fn seal(&self, index: usize) {
        self.parts.get(index).inspect(|part| part.flag.seal());
    }

    /// Range number `index`, if it has been sealed.
    pub fn sealed(&self, index: usize) -> Option<&[T]>
    where
        T: Sync,
    {
        let Part { range, .. } = self.parts.get(index).filter(|part| part.flag.is_sealed())?;
        // SAFETY: the range is valid as in `try_claim`, and a sealed flag is never claimed again.
        Some(unsafe { NonNull::slice_from_raw_parts(self.start.add(range.start), range.len()).as_ref() })
    }
}

#[cfg(all(test, not(loom)))]
mod tests {
    use super::*;
    use crate::Memory;

    fn with_three_parts(test: impl FnOnce(Partition<'_>)) {
        let mut memory = Memory::new(1024).unwrap();
        test(Arena::build(&mut memory, |arena| Partition::carve(arena, 3)).unwrap());
    }

    #[test]
    fn each_range_has_one_holder_at_a_time() {
        with_three_parts(|mut partition| {
            let mut buffer = [0u8; 6];
            let lent = partition.lend(&mut buffer, [0..2, 2..2, 3..6]).unwrap();
            let (mut first, mut last) = (lent.try_claim(0).unwrap(), lent.try_claim(2).unwrap());
            first.fill(1);
            last.fill(3);
            assert!(lent.try_claim(0).is_none() && lent.try_claim(3).is_none());
            assert!(lent.try_claim(1).unwrap().is_empty());
            drop((first, last));
            lent.try_claim(0).unwrap()[1] = 2;
            assert_eq!(buffer, [1, 2, 0, 3, 3, 3]);
        });
    }

    #[test]
    fn a_range_is_either_claimed_or_sealed() {
        with_three_parts(|mut partition| {
            let mut buffer = [7u8; 2];
            let lent = partition.lend(&mut buffer, [0..1, 1..2]).unwrap();
            let holder = lent.try_claim(0);
            (0..2).for_each(|index| lent.seal(index));
            assert_eq!([lent.sealed(0), lent.sealed(1)], [None, Some(&[7][..])]);
            drop(holder);
            assert!(lent.try_claim(0).is_some() && lent.try_claim(1).is_none());
        });
    }

    #[test]
    fn ranges_that_could_alias_or_overrun_are_refused() {
        with_three_parts(|mut partition| {
            let backwards = Range { start: 4, end: 1 };
            let cases: [&[Range<usize>]; 4] =
                [&[0..3, 2..4], &[0..1, 5..7], &[0..3, backwards, 1..2], &[0..1, 1..2, 2..3, 3..4]];
            for ranges in cases {
                assert!(partition.lend(&mut [0u8; 6], ranges.iter().cloned()).is_none(), "{ranges:?}");
            }
        });
    }
}
