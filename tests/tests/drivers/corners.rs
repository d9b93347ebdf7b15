//! Requests that drivers seldom see. Where they may refuse, the process must still be well afterwards.

use clbind::{ErrorKind::*, *};
use clbind_tests::{DriverTest, TestResult, needs::*, tests};

use crate::common::*;
use crate::images::{BYTES, SHAPES};
use crate::programs::{STORE, stored};

const IMAGES_OVER_BUFFERS: Need = Need::new("2D images over buffers", |driver| {
    driver.advertises("cl_khr_image2d_from_buffer")
});

pub const TESTS: &[DriverTest] = tests![
    optional_properties_work_or_are_refused,
    odd_partitions_work_or_are_refused: SUB_DEVICES,
    odd_svm_flags_work_or_are_refused: SVM,
    advertised_built_in_kernels_load_or_are_refused: CL12,
    a_program_is_built_again_only_without_kernels,
    the_compiler_comes_back_after_it_is_unloaded,
    linked_programs_are_cloned: CL12,
    images_are_copied_to_and_from_sub_buffers: IMAGES,
    rectangles_are_copied_between_sibling_sub_buffers,
    sub_buffers_and_images_migrate: IMAGES + CL12,
    a_2d_image_may_lie_in_a_buffer: IMAGES_OVER_BUFFERS,
    a_failure_on_an_out_of_order_queue_spares_other_commands: OUT_OF_ORDER,
    memory_behind_a_failure_stays_usable_out_of_order: OUT_OF_ORDER,
    shared_memory_behind_a_failure_stays_usable: SVM,
];

fn reads_back(queue: &Queue) -> TestResult {
    assert_eq!(
        queue.read_vec(&queue.context()?.buffer_from(&[3, 4])?)?,
        [3, 4]
    );
    Ok(())
}

fn optional_properties_work_or_are_refused() -> TestResult {
    let builder = Context::builder().properties(ContextProperties::new().interop_user_sync(true));
    if let Ok(context) = builder.build(std::slice::from_ref(&DEVICE)) {
        reads_back(&context.queue()?)?;
    }
    let list = QueueProperties::new;
    let default_only = list().properties(CommandQueueProperties::ON_DEVICE_DEFAULT);
    for properties in [
        list(),
        list().size(64),
        list().priority_khr(QueuePriorityKhr::from_raw(1)),
        list().throttle_khr(QueueThrottleKhr::from_raw(1)),
        default_only,
    ] {
        if let Ok(queue) = CONTEXT.queue_with(&DEVICE, &properties) {
            reads_back(&queue)?;
        }
    }
    for properties in [
        SamplerProperties::new(),
        SamplerProperties::new()
            .mip_filter_mode_khr(FilterMode::LINEAR)
            .lod_max_khr(2.0),
    ] {
        if let Ok(sampler) = CONTEXT.sampler_with(&properties) {
            assert_eq!(sampler.filter_mode()?, FilterMode::NEAREST);
        }
    }
    let (queue, properties) = (
        CONTEXT.queue()?,
        MemProperties::new().device_private_address_ext(true),
    );
    if let Ok(buffer) = CONTEXT
        .allocate(MemFlags::READ_WRITE)
        .properties(&properties)
        .buffer_from(&[5])
    {
        assert_eq!(queue.read_vec(&buffer)?, [5]);
    }
    reads_back(&queue)
}

fn odd_partitions_work_or_are_refused() -> TestResult {
    let how = PartitionProperties::new;
    let part = DEVICE.partition(&how().equally(1))?.remove(0);
    for (device, how) in [
        (
            &*DEVICE,
            how().by_affinity_domain(DeviceAffinityDomain::NEXT_PARTITIONABLE),
        ),
        (&*DEVICE, how().equally(1).by_counts(&[1])?),
        (&*DEVICE, how().by_counts(&[1])?),
        (&part, how().equally(1)),
    ] {
        for part in device.partition(&how).unwrap_or_default() {
            reads_back(&Context::new(&[part])?.queue()?)?;
        }
    }
    reads_back(&Context::new(&[part, DEVICE.clone()])?.queue()?)
}

fn odd_svm_flags_work_or_are_refused() -> TestResult {
    let queue = CONTEXT.queue()?;
    for flags in [
        MemFlags::empty(),
        MemFlags::READ_ONLY,
        MemFlags::WRITE_ONLY,
        MemFlags::SVM_ATOMICS,
        MemFlags::USE_HOST_PTR,
        MemFlags::SVM_ATOMICS | MemFlags::SVM_FINE_GRAIN_BUFFER,
    ] {
        if let Ok(svm) = CONTEXT.svm_with::<u32>(3, flags) {
            assert_eq!(queue.read_vec(&svm)?, [0; 3], "{flags:?}");
        }
    }
    reads_back(&queue)
}

fn advertised_built_in_kernels_load_or_are_refused() -> TestResult {
    for name in DEVICE.built_in_kernel_list()? {
        if let Ok(kernel) = CONTEXT
            .program_from_built_ins(&[], &[&name])
            .and_then(|program| program.kernel(&name))
        {
            assert!(kernel.num_args()? > 0, "{name}");
        }
    }
    reads_back(&CONTEXT.queue()?)
}

fn a_program_is_built_again_only_without_kernels() -> TestResult {
    let program = CONTEXT.program(STORE)?;

    program.build(&[], "-D VALUE=12")?;
    program.build(&[], "-D VALUE=13")?;
    let kernel = program.kernel("store")?;
    fails(
        program.build(&[], "-D VALUE=2"),
        InvalidInput,
        &["has kernels"],
    );
    fails(
        program.compile(&[], "-D VALUE=2", &[]),
        InvalidInput,
        &["has kernels"],
    );
    let (queue, (mut out, _)) = (CONTEXT.queue()?, counting(1)?);
    launch!(queue, kernel, 1, (&mut out,))?;
    assert_eq!((queue.read_vec(&out)?[0], stored(&program)?), (13, 13));
    Ok(())
}

fn the_compiler_comes_back_after_it_is_unloaded() -> TestResult {
    in_new_process(
        "corners::the_compiler_comes_back_after_it_is_unloaded",
        &[],
        || {
            let before = CONTEXT.build(STORE, "-D VALUE=12")?;
            CONTEXT.platform().unload_compiler()?;
            assert_eq!(
                (
                    stored(&before)?,
                    stored(&CONTEXT.build(STORE, "-D VALUE=13")?)?
                ),
                (12, 13)
            );
            Ok(())
        },
    )
}

fn linked_programs_are_cloned() -> TestResult {
    let unit = CONTEXT.program(STORE)?;
    unit.compile(&[], "-D VALUE=12", &[])?;

    let linked = CONTEXT.link(&[], "", &[&unit])?;
    assert_eq!(stored(&linked.clone_through_binaries()?.0)?, 12);
    Ok(())
}

fn images_are_copied_to_and_from_sub_buffers() -> TestResult {
    let (queue, step) = (CONTEXT.queue()?, sub_buffer_step());
    for shape in SHAPES {
        let ((mut image, pixels), (whole, numbers)) =
            (shape.numbered(500)?, counting(step + shape.len() + 1)?);
        let (mut part, copy) = (whole.sub_buffer(step..)?, shape.numbered(500)?.0);
        queue.copy_buffer_to_image(&part, 1, &mut image, ..)?;
        assert_eq!(
            queue.read_image_vec::<u32>(&image, ..)?,
            numbers[step + 1..],
            "{shape:?}"
        );
        queue.copy_image_to_buffer(&copy, .., &mut part, 1)?;
        assert_eq!(
            queue.read_vec(&whole)?,
            [&numbers[..=step], &pixels].concat(),
            "{shape:?}"
        );
    }
    Ok(())
}

fn rectangles_are_copied_between_sibling_sub_buffers() -> TestResult {
    let (queue, step) = (CONTEXT.queue()?, sub_buffer_step());
    let (whole, mut model) = counting(3 * step)?;
    let (source, mut target) = (
        whole.sub_buffer(step..2 * step)?,
        whole.sub_buffer(2 * step..)?,
    );
    for (pitch, row) in [(4, 1), (5, 0)] {
        queue.copy_rect(
            &source,
            Rect::at(1, 0, 4),
            &mut target,
            Rect::at(0, row, pitch),
            [2, 2, 1],
        )?;
        for y in 0..2 {
            model.copy_within(
                step + 4 * y + 1..step + 4 * y + 3,
                2 * step + (row + y) * pitch,
            );
        }
        assert_eq!(queue.read_vec(&whole)?, model);
    }
    Ok(())
}

fn sub_buffers_and_images_migrate() -> TestResult {
    let (queue, step) = (CONTEXT.queue()?, sub_buffer_step());
    let (whole, numbers) = counting(2 * step)?;
    let part = whole.sub_buffer(step..)?;
    for shape in SHAPES {
        let (image, pixels) = shape.numbered(1)?;
        for flags in [MemMigrationFlags::HOST, MemMigrationFlags::empty()] {
            queue.migrate(&[&part, &image], flags)?;
        }
        assert_eq!(queue.read_image_vec::<u32>(&image, ..)?, pixels);
    }
    assert_eq!(queue.read_vec(&part)?, numbers[step..]);
    Ok(())
}

fn a_2d_image_may_lie_in_a_buffer() -> TestResult {
    let (queue, pitch) = (
        CONTEXT.queue()?,
        DEVICE.image_pitch_alignment()?.max(4) as usize,
    );
    let (buffer, mut model) = counting(2 * pitch)?;
    let description = ImageDescription {
        row_pitch: 4 * pitch,
        buffer: Some(&buffer),
        ..ImageDescription::image_2d(2, 2)
    };
    let mut image = CONTEXT.image(BYTES, description)?;
    assert_eq!(
        queue.read_image_vec::<u32>(&image, ..)?,
        [0, 1, model[pitch], model[pitch + 1]]
    );
    queue.write_image(&mut image, ImageRegion::new([1, 1, 0], [1; 3]), &[999u32])?;
    model[pitch + 1] = 999;
    assert_eq!(queue.read_vec(&buffer)?, model);
    Ok(())
}

fn a_failure_on_an_out_of_order_queue_spares_other_commands() -> TestResult {
    let context = new_context()?;
    let queue = context.queue_on(
        &DEVICE,
        CommandQueueProperties::OUT_OF_ORDER_EXEC_MODE_ENABLE,
    )?;
    let (start, mut buffer) = (context.user_event()?, context.buffer_from(&[1, 2])?);
    let fill = queue
        .after(&[&start])
        .with_event()
        .fill(&mut buffer, .., 9)?;
    // NVIDIA's out-of-order queues run in order, which the specification allows.
    if !is_nvidia() {
        reads_back(&queue)?;
    }
    drop(start);
    assert!(fill.wait().is_err());
    assert_eq!(queue.read_vec(&buffer)?, [9, 9]);
    Ok(queue.marker()?.wait()?)
}

fn memory_behind_a_failure_stays_usable_out_of_order() -> TestResult {
    let context = new_context()?;
    let unordered = context.queue_on(
        &DEVICE,
        CommandQueueProperties::OUT_OF_ORDER_EXEC_MODE_ENABLE,
    )?;
    let (start, mut buffer) = (context.user_event()?, context.buffer_from(&[1, 2])?);
    context.queue()?.after(&[&start]).fill(&mut buffer, .., 9)?;
    let read = unordered.read_async(&buffer, 0, [0; 2])?;
    assert!(!read.event().is_complete()?);
    drop(start);
    assert_eq!(read.wait()?, [9, 9]);
    assert_eq!(unordered.read_vec(&buffer)?, [9, 9]);
    Ok(())
}

fn shared_memory_behind_a_failure_stays_usable() -> TestResult {
    let context = new_context()?;
    let (queue, start, mut svm) = (
        context.queue()?,
        context.user_event()?,
        context.svm_from(&[1u32])?,
    );
    let store = context.build(STORE, "-D VALUE=12")?.kernel("store")?;
    let launched = launch!(queue.after(&[&start]).with_event(), store, 1, (&mut svm,))?;
    drop(start);
    assert!(launched.wait().is_err());
    assert_eq!(queue.read_vec(&svm)?, [12]);
    drop(svm);
    Ok(queue.finish()?)
}
