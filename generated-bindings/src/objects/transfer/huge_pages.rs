//! Advice to the operating system about new host memory.

/// Allocators recycle smaller blocks, whose pages are then already there.
const HUGE_FROM: usize = 32 << 20;

/// Asks for huge pages under memory that is about to be written in full: faulting small ones in takes
/// several times as long as the copy itself.
#[inline]
pub(crate) fn prefer_huge_pages(start: *mut u8, size: usize) {
    if size >= HUGE_FROM {
        advise(start, size);
    }
}

#[cfg(target_os = "linux")]
#[inline]
fn advise(start: *mut u8, size: usize) {
    use std::ffi::{c_int, c_void};
    unsafe extern "C" {
        fn madvise(start: *mut c_void, size: usize, advice: c_int) -> c_int;
    }
    const MADV_HUGEPAGE: c_int = 14;
    const HUGE_PAGE: usize = 2 << 20;

    let skip = start.addr().wrapping_neg() % HUGE_PAGE;
    let whole_pages = (size - skip) & !(HUGE_PAGE - 1);
    // SAFETY: this advice changes no content. A kernel without huge pages refuses it, which is harmless.
    unsafe { madvise(start.wrapping_add(skip).cast(), whole_pages, MADV_HUGEPAGE) };
}

#[cfg(not(target_os = "linux"))]
#[inline]
fn advise(_: *mut u8, _: usize) {}
