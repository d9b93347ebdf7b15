//! Each fault in clbind's `quirks.rs`: a program meets it on the mock, unless its flag is set.

use std::collections::BTreeSet;
use std::thread;

use clbind::*;
use clbind_mock::{Timing, quirk_names};
use clbind_tests::{Mock, MockTest, TestResult, eventually, tests};

use crate::support::{RGBA8, open, refused};

pub const TESTS: &[MockTest] = tests![
    the_flags_the_mock_the_tests_and_the_manual_list_the_same_faults,
    a_driver_is_known_by_its_version_and_not_its_name,
    an_unknown_name_in_the_environment_is_an_error,
    all_memory_is_host_visible,
    allocation_limit_is_too_low,
    arg_info_breaks_kernel_without_parameters,
    binary_without_kernels_crashes,
    blocking_call_hides_failure,
    buffer_image_argument_crashes,
    buffer_image_commands_crash,
    build_stops_at_first_failure,
    copy_within_2d_array_misses_layer,
    fill_needs_event,
    fill_refuses_unaligned_sub_buffer,
    first_use_of_buffer_loses_sub_buffer,
    flush_runs_commands,
    image_1d_array_copies_only_to_its_kind,
    image_1d_array_copy_skips_layers,
    image_3d_fill_blocks,
    image_over_sub_buffer_goes_stale,
    image_slice_pitch_must_be_whole_rows,
    map_completes_early,
    launch_does_not_retain_buffer_image,
    launch_does_not_retain_sampler,
    library_drops_arg_info,
    link_drops_arg_info,
    link_failure_has_no_log,
    link_log_only_in_callback,
    linked_printf_crashes,
    migration_crashes_beside_sub_buffer,
    null_sampler_properties_crash,
    out_of_order_release_stops_device,
    out_of_order_wait_deadlocks,
    overlapping_sub_buffers_corrupt,
    padding_channel_takes_no_room,
    parameter_stays_svm,
    pipe_size_wraps,
    profiling_counts_ticks,
    queue_does_not_retain_sub_device,
    recorded_sampler_corrupts_heap,
    rect_needs_room_for_last_pitch,
    region_counts_wrap,
    sub_buffer_list_is_not_locked,
    sub_buffer_migration_waits_for_buffer,
    sub_buffer_region_copy_crashes,
    svm_allocation_fails_at_random,
    typedef_hides_image_or_sampler,
    unlisted_image_format_is_accepted,
    unmap_ends_every_map_of_address,
    unmap_misses_map_of_other_size,
    unmap_takes_pending_map,
    warning_options_persist,
];

/// How many of the tests above are not named after a fault.
const GENERAL_TESTS: usize = 3;
const SAMPLING: &str = "kernel void sample(sampler_t sampler) {}";

/// Gives the mock the fault `name`. `program` must go wrong until clbind is told of it, and then not.
fn check(
    mock: Mock,
    name: &'static str,
    program: impl Fn(&Context, &Queue) -> TestResult,
) -> TestResult {
    let run = || {
        mock.configure(|config| config.timing = Timing::OnWait);
        let (context, queue) = open()?;
        let result = program(&context, &queue);
        mock.configure(|config| config.timing = Timing::Immediate);
        result
    };
    mock.configure(|config| config.quirks.push(name));
    let result = run();
    let faults = mock.take_faults();
    assert!(result.is_err() || !faults.is_empty(), "{name} was not met");
    mock.enable_quirk(name);
    run()
}

/// An error unless `condition` holds, for programs that are expected to go wrong once.
fn ensure(condition: bool, what: &str) -> TestResult {
    if condition { Ok(()) } else { Err(what.into()) }
}

fn the_flags_the_mock_the_tests_and_the_manual_list_the_same_faults(_: Mock) -> TestResult {
    let source = include_str!("../../../generated-bindings/src/objects/quirks.rs");
    let (_, list) = source.split_once("\nquirks! {\n").ok_or("the list")?;
    let (list, _) = list.split_once("\n}\n").ok_or("its end")?;
    // Each entry is a symptom, an empty line, the versions, and the flag.
    let mut rows = BTreeSet::new();
    let mut names = BTreeSet::new();
    for entry in list.split("\n\n") {
        let lines = Vec::from_iter(
            entry
                .lines()
                .map(|line| line.trim_start_matches([' ', '/'])),
        );
        let (flag, text) = lines.split_last().ok_or("a flag")?;
        let (name, _) = flag.split_once(':').ok_or("a name")?;
        let text = text.join(" ");
        let (symptom, seen) = text.split_once("  ").ok_or("two paragraphs")?;
        let seen = seen.trim_start_matches("Seen on ").trim_end_matches('.');
        rows.insert(format!("| `{name}` | {seen} | {symptom} |"));
        names.insert(name);
    }

    let manual = include_str!("../../../docs/troubleshooting.md");
    let (_, table) = manual.split_once("| Name | Seen on |").ok_or("the table")?;
    let table = table.lines().skip(2).take_while(|row| !row.is_empty());
    // The last column says what clbind does instead.
    let documented = table.filter_map(|row| Some(format!("{} |", row.rsplit_once(" | ")?.0)));
    assert_eq!(BTreeSet::from_iter(documented), rows);
    assert_eq!(BTreeSet::from_iter(quirk_names()), names);
    let tested = TESTS[GENERAL_TESTS..].iter();
    let tested = tested.filter_map(|test| test.path.rsplit("::").next());
    assert_eq!(BTreeSet::from_iter(tested), names);
    Ok(())
}

fn a_driver_is_known_by_its_version_and_not_its_name(mock: Mock) -> TestResult {
    for (name, version, is_faulty) in [
        ("Renamed\0", "OpenCL 3.0 CUDA 13.0.0\0", true),
        ("NVIDIA CUDA\0", "OpenCL 3.0 PoCL 7.1  Linux, CUDA\0", false),
    ] {
        mock.reply(sys::CL_PLATFORM_NAME, name.as_bytes());
        mock.reply(sys::CL_PLATFORM_VERSION, version.as_bytes());
        let whole = open()?.0.buffer_from(&[0u8; 256])?;
        let parts = [whole.sub_buffer(..), whole.sub_buffer(..)];
        assert_eq!(parts[1].is_err(), is_faulty, "{version}");
    }
    Ok(())
}

fn an_unknown_name_in_the_environment_is_an_error(mock: Mock) -> TestResult {
    mock.enable_quirk("no_such_fault");
    refused(open(), ErrorKind::InvalidInput, &["no_such_fault"]);
    Ok(())
}

fn all_memory_is_host_visible(mock: Mock) -> TestResult {
    check(mock, "all_memory_is_host_visible", |_, _| {
        let gpu = &Platform::all()?[0].devices(DeviceType::GPU)?[0];
        // This is enough for a discrete GPU to be given a staging ring.
        Context::on(gpu)?.buffer_from(&vec![1u8; 128 << 20])?;
        Ok(())
    })
}

fn blocking_call_hides_failure(mock: Mock) -> TestResult {
    check(mock, "blocking_call_hides_failure", |context, queue| {
        let data = context.buffer_from(&[1u8])?;
        // The first read takes the ordered path, which never blocks in the driver.
        assert_eq!([queue.read_vec(&data)?, queue.read_vec(&data)?], [[1], [1]]);
        mock.fail_execution("clEnqueueReadBuffer", 0, sys::CL_OUT_OF_RESOURCES);
        ensure(queue.read_vec(&data).is_err(), "the failure is reported")
    })
}

fn fill_needs_event(mock: Mock) -> TestResult {
    check(mock, "fill_needs_event", |context, queue| {
        let mut data = context.buffer_from(&[0u8])?;
        queue.fill(&mut data, .., 1)?;
        queue.fill(&mut data, .., 2)?;
        ensure(queue.read_vec(&data)? == [2], "the fill has run")
    })
}

fn allocation_limit_is_too_low(mock: Mock) -> TestResult {
    check(mock, "allocation_limit_is_too_low", |context, queue| {
        let device = queue.device()?;
        context.buffer_zeroed::<u8>(device.max_mem_alloc_size()? as usize + 1)?;
        let all = device.global_mem_size()?;
        let too_large = context.buffer_zeroed::<u8>(all as usize + 1);
        refused(too_large, ErrorKind::Driver, &[&all.to_string()]);
        Ok(())
    })
}

fn arg_info_breaks_kernel_without_parameters(mock: Mock) -> TestResult {
    check(
        mock,
        "arg_info_breaks_kernel_without_parameters",
        |context, queue| {
            let program = context.build("kernel void none(void) {}", "-w")?;
            assert_eq!(program.build_options(&queue.device()?)?, "-w");

            // Another error is not worth a second build.
            mock.clear();
            mock.fail("clBuildProgram", 0, sys::CL_BUILD_PROGRAM_FAILURE);
            mock.reply(sys::CL_PROGRAM_BUILD_LOG, b"error: no such name\0");
            assert!(context.build("kernel void one(int x) {}", "").is_err());
            assert_eq!(mock.count("clBuildProgram"), 1);
            Ok(())
        },
    )
}

fn binary_without_kernels_crashes(mock: Mock) -> TestResult {
    check(mock, "binary_without_kernels_crashes", |context, _| {
        let folder = tempfile::tempdir()?;
        for _ in 0..2 {
            ProgramCache::open(&folder)?.build(context, "int x;", "")?;
        }
        let cloned = context.build("int x;", "")?.clone_through_binaries();
        ensure(cloned.is_err(), "the binary was loaded")?;
        refused(cloned, ErrorKind::Unsupported, &["no kernels"]);
        Ok(())
    })
}

fn buffer_image_argument_crashes(mock: Mock) -> TestResult {
    check(mock, "buffer_image_argument_crashes", |context, queue| {
        let source = "kernel void look(read_only image1d_buffer_t line) {}";
        let kernel = context.build(source, "")?.kernel("look")?;
        let pixels = context.buffer_from(&[0u32; 4])?;
        let image = context.image(RGBA8, ImageDescription::image_1d_buffer(4, &pixels))?;
        // SAFETY: the kernel does nothing.
        let launched = unsafe { queue.launch(&kernel, 1, (&image,)) };
        ensure(launched.is_err(), "the image was passed")?;
        refused(
            launched,
            ErrorKind::Unsupported,
            &["look", "1D buffer image"],
        );
        Ok(())
    })
}

fn buffer_image_commands_crash(mock: Mock) -> TestResult {
    check(mock, "buffer_image_commands_crash", |context, queue| {
        let pixels = context.buffer_from(&[0u32; 4])?;
        let mut image = context.image(RGBA8, ImageDescription::image_1d_buffer(4, &pixels))?;
        let mut copy = context.buffer_from(&[0u32; 4])?;
        queue.fill_image(&mut image, .., [1.0f32; 4])?;
        queue.copy_image_to_buffer(&image, .., &mut copy, 0)?;
        assert_eq!(queue.read_vec(&copy)?, [u32::MAX; 4]);
        Ok(())
    })
}

fn build_stops_at_first_failure(mock: Mock) -> TestResult {
    mock.configure(|config| {
        for device in &mut config.platforms[0].devices {
            device.build_failure = Some(format!("the log of {}", device.name));
        }
    });
    check(mock, "build_stops_at_first_failure", |_, _| {
        let context = Context::new(&Device::all()?[..2])?;
        let error = context.build("kernel void a() {}", "").unwrap_err();
        ensure(
            error.to_string().contains("the log of Mock 0 GPU"),
            "a log is missing",
        )
    })
}

fn fill_refuses_unaligned_sub_buffer(mock: Mock) -> TestResult {
    check(
        mock,
        "fill_refuses_unaligned_sub_buffer",
        |context, queue| {
            /// Bytes that start at an odd address.
            struct Odd([u16; 8]);
            impl AsMut<[u8]> for Odd {
                fn as_mut(&mut self) -> &mut [u8] {
                    &mut bytemuck::cast_slice_mut(&mut self.0)[1..]
                }
            }
            let whole = context
                .allocate(MemFlags::READ_WRITE)
                .buffer_in(Odd([0; 8]))?;
            let mut part = whole.sub_buffer(..4)?;
            queue.fill(&mut part, 1.., 7)?;
            assert_eq!(queue.read_vec(&whole)?[..5], [0, 7, 7, 7, 0]);
            Ok(())
        },
    )
}

fn flush_runs_commands(mock: Mock) -> TestResult {
    check(mock, "flush_runs_commands", |context, queue| {
        let start = context.user_event()?;
        let marker = queue.after(&[&start]).marker()?;
        queue.flush()?;
        start.complete()?;
        mock.complete();
        assert_eq!(
            marker.command_execution_status()?,
            ExecutionStatus::COMPLETE
        );
        Ok(())
    })
}

fn image_1d_array_copy_skips_layers(mock: Mock) -> TestResult {
    check(
        mock,
        "image_1d_array_copy_skips_layers",
        |context, queue| {
            let shape = ImageDescription::image_1d_array(4, 3);
            let mut image = context.image_from(RGBA8, shape, &Vec::from_iter(0..12u32))?;
            let mut buffer = context.buffer_zeroed::<u32>(5)?;
            let square = |x, layer| ImageRegion::new([x, layer, 0], [2, 2, 1]);
            queue.copy_image_to_buffer(&image, square(1, 1), &mut buffer, 1)?;
            assert_eq!(queue.read_vec(&buffer)?, [0, 5, 6, 9, 10]);
            queue.copy_buffer_to_image(&buffer, 1, &mut image, square(2, 0))?;
            let pixels = queue.read_image_vec::<u32>(&image, ..)?;
            assert_eq!(pixels, [0, 1, 5, 6, 4, 5, 9, 10, 8, 9, 10, 11]);
            Ok(())
        },
    )
}

fn launch_does_not_retain_buffer_image(mock: Mock) -> TestResult {
    check(
        mock,
        "launch_does_not_retain_buffer_image",
        |context, queue| {
            let source = "kernel void look(read_only image1d_buffer_t line) {}";
            let kernel = context.build(source, "")?.kernel("look")?;
            let pixels = context.buffer_from(&[0u32; 4])?;
            let image = context.image(RGBA8, ImageDescription::image_1d_buffer(4, &pixels))?;
            // SAFETY: the kernel does nothing.
            unsafe { queue.launch(&kernel, 1, (&image,))? };
            drop(image);
            Ok(queue.finish()?)
        },
    )
}

fn launch_does_not_retain_sampler(mock: Mock) -> TestResult {
    check(mock, "launch_does_not_retain_sampler", |context, queue| {
        let kernel = context.build(SAMPLING, "")?.kernel("sample")?;
        let sampler = context.sampler(false, AddressingMode::CLAMP, FilterMode::NEAREST)?;
        // SAFETY: the kernel does nothing.
        unsafe { queue.launch(&kernel, 1, (&sampler,))? };
        drop(sampler);
        Ok(queue.finish()?)
    })
}

fn library_drops_arg_info(mock: Mock) -> TestResult {
    check(mock, "library_drops_arg_info", |context, _| {
        let unit = context.program(SAMPLING)?;
        unit.compile(&[], "", &[])?;
        let inner = context.link(&[], "-create-library", &[&unit])?;
        let outer = context.link(&[], "-create-library", &[&inner])?;
        drop((unit, inner));
        let kernel = context.link(&[], "", &[&outer])?.kernel("sample")?;
        assert_eq!(kernel.arg_name(0)?, "sampler");
        Ok(())
    })
}

fn link_drops_arg_info(mock: Mock) -> TestResult {
    check(mock, "link_drops_arg_info", |context, _| {
        let unit = context.program(SAMPLING)?;
        unit.compile(&[], "", &[])?;
        let kernel = context.link(&[], "", &[&unit])?.kernel("sample")?;
        assert_eq!(kernel.arg_name(0)?, "sampler");
        Ok(())
    })
}

fn link_log_only_in_callback(mock: Mock) -> TestResult {
    check(mock, "link_log_only_in_callback", |context, _| {
        let fail_with = |log: Option<&str>| {
            mock.configure(|config| {
                config.platforms[0].devices[0].build_failure = log.map(String::from)
            });
        };
        let unit = context.program(SAMPLING)?;
        unit.compile(&[], "", &[])?;
        fail_with(Some("undefined: absent"));
        let error = refused(context.link(&[], "", &[&unit]), ErrorKind::Build, &[]);
        fail_with(None);
        ensure(error.to_string().contains("absent"), "the log is missing")
    })
}

fn null_sampler_properties_crash(mock: Mock) -> TestResult {
    check(mock, "null_sampler_properties_crash", |context, _| {
        context.sampler_with(&SamplerProperties::new())?;
        Ok(())
    })
}

fn out_of_order_release_stops_device(mock: Mock) -> TestResult {
    check(
        mock,
        "out_of_order_release_stops_device",
        |context, queue| {
            let flags = CommandQueueProperties::OUT_OF_ORDER_EXEC_MODE_ENABLE;
            let unordered = context.queue_on(&queue.device()?, flags)?;
            let mut buffer = context.buffer_from(&[0u8])?;
            unordered.fill(&mut buffer, .., 7)?;
            let raw = unordered.as_raw();
            drop(unordered);
            assert!(mock.pending().contains(&"clEnqueueFillBuffer"));
            mock.complete();
            queue.finish()?;
            ensure(mock.references(raw) == 1, "it was released at once")?;
            assert!(eventually(|| mock.references(raw) == 0));
            Ok(())
        },
    )
}

fn out_of_order_wait_deadlocks(mock: Mock) -> TestResult {
    check(mock, "out_of_order_wait_deadlocks", |context, queue| {
        let flags = CommandQueueProperties::OUT_OF_ORDER_EXEC_MODE_ENABLE;
        let queue = context.queue_on(&queue.device()?, flags)?;
        let waits: [fn(&Queue, Event) -> Result<()>; 2] =
            [|queue, _| queue.finish(), |_, marker| marker.wait()];
        for wait in waits {
            let marker = queue.marker()?;
            mock.clear();
            thread::scope(|scope| {
                let waiter = scope.spawn(|| wait(&queue, marker));
                // The device gets on with it only once the thread has begun to wait, in either way.
                assert!(eventually(
                    || waiter.is_finished() || mock.count("clGetEventInfo") > 2
                ));
                mock.complete();
                waiter.join().unwrap()
            })?;
        }
        mock.configure(|config| config.timing = Timing::Immediate);
        Ok(())
    })
}

fn overlapping_sub_buffers_corrupt(mock: Mock) -> TestResult {
    check(mock, "overlapping_sub_buffers_corrupt", |context, queue| {
        let whole = context.buffer_from(&[0u32; 3072])?;
        let mut tail = whole.sub_buffer(1024..)?;
        let _head = whole.sub_buffer(..1024)?;
        for overlapping in [whole.sub_buffer(2048..), tail.sub_buffer(..)] {
            ensure(overlapping.is_err(), "an overlap was allowed")?;
            refused(overlapping, ErrorKind::Unsupported, &["4096..12288"]);
        }
        // The driver keeps a dropped sub-buffer until its commands have ended.
        queue.fill(&mut tail, .., 7)?;
        drop(tail);
        assert_eq!(queue.read_vec(&whole.sub_buffer(2048..)?)?, [7; 1024]);
        Ok(())
    })
}

fn padding_channel_takes_no_room(mock: Mock) -> TestResult {
    check(mock, "padding_channel_takes_no_room", |context, _| {
        for order in [ChannelOrder::RX, ChannelOrder::RGX] {
            let format = ImageFormat::new(order, ChannelDataType::UNORM_INT8);
            let error = context.image(format, [2, 2]).unwrap_err();
            assert_eq!(error.code(), Some(ErrorCode::IMAGE_FORMAT_NOT_SUPPORTED));
        }
        Ok(())
    })
}

fn pipe_size_wraps(mock: Mock) -> TestResult {
    check(mock, "pipe_size_wraps", |context, _| {
        context.pipe::<u32>(16)?;
        // The mock would allocate the pipe, which this does not need.
        mock.reply(sys::CL_DEVICE_MAX_MEM_ALLOC_SIZE, &u64::MAX.to_ne_bytes());
        assert!(context.pipe::<u64>(u32::MAX as usize).is_err());
        Ok(())
    })
}

fn profiling_counts_ticks(mock: Mock) -> TestResult {
    let run = |context: &Context, queue: &Queue| {
        let flags = CommandQueueProperties::PROFILING_ENABLE;
        let marker = context.queue_on(&queue.device()?, flags)?.marker()?;
        let running = marker.profile()?.running.as_nanos();
        ensure(
            running.abs_diff(1000) < 42,
            "the time is not in nanoseconds",
        )
    };
    // The version string has only a date, so the device's name decides.
    mock.configure(|config| {
        config.quirks.push("profiling_counts_ticks");
        config.platforms[0].devices[0].name = "Apple M2".into();
    });
    mock.reply(
        sys::CL_PLATFORM_VERSION,
        b"OpenCL 1.2 (Jan  1 2025 00:00:00)\0",
    );
    let (context, queue) = open()?;
    run(&context, &queue)?;
    mock.configure(|config| config.platforms[0].devices[0].name = "Radeon".into());
    check(mock, "profiling_counts_ticks", run)
}

fn queue_does_not_retain_sub_device(mock: Mock) -> TestResult {
    check(
        mock,
        "queue_does_not_retain_sub_device",
        |context, queue| {
            let parts = queue
                .device()?
                .partition(&PartitionProperties::new().equally(1))?;
            let device = parts[0].as_raw();
            let queue = Context::on(&parts[0])?.queue()?;
            let cl = context.platform().functions();
            let raw = queue.as_raw();
            // SAFETY: the queue is live until the release of this reference, which stands for that thread's.
            unsafe {
                cl.clRetainCommandQueue(raw)?;
                drop((parts, queue));
                cl.clReleaseCommandQueue(raw)?;
            }
            assert!(eventually(|| mock.references(device) == 0));
            Ok(())
        },
    )
}

fn recorded_sampler_corrupts_heap(mock: Mock) -> TestResult {
    mock.configure(|config| config.advertise("cl_khr_command_buffer", [0, 9, 8]));
    check(mock, "recorded_sampler_corrupts_heap", |context, queue| {
        let kernel = context.build(SAMPLING, "")?.kernel("sample")?;
        let sampler = context.sampler(false, AddressingMode::CLAMP, FilterMode::NEAREST)?;
        // SAFETY: the kernel does nothing.
        let recorded = unsafe { queue.record()?.launch(&kernel, 1, (&sampler,)) };
        ensure(recorded.is_err(), "the sampler was recorded")?;
        refused(recorded, ErrorKind::Unsupported, &["sampler"]);
        Ok(())
    })
}

fn sub_buffer_list_is_not_locked(mock: Mock) -> TestResult {
    check(mock, "sub_buffer_list_is_not_locked", |context, queue| {
        let whole = context.buffer_from(&[0u8; 256])?;
        let mut part = whole.sub_buffer(..1)?;
        queue.fill(&mut part, .., 7)?;
        mock.clear();
        // The real driver counts the references of commands.
        mock.reply(sys::CL_MEM_REFERENCE_COUNT, &2u32.to_ne_bytes());
        drop(part);
        assert_eq!(queue.read_vec(&whole)?[..2], [7, 0]);
        mock.reply(sys::CL_MEM_REFERENCE_COUNT, &1u32.to_ne_bytes());
        let releases = mock.count("clReleaseMemObject");
        let part = whole.sub_buffer(..1)?;
        ensure(
            mock.count("clReleaseMemObject") > releases,
            "nothing was released",
        )?;
        drop(part);
        Ok(())
    })
}

fn sub_buffer_migration_waits_for_buffer(mock: Mock) -> TestResult {
    check(
        mock,
        "sub_buffer_migration_waits_for_buffer",
        |context, queue| {
            let whole = context.buffer_from(&[0u8; 256])?;
            let part = whole.sub_buffer(..1)?;
            mock.clear();
            queue.migrate(&[&part], MemMigrationFlags::HOST)?;
            queue.migrate(&[&part, &whole], MemMigrationFlags::HOST)?;
            ensure(
                mock.count("clEnqueueMigrateMemObjects") == 1,
                "a sub-buffer was migrated",
            )
        },
    )
}

fn sub_buffer_region_copy_crashes(mock: Mock) -> TestResult {
    check(mock, "sub_buffer_region_copy_crashes", |context, queue| {
        let part = context
            .buffer_from(&Vec::from_iter(0..64u32))?
            .sub_buffer(32..)?;
        let mut target = context.buffer_from(&[0u32; 4])?;
        queue.copy_rect(
            &part,
            Rect::at(1, 0, 4),
            &mut target,
            Rect::PACKED,
            [2, 2, 1],
        )?;
        assert_eq!(queue.read_vec(&target)?, [33, 34, 37, 38]);
        let mut image = context.image(RGBA8, [2, 1])?;
        queue.copy_buffer_to_image(&part, 3, &mut image, ..)?;
        assert_eq!(queue.read_image_vec::<u32>(&image, ..)?, [35, 36]);
        Ok(())
    })
}

fn unmap_misses_map_of_other_size(mock: Mock) -> TestResult {
    check(mock, "unmap_misses_map_of_other_size", |context, queue| {
        mock.clear();
        let buffer = context.buffer_from(&[1u8, 2, 3, 4])?;
        let short = queue.map(&buffer, 1..2)?;
        let long = queue.map(&buffer, 1..3)?;
        assert_eq!([&*short, &*long], [&[2][..], &[2, 3]]);
        let image = context.image_from(RGBA8, [2, 2], &[1u32, 2, 3, 4])?;
        let corner = queue.map_image::<u32>(&image, ImageRegion::new([0; 3], [1; 3]))?;
        let all = queue.map_image::<u32>(&image, ..)?;
        assert_eq!(
            Vec::from_iter(corner.rows().chain(all.rows())),
            [&[1][..], &[1, 2], &[3, 4]]
        );
        Ok(())
    })
}

fn unmap_takes_pending_map(mock: Mock) -> TestResult {
    check(mock, "unmap_takes_pending_map", |context, queue| {
        let data = context.buffer_from(&[1u8])?;
        let first = queue.map(&data, ..)?;
        let start = context.user_event()?;
        let started = Event::clone(&start);
        let other = context.queue()?;
        thread::scope(|scope| {
            scope.spawn(|| other.after(&[&started]).map(&data, ..).map(drop));
            assert!(eventually(|| mock
                .pending()
                .contains(&"clEnqueueMapBuffer")));
            mock.clear();
            scope.spawn(|| drop(first));
            assert!(eventually(|| mock.count("clEnqueueUnmapMemObject") == 1));
            Ok(start.complete()?)
        })
    })
}

fn copy_within_2d_array_misses_layer(mock: Mock) -> TestResult {
    check(
        mock,
        "copy_within_2d_array_misses_layer",
        |context, queue| {
            let shape = ImageDescription::image_2d_array(1, 1, 3);
            let mut image = context.image_from(RGBA8, shape, &[1u32, 2, 3])?;
            let first = ImageRegion::new([0; 3], [1; 3]);
            queue.copy_image(&image.clone(), first, &mut image, [0, 0, 2])?;
            assert_eq!(queue.read_image_vec::<u32>(&image, ..)?, [1, 2, 1]);
            Ok(())
        },
    )
}

fn image_1d_array_copies_only_to_its_kind(mock: Mock) -> TestResult {
    check(
        mock,
        "image_1d_array_copies_only_to_its_kind",
        |context, queue| {
            let plane = context.image_from(RGBA8, [2, 2], &[1u32, 2, 3, 4])?;
            let mut lines = context.image(RGBA8, ImageDescription::image_1d_array(2, 2))?;
            queue.copy_image(&plane, .., &mut lines, [0; 3])?;
            assert_eq!(queue.read_image_vec::<u32>(&lines, ..)?, [1, 2, 3, 4]);
            Ok(())
        },
    )
}

fn image_3d_fill_blocks(mock: Mock) -> TestResult {
    check(mock, "image_3d_fill_blocks", |context, queue| {
        let mut image = context.image(RGBA8, [1, 1, 9])?;
        queue.fill_image(
            &mut image,
            ImageRegion::new([0, 0, 1], [1, 1, 7]),
            [1.0f32; 4],
        )?;
        let pixels = queue.read_image_vec::<u32>(&image, ..)?;
        assert_eq!(pixels, [&[0][..], &[u32::MAX; 7], &[0]].concat());
        for depth in [2, 17] {
            let blank = context.image(RGBA8, [512, 512, depth])?;
            let last = ImageRegion::new([511, 511, depth - 1], [1; 3]);
            assert_eq!(queue.read_image_vec::<u32>(&blank, last)?, [0]);
        }
        Ok(())
    })
}

fn image_slice_pitch_must_be_whole_rows(mock: Mock) -> TestResult {
    check(
        mock,
        "image_slice_pitch_must_be_whole_rows",
        |context, queue| {
            let mut image = context.image(RGBA8, [1, 2, 3])?;
            let spaced = ImageRegion::ALL.host_pitches(8, 20);
            queue.write_image(&mut image, spaced, &Vec::from_iter(0..13u32))?;
            let mut out = [0u32; 13];
            queue.read_image(&image, spaced, &mut out)?;
            assert_eq!(out, [0, 0, 2, 0, 0, 5, 0, 7, 0, 0, 10, 0, 12]);
            Ok(())
        },
    )
}

fn link_failure_has_no_log(mock: Mock) -> TestResult {
    check(mock, "link_failure_has_no_log", |context, _| {
        let fail_with = |log: Option<&str>| {
            mock.configure(|config| {
                config.platforms[0].devices[0].build_failure = log.map(String::from)
            });
        };
        let units = [
            context.program(SAMPLING)?,
            context.program("int present(int x) { return x; }")?,
        ];
        for unit in &units {
            unit.compile(&[], "", &[])?;
        }
        let [absent, present] = ["absent", "present"].map(|name| {
            fail_with(Some(&format!(
                "ptxas fatal: Unresolved extern function '{name}'"
            )));
            refused(
                context.link(&[], "", &[&units[0], &units[1]]),
                ErrorKind::Build,
                &[],
            )
        });
        fail_with(None);
        // The mock fails every build, so only the unit that has the function itself is blamed for it.
        ensure(
            present.device_reports().len() == 1,
            "the wrong unit is blamed",
        )?;
        ensure(
            absent.to_string().contains("'absent'"),
            "the log is missing",
        )
    })
}

fn migration_crashes_beside_sub_buffer(mock: Mock) -> TestResult {
    check(
        mock,
        "migration_crashes_beside_sub_buffer",
        |context, queue| {
            let whole = context.buffer_from(&[7u32; 2048])?;
            let part = whole.sub_buffer(1024..)?;
            queue
                .with_event()
                .migrate(&[&whole], MemMigrationFlags::HOST)?
                .wait()?;
            assert_eq!(queue.read_vec(&part)?, [7; 1024]);
            Ok(())
        },
    )
}

fn parameter_stays_svm(mock: Mock) -> TestResult {
    check(mock, "parameter_stays_svm", |context, queue| {
        mock.clear();
        let mut kernel = context
            .build("kernel void two(global int *a, global int *b) {}", "")?
            .kernel("two")?;
        let buffer = context.buffer_from(&[0i32])?;
        let svm = context.svm_from(&[0i32])?;
        let either = [Arg::from(&buffer), Arg::from(&svm)];
        for round in 0..12 {
            // SAFETY: the kernel does nothing.
            unsafe { queue.launch(&kernel, 1, (either[round % 2], either[round / 2 % 2]))? };
        }
        ensure(
            mock.count("clCreateKernel") + mock.count("clCloneKernel") == 4,
            "one kernel for each mix",
        )?;

        // SAFETY: the pointer is to shared memory, and the kernel does nothing.
        unsafe {
            kernel.set_exec_info(KernelExecInfo::SVM_PTRS, &[svm.as_ptr()])?;
            queue.launch(&kernel, 1, (&svm, &svm))?;
        }
        let last = |command| {
            mock.calls()
                .into_iter()
                .rfind(|call| call.command == command)
                .unwrap()
        };
        assert_eq!(
            last("clCloneKernel").get("source_kernel"),
            last("clSetKernelExecInfo").get("kernel")
        );
        Ok(queue.finish()?)
    })
}

fn rect_needs_room_for_last_pitch(mock: Mock) -> TestResult {
    check(mock, "rect_needs_room_for_last_pitch", |context, queue| {
        let corner = Rect {
            origin: [1, 1, 1],
            row_pitch: 3,
            slice_pitch: 12,
        };
        let numbers = Vec::from_iter(1..=8u8);
        for (size, len) in [([2, 2, 2], 33), ([1, 2, 1], 20), ([2, 1, 1], 18)] {
            let numbers = &numbers[..size.iter().product()];
            let mut source = context.buffer_zeroed::<u8>(len)?;
            let mut target = context.buffer_zeroed::<u8>(len)?;
            queue.write_rect(&mut source, corner, numbers, Rect::PACKED, size)?;
            queue.copy_rect(&source, corner, &mut target, corner, size)?;
            let mut out = vec![0; numbers.len()];
            queue.read_rect(&target, corner, &mut out, Rect::PACKED, size)?;
            assert_eq!(out, numbers);
            let all = queue.read_vec(&target)?;
            assert_eq!(
                [all[15], all[16], all[len - 1]],
                [0, 1, numbers.len() as u8]
            );
        }
        Ok(())
    })
}

fn region_counts_wrap(mock: Mock) -> TestResult {
    check(mock, "region_counts_wrap", |context, queue| {
        let data = context.buffer_from(&[1u8, 2, 3])?;
        let mut out = [0; 2];
        queue.read_rect(
            &data,
            Rect::at(1, 0, usize::MAX / 2),
            &mut out,
            Rect::PACKED,
            [2, 1, 1],
        )?;
        assert_eq!(out, [2, 3]);
        Ok(())
    })
}

fn svm_allocation_fails_at_random(mock: Mock) -> TestResult {
    check(mock, "svm_allocation_fails_at_random", |context, queue| {
        for value in 0..3u8 {
            assert_eq!(queue.read_vec(&context.svm_from(&[value])?)?, [value]);
        }
        Ok(())
    })
}

fn unlisted_image_format_is_accepted(mock: Mock) -> TestResult {
    check(mock, "unlisted_image_format_is_accepted", |context, _| {
        let format = ImageFormat::new(ChannelOrder::BGRA, ChannelDataType::FLOAT);
        refused(
            context.image(format, [1, 1]),
            ErrorKind::Driver,
            &["CL_BGRA and CL_FLOAT"],
        );
        Ok(())
    })
}

fn unmap_ends_every_map_of_address(mock: Mock) -> TestResult {
    check(mock, "unmap_ends_every_map_of_address", |context, queue| {
        let mut data = context
            .allocate(MemFlags::READ_WRITE)
            .buffer_in(vec![1u8, 2])?;
        let outer = queue.map(&data, ..)?;
        queue.map(&data, ..1)?.unmap()?.wait()?;
        assert_eq!(*outer, [1, 2]);
        outer.unmap()?;
        Ok(queue.write(&mut data, 0, &[3])?)
    })
}

fn warning_options_persist(mock: Mock) -> TestResult {
    check(mock, "warning_options_persist", |context, queue| {
        context.program(SAMPLING)?.compile(&[], "-w", &[])?;
        mock.reply(
            sys::CL_PROGRAM_BUILD_LOG,
            b"<kernel>:1:2: warning: mind the gap\0",
        );
        let program = context.build(SAMPLING, "-w -Werror -DTEXT=\"a -w b\"")?;
        assert!(
            program
                .build_options(&queue.device()?)?
                .contains("\"a -w b\"")
        );
        let strict = context.build(SAMPLING, "-Werror");
        ensure(strict.is_err(), "the warning has passed")?;
        refused(strict, ErrorKind::Build, &["-Werror", "mind the gap"]);
        Ok(())
    })
}

fn first_use_of_buffer_loses_sub_buffer(mock: Mock) -> TestResult {
    check(
        mock,
        "first_use_of_buffer_loses_sub_buffer",
        |context, queue| {
            let whole = context.buffer_zeroed::<u8>(1 << 16)?;
            queue.fill(&mut whole.sub_buffer(..2)?, .., 7)?;
            assert_eq!(context.queue()?.read_vec(&whole)?[..3], [7, 7, 0]);
            Ok(())
        },
    )
}

fn image_over_sub_buffer_goes_stale(mock: Mock) -> TestResult {
    check(mock, "image_over_sub_buffer_goes_stale", |context, _| {
        let whole = context.buffer_from(&[0u32; 2048])?;
        let over = |buffer| context.image(RGBA8, ImageDescription::image_1d_buffer(3, buffer));
        let part = whole.sub_buffer(1024..)?;
        over(&whole)?;
        let image = over(&part);
        ensure(image.is_err(), "the image was made")?;
        refused(image, ErrorKind::Unsupported, &["sub-buffer"]);
        Ok(())
    })
}

fn linked_printf_crashes(mock: Mock) -> TestResult {
    check(mock, "linked_printf_crashes", |context, _| {
        let units = [
            context.program("kernel void say(int x) { printf(TEXT); }")?,
            context.program(SAMPLING)?,
        ];
        for unit in &units {
            unit.compile(&[], "", &[])?;
        }
        let library = context.link(&[], "-create-library", &[&units[0]])?;
        let alone = context.link(&[], "", &[&library])?;
        assert_eq!(alone.kernel("say")?.arg_name(0)?, "x");
        context
            .link(&[], "", &[&library, &units[1]])?
            .kernel("say")?;
        Ok(())
    })
}

fn map_completes_early(mock: Mock) -> TestResult {
    check(mock, "map_completes_early", |context, queue| {
        let mut data = context.buffer_from(&[1u8; 2])?;
        queue.map_zeroed(&mut data, ..1)?.unmap()?;
        ensure(queue.read_vec(&data)? == [0, 1], "the mapped byte is zero")
    })
}

fn typedef_hides_image_or_sampler(mock: Mock) -> TestResult {
    check(mock, "typedef_hides_image_or_sampler", |context, queue| {
        let source = "kernel void look(Sampling sampling) {}";
        let kernel = context.build(source, "")?.kernel("look")?;
        let sampler = context.sampler(false, AddressingMode::CLAMP, FilterMode::NEAREST)?;
        // SAFETY: the kernel does nothing.
        let launched = unsafe { queue.launch(&kernel, 1, (&sampler,)) };
        ensure(launched.is_err(), "the sampler was passed")?;
        refused(launched, ErrorKind::Unsupported, &["`sampling`", "typedef"]);
        Ok(())
    })
}
