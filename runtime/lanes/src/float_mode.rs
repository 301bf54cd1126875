//! A thread's floating-point mode: which exceptions trap, how results round, and whether denormals are flushed.
//!
//! Kernels compute in unused lanes and discard the results, so they can't run with traps on. Any other rounding, or
//! flushing, would change their bits.

#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
use core::arch::asm;

/// The control bits of a thread's floating-point unit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FloatMode(u64);

/// A mode, with the flags of the exceptions that have been raised.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Registers {
    mode: FloatMode,
    flags: u64,
}

/// Puts the registers back when it is dropped, so that a panic can't skip that.
struct Restore(Registers);

impl FloatMode {
    /// No traps, rounding to nearest, and denormals kept.
    pub const STANDARD: Self = Self(if cfg!(target_arch = "x86_64") { 0x1f80 } else { 0 });

    /// This thread's.
    #[inline]
    pub fn current() -> Self {
        Registers::read().mode
    }

    /// Runs `body` in this mode. The thread's mode and exception flags are then as they were before.
    ///
    /// Rust code is compiled for [`STANDARD`](Self::STANDARD). In any other mode, `body` should only call the host.
    #[inline]
    pub fn run<R>(self, body: impl FnOnce() -> R) -> R {
        let restore = Restore(Registers::read());
        if restore.0.mode != self {
            Registers { mode: self, ..restore.0 }.write();
        }
        call_apart(body)
    }
}

impl Default for FloatMode {
    fn default() -> Self {
        Self::STANDARD
    }
}

/// The compiler takes arithmetic to be pure, and could move inlined arithmetic across a change of mode.
#[inline(never)]
fn call_apart<R>(body: impl FnOnce() -> R) -> R {
    body()
}

impl Drop for Restore {
    #[inline]
    fn drop(&mut self) {
        // Writing stalls the processor, and reading doesn't.
        if Registers::read() != self.0 {
            self.0.write();
        }
    }
}

#[cfg(target_arch = "x86_64")]
impl Registers {
    #[inline]
    fn read() -> Self {
        const FLAGS: u32 = 0x3f;
        let mut mxcsr: u32 = 0;
        // SAFETY: it stores to a local, and SSE is part of x86-64.
        unsafe { asm!("stmxcsr [{}]", in(reg) &raw mut mxcsr, options(nostack, preserves_flags)) };
        Self { mode: FloatMode((mxcsr & !FLAGS).into()), flags: (mxcsr & FLAGS).into() }
    }

    #[inline]
    fn write(self) {
        let mxcsr = (self.mode.0 | self.flags) as u32;
        // SAFETY: the bits are the standard ones or were read from the register, so none is reserved.
        unsafe { asm!("ldmxcsr [{}]", in(reg) &raw const mxcsr, options(nostack)) };
    }
}

#[cfg(target_arch = "aarch64")]
impl Registers {
    #[inline]
    fn read() -> Self {
        let (mode, flags): (u64, u64);
        // SAFETY: any code may read these two registers.
        unsafe {
            asm!("mrs {}, fpcr", "mrs {}, fpsr", out(reg) mode, out(reg) flags, options(nostack, preserves_flags))
        };
        Self { mode: FloatMode(mode), flags }
    }

    #[inline]
    fn write(self) {
        // SAFETY: the bits are the standard ones or were read from the registers, so none is reserved.
        unsafe {
            asm!("msr fpcr, {}", "msr fpsr, {}", in(reg) self.mode.0, in(reg) self.flags, options(nostack))
        };
    }
}

#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
impl Registers {
    fn read() -> Self {
        Self { mode: FloatMode::STANDARD, flags: 0 }
    }

    fn write(self) {}
}

#[cfg(all(test, any(target_arch = "x86_64", target_arch = "aarch64")))]
mod tests {
    use core::hint::black_box;

    use super::*;

    /// It rounds toward zero, and flushes denormals.
    const OTHER: FloatMode = FloatMode(if cfg!(target_arch = "x86_64") { 0xffc0 } else { 0x1c0_0000 });

    /// The bits of a result that rounds up, and of a denormal one.
    fn probe() -> [u32; 2] {
        black_box([black_box(1.0_f32) / 3.0, black_box(f32::MIN_POSITIVE) * black_box(0.5)].map(f32::to_bits))
    }

    #[test]
    fn a_body_gets_the_mode_that_it_asks_for_and_leaves_no_trace() {
        OTHER.run(|| {
            assert_eq!(probe(), [0x3eaa_aaaa, 0]);
            Registers { mode: OTHER, flags: 0 }.write();
            assert_eq!(FloatMode::STANDARD.run(probe), [0x3eaa_aaab, 0x40_0000]);
            assert!(Registers::read() == Registers { mode: OTHER, flags: 0 });
        });
        assert_eq!(FloatMode::current(), FloatMode::STANDARD);
    }
}
