//! Passing what no kernel can take. The compiler says what it can.

fn misuse(queue: clbind::Queue, kernel: clbind::Kernel, buffer: clbind::Buffer<f32>) {
    let _ = unsafe { queue.launch(&kernel, 1, (vec![1.0f32],)) };
    let _ = unsafe { queue.launch(&kernel, 1, &buffer) };
    let _ = unsafe { queue.launch(&kernel, 1u32, ()) };
}

fn main() {}
