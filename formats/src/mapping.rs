//! Packs mapped from files.

#![allow(unsafe_code)]

use std::fs::File;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::{fmt, io};

use memmap2::Mmap;

use crate::error::PackError;
use crate::pack::Pack;

/// A pack that the operating system pages in from its file.
///
/// Replace the file only by renaming another over it, as `sinew bake` does. Writing into it or
/// truncating it while it is mapped changes the bytes under the runtime.
pub struct MappedPack {
    /// Borrows from `map`, and is only lent out for as long as `self` is borrowed.
    pack: Pack<'static>,
    #[cfg_attr(not(unix), expect(dead_code, reason = "it only keeps the bytes mapped"))]
    map: Mmap,
}

/// Why a file couldn't be used as a pack.
#[derive(Debug)]
#[non_exhaustive]
pub enum MapError {
    /// The file couldn't be opened or mapped.
    Io(PathBuf, io::Error),
    /// Its content is wrong.
    Pack(PathBuf, PackError),
}

impl MappedPack {
    /// Maps the file and checks it as [`Pack::open`] does.
    /// # Errors
    /// If the file can't be opened or mapped, or [`Pack::open`] refuses it.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, MapError> {
        let path = path.as_ref();
        let map = map_file(path).map_err(|error| MapError::Io(path.into(), error))?;
        // SAFETY: the mapped bytes stay at their address when `map` moves and live until it drops.
        // `pack` ties every use of them to a borrow of `self`.
        let bytes: &'static [u8] = unsafe { core::slice::from_raw_parts(map.as_ptr(), map.len()) };
        let pack = Pack::open(bytes).map_err(|error| MapError::Pack(path.into(), error))?;
        Ok(Self { pack, map })
    }

    /// The pack.
    pub fn pack(&self) -> &Pack<'_> {
        &self.pack
    }

    /// Waits until these bytes of the file are in memory. Call it on a thread that may wait for the disk.
    pub fn load(&self, bytes: Range<usize>) {
        #[cfg(unix)]
        if self.map.get(bytes.clone()).is_some() {
            // One large read is quicker than a fault for each page. It is only advice, so it may fail.
            let _ = self.map.advise_range(memmap2::Advice::WillNeed, bytes.start, bytes.len());
        }
        self.pack.touch(bytes);
    }

    /// Gives the memory of these bytes back to the system, which reads them again if they are used. It does nothing
    /// outside Unix.
    pub fn unload(&self, bytes: Range<usize>) {
        // A huge page can't be unloaded in part.
        #[cfg(target_os = "linux")]
        let _ = self.map.advise(memmap2::Advice::NoHugePage);
        #[cfg(unix)]
        if let Some(pages) = self.pack.whole_pages(bytes) {
            // SAFETY: the mapping is of a file and read-only, so its pages come back as they were.
            let _ = unsafe {
                self.map.unchecked_advise_range(memmap2::UncheckedAdvice::DontNeed, pages.start, pages.len())
            };
        }
        #[cfg(not(unix))]
        let _ = bytes;
    }
}

fn map_file(path: &Path) -> io::Result<Mmap> {
    let file = File::open(path)?;
    if file.metadata()?.is_dir() {
        return Err(io::ErrorKind::IsADirectory.into());
    }
    // SAFETY: the mapping is read-only. No program can stop another from writing into the file;
    // the baker never does, and `MappedPack` asks the same of everyone else.
    unsafe { Mmap::map(&file) }
}

impl fmt::Debug for MappedPack {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.pack.fmt(f)
    }
}

impl fmt::Display for MapError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Io(path, error) => write!(f, "{}: {error}", path.display()),
            Self::Pack(path, error) => write!(f, "{}: {error}", path.display()),
        }
    }
}

impl core::error::Error for MapError {}
