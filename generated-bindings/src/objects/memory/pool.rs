//! Temporary buffers whose memory is used again.

use super::object::Pooled;
use super::zeroing::MemoryZeroing;
use super::{MemObjectState, zeroed_tracker};
use crate::objects::order::Tracker;
use crate::objects::support::convert::storage_size;
use crate::objects::support::handle::{Kind, Reference};
use crate::objects::support::sync::lock;
use crate::{Buffer, Context, Error, ErrorCode, MemFlags, MemObject, Queue, Result};
use bytemuck::Pod;
use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, Mutex, Weak};

/// How many spare buffers of one size are asked whether they are idle, before a new one is allocated.
const MOST_CANDIDATES: usize = 4;

/// Hands out zeroed buffers without asking the driver for memory each time.
///
/// They are ordinary [`Buffer`]s. The memory of one is handed out again once it has been dropped, with
/// its clones and sub-buffers, and its commands have ended. When the context runs out of memory, its
/// pools let go of all that they hold, and it tries again.
///
/// ```no_run
/// # fn main() -> clbind::Result<()> {
/// # let queue = clbind::Queue::preferred()?;
/// let pool = queue.context()?.pool(256 << 20);
/// for step in 0..100 {
///     let mut scratch = pool.buffer_zeroed::<f32>(&queue, 1 << 20)?;
///     queue.write(&mut scratch, step, &[1.0])?;
/// }
/// # Ok(())
/// # }
/// ```
#[derive(Clone)]
pub struct Pool {
    stock: Arc<Mutex<Stock>>,
    capacity: usize,
    context: Context,
}

#[derive(Default)]
struct Stock {
    /// The bytes of the spare buffers, and of those in use that will come back.
    size: usize,
    /// Counts how often the pool has let go. A buffer from before that does not come back.
    generation: u64,
    /// By size, each with the longest unused first. No list is empty.
    spares: BTreeMap<usize, VecDeque<Spare>>,
}

/// A buffer of the driver's that no user holds.
struct Spare {
    /// The commands of its last user.
    last_use: Tracker,
    buffer: Buffer<u8>,
}

/// Gives a buffer back to its pool when the last handle to it is dropped.
struct Lease {
    spare: Option<Spare>,
    stock: Weak<Mutex<Stock>>,
    /// `None` if the pool had no room for the buffer.
    generation: Option<u64>,
}

/// Behind this trait, a program without a pool compiles none of its code.
pub(crate) trait Reclaim: Send + Sync {
    /// Lets go of all memory, and says whether there was any.
    fn reclaim(&self) -> bool;
}

impl Reclaim for Mutex<Stock> {
    #[inline]
    fn reclaim(&self) -> bool {
        let mut stock = lock(self);
        stock.generation += 1;
        let spares = std::mem::take(&mut stock.spares);
        let size = std::mem::take(&mut stock.size);
        drop(stock);
        drop(spares);
        size > 0
    }
}

impl Context {
    /// Creates a pool that holds on to at most `capacity` bytes. Buffers beyond that are created and
    /// freed as usual.
    #[inline]
    pub fn pool(&self, capacity: usize) -> Pool {
        let stock = Arc::<Mutex<Stock>>::default();
        let mut pools = lock(&self.0.state().pools);
        pools.retain(|pool| pool.strong_count() > 0);
        pools.push(Arc::downgrade(&stock) as Weak<dyn Reclaim>);
        Pool {
            stock,
            capacity,
            context: self.clone(),
        }
    }

    /// If `error` is a lack of memory, empties the context's pools. Says whether they had anything.
    pub(crate) fn free_pooled_memory(&self, error: &Error) -> bool {
        let mut has_freed = false;
        if let Some(
            ErrorCode::MEM_OBJECT_ALLOCATION_FAILURE
            | ErrorCode::OUT_OF_RESOURCES
            | ErrorCode::OUT_OF_HOST_MEMORY,
        ) = error.code()
        {
            for pool in &*lock(&self.0.state().pools) {
                if let Some(pool) = pool.upgrade() {
                    has_freed |= pool.reclaim();
                }
            }
        }
        has_freed
    }
}

impl Pool {
    /// A buffer of `len` zeroed elements. `queue` must be of the pool's context, and any queue of that
    /// context may use the buffer.
    ///
    /// Similar lengths share memory, so its `size` query can be up to an eighth more than was asked for.
    pub fn buffer_zeroed<T: Pod>(&self, queue: &Queue, len: usize) -> Result<Buffer<T>> {
        self.context
            .check_same(queue.cached_context(), "the queue")?;
        self.zeroed_bytes(storage_size(len, size_of::<T>())?)?
            .cast()
    }

    /// The bytes that the pool holds on to, whether they are in use or not.
    #[inline]
    pub fn size(&self) -> usize {
        lock(&self.stock).size
    }

    /// Lets go of all memory. Buffers that are in use are freed when they are dropped.
    #[inline]
    pub fn clear(&self) {
        self.stock.reclaim();
    }

    #[inline]
    fn zeroed_bytes(&self, size: usize) -> Result<Buffer<u8>> {
        if size == 0 {
            return self.context.buffer_zeroed(0);
        }
        let rounded = size.next_multiple_of(1 << size.ilog2().saturating_sub(3));
        if rounded > self.capacity.min(isize::MAX as usize) {
            return self.context.buffer_zeroed(size);
        }
        if let Some((buffer, generation)) = self.take_idle(rounded)? {
            return Ok(self.lend(buffer, size, Some(generation)));
        }
        // SAFETY: `lend` has the buffer zeroed before any command reads it.
        match unsafe {
            self.context
                .allocate(MemFlags::READ_WRITE)
                .buffer_uninit(rounded)
        } {
            Ok(buffer) => Ok(self.lend(buffer, size, self.make_room(rounded))),
            // Rounding has taken it past the device's largest allocation.
            Err(error) if error.code() == Some(ErrorCode::INVALID_BUFFER_SIZE) => {
                self.context.buffer_zeroed(size)
            }
            Err(error) => Err(error),
        }
    }

    /// Takes out a spare buffer of `size` bytes that no command uses, and gives it with its generation.
    #[inline]
    fn take_idle(&self, size: usize) -> Result<Option<(Buffer<u8>, u64)>> {
        let mut stock = lock(&self.stock);
        let count = stock.spares.get(&size).map_or(0, VecDeque::len);
        for _ in 0..count.min(MOST_CANDIDATES) {
            let spares = stock.spares.entry(size).or_default();
            if spares[0].last_use.is_idle()? {
                return Ok(stock
                    .pop(size)
                    .map(|spare| (spare.buffer, stock.generation)));
            }
            spares.rotate_left(1);
        }
        Ok(None)
    }

    /// Counts a new buffer of `size` bytes as the pool's, if it fits once spare ones of other sizes have gone.
    #[inline]
    fn make_room(&self, size: usize) -> Option<u64> {
        let mut stock = lock(&self.stock);
        while stock.size > self.capacity - size {
            let other = *stock.spares.keys().rfind(|&&other| other != size)?;
            stock.pop(other);
            stock.size -= other;
        }
        stock.size += size;
        Some(stock.generation)
    }

    /// A buffer of the first `size` bytes of `buffer`, with a history of its own.
    #[inline]
    fn lend(&self, buffer: Buffer<u8>, size: usize, generation: Option<u64>) -> Buffer<u8> {
        let context = &self.context;
        let location = buffer.memory().location;
        let whole = zeroed_tracker(context, location, buffer.len(), None);
        let tracker = whole.view(
            0..size,
            Some(MemoryZeroing::shared(context, location, 0, None)),
        );
        let object = MemObject::clone(&buffer);
        let lease = Lease {
            spare: Some(Spare {
                last_use: whole.alias(),
                buffer,
            }),
            stock: Arc::downgrade(&self.stock),
            generation,
        };
        let mut state =
            MemObjectState::new(context, location.raw.cast(), MemFlags::READ_WRITE, tracker);
        state.pooled = Some(Pooled {
            whole,
            buffer: object,
            _lease: Arc::new(lease),
        });
        let reference = Reference::held_by(context.cl(), location.raw, None);
        // SAFETY: the lease in the state keeps the driver's buffer alive.
        Buffer::new(unsafe {
            MemObject::from_reference(context.cached_platform(), reference, state)
        })
    }
}

impl Stock {
    #[inline]
    fn pop(&mut self, size: usize) -> Option<Spare> {
        let spares = self.spares.get_mut(&size)?;
        let spare = spares.pop_front();
        if spares.is_empty() {
            self.spares.remove(&size);
        }
        spare
    }
}

impl Drop for Lease {
    #[inline]
    fn drop(&mut self) {
        if let Some(stock) = self.stock.upgrade() {
            let mut stock = lock(&stock);
            if self.generation == Some(stock.generation)
                && let Some(spare) = self.spare.take()
            {
                stock
                    .spares
                    .entry(spare.buffer.len())
                    .or_default()
                    .push_back(spare);
            }
        }
    }
}

impl std::fmt::Debug for Pool {
    #[inline]
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Pool({} of {} bytes)", self.size(), self.capacity)
    }
}
