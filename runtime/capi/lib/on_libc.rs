//! What Rust needs, from Linux's C library in place of `std`.

use core::alloc::{GlobalAlloc, Layout};
use core::fmt::{self, Write};

// Rust's `core` and `alloc` come compiled for unwinding, and name two routines that are never called
// here. One is the system's. The other is weak and hidden, so that it never stands in for that of
// another Rust library.
#[cfg_attr(target_env = "gnu", link(name = "gcc_s"))]
unsafe extern "C" {}
core::arch::global_asm!(
    ".pushsection .text.sinew_no_unwinding, \"ax\"",
    ".weak rust_eh_personality",
    ".hidden rust_eh_personality",
    "rust_eh_personality:",
    ".popsection",
);

#[panic_handler]
fn panic(panic: &core::panic::PanicInfo) -> ! {
    let _ = writeln!(StandardError, "a bug in Sinew: {panic}");
    // SAFETY: it takes nothing, and doesn't return.
    unsafe { libc::abort() }
}

struct StandardError;

impl Write for StandardError {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        // SAFETY: it reads only the bytes of `text`.
        unsafe { libc::write(libc::STDERR_FILENO, text.as_ptr().cast(), text.len()) };
        Ok(())
    }
}

struct SystemHeap;

// SAFETY: `posix_memalign` gives a block of that size and alignment, or fails, and `free` takes it back.
unsafe impl GlobalAlloc for SystemHeap {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let (mut block, alignment) = (core::ptr::null_mut(), layout.align().max(size_of::<usize>()));
        // SAFETY: the alignment is a power of two, and no less than a pointer's.
        let failed = unsafe { libc::posix_memalign(&raw mut block, alignment, layout.size()) } != 0;
        if failed { core::ptr::null_mut() } else { block.cast() }
    }

    unsafe fn dealloc(&self, block: *mut u8, _: Layout) {
        // SAFETY: the block is from `alloc`.
        unsafe { libc::free(block.cast()) }
    }
}

#[global_allocator]
static HEAP: SystemHeap = SystemHeap;
