//! Hints to the memory system.

/// Asks for the cache line that holds `value`.
#[inline(always)]
pub fn prefetch<T>(value: &T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch reads nothing, and SSE is part of x86-64.
    unsafe {
        use core::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(core::ptr::from_ref(value).cast());
    }
    #[cfg(target_arch = "aarch64")]
    // SAFETY: a prefetch reads nothing. Its intrinsic isn't stable.
    unsafe {
        core::arch::asm!("prfm pldl1keep, [{}]", in(reg) value, options(nostack, readonly, preserves_flags));
    }
    #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
    let _ = value;
}

/// Orders this thread's streamed stores before its later ones, such as the release of a job.
#[inline]
pub fn finish_streaming() {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: SSE is part of x86-64.
    unsafe {
        core::arch::x86_64::_mm_sfence();
    }
}

/// Calls [`finish_streaming`] when it is dropped, so that a panic can't skip the fence.
pub struct StreamFence;

impl Drop for StreamFence {
    #[inline]
    fn drop(&mut self) {
        finish_streaming();
    }
}

/// Copies as much as both hold, with `store` for each aligned `V` and streamed words at the ends:
/// one ordinary store to a line would fetch the whole of it.
#[cfg(target_arch = "x86_64")]
#[inline(always)]
pub(super) fn stream_with<V: bytemuck::Pod>(to: &mut [u8], from: &[u8], store: impl Fn(&mut V, V)) {
    let len = to.len().min(from.len());
    let (head, body, tail) = bytemuck::pod_align_to_mut::<u8, V>(&mut to[..len]);
    let (from_head, from) = from[..len].split_at(head.len());
    let (from_body, from_tail) = from.split_at(size_of_val(body));
    if !head.is_empty() {
        stream_words(head, from_head);
    }
    for (to, from) in body.iter_mut().zip(from_body.chunks_exact(size_of::<V>())) {
        store(to, bytemuck::pod_read_unaligned(from));
    }
    if !tail.is_empty() {
        stream_words(tail, from_tail);
    }
}

#[cfg(target_arch = "x86_64")]
#[inline]
fn stream_words(to: &mut [u8], from: &[u8]) {
    let Ok(words) = bytemuck::try_cast_slice_mut::<u8, i32>(to) else {
        return to.iter_mut().zip(from).for_each(|(to, from)| *to = *from);
    };
    for (to, from) in words.iter_mut().zip(from.as_chunks().0) {
        // SAFETY: `to` is a reference, so it is aligned and writable; SSE2 is part of x86-64.
        unsafe { core::arch::x86_64::_mm_stream_si32(to, i32::from_ne_bytes(*from)) };
    }
}
