//! Dropping a buffer between making it an argument and launching.

fn misuse(queue: clbind::Queue, mut kernel: clbind::Kernel, buffer: clbind::Buffer<u8>) {
    let mut arguments = clbind::ArgList::new();
    arguments.push(&buffer);
    drop(buffer);
    let _ = unsafe { queue.launch(&mut kernel, 1, &arguments) };
}

fn main() {}
