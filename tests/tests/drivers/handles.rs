//! Raw handles in and out, and what may cross threads.

use clbind::{ErrorKind::*, *};
use clbind_tests::{DriverTest, TestResult, needs::*, tests};

use crate::common::*;
use crate::images::BYTES;

pub const TESTS: &[DriverTest] = tests![
    raw_handles_come_back_as_the_same_objects,
    objects_made_through_the_c_api_can_be_used,
    an_image_comes_back_with_its_extent: IMAGES,
    a_null_or_foreign_handle_is_refused,
];

const _: () = {
    const fn shared<T: Send + Sync>() {}
    const fn sent<T: Send>() {}
    shared::<(
        Platform,
        Device,
        Context,
        Queue,
        Program,
        Sampler,
        Event,
        UserEvent,
        Error,
    )>();
    shared::<(MemObject, Buffer<f32>, Image, Pipe, Svm<f32>)>();
    shared::<(
        clbind::Mapped<f32>,
        MappedMut<f32>,
        MappedImage<f32>,
        MappedImageMut<f32>,
    )>();
    sent::<(Kernel, Transfer<Vec<f32>>)>();
};

fn raw_handles_come_back_as_the_same_objects() -> TestResult {
    let (platform, queue, (buffer, _), add) = (
        CONTEXT.platform(),
        CONTEXT.queue()?,
        counting(3)?,
        kernel("add"),
    );
    let event = queue.marker()?;
    assert_eq!(Platform::from_raw(platform.as_raw())?, platform);
    // SAFETY: each handle is live, and the first wrappers of the kernel and buffer are not used again.
    let (add, mut buffer) = unsafe {
        assert_eq!(Device::from_raw(platform, DEVICE.as_raw())?, *DEVICE);
        assert_eq!(Context::from_raw(platform, CONTEXT.as_raw())?, *CONTEXT);
        assert_eq!(Queue::from_raw(platform, queue.as_raw())?, queue);
        assert_eq!(Program::from_raw(platform, PROGRAM.as_raw())?, *PROGRAM);
        assert_eq!(Event::from_raw(platform, event.as_raw())?, event);
        (
            Kernel::from_raw(platform, add.as_raw())?,
            Buffer::<u32>::from_raw(&CONTEXT, buffer.as_raw())?,
        )
    };
    launch!(queue, add, 3, (&mut buffer, 4u32))?;
    assert_eq!(queue.read_vec(&buffer)?, [4, 5, 6]);
    Ok(())
}

fn objects_made_through_the_c_api_can_be_used() -> TestResult {
    let (platform, null) = (CONTEXT.platform(), std::ptr::null_mut());
    let (cl, mut data) = (platform.functions(), [3u16, 4]);
    // SAFETY: each object is live while it is wrapped, and its first reference is then given up.
    let (queue, buffer) = unsafe {
        let raw_context = cl.clCreateContext(std::ptr::null(), 1, &DEVICE.as_raw(), None, null)?;
        let raw_queue = cl.clCreateCommandQueue(raw_context, DEVICE.as_raw(), 0)?;
        let raw_buffer = cl.clCreateBuffer(
            raw_context,
            sys::CL_MEM_COPY_HOST_PTR,
            4,
            data.as_mut_ptr().cast(),
        )?;
        let queue = Queue::from_raw(platform, raw_queue)?;
        let buffer = Buffer::<u16>::from_raw(&queue.context()?, raw_buffer)?;
        cl.clReleaseMemObject(raw_buffer)?;
        cl.clReleaseCommandQueue(raw_queue)?;
        cl.clReleaseContext(raw_context)?;
        (queue, buffer)
    };
    assert_eq!(buffer.reference_count()?, 1);
    assert_eq!(queue.read_vec(&buffer)?, data);
    Ok(())
}

fn an_image_comes_back_with_its_extent() -> TestResult {
    let image = CONTEXT.image_from(
        BYTES,
        ImageDescription::image_1d_array(2, 3),
        &[1u32, 2, 3, 4, 5, 6],
    )?;
    let (buffer, _) = counting(1)?;
    // SAFETY: both are live and initialised, and only read from here on.
    let again = unsafe {
        fails(
            Image::from_raw(&CONTEXT, buffer.as_raw()),
            InvalidInput,
            &["not a kind of image"],
        );
        fails(
            Buffer::<u8>::from_raw(&CONTEXT, image.as_raw()),
            InvalidInput,
            &["not a buffer"],
        );
        Image::from_raw(&CONTEXT, image.as_raw())?
    };
    assert_eq!(again.extent(), [2, 3, 1]);
    assert_eq!(
        CONTEXT.queue()?.read_image_vec::<u32>(&again, ..)?,
        [1, 2, 3, 4, 5, 6]
    );
    Ok(())
}

fn a_null_or_foreign_handle_is_refused() -> TestResult {
    let (other, (buffer, _)) = (new_context()?, counting(1)?);
    fails(
        Platform::from_raw(std::ptr::null_mut()),
        InvalidInput,
        &["not a platform"],
    );
    // SAFETY: each handle is null or live.
    unsafe {
        fails(
            Queue::from_raw(CONTEXT.platform(), std::ptr::null_mut()),
            InvalidInput,
            &["null"],
        );
        fails(
            Buffer::<u32>::from_raw(&other, buffer.as_raw()),
            ContextMismatch,
            &["another context"],
        );
    }
    Ok(())
}
