//! The `trace` feature, on a table of made-up functions.

use clbind::sys;
use std::ffi::{CStr, c_char, c_void};
use std::ptr::{null_mut, without_provenance_mut};
use std::sync::Mutex;

struct Lines(Mutex<Vec<String>>);

impl log::Log for Lines {
    fn enabled(&self, metadata: &log::Metadata) -> bool {
        metadata.target() == "clbind"
    }

    fn log(&self, record: &log::Record) {
        let line = record.args().to_string();
        assert!(!line.contains("unloggable"));
        self.0.lock().unwrap().push(line);
    }

    fn flush(&self) {}
}

unsafe extern "system" fn create_buffer(
    _: sys::cl_context,
    _: u64,
    _: usize,
    _: *mut c_void,
    _: *mut i32,
) -> sys::cl_mem {
    without_provenance_mut(0xb0)
}

unsafe extern "system" fn create_kernel(
    _: sys::cl_program,
    _: *const c_char,
    code: *mut i32,
) -> sys::cl_kernel {
    // SAFETY: clbind always passes a place for the code.
    unsafe { *code = sys::CL_INVALID_KERNEL_NAME };
    null_mut()
}

unsafe extern "system" fn finish(_: sys::cl_command_queue) -> i32 {
    sys::CL_OUT_OF_RESOURCES
}

unsafe extern "system" fn function_address(_: *const c_char) -> *mut c_void {
    without_provenance_mut(0xf0)
}

unsafe extern "system" fn svm_free(_: sys::cl_context, _: *mut c_void) {}

fn lookup(name: &CStr, _: sys::Origin) -> *mut c_void {
    match name.to_bytes() {
        b"clCreateBuffer" => create_buffer as *mut c_void,
        b"clCreateKernel" => create_kernel as *mut c_void,
        b"clFinish" => finish as *mut c_void,
        b"clGetExtensionFunctionAddress" => function_address as *mut c_void,
        b"clSVMFree" => svm_free as *mut c_void,
        _ => null_mut(),
    }
}

#[test]
fn each_call_is_logged_with_its_arguments_result_and_duration() {
    static LINES: Lines = Lines(Mutex::new(Vec::new()));
    log::set_logger(&LINES).unwrap();
    log::set_max_level(log::LevelFilter::Trace);
    // SAFETY: the functions have their commands' signatures, and read no argument.
    unsafe {
        let cl = sys::Functions::load(&mut lookup);
        let flags = sys::CL_MEM_READ_ONLY | sys::CL_MEM_ALLOC_HOST_PTR;
        cl.clCreateBuffer(without_provenance_mut(0xc0), flags, 64, null_mut())
            .unwrap();
        // A logger's panic does not unwind through the call.
        cl.clCreateKernel(null_mut(), c"unloggable".as_ptr())
            .unwrap_err();
        cl.clCreateKernel(null_mut(), c"saxpy".as_ptr())
            .unwrap_err();
        cl.clFinish(null_mut()).unwrap_err();
        cl.clGetExtensionFunctionAddress(std::ptr::null()).unwrap();
        cl.clSVMFree(null_mut(), null_mut()).unwrap();
    }
    let lines = LINES.0.lock().unwrap();
    let (calls, durations): (Vec<_>, Vec<_>) = lines
        .iter()
        .filter_map(|line| line.rsplit_once(" in "))
        .unzip();
    let expected = [
        "clCreateBuffer(context: 0xc0, flags: CL_MEM_READ_ONLY | CL_MEM_ALLOC_HOST_PTR, size: 64, host_ptr: 0x0) -> 0xb0, CL_SUCCESS",
        "clCreateKernel(program: 0x0, kernel_name: \"saxpy\") -> 0x0, CL_INVALID_KERNEL_NAME",
        "clFinish(command_queue: 0x0) -> CL_OUT_OF_RESOURCES",
        "clGetExtensionFunctionAddress(func_name: 0x0) -> 0xf0",
        "clSVMFree(context: 0x0, svm_pointer: 0x0)",
    ];
    assert_eq!(calls, expected);
    assert!(
        durations.iter().all(|duration| duration.ends_with('s')),
        "{durations:?}"
    );
}
