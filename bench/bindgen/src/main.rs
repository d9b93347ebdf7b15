//! Writes bindings for the system's `CL/opencl.h` to the file that the argument names.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let out = std::env::args_os().nth(1).ok_or("name the output file")?;
    let bindings = bindgen::builder()
        .header_contents("all.h", "#include <CL/opencl.h>")
        .clang_arg("-DCL_TARGET_OPENCL_VERSION=300")
        // The x86 intrinsics are no part of OpenCL, and break when libclang is not clang's age.
        .clang_args(["-U__SSE__", "-U__SSE2__", "-U__MMX__"])
        .generate()?;
    Ok(bindings.write_to_file(out)?)
}
