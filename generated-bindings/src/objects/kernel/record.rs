//! Recording launches into a command buffer.

use super::argument::{Arg, Class, Value};
use super::range::Work;
use super::{Kernel, KernelArgs, WorkSize};
use crate::objects::command::record;
use crate::raw::error::refuse;
use crate::{Platform, Queue, Recording, Result, Sampler};

impl Recording {
    /// Records a launch with the values that its arguments have now. The kernel is then free for
    /// other uses.
    ///
    /// # Safety
    /// As for [`Commands::launch`](crate::Commands::launch), at every replay: safe code may change
    /// the memory's content between replays.
    #[doc(alias = "clCommandNDRangeKernelKHR")]
    pub unsafe fn launch(
        &mut self,
        kernel: &mut Kernel,
        work: impl WorkSize,
        arguments: impl KernelArgs,
    ) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.add_launch(kernel, work.work(), arguments.describe_all().as_ref()) }
    }

    /// # Safety
    /// As for [`launch`](Self::launch).
    unsafe fn add_launch(
        &mut self,
        kernel: &mut Kernel,
        work: Work<'_>,
        arguments: &[Arg<'_>],
    ) -> Result<()> {
        work.check()?;
        // SAFETY: the caller's promise.
        unsafe { kernel.bind(self.context(), arguments)? };
        if work.is_empty() {
            return Ok(());
        }
        // A command buffer does not retain the arguments of its kernels.
        self.keep(kernel.handle.0.as_parent());
        let platform = self.context().cached_platform();
        for argument in arguments {
            // SAFETY: each object is borrowed, and `bind` has checked its context.
            unsafe {
                match argument.value {
                    Value::Memory(raw) if !raw.is_null() => self.keep_memory(raw.cast())?,
                    Value::Handle(raw, _) if argument.of.class == Class::Sampler => {
                        check_takes_samplers(platform)?;
                        self.keep(Sampler::from_raw(platform, raw.cast())?.0.as_parent());
                    }
                    Value::Handle(raw, _) => {
                        self.keep(Queue::from_raw(platform, raw.cast())?.0.as_parent());
                    }
                    _ => {}
                }
            }
        }
        let touches: Vec<_> = kernel.touches(arguments).collect();
        let (raw, (dimensions, offset, global, local)) = (kernel.as_raw(), work.as_raw());
        // SAFETY: the caller's promise, and the three lists have that many dimensions.
        self.add(&touches, &|slots| unsafe {
            record!(slots.clCommandNDRangeKernelKHR(raw, dimensions, offset, global, local))
        })
    }
}

/// PoCL (7.1, and its earlier sources) retains a recorded sampler by the wrong address, which
/// corrupts the heap.
fn check_takes_samplers(platform: Platform) -> Result<()> {
    if platform.name()? == "Portable Computing Language" {
        return refuse!(
            Unsupported,
            "PoCL crashes on recording a sampler argument; declare the sampler in the kernel's source"
        );
    }
    Ok(())
}
