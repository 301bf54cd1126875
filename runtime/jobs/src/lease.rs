//! A pool of equal slots that jobs use with no atomic operation: holding the lease is the proof.

use core::marker::PhantomData;
use core::ptr::NonNull;

use super::Arena;

/// Sole use of one slot. There is never more than one for a slot.
pub struct Lease<T>(NonNull<T>);

// SAFETY: a lease stands for a `&mut [T]`.
unsafe impl<T: Send> Send for Lease<T> {}
// SAFETY: as above.
unsafe impl<T: Sync> Sync for Lease<T> {}

/// Where the slots lie. It reaches one only through its lease.
pub struct Slots<'a, T> {
    all: NonNull<[T]>,
    stride: usize,
    borrow: PhantomData<&'a mut [T]>,
}

// SAFETY: a slot is reached only by whoever holds its lease.
unsafe impl<T: Send> Send for Slots<'_, T> {}
// SAFETY: as above.
unsafe impl<T: Send + Sync> Sync for Slots<'_, T> {}

/// Hands out the leases, between frames.
pub struct LeasePool<'a, T> {
    slots: Slots<'a, T>,
    /// The numbers of the free slots come first.
    numbers: &'a mut [u32],
    free: usize,
}

impl<'a, T: Copy> LeasePool<'a, T> {
    pub fn carve(arena: &mut Arena<'a>, capacity: usize, stride: usize, initial: T) -> Self {
        let stride = stride.max(1);
        let (all, numbers) = arena.charge(super::Account::Pools, |arena| {
            let all = arena.slice(capacity.saturating_mul(stride), |_| initial);
            (all, arena.slice(capacity, |index| (capacity - 1 - index) as u32))
        });
        let free = numbers.len().min(all.len() / stride);
        Self { slots: Slots { all: all.into(), stride, borrow: PhantomData }, numbers, free }
    }

    pub fn slots(&self) -> &Slots<'a, T> {
        &self.slots
    }

    pub fn capacity(&self) -> usize {
        self.numbers.len()
    }

    /// In bytes.
    pub fn slot_size(&self) -> usize {
        if self.numbers.is_empty() { 0 } else { self.slots.stride * size_of::<T>() }
    }

    pub fn free(&self) -> usize {
        self.free
    }

    /// The slot that was given back last, which is the likeliest to be in cache.
    pub fn take(&mut self) -> Option<Lease<T>> {
        self.free = self.free.checked_sub(1)?;
        let first = self.numbers[self.free] as usize * self.slots.stride;
        // SAFETY: every number is below the capacity, so the slot is inside the allocation.
        Some(Lease(unsafe { self.slots.all.cast::<T>().add(first) }))
    }

    pub fn give_back(&mut self, lease: Lease<T>) {
        if let (Some(first), Some(number)) = (self.slots.offset(&lease), self.numbers.get_mut(self.free)) {
            *number = (first / self.slots.stride) as u32;
            self.free += 1;
        }
    }
}

impl<T> Slots<'_, T> {
    /// Empty for the lease of another pool.
    #[inline]
    pub fn get<'l>(&'l self, lease: &'l Lease<T>) -> &'l [T] {
        // SAFETY: as in `get_mut`, and the lease is borrowed, so nothing writes.
        self.offset(lease)
            .map_or(&[], |_| unsafe { core::slice::from_raw_parts(lease.0.as_ptr(), self.stride) })
    }

    #[inline]
    pub fn get_mut<'l>(&'l self, lease: &'l mut Lease<T>) -> &'l mut [T] {
        if self.offset(lease).is_none() {
            return &mut [];
        }
        // SAFETY: the lease points into this pool, which gave it out for a whole slot and outlives
        // `'l`. It is the slot's only lease, and is borrowed exclusively.
        unsafe { core::slice::from_raw_parts_mut(lease.0.as_ptr(), self.stride) }
    }

    #[inline]
    fn offset(&self, lease: &Lease<T>) -> Option<usize> {
        let bytes = lease.0.addr().get().wrapping_sub(self.all.addr().get());
        Some(bytes / size_of::<T>()).filter(|&first| first < self.all.len())
    }
}

#[cfg(all(test, not(loom)))]
mod tests {
    use super::*;
    use crate::Memory;

    #[test]
    fn each_lease_reaches_its_own_slot_of_its_own_pool() {
        let mut memory = Memory::new(1024).unwrap();
        let [mut pool, mut other] =
            Arena::build(&mut memory, |arena| [2, 1].map(|slots| LeasePool::carve(arena, slots, 3, 0_u8)))
                .unwrap();
        let (mut first, mut second) = (pool.take().unwrap(), pool.take().unwrap());
        assert!(pool.take().is_none());
        pool.slots().get_mut(&mut first).fill(1);
        pool.slots().get_mut(&mut second).fill(2);
        assert_eq!([pool.slots().get(&first), pool.slots().get(&second)], [[1; 3], [2; 3]]);

        let mut stranger = other.take().unwrap();
        assert!(pool.slots().get_mut(&mut stranger).is_empty());
        pool.give_back(stranger);
        assert_eq!(pool.free(), 0);
        pool.give_back(first);
        let again = pool.take().unwrap();
        assert_eq!(pool.slots().get(&again), [1; 3]);
    }
}
