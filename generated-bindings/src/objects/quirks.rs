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
//! | NVIDIA 580, Oclgrind | The build log ignores `#line`. | `program/sources/log.rs` |
//! | NVIDIA 580 | A null handle is reported in 4 bytes. | `support/info.rs` |
//! | NVIDIA 580, Apple silicon | Listing a type of device that the platform lacks is an error. | `platform.rs` |
//! | NVIDIA 580, Oclgrind | A sub-buffer may start anywhere, which misaligns vector loads. | `memory/sub_buffer.rs` |
//! | PoCL 3.1 and 7.1, Intel CPU 2026.2, rusticl 25 | A failed user event crashes the driver, or cancels unrelated commands. | `event/user.rs` |
//! | PoCL 3.1 and 7.1 | A command behind an event that has already failed hangs (3.1) or runs (7.1). | `event/wait_list.rs`, `order/` |
//! | PoCL 3.1 and 7.1 | No callback comes for an event that fails. | `wait/callback.rs` |
//! | PoCL 3.1 | A failed build of an empty source ends the process. | `program/create.rs` |
//! | PoCL 3.1 and 7.1 | An 8-byte query is answered with 4 bytes. | `support/info.rs` |
//! | PoCL 3.1 and 7.1 | Queries give the parent in place of a sub-device. | `context.rs` |
//! | PoCL 3.1 and 7.1 | The process ends on an on-device queue, on too much local memory, and on a specialisation constant for a program from source. | `queue/`, `kernel/`, `program/` |
//! | PoCL 3.1 and 7.1, Oclgrind | The pitches of a new image's host memory are ignored. | `image/create.rs` |
//! | PoCL 3.1, Intel CPU 2026.2 | A copy within one buffer or image array is refused for an overlap that it does not have. | `memory/rect.rs`, `image/commands.rs` |
//! | Intel CPU 2026.2 | The count of image formats is uninitialised if `KERNEL_READ_AND_WRITE` comes with an access flag. | `image/mod.rs` |
//! | PoCL 7.1 | The replay of an empty command buffer ignores its wait list. | `ext/command_buffer/` |
//! | Intel CPU 2026.2 | A failed command is called complete, and only a wait reports it. | `wait/event.rs` |
//! | Intel CPU 2026.2 | A released context is invalid even while it has memory. | `memory/object.rs` |
//! | Intel CPU 2026.2 | Listing the kernels of an unlinked program crashes, and so does an unknown built-in kernel. | `kernel/`, `program/` |
//! | Oclgrind 21.10 | A context's callback gets the user's data as its details. | `wait/listener.rs` |
//! | Oclgrind 21.10 | A query with too little room for its reply is reported to the context's callback. | `support/info.rs` |
//! | Oclgrind 21.10, Intel CPU 2026.2 | Building a program again frees the code of its kernels and launches. | `program/` |
//! | PoCL 3.1 and 7.1, Intel CPU 2026.2 | A header without source, or with a long name, crashes. | `program/compile.rs` |
//! | Intel GPUs, PoCL after 7.1 | An unsigned parameter of a SPIR-V kernel is called signed. | `kernel/parameter.rs` |
//! | Mali | Listing the devices fails without access to the device file. | `device.rs`, `raw/library/platforms.rs` |

use crate::objects::support::platform::Platform;
use crate::raw::error::refuse;
use crate::{Result, Version};

#[derive(Clone, Copy)]
enum Driver {
    Pocl { major: u32 },
    Oclgrind,
    IntelCpu,
    Nvidia,
    Amd,
    Apple { is_own_silicon: bool },
    Clvk,
    Other,
}

impl Driver {
    /// Users can rename a platform, but not change its version string.
    fn of(platform: Platform) -> Result<Self> {
        let version = platform.version()?;
        Ok(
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
            } else if version.contains("AMD-APP") {
                Self::Amd
            } else if version.contains("clvk") {
                Self::Clvk
            } else if version.starts_with("OpenCL 1.2 (") {
                Self::Apple {
                    is_own_silicon: has_apple_device(platform)?,
                }
            } else {
                Self::Other
            },
        )
    }
}

/// Apple's version string has only a date, and is the same on Macs with other makers' processors.
fn has_apple_device(platform: Platform) -> Result<bool> {
    let mut devices = Vec::new();
    platform.list_devices(crate::DeviceType::ALL, &mut devices)?;
    for device in &devices {
        if device.name()?.starts_with("Apple") {
            return Ok(true);
        }
    }
    Ok(false)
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
    /// Every buffer lies in memory that the host can reach, even on a discrete GPU, so staging only adds a copy.
    ///
    /// Seen on clvk, in its source.
    all_memory_is_host_visible: Clvk,

    /// `CL_DEVICE_MAX_MEM_ALLOC_SIZE` is a quarter of the memory, although larger allocations work.
    ///
    /// Seen on NVIDIA 580.
    allocation_limit_is_too_low: Nvidia,

    /// A program with a kernel that has no parameters fails in the assembler if it is built with
    /// `-cl-kernel-arg-info`. After a separate compilation, it is the link that fails.
    ///
    /// Seen on NVIDIA 580.
    arg_info_breaks_kernel_without_parameters: Nvidia,

    /// A program that is loaded from the binary of a program without kernels crashes.
    ///
    /// Seen on NVIDIA 580.
    binary_without_kernels_crashes: Nvidia,

    /// A blocking read returns success although its command has failed.
    ///
    /// Seen on AMD ROCm, in its source.
    blocking_call_hides_failure: Amd,

    /// A launch crashes if a 1D buffer image is its only buffer or image.
    ///
    /// Seen on PoCL 3.1.
    buffer_image_argument_crashes: Pocl { major: ..7 },

    /// Fills and copies of a 1D buffer image are refused, or crash.
    ///
    /// Seen on PoCL 3.1 and 7.1.
    buffer_image_commands_crash: Pocl { .. },

    /// A build for several devices stops at the first that fails, and the others get no log.
    ///
    /// Seen on PoCL 3.1 and 7.1.
    build_stops_at_first_failure: Pocl { .. },

    /// A copy within one 2D image array goes wrong if it changes the layer.
    ///
    /// Seen on NVIDIA 580.
    copy_within_2d_array_misses_layer: Nvidia,

    /// A fill of a buffer gives wrong data unless it is asked for an event.
    ///
    /// Seen on macOS, in public reports.
    fill_needs_event: Apple { .. },

    /// A fill of a sub-buffer is refused if it lies in host memory that is not aligned to
    /// `mem_base_addr_align`.
    ///
    /// Seen on Intel CPU 2026.2.
    fill_refuses_unaligned_sub_buffer: IntelCpu,

    /// Zeroing the rest of a new buffer can lose what a command writes to its sub-buffer meanwhile.
    ///
    /// Seen on NVIDIA 580.
    first_use_of_buffer_loses_sub_buffer: Nvidia,

    /// `clFlush` runs the queue's commands, so behind an unset user event it never returns.
    ///
    /// Seen on Oclgrind 21.10.
    flush_runs_commands: Oclgrind,

    /// A copy between a 1D image array and another kind of image is refused, or gives wrong pixels.
    ///
    /// Seen on NVIDIA 580.
    image_1d_array_copies_only_to_its_kind: Nvidia,

    /// A copy between a 1D image array and a buffer reaches only the first layer.
    ///
    /// Seen on NVIDIA 580.
    image_1d_array_copy_skips_layers: Nvidia,

    /// A fill of a 3D image runs on the host, slowly, and behind an unset user event it never returns.
    ///
    /// Seen on NVIDIA 580.
    image_3d_fill_blocks: Nvidia,

    /// Once an image over a sub-buffer has been written, it misses writes to the whole buffer.
    ///
    /// Seen on NVIDIA 580.
    image_over_sub_buffer_goes_stale: Nvidia,

    /// A read or write of an image is refused unless the host's slice pitch is a multiple of its row pitch.
    ///
    /// Seen on NVIDIA 580.
    image_slice_pitch_must_be_whole_rows: Nvidia,

    /// A map or an unmap that copies nothing can complete before the earlier commands of its in-order queue,
    /// so another queue that waits for it reads stale data.
    ///
    /// Seen on NVIDIA 580.
    map_completes_early: Nvidia,

    /// A launch retains only the buffer of a 1D buffer image, so an image that is released early is used
    /// after its free.
    ///
    /// Seen on PoCL 3.1 and 7.1.
    launch_does_not_retain_buffer_image: Pocl { .. },

    /// A launch does not retain its samplers, so one that is released early is used after its free.
    ///
    /// Seen on PoCL 3.1 and 7.1.
    launch_does_not_retain_sampler: Pocl { .. },

    /// The kernels of a library lose their argument info.
    ///
    /// Seen on Intel CPU 2026.2.
    library_drops_arg_info: IntelCpu,

    /// A linked program has argument info only if the link has `-cl-kernel-arg-info` too, which other
    /// drivers refuse.
    ///
    /// Seen on PoCL 3.1 and 7.1.
    link_drops_arg_info: Pocl { .. },

    /// A failed link returns no program, and gives no log anywhere.
    ///
    /// Seen on NVIDIA 580.
    link_failure_has_no_log: Nvidia,

    /// A failed link returns no program, so only its callback can read the log.
    ///
    /// Seen on PoCL 3.1 and 7.1.
    link_log_only_in_callback: Pocl { .. },

    /// A linked program that calls `printf` crashes, in the link or when its kernel is created.
    ///
    /// Seen on NVIDIA 580.
    linked_printf_crashes: Nvidia,

    /// Migrating a sub-buffer, or a buffer that has one, crashes. Migrating an image is refused.
    ///
    /// Seen on NVIDIA 580.
    migration_crashes_beside_sub_buffer: Nvidia,

    /// `clCreateSamplerWithProperties` crashes on a null list.
    ///
    /// Seen on NVIDIA 580.
    null_sampler_properties_crash: Nvidia,

    /// If an out-of-order queue is released during or just after its last command, a thread of the device
    /// may free it and wait for itself. Commands on other queues then hang.
    ///
    /// Seen on Intel CPU 2026.2.
    out_of_order_release_stops_device: IntelCpu,

    /// A wait for a command of an out-of-order queue can deadlock with another thread's wait.
    ///
    /// Seen on Intel CPU 2026.2.
    out_of_order_wait_deadlocks: IntelCpu,

    /// Sub-buffers that overlap read stale data, and crash when they are released.
    ///
    /// Seen on NVIDIA 580.
    overlapping_sub_buffers_corrupt: Nvidia,

    /// A pixel of the order `Rx` or `RGx` has one channel fewer than the specification says.
    ///
    /// Seen on Oclgrind 21.10.
    padding_channel_takes_no_room: Oclgrind,

    /// Once a parameter of a kernel has had shared virtual memory, a launch with a buffer or null there
    /// fails.
    ///
    /// Seen on NVIDIA 580.
    parameter_stays_svm: Nvidia,

    /// The size of a pipe is computed in 32 bits, so a pipe of 4 GiB crashes.
    ///
    /// Seen on Intel CPU 2026.2.
    pipe_size_wraps: IntelCpu,

    /// Profiling times count the ticks of a 24 MHz clock instead of nanoseconds.
    ///
    /// Seen on Apple silicon, by public reports.
    profiling_counts_ticks: Apple { is_own_silicon: true },

    /// A thread of the device may free a queue just after its last command, and then uses its sub-device
    /// although that has been released.
    ///
    /// Seen on PoCL 3.1 and 7.1.
    queue_does_not_retain_sub_device: Pocl { .. },

    /// A sampler that is recorded in a command buffer is retained by the wrong address, which
    /// corrupts the heap.
    ///
    /// Seen on PoCL 7.1.
    recorded_sampler_corrupts_heap: Pocl { .. },

    /// A rectangle is refused unless its buffer also holds the gap behind its last row and slice.
    ///
    /// Seen on NVIDIA 580.
    rect_needs_room_for_last_pitch: Nvidia,

    /// In a command on a rectangle or an image, the origin, size, row pitch and offset in a buffer or on
    /// the host are cut to 32 bits.
    ///
    /// Seen on NVIDIA 580.
    region_counts_wrap: Nvidia,

    /// A command on a buffer crashes if one of its sub-buffers is made or freed meanwhile, even by the
    /// device's own thread.
    ///
    /// Seen on PoCL 7.1.
    sub_buffer_list_is_not_locked: Pocl { major: 7.. },

    /// Migrating a sub-buffer waits for the commands on the rest of its buffer, even behind a user event.
    ///
    /// Seen on PoCL 3.1.
    sub_buffer_migration_waits_for_buffer: Pocl { major: ..7 },

    /// A copy of a rectangle or an image crashes if its buffer is a sub-buffer.
    ///
    /// Seen on PoCL 3.1.
    sub_buffer_region_copy_crashes: Pocl { major: ..7 },

    /// While other threads allocate or free shared virtual memory, `clSVMAlloc` often fails although there
    /// is room.
    ///
    /// Seen on NVIDIA 580.
    svm_allocation_fails_at_random: Nvidia,

    /// A parameter that is declared through a typedef is not known to be an image or a sampler. The kernel
    /// reads zeros from the image, and the sampler crashes the driver.
    ///
    /// Seen on PoCL 3.1 and 7.1, and in part on Oclgrind 21.10.
    typedef_hides_image_or_sampler: Pocl { .. } | Oclgrind,

    /// An image is created in a format that the device does not list, or that the specification forbids.
    ///
    /// Seen on NVIDIA 580.
    unlisted_image_format_is_accepted: Nvidia,

    /// If host memory is mapped twice at one address, the first unmap ends both maps, and the second is
    /// refused.
    ///
    /// Seen on NVIDIA 580.
    unmap_ends_every_map_of_address: Nvidia,

    /// If several maps start at one address and differ in size, an unmap is refused while an earlier one
    /// is pending.
    ///
    /// Seen on Intel CPU 2026.2.
    unmap_misses_map_of_other_size: IntelCpu,

    /// An unmap ends the oldest map with that pointer, even another thread's that has yet to run.
    ///
    /// Seen on PoCL 3.1 and 7.1.
    unmap_takes_pending_map: Pocl { .. },

    /// Once a build has had `-w` or `-Werror`, every later build of the process has it too.
    ///
    /// Seen on NVIDIA 580.
    warning_options_persist: Nvidia,
}

impl Quirks {
    /// The faults of `platform`'s driver, and those that `CLBIND_QUIRKS` lists between commas.
    pub(crate) fn of(platform: Platform) -> Result<Self> {
        let mut quirks = Self::of_driver(Driver::of(platform)?);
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

/// Whether `source` plainly has a kernel on which `arg_info_breaks_kernel_without_parameters` strikes.
#[cfg(feature = "cl12")]
#[inline]
pub(crate) fn declares_kernel_without_parameters(source: &str) -> bool {
    source.split("kernel").skip(1).any(|rest| {
        let declaration = rest.split(['{', ';']).next().unwrap_or(rest);
        let compact = String::from_iter(declaration.split_ascii_whitespace());
        compact.contains("void") && (compact.contains("()") || compact.contains("(void)"))
    })
}

/// The function that a build log calls undefined, on a driver with `link_failure_has_no_log`.
#[cfg(feature = "cl12")]
#[inline]
pub(crate) fn unresolved_function(log: &str) -> Option<&str> {
    let (_, rest) = log.split_once("Unresolved extern function '")?;
    Some(rest.split_once('\'')?.0)
}

/// How often to ask a driver with `svm_allocation_fails_at_random`. About half of the attempts fail.
#[cfg(feature = "cl20")]
pub(crate) const SVM_ALLOCATION_ATTEMPTS: usize = 32;

/// Converts a time from a driver with `profiling_counts_ticks`.
#[inline]
pub(crate) fn ticks_to_nanoseconds(ticks: u64) -> u64 {
    (u128::from(ticks) * 125 / 3) as u64
}

/// The largest pipe on a driver with `pipe_size_wraps`. It leaves room for what the driver adds.
#[cfg(feature = "cl20")]
pub(crate) const LARGEST_WRAPPING_PIPE: u64 = 4095 << 20;

/// The files in which clvk looks for settings, which can change the code that it builds.
#[cfg(feature = "cache")]
pub(crate) const SETTINGS_FILES: [&str; 2] = ["clvk.conf", "/etc/clvk.conf"];

/// What the logs of drivers that ignore `#line` call a program's source.
pub(crate) const WHOLE_SOURCE_IN_LOGS: [&str; 2] = ["<kernel>", "input.cl"];
