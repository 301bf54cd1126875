//! Large state that only some characters have at a time, such as a transition's offsets. Each crowd has a pool
//! of equal slots, and a character holds a lease on one or none.

use sinew_formats::Row;
use sinew_formats::records::{LANES, NONE};
use sinew_jobs::{Arena, Lease, LeasePool};

use super::{Cells, Chunk, Column, DAMAGED, Members, Part, Place, Reader, SharedColumn, Writer};
use crate::error::{Error, Result};
use crate::world::def::{CrowdDef, WorldDef};

pub(crate) struct PooledRows<'a> {
    /// What the slots are for, in errors.
    what: &'static str,
    leases: Column<'a, Option<Lease<Row>>>,
    pools: &'a mut [LeasePool<'a, Row>],
}

/// [`PooledRows`] during a frame.
pub(crate) struct SharedPooledRows<'f> {
    leases: SharedColumn<'f, Option<Lease<Row>>>,
    pools: &'f [LeasePool<'f, Row>],
}

/// One chunk's part of it.
pub(crate) struct PooledCells<'j> {
    leases: Cells<'j, Option<Lease<Row>>>,
    pool: &'j LeasePool<'j, Row>,
}

impl<'a> PooledRows<'a> {
    /// Gives each crowd `slots` of `rows` each.
    pub(crate) fn carve(
        arena: &mut Arena<'a>,
        def: &WorldDef,
        what: &'static str,
        slots: fn(&CrowdDef) -> u32,
        rows: fn(&CrowdDef) -> usize,
    ) -> Self {
        let pool = |arena: &mut Arena<'a>, index: usize| {
            let crowd = &def.crowds[index];
            LeasePool::carve(arena, slots(crowd).min(crowd.capacity) as usize, rows(crowd), Row::default())
        };
        let leases = Column::carve_with(arena, def, |crowd| (slots(crowd) > 0).into(), || None);
        Self { what, leases, pools: arena.nested(def.crowds.len(), pool) }
    }

    pub(crate) fn capacity(&self, crowd: usize) -> usize {
        self.pools[crowd].capacity()
    }

    /// The bytes of a character's lease.
    pub(crate) fn state_size(&self, crowd: usize) -> usize {
        self.leases.row_size(crowd)
    }

    /// The character's slot, if it has one.
    pub(crate) fn get(&self, place: Place) -> Option<&[Row]> {
        let lease = self.leases.row(place).first()?.as_ref()?;
        Some(self.pools[place.crowd].slots().get(lease))
    }

    pub(crate) fn get_mut(&mut self, place: Place) -> Option<&mut [Row]> {
        let lease = self.leases.row_mut(place).first_mut()?.as_mut()?;
        Some(self.pools[place.crowd].slots().get_mut(lease))
    }

    /// The first character of `crowd`, from slot number `first` on, that has one.
    pub(crate) fn next_holder(&self, crowd: usize, first: usize) -> Option<Place> {
        let leases = self
            .leases
            .of_crowd(crowd)
            .get(first..)
            .filter(|_| self.pools[crowd].free() < self.capacity(crowd))?;
        Some(Place { crowd, slot: first + leases.iter().position(Option::is_some)? })
    }

    /// Swaps the character's lease with `other`, for a job that works on characters of several chunks.
    pub(crate) fn exchange(&mut self, place: Place, other: &mut Option<Lease<Row>>) {
        self.leases.row_mut(place).iter_mut().for_each(|own| core::mem::swap(own, other));
    }

    /// The slot of a lease that was taken that way.
    pub(crate) fn leased<'l>(&'l self, crowd: usize, lease: &'l mut Lease<Row>) -> &'l mut [Row] {
        self.pools[crowd].slots().get_mut(lease)
    }

    /// Fails unless the character has a slot, or can get one.
    pub(crate) fn check_room(&self, place: Place) -> Result {
        let has_room = self.pools[place.crowd].free() > 0 || self.get(place).is_some();
        if has_room {
            Ok(())
        } else {
            Err(Error::Full { what: self.what, capacity: self.capacity(place.crowd) })
        }
    }

    /// The character's slot, which is empty if there is no room. A new one holds what its last owner left.
    pub(crate) fn lease(&mut self, place: Place) -> &mut [Row] {
        let (pool, [lease]) = (&mut self.pools[place.crowd], self.leases.row_mut(place)) else {
            return &mut [];
        };
        *lease = lease.take().or_else(|| pool.take());
        lease.as_mut().map_or(&mut [], |lease| pool.slots().get_mut(lease))
    }

    /// The character's slot. If it has none yet, it gets one full of zeros, since snapshots will hold it.
    pub(crate) fn acquire(&mut self, place: Place) -> Result<&mut [Row]> {
        self.check_room(place)?;
        let is_new = self.get(place).is_none();
        let slot = self.lease(place);
        if is_new {
            bytemuck::fill_zeroes(slot);
        }
        Ok(slot)
    }

    pub(crate) fn release(&mut self, place: Place) {
        if let Some(lease) = self.leases.row_mut(place).first_mut().and_then(Option::take) {
            self.pools[place.crowd].give_back(lease);
        }
    }

    #[inline(always)]
    pub(crate) fn share(&mut self) -> SharedPooledRows<'_> {
        debug_assert!(
            self.pools.iter().enumerate().all(|(crowd, pool)| {
                self.leases.of_crowd(crowd).iter().flatten().count() + pool.free() == pool.capacity()
            }),
            "every slot of a pool is either free or leased"
        );
        SharedPooledRows { leases: self.leases.share(), pools: self.pools }
    }

    /// Writes a count, which is `NONE` without a slot, and the first rows of the slot that `used` picks.
    pub(crate) fn save(&self, part: Part, out: &mut Writer, used: impl FnOnce(Place, &[Row]) -> &[Row]) {
        let Part::Character(place) = part else { return };
        let (pool, rows) = (&self.pools[place.crowd], self.get(place).map(|slot| used(place, slot)));
        out.put(&[rows.map_or(NONE, |rows| rows.len() as u32)]);
        out.room(pool.slot_size(), pool.capacity());
        rows.inspect(|rows| out.put_in_room(rows));
    }

    pub(crate) fn restore(&mut self, part: Part, from: &mut Reader) -> Result {
        let Part::Character(place) = part else { return Ok(()) };
        let (pool, rows) = (&self.pools[place.crowd], from.take::<u32>()?);
        if rows == NONE {
            if !from.is_trial {
                self.release(place);
            }
            return Ok(());
        }
        self.check_room(place)?;
        if rows as usize > pool.slot_size() / size_of::<Row>() {
            return Err(DAMAGED);
        }
        match from.is_trial {
            true => from.bytes(rows as usize * size_of::<Row>()).map(drop),
            false => from.fill(&mut self.acquire(place)?[..rows as usize]),
        }
    }
}

impl SharedPooledRows<'_> {
    #[inline(always)]
    pub(crate) fn claim(&self, chunk: &Chunk) -> Result<PooledCells<'_>> {
        Ok(PooledCells { leases: self.leases.claim(chunk)?, pool: &self.pools[chunk.crowd] })
    }
}

impl PooledCells<'_> {
    /// Whether the crowd has no pool.
    #[inline(always)]
    pub(crate) fn is_unused(&self) -> bool {
        self.leases.all().is_empty()
    }

    /// The slot of the chunk's character number `index`. It is empty if the character has none.
    #[inline(always)]
    pub(crate) fn get(&self, index: usize) -> &[Row] {
        self.leases
            .all()
            .get(index)
            .and_then(Option::as_ref)
            .map_or(&[], |lease| self.pool.slots().get(lease))
    }

    /// The members' slots, lane by lane, unless none has one.
    #[inline(always)]
    pub(crate) fn each_mut(&mut self, members: &Members) -> Option<[&mut [Row]; LANES]> {
        let mut leases = self.leases.all_mut();
        if !members.iter().any(|index| leases.get(index).is_some_and(Option::is_some)) {
            return None;
        }
        let (mut slots, mut passed): ([&mut [Row]; LANES], _) = (Default::default(), 0);
        for (slot, index) in slots.iter_mut().zip(members.iter()) {
            let own = leases.split_off_mut(..index + 1 - passed)?.last_mut()?;
            (*slot, passed) =
                (own.as_mut().map_or(&mut [][..], |lease| self.pool.slots().get_mut(lease)), index + 1);
        }
        Some(slots)
    }

    #[inline(always)]
    pub(crate) fn get_mut(&mut self, index: usize) -> &mut [Row] {
        let lease = self.leases.all_mut().get_mut(index).and_then(Option::as_mut);
        lease.map_or(&mut [], |lease| self.pool.slots().get_mut(lease))
    }
}
