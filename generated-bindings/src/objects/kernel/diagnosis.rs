//! Why the driver has refused a launch, or one of its arguments.

use super::Kernel;
use super::argument::{Arg, Class, Value};
use super::range::Work;
use crate::{Device, Error, ErrorCode, MemFlags, Result};

impl Kernel {
    /// Names the kernel, and each limit that the launch is past.
    ///
    /// These limits are not checked beforehand, since many drivers allow more than they state.
    #[cold]
    pub(crate) fn explain_launch(
        &self,
        error: Error,
        device: &Device,
        work: Work<'_>,
        arguments: &[Arg<'_>],
    ) -> Error {
        let mut causes = String::new();
        let _ = match error.code() {
            Some(ErrorCode::INVALID_WORK_GROUP_SIZE | ErrorCode::INVALID_WORK_ITEM_SIZE) => {
                self.add_work_group_causes(device, work, false, &mut causes)
            }
            Some(ErrorCode::INVALID_GLOBAL_WORK_SIZE | ErrorCode::INVALID_GLOBAL_OFFSET) => {
                add_range_cause(device, work, &mut causes)
            }
            Some(ErrorCode::INVALID_PROGRAM_EXECUTABLE) => (device.name())
                .map(|name| causes = format!(": its program is not built for {name}")),
            _ => {
                let _ = self.add_argument_causes(device, arguments, &mut causes);
                self.add_work_group_causes(device, work, true, &mut causes)
            }
        };
        let name = &self.name;
        error.because(Ok(Some(format!(
            "kernel `{name}` cannot run {work}{causes}"
        ))))
    }

    /// A kernel that needs many registers is refused for a lack of resources, and then `only_size` counts.
    fn add_work_group_causes(
        &self,
        device: &Device,
        work: Work<'_>,
        only_size: bool,
        causes: &mut String,
    ) -> Result<()> {
        let Some(local) = work.local else {
            if let [x @ (1..), y, z] = self.compile_work_group_size(device)? {
                add(
                    causes,
                    format_args!("it requires groups of [{x}, {y}, {z}]"),
                );
            }
            return Ok(());
        };
        let mut items = 1usize;
        for (axis, &size) in local.iter().enumerate() {
            let range = work.global[axis];
            if !only_size && !range.is_multiple_of(size) {
                add(causes, format_args!("{size} does not divide {range}"));
            }
            items = items.saturating_mul(size);
        }
        let most = self.work_group_size(device)?;
        if items > most {
            add(
                causes,
                format_args!("a group has {items} work items, and this kernel's limit is {most}"),
            );
        }
        Ok(())
    }

    fn add_argument_causes(
        &self,
        device: &Device,
        arguments: &[Arg<'_>],
        causes: &mut String,
    ) -> Result<()> {
        let most_bytes = device.max_constant_buffer_size()?;
        let mut constants = 0;
        let mut constant_bytes = 0;
        let mut has_large_constant = false;
        let mut images = [0; 2];
        for (index, argument) in arguments.iter().enumerate() {
            let parameter = &self.parameters[index];
            if let Class::Image(_) = argument.of.class {
                images[usize::from(parameter.read_only)] += 1;
            } else if parameter.is_constant() {
                let bytes = memory_size(argument) as u64;
                constants += 1;
                constant_bytes += bytes;
                if bytes > most_bytes {
                    has_large_constant = true;
                    let label = parameter.label(index);
                    add(
                        causes,
                        format_args!(
                            "{label} has {bytes} bytes of constant memory, and the limit is {most_bytes}"
                        ),
                    );
                }
            }
        }
        // Some devices have that much constant memory for all of a kernel's arguments together.
        if constant_bytes > most_bytes && !has_large_constant {
            add(
                causes,
                format_args!(
                    "its arguments have {constant_bytes} bytes of constant memory together, and the limit is {most_bytes}"
                ),
            );
        }
        add_count_cause(causes, "constant", constants, device.max_constant_args()?);
        add_count_cause(
            causes,
            "writable image",
            images[0],
            device.max_write_image_args()?,
        );
        add_count_cause(
            causes,
            "read-only image",
            images[1],
            device.max_read_image_args()?,
        );
        Ok(())
    }

    /// What stands out about an argument that the driver has refused, to go behind its type.
    #[cold]
    pub(super) fn describe_refused(&self, argument: &Arg<'_>) -> String {
        match (argument.value, argument.of.class) {
            (Value::Bytes(bytes), Class::Value) => format!(" of {} bytes", bytes.len()),
            (Value::Memory(_), Class::Global) => format!(" with {} bytes", memory_size(argument)),
            (Value::Memory(location), Class::Image(_)) => {
                let one_way = MemFlags::READ_ONLY.union(MemFlags::WRITE_ONLY);
                match location.flags(self.cached_platform()) {
                    Ok(flags) if flags.intersects(one_way) => {
                        format!(" with the flag {:?}", flags.intersection(one_way))
                    }
                    _ => String::new(),
                }
            }
            _ => String::new(),
        }
    }
}

fn add_range_cause(device: &Device, work: Work<'_>, causes: &mut String) -> Result<()> {
    let bits = device.address_bits()?;
    let offset = work.offset.unwrap_or(&[0]);
    add(
        causes,
        format_args!("the offset is {offset:?}, and the device counts in {bits} bits"),
    );
    Ok(())
}

fn add_count_cause(causes: &mut String, kind: &str, count: u32, most: u32) {
    if count > most {
        add(
            causes,
            format_args!("it has {count} {kind} arguments, and the limit is {most}"),
        );
    }
}

fn add(causes: &mut String, cause: std::fmt::Arguments<'_>) {
    let separator = if causes.is_empty() { ":" } else { ";" };
    *causes += &format!("{separator} {cause}");
}

/// Zero for a null pointer.
fn memory_size(argument: &Arg<'_>) -> usize {
    match &argument.access {
        Some(access) => access.tracker.size(),
        None => 0,
    }
}
