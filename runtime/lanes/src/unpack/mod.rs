//! Reading eight bit fields of any widths at once, with no gather.
//!
//! The fields lie within 16 bytes. One byte shuffle brings each to its lane, and one shift finishes
//! it.

#[cfg(target_arch = "x86_64")]
mod avx2;
mod buffers;
#[cfg(target_arch = "aarch64")]
mod neon;
#[cfg(not(target_arch = "aarch64"))]
mod scalar;

pub use buffers::{Runs, StackBuffer};
use sinew_formats::records::KeyRow;
use sinew_formats::records::packed::{PackedRow, Window};

/// The lane operations of the packed encoding. Each is exact, so all back ends agree.
pub trait Unpack: Sized {
    /// The row's word in each window, and the scale of those words.
    fn knots(row: &PackedRow, windows: [&Window; 2]) -> ([Self; 2], Self);
    /// The row's residuals in each window, in steps, and the step. `offsets` are in bits. Only the
    /// portable back end reads the widest fields.
    fn residuals(
        row: &PackedRow,
        formats: [u8; 8],
        offsets: [u8; 8],
        windows: [&Window; 2],
    ) -> ([Self; 2], Self);
    /// Deals the first `bytes` in order to the lanes whose bit is set, and 0 to the others. Lane 0 is
    /// the lowest byte.
    fn deal(bytes: &Window, lanes: u8) -> u64;
    /// Each `word << 24`.
    fn load_low_bytes(keys: &KeyRow) -> Self;
}

/// For each set of lanes, the byte that each lane is dealt, or 128 for none.
static DEALT: [[u8; 8]; 256] = {
    let mut table = [[128; 8]; 256];
    let mut at: usize = 0;
    while at < 256 * 8 {
        let (lanes, lane) = (at / 8, at % 8);
        if lanes >> lane & 1 == 1 {
            table[lanes][lane] = (lanes & ((1 << lane) - 1)).count_ones() as u8;
        }
        at += 1;
    }
    table
};
