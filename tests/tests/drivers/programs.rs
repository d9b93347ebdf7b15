//! Programs from source, binaries and SPIR-V; building, compiling and linking.

use clbind::{ErrorKind::*, *};
use clbind_tests::{DriverTest, TestResult, needs::*, tests};

use crate::common::*;

pub const TESTS: &[DriverTest] = tests![
    options_reach_the_compiler,
    a_failed_build_carries_the_device_and_its_whole_log,
    failures_carry_the_log_of_each_of_two_devices: POCL,
    a_failed_build_names_its_sub_devices: SUB_DEVICES,
    bad_options_and_empty_source_do_no_harm,
    a_program_is_cloned_through_its_binaries,
    a_program_is_loaded_from_a_binary,
    a_cached_program_runs_and_checks_its_arguments: CL12,
    compiled_programs_link_with_headers_and_libraries: CL12,
    a_saved_library_links: CL12,
    a_failed_link_names_the_missing_function: CL12 + STRICT,
    a_failed_compile_is_a_build_error: CL12,
 a_failed_link_is_a_build_error: CL12 + STRICT,
 a_link_needs_compiled_programs: CL12,
    spir_v_runs_with_its_default_constant: IL,
    spir_v_is_specialised: IL + CL30,
    an_unknown_built_in_kernel_is_an_error: CL12,
    an_unbuilt_program_has_no_kernels_or_binaries,
    an_unknown_name_lists_the_kernels,
    warning_options_hold_for_one_build: CL12 + STRICT,
    a_linked_program_may_call_printf: CL12,
];

pub const STORE: &str = "kernel void store(global uint *out) { *out = VALUE; }";
const BROKEN: &str = "kernel void broken(global int *x) { *x = first_typo; x[1] = last_typo; }";

/// What the program's kernel `store` stores.
pub fn stored(program: &Program) -> TestResult<u32> {
    let context = program.context()?;
    let (queue, mut out) = (context.queue()?, context.buffer_zeroed::<u32>(1)?);
    launch!(queue, program.kernel("store")?, 1, (&mut out,))?;
    Ok(queue.read_vec(&out)?[0])
}

fn options_reach_the_compiler() -> TestResult {
    let program = CONTEXT.build(&format!("\u{FEFF}{STORE}"), "-D VALUE=12")?;
    assert_eq!(stored(&program)?, 12);
    assert_eq!(program.source()?, STORE);
    assert_eq!(program.build_status(&DEVICE)?, BuildStatus::SUCCESS);
    assert!(program.build_options(&DEVICE)?.contains("VALUE=12"));
    Ok(())
}

#[track_caller]
fn check_reports(result: Result<impl Sized>, devices: &[Device], words: &[&str]) -> TestResult {
    let error = fails(result, Build, words);
    assert_eq!(error.device_reports().len(), devices.len(), "{error}");
    for (report, device) in error.device_reports().iter().zip(devices) {
        assert_eq!(
            (&report.device, Some(report.code)),
            (&device.name()?, error.code())
        );
        assert!(
            words.iter().all(|word| report.log.contains(word)),
            "{error}"
        );
        assert!(error.to_string().contains(&report.device));
    }
    Ok(())
}

fn a_failed_build_carries_the_device_and_its_whole_log() -> TestResult {
    let failed = CONTEXT.build(BROKEN, "");
    assert_eq!(
        failed.as_ref().unwrap_err().code(),
        Some(ErrorCode::BUILD_PROGRAM_FAILURE)
    );
    check_reports(
        failed,
        std::slice::from_ref(&DEVICE),
        &["first_typo", "last_typo"],
    )
}

fn failures_carry_the_log_of_each_of_two_devices() -> TestResult {
    let name = "programs::failures_carry_the_log_of_each_of_two_devices";
    in_new_process(
        name,
        &[
            ("POCL_DEVICES", "pthread basic"),
            ("CLBIND_DEVICE", "Portable Computing"),
        ],
        || {
            let devices = CONTEXT.platform().devices(DeviceType::ALL)?;
            assert_eq!(devices.len(), 2);
            let (context, typos) = (Context::new(&devices)?, ["first_typo", "last_typo"]);
            check_reports(context.build(BROKEN, ""), &devices, &typos)?;
            check_reports(
                context.program(BROKEN)?.compile(&[], "", &[]),
                &devices,
                &typos,
            )?;
            check_reports(
                context.program(BROKEN)?.build(&devices[1..], ""),
                &devices[1..],
                &typos,
            )?;
            let (clone, statuses) = context
                .build(STORE, "-D VALUE=2")?
                .clone_through_binaries()?;
            assert_eq!(
                statuses,
                devices
                    .iter()
                    .map(|device| (device.clone(), ErrorCode::SUCCESS))
                    .collect::<Vec<_>>()
            );
            assert_eq!(stored(&clone)?, 2);
            fails(
                CONTEXT.queue_on(&devices[1], CommandQueueProperties::empty()),
                ContextMismatch,
                &["device"],
            );
            Ok(())
        },
    )
}

fn a_failed_build_names_its_sub_devices() -> TestResult {
    let parts = DEVICE.partition(&PartitionProperties::new().by_counts(&[1, 1])?)?;
    let context = Context::new(&parts)?;
    // PoCL builds once, for their parent.
    check_reports(
        context.build(BROKEN, ""),
        &context.devices()?,
        &["first_typo", "last_typo"],
    )
}

fn bad_options_and_empty_source_do_no_harm() -> TestResult {
    assert!(CONTEXT.build(STORE, "-D VALUE=1 -no-such-option").is_err());
    // Drivers differ on whether this is an error.
    let kernels = CONTEXT.build("", "").and_then(|program| program.kernels());
    assert!(kernels.unwrap_or_default().is_empty());
    Ok(())
}

fn a_program_is_cloned_through_its_binaries() -> TestResult {
    let (clone, statuses) = CONTEXT
        .build(STORE, "-D VALUE=13")?
        .clone_through_binaries()?;
    assert_eq!(statuses, [(DEVICE.clone(), ErrorCode::SUCCESS)]);
    assert_eq!(stored(&clone)?, 13);
    Ok(())
}

fn a_program_is_loaded_from_a_binary() -> TestResult {
    let (binaries, context) = (
        CONTEXT.build(STORE, "-D VALUE=13")?.binaries()?,
        new_context()?,
    );
    // SAFETY: the driver has just made the binary, and an empty one does not reach it.
    let program = unsafe {
        fails(
            context.program_from_binaries(&[(&DEVICE, &[])]),
            InvalidInput,
            &["empty"],
        );
        context.program_from_binaries(&[(&DEVICE, &binaries[0])])?
    };
    program.build(&[], "")?;
    assert_eq!(stored(&program)?, 13);
    Ok(())
}

fn a_cached_program_runs_and_checks_its_arguments() -> TestResult {
    let folder = tempfile::tempdir()?;
    let build = |context| {
        ProgramCache::open(folder.path().join("cache"))?.build_with_outcome(
            context,
            STORE,
            "-D VALUE=13",
        )
    };
    let context = new_context()?;
    let (_, outcome) = build(&*CONTEXT)?;
    assert!(matches!(outcome, CacheOutcome::Stored), "{outcome:?}");
    let (program, outcome) = build(&context)?;
    assert!(matches!(outcome, CacheOutcome::Loaded), "{outcome:?}");
    assert_eq!(stored(&program)?, 13);
    let floats = context.buffer_from(&[0.0f32])?;
    fails(
        launch!(context.queue()?, program.kernel("store")?, 1, (&floats,)),
        KernelArgument,
        &["`out`", "`f32`"],
    );
    Ok(())
}

const CALLER: &str =
    "uint doubled(uint); kernel void store(global uint *out) { *out = doubled(VALUE); }";

pub fn compiled(source: &str, options: &str, headers: &[(&str, &Program)]) -> Result<Program> {
    let program = CONTEXT.program(source)?;
    program.compile(&[], options, headers).map(|()| program)
}

fn compiled_programs_link_with_headers_and_libraries() -> TestResult {
    let header = CONTEXT.program("#define VALUE 21\n")?;
    let caller = compiled(
        &format!("#include \"value.h\"\n{CALLER}"),
        "",
        &[("value.h", &header)],
    )?;
    let callee = compiled("uint doubled(uint x) { return 2 * x; }", "", &[])?;
    assert_eq!(
        callee.binary_type(&DEVICE)?,
        ProgramBinaryType::COMPILED_OBJECT
    );
    let library = CONTEXT.link(&[], "-create-library", &[&callee])?;
    assert_eq!(library.binary_type(&DEVICE)?, ProgramBinaryType::LIBRARY);
    assert_eq!(stored(&CONTEXT.link(&[], "", &[&caller, &library])?)?, 42);
    Ok(())
}

fn a_saved_library_links() -> TestResult {
    let helper = compiled("uint twice(uint x) { return 2 * x; }", "", &[])?;
    let main = compiled(
        &format!("uint twice(uint);{STORE}"),
        "-DVALUE=twice(21)",
        &[],
    )?;
    let library = CONTEXT.link(&[], "-create-library", &[&helper])?;
    for saved in [library.binaries()?, helper.binaries()?] {
        // SAFETY: this driver has just made the binary.
        let loaded = unsafe { CONTEXT.program_from_binaries(&[(&DEVICE, &saved[0])])? };
        assert_eq!(stored(&CONTEXT.link(&[], "", &[&main, &loaded])?)?, 42);
    }
    Ok(())
}

fn a_failed_link_names_the_missing_function() -> TestResult {
    let main = compiled(
        &format!("uint absent(uint);{STORE}"),
        "-DVALUE=absent(1)",
        &[],
    )?;
    fails(CONTEXT.link(&[], "", &[&main]), Build, &["absent"]);
    Ok(())
}

fn a_failed_compile_is_a_build_error() -> TestResult {
    check_reports(
        compiled(BROKEN, "", &[]),
        std::slice::from_ref(&DEVICE),
        &["first_typo", "last_typo"],
    )
}

fn a_failed_link_is_a_build_error() -> TestResult {
    let caller = compiled(CALLER, "-D VALUE=1", &[])?;
    fails(
        CONTEXT.link(&[], "", &[&caller, &compiled(CALLER, "-D VALUE=2", &[])?]),
        Build,
        &["clLinkProgram"],
    );
    Ok(())
}

fn a_link_needs_compiled_programs() -> TestResult {
    fails(CONTEXT.link(&[], "", &[]), InvalidInput, &["at least one"]);
    fails(
        CONTEXT.link(&[], "", &[&CONTEXT.program(STORE)?]),
        InvalidInput,
        &["compiled"],
    );
    Ok(())
}

/// A module with the kernel `store`, whose value is the specialisation constant 7, by default 41.
fn spir_v() -> Result<Program> {
    let [
        function,
        uint,
        void,
        pointer,
        signature,
        value,
        out,
        label,
        bound,
    ] = std::array::from_fn(|index| index as u32 + 1);
    let name = [*b"stor", *b"e\0\0\0"].map(u32::from_le_bytes);
    let instructions: &[(u32, &[u32])] = &[
        (17, &[4]),                             // Capability Addresses
        (17, &[6]),                             // Capability Kernel
        (14, &[2, 2]),                          // MemoryModel Physical64 OpenCL
        (15, &[6, function, name[0], name[1]]), // EntryPoint Kernel
        (71, &[value, 1, 7]),                   // Decorate SpecId
        (21, &[uint, 32, 0]),                   // TypeInt
        (19, &[void]),                          // TypeVoid
        (32, &[pointer, 5, uint]),              // TypePointer CrossWorkgroup
        (33, &[signature, void, pointer]),      // TypeFunction
        (50, &[uint, value, 41]),               // SpecConstant
        (54, &[void, function, 0, signature]),  // Function
        (55, &[pointer, out]),                  // FunctionParameter
        (248, &[label]),                        // Label
        (62, &[out, value]),                    // Store
        (253, &[]),                             // Return
        (56, &[]),                              // FunctionEnd
    ];
    let mut words = vec![0x0723_0203, 0x0001_0000, 0, bound, 0];
    for (opcode, operands) in instructions {
        words.push((operands.len() as u32 + 1) << 16 | opcode);
        words.extend(*operands);
    }
    // SAFETY: the module is valid.
    unsafe { CONTEXT.program_from_il(bytemuck::cast_slice(&words)) }
}

fn spir_v_runs_with_its_default_constant() -> TestResult {
    let program = spir_v()?;
    assert!(program.il()?.starts_with(&0x0723_0203u32.to_ne_bytes()));
    program.build(&[], "")?;
    assert_eq!(stored(&program)?, 41);
    Ok(())
}

fn spir_v_is_specialised() -> TestResult {
    let program = spir_v()?;
    assert_eq!(
        program.specialize(8, 1u32).unwrap_err().code(),
        Some(ErrorCode::INVALID_SPEC_ID)
    );
    assert_eq!(
        program.specialize(7, 1u8).unwrap_err().code(),
        Some(ErrorCode::INVALID_VALUE)
    );
    program.specialize(7, 1234u32)?;
    program.build(&[], "")?;
    assert_eq!(stored(&program)?, 1234);
    Ok(())
}

fn an_unknown_built_in_kernel_is_an_error() -> TestResult {
    fails(
        CONTEXT.program_from_built_ins(&[], &["abacus"]),
        InvalidInput,
        &["abacus", &DEVICE.name()?],
    );
    fails(
        CONTEXT.program_from_built_ins(&[], &[]),
        InvalidInput,
        &["at least one"],
    );
    Ok(())
}

fn an_unbuilt_program_has_no_kernels_or_binaries() -> TestResult {
    let (unbuilt, failed) = (CONTEXT.program(STORE)?, CONTEXT.program(BROKEN)?);
    assert!(failed.build(&[], "").is_err());
    for program in [unbuilt, failed] {
        assert_eq!(
            program.kernel("store").unwrap_err().code(),
            Some(ErrorCode::INVALID_PROGRAM_EXECUTABLE)
        );
        assert!(program.kernels().is_err());
        assert_eq!(program.binaries()?, [[0u8; 0]]);
        fails(
            program.clone_through_binaries(),
            InvalidInput,
            &["build it first"],
        );
    }
    Ok(())
}

fn an_unknown_name_lists_the_kernels() -> TestResult {
    let error = PROGRAM.kernel("ad").unwrap_err();
    assert_eq!(error.code(), Some(ErrorCode::INVALID_KERNEL_NAME));
    let names = PROGRAM.kernel_name_list()?;
    assert!(names.contains(&"add_from".into()));
    assert_eq!(PROGRAM.kernels()?.len(), names.len());
    assert!(
        names.iter().all(|name| error.to_string().contains(name)),
        "{error}"
    );
    Ok(())
}

fn warning_options_hold_for_one_build() -> TestResult {
    let source = format!("#warning mind the gap\n{STORE}");
    for _ in 0..2 {
        assert_eq!(stored(&CONTEXT.build(&source, "-DVALUE=1 -w")?)?, 1);
        fails(
            CONTEXT.build(&source, "-DVALUE=1 -Werror"),
            Build,
            &["mind the gap"],
        );
        fails(
            compiled(&source, "-DVALUE=1 -Werror", &[]),
            Build,
            &["mind the gap"],
        );
        assert_eq!(stored(&CONTEXT.build(&source, "-DVALUE=1")?)?, 1);
    }
    Ok(())
}

fn a_linked_program_may_call_printf() -> TestResult {
    let helper = compiled(
        "uint twice(uint x) { if (x == 0) printf(\"zero\"); return 2 * x; }",
        "-cl-kernel-arg-info",
        &[],
    )?;
    let main = compiled(
        &format!("uint twice(uint);{STORE}"),
        "-DVALUE=twice(21+get_global_id(0))",
        &[],
    )?;
    assert_eq!(stored(&CONTEXT.link(&[], "", &[&main, &helper])?)?, 42);
    Ok(())
}
