//! Mapping a pack's file: through `std`, through Linux's C library, or not at all.

pub(crate) use system::{MappedPack, map};

#[cfg(feature = "std")]
mod system {
    use core::ffi::CStr;

    use sinew_runtime::MapError;
    pub(crate) use sinew_runtime::MappedPack;

    use crate::boundary::{Failure, Result, pack_status};
    use crate::error::SinewStatus;

    pub(crate) fn map(path: &CStr) -> Result<MappedPack> {
        #[cfg(unix)]
        let path = <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(path.to_bytes());
        #[cfg(not(unix))]
        let Ok(path) = path.to_str() else {
            return crate::boundary::fail!(ErrorInvalid, "`path` isn't UTF-8");
        };
        MappedPack::open(path).map_err(|error| match &error {
            MapError::Pack(_, cause) => Failure::new(pack_status(cause), &error),
            _ => Failure::new(SinewStatus::ErrorIo, &error),
        })
    }
}

#[cfg(all(feature = "libc", not(feature = "std")))]
mod system {
    use core::ffi::{CStr, c_int, c_void};
    use core::fmt;
    use core::mem::MaybeUninit;
    use core::ops::Range;

    use sinew_runtime::Pack;

    use crate::boundary::{Failure, Result, fail, pack_status};

    pub(crate) struct MappedPack {
        /// Borrows from `map`, and is only lent out for as long as `self` is borrowed.
        pack: Pack<'static>,
        map: Map,
    }

    impl MappedPack {
        pub(crate) fn pack(&self) -> &Pack<'_> {
            &self.pack
        }

        pub(crate) fn load(&self, bytes: Range<usize>) {
            self.advise(bytes.clone(), libc::MADV_WILLNEED);
            self.pack.touch(bytes);
        }

        pub(crate) fn unload(&self, bytes: Range<usize>) {
            self.advise(bytes, libc::MADV_DONTNEED);
        }

        /// It is only advice, so it may fail.
        fn advise(&self, bytes: Range<usize>, advice: c_int) {
            if let Some(pages) = self.pack.whole_pages(bytes) {
                // SAFETY: the pages lie within the mapping, which is of a file and read-only, so they come back as they were.
                unsafe { libc::madvise(self.map.start.byte_add(pages.start), pages.len(), advice) };
            }
        }
    }

    pub(crate) fn map(path: &CStr) -> Result<MappedPack> {
        let name = Lossy(path.to_bytes());
        let map = match Map::open(path) {
            Ok(map) => map,
            Err(code) => return fail!(ErrorIo, "{name}: {}", Lossy(describe(code, &mut [0; 128]))),
        };
        // SAFETY: the bytes are mapped until `map` drops, and `MappedPack` ties their use to a borrow of it.
        match Pack::open(unsafe { core::slice::from_raw_parts(map.start.cast(), map.len) }) {
            Ok(pack) => Ok(MappedPack { pack, map }),
            Err(error) => Err(Failure::new(pack_status(&error), &format_args!("{name}: {error}"))),
        }
    }

    struct Map {
        start: *mut c_void,
        len: usize,
    }

    impl Map {
        /// The error is `errno`.
        fn open(path: &CStr) -> core::result::Result<Self, c_int> {
            // SAFETY: the path ends in NUL.
            let file = unsafe { libc::open(path.as_ptr(), libc::O_RDONLY | libc::O_CLOEXEC) };
            if file < 0 {
                return Err(errno());
            }
            let map = Self::of(file);
            // SAFETY: the descriptor is ours, and a mapping outlives it.
            unsafe { libc::close(file) };
            map
        }

        fn of(file: c_int) -> core::result::Result<Self, c_int> {
            let mut status = MaybeUninit::uninit();
            // SAFETY: `fstat` fills `status` if it returns 0.
            let status: libc::stat = unsafe {
                if libc::fstat(file, status.as_mut_ptr()) != 0 {
                    return Err(errno());
                }
                status.assume_init()
            };
            if status.st_mode & libc::S_IFMT == libc::S_IFDIR {
                return Err(libc::EISDIR);
            }
            let len = usize::try_from(status.st_size).map_err(|_| libc::EFBIG)?;
            // SAFETY: a new read-only mapping touches no memory in use. An empty one is refused, hence the 1.
            let start = unsafe {
                libc::mmap(core::ptr::null_mut(), len.max(1), libc::PROT_READ, libc::MAP_SHARED, file, 0)
            };
            if start == libc::MAP_FAILED { Err(errno()) } else { Ok(Self { start, len }) }
        }
    }

    impl Drop for Map {
        fn drop(&mut self) {
            // SAFETY: this is the mapping that `of` made, and nothing borrows from it any more.
            unsafe { libc::munmap(self.start, self.len.max(1)) };
        }
    }

    fn errno() -> c_int {
        // SAFETY: it points to this thread's own `errno`.
        unsafe { *libc::__errno_location() }
    }

    fn describe(code: c_int, room: &mut [u8]) -> &[u8] {
        // SAFETY: it writes no more than the length given.
        unsafe { libc::strerror_r(code, room.as_mut_ptr().cast(), room.len()) };
        room.split(|&byte| byte == 0).next().unwrap_or_default()
    }

    /// Bytes that may not be UTF-8.
    struct Lossy<'a>(&'a [u8]);

    impl fmt::Display for Lossy<'_> {
        fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            self.0.utf8_chunks().try_for_each(|chunk| {
                f.write_str(chunk.valid())?;
                f.write_str(if chunk.invalid().is_empty() { "" } else { "\u{fffd}" })
            })
        }
    }
}

#[cfg(not(any(feature = "std", feature = "libc")))]
mod system {
    use core::ffi::CStr;

    use sinew_runtime::Pack;

    use crate::boundary::{Result, fail};

    pub(crate) enum MappedPack {}

    impl MappedPack {
        pub(crate) fn pack(&self) -> &Pack<'_> {
            match *self {}
        }

        pub(crate) fn load(&self, _: core::ops::Range<usize>) {}

        pub(crate) fn unload(&self, _: core::ops::Range<usize>) {}
    }

    pub(crate) fn map(_: &CStr) -> Result<MappedPack> {
        fail!(ErrorUnsupported, "this build has no files: use sinew_pack_open")
    }
}
