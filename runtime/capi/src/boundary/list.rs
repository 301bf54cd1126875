//! Turning a C array into a Rust slice without the heap.

use core::mem::MaybeUninit;

use super::{Failure, Result};
use crate::error::SinewStatus;

const LONGEST: usize = 1024;

/// Lends `body` the `count` values that `make` gives. They live on the stack, which may be a fibre's,
/// so a short list takes little of it. They are never dropped.
pub(crate) fn with_list<T, R>(
    name: &str,
    count: usize,
    mut make: impl FnMut(usize) -> Result<T>,
    mut body: impl FnMut(&mut [T]) -> Result<R>,
) -> Result<R> {
    let mut run = |slots: &mut [MaybeUninit<T>]| {
        for (index, slot) in slots.iter_mut().enumerate() {
            slot.write(make(index)?);
        }
        // SAFETY: these slots have just been written.
        body(unsafe { slots.assume_init_mut() })
    };
    match count {
        0..=8 => on_stack::<8, T, R>(count, &mut run),
        9..=64 => on_stack::<64, T, R>(count, &mut run),
        65..=LONGEST => on_stack::<LONGEST, T, R>(count, &mut run),
        _ => Err(too_long(name, count)),
    }
}

#[inline(never)]
fn on_stack<const N: usize, T, R>(
    count: usize,
    run: &mut dyn FnMut(&mut [MaybeUninit<T>]) -> Result<R>,
) -> Result<R> {
    run(&mut [const { MaybeUninit::uninit() }; N][..count])
}

#[inline(never)]
fn too_long(name: &str, count: usize) -> Failure {
    Failure::new(
        SinewStatus::ErrorInvalid,
        &format_args!("`{name}` can have at most {LONGEST} items, not {count}"),
    )
}
