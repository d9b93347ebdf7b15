//! Memory that is shared with a graphics API: importing, acquiring and releasing it.
//!
//! An import is an ordinary buffer or image whose history refuses commands unless it is acquired. The
//! history, not the guard, decides, so clones, sub-buffers and command buffers are covered too.

#[cfg(feature = "cl_khr_d3d11_sharing")]
mod d3d11;
#[cfg(feature = "cl_khr_gl_sharing")]
mod gl;

#[cfg(feature = "cl_khr_gl_sharing")]
pub use gl::GlContext;

use crate::objects::order::{EnqueueArgs, ImportUser};
use crate::objects::queue::HostMemory;
use crate::objects::support::convert::count;
use crate::objects::support::marshal;
use crate::objects::wait::Status;
use crate::{Commands, Context, Event, MemObject, Options, Queue, Result, sys};
use std::ops::Deref;

/// Enqueues an acquire or a release of that many objects, all imported from the one API.
type Handover = unsafe fn(EnqueueArgs, u32, *const sys::cl_mem) -> Result<()>;

/// A graphics API.
struct Api {
    name: &'static str,
    acquire: Handover,
    release: Handover,
}

impl Api {
    /// Takes over a new object, as what `wrap` makes of it, and leaves it with this API.
    ///
    /// # Safety
    /// The caller must own a reference to `raw`, an object of `context` that was made from this API's.
    unsafe fn import<M: Deref<Target = MemObject>>(
        &self,
        context: &Context,
        raw: sys::cl_mem,
        wrap: unsafe fn(&Context, sys::cl_mem) -> Result<M>,
    ) -> Result<M> {
        // SAFETY: the caller hands over its reference. `wrap` adds a reference of its own, and ours goes at the end.
        let (_created, memory) = unsafe {
            let created = marshal::own::<MemObject>(context.cached_platform(), raw.cast())?;
            (created, wrap(context, raw)?)
        };
        memory.memory().tracker.mark_imported(self.name, raw);
        Ok(memory)
    }

    /// Takes all the objects from `from`, or none.
    fn take(&self, objects: &[MemObject], from: ImportUser) -> Result<()> {
        for (index, object) in objects.iter().enumerate() {
            object
                .memory()
                .tracker
                .begin_handover(from, self.name, object.0.raw())
                .inspect_err(|_| end_handover(&objects[..index], from))?;
        }
        Ok(())
    }
}

fn end_handover(objects: &[MemObject], to: ImportUser) {
    for object in objects {
        object.memory().tracker.end_handover(to);
    }
}

/// Keeps imported objects acquired, so that commands on any queue of their context may use them.
///
/// Dropping it is a [`release`](Self::release) whose failure is lost. If that fails, or the guard is
/// forgotten, the objects stay acquired for good: OpenCL may go on using them, and the graphics API
/// may not.
#[must_use = "dropping the guard releases the objects"]
pub struct Acquired {
    api: &'static Api,
    queue: Queue,
    objects: Vec<MemObject>,
}

impl<O: Options<Output = ()>> Commands<O> {
    fn acquire(&self, api: &'static Api, objects: &[&MemObject]) -> Result<Acquired> {
        for object in objects {
            let context = &object.memory_for_commands()?.context;
            self.queue
                .cached_context()
                .check_same(context, "the object")?;
        }
        let objects: Vec<_> = objects.iter().copied().cloned().collect();
        api.take(&objects, ImportUser::GraphicsApi)?;
        let give_back = || end_handover(&objects, ImportUser::GraphicsApi);
        let acquire = self
            .hand_over(api.acquire, &objects)
            .inspect_err(|_| give_back())?;
        // Commands behind an acquire that then failed would be undefined, so this waits for it.
        let waited = acquire.wait_until_ended();
        if let Err(error) = &waited
            && !matches!(acquire.raw_event().poll(), Ok(Status::Complete))
        {
            give_back();
            return Err(error.clone());
        }
        end_handover(&objects, ImportUser::OpenCl);
        let guard = Acquired {
            api,
            queue: self.queue.clone(),
            objects,
        };
        // Behind a user event that has failed, the acquire has still run. The guard's drop undoes it.
        waited.map(|()| guard)
    }

    /// Enqueues `command` once the objects, which nobody holds, are out of use.
    fn hand_over(&self, command: Handover, objects: &[MemObject]) -> Result<Event> {
        if objects.is_empty() {
            return self.marker();
        }
        for object in objects {
            // In a wait list, a command that failed would take this one with it.
            object.memory().tracker.wait_idle()?;
        }
        let raw: Vec<_> = objects.iter().map(|object| object.0.raw()).collect();
        // SAFETY: the objects are live imports of the command's API, in the queue's context.
        self.with_event()
            .submit(&[], HostMemory::Unused, |args| unsafe {
                command(args, count(raw.len())?, raw.as_ptr())
            })
    }
}

impl Acquired {
    /// Gives the objects back, and blocks until the graphics API may use them.
    ///
    /// If one is still mapped, or the driver refuses, all stay acquired and it can be called again.
    #[doc(
        alias = "clEnqueueReleaseGLObjects",
        alias = "clEnqueueReleaseD3D11ObjectsKHR"
    )]
    pub fn release(&mut self) -> Result<()> {
        if self.objects.is_empty() {
            return Ok(());
        }
        self.api.take(&self.objects, ImportUser::OpenCl)?;
        let release = self.queue.hand_over(self.api.release, &self.objects);
        let released = release
            .inspect_err(|_| end_handover(&self.objects, ImportUser::OpenCl))?
            .wait_until_ended();
        end_handover(&std::mem::take(&mut self.objects), ImportUser::GraphicsApi);
        released
    }
}

impl Drop for Acquired {
    fn drop(&mut self) {
        let _ = self.release();
    }
}

impl std::fmt::Debug for Acquired {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Acquired({:?} from {})", self.objects, self.api.name)
    }
}
