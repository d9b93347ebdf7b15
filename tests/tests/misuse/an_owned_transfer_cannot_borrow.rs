//! A transfer that could be forgotten while it borrows.

fn misuse(queue: clbind::Queue, buffer: clbind::Buffer<u8>) {
    let mut out = [0; 4];
    std::mem::forget(queue.read_async(&buffer, 0, &mut out));
}

fn main() {}
