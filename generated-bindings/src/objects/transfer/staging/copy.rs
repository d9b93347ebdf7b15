//! Copying chunks past the caches.

/// Like `copy_nonoverlapping`, with streaming stores. The device reads a slot more slowly from a core's
/// cache than from memory, and a large slice would be fetched only to be overwritten.
///
/// # Safety
/// As for [`std::ptr::copy_nonoverlapping`].
#[cfg(all(target_arch = "x86_64", target_pointer_width = "64"))]
#[inline]
pub(super) unsafe fn stream(from: *const u8, to: *mut u8, size: usize) {
    const LINE: usize = 64;
    let head = size.min(to.addr().wrapping_neg() % LINE);
    let body = (size - head) / LINE * LINE;
    let tail = head + body;
    // SAFETY: the three parts make up `size`, the body's stores are aligned, and the fence orders them
    // as ordinary ones. Assembly keeps the loop quick in debug builds.
    unsafe {
        std::ptr::copy_nonoverlapping(from, to, head);
        if body > 0 {
            std::arch::asm!(
                "2:",
                "prefetcht1 [{from} + 4096]",
                "movdqu {a}, [{from}]",
                "movdqu {b}, [{from} + 16]",
                "movdqu {c}, [{from} + 32]",
                "movdqu {d}, [{from} + 48]",
                "movntdq [{to}], {a}",
                "movntdq [{to} + 16], {b}",
                "movntdq [{to} + 32], {c}",
                "movntdq [{to} + 48], {d}",
                "add {from}, 64",
                "add {to}, 64",
                "sub {left}, 64",
                "jnz 2b",
                "sfence",
                from = inout(reg) from.add(head) => _,
                to = inout(reg) to.add(head) => _,
                left = inout(reg) body => _,
                a = out(xmm_reg) _,
                b = out(xmm_reg) _,
                c = out(xmm_reg) _,
                d = out(xmm_reg) _,
                options(nostack),
            );
        }
        std::ptr::copy_nonoverlapping(from.add(tail), to.add(tail), size - tail);
    }
}

#[cfg(not(all(target_arch = "x86_64", target_pointer_width = "64")))]
pub(super) use std::ptr::copy_nonoverlapping as stream;
