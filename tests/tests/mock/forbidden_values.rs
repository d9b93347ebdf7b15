//! Values that the specification forbids, and sizes past a stated limit, do not reach the driver.

use clbind::*;
use clbind_tests::{Mock, MockTest, TestResult, tests};

use crate::support::{RGBA8, open};

pub const TESTS: &[MockTest] = tests![
    of_contexts_devices_and_queues,
    of_memory,
    of_images_and_samplers,
    of_programs,
    of_launches,
    of_extensions,
];

/// Each call must fail with these words, and have asked the driver only questions about its objects.
macro_rules! stopped {
    ($mock:ident; $($call:expr => $words:literal,)*) => {$(
        $mock.clear();
        let message = $call.err().expect(stringify!($call)).to_string();
        assert!(message.contains($words), "{}: {message}", stringify!($call));
        for call in $mock.calls() {
            let is_query = call.command.starts_with("clGet") && call.command.ends_with("Info");
            assert!(is_query || call.command.ends_with("Device"), "{} reached {}", stringify!($call), call.command);
        }
    )*};
}

fn of_contexts_devices_and_queues(mock: Mock) -> TestResult {
    use CommandQueueProperties as Flags;
    let (context, queue) = open()?;
    let device = queue.device()?;
    let platform = context.platform();
    let marker = queue.marker()?;
    let hint =
        ContextProperties::new().memory_initialize_khr(ContextMemoryInitializeKhr::from_raw(8));
    let priority = QueueProperties::new().priority_khr(QueuePriorityKhr::from_raw(8));
    stopped! { mock;
        platform.devices(DeviceType::empty()) => "device types",
        Context::builder().build_for_type(platform, DeviceType::from_raw(1 << 9)) => "device types",
        Context::builder().properties(hint).build(std::slice::from_ref(&device)) => "0x8 is not a valid value for CL_CONTEXT_MEMORY_INITIALIZE_KHR",
        context.queue_on(&device, Flags::from_raw(1 << 20)) => "no flag",
        context.queue_on(&device, Flags::ON_DEVICE) => "OUT_OF_ORDER",
        context.queue_with(&device, &QueueProperties::new().size(64)) => "on-device",
        context.queue_with(&device, &priority) => "CL_QUEUE_PRIORITY_KHR",
        device.partition(&PartitionProperties::new().equally(0)) => "compute unit",
        device.partition(&PartitionProperties::new().by_counts(&[4, 5])?) => "9 compute units",
        device.partition(&PartitionProperties::new().equally(1).by_counts(&[1])?) => "more than one",
        marker.on_status(ExecutionStatus::QUEUED, drop) => "not Queued",
    }
    Ok(())
}

fn of_memory(mock: Mock) -> TestResult {
    let (context, _) = open()?;
    let too_large = (8 << 30) + 1;
    let flags = MemProperties::new().alloc_flags_img(MemAllocFlagsImg::from_raw(1 << 40));
    mock.reply(sys::CL_DEVICE_PIPE_MAX_PACKET_SIZE, &1024u32.to_ne_bytes());
    stopped! { mock;
        context.allocate(MemFlags::READ_ONLY | MemFlags::WRITE_ONLY).buffer_from(&[1]) => "exclude",
        context.allocate(MemFlags::HOST_READ_ONLY | MemFlags::HOST_NO_ACCESS).buffer_from(&[1]) => "exclude",
        context.allocate(MemFlags::ALLOC_HOST_PTR).buffer_in(vec![1]) => "exclude",
        context.allocate(MemFlags::READ_WRITE).properties(&flags).buffer_from(&[1]) => "CL_MEM_ALLOC_FLAGS_IMG",
        context.buffer_zeroed::<u8>(too_large) => "8589934593 bytes is over the device's limit of 8589934592",
        context.svm_zeroed::<u8>(too_large) => "8589934593",
        context.svm_with::<u8>(1, MemFlags::SVM_ATOMICS) => "FINE_GRAIN",
        context.svm_with::<u8>(1, MemFlags::USE_HOST_PTR) => "does not take",
        context.pipe::<[u8; 2048]>(1) => "limit of 1024",
        context.pipe::<u64>(u32::MAX as usize) => "8589934592",
    }
    Ok(())
}

fn of_images_and_samplers(mock: Mock) -> TestResult {
    let (context, _) = open()?;
    let packed = ImageFormat::new(ChannelOrder::RGBA, ChannelDataType::UNORM_SHORT_565);
    let filter = SamplerProperties::new().filter_mode(FilterMode::from_raw(0));
    let pixels = context
        .allocate(MemFlags::READ_ONLY)
        .buffer_from(&[0u32; 4])?;
    stopped! { mock;
        context.image(RGBA8, [4097, 1]) => "4097",
        context.image(RGBA8, [1, 1, 4097]) => "depth",
        context.image(RGBA8, ImageDescription::image_1d_array(1, 4097)) => "array size",
        context.image(RGBA8, [4096, 4096, 4096]) => "one allocation",
        context.image(packed, [1, 1]) => "orders",
        context.allocate(MemFlags::READ_WRITE).image(RGBA8, ImageDescription::image_1d_buffer(4, &pixels)) => "READ_ONLY",
        context.image_formats(MemFlags::from_raw(1 << 60), MemObjectType::IMAGE2D) => "memory flags",
        context.sampler(true, AddressingMode::from_raw(!0), FilterMode::LINEAR) => "addressing mode",
        context.sampler_with(&filter) => "CL_SAMPLER_FILTER_MODE",
    }
    Ok(())
}

fn of_programs(mock: Mock) -> TestResult {
    const SOURCE: &str = "kernel void k(int x) {}";
    let (context, _) = open()?;
    let other = &Device::all()?[1];
    let unit = context.program(SOURCE)?;
    let built = context.build(SOURCE, "")?;
    let binary = built.clone_through_binaries()?.0;
    let kernel = built.kernel("k")?;
    stopped! { mock;
        unit.compile(&[], "", &[("a.h", &binary)]) => "not a program from source",
        unit.compile(&[], "", &[(&"h".repeat(5000), &built)]) => "5000 bytes",
        unit.compile(&[], "", &[("", &built)]) => "names no file",
        binary.compile(&[], "", &[]) => "source or IL",
        unit.build(&[], "-w -D") => "needs a value",
        unit.build(&[], "-DNAME=\"a b") => "quote",
        unit.build(std::slice::from_ref(other), "") => "not one of the context's",
        unit.kernels() => "until it is built",
        context.link(&[], "", &[&built]) => "executable",
        context.link(&[], "", &[]) => "at least one",
        kernel.work_group_size(other) => "not one of the context's",
        kernel.max_sub_group_size_for_ndrange(other, &[1]) => "not one of the context's",
    }
    Ok(())
}

fn of_launches(mock: Mock) -> TestResult {
    let (context, queue) = open()?;
    mock.reply(sys::CL_KERNEL_LOCAL_MEM_SIZE, &65000u64.to_ne_bytes());
    let kernel = &mut context
        .build("kernel void k(local int* tile) {}", "")?
        .kernel("k")?;
    // SAFETY: the kernel does nothing.
    let launch = |range: NdRange<[usize; 2]>, len| unsafe {
        queue.launch(kernel, range, (Local::<i32>::new(len),))
    };
    stopped! { mock;
        launch(NdRange::new([1, 1]), 200) => "needs 65800 bytes of local memory, and the device has 65536",
        launch(NdRange::new([32, 32]).local([32, 32]), 1) => "limit of 256",
        launch(NdRange::new([usize::MAX, 2]), 1) => "overflows",
    }
    Ok(launch(NdRange::new([16, 16]).local([16, 16]), 134)?)
}

fn of_extensions(mock: Mock) -> TestResult {
    mock.configure(|config| {
        for name in [
            "cl_khr_semaphore",
            "cl_qcom_perf_hint",
            "cl_ext_image_requirements_info",
        ] {
            config.advertise(name, [1, 0, 0]);
        }
    });
    let (context, queue) = open()?;
    let semaphores = ext::KhrSemaphore::new(&queue.device()?)?;
    let hints = ext::QcomPerfHint::new(&queue.device()?)?;
    let kind = SemaphorePropertiesKhr::new().type_khr(SemaphoreTypeKhr::from_raw(9));
    stopped! { mock;
        semaphores.create_semaphore_with_properties(&context, &kind) => "CL_SEMAPHORE_TYPE_KHR",
        hints.set_perf_hint(&context, PerfHintQcom::from_raw(9)) => "`perf_hint`",
    }
    Ok(())
}
