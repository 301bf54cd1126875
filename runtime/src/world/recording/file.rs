//! The file of a recording: a header, and entries.

use bytemuck::{Pod, Zeroable};
use xxhash_rust::xxh3::xxh3_64;

use super::Replay;
use crate::error::{Error, Result, check_size};
use crate::world::core::{Part, Writer};
use crate::world::def::require;
use crate::world::{CharacterId, World};

const MAGIC: [u8; 8] = *b"SINEWREC";
const VERSION: u64 = 1;

pub(super) const DAMAGED: Error = Error::Invalid("the recording is damaged");
pub(super) const TOO_NEW: Error = Error::Invalid("the recording is from a later release of Sinew");

/// A [`Subject`] and its crowd's settings. The entries up to the next one are that character's.
const CHARACTER: [u8; 4] = *b"char";
/// A frame starts, with its seconds.
pub(super) const FRAME: [u8; 4] = *b"tick";
/// The answers to ground queries.
pub(super) const HITS: [u8; 4] = *b"hits";
/// The wind that smoke added in a run. It comes first in that run's result.
pub(super) const BREEZE: [u8; 4] = *b"brze";
/// A run of the world. In place of a version it has the flags below.
pub(super) const RUN: [u8; 4] = *b"run ";
pub(super) const ADVANCES: u8 = 1;
pub(super) const QUERIES: u8 = 2;
pub(super) const POSES: u8 = 4;
/// The entries of the state after the run follow, up to [`END`].
pub(super) const HAS_RESULT: u8 = 8;
pub(super) const END: [u8; 4] = *b"end ";

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Header {
    magic: [u8; 8],
    version: u64,
    /// Of what follows, in bytes.
    size: u64,
    checksum: u64,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Subject {
    pub(super) id: CharacterId,
    /// The hashes of its crowd's pack and source.
    pub(super) packs: [u64; 2],
    /// 1 if its instruction set fused multiplications with additions, which decides the last bits, or 0.
    pub(super) is_fused: u32,
    pub(super) had_host_stage: u32,
}

/// A feature's block has its tag and version of snapshots. Other tags are in lower case.
#[derive(Clone, Copy)]
pub(super) struct Entry<'b> {
    pub(super) tag: [u8; 4],
    pub(super) version: u8,
    pub(super) bytes: &'b [u8],
}

impl<'b> Entry<'b> {
    pub(super) const HEADER: usize = 8;

    #[inline(always)]
    pub(super) fn header(tag: [u8; 4], version: u8, length: usize) -> [u32; 2] {
        [u32::from_le_bytes(tag), length as u32 | u32::from(version) << 24]
    }

    #[inline(always)]
    pub(super) fn write(tag: [u8; 4], version: u8, bytes: &[u8], out: &mut Writer) {
        out.put(&Self::header(tag, version, bytes.len()));
        out.put(bytes);
    }

    /// Takes the first off `rest`.
    pub(super) fn read(rest: &mut &'b [u8]) -> Result<Self> {
        let [tag, word]: [u32; 2] =
            bytemuck::pod_read_unaligned(rest.split_off(..Self::HEADER).ok_or(DAMAGED)?);
        let bytes = rest.split_off(..(word & 0xff_ffff) as usize).ok_or(DAMAGED)?;
        Ok(Self { tag: tag.to_le_bytes(), version: (word >> 24) as u8, bytes })
    }
}

impl World<'_> {
    /// The bytes that [`save_recording`](Self::save_recording) would write now. They are never more than
    /// [`max_recorded`](crate::WorldDef::max_recorded) times [`recording_size`](crate::WorldDef::recording_size), plus 32.
    pub fn saved_recording_size(&self) -> usize {
        size_of::<Header>() + self.write_tracks(&mut [])
    }

    /// Writes what has been [recorded](Self::set_recorded) as the bytes of a `.sinewrec` file, and returns their number.
    /// The recording goes on.
    /// # Errors
    /// If no frame has been recorded, or `out` is too short.
    pub fn save_recording(&self, out: &mut [u8]) -> Result<usize> {
        let size = self.saved_recording_size();
        require(
            size > size_of::<Header>(),
            "no frame has been recorded: call set_recorded, and then advance",
        )?;
        check_size("recording", size, out.len())?;
        let (header, body) = out[..size].split_at_mut(size_of::<Header>());
        self.write_tracks(body);
        let own = Header { magic: MAGIC, version: VERSION, size: body.len() as u64, checksum: xxh3_64(body) };
        header.copy_from_slice(bytemuck::bytes_of(&own));
        Ok(size)
    }

    /// Returns the bytes that they take, and stores those that fit in `out`.
    fn write_tracks(&self, out: &mut [u8]) -> usize {
        let mut out = Writer::Bytes { out, len: 0 };
        let tracks = self.recorder.tracks.iter().filter(|track| track.has_begun());
        for (id, track) in tracks.filter_map(|track| Some((track.id?, track))) {
            let (crowd, settings) =
                (&self.core.crowds[id.crowd()], self.settings.bytes(&self.core, Part::Character(id.place())));
            out.put(&Entry::header(CHARACTER, 1, size_of::<Subject>() + settings.len()));
            out.put(&[Subject {
                id,
                packs: [crowd.pack.hash(), crowd.source.hash()],
                is_fused: self.core.backend.is_fused().into(),
                had_host_stage: track.had_host_stage.into(),
            }]);
            out.put(settings);
            track.pages().for_each(|page| out.put(page));
        }
        out.written()
    }
}

/// The bytes that [`World::save_recording`] wrote.
#[derive(Clone, Copy)]
pub struct Recording<'b> {
    body: &'b [u8],
}

impl<'b> Recording<'b> {
    /// What every recording starts with.
    pub const MAGIC: [u8; 8] = MAGIC;

    /// Checks every byte.
    /// # Errors
    /// If the bytes aren't a recording, are cut short or damaged, or are from a later release.
    pub fn open(bytes: &'b [u8]) -> Result<Self> {
        const CUT_SHORT: Error = Error::Invalid("the recording is cut short");
        require(bytes.starts_with(&MAGIC), "it isn't a recording")?;
        let (header, body) = bytes.split_at_checked(size_of::<Header>()).ok_or(CUT_SHORT)?;
        let header: Header = bytemuck::pod_read_unaligned(header);
        if header.version != VERSION {
            return Err(if header.version > VERSION { TOO_NEW } else { DAMAGED });
        }
        let body = usize::try_from(header.size).ok().and_then(|size| body.get(..size)).ok_or(CUT_SHORT)?;
        if xxh3_64(body) != header.checksum || !body.starts_with(&CHARACTER) {
            return Err(DAMAGED);
        }
        let mut rest = body;
        while !rest.is_empty() {
            next_character(&mut rest)?;
        }
        Ok(Self { body })
    }

    /// One for each recorded character, at its first frame. There is at least one.
    pub fn replays(&self) -> impl Iterator<Item = Replay<'b>> + use<'b> {
        let mut rest = self.body;
        core::iter::from_fn(move || next_character(&mut rest).ok())
    }
}

fn next_character<'b>(rest: &mut &'b [u8]) -> Result<Replay<'b>> {
    let (subject, settings) =
        Entry::read(rest)?.bytes.split_at_checked(size_of::<Subject>()).ok_or(DAMAGED)?;
    let start = *rest;
    while !rest.is_empty() && !rest.starts_with(&CHARACTER) {
        Entry::read(rest)?;
    }
    Ok(Replay::new(bytemuck::pod_read_unaligned(subject), settings, &start[..start.len() - rest.len()]))
}
