//! Launching, loading a binary and skipping initialisation.

fn misuse(context: clbind::Context, queue: clbind::Queue, mut kernel: clbind::Kernel) {
    let _ = queue.launch(&mut kernel, 1, ());
    let _ = context.program_from_binaries(&[]);
    let _ = context.allocate(clbind::MemFlags::READ_WRITE).buffer_uninit::<u8>(1);
}

fn main() {}
