//! Turns a resolved OpenCL API into Rust source text.
