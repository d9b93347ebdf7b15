//! Makes the calls with arbitrary values, and uses whatever they give.

use super::Setup;
use crate::operation::odd::{OddCall, ProgramCall, SOURCES};
use clbind::{
    AddressingMode, ChannelDataType, ChannelOrder, CommandQueueProperties, Context, DeviceType,
    ErrorCode, ExecutionStatus, FilterMode, ImageDescription, ImageFormat, ImageRegion, MemFlags,
    MemMigrationFlags, MemObjectType, PartitionProperties, Program, Result,
};
use std::hint::black_box;

const PAGE: usize = 4096;

/// Host memory that starts anywhere in a page.
struct Offset(Vec<u8>, usize);

impl AsMut<[u8]> for Offset {
    fn as_mut(&mut self) -> &mut [u8] {
        let start = self.0.as_ptr().align_offset(PAGE) + self.1 % PAGE;
        &mut self.0[start..start + PAGE]
    }
}

pub(super) fn call(setup: &Setup, call: &OddCall) -> Result<()> {
    let context = &setup.context;
    let allocator = |flags| context.allocate(MemFlags::from_raw(flags));
    match *call {
        OddCall::Queue { flags } => {
            let queue = context.queue_on(&setup.device, CommandQueueProperties::from_raw(flags))?;
            black_box(queue.describe());
            queue.marker()?.profile().map(drop)
        }
        OddCall::Buffer { flags, size } => {
            let mut buffer = allocator(flags).buffer_zeroed::<u8>(size)?;
            black_box(buffer.describe());
            let queue = context.queue()?;
            let written = queue.write(&mut buffer, 0, &[1]);
            let mapped = queue.map(&buffer, ..).map(drop);
            queue
                .read_vec(&buffer.sub_buffer(..1)?)
                .and(written)
                .and(mapped)
        }
        OddCall::BufferIn { flags, offset } => {
            let buffer = allocator(flags).buffer_in(Offset(vec![0; 3 * PAGE], offset))?;
            let mut buffer = buffer.cast::<clbind::Uint16>()?;
            let queue = context.queue()?;
            queue.fill(&mut buffer, .., Default::default())?;
            queue.map(&buffer, ..).map(drop)
        }
        OddCall::Svm { flags, size } => {
            let svm = context.svm_with::<u8>(size, MemFlags::from_raw(flags))?;
            context.queue()?.read_vec(&svm).map(drop)
        }
        OddCall::Pipe { packets } => context
            .pipe::<u32>(packets)
            .map(|pipe| drop(pipe.describe())),
        OddCall::Image {
            flags,
            object_type,
            format,
            extent,
            pitches,
        } => {
            let [width, height, depth, array_size] = extent;
            let [row_pitch, slice_pitch] = pitches;
            let image_type = MemObjectType::from_raw(object_type);
            let description = ImageDescription {
                image_type,
                width,
                height,
                depth,
                array_size,
                row_pitch,
                slice_pitch,
                ..Default::default()
            };
            let format = ImageFormat::new(
                ChannelOrder::from_raw(format[0]),
                ChannelDataType::from_raw(format[1]),
            );
            let mut image = allocator(flags).image(format, description)?;
            black_box(image.describe());
            let queue = context.queue()?;
            let filled = queue.fill_image(&mut image, .., [0.5f32; 4]);
            let mapped = queue.map_image::<u8>(&image, ..).map(drop);
            queue
                .read_image_vec::<u8>(&image, ImageRegion::ALL)
                .and(filled)
                .and(mapped)
        }
        OddCall::ImageFormats { flags, object_type } => context
            .image_formats(
                MemFlags::from_raw(flags),
                MemObjectType::from_raw(object_type),
            )
            .map(drop),
        OddCall::Sampler {
            normalized,
            addressing,
            filter,
        } => {
            let sampler = context.sampler(
                normalized,
                AddressingMode::from_raw(addressing),
                FilterMode::from_raw(filter),
            )?;
            black_box(sampler.describe());
            Ok(())
        }
        OddCall::Migrate { flags } => {
            let buffer = context.buffer_zeroed::<u8>(1)?;
            let queue = context.queue()?;
            queue.migrate(&[&buffer, &buffer], MemMigrationFlags::from_raw(flags))?;
            queue.finish()
        }
        OddCall::Devices { device_type } => context
            .platform()
            .devices(DeviceType::from_raw(device_type))
            .map(drop),
        OddCall::UserEvent {
            callback_status,
            code,
        } => {
            let event = context.user_event()?;
            let watched = event.on_status(ExecutionStatus::from_raw(callback_status), drop);
            event.fail(ErrorCode::from_raw(code)).and(watched)
        }
        OddCall::Partition { units } => {
            let parts = setup
                .device
                .partition(&PartitionProperties::new().equally(units))?;
            let other = Context::new(&parts)?;
            let mut buffer = other.buffer_zeroed::<u8>(20_000)?;
            for part in &parts {
                other
                    .queue_on(part, CommandQueueProperties::empty())?
                    .fill(&mut buffer, 1..9, 1)?;
            }
            context.queue()?.read_vec(&buffer).map(drop)
        }
        OddCall::Programs(ref calls) => {
            let sources = SOURCES
                .iter()
                .filter_map(|source| context.program(source).ok());
            let mut programs: Vec<_> = sources.collect();
            let results = calls
                .iter()
                .map(|call| program_call(context, &mut programs, call));
            results.fold(Ok(()), Result::and)
        }
    }
}

fn program_call(context: &Context, programs: &mut Vec<Program>, call: &ProgramCall) -> Result<()> {
    let at = |index: usize| &programs[index % programs.len()];
    match *call {
        ProgramCall::Build {
            program,
            ref options,
        } => at(program).build(&[], options)?,
        ProgramCall::Compile {
            program,
            ref options,
            header,
        } => {
            let name = "h".repeat(header.map_or(0, |(_, len)| len));
            let headers = Vec::from_iter(header.map(|(header, _)| (&*name, at(header))));
            at(program).compile(&[], options, &headers)?;
        }
        ProgramCall::Link {
            programs: ref inputs,
            ref options,
        } => {
            let inputs: Vec<_> = inputs.iter().map(|index| at(*index)).collect();
            programs.insert(0, context.link(&[], options, &inputs)?);
        }
        ProgramCall::CloneThroughBinaries { program } => {
            programs.insert(0, at(program).clone_through_binaries()?.0)
        }
        ProgramCall::Kernels { program } => {
            for kernel in at(program).kernels()? {
                black_box(kernel.describe());
            }
        }
        ProgramCall::Describe { program } => drop(at(program).describe()),
        ProgramCall::Drop { program } if programs.len() > 1 => {
            drop(programs.remove(program % programs.len()))
        }
        ProgramCall::Drop { .. } => {}
    }
    Ok(())
}
