//! The two buffers of the unpacking loops that safe code would spend much of their time on.

use core::mem::MaybeUninit;

use sinew_formats::records::packed::Window;

/// Room on the stack for up to `N` values, which isn't cleared first.
pub struct StackBuffer<T, const N: usize>([MaybeUninit<T>; N]);

impl<T: Copy, const N: usize> StackBuffer<T, N> {
    #[inline(always)]
    pub fn uninit() -> Self {
        Self([const { MaybeUninit::uninit() }; N])
    }

    /// The `value` of each of the first `N` of `inputs`. Unlike `collect`, this is always inlined.
    #[inline(always)]
    pub fn fill<I>(&mut self, inputs: impl Iterator<Item = I>, mut value: impl FnMut(I) -> T) -> &mut [T] {
        let mut count = 0;
        for (slot, input) in self.0.iter_mut().zip(inputs) {
            slot.write(value(input));
            count += 1;
        }
        // SAFETY: the loop has written the first `count` slots.
        unsafe { self.0[..count].assume_init_mut() }
    }
}

/// `N` evenly spaced runs of bytes, whose bounds are checked once.
#[derive(Clone, Copy)]
pub struct Runs<'a, const N: usize> {
    /// Has `(N - 1) * stride + size` bytes and a window.
    bytes: &'a [u8],
    stride: usize,
    size: usize,
}

impl<'a, const N: usize> Runs<'a, N> {
    /// `None` unless a window fits after the last run.
    #[inline(always)]
    pub fn new(bytes: &'a [u8], start: usize, size: usize, stride: usize) -> Option<Self> {
        let needed = stride.checked_mul(N - 1)?.checked_add(size)?.checked_add(size_of::<Window>())?;
        Some(Self { bytes: bytes.get(start..)?.get(..needed)?, stride, size })
    }

    /// The window `at` bytes into each run, or at its end if that is sooner.
    #[inline(always)]
    pub fn windows(&self, at: usize) -> [&'a Window; N] {
        let mut windows = [&[0; _]; N];
        for (run, window) in windows.iter_mut().enumerate() {
            // SAFETY: `run < N`, so the window is within what `new` checked. Its alignment is 1.
            *window = unsafe { &*self.bytes.as_ptr().add(run * self.stride + at.min(self.size)).cast() };
        }
        windows
    }
}
