//! Eight-lane numbers, vectors, quaternions and matrices: the only place that knows an instruction set.
//!
//! A kernel is written once, generic over [`Lanes`], and entered through [`dispatch!`]. Everything
//! that it calls on the way to a lane operation must be `#[inline(always)]`, closures included, or
//! start again with [`Lanes::kernel`]: only inlined code gets the back end's instructions.
//!
//! Every operation is exactly rounded, so AVX2 and NEON agree to the bit. SSE2 has no fused
//! multiply-add and differs in the last bits.
//!
//! This crate is a part of `sinew-runtime`, and may change in any release.

#![no_std]
#![allow(unsafe_code)]
#![allow(missing_docs, reason = "the runtime's crates share these items; users call `sinew-runtime`")]

mod affine;
#[cfg(target_arch = "x86_64")]
mod avx2;
mod backend;
mod distances;
mod float_mode;
mod invariant;
mod lines;
mod memory;
mod outline;
mod picked;
mod portable;
mod quat;
mod rotation;
mod trs;
pub mod unpack;
mod vec3;

use core::ops::{Add, BitAnd, BitOr, BitXor, Div, Mul, Neg, Sub};

pub use affine::Affine;
#[cfg(target_arch = "x86_64")]
#[doc(hidden)]
pub use avx2::Avx2;
pub use backend::{Backend, Choice};
use bytemuck::{Pod, Zeroable};
pub use distances::{Distances, QUERY_MARGIN};
pub use float_mode::FloatMode;
pub use invariant::Invariant;
pub use lines::{LINE, Line, LineRuns, load_transposed_half};
pub use memory::{StreamFence, finish_streaming, prefetch};
pub use outline::as_closure;
pub use picked::Picked;
pub use portable::Portable;
pub use quat::Quat;
use sinew_formats::Row;
use sinew_formats::records::KeyRow;
pub use trs::Trs;
pub use vec3::Vec3;

/// The rows of a 3x4 matrix.
pub type MatrixRows = [[f32; 4]; 3];

/// Eight floats. A comparison gives all ones or all zeros in each lane.
pub trait Lanes:
    Pod
    + unpack::Unpack
    + lines::Lines
    + Distances
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Neg<Output = Self>
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + BitXor<Output = Self>
{
    /// Runs an `#[inline(always)]` closure as a function of its own, compiled for this back end.
    /// That keeps large kernels from being copied into every caller.
    fn kernel<R>(body: impl FnOnce() -> R) -> R;

    fn splat(value: f32) -> Self;
    fn load(row: &Row) -> Self;
    fn row(self) -> Row;

    /// The two quantized rows of a [`KeyRow`], before their scale and offset.
    fn load_quantized(keys: &KeyRow) -> [Self; 2];

    /// `self * factor + addend`.
    fn mul_add(self, factor: Self, addend: Self) -> Self;
    /// `self * factor - subtrahend`.
    fn mul_sub(self, factor: Self, subtrahend: Self) -> Self;
    /// `minuend - self * factor`.
    fn neg_mul_add(self, factor: Self, minuend: Self) -> Self;
    fn sqrt(self) -> Self;

    fn less(self, other: Self) -> Self;
    /// `yes` where this comparison holds, else `no`.
    fn select(self, yes: Self, no: Self) -> Self;
    /// The sign of lane `i`, or the result of a comparison there, in bit `i`.
    fn bits(self) -> u8;

    /// Lane `j` of result `i` is lane `i` of row `j`.
    fn load_transposed(rows: [&Row; 8]) -> [Self; 8];

    /// Result `i` holds lane `i` of the four inputs, then their lane `i + 4`.
    fn transpose_halves(rows: [Self; 4]) -> [Self; 4];

    /// The product of two single matrices, rounded exactly as [`Affine::then`] rounds it.
    fn multiply_matrices(left: &MatrixRows, right: &MatrixRows) -> MatrixRows;

    /// Copies as much as both hold past the caches, where the CPU can. Call [`finish_streaming`]
    /// before anything reads `to`.
    fn stream(to: &mut [u8], from: &[u8]);

    /// Lane 0 of each of six rows, then lane 1 of each, and so on.
    #[inline(always)]
    fn interleave_six([a, b, c, d, e, f]: [Self; 6]) -> [Row; 6] {
        let [heads, tails]: [[[[u64; 2]; 2]; 4]; 2] =
            bytemuck::cast([Self::transpose_halves([a, b, c, d]), Self::transpose_halves([e, f, e, f])]);
        let mut lanes = [[0; 3]; 8];
        for (lane, out) in lanes.iter_mut().enumerate() {
            let ([first, second], [third, _]) = (heads[lane % 4][lane / 4], tails[lane % 4][lane / 4]);
            *out = [first, second, third];
        }
        bytemuck::cast(lanes)
    }

    #[inline(always)]
    fn zero() -> Self {
        Self::splat(0.0)
    }

    #[inline(always)]
    fn one() -> Self {
        Self::splat(1.0)
    }

    /// The sign bit alone: `^` with it negates the lanes where `self` is negative.
    #[inline(always)]
    fn sign(self) -> Self {
        self & Self::splat(-0.0)
    }

    #[inline(always)]
    fn abs(self) -> Self {
        self ^ self.sign()
    }

    /// `other` where they are equal or either is NaN, on every back end.
    #[inline(always)]
    fn min(self, other: Self) -> Self {
        self.less(other).select(self, other)
    }

    /// `other` where they are equal or either is NaN, on every back end.
    #[inline(always)]
    fn max(self, other: Self) -> Self {
        other.less(self).select(self, other)
    }

    /// NaN gives `low`.
    #[inline(always)]
    fn clamp(self, low: Self, high: Self) -> Self {
        self.max(low).min(high)
    }

    #[inline(always)]
    fn is_finite(self) -> Self {
        self.abs().less(Self::splat(f32::INFINITY))
    }

    /// Whether this comparison holds in any lane.
    #[inline(always)]
    fn any(self) -> bool {
        self.bits() != 0
    }

    /// The opposite of this comparison.
    #[inline(always)]
    fn not(self) -> Self {
        self ^ Self::splat(f32::from_bits(u32::MAX))
    }

    /// Four floats in each half.
    #[inline(always)]
    fn twice(quad: &[f32; 4]) -> Self {
        Self::load(&bytemuck::cast([*quad; 2]))
    }

    /// Four floats from each of eight places, with a place in each lane.
    #[inline(always)]
    fn gather(quads: [&[f32; 4]; 8]) -> [Self; 4] {
        let mut pairs = [Self::zero(); 4];
        for lane in 0..4 {
            pairs[lane] = Self::load(&bytemuck::cast([*quads[lane], *quads[lane + 4]]));
        }
        Self::transpose_halves(pairs)
    }

    #[inline(always)]
    fn lerp(self, to: Self, fraction: Self) -> Self {
        (to - self).mul_add(fraction, self)
    }
}

/// Lets kernels keep these in scratch memory, which is handed out as rows.
macro_rules! plain_data {
    ($($name:ident),*) => {$(
        // SAFETY: the type is `repr(C)` and made of `L`s alone, so it has no padding and any bits will do.
        unsafe impl<L: Lanes> Zeroable for $name<L> {}
        // SAFETY: as above.
        unsafe impl<L: Lanes> Pod for $name<L> {}
    )*};
}

plain_data!(Vec3, Quat, Trs, Affine);
