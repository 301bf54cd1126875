//! Choosing an instruction set at run time.

use core::fmt;

#[cfg(target_arch = "x86_64")]
cpufeatures::new!(avx2_and_fma, "avx2", "fma");

/// An instruction set that this CPU can run. The default is the fastest.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Backend(Choice);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Choice {
    Portable,
    #[cfg(target_arch = "x86_64")]
    Avx2,
}

/// Whether the compiler was told that every CPU has them. The fallback is then left out.
const AVX2_IS_GIVEN: bool =
    cfg!(all(target_arch = "x86_64", target_feature = "avx2", target_feature = "fma"));

impl Backend {
    /// What every CPU of the target has: SSE2 on x86-64, unless it is compiled for AVX2, and NEON on AArch64.
    pub const PORTABLE: Self = Self(match AVX2_IS_GIVEN {
        #[cfg(target_arch = "x86_64")]
        true => Choice::Avx2,
        _ => Choice::Portable,
    });

    /// The fastest that this CPU has.
    pub fn detect() -> Self {
        #[cfg(target_arch = "x86_64")]
        if avx2_and_fma::get() {
            return Self(Choice::Avx2);
        }
        Self::PORTABLE
    }

    /// All that this CPU has, fastest first.
    pub fn available() -> impl Iterator<Item = Self> {
        let best = Self::detect();
        [best, Self::PORTABLE].into_iter().take(if best == Self::PORTABLE { 1 } else { 2 })
    }

    /// `avx2`, `sse2`, `neon` or `portable`.
    pub fn name(self) -> &'static str {
        match self.0 {
            #[cfg(target_arch = "x86_64")]
            Choice::Avx2 => "avx2",
            Choice::Portable if cfg!(target_arch = "x86_64") => "sse2",
            Choice::Portable if cfg!(target_arch = "aarch64") => "neon",
            Choice::Portable => "portable",
        }
    }

    /// Whether it fuses multiplications with additions. Those that agree in this give the same bits.
    pub fn is_fused(self) -> bool {
        matches!(self.name(), "avx2" | "neon")
    }

    #[inline(always)]
    #[doc(hidden)]
    pub fn choice(self) -> Choice {
        if AVX2_IS_GIVEN { Self::PORTABLE.0 } else { self.0 }
    }
}

impl Default for Backend {
    fn default() -> Self {
        Self::detect()
    }
}

impl fmt::Debug for Backend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// `dispatch!(backend, L => expression)` evaluates the expression with `L` as the back end's lanes.
///
/// This is the only place that may name the AVX2 lanes: holding a [`Backend`] proves that the CPU has them.
#[macro_export]
macro_rules! dispatch {
    ($backend:expr, $lanes:ident => $body:expr) => {
        match $backend.choice() {
            $crate::Choice::Portable => {
                type $lanes = $crate::Portable;
                $crate::compact!($lanes => $body)
            }
            #[cfg(target_arch = "x86_64")]
            $crate::Choice::Avx2 => {
                type $lanes = $crate::Avx2;
                <$lanes as $crate::Lanes>::kernel(
                    #[inline(always)]
                    || $body,
                )
            }
        }
    };
}
