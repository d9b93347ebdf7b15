//! The replies that a binary need not keep, such as a program's source and its kernels' argument info.
//!
//! A program that clbind loads from binaries gives the replies of the program that they came from.

#[cfg(feature = "cl12")]
use crate::objects::support::check::if_answered;
use crate::raw::error::refuse;
use crate::{KernelHandle, Program, Result, sys};
use std::collections::BTreeMap;
use std::ffi::c_void;

/// Behind this trait, a user's program that loads no binaries compiles none of the code.
pub(crate) trait Replies: Send + Sync {
    /// Answers like an info command, or gives `None` if the reply was not saved.
    ///
    /// `index` is that of a device in the context or of a parameter, and otherwise zero.
    ///
    /// # Safety
    /// `place` must be null or writable for `room` bytes, and `size` null or writable.
    unsafe fn reply(
        &self,
        kernel: Option<&KernelHandle>,
        index: u32,
        query: u32,
        room: usize,
        place: *mut c_void,
        size: *mut usize,
    ) -> Option<Result<()>>;
}

/// Which reply is meant.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Subject {
    /// Empty for the program itself.
    pub(crate) kernel: String,
    pub(crate) index: u32,
    pub(crate) query: u32,
}

/// The driver's bytes for each reply.
pub(crate) type SavedReplies = BTreeMap<Subject, Vec<u8>>;

impl Replies for SavedReplies {
    #[inline]
    unsafe fn reply(
        &self,
        kernel: Option<&KernelHandle>,
        index: u32,
        query: u32,
        room: usize,
        place: *mut c_void,
        size: *mut usize,
    ) -> Option<Result<()>> {
        let kernel = match kernel {
            // The name selects the replies, so it always comes from the driver.
            Some(_) if query == sys::CL_KERNEL_FUNCTION_NAME => return None,
            Some(kernel) => match kernel.function_name() {
                Ok(name) => name,
                Err(error) => return Some(Err(error)),
            },
            None => String::new(),
        };
        let bytes = self.get(&Subject {
            kernel,
            index,
            query,
        })?;
        // SAFETY: the caller has promised that each pointer is null or writable.
        Some(unsafe { reply_with(bytes, room, place, size) })
    }
}

/// Answers like an info command whose reply is `bytes`.
///
/// # Safety
/// `place` must be null or writable for `room` bytes, and `size` null or writable.
#[inline]
pub(super) unsafe fn reply_with(
    bytes: &[u8],
    room: usize,
    place: *mut c_void,
    size: *mut usize,
) -> Result<()> {
    if !place.is_null() && room < bytes.len() {
        return refuse!(
            BadReply,
            "a reply of {} bytes does not fit its {room}",
            bytes.len()
        );
    }
    // SAFETY: the caller has promised that each pointer is null or writable, and the bytes fit the room.
    unsafe {
        if !place.is_null() {
            (place.cast::<u8>()).copy_from_nonoverlapping(bytes.as_ptr(), bytes.len());
        }
        if !size.is_null() {
            *size = bytes.len();
        }
    }
    Ok(())
}

/// Keeps a reply, if there is one. Where there is none, the loaded program is asked.
#[cfg(feature = "cl12")]
#[inline]
fn save(
    replies: &mut SavedReplies,
    kernel: &str,
    index: u32,
    query: u32,
    reply: Result<Vec<u8>>,
) -> Result<()> {
    if let Some(bytes) = if_answered(reply)? {
        let subject = Subject {
            kernel: kernel.into(),
            index,
            query,
        };
        replies.insert(subject, bytes);
    }
    Ok(())
}

impl Program {
    /// The attributes and the argument info of `kernels`.
    #[inline]
    pub(crate) fn kernel_replies(_kernels: &[KernelHandle]) -> Result<SavedReplies> {
        #[allow(unused_mut, reason = "OpenCL 1.1 has no such queries")]
        let mut replies = SavedReplies::new();
        #[cfg(feature = "cl12")]
        for kernel in _kernels {
            if kernel.cached_platform().api_version() < crate::Version::new(1, 2, 0) {
                break;
            }
            let name = kernel.function_name()?;
            let query = sys::CL_KERNEL_ATTRIBUTES;
            save(
                &mut replies,
                &name,
                0,
                query,
                kernel.kernel_info(query).array(),
            )?;
            for index in 0..kernel.num_args()? {
                for query in [sys::CL_KERNEL_ARG_TYPE_NAME, sys::CL_KERNEL_ARG_NAME] {
                    let text = kernel.kernel_arg_info(index, query).array();
                    save(&mut replies, &name, index, query, text)?;
                }
                // Some drivers do not tell the size of a reply whose size is fixed.
                for query in [
                    sys::CL_KERNEL_ARG_ADDRESS_QUALIFIER,
                    sys::CL_KERNEL_ARG_ACCESS_QUALIFIER,
                ] {
                    let number = kernel.kernel_arg_info(index, query).unsigned::<u32>();
                    let bytes = number.map(|number| number.to_ne_bytes().into());
                    save(&mut replies, &name, index, query, bytes)?;
                }
                let flags = kernel.arg_type_qualifier(index);
                let bytes = flags.map(|flags| flags.as_raw().to_ne_bytes().into());
                let query = sys::CL_KERNEL_ARG_TYPE_QUALIFIER;
                save(&mut replies, &name, index, query, bytes)?;
            }
        }
        Ok(replies)
    }

    /// Adds the source, and each device's options and log, to `replies`.
    #[cfg(feature = "cache")]
    pub(crate) fn add_build_replies(&self, replies: &mut SavedReplies) -> Result<()> {
        let query = sys::CL_PROGRAM_SOURCE;
        save(replies, "", 0, query, self.program_info(query).array())?;
        for (index, device) in (0..).zip(self.cached_context().cached_devices()) {
            for query in [sys::CL_PROGRAM_BUILD_OPTIONS, sys::CL_PROGRAM_BUILD_LOG] {
                let text = self.program_build_info(device, query).array();
                save(replies, "", index, query, text)?;
            }
        }
        Ok(())
    }
}
