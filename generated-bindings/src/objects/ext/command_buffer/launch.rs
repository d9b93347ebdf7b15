//! Recording launches.

use super::recording::{Recording, record};
use crate::objects::kernel::argument::{Arg, Class};
use crate::objects::kernel::range::Work;
use crate::raw::error::refuse;
use crate::{AsKernel, AsKernelArgs, Kernel, Result, WorkSize};

impl Recording {
    /// Records a launch with the values that its arguments have now. The kernel is then free for
    /// other uses.
    ///
    /// # Safety
    /// As for [`Commands::launch`](crate::Commands::launch), at every replay: safe code may change
    /// the memory's content between replays.
    #[doc(alias = "clCommandNDRangeKernelKHR")]
    pub unsafe fn launch<K: AsKernel + ?Sized, Forms>(
        &mut self,
        kernel: &K,
        work: impl WorkSize,
        arguments: impl AsKernelArgs<Forms, K::Signature>,
    ) -> Result<()> {
        // SAFETY: the caller has promised that the kernel is sound with these arguments at each replay.
        unsafe {
            self.add_launch(
                kernel.as_kernel(),
                work.work(),
                arguments.as_args().as_ref(),
            )
        }
    }

    /// # Safety
    /// As for [`launch`](Self::launch).
    unsafe fn add_launch(
        &mut self,
        kernel: &Kernel,
        work: Work<'_>,
        arguments: &[Arg<'_>],
    ) -> Result<()> {
        let mut rounded = [0; 3];
        let work = kernel.check(&self.queue, work, &mut rounded, arguments)?;
        // SAFETY: the caller has promised that the arguments fit where they cannot be checked.
        let _arguments = unsafe { kernel.bind(&self.queue, arguments)? };
        if work.is_empty() {
            return Ok(());
        }
        if self.context().quirks().recorded_sampler_corrupts_heap
            && arguments
                .iter()
                .any(|argument| argument.of.class == Class::Sampler)
        {
            return refuse!(
                Unsupported,
                "this driver crashes on recording a sampler argument; declare the sampler in the kernel's source"
            );
        }
        self.keep(kernel.0.owner());
        for owner in arguments.iter().filter_map(|argument| argument.owner) {
            self.keep(owner);
        }
        let accesses = kernel.accesses(arguments);
        let raw = kernel.as_raw();
        let (dimensions, offset, global, local) = work.as_raw();
        // SAFETY: the arguments are set, and the caller has promised that the kernel is sound with them.
        // The three lists have that many dimensions.
        self.add(&accesses, &|args| unsafe {
            record!(args.clCommandNDRangeKernelKHR(raw, dimensions, offset, global, local))
        })
        .map_err(|error| kernel.explain_launch(error, self.queue.cached_device(), work, arguments))
    }
}
