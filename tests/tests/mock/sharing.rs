//! Sharing with OpenGL and Direct3D 11. The mock's imported buffers have 1024 bytes.

use std::ptr::without_provenance_mut as handle;

use clbind::sys::*;
use clbind::*;
use clbind_mock::Timing;
use clbind_tests::{Mock, MockTest, TestResult, tests};

use crate::support::{self, adding_kernel, failing_during, forget, refused};

pub const TESTS: &[MockTest] = tests![
    each_window_system_sets_its_own_keys,
    gl_imports_pass_their_arguments_and_answer_queries,
    textures_use_the_older_calls_on_opencl_1_1,
    apples_driver_needs_no_context_query,
    a_driver_without_sharing_refuses_imports,
    d3d11_imports_are_acquired_through_their_own_commands,
    nothing_reaches_an_object_that_is_not_acquired,
    a_forgotten_guard_leaves_the_object_acquired,
    a_release_follows_the_commands_of_every_queue,
    a_mapped_object_is_not_released,
    a_failed_acquire_acquires_nothing,
    an_acquire_behind_a_failed_user_event_is_released,
    a_refused_release_can_be_tried_again,
    only_imports_of_that_api_and_context_are_acquired,
];

const FLAGS: MemFlags = MemFlags::READ_WRITE;
const GL_TEXTURE_2D: u32 = 0x0DE1;
const GL_TEXTURE_3D: u32 = 0x806F;
const ACQUIRE: &str = "clEnqueueAcquireGLObjects";
const RELEASE: &str = "clEnqueueReleaseGLObjects";

/// On a driver that runs commands as late as it can.
fn open(mock: Mock) -> Result<(Context, Queue)> {
    mock.configure(|config| {
        config.advertise("cl_khr_gl_sharing", [1, 0, 0]);
        config.advertise("cl_khr_d3d11_sharing", [1, 0, 0]);
        config.advertise("cl_khr_command_buffer", [0, 9, 8]);
        config.timing = Timing::OnWait;
    });
    support::open()
}

fn import(context: &Context) -> Result<Buffer<u32>> {
    // SAFETY: the mock has an object for any name, and no OpenGL.
    unsafe { context.buffer_from_gl(FLAGS, 7) }
}

fn import_texture(context: &Context, target: u32) -> Result<Image> {
    // SAFETY: as above.
    unsafe { context.image_from_gl_texture(MemFlags::READ_ONLY, target, 2, 8) }
}

#[track_caller]
fn assert_not_acquired<T>(result: Result<T>) {
    refused(result, ErrorKind::NotAcquired, &["not acquired"]);
}

fn each_window_system_sets_its_own_keys(mock: Mock) -> TestResult {
    let device = Device::all()?.remove(0);
    let (context, other) = (handle(0x10), handle(0x20));
    let pair = |key: u32| vec![CL_GL_CONTEXT_KHR as usize, 0x10, key as usize, 0x20];
    for (gl, mut expected) in [
        (
            GlContext::Glx {
                context,
                display: other,
            },
            pair(CL_GLX_DISPLAY_KHR as _),
        ),
        (
            GlContext::Egl {
                context,
                display: other,
            },
            pair(CL_EGL_DISPLAY_KHR as _),
        ),
        (
            GlContext::Wgl {
                context,
                device_context: other,
            },
            pair(CL_WGL_HDC_KHR as _),
        ),
        (
            GlContext::Apple { share_group: other },
            vec![0x1000_0000, 0x20],
        ),
    ] {
        // SAFETY: the mock does not read through them.
        let properties = unsafe { ContextProperties::new().share_with_gl(gl) };
        Context::builder()
            .properties(properties)
            .build(std::slice::from_ref(&device))?;
        expected.extend([
            CL_CONTEXT_PLATFORM as usize,
            device.platform()?.as_raw().addr(),
            0,
        ]);
        assert_eq!(mock.last("clCreateContext").items("properties"), expected);
    }
    Ok(())
}

fn gl_imports_pass_their_arguments_and_answer_queries(mock: Mock) -> TestResult {
    let (context, _) = open(mock)?;
    let (buffer, texture) = (import(&context)?, import_texture(&context, GL_TEXTURE_2D)?);
    // SAFETY: as for the others.
    let target = unsafe { context.image_from_gl_renderbuffer(MemFlags::WRITE_ONLY, 9)? };
    let call = mock.last("clCreateFromGLTexture");
    let passed = ["flags", "target", "miplevel", "texture"].map(|name| call.get(name));
    assert_eq!(passed, [CL_MEM_READ_ONLY as usize, 0x0DE1, 2, 8]);
    assert_eq!((buffer.len(), texture.extent()), (256, [16, 16, 1]));
    assert_eq!(buffer.gl_object()?, (GlObjectType::BUFFER, 7));
    assert_eq!(texture.gl_object()?, (GlObjectType::TEXTURE2D, 8));
    assert_eq!(target.gl_object()?, (GlObjectType::RENDERBUFFER, 9));
    assert_eq!(
        (texture.gl_texture_target()?, texture.gl_mipmap_level()?),
        (GL_TEXTURE_2D, 2)
    );
    let own = context.buffer_zeroed::<u8>(1)?.gl_object();
    assert_eq!(own.unwrap_err().code(), Some(ErrorCode::INVALID_GL_OBJECT));
    // SAFETY: as for the others.
    let uneven = unsafe { context.buffer_from_gl::<[u8; 3]>(FLAGS, 1) };
    refused(uneven, ErrorKind::InvalidInput, &["1024", "3"]);
    Ok(())
}

fn textures_use_the_older_calls_on_opencl_1_1(mock: Mock) -> TestResult {
    mock.configure(|config| config.pose_as((1, 1)));
    let (context, _) = open(mock)?;
    for (target, command) in [
        (GL_TEXTURE_2D, "clCreateFromGLTexture2D"),
        (GL_TEXTURE_3D, "clCreateFromGLTexture3D"),
    ] {
        import_texture(&context, target)?;
        assert_eq!(mock.last(command).get("target"), target as usize);
    }
    assert_eq!(mock.count("clCreateFromGLTexture"), 0);
    Ok(())
}

fn apples_driver_needs_no_context_query(mock: Mock) -> TestResult {
    mock.configure(|config| {
        config.pose_as((1, 2));
        config.advertise("cl_APPLE_gl_sharing", [1, 0, 0]);
        config.unresolved.push("clGetGLContextInfoKHR");
    });
    let (context, queue) = support::open()?;
    queue.acquire_gl(&[&*import(&context)?])?.release()?;
    assert_eq!(mock.executed(), [ACQUIRE, RELEASE]);
    Ok(())
}

fn a_driver_without_sharing_refuses_imports(_: Mock) -> TestResult {
    let (context, _) = support::open()?;
    refused(
        import(&context),
        ErrorKind::Unsupported,
        &["clCreateFromGLBuffer"],
    );
    Ok(())
}

fn d3d11_imports_are_acquired_through_their_own_commands(mock: Mock) -> TestResult {
    let (context, queue) = open(mock)?;
    // SAFETY: the mock does not read through the resources.
    let (mut buffer, plane, volume) = unsafe {
        (
            context.buffer_from_d3d11::<u32>(FLAGS, handle(0x10))?,
            context.image_from_d3d11_texture_2d(FLAGS, handle(0x20), 2)?,
            context.image_from_d3d11_texture_3d(FLAGS, handle(0x30), 3)?,
        )
    };
    assert_eq!(
        mock.last("clCreateFromD3D11BufferKHR").get("resource"),
        0x10
    );
    for (command, passed) in [
        ("clCreateFromD3D11Texture2DKHR", [0x20, 2]),
        ("clCreateFromD3D11Texture3DKHR", [0x30, 3]),
    ] {
        assert_eq!(
            ["resource", "subresource"].map(|name| mock.last(command).get(name)),
            passed
        );
    }
    refused(
        queue.fill(&mut buffer, .., 1),
        ErrorKind::NotAcquired,
        &["Direct3D 11"],
    );
    let acquired = queue.acquire_d3d11(&[&buffer, &plane, &volume])?;
    queue.fill(&mut buffer, .., 1)?;
    drop(acquired);
    let [acquire, release] = [
        "clEnqueueAcquireD3D11ObjectsKHR",
        "clEnqueueReleaseD3D11ObjectsKHR",
    ];
    let mut executed = mock.executed();
    executed.retain(|command| !command.contains("Marker"));
    assert_eq!(executed, [acquire, "clEnqueueFillBuffer", release]);
    let objects = [&*buffer, &*plane, &*volume].map(|object| object.as_raw().addr());
    assert_eq!(mock.last(acquire).items("mem_objects"), objects);
    assert_eq!(mock.last(release).items("mem_objects"), objects);
    assert_not_acquired(queue.read_vec(&buffer));
    Ok(())
}

fn nothing_reaches_an_object_that_is_not_acquired(mock: Mock) -> TestResult {
    let (context, queue) = open(mock)?;
    let add = adding_kernel(mock, &context)?;
    let (buffer, image) = (import(&context)?, import_texture(&context, GL_TEXTURE_2D)?);
    let (mut clone, mut part) = (buffer.clone(), buffer.sub_buffer(..4)?);
    let mut recording = queue.record()?;
    recording.fill(&mut part, .., 1)?;
    let commands = recording.finish()?;
    let mut use_each = || {
        [
            queue.map(&buffer, ..).map(drop),
            queue.migrate(&[&image], MemMigrationFlags::HOST),
            queue.replay(&commands),
            queue.write(&mut part, 0, &[1]),
            // SAFETY: it touches one element. Being last, it leaves the queue with a grant.
            unsafe { queue.launch(&add, 1, (&mut clone, 1u32)) },
            queue.fill(&mut clone, .., 1),
        ]
    };
    for _ in 0..2 {
        use_each().into_iter().for_each(assert_not_acquired);
        assert_eq!(mock.pending(), [""; 0]);
        let _acquired = queue.acquire_gl(&[&buffer, &image])?;
        use_each().into_iter().collect::<Result<()>>()?;
    }
    assert_not_acquired(queue.fill(&mut clone, .., 1));
    Ok(())
}

fn a_forgotten_guard_leaves_the_object_acquired(mock: Mock) -> TestResult {
    mock.allow_leaks();
    let (context, queue) = open(mock)?;
    let mut buffer = import(&context)?;
    forget(queue.acquire_gl(&[&buffer])?);
    refused(
        queue.acquire_gl(&[&buffer]),
        ErrorKind::InvalidInput,
        &["already acquired"],
    );
    queue.write(&mut buffer, 0, &[1])?;
    assert_eq!(mock.executed(), [ACQUIRE, "clEnqueueWriteBuffer"]);
    Ok(())
}

fn a_release_follows_the_commands_of_every_queue(mock: Mock) -> TestResult {
    let (context, queue) = open(mock)?;
    let (mut buffer, other) = (import(&context)?, context.queue()?);
    let acquired = queue.acquire_gl(&[&buffer])?;
    assert_eq!(mock.executed(), [ACQUIRE]);
    other.fill(&mut buffer, .., 1)?;
    // A command that failed must not take the release with it.
    mock.fail_execution("clEnqueueFillBuffer", 0, CL_OUT_OF_RESOURCES);
    other.with_event().fill(&mut buffer, .., 2)?;
    drop(acquired);
    assert_eq!(mock.executed(), [ACQUIRE, "clEnqueueFillBuffer", RELEASE]);
    Ok(())
}

fn a_mapped_object_is_not_released(mock: Mock) -> TestResult {
    let (context, queue) = open(mock)?;
    let (first, second) = (import(&context)?, import(&context)?);
    let mut acquired = queue.acquire_gl(&[&first, &second])?;
    let mapped = queue.map(&second, ..)?;
    refused(acquired.release(), ErrorKind::Mapped, &["mapped"]);
    queue.read_vec(&first)?;
    drop(mapped);
    acquired.release()?;
    drop(acquired);
    assert_eq!(mock.count(RELEASE), 1);
    Ok(())
}

fn a_failed_acquire_acquires_nothing(mock: Mock) -> TestResult {
    let (context, queue) = open(mock)?;
    let buffer = import(&context)?;
    for fail in [Mock::fail, Mock::fail_execution] {
        fail(mock, ACQUIRE, 0, CL_OUT_OF_RESOURCES);
        refused(
            queue.acquire_gl(&[&buffer]),
            ErrorKind::Driver,
            &["CL_OUT_OF_RESOURCES"],
        );
        assert_not_acquired(queue.read_vec(&buffer));
    }
    assert_eq!(mock.count(RELEASE), 0);
    Ok(queue.acquire_gl(&[&buffer])?.release()?)
}

fn an_acquire_behind_a_failed_user_event_is_released(mock: Mock) -> TestResult {
    let (context, queue) = open(mock)?;
    let buffer = import(&context)?;
    let start = context.user_event()?;
    let event = Event::clone(&start);
    let acquired = failing_during(mock, start, ACQUIRE, || {
        queue.after(&event).acquire_gl(&[&buffer])
    });
    refused(acquired, ErrorKind::Driver, &[]);
    assert_eq!(mock.count(RELEASE), 1);
    assert_not_acquired(queue.read_vec(&buffer));
    Ok(())
}

fn a_refused_release_can_be_tried_again(mock: Mock) -> TestResult {
    let (context, queue) = open(mock)?;
    let buffer = import(&context)?;
    let mut acquired = queue.acquire_gl(&[&buffer])?;
    mock.fail(RELEASE, 0, CL_OUT_OF_HOST_MEMORY);
    refused(acquired.release(), ErrorKind::Driver, &[RELEASE]);
    queue.read_vec(&buffer)?;
    acquired.release()?;
    assert_not_acquired(queue.read_vec(&buffer));
    Ok(())
}

fn only_imports_of_that_api_and_context_are_acquired(mock: Mock) -> TestResult {
    let (context, queue) = open(mock)?;
    let (buffer, own) = (import(&context)?, context.buffer_zeroed::<u32>(1)?);
    let (part, foreign) = (buffer.sub_buffer(..4)?, import(&support::open()?.0)?);
    let invalid = |result, words| refused::<Acquired>(result, ErrorKind::InvalidInput, &[words]);
    invalid(queue.acquire_gl(&[&buffer, &own]), "imported from OpenGL");
    invalid(queue.acquire_gl(&[&part]), "imported from OpenGL");
    invalid(queue.acquire_d3d11(&[&buffer]), "imported from Direct3D 11");
    invalid(queue.acquire_gl(&[&buffer, &buffer]), "already acquired");
    refused(
        queue.acquire_gl(&[&foreign]),
        ErrorKind::ContextMismatch,
        &[],
    );
    drop(queue.acquire_gl(&[])?);
    assert_eq!(mock.count(ACQUIRE) + mock.count(RELEASE), 0);
    Ok(queue.acquire_gl(&[&buffer])?.release()?)
}
