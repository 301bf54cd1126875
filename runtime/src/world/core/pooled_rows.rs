//! Large state that only some characters have at a time, such as a transition's offsets. Each crowd has a pool
//! of equal slots, and a character holds a lease on one or none.

use sinew_formats::Row;
use sinew_formats::records::NONE;
use sinew_jobs::{Arena, Lease, LeasePool};

use super::{Cells, Chunk, Column, DAMAGED, Part, Place, Reader, SharedColumn, Writer};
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

    /// The character's slot. If it has none yet, it gets one full of zeros.
    pub(crate) fn acquire(&mut self, place: Place) -> Result<&mut [Row]> {
        let full = self.full(place.crowd);
        let (pool, [lease]) = (&mut self.pools[place.crowd], self.leases.row_mut(place)) else {
            return Err(full);
        };
        Ok(match lease {
            Some(lease) => pool.slots().get_mut(lease),
            None => {
                let lease = lease.insert(pool.take().ok_or(full)?);
                let slot = pool.slots().get_mut(lease);
                // Snapshots hold it, so nothing may be left of its last owner.
                bytemuck::fill_zeroes(slot);
                slot
            }
        })
    }

    pub(crate) fn release(&mut self, place: Place) {
        if let Some(lease) = self.leases.row_mut(place).first_mut().and_then(Option::take) {
            self.pools[place.crowd].give_back(lease);
        }
    }

    /// A crowd's pool and all its leases, by slot, for handing them out in bulk.
    pub(crate) fn of_crowd_mut(
        &mut self,
        crowd: usize,
    ) -> (&mut LeasePool<'a, Row>, &mut [Option<Lease<Row>>]) {
        (&mut self.pools[crowd], self.leases.of_crowd_mut(crowd))
    }

    pub(crate) fn share(&mut self, chunks: &[Chunk]) -> Result<SharedPooledRows<'_>> {
        debug_assert!(
            self.pools.iter().enumerate().all(|(crowd, pool)| {
                self.leases.of_crowd(crowd).iter().flatten().count() + pool.free() == pool.capacity()
            }),
            "every slot of a pool is either free or leased"
        );
        Ok(SharedPooledRows { leases: self.leases.share(chunks)?, pools: self.pools })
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
        if pool.free() == 0 && self.get(place).is_none() {
            return Err(self.full(place.crowd));
        }
        if rows as usize > pool.slot_size() / size_of::<Row>() {
            return Err(DAMAGED);
        }
        match from.is_trial {
            true => from.bytes(rows as usize * size_of::<Row>()).map(drop),
            false => from.fill(&mut self.acquire(place)?[..rows as usize]),
        }
    }

    fn full(&self, crowd: usize) -> Error {
        Error::Full { what: self.what, capacity: self.capacity(crowd) }
    }
}

impl SharedPooledRows<'_> {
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

    #[inline(always)]
    pub(crate) fn get_mut(&mut self, index: usize) -> &mut [Row] {
        let lease = self.leases.all_mut().get_mut(index).and_then(Option::as_mut);
        lease.map_or(&mut [], |lease| self.pool.slots().get_mut(lease))
    }
}
