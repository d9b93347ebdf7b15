//! Why memory could not be allocated, or used by a command.

use crate::objects::memory::Memory;
use crate::objects::order::Access;
use crate::objects::support::check::largest_limit;
use crate::{Context, Device, Error, ErrorCode, Result};

impl Context {
    /// For an allocation of `size` bytes for `what` that the driver has refused.
    #[cold]
    pub(crate) fn explain_allocation(&self, error: Error, what: &str, size: usize) -> Error {
        match error.code() {
            Some(
                ErrorCode::MEM_OBJECT_ALLOCATION_FAILURE
                | ErrorCode::OUT_OF_RESOURCES
                | ErrorCode::OUT_OF_HOST_MEMORY
                | ErrorCode::INVALID_BUFFER_SIZE,
            ) => error.because(self.lack_of_room(what, size).map(Some)),
            _ => error,
        }
    }

    #[cold]
    pub(crate) fn lack_of_room(&self, what: &str, size: usize) -> Result<String> {
        let all = largest_limit(self.cached_devices(), Device::global_mem_size)?;
        let one = largest_limit(self.cached_devices(), Device::max_mem_alloc_size)?;
        Ok(format!(
            "there is no room for {what} of {size} bytes: the device has {all} bytes of memory, and \
             states a limit of {one} for one allocation"
        ))
    }
}

impl Device {
    /// For any command on this device. Some drivers allocate memory only when a command first uses it.
    #[cold]
    pub(crate) fn explain_command(&self, error: Error, accesses: &[Access<'_>]) -> Error {
        let cause = || {
            Ok(Some(match error.code() {
                Some(ErrorCode::MEM_OBJECT_ALLOCATION_FAILURE) => {
                    let mut largest = 0;
                    for access in accesses {
                        largest = largest.max(access.tracker.size());
                    }
                    format!(
                        "{} is out of memory: it has {} bytes in all, and the command needs at least {largest}",
                        self.name()?,
                        self.global_mem_size()?
                    )
                }
                Some(ErrorCode::MISALIGNED_SUB_BUFFER_OFFSET) => format!(
                    "on {}, a sub-buffer must start at a multiple of {} bytes",
                    self.name()?,
                    self.mem_base_addr_align()? / 8
                ),
                _ => return Ok(None),
            }))
        };
        let cause = cause();
        error.because(cause)
    }
}

impl Memory {
    /// For a read, a write or a map of this memory by the host.
    #[cold]
    pub(crate) fn explain_host_access(&self, error: Error, _writes: bool) -> Error {
        #[cfg(feature = "cl12")]
        if let Some(ErrorCode::INVALID_OPERATION | ErrorCode::INVALID_VALUE) = error.code() {
            return error.because(self.forbidden_host_access(_writes));
        }
        error
    }

    /// A map for writing also reads, so a command that `writes` can be refused for either.
    #[cfg(feature = "cl12")]
    fn forbidden_host_access(&self, writes: bool) -> Result<Option<String>> {
        use crate::MemFlags;
        let flags = self.location.flags(self.context.cached_platform())?;
        let flag = flags.intersection(crate::objects::memory::flags::HOST_ACCESS);
        let forbidden = match flag {
            MemFlags::HOST_NO_ACCESS => "read, write or map it",
            MemFlags::HOST_WRITE_ONLY => "read it, or to map its content",
            MemFlags::HOST_READ_ONLY if writes => "write it",
            _ => return Ok(None),
        };
        Ok(Some(format!(
            "the memory has the flag {flag:?}, which forbids the host to {forbidden}"
        )))
    }
}
