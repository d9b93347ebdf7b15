//! Setting one kernel's arguments from two places.

fn misuse(queue: clbind::Queue, kernel: std::sync::Arc<clbind::Kernel>) {
    let _ = unsafe { queue.launch(&mut kernel, 1, ()) };
}

fn main() {}
