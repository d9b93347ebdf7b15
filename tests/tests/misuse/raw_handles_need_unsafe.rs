//! Making up or releasing a raw handle.

fn misuse(context: clbind::Context) {
    let _ = clbind::Queue::from_raw(context.platform(), 1 as _);
    let _ = clbind::Buffer::<u8>::from_raw(&context, 1 as _);
    let _ = context.platform().functions().clReleaseContext(context.as_raw());
}

fn main() {}
