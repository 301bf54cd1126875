//! The body of a snapshot: a block for the core, and one for each feature.

use bytemuck::{Pod, Zeroable};

use super::header::{OTHER_SHAPE, TOO_NEW, crowds_of, mix};
use super::settings;
use crate::error::Result;
use crate::world::World;
use crate::world::core::{Core, Cursor, DAMAGED, Field, Part, Place, Reader, Saved, Writer};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct BlockHeader {
    tag: [u8; 4],
    version: u32,
    /// [`Layout::shape`].
    shape: u64,
    /// Of what follows, in bytes.
    length: u64,
}

/// What the packs and the settings fix about one block.
struct Layout {
    /// A hash of its sizes and, for a whole world, its capacities.
    shape: u64,
    /// With its header.
    most_bytes: usize,
}

impl Layout {
    fn of(owner: &dyn Saved, core: &Core, subject: Part) -> Self {
        let mut layout = Self { shape: 0, most_bytes: size_of::<BlockHeader>() };
        if let Part::Character(_) = subject {
            layout.add(owner, subject, None);
        } else {
            layout.add(owner, Part::Shared, Some(1));
            for crowd in crowds_of(core, subject).filter(|&crowd| core.capacity_of(crowd) > 0) {
                layout.add(owner, Part::Character(Place { crowd, slot: 0 }), Some(core.capacity_of(crowd)));
            }
        }
        layout
    }

    /// A world holds up to `copies` of the part. A lone character has none, and fits any capacities.
    fn add(&mut self, owner: &dyn Saved, part: Part, copies: Option<usize>) {
        let mut note = |field: Field| {
            let (shaping, bytes) = match (field, copies) {
                (Field::Fixed(bytes), _) => (bytes, bytes * copies.unwrap_or(1)),
                (Field::Room { bytes, slots }, Some(_)) => (slots, bytes * slots),
                (Field::Room { bytes, .. }, None) => (0, bytes),
            };
            (self.shape, self.most_bytes) = (mix(self.shape, shaping as u64), self.most_bytes + bytes);
        };
        owner.save(part, &mut Writer::Layout(&mut note));
    }
}

fn next_block<'b>(body: &mut &'b [u8]) -> Result<(BlockHeader, &'b [u8])> {
    let header = body.split_off(..size_of::<BlockHeader>()).ok_or(DAMAGED)?;
    let header: BlockHeader = bytemuck::pod_read_unaligned(header);
    Ok((
        header,
        usize::try_from(header.length).ok().and_then(|length| body.split_off(..length)).ok_or(DAMAGED)?,
    ))
}

/// A reader of the block that belongs to `owner`, in a body that has been checked.
fn block_of<'b>(owner: &dyn Saved, body: &'b [u8]) -> Option<Reader<'b>> {
    tagged(owner.kind().tag, body).map(|(header, bytes)| Reader::new(bytes, header.version))
}

fn tagged(tag: [u8; 4], mut body: &[u8]) -> Option<(BlockHeader, &[u8])> {
    core::iter::from_fn(|| next_block(&mut body).ok()).find(|(header, _)| header.tag == tag)
}

fn finish(reader: Reader) -> Result {
    if reader.is_finished() { Ok(()) } else { Err(DAMAGED) }
}

impl World<'_> {
    pub(super) fn block_owners(&self) -> impl Iterator<Item = &dyn Saved> {
        core::iter::once(&self.core as &dyn Saved).chain(self.features.saved())
    }

    pub(super) fn block_owners_mut(&mut self) -> impl Iterator<Item = &mut dyn Saved> {
        core::iter::once(&mut self.core as &mut dyn Saved).chain(self.features.saved_mut())
    }

    pub(super) fn most_block_bytes(&self, subject: Part) -> usize {
        let settings = size_of::<BlockHeader>() + self.settings.bytes(&self.core, subject).len();
        self.block_owners()
            .fold(settings, |sum, owner| sum + Layout::of(owner, &self.core, subject).most_bytes)
    }

    /// Returns the bytes that the blocks take, and stores those that fit in `out`.
    pub(super) fn write_blocks(&self, subject: Part, out: &mut [u8]) -> usize {
        let settings = self.settings.bytes(&self.core, subject);
        let mut writer = Writer::Bytes { out, len: 0 };
        writer.put(&[BlockHeader {
            tag: settings::TAG,
            version: 1,
            shape: 0,
            length: settings.len() as u64,
        }]);
        writer.put(settings);
        self.block_owners().fold(size_of::<BlockHeader>() + settings.len(), |start, owner| {
            let first = start + size_of::<BlockHeader>();
            let mut writer = Writer::Bytes { out, len: first };
            owner.save(subject, &mut writer);
            if let Part::Shared = subject {
                self.core.living().for_each(|place| owner.save(Part::Character(place), &mut writer));
            }
            let end = writer.written();
            let (kind, shape) = (owner.kind(), Layout::of(owner, &self.core, subject).shape);
            let header =
                BlockHeader { tag: kind.tag, version: kind.version, shape, length: (end - first) as u64 };
            Writer::Bytes { out, len: start }.put(&[header]);
            end
        })
    }

    /// Refuses blocks that this world has no use for, before anything is changed.
    fn check_blocks(&self, subject: Part, mut body: &[u8]) -> Result {
        block_of(&self.core, body).ok_or(DAMAGED)?;
        let settings = tagged(settings::TAG, body).map_or(&[][..], |(_, bytes)| bytes);
        while !body.is_empty() {
            let (header, _) = next_block(&mut body)?;
            if header.tag == settings::TAG {
                continue;
            }
            let knows =
                |owner: &&dyn Saved| owner.kind().tag == header.tag && header.version <= owner.kind().version;
            let owner = self.block_owners().find(knows).ok_or(TOO_NEW)?;
            // An earlier version had another layout, which only its owner's `restore` can check.
            if header.version == owner.kind().version
                && header.shape != Layout::of(owner, &self.core, subject).shape
            {
                return Err(self.settings.difference(&self.core, subject, settings).unwrap_or(OTHER_SHAPE));
            }
        }
        Ok(())
    }

    pub(super) fn read_character(&mut self, place: Place, body: &[u8]) -> Result {
        self.check_blocks(Part::Character(place), body)?;
        for is_trial in [true, false] {
            for owner in self.block_owners_mut() {
                match block_of(owner, body).map(|reader| reader.on_trial(is_trial)) {
                    Some(mut reader) => {
                        owner.restore(Part::Character(place), &mut reader).and_then(|()| finish(reader))?
                    }
                    // The feature is newer than the snapshot.
                    None if !is_trial => owner.reset(place),
                    None => {}
                }
            }
        }
        Ok(())
    }

    pub(super) fn read_world(&mut self, body: &[u8]) -> Result {
        self.check_blocks(Part::Shared, body)?;
        self.clear();
        let (core, mut cursor) = (&mut self.core, Cursor::default());
        let mut reader = block_of(core, body).ok_or(DAMAGED)?;
        let restored = core.restore(Part::Shared, &mut reader);
        // Even after a failure, since the characters that came to life must be whole.
        core.living().for_each(|place| self.features.reset(place));
        restored?;
        while let Some(place) = cursor.next(core) {
            core.restore(Part::Character(place), &mut reader)?;
        }
        finish(reader)?;
        for owner in self.features.saved_mut() {
            if let Some(mut reader) = block_of(owner, body) {
                owner.restore(Part::Shared, &mut reader)?;
                core.living().try_for_each(|place| owner.restore(Part::Character(place), &mut reader))?;
                finish(reader)?;
            }
        }
        Ok(())
    }
}
