//! Device memory: buffers, shared virtual memory and pipes, and the commands on them.

mod allocator;
mod buffer;
mod copy;
mod dropped_sub_buffers;
mod fill;
pub(crate) mod fill_plan;
pub(crate) mod flags;
mod location;
mod map;
#[cfg(feature = "cl12")]
mod migrate;
mod object;
mod owned_transfer;
mod pinned;
#[cfg(feature = "cl20")]
mod pipe;
mod pool;
mod read_write;
mod rect;
mod rect_parts;
pub(crate) mod shared_ranges;
mod storage;
mod sub_buffer;
mod sub_buffer_claims;
#[cfg(feature = "cl20")]
mod svm;
mod zeroing;

pub use allocator::Allocator;
pub use buffer::Buffer;
pub(crate) use location::Location;
pub(crate) use map::Mapping;
pub use map::{Mapped, MappedMut};
pub(crate) use object::MemObjectState;
pub use owned_transfer::Transfer;
pub use pinned::PinnedVec;
#[cfg(feature = "cl20")]
pub use pipe::Pipe;
pub use pool::Pool;
pub(crate) use pool::Reclaim;
pub use rect::Rect;
pub(crate) use rect::{extent, sees_overlap};
pub(crate) use storage::Memory;
pub use storage::Storage;
#[cfg(feature = "cl20")]
pub use svm::Svm;
pub(crate) use zeroing::LARGEST_COPIED_ZEROS;
#[allow(
    unused_imports,
    reason = "only extensions need these outside this folder"
)]
pub(crate) use {
    location::PointerCalls, storage::Sealed as SealedStorage, zeroing::zeroed_tracker,
};
