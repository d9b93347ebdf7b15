//! The faults of particular drivers, each under the name by which the rest of the crate avoids it.
//!
//! This is the only file that tells drivers apart. To add a fault, add its flag here, its row to the
//! table in `docs/troubleshooting.md`, and its behaviour to the mock driver. Tests hold the three together.
//!
//! A fault needs no flag if avoiding it costs nothing on other drivers. Those are avoided everywhere:
//!
//! | Driver | Fault | Avoided in |
//! |---|---|---|
//! | NVIDIA 580 | A fill of 2 GiB hangs. One that ends beyond 2^31 patterns loses the context. | `memory/fill_plan.rs` |
//! | NVIDIA 580 | A null handle is reported in 4 bytes. | `support/info.rs` |
//! | NVIDIA 580, Apple silicon | Listing a type of device that the platform lacks is an error. | `platform.rs` |
//! | NVIDIA 580, Oclgrind | A sub-buffer may start anywhere, which misaligns vector loads. | `memory/sub_buffer.rs` |
//! | PoCL 3.1 and 7.1, Intel CPU 2026.2, rusticl 25 | A failed user event crashes the driver, or cancels unrelated commands. | `event/user.rs` |
//! | PoCL 3.1 and 7.1 | A command behind an event that has already failed hangs (3.1) or runs (7.1). | `event/wait_list.rs`, `order/` |
//! | PoCL 3.1 and 7.1 | No callback comes for an event that fails. | `wait/callback.rs` |
//! | PoCL 3.1 and 7.1 | An 8-byte query is answered with 4 bytes. | `support/info.rs` |
//! | PoCL 3.1 and 7.1 | Queries give the parent in place of a sub-device. | `context.rs` |
//! | PoCL 3.1 and 7.1 | The process ends on an on-device queue, on too much local memory, and on a specialisation constant for a program from source. | `queue/`, `kernel/`, `program/` |
//! | PoCL 3.1 and 7.1, Oclgrind | The pitches of a new image's host memory are ignored. | `image/create.rs` |
//! | Intel CPU 2026.2 | A failed command is called complete, and only a wait reports it. | `wait/event.rs` |
//! | Intel CPU 2026.2 | A released context is invalid even while it has memory. | `memory/object.rs` |
//! | Intel CPU 2026.2 | Listing the kernels of an unlinked program crashes, and so does an unknown built-in kernel. | `kernel/`, `program/` |
//! | Oclgrind 21.10 | A context's callback gets the user's data as its details. | `wait/listener.rs` |
//! | Oclgrind 21.10 | Building a program again frees the code of its kernels. | `program/build.rs` |

use crate::objects::support::platform::Platform;
use crate::raw::error::refuse;
use crate::{Result, Version};

#[derive(Clone, Copy)]
enum Driver {
    Pocl { major: u32 },
    Oclgrind,
    IntelCpu,
    Nvidia,
    Other,
}

impl Driver {
    /// Users can rename a platform, but not change its version string.
    fn from_version(version: &str) -> Self {
        if let Some((_, release)) = version
            .split_once(" PoCL ")
            .or(version.split_once(" pocl "))
        {
            let major = Version::find_in(release).unwrap_or_default().major();
            Self::Pocl { major }
        } else if version.contains("Oclgrind") {
            Self::Oclgrind
        } else if version.ends_with(" LINUX") || version.ends_with(" WINDOWS") {
            Self::IntelCpu
        } else if version.contains(" CUDA") {
            Self::Nvidia
        } else {
            Self::Other
        }
    }
}

macro_rules! quirks {
    ($($(#[$symptom:meta])* $name:ident: $drivers:pat,)*) => {
        /// The faults that a platform's driver has.
        #[derive(Clone, Copy, Default)]
        #[allow(dead_code, reason = "each flag is read only with the features that reach its fault")]
        pub(crate) struct Quirks {
            $($(#[$symptom])* pub(crate) $name: bool,)*
        }

        impl Quirks {
            fn of_driver(driver: Driver) -> Self {
                use Driver::*;
                Self { $($name: matches!(driver, $drivers),)* }
            }

            fn flag(&mut self, name: &str) -> Option<&mut bool> {
                match name {
                    $(stringify!($name) => Some(&mut self.$name),)*
                    _ => None,
                }
            }
        }
    };
}

quirks! {
    /// A program with a kernel that has no parameters fails in the assembler if it is built with
    /// `-cl-kernel-arg-info`. After a separate compilation, it is the link that fails.
    ///
    /// Seen on NVIDIA 580.
    arg_info_breaks_kernel_without_parameters: Nvidia,

    /// Fills and copies of a 1D buffer image are refused, or crash.
    ///
    /// Seen on PoCL 3.1 and 7.1.
    buffer_image_commands_crash: Pocl { .. },

    /// A build for several devices stops at the first that fails, and the others get no log.
    ///
    /// Seen on PoCL 3.1 and 7.1.
    build_stops_at_first_failure: Pocl { .. },

    /// `clFlush` runs the queue's commands, so behind an unset user event it never returns.
    ///
    /// Seen on Oclgrind 21.10.
    flush_runs_commands: Oclgrind,

    /// A copy between a 1D image array and a buffer reaches only the first layer.
    ///
    /// Seen on NVIDIA 580.
    image_1d_array_copy_skips_layers: Nvidia,

    /// A launch does not retain its samplers, so one that is released early is used after its free.
    ///
    /// Seen on PoCL 3.1 and 7.1.
    launch_does_not_retain_sampler: Pocl { .. },

    /// Migrating a sub-buffer crashes, and migrating an image is refused.
    ///
    /// Seen on NVIDIA 580.
    migration_takes_only_whole_buffers: Nvidia,

    /// `clCreateSamplerWithProperties` crashes on a null list.
    ///
    /// Seen on NVIDIA 580.
    null_sampler_properties_crash: Nvidia,

    /// A wait for a command of an out-of-order queue can deadlock with another thread's wait.
    ///
    /// Seen on Intel CPU 2026.2.
    out_of_order_wait_deadlocks: IntelCpu,

    /// Sub-buffers that overlap read stale data, and crash when they are released.
    ///
    /// Seen on NVIDIA 580.
    overlapping_sub_buffers_corrupt: Nvidia,

    /// A sampler that is recorded in a command buffer is retained by the wrong address, which
    /// corrupts the heap.
    ///
    /// Seen on PoCL 7.1.
    recorded_sampler_corrupts_heap: Pocl { .. },

    /// A copy of a rectangle or an image crashes if its buffer is a sub-buffer.
    ///
    /// Seen on PoCL 3.1.
    sub_buffer_region_copy_crashes: Pocl { major: ..7 },

    /// An unmap ends the oldest map with that pointer, even another thread's that has yet to run.
    ///
    /// Seen on PoCL 3.1 and 7.1.
    unmap_takes_pending_map: Pocl { .. },
}

impl Quirks {
    /// The faults of `platform`'s driver, and those that `CLBIND_QUIRKS` lists between commas.
    pub(crate) fn of(platform: Platform) -> Result<Self> {
        let mut quirks = Self::of_driver(Driver::from_version(&platform.version()?));
        let listed = std::env::var_os("CLBIND_QUIRKS").unwrap_or_default();
        for name in listed.to_string_lossy().split(',') {
            match (name.trim_ascii(), quirks.flag(name.trim_ascii())) {
                (_, Some(flag)) => *flag = true,
                ("", None) => {}
                (name, None) => {
                    return refuse!(
                        InvalidInput,
                        "CLBIND_QUIRKS lists `{name}`, which is not a known quirk"
                    );
                }
            }
        }
        Ok(quirks)
    }
}

/// Whether a build log shows the failure that `arg_info_breaks_kernel_without_parameters` describes.
pub(crate) fn is_assembler_failure(log: &str) -> bool {
    log.contains("ptxas")
}
