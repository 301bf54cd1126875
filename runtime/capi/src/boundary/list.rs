//! Turning a C array into a Rust slice without the heap.

use core::mem::MaybeUninit;

use super::{Result, fail};

const LONGEST: usize = 1024;

/// Lends `body` the `count` values that `make` gives. They live on the stack, which may be a fibre's,
/// so a short list takes little of it. They are never dropped.
pub(crate) fn with_list<T, R>(
    name: &str,
    count: usize,
    mut make: impl FnMut(usize) -> Result<T>,
    mut body: impl FnMut(&mut [T]) -> Result<R>,
) -> Result<R> {
    match count {
        0..=8 => on_stack::<8, T, R>(count, &mut make, &mut body),
        9..=64 => on_stack::<64, T, R>(count, &mut make, &mut body),
        65..=LONGEST => on_stack::<LONGEST, T, R>(count, &mut make, &mut body),
        _ => fail!(ErrorInvalid, "`{name}` can have at most {LONGEST} items, not {count}"),
    }
}

#[inline(never)]
fn on_stack<const N: usize, T, R>(
    count: usize,
    make: &mut dyn FnMut(usize) -> Result<T>,
    body: &mut dyn FnMut(&mut [T]) -> Result<R>,
) -> Result<R> {
    let mut slots = [const { MaybeUninit::uninit() }; N];
    for (index, slot) in slots[..count].iter_mut().enumerate() {
        slot.write(make(index)?);
    }
    // SAFETY: these slots have just been written.
    body(unsafe { slots[..count].assume_init_mut() })
}
