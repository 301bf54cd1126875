//! Status codes and messages, as C sees them.

use core::ffi::c_char;

/// The bytes in a message, with its closing NUL. Longer ones are cut.
pub const SINEW_MESSAGE_SIZE: usize = 496;

/// How a call went. Later releases may add codes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, bytemuck::CheckedBitPattern)]
#[repr(u32)]
pub enum SinewStatus {
    /// It was done.
    Ok = 0,
    /// A pointer is NULL and may not be.
    ErrorNull = 1,
    /// A pointer isn't aligned as its type or its function requires.
    ErrorMisaligned = 2,
    /// A buffer or a block is too short. The message gives the size needed.
    ErrorShortBuffer = 3,
    /// A value, or a combination of them, can't work.
    ErrorInvalid = 4,
    /// An index is past the end of its list.
    ErrorOutOfRange = 5,
    /// Nothing has that name.
    ErrorNotFound = 6,
    /// The character has been despawned, or never existed.
    ErrorStaleId = 7,
    /// A declared capacity is used up.
    ErrorFull = 8,
    /// The allocator or the system refused memory or a thread.
    ErrorOutOfMemory = 9,
    /// Another call, such as an update, is using the world or the pool.
    ErrorBusy = 10,
    /// A world still uses the pack.
    ErrorInUse = 11,
    /// The file can't be opened or mapped.
    ErrorIo = 12,
    /// The bytes aren't a pack, or are damaged.
    ErrorBadPack = 13,
    /// A pack or a struct needs a newer release, or this build has no threads or files.
    ErrorUnsupported = 14,
    /// A bug in Sinew was stopped at the boundary. A world that it struck can only be destroyed. If the bug is
    /// a panic, a library built without Rust's `std`, as on Linux by default, aborts instead.
    ErrorInternal = 15,
}

/// Why a call failed. It is written only then.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct SinewError {
    /// What the call returned.
    pub status: SinewStatus,
    /// For a call over arrays, how many items were skipped; else 0.
    pub skipped: u32,
    /// The index of the first of those, which is the one that `message` is about.
    pub item: u64,
    /// One line of UTF-8, ending in NUL.
    pub message: [c_char; SINEW_MESSAGE_SIZE],
}
