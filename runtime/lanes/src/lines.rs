//! Writing whole cache lines, past the caches where that helps.
//!
//! A streamed line skips the fetch that an ordinary store starts with, which halves the traffic. Only
//! whole lines may be streamed: eight streams of partial ones were seven times slower.

use core::marker::PhantomData;

use bytemuck::{Pod, Zeroable};
use sinew_formats::Row;

use super::{Lanes, Portable};

/// The bytes in a cache line.
pub const LINE: usize = 64;

/// One cache line.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct Line(pub [Row; 2]);

/// Eight runs of lines that are indexed together, with one check of the bounds in place of eight.
pub struct LineRuns<'a> {
    starts: [*mut Line; 8],
    len: usize,
    borrow: PhantomData<&'a mut [Line]>,
}

impl<'a> LineRuns<'a> {
    /// Takes the runs, leaving them empty, only if each starts on a line and has `len` of them.
    #[inline(always)]
    pub fn new(runs: &mut [&'a mut [u8]; 8], len: usize) -> Option<Self> {
        if !runs.iter().all(|run| run.as_ptr().addr().is_multiple_of(LINE) && run.len() / LINE >= len) {
            return None;
        }
        let mut starts = [core::ptr::null_mut(); 8];
        starts
            .iter_mut()
            .zip(runs)
            .for_each(|(start, run)| *start = core::mem::take(run).as_mut_ptr().cast());
        Some(Self { starts, len, borrow: PhantomData })
    }

    /// Line number `index` of each run.
    #[inline(always)]
    pub fn lines<'s>(&'s mut self, index: usize) -> Option<LinesAt<'s>> {
        (index < self.len).then_some(LinesAt { starts: &self.starts, index })
    }
}

/// One line of each of the [`LineRuns`], which it holds exclusively.
pub struct LinesAt<'s> {
    starts: &'s [*mut Line; 8],
    index: usize,
}

impl LinesAt<'_> {
    #[inline(always)]
    pub fn of(&mut self, run: usize) -> &mut Line {
        // SAFETY: the runs are aligned and ours alone, `index` is within each, and any bytes are a `Line`.
        unsafe { &mut *self.starts[run % 8].add(self.index) }
    }
}

pub trait Lines: Sized {
    /// Call [`finish_streaming`](super::finish_streaming) before anything reads the line.
    fn stream_line(to: &mut Line, values: [Self; 2]);
}

/// Lanes `4 * half` and on of the transpose of `rows`. Halves are joined as they are loaded, which
/// leaves only shuffles within halves, the cheap ones.
#[inline(always)]
pub fn load_transposed_half<L: Lanes>(rows: &[Row; 8], half: usize) -> [L; 4] {
    let mut joined = [L::zero(); 4];
    for (row, joined) in joined.iter_mut().enumerate() {
        let [low, high]: [&[wide::f32x4; 2]; 2] =
            [bytemuck::cast_ref(&rows[row]), bytemuck::cast_ref(&rows[row + 4])];
        *joined = L::load(&bytemuck::cast([low[half], high[half]]));
    }
    L::transpose_halves(joined)
}

impl Lines for Portable {
    #[inline(always)]
    fn stream_line(to: &mut Line, [first, second]: [Self; 2]) {
        #[cfg(target_arch = "x86_64")]
        {
            use core::arch::x86_64::{__m128i, _mm_stream_si128};
            let quads: [__m128i; 4] = bytemuck::cast([first.0, second.0]);
            for (to, quad) in bytemuck::cast_mut::<Line, [__m128i; 4]>(to).iter_mut().zip(quads) {
                // SAFETY: `to` is a reference, so it is aligned and writable; SSE2 is part of x86-64.
                unsafe { _mm_stream_si128(to, quad) };
            }
        }
        // ARM cores notice whole-line writes and skip the fetch by themselves.
        #[cfg(not(target_arch = "x86_64"))]
        {
            *to = Line([first.row(), second.row()]);
        }
    }
}

#[cfg(target_arch = "x86_64")]
impl Lines for super::Avx2 {
    #[inline(always)]
    fn stream_line(to: &mut Line, values: [Self; 2]) {
        // The intrinsic can't take an offset, which would cost an instruction for each store.
        #[target_feature(enable = "avx")]
        #[inline]
        fn stream(to: &mut Line, [first, second]: [core::arch::x86_64::__m256; 2]) {
            // SAFETY: it writes the 64 bytes of `to`, which is aligned for that.
            unsafe {
                core::arch::asm!(
                    "vmovntps [{to}], {first}",
                    "vmovntps [{to} + 32], {second}",
                    to = in(reg) core::ptr::from_mut(to),
                    first = in(ymm_reg) first,
                    second = in(ymm_reg) second,
                    options(nostack, preserves_flags),
                );
            }
        }
        // SAFETY: only `dispatch!` names `Avx2`, on a CPU that has it.
        unsafe { stream(to, [values[0].0, values[1].0]) };
    }
}
