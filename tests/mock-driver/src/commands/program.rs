//! Programs. A build fails if the source has an `#error` line, which becomes the log. A binary is
//! the source between two marks, and IL is source after SPIR-V's magic number.

use std::collections::BTreeMap;

use clbind::sys::*;

use super::source::{self, BUILT_IN_KERNELS, Signature};
use super::{device, notification};
use crate::call::{read_list, read_text, write_list};
use crate::entry::clbind_mock_with_state;
use crate::objects::Body;
use crate::reply::{Reply, info, list, text, value};
use crate::state::{Outcome, State, require};
use crate::{ArgumentInfo, Call};

const BINARY_MARKS: [&str; 2] = ["<mock binary>", "</mock binary>"];
const SPIRV_MAGIC: [u8; 4] = 0x0723_0203u32.to_ne_bytes();

pub(crate) struct Program {
    code: String,
    devices: Vec<usize>,
    builds: BTreeMap<usize, Build>,
    /// Whether it, or all that was linked into it, came from source.
    from_source: bool,
    /// Whether it was linked from programs that all have argument info.
    inherits_argument_info: bool,
}

#[derive(Clone)]
struct Build {
    status: cl_build_status,
    options: String,
    log: String,
    binary_type: cl_program_binary_type,
}

impl Build {
    const fn new(status: cl_build_status, binary_type: cl_program_binary_type) -> Self {
        Self {
            status,
            options: String::new(),
            log: String::new(),
            binary_type,
        }
    }
}

impl Program {
    fn executable(&self) -> Outcome<&Build> {
        let mut builds = self.builds.values();
        let built = builds.find(|build| build.binary_type == CL_PROGRAM_BINARY_TYPE_EXECUTABLE);
        built.ok_or(CL_INVALID_PROGRAM_EXECUTABLE)
    }

    pub(super) fn kernels(&self) -> Outcome<Vec<Signature>> {
        self.executable().map(|_| source::kernels(&self.code))
    }

    pub(crate) fn has_kernels(&self) -> bool {
        !source::kernels(&self.code).is_empty()
    }

    pub(crate) fn calls_printf(&self) -> bool {
        self.code.contains("printf(")
    }

    fn was_asked_for_argument_info(&self) -> bool {
        let asked = |build: &Build| build.options.contains("-cl-kernel-arg-info");
        self.inherits_argument_info || self.builds.values().any(asked)
    }

    pub(crate) fn has_kernel_without_parameters(&self) -> bool {
        source::kernels(&self.code)
            .iter()
            .any(|kernel| kernel.parameters.is_empty())
    }

    pub(super) fn has_argument_info(&self, when: ArgumentInfo) -> bool {
        match when {
            ArgumentInfo::WithOption => self.from_source && self.was_asked_for_argument_info(),
            when => when == ArgumentInfo::Always,
        }
    }

    fn binaries(&self) -> Vec<String> {
        let binary = |device| match self.builds.get(device) {
            Some(build) if build.status == CL_BUILD_SUCCESS => BINARY_MARKS.join(&self.code),
            _ => String::new(),
        };
        self.devices.iter().map(binary).collect()
    }
}

fn create(state: &mut State, call: &Call, code: String, from_source: bool) -> Outcome {
    let context = call.get("context");
    let devices = chosen_devices(call, state.context_devices(context)?)?;
    let body = Body::Program(Program {
        code,
        devices,
        builds: BTreeMap::new(),
        from_source,
        inherits_argument_info: false,
    });
    Ok(state.create(Some(call), "cl_program", vec![context], body))
}

/// The call's devices, which must be among `all`; by default all.
fn chosen_devices(call: &Call, all: &[usize]) -> Outcome<Vec<usize>> {
    let chosen = call.optional_items("device_list");
    let known = chosen.iter().all(|device| all.contains(device));
    require(known, CL_INVALID_DEVICE)?;
    Ok(if chosen.is_empty() { all } else { chosen }.to_vec())
}

/// The texts of a list of pointers, which end at their `lengths` or, for none, at a NUL.
fn texts(call: &Call, pointers: &str, count: &str) -> Vec<String> {
    let lengths = read_list::<usize>(call.get("lengths"), call.get(count));
    let pointers = read_list(call.get(pointers), call.get(count)).into_iter();
    let texts = pointers
        .enumerate()
        .map(|(index, address)| match lengths.get(index) {
            None | Some(0) => read_text(address),
            Some(&length) => String::from_utf8_lossy(&read_list(address, length)).into_owned(),
        });
    texts.collect()
}

pub(super) fn from_source(state: &mut State, call: &Call) -> Outcome {
    require(call.get("count") > 0, CL_INVALID_VALUE)?;
    create(state, call, texts(call, "strings", "count").concat(), true)
}

pub(super) fn from_binaries(state: &mut State, call: &Call) -> Outcome {
    let lengths = read_list::<usize>(call.get("lengths"), call.get("num_devices"));
    require(
        !lengths.is_empty() && !lengths.contains(&0),
        CL_INVALID_VALUE,
    )?;
    let binaries = texts(call, "binaries", "num_devices");
    let (mut code, mut statuses) = ("", Vec::new());
    for (binary, &device) in binaries.iter().zip(call.items("device_list")) {
        let inner = binary.strip_prefix(BINARY_MARKS[0]);
        let inner = inner.and_then(|rest| rest.strip_suffix(BINARY_MARKS[1]));
        let valid = inner.is_some() && !device::config(state, device)?.rejects_binaries;
        statuses.push(if valid { CL_SUCCESS } else { CL_INVALID_BINARY });
        code = inner.unwrap_or(code);
    }
    write_list(call.get("binary_status"), &statuses);
    require(!statuses.contains(&CL_INVALID_BINARY), CL_INVALID_BINARY)?;
    create(state, call, code.into(), false)
}

pub(super) fn from_il(state: &mut State, call: &Call) -> Outcome {
    let il = read_list::<u8>(call.get("il"), call.get("length"));
    let code = il.strip_prefix(&SPIRV_MAGIC).ok_or(CL_INVALID_VALUE)?;
    create(state, call, String::from_utf8_lossy(code).into(), false)
}

pub(super) fn from_built_in_kernels(state: &mut State, call: &Call) -> Outcome {
    let mut code = String::new();
    for name in call.text("kernel_names").split(';') {
        require(BUILT_IN_KERNELS.contains(&name), CL_INVALID_VALUE)?;
        code += &format!("kernel void {name}(global void* from, global void* to);");
    }
    let handle = create(state, call, code, false)?;
    let program = state.program(handle)?;
    let built = Build::new(CL_BUILD_SUCCESS, CL_PROGRAM_BINARY_TYPE_EXECUTABLE);
    program.builds = program
        .devices
        .iter()
        .map(|&d| (d, built.clone()))
        .collect();
    Ok(handle)
}

/// Builds for the call's devices, and tells whether all succeeded.
fn translate(state: &mut State, call: &Call, handle: usize, product: u32) -> Outcome<bool> {
    let program = state.program(handle)?;
    let error = program.code.lines().find(|line| line.contains("#error"));
    let error = error.map(String::from);
    let mut succeeded = true;
    for device in chosen_devices(call, &program.devices)? {
        let config = device::config(state, device)?;
        let on_device = |error| format!("{}: {error}\n", config.name);
        let failure = config
            .build_failure
            .clone()
            .or(error.as_ref().map(on_device));
        let mut build = match failure {
            Some(_) => Build::new(CL_BUILD_ERROR, CL_PROGRAM_BINARY_TYPE_NONE),
            None => Build::new(CL_BUILD_SUCCESS, product),
        };
        let is_skipped = !succeeded && state.has_quirk("build_stops_at_first_failure");
        succeeded &= failure.is_none();
        build.options = call.text("options").into();
        build.log = failure.filter(|_| !is_skipped).unwrap_or_default();
        state.program(handle)?.builds.insert(device, build);
    }
    state.callbacks.push(Box::new(notification(call, handle)));
    Ok(succeeded)
}

pub(super) fn build(state: &mut State, call: &Call) -> Outcome {
    let (product, failure) = match call.command {
        "clBuildProgram" => (CL_PROGRAM_BINARY_TYPE_EXECUTABLE, CL_BUILD_PROGRAM_FAILURE),
        _ => (
            CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT,
            CL_COMPILE_PROGRAM_FAILURE,
        ),
    };
    let names = call.optional("header_include_names") != 0;
    require(
        names == (call.optional("input_headers") != 0),
        CL_INVALID_VALUE,
    )?;
    require(
        translate(state, call, call.get("program"), product)?,
        failure,
    )
    .map(|()| 0)
}

pub(super) fn link(state: &mut State, call: &Call) -> Outcome {
    require(call.get("num_input_programs") > 0, CL_INVALID_VALUE)?;
    let mut code = String::new();
    let mut from_source = true;
    let mut has_argument_info = !state.has_quirk("link_drops_arg_info");
    for &input in call.items("input_programs") {
        let input = state.program(input)?;
        code += &input.code;
        from_source &= input.from_source;
        has_argument_info &= input.was_asked_for_argument_info();
    }
    let product = match call.text("options").contains("-create-library") {
        true => CL_PROGRAM_BINARY_TYPE_LIBRARY,
        false => CL_PROGRAM_BINARY_TYPE_EXECUTABLE,
    };
    has_argument_info &=
        product != CL_PROGRAM_BINARY_TYPE_LIBRARY || !state.has_quirk("library_drops_arg_info");
    let handle = create(state, call, code, from_source)?;
    state.program(handle)?.inherits_argument_info = has_argument_info;
    if translate(state, call, handle, product)? {
        return Ok(handle);
    }
    if state.has_quirk("link_log_only_in_callback") || state.has_quirk("link_failure_has_no_log") {
        let release = move || clbind_mock_with_state(&mut |state| state.release(handle));
        state.callbacks.push(Box::new(release));
        return Err(CL_LINK_PROGRAM_FAILURE);
    }
    // The caller gets the program all the same, to read the logs from and to release.
    state.failed_link = handle;
    Err(CL_LINK_PROGRAM_FAILURE)
}

pub(super) fn info_or_binaries(state: &mut State, call: &Call) -> Outcome {
    if call.get("param_name") != CL_PROGRAM_BINARIES as usize {
        return info(state, call, program_info);
    }
    let binaries = state.program(call.get("program"))?.binaries();
    let size = binaries.len() * size_of::<usize>();
    let targets = call.get("param_value");
    require(
        targets == 0 || call.get("param_value_size") >= size,
        CL_INVALID_VALUE,
    )?;
    for (target, binary) in read_list(targets, binaries.len()).into_iter().zip(binaries) {
        write_list(target, binary.as_bytes());
    }
    call.put("param_value_size_ret", size);
    Ok(0)
}

fn program_info(state: &mut State, _: &Call, handle: usize, query: u32) -> Outcome<Reply> {
    let lists_kernels = state.version_of(handle) >= (1, 2);
    let maker = state.origin(handle).command;
    let program = state.program(handle)?;
    Ok(match query {
        CL_PROGRAM_NUM_DEVICES => value(program.devices.len() as u32),
        CL_PROGRAM_DEVICES => list(&program.devices),
        CL_PROGRAM_SOURCE if maker == "clCreateProgramWithSource" => text(&program.code),
        CL_PROGRAM_SOURCE => text(""),
        CL_PROGRAM_IL if maker.contains("WithIL") => {
            list(&[&SPIRV_MAGIC, program.code.as_bytes()].concat())
        }
        CL_PROGRAM_IL => list::<u8>(&[]),
        CL_PROGRAM_BINARY_SIZES => list(
            &program
                .binaries()
                .iter()
                .map(String::len)
                .collect::<Vec<_>>(),
        ),
        CL_PROGRAM_NUM_KERNELS if lists_kernels => value(program.kernels()?.len()),
        CL_PROGRAM_KERNEL_NAMES if lists_kernels => {
            let names = program.kernels()?.into_iter().map(|kernel| kernel.name);
            text(&names.collect::<Vec<_>>().join(";"))
        }
        CL_PROGRAM_REFERENCE_COUNT => value(state.object(handle).references),
        CL_PROGRAM_CONTEXT => value(state.object(handle).context),
        _ => return Err(CL_INVALID_VALUE),
    })
}

pub(super) fn build_info(
    state: &mut State,
    call: &Call,
    handle: usize,
    query: u32,
) -> Outcome<Reply> {
    let (program, device) = (state.program(handle)?, call.get("device"));
    require(program.devices.contains(&device), CL_INVALID_DEVICE)?;
    let unbuilt = Build::new(CL_BUILD_NONE, CL_PROGRAM_BINARY_TYPE_NONE);
    let build = program.builds.get(&device).unwrap_or(&unbuilt);
    Ok(match query {
        CL_PROGRAM_BUILD_STATUS => value(build.status),
        CL_PROGRAM_BUILD_OPTIONS => text(&build.options),
        CL_PROGRAM_BUILD_LOG => text(&build.log),
        CL_PROGRAM_BINARY_TYPE => value(build.binary_type),
        _ => return Err(CL_INVALID_VALUE),
    })
}
