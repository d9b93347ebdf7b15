//! Makes every version of clang stand for the same plain 64-bit device.

use super::of_kind;
use crate::clang::{Bodies, Clang, Cursor, Number, Type, Unit};
use crate::options::BuildOptions;
use crate::{Error, Result};
use clang_sys::{CXCursor_MacroDefinition, CXCursor_VarDecl};
use std::collections::BTreeSet;
use std::path::Path;

/// Files that exist only in memory, and come before the user's.
const DEVICE_FILE: &str = "/clbind/device.h";
const OPTIONS_FILE: &str = "/clbind/build options";

/// What the device has. Clang's own list has several vendors' extensions, and grows with each version.
const EXTENSIONS: &str = "
    cl_khr_3d_image_writes cl_khr_byte_addressable_store cl_khr_depth_images cl_khr_fp16 cl_khr_fp64
    cl_khr_global_int32_base_atomics cl_khr_global_int32_extended_atomics
    cl_khr_local_int32_base_atomics cl_khr_local_int32_extended_atomics
    cl_khr_int64_base_atomics cl_khr_int64_extended_atomics __opencl_c_int64";

/// What it also has from OpenCL C 2.0 on.
const LATER_EXTENSIONS: &str = "
    cl_khr_subgroups __opencl_c_3d_image_writes __opencl_c_atomic_order_acq_rel
    __opencl_c_atomic_order_seq_cst __opencl_c_atomic_scope_all_devices
    __opencl_c_atomic_scope_device __opencl_c_device_enqueue __opencl_c_fp64
    __opencl_c_generic_address_space __opencl_c_images __opencl_c_pipes
    __opencl_c_program_scope_global_variables __opencl_c_read_write_images __opencl_c_subgroups
    __opencl_c_work_group_collective_functions";

/// How the macros start that tell of clang's target and its extensions.
const TARGET_MACROS: [&str; 5] = ["cl_", "cles_", "__cl_", "__opencl_c_", "__SPIR"];

/// Clang's header uses this one itself, to choose between forms of built-in functions.
const NEEDED_BY_CLANG: &str = "__opencl_c_named_address_space_builtins";

/// The build options that change what a program declares.
const FORWARDED: [&str; 3] = [
    "-cl-fast-relaxed-math",
    "-cl-finite-math-only",
    "-cl-single-precision-constant",
];

const ARGUMENTS: &[&str] = &[
    "-xcl",
    "--target=spir64",
    "-cl-no-stdinc",
    "-nostdinc",
    // Later versions make errors of these, but clang 14 and drivers only warn.
    "-Wno-incompatible-pointer-types",
    "-Wno-int-conversion",
    "-Wno-implicit-int",
];

/// How each evaluated expression's variable starts.
const PROBE: &str = "clbind_probe_";

/// Clang, set up for one file.
pub struct Compiler<'c> {
    clang: &'c Clang,
    file: String,
    text: Vec<u8>,
    arguments: Vec<String>,
    device: String,
    defines: String,
}

/// How the built-in functions are declared.
#[derive(Clone, Copy)]
enum BuiltIns {
    /// On first use, which is quick, and only those of the device's extensions.
    OfTheDevice,
    /// By a long header, with those of every extension that clang knows.
    All,
}

impl<'c> Compiler<'c> {
    /// Parses `file`, which must have no error.
    pub fn parse(
        clang: &'c Clang,
        file: &Path,
        options: &BuildOptions,
    ) -> Result<(Self, Unit<'c>)> {
        let mut errors = Vec::new();
        for built_ins in [BuiltIns::OfTheDevice, BuiltIns::All] {
            let compiler = Self::new(clang, file, options, built_ins)?;
            let unit = compiler.run(&compiler.text, &[], Bodies::Parse)?;
            errors = unit.errors();
            if errors.is_empty() {
                return Ok((compiler, unit));
            }
        }
        let errors = String::from_iter(errors.into_iter().map(|error| error.text));
        Err(Error::new(format!(
            "{} does not compile\n{}",
            file.display(),
            errors.trim_end()
        )))
    }

    fn new(
        clang: &'c Clang,
        file: &Path,
        options: &BuildOptions,
        built_ins: BuiltIns,
    ) -> Result<Self> {
        // Drivers compile OpenCL C 1.2 unless they are told otherwise.
        let version = options.version.unwrap_or(120);
        let mut arguments = Vec::from_iter(ARGUMENTS.iter().map(|text| text.to_string()));
        arguments.push(format!("-cl-std=CL{}.{}", version / 100, version / 10 % 10));
        arguments.push(format!("-isystem{}", clang.headers.display()));
        for folder in &options.include_folders {
            arguments.push(format!("-I{}", folder.display()));
        }
        let forwarded = options
            .others
            .iter()
            .filter(|option| FORWARDED.contains(&option.as_str()));
        arguments.extend(forwarded.cloned());
        let header = match built_ins {
            BuiltIns::OfTheDevice => {
                arguments.extend(["-Xclang", "-fdeclare-opencl-builtins"].map(String::from));
                "#include <opencl-c-base.h>\n"
            }
            BuiltIns::All => "#include <opencl-c.h>\n",
        };
        let device = device(clang, header, &arguments, version)?;
        arguments.extend(["-include", DEVICE_FILE, "-include", OPTIONS_FILE].map(String::from));

        let undefines = options
            .undefines
            .iter()
            .map(|name| format!("#undef {name}\n"));
        let defines = options
            .defines
            .iter()
            .map(|(name, text)| format!("#define {name} {text}\n"));
        Ok(Self {
            clang,
            file: file.display().to_string(),
            text: std::fs::read(file).map_err(Error::reading(file))?,
            arguments,
            device,
            defines: undefines.chain(defines).collect(),
        })
    }

    fn run(&self, text: &[u8], more_arguments: &[&str], bodies: Bodies) -> Result<Unit<'c>> {
        let mut arguments = self.arguments.clone();
        arguments.extend(more_arguments.iter().map(|text| text.to_string()));
        let in_memory = [
            (DEVICE_FILE, self.device.as_bytes()),
            (OPTIONS_FILE, self.defines.as_bytes()),
            (&self.file, text),
        ];
        self.clang.parse(&self.file, &arguments, &in_memory, bodies)
    }

    /// Evaluates each expression at the end of the file. `convert` gets those that are numbers.
    pub fn evaluate<T>(
        &self,
        expressions: &[String],
        convert: impl Fn(Type, Number) -> Option<T>,
    ) -> Result<Vec<Option<T>>> {
        let mut values = Vec::from_iter(expressions.iter().map(|_| None));
        if expressions.is_empty() {
            return Ok(values);
        }
        let mut text = [&self.text[..], b"\n\n"].concat();
        let mut starts = Vec::new();
        for (index, expression) in expressions.iter().enumerate() {
            starts.push(text.len());
            text.extend(
                format!("__constant __auto_type {PROBE}{index} = ({expression});\n").bytes(),
            );
        }
        // Most macros are no numbers, and clang must neither give up nor guess at what was meant.
        let unit = self.run(
            &text,
            &["-ferror-limit=0", "-fno-spell-checking"],
            Bodies::Skip,
        )?;
        for variable in of_kind(&unit.top_level(), CXCursor_VarDecl) {
            let index = variable
                .name()
                .strip_prefix(PROBE)
                .and_then(|index| index.parse().ok());
            if let Some(value) = index.and_then(|index: usize| values.get_mut(index)) {
                *value = variable
                    .evaluate()
                    .and_then(|number| convert(variable.ty(), number));
            }
        }
        // Clang makes what it can of an expression with an error, such as the 1 of `1 2`.
        for place in unit.errors().into_iter().filter_map(|error| error.place) {
            let before = starts.partition_point(|start| *start <= place.offset);
            if place.file == self.file && before > 0 {
                values[before - 1] = None;
            }
        }
        Ok(values)
    }
}

/// The text that includes clang's `header`, and then replaces its macros with the device's.
fn device(clang: &Clang, header: &str, arguments: &[String], version: u32) -> Result<String> {
    let alone = [(DEVICE_FILE, header.as_bytes())];
    let unit = clang.parse(DEVICE_FILE, arguments, &alone, Bodies::Parse)?;
    let top_level = unit.top_level();
    let mut targets =
        BTreeSet::from_iter(of_kind(&top_level, CXCursor_MacroDefinition).map(Cursor::name));
    targets.retain(|name| TARGET_MACROS.iter().any(|start| name.starts_with(start)));
    targets.remove(NEEDED_BY_CLANG);

    let mut text = format!("#pragma clang system_header\n{header}");
    text.extend(targets.iter().map(|name| format!("#undef {name}\n")));
    let later = if version >= 200 { LATER_EXTENSIONS } else { "" };
    let extensions = EXTENSIONS
        .split_whitespace()
        .chain(later.split_whitespace());
    text.extend(extensions.map(|name| format!("#define {name} 1\n")));
    text += &format!("#undef __OPENCL_VERSION__\n#define __OPENCL_VERSION__ {version}\n");
    text += "#undef __clang_major__\n#define __clang_major__ 14\n";
    text += "#undef __clang_minor__\n#define __clang_minor__ 0\n";
    Ok(text)
}
