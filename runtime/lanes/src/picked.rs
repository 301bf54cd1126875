//! Reading and writing scattered places of a buffer, with one check of the bounds for all of them.

/// `N` runs of `SIZE` bytes, which may overlap.
pub struct Picked<'a, const N: usize, const SIZE: usize> {
    bytes: &'a mut [u8],
    /// Each has `SIZE` bytes after it.
    offsets: &'a [u32; N],
}

impl<'a, const N: usize, const SIZE: usize> Picked<'a, N, SIZE> {
    /// `None` if a run passes the end of `bytes`.
    #[inline(always)]
    pub fn new(bytes: &'a mut [u8], offsets: &'a [u32; N]) -> Option<Self> {
        let last = u32::try_from(bytes.len().checked_sub(SIZE)?).ok()?;
        let mut fits = true;
        for &offset in offsets {
            fits &= offset <= last;
        }
        fits.then_some(Self { bytes, offsets })
    }

    /// Run number `index`, which is below `N`.
    #[inline(always)]
    pub fn run(&mut self, index: usize) -> &mut [u8; SIZE] {
        // SAFETY: `new` has checked that the run lies within the bytes, which `self` holds exclusively.
        unsafe { &mut *self.bytes.as_mut_ptr().add(self.offsets[index % N] as usize).cast() }
    }
}
