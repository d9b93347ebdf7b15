//! Temporary buffers whose memory is used again.

use crate::objects::gate;
use crate::objects::support::convert::allocation_size;
use crate::objects::support::handle::lock;
use crate::{Buffer, Context, ErrorCode, MemFlags, Queue, Result};
use bytemuck::Pod;
use std::sync::{Arc, Mutex, Weak};

/// Hands out zeroed buffers without asking the driver for memory each time.
///
/// They are ordinary [`Buffer`]s. The memory of one is handed out again once it has been dropped, with
/// its clones and sub-buffers, and its commands have ended. When the context fails to allocate a
/// buffer, its pools let go of all that they hold, and it tries again.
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
    context: Context,
    capacity: usize,
    buffers: Arc<Buffers>,
}

/// Those in use as well, with the one that was handed out last at the end.
struct Buffers(Mutex<Vec<Buffer<u8>>>);

/// Behind this trait, programs without a pool compile none of its code.
pub(crate) trait Reserve: Send + Sync {
    /// Lets go of all its memory, and says whether there was any.
    fn give_up(&self) -> bool;
}

impl Reserve for Buffers {
    #[inline]
    fn give_up(&self) -> bool {
        let buffers = std::mem::take(&mut *lock(&self.0));
        !buffers.is_empty()
    }
}

impl Context {
    /// Creates a pool that holds on to at most `capacity` bytes. Buffers beyond that are created and
    /// freed as usual.
    #[inline]
    pub fn pool(&self, capacity: usize) -> Pool {
        let buffers = Arc::new(Buffers(Mutex::new(Vec::new())));
        let mut pools = lock(&self.0.state().pools);
        pools.retain(|pool| pool.strong_count() > 0);
        pools.push(Arc::downgrade(&buffers) as Weak<dyn Reserve>);
        Pool {
            context: self.clone(),
            capacity,
            buffers,
        }
    }

    /// Calls `allocate`, and again if it ran out of memory and a pool could give some up.
    #[inline]
    pub(crate) fn with_room<T>(&self, allocate: &dyn Fn() -> Result<T>) -> Result<T> {
        match allocate() {
            Err(error) if self.make_room(error.code()) => allocate(),
            result => result,
        }
    }

    fn make_room(&self, failure: Option<ErrorCode>) -> bool {
        let mut made = false;
        if let Some(
            ErrorCode::MEM_OBJECT_ALLOCATION_FAILURE
            | ErrorCode::OUT_OF_RESOURCES
            | ErrorCode::OUT_OF_HOST_MEMORY,
        ) = failure
        {
            for pool in &*lock(&self.0.state().pools) {
                if let Some(pool) = pool.upgrade() {
                    made |= pool.give_up();
                }
            }
        }
        made
    }
}

impl Pool {
    /// A buffer of `len` elements, which a command on `queue` zeroes. Any queue may use it at once.
    ///
    /// Similar lengths share memory, so its `size` query can be up to an eighth more than was asked for.
    pub fn buffer_zeroed<T: Pod>(&self, queue: &Queue, len: usize) -> Result<Buffer<T>> {
        self.zeroed_bytes(queue, allocation_size(len, size_of::<T>())?)?
            .cast()
    }

    /// The bytes that the pool holds on to, whether they are in use or not.
    #[inline]
    pub fn size(&self) -> usize {
        total_size(&lock(&self.buffers.0))
    }

    /// Lets go of all memory. Buffers that are in use are freed when they are dropped.
    #[inline]
    pub fn clear(&self) {
        self.buffers.give_up();
    }

    #[inline]
    fn zeroed_bytes(&self, queue: &Queue, size: usize) -> Result<Buffer<u8>> {
        self.context
            .check_same(queue.cached_context(), "the queue")?;
        let rounded = size.next_multiple_of(1 << size.ilog2().saturating_sub(3));
        if rounded > self.capacity.min(isize::MAX as usize) {
            return self.context.buffer_zeroed(size);
        }
        let mut buffer = match self.take_idle(rounded)? {
            Some(buffer) => zero(queue, buffer)?,
            // Some drivers only allocate at the first command.
            None => match self.context.with_room(&|| {
                let allocator = self.context.allocate(MemFlags::READ_WRITE);
                // SAFETY: the buffer is filled before anyone else sees it.
                zero(queue, unsafe { allocator.buffer_uninit(rounded)? })
            }) {
                // Rounding has taken it past the device's largest allocation.
                Err(error) if error.code() == Some(ErrorCode::INVALID_BUFFER_SIZE) => {
                    return self.context.buffer_zeroed(size);
                }
                created => created?,
            },
        };
        self.keep(&buffer);
        buffer.linear.tracker.span.end = size;
        Ok(buffer)
    }

    /// Takes out a buffer of `size` bytes that no handle and no command uses.
    #[inline]
    fn take_idle(&self, size: usize) -> Result<Option<Buffer<u8>>> {
        let mut buffers = lock(&self.buffers.0);
        let mut found = None;
        for (index, buffer) in buffers.iter().enumerate().rev() {
            // The latest go first: asking puts a marker behind their commands, which answers next time.
            if buffer.len() == size && is_abandoned(buffer) && buffer.linear.tracker.is_idle()? {
                found = Some(index);
                break;
            }
        }
        Ok(found.map(|index| buffers.remove(index)))
    }

    /// Holds on to `buffer` if it fits, once abandoned ones of other sizes have made way, oldest first.
    #[inline]
    fn keep(&self, buffer: &Buffer<u8>) {
        let mut buffers = lock(&self.buffers.0);
        let (mut size, room) = (total_size(&buffers), self.capacity - buffer.len());
        buffers.retain(|old| {
            let goes = size > room && old.len() != buffer.len() && is_abandoned(old);
            size -= if goes { old.len() } else { 0 };
            !goes
        });
        if size <= room {
            buffers.push(buffer.clone());
        }
    }
}

#[inline]
fn total_size(buffers: &[Buffer<u8>]) -> usize {
    buffers.iter().map(Buffer::len).sum()
}

/// Whether this is the last handle. Sub-buffers, images and recorded commands hold a tracker.
#[inline]
fn is_abandoned(buffer: &Buffer<u8>) -> bool {
    // A buffer has two itself: its elements' and its object's.
    buffer.0.is_sole() && buffer.linear.tracker.holders() == 2
}

/// Zeroes `buffer` on `queue` without waiting, unless a failing user event could cancel that.
#[inline]
fn zero(queue: &Queue, buffer: Buffer<u8>) -> Result<Buffer<u8>> {
    if gate::is_closed() {
        buffer.linear.zero()?;
        return Ok(buffer);
    }
    buffer.linear.enqueue_zeroing(queue)?;
    if gate::is_closed() {
        // Another thread may have got such a command in first.
        return queue.cached_context().buffer_zeroed(buffer.len());
    }
    Ok(buffer)
}

impl std::fmt::Debug for Pool {
    #[inline]
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Pool({} of {} bytes)", self.size(), self.capacity)
    }
}
