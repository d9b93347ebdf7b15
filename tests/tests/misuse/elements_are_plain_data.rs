//! A buffer of a type that not all bytes are valid for.

fn misuse(buffer: clbind::Buffer<bool>) -> usize {
    buffer.len()
}

fn main() {}
