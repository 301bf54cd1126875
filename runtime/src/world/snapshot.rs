//! Saving and restoring characters and worlds as plain bytes, for rollback.

use bytemuck::{Pod, Zeroable};
use sinew_formats::Row;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::budget::SavedBudget;
use super::characters::Place;
use super::{CharacterId, World};
use crate::error::{Error, Result, check_index, check_size};
use crate::pose::Matrix3x4;

const CHARACTER: [u8; 4] = *b"SNWC";
const WORLD: [u8; 4] = *b"SNWW";
/// Raised when the layout or meaning of a kept column changes. Every earlier version must still restore.
const VERSION: u32 = 1;
const DAMAGED: Error = Error::Invalid("the snapshot is damaged");

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Header {
    magic: [u8; 4],
    version: u32,
    /// A hash of the packs.
    packs: u64,
    /// A hash of the capacities and settings that shape the bytes.
    shape: u64,
    /// Of what follows, in bytes.
    size: u64,
    checksum: u64,
}

/// Comes before a character's columns, which come before its transition's offsets.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Counts {
    layers: u32,
    /// 1 if it holds a transition's slot, which it can before that has any offsets.
    leased: u32,
    offset_rows: u32,
    /// Of an interpolated character's poses, which come last.
    retained_bytes: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Link {
    child: CharacterId,
    parent: CharacterId,
    joint: u32,
    offset: Matrix3x4,
    /// Where the parent last left the child, and 1 if the child has yet to follow.
    socket: Matrix3x4,
    news: u32,
}

/// A character's plain columns, through `row` or `row_mut`.
macro_rules! columns {
    ($world:expr, $place:expr, $row:ident, $cast:ident, $kept:ident) => {
        [
            bytemuck::$cast::<_, u8>($world.transforms.$row($place)),
            bytemuck::$cast($world.layers.$row($place)),
            bytemuck::$cast($world.flock.members.$row($place)),
            bytemuck::$cast($world.particles.bursts.$row($place)),
            bytemuck::$cast($world.details.paces.$row($place)),
            bytemuck::$cast($world.dynamics.$row($place)),
        ]
        .into_iter()
        .chain($world.animation.$kept($place))
        .chain($world.ik.$kept($place))
        .chain($world.deformation.$kept($place))
    };
}

impl World<'_> {
    /// The most bytes that the snapshot of one character of `crowd` takes.
    pub fn character_snapshot_size(&self, crowd: usize) -> Result<usize> {
        check_index("crowd", crowd, self.crowds.len())?;
        Ok(size_of::<Header>()
            + self.column_bytes(crowd)
            + self.animation.crowds[crowd].pool.slot_size()
            + self.details.pools[crowd].slot_size())
    }

    /// Writes all that decides a character's future poses, but for what it is attached to. Returns the bytes written.
    pub fn snapshot_character(&self, id: CharacterId, out: &mut [u8]) -> Result<usize> {
        let place = self.place(id)?;
        let header = self.header(CHARACTER, place.crowd..place.crowd + 1);
        write(header, out, |writer| self.write_character(place, writer))
    }

    /// Puts a snapshot on any character of a crowd with the same pack and settings, in any world.
    pub fn restore_character(&mut self, id: CharacterId, snapshot: &[u8]) -> Result {
        let place = self.place(id)?;
        let mut body = open(self.header(CHARACTER, place.crowd..place.crowd + 1), snapshot)?;
        let is_stale = self.details.awaits_first_pose(place);
        self.read_character(place, &mut body)?;
        // Its output can't wait for the snapshot's turn. Hurrying any other would change a rollback's results.
        if is_stale {
            self.details.hurry(place);
        }
        Ok(())
    }

    /// The most bytes that the snapshot of the world takes.
    pub fn snapshot_size(&self) -> usize {
        let of_crowd = |crowd: usize| {
            let pools = [&self.animation.crowds[crowd].pool, &self.details.pools[crowd]];
            self.crowds[crowd].capacity * (size_of::<[u32; 2]>() + self.column_bytes(crowd))
                + pools.iter().map(|pool| pool.capacity() * pool.slot_size()).sum::<usize>()
        };
        let links = self.attachments.capacity() * size_of::<Link>();
        size_of::<Header>()
            + size_of::<SavedBudget>()
            + size_of_val(&self.flock.clock)
            + self.particles.snapshot_size()
            + (0..self.crowds.len()).map(of_crowd).sum::<usize>()
            + links
    }

    /// Writes every character, handle and attachment, and which are deformed. The caller's jobs aren't included. Returns the bytes written.
    pub fn snapshot(&self, out: &mut [u8]) -> Result<usize> {
        write(self.header(WORLD, 0..self.crowds.len()), out, |writer| {
            writer.put(bytemuck::bytes_of(&self.budgeter.saved()));
            writer.put(bytemuck::bytes_of(&self.flock.clock));
            self.particles.save(&mut |bytes| writer.put(bytes));
            for place in self.crowds.iter().enumerate().flat_map(|(crowd, of)| places(crowd, of.capacity)) {
                writer.put(bytemuck::bytes_of(&self.slot(place).generation));
                if self.slot(place).is_alive() {
                    self.write_character(place, writer);
                    writer.put(bytemuck::bytes_of(&self.deformation.seat_of(place)));
                }
            }
            // By child, since the pool's order depends on the world's past.
            for link in
                self.characters().filter_map(|id| self.attachments.get(self.slot(id.place()).attachment))
            {
                let [child, parent] =
                    [link.child, link.parent].map(|at| CharacterId::new(at, self.slot(at).generation));
                writer.put(bytemuck::bytes_of(&Link {
                    child,
                    parent,
                    joint: link.joint,
                    offset: link.offset,
                    socket: link.transform(),
                    news: link.has_news().into(),
                }));
            }
        })
    }

    /// Goes back to a snapshot of this world, or of one made from the same packs and capacities. The
    /// same calls then give the same handles and the same bits as they did the first time.
    pub fn restore(&mut self, snapshot: &[u8]) -> Result {
        let mut body = open(self.header(WORLD, 0..self.crowds.len()), snapshot)?;
        self.budgeter.restore(take(&mut body)?);
        self.flock.clock = take(&mut body)?;
        self.particles.restore(&mut body).ok_or(DAMAGED)?;
        self.clear();
        self.schedule.invalidate();
        for crowd in 0..self.crowds.len() {
            for place in places(crowd, self.crowds[crowd].capacity) {
                self.set_generation(place, take(&mut body)?);
                if self.slot(place).is_alive() {
                    self.read_character(place, &mut body)?;
                    self.deformation.take_seat(place, take(&mut body)?).ok_or(DAMAGED)?;
                }
            }
        }
        while !body.is_empty() {
            let link: Link = take(&mut body)?;
            self.link(self.place(link.child)?, self.place(link.parent)?, link.joint as usize, link.offset)?;
            if let Some(made) = self.attachments.get(self.slot(link.child.place()).attachment) {
                made.publish(link.socket);
                if link.news == 0 {
                    made.take_news();
                }
            }
        }
        Ok(())
    }

    fn column_bytes(&self, crowd: usize) -> usize {
        let columns = columns!(self, Place { crowd, slot: 0 }, row, cast_slice, kept);
        size_of::<Counts>() + columns.map(<[u8]>::len).sum::<usize>()
    }

    fn header(&self, magic: [u8; 4], crowds: core::ops::Range<usize>) -> Header {
        let mix = |hash: u64, value: u64| xxh3_64_with_seed(&value.to_le_bytes(), hash);
        // What a crowd doesn't use leaves no trace, so that a release can append columns and capacities.
        let mix_size = |hash: u64, (index, size): (usize, usize)| match size {
            0 => hash,
            _ => mix(mix(hash, index as u64), size as u64),
        };
        let (mut packs, mut shape) = (0, 0);
        for crowd in crowds {
            packs = mix(mix(packs, self.crowds[crowd].pack.hash()), self.crowds[crowd].source.hash());
            let columns = columns!(self, Place { crowd, slot: 0 }, row, cast_slice, kept).map(<[u8]>::len);
            let capacities = [
                self.crowds[crowd].capacity,
                self.animation.crowds[crowd].pool.capacity(),
                self.details.pools[crowd].capacity(),
                self.particles.capacity(crowd),
                self.attachments.capacity(),
                self.deformation.seat_count(crowd),
            ];
            shape = columns.enumerate().fold(mix(shape, 0), mix_size);
            shape =
                capacities.into_iter().filter(|_| magic == WORLD).enumerate().fold(mix(shape, 0), mix_size);
        }
        Header { magic, version: VERSION, packs, shape, size: 0, checksum: 0 }
    }

    fn write_character(&self, place: Place, writer: &mut Writer) {
        let animation = &self.animation;
        let offsets = match (animation.leases.row(place), animation.transitions.row(place)) {
            ([Some(lease)], [transition]) => {
                transition.used(animation.crowds[place.crowd].pool.slots().get(lease))
            }
            _ => &[],
        };
        let retained = self.details.retained(place);
        let counts = Counts {
            layers: self.slot(place).layer_count.into(),
            leased: animation.leases.row(place).iter().any(Option::is_some).into(),
            offset_rows: offsets.len() as u32,
            retained_bytes: retained.len() as u32,
        };
        writer.put(bytemuck::bytes_of(&counts));
        columns!(self, place, row, cast_slice, kept).for_each(|row| writer.put(row));
        writer.put(bytemuck::cast_slice(offsets));
        writer.put(retained);
    }

    fn read_character(&mut self, place: Place, body: &mut &[u8]) -> Result {
        let (counts, size) = (take::<Counts>(body)?, self.column_bytes(place.crowd) - size_of::<Counts>());
        let mut rows = body.split_off(..size).ok_or(DAMAGED)?;
        let offsets = body
            .split_off(..(counts.offset_rows as usize).saturating_mul(size_of::<Row>()))
            .ok_or(DAMAGED)?;
        let pool = &self.animation.crowds[place.crowd].pool;
        if counts.layers as usize > self.layers.row(place).len() || offsets.len() > pool.slot_size() {
            return Err(DAMAGED);
        }
        if counts.leased != 0
            && pool.free() == 0
            && self.animation.leases.row(place).iter().all(Option::is_none)
        {
            return Err(Error::Full { what: "transitions", capacity: pool.capacity() });
        }

        self.details.set_retained(place, body.split_off(..counts.retained_bytes as usize).ok_or(DAMAGED)?)?;
        self.slot_mut(place).layer_count = counts.layers as u16;
        for row in columns!(self, place, row_mut, cast_slice_mut, kept_mut) {
            row.copy_from_slice(rows.split_off(..row.len()).ok_or(DAMAGED)?);
        }
        self.details.limit_lod(place, self.crowds[place.crowd].levels.len());
        self.animation.release(place);
        if let ([lease], true) = (self.animation.leases.row_mut(place), counts.leased != 0) {
            let pool = &mut self.animation.crowds[place.crowd].pool;
            *lease = pool.take();
            let slot = lease.as_mut().map_or(&mut [][..], |lease| pool.slots().get_mut(lease));
            bytemuck::cast_slice_mut(slot).get_mut(..offsets.len()).ok_or(DAMAGED)?.copy_from_slice(offsets);
        }
        Ok(())
    }
}

pub(super) fn places(crowd: usize, capacity: usize) -> impl Iterator<Item = Place> {
    (0..capacity).map(move |slot| Place { crowd, slot })
}

/// Counts all that it is given, and stores what fits.
struct Writer<'o> {
    out: &'o mut [u8],
    len: usize,
}

impl Writer<'_> {
    #[inline]
    fn put(&mut self, bytes: &[u8]) {
        if let Some(room) = self.out.get_mut(self.len..self.len + bytes.len()) {
            room.copy_from_slice(bytes);
        }
        self.len += bytes.len();
    }
}

fn write(header: Header, out: &mut [u8], body: impl Fn(&mut Writer)) -> Result<usize> {
    let mut counter = Writer { out: &mut [], len: size_of::<Header>() };
    body(&mut counter);
    check_size("snapshot", counter.len, out.len())?;
    let (head, out) = out[..counter.len].split_at_mut(size_of::<Header>());
    body(&mut Writer { out, len: 0 });
    head.copy_from_slice(bytemuck::bytes_of(&Header {
        size: out.len() as u64,
        checksum: xxh3_64(out),
        ..header
    }));
    Ok(counter.len)
}

/// The body of a snapshot whose header is as `expected`.
fn open(expected: Header, mut snapshot: &[u8]) -> Result<&[u8]> {
    let given = snapshot.len();
    check_size("snapshot", size_of::<Header>(), given)?;
    let header: Header = take(&mut snapshot)?;
    let refusal = match header {
        Header { magic: CHARACTER | WORLD, .. } if header.magic != expected.magic => {
            "a character's snapshot and a world's can't stand in for each other"
        }
        _ if header.magic != expected.magic => "the bytes aren't a snapshot",
        _ if header.version != VERSION => "the snapshot is from a later release of Sinew",
        _ if header.packs != expected.packs => "the snapshot is from another pack",
        _ if header.shape != expected.shape => {
            "the snapshot is from a crowd with other capacities or settings"
        }
        _ => {
            let size = usize::try_from(header.size).unwrap_or(usize::MAX);
            check_size("snapshot", size.saturating_add(size_of::<Header>()), given)?;
            return Some(&snapshot[..size]).filter(|body| xxh3_64(body) == header.checksum).ok_or(DAMAGED);
        }
    };
    Err(Error::Invalid(refusal))
}

fn take<T: Pod>(body: &mut &[u8]) -> Result<T> {
    body.split_off(..size_of::<T>()).map(bytemuck::pod_read_unaligned).ok_or(DAMAGED)
}
