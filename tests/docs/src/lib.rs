//! Each Markdown page as the documentation of a module, which makes its Rust snippets doctests.

#[cfg(doctest)]
include!(concat!(env!("OUT_DIR"), "/pages.rs"));
