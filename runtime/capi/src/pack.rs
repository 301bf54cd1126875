//! Opening and closing packs.

mod mapping;

use core::ffi::{c_char, c_void};
use core::sync::atomic::AtomicUsize;
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use mapping::{MappedPack, map};
use sinew_runtime::Pack;

use crate::boundary::{
    Block, Handle, Out, Result, call_logged, destroy, fail, handle, items, optional, text,
};
use crate::error::{SinewError, SinewStatus};
use crate::host::SinewHost;

/// A pack's bytes must start on a multiple of this.
pub const SINEW_PACK_ALIGNMENT: usize = 64;

const _: () = assert!(SINEW_PACK_ALIGNMENT == sinew_formats::ALIGNMENT);

/// A skeleton with its clips, masks, graph and IK, as `sinew bake` wrote them. It never changes, so
/// any number of threads and worlds can use it at once.
pub struct SinewPack(PackObject);

#[repr(C)]
struct PackObject {
    mark: u64,
    /// How many crowds use it, and how many worlds have added it.
    users: AtomicUsize,
    host: SinewHost,
    bytes: Bytes,
    block: Block,
}

enum Bytes {
    Borrowed(Pack<'static>),
    Mapped(MappedPack),
}

// SAFETY: the object is `repr(C)`, starts with its mark, and is all that the wrapper holds.
unsafe impl Handle for SinewPack {
    const MARK: u64 = u64::from_le_bytes(*b"SnwPack\x9d");
    const KIND: &'static str = "pack";
}

impl SinewPack {
    /// Runs the body of a function that reads a pack.
    pub(crate) unsafe fn with(
        pack: *const Self,
        error: *mut SinewError,
        body: impl FnOnce(&Pack) -> Result,
    ) -> SinewStatus {
        call_logged(error, |host| body(Self::enter(pack, host)?))
    }

    #[inline(never)]
    unsafe fn enter<'a>(pack: *const Self, host: &mut SinewHost) -> Result<&'a Pack<'a>> {
        let pack = handle(pack, "pack")?;
        *host = pack.0.host;
        Ok(pack.pack())
    }

    pub(crate) fn pack(&self) -> &Pack<'_> {
        match &self.0.bytes {
            Bytes::Borrowed(pack) => pack,
            Bytes::Mapped(mapped) => mapped.pack(),
        }
    }

    pub(crate) fn mapped(&self) -> Option<&MappedPack> {
        if let Bytes::Mapped(mapped) = &self.0.bytes { Some(mapped) } else { None }
    }

    /// Keeps it from being closed until `release`.
    pub(crate) fn retain(&self) {
        self.0.users.fetch_add(1, Relaxed);
    }

    pub(crate) fn release(&self) {
        self.0.users.fetch_sub(1, Release);
    }

    unsafe fn open(
        hooks: *const SinewHost,
        pack: *mut *mut Self,
        error: *mut SinewError,
        open: impl FnOnce() -> Result<Bytes>,
    ) -> SinewStatus {
        call_logged(error, |host| {
            Out::new(pack, "pack")?.set(core::ptr::null_mut())?;
            *host = optional(hooks, 1, "host")?.map(|hooks| hooks[0]).unwrap_or_default();
            let (bytes, block) = (open()?, host.allocate(size_of::<Self>())?);
            let object = block.start().cast::<Self>();
            let value =
                PackObject { mark: Self::MARK, users: AtomicUsize::new(0), host: *host, bytes, block };
            // SAFETY: the block is large enough, and aligned to 64.
            unsafe { object.write(Self(value)) };
            Out::new(pack, "pack")?.set(object)
        })
    }
}

/// Opens the pack in `size` bytes at `data`, a multiple of `SINEW_PACK_ALIGNMENT`. They are checked and
/// then read in place, so they must stay there, unchanged, until `sinew_pack_close`. `host` may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_pack_open(
    data: *const c_void,
    size: usize,
    host: *const SinewHost,
    pack: *mut *mut SinewPack,
    error: *mut SinewError,
) -> SinewStatus {
    SinewPack::open(host, pack, error, || Ok(Bytes::Borrowed(Pack::open(items(data.cast(), size, "data")?)?)))
}

/// Maps the pack in a file. `path` is UTF-8 on Windows. While it is open, replace the file only by
/// renaming another over it, as `sinew bake` does. `host` may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_pack_map(
    path: *const c_char,
    host: *const SinewHost,
    pack: *mut *mut SinewPack,
    error: *mut SinewError,
) -> SinewStatus {
    SinewPack::open(host, pack, error, || map(text(path, "path")?).map(Bytes::Mapped))
}

/// Reads every byte and compares them with the stored hash. Opening checks only the structure, after
/// which damaged keys are safe but give wrong poses.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_pack_verify(pack: *const SinewPack, error: *mut SinewError) -> SinewStatus {
    SinewPack::with(pack, error, |pack| Ok(pack.verify()?))
}

/// Closes a pack; NULL is ignored. While a world uses it, this fails with `SINEW_ERROR_IN_USE` and it stays open.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sinew_pack_close(pack: *mut SinewPack, error: *mut SinewError) -> SinewStatus {
    if pack.is_null() {
        return SinewStatus::Ok;
    }
    call_logged(error, |host| {
        let object = &handle(pack, "pack")?.0;
        *host = object.host;
        let users = object.users.load(Acquire);
        if users > 0 {
            return fail!(
                ErrorInUse,
                "the pack is still used by {users} crowd(s): destroy their worlds first, or drop its clips from them"
            );
        }
        destroy(pack);
        Ok(())
    })
}
