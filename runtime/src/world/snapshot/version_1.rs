//! Snapshots of version 1, which release 0.1 wrote. They have no blocks: each character has every feature's columns
//! in a row. This cuts them into what version 1 of each feature's block holds, and has the features read that.

use bytemuck::{Pod, Zeroable, bytes_of};
use sinew_formats::Row;
use sinew_formats::records::NONE;

use super::header::{OTHER_SHAPE, crowds_of, mix};
use crate::error::Result;
use crate::world::World;
use crate::world::core::{DAMAGED, Field, Part, Place, Reader, Saved, Writer};

/// The blocks in the order of their columns, each with its number of columns.
const BLOCKS: [(&[u8; 4], usize); 11] = [
    (b"CORE", 1),
    (b"LAYR", 1),
    (b"FLOK", 1),
    (b"PART", 1),
    (b"LODS", 1),
    (b"DYNA", 1),
    (b"ANIM", 8),
    (b"IKIN", 2),
    (b"FEET", 1),
    (b"MESH", 1),
    (b"DRIV", 1),
];
const COLUMNS: usize = 19;

/// Comes before a character's columns. After them come its transition's offsets, and its interpolated poses.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Counts {
    layers: u32,
    /// 1 if it holds a transition's slot, which it can before that has any offsets.
    leased: u32,
    offset_rows: u32,
    interpolated_bytes: u32,
}

impl World<'_> {
    pub(super) fn read_version_1(&mut self, subject: Part, shape: u64, body: &[u8]) -> Result {
        if shape != self.version_1_shape(subject) {
            return Err(OTHER_SHAPE);
        }
        if let Part::Character(place) = subject {
            let sizes = self.column_sizes(place.crowd);
            let mut read =
                |is_trial| self.read_columns(place, &sizes, &mut Reader::new(body, 1).on_trial(is_trial));
            return read(true).and_then(|()| read(false));
        }
        self.clear();
        let from = &mut Reader::new(body, 1);
        for tag in [b"LODS", b"FLOK", b"PART"] {
            self.owner_of(tag)?.restore(Part::Shared, from)?;
        }
        for crowd in 0..self.core.crowds.len() {
            let sizes = self.column_sizes(crowd);
            for place in self.core.places(crowd) {
                self.core.set_generation(place, from.take()?);
                if self.core.slot(place).is_alive() {
                    self.features.reset(place);
                    self.read_columns(place, &sizes, from)?;
                    self.features.meshes.take_seat(place, from.take()?).ok_or(DAMAGED)?;
                }
            }
        }
        while !from.is_finished() {
            self.core.restore_attachment(from.take()?)?;
        }
        Ok(())
    }

    fn read_columns(&mut self, place: Place, sizes: &[usize; COLUMNS], from: &mut Reader) -> Result {
        let counts: Counts = from.take()?;
        let mut columns = Reader::new(from.bytes(sizes.iter().sum())?, 1);
        let offsets = from.bytes((counts.offset_rows as usize).saturating_mul(size_of::<Row>()))?;
        let poses = from.bytes(counts.interpolated_bytes as usize)?;
        let offset_rows = if counts.leased != 0 { counts.offset_rows } else { NONE };
        let pose_rows = if poses.is_empty() { NONE } else { (poses.len() / size_of::<Row>()) as u32 };

        let mut sizes = sizes.iter();
        for (tag, count) in BLOCKS {
            let pooled: [&[u8]; 2] = match tag {
                b"ANIM" => [bytes_of(&offset_rows), offsets],
                b"LODS" => [bytes_of(&pose_rows), poses],
                _ => [&[], &[]],
            };
            let block = Reader::new(columns.bytes(sizes.by_ref().take(count).sum())?, 1);
            self.owner_of(tag)?
                .restore(Part::Character(place), &mut block.followed_by(&pooled).on_trial(from.is_trial))?;
        }
        if !from.is_trial {
            let newer = self
                .block_owners_mut()
                .filter(|owner| BLOCKS.iter().all(|(tag, _)| **tag != owner.kind().tag));
            newer.for_each(|owner| owner.reset(place));
            self.features.layers.set_count(place, counts.layers as usize);
        }
        Ok(())
    }

    fn owner_of(&mut self, tag: &[u8; 4]) -> Result<&mut dyn Saved> {
        self.block_owners_mut().find(|owner| owner.kind().tag == *tag).ok_or(DAMAGED)
    }

    /// In bytes. Those of a block that is still at version 1 are read off today's layout.
    fn column_sizes(&self, crowd: usize) -> [usize; COLUMNS] {
        let mut sizes = [0; COLUMNS];
        let mut rest = sizes.iter_mut();
        for (tag, count) in BLOCKS.into_iter().filter(|_| self.core.capacity_of(crowd) > 0) {
            let mut own = rest.by_ref().take(count);
            let changed: &[usize] = match tag {
                b"ANIM" => &self.features.animation.version_1_sizes(crowd),
                b"FEET" => &[self.features.feet.version_1_size(crowd)],
                _ => &[],
            };
            changed.iter().zip(own.by_ref()).for_each(|(old, size)| *size = *old);
            let mut note = |field: Field| {
                if let Field::Fixed(bytes) = field {
                    own.next().into_iter().for_each(|size| *size = bytes);
                }
            };
            for owner in self.block_owners().filter(|owner| owner.kind().tag == *tag) {
                owner.save(Part::Character(Place { crowd, slot: 0 }), &mut Writer::Layout(&mut note));
            }
        }
        sizes
    }

    fn version_1_shape(&self, subject: Part) -> u64 {
        let mix_sizes = |hash: u64, sizes: &[usize]| {
            let used = (0..).zip(sizes).filter(|(_, size)| **size > 0);
            used.fold(mix(hash, 0), |hash, (index, &size)| mix(mix(hash, index), size as u64))
        };
        crowds_of(&self.core, subject).fold(0, |shape, crowd| {
            let capacities = [
                self.core.capacity_of(crowd),
                self.features.animation.transition_capacity(crowd),
                self.features.details.interpolated_capacity(crowd),
                self.features.particles.capacity(crowd),
                self.core.attachments.capacity(),
                self.features.meshes.seat_count(crowd),
            ];
            let capacities: &[usize] = if let Part::Shared = subject { &capacities } else { &[] };
            mix_sizes(mix_sizes(shape, &self.column_sizes(crowd)), capacities)
        })
    }
}
