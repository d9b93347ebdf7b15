//! Each Markdown page as the documentation of a module, which makes its Rust snippets doctests.

/// The README's kernel, which the manual uses too.
pub mod kernels;

#[cfg(doctest)]
include!(concat!(env!("OUT_DIR"), "/pages.rs"));
