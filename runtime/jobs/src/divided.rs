//! A buffer whose division among jobs never changes, so lending it to a frame costs nothing.

use core::marker::PhantomData;
use core::ops::{Deref, DerefMut, Range};

use super::{Lent, Partition};

/// Between frames it is a plain slice.
pub struct Divided<'a, T> {
    lent: Lent<'a, T>,
    len: usize,
    /// It gives `&T` through a shared reference, so it is `Sync` only if `T` is.
    values: PhantomData<&'a mut [T]>,
}

// SAFETY: it is the only way to its buffer, as the `&mut [T]` that it was made from was.
unsafe impl<T: Send> Send for Divided<'_, T> {}

impl<'a, T> Divided<'a, T> {
    /// If [`Partition::lend`] would refuse `ranges`, none can be claimed.
    pub fn new(
        partition: Partition<'a>,
        buffer: &'a mut [T],
        ranges: impl IntoIterator<Item = Range<usize>>,
    ) -> Self {
        Self { len: buffer.len(), lent: partition.lend_for_good(buffer, ranges), values: PhantomData }
    }

    #[inline]
    pub fn lend(&mut self) -> &Lent<'a, T> {
        &self.lent
    }
}

impl<T> Deref for Divided<'_, T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        // SAFETY: this is the buffer that `new` was given. A guard on a range borrows from `lend`, which needs `&mut self`.
        unsafe { core::slice::from_raw_parts(self.lent.start.as_ptr(), self.len) }
    }
}

impl<T> DerefMut for Divided<'_, T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: as in `deref`, and `self` is borrowed exclusively.
        unsafe { core::slice::from_raw_parts_mut(self.lent.start.as_ptr(), self.len) }
    }
}

#[cfg(all(test, not(loom)))]
mod tests {
    use super::*;
    use crate::{Arena, Memory};

    fn with_ranges(ranges: [Range<usize>; 2], test: impl FnOnce(Divided<'_, u8>)) {
        let mut memory = Memory::new(1024).unwrap();
        let divided = Arena::build(&mut memory, |arena| {
            Divided::new(Partition::carve(arena, 2), arena.slice(4, |_| 0), ranges)
        });
        test(divided.unwrap());
    }

    #[test]
    fn what_jobs_write_shows_between_frames() {
        with_ranges([0..1, 2..4], |mut divided| {
            for frame in 1..3 {
                divided[1] = frame;
                let lent = divided.lend();
                let mut last = lent.try_claim(1).unwrap();
                last.fill(10 * frame);
                assert!(lent.try_claim(1).is_none());
                drop(last);
                assert_eq!(*divided, [0, frame, 10 * frame, 10 * frame]);
            }
        });
    }

    #[test]
    fn ranges_that_overlap_can_never_be_claimed() {
        with_ranges([0..3, 2..4], |mut divided| {
            assert!((0..2).all(|index| divided.lend().try_claim(index).is_none()));
            assert_eq!(divided.len(), 4);
        });
    }
}
