//! The C side: the Khronos headers, read by bindgen.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

use clbind_tests::TestResult;
use tempfile::TempDir;

use crate::facts::{Facts, Kind, VALUE_OF};

/// Stands in for the headers of other APIs, as far as OpenCL's use them.
const FOREIGN: &str = "
    typedef unsigned int UINT;
    typedef void *HANDLE;
    typedef unsigned int DXGI_FORMAT, D3DFORMAT, VASurfaceID;
    #define OPAQUE(name) typedef struct name name;
    OPAQUE(ID3D10Buffer) OPAQUE(ID3D10Texture2D) OPAQUE(ID3D10Texture3D)
    OPAQUE(ID3D11Buffer) OPAQUE(ID3D11Texture2D) OPAQUE(ID3D11Texture3D)
    OPAQUE(IDirect3DSurface9) OPAQUE(VAImageFormat)
";
const FOREIGN_HEADERS: [&str; 4] = ["d3d9.h", "d3d10.h", "d3d11.h", "va/va.h"];

const HEADERS: [&str; 7] = [
    "opencl.h",
    "cl_egl.h",
    "cl_d3d10.h",
    "cl_d3d11.h",
    "cl_dx9_media_sharing.h",
    "cl_va_api_media_sharing_intel.h",
    "cl_layer.h",
];

/// A folder that holds `CL/`.
pub struct Headers(PathBuf);

impl Headers {
    pub fn installed() -> Self {
        Self(
            env::var_os("CLBIND_HEADERS")
                .unwrap_or("/usr/include".into())
                .into(),
        )
    }

    pub fn at(folder: &Path) -> Self {
        Self(folder.into())
    }

    /// What it would take to read them.
    pub fn missing(&self) -> Option<String> {
        if !self.0.join("CL/cl.h").exists() {
            return Some(format!("the OpenCL headers in {}", self.0.display()));
        }
        clang_sys::load().err().map(|_| "libclang".into())
    }

    /// A folder with these headers alone, and empty ones for the other APIs.
    pub fn copy(&self) -> TestResult<TempDir> {
        let folder = tempfile::tempdir()?;
        for name in ["CL", "va"] {
            fs::create_dir(folder.path().join(name))?;
        }
        for header in fs::read_dir(self.0.join("CL"))? {
            let header = header?;
            fs::copy(
                header.path(),
                folder.path().join("CL").join(header.file_name()),
            )?;
        }
        for name in FOREIGN_HEADERS {
            fs::write(folder.path().join(name), "")?;
        }
        Ok(folder)
    }

    /// The headers as Rust, with the values of those of `ours`' constants that they define.
    pub fn source(&self, ours: &Facts) -> TestResult<String> {
        // bindgen skips macros that have casts, but has clang evaluate any variable.
        let mut values = String::new();
        for (_, name) in ours.keys().filter(|(kind, _)| *kind == Kind::Constant) {
            let variable = format!("static const __typeof__({name}) {VALUE_OF}{name} = {name};");
            writeln!(values, "#ifdef {name}\n{variable}\n#endif")?;
        }
        self.translate(&values, &[])
    }

    /// Runs bindgen on the headers followed by `more`.
    pub fn translate(&self, more: &str, clang_options: &[&str]) -> TestResult<String> {
        let folder = self.copy()?;
        let includes = HEADERS
            .map(|name| format!("#include <CL/{name}>\n"))
            .concat();
        let bindings = bindgen::builder()
            .header_contents("abi.h", &format!("{FOREIGN}{includes}{more}"))
            .clang_arg(format!("-I{}", folder.path().display()))
            .clang_args(["-ffreestanding", "-DCL_ENABLE_BETA_EXTENSIONS"])
            .clang_arg("-DCL_TARGET_OPENCL_VERSION=300")
            // The x86 intrinsics add nothing to compare, and break when libclang is not clang's age.
            .clang_args(["-U__SSE__", "-U__SSE2__", "-U__MMX__", "-Wno-deprecated"])
            .clang_args(clang_options)
            .allowlist_type("(cl|CL).*")
            .allowlist_function("cl.*")
            .allowlist_var(format!("{VALUE_OF}.*"))
            .layout_tests(false)
            .generate_comments(false)
            .formatter(bindgen::Formatter::None)
            .rust_target(env!("CARGO_PKG_RUST_VERSION").parse()?)
            .generate()?;
        Ok(bindings.to_string())
    }
}
