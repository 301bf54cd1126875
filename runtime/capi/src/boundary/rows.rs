//! Rows for one skeleton in the caller's memory. A header goes before them, so that a kernel can check
//! what it is given.

use core::ffi::c_void;

use sinew_runtime::{Error, Pack, Row};

use super::{Handle, Out, Result, handle, item, items, items_mut};

#[repr(C, align(32))]
pub(crate) struct Header {
    mark: u64,
    skeleton_id: u64,
    rows: usize,
}

const _: () = assert!(size_of::<Header>() == size_of::<Row>() && align_of::<Header>() == align_of::<Row>());

/// # Safety
/// The type holds a `Header` and nothing else.
pub(crate) unsafe trait Rows: Handle {
    fn count(pack: &Pack) -> usize {
        pack.skeleton().pose_rows()
    }

    fn size(pack: &Pack) -> usize {
        (1 + Self::count(pack)) * size_of::<Row>()
    }

    /// Makes one in `memory`. It gets its mark only if `fill` succeeds.
    unsafe fn init(
        pack: &Pack,
        (memory, size): (*mut c_void, usize),
        out: *mut *mut Self,
        fill: impl FnOnce(&mut [Row]) -> Result,
    ) -> Result {
        Out::new(out, Self::KIND)?.set(core::ptr::null_mut())?;
        let (needed, skeleton_id, rows) = (Self::size(pack), pack.skeleton().id(), Self::count(pack));
        let header = |mark| Out::new(memory.cast(), "memory")?.set(Header { mark, skeleton_id, rows });
        if size < needed {
            return Err(Error::ShortBuffer { buffer: Self::KIND, needed, given: size }.into());
        }
        header(0)?;
        fill(items_mut(memory.cast::<Row>().wrapping_add(1), rows, "memory")?)?;
        header(Self::MARK)?;
        Out::new(out, Self::KIND)?.set(memory.cast())
    }

    unsafe fn rows<'a>(pack: &Pack, object: *const Self, name: &str) -> Result<&'a [Row]> {
        handle(object, name)?;
        let header = item(object.cast::<Header>(), name)?;
        if header.skeleton_id != pack.skeleton().id() || header.rows != Self::count(pack) {
            return Err(Error::OtherSkeleton(Self::KIND).into());
        }
        items(object.wrapping_add(1).cast(), header.rows, name)
    }

    unsafe fn rows_mut<'a>(pack: &Pack, object: *mut Self, name: &str) -> Result<&'a mut [Row]> {
        let count = Self::rows(pack, object, name)?.len();
        items_mut(object.wrapping_add(1).cast(), count, name)
    }
}
